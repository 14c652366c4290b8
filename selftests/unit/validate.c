// SPDX-License-Identifier: GPL-2.0
/* The searches, their verdicts and the pass marks, on simulated ports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/marks.h"
#include "study/rfc2544.h"
#include "traffic/traffic.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "simulator.h"

static const struct marks min_99 = { 99, 99, NAN };

/* Sets the outcome, and with it any error's message in "why". */
static json_object *validate(struct simulation s, u32 size, double max_loss,
			     u64 final_s, const struct marks *marks)
{
	static rfc2544_test_fn *const each_way[] = { rfc2544_throughput,
						     rfc2544_integrity,
						     rfc2544_latency,
						     rfc2544_back_to_back };
	json_object *result = parse("{'dev':'eth0','to':'eth1'}"), *port;
	static struct rfc2544 r;

	sim = s;
	sim.link_bps = sim.link_bps ?: 100e6;
	sim.cpus = sim.cpus ?: 4;
	port = parse("{'cpus':%u,'tx_queues':64}", sim.cpus);
	r = (struct rfc2544){
		.bench = { .job.link_bps = sim.link_bps,
			   .run = simulate,
			   .result = result,
			   .trials = res_array(result, "trials"),
			   .end = { { { .dev = "eth0" }, port },
				    { { .dev = "eth1" }, port } } },
		.goal = { .max_loss = max_loss,
			  .search_ns = NSEC_PER_SEC,
			  .final_ns = final_s * NSEC_PER_SEC },
		.latency_repeats = 1,
		.burst_repeats = 1,
	};
	for (enum way_id way = WAY_FORWARD; way <= WAY_REVERSE; way++)
		for (size_t i = 0; i < ARRAY_SIZE(each_way); i++)
			assert_int_equal(
				each_way[i](&r, &(struct series){ &r.bench, way,
								  size }),
				0);
	assert_int_equal(
		rfc2544_both_ways(&r,
				  &(struct series){ &r.bench, WAY_BOTH, size }),
		0);
	judge_validate(result);
	if (marks_of_validation(result, marks, 0))
		res_set_str(result, "why", error_message());
	json_object_put(port);
	return result;
}

static double percent_of(json_object *result, enum way_id way)
{
	return throughput_percent(res_at(throughput_rows(result, way), "", 0));
}

static void faults_and_outcomes(void **state)
{
	static const struct {
		struct simulation sim;
		const char *outcome, *limit;
		enum way_id way;
		double low, high; /* the throughput that way, in percent */
	} rows[] = {
		{ {}, "pass", "link", WAY_FORWARD, 99.97, 99.99 },
		{ { .way[0].delay_ns = 3e8 },
		  "pass",
		  "link",
		  WAY_FORWARD,
		  99.97,
		  99.99 },
		{ { .stalled_trial = 1 },
		  "pass",
		  "link",
		  WAY_FORWARD,
		  99.97,
		  99.99 },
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
		{ { .way[0].corrupt = 1 },
		  "fail",
		  "corruption",
		  WAY_FORWARD,
		  0,
		  0 },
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
		{ { .way[0] = { 0.5 } }, "fail", "loss", WAY_FORWARD, 49.7, 50 },
		{ { .bus_share = 1.16 }, "fail", "bus", WAY_BOTH, 57.7, 58 },
		{ { .duplex_loss = 0.005 }, "fail", "loss", WAY_BOTH, 0, 0 },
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

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		json_object *r = validate(rows[i].sim, 1518, 0, 1, &min_99);
		double percent = percent_of(r, rows[i].way);

		if (!res_is(r, "outcome", rows[i].outcome) ||
		    !res_is(r, "verdict.limit", rows[i].limit) ||
		    !res_is(r, "verdict.direction", way_name(rows[i].way)) ||
		    !(percent >= rows[i].low && percent <= rows[i].high) ||
		    res_is(r, "outcome", "pass") == !!res_str(r, "why"))
			fail_msg("row %zu: %s at %g%%, %s, %s: %s", i,
				 text_of(r, "outcome"), percent,
				 text_of(r, "verdict.limit"),
				 text_of(r, "verdict.direction"),
				 text_of(r, "why"));
		json_object_put(r);
	}
}

static void unknown_loss_is_inconclusive(void **state)
{
	json_object *r =
		validate((struct simulation){ .way[0].uncounted = true }, 1518,
			 0, 1, &(struct marks){ 0, NAN, NAN });

	assert_string_equal(res_str(r, "outcome"), "inconclusive");
	assert_string_equal(res_str(r, "verdict.limit"), "undetermined");
	assert_true(isnan(percent_of(r, WAY_FORWARD)));
	assert_null(res_get(res_at(r, "back_to_back", 0), "frames"));
	json_object_put(r);
}

static void each_mark_has_its_own_figure(void **state)
{
	static const struct {
		struct simulation sim;
		struct marks marks;
		double max_loss;
		const char *outcome;
	} rows[] = {
		{ {}, { 100, 100, NAN }, 0, "pass" },
		{ { .way[0].hop_share = 0.993 }, { 99.5, NAN, NAN }, 0, "fail" },
		{ { .bus_share = 0.993 }, { 100, NAN, NAN }, 0, "inconclusive" },
		{ { .bus_share = 1.16 }, { 99, NAN, NAN }, 0, "pass" },
		{ { .bus_share = 1.16 }, { NAN, 55, NAN }, 0, "pass" },
		{ { .core_pps = 2100 }, { 99, 99, NAN }, 0, "inconclusive" },
		{ { .way[1].loss = 0.05 }, { 99, 99, NAN }, 10, "pass" },
		{ { .way[1].corrupt = 0.05 }, { 99, NAN, NAN }, 10, "fail" },
		{ { .way[1].delay_ns = 1e6 }, { NAN, NAN, 2e6 }, 0, "pass" },
		{ { .way[1].delay_ns = 3e6 }, { NAN, NAN, 2e6 }, 0, "fail" },
		{ { .way[1].loss = 0.5 }, { NAN, NAN, 2e6 }, 0, "inconclusive" },
		{ { .way[1].loss = 0.5 }, { NAN, NAN, NAN }, 0, "unknown" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		json_object *r = validate(rows[i].sim, 1518, rows[i].max_loss,
					  1, &rows[i].marks);

		if (strcmp(text_of(r, "outcome"), rows[i].outcome) != 0)
			fail_msg("row %zu: %s: %s", i, text_of(r, "outcome"),
				 text_of(r, "why"));
		json_object_put(r);
	}
}

static void workers_are_added_and_then_kept(void **state)
{
	struct simulation host = { .link_bps = 10e9,
				   .core_pps = 1.5e6,
				   .cpus = 32 };
	json_object *r = validate(host, 64, 0, 1, &min_99), *trial;
	size_t first;

	assert_string_equal(res_str(r, "outcome"), "pass");
	assert_true(res_num(res_at(r, "throughput", 0), "pps") > 14.877e6);
	json_object_put(r);

	host.way[0].hop_share = 0.5;
	r = validate(host, 64, 0, 1, &min_99);
	assert_true(fabs(percent_of(r, WAY_FORWARD) - 49.85) < 0.15);
	first = res_u64(res_at(r, "throughput", 0), "first_trial");
	res_for_each(trial, r, "trials")
		if (trial_i >= first && res_is(trial, "direction", "forward"))
			assert_int_equal(res_len(res_at(trial, "ports", 0),
						 "workers"),
					 11);
	json_object_put(r);

	host.way[0].hop_share = 0;
	host.cpus = 5;
	r = validate(host, 64, 0, 1, &min_99);
	assert_true(fabs(res_num(res_at(r, "throughput", 0), "pps") - 7.5e6) <
		    1e3);
	assert_string_equal(res_str(r, "outcome"), "inconclusive");
	json_object_put(r);
}

/* Half of a burst at the line rate waits, so a buffer of 1,000 takes 2,000. */
static void burst_is_found_from_the_buffer(void **state)
{
	json_object *r =
		validate((struct simulation){ .way[0] = { 0.5, 1000 } }, 1518,
			 0, 1, &min_99);

	assert_in_range(res_u64(res_at(r, "back_to_back", 0), "frames"), 1900,
			2002);
	assert_true(res_true(res_at(r, "reverse_back_to_back", 0), "at_least"));
	json_object_put(r);
}

static void long_trial_has_the_last_word(void **state)
{
	json_object *r = validate((struct simulation){ .way[0].loss = 1e-5 },
				  1518, 0, 60, &min_99);

	assert_true(res_num(res_at(res_at(r, "trials", 0), "ports", 0),
			    "rx.lost") == 0);
	assert_string_equal(res_str(r, "outcome"), "fail");
	assert_true(percent_of(r, WAY_REVERSE) > 99.9);
	json_object_put(r);
}

static void sound_link_takes_a_trial_each_way(void **state)
{
	json_object *r = validate((struct simulation){}, 512, 0, 1, &min_99);

	assert_int_equal(res_len(r, "trials"), WAYS);
	json_object_put(r);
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
		{ "'lost':5,'lost_percent':5,'crc_errors':5", "fail" },
		{ "'lost':null,'lost_percent':null", "inconclusive" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		json_object *r = parse("{'ports':[{'rx':{'frames':95,%s}}]}",
				       rows[i].rx);
		int err = marks_of_loss(r, 2, rows[i].err);

		if (!res_is(r, "outcome", rows[i].outcome) ||
		    !err != res_is(r, "outcome", "pass"))
			fail_msg("row %zu is %s", i, text_of(r, "outcome"));
		json_object_put(r);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(faults_and_outcomes),
		cmocka_unit_test(unknown_loss_is_inconclusive),
		cmocka_unit_test(each_mark_has_its_own_figure),
		cmocka_unit_test(workers_are_added_and_then_kept),
		cmocka_unit_test(burst_is_found_from_the_buffer),
		cmocka_unit_test(long_trial_has_the_last_word),
		cmocka_unit_test(sound_link_takes_a_trial_each_way),
		cmocka_unit_test(loss_mark),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
