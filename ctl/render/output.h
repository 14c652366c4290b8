/* SPDX-License-Identifier: GPL-2.0 */
/* Where progress and results go. Only the result goes to stdout. */
#ifndef WR_OUTPUT_H
#define WR_OUTPUT_H

#include "cli/command.h"
#include "render/file.h"

struct output {
	bool json, json_stream;
	const char *profile, *save, *html;
	u64 interval_ns;
	u64 start_at_ns; /* on the wall clock, or 0 */
};

extern struct output output;
extern const struct opt_group output_group, output_run_group;

/* Refuses what would fail only after the run. */
int output_check(void);

/*
 * Reports progress, and takes over @interval. @lines renders it for stderr,
 * where on a terminal each report replaces the last. @done runs from 0 to 1,
 * or is NAN for a run with no end. If its reader has gone, the run is interrupted.
 */
void output_interval(json_object *interval, double done, render_fn *lines);
/* A line on stderr that stays. */
__printf(1, 2) void output_note(const char *fmt, ...);

/* Completes @result with the outcome @err, delivers it, and returns status. */
int output_result(const struct command *command, json_object *result, int err);

#endif
