// SPDX-License-Identifier: GPL-2.0
#include "cli/interrupt.h"
#include "render/compare.h"
#include "render/output.h"
#include "study/compare.h"
#include "tcp/tcp.h"

#define STRAGGLERS_NS (200 * NSEC_PER_MSEC)

static const struct {
	const char *name, *key;
	bool duplex;
} raw_steps[] = {
	{ "raw frames, one way", "raw" },
	{ "raw frames, both ways", "raw_both_ways", true },
};

/* The judge counts on this order. */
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
};

static int begin_step(const char *name, size_t done)
{
	size_t steps = ARRAY_SIZE(raw_steps) + ARRAY_SIZE(tcp_steps);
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
static int run_trials(struct bench *b, u64 time_ns)
{
	struct trial t = { .size = bench_longest(b),
			   .pps = NAN,
			   .time_ns = time_ns };
	json_object *port;
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(raw_steps); i++) {
		t.duplex = raw_steps[i].duplex;
		err = begin_step(raw_steps[i].name, i) ?:
			      bench_trial(b, &t, &port);
		if (!err)
			res_set(b->result, raw_steps[i].key,
				res_copy(res_at(b->trials, "", i)));
	}
	return err   ?:
		       bench_probe(b,
				   res_at(res_at(b->trials, "", 0), "ports", 0),
				   time_ns);
}

static int run_raw(const struct comparison *c, json_object *result)
{
	struct bench b = { .job.wait_ns = STRAGGLERS_NS };
	int err = bench_open(&b, &c->cable, result);

	err = err ?: bench_begin(&b, &c->cable);
	err = err ?: run_trials(&b, c->time_ns);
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
	for (size_t i = 0; !err && i < ARRAY_SIZE(tcp_steps); i++) {
		err = begin_step(tcp_steps[i].name, ARRAY_SIZE(raw_steps) + i);
		err = err ?: run_step(client, c, &tcp_steps[i], result);
	}
	tcp_close(client);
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
