// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "judge/outcome.h"
#include "judge/tcp.h"
#include "render/compare.h"
#include "study/compare.h"
#include "tcp/test.h"

#define OPT_TYPE struct comparison

static const struct comparison defaults = {
	.time_ns = 3 * NSEC_PER_SEC,
	.flows = 8,
};

static const struct opt opts[] = {
	OPT("time", "TIME", time, time_ns, "the length of each run (3s)",
	    .letter = 't', .min = 10 * NSEC_PER_MSEC),
	OPT("flows", "N", count, flows,
	    "connections in the runs with several (8)", .letter = 'P', .min = 2,
	    .max = TCP_FLOWS_MAX),
	{}
};

static int compare_run(const struct call *call, json_object *result)
{
	struct comparison *c = call->args;
	int err;

	c->cable.dev = call->operand[0];
	err = study_compare(c, result);
	judge_compare(result);
	return err ? err : outcome_of_trials(result);
}

const struct command cmd_compare = {
	.name = "compare",
	.operands = "DEV --to PORT",
	.summary = "Run raw frames and TCP on one path, and name the limit",
	.examples = "wirerate compare eth0 --to eth1\n"
		    "wirerate compare eth2 --to root@far:eth2 --time 10s\n",
	.min_operands = 1,
	.max_operands = 1,
	.groups = { { "The cable", cable_opts, offsetof(OPT_TYPE, cable) },
		    { "The run", opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.run = compare_run,
	.print = render_compare,
};
