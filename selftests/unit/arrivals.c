// SPDX-License-Identifier: GPL-2.0
/* What a receiver makes of a frame's checksums, and of a stream's delay. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <wirerate/check.h>

#include "raw/agent/agent.h"
#include "raw/frames/frames.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

#define HEADER 14

/* WR_UNCHECKED also if the frame is no longer known as ours. */
static enum wr_check check(const u8 *frame, u32 len)
{
	const u8 *end = frame + len;
	struct wr_cover cover;
	struct wr_stamp stamp;
	enum wr_check verdict;

	if (!wr_stamp_find(frame + HEADER, end, wr_be16(frame + HEADER - 2),
			   &stamp))
		return WR_UNCHECKED;
	verdict = wr_check_frame(&stamp, end, end - stamp.ip, &cover);
	if (verdict != WR_UNSUMMED)
		return verdict;
	for (u32 i = 0; i < cover.len; i++)
		cover.sum +=
			wr_wire16(stamp.ip[cover.skip + i] << (i % 2 ? 0 : 8));
	return wr_sum_is_sound(cover.sum) ? WR_SOUND : WR_CORRUPT;
}

static void any_changed_byte_shows(void **state)
{
	/* IPv6 has no checksum for its class, flow label and hop limit. */
	static const struct {
		const char *options;
		u32 from;
	} rows[] = {
		{ "", HEADER },
		{ ",'proto':'tcp'", HEADER },
		{ ",'size':'65'", HEADER },
		{ ",'size':'1518'", HEADER },
		{ ",'vlan':'5','mpls':'16,17','size':'99'", HEADER + 12 },
		{ ",'ipv6':'yes','size':'101'", HEADER + 8 },
		{ ",'ipv6':'yes','proto':'tcp'", HEADER + 8 },
	};
	static struct module_sender s;
	static struct traffic t;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct sender_request *request =
			parse(sender_request, "{'spec':{'payload':'random'%s}}",
			      rows[i].options);
		u32 len, corrupt = 0;
		u8 *frame;

		memset(&s, 0, sizeof(s));
		assert_int_equal(traffic_from_options(&t, &request->spec), 0);
		assert_int_equal(frames_build(&t, "eth0", 1500, &s), 0);
		frame = s.frameset.bytes;
		len = s.frameset.frames->len;
		assert_int_equal(check(frame, len), WR_SOUND);
		assert_int_not_equal(check(frame, len - 1), WR_SOUND);
		for (u32 at = rows[i].from; at < len; at++) {
			for (u32 bits = 1; bits < 256; bits += 127) {
				frame[at] ^= bits;
				assert_int_not_equal(check(frame, len),
						     WR_SOUND);
				corrupt += check(frame, len) == WR_CORRUPT;
				frame[at] ^= bits;
			}
		}
		assert_true(corrupt >= 3 * (len - rows[i].from - 10));
		frameset_free(&s.frameset);
		record_free(request);
	}
}

static void sums_are_multiples(void **state)
{
	for (u64 i = 0; i < 200000; i++) {
		u64 sum = i < 140000 ? i :
				       (wr_random(0, i) >> 40) * 0xffff + i % 2;

		assert_int_equal(wr_sum_is_sound(sum), sum % 0xffff == 0);
	}
}

/* Delays in ns, of a frame that arrives at this share of the run. */
struct course {
	double constant, jitter;
	double from, to, slope; /* the delay rises for that part of the run */
	double low, high;
};

static double growth_of(const struct course *c, double seconds)
{
	const u32 frames = 8000;
	struct wr_trend trend = {};

	for (u32 i = 0; i < frames; i++) {
		double part = (double)i / frames, ns = seconds * 1e9;
		double delay =
			c->constant +
			c->jitter * (double)(wr_random(7, i) % 1000) / 1000 +
			c->slope * ns *
				(fmin(fmax(part, c->from), c->to) - c->from);

		wr_trend_add(&trend, (u64)(part * ns),
			     (u32)(u64)(delay / WR_STAMP_TICK_NS));
	}
	return trend_growth(&trend);
}

static void only_a_delay_that_still_rises_is_growth(void **state)
{
	static const struct course rows[] = {
		{ 3e8 },
		/* Another host's clock may be anywhere, and pass its wrap. */
		{ 0x1p35 - 1e6, 0, 0, 1, 0.1, 0.099, 0.101 },
		{ 1e7, 5e6, .high = 0.0005 },
		{ 0, 0, 0, 1, 0.003, 0.0029, 0.0031 },
		{ 1e7, 5e6, 0, 1, 0.1, 0.099, 0.102 },
		/* A bucket of tokens hides the start, and a queue that fills stops. */
		{ 0, 0, 0.65, 1, 0.1, 0.05, 0.101 },
		{ 0, 0, 0, 0.3, 0.1 },
		/* One stall, early or late. */
		{ 0, 0, 0.5, 0.501, 5 },
		{ 0, 0, 0.8, 0.801, 5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (int seconds = 1; seconds < 100; seconds *= 9) {
			double growth = growth_of(&rows[i], seconds);

			if (!(growth >= rows[i].low && growth <= rows[i].high))
				fail_msg("row %zu grows by %g in %d s", i,
					 growth, seconds);
		}
	}
	assert_true(isnan(trend_growth(&(struct wr_trend){})));
}

/* Every @step'th of @n frames, from number @first at @from seconds, each @copies times. */
struct train {
	u32 queue;
	double from, pps;
	u64 first, n, step, copies;
};

static double lost_of(u32 stream, const struct train trains[2])
{
	struct wr_track *track = must(calloc(2, sizeof(*track)));
	struct arrivals a = {};
	DEFINE_LOCAL(rx, rx);

	for (const struct train *t = trains; t < trains + 2; t++) {
		track[t->queue].stream = stream;
		for (u64 i = 0; i < t->n; i += t->step) {
			u64 ns =
				(u64)(1e9 * (1 + t->from + (double)i / t->pps));
			struct wr_stamp stamp = {
				stream, t->first + i - i % t->copies,
				stream == WR_STREAM_PKTGEN ? 0 : ns / 8
			};

			wr_track_add(&track[t->queue], &stamp, 60, ns);
		}
	}
	arrivals_add(&a, &track[0]);
	arrivals_add(&a, &track[1]);
	arrivals_report(&a, 0, UINT32_MAX, &rx);
	arrivals_free(&a);
	free(track);
	return rx.lost;
}

static void pktgen_loss_is_true_or_unknown(void **state)
{
	static const struct {
		struct train trains[2];
		double lost;
	} rows[] = {
		{ { { 0, 0, 1e3, 1, 101, 2, 1 } }, 50 },
		/* The interrupt moves to another CPU. */
		{ { { 0, 0, 1e3, 1, 100, 1, 1 },
		    { 1, 1, 1e3, 108, 100, 1, 1 } },
		  7 },
		/* clone_skb. */
		{ { { 0, 0, 1e3, 1, 5000, 1, 1000 } }, NAN },
		/* Two threads that each lose half: on one queue, and on two. */
		{ { { 0, 0, 1e3, 1, 100, 2, 1 },
		    { 0, 0.1, 1e3, 2, 100, 2, 1 } },
		  NAN },
		{ { { 0, 0, 1e3, 1, 100, 2, 1 }, { 1, 0, 1e3, 2, 100, 2, 1 } },
		  NAN },
		/* One is far ahead of the other. */
		{ { { 0, 0, 1e3, 1, 100, 1, 1 },
		    { 1, 0.01, 1e3, 9000, 100, 1, 1 } },
		  NAN },
		/* A second run, much later. */
		{ { { 0, 0, 1e6, 1, 200000, 1, 1 },
		    { 0, 9000, 1e6, 1, 9, 1, 1 } },
		  NAN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		double lost = lost_of(WR_STREAM_PKTGEN, rows[i].trains);

		if (known(rows[i].lost) ? lost != rows[i].lost : known(lost))
			fail_msg("row %zu: lost %g", i, lost);
	}
}

/* One frame in a thousand arrives, for 10 s on either side. */
static void laps_are_counted_at_10gbe(void **state)
{
	static const double outages[] = { 100, 150, 290, 3600, 7 * 86400 };
	const double pps = 1e10 / 672;
	const u64 n = 148800001, arrived = 2 * 148801ULL;

	for (size_t i = 0; i < ARRAY_SIZE(outages); i++) {
		u64 first = (u64)((10 + outages[i]) * pps);
		struct train trains[] = {
			{ 0, 0, pps, 0, n, 1000, 1 },
			{ i % 2, 10 + outages[i], pps, first, n, 1000, 1 },
		};

		assert_int_equal(lost_of(7, trains), first + n - arrived);
		/* A sender that only paused for so long lost nothing by it. */
		trains[1].first = n;
		assert_int_equal(lost_of(7, trains), 2 * n - arrived);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_changed_byte_shows),
		cmocka_unit_test(pktgen_loss_is_true_or_unknown),
		cmocka_unit_test(laps_are_counted_at_10gbe),
		cmocka_unit_test(sums_are_multiples),
		cmocka_unit_test(only_a_delay_that_still_rises_is_growth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
