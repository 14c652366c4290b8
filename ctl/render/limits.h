/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_LIMITS_H
#define WR_RENDER_LIMITS_H

#include "result.h"

void render_limits(FILE *out, json_object *result);

#endif
