/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a file that a person typed, line by line. */
#ifndef WR_LINES_H
#define WR_LINES_H

#include "base/error.h"

#define LINE_MAX_LEN 4096
#define LINES_MAX_BYTES (1 << 20)
#define UTF8_MARK "\ufeff"

struct lines {
	FILE *file;
	unsigned int number; /* of the line in hand */
	size_t bytes;
	int err;
	char text[LINE_MAX_LEN + 1];
};

/*
 * Returns the next line without its ending, a byte order mark, a comment or
 * the spaces around it. A comment starts with one of @marks, at the start or
 * after a space, and outside quotes. NULL is the end, or sets @lines->err.
 */
char *lines_next(struct lines *lines, const char *marks);
/* Opens @path, or with "-" stdin, through lines_decode(). */
int lines_open(const char *path, FILE **file);
/* Takes over @file, and returns one that gives its text as UTF-8. */
FILE *lines_decode(FILE *file);

#endif
