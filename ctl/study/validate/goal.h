/* SPDX-License-Identifier: GPL-2.0 */
/* How trials classify a load, after the IETF's MLRsearch. */
#ifndef WR_STUDY_GOAL_H
#define WR_STUDY_GOAL_H

#include "base/util.h"

struct goal {
	double max_loss; /* a trial that loses a higher percentage is bad */
	double exceed; /* the share of the time that may be bad; below 1 */
	u64 final_ns; /* a shorter trial can fail a load, but not pass it */
	u64 sum_ns; /* that the trials of a load must add up to */
};

/* The time of one load's trials. */
struct trial_times {
	double good_full, bad_full, good_short, bad_short;
};

enum bound {
	BOUND_NONE,
	BOUND_LOWER,
	BOUND_UPPER
};

static inline bool goal_allows(const struct goal *goal, double lost_percent)
{
	return lost_percent <= goal->max_loss;
}

static inline void add_trial_time(struct trial_times *t,
				  const struct goal *goal, u64 ns, bool good)
{
	if (ns >= goal->final_ns)
		*(good ? &t->good_full : &t->bad_full) += (double)ns;
	else
		*(good ? &t->good_short : &t->bad_short) += (double)ns;
}

/* It is a bound once the time that is still missing could not change that. */
static inline enum bound goal_classify(const struct goal *goal,
				       const struct trial_times *t)
{
	double excused = t->good_short * goal->exceed / (1 - goal->exceed);
	double bad = t->bad_full + fmax(t->bad_short - excused, 0);
	double whole = fmax((double)goal->sum_ns, t->good_full + bad);

	if (bad > goal->exceed * whole)
		return BOUND_UPPER;
	return whole - t->good_full <= goal->exceed * whole ? BOUND_LOWER :
							      BOUND_NONE;
}

#endif
