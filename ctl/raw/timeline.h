/* SPDX-License-Identifier: GPL-2.0 */
/* A run's intervals and outages, in bounded room. Times are seconds since its start. */
#ifndef WR_RAW_TIMELINE_H
#define WR_RAW_TIMELINE_H

#include <wirerate/history.h>

#include "model/model.h"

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
