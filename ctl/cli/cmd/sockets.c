// SPDX-License-Identifier: GPL-2.0
/* The sockets command: watches other programs' TCP connections. */
#include "cli/command.h"
#include "judge/judge.h"
#include "output/output.h"
#include "tcp/tcp.h"

struct sockets_args {
	u64 port, time_ns;
	double link_bps;
};

#define OPT_TYPE struct sockets_args

static const struct opt opts[] = {
	OPT("port", "N", count, port,
	    "only connections with this port at either end", .min = 1,
	    .max = 65535),
	OPT("time", "TIME", time, time_ns, "how long to watch (2s)",
	    .letter = 't', .min = NSEC_PER_MSEC, .max = FOREVER),
	OPT("link", "RATE", bps, link_bps,
	    "the path's speed, to tell whether a connection fills it"),
	{}
};

static const struct sockets_args defaults = { .time_ns = 2 * NSEC_PER_SEC };

static int sockets_run(const struct call *call, struct result *result)
{
	const struct sockets_args *args = call->args;
	struct connections *all = &result->sockets;
	int err = output_observer()->begin();

	if (!err)
		err = measure(sockets_measurement(args->port, args->time_ns,
						  all, &result->run.warnings),
			      output_observer());
	all->link_bps = args->link_bps ?: NAN;
	judge_sockets(all, &result->run.verdict);
	return err;
}

const struct command cmd_sockets = {
	.name = "sockets",
	.operands = "",
	.summary = "Show what limits any process's TCP connections",
	.examples = "wirerate sockets\n"
		    "wirerate sockets --port 445 --time 10s\n",
	.groups = { { "Watching", opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.unlisted = " junit ",
	.run = sockets_run,
};
