/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_LIMITS_H
#define WR_RENDER_LIMITS_H

#include "render/text.h"

void render_limits(FILE *out, json_object *result);
/* "PCIe 2.5 GT/s x8" or "PCI 64 bits at 66 MHz", from the keys of bus_put(). */
struct fmt fmt_bus(json_object *bus);

#endif
