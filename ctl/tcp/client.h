/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the near end's client, and the kinds of far end it can use. */
#ifndef WR_TCP_CLIENT_H
#define WR_TCP_CLIENT_H

#include "peer/peer.h"
#include "tcp/end.h"
#include "tcp/tcp.h"

struct tcp_client {
	const struct tcp_path *path;
	const struct remote *remote;
	struct site site;
	struct end *end; /* during a test, or kept for the next */
	struct tcp_test test; /* the current one, with defaults filled in */
	unsigned int nr_tests;

	struct peer *peer;
	int control; /* to an iperf3 server */
	bool same_host;
	struct port
		far_port; /* only when that too is ours; else its index is 0 */
};

/* The steps of end.h at the far end. Those that are NULL need no doing. */
struct remote {
	/* Also makes the near end's connections. */
	int (*open)(struct tcp_client *c);
	int (*prepare)(struct tcp_client *c, const struct list *taken);
	int (*go)(struct tcp_client *c);
	int (*check)(struct tcp_client *c);
	int (*interval)(struct tcp_client *c, bool detail,
			json_object **figures);
	int (*stop)(struct tcp_client *c, bool reuse, json_object **figures);
};

extern const struct remote remote_wirerate, remote_iperf3;

/* Connects to the path's host, and makes that connection's route the site. */
int client_dial(struct tcp_client *c, unsigned int port);

#endif
