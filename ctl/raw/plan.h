/* SPDX-License-Identifier: GPL-2.0 */
/* A job, spread over its hosts. */
#ifndef WR_PLAN_H
#define WR_PLAN_H

#include "raw/job.h"
#include "traffic/traffic.h"

#define PATH_STREAMS_MAX 64

struct end {
	const struct target *at;
	struct host *host; /* NULL if the direction has no such end */
	json_object *port; /* the answer to SITE_PORT */
};

struct planned_stream {
	json_object *spec;
	struct traffic *traffic; /* what the spec said, before it was aimed */
	json_object *sender; /* the answer to SITE_SENDER */
	u32 first, ids; /* the stream ids that the receiver will see */
};

/* Each direction is one entry of the result's ports. */
struct direction {
	struct end from, to;
	unsigned int nr_streams;
	struct planned_stream stream[PATH_STREAMS_MAX];
	u64 first_mac, last_mac; /* where its unstamped frames go, or 0 */
	json_object *learn;
	/* In a poll: its receiver, and its group there; its streams' follow. */
	unsigned int receiver, group;
};

struct plan {
	const struct job *job;
	struct hosts *hosts;
	bool deaf; /* a receiver was ended while frames may have been on their way */
	u32 next_id;
	unsigned int n;
	struct direction direction[2 * PER_PORT_MAX];
};

/* Plans every sender and receiver. Nothing is sent, and the module is idle. */
int plan_make(struct plan *plan);
void plan_free(struct plan *plan);

/* The slower port's speed, unless the job knows better. NAN if unknown. */
double direction_link_bps(const struct plan *plan, const struct direction *d);

/* summary.c: builds "ports" from the hosts' latest polls. */
void plan_summarize(const struct plan *plan, json_object *result);

#endif
