// SPDX-License-Identifier: GPL-2.0
/* The searches, their verdicts and the pass marks, on simulated ports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/judge.h"
#include "study/validate/rfc2544.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "simulator.h"

#define SHARE(percent)                                        \
	{                                                     \
		1,                                            \
		{                                             \
			{                                     \
				0,                            \
				{                             \
					RATE_PERCENT, percent \
				}                             \
			}                                     \
		}                                             \
	}

static const struct marks min_99 = { NAN, SHARE(99), SHARE(99) };

/* With a @final_s of over 1, as --full. */
static struct result *validate(struct simulation s, u32 size, double max_loss,
			       double final_s, const struct marks *marks)
{
	const struct validate_options v = {
		.tests = 1 << TEST_LATENCY | 1 << TEST_BACK_TO_BACK |
			 1 << TEST_BOTH_WAYS,
		.time_ns = (u64)(fmin(final_s, 1) * NSEC_PER_SEC),
		.marks = marks,
		.aims = { 1, { max_loss } },
		.full = final_s > 1,
	};

	return simulate_validate(&s, TEXTF("%u", size), &v);
}

static const char *outcome_of(const struct result *r)
{
	return text_of(outcome_names[r->outcome]);
}

static const struct way_tests *forward(const struct result *r)
{
	return &r->validate.way[WAY_FORWARD];
}

static double percent_of(const struct result *r, enum way way)
{
	if (way == WAY_BOTH)
		return array_at(r->validate.both_ways, 0)->throughput_percent;
	return array_at(r->validate.way[way].throughput, 0)->line_percent;
}

static const struct {
	struct simulation sim;
	const char *outcome, *limit;
	enum way way;
	double low, high; /* the throughput that way, in percent */
} faults[] = {
	{ {}, "pass", "link", WAY_FORWARD, 99.97, 99.99 },
	{ { .way[0].delay_ns = 3e8 }, "pass", "link", WAY_FORWARD, 99.97, 99.99 },
	{ { .stalled_trial = 1 }, "pass", "link", WAY_FORWARD, 99.97, 99.99 },
	/* A switch whose clock is slower by all that the standard allows. */
	{ { .way[0].hop_share = 0.9998 },
	  "pass",
	  "link",
	  WAY_FORWARD,
	  99.97,
	  99.99 },
	{ { .way[0].loss = 0.001 }, "fail", "loss", WAY_FORWARD, 0, 15 },
	{ { .way[1].loss = 0.001 }, "fail", "loss", WAY_REVERSE, 0, 15 },
	{ { .way[1].loss = 0.05 }, "fail", "loss", WAY_REVERSE, 0, 0 },
	{ { .way[1].crc = 0.01 }, "fail", "loss", WAY_REVERSE, 0, 0 },
	{ { .way[0].corrupt = 1 }, "fail", "corruption", WAY_FORWARD, 0, 0 },
	{ { .way = { { .loss = 0.05 }, { .corrupt = 0.01 } } },
	  "fail",
	  "corruption",
	  WAY_REVERSE,
	  0,
	  0 },
	{ { .way[0] = { 0.9, 1e6 } },
	  "fail",
	  "slower-hop",
	  WAY_FORWARD,
	  89.5,
	  90.1 },
	{ { .way[1] = { 0.5, 2000 } },
	  "fail",
	  "slower-hop",
	  WAY_REVERSE,
	  49.7,
	  50.1 },
	{ { .way[0] = { 0.5 } }, "fail", "slower-hop", WAY_FORWARD, 49.7, 50 },
	{ { .way[0] = { .heat_seconds = 3.5, .heat_share = 0.5 } },
	  "fail",
	  "adapter",
	  WAY_FORWARD,
	  49,
	  50.01 },
	{ { .bus_share = 1.16 }, "fail", "bus", WAY_BOTH, 57.7, 58 },
	{ { .way[0].fault = { { HARM_LOSS, 0.005, .only_duplex = true } } },
	  "fail",
	  "loss",
	  WAY_BOTH,
	  0,
	  0 },
	{ { .core_pps = 1000 },
	  "inconclusive",
	  "sender-cpu",
	  WAY_FORWARD,
	  49,
	  49.3 },
	{ { .way[1].receiver_share = 0.7 },
	  "inconclusive",
	  "receiver-cpu",
	  WAY_REVERSE,
	  69.6,
	  70 },
	/* A slow host does not excuse a fault, in either direction. */
	{ { .way[0] = { .receiver_share = 0.7, .loss = 0.01 } },
	  "fail",
	  "loss",
	  WAY_FORWARD,
	  0,
	  0 },
	{ { .way = { { .receiver_share = 0.7 }, { .loss = 0.01 } } },
	  "fail",
	  "loss",
	  WAY_REVERSE,
	  0,
	  0 },
	{ { .way[0].unchecked = true },
	  "inconclusive",
	  "link",
	  WAY_FORWARD,
	  99.97,
	  99.99 },
};

static void faults_and_outcomes(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		struct result *r = validate(faults[i].sim, 1518, 0, 1, &min_99);
		double percent = percent_of(r, faults[i].way);

		if (!text_is(outcome_of(r), faults[i].outcome) ||
		    !text_is(limit_names[r->run.verdict.limit],
			     faults[i].limit) ||
		    r->run.verdict.direction != faults[i].way ||
		    !(percent >= faults[i].low && percent <= faults[i].high) ||
		    text_is(outcome_of(r), "pass") == !!r->error.message)
			fail_msg("row %zu: %s at %g%%, %s, %s: %s", i,
				 outcome_of(r), percent,
				 limit_name(r->run.verdict.limit),
				 text_of(way_names[r->run.verdict.direction]),
				 text_of(r->error.message));
		record_free(r);
	}
}

static void unknown_loss_is_inconclusive(void **state)
{
	struct result *r =
		validate((struct simulation){ .way[0].uncounted = true }, 1518,
			 0, 1, &(struct marks){ NAN, SHARE(1) });

	assert_string_equal(outcome_of(r), "inconclusive");
	assert_string_equal(limit_name(r->run.verdict.limit), "undetermined");
	assert_true(isnan(percent_of(r, WAY_FORWARD)));
	assert_false(known(array_at(forward(r)->back_to_back, 0)->frames));
	record_free(r);
}

static void each_mark_has_its_own_figure(void **state)
{
	static const struct {
		struct simulation sim;
		struct marks marks;
		double max_loss;
		const char *outcome;
	} rows[] = {
		{ {}, { NAN, SHARE(100), SHARE(100) }, 0, "pass" },
		{ { .way[0].hop_share = 0.993 },
		  { NAN, SHARE(99.5) },
		  0,
		  "fail" },
		{ { .bus_share = 0.993 },
		  { NAN, SHARE(100) },
		  0,
		  "inconclusive" },
		{ { .bus_share = 1.16 }, { NAN, SHARE(99) }, 0, "pass" },
		{ { .bus_share = 1.16 }, { NAN, {}, SHARE(55) }, 0, "pass" },
		{ { .core_pps = 2100 },
		  { NAN, SHARE(99), SHARE(99) },
		  0,
		  "inconclusive" },
		{ { .way[1].loss = 0.05 },
		  { NAN, SHARE(99), SHARE(99) },
		  10,
		  "pass" },
		{ { .way[1].loss = 3e-4 }, { NAN, SHARE(1) }, 0, "fail" },
		{ { .way[1].corrupt = 0.05 }, { NAN, SHARE(99) }, 10, "fail" },
		{ { .way[1].delay_ns = 1e6 },
		  { NAN, .max_latency_ns = 2000000 },
		  0,
		  "pass" },
		{ { .way[1].delay_ns = 3e6 },
		  { NAN, .max_latency_ns = 2000000 },
		  0,
		  "fail" },
		{ { .way[1].loss = 0.5 },
		  { NAN, .max_latency_ns = 2000000 },
		  0,
		  "fail" },
		{ { .way[1].loss = 0.5 }, { NAN }, 0, "unknown" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct result *r = validate(rows[i].sim, 1518, rows[i].max_loss,
					    1, &rows[i].marks);

		if (strcmp(outcome_of(r), rows[i].outcome) != 0)
			fail_msg("row %zu: %s: %s", i, outcome_of(r),
				 text_of(r->error.message));
		record_free(r);
	}
}

static void workers_are_added_and_then_kept(void **state)
{
	struct simulation host = { .link_bps = 10e9,
				   .core_pps = 1.5e6,
				   .cpus = 64 };
	struct result *r = validate(host, 64, 0, 1, &min_99);
	double first;

	assert_string_equal(outcome_of(r), "pass");
	assert_true(array_at(forward(r)->throughput, 0)->pps > 14.877e6);
	record_free(r);

	host.way[0].hop_share = 0.5;
	r = validate(host, 64, 0, 1, &min_99);
	assert_true(fabs(percent_of(r, WAY_FORWARD) - 49.85) < 0.15);
	first = array_at(forward(r)->throughput, 0)->first_trial;
	assert_true(known(first));
	for_each(trial, r->validate.trials)
		if ((double)index_of(trial, r->validate.trials) >= first &&
		    trial->direction == WAY_FORWARD)
			assert_int_equal(array_at(trial->ports, 0)->workers.n,
					 11);
	record_free(r);

	host.way[0].hop_share = 0;
	host.cpus = 10;
	r = validate(host, 64, 0, 1, &min_99);
	assert_true(fabs(array_at(forward(r)->throughput, 0)->pps - 7.5e6) <
		    1e3);
	assert_string_equal(outcome_of(r), "inconclusive");
	record_free(r);
}

static void a_slow_host_still_fails_a_slow_card(void **state)
{
	static const struct {
		double card_pps, bus_share, mark;
		bool promiscuous;
		const char *outcome, *limit;
		double alone_pps;
	} rows[] = {
		{ 0, 0, 99, false, "inconclusive", "sender-cpu", 14.878e6 },
		{ 5e6, 0, 99, false, "fail", "adapter", 5e6 },
		{ 0, 0.5, 99, false, "fail", "bus", 7.44e6 },
		/* It can fail a mark, and never pass one. */
		{ 5e6, 0, 30, false, "inconclusive", "adapter", 5e6 },
		{ 5e6, 0, 10, false, "pass", "adapter", 5e6 },
		{ 5e6, 0, 99, true, "inconclusive", "sender-cpu", NAN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct result *r = validate(
			(struct simulation){
				10e9, 40e6, 1, rows[i].bus_share,
				rows[i].card_pps, .receive_share = 0.95,
				.promiscuous = rows[i].promiscuous },
			64, 0, 1, &(struct marks){ NAN, SHARE(rows[i].mark) });
		double pps =
			array_at(r->validate.sender_alone[WAY_REVERSE], 0)->pps;

		if (!text_is(outcome_of(r), rows[i].outcome) ||
		    !text_is(limit_names[r->run.verdict.limit],
			     rows[i].limit) ||
		    known(pps) != known(rows[i].alone_pps) ||
		    fabs(pps - rows[i].alone_pps) > 1e3)
			fail_msg("row %zu: %s, %s, %g pps", i, outcome_of(r),
				 limit_name(r->run.verdict.limit), pps);
		assert_true(fabs(array_at(forward(r)->throughput, 0)->pps -
				 2e6) < 1e3);
		record_free(r);
	}
}

/* In 10 ms, a last frame that is reported late weighs as much as 4% of the rate. */
static void a_short_trial_passes_only_a_full_line(void **state)
{
	static const struct {
		double card_pps, core_pps, release_seconds;
		const char *outcome;
	} rows[] = {
		{ 0, 0, 300e-6, "pass" },
		{ 14.5e6, 0, 0, "fail" },
		{ 14.6e6, 0, 100e-6, "fail" },
		/* Five workers end 0.43 ms late, and a sixth is added. */
		{ 0, 2.853e6, 0, "pass" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct result *r = validate(
			(struct simulation){ 10e9, rows[i].core_pps, 32,
					     .card_pps = rows[i].card_pps,
					     .release_seconds =
						     rows[i].release_seconds },
			64, 0, 0.01, &min_99);

		if (!text_is(outcome_of(r), rows[i].outcome))
			fail_msg("row %zu: %s: %s", i, outcome_of(r),
				 text_of(r->error.message));
		assert_int_not_equal(
			array_at(r->validate.trials, 0)->verdict.limit,
			LIMIT_REQUESTED_RATE);
		record_free(r);
	}
}

/* Half of a burst at the line rate waits, so a buffer of 1,000 takes 2,000. */
static void burst_is_found_from_the_buffer(void **state)
{
	struct result *r =
		validate((struct simulation){ .way[0] = { 0.5, 1000 } }, 1518,
			 0, 1, &min_99);

	assert_in_range(array_at(forward(r)->back_to_back, 0)->frames, 1900,
			2002);
	assert_true(array_at(r->validate.way[WAY_REVERSE].back_to_back, 0)
			    ->at_least);
	record_free(r);
}

static void long_trial_has_the_last_word(void **state)
{
	struct result *r = validate((struct simulation){ .way[0].loss = 1e-5 },
				    1518, 0, 60, &min_99);
	const struct run *first = array_at(r->validate.trials, 0);

	assert_true(array_at(first->ports, 0)->rx.lost == 0);
	assert_string_equal(outcome_of(r), "fail");
	assert_true(percent_of(r, WAY_REVERSE) > 99.9);
	record_free(r);
}

static void sound_link_takes_a_trial_each_way_and_the_error_test(void **state)
{
	struct result *r = validate((struct simulation){}, 512, 0, 1, &min_99);

	assert_int_equal(r->validate.trials.n, WAYS + 1);
	record_free(r);
}

static void loss_mark(void **state)
{
	static const struct {
		const char *rx, *outcome;
		int err;
	} rows[] = {
		{ "'lost':1,'lost_percent':1", "pass" },
		{ "'lost':1,'lost_percent':1", "inconclusive", ERR_FAILED },
		{ "'lost':5,'lost_percent':5,'nic':{'rx_overruns':0}", "fail" },
		{ "'lost':5,'lost_percent':5,'nic':{'rx_overruns':5}",
		  "inconclusive" },
		{ "'lost':9,'lost_percent':9,'nic':{'rx_overruns':6}", "fail" },
		{ "'lost':5,'lost_percent':5,'nic':{'rx_overruns':null}",
		  "inconclusive" },
		/* Each of these counts only some of the host's drops. */
		{ "'lost':9,'lost_percent':9,'nic':{'rx_missed':1}",
		  "inconclusive" },
		{ "'lost':9,'lost_percent':9,'nic':{'rx_dropped':6}",
		  "inconclusive" },
		/* These drops were not of our frames. */
		{ "'lost':5,'lost_percent':5,'other':5,"
		  "'nic':{'rx_overruns':0,'rx_dropped':5,'rx_frames':100}",
		  "fail" },
		{ "'lost':5,'lost_percent':5,'crc_errors':5", "fail" },
		{ "'lost':null,'lost_percent':null", "inconclusive" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct result *r = parse(
			result,
			"{'command':'send','ports':[{'rx':{'frames':95,%s}}]}",
			rows[i].rx);
		int err =
			judge_outcome(r, &(struct marks){ 2 }, 1, rows[i].err);

		if (!text_is(outcome_of(r), rows[i].outcome) ||
		    !err != text_is(outcome_of(r), "pass"))
			fail_msg("row %zu is %s", i, outcome_of(r));
		record_free(r);
	}
}

static void each_stream_has_its_own_marks(void **state)
{
	static const struct {
		struct marks marks;
		const char *outcome;
	} rows[] = {
		{ { 0,
		    { 1, { { 0, { RATE_BPS, 1e6 } } } },
		    {},
		    2000,
		    500,
		    .stream = "voice" },
		  "pass" },
		{ { 0, .stream = "bulk" }, "fail" },
		{ { 0 }, "fail" },
		{ { NAN,
		    { 1, { { 0, { RATE_BPS, 1.1e6 } } } },
		    .stream = "voice" },
		  "fail" },
		{ { NAN, .max_latency_ns = 1999, .stream = "voice" }, "fail" },
		{ { NAN, .max_jitter_ns = 499, .stream = "voice" }, "fail" },
		{ { NAN, .max_jitter_ns = 499, .stream = "bulk" },
		  "inconclusive" },
		{ { NAN, .stream = "bulk" }, "unknown" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct result *r = parse(
			result,
			"{'command':'send','ports':[{'verdict':{'limit':'slower-hop'},"
			"'rx':{'frames':150,'lost':50,'lost_percent':25,'nic':{'rx_overruns':0}},'streams':["
			"{'name':'voice','rx':{'frames':100,'lost':0,'lost_percent':0,'wire_bps':1e6,"
			"'latency_ns':{'p99':2000,'jitter':500}}},"
			"{'name':'bulk','rx':{'frames':50,'lost':50,'lost_percent':50}}]}]}");

		judge_outcome(r, &rows[i].marks, 1, 0);
		if (strcmp(outcome_of(r), rows[i].outcome) != 0)
			fail_msg("row %zu is %s", i, outcome_of(r));
		for_each(stream, r->run.ports.item[0]->streams)
			assert_int_equal(stream->outcome,
					 text_is(stream->name,
						 rows[i].marks.stream) ?
						 r->outcome :
						 OUTCOME_NONE);
		record_free(r);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(faults_and_outcomes),
		cmocka_unit_test(unknown_loss_is_inconclusive),
		cmocka_unit_test(each_mark_has_its_own_figure),
		cmocka_unit_test(workers_are_added_and_then_kept),
		cmocka_unit_test(a_slow_host_still_fails_a_slow_card),
		cmocka_unit_test(a_short_trial_passes_only_a_full_line),
		cmocka_unit_test(burst_is_found_from_the_buffer),
		cmocka_unit_test(long_trial_has_the_last_word),
		cmocka_unit_test(
			sound_link_takes_a_trial_each_way_and_the_error_test),
		cmocka_unit_test(loss_mark),
		cmocka_unit_test(each_stream_has_its_own_marks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
