/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of skbs that are sent again and again. We keep one reference to each
 * and lend the driver a second, so its free only counts back down to ours.
 * Until it has, nothing in the skb may change, not even the length.
 */
#ifndef WR_RING_H
#define WR_RING_H

#include "engine.h"

struct wr_ring {
	struct sk_buff **next, **end;
	/* Whether each slot always meets the same template. */
	bool prebuilt;
	struct sk_buff *slot[];
};

/* Fills @skb from the cursor without moving it; returns how many frames. */
typedef u32 wr_ring_fill_fn(struct wr_stream *s, struct sk_buff *skb, u32 max);
typedef void wr_ring_advance_fn(struct wr_stream *s, u32 frames);

u32 wr_ring_size(const struct wr_stream *s, size_t slot_bytes, bool *prebuilt);
int wr_ring_init(struct wr_stream *s, u32 len, struct netlink_ext_ack *extack);
void wr_ring_uninit(struct wr_stream *s);
u32 wr_ring_held(struct wr_stream *s);

/* Pairs with the release in the driver's free: it has finished reading. */
static inline bool wr_slot_is_free(const struct sk_buff *skb)
{
	return atomic_read_acquire(&skb->users.refs) == 1;
}

/*
 * A driver rings its doorbell only when told that no more is coming, or when
 * its queue stops. So the next slot is tested before this one is sent.
 */
static __always_inline u32 wr_ring_xmit(struct wr_stream *s, u32 n,
					wr_ring_fill_fn *fill,
					wr_ring_advance_fn *advance)
{
	struct net_device *dev = wr_stream_dev(s);
	struct netdev_queue *txq = netdev_get_tx_queue(dev, s->queue);
	struct wr_ring *ring = s->priv;
	struct sk_buff **slot = ring->next;
	u32 left = n;
	bool more;

	/* Spinning on the lock would hold up the completions that we await. */
	if (netif_xmit_frozen_or_stopped(txq) || !wr_slot_is_free(*slot))
		return 0;

	more = wr_txq_lock(s, txq);
	while (more && !netif_xmit_frozen_or_stopped(txq)) {
		struct sk_buff *skb = *slot;
		u32 frames = fill(s, skb, left);
		int status;

		if (++slot == ring->end)
			slot = ring->slot;
		more = left > frames && wr_slot_is_free(*slot);

		refcount_set(&skb->users, 2);
		status = netdev_start_xmit(skb, dev, txq, more);
		if (unlikely(!wr_xmit_accepted(status))) {
			if (wr_stream_refused(s, status))
				refcount_set(&skb->users, 1);
			slot = (slot == ring->slot ? ring->end : slot) - 1;
			break;
		}
		advance(s, frames);
		left -= frames;
	}
	wr_txq_unlock(txq);
	ring->next = slot;
	return n - left;
}

#endif
