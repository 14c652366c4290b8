/* SPDX-License-Identifier: GPL-2.0 */
/* TCP, as commands and studies measure it. */
#ifndef WR_TCP_TCP_H
#define WR_TCP_TCP_H

#include "probe/probe.h"

#define TCP_THREADS_MAX 256

/* Ten seconds of one stream. */
#define TCP_TEST_DEFAULTS \
	{ tcp_test_type, .flows = 1, .burst = 1, .time_ns = 10 * NSEC_PER_SEC }

/* How to use a link. If it has no far port, its dev is a server's name instead. */
struct tcp_options {
	u64 port; /* the server's; 0 for the usual one */
	const char *address[2]; /* by side; NULL leaves the choice to us */
	bool ipv4, ipv6, iperf3, probe;
	struct list irq_cpus;
};

/* Both ends' addresses and stacks, for any number of tests. One may be open. */
struct tcp_client;

enum {
	TCP_INTERVALS = 1, /* show progress, and keep it in the result */
	TCP_KEEP = 2, /* leave the connections to the next test */
};

/* The far end's requests. */
extern const struct op tcp_ops[];
/* Adds the far end's data connections. False until it has had a test. */
bool tcp_agent_activity(struct activity *activity);

/* Refuses what no far end could do, without contacting one. */
int tcp_check(const struct link_options *link,
	      const struct tcp_options *options, const struct tcp_test *test);
/* @link is open, unless it leads to a server. Both must outlive @client. */
int tcp_open(const struct link *link, const struct tcp_options *options,
	     struct tcp_client **client);
/* Puts this host back as it was, and adds a router's two sides to @gateways. Both may be NULL. */
void tcp_close(struct tcp_client *client, struct station_info_array *gateways);
/* It sets the tcp of @run once traffic has started, and may add warnings. */
struct measurement *tcp_measurement(struct tcp_client *client,
				    const struct tcp_test *test,
				    unsigned int flags, struct run *run);

/* For probes between the client's stacks, with the class and any data port of @test. */
int tcp_prober(struct tcp_client *client, const struct tcp_test *test,
	       struct prober **prober);

/* sockets.c: watches the connections that have @port at either end, or all. */
struct measurement *sockets_measurement(unsigned int port, u64 time_ns,
					struct connections *result,
					struct line_array *warnings);

/* With one message in flight, each way is idle while the other sends. */
static inline bool test_takes_turns(const struct tcp_test *test)
{
	return has_transactions(test->pattern) && test->flows == 1 &&
	       test->burst == 1;
}

/* Each flow's pace, in whole bytes a second; 0 for none. */
static inline u64 flow_bps(const struct tcp_test *test)
{
	return 8 * DIV_ROUND_UP(test->rate_bps, 8 * test->flows);
}

static inline bool test_sends(const struct tcp_test *test, enum side side)
{
	return test->pattern !=
	       (side == NEAR ? PATTERN_REVERSE : PATTERN_STREAM);
}

#endif
