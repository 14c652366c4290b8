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
/* The share of a load's trials that may be bad, unless the search is strict. */
#define EXCEED_PERCENT 50
#define NO_TRIAL (-1)
/* The search for a burst ends when its bounds are this close. */
#define BURST_WIDTH 0.02

struct run;

struct trial {
	double pps; /* in each direction; NAN for the line rate */
	u64 time_ns, count; /* one of the two */
	unsigned int workers; /* 0 for as many as the rate should need */
	bool probe; /* probes time round trips beside it */
	bool path_check; /* it only asks whether frames get through yet */
	/* Optional, as in a raw job. */
	bool (*is_enough)(struct run *so_far, void *arg);
	void *arg;
};

/* Of two directions, each figure is the worse one's, and @sent_pps the higher. */
struct trial_result {
	int id;
	double offered_percent; /* of the rate that was asked for */
	double sent_pps, arrived_pps;
	double lost_percent; /* NAN when unknown */
	bool damaged; /* a frame had a bad CRC or checksum */
	bool host_dropped; /* most of the lost frames had reached the receiver */
	bool late; /* the delay was still growing at the end */
	unsigned int workers;
};

struct device {
	int (*trial)(void *arg, const struct trial *trial,
		     struct trial_result *result);
	void *arg;
	double line_pps;
	unsigned int max_workers; /* 0 to leave their number alone */
};

#define GOALS_MAX 4

/* What a search is for. Every trial counts toward every goal. */
struct aims {
	unsigned int n;
	double max_loss[GOALS_MAX]; /* the percentage that a good trial may lose */
	double most_pps[GOALS_MAX]; /* that other searches allow, or NAN */
	u64 trial_ns, final_ns; /* of a trial; of one that can pass a load */
	bool strict; /* one bad trial fails a load, as in RFC 2544 */
};

struct found_rate {
	double pps; /* NAN when unknown */
	bool at_line;
	int passed, failed; /* trials on either side of it */
	unsigned int trials; /* at that rate */
	unsigned int lossy; /* bad trials there, or lower */
};

struct throughput {
	struct trial_result first; /* the flood that it started from */
	struct found_rate goal[GOALS_MAX];
	u64 final_ns; /* as a policer's bucket has lengthened it */
	double bucket; /* the frames that pass beyond the rate; 0 if too few to matter */
};

/* How much slower a last frame that is reported late can make a sender look. */
double late_report_percent(double seconds);
/* Whether the sender kept the rate, as nearly as a trial of @time_ns can show. */
bool trial_offered(const struct trial_result *result, u64 time_ns);
/* The highest rate at which frames arrive, and in time. */
int search_throughput(const struct device *device, const struct aims *aims,
		      struct throughput *found);
/* Only the flood with which that begins. If it falls short, the better of two. */
int search_flood(const struct device *device, const struct aims *aims,
		 struct trial_result *result);
/* burst.c: the longest with no loss, to 2%, up to @most frames. NAN if unknown. */
int search_burst(const struct device *device, unsigned int workers, u64 most,
		 bool most_loses, double *frames);

#endif
