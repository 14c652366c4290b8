// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <wirerate/hist.h>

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_values_are_exact),
		cmocka_unit_test(error_is_bounded),
		cmocka_unit_test(quantiles_stay_within_the_samples),
		cmocka_unit_test(merging_equals_adding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
