/* SPDX-License-Identifier: GPL-2.0 */
/* Text for runs of raw frames. */
#ifndef WR_RENDER_RAW_H
#define WR_RENDER_RAW_H

#include "result.h"

void render_raw(FILE *out, json_object *result);
void render_raw_interval(FILE *out, json_object *interval);

#endif
