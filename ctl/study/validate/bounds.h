/* SPDX-License-Identifier: GPL-2.0 */
/* What the trials of a search so far say of one goal. It is worked out afresh each time. */
#ifndef WR_STUDY_BOUNDS_H
#define WR_STUDY_BOUNDS_H

#include "study/validate/search.h"

/* A search ends when its bounds are this close. */
#define WIDTH 0.005
/* Or after this many trials, which only a device that keeps changing needs. */
#define SAMPLES_MAX 160

/* How trials classify a load, after the IETF's MLRsearch. */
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

struct sample {
	double pps; /* that was asked for */
	u64 ns; /* that it counts for */
	bool kept; /* the sender kept that rate */
	struct trial_result result;
};

struct samples {
	const struct aims *aims;
	u64 trial_ns, final_ns; /* of the next; of one that can pass a load */
	unsigned int n;
	struct sample sample[SAMPLES_MAX];
};

#define for_each_sample(s, all)                      \
	for (const struct sample *s = (all)->sample; \
	     s < (all)->sample + (all)->n; s++)

/* A rate that has been tried. Its @pps is 0 if there is none. */
struct load_state {
	double pps;
	enum bound leaning; /* what most of its trials say */
	bool settled; /* it is that bound, and needs no more of them */
	bool tied;
	unsigned int trials;
	const struct sample *good, *bad; /* the fastest; the longest */
};

struct bounds {
	struct load_state upper, lower; /* the least, and the one below it */
	double low_pps, high_pps; /* what lower carried; upper was offered */
	const struct sample *ceiling; /* good, with its sender at its limit */
	unsigned int uppers; /* loads that lean that way */
	unsigned int lossy; /* bad trials at the lower bound or under it */
};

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

void bounds_find(const struct samples *all, unsigned int goal,
		 struct bounds *bounds);

#endif
