// SPDX-License-Identifier: GPL-2.0
#include "output/markup.h"

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static bool is_forbidden(const u8 *p)
{
	if (*p < ' ')
		return !strchr("\t\n\r", *p);
	return !utf8_len(p) || (p[0] == 0xef && p[1] == 0xbf && p[2] >= 0xbe);
}

static void put_text(FILE *out, const char *text)
{
	size_t len;

	for (const u8 *p = (const u8 *)text; *p; p += len) {
		len = utf8_len(p) ?: 1;
		if (is_forbidden(p))
			fputc('?', out);
		else if (strchr("<>&\"'\t\n\r", *p))
			fprintf(out, "&#%d;", *p);
		else
			fwrite(p, 1, len, out);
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
