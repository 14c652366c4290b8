/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that a command writes. It appears whole or not at all, and the one that
 * had its name is kept until a run has finished. A device, a pipe or a file that
 * the caller has opened for us is a stream, and is only ever added to.
 */
#ifndef WR_FILE_H
#define WR_FILE_H

#include <limits.h>
#include <sys/types.h>

#include "model/model.h"

typedef void render_fn(FILE *out, const struct result *result);

struct file {
	const char *name; /* as it was typed; NULL if it is not wanted */
	char path[PATH_MAX]; /* where that leads */
	bool stream;
	int fd; /* if we were started with it open; else 0 */
	mode_t mode;
};

/* Refuses a name that could not be written, and changes nothing. "-" is stdout. */
int file_init(struct file *file, const char *name);
/* Whether writing @file would replace or remove the one called @name. */
bool file_takes(const struct file *file, const char *name);
/* Renames an older file to NAME.prev, or if that is taken to NAME.prev.2 and so on. */
int file_set_aside(const struct file *file);
int file_write(const struct file *file, render_fn *render,
	       const struct result *result);
/* Removes what was set aside, also by earlier runs. */
void file_drop_old(const struct file *file);

#endif
