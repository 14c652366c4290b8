// SPDX-License-Identifier: GPL-2.0
#include "cli/interrupt.h"
#include "judge/outcome.h"
#include "judge/tcp.h"
#include "render/compare.h"
#include "render/output.h"
#include "study/compare.h"
#include "tcp/tcp.h"

#define STRAGGLERS_NS (200 * NSEC_PER_MSEC)

static const char *const raw_steps[WAYS] = {
	"raw frames, one way",
	"raw frames, the way back",
	"raw frames, both ways",
};

/* A result of release 1.0 has its "tcp_runs" in this order, without the last two. */
static const struct tcp_step {
	const char *name;
	enum tcp_pattern pattern;
	bool several;
} tcp_steps[] = {
	{ "TCP, the idle round trip", PATTERN_RR },
	{ "TCP, one flow, one way", PATTERN_STREAM },
	{ "TCP, several flows, one way", PATTERN_STREAM, true },
	{ "TCP, one flow, both ways", PATTERN_DUPLEX },
	{ "TCP, several flows, both ways", PATTERN_DUPLEX, true },
	{ "TCP, one flow, the way back", PATTERN_REVERSE },
	{ "TCP, several flows, the way back", PATTERN_REVERSE, true },
};

#define ONE_WAY_TCP_STEPS 3

static size_t nr_raw_steps(const struct comparison *c)
{
	return c->cable.one_way ? 1 : ARRAY_SIZE(raw_steps);
}

static size_t nr_tcp_steps(const struct comparison *c)
{
	return c->cable.one_way ? ONE_WAY_TCP_STEPS : ARRAY_SIZE(tcp_steps);
}

static int begin_step(const struct comparison *c, const char *name, size_t done)
{
	size_t steps = nr_raw_steps(c) + nr_tcp_steps(c);
	json_object *interval;

	if (interrupted())
		return fail("interrupted");
	interval = res_new();
	res_set_str(interval, "test", name);
	res_set_u64(interval, "step", done + 1);
	res_set_u64(interval, "steps", steps);
	output_interval(interval, (double)done / (double)steps,
			render_compare_progress);
	return 0;
}

/* The frames are as long as TCP's, so that both meet the same limits. */
static int run_trials(struct bench *b, const struct comparison *c)
{
	const struct trial flood = { .pps = NAN, .time_ns = c->time_ns };
	struct series series = { .bench = b, .size = bench_longest(b) };
	struct trial_result done;
	int err = 0;

	for (enum way_id way = 0; way < nr_raw_steps(c); way++) {
		series.way = way;
		err = begin_step(c, raw_steps[way], way);
		if (!err)
			err = series_trial(&series, &flood, &done);
		if (err)
			return err;
		res_set(b->result, compare_raw_key(way),
			res_copy(res_at(b->trials, "", done.id)));
	}
	for (enum way_id way = 0; !err && way < MIN(nr_raw_steps(c), WAY_BOTH);
	     way++) {
		series.way = way;
		err = outcome_of_arrivals(res_at(b->trials, "", way));
		if (!err)
			err = series_probe(&series, way, c->time_ns);
	}
	return err;
}

static int run_raw(const struct comparison *c, json_object *result)
{
	struct bench b = { .job.wait_ns = STRAGGLERS_NS };
	int err = bench_open(&b, &c->cable, result);

	err = err ?: bench_begin(&b, &c->cable);
	err = err ?: run_trials(&b, c);
	bench_close(&b);
	return err;
}

static int run_step(struct tcp_client *client, const struct comparison *c,
		    const struct tcp_step *step, json_object *result)
{
	struct tcp_test test = TCP_TEST_DEFAULTS;
	json_object *run = res_new(), *tcp;
	int err;

	test.pattern = step->pattern;
	test.flows = step->several ? c->flows : 1;
	test.time_ns = c->time_ns;
	if (step->pattern == PATTERN_RR)
		test.time_ns = MIN(test.time_ns / 3, NSEC_PER_SEC);
	else
		test.warmup_ns = MIN(test.time_ns / 3, 2 * NSEC_PER_SEC);
	err = tcp_run(client, &test, 0, run);
	res_take_warnings(result, run);
	tcp = res_get(run, "tcp");
	if (!err && step->pattern == PATTERN_RR) {
		res_set(result, "round_trip", json_object_get(tcp));
	} else if (!err) {
		if (!res_get(result, "tcp"))
			res_set(result, "tcp", json_object_get(tcp));
		res_set(res_get(result, "tcp_runs"), NULL,
			json_object_get(run));
	}
	json_object_put(run);
	return err;
}

static int run_tcp(const struct comparison *c, json_object *result)
{
	const struct tcp_path path = {
		.name = c->cable.dev,
		.to = c->cable.to,
		.rsh = c->cable.rsh,
		.force = c->cable.force,
		.link_bps = c->cable.link_bps,
	};
	struct tcp_client *client = NULL;
	int err = interrupted() ? fail("interrupted") :
				  tcp_open(&path, &client);

	res_array(result, "tcp_runs");
	for (size_t i = 0; !err && i < nr_tcp_steps(c); i++) {
		err = begin_step(c, tcp_steps[i].name, nr_raw_steps(c) + i);
		err = err ?: run_step(client, c, &tcp_steps[i], result);
	}
	tcp_close(client);
	if (err && c->cable.one_way && !interrupted() &&
	    !res_get(result, "round_trip")) {
		res_warn(result,
			 "TCP is left out, since it needs a way back: %s",
			 error_message());
		return 0;
	}
	/* Frames have been sent, so it is too late to refuse. */
	return err ? ERR_FAILED : 0;
}

/* Raw frames would put up with these, and TCP refuse them after the floods. */
static int check_cable(const struct cable *cable)
{
	if (!cable->to || strchr(cable->to, ':'))
		return 0;
	if (cable->rsh)
		return refuse("--rsh needs a host, as in --to far:%s",
			      cable->to);
	if (!strcmp(cable->dev, cable->to))
		return refuse(
			"--to: '%s' is the near port too; name the port at the other end of its cable",
			cable->to);
	return 0;
}

/* Raw frames go first: some ports stop receiving while TCP's are taken down. */
int study_compare(const struct comparison *c, json_object *result)
{
	int err = check_cable(&c->cable);

	err = err ?: run_raw(c, result);
	err = err ?: run_tcp(c, result);
	if (res_get(result, "raw"))
		res_set_u64(result, "start_unix_ns",
			    res_u64(result, "raw.start_unix_ns"));
	return err;
}
