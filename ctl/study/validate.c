// SPDX-License-Identifier: GPL-2.0
#include "host/port.h"
#include "render/output.h"
#include "render/validate.h"
#include "study/rfc2544.h"
#include "study/validate.h"

const char *const validation_tests[] = { "throughput", "latency",
					 "loss",       "back-to-back",
					 "both-ways",  "queues",
					 NULL };

/* Each of these starts from the throughput at its size. */
static const struct {
	rfc2544_test_fn *run;
	enum {
		EVERY_SIZE,
		OUTER_SIZES,
		FIRST_SIZE
	} sizes;
} tests[VALIDATION_TESTS] = {
	[TEST_LATENCY] = { rfc2544_latency },
	[TEST_LOSS] = { rfc2544_loss },
	[TEST_BACK_TO_BACK] = { rfc2544_back_to_back },
	[TEST_BOTH_WAYS] = { rfc2544_both_ways, OUTER_SIZES },
	[TEST_QUEUES] = { rfc2544_queues, FIRST_SIZE },
};

bool validation_has(const struct validation *v, enum validation_test test)
{
	return test == TEST_THROUGHPUT || !v->tests || v->tests >> test & 1;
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
					sizes->part[i].first, b->mtu, longest);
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

	r->max_loss = v->max_loss;
	r->search_ns = v->full ? MAX(v->time_ns, 2 * NSEC_PER_SEC) : v->time_ns;
	r->final_ns = v->full ? MAX(v->time_ns, 60 * NSEC_PER_SEC) : v->time_ns;
	r->latency_ns = v->full ? 120 * NSEC_PER_SEC : 0;
	r->latency_repeats = v->full ? 20 : 1;
	r->burst_repeats = v->full ? 50 : 1;
	r->bench.rest_ns = v->full ? 5 * NSEC_PER_SEC : 0;
	r->bench.job.wait_ns = v->full ? 2 * NSEC_PER_SEC : 200 * NSEC_PER_MSEC;
	r->bench.job.learn_ns = v->full ? 2 * NSEC_PER_SEC : 0;

	res_set_bool(method, "shortened", !v->full);
	res_set_num(method, "trial_seconds",
		    (double)r->final_ns / NSEC_PER_SEC);
	res_set_num(method, "max_loss_percent", v->max_loss);
	res_set_str(
		method, "latency",
		"software-timed, from before the sender's driver to after the receiver's; RFC 1242's store-and-forward latency, plus both hosts and one frame time");
}

static void set_traffic(struct rfc2544 *r, const struct validation *v)
{
	json_object *spec = res_at(r->bench.job.path->specs, "", 0);
	cpu_set_t cpus;

	cpus_given(&cpus);
	r->max_queues = MIN(r->bench.tx_queues, (u64)CPU_COUNT(&cpus));
	res_set_str(spec, "engine", module_engines[v->engine]);
	res_set_str(spec, "proto", traffic_protocols[v->proto]);
	if (v->cpus)
		res_set_str(spec, "cpus", v->cpus);
	if (v->no_xdp)
		return;
	r->bench.job.xdp_recv = XDP_RECV_TRY;
	output_note(
		"counting in XDP where the driver has it, which resets the receiving ports; --no-xdp-recv avoids that");
}

static bool wanted(const struct validation *v, size_t test, size_t i,
		   size_t sizes)
{
	if (!validation_has(v, test))
		return false;
	return tests[test].sizes == EVERY_SIZE || !i ||
	       (tests[test].sizes == OUTER_SIZES && i == sizes - 1);
}

static void show_progress(size_t test, u32 size, size_t done, size_t steps,
			  u64 began)
{
	double seconds = (double)(now_ns() - began) / NSEC_PER_SEC;
	json_object *interval = res_new();

	res_set_str(interval, "test", validation_tests[test]);
	res_set_u64(interval, "size", size);
	res_set_u64(interval, "step", done + 1);
	res_set_u64(interval, "steps", steps);
	res_set_num(interval, "seconds_left",
		    ratio(seconds * (double)(steps - done), (double)done));
	output_interval(interval, (double)done / (double)steps,
			render_validate_progress);
}

static int run_test(struct rfc2544 *r, size_t test, const struct sizes *sizes,
		    size_t i)
{
	if (test == TEST_THROUGHPUT)
		return rfc2544_throughput(r, sizes->part[i].first);
	return tests[test].run(r, res_at(r->bench.result, "throughput", i));
}

/* Size by size, so that the time taken so far is a fair guide to the rest. */
static int run_tests(struct rfc2544 *r, const struct validation *v,
		     const struct sizes *sizes)
{
	size_t steps = 0, done = 0;
	u64 began = now_ns();
	int err = 0;

	for (size_t i = 0; i < sizes->n; i++)
		for (size_t test = 0; test < ARRAY_SIZE(tests); test++)
			steps += wanted(v, test, i, sizes->n);
	for (size_t i = 0; !err && i < sizes->n; i++) {
		for (size_t test = 0; !err && test < ARRAY_SIZE(tests);
		     test++) {
			if (!wanted(v, test, i, sizes->n))
				continue;
			show_progress(test, sizes->part[i].first, done++, steps,
				      began);
			err = run_test(r, test, sizes, i);
		}
	}
	return err;
}

int study_validate(const struct validation *v, json_object *result)
{
	struct sizes sizes = v->sizes;
	struct rfc2544 r = {};
	int err = bench_open(&r.bench, &v->cable, result);

	err = err ?: choose_sizes(&sizes, &r.bench);
	err = err ?: bench_begin(&r.bench, &v->cable);
	if (!err) {
		set_method(&r, v, result);
		set_traffic(&r, v);
		res_array(result, "throughput");
		err = run_tests(&r, v, &sizes);
	}
	bench_close(&r.bench);
	return err;
}
