// SPDX-License-Identifier: GPL-2.0
/* TCP's ceilings, its shares of them, and the fit of a sweep. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/tcp.h"
#include "judge/wire.h"
#include "tcp/summary.h"
#include "tcp/sweep.h"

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
	struct tcp_test test = { .pattern = PATTERN_DUPLEX };
	json_object *tcp = res_new(), *ends[2];

	ends[NEAR] = json_tokener_parse(
		"{'seconds':2,'received_bytes':0,'port':{'link_bps':1e10},"
		"'socket':{'mss_bytes':1448,'timestamps':true,'acks_out':5,"
		"'data_segments_out':10}}");
	ends[FAR] = json_tokener_parse(
		"{'seconds':1,'received_bytes':1e8,'port':{'link_bps':1e9}}");
	tcp_summarize(tcp, &test, ends);
	tcp_set_ceilings(tcp, &test, 0);
	assert_near(res_num(tcp, "goodput_bps"), 8e8, 0);
	assert_near(res_num(tcp, "ceiling_bps"), 914.72e6, 0.005e6);
	assert_near(res_num(tcp, "reverse_ceiling_bps"), 941.48e6, 0.005e6);
	assert_null(res_get(tcp, "retransmits"));
	json_object_put(tcp);
}

/* The ceiling of one way on a link of 100 Mb/s. */
#define FAST_ETHERNET (1e8 * 1448 / 1538)

/* A judged test in which each side's data came at these shares of that. */
static json_object *on_fast_ethernet(const struct tcp_test *test,
				     double seconds, const double shares[2])
{
	json_object *result = res_new(), *tcp = res_object(result, "tcp");
	json_object *ends[2];

	for (int s = NEAR; s <= FAR; s++) {
		ends[s] = parse("{'seconds':%f,'received_bytes':%.0f,"
				"'latency_ns':{'mean':178e6},"
				"'socket':{'mss_bytes':1448,'timestamps':true,"
				"'data_segments_out':1000,'acks_out':%d}}",
				seconds,
				shares[!s] * FAST_ETHERNET * seconds / 8,
				test->pattern == PATTERN_RR ? 500 : 0);
	}
	res_set_str(tcp, "pattern", tcp_pattern_names[test->pattern]);
	tcp_summarize(tcp, test, ends);
	tcp_set_ceilings(tcp, test, 1e8);
	tcp_warn(result);
	judge_tcp(result);
	return result;
}

static void ways_that_take_turns_share_the_links_time(void **state)
{
	struct tcp_test test = { PATTERN_RR, 1, 1, { 1 << 20, 1 << 20 } };
	const double shares[] = { 0.53, 0.46 };
	json_object *o = on_fast_ethernet(&test, 1, shares);

	assert_near(res_num(o, "tcp.ceiling_percent"), 99, 0.05);
	assert_near(res_num(o, "tcp.reverse_ceiling_percent"), 99, 0.05);
	assert_near(res_num(o, "tcp.ping_pong_bps"), 8 * 1048576 / 0.089, 1);
	assert_true(res_is(o, "verdict.limit", "link"));
	json_object_put(o);

	/* With two in flight, both ways could be full at once. */
	test.flows = 2;
	o = on_fast_ethernet(&test, 1, shares);
	assert_near(res_num(o, "tcp.ceiling_percent"), 54.6, 0.1);
	assert_null(res_get(o, "tcp.ping_pong_bps"));
	assert_true(res_is(o, "verdict.limit", "latency"));
	json_object_put(o);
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
		struct tcp_test test = { i % 2 ? PATTERN_REVERSE :
						 PATTERN_STREAM,
					 8, 1 };
		double shares[2] = {};
		json_object *o;

		shares[i % 2] = rows[i / 2].share;
		o = on_fast_ethernet(&test, rows[i / 2].seconds, shares);
		assert_near(res_num(o, "tcp.ceiling_percent"),
			    rows[i / 2].percent, 0.001);
		assert_int_equal(res_len(o, "warnings"), rows[i / 2].warns);
		assert_int_equal(res_is(o, "verdict.limit", "link"),
				 rows[i / 2].share < 2);
		json_object_put(o);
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
		json_object *sweep = parse("{'points':[]}");

		for (int n = 0; n < 4; n++)
			res_set(res_get(sweep, "points"), NULL,
				parse("{'value':%d,'link_bps':%f,'goodput_bps':%f}",
				      1000 << n, rows[i].link_bps,
				      (8e9 * (1 << n)) / rows[i].us[n]));
		sweep_fit(sweep);
		if (!!res_get(sweep, "fit") != rows[i].fits)
			fail_msg("row %zu: %s", i,
				 json_object_to_json_string(sweep));
		json_object_put(sweep);
	}
}

static void dips_are_flagged_and_left_out_of_the_fit(void **state)
{
	json_object *sweep = res_new(), *point;

	res_array(sweep, "points");
	for (int size = 4096; size <= 131072; size *= 2) {
		double seconds = 105e-6 + 8 * size / 644e6;

		point = res_object(res_get(sweep, "points"), NULL);
		res_set_num(point, "value", size);
		res_set_num(point, "goodput_bps",
			    (size == 32768 ? 4 : 8) * size / seconds);
	}
	sweep_fit(sweep);
	res_for_each(point, sweep, "points")
		assert_int_equal(res_true(point, "dip"), point_i == 3);
	assert_near(res_num(sweep, "fit.latency_ns"), 105e3, 1);
	assert_near(res_num(sweep, "fit.bandwidth_bps"), 644e6, 1);
	json_object_put(sweep);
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
