// SPDX-License-Identifier: GPL-2.0
/* Takes a planned job through its stages, on all its hosts together. */
#include "cli/interrupt.h"
#include "cli/start.h"
#include "raw/outcome.h"
#include "raw/plan.h"
#include "raw/progress.h"
#include "raw/site.h"
#include "render/output.h"

/* For a learning frame to reach the switch, and the filters to open. */
#define LEARN_NS (20 * NSEC_PER_MSEC)
/* A far host sends no events, so it is asked this often. */
#define FAR_POLL_NS (200 * NSEC_PER_MSEC)
#define SETTLE_NS (20 * NSEC_PER_MSEC)

struct driver {
	struct plan plan;
	int err; /* the first failure of a host; the others carry on */
	char message[512];
	u64 started_ns;
	bool stopped;
	bool stuck; /* a host that still answers cannot be polled or stopped */
};

static bool is_lost(const struct host *h)
{
	return h->peer && peer_lost(h->peer);
}

static void call_all(struct driver *r, const char *op, json_object *request)
{
	struct hosts *hosts = r->plan.hosts;

	/* Far hosts first: their answer takes longest to act on. */
	for (struct host *h = hosts->host + hosts->n; h-- > hosts->host;) {
		json_object *reply = NULL;
		int err;

		if (!h->used)
			continue;
		err = host_call(h, op, json_object_get(request), &reply);
		if (err && !r->err) {
			r->err = err;
			snprintf(r->message, sizeof(r->message), "%s",
				 error_message());
		}
		r->stuck |= err && !is_lost(h) && !strcmp(op, "raw-poll");
		if (!err && !strcmp(op, "raw-poll")) {
			json_object_put(h->poll);
			h->poll = json_object_get(reply);
		}
		json_object_put(reply);
	}
	json_object_put(request);
}

/* Whether any host that still answers has @value under @key; NULL is any. */
static bool any_host(const struct driver *r, const char *key, const char *value)
{
	const struct hosts *hosts = r->plan.hosts;

	for (const struct host *h = hosts->host; h < hosts->host + hosts->n;
	     h++)
		if (h->used && !is_lost(h) &&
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

/* A second stop would end the receivers, so only senders get the first. */
static void stop_senders(struct driver *r)
{
	struct hosts *hosts = r->plan.hosts;

	for (struct host *h = hosts->host; h < hosts->host + hosts->n; h++)
		if (h->used && res_is(h->poll, "state", "sending"))
			r->stuck |= host_call(h, "raw-stop", NULL, NULL) &&
				    !is_lost(h);
	r->stopped = true;
}

static void launch(struct driver *r, json_object *result)
{
	const struct job *job = r->plan.job;
	json_object *request = res_new();

	if (job->time_ns != FOREVER)
		res_set_u64(request, "time_ns", job->time_ns);
	call_all(r, "raw-attach", NULL);
	if (!r->err)
		call_all(r, "raw-arm", json_object_get(request));
	json_object_put(request);
	if (!r->err)
		start_wait(5 * LEARN_NS);
	if (!r->err && has_receiver(&r->plan) && !only_listens(r)) {
		call_all(r, "raw-teach", NULL);
		wait_until(now_ns() + (job->learn_ns ?: LEARN_NS), -1);
	}
	if (!r->err)
		call_all(r, "raw-mark", NULL);
	if (!r->err)
		start_wait(0);
	if (!r->err && interrupted()) {
		r->err = ERR_FAILED;
		snprintf(r->message, sizeof(r->message),
			 "interrupted before the start");
	}
	if (r->err)
		return;
	call_all(r, "raw-start", NULL);
	r->started_ns = now_ns();
	res_set_u64(result, "start_unix_ns", clock_ns(CLOCK_REALTIME));
	if (only_listens(r))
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

/* Sleeps between reports, so that the controller takes nothing from the run. */
static void follow(struct driver *r)
{
	u64 report = r->started_ns + output.interval_ns, wake;
	const struct job *job = r->plan.job;
	json_object *before = NULL, *now;

	for (call_all(r, "raw-poll", NULL); is_going(r);
	     call_all(r, "raw-poll", NULL)) {
		if (!r->stopped &&
		    (r->err || interrupted() || any_host(r, "end", NULL))) {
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
		wake = job->quiet ? FOREVER : report;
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
		frames += res_u64(port, "rx.frames");
		*missing |= res_u64(port, "rx.lost") != 0;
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

	if (r->err || any_host(r, "end", "other-port"))
		patience = MIN(patience, 5 * SETTLE_NS);
	/* A loop in the network could bring duplicates for ever. */
	limit = now_ns() + 10 * patience;
	frames = count_arrivals(r, &missing);
	while (now_ns() - quiet_since < (missing ? patience : SETTLE_NS) &&
	       now_ns() < limit && any_host(r, "state", "listening")) {
		u64 before = frames;

		wait_until(now_ns() +
				   MAX(SETTLE_NS, (now_ns() - quiet_since) / 4),
			   -1);
		call_all(r, "raw-poll", NULL);
		frames = count_arrivals(r, &missing);
		if (frames != before)
			quiet_since = now_ns();
	}
	for (unsigned int i = 0; missing && i < r->plan.n; i++)
		r->plan.deaf |= !res_is(r->plan.direction[i].to.host->poll,
					"state", "listening");
}

static void finish(struct driver *r)
{
	json_object *request = res_new();

	if (any_host(r, "state", "listening")) {
		call_all(r, "raw-stop", NULL);
		for (call_all(r, "raw-poll", NULL);
		     !r->err && any_host(r, "state", "listening");
		     call_all(r, "raw-poll", NULL))
			wait_until(now_ns() + SETTLE_NS, site_events_fd());
	}
	res_set_bool(request, "final", true);
	call_all(r, "raw-poll", request);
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
		if (r->err && (!end || !strcmp(end, "stopped")))
			end = "peer-lost";
		else if (end && !strcmp(end, "stopped") && interrupted())
			end = "interrupted";
		res_set_str(port, "end", end);
	}
	outcome_warn(result);
	return r->err ? fail("%s", r->message) : outcome_of_ends(result);
}

int job_run(const struct job *job, struct hosts *hosts, json_object *result)
{
	struct driver *r = must(calloc(1, sizeof(*r)));
	char message[1024];
	int err;

	r->plan.job = job;
	r->plan.hosts = hosts;
	err = plan_make(&r->plan);
	if (!err)
		launch(r, result);
	if (r->started_ns) {
		follow(r);
		if (has_receiver(&r->plan) && !only_listens(r))
			linger(r);
		finish(r);
		err = conclude(r, result);
	} else if (r->err) {
		error_set("%s", r->message);
		err = r->err;
	}

	snprintf(message, sizeof(message), "%s", error_message());
	call_all(r, "raw-reset", NULL);
	error_set("%s", message);
	for (struct host *h = hosts->host; h < hosts->host + hosts->n; h++) {
		json_object_put(h->poll);
		h->poll = NULL;
		h->used = false;
	}
	plan_free(&r->plan);
	free(r);
	return err;
}

void job_free(struct job *job)
{
	while (job->nr_paths)
		json_object_put(job->path[--job->nr_paths].specs);
}
