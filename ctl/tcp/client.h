/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the near end's client, and the kinds of far end it can use. */
#ifndef WR_TCP_CLIENT_H
#define WR_TCP_CLIENT_H

#include "tcp/flowset.h"

struct json_object;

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

/*
 * Each has its kind of far end take the step @op, and sets @figures unless that is NULL.
 * TCP_OP_OPEN also makes the near end's connections. @request may be NULL.
 */
int remote_step(struct tcp_client *c, int op, const struct tcp_request *request,
		struct tcp_side *figures);
int iperf3_step(struct tcp_client *c, int op, struct tcp_side *figures);

/* Connects to the server, and makes that connection's route the stack's. */
int client_dial(struct tcp_client *c, unsigned int port);

activity_fn client_activity;

/* summary.c: sets the rates and the flows from the two sides. The far may be unknown. */
void tcp_summarize(struct tcp_span *span, const struct tcp_test *test);
/* Adds ceilings to a summary; @link_bps is 0 to believe the ports. */
void tcp_set_ceilings(struct tcp_result *tcp, double link_bps);
void tcp_warn(const struct tcp_result *tcp, struct line_array *warnings);

/* Refuses a test that iperf3's protocol cannot express. */
int iperf3_check(const struct tcp_test *test);
/* Takes over a server's results, and turns them into the far end's figures. */
int iperf3_decode(struct json_object *json, const struct tcp_test *test,
		  struct tcp_side *figures);

#endif
