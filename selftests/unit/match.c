// SPDX-License-Identifier: GPL-2.0
/* Holds each matcher to the same answers, and counting in bulk to counting one by one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define WR_BUILD_MATCHERS
#include <wirerate/match.h>
#include <wirerate/track.h>

#define FRAMES 19
#define LONGEST 1536
#define STRIDE (WR_LINE + LONGEST)

static const struct wr_matcher *matchers[3];
static size_t nr_matchers;

static u8 buffers[FRAMES][STRIDE] __aligned(WR_LINE);
static u8 pool[FRAMES][LONGEST] __aligned(WR_LINE);
static struct wr_rx_desc desc[FRAMES];
static union wr_rx_result result[FRAMES];
static struct wr_buffer want[FRAMES];
static u8 *got[FRAMES];

/* Every other frame has the @second length. What follows a frame is stale. */
static struct wr_batch make_batch(size_t first, size_t second)
{
	memset(pool, 0, sizeof(pool));
	for (size_t k = 0; k < FRAMES; k++) {
		size_t len = k % 2 ? second : first;

		got[k] = buffers[k] + WR_LINE;
		for (size_t i = 0; i < len + WR_LINE && i < LONGEST; i++)
			got[k][i] = (u8)random();
		want[k].data = memcpy(pool[k] + LONGEST - len, got[k], len);
		result[k] = (union wr_rx_result){ { WR_RX_DONE | WR_RX_LAST,
						    len } };
		desc[k].result = result[k];
		/* The adapter's word on the checksums tells nothing. */
		desc[k].result.status |= (u32)random() & 0xc0000060;
	}
	return (struct wr_batch){
		desc,		got, want, result, first % 2 ? 0 : WR_RX_TAGGED,
		first == second
	};
}

static void expect_answer(const struct wr_batch *batch, size_t n, bool answer)
{
	for (size_t i = 0; i < nr_matchers; i++)
		if (matchers[i]->match(batch, n) != answer)
			fail_msg("matcher %zu, %zu frames of %u and %u bytes",
				 i, n, result[0].len, result[1].len);
}

static void expect_flip_noticed(const struct wr_batch *batch, size_t k,
				u8 *byte, unsigned int bit)
{
	*byte ^= 1 << bit;
	expect_answer(batch, k + 1, false);
	*byte ^= 1 << bit;
}

/* The last of a group, or a frame after it, whichever is quicker to reach. */
static void a_flipped_bit_is_noticed_at_any_length(void **state)
{
	for (size_t len = 60; len <= LONGEST; len++) {
		struct wr_batch batch = make_batch(len, len);
		size_t k = len <= 2 * WR_LINE ? WR_GROUP - 1 : 0;

		expect_answer(&batch, FRAMES, true);
		for (size_t at = 0; at < len; at++)
			expect_flip_noticed(&batch, k, got[k] + at,
					    (at + len) % 8);
	}
}

static void only_the_frames_that_are_asked_for_count(void **state)
{
	static const size_t lens[][2] = {
		{ 60, 60 }, { 64, 64 }, { 124, 124 }, { 60, 590 }, { 129, 61 }
	};

	for (size_t i = 0; i < sizeof(lens) / sizeof(*lens); i++) {
		struct wr_batch batch = make_batch(lens[i][0], lens[i][1]);

		for (size_t k = 0; k < FRAMES; k++) {
			for (size_t at = 0; at < result[k].len;
			     at += 1 + at / 64 * 7) {
				got[k][at] ^= 0x10;
				expect_answer(&batch, FRAMES, false);
				if (k)
					expect_answer(&batch, k, true);
				got[k][at] ^= 0x10;
			}
		}
	}
}

static void a_descriptor_that_differs_is_noticed(void **state)
{
	for (size_t second = 60; second <= 61; second++) {
		struct wr_batch batch = make_batch(60, second);

		for (size_t k = 0; k < FRAMES; k++) {
			for (unsigned int bit = 0; bit < 64; bit++) {
				desc[k].result.all ^= 1ULL << bit;
				expect_answer(
					&batch, FRAMES,
					!((WR_RX_TELLING | WR_RX_TAGGED) >>
						  bit &
					  1));
				desc[k].result.all ^= 1ULL << bit;
			}
		}
	}
}

static void descriptors_are_copied_and_no_more(void **state)
{
	struct wr_rx_desc from[50], to[51];

	for (size_t k = 0; k < 50; k++)
		from[k] = (struct wr_rx_desc){ k + 1, { .all = k + 100 } };
	for (size_t i = 0; i < nr_matchers; i++) {
		for (size_t n = 0; n <= 50; n++) {
			memset(to, 0, sizeof(to));
			matchers[i]->copy(to, from, n);
			assert_int_equal(memcmp(to, from, n * sizeof(*to)), 0);
			assert_int_equal(to[n].address | to[n].result.all, 0);
		}
	}
}

/* With gaps, batches that come again or late, and a wrap of the numbers. */
static void a_batch_counts_as_its_frames_do(void **state)
{
	static struct wr_track bulk = { .timed = true },
			       single = { .timed = true };
	struct wr_stamp stamp = { .stream = 5, .seq = UINT32_MAX - 100000 };

	for (u64 now = 1000000; now < 100000000; now += 20000) {
		u32 n = 1 + random() % 256;

		stamp.seq += random() % 8 ? 0 : (u32)(random() % 700 - 400);
		stamp.time = (u32)(now - 9000) / WR_STAMP_TICK_NS;
		wr_track_add_batch(&bulk, stamp, n, 60ULL * n, now);
		for (; n; n--, stamp.seq++)
			wr_track_add(&single, &stamp, 60, now);
		assert_memory_equal(&bulk, &single, sizeof(bulk));
	}
	assert_true(single.seq.duplicates && single.seq.reordered);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_flipped_bit_is_noticed_at_any_length),
		cmocka_unit_test(only_the_frames_that_are_asked_for_count),
		cmocka_unit_test(a_descriptor_that_differs_is_noticed),
		cmocka_unit_test(descriptors_are_copied_and_no_more),
		cmocka_unit_test(a_batch_counts_as_its_frames_do),
	};

	matchers[nr_matchers++] = &wr_matcher_words;
#ifdef WR_HAS_VECTORS
	matchers[nr_matchers++] = &wr_matcher_sse2;
	if (__builtin_cpu_supports("avx2"))
		matchers[nr_matchers++] = &wr_matcher_avx2;
#endif
	print_message("%zu matchers\n", nr_matchers);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
