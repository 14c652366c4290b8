/* SPDX-License-Identifier: GPL-2.0 */
/* Raw frames, as commands and studies measure them. */
#ifndef WR_RAW_RAW_H
#define WR_RAW_RAW_H

#include <wirerate/history.h>

#include "agent/link.h"
#include "model/traffic.h"

#define RAW_DIRECTIONS_MAX (2 * LINKS_MAX)
#define RAW_STREAMS_MAX 64
/*
 * A receiver's tracks: for each stream on each queue, whose interrupt may move to
 * another CPU, and some for strangers' streams.
 */
#define TRACKS_EACH 2
#define SPARE_TRACKS 64

/*
 * Traffic over a link. If that has no port at the other end it is only sent.
 * If it has none at this end, one stream may name the addresses to count.
 */
struct raw_direction {
	struct link *link;
	enum side from;
	unsigned int nr_streams;
	struct traffic *stream;
	unsigned int port; /* which of the user's */
	/* One stream to several receivers has a direction for each. Only the first sends. */
	bool listed;
	unsigned int repeats; /* how many of them come before */
};

struct raw_job {
	unsigned int n;
	struct raw_direction direction[RAW_DIRECTIONS_MAX];
	u64 time_ns; /* FOREVER for no limit */
	u64 wait_ns; /* for stragglers, since the last arrival */
	u64 learn_ns; /* from the learning frames to the start; 0 for briefly */
	enum xdp_recv xdp_recv;
	bool direct_recv;
	bool reports; /* of progress; and the result gets a timeline */
	bool keep_going; /* when a port loses its carrier */
	bool probe; /* along the first direction's link */
	double probe_bps; /* what the path carries, if that is less than the link; or 0 */
	bool smooth; /* a late sender gives up its schedule rather than burst */
	bool unreceived; /* the receiving adapters are to drop the frames */
	bool all_queues; /* workers may share CPUs, so that each queue gets one */
	/* Optional, with @reports: sees each report's certain figures, and may end the run. */
	bool (*is_enough)(struct run *so_far, void *arg);
	void *arg;
};

#define for_each_raw_direction(d, job)                         \
	for (const struct raw_direction *d = (job)->direction; \
	     d < (job)->direction + (job)->n; d++)

/* client/queues.c: decides which ports get XDP, or refuses. The links must be open. */
int raw_plan_queues(const struct raw_job *job);
/* The transmit queues that this leaves for the direct engine. */
double raw_spare_queues(const struct endpoint *end);
/* For each stream of @d, unless the user says otherwise. */
unsigned int raw_max_workers(const struct raw_job *job,
			     const struct raw_direction *d);
/* Whether @stream is too fast for one receive queue, and may have several sources. */
bool raw_needs_sources(const struct raw_direction *d, struct traffic stream);

/* Refuses what the user wrote wrongly. The links need not be open yet. */
int raw_check(const struct raw_job *job);
/*
 * It fills the ports of @run, one for each direction, as far as it gets. It fails
 * only if a host did; how the run ended is for outcome_of_ends() to judge.
 */
struct measurement *raw_measurement(const struct raw_job *job, struct run *run);
/* client/probe.c: measures that, and the probes beside it if the job has them. */
int raw_measure(const struct raw_job *job, struct run *run,
		const struct observer *observer);

/*
 * Sets a port's filters, and attaches our program if that is planned, for many
 * runs: a change of either loses frames for a while.
 */
int raw_listen(const struct link *link, enum side side);
/* Undoes that at both ends. */
void raw_release(const struct link *link);

/* timeline.c: a run's intervals and outages, in bounded room. Times are seconds since its start. */
#define TIMELINE_INTERVALS_MAX 600
/* Of those, the ones in which nothing went wrong. */
#define TIMELINE_QUIET_MAX 100
#define TIMELINE_OUTAGES_MAX 1000

/* Whether so many frames in a row, over so long, are more than plain loss. */
static inline bool is_outage(double lost, double seconds)
{
	return lost >= WR_SILENCE_STEPS - 1 &&
	       seconds * NSEC_PER_SEC >= WR_SILENCE_NS;
}

/* Adds an interval that ends at @now. Its figures are for the caller to set. */
struct interval *timeline_append(struct timeline *t, double now);
/* Merges intervals until they are few enough. */
void timeline_thin(struct timeline *t);
/* Merges interval @i with the next. */
void timeline_merge(struct timeline *t, size_t i);
/* When the @frames'th of all that were due was so. */
double timeline_time_of(const struct timeline *t, double frames);

/* Adds an outage, or more to those that it overlaps. It ends by @end. */
void timeline_add_gap(struct timeline *t, const struct gap *gap, double now,
		      double end);
/*
 * Books lost frames: in the outages that lasted beyond @since, as far as those
 * account for them, and else in the latest interval. Frames that came after all,
 * which are negative, are taken from the latest that have any.
 */
void timeline_book(struct timeline *t, double lost, double since);

#endif
