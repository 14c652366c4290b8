// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "judge/marks.h"
#include "judge/outcome.h"
#include "judge/verdict.h"
#include "raw/job.h"
#include "render/raw.h"
#include "traffic/traffic.h"

#define OPT_TYPE struct send_args

struct send_args {
	struct traffic traffic; /* only to check the values as they are read */
	struct per_port to;
	u64 time_ns, wait_ns;
	double max_loss, link_bps;
	const char *rsh;
	bool duplex, force, xdp_recv;
};

static const struct send_args defaults = {
	.wait_ns = 2 * NSEC_PER_SEC,
	.max_loss = NAN,
	.link_bps = NAN,
};

static const struct opt run_opts[] = {
	OPT("time", "TIME", time, time_ns, "how long: 500ms, 2m, forever (10s)",
	    .letter = 't', .max = FOREVER),
	OPT("to", "PORT", per_port, to,
	    "the other end of the cable, eth1 or [user@]host:eth1; supplies the addresses and counts there",
	    .repeats = true),
	OPT("duplex", NULL, flag, duplex, "also send back from --to"),
	OPT("max-loss", "PERCENT", percent, max_loss,
	    "fail if more is lost, such as 0.1%"),
	OPT("xdp-recv", NULL, flag, xdp_recv,
	    "count in XDP, which is faster but resets the receiving port"),
	OPT("wait", "TIME", time, wait_ns,
	    "how long missing frames get to arrive (2s)"),
	OPT("link", "RATE", bps, link_bps,
	    "the path's true speed, where a hop is slower than the port says"),
	OPT("rsh", "CMD", text, rsh,
	    "reach a far host with this instead of ssh"),
	OPT("force", NULL, flag, force,
	    "send even on a port with the default route or your ssh connection"),
	{}
};

/* Adds to @spec the settings of one section, or of none, for port @i. */
static int add_settings(const struct call *call, const struct stream *stream,
			unsigned int i, json_object *spec)
{
	const struct setting *s, *same,
		*end = call->setting + call->nr_settings;

	for (s = call->setting; s < end; s++) {
		struct per_port values = {};
		int err = 0;

		if (!s->group->per_stream || s->stream != stream)
			continue;
		for (same = call->setting; !err && same < end; same++)
			if (same->opt == s->opt && same->stream == stream)
				err = opt_per_port(s->opt, same->text ?: "yes",
						   &values);
		err = err   ?:
			      per_port_check(&values, s->opt->name,
					     call->nr_operands);
		if (err)
			return err;
		/* A file's name need not be UTF-8, and must stay as it is. */
		res_set(spec, s->opt->name,
			must(json_object_new_string(per_port_get(&values, i))));
	}
	return 0;
}

static int add_spec(const struct call *call, const struct stream *stream,
		    unsigned int i, struct path *path)
{
	json_object *spec = res_object(path->specs, NULL);
	int err = add_settings(call, NULL, i, spec);

	if (err || !stream)
		return err;
	res_set_str(spec, "name", stream->name);
	err = add_settings(call, stream, i, spec);
	return err ? error_prefix(err, "stream '%s'", stream->name) : 0;
}

static int make_path(const struct call *call, unsigned int i, struct path *path)
{
	const struct send_args *args = call->args;
	const char *to = per_port_get(&args->to, i), *dev = call->operand[i];
	int err = target_local(dev, &path->from);

	path->specs = must(json_object_new_array());
	if (!err && to)
		err = target_parse(to, &path->to);
	if (!err && !call->nr_streams)
		return add_spec(call, NULL, i, path);
	for (unsigned int k = 0; !err && k < call->nr_streams; k++)
		if (!strcmp(call->stream[k].dev ?: dev, dev))
			err = add_spec(call, &call->stream[k], i, path);
	if (!err && !res_len(path->specs, ""))
		return refuse("no stream of the profile is for %s", dev);
	return err;
}

/* A run whose every stream has a count needs no time limit. */
static u64 default_time(const struct job *job)
{
	json_object *spec;

	for (unsigned int i = 0; i < job->nr_paths; i++)
		res_for_each(spec, job->path[i].specs, "")
			if (!res_get(spec, "count") && !res_get(spec, "loops"))
				return DEFAULT_TIME_NS;
	return FOREVER;
}

static int send_run(const struct call *call, json_object *result)
{
	const struct send_args *args = call->args;
	struct hosts hosts = { .rsh = args->rsh };
	struct job job = {
		.wait_ns = args->wait_ns,
		.link_bps = args->link_bps,
		.xdp_recv = args->xdp_recv ? XDP_RECV_ON : XDP_RECV_OFF,
		.duplex = args->duplex,
		.force = args->force,
	};
	int err = per_port_check(&args->to, "to", call->nr_operands);

	if (!args->to.n &&
	    (args->duplex || args->xdp_recv || !isnan(args->max_loss)))
		return refuse("--%s needs --to", args->duplex	? "duplex" :
						 args->xdp_recv ? "xdp-recv" :
								  "max-loss");
	for (; !err && job.nr_paths < call->nr_operands; job.nr_paths++)
		err = make_path(call, job.nr_paths, &job.path[job.nr_paths]);
	job.time_ns = args->time_ns ?: default_time(&job);

	err = err ?: job_run(&job, &hosts, result);
	judge_raw(result);
	err = err ?: outcome_of_run(result);
	err = marks_of_loss(result, args->max_loss, err);
	hosts_close(&hosts);
	job_free(&job);
	return err;
}

const struct command cmd_send = {
	.name = "send",
	.operands = "DEV...",
	.summary = "Send raw frames from the module, on all the ports at once",
	.examples =
		"wirerate send eth0 eth1 --dst-mac 02:00:00:00:00:02 --size 256 --rate 100%\n"
		"wirerate send eth0 --to eth1 --duplex\n"
		"wirerate send eth2 --to root@far:eth2 --size imix --rate 5G --max-loss 0%\n"
		"wirerate send eth0 --dst 192.0.2.7 --src-port 1024-2047 --count 1M\n",
	.min_operands = 1,
	.max_operands = PER_PORT_MAX,
	.groups = {
		{ "The run", run_opts },
		{ "Pace and placement", traffic_pace_opts, .per_stream = true },
		{ "Contents", traffic_content_opts, .per_stream = true },
	},
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.has_streams = true,
	.run = send_run,
	.print = render_raw,
};
