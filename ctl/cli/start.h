/* SPDX-License-Identifier: GPL-2.0 */
/* --start-at: runs on several hosts begin together, as far as clocks agree. */
#ifndef WR_START_H
#define WR_START_H

#include "cli/opt.h"

/* Into u64 ns on the wall clock. A time that has passed is refused. */
opt_parse_fn opt_start;
int parse_start(const char *text, u64 now, u64 *ns);

/* Sleeps until @lead_ns before --start-at, if it was given, or a signal. */
void start_wait(u64 lead_ns);

#endif
