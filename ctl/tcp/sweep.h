/* SPDX-License-Identifier: GPL-2.0 */
/* One test, repeated over the values of one setting. */
#ifndef WR_TCP_SWEEP_H
#define WR_TCP_SWEEP_H

#include "tcp/tcp.h"

#define SWEEP_POINTS_MAX 256

struct sweep {
	const struct axis *axis; /* NULL for no sweep */
	unsigned int n;
	u64 value[SWEEP_POINTS_MAX];
	bool reuse;
};

/* size=1-64KiB, flows=1,2,8, mss=..., buffers=... or cpus=0-3. */
int sweep_parse(const char *text, struct sweep *sweep);
/* What it varies; NULL for no sweep. */
const char *sweep_name(const struct sweep *sweep);
/* Sets "sweep" in @result, and "tcp" to the fastest point. */
int tcp_sweep(const struct tcp_path *path, const struct tcp_test *test,
	      const struct sweep *sweep, json_object *result);

/* Pure: flags the dips among a size sweep's points, and sets a sound "fit". */
void sweep_fit(json_object *sweep);

#endif
