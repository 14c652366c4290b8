/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_VALIDATE_H
#define WR_RENDER_VALIDATE_H

#include "result.h"

void render_validate(FILE *out, json_object *result);
void render_validate_progress(FILE *out, json_object *interval);

#endif
