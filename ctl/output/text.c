// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "output/text.h"

#define ROW_INDENT 14

static void put_clean(FILE *out, const char *text, size_t len)
{
	const u8 *p = (const u8 *)text;

	for (size_t i = 0; i < len; i++) {
		/* Terminals obey U+0080 to U+009F as they do escape. */
		bool c1 = p[i] == 0xc2 && i + 1 < len && p[i + 1] < 0xa0;

		fputc(c1 || p[i] < ' ' || p[i] == 0x7f ? '?' : p[i], out);
		i += c1;
	}
}

int text_printf(FILE *out, const char *fmt, ...)
{
	size_t len, body;
	va_list ap;
	char *text;

	va_start(ap, fmt);
	text = vformat(fmt, ap);
	va_end(ap);
	len = strlen(text);
	for (body = len; body && text[body - 1] == '\n'; body--)
		;
	put_clean(out, text, body);
	fputs(text + body, out);
	free(text);
	return (int)len;
}

/* A time stays on one line with its unit. */
static size_t word_len(const char *text)
{
	size_t len = strcspn(text, " "), unit;

	if (!len || !text[len] || !isdigit((u8)text[len - 1]))
		return len;
	unit = strcspn(text + len + 1, " ,;:.)");
	if (!unit || unit > 2 || text[len + unit] != 's' ||
	    !strchr("nums", text[len + 1]))
		return len;
	return len + 1 + strcspn(text + len + 1, " ");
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

void text_row(FILE *out, const char *label, const char *fmt, ...)
{
	int column = text_printf(out, "  %-*s ", ROW_INDENT - 3, label);
	va_list ap;
	char *text;

	va_start(ap, fmt);
	text = vformat(fmt, ap);
	va_end(ap);
	text_wrap(out, column, ROW_INDENT, text);
	free(text);
}
