// SPDX-License-Identifier: GPL-2.0
#include "render/output.h"
#include "render/validate.h"
#include "study/rfc2544.h"
#include "study/validate.h"

const char *const validation_tests[] = { "throughput",	 "integrity",
					 "latency",	 "loss",
					 "back-to-back", "both-ways",
					 "queues",	 NULL };

#define EACH_WAY (1 << WAY_FORWARD | 1 << WAY_REVERSE)

static const struct {
	rfc2544_test_fn *run;
	unsigned int ways;
	bool always, first_size_only;
} tests[VALIDATION_TESTS] = {
	[TEST_THROUGHPUT] = { rfc2544_throughput, EACH_WAY, .always = true },
	[TEST_INTEGRITY] = { rfc2544_integrity, EACH_WAY, .always = true },
	[TEST_LATENCY] = { rfc2544_latency, EACH_WAY },
	[TEST_LOSS] = { rfc2544_loss, EACH_WAY },
	[TEST_BACK_TO_BACK] = { rfc2544_back_to_back, EACH_WAY },
	[TEST_BOTH_WAYS] = { rfc2544_both_ways, 1 << WAY_BOTH },
	[TEST_QUEUES] = { rfc2544_queues, 1 << WAY_FORWARD,
			  .first_size_only = true },
};

struct step {
	u32 size;
	enum way_id way;
	enum validation_test test;
};

bool validation_has(const struct validation *v, enum validation_test test)
{
	return tests[test].always || !v->tests || v->tests >> test & 1;
}

/* The MTU is never changed, so it decides which sizes can be tried. */
static int choose_sizes(struct sizes *sizes, const struct bench *b)
{
	u64 longest = bench_longest(b);

	if (sizes->n) {
		for (unsigned int i = 0; i < sizes->n; i++)
			if (sizes->part[i].first > longest)
				return refuse(
					"--size %u is too long for the ports' MTU of %llu, which allows %llu",
					sizes->part[i].first, bench_mtu(b),
					longest);
		return 0;
	}
	parse_sizes(STANDARD_SIZES, sizes);
	while (sizes->n > 1 && sizes->part[sizes->n - 1].first > longest)
		sizes->n--;
	if (longest > sizes->part[sizes->n - 1].first)
		sizes->part[sizes->n++].first = longest;
	return 0;
}

static void set_method(struct rfc2544 *r, const struct validation *v,
		       json_object *result)
{
	json_object *method = res_object(result, "method");

	r->goal.max_loss = v->max_loss;
	r->goal.search_ns = v->full ? MAX(v->time_ns, 2 * NSEC_PER_SEC) :
				      v->time_ns;
	r->goal.final_ns = v->full ? MAX(v->time_ns, 60 * NSEC_PER_SEC) :
				     v->time_ns;
	r->latency_ns = v->full ? 120 * NSEC_PER_SEC : 0;
	r->latency_repeats = v->full ? 20 : 1;
	r->burst_repeats = v->full ? 50 : 1;
	r->bench.rest_ns = v->full ? 5 * NSEC_PER_SEC : 0;
	r->bench.job.wait_ns = v->full ? 2 * NSEC_PER_SEC : 200 * NSEC_PER_MSEC;
	r->bench.job.learn_ns = v->full ? 2 * NSEC_PER_SEC : 0;

	res_set_bool(method, "shortened", !v->full);
	res_set_num(method, "trial_seconds",
		    (double)r->goal.final_ns / NSEC_PER_SEC);
	res_set_num(method, "max_loss_percent", v->max_loss);
	res_set_str(
		method, "latency",
		"software-timed, from before the sender's driver to after the receiver's; RFC 1242's store-and-forward latency, plus both hosts and one frame time");
}

static void set_traffic(struct bench *b, const struct validation *v)
{
	b->engine = v->engine;
	b->proto = v->proto;
	b->cpus = v->cpus;
	if (v->no_xdp)
		return;
	b->job.xdp_recv = XDP_RECV_TRY;
	output_note(
		"counting in XDP where the driver has it, which resets the receiving ports; --no-xdp-recv avoids that");
}

static void warn_of_pause(json_object *result)
{
	json_object *port;
	bool on = false;

	res_for_each(port, result, "inspection.ports")
		on |= res_true(port, "pause.rx") || res_true(port, "pause.tx");
	res_set_bool(res_get(result, "method"), "pause", on);
	if (on)
		res_warn(
			result,
			"pause frames are on, so a receiver or a hop that cannot keep up slows "
			"the sender and loses nothing: the loss table then shows a rate that was not "
			"offered. To see loss instead, on both ports: " PAUSE_OFF,
			"PORT");
}

static void show_progress(const struct step *step, size_t done, size_t steps,
			  u64 began)
{
	double seconds = (double)(now_ns() - began) / NSEC_PER_SEC;
	json_object *interval = res_new();

	res_set_str(interval, "test", validation_tests[step->test]);
	res_set_str(interval, "direction", way_name(step->way));
	res_set_u64(interval, "size", step->size);
	res_set_u64(interval, "step", done + 1);
	res_set_u64(interval, "steps", steps);
	res_set_num(interval, "seconds_left",
		    ratio(seconds * (double)(steps - done), (double)done));
	output_interval(interval, (double)done / (double)steps,
			render_validate_progress);
}

/* Size by size, so that the time taken so far is a fair guide to the rest. */
static size_t plan_steps(struct step *steps, const struct validation *v,
			 const struct sizes *sizes, bool one_way)
{
	size_t n = 0;

	for (size_t i = 0; i < sizes->n; i++)
		for (enum way_id way = 0; way < (one_way ? WAY_REVERSE : WAYS);
		     way++)
			for (size_t test = 0; test < ARRAY_SIZE(tests); test++)
				if (validation_has(v, test) &&
				    tests[test].ways >> way & 1 &&
				    !(i && tests[test].first_size_only))
					steps[n++] = (struct step){
						sizes->part[i].first, way, test
					};
	return n;
}

static int run_tests(struct rfc2544 *r, const struct validation *v,
		     const struct sizes *sizes)
{
	struct step steps[SIZES_MAX * WAYS * VALIDATION_TESTS];
	size_t n = plan_steps(steps, v, sizes, r->bench.one_way);
	u64 began = now_ns();
	int err = 0;

	for (size_t i = 0; !err && i < n; i++) {
		struct series series = { &r->bench, steps[i].way,
					 steps[i].size };

		show_progress(&steps[i], i, n, began);
		err = tests[steps[i].test].run(r, &series);
	}
	return err;
}

static int validate(struct rfc2544 *r, const struct validation *v,
		    json_object *result)
{
	struct sizes sizes = v->sizes;
	int err;

	if (r->bench.one_way && v->needs_both_ways)
		return refuse(
			"the both-ways test and --min-duplex need a way back: two ports, and no --one-way");
	err = choose_sizes(&sizes, &r->bench);
	if (err)
		return err;
	set_method(r, v, result);
	set_traffic(&r->bench, v);
	res_array(result, "throughput");
	err = bench_begin(&r->bench, &v->cable);
	if (err)
		return err;
	warn_of_pause(result);
	return run_tests(r, v, &sizes);
}

int study_validate(const struct validation *v, json_object *result)
{
	struct rfc2544 r = {};
	int err = bench_open(&r.bench, &v->cable, result);

	if (!err)
		err = validate(&r, v, result);
	bench_close(&r.bench);
	return err;
}
