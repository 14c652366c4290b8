// SPDX-License-Identifier: GPL-2.0
/* TCP's ceilings, its shares of them, and the fit of a sweep. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/judge.h"
#include "base/wire.h"
#include "tcp/client.h"
#include "study/study.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "near.h"
#include "parse.h"

static void ceilings_match_the_table_for_gbe(void **state)
{
	static const struct {
		double mtu, mbps[3];
		bool timestamps;
	} rows[] = {
		{ 250, { 729.17, 636.36, 564.52 }, false },
		{ 250, { 687.50, 594.59, 523.81 }, true },
		{ 1500, { 949.28, 924.05, 900.12 }, false },
		{ 1500, { 941.48, 914.72, 889.43 }, true },
		{ 9000, { 991.37, 986.78, 982.24 }, false },
		{ 9000, { 990.04, 985.14, 980.28 }, true },
	};
	struct wire_tcp tcp = { .link_bps = 1000 };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (int halves = 0; halves < 3; halves++) {
			tcp.timestamps = rows[i].timestamps;
			tcp.mss = rows[i].mtu - wire_tcp_headers(&tcp);
			tcp.acks_per_segment = halves / 2.0;
			assert_near(wire_tcp_goodput_bps(&tcp),
				    rows[i].mbps[halves], 0.005);
		}
	}
	tcp = (struct wire_tcp){ 1000, 1448, 32768, .timestamps = true };
	assert_near(wire_tcp_goodput_bps(&tcp), 940.6, 0.05);
	tcp = (struct wire_tcp){ 1000, 1460, 1 };
	assert_near(wire_tcp_goodput_bps(&tcp), 1000.0 / 84, 1e-9);
	tcp.mss = NAN;
	assert_true(isnan(wire_tcp_goodput_bps(&tcp)));
}

static void duplex_ceiling_follows_the_acks(void **state)
{
	struct tcp_result *tcp = parse(
		tcp_result,
		"{'pattern':'duplex','settings':{'pattern':'duplex'},"
		"'near':{'seconds':2,'received_bytes':0,'port':{'link_bps':1e10},"
		"'socket':{'mss_bytes':1448,'timestamps':true,'acks_out':5,"
		"'data_segments_out':10}},"
		"'far':{'seconds':1,'received_bytes':1e8,'port':{'link_bps':1e9}}}");

	tcp_summarize(&tcp->span, &tcp->settings);
	tcp_set_ceilings(tcp, 0);
	assert_near(tcp->goodput_bps, 8e8, 0);
	assert_near(tcp->ceiling_bps, 914.72e6, 0.005e6);
	assert_near(tcp->reverse_ceiling_bps, 941.48e6, 0.005e6);
	assert_false(known(tcp->retransmits));
	record_free(tcp);
}

/* The ceiling of one way on a link of 100 Mb/s. */
#define FAST_ETHERNET (1e8 * 1448 / 1538)

/* A judged test in which each side's data came at these shares of that. */
static struct run *on_fast_ethernet(const struct tcp_test *test, double seconds,
				    const double shares[2])
{
	struct run *result = NEW(run);
	struct tcp_result *tcp = &result->tcp;

	for (int s = NEAR; s <= FAR; s++) {
		parse_into(&tcp->side[s],
			   "{'seconds':%f,'received_bytes':%.0f,"
			   "'latency_ns':{'mean':178e6},"
			   "'socket':{'mss_bytes':1448,'timestamps':true,"
			   "'data_segments_out':1000,'acks_out':%d}}",
			   seconds, shares[!s] * FAST_ETHERNET * seconds / 8,
			   test->pattern == PATTERN_RR ? 500 : 0);
	}
	tcp->pattern = test->pattern;
	tcp->settings = *test;
	tcp_summarize(&tcp->span, test);
	record_move(&tcp->latency_ns, &tcp->side[NEAR].latency_ns);
	tcp_set_ceilings(tcp, 1e8);
	tcp_warn(tcp, &result->warnings);
	judge_tcp(result);
	return result;
}

static void ways_that_take_turns_share_the_links_time(void **state)
{
	struct tcp_test test = { tcp_test_type, PATTERN_RR, .flows = 1,
				 .burst = 1, .size = { 1 << 20, 1 << 20 } };
	const double shares[] = { 0.53, 0.46 };
	struct run *o = on_fast_ethernet(&test, 1, shares);

	assert_near(o->tcp.ceiling_percent, 99, 0.05);
	assert_near(o->tcp.reverse_ceiling_percent, 99, 0.05);
	assert_near(o->tcp.ping_pong_bps, 8 * 1048576 / 0.089, 1);
	assert_true(text_is(limit_names[o->verdict.limit], "link"));
	record_free(o);

	/* With two in flight, both ways could be full at once. */
	test.flows = 2;
	o = on_fast_ethernet(&test, 1, shares);
	assert_near(o->tcp.ceiling_percent, 54.6, 0.1);
	assert_false(known(o->tcp.ping_pong_bps));
	assert_true(text_is(limit_names[o->verdict.limit], "undetermined"));
	record_free(o);
}

static void a_burst_at_the_edge_does_not_beat_the_link(void **state)
{
	static const struct {
		double seconds, share, percent;
		bool warns;
	} rows[] = {
		{ 0.03, 1.034, 100 },	{ 0.3, 1.007, 100 },
		{ 0.3, 0.99, 99 },	{ 1, 1.016, 101.6, true },
		{ 0.03, 2, 200, true },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(rows); i++) {
		struct tcp_test test = { tcp_test_type,
					 i % 2 ? PATTERN_REVERSE :
						 PATTERN_STREAM,
					 .flows = 8, .burst = 1 };
		double shares[2] = {};
		struct run *o;

		shares[i % 2] = rows[i / 2].share;
		o = on_fast_ethernet(&test, rows[i / 2].seconds, shares);
		assert_near(o->tcp.ceiling_percent, rows[i / 2].percent, 0.001);
		assert_int_equal(o->warnings.n, rows[i / 2].warns);
		assert_int_equal(text_is(limit_names[o->verdict.limit], "link"),
				 rows[i / 2].share < 2);
		record_free(o);
	}
}

static void only_a_sound_fit_is_given(void **state)
{
	static const struct {
		double link_bps, us[4];
		bool fits;
	} rows[] = {
		{ 1e8, { 200, 300, 500, 900 }, true },
		/* A latency below zero, and a time that falls with the size. */
		{ 1e8, { 90, 190, 390, 790 }, false },
		{ 1e8, { 900, 890, 870, 830 }, false },
		/* A rate above the link, with and without points above it. */
		{ 1e8, { 246, 292, 384, 700 }, false },
		{ 1e7, { 200, 300, 500, 900 }, false },
		/* No line. */
		{ 1e9, { 1000, 300, 300, 700 }, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct sweep *sweep = NEW(sweep);

		for (int n = 0; n < 4; n++)
			parse_into(
				array_add(&sweep->points),
				"{'value':%d,'link_bps':%f,'goodput_bps':%f}",
				1000 << n, rows[i].link_bps,
				(8e9 * (1 << n)) / rows[i].us[n]);
		sweep_fit(sweep);
		if (record_known(&sweep->fit) != rows[i].fits)
			fail_msg("row %zu: %g ns, %g b/s", i,
				 sweep->fit.latency_ns,
				 sweep->fit.bandwidth_bps);
		record_free(sweep);
	}
}

static void dips_are_flagged_and_left_out_of_the_fit(void **state)
{
	struct sweep *sweep = NEW(sweep);

	for (int size = 4096; size <= 131072; size *= 2) {
		double seconds = 105e-6 + 8 * size / 644e6;
		struct sweep_point *point = array_add(&sweep->points);

		point->value = size;
		point->goodput_bps = (size == 32768 ? 4 : 8) * size / seconds;
	}
	sweep_fit(sweep);
	for_each(point, sweep->points)
		assert_int_equal(point->dip.yes,
				 index_of(point, sweep->points) == 3);
	assert_near(sweep->fit.latency_ns, 105e3, 1);
	assert_near(sweep->fit.bandwidth_bps, 644e6, 1);
	record_free(sweep);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ceilings_match_the_table_for_gbe),
		cmocka_unit_test(duplex_ceiling_follows_the_acks),
		cmocka_unit_test(ways_that_take_turns_share_the_links_time),
		cmocka_unit_test(a_burst_at_the_edge_does_not_beat_the_link),
		cmocka_unit_test(only_a_sound_fit_is_given),
		cmocka_unit_test(dips_are_flagged_and_left_out_of_the_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
