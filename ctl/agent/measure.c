// SPDX-License-Identifier: GPL-2.0
#include "agent/link.h"
#include "base/format.h"

/* How long before --start-at the measurements get their last preparation. */
#define LEAD_NS (100 * NSEC_PER_MSEC)
#define CONFLICT_NS NSEC_PER_SEC
#define STAND_BY_NS (200 * NSEC_PER_MSEC)

struct loop {
	struct measurement *const *all;
	size_t n;
	const struct observer *observer;
	struct error error[WAIT_FDS_MAX], conflict;
	const struct error *first; /* the failure that stopped the others */
};

static void keep(struct loop *l, size_t i, int err)
{
	error_keep(&l->error[i], err);
	if (err && !l->first)
		l->first = &l->error[i];
}

static void call_step(struct loop *l, size_t i,
		      int (*step)(struct measurement *m))
{
	if (step && !l->first)
		keep(l, i, step(l->all[i]));
}

#define call_each(l, step)                                       \
	do {                                                     \
		for (size_t i = 0; i < (l)->n; i++)              \
			call_step(l, i, (l)->all[i]->ops->step); \
	} while (0)

/* Nothing is worth waiting for once a measurement has ended or failed. */
static bool is_over(const struct loop *l)
{
	for (size_t i = 0; i < l->n; i++)
		if (l->all[i]->done)
			return true;
	return l->first || interrupted();
}

/* In short sleeps, since the wall clock may be set meanwhile. */
static void await_start(struct loop *l, u64 lead_ns)
{
	for (;;) {
		u64 then = clock_ns(CLOCK_REALTIME) + lead_ns, left;

		if (is_over(l) || then >= l->observer->start_at_ns)
			return;
		left = l->observer->start_at_ns - then;
		/* The last second is left alone, or a slow answer would delay the start. */
		if (left > NSEC_PER_SEC)
			call_each(l, stand_by);
		wait_until(now_ns() + MIN(left, STAND_BY_NS), -1);
	}
}

static void start(struct loop *l)
{
	static bool has_started;
	double late_ns;

	call_each(l, prepare);
	await_start(l, LEAD_NS + l->all[0]->cue_ns);
	call_each(l, cue);
	await_start(l, 0);
	late_ns = (double)clock_ns(CLOCK_REALTIME) -
		  (double)l->observer->start_at_ns;
	if (!has_started && l->observer->start_at_ns && late_ns > LEAD_NS)
		warning_add(
			"the traffic began %s after --start-at; allow more time to set up",
			NS(late_ns));
	has_started = true;
	if (!l->first && interrupted())
		keep(l, 0,
		     fail("interrupted%s",
			  l->all[0]->reports ? " before the start" : ""));
	for (size_t i = 0; i < l->n && !l->first; i++) {
		struct measurement *m = l->all[i];

		m->done = false;
		keep(l, i, m->ops->start(m));
		m->started = !l->first;
		m->began_ns = now_ns() + m->warmup_ns;
		m->due_ns = l->observer->interval_ns;
	}
}

/* A sliver at the end joins the last interval. */
static u64 next_report(const struct measurement *m)
{
	if (!m->reports ||
	    m->due_ns + m->observer->interval_ns / 10 >= m->time_ns)
		return FOREVER;
	return m->began_ns + m->due_ns;
}

static int step(struct measurement *m, bool stop)
{
	u64 interval = m->observer->interval_ns, elapsed;
	bool due = now_ns() >= next_report(m);
	int err = m->ops->poll(m, stop, due);

	if (err || !m->reports)
		return err;
	elapsed = MAX(now_ns(), m->began_ns) - m->began_ns;
	/* The last interval is usually cut a moment short. */
	if (m->done)
		due = m->reports_to_the_end ||
		      elapsed + interval / 2 >= m->due_ns;
	if (!due)
		return 0;
	err = m->ops->report(m, elapsed);
	m->due_ns =
		((MAX(now_ns(), m->began_ns) - m->began_ns) / interval + 1) *
		interval;
	return err;
}

static void check_addresses(struct loop *l)
{
	error_keep(&l->conflict, gateways_check());
	if (l->conflict.err)
		l->first = &l->conflict;
}

/* Sleeps between reports, so that the controller takes nothing from the run. */
static void follow(struct loop *l)
{
	u64 check_ns = gateways_are_joined() ? now_ns() + CONFLICT_NS : FOREVER;

	for (;;) {
		const struct error *known = l->first;
		int fds[WAIT_FDS_MAX];
		size_t going = 0;
		u64 wake;

		if (now_ns() >= check_ns) {
			check_addresses(l);
			check_ns = now_ns() + CONFLICT_NS;
		}
		wake = check_ns;
		for (size_t i = 0; i < l->n; i++) {
			struct measurement *m = l->all[i];
			bool stop = l->first || interrupted() ||
				    (m->beside && !going);

			if (m->started && !m->done)
				keep(l, i, step(m, stop));
			m->done |= !m->started || l->error[i].err;
			if (m->done)
				continue;
			fds[going++] = m->fd;
			wake = MIN(wake, MIN(m->wake_ns, next_report(m)));
		}
		if (!going)
			return;
		if (known == l->first)
			wait_for_any(wake, fds, going);
	}
}

int measure_all(struct measurement *const *all, size_t n,
		const struct observer *observer)
{
	struct loop l = { all, n, observer };
	bool sent = false;

	for (size_t i = 0; i < n; i++)
		all[i]->observer = observer;
	start(&l);
	follow(&l);
	for (size_t i = 0; i < n; i++) {
		int err =
			all[i]->ops->finish(all[i], error_resume(&l.error[i]));

		l.error[i].err = 0;
		keep(&l, i, err);
		sent |= all[i]->started;
		free(all[i]);
	}
	check_addresses(&l);
	if (!l.first)
		return 0;
	error_resume(l.first);
	/* Once traffic has been sent, it is too late to refuse. */
	return sent && !l.conflict.err ? ERR_FAILED : l.first->err;
}
