/* SPDX-License-Identifier: GPL-2.0 */
/* What an agent can tell of loss and outages while a run goes on. */
#ifndef WR_RAW_SNAPSHOT_H
#define WR_RAW_SNAPSHOT_H

#include "raw/agent/arrivals.h"
#include "sys/module.h"

/* Times are the agent's now_ns(). */
struct poll_state {
	u64 now_ns; /* before the tracks were read */
	u64 told_ns; /* the outages that had ended by then have been reported */
	u64 margin_ns; /* a frame may be overtaken by this much; 0 after the end */
	/* How many silences have been reported, of each track that has any. */
	size_t nr_told;
	struct told {
		u32 stream, queue, silences;
		u64 first_ns;
	} *told; /* for the owner to free */
};

/* Moves on to @now_ns. With @ended, no more frames will be counted. */
void poll_state_advance(struct poll_state *v, struct arrivals *a, u64 now_ns,
			bool ended);

/* These two take the @group's streams from tracks that have been reported. */
void snapshot_gaps(struct arrivals *a, const struct id_group *group,
		   const struct poll_state *v, struct gap_array *gaps);
void snapshot_streams(struct arrivals *a, const struct id_group *group,
		      const struct poll_state *v,
		      struct stream_snapshot_array *streams);

/* Adds the losses after the first @told, and moves that past those that have ended. */
void snapshot_carrier(const struct carrier_log *log, u64 *told, u64 now_ns,
		      struct gap_array *gaps);

#endif
