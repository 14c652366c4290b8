/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a run from poll to poll: its reports, its timelines and its saved drafts. */
#ifndef WR_RAW_PROGRESS_H
#define WR_RAW_PROGRESS_H

#include "raw/client/recorder.h"
#include "raw/client/plan.h"

/* Times are seconds since the start. All zeros may be freed. */
struct progress {
	const struct plan *plan;
	u64 began_ns;
	struct recorder
		*recorder; /* one for each direction; NULL until it begins */
	struct run reported; /* the figures at the last report */
	double reported_seconds, draft_seconds;
	double end; /* of the traffic; INFINITY until then */
};

void progress_begin(struct progress *p, const struct plan *plan);
void progress_free(struct progress *p);
double progress_now(const struct progress *p);

/* Takes the outages from a host's latest poll, which has each only once. */
void progress_take(struct progress *p, const struct participant *host);
/* These two follow a poll for an interval. @share of the time has passed. */
void progress_report(struct progress *p, const struct observer *observer,
		     const struct run *run, double share);
/* The figures of the latest report, with only the loss that is certain. */
void progress_so_far(const struct progress *p, struct run *so_far);
/* Gives the ports of @run, whose figures are final, their timelines. */
void progress_close(struct progress *p, const struct observer *observer,
		    struct run *run);

#endif
