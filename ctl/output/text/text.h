/* SPDX-License-Identifier: GPL-2.0 */
/* Text for people: safe for a terminal, and 80 columns wide. */
#ifndef WR_TEXT_H
#define WR_TEXT_H

#include "base/format.h"

#define TEXT_WIDTH 79

/* Shows control characters as '?', but for newlines that end the text. */
__printf(2, 3) int text_printf(FILE *out, const char *fmt, ...);
/* Goes on from @column, wraps to @indent, and ends the line. */
void text_wrap(FILE *out, int column, int indent, const char *text);
/* An indented label, and beside it a value that wraps. */
__printf(3, 4) void text_row(FILE *out, const char *label, const char *fmt,
			     ...);

struct named_counter {
	const char *name; /* NULL ends a list */
	double figure;
	const char *unit; /* as for fmt_figure() */
};

#define COUNTERS(...) ((const struct named_counter[]){ __VA_ARGS__, {} })

/* A row of any @text and the figures that are above zero, unless that is nothing. */
void text_counters(FILE *out, const char *label, const char *text,
		   const struct named_counter *counters);

#endif
