/* SPDX-License-Identifier: GPL-2.0 */
/* A job, spread over its hosts. */
#ifndef WR_RAW_PLAN_H
#define WR_RAW_PLAN_H

#include "raw/agent/agent.h"
#include "raw/raw.h"

/* A host that has a part in the run. */
struct participant {
	struct host *host;
	struct attach_request attach; /* has its receivers */
	struct poll_reply poll; /* its latest answer */
	double polled_seconds; /* when that was asked for, since the start */
};

struct planned_end {
	struct participant *at; /* NULL if the direction has no such end */
	const struct endpoint *endpoint;
	const struct port_info *port;
};

struct planned_stream {
	struct traffic traffic;
	struct sender_reply sender;
	u32 first, ids; /* the stream ids that the receiver will see */
};

/* Each direction is one of the result's ports. */
struct direction {
	struct planned_end from, to;
	enum way way;
	bool repeats; /* the senders are those of the direction before */
	double link_bps;
	unsigned int nr_streams;
	struct planned_stream *stream;
	u64 first_mac, last_mac; /* where its unstamped frames go, or 0 */
	struct learning_frame_array learn;
	/* In a poll: its receiver, and its group there; its streams' follow. */
	size_t receiver, group;
};

struct plan {
	const struct raw_job *job;
	bool cut_off; /* a receiver was ended while frames may have been on their way */
	u32 next_id;
	unsigned int n, nr_hosts;
	struct direction direction[RAW_DIRECTIONS_MAX];
	struct participant host[HOSTS_MAX];
};

#define for_each_direction(d, plan)                               \
	for (typeof(&(plan)->direction[0]) d = (plan)->direction; \
	     d < (plan)->direction + (plan)->n; d++)

/* Plans every sender and receiver. Nothing is sent, and the module is idle. */
int plan_make(struct plan *plan);
void plan_free(struct plan *plan);

/* summary.c: sets the ports and totals of @run, from the hosts' latest polls. */
void plan_summarize(const struct plan *plan, struct run *run);

/* totals.c: adds up the ports that have several directions, and tells each of the others. */
void totals_of_ports(struct run *run);

/* loss.c: takes out of a summary what is no loss of the path's. */
void loss_settle(struct raw_port *port);

#endif
