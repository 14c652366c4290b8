// SPDX-License-Identifier: GPL-2.0
#include "judge/findings.h"
#include "study/bench.h"
#include "traffic/traffic.h"

#define OPT_TYPE struct cable

const struct opt cable_opts[] = {
	OPT("to", "PORT", text, to,
	    "the other end of the cable: eth1 or [user@]host:eth1"),
	OPT("one-way", NULL, flag, one_way,
	    "leave out the way back, for a path that has none"),
	OPT("link", "RATE", bps, link_bps,
	    "the path's true speed, where a hop is slower than the port says"),
	OPT("rsh", "CMD", text, rsh,
	    "reach a far host with this instead of ssh"),
	OPT("force", NULL, flag, force,
	    "use even a port with the default route or your ssh connection"),
	{}
};

int bench_ask(struct bench *b, unsigned int i, enum site_op op,
	      json_object *request, json_object **reply)
{
	struct host *host;
	int err = host_find(&b->hosts, b->end[i].at.host, &host);

	if (err) {
		json_object_put(request);
		return err;
	}
	request = request ?: res_new();
	res_set_str(request, "dev", b->end[i].at.dev);
	res_set_bool(request, "force", b->job.force);
	return host_call(host, op, request, reply);
}

static double lesser_of_ends(const struct bench *b, const char *key)
{
	return fmin(res_num(b->end[0].port, key), res_num(b->end[1].port, key));
}

int bench_open(struct bench *b, const struct cable *cable, json_object *result)
{
	int err;

	b->result = result;
	b->run = job_run;
	b->one_way = cable->one_way;
	b->hosts.rsh = cable->rsh;
	b->job.force = cable->force;
	b->job.quiet = true;
	b->job.smooth = true;
	if (!cable->to)
		return refuse(
			"give --to, the port at the other end of the cable");
	err = target_local(cable->dev, &b->end[0].at);
	err = err ?: target_parse(cable->to, &b->end[1].at);
	for (unsigned int i = 0; !err && i < ARRAY_SIZE(b->end); i++) {
		json_object *request = res_new();

		res_set_bool(request, "alone", true);
		res_set_bool(request, "study", true);
		err = bench_ask(b, i, SITE_PORT, request, &b->end[i].port);
	}
	if (err)
		return err;
	/* A port that is looped back to itself has only the one way. */
	b->one_way |= !*b->end[1].at.host &&
		      res_u64(b->end[0].port, "port") ==
			      res_u64(b->end[1].port, "port");
	b->job.link_bps = cable->link_bps ?: lesser_of_ends(b, "link_bps");
	if (isnan(b->job.link_bps))
		return refuse("%s does not know its speed; give it with --link",
			      cable->dev);
	return 0;
}

u64 bench_mtu(const struct bench *b)
{
	return (u64)lesser_of_ends(b, "mtu");
}

u32 bench_longest(const struct bench *b)
{
	return MIN(bench_mtu(b) + HEADER_AND_FCS, FRAME_MAX);
}

static int inspect_ends(struct bench *b)
{
	json_object *ports;
	int err = 0;

	ports = res_array(res_object(b->result, "inspection"), "ports");
	for (unsigned int i = 0; !err && i < ARRAY_SIZE(b->end); i++) {
		json_object *reply = NULL, *port;

		err = bench_ask(b, i, SITE_INSPECT, NULL, &reply);
		port = res_get(reply, "port");
		if (!err && res_str(port, "dev"))
			judge_port(res_set(ports, NULL, json_object_get(port)));
		json_object_put(reply);
	}
	return err;
}

/*
 * The filters and XDP are set once for all the trials, since a change of either
 * loses frames for a while. The far end goes first: release 1.0 needs a link.
 */
int bench_begin(struct bench *b, const struct cable *cable)
{
	int err = inspect_ends(b);

	for (unsigned int i = ARRAY_SIZE(b->end); !err && i--;) {
		json_object *request = res_new();

		res_set_bool(request, "xdp",
			     b->job.xdp_recv && (i || !b->one_way));
		err = bench_ask(b, i, SITE_LISTEN, request, NULL);
	}
	if (err)
		return err;
	res_set_str(b->result, "dev", cable->dev);
	res_set_str(b->result, "to", cable->to);
	res_set_num(b->result, "link_bps", b->job.link_bps);
	b->trials = res_array(b->result, "trials");
	return bench_settle(b);
}

static void find_new_errors(struct bench *b)
{
	struct error earlier = {};
	json_object *port;

	/* The caller may be on its way out with a failure. */
	error_keep(&earlier, ERR_FAILED);
	res_for_each(port, b->result, "inspection.ports") {
		json_object *reply = NULL;

		bench_ask(b, port_i, SITE_INSPECT, NULL, &reply);
		judge_new_errors(port, res_get(reply, "port"));
		json_object_put(reply);
	}
	error_resume(&earlier);
}

void bench_close(struct bench *b)
{
	find_new_errors(b);
	hosts_close(&b->hosts);
	for (size_t i = 0; i < ARRAY_SIZE(b->end); i++)
		json_object_put(b->end[i].port);
}
