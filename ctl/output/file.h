/* SPDX-License-Identifier: GPL-2.0 */
/* Files that appear whole or not at all, so an older one survives a failure. */
#ifndef WR_FILE_H
#define WR_FILE_H

#include "model/model.h"

typedef void render_fn(FILE *out, const struct result *result);

/* A device or a pipe is written as it is; a rename would replace it. */
bool file_is_special(const char *path);
/* Whether writing one would replace the other. Either may be NULL. */
bool file_is_same(const char *a, const char *b);
/* Refuses a path that could not be written, before a run is spent on it. */
int file_check(const char *path);
int file_write(const char *path, render_fn *render,
	       const struct result *result);

#endif
