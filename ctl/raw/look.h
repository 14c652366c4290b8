/* SPDX-License-Identifier: GPL-2.0 */
/* What an agent can tell of loss and outages while a run goes on. */
#ifndef WR_RAW_LOOK_H
#define WR_RAW_LOOK_H

#include "raw/arrivals.h"
#include "sys/module.h"

/* Times are the agent's now_ns(). */
struct viewpoint {
	u64 now_ns; /* before the tracks were read */
	u64 told_ns; /* the outages that had ended by then have been reported */
	u64 margin_ns; /* a frame may be overtaken by this much; 0 after the end */
};

/* Moves on to @now_ns. With @ended, no more frames will be counted. */
void viewpoint_move(struct viewpoint *v, const struct arrivals *a, u64 now_ns,
		    bool ended);

/* These two take the @group's streams from tracks that have been reported. */
void look_for_gaps(struct arrivals *a, const struct id_group *group,
		   const struct viewpoint *v, struct gap_array *gaps);
void look_at_streams(struct arrivals *a, const struct id_group *group,
		     const struct viewpoint *v,
		     struct stream_look_array *streams);

/* Sets @latency by what the group has gained on @seen, and updates that. */
void look_at_latency(const struct arrivals *a, const struct id_group *group,
		     struct wr_hist *seen, struct latency *latency);

/* Adds the loss that still lasts, and those that ended after @told_ns. Returns the next such. */
u64 look_at_carrier(const struct carrier_log *log, u64 told_ns, u64 now_ns,
		    struct gap_array *gaps);

#endif
