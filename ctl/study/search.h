/* SPDX-License-Identifier: GPL-2.0 */
/* Searches for a rate and for a burst. They see a device only through trials. */
#ifndef WR_SEARCH_H
#define WR_SEARCH_H

#include "base/util.h"

/*
 * Two sound clocks may differ by 200 ppm (IEEE 802.3), so at exactly 100% a
 * switch may lose frames. This much is offered, and counts as the line.
 */
#define LINE_PERCENT 99.98
#define NO_TRIAL (-1)

struct trial {
	double pps; /* in each direction; NAN for the line rate */
	u64 time_ns, count; /* one of the two */
	unsigned int workers; /* 0 for as many as the rate should need */
};

/* Of two directions, each figure is the worse one's, and @sent_pps the higher. */
struct trial_result {
	int id;
	double offered_percent; /* of the rate that was asked for */
	double sent_pps, arrived_pps;
	double lost_percent; /* NAN when unknown */
	bool late; /* the delay was still growing at the end */
	bool sender_busy; /* the workers had no CPU to spare */
	unsigned int workers;
};

struct device {
	int (*trial)(void *arg, const struct trial *trial,
		     struct trial_result *result);
	void *arg;
	double line_pps;
	unsigned int max_workers; /* 0 to leave their number alone */
};

struct goal {
	double max_loss; /* the percentage that a passing trial may lose */
	double most_pps; /* that other trials have shown possible; NAN if none have */
	u64 search_ns,
		final_ns; /* trials of the search; the one that confirms it */
};

struct throughput {
	double pps; /* NAN when unknown */
	bool at_line;
	/* The flood that it started from, and the trials on either side of @pps. */
	struct trial_result first;
	int passed, failed;
};

/* Whether the sender kept the rate, as nearly as a trial of @time_ns can show. */
bool trial_offered(const struct trial_result *result, u64 time_ns);
/* The highest rate at which frames arrive, and in time. */
int search_throughput(const struct device *device, const struct goal *goal,
		      struct throughput *found);
/* The longest burst with no loss, to 5%, up to @most frames. NAN if unknown. */
int search_burst(const struct device *device, unsigned int workers, u64 most,
		 bool most_loses, double *frames);

#endif
