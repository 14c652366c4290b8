/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up a receiver's tracks, each one stream on one queue and CPU. */
#ifndef WR_ARRIVALS_H
#define WR_ARRIVALS_H

#include <wirerate/track.h>

#include "model/model.h"

struct track_counts {
	u64 frames, bytes, duplicates, reordered, late, unchecked;
	u64 first_ns, last_ns;
};

struct arrival {
	u32 stream, queue, cpu;
	u64 longest_step;
	double growth;
	struct track_counts counts;
	s64 lowest, highest;
	s64 shift; /* from its own laps to the stream's, once that is summed */
	bool ambiguous; /* of a sum: its numbers do not show what was lost */
	u32 forgotten; /* silences that left its history before they were read */
	struct wr_history *history;
	struct wr_hist
		*latency; /* of the latest interval; NULL without samples */
};

struct arrivals {
	size_t n;
	struct arrival *track;
	u64 end_ns; /* of the receiver, or now */
};

/*
 * How fast the delay was still growing at the end, as a share of the time that
 * passed. So it is also the share by which the path fell behind. NAN if unknown.
 */
double trend_growth(const struct wr_trend *trend);

void arrivals_add(struct arrivals *a, const struct wr_track *track);
void arrivals_free(struct arrivals *a);

/*
 * Fills @rx for the @ids streams from @first on. Its loss is what is missing
 * between the lowest and highest numbers seen; a sender's count knows better.
 */
void arrivals_report(struct arrivals *a, u32 first, u32 ids, struct rx *rx);

/*
 * That also sorts the tracks. Then this sums those of the stream that begins at
 * @i, and returns where the next begins.
 */
size_t arrivals_sum(struct arrivals *a, size_t i, struct arrival *stream);
/* What is missing between such a sum's lowest and highest numbers. */
double arrivals_lost(const struct arrival *stream);

/* Adds the latency of the @group's tracks to @sum. */
void arrivals_latency(const struct arrivals *a, const struct id_group *group,
		      struct wr_hist *sum);

#endif
