// SPDX-License-Identifier: GPL-2.0
/* The frames and the gaps that come of a capture's records. */
#include <pcap/pcap.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "raw/frames/frames.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#define SECOND 1000000

static struct capture capture;
static int file;

static void put(const void *bytes, size_t len)
{
	assert_int_equal(write(file, bytes, len), len);
}

static void begin(u32 link_type, u32 snap_len)
{
	const struct pcap_file_header header = { 0xa1b2c3d4, 2, 4,
						 .snaplen = snap_len,
						 .linktype = link_type };

	file = memfd_create("capture", 0);
	put(&header, sizeof(header));
}

/* A record of @stored bytes, of which @start are the first. */
static void record(u64 us, u32 stored, u32 stated, const u8 start[20])
{
	const u32 header[] = { us / SECOND, us % SECOND, stored, stated };
	u8 bytes[2000] = {};

	if (start)
		memcpy(bytes, start, 20);
	put(header, sizeof(header));
	put(bytes, stored);
}

static int finish(void)
{
	frameset_free(&capture.frameset);
	capture = (struct capture){};
	warnings_clear();
	lseek(file, 0, SEEK_SET);
	return capture_read(&capture, file, "x");
}

static void lengths_give_the_frame_or_the_true_reason(void **state)
{
	static const struct {
		u32 link_type, snap_len, stored, stated, frame;
		const char *reason;
	} rows[] = {
		{ 1, 65535, 42, 42, 60 },
		{ 0x24000001, 65535, 64, 64, 60 },
		{ 0x24000001, 65535, 1518, 1518, 1514 },
		{ 0x24000001, 1516, 1516, 1518, 1514 },
		{ 1, 65535, 1514, 1518, 1514 },
		{ 1, 65535, 100, 0, 100 },
		{ 1, 65535, 116, 100, 100 },
		{ 1, 65535, 64, 42, 60 },
		{ 0x24000001, 65535, 120, 104, 100 },
		{ 1, 65535, 100, 9, .reason = "only 9 bytes" },
		{ 1, 96, 1514, 1514, 1514 },
		{ 1, 96, 96, 100, .reason = "truncated to 96 of its 100" },
		{ 1, 65535, 100, 105, .reason = "truncated to 100 of its 105" },
		{ 1, 65535, 13, 13, .reason = "only 13 bytes" },
		{ 0x24000001, 65535, 3, 3, .reason = "only 3 bytes" },
		{ 276, 65535, 20, 20, .reason = "only 20 bytes" },
		{ 276, 65535, 50, 50, .reason = "nothing that Ethernet" },
		{ 274, 65535, 72, 72, .reason = "nothing that Ethernet" },
		{ 105, 65535, 60, 60, .reason = "IEEE802_11" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		begin(rows[i].link_type, rows[i].snap_len);
		record(0, rows[i].stored, rows[i].stated, NULL);
		assert_int_equal(finish(), rows[i].reason ? ERR_REFUSED : 0);
		if (rows[i].reason)
			assert_non_null(
				strstr(error_message(), rows[i].reason));
		else
			assert_int_equal(capture.frameset.frames->len,
					 rows[i].frame);
	}
}

static void pcapng_padding_is_not_sent(void **state)
{
	static const u32 section[] = { 0x0a0d0d0a, 28,	0x1a2b3c4d, 1,
				       ~0U,	   ~0U, 28 };
	static const u32 interface[] = { 1, 20, DLT_EN10MB, 65535, 20 };
	static const u32 packet[37] = { 6, 148, [5] = 116, 100, [36] = 148 };

	file = memfd_create("capture", 0);
	put(section, sizeof(section));
	put(interface, sizeof(interface));
	put(packet, sizeof(packet));
	assert_int_equal(finish(), 0);
	assert_int_equal(capture.frameset.frames->len, 100);
}

static void a_cooked_packet_gets_its_type_or_length(void **state)
{
	static const u8 ipv6[20] = { 0x86, 0xdd };
	static const u8 llc[20] = { 0, 4, [9] = 1 };
	const struct frameset *set = &capture.frameset;

	begin(276, 65535);
	record(0, 106, 106, ipv6);
	record(0, 58, 58, llc);
	assert_int_equal(finish(), 0);
	assert_string_equal(capture.lacks_addresses, "LINUX_SLL2");
	assert_int_equal(set->frames[0].len, 100);
	assert_int_equal(wr_be16(set->bytes + 12), 0x86dd);
	assert_int_equal(wr_be16(set->bytes + set->frames[1].offset + 12), 38);
}

static void only_a_new_start_sets_the_clock_back(void **state)
{
	static const struct {
		u64 us[5], span_us, steps;
	} rows[] = {
		/* Two CPUs. */
		{ { 0, 100, 90, 110, 200 }, 200 },
		/* Joined, far apart and near. */
		{ { 9 * SECOND, 10 * SECOND, SECOND, 2 * SECOND, 3 * SECOND },
		  3 * SECOND,
		  1 },
		{ { 0, 50, 0, 50, 70 }, 120, 1 },
		/* One frame with no time. */
		{ { 9 * SECOND, 10 * SECOND, 0, 11 * SECOND, 12 * SECOND },
		  3 * SECOND },
		/* Into 2038. */
		{ { 0x7fffffffULL * SECOND, 0x80000000ULL * SECOND,
		    0x80000001ULL * SECOND, 0x80000001ULL * SECOND,
		    0x80000002ULL * SECOND },
		  3 * SECOND },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		begin(1, 65535);
		for (size_t k = 0; k < ARRAY_SIZE(rows->us); k++)
			record(rows[i].us[k], 60, 60, NULL);
		assert_int_equal(finish(), 0);
		assert_int_equal(capture.span_ns, 1000 * rows[i].span_us);
		assert_int_equal(capture.steps_back, rows[i].steps);
	}
}

static void a_file_that_is_cut_off_is_read_with_a_warning(void **state)
{
	begin(1, 65535);
	record(0, 60, 60, NULL);
	put("abc", 3);
	assert_int_equal(finish(), 0);
	assert_non_null(strstr(warning_at(0), "cut off after frame 1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lengths_give_the_frame_or_the_true_reason),
		cmocka_unit_test(pcapng_padding_is_not_sent),
		cmocka_unit_test(a_cooked_packet_gets_its_type_or_length),
		cmocka_unit_test(only_a_new_start_sets_the_clock_back),
		cmocka_unit_test(a_file_that_is_cut_off_is_read_with_a_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
