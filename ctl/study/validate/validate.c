// SPDX-License-Identifier: GPL-2.0
/* What validate measures: each test, at each size and in each direction. */
#include "study/validate/rfc2544.h"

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

struct planned_step {
	double size;
	enum way way;
	enum validation_test test;
};

bool validation_has(const struct validate_options *v, enum validation_test test)
{
	return tests[test].always || !v->tests || v->tests >> test & 1;
}

/* A plain list has a row for each size, and any other mix one row. */
static bool is_mixed(const struct study *study)
{
	const struct sizes *sizes = &study->sizes;

	return sizes_differ(sizes) && (strpbrk(sizes->text, ":-") ||
				       !strcasecmp(sizes->text, "imix") ||
				       study->contents.random >> VARY_SIZE & 1);
}

/* The MTU is never changed, so it decides which sizes can be tried. */
static size_t choose_sizes(double *rows, const struct study *study)
{
	struct sizes sizes = study->sizes;
	size_t n = 0;

	if (is_mixed(study)) {
		rows[n++] = sizes_mean(&sizes);
		return n;
	}
	if (!study->sizes.n) {
		parse_sizes(STANDARD_SIZES, &sizes);
		sizes.part[sizes.n++].first = study->longest;
	}
	for (unsigned int i = 0; i < sizes.n; i++) {
		u32 size = MIN(MAX(sizes.part[i].first, study->shortest),
			       study->longest);

		if (study->sizes.n || !n || size > rows[n - 1])
			rows[n++] = size;
	}
	return n;
}

void rfc2544_set_method(struct rfc2544 *r, const struct validate_options *v)
{
	struct method *method = &r->result->method;

	r->aims = v->aims;
	r->aims.n = MAX(v->aims.n, 1);
	r->aims.strict = v->full;
	r->aims.trial_ns = MAX(v->time_ns, v->full ? 2 * NSEC_PER_SEC : 0);
	r->aims.final_ns = MAX(v->time_ns, v->full ? 60 * NSEC_PER_SEC : 0);
	r->latency_ns = v->full ? 120 * NSEC_PER_SEC : 0;
	r->latency_repeats = v->full ? 20 : 1;
	r->burst_repeats = v->full ? REPEATS_MAX : 1;
	/* RFC 9004 asks for 2 s, which the rest after every full trial covers. */
	r->burst_rest_ns = v->full ? 0 : MIN(v->time_ns, 2 * NSEC_PER_SEC);
	r->study.rest_ns = v->full ? 5 * NSEC_PER_SEC : 0;
	r->study.wait_ns = v->full ? 2 * NSEC_PER_SEC : 200 * NSEC_PER_MSEC;
	r->study.learn_ns = v->full ? 2 * NSEC_PER_SEC : 0;

	set_text(&method->device, v->device);
	method->shortened = !v->full;
	method->trial_seconds = (double)r->aims.final_ns / NSEC_PER_SEC;
	method->max_loss_percent = r->aims.max_loss[0];
	method->exceed_percent = v->full ? 0 : EXCEED_PERCENT;
	set_text(
		&method->left_out,
		"modifiers, random addresses, recovery and reset (RFC 2544, sections 11, 12, 26.5 and 26.6)");
	set_text(
		&method->latency,
		!link_is_local(&r->study.link) ?
			"a round trip, since two hosts share no clock: software-timed STAMP probes "
			"beside the load, less the time that the far end held them" :
			"software-timed, from before the sender's driver to after the receiver's; RFC 1242's store-and-forward latency, plus both hosts and two frame times");
}

static void warn_of_pause(struct rfc2544 *r)
{
	bool on = false;

	for_each(port, r->result->inspection.ports)
		on |= port->pause.rx.yes || port->pause.tx.yes;
	r->result->method.pause = maybe(on);
	if (on)
		line_add(
			&r->study.whole->warnings,
			"pause frames are on, so an overload slows the sender, and the loss by rate is "
			"understated. To see it, on both ports: " PAUSE_OFF,
			"PORT");
}

static void show_progress(const struct study *study,
			  const struct planned_step *next, double done,
			  double steps, u64 began)
{
	double seconds = (double)(now_ns() - began) / NSEC_PER_SEC;
	DEFINE_LOCAL(step, step);

	set_text(&step.test, validation_tests[next->test]);
	step.direction = next->way;
	step.size = next->size;
	step.step = done + 1;
	step.steps = steps;
	step.seconds_left = ratio(seconds * (steps - done), done);
	study->observer->progress(&step, done / steps);
}

/* Size by size, so that the time taken so far is a fair guide to the rest. */
static size_t plan_steps(struct planned_step *steps,
			 const struct validate_options *v,
			 const struct study *study)
{
	double sizes[SIZES_MAX];
	size_t n = 0, nr_sizes = choose_sizes(sizes, study);

	for (size_t i = 0; i < nr_sizes; i++)
		for (enum way way = 0;
		     way < (study->one_way ? WAY_REVERSE : WAYS); way++)
			for (size_t test = 0; test < ARRAY_SIZE(tests); test++)
				if (validation_has(v, test) &&
				    tests[test].ways >> way & 1 &&
				    !(i && tests[test].first_size_only))
					steps[n++] = (struct planned_step){
						sizes[i], way, test
					};
	return n;
}

int rfc2544_run(struct rfc2544 *r, const struct validate_options *v)
{
	struct planned_step steps[SIZES_MAX * WAYS * VALIDATION_TESTS];
	size_t n = plan_steps(steps, v, &r->study);
	u64 began = now_ns();
	int err = 0;

	r->options = v;
	r->mixed = is_mixed(&r->study);
	for (size_t i = 0; !err && i < n; i++) {
		struct series series = { &r->study, steps[i].way, steps[i].size,
					 r->mixed };

		show_progress(&r->study, &steps[i], (double)i, (double)n,
			      began);
		err = tests[steps[i].test].run(r, &series);
		observer_draft(r->study.observer);
	}
	if (!err)
		err = rfc2544_error_test(r);
	return err ? err : rfc2544_senders_alone(r);
}

static int check_ways(const struct validate_options *v, bool one_way)
{
	if (one_way && v->needs_both_ways)
		return refuse(
			"the both-ways test and --min-duplex need a way back: two ports, and no --one-way");
	return 0;
}

/* A mark for a size that is never tried would pass in silence. */
static int check_floors(const struct floors *floors, const char *option,
			const struct study *study)
{
	double sizes[SIZES_MAX];
	size_t n = choose_sizes(sizes, study);

	for (const struct floor *f = floors->at; f < floors->at + floors->n;
	     f++) {
		bool tried = !f->size;

		for (size_t i = 0; !is_mixed(study) && i < n; i++)
			tried |= sizes[i] == (double)f->size;
		if (!tried)
			return refuse(
				"--%s has a rate for %llu bytes, which is not among the sizes; these frames can have %u to %u, so list it in --size or leave it out",
				option, f->size, study->shortest,
				study->longest);
	}
	return 0;
}

static int validate(struct rfc2544 *r, const struct validate_options *v)
{
	int err;

	if (check_ways(v, r->study.one_way) ||
	    check_floors(&v->marks->min_throughput, "min-throughput",
			 &r->study) ||
	    check_floors(&v->marks->min_duplex, "min-duplex", &r->study))
		return ERR_REFUSED;
	rfc2544_set_method(r, v);
	if (link_is_local(&r->study.link))
		r->study.cpus[FAR] = v->cpus;
	r->result->way[WAY_FORWARD].throughput.known = true;
	err = study_begin(&r->study);
	if (!err) {
		warn_of_pause(r);
		err = rfc2544_run(r, v);
	}
	return study_end(&r->study, err);
}

int study_validate(const struct validate_options *v,
		   const struct observer *observer, struct result *result)
{
	bool xdp = !v->no_xdp && !v->direct_recv;
	struct rfc2544 r = {
		.study.asker = FOR_VALIDATE,
		.study.contents = v->contents,
		.study.engine = v->engine,
		.study.cpus[NEAR] = v->cpus,
		.study.job.xdp_recv = xdp ? XDP_RECV_TRY : XDP_RECV_OFF,
		.study.job.direct_recv = v->direct_recv,
		.study.observer = observer,
		.study.log = &result->validate.log,
		.study.whole = &result->run,
		.result = &result->validate,
	};
	int err = check_ways(v, v->link.one_way);

	if (!err)
		err = study_open(&r.study, &v->link) ?: validate(&r, v);
	link_free(&r.study.link);
	result->run.measured = !err;
	return err;
}
