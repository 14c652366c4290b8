// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "judge/marks.h"
#include "judge/outcome.h"
#include "raw/job.h"
#include "render/raw.h"

#define OPT_TYPE struct recv_args

struct recv_args {
	u64 time_ns;
	double max_loss, link_bps;
	struct per_port dst_mac;
	bool xdp_recv, force;
};

static const struct recv_args defaults = {
	.time_ns = DEFAULT_TIME_NS,
	.max_loss = NAN,
	.link_bps = NAN,
};

static const struct opt opts[] = {
	OPT("time", "TIME", time, time_ns, "how long: 500ms, 2m, forever (10s)",
	    .letter = 't', .max = FOREVER),
	OPT("max-loss", "PERCENT", percent, max_loss,
	    "fail if more is lost, such as 0.1%"),
	OPT("dst-mac", "MAC", per_port, dst_mac,
	    "count frames to this address or range without looking for a stamp",
	    .repeats = true),
	OPT("xdp-recv", NULL, flag, xdp_recv,
	    "count in XDP, which is faster but resets the port"),
	OPT("force", NULL, flag, force,
	    "reset even a port with the default route or your ssh connection"),
	OPT("link", "RATE", bps, link_bps,
	    "the path's true speed, where a hop is slower than the port says"),
	{}
};

static int recv_run(const struct call *call, json_object *result)
{
	const struct recv_args *args = call->args;
	struct job job = {
		.time_ns = args->time_ns,
		.link_bps = args->link_bps,
		.xdp_recv = args->xdp_recv ? XDP_RECV_ON : XDP_RECV_OFF,
		.force = args->force,
	};
	int err = per_port_check(&args->dst_mac, "dst-mac", call->nr_operands);
	struct hosts hosts = {};

	for (unsigned int i = 0; !err && i < call->nr_operands; i++) {
		struct path *path = &job.path[job.nr_paths++];

		path->specs = must(json_object_new_array());
		res_set_str(res_object(path->specs, NULL), "dst-mac",
			    per_port_get(&args->dst_mac, i));
		err = target_local(call->operand[i], &path->to);
	}
	err = err ?: job_run(&job, &hosts, result);
	err = err ?: outcome_of_run(result);
	err = marks_of_loss(result, args->max_loss, err);
	hosts_close(&hosts);
	job_free(&job);
	return err;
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
	.print = render_raw,
};
