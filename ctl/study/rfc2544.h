/* SPDX-License-Identifier: GPL-2.0 */
/* The tests of RFC 2544, and two of scale. Each appends to an array of its name. */
#ifndef WR_RFC2544_H
#define WR_RFC2544_H

#include "study/bench.h"

struct rfc2544 {
	struct bench bench;
	double max_loss; /* the percentage that a passing trial may lose */
	u64 search_ns,
		final_ns; /* trials of a search; any that give a figure */
	u64 latency_ns; /* 0 to take the latency from the throughput's trial */
	unsigned int latency_repeats, burst_repeats;
	unsigned int max_queues;
};

/* The others need the row that this adds for their size. */
int rfc2544_throughput(struct rfc2544 *r, u32 size);

typedef int rfc2544_test_fn(struct rfc2544 *r, json_object *throughput);
rfc2544_test_fn rfc2544_latency, rfc2544_loss, rfc2544_back_to_back;
rfc2544_test_fn rfc2544_both_ways, rfc2544_queues;

#endif
