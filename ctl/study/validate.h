/* SPDX-License-Identifier: GPL-2.0 */
/* The tests of rfc2544.h, over a list of sizes. */
#ifndef WR_STUDY_VALIDATE_H
#define WR_STUDY_VALIDATE_H

#include "study/bench.h"
#include "traffic/traffic.h"

#define STANDARD_SIZES "64,128,256,512,1024,1280,1518"

enum validation_test {
	TEST_THROUGHPUT,
	TEST_INTEGRITY,
	TEST_LATENCY,
	TEST_LOSS,
	TEST_BACK_TO_BACK,
	TEST_BOTH_WAYS,
	TEST_QUEUES,
	VALIDATION_TESTS
};

/* Their names, ending in NULL. */
extern const char *const validation_tests[];

struct validation {
	struct cable cable;
	struct sizes sizes; /* none for the standard ones */
	unsigned int tests; /* a bit for each; 0 for all */
	u64 time_ns; /* of a trial */
	double max_loss; /* the percentage that a passing trial may lose */
	const char *cpus;
	int engine, proto;
	bool full, no_xdp;
	bool needs_both_ways; /* it was asked for by name, or has a mark */
};

bool validation_has(const struct validation *v, enum validation_test test);
/* Fills @result with the tests that finished, for judge_validate(). */
int study_validate(const struct validation *v, json_object *result);

#endif
