/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_VERDICT_H
#define WR_RENDER_VERDICT_H

#include "result.h"

/* Prints nothing for NULL. */
void render_verdict(FILE *out, json_object *verdict);
/* The verdict of a run of raw frames or a study, with its direction and outcome. */
void render_conclusion(FILE *out, json_object *result);

#endif
