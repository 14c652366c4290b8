// SPDX-License-Identifier: GPL-2.0
/* Takes a job through its steps, on all its hosts together. */
#include "judge/judge.h"
#include "raw/client/plan.h"

/* For a learning frame to reach the switch, and the filters to open. */
#define LEARN_NS (20 * NSEC_PER_MSEC)
/* For a switch's CPU to act on a join. */
#define JOIN_NS (500 * NSEC_PER_MSEC)
/* A message for each of many addresses is paced, and a range takes up to this. */
#define RANGE_NS (1500 * NSEC_PER_MSEC)
/* A far host sends no events, so it is asked this often. */
#define FAR_POLL_NS (200 * NSEC_PER_MSEC)
#define SETTLE_NS (20 * NSEC_PER_MSEC)
/* A bridge may forget an address after as little as 10 s (IEEE 802.1D). */
#define RELEARN_NS (5 * NSEC_PER_SEC)
/* Outages are fetched before the shortest could fill a track's history. */
#define GAPS_NS ((u64)WR_SILENCES * WR_SILENCE_NS * 3 / 4)
/* bnxt asks for the adapter's counters once a second, and reads them a second later. */
#define COUNTERS_NS (2200 * NSEC_PER_MSEC)
#define COUNTERS_POLL_NS (200 * NSEC_PER_MSEC)

struct raw_run {
	struct measurement m;
	struct plan plan;
	struct run *run;
	struct error first; /* failure of a host; the others carry on */
	u64 learn_ns; /* when to send the learning frames again */
	struct progress progress;
	u64 join_ns; /* JOIN_NS if a receiver joins groups */
	bool interval_polled; /* the latest poll ended an interval */
	bool ended_unstarted, stopped;
	bool enough; /* the job has seen all that it needs */
	bool stuck; /* a host that still answers cannot be polled or stopped */
};

/* Far hosts first: their answer takes longest to act on. */
#define for_each_host(h, r)                                                 \
	for (struct participant *h = (struct participant *)(r)->plan.host + \
				     (r)->plan.nr_hosts;                    \
	     h-- > (r)->plan.host;)

static int call_all(struct raw_run *r, int op,
		    const struct run_request *request)
{
	for_each_host(h, r)
		error_keep(&r->first,
			   host_call(h->host, &raw_ops[op], request, NULL));
	return error_resume(&r->first);
}

enum poll {
	POLL_COUNTS,
	POLL_INTERVAL,
	POLL_FINAL
};

/* A host that fails to answer keeps its last counts. */
static void poll_all(struct raw_run *r, enum poll kind)
{
	DEFINE_LOCAL(run_request, request);
	DEFINE_LOCAL(poll_reply, reply);

	request.final = kind == POLL_FINAL;
	request.gaps = r->progress.recorder;
	request.interval = kind == POLL_INTERVAL;
	r->interval_polled = request.interval;
	for_each_host(h, r) {
		double seconds = progress_now(&r->progress);
		int err = host_call(h->host, &raw_ops[RAW_POLL], &request,
				    &reply);

		error_keep(&r->first, err);
		r->stuck |= err && !host_lost(h->host);
		if (err)
			continue;
		record_move(&h->poll, &reply);
		h->polled_seconds = seconds;
		if (request.gaps)
			progress_take(&r->progress, h);
	}
}

/* These two leave out a host that no longer answers. */
static bool any_in_state(const struct raw_run *r, int state)
{
	for_each_host(h, r)
		if (!host_lost(h->host) && h->poll.state == state)
			return true;
	return false;
}

/* With WIRERATE_END_NONE, for any reason. */
static bool any_ended(const struct raw_run *r, int end)
{
	for_each_host(h, r)
		if (!host_lost(h->host) && h->poll.end &&
		    (!end || h->poll.end == end))
			return true;
	return false;
}

static bool only_listens(const struct raw_run *r)
{
	return !r->plan.direction->from.at;
}

static bool counts_its_own(const struct raw_run *r)
{
	for_each_direction(d, &r->plan)
		if (d->from.at && d->to.at)
			return true;
	return false;
}

static int raw_prepare(struct measurement *m)
{
	struct raw_run *r = (struct raw_run *)m;
	DEFINE_LOCAL(run_request, request);
	int err = plan_make(&r->plan);

	for_each_host(h, r)
		err = err   ?:
			      host_call(h->host, &raw_ops[RAW_ATTACH],
					&h->attach, NULL);
	if (err)
		return err;
	for_each_direction(d, &r->plan)
		for_each(frame, d->learn)
			r->join_ns = frame->groups ? JOIN_NS : r->join_ns;
	m->cue_ns = r->join_ns +
		    (r->join_ns || gateways_are_joined() ? RANGE_NS : 0);
	request.time_ns = m->time_ns;
	request.keep_going = r->plan.job->keep_going;
	return call_all(r, RAW_ARM, &request);
}

/* If the run has ended on one host, it is ended on all. */
static int raw_stand_by(struct measurement *m)
{
	struct raw_run *r = (struct raw_run *)m;

	poll_all(r, POLL_COUNTS);
	r->ended_unstarted = any_ended(r, WIRERATE_END_NONE);
	m->done = r->ended_unstarted;
	return m->done ? call_all(r, RAW_STOP, NULL) : error_resume(&r->first);
}

static int raw_cue(struct measurement *m)
{
	struct raw_run *r = (struct raw_run *)m;

	for (unsigned int i = 0; i < r->plan.job->n; i++)
		link_introduce(r->plan.job->direction[i].link);
	if (!r->ended_unstarted && counts_its_own(r) &&
	    !call_all(r, RAW_LEARN, NULL))
		wait_until(now_ns() + MAX(r->plan.job->learn_ns ?: LEARN_NS,
					  r->join_ns),
			   -1);
	return call_all(r, RAW_MARK, NULL);
}

/* A host that fails now is one more way for the run to end, since others send. */
static int raw_start(struct measurement *m)
{
	struct raw_run *r = (struct raw_run *)m;

	call_all(r, RAW_START, NULL);
	r->run->start_unix_ns = r->run->start_unix_ns ?:
							clock_ns(CLOCK_REALTIME);
	if (m->reports)
		progress_begin(&r->progress, &r->plan);
	r->learn_ns = counts_its_own(r) ? now_ns() + RELEARN_NS : FOREVER;
	m->fd = raw_events_fd();
	if (!r->ended_unstarted && only_listens(r))
		m->observer->note("listening");
	return 0;
}

/* The receivers go on, to count the frames that are still on their way. */
static void stop_senders(struct raw_run *r)
{
	DEFINE_LOCAL(run_request, request);

	request.part = WIRERATE_PART_SENDERS;
	for_each_host(h, r) {
		int err = 0;

		if (h->poll.state == WIRERATE_STATE_SENDING)
			err = host_call(h->host, &raw_ops[RAW_STOP], &request,
					NULL);
		error_keep(&r->first, err);
		r->stuck |= err && !host_lost(h->host);
	}
	r->stopped = true;
	r->learn_ns = FOREVER;
}

static bool is_going(const struct raw_run *r)
{
	/* A host that cannot be stopped ends its part when the run is closed. */
	if (r->stuck)
		return false;
	if (!only_listens(r))
		return any_in_state(r, WIRERATE_STATE_SENDING);
	return !r->stopped && now_ns() - r->m.began_ns < r->m.time_ns;
}

static int raw_poll(struct measurement *m, bool stop, bool report_due)
{
	struct raw_run *r = (struct raw_run *)m;
	DEFINE_LOCAL(run_request, again);

	poll_all(r, report_due ? POLL_INTERVAL : POLL_COUNTS);
	if (is_going(r) && !r->stopped &&
	    (stop || r->enough || r->first.err ||
	     any_ended(r, WIRERATE_END_NONE))) {
		stop_senders(r);
		poll_all(r, POLL_COUNTS);
	}
	m->done = !is_going(r);
	if (m->done) {
		r->progress.end = progress_now(&r->progress);
		return error_resume(&r->first);
	}

	if (now_ns() >= r->learn_ns) {
		again.again = true;
		call_all(r, RAW_LEARN, &again);
		r->learn_ns = now_ns() + RELEARN_NS;
	}
	m->wake_ns = MIN(r->learn_ns, now_ns() + GAPS_NS);
	for_each_host(h, r)
		if (host_name(h->host))
			m->wake_ns = MIN(m->wake_ns, now_ns() + FAR_POLL_NS);
	if (only_listens(r) && m->time_ns != FOREVER)
		m->wake_ns = MIN(m->wake_ns, m->began_ns + m->time_ns);
	return 0;
}

static int raw_report(struct measurement *m, u64 elapsed_ns)
{
	struct raw_run *r = (struct raw_run *)m;
	const struct raw_job *job = r->plan.job;
	DEFINE_LOCAL(run, so_far);

	if (!r->interval_polled)
		poll_all(r, POLL_INTERVAL);
	progress_report(&r->progress, m->observer, r->run,
			measurement_share(m, elapsed_ns));
	if (!job->is_enough || m->done || r->stopped)
		return 0;
	progress_so_far(&r->progress, &so_far);
	r->enough = job->is_enough(&so_far, job->arg);
	if (r->enough)
		m->wake_ns = 0;
	return 0;
}

/* Counts arrivals in the directions that still miss frames; if none does, in all. */
static double count_arrivals(const struct raw_run *r, bool *missing)
{
	double all = 0, awaited = 0;
	DEFINE_LOCAL(run, now);

	*missing = false;
	plan_summarize(&r->plan, &now);
	for_each(port, now.ports) {
		const struct rx *rx = &port->rx;
		double frames = or_zero(rx->frames) - or_zero(rx->duplicates) +
				or_zero(rx->corrupt);

		all += frames;
		if (rx->lost > or_zero(rx->corrupt)) {
			awaited += frames;
			*missing = true;
		}
	}
	return *missing ? awaited : all;
}

/* Waits until nothing has arrived for a while: briefly, if none is missing. */
static void linger(struct raw_run *r)
{
	u64 timeout = r->plan.job->wait_ns, quiet_since = now_ns(), limit;
	double frames;
	bool missing;

	if (r->first.err || any_ended(r, WIRERATE_END_OTHER_PORT))
		timeout = MIN(timeout, 5 * SETTLE_NS);
	/* A loop could bring old frames for ever; a deep buffer brings missing ones. */
	limit = now_ns() + 10 * timeout;
	frames = count_arrivals(r, &missing);
	while (now_ns() - quiet_since < (missing ? timeout : SETTLE_NS) &&
	       ((missing && !interrupted()) || now_ns() < limit) &&
	       any_in_state(r, WIRERATE_STATE_LISTENING)) {
		double before = frames;

		wait_until(now_ns() +
				   MAX(SETTLE_NS, (now_ns() - quiet_since) / 4),
			   -1);
		poll_all(r, POLL_COUNTS);
		frames = count_arrivals(r, &missing);
		if (frames != before)
			quiet_since = now_ns();
	}
	for_each_direction(d, &r->plan)
		r->plan.cut_off |= missing && d->to.at->poll.state !=
						      WIRERATE_STATE_LISTENING;
}

static void stop_receivers(struct raw_run *r)
{
	DEFINE_LOCAL(run_request, request);

	if (!any_in_state(r, WIRERATE_STATE_LISTENING))
		return;
	request.part = WIRERATE_PART_RECEIVERS;
	call_all(r, RAW_STOP, &request);
	for (poll_all(r, POLL_COUNTS);
	     !r->first.err && any_in_state(r, WIRERATE_STATE_LISTENING);
	     poll_all(r, POLL_COUNTS))
		wait_until(now_ns() + SETTLE_NS, raw_events_fd());
}

/* Whether an adapter may have yet to count some of the run. */
static bool counters_lag(const struct raw_run *r)
{
	for_each(port, r->run->ports) {
		const struct direction *d =
			&r->plan.direction[index_of(port, r->run->ports)];

		if (!ran_its_course(port->end))
			continue;
		if (d->from.port->adapter && !port->tx.carrier_lost &&
		    port->tx.nic_frames < port_sent(&port->tx))
			return true;
		if (rx_counters_lag(&port->rx, d->to.port->adapter))
			return true;
	}
	return false;
}

static void take_figures(struct raw_run *r)
{
	u64 deadline = now_ns() + COUNTERS_NS;

	for (;;) {
		poll_all(r, POLL_FINAL);
		plan_summarize(&r->plan, r->run);
		if (r->first.err || interrupted() || now_ns() >= deadline ||
		    !counters_lag(r))
			return;
		wait_until(now_ns() + COUNTERS_POLL_NS, -1);
	}
}

static int listening_end(const struct raw_run *r, const struct raw_port *port)
{
	int end = port->rx.end;

	if (!end)
		end = r->stopped ? WIRERATE_END_STOPPED : WIRERATE_END_TIME;
	/* Being stopped is the only way for such a run to end, so it is not an early end. */
	if (end == WIRERATE_END_STOPPED && r->m.time_ns == FOREVER)
		return WIRERATE_END_TIME;
	return end;
}

/* The module knows only that it was stopped, and not why. */
static int true_end(const struct raw_run *r, const struct raw_port *port)
{
	int end = only_listens(r) ? listening_end(r, port) : port->end;

	if (r->enough && end == WIRERATE_END_STOPPED)
		end = WIRERATE_END_TIME;
	if (r->plan.cut_off && ran_its_course(end) && !port->rx.end)
		end = WIRERATE_END_STOPPED;
	if (r->first.err && (!end || end == WIRERATE_END_STOPPED))
		return END_PEER_LOST;
	return end == WIRERATE_END_STOPPED && interrupted() ? END_INTERRUPTED :
							      end;
}

static int raw_finish(struct measurement *m, int err)
{
	struct raw_run *r = (struct raw_run *)m;
	struct error outcome;

	error_keep(&r->first, err);
	if (m->started) {
		if (counts_its_own(r))
			linger(r);
		/* The router may have sent our frames to that host. */
		r->plan.cut_off |= !!gateways_check();
		stop_receivers(r);
		take_figures(r);
		for_each(port, r->run->ports)
			port->end = true_end(r, port);
	}
	if (r->progress.recorder) {
		poll_all(r, POLL_INTERVAL);
		progress_close(&r->progress, m->observer, r->run);
	}
	outcome = r->first;
	call_all(r, RAW_RESET, NULL);
	progress_free(&r->progress);
	plan_free(&r->plan);
	return error_resume(&outcome);
}

struct measurement *raw_measurement(const struct raw_job *job, struct run *run)
{
	static const struct measurement_ops ops = {
		.prepare = raw_prepare,
		.stand_by = raw_stand_by,
		.cue = raw_cue,
		.start = raw_start,
		.poll = raw_poll,
		.report = raw_report,
		.finish = raw_finish,
	};
	struct raw_run *r = must(calloc(1, sizeof(*r)));

	r->m.ops = &ops;
	r->m.time_ns = job->time_ns;
	r->m.reports = job->reports;
	r->plan.job = job;
	r->run = run;
	return &r->m;
}

int raw_listen(const struct link *link, enum side side)
{
	DEFINE_LOCAL(port_request, request);

	request.xdp = link->end[side].xdp;
	return link_call(link, side, &raw_ops[RAW_LISTEN], &request, NULL);
}

void raw_release(const struct link *link)
{
	host_call(link->end[NEAR].host, &raw_ops[RAW_CLOSE], NULL, NULL);
	if (!link_is_local(link))
		host_call(link->end[FAR].host, &raw_ops[RAW_CLOSE], NULL, NULL);
}
