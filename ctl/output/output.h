/* SPDX-License-Identifier: GPL-2.0 */
/* Where progress and results go. Only the result goes to stdout. */
#ifndef WR_OUTPUT_H
#define WR_OUTPUT_H

#include "agent/measure.h"

struct output {
	bool json, json_stream, verbose;
	bool inspects; /* the ports, even if no file is to describe them */
	const char *profile, *save, *html, *csv, *junit, *note;
	u64 interval_ns;
	u64 start_at_ns; /* on the wall clock, or 0 */
	struct result *result; /* that the command is filling */
};

extern struct output output;

/* Refuses what would fail only after the run. */
int output_check(void);
/* Refuses to write over this file, which the command reads. */
int output_spare(const char *path);

/*
 * Shows progress on stderr, where on a terminal each report replaces the last,
 * or as lines of JSON. If its reader has gone, the run is interrupted.
 */
const struct observer *output_observer(void);

/* Completes @result with the outcome @err, delivers it, and returns the exit status. */
int output_result(struct result *result, int err);

#endif
