// SPDX-License-Identifier: GPL-2.0
/*
 * Counts stamped frames before the driver makes an skb of them. All else goes
 * on to the module's receiver, as does a stream for which there is no room, and
 * a frame that is too long to be summed here.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>

#include <bpf/bpf_helpers.h>

#include <wirerate/check.h>

#include "sys/xdp_table.h"

/* A prime, so that it keeps step with no round of sizes or flows. */
#define XDP_SAMPLE 31
/* Further ahead than a stream moves between two frames on one queue. */
#define XDP_AHEAD 1024
/* The verifier needs a bound for the sum. With larger pages, frames can pass it. */
#define XDP_MAX_LEN 4096
#define XDP_CHUNK 32

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct xdp_queue));
} queues SEC(".maps");

/* One run's ids are consecutive, so its streams never meet in a slot. */
static __always_inline struct wr_track *track_of(struct xdp_queue *q,
						 u32 stream)
{
	struct wr_track *track = &q->track[stream % XDP_TRACKS];

	/* Or the compiler would work out the address at each use. */
	barrier_var(track);
	return track;
}

/* Only a frame that will be neither timed nor found out of order goes unchecked. */
static __always_inline bool is_routine(const struct wr_track *track,
				       const struct wr_stamp *stamp)
{
	return track->stream == stamp->stream &&
	       wr_track_is_batched(track, stamp) &&
	       track->untimed + 1 < XDP_SAMPLE &&
	       stamp->seq - (u32)track->seq.highest - 1 < XDP_AHEAD;
}

static __always_inline int count(struct xdp_queue *q,
				 const struct wr_stamp *stamp, u32 len,
				 enum wr_check check)
{
	struct wr_track *track;

	if (check == WR_CORRUPT) {
		q->corrupt++;
		q->check_all = true;
		return XDP_DROP;
	}
	track = track_of(q, stamp->stream);
	if (!track->seq.frames) {
		track->stream = stamp->stream;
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
		wr_track_add(track, stamp, len, bpf_ktime_get_ns());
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
		if (n > XDP_MAX_LEN || p + XDP_CHUNK > end)
			return false;
		sum += wr_sum16(p) + wr_sum16(p + 16);
	}
	return wr_sum_is_sound(sum);
}

/*
 * All that is known of the frame comes through memory. That makes the verifier
 * forget which headers led here, and so follow the rest once and not for each.
 */
static __noinline int count_noted(struct xdp_md *ctx, struct xdp_queue *q)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;
	const struct xdp_frame_notes *f = &q->notes;
	u32 len = end - frame, ip_at = f->ip_at;
	struct wr_stamp stamp = {
		.stream = f->stream,
		.seq = f->seq,
		.time = f->time,
		.ip = frame + ip_at,
		.protocol = f->protocol,
		.ipv6 = f->ipv6,
		.no_checksum = f->no_checksum,
	};
	struct wr_cover cover;
	enum wr_check check;

	/* A jumbo frame is in several buffers, or with large pages in a long one. */
	if (len > XDP_MAX_LEN || bpf_xdp_get_buff_len(ctx) > len ||
	    stamp.ip + WR_IPV4_LEN > end)
		return XDP_PASS;
	if (len > XDP_SMALL && !q->check_all &&
	    is_routine(track_of(q, stamp.stream), &stamp))
		check = WR_UNCHECKED;
	else
		check = wr_check_frame(&stamp, end, len - ip_at, &cover);
	if (check == WR_UNSUMMED)
		check = cover_is_sound(ctx, ip_at, stamp.ip, end, &cover) ?
				WR_SOUND :
				WR_CORRUPT;
	return count(q, &stamp, len, check);
}

static __noinline bool take_notes(struct xdp_md *ctx, struct xdp_frame_notes *f)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;
	struct wr_stamp stamp;

	if (frame + ETH_HLEN > end ||
	    !wr_stamp_find(frame + ETH_HLEN, end, wr_be16(frame + ETH_HLEN - 2),
			   &stamp))
		return false;
	f->stream = stamp.stream;
	f->seq = stamp.seq;
	f->time = stamp.time;
	f->ip_at = stamp.ip - frame;
	f->protocol = stamp.protocol;
	f->ipv6 = stamp.ipv6;
	f->no_checksum = stamp.no_checksum;
	return true;
}

/* A frame of 64 bytes with our default headers, where every offset is known. */
static __always_inline bool is_shortest(const u8 *frame, const u8 *end)
{
	const u8 *ip = frame + ETH_HLEN, *udp = ip + WR_IPV4_LEN;

	return ip + WR_SHORTEST_LEN <= end && ip + WR_SHORTEST_LEN + 1 > end &&
	       wr_be16(ip - 2) == ETH_P_IP &&
	       wr_be32(ip) == (0x4500 << 16 | WR_SHORTEST_LEN) &&
	       wr_be16(ip + 6) == 0x4000 && ip[9] == 17 && wr_be16(udp + 6) &&
	       udp[8] == WR_STAMP_MAGIC >> 16;
}

SEC("xdp.frags")
int wirerate(struct xdp_md *ctx)
{
	u32 queue = ctx->rx_queue_index;
	struct xdp_queue *q = bpf_map_lookup_elem(&queues, &queue);
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data, *ip = frame + ETH_HLEN;
	struct wr_stamp stamp;

	if (!q || !q->counting)
		return XDP_PASS;
	if (is_shortest(frame, end) &&
	    wr_stamp_from_udp(ip + WR_IPV4_LEN, ip + WR_SHORTEST_LEN, &stamp) &&
	    wr_ipv4_is_sound(ip) && wr_shortest_is_sound(ip, 17))
		return count(q, &stamp, ETH_HLEN + WR_SHORTEST_LEN, WR_SOUND);
	return take_notes(ctx, &q->notes) ? count_noted(ctx, q) : XDP_PASS;
}

char program_license[] SEC("license") = "GPL";
