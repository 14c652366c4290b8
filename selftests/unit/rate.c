// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <math.h>

#include <cmocka.h>

#include <wirerate/rate.h>

#include "base/util.h"

#define SECOND 1000000000ULL
#define YEAR (365 * 86400 * SECOND)

/* One frame in 1000 s, 1 a second, a full 10GbE link, and a terabit. */
static const u64 rates[] = { 1, 1000, 14880952381, 1000000000000000 };

static void credit_is_exact_for_years(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct wr_schedule s = { rates[i], rates[i], 0 };

		for (u64 ns = 0; ns < 100 * YEAR; ns += ns / 7 + 1) {
			unsigned __int128 exact =
				(unsigned __int128)ns * s.rate;

			assert_int_equal(wr_schedule_credit(&s, ns),
					 (u64)(exact / WR_PERIOD_NS));
		}
	}
}

static void differences_survive_the_wrap(void **state)
{
	struct wr_schedule s = { rates[3], rates[3], 0 };
	u64 wrap_ns = UINT64_MAX / 1000;
	u64 before = wr_schedule_credit(&s, wrap_ns - SECOND);
	u64 after = wr_schedule_credit(&s, wrap_ns + SECOND);

	assert_true(after < before);
	assert_int_equal(after - before, 2000000000000);
}

static void ramps_earn_the_area_under_them(void **state)
{
	struct wr_schedule up = { 1000000, 3000000, 10 * SECOND };
	struct wr_schedule down = { 3000000, 1000000, 10 * SECOND };
	struct wr_schedule slow = { 1000, 3000, 10 * YEAR };

	assert_int_equal(wr_schedule_credit(&up, 0), 0);
	assert_int_equal(wr_schedule_credit(&up, 5 * SECOND), 7500);
	assert_int_equal(wr_schedule_credit(&up, 10 * SECOND), 20000);
	assert_int_equal(wr_schedule_credit(&down, 5 * SECOND), 12500);
	assert_int_equal(wr_schedule_credit(&down, 10 * SECOND), 20000);
	assert_int_equal(wr_schedule_credit(&slow, 10 * YEAR),
			 20 * (YEAR / SECOND));
}

static void waits_never_oversleep(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct wr_schedule s = { rates[i], rates[i], 0 };

		for (u64 credit = 0; credit < s.rate;
		     credit += credit / 3 + 1) {
			u64 ns = wr_schedule_wait(&s, credit);

			assert_true(wr_schedule_credit(&s, ns) <= credit);
			assert_true(wr_schedule_credit(&s, ns + 1) >= credit);
		}
		assert_int_equal(wr_schedule_wait(&s, UINT64_MAX),
				 WR_PERIOD_NS);
	}
}

static void a_ramp_waits_at_its_peak_rate(void **state)
{
	struct wr_schedule up = { 1000, 4000, YEAR };
	struct wr_schedule down = { 4000, 1000, YEAR };

	assert_int_equal(wr_schedule_wait(&up, 1), SECOND / 4);
	assert_int_equal(wr_schedule_wait(&down, 1), SECOND / 4);
}

/* A saved seed must give the same frames in every release. */
static void random_is_splitmix64(void **state)
{
	assert_int_equal(wr_random(0, 0), 0xe220a8397b1dcdaf);
	assert_int_equal(wr_random(0, 1), 0x6e789e6aa1b965f4);
	assert_int_equal(wr_random(1234567, 0), 6457827717110365317);
}

static void exponential_follows_the_logarithm(void **state)
{
	for (u64 u = 1; u <= UINT32_MAX; u += u / 1000 + 1) {
		double exact = -log((u | 1) / 0x1p32) * 65536;

		assert_true(fabs(wr_exponential(u) - exact) < 2);
	}
	assert_int_equal(wr_exponential(0), wr_exponential(1));
	assert_in_range(wr_exponential(UINT32_MAX), 0, 1);
}

/* Any bias here would be a bias in the rate of Poisson traffic. */
static void exponential_has_its_mean(void **state)
{
	u64 even = 0, random = 0;

	for (u32 i = 0; i < 1 << 20; i++) {
		even += wr_exponential(i << 12 | 1 << 11);
		random += wr_exponential(wr_random(7, i));
	}
	assert_in_range(even >> 20, 65535, 65536);
	/* Four standard errors. */
	assert_in_range(random >> 20, 65536 - 256, 65536 + 256);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(credit_is_exact_for_years),
		cmocka_unit_test(differences_survive_the_wrap),
		cmocka_unit_test(ramps_earn_the_area_under_them),
		cmocka_unit_test(waits_never_oversleep),
		cmocka_unit_test(a_ramp_waits_at_its_peak_rate),
		cmocka_unit_test(random_is_splitmix64),
		cmocka_unit_test(exponential_follows_the_logarithm),
		cmocka_unit_test(exponential_has_its_mean),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
