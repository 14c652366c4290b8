// SPDX-License-Identifier: GPL-2.0
/*
 * Counts stamped frames before the driver makes an skb of them. All else goes
 * on to the module's receiver, as does a stream for which there is no room, and
 * a frame that is too long to be checked here.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>

#include <bpf/bpf_helpers.h>

#include "sys/xdp_table.h"

/* A prime, so that it keeps step with no round of sizes or flows. */
#define XDP_SAMPLE 61
#define XDP_CHUNK 32
/* A frame of 64 bytes without its FCS, and where our default headers put its stamp. */
#define SHORTEST (ETH_HLEN + WR_SHORTEST_LEN)
#define SHORTEST_STAMP (ETH_HLEN + WR_IPV4_LEN + 8)

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct xdp_queue));
} queues SEC(".maps");

struct xdp_reference reference;

/* One run's ids are consecutive, so its streams never meet in a slot. */
static __always_inline struct xdp_stream *stream_of(struct xdp_queue *q,
						    u32 stream)
{
	struct xdp_stream *s = &q->stream[stream % XDP_TRACKS];

	/* Or the compiler would work out the address at each use. */
	barrier_var(s);
	return s;
}

static __always_inline int count(struct xdp_queue *q,
				 const struct wr_stamp *stamp, u32 len,
				 enum wr_check check)
{
	struct wr_track *track;

	if (check == WR_CORRUPT) {
		q->corrupt++;
		return XDP_DROP;
	}
	track = &stream_of(q, stamp->stream)->track;
	if (!track->seq.frames) {
		track->stream = stamp->stream;
		track->cpu = bpf_get_smp_processor_id();
		track->timed = q->timed;
	} else if (track->stream != stamp->stream) {
		return XDP_PASS;
	}
	if (check != WR_SOUND)
		track->unchecked++;
	/*
	 * The clock costs as much as all the rest. So of the frames that were sent
	 * in one batch, after the first, one stands for several.
	 */
	if (!wr_track_is_batched(track, stamp)) {
		struct wr_source *source =
			wr_source_of(&reference.head, stamp->stream);
		u64 now = bpf_ktime_get_ns();

		if (source)
			wr_source_follow(source, stamp->seq, now);
		wr_track_add(track, stamp, len, now);
	} else if (wr_track_count(track, stamp, len) &&
		   ++track->untimed >= XDP_SAMPLE) {
		track->untimed = 0;
		wr_track_time(track, stamp, bpf_ktime_get_ns(), XDP_SAMPLE);
	}
	return XDP_DROP;
}

static __always_inline bool cover_is_sound(struct xdp_md *ctx, u32 ip_at,
					   const u8 *ip, const u8 *end,
					   const struct wr_cover *cover)
{
	u64 at = ip_at + cover->skip, len = cover->len, sum = cover->sum;
	u64 rest = (len - 1) % XDP_CHUNK + 1;
	const u8 *p = ip + cover->skip;
	u32 tail[XDP_CHUNK / 4] = {};

	if (bpf_xdp_load_bytes(ctx, at + len - rest, tail, rest))
		return false;
	sum += wr_sum16((u8 *)tail) + wr_sum16((u8 *)tail + 16);
	for (u64 n = XDP_CHUNK; n < len; n += XDP_CHUNK, p += XDP_CHUNK) {
		/* Or the compiler would work out a count that the verifier cannot follow. */
		barrier_var(n);
		barrier_var(p);
		if (n > WR_BPF_LEN || p + XDP_CHUNK > end)
			return false;
		sum += wr_sum16(p) + wr_sum16(p + 16);
	}
	return wr_sum_is_sound(sum);
}

static __always_inline struct wr_stamp
noted_stamp(const struct xdp_frame_notes *f)
{
	return (struct wr_stamp){ .stream = f->stream,
				  .seq = f->seq,
				  .time = f->time,
				  .protocol = f->protocol,
				  .ipv6 = f->ipv6,
				  .no_checksum = f->no_checksum };
}

static noinline enum wr_check check_sums(struct xdp_md *ctx,
					 const struct xdp_frame_notes *f)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;
	struct wr_stamp stamp = noted_stamp(f);
	u32 len = f->len, ip_at = f->ip_at;
	struct wr_cover cover;
	enum wr_check check;

	stamp.ip = frame + ip_at;
	if (stamp.ip + WR_IPV4_LEN > end)
		return WR_CORRUPT;
	check = wr_check_frame(&stamp, end, len - ip_at, &cover);
	if (check != WR_UNSUMMED)
		return check;
	return cover_is_sound(ctx, ip_at, stamp.ip, end, &cover) ? WR_SOUND :
								   WR_CORRUPT;
}

static noinline bool has_payload(struct xdp_md *ctx,
				 const struct xdp_frame_notes *f,
				 const struct wr_payload *payload)
{
	const u8 *sent =
		wr_reference_at(&reference.head, payload->at, payload->len);

	return sent &&
	       wr_same((const u8 *)(long)ctx->data + f->stamp_end,
		       (const u8 *)(long)ctx->data_end, sent, payload->len);
}

static __always_inline void digest_as(struct xdp_frame_notes *f, const u8 *ip,
				      const u8 *end, bool ipv6, bool tcp,
				      bool segmented)
{
	if (ip + wr_stamped_len(ipv6, tcp) <= end)
		f->got = wr_digest_ip(f->got.hash, ip, ipv6, tcp, segmented);
	if (ip + WR_SHORTEST_LEN <= end)
		f->last = wr_word(ip + WR_SHORTEST_LEN - 4);
}

static noinline void digest_link(struct xdp_md *ctx, struct xdp_frame_notes *f)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data, *p = frame + ETH_HLEN;
	u64 ip_at = f->ip_at;

	if (p > end)
		return;
	f->got.hash = wr_digest_link(frame, 0, f->len - ip_at);
	for (u64 at = ETH_HLEN; at < ip_at && p + 4 <= end; at += 4, p += 4) {
		barrier_var(at);
		f->got.hash = wr_mix(f->got.hash, wr_word(p));
	}
}

static noinline void digest_ip(struct xdp_md *ctx, struct xdp_frame_notes *f,
			       bool segmented)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *ip = (const u8 *)(long)ctx->data + f->ip_at;

	/* The verifier must see each length as a constant. */
	if (f->ipv6 && f->protocol == 6)
		digest_as(f, ip, end, true, true, segmented);
	else if (f->ipv6)
		digest_as(f, ip, end, true, false, segmented);
	else if (f->protocol == 6)
		digest_as(f, ip, end, false, true, segmented);
	else
		digest_as(f, ip, end, false, false, segmented);
}

/* Copies the headers. It fails for a packet that is not laid out as ours are. */
static noinline bool begin_comparison(struct xdp_md *ctx, struct xdp_queue *q,
				      u64 index)
{
	const struct xdp_frame_notes *f = &q->notes;
	struct wr_comparison *c = &q->comparison;
	u64 len = f->stamp_end;

	c->index = index;
	c->room = f->len - f->ip_at;
	c->ip_at = f->ip_at;
	c->ipv6 = f->ipv6;
	c->tcp = f->protocol == 6;
	/* The verifier needs a length that cannot be 0. */
	len = ((len - 1) & 0xff) + 1;
	return !bpf_xdp_load_bytes(ctx, 0, c->head, len) &&
	       (c->ipv6 || wr_ipv4_is_plain(c->head + c->ip_at));
}

/* Sets the check in the notes. WR_UNSUMMED and WR_UNCHECKED leave it to the checksums. */
static noinline void compare(struct xdp_md *ctx, struct xdp_queue *q)
{
	struct wr_reference *ref = &reference.head;
	struct xdp_frame_notes *f = &q->notes;
	struct wr_source *source = wr_source_of(ref, f->stream);
	const struct wr_payload *payload;
	struct wr_known *known;
	u64 index;

	f->check = WR_UNSUMMED;
	if (!source)
		return;
	index = wr_source_index(source, f->seq);
	payload = wr_payload_of(ref, source, index);
	if (!payload)
		return;
	f->check = has_payload(ctx, f, payload) ? WR_SOUND : WR_CORRUPT;
	known = wr_known_of(ref, source, index);
	if (known && f->check == WR_SOUND) {
		digest_link(ctx, f);
		digest_ip(ctx, f, source->segmented);
		if (wr_known_has(known, &f->got))
			return;
	}
	if (wr_source_is_adrift(source, f->seq, bpf_ktime_get_coarse_ns()) ||
	    !begin_comparison(ctx, q, index))
		f->check = WR_UNCHECKED;
	if (f->check != WR_SOUND)
		return;
	f->check = wr_compare(ref, source, payload, &q->comparison);
	if (known && q->comparison.settled && !f->no_checksum) {
		wr_known_set(known, &f->got);
		known->last = f->last;
	}
}

static noinline void check_noted(struct xdp_md *ctx, struct xdp_queue *q)
{
	struct xdp_frame_notes *f = &q->notes;
	enum wr_check sums;

	compare(ctx, q);
	if (f->check != WR_UNSUMMED && f->check != WR_UNCHECKED)
		return;
	sums = check_sums(ctx, f);
	if (f->check == WR_UNSUMMED || sums == WR_CORRUPT)
		f->check = sums;
}

static noinline int count_noted(struct xdp_queue *q)
{
	struct wr_stamp stamp = noted_stamp(&q->notes);

	return count(q, &stamp, q->notes.len, q->notes.check);
}

/*
 * All that is known of the frame goes through memory. That makes the verifier
 * forget which headers led here, and so follow the rest once and not for each.
 */
static noinline bool take_notes(struct xdp_md *ctx, struct xdp_frame_notes *f)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;
	struct wr_stamp stamp;

	/* A jumbo frame is in several buffers, or with large pages in a long one. */
	f->len = end - frame;
	if (f->len > WR_BPF_LEN || bpf_xdp_get_buff_len(ctx) > f->len ||
	    frame + ETH_HLEN > end ||
	    !wr_stamp_find(frame + ETH_HLEN, end, wr_be16(frame + ETH_HLEN - 2),
			   &stamp))
		return false;
	f->stream = stamp.stream;
	f->seq = stamp.seq;
	f->time = stamp.time;
	f->ip_at = stamp.ip - frame;
	f->stamp_end =
		f->ip_at + wr_stamped_len(stamp.ipv6, stamp.protocol == 6);
	f->protocol = stamp.protocol;
	f->ipv6 = stamp.ipv6;
	f->no_checksum = stamp.no_checksum;
	return true;
}

static __always_inline struct wr_stamp shortest_stamp(const u8 *frame)
{
	struct wr_stamp stamp;

	wr_stamp_read(frame + SHORTEST_STAMP, &stamp);
	return stamp;
}

/* Whether a frame of 64 bytes is one that compare() has accepted, with a new stamp. */
static __always_inline bool is_known(const u8 *frame, bool segmented)
{
	struct wr_stamp stamp = shortest_stamp(frame);
	struct wr_source *source = wr_source_of(&reference.head, stamp.stream);
	const struct wr_known *known;
	struct wr_digest got;

	if (!source || (segmented && !source->segmented))
		return false;
	known = wr_known_of(&reference.head, source,
			    wr_source_index(source, stamp.seq));
	if (!known || known->last != wr_word(frame + SHORTEST - 4))
		return false;
	got = wr_digest_ip(wr_digest_link(frame, 0, WR_SHORTEST_LEN),
			   frame + ETH_HLEN, false, false, segmented);
	return wr_known_has(known, &got);
}

/* The same for the offload engine's frames, and those of an unknown stream. */
static noinline bool is_sound_otherwise(const u8 *frame)
{
	const u8 *ip = frame + ETH_HLEN;

	if (wr_source_of(&reference.head, shortest_stamp(frame).stream))
		return is_known(frame, true);
	return wr_be16(ip - 2) == ETH_P_IP &&
	       wr_be32(ip) == (0x4500 << 16 | WR_SHORTEST_LEN) &&
	       wr_be16(ip + 6) == 0x4000 && ip[9] == 17 &&
	       wr_be16(ip + WR_IPV4_LEN + 6) && wr_ipv4_is_sound(ip) &&
	       wr_shortest_is_sound(ip, 17);
}

/* Counts a shortest frame that is in order, and needs no reading of the clock. */
static __always_inline bool count_routine(struct wr_track *track, u32 seq)
{
	u32 untimed = track->untimed + 1;

	if (untimed >= XDP_SAMPLE || !wr_seq_add_next(&track->seq, seq))
		return false;
	track->untimed = untimed;
	track->bytes += SHORTEST;
	return true;
}

/* The checksum, and the low half of the number. */
static __always_inline u64 varying_sum(const u8 *frame)
{
	return wr_short(frame + SHORTEST_STAMP - 2) +
	       wr_short(frame + SHORTEST_STAMP + 8);
}

/* Notes what the rest of a known frame's batch will share with it. */
static noinline void expect_batch(struct xdp_stream *s, const u8 *frame)
{
	struct wr_stamp stamp = shortest_stamp(frame);
	const struct wr_source *source =
		wr_source_of(&reference.head, stamp.stream);

	if (!source || s->track.stream != stamp.stream ||
	    !wr_track_is_batched(&s->track, &stamp))
		return;
	for (int i = 0; i < XDP_HEAD_LONGS; i++)
		s->head[i] = wr_long(frame + i * sizeof(u64));
	s->front = wr_long(frame + SHORTEST_STAMP);
	s->back = wr_long(frame + SHORTEST - 8);
	s->time = wr_word(frame + SHORTEST - 8);
	s->sum = source->nr_known == 1 ?
			 0xffff - varying_sum(frame) % 0xffff :
			 wr_word(frame + SHORTEST_STAMP) +
				 wr_word(frame + SHORTEST_STAMP + 4) + s->time;
	s->lap = wr_source_index(source, stamp.seq) - stamp.seq;
	s->known_at = source->known_at;
	s->nr_known = source->nr_known;
}

/* As is_known(), for a frame of that batch. */
static __always_inline bool is_expected(const struct xdp_stream *s,
					const u8 *frame, u32 seq)
{
	const struct wr_known *known;
	struct wr_digest got;

	if (wr_long(frame + SHORTEST_STAMP) != s->front)
		return false;
	/* With one flow, nothing else differs from frame to frame. */
	if (s->nr_known == 1)
		return !wr_differ32(frame, (const u8 *)s->head) &&
		       wr_long(frame + 32) == s->head[4] &&
		       wr_long(frame + SHORTEST - 8) == s->back &&
		       wr_sum_is_sound(s->sum + varying_sum(frame));
	known = wr_reference_pick(&reference.head, s->known_at, s->nr_known,
				  s->lap + seq, sizeof(*known));
	if (!known || wr_word(frame + SHORTEST - 8) != s->time ||
	    wr_word(frame + SHORTEST - 4) != known->last)
		return false;
	got = wr_digest_ip(wr_digest_link(frame, 0, WR_SHORTEST_LEN),
			   frame + ETH_HLEN, false, false, false);
	got.sum = s->sum + varying_sum(frame);
	return wr_known_has(known, &got);
}

static __always_inline bool is_shortest(const u8 *frame, const u8 *end)
{
	const u8 *last = frame + SHORTEST;

	if (last > end)
		return false;
	/* Or the compiler would join the tests, and the verifier needs the first. */
	barrier_var(last);
	return last == end;
}

static noinline int take_any(struct xdp_md *ctx, struct xdp_queue *q)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;
	struct xdp_stream *s;
	struct wr_stamp stamp;
	bool stamped, known;
	int action;

	if (!q->counting)
		return XDP_PASS;
	stamped = is_shortest(frame, end) &&
		  wr_be32(frame + SHORTEST_STAMP) >> 8 == WR_STAMP_MAGIC;
	known = stamped && is_known(frame, false);
	if (!known && !(stamped && is_sound_otherwise(frame))) {
		if (!take_notes(ctx, &q->notes))
			return XDP_PASS;
		check_noted(ctx, q);
		return count_noted(q);
	}
	stamp = shortest_stamp(frame);
	s = stream_of(q, stamp.stream);
	if (s->track.stream == stamp.stream &&
	    wr_track_is_batched(&s->track, &stamp) &&
	    count_routine(&s->track, stamp.seq))
		return XDP_DROP;
	q->notes.stream = stamp.stream;
	q->notes.seq = stamp.seq;
	q->notes.time = stamp.time;
	q->notes.len = SHORTEST;
	q->notes.check = WR_SOUND;
	action = count_noted(q);
	if (known)
		expect_batch(s, frame);
	return action;
}

/*
 * The shortest frames come fastest, and every offset in them is known. Since one in
 * XDP_SAMPLE goes the long way, counting stops within as many frames.
 */
SEC("xdp.frags")
int wirerate(struct xdp_md *ctx)
{
	u32 queue = ctx->rx_queue_index;
	struct xdp_queue *q = bpf_map_lookup_elem(&queues, &queue);
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;

	if (!q)
		return XDP_PASS;
	if (is_shortest(frame, end)) {
		struct xdp_stream *s = stream_of(q, frame[SHORTEST_STAMP + 5]);
		u32 seq = wr_be32(frame + SHORTEST_STAMP + 6);

		if (is_expected(s, frame, seq) && count_routine(&s->track, seq))
			return XDP_DROP;
	}
	return take_any(ctx, q);
}

char program_license[] SEC("license") = "GPL";
