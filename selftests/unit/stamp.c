// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <wirerate/rate.h>
#include <wirerate/stamp.h>

#include "base/util.h"

/* Frames are words of hex, from the EtherType on. "0a*3" is "0a 0a 0a". */
#define ADDRESSES "0000 c6120001 c6130001 "
#define IP4_UDP "4500002a 0000 4000 4011 " ADDRESSES
#define IP4_TCP "4500002e 0000 4000 4006 " ADDRESSES
#define IP6_UDP "60000000 0016 1140 20010db8*8 "
#define IP6_TCP "60000000 001a 0640 20010db8*8 "
#define UDP "0009 0009 0016 0000 "
#define STAMP "f7a5c3 123456 89abcdef 01020304 "
#define TCP_HEAD "0009 0009 00000000 01020304 "
#define TCP_TAIL "f7a5 0000 c312 3456 89abcdef "
#define TCP TCP_HEAD "5010 " TCP_TAIL

/* Each ends with the last byte of its stamp. */
static const char *const ours[] = {
	"0800 " IP4_UDP UDP STAMP,
	"0800 " IP4_TCP TCP,
	"86dd " IP6_UDP UDP STAMP,
	"86dd " IP6_TCP TCP,
	"0800 4600002e 0000 0000 4011 " ADDRESSES "01*4 " UDP STAMP,
	"0800 4500002a 0000 2000 4011 " ADDRESSES UDP STAMP,
	"81000005 0800 " IP4_UDP UDP STAMP,
	"88a80007 81000005 86dd " IP6_UDP UDP STAMP,
	"8847 00010140 " IP4_UDP UDP STAMP,
	"81000005 8847 00010040 00010140 " IP6_TCP TCP,
	"81000005*4 8847 00010040*15 00010140 "
	"4f000056 0000 0000 4006 " ADDRESSES "01*40 " TCP,
};

static const char *const foreign[] = {
	"0806 " IP4_UDP UDP STAMP,
	"0800 4500002a 0000 4000 4001 " ADDRESSES UDP STAMP,
	"86dd 60000000 0016 3a40 20010db8*8 " UDP STAMP,
	"0800 " IP4_UDP UDP "f7a5c2 123456 89abcdef 01020304",
	"0800 " IP4_UDP UDP "00 " STAMP,
	"0800 " IP4_TCP TCP_HEAD "5018 " TCP_TAIL,
	"0800 " IP4_TCP TCP_HEAD "6010 " TCP_TAIL,
	"0800 4500002a 0000 0001 4011 " ADDRESSES UDP STAMP,
	"0800 6500002a 0000 0000 4011 " ADDRESSES UDP STAMP,
	"0800 4300002a 0000 0000 4011 " ADDRESSES STAMP,
	"81000005*5 0800 " IP4_UDP UDP STAMP,
	"8847 00010040*16 00010140 " IP4_UDP UDP STAMP,
};

struct frame {
	u8 bytes[256];
	size_t len;
};

static struct frame from_hex(const char *hex)
{
	struct frame f = {};

	while (*hex) {
		size_t len = strcspn(hex, "* ") / 2;
		char *end;
		u64 word = strtoull(hex, &end, 16);
		u64 times = *end == '*' ? strtoull(end + 1, &end, 10) : 1;

		for (size_t i = len * times; i--;)
			f.bytes[f.len++] = word >> i % len * 8;
		hex = end + strspn(end, " ");
	}
	return f;
}

/* The copy has no byte to spare, so the sanitizer sees any read beyond it. */
static bool find(const struct frame *f, size_t len, struct wr_stamp *stamp)
{
	u8 *copy = memcpy(must(malloc(len)), f->bytes, len);
	bool found = wr_stamp_find(copy + 2, copy + len, wr_be16(copy), stamp);

	free(copy);
	return found;
}

static void stamps_are_found_under_any_headers(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++) {
		struct frame f = from_hex(ours[i]);
		struct wr_stamp stamp;

		assert_true(find(&f, f.len, &stamp));
		assert_int_equal(stamp.stream, 0x123456);
		assert_int_equal(stamp.seq, 0x89abcdef);
		assert_int_equal(stamp.time, 0x01020304);
		assert_true(f.len - 2 <= WR_STAMP_REACH);
		assert_true(find(&f, sizeof(f.bytes), &stamp));
	}
}

static void pktgen_is_read(void **state)
{
	struct frame f = from_hex("0800 " IP4_UDP UDP "be9be955 00000007 01*8");
	struct wr_stamp stamp;

	assert_true(find(&f, f.len, &stamp));
	assert_int_equal(stamp.stream, WR_STREAM_PKTGEN);
	assert_int_equal(stamp.seq, 7);
}

static void foreign_frames_have_none(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++) {
		struct frame f = from_hex(foreign[i]);
		struct wr_stamp stamp;

		for (size_t len = 2; len <= sizeof(f.bytes); len++)
			assert_false(find(&f, len, &stamp));
	}
}

static void truncated_frames_have_none(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++) {
		struct frame f = from_hex(ours[i]);
		struct wr_stamp stamp;

		for (size_t len = 2; len < f.len; len++)
			assert_false(find(&f, len, &stamp));
	}
}

/* The receiver looks no further than the reach, which must change nothing. */
static void damaged_frames_stay_within_bounds(void **state)
{
	for (u64 i = 0; i < 20000; i++) {
		struct frame f = from_hex(ours[i % ARRAY_SIZE(ours)]);
		u64 r = wr_random(3, i);
		struct wr_stamp stamp;

		f.bytes[r % f.len] = r >> 16;
		if (find(&f, 2 + (r >> 32) % f.len, &stamp))
			assert_in_range(stamp.stream, 0, WR_STREAM_PKTGEN);
		assert_int_equal(find(&f, 2 + WR_STAMP_REACH, &stamp),
				 find(&f, sizeof(f.bytes), &stamp));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stamps_are_found_under_any_headers),
		cmocka_unit_test(pktgen_is_read),
		cmocka_unit_test(foreign_frames_have_none),
		cmocka_unit_test(truncated_frames_have_none),
		cmocka_unit_test(damaged_frames_stay_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
