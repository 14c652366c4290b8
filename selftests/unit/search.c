// SPDX-License-Identifier: GPL-2.0
/* The searches alone, on a device that is only a function. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "study/validate/bounds.h"

#include <cmocka.h>

#define LINE_PPS 1e6
#define SECOND NSEC_PER_SEC

/*
 * The worked example of draft-ietf-bmwg-mlrsearch-15: four goals, at six points.
 * Its table calls the last goal a lower bound at the last two. That is a slip: it
 * also gives exceed ratios of 43% and 27% there, which by its rule fail 20%.
 */
static void the_drafts_example(void **state)
{
	static const struct goal goals[] = {
		{ 0, 0, 60 * SECOND, 60 * SECOND },
		{ 0, 0.5, 60 * SECOND, 120 * SECOND },
		{ 0.5, 0.5, SECOND, 120 * SECOND },
		{ 0.5, 0.2, 60 * SECOND, 60 * SECOND },
	};
	static const struct {
		unsigned int trials, seconds;
		double lost_percent;
		const char *bounds; /* by goal: none, lower or upper */
	} points[] = {
		{ 59, 1, 0, "...." },	{ 1, 1, 1, "U..." },
		{ 59, 1, 1, "U..U" },	{ 1, 1, 0, "U.LU" },
		{ 1, 60, 0.1, "U.LU" }, { 1, 60, 0, "ULLU" },
	};
	struct trial_times counters[ARRAY_SIZE(goals)] = {};

	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		char bounds[ARRAY_SIZE(goals) + 1] = "";

		for (size_t g = 0; g < ARRAY_SIZE(goals); g++) {
			bool good = points[i].lost_percent <= goals[g].max_loss;

			for (unsigned int n = 0; n < points[i].trials; n++)
				add_trial_time(&counters[g], &goals[g],
					       points[i].seconds * SECOND,
					       good);
			bounds[g] =
				".LU"[goal_classify(&goals[g], &counters[g])];
		}
		assert_string_equal(bounds, points[i].bounds);
	}
}

static struct fake {
	double limit_pps, bucket;
	double collapse; /* the share of the limit that still passes an overload */
	double leak; /* the share that is lost above half the limit */
	double fault; /* and at every rate */
	unsigned int stray_one_in, stray_trial; /* the second counts from 1 */
	bool damages, host_drops;
	unsigned int lucky_trial; /* gets half as much again through */
	u64 seed;
	unsigned int trials;
	double seconds;
} fake;

static double chance(unsigned int which)
{
	return (double)(wr_random(fake.seed, 2 * fake.trials + which) >> 11) /
	       0x1p53;
}

static int fake_trial(void *arg, const struct trial *t, struct trial_result *r)
{
	double pps = isnan(t->pps) ? LINE_PPS * LINE_PERCENT / 100 : t->pps;
	double frames = t->count ? (double)t->count :
				   round(pps * (double)t->time_ns / SECOND);
	double seconds = frames / pps;
	double luck = fake.trials + 1 == fake.lucky_trial ? 1.5 : 1;
	double room = floor(luck * fake.limit_pps * seconds + fake.bucket);
	double got = frames <= room ? frames :
				      floor(room * (fake.collapse ?: 1));

	fake.trials++;
	fake.seconds += seconds;
	if (pps > fake.limit_pps / 2)
		got -= ceil(got * fake.leak);
	got -= floor(got * fake.fault + chance(0));
	got -= chance(1) * fake.stray_one_in > fake.stray_one_in - 1 &&
	       fake.stray_one_in;
	got -= fake.trials == fake.stray_trial;
	*r = (struct trial_result){
		.id = (int)fake.trials,
		.offered_percent = 100,
		.sent_pps = pps,
		.arrived_pps = got / seconds,
		.lost_percent = 100 * (frames - got) / frames,
		.damaged = fake.damages && got < frames,
		.host_dropped = fake.host_drops && got < frames,
		.workers = 1,
	};
	return 0;
}

static const struct device device = { fake_trial, .line_pps = LINE_PPS };
static const struct aims usual = { 1, { 0 }, { NAN }, SECOND, SECOND };
static const struct aims full = { 1,	      { 0 },	   { NAN },
				  2 * SECOND, 60 * SECOND, true };

static struct throughput search(struct fake f, const struct aims *aims)
{
	struct throughput found;

	fake = f;
	assert_int_equal(search_throughput(&device, aims, &found), 0);
	return found;
}

static void assert_within_1_percent(double pps, double limit)
{
	if (!(fabs(pps / limit - 1) <= 0.01))
		fail_msg("seed %llu: %g for a limit of %g, in %u trials",
			 fake.seed, pps, limit, fake.trials);
}

static void stray_drops_do_not_move_the_answer(void **state)
{
	unsigned int trials = 0, lossy = 0;

	for (u64 seed = 1; seed <= 100; seed++) {
		double limit = LINE_PPS * (double)(5 + seed % 93) / 100;
		struct throughput found =
			search((struct fake){ limit, .stray_one_in = 10,
					      .seed = seed },
			       &usual);

		assert_within_1_percent(found.goal->pps, limit);
		assert_true(found.goal->pps <= limit);
		trials += fake.trials;
		lossy += found.goal->lossy > 0;
	}
	assert_in_range(trials, 800, 1000);
	assert_in_range(lossy, 10, 50);
}

/* What gets through such a device is no guide, so the search halves. */
static void nor_where_an_overload_collapses(void **state)
{
	for (u64 seed = 1; seed <= 100; seed++) {
		double limit = LINE_PPS * (double)(5 + seed % 93) / 100;

		assert_within_1_percent(
			search((struct fake){ limit, .collapse = 0.3,
					      .stray_one_in = 10,
					      .seed = seed },
			       &usual)
				.goal->pps,
			limit);
	}
}

static void sound_link_takes_one_trial(void **state)
{
	assert_true(search((struct fake){ LINE_PPS }, &usual).goal->at_line);
	assert_int_equal(fake.trials, 1);
	assert_true(search((struct fake){ LINE_PPS }, &full).goal->at_line);
	assert_int_equal(round(fake.seconds), 62);
}

static void stray_drop_at_the_line_is_reported(void **state)
{
	struct throughput found =
		search((struct fake){ LINE_PPS, .stray_trial = 1 }, &usual);

	assert_true(found.goal->at_line);
	assert_int_equal(found.goal->lossy, 1);
	assert_true(found.first.lost_percent == 0);
	assert_false(search((struct fake){ LINE_PPS, .stray_trial = 1 }, &full)
			     .goal->at_line);
	/* The goal is the same whatever a trial meets; the error test counts the damage. */
	assert_true(search((struct fake){ LINE_PPS, .stray_trial = 1,
					  .damages = true },
			   &usual)
			    .goal->at_line);
}

static void loss_at_every_rate_is_not_searched_away(void **state)
{
	for (u64 seed = 1; seed <= 100; seed++) {
		struct fake cable = { LINE_PPS, .fault = 3e-6 * (double)seed,
				      .seed = seed };

		assert_true(search(cable, &usual).goal->pps == 0);
		assert_in_range(fake.trials, 4, 12);
	}
}

static void several_goals_share_their_trials(void **state)
{
	const struct aims two = { 2, { 0, 0.5 }, { NAN, NAN }, SECOND, SECOND };
	const struct fake leaky = { 8e5, .leak = 0.001 };
	struct throughput found = search(leaky, &two);
	unsigned int together = fake.trials, apart;

	assert_within_1_percent(found.goal[0].pps, 4e5);
	assert_within_1_percent(found.goal[1].pps, 8e5 / 0.996);
	search(leaky, &usual);
	apart = fake.trials;
	search(leaky, &(struct aims){ 1, { 0.5 }, { NAN }, SECOND, SECOND });
	assert_true(together < apart + fake.trials);
}

static void bucket_is_not_taken_for_rate(void **state)
{
	static const double buckets[] = { 0, 30, 100, 500, 2000 };

	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++) {
		struct fake policer = { 1e4, buckets[i] };

		assert_within_1_percent(search(policer, &usual).goal->pps, 1e4);
		assert_within_1_percent(search(policer, &full).goal->pps, 1e4);
	}
}

static void only_a_bucket_lengthens_the_trials(void **state)
{
	struct fake uneven = { 1e5, .lucky_trial = 2 };
	struct fake receiver = { 1e4, 500, .host_drops = true };

	assert_int_equal(search(uneven, &usual).final_ns, SECOND);
	assert_int_equal(search(receiver, &usual).final_ns, SECOND);
	receiver.host_drops = false;
	assert_true(search(receiver, &usual).final_ns > 10 * SECOND);
}

/* At half the line, half of a burst waits. */
static void burst_outlives_a_stray_drop(void **state)
{
	for (unsigned int stray = 0; stray < 10; stray++) {
		double frames;

		fake = (struct fake){ LINE_PPS / 2, 1000,
				      .stray_trial = stray };
		assert_int_equal(
			search_burst(&device, 1, 1000000, true, &frames), 0);
		assert_in_range(frames, 1960, 2002);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_drafts_example),
		cmocka_unit_test(stray_drops_do_not_move_the_answer),
		cmocka_unit_test(nor_where_an_overload_collapses),
		cmocka_unit_test(sound_link_takes_one_trial),
		cmocka_unit_test(stray_drop_at_the_line_is_reported),
		cmocka_unit_test(loss_at_every_rate_is_not_searched_away),
		cmocka_unit_test(several_goals_share_their_trials),
		cmocka_unit_test(bucket_is_not_taken_for_rate),
		cmocka_unit_test(only_a_bucket_lengthens_the_trials),
		cmocka_unit_test(burst_outlives_a_stray_drop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
