/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_HTML_H
#define WR_HTML_H

#include "result.h"

/* One page that loads nothing and runs nothing, for any result. */
void render_html(FILE *out, json_object *result);

#endif
