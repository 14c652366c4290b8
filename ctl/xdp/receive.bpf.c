// SPDX-License-Identifier: GPL-2.0
/*
 * Counts stamped frames before the driver makes an skb of them. All else goes
 * on to the module's receiver, as does a stream for which there is no room.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>

#include <bpf/bpf_helpers.h>

#include "xdp/table.h"

/* A prime, so that it keeps step with no round of sizes or flows. */
#define XDP_SAMPLE 31

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct xdp_queue));
} queues SEC(".maps");

/* One run's ids are consecutive, so its streams never meet in a slot. */
SEC("xdp")
int wirerate(struct xdp_md *ctx)
{
	const u8 *end = (const u8 *)(long)ctx->data_end;
	const u8 *frame = (const u8 *)(long)ctx->data;
	u32 queue = ctx->rx_queue_index;
	struct wr_stamp stamp;
	struct wr_track *track;
	struct xdp_queue *q;
	bool batched;

	q = bpf_map_lookup_elem(&queues, &queue);
	if (!q || !q->counting || frame + ETH_HLEN > end ||
	    !wr_stamp_find(frame + ETH_HLEN, end, wr_be16(frame + ETH_HLEN - 2),
			   &stamp))
		return XDP_PASS;

	track = &q->track[stamp.stream % XDP_TRACKS];
	if (!track->seq.frames) {
		track->stream = stamp.stream;
		track->timed = q->timed;
	} else if (track->stream != stamp.stream) {
		return XDP_PASS;
	}
	if (!wr_track_count(track, &stamp, end - frame))
		return XDP_DROP;

	/*
	 * The clock costs as much as all the rest. So of the frames that were
	 * sent in one batch, after the first, one stands for several.
	 */
	batched = stamp.time == track->sent && stamp.time;
	track->sent = stamp.time;
	if (batched && ++track->untimed < XDP_SAMPLE)
		return XDP_DROP;
	if (batched)
		track->untimed = 0;
	wr_track_time(track, &stamp, bpf_ktime_get_ns(),
		      batched ? XDP_SAMPLE : 1);
	return XDP_DROP;
}

char program_license[] SEC("license") = "GPL";
