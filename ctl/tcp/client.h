/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the near end's client, and the kinds of far end it can use. */
#ifndef WR_TCP_CLIENT_H
#define WR_TCP_CLIENT_H

#include "tcp/flowset.h"

enum {
	TCP_OP_PORT, /* chooses the port, and tells its address if it has one */
	TCP_OP_SETTLE, /* takes its addresses */
	/* The rest are the steps of flowset.h. */
	TCP_OP_OPEN,
	TCP_OP_ACCEPT,
	TCP_OP_PREPARE,
	TCP_OP_GO,
	TCP_OP_CHECK,
	TCP_OP_INTERVAL,
	TCP_OP_STOP,
	TCP_OP_REFLECT, /* starts a reflector of probes on the stack */
};

struct tcp_client {
	const struct link *link;
	const struct tcp_options *options;
	const struct remote *remote;
	struct stack stack;
	struct flowset *set; /* during a test, or kept for the next */
	struct tcp_test test; /* the current one, with defaults filled in */
	unsigned int nr_tests;

	struct host *host; /* that has the far end */
	int control; /* to an iperf3 server */
	struct liveness liveness; /* of that server */
	u64 go_ns; /* when it was told to start */
	bool keyed; /* a port of the data's own has proved out of reach */
	bool same_host;
	struct link
		routed; /* a copy of the link, which has joined its gateways */
	struct port far_port; /* its index is 0 unless that too is ours */
};

/* The steps of flowset.h at the far end. Those that are NULL need no doing. */
struct remote {
	/* Also makes the near end's connections. */
	int (*open)(struct tcp_client *c);
	int (*prepare)(struct tcp_client *c, const struct list *taken);
	int (*go)(struct tcp_client *c);
	int (*check)(struct tcp_client *c);
	int (*interval)(struct tcp_client *c, bool detail,
			struct tcp_side *figures);
	int (*stop)(struct tcp_client *c, bool reuse, struct tcp_side *figures);
};

extern const struct remote remote_wirerate, remote_iperf3;

/* Connects to the server, and makes that connection's route the stack's. */
int client_dial(struct tcp_client *c, unsigned int port);

activity_fn client_activity;

/* Refuses a test that iperf3's protocol cannot express. */
int iperf3_check(const struct tcp_test *test);
/* Turns the JSON text of a server's results into the far end's figures. */
int iperf3_decode(const void *text, size_t len, const struct tcp_test *test,
		  struct tcp_side *figures);

#endif
