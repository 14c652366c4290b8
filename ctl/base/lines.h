/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a file that a person typed, line by line. */
#ifndef WR_LINES_H
#define WR_LINES_H

#include "base/error.h"

#define LINE_MAX_LEN 4096
#define LINES_MAX_BYTES (1 << 20)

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
/* Opens @path, or with "-" stdin. */
int lines_open(const char *path, FILE **file);

#endif
