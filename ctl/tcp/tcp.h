/* SPDX-License-Identifier: GPL-2.0 */
/* TCP measurements, as commands call them. docs/tcp.md lists the keys. */
#ifndef WR_TCP_H
#define WR_TCP_H

#include "tcp/test.h"

/* The way to the far end. Beyond @name, zeros are the defaults. */
struct tcp_path {
	const char *name; /* a host, or with @to a port of this one */
	const char *to, *rsh;
	u64 port;
	bool ipv4, ipv6, force, iperf3;
	double link_bps; /* 0 to believe the ports */
	struct list irq_cpus;
};

/* Ten seconds of one stream. */
#define TCP_TEST_DEFAULTS                                            \
	{                                                            \
		.flows = 1, .burst = 1, .time_ns = 10 * NSEC_PER_SEC \
	}

/*
 * Runs one test, showing its progress. Sets "tcp" in @result once traffic has
 * started, also if it then fails, and may add "warnings".
 */
int tcp_measure(const struct tcp_path *path, const struct tcp_test *test,
		json_object *result);

/* For several tests after one login and one set-up. One may be open at once. */
struct tcp_client;

enum {
	TCP_INTERVALS = 1, /* show progress, and keep it in the result */
	TCP_KEEP = 2, /* leave the connections to the next test */
};

/* @path must outlive @client. */
int tcp_open(const struct tcp_path *path, struct tcp_client **client);
/* As tcp_measure(). */
int tcp_run(struct tcp_client *client, const struct tcp_test *test,
	    unsigned int flags, json_object *result);
/* Puts the host back as it was. Accepts NULL. */
void tcp_close(struct tcp_client *client);

/* Refuses what no far end could do, without contacting one. */
int tcp_check(const struct tcp_path *path, const struct tcp_test *test);

#endif
