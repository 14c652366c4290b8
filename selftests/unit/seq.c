// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include <wirerate/rate.h>
#include <wirerate/track.h>

#include "base/util.h"

#define WINDOW WR_SEQ_WINDOW

/* A span runs from the lowest number seen to the highest. */
static const struct row {
	u64 frames, duplicates, reordered, late, span;
	u32 numbers[9];
} rows[] = {
	{ 5, 0, 1, 0, 5, { 1, 2, 4, 3, 5 } },
	{ 4, 1, 0, 0, 4, { 1, 2, 2, 4 } },
	{ 9, 0, 0, 0, 10, { 0, 1, 2, 3, 4, 6, 7, 8, 9 } },
	{ 3, 0, 2, 0, 3, { 2, 1, 0 } },
	{ 4, 3, 0, 0, 1, { 7, 7, 7, 7 } },
	/* An old frame's duplicate is not also reordered. */
	{ 4, 1, 0, 0, 3, { 1, 2, 3, 1 } },
	{ 3, 1, 0, 0, WINDOW + 1, { 0, WINDOW, 0 } },
	{ 3, 0, 1, 1, WINDOW + 2, { 0, WINDOW + 1, 0 } },
	/* These two share a bit of the window. */
	{ 3, 0, 1, 0, 16386, { 0, 16385, 16384 } },
	{ 3, 0, 1, 0, 0x40000002, { 0, 0x40000001, 0x40000000 } },
};

static void rows_hold_from_any_start(void **state)
{
	static const u32 starts[] = { 0, 61, INT32_MAX - 2, -5, -3, -1 };

	for (size_t i = 0; i < ARRAY_SIZE(rows) * ARRAY_SIZE(starts); i++) {
		const struct row *row = &rows[i / ARRAY_SIZE(starts)];
		u32 start = starts[i % ARRAY_SIZE(starts)];
		struct wr_seq s = {};
		u64 fresh = 0;

		for (u32 k = 0; k < row->frames; k++)
			fresh += !!wr_seq_add(&s, start + row->numbers[k]);
		assert_int_equal(s.frames, row->frames);
		assert_int_equal(s.duplicates, row->duplicates);
		assert_int_equal(fresh, row->frames - row->duplicates);
		assert_int_equal(s.reordered, row->reordered);
		assert_int_equal(s.late, row->late);
		assert_int_equal(s.highest - s.lowest + 1, row->span);
	}
}

static void many_laps_are_counted(void **state)
{
	struct wr_seq s = {};

	for (u64 n = 0; n <= 40; n++)
		assert_true(wr_seq_add(&s, n << 30));
	assert_int_equal(s.highest - s.lowest, 10ULL << 32);
	assert_int_equal(s.reordered, 0);
}

/* The model forgets nothing, and the disorder stays within the window. */
static void disorder_agrees_with_a_plain_model(void **state)
{
	u64 duplicates = 0, reordered = 0, highest = 0, frames = 300000;
	bool *seen = must(calloc(2 * frames + WINDOW, 1));
	struct wr_seq s = {};

	for (u64 i = 0; i < frames; i++) {
		u64 n = 2 * i + wr_random(1, i) % (i % 50 ? 8 : WINDOW);

		assert_int_equal(!wr_seq_add(&s, n - frames), seen[n]);
		duplicates += seen[n];
		reordered += !seen[n] && n < highest;
		highest = n > highest ? n : highest;
		seen[n] = true;
	}
	assert_true(duplicates > 1000 && reordered > 1000);
	assert_int_equal(s.duplicates, duplicates);
	assert_int_equal(s.reordered, reordered);
	assert_int_equal(s.late, 0);
	free(seen);
}

static void latency_crosses_the_clock_wrap(void **state)
{
	u64 sent = (3ULL << 32) * WR_STAMP_TICK_NS - 400;
	struct wr_stamp stamp = { .time = sent / WR_STAMP_TICK_NS };
	struct wr_track t = { .timed = true };

	wr_track_add(&t, &stamp, 60, sent + 1000);
	/* A duplicate has bytes, but no latency. */
	wr_track_add(&t, &stamp, 1514, sent + 9000);
	assert_int_equal(t.latency->count, 1);
	assert_int_equal(t.latency->max, 1000);
	assert_int_equal(t.bytes, 1574);
	assert_int_equal(t.first_ns, sent + 1000);
	assert_int_equal(t.last_ns, sent + 9000);
}

static void a_foreign_clock_gives_no_latency(void **state)
{
	struct wr_track t = {};

	wr_track_add(&t, &(struct wr_stamp){}, 60, 1000);
	assert_int_equal(t.seq.frames, 1);
	assert_int_equal(t.latency->count, 0);
}

static void unstamped_frames_are_only_counted(void **state)
{
	struct wr_stamp stamp = { .stream = WR_STREAM_UNSTAMPED };
	struct wr_track t = { .timed = true };

	for (int i = 0; i < 3; i++)
		wr_track_add(&t, &stamp, 60, 1000);
	assert_int_equal(t.seq.frames, 3);
	assert_int_equal(t.seq.duplicates, 0);
	assert_int_equal(t.latency->count, 0);
}

static void longest_step_is_seen_within_a_word_too(void **state)
{
	static const u32 numbers[] = { 0, 1, 2, 4, 5, 25, 26, 30, 28, 31 };
	struct wr_seq s = {};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!wr_seq_add_next(&s, numbers[i]))
			wr_seq_add(&s, numbers[i]);
	assert_int_equal(s.longest_step, 20);
	assert_int_equal(s.frames, ARRAY_SIZE(numbers));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(longest_step_is_seen_within_a_word_too),
		cmocka_unit_test(rows_hold_from_any_start),
		cmocka_unit_test(many_laps_are_counted),
		cmocka_unit_test(disorder_agrees_with_a_plain_model),
		cmocka_unit_test(latency_crosses_the_clock_wrap),
		cmocka_unit_test(a_foreign_clock_gives_no_latency),
		cmocka_unit_test(unstamped_frames_are_only_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
