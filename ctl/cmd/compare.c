// SPDX-License-Identifier: GPL-2.0
#include "cli/interrupt.h"
#include "cmd/commands.h"
#include "judge/tcp.h"
#include "traffic/traffic.h"
#include "raw/trial.h"
#include "render/compare.h"
#include "render/output.h"
#include "tcp/tcp.h"

#define OPT_TYPE struct compare_args
#define STRAGGLERS_NS (200 * NSEC_PER_MSEC)

struct compare_args {
	struct tcp_path path;
	struct tcp_test test;
};

static const struct compare_args defaults = {
	.test = { .flows = 8, .burst = 1, .time_ns = 3 * NSEC_PER_SEC },
};

static const struct opt opts[] = {
	OPT("to", "PORT", text, path.to,
	    "the other end of the cable: eth1 or [user@]host:eth1"),
	OPT("time", "TIME", time, test.time_ns, "the length of each run (3s)",
	    .letter = 't', .min = 10 * NSEC_PER_MSEC),
	OPT("flows", "N", count, test.flows,
	    "connections in the runs with several (8)", .letter = 'P', .min = 2,
	    .max = TCP_FLOWS_MAX),
	OPT("link", "RATE", bps, path.link_bps,
	    "the path's true speed, where a hop is slower than the port says"),
	OPT("rsh", "CMD", text, path.rsh,
	    "reach a far host with this instead of ssh"),
	OPT("force", NULL, flag, path.force,
	    "use even a port with the default route or your ssh connection"),
	{}
};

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
static int run_trials(struct bench *b, u64 mtu, u64 time_ns)
{
	struct trial t = { .size = MIN(mtu + HEADER_AND_FCS, FRAME_MAX),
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

static int run_raw(const struct compare_args *args, json_object *result)
{
	struct bench b = {
		.job = { .force = args->path.force,
			 .link_bps = args->path.link_bps ?: NAN,
			 .wait_ns = STRAGGLERS_NS },
		.hosts.rsh = args->path.rsh,
		.result = result,
	};
	json_object *near = NULL, *far = NULL;
	int err = bench_open(&b, args->path.name, args->path.to, &near, &far);

	if (!err && isnan(b.job.link_bps))
		err = refuse("%s does not know its speed; give it with --link",
			     args->path.name);
	err = err ?: bench_inspect(&b);
	err = err ?: bench_listen(&b);
	if (!err) {
		res_set_str(result, "dev", args->path.name);
		res_set_str(result, "to", args->path.to);
		res_set_num(result, "link_bps", b.job.link_bps);
		b.trials = res_array(result, "trials");
		err = run_trials(&b,
				 MIN(res_u64(near, "mtu"), res_u64(far, "mtu")),
				 args->test.time_ns);
	}
	json_object_put(near);
	json_object_put(far);
	bench_close(&b);
	return err;
}

static int run_step(struct tcp_client *client, struct tcp_test test,
		    const struct tcp_step *step, json_object *result)
{
	json_object *run = res_new(), *tcp;
	int err;

	test.pattern = step->pattern;
	test.flows = step->several ? test.flows : 1;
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

static int run_tcp(const struct compare_args *args, json_object *result)
{
	struct tcp_client *client = NULL;
	int err = interrupted() ? fail("interrupted") :
				  tcp_open(&args->path, &client);

	res_array(result, "tcp_runs");
	for (size_t i = 0; !err && i < ARRAY_SIZE(tcp_steps); i++) {
		err = begin_step(tcp_steps[i].name, ARRAY_SIZE(raw_steps) + i);
		err = err   ?:
			      run_step(client, args->test, &tcp_steps[i],
				       result);
	}
	tcp_close(client);
	/* Frames have been sent, so it is too late to refuse. */
	return err ? ERR_FAILED : 0;
}

/* Raw frames go first: some ports stop receiving while TCP's are taken down. */
static int compare_run(const struct call *call, json_object *result)
{
	struct compare_args *args = call->args;
	int err;

	args->path.name = call->operand[0];
	err = run_raw(args, result) ?: run_tcp(args, result);
	if (res_get(result, "raw"))
		res_set_u64(result, "start_unix_ns",
			    res_u64(result, "raw.start_unix_ns"));
	judge_compare(result);
	return err;
}

const struct command cmd_compare = {
	.name = "compare",
	.operands = "DEV --to PORT",
	.summary = "Run raw frames and TCP on one path, and name the limit",
	.examples = "wirerate compare eth0 --to eth1\n"
		    "wirerate compare eth2 --to root@far:eth2 --time 10s\n",
	.min_operands = 1,
	.max_operands = 1,
	.groups = { { "The run", opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.run = compare_run,
	.print = render_compare,
};
