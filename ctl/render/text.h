/* SPDX-License-Identifier: GPL-2.0 */
/* Text for people: safe for a terminal, 80 columns wide, honest about NAN. */
#ifndef WR_TEXT_H
#define WR_TEXT_H

#include "result.h"

#define TEXT_WIDTH 79

/* Shows control characters as '?', but for newlines that end the text. */
__printf(2, 3) int text_printf(FILE *out, const char *fmt, ...);
/* Goes on from @column, wraps to @indent, and ends the line. */
void text_wrap(FILE *out, int column, int indent, const char *text);
/* An indented label, and beside it a value that wraps. */
__printf(3, 4) void text_row(FILE *out, const char *label, const char *fmt,
			     ...);
/* A string of a result, or "unknown". */
const char *text_of(json_object *o, const char *path);

/* Use the member in the same expression: printf("%s", fmt_ns(t).s). */
struct fmt {
	char s[48];
};

/* A name in a result, quoted for a shell if it needs to be. */
struct fmt word_of(json_object *o, const char *path);

struct fmt fmt_count(double n); /* 1,488,095 */
struct fmt fmt_si(double value, const char *unit); /* 1.488 Mpps */
struct fmt fmt_bytes(double bytes); /* 32 KiB */
struct fmt fmt_ns(double ns); /* 12.3 us */
struct fmt fmt_percent(double percent); /* 99.8% */

#endif
