// SPDX-License-Identifier: GPL-2.0
/* What a PASS promises, on thousands of simulated devices that are drawn from seeds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/marks/marks.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "simulator.h"

#define FAULTY_DEVICES 2000
#define DEVICES 200
/* A trial that begins or ends in a burst may lose only these, which are errors like any. */
#define STRAYS 3

/* One device, and how it is tested. */
static struct {
	u64 seed, draws;
	struct simulation sim;
	struct validate_options options;
	struct marks marks;
	const char *sizes;
} d;

static double between(double low, double high)
{
	return low + (high - low) *
			     (double)(wr_random(~d.seed, d.draws++) >> 11) /
			     0x1p53;
}

static double log_between(double low, double high)
{
	return exp(between(log(low), log(high)));
}

static unsigned int pick(unsigned int n)
{
	return (unsigned int)between(0, n);
}

/* A sound device. A mark of 1% leaves the outcome to the faults. */
static void draw_test(u64 seed)
{
	static const char *const sizes[] = { "1518", "512", "64,1518" };

	memset(&d, 0, sizeof(d));
	d.seed = seed;
	d.sim.seed = seed;
	d.sim.link_bps = pick(2) ? 100e6 : 1e9;
	d.sim.cpus = 4;
	d.sizes = sizes[pick(ARRAY_SIZE(sizes))];
	d.marks = (struct marks){ NAN, { 1, { { 0, { RATE_PERCENT, 1 } } } } };
	d.options.marks = &d.marks;
	d.options.time_ns = pick(2) ? NSEC_PER_SEC : NSEC_PER_SEC / 10;
	d.options.tests = pick(4) ? 1 << (TEST_LATENCY + pick(5)) : 0;
	d.options.link.one_way = !pick(5);
}

static struct result *validate(void)
{
	return simulate_validate(&d.sim, d.sizes, &d.options);
}

static struct simulated_way *any_way(void)
{
	return &d.sim.way[d.options.link.one_way ? 0 : pick(2)];
}

static void draw_fault(struct simulated_way *way, struct fault *f)
{
	double length = 40 * (double)d.options.time_ns / NSEC_PER_SEC;

	*f = (struct fault){ pick(HARMS), log_between(1e-8, 1e-1) };
	switch (pick(4)) {
	case 0:
		f->burst = round(log_between(5, 500));
		f->share = log_between(1e-8, 1e-4);
		break;
	case 1:
		f->share = pick(2) ? 1 : f->share;
		f->window = log_between(0.002, 0.5);
		f->period = pick(2) ? log_between(1, 2 * length) : 0;
		f->from = between(0, length);
		break;
	case 2:
		f->from = between(0, length);
	}
	switch (pick(10)) {
	case 0:
		f->only_zeros = true;
		break;
	case 1:
		f->only_one_flow = true;
		f->share = 1;
		break;
	case 2:
		f->only_last_queue = true;
		f->share = pick(2) ? 1 : f->share;
		break;
	case 3:
		f->only_duplex = true;
		break;
	case 4:
		f->only_hot = true;
		way->heat_seconds = between(0.1, 0.5) * length;
	}
}

static const struct search_row *claim(const struct result *r, enum way way,
				      double size)
{
	const struct search_row *row;

	for (size_t i = 0; (row = search_row(&r->validate, way, i)); i++)
		if (row->size == size)
			return row;
	row = &r->validate.error_test.search;
	return row->direction == way && row->size == size ? row : NULL;
}

/* The error test speaks for each way alone too, unless it was well below that way's rate. */
static bool is_claimed(const struct result *r, const struct suffered *s,
		       enum way from, const struct run *trial)
{
	const struct search_row *row = claim(r, s->way, s->size);
	const struct search_row *own = claim(r, from, s->size);

	return (row && s->pps <= row_pps(row)) ||
	       (trial->of_error_test && s->pps <= row_pps(own) * 1.0001 &&
		s->pps >= 0.95 * row_pps(own));
}

static void expect_clean_record(const struct result *r)
{
	for (unsigned int i = 0; i < sim.trials; i++) {
		const struct suffered *s = &sim.suffered[i];

		if (s->frames[HARM_CORRUPT] || s->frames[HARM_DUPLICATE])
			fail_msg("seed %llu passed, and trial %u was damaged",
				 d.seed, i);
		for (enum way from = 0; from < WAY_BOTH; from++)
			if (s->in_bursts[from] > STRAYS &&
			    is_claimed(r, s, from,
				       array_at(r->validate.trials, i)))
				fail_msg(
					"seed %llu passed, and trial %u lost %g frames in bursts",
					d.seed, i, s->in_bursts[from]);
	}
}

static void no_pass_stands_above_a_fault(void **state)
{
	unsigned int outcomes[OUTCOME_FAIL + 1] = {};

	for (u64 seed = 1; seed <= FAULTY_DEVICES; seed++) {
		struct result *r;

		draw_test(seed);
		for (unsigned int i = 0, n = 1 + !pick(4); i < n; i++) {
			struct simulated_way *way = any_way();

			draw_fault(way, &way->fault[i]);
		}
		if (!pick(5))
			any_way()->hop_share = between(0.2, 1);
		r = validate();
		outcomes[r->outcome]++;
		if (r->outcome == OUTCOME_PASS)
			expect_clean_record(r);
		record_free(r);
	}
	print_message("# %u passed, %u inconclusive, %u failed\n",
		      outcomes[OUTCOME_PASS], outcomes[OUTCOME_INCONCLUSIVE],
		      outcomes[OUTCOME_FAIL]);
	/* Weak and late faults must leave many devices unhurt, or that shows little. */
	assert_in_range(outcomes[OUTCOME_PASS], FAULTY_DEVICES / 10,
			FAULTY_DEVICES * 2 / 3);
}

/* Validates a device with independent errors, at @times the goal that it is held to. */
static struct result *validate_errors(u64 seed, double times, double *ber)
{
	draw_test(seed);
	d.marks.ber = 30 / d.sim.link_bps / log_between(10, 300);
	*ber = times * d.marks.ber;
	any_way()->fault[0] = (struct fault){ pick(2) ? HARM_CRC : HARM_LOSS,
					      *ber, .per_bit = true };
	return validate();
}

/* The least count of @n that a chance of @percent gives, but for once in a thousand. */
static double least_of(double n, double percent)
{
	return n * percent / 100 -
	       3.1 * sqrt(n * percent * (100 - percent)) / 100;
}

static void the_bound_holds_as_often_as_it_says(void **state)
{
	static const double times[] = { 0.3, 1.001, 1.5, 3, 10 };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		unsigned int held = 0, passed = 0;
		double stated = 0, ber;

		for (u64 seed = 1; seed <= DEVICES; seed++) {
			struct result *r = validate_errors(seed + DEVICES * i,
							   times[i], &ber);
			const struct error_test *test = &r->validate.error_test;

			held += ber < fmax(test->way[0].ber_below,
					   test->way[1].ber_below);
			passed += r->outcome == OUTCOME_PASS;
			stated += test->confidence_percent / DEVICES;
			record_free(r);
		}
		print_message(
			"# at %g times the goal, %u of %u passed; the bound held for %u, and states %.1f%%\n",
			times[i], passed, DEVICES, held, stated);
		assert_true(held >= least_of(DEVICES, stated));
		if (times[i] > 1)
			assert_true(DEVICES - passed >=
				    least_of(DEVICES, stated));
	}
}

static void a_tenth_of_the_goal_passes(void **state)
{
	unsigned int passed = 0;
	double ber;

	for (u64 seed = 1; seed <= DEVICES; seed++) {
		struct result *r = validate_errors(seed, 0.1, &ber);

		passed += r->outcome == OUTCOME_PASS;
		assert_int_not_equal(r->outcome, OUTCOME_FAIL);
		record_free(r);
	}
	print_message("# %u of %u passed\n", passed, DEVICES);
	assert_true(passed >= 0.95 * DEVICES);
}

/* Each way's throughput must be within these shares of the line. */
static void expect_overload(const struct simulated_way *way, double low,
			    double high)
{
	struct result *r = validate();
	enum way from = (enum way)(way - d.sim.way);
	const struct search_row *row;

	if (r->outcome == OUTCOME_FAIL)
		fail_msg("seed %llu: %s", d.seed, r->error.message);
	for (size_t i = 0; (row = search_row(&r->validate, from, i)); i++)
		if (!(row->percent >= 100 * low && row->percent <= 100 * high))
			fail_msg("seed %llu has %g%% at %g bytes, not %g to %g",
				 d.seed, row->percent, row->size, 100 * low,
				 100 * high);
	record_free(r);
}

static void a_wandering_router_gets_a_lower_throughput(void **state)
{
	for (u64 seed = 1; seed <= DEVICES; seed++) {
		struct simulated_way *way;

		draw_test(seed);
		way = any_way();
		way->hop_share = between(0.2, 0.95);
		way->hop_wander = 0.03;
		way->hop_buffer = round(log_between(4, 64));
		expect_overload(way, 0.9 * way->hop_share,
				1.03 * way->hop_share);
	}
}

static void a_bucket_or_heat_gives_the_rate_that_lasts(void **state)
{
	for (u64 seed = 1; seed <= DEVICES; seed++) {
		double share, seconds;
		struct simulated_way *way;

		draw_test(seed);
		d.sizes = "1518";
		way = any_way();
		share = between(0.2, 0.9);
		seconds = between(2, 20) * (double)d.options.time_ns /
			  NSEC_PER_SEC;
		if (pick(2)) {
			way->hop_share = share;
			way->hop_bucket = (1 - share) * seconds *
					  wire_pps(d.sim.link_bps, 1518);
		} else {
			way->heat_seconds = seconds;
			way->heat_share = share;
			way->heat_drops = pick(2);
		}
		expect_overload(way, 0.97 * share, 1.01 * share);
	}
}

static void loss_that_is_allowed_passes(void **state)
{
	for (u64 seed = 1; seed <= DEVICES; seed++) {
		struct result *r;

		draw_test(seed);
		d.options.tests = 1 << TEST_BACK_TO_BACK;
		d.options.aims = (struct aims){ 1, { 10 } };
		d.marks.min_throughput.at->rate.value = 99;
		any_way()->loss = between(0.01, 0.05);
		r = validate();
		if (r->outcome != OUTCOME_PASS)
			fail_msg("seed %llu: %s", seed, r->error.message);
		record_free(r);
	}
}

static void a_stalling_host_fails_no_sound_device(void **state)
{
	for (u64 seed = 1; seed <= DEVICES; seed++) {
		struct result *r;

		draw_test(seed);
		d.marks.min_throughput.at->rate.value = pick(2) ? 99 : 50;
		d.sim.stalls = log_between(0.05, 10);
		d.sim.stall_seconds = log_between(0.001, 0.05);
		r = validate();
		if (r->outcome == OUTCOME_FAIL)
			fail_msg("seed %llu: %s", seed, r->error.message);
		/* A host that keeps a share of any rate must not be asked for ever less. */
		if (!(r->validate.error_test.pps >
		      wire_pps(d.sim.link_bps, r->validate.error_test.size) /
			      20))
			fail_msg("seed %llu ends at %g pps", seed,
				 r->validate.error_test.pps);
		record_free(r);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_pass_stands_above_a_fault),
		cmocka_unit_test(the_bound_holds_as_often_as_it_says),
		cmocka_unit_test(a_tenth_of_the_goal_passes),
		cmocka_unit_test(a_wandering_router_gets_a_lower_throughput),
		cmocka_unit_test(a_bucket_or_heat_gives_the_rate_that_lasts),
		cmocka_unit_test(loss_that_is_allowed_passes),
		cmocka_unit_test(a_stalling_host_fails_no_sound_device),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
