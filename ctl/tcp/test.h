/* SPDX-License-Identifier: GPL-2.0 */
/* One measurement, as both ends must know it. */
#ifndef WR_TCP_TEST_H
#define WR_TCP_TEST_H

#include "cli/units.h"
#include "result.h"

#define TCP_FLOWS_MAX 4096
#define TCP_SIZE_MAX (16 << 20)
#define TCP_BURST_MAX 1024
#define TCP_BUFFER_MAX (1 << 29)
#define TCP_MSS_LEAST 88
#define TCP_MSS_MOST 32767
#define TCP_THREADS_MAX 256
#define TCP_NAME_SIZE 16

enum tcp_pattern {
	PATTERN_STREAM,
	PATTERN_REVERSE,
	PATTERN_DUPLEX,
	PATTERN_RR,
	PATTERN_CRR,
};

/* Ends in NULL. */
extern const char *const tcp_pattern_names[];

/* The near end runs "wirerate tcp", and makes the connections. */
enum side {
	NEAR,
	FAR
};

struct tcp_test {
	int pattern;
	u64 flows, burst;
	u64 size[2]; /* of the messages that each side sends; 0 for the default */
	u64 time_ns, warmup_ns;
	u64 sndbuf, rcvbuf, mss; /* 0 leaves it to the kernel */
	u64 data_port; /* 0 for any */
	bool nodelay, sendfile, zerocopy;
	bool share_cpu; /* ends that are on one host should choose the same */
	char congestion[TCP_NAME_SIZE];
	struct list cpus[2]; /* empty to have them chosen */
};

static inline bool test_has_transactions(const struct tcp_test *test)
{
	return test->pattern == PATTERN_RR || test->pattern == PATTERN_CRR;
}

/* With one message in flight, each way is idle while the other sends. */
static inline bool test_takes_turns(const struct tcp_test *test)
{
	return test_has_transactions(test) && test->flows == 1 &&
	       test->burst == 1;
}

static inline bool test_sends(const struct tcp_test *test, enum side side)
{
	return test->pattern !=
	       (side == NEAR ? PATTERN_REVERSE : PATTERN_STREAM);
}

json_object *test_encode(const struct tcp_test *test);
/* Takes any tree, and refuses all that is not within the limits above. */
int test_decode(json_object *o, struct tcp_test *test);

json_object *list_encode(const struct list *list);
int list_decode(json_object *o, const char *key, struct list *list);

#endif
