/* SPDX-License-Identifier: GPL-2.0 */
/* What the trials of a search so far say of one goal. It is worked out afresh each time. */
#ifndef WR_STUDY_BOUNDS_H
#define WR_STUDY_BOUNDS_H

#include "study/validate/goal.h"
#include "study/validate/search.h"

/* A search ends when its bounds are this close. */
#define WIDTH 0.005
/* Or after this many trials, which only a device that keeps changing needs. */
#define SAMPLES_MAX 160

struct sample {
	double pps; /* that was asked for */
	u64 ns; /* that it counts for */
	bool kept; /* the sender kept that rate */
	struct trial_result result;
};

struct samples {
	const struct aims *aims;
	u64 trial_ns,
		final_ns; /* of the next trial, and of one that can pass a load */
	unsigned int n;
	struct sample sample[SAMPLES_MAX];
};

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
	struct load_state lower,
		upper; /* the least upper, and the greatest below it */
	double low_pps,
		high_pps; /* what they really carried, and were offered */
	const struct sample
		*ceiling; /* a good trial whose sender could do no more */
	unsigned int uppers; /* loads that lean that way */
	unsigned int lossy; /* bad trials at the lower bound or under it */
};

void bounds_find(const struct samples *all, unsigned int goal,
		 struct bounds *bounds);

#endif
