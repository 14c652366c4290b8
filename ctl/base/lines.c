// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "base/lines.h"

int lines_open(const char *path, FILE **file)
{
	*file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	return *file ? 0 : refuse("cannot read '%s': %m", path);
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

/* Text pasted from a page has no-break spaces, which look like any other. */
static void plain_spaces(char *text)
{
	while ((text = strstr(text, "\xc2\xa0")))
		memset(text, ' ', 2);
}

char *lines_next(struct lines *l, const char *marks)
{
	char *start = l->text, *end, quote = 0;

	if (l->err || !read_line(l))
		return NULL;
	if (l->number == 1 && !strncmp(start, "\xef\xbb\xbf", 3))
		start += 3;
	plain_spaces(start);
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
