// SPDX-License-Identifier: GPL-2.0
#include "cli/interrupt.h"
#include "judge/outcome.h"
#include "judge/verdict.h"
#include "study/bench.h"
#include "traffic/traffic.h"

/* What RFC 2544 allows between learning and a trial. */
#define SETTLE_NS (2 * NSEC_PER_SEC)

#define OPT_TYPE struct cable

const struct opt cable_opts[] = {
	OPT("to", "PORT", text, to,
	    "the other end of the cable: eth1 or [user@]host:eth1"),
	OPT("link", "RATE", bps, link_bps,
	    "the path's true speed, where a hop is slower than the port says"),
	OPT("rsh", "CMD", text, rsh,
	    "reach a far host with this instead of ssh"),
	OPT("force", NULL, flag, force,
	    "use even a port with the default route or your ssh connection"),
	{}
};

static int ask_end(struct bench *b, const struct target *end, enum site_op op,
		   json_object **reply)
{
	json_object *request;
	struct host *host;
	int err = host_find(&b->hosts, end->host, &host);

	if (err)
		return err;
	request = res_new();
	res_set_str(request, "dev", end->dev);
	res_set_bool(request, "force", b->job.force);
	return host_call(host, op, request, reply);
}

int bench_open(struct bench *b, const struct cable *cable, json_object *result)
{
	json_object *near = NULL, *far = NULL;
	struct path *path = b->job.path;
	int err;

	b->result = result;
	b->hosts.rsh = cable->rsh;
	b->job.force = cable->force;
	b->job.nr_paths = 1;
	b->job.quiet = true;
	path->specs = must(json_object_new_array());
	res_object(path->specs, NULL);
	if (!cable->to)
		return refuse(
			"give --to, the port at the other end of the cable");
	err = target_local(cable->dev, &path->from);
	err = err ?: target_parse(cable->to, &path->to);
	err = err ?: ask_end(b, &path->from, SITE_PORT, &near);
	err = err ?: ask_end(b, &path->to, SITE_PORT, &far);
	b->mtu = MIN(res_u64(near, "mtu"), res_u64(far, "mtu"));
	b->tx_queues = res_u64(near, "tx_queues");
	b->job.link_bps =
		fmin(res_num(near, "link_bps"), res_num(far, "link_bps"));
	if (cable->link_bps)
		b->job.link_bps = cable->link_bps;
	json_object_put(near);
	json_object_put(far);
	if (!err && isnan(b->job.link_bps))
		return refuse("%s does not know its speed; give it with --link",
			      cable->dev);
	return err;
}

u32 bench_longest(const struct bench *b)
{
	return MIN(b->mtu + HEADER_AND_FCS, FRAME_MAX);
}

static int inspect_ends(struct bench *b)
{
	const struct target ends[] = { b->job.path->from, b->job.path->to };
	json_object *ports;
	int err = 0;

	ports = res_array(res_object(b->result, "inspection"), "ports");
	for (size_t i = 0; !err && i < ARRAY_SIZE(ends); i++) {
		json_object *reply = NULL, *port;

		err = ask_end(b, &ends[i], SITE_INSPECT, &reply);
		port = res_get(reply, "port");
		if (!err && res_str(port, "dev"))
			judge_port(res_set(ports, NULL, json_object_get(port)));
		json_object_put(reply);
	}
	return err;
}

/*
 * The filters are set once for all the trials, and left to settle. A port may
 * drop frames just after its filter changes, which would count as loss.
 */
int bench_begin(struct bench *b, const struct cable *cable)
{
	int err = inspect_ends(b);

	err = err ?: ask_end(b, &b->job.path->from, SITE_LISTEN, NULL);
	err = err ?: ask_end(b, &b->job.path->to, SITE_LISTEN, NULL);
	if (err)
		return err;
	if (!interrupted())
		wait_until(now_ns() + SETTLE_NS, -1);
	res_set_str(b->result, "dev", cable->dev);
	res_set_str(b->result, "to", cable->to);
	res_set_num(b->result, "link_bps", b->job.link_bps);
	b->trials = res_array(b->result, "trials");
	return 0;
}

static void make_spec(const struct trial *t, json_object *spec)
{
	res_set_fmt(spec, "size", "%u", t->size);
	if (!isnan(t->pps))
		res_set_fmt(spec, "rate", "%.3fpps", t->pps);
	else
		res_set_str(spec, "rate", "100%");
	if (t->count)
		res_set_fmt(spec, "count", "%llu", t->count);
	if (t->queues) {
		res_set_fmt(spec, "queues", "0-%u", t->queues - 1);
		json_object_object_del(spec, "cpus");
	}
	/* Many flows let the receiver use all its queues. */
	if (!res_is(spec, "engine", "offload"))
		res_set_str(spec, "src-port", "1024-2047");
}

/* Every trial would repeat them. */
static void merge_warnings(json_object *result, json_object *trial)
{
	json_object *warning, *had;

	res_for_each(warning, trial, "warnings") {
		bool known = false;

		res_for_each(had, result, "warnings")
			known |= json_object_equal(had, warning);
		if (!known)
			res_warn(result, "%s", res_str(warning, ""));
	}
}

int bench_trial(struct bench *b, const struct trial *t, json_object **port)
{
	json_object *result = res_new(), *shared = b->job.path->specs;
	int err;

	b->job.path->specs = res_copy(shared);
	make_spec(t, res_at(b->job.path->specs, "", 0));
	b->job.time_ns = t->time_ns ?: FOREVER;
	b->job.duplex = t->duplex;
	err = job_run(&b->job, &b->hosts, result);
	json_object_put(b->job.path->specs);
	b->job.path->specs = shared;

	merge_warnings(b->result, result);
	/* Once a trial has passed frames, one that passes none is a finding. */
	if (!err && !res_len(b->trials, ""))
		err = outcome_of_arrivals(result);
	if (err) {
		json_object_put(result);
		return res_len(b->trials, "") ? ERR_FAILED : err;
	}
	judge_raw(result);
	*port = res_at(res_set(b->trials, NULL, result), "ports", 0);
	if (!interrupted())
		wait_until(now_ns() + b->rest_ns, -1);
	return 0;
}

int bench_probe(struct bench *b, json_object *port, u64 time_ns)
{
	struct trial t = { .pps = NAN, .time_ns = time_ns };
	double size = res_num(port, "tx.size_bytes"),
	       other = hardware_probe_size(port);
	json_object *scratch;
	bool decided;
	int err = 0;

	for (int step = 0; !err && step < 2 && held_by_hardware(port); step++) {
		scratch = res_new();
		decided = verdict_limit(
				  judge_hardware(scratch, b->trials, size)) !=
			  LIMIT_UNDETERMINED;
		json_object_put(scratch);
		if (decided)
			break;
		t.duplex = step;
		if (t.duplex || !isnan(other)) {
			t.size = (u32)(t.duplex ? size : other);
			err = bench_trial(b, &t, &scratch);
		}
	}
	return err;
}

void bench_close(struct bench *b)
{
	hosts_close(&b->hosts);
	job_free(&b->job);
}
