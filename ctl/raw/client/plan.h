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

/*
 * recorder.c: keeps one direction's timeline, from its running totals. A frame is lost once
 * a later one has arrived. While none does, those that are overdue are shown as
 * lost, but booked only when it is known how the outage ended.
 */
struct recorder {
	struct timeline timeline;
	struct interval total; /* of its intervals */
	double wait_seconds; /* after which a frame is overdue */
	double lost, shown; /* with those; and the most that this has been */
	/* Outages that the sending and the receiving host could only count. */
	double forgotten[2];
	size_t nr_streams;
	struct recorder_stream *stream; /* one for each worker */
};

void recorder_init(struct recorder *l, u64 wait_ns);
void recorder_free(struct recorder *l);

/* Takes the outages that have ended from one poll, whose times are since the start. */
void recorder_add_gaps(struct recorder *l, const struct gap_array *gaps,
		       bool receiver, double end);

/*
 * Adds the interval that ends at @now, and returns it as a live view should have
 * it. @port has the totals, and @snapshot what the receiver says, if there is one.
 */
struct interval recorder_add(struct recorder *l, const struct raw_port *port,
			     const struct snapshot *snapshot, double now);

/*
 * Gives @port the timeline as it would be if the run ended now. Unless it has,
 * which is @final, the port's own loss is replaced by what is certain.
 */
void recorder_export(const struct recorder *l, struct raw_port *port,
		     const struct gap_array *ongoing, bool final);

/* progress.c: follows a run from poll to poll: its reports, its timelines and its saved drafts. */

/* Times are seconds since the start. All zeros may be freed. */
struct progress {
	const struct plan *plan;
	u64 began_ns;
	struct recorder
		*recorder; /* one for each direction; NULL until it begins */
	struct run reported; /* the figures at the last report */
	double reported_seconds, draft_seconds;
	double end; /* of the traffic; INFINITY until then */
};

void progress_begin(struct progress *p, const struct plan *plan);
void progress_free(struct progress *p);
double progress_now(const struct progress *p);

/* Takes the outages from a host's latest poll, which has each only once. */
void progress_take(struct progress *p, const struct participant *host);
/* These two follow a poll for an interval. @share of the time has passed. */
void progress_report(struct progress *p, const struct observer *observer,
		     const struct run *run, double share);
/* The figures of the latest report, with only the loss that is certain. */
void progress_so_far(const struct progress *p, struct run *so_far);
/* Gives the ports of @run, whose figures are final, their timelines. */
void progress_close(struct progress *p, const struct observer *observer,
		    struct run *run);

#endif
