// SPDX-License-Identifier: GPL-2.0
/* The send command: turns options and profiles into one run of raw frames. */
#include "cli/options.h"
#include "judge/judge.h"
#include "output/output.h"
#include "study/study.h"

#define OPT_TYPE struct send_args

struct send_args {
	struct traffic traffic; /* first, for its tables' offsets */
	struct per_port to, gateway;
	u64 time_ns, wait_ns;
	struct link_options link;
	struct marks marks;
	bool duplex, xdp_recv, direct_recv, keep_going, probe;
};

static const struct send_args defaults = {
	.wait_ns = 2 * NSEC_PER_SEC,
	.marks = NO_MARKS,
};

static const struct opt run_opts[] = {
	OPT("time", "TIME", time, time_ns, "how long: 500ms, 2m, forever (10s)",
	    .letter = 't', .max = FOREVER),
	OPT("to", "PORT", per_port, to,
	    "the other end of the cable, eth1 or [user@]host:eth1; supplies the addresses and counts there",
	    .repeats = true),
	OPT("gateway", "NEAR,FAR", per_port, gateway, GATEWAY_HELP,
	    .repeats = true),
	OPT("duplex", NULL, flag, duplex, "also send back from --to"),
	OPT("direct-recv", NULL, flag, direct_recv, DIRECT_RECV_HELP),
	OPT("xdp-recv", NULL, flag, xdp_recv,
	    "count in XDP, which is faster but resets the receiving port"),
	OPT("wait", "TIME", time, wait_ns,
	    "how long missing frames get to arrive (2s)"),
	OPT_KEEP_GOING(keep_going),
	OPT_PROBE(probe),
	OPT_SPEED(link),
	OPT_RSH(link),
	OPT_FAR_PROGRAM(link),
	OPT_FORCE(link),
	{}
};

#undef OPT_TYPE
#define OPT_TYPE struct marks

static const struct opt mark_opts[] = {
	OPT("max-loss", "PERCENT", percent, max_loss,
	    "fail if more is lost, such as 0.1%"),
	OPT("min-throughput", "RATE", least, min_throughput,
	    "fail if less arrives: 99% of the line, 100kpps, or wire bits: 9.5M"),
	OPT("max-latency", "TIME", delay, max_latency_ns,
	    "fail if the 99th percentile is longer; both ports must be on this host"),
	OPT("max-jitter", "TIME", delay, max_jitter_ns,
	    "likewise for the jitter"),
	{}
};

/* Collects the pass marks: first the whole run's, and then each profile section's. */
static void take_marks(const struct call *call, struct marks *marks)
{
	marks[0] = ((const struct send_args *)call->args)->marks;
	for (unsigned int i = 0; i < call->nr_sections; i++) {
		marks[1 + i] =
			((const struct send_args *)call->section[i].args)->marks;
		marks[1 + i].stream = call->section[i].name;
	}
}

static int add_stream(const struct call *call, const struct section *section,
		      unsigned int i, struct raw_direction *d)
{
	struct traffic *t = &d->stream[d->nr_streams++];

	*t = *(const struct traffic *)(section ? section->args : call->args);
	if (call_traffic(call, NULL, i, t))
		return ERR_REFUSED;
	if (!section)
		return 0;
	t->name = section->name;
	return error_prefix(call_traffic(call, section, i, t), "stream '%s'",
			    t->name);
}

static struct raw_direction *add_direction(const struct call *call,
					   struct raw_job *job,
					   struct link *link, enum side from)
{
	struct raw_direction *d = &job->direction[job->n++];

	*d = (struct raw_direction){ link, from };
	d->stream = must(calloc(MAX(call->nr_sections, 1), sizeof(*d->stream)));
	return d;
}

static int add_port(const struct call *call, unsigned int i,
		    struct raw_job *job)
{
	static struct link links[PER_PORT_MAX];
	struct raw_direction *out = add_direction(call, job, &links[i], NEAR),
			     *back;
	const struct send_args *args = call->args;
	struct link_options options = args->link;

	options.dev = call->operand[i];
	options.to = per_port_get(&args->to, i);
	options.gateway = per_port_get(&args->gateway, i);
	if (link_init(out->link, &options) ||
	    (!call->nr_sections && add_stream(call, NULL, i, out)))
		return ERR_REFUSED;
	for (const struct section *s = call->section;
	     s < call->section + call->nr_sections; s++)
		if (!strcmp(s->dev ?: options.dev, options.dev) &&
		    add_stream(call, s, i, out))
			return ERR_REFUSED;
	if (!out->nr_streams)
		return refuse("no stream of the profile is for %s",
			      options.dev);
	if (!args->duplex)
		return 0;
	back = add_direction(call, job, out->link, FAR);
	for (; back->nr_streams < out->nr_streams; back->nr_streams++) {
		back->stream[back->nr_streams] = out->stream[back->nr_streams];
		traffic_reverse(&back->stream[back->nr_streams],
				!link_is_local(out->link));
	}
	return 0;
}

/* A run whose every stream has a count needs no time limit. */
static u64 default_time(const struct raw_job *job)
{
	for_each_raw_direction(d, job)
		for (unsigned int i = 0; i < d->nr_streams; i++)
			if (!d->stream[i].count && !d->stream[i].loops)
				return DEFAULT_TIME_NS;
	return FOREVER;
}

static int check_needs(const struct call *call)
{
	const struct send_args *args = call->args;
	bool far = false;

	if (args->probe && (!args->to.n || call->nr_operands > 1))
		return refuse("--probe needs one port, and --to");
	for (unsigned int i = 0; i < args->to.n; i++)
		far |= !!strchr(args->to.text[i], ':');
	for (const struct setting *s = call->setting;
	     s < call->setting + call->nr_settings; s++) {
		if (s->group->opts == mark_opts && !args->to.n)
			return refuse("--%s needs --to", s->opt->name);
		if (s->group->opts == mark_opts && s->opt->parse == opt_delay &&
		    far)
			return refuse(
				"--%s needs both ports on this host, since two hosts share no clock",
				s->opt->name);
	}
	if (!args->to.n &&
	    (args->duplex || args->xdp_recv || args->direct_recv))
		return refuse("--%s needs --to", args->duplex ? "duplex" :
						 args->xdp_recv ?
								"xdp-recv" :
								"direct-recv");
	if (per_port_check(&args->to, "to", call->nr_operands))
		return ERR_REFUSED;
	return per_port_check(&args->gateway, "gateway", call->nr_operands);
}

static int send_run(const struct call *call, struct result *result)
{
	const struct send_args *args = call->args;
	struct raw_job job = {
		.wait_ns = args->wait_ns,
		.xdp_recv = args->xdp_recv ? XDP_RECV_ON : XDP_RECV_OFF,
		.direct_recv = args->direct_recv,
		.keep_going = args->keep_going,
		.probe = args->probe,
	};
	static struct marks marks[1 + SECTIONS_MAX];
	int err = 0;

	if (check_needs(call))
		return ERR_REFUSED;
	take_marks(call, marks);
	/* A pass speaks for the ports too. */
	for (unsigned int i = 0; i <= call->nr_sections; i++)
		output.inspects |= marks_are_set(&marks[i]);
	for (unsigned int i = 0; !err && i < call->nr_operands; i++)
		err = add_port(call, i, &job);
	job.time_ns = args->time_ns ?: default_time(&job);
	if (!err)
		err = study_raw(&job, output_observer(), &result->run);
	while (job.n)
		free(job.direction[--job.n].stream);
	return judge_outcome(result, marks, 1 + call->nr_sections, err);
}

const struct command cmd_send = {
	.name = "send",
	.operands = "DEV...",
	.summary = "Send raw frames from the module, on all the ports at once",
	.examples =
		"wirerate send eth0 eth1 --dst-mac 02:00:00:00:00:02 --size 256 --rate 100%\n"
		"wirerate send eth0 --to eth1 --duplex\n"
		"wirerate send eth2 --to root@far:eth2 --size imix --rate 5G --max-loss 0%\n"
		"wirerate send eth0 --to eth1 --gateway 198.18.0.254,198.19.0.254 --duplex\n"
		"wirerate send eth0 --dst 192.0.2.7 --src-port 1024-2047 --count 1M\n",
	.min_operands = 1,
	.max_operands = PER_PORT_MAX,
	.groups = {
		{ "The run", run_opts },
		{ "Pace and placement", traffic_pace_opts, .per_stream = true },
		{ "Contents", traffic_content_opts, .per_stream = true },
		{ "Frames without our stamp", traffic_stamp_opts, .per_stream = true },
		{ "Pass marks, for each port or for a profile's section",
		  mark_opts, offsetof(struct send_args, marks),
		  .per_stream = true, .apart = sizeof(struct marks) },
	},
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.has_sections = true,
	.run = send_run,
};
