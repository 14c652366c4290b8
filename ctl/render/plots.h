/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_PLOTS_H
#define WR_PLOTS_H

#include "result.h"

/* Draws every plot for which @result has figures, whatever its command. */
void render_plots(FILE *out, json_object *result);

#endif
