// SPDX-License-Identifier: GPL-2.0
/* The XDP program as plain C, on frames that only a host with large pages gives it. */
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <linux/bpf.h>

#include "raw/frames/frames.h"
#include "sys/xdp_table.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

/* A context holds addresses of 32 bits. */
#define LOW_ADDRESS 0x10000000UL
#define PAGE_BYTES 65536

static struct xdp_queue the_queue;
static u8 *page;
static u32 frame_len;

/* These stand in for libbpf's header, which the first of them keeps out. */
#define __BPF_HELPERS__
#define SEC(name) __attribute__((section(name)))
#define __uint(name, value) int name[value]
#define barrier_var(variable) ((void)(variable))
#define bpf_ktime_get_ns now_ns

static void *bpf_map_lookup_elem(void *map, const u32 *key)
{
	return &the_queue;
}

static u64 bpf_xdp_get_buff_len(struct xdp_md *ctx)
{
	return frame_len;
}

static long bpf_xdp_load_bytes(struct xdp_md *ctx, u32 at, void *to, u32 len)
{
	memcpy(to, page + at, len);
	return 0;
}

#include "sys/receive.bpf.c" /* NOLINT(bugprone-suspicious-include) */

/* Gives the program a sound frame of @size, with at most @buffer bytes in one. */
static int receive(const char *size, u32 buffer)
{
	struct module_sender sender = {};
	struct traffic traffic = {};

	assert_int_equal(traffic_parse(&traffic, "size", size), 0);
	assert_int_equal(traffic_settle(&traffic), 0);
	assert_int_equal(frames_build(&traffic, "eth0", 9000, &sender), 0);
	frame_len = sender.frameset.frames->len;
	memcpy(page, sender.frameset.bytes, frame_len);
	frameset_free(&sender.frameset);
	the_queue = (struct xdp_queue){ .counting = true };
	return wirerate(&(struct xdp_md){ .data = LOW_ADDRESS,
					  .data_end = LOW_ADDRESS +
						      MIN(frame_len, buffer) });
}

static void long_frames_are_counted_or_passed_on(void **state)
{
	static const struct {
		const char *size;
		u32 buffer;
		int action;
	} rows[] = {
		{ "1518", 2048, XDP_DROP },
		{ "3000", 2048, XDP_PASS },
		{ "4100", PAGE_BYTES, XDP_DROP },
		{ "4101", PAGE_BYTES, XDP_PASS },
		{ "9018", PAGE_BYTES, XDP_PASS },
	};

	page = mmap((void *)LOW_ADDRESS, PAGE_BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	assert_ptr_equal(page, LOW_ADDRESS);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		int action = receive(rows[i].size, rows[i].buffer);

		assert_int_equal(the_queue.corrupt, 0);
		assert_int_equal(action, rows[i].action);
		assert_int_equal(the_queue.track[0].seq.frames,
				 action == XDP_DROP);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(long_frames_are_counted_or_passed_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
