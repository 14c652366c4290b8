/* SPDX-License-Identifier: GPL-2.0 */
/* An engine is one way to hand frames to a device. */
#ifndef WR_ENGINE_H
#define WR_ENGINE_H

#include "sender.h"

struct wr_engine {
	/* The drivers whose source was read against it; NULL if any will do. */
	const char *const *drivers;
	/* The most frames that xmit() takes at once. */
	u32 batch;

	/* Sets s->priv. Whenever that is set, uninit() will be called. */
	int (*init)(struct wr_stream *s, struct netlink_ext_ack *extack);
	/*
	 * Optional, for what must be done under RTNL. Once start() has been
	 * called, stop() and then uninit() are too. No worker runs during either,
	 * and stop() may come twice, or for a stream that never got its start().
	 */
	int (*start)(struct wr_stream *s, struct netlink_ext_ack *extack);
	void (*stop)(struct wr_stream *s, u64 drain_by_ns);
	/* What the driver still holds must not point into the module. */
	void (*uninit)(struct wr_stream *s);
	/*
	 * Offers up to @n frames from the cursor, without waiting for room.
	 * Returns how many were accepted; the caller moves the cursor.
	 */
	u32 (*xmit)(struct wr_stream *s, u32 n);
	/* If it prebuilds frames: the cursor has passed over @n. */
	void (*skip)(struct wr_stream *s, u64 n);
	/* The accepted frames that the driver has yet to release. */
	u32 (*held)(struct wr_stream *s);
};

extern const struct wr_engine wr_engine_pool, wr_engine_copy, wr_engine_qdisc,
	wr_engine_inject, wr_engine_offload, wr_engine_xdp, wr_engine_direct;

/* Failing is better than waking the OOM killer. */
#define WR_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static inline struct net_device *wr_stream_dev(const struct wr_stream *s)
{
	return s->sender->port.dev;
}

static inline struct netdev_queue *wr_stream_txq(const struct wr_stream *s)
{
	return netdev_get_tx_queue(wr_stream_dev(s), s->queue);
}

/* Counts a refusal. Returns whether the skb is still the caller's. */
static inline bool wr_stream_refused(struct wr_stream *s, int status)
{
	bool kept = !dev_xmit_complete(status);
	u64 *counter = kept ? &s->stats.busy : &s->stats.dropped;

	WRITE_ONCE(*counter, *counter + 1);
	return kept;
}

/* After NET_XMIT_CN this frame may still leave, so it must not be sent again. */
static inline bool wr_xmit_accepted(int status)
{
	return likely(status == NETDEV_TX_OK) || status == NET_XMIT_CN;
}

struct sk_buff *wr_skb_alloc(const struct wr_stream *s, u32 len);
void wr_skb_set_protocol(struct sk_buff *skb);
u32 wr_skb_truesize(const struct wr_stream *s, u32 len);
u32 wr_txq_send(struct wr_stream *s, struct sk_buff **skbs, u32 n, u32 *gone);

#endif
