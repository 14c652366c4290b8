/* SPDX-License-Identifier: GPL-2.0 */
/* A sender is some traffic on one port. Each of its workers has a stream. */
#ifndef WR_SENDER_H
#define WR_SENDER_H

#include "pace.h"
#include "port.h"

struct wr_engine;
struct wr_worker;

struct wr_sender_config {
	enum wirerate_engine engine;
	struct wr_layout layout;
	struct wr_timing timing;
	u64 count; /* U64_MAX for no limit */
	u32 slots;
	u32 ifindex;
	u64 dst_mac; /* of the first template */
};

/* Written by the worker alone, and read without a lock. */
struct wr_stream_stats {
	u64 frames, bytes, dropped, busy, held, unsent;
	u64 first_ns, last_ns, blocked_ns, starved_ns;
};

/* How the offload engine cuts the template; offsets and lengths in bytes. */
struct wr_offload {
	u32 l3, l4, head, payload;
	u32 segments, skbs; /* the most in an skb, and in a batch */
	bool ipv4, tcp;
};

struct wr_stream {
	struct wr_sender *sender;
	const struct wr_engine *engine;
	struct wr_worker *worker;
	struct list_head node; /* in the worker's streams, until finished */
	u32 cpu, queue;
	u32 hardware_queue; /* the direct engine's, which is never 0 */

	u64 left;
	u32 window; /* the most frames to offer next */
	u64 blocked_since, draining_since; /* or 0 */
	/* With no carrier: since when, or 0, and the frames that were due by then. */
	u64 dark_since, due_before;
	enum wirerate_end end; /* count or time, if it got that far */
	struct wr_stream_stats stats;

	void *priv; /* the engine's */
	struct wr_offload offload;
	u64 pool_bytes;
	u64 charged; /* to the run, until the pool is given up */

	struct wr_cursor cursor;
	struct wr_pace pace;
} ____cacheline_aligned_in_smp;

struct wr_sender {
	struct list_head node; /* in run->senders */
	struct list_head local; /* among the senders that share our clock */
	struct wr_port port;
	struct wr_sender_config config;
	u64 new_dst_mac; /* for every frame from now on, or 0 */
	u32 nr_streams;
	struct wr_stream *stream[];
};

struct wr_sender *wr_sender_alloc(u32 streams);
int wr_sender_place(struct wr_sender *sender, u32 cpu, u32 queue);
int wr_sender_add(struct wr_sender *sender, struct netlink_ext_ack *extack);
void wr_sender_stop(struct wr_sender *sender, u64 drain_by_ns);
void wr_sender_release(struct wr_sender *sender);
void wr_sender_free(struct wr_sender *sender);

u32 wr_stream_size_pool(struct wr_stream *s, u32 slots, u32 step,
			size_t slot_bytes, struct netlink_ext_ack *extack);
bool wr_stream_is_local(u32 id);

#endif
