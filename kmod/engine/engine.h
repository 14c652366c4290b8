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
	/* What the driver still holds must not point into the module. */
	void (*uninit)(struct wr_stream *s);
	/*
	 * Offers up to @n frames from the cursor, without waiting for room.
	 * Returns how many were accepted, and leaves the cursor after those.
	 */
	u32 (*xmit)(struct wr_stream *s, u32 n);
	/* The accepted frames that the driver has yet to release. */
	u32 (*held)(struct wr_stream *s);
};

extern const struct wr_engine wr_engine_pool, wr_engine_copy, wr_engine_qdisc,
	wr_engine_inject, wr_engine_offload, wr_engine_xdp;

/* Failing is better than waking the OOM killer. */
#define WR_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static inline struct net_device *wr_stream_dev(const struct wr_stream *s)
{
	return s->sender->port.dev;
}

/*
 * Closing a device waits for sections with bottom halves off, and a driver
 * takes this lock to stop its queues before it rebuilds them. So what is
 * checked here holds until wr_txq_unlock(), which is due in either case.
 */
static inline bool wr_txq_lock(struct wr_stream *s, struct netdev_queue *txq)
{
	local_bh_disable();
	HARD_TX_LOCK(txq->dev, txq, smp_processor_id());
	return !wr_port_check(&s->sender->port);
}

static inline void wr_txq_unlock(struct netdev_queue *txq)
{
	HARD_TX_UNLOCK(txq->dev, txq);
	local_bh_enable();
}

/* Counts a refusal. Returns whether the skb is still the caller's. */
static inline bool wr_stream_refused(struct wr_stream *s, int status)
{
	bool kept = !dev_xmit_complete(status);
	u64 *counter = kept ? &s->stats.busy : &s->stats.dropped;

	WRITE_ONCE(*counter, *counter + 1);
	return kept;
}

/* NET_XMIT_CN means that the frame was queued and another may be dropped. */
static inline bool wr_xmit_accepted(int status)
{
	return likely(status == NETDEV_TX_OK) || status == NET_XMIT_CN;
}

struct sk_buff *wr_skb_alloc(const struct wr_stream *s, u32 len);

#endif
