// SPDX-License-Identifier: GPL-2.0
#include <iconv.h>

#include "base/lines.h"

/* Windows PowerShell redirects to UTF-16, which Notepad calls "Unicode". */
struct utf16 {
	FILE *file;
	iconv_t to_utf8;
	size_t held;
	char bytes[BUFSIZ];
};

static ssize_t utf16_read(void *cookie, char *text, size_t size)
{
	struct utf16 *u = cookie;
	char *from = u->bytes, *to = text;

	u->held +=
		fread(from + u->held, 1, sizeof(u->bytes) - u->held, u->file);
	iconv(u->to_utf8, &from, &u->held, &to, &size);
	memmove(u->bytes, from, u->held);
	return to == text && (u->held || ferror(u->file)) ? -1 : to - text;
}

static int utf16_close(void *cookie)
{
	struct utf16 *u = cookie;

	iconv_close(u->to_utf8);
	fclose(u->file);
	free(u);
	return 0;
}

FILE *lines_decode(FILE *file)
{
	static const cookie_io_functions_t ops = { .read = utf16_read,
						   .close = utf16_close };
	int first = ungetc(getc(file), file);
	struct utf16 *u;
	iconv_t to_utf8;

	/* Each byte order mark starts with one of these, and no UTF-8 does. */
	if (first != 0xff && first != 0xfe)
		return file;
	to_utf8 = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)to_utf8 == -1)
		return file;
	u = must(malloc(sizeof(*u)));
	*u = (struct utf16){ file, to_utf8 };
	return must(fopencookie(u, "r", ops));
}

int lines_open(const char *path, FILE **file)
{
	*file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	if (!*file)
		return refuse("cannot read '%s': %m", path);
	*file = lines_decode(*file);
	return 0;
}

/* Ends at LF, CRLF or a lone CR. Returns false at the end of the file. */
static bool read_line(struct lines *l)
{
	size_t len = 0;
	int c;

	l->number++;
	while ((c = getc(l->file)) != EOF && c != '\n' && c != '\r') {
		if (!c)
			l->err = refuse(
				"it has a NUL byte; save the file as UTF-8 text");
		else if (len == LINE_MAX_LEN)
			l->err = refuse("it is longer than %d bytes",
					LINE_MAX_LEN);
		if (l->err)
			return false;
		l->text[len++] = (char)c;
	}
	if (c == '\r') {
		int next = getc(l->file);

		if (next != '\n')
			ungetc(next, l->file);
	}
	l->text[len] = '\0';
	l->bytes += len + 1;
	if (ferror(l->file))
		l->err = refuse("cannot read it: %m");
	else if (l->bytes > LINES_MAX_BYTES + 1)
		l->err = refuse("the file is larger than 1 MiB");
	return !l->err && (len || c != EOF);
}

/* What pages and word processors put in place of plain characters, or of none. */
static const struct {
	const char *fancy, *plain;
	const char *after; /* or else it is an apostrophe, perhaps in a name */
} look_alikes[] = {
	{ UTF8_MARK, "" },	     { "\u200b", "" },	 { "\u00a0", " " },
	{ "\u202f", " " },	     { "\u201c", "\"" }, { "\u201d", "\"" },
	{ "\u2019", "'", "\u2018" }, { "\u2018", "'" },
};

static void make_plain(char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(look_alikes); i++) {
		const char *fancy = look_alikes[i].fancy;
		char *p = strstr(line, look_alikes[i].after ?: "");

		while (p && (p = strstr(p, fancy))) {
			char *rest = p + strlen(fancy);

			p = mempcpy(p, look_alikes[i].plain,
				    strlen(look_alikes[i].plain));
			memmove(p, rest, strlen(rest) + 1);
		}
	}
}

char *lines_next(struct lines *l, const char *marks)
{
	char *start = l->text, *end, quote = 0;

	if (l->err || !read_line(l))
		return NULL;
	make_plain(start);
	for (end = start; *end; end++) {
		bool opens_word = end == start || isspace((u8)end[-1]);

		if (quote && *end == quote)
			quote = 0;
		else if (!quote && strchr("\"'", *end) &&
			 (opens_word || end[-1] == '='))
			quote = *end;
		else if (!quote && opens_word && strchr(marks, *end))
			break;
	}
	while (end > start && isspace((u8)end[-1]))
		end--;
	*end = '\0';
	while (isspace((u8)*start))
		start++;
	return start;
}
