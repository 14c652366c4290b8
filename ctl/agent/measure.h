/* SPDX-License-Identifier: GPL-2.0 */
/* The one loop that runs measurements, any number of them at the same time. */
#ifndef WR_AGENT_MEASURE_H
#define WR_AGENT_MEASURE_H

#include "base/interrupt.h"
#include "model/model.h"

/* Whoever watches a run. Measuring code prints nothing, and tells this instead. */
struct observer {
	u64 start_at_ns; /* on the wall clock, or 0 */
	u64 interval_ns;
	bool wants_detail; /* it can use every flow of every interval */
	/* The command line is sound, and the ports come next. It may be called again. */
	int (*begin)(void);
	/* @done runs from 0 to 1, or is NAN for a run with no end. */
	void (*progress)(const void *record, double done);
	void (*note)(const char *fmt, ...) __printf(1, 2);
	/*
	 * Optional: keeps the figures so far, in case the run never ends. Those are
	 * @run, or with NULL what a study has put in the result.
	 */
	void (*draft)(struct run *run);
	struct inspection *equipment; /* optional: gets the ports in use */
};

/* Each kind has one of these first in a struct of its own, from malloc(). */
struct measurement {
	const struct measurement_ops *ops;
	u64 cue_ns; /* how long its cue may take, if that is not brief */
	const struct observer *observer; /* the loop sets it */
	u64 warmup_ns,
		time_ns; /* intervals cover the second; it may be FOREVER */
	bool reports,
		reports_to_the_end; /* however short the last interval is */
	bool beside; /* it is stopped once those before it are done */

	/* Each step may set these. */
	u64 wake_ns; /* poll again by then */
	int fd; /* or when this is readable, if it is not negative */
	bool done;

	/* The loop's own. */
	u64 began_ns, due_ns;
	bool started;
};

struct measurement_ops {
	/* Optional: does all that may be slow or refused, and sends no test traffic. */
	int (*prepare)(struct measurement *m);
	/* Optional: looks for trouble during the wait for --start-at. */
	int (*stand_by)(struct measurement *m);
	/* Optional: what must be done just before the start. */
	int (*cue)(struct measurement *m);
	int (*start)(struct measurement *m);
	/* With @stop it is to end early. It is done after a failure. */
	int (*poll)(struct measurement *m, bool stop, bool report_due);
	/* Tells the observer of the interval that ends @elapsed_ns into the time. */
	int (*report)(struct measurement *m, u64 elapsed_ns);
	/*
	 * Fills in the result, if it has started, and frees all but @m. It is
	 * called however far the rest got, and returns @err or an error of its own.
	 */
	int (*finish)(struct measurement *m, int err);
};

/*
 * Starts up to WAIT_FDS_MAX together, and frees them. If one fails, the others
 * are stopped. An agent has room for one of each kind at a time.
 */
int measure_all(struct measurement *const *all, size_t n,
		const struct observer *observer);

static inline int measure(struct measurement *m,
			  const struct observer *observer)
{
	return measure_all(&m, 1, observer);
}

static inline void observer_draft(const struct observer *observer)
{
	if (observer->draft)
		observer->draft(NULL);
}

/* The share of the time that has passed; NAN if it has no end. */
static inline double measurement_share(const struct measurement *m,
				       u64 elapsed_ns)
{
	return m->time_ns == FOREVER ? NAN :
				       (double)elapsed_ns / (double)m->time_ns;
}

#endif
