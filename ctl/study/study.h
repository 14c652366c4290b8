/* SPDX-License-Identifier: GPL-2.0 */
/* The studies that commands run: many measurements on one link. */
#ifndef WR_STUDY_STUDY_H
#define WR_STUDY_STUDY_H

#include "judge/judge.h"
#include "raw/raw.h"
#include "study/validate/search.h"
#include "tcp/tcp.h"

/* send.c: opens the links of @job, runs it once with progress, and judges it. */
int study_raw(struct raw_job *job, const struct observer *observer,
	      struct run *run);

/* Gives the ports of an open link to an @observer that wants them. */
void study_describe(const struct link *link, const struct observer *observer);
/* Adds what has gone wrong with them since to their findings. @before may be NULL. */
void study_look_again(const struct link *link, struct inspection *before);

/* compare.c: raw frames and then TCP. Fills in the runs that finished. */
struct compare_options {
	struct link_options link;
	struct traffic contents;
	u64 time_ns; /* of each run */
	u64 flows; /* in the runs with several */
	struct list cpus[2]; /* by side, for the senders of frames and for TCP */
	int engine;
	bool xdp_recv, direct_recv;
	struct tcp_options tcp;
};

int study_compare(const struct compare_options *options,
		  const struct observer *observer, struct result *result);

/* validate/: the tests of rfc2544.h, over a list of sizes. */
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

struct validate_options {
	struct link_options link;
	struct traffic contents; /* with no size for the standard ones */
	unsigned int tests; /* a bit for each; 0 for all */
	u64 time_ns; /* of a trial */
	const struct marks *marks; /* for their sizes, and the goal of --ber */
	struct aims aims; /* only its losses; none for RFC 2544's */
	struct list cpus;
	int engine;
	const char *device; /* its version and settings, or NULL */
	bool full, no_xdp, direct_recv;
	bool needs_both_ways; /* it was asked for by name, or has a mark */
};

bool validation_has(const struct validate_options *options,
		    enum validation_test test);
int study_validate(const struct validate_options *options,
		   const struct observer *observer, struct result *result);

/* tcp/: one TCP test, or the same over the values of one setting. */
#define SWEEP_POINTS_MAX 256

struct sweep_options {
	const struct axis *axis; /* NULL for no sweep */
	unsigned int n;
	u64 value[SWEEP_POINTS_MAX];
	bool reuse;
};

struct tcp_study {
	struct link_options link;
	struct tcp_options options;
	struct tcp_test test;
	struct sweep_options sweep;
};

/* size=1-64KiB, flows=1,2,8, mss=..., buffers=... or cpus=0-3. */
int sweep_parse(const char *text, struct sweep_options *sweep);
/* What it varies; NULL for no sweep. */
const char *sweep_name(const struct sweep_options *sweep);
int sweep_check(const struct tcp_study *study);
int sweep_run(struct tcp_client *client, const struct tcp_study *study,
	      const struct observer *observer, struct run *whole);
int study_tcp(const struct tcp_study *study, const struct observer *observer,
	      struct run *run);
/* tcp/fit.c: flags the dips among a size sweep's points, and fits a line if one is sound. */
void sweep_fit(struct sweep *sweep);

#endif
