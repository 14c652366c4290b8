// SPDX-License-Identifier: GPL-2.0
/* The recv command: counts the frames that another host sends. */
#include "cli/options.h"
#include "judge/judge.h"
#include "output/output.h"
#include "study/study.h"

#define OPT_TYPE struct recv_args

struct recv_args {
	u64 time_ns;
	double max_loss;
	struct link_options link;
	struct per_port dst_mac;
	bool xdp_recv, direct_recv, keep_going;
};

static const struct recv_args defaults = {
	.time_ns = DEFAULT_TIME_NS,
	.max_loss = NAN,
};

static const struct opt opts[] = {
	OPT("time", "TIME", time, time_ns, "how long: 500ms, 2m, forever (10s)",
	    .letter = 't', .max = FOREVER),
	OPT("max-loss", "PERCENT", percent, max_loss,
	    "fail if more is lost, such as 0.1%"),
	OPT("dst-mac", "MAC", per_port, dst_mac,
	    "count frames to this address or range without looking for a stamp",
	    .repeats = true),
	OPT("direct-recv", NULL, flag, direct_recv, DIRECT_RECV_HELP),
	OPT("xdp-recv", NULL, flag, xdp_recv,
	    "count in XDP, which is faster but resets the port"),
	OPT_KEEP_GOING(keep_going),
	OPT_FORCE(link),
	OPT_SPEED(link),
	{}
};

static int add_port(const struct recv_args *args, const char *dev,
		    struct raw_job *job)
{
	static struct traffic wanted[PER_PORT_MAX];
	static struct link links[PER_PORT_MAX];
	const char *mac = per_port_get(&args->dst_mac, job->n);
	struct link_options options = args->link;
	struct raw_direction *d = &job->direction[job->n];

	*d = (struct raw_direction){ &links[job->n], NEAR, 1, &wanted[job->n] };
	job->n++;
	options.to = dev;
	/* Only listening disturbs no port. */
	options.force |= !args->xdp_recv && !args->direct_recv;
	if (mac && traffic_parse(d->stream, "dst-mac", mac))
		return ERR_REFUSED;
	return link_init(d->link, &options);
}

static int recv_run(const struct call *call, struct result *result)
{
	const struct recv_args *args = call->args;
	struct raw_job job = {
		.time_ns = args->time_ns,
		.xdp_recv = args->xdp_recv ? XDP_RECV_ON : XDP_RECV_OFF,
		.direct_recv = args->direct_recv,
		.keep_going = args->keep_going,
	};

	output.inspects = known(args->max_loss);
	if (per_port_check(&args->dst_mac, "dst-mac", call->nr_operands))
		return ERR_REFUSED;
	for (unsigned int i = 0; i < call->nr_operands; i++)
		if (add_port(args, call->operand[i], &job))
			return ERR_REFUSED;
	return judge_outcome(result, &(struct marks){ args->max_loss }, 1,
			     study_raw(&job, output_observer(), &result->run));
}

const struct command cmd_recv = {
	.name = "recv",
	.operands = "DEV...",
	.summary = "Count and check the frames that arrive, ours or pktgen's",
	.examples = "wirerate recv eth1 --time 1m\n"
		    "wirerate recv eth0 eth1 --time forever --json-stream\n",
	.min_operands = 1,
	.max_operands = PER_PORT_MAX,
	.groups = { { "The run", opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.run = recv_run,
};
