// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

int wr_ring_fill(struct wr_stream *s, wr_slot_fn *make, u32 len,
		 size_t slot_bytes, struct netlink_ext_ack *extack)
{
	u32 slots = wr_stream_size_pool(s, s->sender->config.slots, 1,
					slot_bytes, extack);
	u32 listed = slots + WR_BATCH;
	struct wr_ring *ring;

	if (!slots)
		return -ENOMEM;
	ring = kvzalloc_node(struct_size(ring, slot, listed) +
				     listed * sizeof(*ring->buffer),
			     GFP_KERNEL_ACCOUNT, cpu_to_node(s->cpu));
	if (!ring)
		return -ENOMEM;
	ring->buffer = (struct wr_buffer *)(ring->slot + listed);
	s->priv = ring;
	for (; ring->size < slots; ring->size++) {
		ring->slot[ring->size] = make(s, len);
		if (!ring->slot[ring->size])
			return -ENOMEM;
		cond_resched();
	}
	for (u32 i = 0; i < WR_BATCH; i++)
		ring->slot[slots + i] = ring->slot[i];
	return 0;
}

void wr_ring_skip(struct wr_stream *s, u64 n)
{
	struct wr_ring *ring = s->priv;

	wr_ring_advance(ring, n % ring->size);
}

static void *wr_ring_make_skb(const struct wr_stream *s, u32 len)
{
	return wr_skb_alloc(s, len);
}

int wr_ring_init(struct wr_stream *s, u32 len, struct netlink_ext_ack *extack)
{
	u32 truesize = wr_skb_truesize(s, len);

	if (!truesize)
		return -ENOMEM;
	return wr_ring_fill(s, wr_ring_make_skb, len, truesize, extack);
}

/* An skb that is still in flight becomes the driver's to free. */
void wr_ring_uninit(struct wr_stream *s)
{
	struct wr_ring *ring = s->priv;

	for (u32 i = 0; i < ring->size; i++)
		consume_skb(ring->skb[i]);
	kvfree(ring);
	cond_resched();
}

/* Pairs with the release in the driver's free. A clone that it made shares the data. */
static bool wr_slot_is_free(const struct sk_buff *skb)
{
	return atomic_read_acquire(&skb->users.refs) == 1 && !skb_cloned(skb);
}

/* Error paths in drivers free out of order, so every slot is tested. */
u32 wr_ring_held(struct wr_stream *s)
{
	const struct wr_ring *ring = s->priv;
	u32 held = 0;

	for (u32 i = 0; i < ring->size; i++)
		if (!wr_slot_is_free(ring->skb[i]))
			held += skb_shinfo(ring->skb[i])->gso_segs ?: 1;
	return held;
}

u32 wr_ring_take(struct wr_stream *s, u32 n)
{
	const struct wr_ring *ring = s->priv;
	struct sk_buff *const *slot = ring->skb + ring->next;
	size_t taken;

	/* Spinning on the lock would hold up the completions that we await. */
	if (netif_xmit_frozen_or_stopped(wr_stream_txq(s)))
		return 0;
#pragma GCC unroll 8
	for (taken = 0; taken < n; taken++) {
		struct sk_buff *skb = slot[taken];

		if (!wr_slot_is_free(skb))
			break;
		refcount_set(&skb->users, 2);
	}
	return taken;
}

void wr_ring_put_back(struct wr_ring *ring, u32 from, u32 to)
{
	for (u32 i = from; i < to; i++)
		refcount_set(&ring->skb[ring->next + i]->users, 1);
}

u32 wr_ring_send(struct wr_stream *s, u32 n)
{
	struct wr_ring *ring = s->priv;
	u32 sent, gone;

	sent = wr_txq_send(s, ring->skb + ring->next, n, &gone);
	wr_ring_put_back(ring, gone, n);
	wr_ring_advance(ring, sent);
	return sent;
}
