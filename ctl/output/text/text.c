// SPDX-License-Identifier: GPL-2.0
/* Text for people: safe for a terminal, and 80 columns wide. */
#include <ctype.h>

#include "output/doc.h"

static void put_clean(FILE *out, const char *text, size_t len)
{
	for (size_t i = 0; i < len;)
		i += put_character(out, (const u8 *)text + i, "");
}

int text_printf(FILE *out, const char *fmt, ...)
{
	size_t len, body;
	char *text = format_args(fmt);

	len = strlen(text);
	for (body = len; body && text[body - 1] == '\n'; body--)
		;
	put_clean(out, text, body);
	fputs(text + body, out);
	free(text);
	return (int)len;
}

static bool is_unit(const char *word, int len)
{
	static const char units[] = " s b/s pps B iB T/s ";

	return strstr(units, TEXTF(" %.*s ", len, word)) ||
	       (len && strchr("numkKMGT", *word) &&
		strstr(units, TEXTF(" %.*s ", len - 1, word + 1)));
}

/* A figure stays on one line with its unit. */
static size_t word_len(const char *text)
{
	size_t len = strcspn(text, " ");
	const char *next = text + len + 1;

	if (!len || !text[len] || !isdigit((u8)text[len - 1]) ||
	    !is_unit(next, (int)strcspn(next, " ,;:.)")))
		return len;
	return len + 1 + strcspn(next, " ");
}

void text_wrap(FILE *out, int column, int indent, const char *text)
{
	for (bool first = true; *text; first = false) {
		size_t len = word_len(text);

		if (!first && column + 1 + len > TEXT_WIDTH)
			column = fprintf(out, "\n%*s", indent, "") - 1;
		else if (!first)
			column += fprintf(out, " ");
		put_clean(out, text, len);
		column += (int)len;
		text += len + (text[len] == ' ');
	}
	fputc('\n', out);
}
