/* SPDX-License-Identifier: GPL-2.0 */
/* Saved results: reading them, setting two side by side, and adding them up. */
#ifndef WR_REPORT_H
#define WR_REPORT_H

#include "cli/error.h"
#include "result.h"

/* For all the files of one report. */
#define SAVED_BYTES_MAX (128 << 20)
#define SAVED_DEPTH_MAX 24

/* load.c: appends to @results, with its "file", and takes its size off @room. */
int report_load(const char *path, size_t *room, json_object *results);
/* changes.c: sets "changes", the headline figures that both results have. */
void report_changes(json_object *o, json_object *first, json_object *second);
/* merge.c: sets "merged", and warns of what makes the sum doubtful. */
int report_merge(json_object *o, json_object *results);

#endif
