// SPDX-License-Identifier: GPL-2.0
/* One trial of a study: its frames, its workers, and what it showed. */
#include "cli/interrupt.h"
#include "study/bench.h"
#include "traffic/traffic.h"

/*
 * Most adapters pick a queue for UDP by its addresses alone, under a key that is
 * new at each boot. So many of them leave no queue out, whatever the key.
 */
static const struct {
	const char *one, *many;
} addresses[] = {
	[WAY_FORWARD] = { "198.18.0.1", SPREAD_SOURCES },
	[WAY_REVERSE] = { "198.19.0.1", "198.19.16.0/20" },
};

/* That of RFC 2544's own frames. Some switches drop UDP whose ports are equal. */
#define SOURCE_PORT "49184"
/* For where the payload cannot change from frame to frame. */
#define FIXED_PAYLOAD "c35aa53c0ff0e11e2dd24bb487786996"

static json_object *sender_in(json_object *trial, enum way_id from)
{
	if (res_is(trial, "direction", way_name(WAY_BOTH)))
		return res_at(trial, "ports", from);
	return res_at(trial, "ports", 0);
}

/* The first trial of the series that had this many workers, if there is one. */
static json_object *placed_like(const struct series *s, unsigned int workers)
{
	json_object *trial;

	res_for_each(trial, s->bench->trials, "")
		if (res_is(trial, "direction", way_name(s->way)) &&
		    res_num(res_at(trial, "ports", 0), "tx.size_bytes") ==
			    s->size &&
		    MAX(res_len(sender_in(trial, WAY_FORWARD), "workers"),
			res_len(sender_in(trial, WAY_REVERSE), "workers")) ==
			    workers)
			return trial;
	return NULL;
}

static void copy_list(json_object *spec, const char *option, json_object *port,
		      const char *key)
{
	json_object *w;

	res_for_each(w, port, "workers")
		res_set_fmt(spec, option, "%s%s%llu",
			    w_i ? res_str(spec, option) : "", w_i ? "," : "",
			    res_u64(w, key));
}

/* A lower rate would get fewer workers, or other CPUs, and so measure those. */
static void place(json_object *spec, const struct series *s, enum way_id from,
		  unsigned int workers)
{
	json_object *like = placed_like(s, workers);

	if (like) {
		copy_list(spec, "cpus", sender_in(like, from), "cpu");
		copy_list(spec, "queues", sender_in(like, from), "queue");
	} else if (workers) {
		res_set_fmt(spec, "queues", "0-%u", workers - 1);
	} else if (s->bench->cpus && !*s->bench->end[from].at.host) {
		res_set_str(spec, "cpus", s->bench->cpus);
	}
}

static void make_path(struct path *path, const struct series *s,
		      const struct trial *t, enum way_id from)
{
	const struct bench *b = s->bench;
	/* Offloaded frames all share one template. */
	bool offload = b->engine == WIRERATE_ENGINE_OFFLOAD;
	bool alike = offload && !s->check_all;
	json_object *spec;

	path->from = b->end[from].at;
	path->to = b->end[!from].at;
	path->specs = must(json_object_new_array());
	spec = res_object(path->specs, NULL);
	if (alike || !offload)
		res_set_str(spec, "engine", module_engines[b->engine]);
	res_set_str(spec, "proto", traffic_protocols[b->proto]);
	res_set_str(spec, "src",
		    alike ? addresses[from].one : addresses[from].many);
	res_set_str(spec, "dst", addresses[!from].one);
	res_set_str(spec, "src-port", SOURCE_PORT);
	res_set_str(spec, "payload",
		    !alike && res_true(b->end[from].port, "random_payload") ?
			    "random" :
			    FIXED_PAYLOAD);
	if (s->size)
		res_set_fmt(spec, "size", "%u", s->size);
	if (isnan(t->pps))
		res_set_fmt(spec, "rate", "%g%%", LINE_PERCENT);
	else
		res_set_fmt(spec, "rate", "%.3fpps", t->pps);
	if (t->count)
		res_set_fmt(spec, "count", "%llu", t->count);
	place(spec, s, from, t->workers);
}

int series_run(const struct series *s, const struct trial *t,
	       json_object *result)
{
	struct job *job = &s->bench->job;
	int err;

	for (enum way_id from = WAY_FORWARD; from <= WAY_REVERSE; from++)
		if (s->way == from || s->way == WAY_BOTH)
			make_path(&job->path[job->nr_paths++], s, t, from);
	job->time_ns = t->time_ns ?: FOREVER;
	job->check_all = s->check_all;
	res_set_str(result, "direction", way_name(s->way));
	err = s->bench->run(job, &s->bench->hosts, result);
	job_free(job);
	judge_raw(result);
	return err;
}

/* Unlike fmax(), these keep an unknown. */
static double higher(double a, double b)
{
	return isnan(a) || a > b ? a : b;
}

static double lower(double a, double b)
{
	return isnan(a) || a < b ? a : b;
}

static void take_port(struct trial_result *r, json_object *port)
{
	double sent = res_num(port, "tx.pps");
	double asked = res_num(res_at(port, "streams", 0), "asked.pps");

	r->offered_percent = lower(r->offered_percent, 100 * sent / asked);
	r->sent_pps = higher(r->sent_pps, sent);
	r->arrived_pps = lower(r->arrived_pps, arrived_pps(port));
	r->lost_percent =
		higher(r->lost_percent, res_num(port, "rx.lost_percent"));
	r->late |= delay_grew(port);
	r->sender_busy |= sender_is_busy(port);
	r->workers = MAX(r->workers, res_len(port, "workers"));
}

int series_trial(struct series *s, const struct trial *t,
		 struct trial_result *r)
{
	json_object *result = res_new(), *port;
	struct bench *b = s->bench;
	int err = series_run(s, t, result);

	res_take_warnings(b->result, result);
	if (err) {
		json_object_put(result);
		/* Frames have been sent, so it is too late to refuse. */
		return res_len(b->trials, "") ? ERR_FAILED : err;
	}
	*r = (struct trial_result){ .id = (int)res_len(b->trials, ""),
				    .offered_percent = INFINITY,
				    .arrived_pps = INFINITY };
	res_for_each(port, result, "ports")
		take_port(r, port);
	res_set(b->trials, NULL, result);
	if (!interrupted())
		wait_until(now_ns() + b->rest_ns, -1);
	return 0;
}

static int device_trial(void *series, const struct trial *t,
			struct trial_result *r)
{
	return series_trial(series, t, r);
}

/* The senders of one host share its CPUs. */
static unsigned int max_workers(const struct series *s, enum way_id from)
{
	const struct bench *b = s->bench;
	bool shared = s->way == WAY_BOTH && !*b->end[WAY_REVERSE].at.host;
	double cpus = res_num(b->end[from].port, "cpus");

	if (isnan(cpus))
		cpus = res_num(res_at(b->result, "inspection.ports", from),
			       "host.cpus");
	return (unsigned int)fmin(res_num(b->end[from].port, "tx_queues"),
				  cpus / (1 + shared));
}

struct device series_device(struct series *s)
{
	struct device device = {
		.trial = device_trial,
		.arg = s,
		.line_pps = wire_pps(s->bench->job.link_bps, s->size),
		.max_workers = WIRERATE_MAX_STREAMS / 2,
	};

	for (enum way_id from = WAY_FORWARD; from <= WAY_REVERSE; from++)
		if (s->way == from || s->way == WAY_BOTH)
			device.max_workers =
				MIN(device.max_workers, max_workers(s, from));
	return device;
}

json_object *bench_port(const struct bench *b, int id, size_t port)
{
	return id == NO_TRIAL ?
		       NULL :
		       res_at(res_at(b->trials, "", id), "ports", port);
}

static bool is_decided(const struct bench *b, json_object *port)
{
	json_object *scratch = res_new();
	enum limit limit =
		verdict_limit(judge_hardware(scratch, b->trials, port));

	json_object_put(scratch);
	return limit != LIMIT_UNDETERMINED;
}

int series_probe(const struct series *s, int id, u64 time_ns)
{
	json_object *port = bench_port(s->bench, id, 0);
	struct trial t = { .pps = NAN, .time_ns = time_ns };
	double size = hardware_probe_size(port);
	struct series other = *s;
	struct trial_result r;
	int err = 0;

	if (!held_by_hardware(port))
		return 0;
	if (!isnan(size) && !is_decided(s->bench, port)) {
		other.size = (u32)size;
		err = series_trial(&other, &t, &r);
	}
	if (err || s->bench->one_way || is_decided(s->bench, port))
		return err;
	other.size = s->size;
	other.way = WAY_BOTH;
	return series_trial(&other, &t, &r);
}
