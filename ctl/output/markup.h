/* SPDX-License-Identifier: GPL-2.0 */
/* Writing HTML and XML so that no text can be taken for markup. */
#ifndef WR_OUTPUT_MARKUP_H
#define WR_OUTPUT_MARKUP_H

#include "output/text/text.h"

/* Writes @format, in which each %s, the only conversion, is text. NULL is unknown. */
__printf(2, 3) void markup(FILE *out, const char *format, ...);

#endif
