// SPDX-License-Identifier: GPL-2.0
/* The XDP program as plain C, and with it the comparison that both receivers share. */
#include <setjmp.h>
#include <stdarg.h>
#include <netinet/in.h>
#include <sys/mman.h>

#include <linux/bpf.h>

#include "base/wire.h"
#include "raw/frames/frames.h"
#include "sys/address.h"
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
#define bpf_ktime_get_coarse_ns now_ns
#define bpf_get_smp_processor_id() 0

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

#define STREAM 0x123456
#define WORKERS 2

static struct module_sender sender;
static struct traffic traffic;
static u32 ip_at;
static u64 draws;

static u32 draw(u32 below)
{
	return wr_random(1, draws++) % below;
}

/* Starts a run with the @options, which are keys and values up to a NULL. */
static void begin(const char *const *options)
{
	struct wr_reference *ref = reference_new(STREAM, WORKERS);
	DEFINE_LOCAL(id_group, group);

	frameset_free(&sender.frameset);
	sender = (struct module_sender){ .stream = STREAM };
	traffic = (struct traffic){};
	for (; *options; options += 2)
		assert_int_equal(
			traffic_parse(&traffic, options[0], options[1]), 0);
	assert_int_equal(traffic_settle(&traffic), 0);
	assert_int_equal(frames_build(&traffic, "eth0", 9000, &sender), 0);
	ip_at = sender.layout.checksum[0].offset -
		(traffic.proto == PROTO_TCP ? 16 : 6) -
		(traffic.ipv6 ? WR_IPV6_LEN : WR_IPV4_LEN);

	group.first = STREAM;
	group.ids = WORKERS;
	group.mtu = 9000;
	traffic_to_options(&traffic, &group.spec);
	assert_true(reference_add(&ref, &group));
	memcpy(&reference, ref, sizeof(*ref) + ref->size);
	free(ref);
	the_queue = (struct xdp_queue){ .counting = true };
}

#define BEGIN(...) begin((const char *const[]){ __VA_ARGS__, NULL })

static void mend_checksums(void)
{
	if (!traffic.ipv6)
		be_put(page + ip_at + 10, 2, 0);
	be_put(page + sender.layout.checksum[0].offset, 2, 0);
	ip_finish(page + ip_at, page + frame_len, traffic.ipv6,
		  traffic.proto == PROTO_TCP ? IPPROTO_TCP : IPPROTO_UDP);
}

/* Makes frame @n of @worker, as the module does. */
static void make(u32 worker, u64 n)
{
	u64 index = worker * (UINT64_MAX / WORKERS + 1) + n;
	u64 flow = index / MAX(traffic.flow_length, 1);
	const struct set_frame *f =
		&sender.frameset.frames[index % sender.frameset.nr_frames];
	const struct layout *l = &sender.layout;

	frame_len = f->len;
	memcpy(page, sender.frameset.bytes + f->offset, frame_len);
	for (u32 i = 0; i < l->nr_fields; i++) {
		const struct frame_field *field = &l->field[i];
		__uint128_t values = (__uint128_t)field->steps + 1;
		u64 random = wr_random(wr_random(traffic.seed, i), flow);
		u64 pick = field->random ? random * values >> 64 :
					   flow % values;

		be_put(page + field->offset, field->width,
		       field->first + pick * field->step);
	}
	be_put(page + l->stream_offset, 2, (STREAM + worker) & 0xffff);
	be_put(page + l->seq_offset, 4, (u32)n);
	be_put(page + l->time_offset, 4, 1 + n / 32 % 1000);
	mend_checksums();
}

/* Gives the program the frame, with at most @buffer bytes in one. */
static int deliver(u32 buffer)
{
	return wirerate(&(struct xdp_md){ .data = LOW_ADDRESS,
					  .data_end = LOW_ADDRESS +
						      MIN(frame_len, buffer) });
}

static u64 frames_found_sound(void)
{
	u64 n = 0;

	for (size_t i = 0; i < XDP_TRACKS; i++)
		n += the_queue.stream[i].track.seq.frames -
		     the_queue.stream[i].track.unchecked;
	return n;
}

static bool is_taken_for_sound(void)
{
	u64 before = frames_found_sound();

	deliver(PAGE_BYTES);
	return frames_found_sound() > before;
}

static void expect_changes(const char *text)
{
	DEFINE_LOCAL(rx, rx);

	reference_describe(reference.head.change, the_queue.corrupt,
			   &rx.changes);
	assert_int_equal(rx.changes.n, !!text);
	if (text)
		assert_string_equal(rx.changes.item[0]->text, text);
}

/* No device may change these bits at will, unless a checksum shows it. */
static bool is_protected(u32 bit)
{
	u32 at = bit / 8, mask = 1 << bit % 8;

	if (at >= ETH_HLEN && at < ip_at && traffic.mpls.n)
		return (at - ETH_HLEN) % 4 < 2 ||
		       ((at - ETH_HLEN) % 4 == 2 && mask & 0xf1);
	if (at >= ETH_HLEN && at < ip_at)
		return (at - ETH_HLEN) % 4 || mask & 0x0f;
	if (traffic.ipv6 && at - ip_at < 2)
		return mask & (at == ip_at ? 0xf0 : 0x0f);
	return !traffic.ipv6 || at != ip_at + 7;
}

static void a_flipped_bit_is_noticed_anywhere(void **state)
{
	static const char *const kinds[][9] = {
		{ "size", "64", "payload", "random" },
		{ "size", "64-700", "payload", "mixed", "src-port", "1-7" },
		{ "size", "3900-4100", "payload", "random" },
		{ "size", "84-120", "ipv6", "yes", "proto", "tcp" },
		{ "size", "imix", "vlan", "5-6", "svlan", "9", "payload",
		  "a1b2c3" },
		{ "size", "100", "mpls", "16,20-22", "flow-length", "3" },
		{ "size", "90", "ipv6", "yes", "dst-port", "1-9", "random",
		  "dst-port" },
		{ "size", "64", "engine", "offload" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		begin(kinds[i]);
		for (u32 n = 0; n < 6000; n++) {
			u32 bit;

			make(n % WORKERS, n);
			assert_true(is_taken_for_sound());
			/* The headers and the last bytes get more than their share. */
			bit = n % 3 == 0 ? draw(8 * frame_len) :
			      n % 3 == 1 ? draw(8 * MIN(frame_len, 80)) :
					   8 * frame_len - 1 - draw(8 * 40);
			page[bit / 8] ^= 1 << bit % 8;
			if (is_protected(bit) && is_taken_for_sound())
				fail_msg(
					"kind %zu, frame %u: bit %u of %u bytes",
					i, n, bit, frame_len);
		}
		expect_changes(NULL);
	}
}

static void every_byte_of_every_payload_counts(void **state)
{
	BEGIN("size", "64-640", "payload", "random");
	for (u32 n = 0; n <= 640 - 64; n++) {
		make(0, n);
		for (u32 at = SHORTEST - 4; at < frame_len; at++) {
			page[at] ^= 1;
			mend_checksums();
			assert_false(is_taken_for_sound());
			page[at] ^= 1;
		}
		mend_checksums();
		assert_true(is_taken_for_sound());
	}
}

static void a_changed_length_is_corrupt(void **state)
{
	BEGIN("size", "64-200");
	for (u32 n = 0; n < 1000; n++) {
		make(0, n);
		assert_true(is_taken_for_sound());
		frame_len += n % 2 ? 1 + draw(4) : -1 - draw(4);
		if (n % 4 < 2)
			mend_checksums();
		assert_false(is_taken_for_sound());
	}
	assert_int_equal(the_queue.corrupt, 1000);
}

/* It has been counted by the time that the second shows it up. */
static void a_damaged_first_frame_counts_once(void **state)
{
	BEGIN("size", "64");
	for (u32 n = 0; n < 100; n++) {
		make(0, n);
		page[7] ^= !n;
		deliver(PAGE_BYTES);
	}
	assert_int_equal(the_queue.corrupt, 1);
	expect_changes(NULL);
}

static void a_flow_keeps_its_own_policy(void **state)
{
	BEGIN("src-port", "1-4");
	for (u32 n = 0; n < 100; n++) {
		make(0, n);
		page[7] ^= n % 4;
		assert_true(is_taken_for_sound());
	}
	expect_changes("source MAC rewritten");
	make(0, 101);
	assert_false(is_taken_for_sound());
}

static void payloads_are_followed_past_the_end_of_the_numbers(void **state)
{
	BEGIN("size", "100", "payload", "random", "src-port", "1-7");
	for (u64 n = 0; n < 3 * WR_SEQ_LAP; n += WR_SEQ_LAP / 5) {
		/* A second has passed. */
		wr_source_of(&reference.head, STREAM)->recent_ns =
			now_ns() - WR_SOURCE_FOLLOW_NS;
		make(0, n);
		assert_true(is_taken_for_sound());
	}
}

static void a_long_silence_is_no_damage(void **state)
{
	BEGIN("size", "100", "payload", "random");
	wr_source_of(&reference.head, STREAM)->recent_ns -=
		2 * WR_SOURCE_SILENCE_NS;
	make(0, WR_SEQ_LAP + 1000000);
	assert_false(is_taken_for_sound());
	assert_int_equal(the_queue.corrupt, 0);
	assert_int_equal(the_queue.stream[STREAM % XDP_TRACKS].track.unchecked,
			 1);
}

/* Only a host with large pages has so much in one buffer. */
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

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		BEGIN("size", rows[i].size);
		make(0, 0);
		assert_int_equal(deliver(rows[i].buffer), rows[i].action);
		assert_int_equal(the_queue.corrupt, 0);
		assert_int_equal(frames_found_sound(),
				 rows[i].action == XDP_DROP);
	}
}

static int map_page(void **state)
{
	page = mmap((void *)LOW_ADDRESS, PAGE_BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	return page != (u8 *)LOW_ADDRESS;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_flipped_bit_is_noticed_anywhere),
		cmocka_unit_test(every_byte_of_every_payload_counts),
		cmocka_unit_test(a_changed_length_is_corrupt),
		cmocka_unit_test(a_damaged_first_frame_counts_once),
		cmocka_unit_test(a_flow_keeps_its_own_policy),
		cmocka_unit_test(
			payloads_are_followed_past_the_end_of_the_numbers),
		cmocka_unit_test(a_long_silence_is_no_damage),
		cmocka_unit_test(long_frames_are_counted_or_passed_on),
	};

	return cmocka_run_group_tests(tests, map_page, NULL);
}
