// SPDX-License-Identifier: GPL-2.0
/* The send command: turns options and profiles into one run of raw frames. */
#include "cli/options.h"
#include "judge/judge.h"
#include "output/output.h"
#include "study/study.h"
#include "sys/route.h"

#define OPT_TYPE struct send_args

struct send_args {
	struct traffic traffic; /* first, for its tables' offsets */
	struct far_end {
		struct per_port to, gateway;
	} far;
	u64 time_ns, wait_ns;
	struct link_options link;
	struct marks marks;
	bool duplex, mesh, xdp_recv, direct_recv, keep_going, probe;
};

static const struct send_args defaults = {
	.wait_ns = 2 * NSEC_PER_SEC,
	.marks = NO_MARKS,
};

static const struct opt run_opts[] = {
	OPT("time", "TIME", time, time_ns, "how long: 500ms, 2m, forever (10s)",
	    .letter = 't', .max = FOREVER),
	OPT("mesh", NULL, flag, mesh, "each port sends evenly to every other"),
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
#define OPT_TYPE struct far_end

static const struct opt far_opts[] = {
	OPT("to", "PORT", per_port, to,
	    "the other end of the cable, eth1 or [user@]host:eth1; supplies the addresses and counts there. Multicast may have a list",
	    .repeats = true),
	OPT("gateway", "NEAR,FAR", per_port, gateway, GATEWAY_HELP,
	    .repeats = true),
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
	    "fail if the 99th percentile is longer; between two hosts, that of --probe"),
	OPT("max-jitter", "TIME", delay, max_jitter_ns,
	    "likewise for the jitter"),
	{}
};

/* Collects the pass marks: first the whole run's, and then each profile section's. */
static void take_marks(const struct call *call, struct marks *marks)
{
	for (unsigned int i = 0; i <= call->nr_sections; i++) {
		const struct send_args *args = i ? call->section[i - 1].args :
						   call->args;

		marks[i] = args->marks;
		marks[i].stream = i ? call->section[i - 1].name : NULL;
		marks[i].frame_bits = args->traffic.frame_bits;
		if (args->mesh)
			marks[i].min_throughput.at->rate.value /=
				call->nr_operands - 1;
	}
}

/* One port's share of a section, or of the command line, on its way into the job. */
struct placing {
	const struct call *call;
	const struct section *section;
	struct raw_job *job;
	unsigned int port, receivers;
	struct traffic traffic;
	const char *gateway;
	bool listed; /* it has several receivers */
};

static int check_receiver(const struct placing *p, const char *to)
{
	const struct send_args *args = p->call->args;

	for (const struct setting *s = p->call->setting;
	     s < p->call->setting + p->call->nr_settings; s++) {
		if (s->group->opts != mark_opts ||
		    (s->section && s->section != p->section))
			continue;
		if (!to)
			return refuse("--%s needs --to", s->opt->name);
		if (s->opt->parse == opt_delay && strchr(to, ':') &&
		    (!args->probe || s->section))
			return refuse(
				"--%s needs both ports on this host, since two hosts share no clock; with --probe, a mark for the whole run is on its round trips",
				s->opt->name);
	}
	if (!to && (args->duplex || args->xdp_recv || args->direct_recv))
		return refuse("--%s needs --to", args->duplex ? "duplex" :
						 args->xdp_recv ?
								"xdp-recv" :
								"direct-recv");
	if (args->probe && (!to || p->call->nr_operands > 1))
		return refuse("--probe needs one port, and --to");
	if (p->receivers &&
	    (args->duplex || !(traffic_has_groups(&p->traffic) ||
			       traffic_given(&p->traffic, "dst-mac"))))
		return refuse(
			"--to '%s' is a second receiver of one stream. That needs a group as --dst, or a --dst-mac, and no --duplex; or give each stream a section with its own 'to'",
			to);
	return 0;
}

static struct traffic *add_traffic(struct raw_direction *d,
				   const struct traffic *t)
{
	d->stream =
		must(reallocarray(d->stream, d->nr_streams + 1, sizeof(*t)));
	return memcpy(&d->stream[d->nr_streams++], t, sizeof(*t));
}

/* A port's streams to one receiver share a direction, unless others receive them too. */
static int add_receiver(const char *to, void *placing)
{
	static struct link links[LINKS_MAX + 1], *link = links;
	struct placing *p = placing;
	const struct send_args *args = p->call->args;
	struct link_options options = args->link;
	struct raw_direction *d = p->job->direction, *end = d + p->job->n;

	options.dev = p->call->operand[p->port];
	options.to = to;
	options.gateway = p->gateway;
	if (check_receiver(p, to) || link_init(link, &options))
		return ERR_REFUSED;
	link->options.to = NULL;
	while (d < end &&
	       (p->listed || d->listed || d->port != p->port ||
		!same_name(&d->link->end[FAR], &link->end[FAR]) ||
		!text_is(d->link->options.gateway ?: "", p->gateway ?: "")))
		d++;
	if (d == end && link == links + LINKS_MAX)
		return refuse("more than %d pairs of a sender and a receiver",
			      LINKS_MAX);
	for (int from = NEAR; d == end && from <= args->duplex; from++)
		p->job->direction[p->job->n++] =
			(struct raw_direction){ link, from, .port = p->port,
						.listed = p->listed,
						.repeats = p->receivers };
	link += d == end;
	p->receivers++;
	add_traffic(d, &p->traffic);
	if (args->duplex)
		traffic_reverse(add_traffic(d + 1, &p->traffic),
				!link_is_local(d->link));
	return 0;
}

static int add_mesh(const struct placing *whole)
{
	unsigned int others = whole->call->nr_operands - 1;

	if (!others || call_has(whole->call, "to") ||
	    call_has(whole->call, "gateway") ||
	    ((const struct send_args *)whole->call->args)->duplex)
		return refuse(
			"--mesh needs two ports or more, and takes no --to, --gateway or --duplex");
	for (unsigned int i = 0; i < others; i++) {
		struct placing p = *whole;

		if (traffic_divide(&p.traffic, i, others) ||
		    add_receiver(p.call->operand[i < p.port ? i : i + 1], &p))
			return ERR_REFUSED;
	}
	return 0;
}

/* With one sending port, each --to names more receivers. With several, each is one port's. */
static int add_stream(struct placing p)
{
	const struct send_args *all = p.call->args,
			       *own = p.section ? p.section->args : all;
	const struct per_port *gateway =
		own->far.gateway.n ? &own->far.gateway : &all->far.gateway;
	struct per_port to = own->far.to.n ? own->far.to : all->far.to;
	bool alone = p.call->nr_operands == 1 ||
		     (own->far.to.n && p.section && p.section->dev);
	int err = 0;

	p.traffic = own->traffic;
	p.traffic.name = p.section ? p.section->name : NULL;
	if (call_traffic(p.call, NULL, p.port, &p.traffic) ||
	    (p.section &&
	     call_traffic(p.call, p.section, p.port, &p.traffic)) ||
	    (!alone && per_port_check(&to, "to", p.call->nr_operands)) ||
	    per_port_check(gateway, "gateway", p.call->nr_operands))
		return ERR_REFUSED;
	p.gateway = per_port_get(gateway, p.port);
	if (all->mesh || !to.n)
		return all->mesh ? add_mesh(&p) : add_receiver(NULL, &p);
	if (!alone)
		to = (struct per_port){ .n = 1,
					.text = { per_port_get(&to, p.port) } };
	for (unsigned int i = 0; !err && i < to.n; i++) {
		bool list = strchr(to.text[i], ',') &&
			    netdev_index(to.text[i]) < 0;

		p.listed = list || to.n > 1;
		err = list ? parse_items(to.text[i], add_receiver, &p) :
			     add_receiver(to.text[i], &p);
	}
	return err;
}

static int add_port(const struct call *call, unsigned int i,
		    struct raw_job *job)
{
	const char *dev = call->operand[i];
	unsigned int before = job->n;

	if (!call->nr_sections)
		return add_stream((struct placing){ call, NULL, job, i });
	for (const struct section *s = call->section;
	     s < call->section + call->nr_sections; s++)
		if (!strcmp(s->dev ?: dev, dev) &&
		    add_stream((struct placing){ call, s, job, i }))
			return error_prefix(ERR_REFUSED, "stream '%s'",
					    s->name);
	return job->n > before ?
		       0 :
		       refuse("no stream of the profile is for %s", dev);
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
		"wirerate send eth0 eth1 eth2 eth3 --mesh --rate 90%\n"
		"wirerate send eth2 --to root@far:eth2 --size imix --rate 5G --max-loss 0%\n"
		"wirerate send eth0 --to eth1 --gateway 198.18.0.254,198.19.0.254 --duplex\n"
		"wirerate send eth0 --dst 192.0.2.7 --src-port 1024-2047 --count 1M\n",
	.min_operands = 1,
	.max_operands = PER_PORT_MAX,
	.groups = {
		{ "Receivers, of each port or of a profile's section", far_opts,
		  offsetof(struct send_args, far),
		  .per_stream = true, .apart = sizeof(struct far_end) },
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
