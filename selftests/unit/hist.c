// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#include <wirerate/hist.h>
#include <wirerate/rate.h>

#define SAMPLES 4000

static void small_values_are_exact(void **state)
{
	struct wr_hist h = {};

	assert_int_equal(wr_hist_quantile(&h, 500), 0);
	for (u64 ns = 50; ns > 0; ns--)
		wr_hist_add(&h, ns);
	assert_int_equal(h.min, 1);
	assert_int_equal(h.max, 50);
	assert_int_equal(h.sum, 1275);
	assert_int_equal(wr_hist_quantile(&h, 0), 1);
	assert_int_equal(wr_hist_quantile(&h, 500), 25);
	assert_int_equal(wr_hist_quantile(&h, 501), 26);
	assert_int_equal(wr_hist_quantile(&h, 1000), 50);
}

static void error_is_bounded(void **state)
{
	for (u64 ns = 1; ns < 63ULL << 29; ns += ns / 200 + 1) {
		struct wr_hist h = {};

		wr_hist_add(&h, 0);
		wr_hist_add(&h, ns);
		wr_hist_add(&h, 1ULL << 40);
		assert_in_range(wr_hist_quantile(&h, 500), ns - ns / 64,
				ns + ns / 64);
	}
}

static void quantiles_stay_within_the_samples(void **state)
{
	static const u64 values[] = { 0, 1024, 1055, 1ULL << 35, UINT64_MAX };

	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++) {
		struct wr_hist h = {};

		wr_hist_add(&h, values[i]);
		assert_int_equal(wr_hist_quantile(&h, 500), values[i]);
	}
}

static void merging_equals_adding(void **state)
{
	struct wr_hist part[3] = {}, merged = {}, whole = {};

	for (u64 i = 1; i < 1000; i++) {
		wr_hist_add(&part[i % 2], i * i * i);
		wr_hist_add(&whole, i * i * i);
	}
	for (int i = 0; i < 3; i++)
		wr_hist_merge(&merged, &part[i]);
	assert_memory_equal(&merged, &whole, sizeof(whole));
}

enum shape {
	STEADY,
	LATE_FIRST,
	FALLING,
	RISING,
	TWO_PATHS,
	SHAPES
};

static u64 sample(enum shape shape, u64 delay, u64 spread, u64 i)
{
	u64 noise = wr_random(delay + spread, i) % spread;

	switch (shape) {
	case LATE_FIRST:
		return delay + (i ? noise : 3000000000);
	case FALLING:
		return delay + spread * (SAMPLES - i) / SAMPLES;
	case RISING:
		return delay + spread * i / SAMPLES + noise / 8;
	case TWO_PATHS:
		return delay + (i % 3 ? 0 : spread) + noise / 100;
	default:
		return delay + noise;
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(u64 *)a > *(u64 *)b) - (*(u64 *)a < *(u64 *)b);
}

/* Against the sorted samples, which three queues share. */
static void expect_spread(enum shape shape, u64 delay, u64 spread)
{
	static const u32 permilles[] = { 500, 990, 999 };
	struct wr_hist queue[3] = {}, all = {};
	u64 ns[SAMPLES];

	for (u64 i = 0; i < SAMPLES; i++) {
		ns[i] = sample(shape, delay, spread, i);
		wr_hist_add(&queue[i % 3], ns[i]);
	}
	for (int i = 0; i < 3; i++)
		wr_hist_merge(&all, &queue[i]);
	qsort(ns, SAMPLES, sizeof(*ns), by_value);
	for (int i = 0; i < 3; i++) {
		s64 want = (s64)(ns[SAMPLES * permilles[i] / 1000 - 1] - ns[0]);
		s64 got = (s64)(wr_hist_quantile(&all, permilles[i]) - all.min);

		if (llabs(got - want) > 1000 && llabs(got - want) > want / 50)
			fail_msg("shape %d at %llu ns: %lld for %lld", shape,
				 delay, got, want);
	}
}

static void a_spread_is_right_at_any_delay(void **state)
{
	for (u64 delay = 10000; delay < 3000000000; delay = delay * 4 - 77)
		for (u64 spread = 700; spread < 1000000000; spread *= 4)
			for (enum shape shape = 0; shape < SHAPES; shape++)
				expect_spread(shape, delay, spread);
}

static void the_order_of_samples_makes_no_difference(void **state)
{
	struct wr_hist rising = {}, falling = {};

	for (u64 i = 0; i <= SAMPLES; i++) {
		wr_hist_add(&rising, 600000000 + 37 * i * i);
		wr_hist_add(&falling,
			    600000000 + 37 * (SAMPLES - i) * (SAMPLES - i));
	}
	assert_memory_equal(&rising, &falling, sizeof(rising));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_values_are_exact),
		cmocka_unit_test(error_is_bounded),
		cmocka_unit_test(quantiles_stay_within_the_samples),
		cmocka_unit_test(merging_equals_adding),
		cmocka_unit_test(a_spread_is_right_at_any_delay),
		cmocka_unit_test(the_order_of_samples_makes_no_difference),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
