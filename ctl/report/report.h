/* SPDX-License-Identifier: GPL-2.0 */
/* Saved results: reading them, setting two side by side, and adding them up. */
#ifndef WR_REPORT_H
#define WR_REPORT_H

#include "cli/error.h"
#include "result.h"

/* For all the files of one report. */
#define SAVED_BYTES_MAX (128 << 20)
#define SAVED_MEMORY_MAX (1 << 30)
#define SAVED_DEPTH_MAX 24

/* What the files so far have taken of those. */
struct report_load {
	size_t bytes, memory;
};

/* load.c: appends to @results, with its "file". */
int report_load(const char *path, struct report_load *load,
		json_object *results);
/* changes.c: sets "changes", the headline figures that both results have. */
void report_changes(json_object *o, json_object *first, json_object *second);
/* merge.c: sets "merged", and warns of what makes the sum doubtful. */
int report_merge(json_object *o, json_object *results);

#endif
