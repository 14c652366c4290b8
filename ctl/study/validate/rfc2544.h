/* SPDX-License-Identifier: GPL-2.0 */
/* The tests of RFC 2544, one of integrity and two of scale. Each adds its rows. */
#ifndef WR_STUDY_RFC2544_H
#define WR_STUDY_RFC2544_H

#include "study/trial.h"

#define REPEATS_MAX 50

struct rfc2544 {
	struct study study;
	struct validation *result;
	const struct validate_options *options;
	bool mixed; /* the sizes are tested as one mix */
	struct aims aims;
	u64 latency_ns; /* 0 to take the latency from the throughput's trial */
	unsigned int latency_repeats, burst_repeats;
	u64 burst_rest_ns; /* beyond the rest after every trial */
	bool unanswered; /* probes have been tried, and none came back */
	double overload_seconds; /* the longest that a held rate took to meet one */

	/* For the size in hand. The other tests start from these. */
	struct throughput found[WAYS];
};

/* validate.c: sets the lengths and repeats; runs all that was asked on a link that is ready. */
void rfc2544_set_method(struct rfc2544 *r, const struct validate_options *v);
int rfc2544_run(struct rfc2544 *r, const struct validate_options *v);

typedef int rfc2544_test_fn(struct rfc2544 *r, struct series *series);

rfc2544_test_fn rfc2544_throughput, rfc2544_integrity, rfc2544_latency;
rfc2544_test_fn rfc2544_loss, rfc2544_back_to_back;
rfc2544_test_fn rfc2544_both_ways, rfc2544_queues;

void rfc2544_set_rate(struct throughput_row *row, const struct series *series,
		      double pps);
/* A search that adds no row. Gives @row another rate, and all that repeats its figures. */
int rfc2544_search(struct rfc2544 *r, struct series *series,
		   struct search_row *row);
void rfc2544_change_rate(struct rfc2544 *r, const struct series *series,
			 struct search_row *row, double pps);
/* error_test.c: holds the throughput for long, lowers it if it must, and bounds the error ratio. */
int rfc2544_error_test(struct rfc2544 *r);
/*
 * alone.c: measures the sender alone wherever a CPU limited the throughput. It
 * leaves the ports' filters closed, so it comes after the other tests.
 */
int rfc2544_senders_alone(struct rfc2544 *r);

#endif
