// SPDX-License-Identifier: GPL-2.0
/* Takes a planned job through its stages, on all its hosts together. */
#include "cli/interrupt.h"
#include "cli/start.h"
#include "judge/outcome.h"
#include "raw/plan.h"
#include "raw/progress.h"
#include "render/output.h"

/* For a learning frame to reach the switch, and the filters to open. */
#define LEARN_NS (20 * NSEC_PER_MSEC)
/* A far host sends no events, so it is asked this often. */
#define FAR_POLL_NS (200 * NSEC_PER_MSEC)
#define SETTLE_NS (20 * NSEC_PER_MSEC)
/* A bridge may forget an address after as little as 10 s (IEEE 802.1D). */
#define RELEARN_NS (5 * NSEC_PER_SEC)
/* Some drivers, such as bnxt, fetch the adapter's counters once a second. */
#define COUNTERS_NS (1200 * NSEC_PER_MSEC)

struct driver {
	struct plan plan;
	struct error first; /* failure of a host; the others carry on */
	u64 started_ns;
	bool stopped;
	bool stuck; /* a host that still answers cannot be polled or stopped */
};

/* Far hosts first: their answer takes longest to act on. */
#define for_each_host(h, r)                                    \
	for ((h) = (r)->plan.hosts->host + (r)->plan.hosts->n; \
	     (h)-- > (r)->plan.hosts->host;)

/* Takes over @request. */
static void call_all(struct driver *r, enum site_op op, json_object *request)
{
	struct host *h;

	for_each_host(h, r)
		if (h->used)
			error_keep(&r->first,
				   host_call(h, op, json_object_get(request),
					     NULL));
	json_object_put(request);
}

/* A host that fails to answer keeps its last counts. */
static void poll_all(struct driver *r, bool final)
{
	struct host *h;

	for_each_host(h, r) {
		json_object *request, *reply = NULL;
		int err;

		if (!h->used)
			continue;
		request = res_new();
		res_set_bool(request, "final", final);
		err = host_call(h, SITE_POLL, request, &reply);
		error_keep(&r->first, err);
		r->stuck |= err && !host_lost(h);
		json_object_put(err ? reply : h->poll);
		if (!err)
			h->poll = reply;
	}
}

/* Whether any host that still answers has @value under @key; NULL is any. */
static bool any_host(const struct driver *r, const char *key, const char *value)
{
	struct host *h;

	for_each_host(h, r)
		if (h->used && !host_lost(h) &&
		    (value ? res_is(h->poll, key, value) :
			     !!res_str(h->poll, key)))
			return true;
	return false;
}

static json_object *summary(const struct driver *r)
{
	json_object *o = res_new();

	res_set_num(o, "seconds",
		    res_num(r->plan.hosts->host->poll, "elapsed_ns") /
			    NSEC_PER_SEC);
	plan_summarize(&r->plan, o);
	return o;
}

static bool only_listens(const struct driver *r)
{
	return !r->plan.direction->from.host;
}

static bool has_receiver(const struct plan *p)
{
	for (unsigned int i = 0; i < p->n; i++)
		if (p->direction[i].to.host)
			return true;
	return false;
}

static json_object *naming(const char *part)
{
	json_object *request = res_new();

	res_set_str(request, "part", part);
	return request;
}

/* Release 1.0 ignores the part, and with no sender left would end the receivers. */
static void stop_senders(struct driver *r)
{
	struct host *h;

	for_each_host(h, r)
		if (h->used && res_is(h->poll, "state", "sending"))
			r->stuck |= host_call(h, SITE_STOP, naming("senders"),
					      NULL) &&
				    !host_lost(h);
	r->stopped = true;
}

/*
 * Waits until shortly before --start-at, and returns whether the run is still
 * to start. If it has ended on one host, it is ended on all.
 */
static bool await_start(struct driver *r)
{
	/* The last second is left alone, or a slow answer would delay the start. */
	while (!r->first.err && !interrupted() &&
	       clock_ns(CLOCK_REALTIME) + NSEC_PER_SEC < output.start_at_ns) {
		poll_all(r, false);
		if (any_host(r, "end", NULL)) {
			call_all(r, SITE_STOP, NULL);
			return false;
		}
		wait_until(now_ns() + FAR_POLL_NS, site_events_fd());
	}
	if (!r->first.err)
		start_wait(5 * LEARN_NS);
	return !r->first.err;
}

static void launch(struct driver *r, json_object *result)
{
	const struct job *job = r->plan.job;
	json_object *request = res_new();
	bool alive;

	if (job->time_ns != FOREVER)
		res_set_u64(request, "time_ns", job->time_ns);
	call_all(r, SITE_ATTACH, NULL);
	if (!r->first.err)
		call_all(r, SITE_ARM, json_object_get(request));
	json_object_put(request);
	alive = await_start(r);
	if (alive && has_receiver(&r->plan) && !only_listens(r)) {
		call_all(r, SITE_TEACH, NULL);
		wait_until(now_ns() + (job->learn_ns ?: LEARN_NS), -1);
	}
	if (!r->first.err)
		call_all(r, SITE_MARK, NULL);
	if (alive && !r->first.err)
		start_wait(0);
	if (interrupted())
		error_keep(&r->first, fail("interrupted before the start"));
	if (r->first.err)
		return;
	call_all(r, SITE_START, NULL);
	r->started_ns = now_ns();
	res_set_u64(result, "start_unix_ns", clock_ns(CLOCK_REALTIME));
	if (alive && only_listens(r))
		output_note("listening");
}

static bool is_going(const struct driver *r)
{
	u64 time_ns = r->plan.job->time_ns;

	/* Then only closing the run ends it. */
	if (r->stuck)
		return false;
	if (!only_listens(r))
		return any_host(r, "state", "sending");
	return !r->stopped && now_ns() - r->started_ns < time_ns;
}

/* Returns when to do so again. */
static u64 relearn(struct driver *r, u64 due)
{
	json_object *request;

	if (!has_receiver(&r->plan) || only_listens(r) || r->stopped)
		return FOREVER;
	if (now_ns() < due)
		return due;
	request = res_new();
	res_set_bool(request, "again", true);
	call_all(r, SITE_TEACH, request);
	return now_ns() + RELEARN_NS;
}

/* Sleeps between reports, so that the controller takes nothing from the run. */
static void follow(struct driver *r)
{
	u64 report = r->started_ns + output.interval_ns, wake;
	u64 learn = r->started_ns + RELEARN_NS;
	const struct job *job = r->plan.job;
	json_object *before = NULL, *now;

	for (poll_all(r, false); is_going(r); poll_all(r, false)) {
		if (!r->stopped && (r->first.err || interrupted() ||
				    any_host(r, "end", NULL))) {
			stop_senders(r);
			continue;
		}
		if (!job->quiet && now_ns() >= report) {
			now = summary(r);
			progress_report(before, now, job->time_ns);
			json_object_put(before);
			before = now;
			report += (now_ns() - report) / output.interval_ns *
					  output.interval_ns +
				  output.interval_ns;
		}
		learn = relearn(r, learn);
		wake = job->quiet ? learn : MIN(learn, report);
		if (r->plan.hosts->n > 1)
			wake = MIN(wake, now_ns() + FAR_POLL_NS);
		if (only_listens(r) && job->time_ns != FOREVER)
			wake = MIN(wake, r->started_ns + job->time_ns);
		wait_until(wake, site_events_fd());
	}
	/* The last interval is usually cut a moment short. */
	now = summary(r);
	if (!job->quiet && now_ns() + output.interval_ns / 2 >= report)
		progress_report(before, now, job->time_ns);
	json_object_put(now);
	json_object_put(before);
}

static u64 count_arrivals(const struct driver *r, bool *missing)
{
	json_object *o = summary(r), *port;
	u64 frames = 0;

	*missing = false;
	res_for_each(port, o, "ports") {
		frames += res_u64(port, "rx.frames") -
			  res_u64(port, "rx.duplicates") +
			  res_u64(port, "rx.corrupt");
		*missing |= res_u64(port, "rx.lost") >
			    res_u64(port, "rx.corrupt");
	}
	json_object_put(o);
	return frames;
}

/* Waits until nothing has arrived for a while: briefly, if none is missing. */
static void linger(struct driver *r)
{
	u64 patience = r->plan.job->wait_ns, quiet_since = now_ns(), frames;
	u64 limit;
	bool missing;

	if (r->first.err || any_host(r, "end", "other-port"))
		patience = MIN(patience, 5 * SETTLE_NS);
	/* A loop could bring old frames for ever; a deep buffer brings missing ones. */
	limit = now_ns() + 10 * patience;
	frames = count_arrivals(r, &missing);
	while (now_ns() - quiet_since < (missing ? patience : SETTLE_NS) &&
	       (missing || now_ns() < limit) &&
	       any_host(r, "state", "listening")) {
		u64 before = frames;

		wait_until(now_ns() +
				   MAX(SETTLE_NS, (now_ns() - quiet_since) / 4),
			   -1);
		poll_all(r, false);
		frames = count_arrivals(r, &missing);
		if (frames != before)
			quiet_since = now_ns();
	}
	for (unsigned int i = 0; missing && i < r->plan.n; i++)
		r->plan.deaf |= !res_is(r->plan.direction[i].to.host->poll,
					"state", "listening");
}

/* Whether an adapter has counted fewer frames than are known to have passed it. */
static bool counters_lag(const struct driver *r)
{
	json_object *o = summary(r), *port;
	bool lag = false;

	res_for_each(port, o, "ports") {
		const struct direction *d = &r->plan.direction[port_i];

		if (!res_is(port, "end", "count") &&
		    !res_is(port, "end", "time"))
			continue;
		lag |= res_true(d->from.port, "adapter") &&
		       res_num(port, "tx.nic_frames") <
			       res_num(port, "tx.frames");
		lag |= res_true(d->to.port, "adapter") &&
		       res_num(port, "rx.nic.rx_frames") <
			       res_num(port, "rx.frames");
	}
	json_object_put(o);
	return lag;
}

static void finish(struct driver *r)
{
	u64 deadline;

	if (any_host(r, "state", "listening")) {
		call_all(r, SITE_STOP, naming("receivers"));
		for (poll_all(r, false);
		     !r->first.err && any_host(r, "state", "listening");
		     poll_all(r, false))
			wait_until(now_ns() + SETTLE_NS, site_events_fd());
	}
	deadline = now_ns() + COUNTERS_NS;
	for (poll_all(r, true); !r->first.err && !interrupted() &&
				now_ns() < deadline && counters_lag(r);
	     poll_all(r, true))
		wait_until(now_ns() + COUNTERS_NS / 6, -1);
}

static int conclude(struct driver *r, json_object *result)
{
	json_object *port;

	plan_summarize(&r->plan, result);
	res_for_each(port, result, "ports") {
		const char *end = res_str(port, "end");

		if (only_listens(r))
			end = res_str(port, "rx.end") ?:
				      r->stopped      ? "stopped" :
							"time";
		/* Nothing else could end it, so this is not early. */
		if (only_listens(r) && r->plan.job->time_ns == FOREVER &&
		    !strcmp(end, "stopped"))
			end = "time";
		if (r->plan.deaf &&
		    (res_is(port, "end", "count") ||
		     res_is(port, "end", "time")) &&
		    !res_str(port, "rx.end"))
			end = "stopped";
		if (r->first.err && (!end || !strcmp(end, "stopped")))
			end = "peer-lost";
		else if (end && !strcmp(end, "stopped") && interrupted())
			end = "interrupted";
		res_set_str(port, "end", end);
	}
	outcome_warn(result);
	/* Frames have been sent, so it is too late to refuse. */
	return error_resume(&r->first) ? ERR_FAILED : outcome_of_ends(result);
}

int job_run(const struct job *job, struct hosts *hosts, json_object *result)
{
	struct driver *r = must(calloc(1, sizeof(*r)));
	struct error outcome = {};
	struct host *h;

	r->plan.job = job;
	r->plan.hosts = hosts;
	error_keep(&r->first, plan_make(&r->plan));
	if (!r->first.err)
		launch(r, result);
	if (r->started_ns) {
		follow(r);
		if (has_receiver(&r->plan) && !only_listens(r))
			linger(r);
		finish(r);
		error_keep(&outcome, conclude(r, result));
	} else {
		outcome = r->first;
	}

	call_all(r, SITE_RESET, NULL);
	for_each_host(h, r) {
		json_object_put(h->poll);
		h->poll = NULL;
		h->used = false;
	}
	plan_free(&r->plan);
	free(r);
	return error_resume(&outcome);
}

void job_free(struct job *job)
{
	while (job->nr_paths)
		json_object_put(job->path[--job->nr_paths].specs);
}
