/* SPDX-License-Identifier: GPL-2.0 */
/* Text for people: safe for a terminal, and 80 columns wide. */
#ifndef WR_TEXT_H
#define WR_TEXT_H

#include "base/format.h"

#define TEXT_WIDTH 79

/* Shows control characters as '?', but for newlines that end the text. */
__printf(2, 3) int text_printf(FILE *out, const char *fmt, ...);
/* Writes @text from @column on, indents further lines, and ends the last. */
void text_wrap(FILE *out, int column, int indent, const char *text);

#endif
