/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_INSPECT_H
#define WR_RENDER_INSPECT_H

#include "result.h"

/* Both take an object with "ports": a result of inspect, or an "inspection". */
void render_inspect(FILE *out, json_object *inspection);
void render_findings(FILE *out, json_object *inspection);

#endif
