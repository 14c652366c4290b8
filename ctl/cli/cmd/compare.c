// SPDX-License-Identifier: GPL-2.0
/* The compare command: raw frames and TCP on one path. */
#include "cli/options.h"
#include "judge/judge.h"
#include "output/output.h"
#include "study/study.h"

#define OPT_TYPE struct compare_options

struct compare_args {
	struct compare_options options; /* first, for the tables' offsets */
	struct marks marks;
};

static const struct compare_args defaults = {
	{ .time_ns = 3 * NSEC_PER_SEC, .flows = 8 },
	NO_MARKS,
};

static const struct opt opts[] = {
	OPT("time", "TIME", time, time_ns, "the length of each run (3s)",
	    .letter = 't', .min = 10 * NSEC_PER_MSEC),
	OPT("flows", "N", count, flows,
	    "connections in the runs with several (8)", .letter = 'P', .min = 2,
	    .max = TCP_FLOWS_MAX),
	OPT("engine", "NAME", choice, engine, "for the raw frames, as for send",
	    .choices = engine_names),
	OPT("direct-recv", NULL, flag, direct_recv, DIRECT_RECV_HELP),
	OPT("xdp-recv", NULL, flag, xdp_recv,
	    "count the raw frames in XDP, which is faster but resets the ports"),
	{}
};

static const struct opt cpu_opts[] = {
	OPT("cpus", "LIST", list, cpus[NEAR],
	    "for DEV's senders and TCP threads (near the port)"),
	OPT("peer-cpus", "LIST", list, cpus[FAR], "the same at the far end"),
	OPT("irq-cpus", "LIST", list, tcp.irq_cpus,
	    "move both ports' interrupts there while TCP runs"),
	{}
};

#undef OPT_TYPE
#define OPT_TYPE struct compare_args

static const struct opt mark_opts[] = {
	OPT("max-loss", "PERCENT", percent, marks.max_loss,
	    "fail if a flood of raw frames loses more; by default, any loss that is no overload"),
	OPT_FAIL_ON(marks.fail_on),
	{}
};

#undef OPT_TYPE
#define OPT_TYPE struct compare_options

static int compare_run(const struct call *call, struct result *result)
{
	struct compare_args *args = call->args;
	struct compare_options *c = &args->options;
	int err;

	if (call_traffic(call, NULL, 0, &c->contents))
		return ERR_REFUSED;
	c->link.dev = call->operand[0];
	err = study_compare(c, output_observer(), result);
	judge_compare(&result->compare, &result->run);
	return judge_outcome(result, &args->marks, 1, err);
}

const struct command cmd_compare = {
	.name = "compare",
	.operands = "DEV --to PORT",
	.summary = "Run raw frames and TCP on one path, and name the limit",
	.examples = "wirerate compare eth0 --to eth1\n"
		    "wirerate compare eth2 --to root@far:eth2 --time 10s\n",
	.min_operands = 1,
	.max_operands = 1,
	.groups = { { "The cable", study_link_opts, offsetof(OPT_TYPE, link) },
		    { "The run", opts },
		    STUDY_CONTENTS(
			    "Contents of the raw frames, whose size is by default that of TCP's",
			    offsetof(OPT_TYPE, contents)),
		    STUDY_REFUSALS,
		    { "Placement", cpu_opts },
		    { "Pass marks, for each run of TCP; --min-throughput is for one way at a time",
		      tcp_mark_opts, offsetof(struct compare_args, marks) },
		    { "Other pass marks", mark_opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.unlisted = " interval ",
	.run = compare_run,
};
