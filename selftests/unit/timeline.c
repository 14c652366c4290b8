// SPDX-License-Identifier: GPL-2.0
/* Timelines of simulated runs, from the receiver's tracks to the result. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <json-c/json.h>

#include "base/json.h"
#include "raw/client/plan.h"
#include "raw/agent/agent.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "near.h"

#define STREAM 7
#define QUEUES 8
#define BOOT_NS (1000 * NSEC_PER_SEC)
#define ORIGIN_NS 1800000000000000000ULL

/* Times are seconds since the start. */
struct spell {
	double from, to;
};

struct scene {
	double pps, seconds, delay;
	unsigned int queues; /* that the frames are spread over; 0 for one */
	double lag; /* of the odd queues, or with one queue of the odd frames */
	struct spell outage[3];
	struct spell lossy; /* every tenth frame is lost */
	double moves_at; /* the frames come to other tracks from then on */
	unsigned int burst, burst_loses;
	unsigned int cycle,
		cycle_loses; /* frames in each, and those lost in its middle */
	double poll; /* the time between polls; 0 for a second */
	double laps; /* that the sender gains in the first outage, beyond its rate */
	bool lone; /* the sender's counts are unknown */
	bool unfinished;
};

static struct {
	const struct scene *scene;
	struct wr_track track[2 * QUEUES];
	u64 next[2]; /* the first frame yet to arrive, by whether it lags */
	struct poll_state view;
	struct recorder recorder;
	double shown[100]; /* the loss in each live report */
	struct raw_port port;
} sim;

static double sent_at(const struct scene *s, u64 n)
{
	return (double)(s->burst ? n - n % s->burst : n) / s->pps;
}

static bool within(const struct spell *spell, double t)
{
	return t >= spell->from && t < spell->to;
}

static bool is_lost(const struct scene *s, u64 n)
{
	for (size_t i = 0; i < ARRAY_SIZE(s->outage); i++)
		if (within(&s->outage[i], sent_at(s, n)))
			return true;
	if (s->cycle && n % s->cycle - 2 < s->cycle_loses)
		return true;
	return (within(&s->lossy, sent_at(s, n)) && n % 10 == 5) ||
	       (s->burst && n % s->burst >= s->burst - s->burst_loses);
}

static unsigned int queue_of(const struct scene *s, u64 n)
{
	return s->queues ? wr_random(1, n) % s->queues : 0;
}

static bool lags(const struct scene *s, u64 n)
{
	return (s->queues ? queue_of(s, n) : n) % 2;
}

static u64 ns_at(double seconds)
{
	return BOOT_NS + (u64)llround(seconds * NSEC_PER_SEC);
}

static double next_arrival(const struct scene *s, bool late)
{
	u64 *n = &sim.next[late];

	while (sent_at(s, *n) < s->seconds &&
	       (lags(s, *n) != late || is_lost(s, *n))) {
		if (within(s->outage, sent_at(s, *n)))
			*n = MAX(*n, (u64)(s->outage->to * s->pps) - 2);
		++*n;
	}
	if (sent_at(s, *n) >= s->seconds)
		return INFINITY;
	return sent_at(s, *n) + s->delay + late * s->lag +
	       (s->burst ? (double)(*n % s->burst) * 1e-6 : 0);
}

static void deliver_until(const struct scene *s, double now)
{
	for (;;) {
		bool late = next_arrival(s, true) < next_arrival(s, false);
		double at = next_arrival(s, late);
		u64 n = sim.next[late];
		struct wr_track *t = &sim.track[queue_of(s, n)];
		struct wr_stamp stamp = { STREAM, (u32)n };

		if (at > now)
			return;
		t += s->moves_at && at >= s->moves_at ? QUEUES : 0;
		t->stream = STREAM;
		t->timed = true;
		stamp.time = (u32)(ns_at(sent_at(s, n)) / WR_STAMP_TICK_NS);
		wr_track_add(t, &stamp, 60, ns_at(at));
		sim.next[late]++;
	}
}

static void set_totals(const struct scene *s, double now, struct arrivals *a)
{
	struct raw_port *port = &sim.port;
	struct raw_worker *w;

	record_clear(port);
	arrivals_report(a, STREAM, 1, &port->rx);
	if (s->lone)
		return;
	w = array_add(&port->workers);
	w->stream = STREAM;
	w->frames = ceil(fmin(now, s->seconds) * s->pps);
	if (now > s->outage->to)
		w->frames += s->laps * 0x1p32;
	port->tx.frames = w->frames;
	port->rx.lost = w->frames - port->rx.frames;
}

/* What an agent and the controller do for one interval. */
static struct interval poll_at(double now, bool ended)
{
	const struct id_group group = { id_group_type, STREAM, 1 };
	const struct scene *s = sim.scene;
	struct arrivals a = {};
	DEFINE_LOCAL(snapshot, snapshot);

	deliver_until(s, now);
	for (size_t i = 0; i < ARRAY_SIZE(sim.track); i++)
		arrivals_add(&a, &sim.track[i]);
	set_totals(s, now, &a);
	poll_state_advance(&sim.view, &a, ns_at(now), ended);
	snapshot_gaps(&a, &group, &sim.view, &snapshot.gaps);
	snapshot_streams(&a, &group, &sim.view, &snapshot.streams);
	arrivals_free(&a);
	for_each(gap, snapshot.gaps)
		gap->ago_seconds -= now;
	recorder_add_gaps(&sim.recorder, &snapshot.gaps, true, INFINITY);
	return recorder_add(&sim.recorder, &sim.port, &snapshot,
			    fmin(now, s->seconds));
}

static int reset(void **state)
{
	recorder_free(&sim.recorder);
	record_clear(&sim.port);
	free(sim.view.told);
	memset(&sim, 0, sizeof(sim));
	return 0;
}

static const struct raw_port *play(const struct scene *s)
{
	const struct gap_array none = { gap_type };
	double poll = s->poll ?: 1;

	reset(NULL);
	sim.scene = s;
	sim.port = UNKNOWN(raw_port);
	recorder_init(&sim.recorder, 2 * NSEC_PER_SEC);
	sim.recorder.timeline.origin_ns = ORIGIN_NS;
	for (size_t i = 1; (double)i * poll < s->seconds + s->unfinished; i++)
		sim.shown[(i - 1) % ARRAY_SIZE(sim.shown)] =
			poll_at((double)i * poll, false).lost;
	if (!s->unfinished)
		poll_at(s->seconds + 2, true);
	recorder_export(&sim.recorder, &sim.port, &none, !s->unfinished);
	return &sim.port;
}

static double start_of(u64 unix_ns)
{
	return (double)(unix_ns - ORIGIN_NS) / NSEC_PER_SEC;
}

/* Of the intervals that lie within these times. */
static double lost_between(const struct timeline *t, double from, double to)
{
	double lost = 0;

	for_each(i, t->intervals)
		if (start_of(i->unix_ns) >= from - 1e-6 &&
		    start_of(i->unix_ns) + i->seconds <= to + 1e-6)
			lost += i->lost;
	return lost;
}

static void frames_in_flight_are_not_lost(void **state)
{
	static const struct scene scenes[] = {
		{ 2000, 6, .delay = 1.5 },
		{ 20000, 4, .queues = QUEUES, .lag = 0.02 },
		{ 20000, 4, .queues = QUEUES, .lag = 0.02, .lone = true },
		{ 30, 40, .queues = QUEUES, .lag = 0.02 },
		{ 0.2, 80, .delay = 1.1, .queues = 2 },
		{ 2000, 6, .lag = 0.2 },
		{ 45, 20, .lag = 0.3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		const struct raw_port *port = play(&scenes[i]);

		for (size_t k = 0; k < ARRAY_SIZE(sim.shown); k++)
			if (sim.shown[k] != 0)
				fail_msg("scene %zu shows %g lost at %zu s", i,
					 sim.shown[k], k + 1);
		for_each(interval, port->intervals)
			assert_true(interval->lost == 0);
		assert_true(port->outages.known);
		assert_int_equal(port->outages.n, 0);
	}
}

/* The queues' lag alone looks like 200 missing frames at any moment. */
static void a_small_loss_is_placed_among_many_queues(void **state)
{
	static const struct scene scenes[] = {
		{ 20000, 6, 0, QUEUES, 0.02, .lossy = { 3.2, 3.21 } },
		{ 20000, 6, 0, QUEUES, 0.02, .lossy = { 3.2, 3.21 },
		  .lone = true },
		{ 20000, 6, 0, 0, 0.1, .lossy = { 3.2, 3.21 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		const struct raw_port *port = play(&scenes[i]);

		assert_near(port->rx.lost, 20, 0);
		assert_near(sim.shown[3], 20, 0);
		assert_near(lost_between(&port->timeline, 3, 4), 20, 0);
		assert_near(lost_between(&port->timeline, 0, 6), 20, 0);
		assert_int_equal(port->outages.n, 0);
	}
}

static void expect_outages(const struct scene *s)
{
	const struct raw_port *port = play(s);
	size_t n = 0;

	for (; n < ARRAY_SIZE(s->outage) && s->outage[n].to; n++) {
		const struct outage *o = array_at(port->outages, n);
		double from = s->outage[n].from;
		double to = fmin(s->outage[n].to, s->seconds);
		double slack = 1.5 / s->pps + s->lag;

		assert_near(start_of(o->start_unix_ns), from, slack + s->delay);
		assert_near(o->seconds, to - from, slack);
		assert_near(o->lost, (to - from) * s->pps, 1);
		assert_true(o->ongoing == (to == s->seconds));
		assert_true(lost_between(&port->timeline, floor(from),
					 ceil(to)) >= o->lost - 1);
		if (to - from > 3)
			assert_near(lost_between(&port->timeline, ceil(from),
						 ceil(from) + 1),
				    s->pps, 1);
	}
	assert_int_equal(port->outages.n, n);
	assert_near(lost_between(&port->timeline, 0, s->seconds), port->rx.lost,
		    0);
}

static void outages_have_their_start_and_length(void **state)
{
	static const struct scene scenes[] = {
		{ 1000, 12, .outage = { { 2.5, 7.5 } } },
		{ 1000, 12, .outage = { { 2.5, 7.5 } }, .lone = true },
		{ 1000, 12, 0, QUEUES, 0.001, { { 2.5, 7.5 } } },
		{ 1000, 12, .outage = { { 2.5, 7.5 } }, .moves_at = 5 },
		{ 1000, 4,
		  .outage = { { 1.1, 1.15 }, { 1.3, 1.6 }, { 2.9, 3 } } },
		{ 1000, 9, .outage = { { 0, 4.25 }, { 6.5, 99 } } },
		{ 1000, 3, .outage = { { 0, 99 } } },
		{ 50, 60, 0, QUEUES, .outage = { { 30.1, 50.1 } } },
		/* The first must not teach a track that such steps are usual. */
		{ 10, 99, .outage = { { 2, 70 }, { 72, 73 } } },
		/* The stamp's clock comes round in it. */
		{ 100, 50, 0, 2, .outage = { { 5, 39.36 } } },
		{ 1000, 8, .outage = { { 2.5, 99 } }, .unfinished = true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		print_message("scene %zu\n", i);
		expect_outages(&scenes[i]);
	}
}

static void an_outage_is_shown_while_it_lasts(void **state)
{
	static const double want[] = { 0, 0, 0, 0, 2500, 1000, 1000, 500, 0 };

	play(&(struct scene){ 1000, 10, .outage = { { 2.5, 7.5 } } });
	for (size_t i = 0; i < ARRAY_SIZE(want); i++)
		assert_near(sim.shown[i], want[i], 0);
}

static void a_draft_leaves_out_what_is_in_flight(void **state)
{
	const struct raw_port *port = play(&(struct scene){
		1000, 5, 0.5, .lossy = { 1, 1.1 }, .unfinished = true });

	assert_near(port->tx.frames - port->rx.frames, 510, 1);
	assert_near(port->rx.lost, 10, 0);
}

static void the_tail_of_a_burst_is_no_outage(void **state)
{
	const struct raw_port *port = play(
		&(struct scene){ 1000, 6, .burst = 1000, .burst_loses = 5 });

	assert_near(port->rx.lost, 30, 0);
	assert_int_equal(port->outages.n, 0);
}

static void each_interval_has_its_own_latency(void **state)
{
	static const u64 delays[] = { 10000, 600000000, 5000, 2000000000 };
	const struct id_group group = { id_group_type, STREAM, 1 };
	static struct wr_track track = { STREAM, .timed = true };
	u32 n = 0;

	for (size_t i = 0; i < ARRAY_SIZE(delays); i++) {
		struct wr_hist interval = {};
		struct arrivals a = {};
		DEFINE_LOCAL(latency, got);

		/* One frame in the interval is far later than the rest. */
		for (u64 k = 0; k < 2000; k++) {
			u64 sent = ns_at(3.0 * (double)i) + 8000 * k;
			struct wr_stamp stamp = { STREAM, n++,
						  sent / WR_STAMP_TICK_NS };

			wr_track_add(&track, &stamp, 60,
				     sent + delays[i] +
					     (k ? k % 101 * 40000 : 90000000));
		}
		wr_track_turn(&track);
		arrivals_add(&a, &track);
		arrivals_latency(&a, &group, &interval);
		arrivals_free(&a);
		latency_set(&got, &interval);
		assert_near(got.min, (double)delays[i], 8);
		assert_near(got.p50 - got.min, 2e6, 4e4);
		assert_near(got.jitter, 4e6, 8e4);
	}
}

static void outages_are_all_counted(void **state)
{
	static const struct {
		struct scene scene;
		double outages;
	} rows[] = {
		{ { 1000, 10, .cycle = 100, 50, .poll = 1.9 }, 100 },
		{ { 1000, 10, 0, 4, .cycle = 100, 50, .poll = 1.9 }, 100 },
		/* More frames are lost than arrive. */
		{ { 100, 8, .cycle = 8, 5 }, 100 },
		/* As close as they can be, and more than can be listed. */
		{ { 1000, 30, .cycle = 24, 21, .poll = 1.9 }, 1250 },
		/* The controller is held up, and the history overflows. */
		{ { 1000, 50, .cycle = 100, 50, .poll = 30 }, 500 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct raw_port *port = play(&rows[i].scene);

		assert_near((double)port->outages.n +
				    or_zero(port->outages_omitted),
			    rows[i].outages, 0);
		assert_int_equal(known(port->outages_omitted),
				 rows[i].outages > 100);
		if (rows[i].scene.poll < 2)
			assert_near(port->rx.lost_in_outages, port->rx.lost, 0);
	}
}

static void a_port_tells_of_the_flaps_that_it_forgot(void **state)
{
	struct carrier_log log = { 2, { { 1, 2, 0, 300 }, { 3, 0, 0, 301 } } };
	struct gap_array gaps = { gap_type };
	u64 told = 7;

	snapshot_carrier(&log, &told, 9, &gaps);
	snapshot_carrier(&log, &told, 9, &gaps);
	assert_int_equal(gaps.n, 4);
	assert_near(gaps.item[0]->forgotten, 293, 0);
	assert_true(gaps.item[2]->ongoing && gaps.item[3]->ongoing);
	array_clear(&gaps);
}

static void an_outage_may_last_for_laps(void **state)
{
	static const struct scene scenes[] = {
		{ 1e5, 30000.5, .outage = { { 0.25, 30000.25 } },
		  .poll = 1000 },
		{ 1e5, 50000.5, 0, 4, .outage = { { 0.25, 50000.25 } },
		  .poll = 1000, .lone = true },
		{ 1e5, 500000.5, .outage = { { 0.25, 500000.25 } },
		  .moves_at = 9, .poll = 1e4, .lone = true },
		/* One lap exactly, so the numbers seem to follow on. */
		{ 65536, 65536.5, .outage = { { 0.25, 65536.25 } },
		  .poll = 1000, .lone = true },
		/* Only the sender can know of these. */
		{ 1e5, 50000.5, .outage = { { 0.25, 50000.25 } }, .poll = 1000,
		  .laps = 2 },
		{ 1e5, 100000.5, .outage = { { 0, 100000.25 } }, .poll = 1000 },
	};

	for (const struct scene *s = scenes; s < scenes + ARRAY_SIZE(scenes);
	     s++) {
		const struct raw_port *port = play(s);
		double seconds = s->outage->to - s->outage->from;
		double lost = seconds * s->pps + s->laps * 0x1p32;

		assert_near(port->rx.reordered, 0, 0);
		assert_near(port->rx.lost, lost, 0);
		assert_int_equal(port->outages.n, 1);
		assert_near(port->outages.item[0]->lost, lost, 0);
		assert_near(port->outages.item[0]->seconds, seconds, 1);
		assert_false(port->outages.item[0]->ongoing);
	}
}

static size_t json_len(const struct timeline *t)
{
	json_object *json = json_encode(t);
	size_t len = strlen(json_object_to_json_string(json));

	json_object_put(json);
	return len;
}

/* One frame is lost in every @step'th second. */
static void fill(struct timeline *t, u64 seconds, u64 step)
{
	t->origin_ns = ORIGIN_NS;
	for (u64 n = 1; n <= seconds; n++) {
		struct interval *i = timeline_append(t, (double)n);

		i->sent = 1000;
		i->lost = n % step == 0;
		i->received = i->sent - i->lost;
		timeline_thin(t);
	}
}

static void a_long_run_stays_small_and_keeps_its_faults(void **state)
{
	DEFINE_LOCAL(timeline, night);
	DEFINE_LOCAL(timeline, days);
	DEFINE_LOCAL(timeline, worst);
	double sent = 0;

	fill(&night, 8 * 3600ULL, 9000);
	fill(&days, 80 * 3600ULL, 9000);
	assert_true(json_len(&days) <= 2 * json_len(&night));
	for (int n = 9000; n <= 80 * 3600; n += 9000)
		assert_near(lost_between(&days, n - 1, n), 1, 0);
	for_each(i, days.intervals)
		sent += i->sent;
	assert_near(sent, 80 * 3600e3, 0);

	fill(&worst, 3000, 2);
	assert_int_equal(worst.intervals.n, TIMELINE_INTERVALS_MAX);
	assert_near(lost_between(&worst, 0, 3000), 1500, 0);
}

static void add_gap(struct timeline *t, double from, double seconds,
		    double missing, double unsent)
{
	struct gap gap = { gap_type, -from, seconds, missing, unsent, !missing };

	timeline_add_gap(t, &gap, 0, INFINITY);
}

/* Both ports and two streams tell of one flap, and the receiving port late. */
static void witnesses_of_one_outage_agree(void **state)
{
	DEFINE_LOCAL(timeline, t);

	add_gap(&t, 10, 0.3, 0, 300);
	add_gap(&t, 10, 0.3, 0, 150);
	add_gap(&t, 10, 0.31, 310, 0);
	add_gap(&t, 10, 0.31, 155, 0);
	add_gap(&t, 11, 0, 0, 0);
	add_gap(&t, 11.1, 0.2, 200, 0);
	add_gap(&t, 20, 0, 0, 0);
	assert_int_equal(t.outages.n, 3);
	assert_near(t.outages.item[0]->seconds, 0.31, 1e-9);
	assert_near(t.outages.item[0]->lost, 465, 0);
	assert_true(t.outages.item[0]->carrier_lost);
	assert_false(t.outages.item[1]->carrier_lost);
	assert_true(isnan(t.outages.item[2]->seconds));
}

static void too_many_outages_leave_the_longest(void **state)
{
	DEFINE_LOCAL(timeline, t);

	for (int i = 0; i < TIMELINE_OUTAGES_MAX + 50; i++)
		add_gap(&t, 10 * i, i == 3 ? 5 : 1, 100, 0);
	assert_int_equal(t.outages.n, TIMELINE_OUTAGES_MAX);
	assert_near(t.outages_omitted, 50, 0);
	assert_near(t.outages.item[0]->seconds, 5, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_in_flight_are_not_lost),
		cmocka_unit_test(a_small_loss_is_placed_among_many_queues),
		cmocka_unit_test(outages_have_their_start_and_length),
		cmocka_unit_test(an_outage_is_shown_while_it_lasts),
		cmocka_unit_test(a_draft_leaves_out_what_is_in_flight),
		cmocka_unit_test(the_tail_of_a_burst_is_no_outage),
		cmocka_unit_test(each_interval_has_its_own_latency),
		cmocka_unit_test(outages_are_all_counted),
		cmocka_unit_test(a_port_tells_of_the_flaps_that_it_forgot),
		cmocka_unit_test(an_outage_may_last_for_laps),
		cmocka_unit_test(a_long_run_stays_small_and_keeps_its_faults),
		cmocka_unit_test(witnesses_of_one_outage_agree),
		cmocka_unit_test(too_many_outages_leave_the_longest),
	};

	return cmocka_run_group_tests(tests, NULL, reset);
}
