// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "host/port.h"
#include "judge/verdict.h"
#include "raw/rfc2544.h"
#include "traffic/traffic.h"
#include "render/output.h"
#include "render/text.h"
#include "render/validate.h"

#define OPT_TYPE struct validate_args
#define STANDARD_SIZES "64,128,256,512,1024,1280,1518"

struct validate_args {
	struct sizes sizes;
	const char *to, *rsh, *cpus;
	unsigned int tests;
	u64 time_ns, max_latency_ns;
	double link_bps, max_loss, min_throughput;
	int engine, proto;
	bool full, force, no_xdp;
};

static const struct {
	rfc2544_test_fn *run;
	enum {
		EVERY_SIZE,
		OUTER_SIZES,
		FIRST_SIZE
	} sizes;
} tests[] = {
	{ NULL },
	{ rfc2544_latency },
	{ rfc2544_loss },
	{ rfc2544_back_to_back },
	{ rfc2544_both_ways, OUTER_SIZES },
	{ rfc2544_queues, FIRST_SIZE },
};

static const char *const test_names[] = { "throughput", "latency",
					  "loss",	"back-to-back",
					  "both-ways",	"queues",
					  NULL };

static const struct validate_args defaults = {
	.time_ns = NSEC_PER_SEC,
	.link_bps = NAN,
	.min_throughput = NAN,
};

static int opt_size_list(const struct opt *opt, const char *text, void *to)
{
	if (text[strspn(text, "0123456789, ")])
		return refuse("'%s' is not a list of sizes, such as 64,1518",
			      text);
	return parse_sizes(text, to);
}

static const struct opt opts[] = {
	OPT("to", "PORT", text, to,
	    "the other end of the cable: eth1 or [user@]host:eth1"),
	OPT("size", "LIST", size_list, sizes,
	    "frame sizes; by default " STANDARD_SIZES
	    " and the largest that a jumbo MTU allows",
	    .letter = 's'),
	OPT("tests", "LIST", choices, tests,
	    "some of latency, loss, back-to-back, both-ways and queues; throughput always runs",
	    .choices = test_names),
	OPT("time", "TIME", time, time_ns, "the length of a trial (1s)",
	    .letter = 't', .min = 10 * NSEC_PER_MSEC),
	OPT("full", NULL, flag, full,
	    "the durations and repeats of RFC 2544, which take many hours"),
	OPT("link", "RATE", bps, link_bps,
	    "the path's true speed, where a hop is slower than the port says"),
	OPT("engine", "NAME", choice, engine, "as for send",
	    .choices = module_engines),
	OPT("proto", "NAME", choice, proto, "as for send",
	    .choices = traffic_protocols),
	OPT("cpus", "LIST", text, cpus, "as for send"),
	OPT("no-xdp-recv", NULL, flag, no_xdp,
	    "do not count in XDP, which resets the receiving port"),
	OPT("rsh", "CMD", text, rsh,
	    "reach a far host with this instead of ssh"),
	OPT("force", NULL, flag, force,
	    "use even a port with the default route or your ssh connection"),
	{}
};

static const struct opt mark_opts[] = {
	OPT("min-throughput", "PERCENT", percent, min_throughput,
	    "fail if any size gets less of the line"),
	OPT("max-latency", "TIME", time, max_latency_ns,
	    "fail if any size's 99th percentile is longer"),
	OPT("max-loss", "PERCENT", percent, max_loss,
	    "the loss with which a trial still passes (0%, as in the RFC)"),
	{}
};

/* The MTU is never changed, so it decides which sizes can be tried. */
static int choose_sizes(struct sizes *sizes, u64 mtu)
{
	u64 longest = MIN(mtu + HEADER_AND_FCS, FRAME_MAX);

	if (sizes->n) {
		for (unsigned int i = 0; i < sizes->n; i++)
			if (sizes->part[i].first > longest)
				return refuse(
					"--size %u is too long for the ports' MTU of %llu, which allows %llu",
					sizes->part[i].first, mtu, longest);
		return 0;
	}
	parse_sizes(STANDARD_SIZES, sizes);
	while (sizes->n > 1 && sizes->part[sizes->n - 1].first > longest)
		sizes->n--;
	if (longest > sizes->part[sizes->n - 1].first)
		sizes->part[sizes->n++].first = longest;
	return 0;
}

static void configure(struct rfc2544 *r, const struct validate_args *args,
		      json_object *result)
{
	json_object *method = res_object(result, "method");

	r->max_loss = args->max_loss;
	r->search_ns = args->full ? MAX(args->time_ns, 2 * NSEC_PER_SEC) :
				    args->time_ns;
	r->final_ns = args->full ? MAX(args->time_ns, 60 * NSEC_PER_SEC) :
				   args->time_ns;
	r->latency_ns = args->full ? 120 * NSEC_PER_SEC : 0;
	r->latency_repeats = args->full ? 20 : 1;
	r->burst_repeats = args->full ? 50 : 1;
	r->bench.rest_ns = args->full ? 5 * NSEC_PER_SEC : 0;
	r->bench.job.wait_ns = args->full ? 2 * NSEC_PER_SEC :
					    200 * NSEC_PER_MSEC;
	r->bench.job.learn_ns = args->full ? 2 * NSEC_PER_SEC : 0;

	res_set_bool(method, "shortened", !args->full);
	res_set_num(method, "trial_seconds",
		    (double)r->final_ns / NSEC_PER_SEC);
	res_set_num(method, "max_loss_percent", args->max_loss);
	res_set_str(
		method, "latency",
		"software-timed, from before the sender's driver to after the receiver's; RFC 1242's store-and-forward latency, plus both hosts and one frame time");
}

static int prepare(struct rfc2544 *r, const struct call *call,
		   struct sizes *sizes, json_object *result)
{
	const struct validate_args *args = call->args;
	json_object *near = NULL, *far = NULL, *spec;
	struct bench *b = &r->bench;
	cpu_set_t cpus;
	int err;

	b->hosts.rsh = args->rsh;
	b->job.force = args->force;
	b->job.link_bps = args->link_bps;
	b->job.xdp_recv = args->no_xdp ? XDP_RECV_OFF : XDP_RECV_TRY;
	b->result = result;
	err = bench_open(b, call->operand[0], args->to, &near, &far);
	err = err   ?:
		      choose_sizes(sizes, MIN(res_u64(near, "mtu"),
					      res_u64(far, "mtu")));
	if (!err && isnan(b->job.link_bps))
		err = refuse("%s does not know its speed; give it with --link",
			     call->operand[0]);
	cpus_given(&cpus);
	r->max_queues = MIN(res_u64(near, "tx_queues"), (u64)CPU_COUNT(&cpus));
	json_object_put(near);
	json_object_put(far);
	err = err ?: bench_inspect(b);
	err = err ?: bench_listen(b);
	if (err)
		return err;

	spec = res_at(b->job.path->specs, "", 0);
	res_set_str(spec, "engine", module_engines[args->engine]);
	res_set_str(spec, "proto", traffic_protocols[args->proto]);
	if (args->cpus)
		res_set_str(spec, "cpus", args->cpus);
	res_set_str(result, "dev", call->operand[0]);
	res_set_str(result, "to", args->to);
	res_set_num(result, "link_bps", b->job.link_bps);
	configure(r, args, result);
	res_array(result, "throughput");
	b->trials = must(json_object_new_array());
	if (!args->no_xdp)
		output_note(
			"counting in XDP where the driver has it, which resets the receiving ports; --no-xdp-recv avoids that");
	return 0;
}

static bool wanted(const struct validate_args *args, size_t test, size_t i,
		   size_t sizes)
{
	if (test && args->tests && !(args->tests >> test & 1))
		return false;
	return tests[test].sizes == EVERY_SIZE || !i ||
	       (tests[test].sizes == OUTER_SIZES && i == sizes - 1);
}

static void show_progress(size_t test, u32 size, size_t done, size_t steps,
			  u64 began)
{
	double seconds = (double)(now_ns() - began) / NSEC_PER_SEC;
	json_object *interval = res_new();

	res_set_str(interval, "test", test_names[test]);
	res_set_u64(interval, "size", size);
	res_set_u64(interval, "step", done + 1);
	res_set_u64(interval, "steps", steps);
	res_set_num(interval, "seconds_left",
		    ratio(seconds * (double)(steps - done), (double)done));
	output_interval(interval, (double)done / (double)steps,
			render_validate_progress);
}

/* Size by size, so that the time taken so far is a fair guide to the rest. */
static int run_tests(struct rfc2544 *r, const struct validate_args *args,
		     const struct sizes *sizes)
{
	size_t steps = 0, done = 0;
	u64 began = now_ns();
	int err = 0;

	for (size_t i = 0; i < sizes->n; i++)
		for (size_t test = 0; test < ARRAY_SIZE(tests); test++)
			steps += wanted(args, test, i, sizes->n);
	for (size_t i = 0; !err && i < sizes->n; i++) {
		for (size_t test = 0; !err && test < ARRAY_SIZE(tests);
		     test++) {
			if (!wanted(args, test, i, sizes->n))
				continue;
			show_progress(test, sizes->part[i].first, done++, steps,
				      began);
			err = test ? tests[test].run(r,
						     res_at(r->bench.result,
							    "throughput", i)) :
				     rfc2544_throughput(r,
							sizes->part[i].first);
		}
	}
	return err;
}

static int check_marks(const struct validate_args *args, json_object *result)
{
	json_object *row;

	res_for_each(row, result, "throughput") {
		/* The time for the last frame to leave takes a little off any trial. */
		double percent = res_is(row, "verdict.limit", "link") ?
					 100 :
					 res_num(row, "line_percent");

		if (percent < args->min_throughput)
			return fail(
				"at %.0f bytes the throughput is %s of the line, and --min-throughput asks for %g%%; the limit is %s",
				res_num(row, "size"), fmt_percent(percent).s,
				args->min_throughput,
				text_of(row, "verdict.limit"));
	}
	res_for_each(row, result, "latency")
		if (args->max_latency_ns && !(res_num(row, "latency_ns.p99") <=
					      (double)args->max_latency_ns))
			return fail(
				"at %.0f bytes the latency's 99th percentile is %s, and --max-latency allows %s",
				res_num(row, "size"),
				NS(row, "latency_ns.p99"),
				fmt_ns((double)args->max_latency_ns).s);
	return 0;
}

static int validate_run(const struct call *call, json_object *result)
{
	const struct validate_args *args = call->args;
	struct sizes sizes = args->sizes;
	struct rfc2544 r = {};
	int err;

	if (args->max_latency_ns && args->tests && !(args->tests & 2))
		return refuse("--max-latency needs latency among the --tests");
	err = prepare(&r, call, &sizes, result);
	if (!err) {
		err = run_tests(&r, args, &sizes);
		res_set(result, "trials", r.bench.trials);
		judge_validate(result);
	}
	bench_close(&r.bench);
	return err ?: check_marks(args, result);
}

const struct command cmd_validate = {
	.name = "validate",
	.operands = "DEV --to PORT",
	.summary =
		"Find an adapter's limits with the tests of RFC 2544; never on a production network",
	.examples =
		"wirerate validate eth2 --to eth3 --html cx4.html\n"
		"wirerate validate eth2 --to root@far:eth2 --size 64,1518 --min-throughput 99%\n",
	.min_operands = 1,
	.max_operands = 1,
	.groups = { { "The run", opts }, { "Pass marks", mark_opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.run = validate_run,
	.print = render_validate,
};
