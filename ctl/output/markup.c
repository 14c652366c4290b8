// SPDX-License-Identifier: GPL-2.0
/* Writes HTML and XML so that no text can be taken for markup. */
#include "output/doc.h"

static void put_text(FILE *out, const char *text)
{
	for (const u8 *p = (const u8 *)text; *p;) {
		if (strchr("<>&\"'\t\n\r", *p))
			fprintf(out, "&#%d;", *p++);
		else
			p += put_character(out, p, "");
	}
}

void markup(FILE *out, const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	for (const char *at; (at = strstr(format, "%s")); format = at + 2) {
		fwrite(format, 1, at - format, out);
		put_text(out, text_of(va_arg(ap, const char *)));
	}
	fputs(format, out);
	va_end(ap);
}
