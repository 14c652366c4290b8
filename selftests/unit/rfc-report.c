// SPDX-License-Identifier: GPL-2.0
/* What the RFCs ask a report to state, on simulated ports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "output/output.h"
#include "output/render.h"
#include "study/validate/rfc2544.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "simulator.h"

static struct rfc2544 r;
static struct result *result;
static char *text;

/* Each trial has two duplicates and three reordered frames. */
static int simulate_disorder(struct study *study, struct run *run)
{
	int err = simulate(study, run);

	run->ports.item[0]->rx.duplicates = 2;
	run->ports.item[0]->rx.reordered = 3;
	line_add(&run->ports.item[0]->rx.changes, "DSCP 46 arrives as 0");
	return err;
}

static void add_rows(rfc2544_test_fn *test)
{
	assert_int_equal(
		test(&r, &(struct series){ &r.study, WAY_FORWARD, 1518 }), 0);
}

/* Finds the throughput at 1518 bytes and 100 Mb/s, from which the other tests start. */
static const struct way_tests *search(struct simulation s, double max_loss)
{
	const struct validate_options v = { .time_ns = NSEC_PER_SEC,
					    .aims = { 1, { max_loss } } };

	if (result)
		record_free(result);
	s.cpus = 2;
	result = simulation_open(&r, &s, &v);
	r.study.run = simulate_disorder;
	r.study.link.end[NEAR].port.tx_queues = 1;
	add_rows(rfc2544_throughput);
	return &result->validate.way[WAY_FORWARD];
}

/* Renders the result, holds it to the width, and joins all that into one line. */
static void render(void)
{
	size_t len, column = 0, n = 0;
	FILE *out;

	free(text);
	out = open_memstream(&text, &len);
	output.verbose = true;
	render_text(out, result);
	fclose(out);
	for (size_t i = 0; i < len; i++) {
		column = text[i] == '\n' ? 0 : column + 1;
		if (column > TEXT_WIDTH)
			fail_msg("too wide: %s", text + i - TEXT_WIDTH);
		if (column && text[i] != ' ')
			text[n++] = text[i];
		else if (n && text[n - 1] != ' ')
			text[n++] = ' ';
	}
	text[n] = '\0';
}

static void expect_text(const char *wanted)
{
	render();
	if (!strstr(text, wanted))
		fail_msg("no '%s' in: %s", wanted, text);
}

static void rows_have_the_rate_that_was_sent(void **state)
{
	const struct way_tests *way =
		search((struct simulation){ .card_pps = 8123 }, 0);

	add_rows(rfc2544_latency);
	add_rows(rfc2544_queues);
	assert_true(array_at(way->throughput, 0)->pps > 8125);
	assert_int_equal(lround(array_at(way->latency, 0)->pps), 8123);
	assert_int_equal(
		lround(array_at(result->validate.queues, 0)->offered_pps),
		8123);
	expect_text("1,518 100.0% 8.126 kpps 8.123 kpps");
	expect_text(
		"line rate frame bits eth0 to eth1 1,518 8.126 kpps 8.127 kpps");
}

static void latency_has_its_rate_and_percentiles(void **state)
{
	const struct way_tests *way = search((struct simulation){}, 0);

	add_rows(rfc2544_latency);
	parse_into(
		&way->latency.item[0]->latency_ns,
		"{'min':111e3,'p50':222e3,'p99':333e3,'p999':444e3,'max':555e3}");
	expect_text("at rate min median p99 p99.9 max eth0 to eth1 "
		    "1,518 8.126 kpps 111 us 222 us 333 us 444 us 555 us");
}

static void device_is_stated_or_not(void **state)
{
	search((struct simulation){}, 0);
	expect_text("Device: not stated");
	set_text(&result->validate.method.device, "Switch 7");
	expect_text("Device: Switch 7");
}

static void format_has_defaults_and_options(void **state)
{
	search((struct simulation){}, 0);
	contents_describe(&r.study, r.study.log);
	expect_text(
		"Sent: dst-mac 02:00:00:00:00:11, src-mac 02:00:00:00:00:10, dst 198.19.0.1");
	expect_text(
		"dst-port 9, src-port 49184, dscp 0, ttl 64, payload random, no tags");
	expect_text("Sent back: dst-mac 02:00:00:00:00:10");

	search((struct simulation){}, 0);
	traffic_parse(&r.study.contents, "vlan", "100");
	traffic_parse(&r.study.contents, "random", "dst-port");
	r.study.one_way = true;
	contents_describe(&r.study, r.study.log);
	expect_text("vlan 100, dscp 0");
	expect_text("dst-port 1024-65535");
	assert_null(strstr(text, "no tags"));
	assert_null(strstr(text, "Sent back"));
}

static void disorder_is_summed_over_all_trials(void **state)
{
	search((struct simulation){}, 0);
	add_rows(rfc2544_queues);
	contents_describe(&r.study, r.study.log);
	assert_int_equal(sim.trials, 2);
	expect_text(
		"duplicates 4, reordered 6 Changed: eth0 to eth1, DSCP 46 arrives as 0");
	assert_int_equal(r.study.log->changes.n, 1);
}

static void bursts_rest_and_state_their_method(void **state)
{
	u64 began;

	search((struct simulation){}, 0);
	r.burst_repeats = 3;
	r.burst_rest_ns = 20 * NSEC_PER_MSEC;
	began = now_ns();
	add_rows(rfc2544_back_to_back);
	assert_true(now_ns() - began >= 2 * r.burst_rest_ns);
	expect_text(
		"3 searches at each size, to a step of 2% or one frame, with 20 ms of rest");
}

static void lossy_throughput_gives_no_buffer(void **state)
{
	const struct simulation hop = { .way[0] = { .hop_share = 0.5,
						    .hop_buffer = 200 } };

	for (int cause = 0; cause < 3; cause++) {
		const struct way_tests *way = search(hop, cause == 1);

		r.found[WAY_FORWARD].goal->lossy = cause == 2;
		add_rows(rfc2544_back_to_back);
		assert_int_equal(
			known(array_at(way->back_to_back, 0)->buffer_frames),
			!cause);
		assert_int_equal(
			array_at(way->back_to_back, 0)->lossy_throughput,
			!!cause);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_have_the_rate_that_was_sent),
		cmocka_unit_test(latency_has_its_rate_and_percentiles),
		cmocka_unit_test(device_is_stated_or_not),
		cmocka_unit_test(format_has_defaults_and_options),
		cmocka_unit_test(disorder_is_summed_over_all_trials),
		cmocka_unit_test(bursts_rest_and_state_their_method),
		cmocka_unit_test(lossy_throughput_gives_no_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
