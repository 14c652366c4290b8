// SPDX-License-Identifier: GPL-2.0
/* A study's default frames: they fit one prebuilt ring, and reach the receive queues. */
#include <setjmp.h>
#include <stdarg.h>

#include <wirerate/drivers.h>

#include "raw/frames/frames.h"
#include "study/trial.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

/* With no @src, the frames come from the default sources of side @from. */
static struct module_sender build(const char *size, const char *src, bool ipv6,
				  enum side from)
{
	struct module_sender sender = {};
	struct traffic t = {};

	assert_int_equal(traffic_parse(&t, "size", size), 0);
	assert_int_equal(traffic_parse(&t, "payload", "random"), 0);
	if (ipv6)
		assert_int_equal(traffic_parse(&t, "ipv6", "yes"), 0);
	if (src)
		assert_int_equal(traffic_parse(&t, "src", src), 0);
	contents_spread(&t, from);
	assert_int_equal(traffic_settle(&t), 0);
	assert_int_equal(frames_build(&t, "eth0", 9000, &sender), 0);
	assert_int_equal(sender.layout.nr_fields, 1);
	return sender;
}

static void expect_to_fit(struct module_sender sender)
{
	size_t sources = sender.layout.field->steps + 1, ring = sources;
	size_t payloads = sender.frameset.nr_frames;

	frameset_free(&sender.frameset);
	while (ring % payloads || ring % WR_HWQ_DESC_STEP)
		ring += sources;
	if (ring > WR_HWQ_MAX_DESCS || payloads < 61 || !(65536 % payloads))
		fail_msg("%zu sources have %zu payloads", sources, payloads);
}

static void default_sources_fit_one_ring(void **state)
{
	static const char *const sizes[] = { "128", "1518", "9018", "imix" };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (enum side from = NEAR; from <= FAR; from++) {
			expect_to_fit(build(sizes[i], NULL, false, from));
			expect_to_fit(build(sizes[i], NULL, true, from));
		}
	}
}

/* There, a study sends from as many addresses in a row as are free. */
static void sources_behind_a_gateway_fit_one_ring(void **state)
{
	for (int n = 2; n <= 256; n++) {
		char src[40];

		snprintf(src, sizeof(src), "10.0.0.0-10.0.0.%d", n - 1);
		expect_to_fit(build("64", src, false, NEAR));
	}
}

/* The part of a Toeplitz hash that @word gives, under these 64 bits of the key. */
static u32 toeplitz(u64 key, u32 word)
{
	u32 hash = 0;

	for (; word; word <<= 1, key <<= 1)
		if (word >> 31)
			hash ^= key >> 32;
	return hash;
}

/* The hash is linear, so some keys leave queues out of any run of addresses. */
static void nearly_every_key_uses_every_queue(void **state)
{
	static const struct {
		unsigned int queues, most_per_mille;
	} rows[] = { { 16, 8 }, { 64, 25 } };
	struct module_sender sender = build("64", NULL, false, NEAR);
	const struct frame_field *src = sender.layout.field;

	frameset_free(&sender.frameset);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		u64 all = UINT64_MAX >> (64 - rows[i].queues);
		unsigned int bad = 0;

		for (u64 key = 0; key < 1000; key++) {
			u64 used = 0;

			for (u32 k = 0; k <= src->steps && used != all; k++)
				used |= 1ULL << toeplitz(wr_random(0, key),
							 src->first + k) %
							rows[i].queues;
			bad += used != all;
		}
		assert_in_range(bad, 0, rows[i].most_per_mille);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(default_sources_fit_one_ring),
		cmocka_unit_test(sources_behind_a_gateway_fit_one_ring),
		cmocka_unit_test(nearly_every_key_uses_every_queue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
