// SPDX-License-Identifier: GPL-2.0
#include "ring.h"
#include "run.h"

/* With this much room at each end, no driver has to reallocate. */
static u32 wr_skb_size(const struct net_device *dev, u32 len)
{
	return LL_RESERVED_SPACE(dev) + len + dev->needed_tailroom;
}

/* An empty, linear skb with room for @len bytes, on the worker's node. */
struct sk_buff *wr_skb_alloc(const struct wr_stream *s, u32 len)
{
	struct net_device *dev = wr_stream_dev(s);
	u32 size = wr_skb_size(dev, len);
	struct sk_buff *skb;

	skb = __alloc_skb(size + NET_SKB_PAD, WR_GFP, 0, cpu_to_node(s->cpu));
	if (!skb)
		return NULL;
	skb_reserve(skb, NET_SKB_PAD + LL_RESERVED_SPACE(dev));
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb_set_queue_mapping(skb, s->queue);
	skb->dev = dev;
	return skb;
}

/*
 * The slots asked for, within the cap on memory. If a whole number of rounds
 * of the templates fits, each slot can keep its template for good.
 */
u32 wr_ring_size(const struct wr_stream *s, size_t slot_bytes, bool *prebuilt)
{
	u32 most = min_t(size_t, WIRERATE_MAX_POOL_BYTES / slot_bytes,
			 WIRERATE_MAX_SLOTS);
	u32 templates = s->cursor.layout.end - s->cursor.layout.first;
	u32 slots = min(s->sender->config.slots, most);

	*prebuilt = templates <= most;
	if (!*prebuilt)
		return slots;
	return min(roundup(slots, templates), rounddown(most, templates));
}

int wr_ring_init(struct wr_stream *s, u32 len, struct netlink_ext_ack *extack)
{
	struct sk_buff *skb = wr_skb_alloc(s, len);
	struct wr_ring *ring;
	bool prebuilt;
	u32 slots;

	if (!skb)
		return -ENOMEM;
	slots = wr_ring_size(s, skb->truesize, &prebuilt);
	s->pool_bytes = (u64)slots * skb->truesize;
	consume_skb(skb);
	if (wr_check_memory(s->pool_bytes, extack))
		return -ENOMEM;

	ring = kvmalloc_node(struct_size(ring, slot, slots), GFP_KERNEL_ACCOUNT,
			     cpu_to_node(s->cpu));
	if (!ring)
		return -ENOMEM;
	ring->prebuilt = prebuilt;
	ring->next = ring->slot;
	s->priv = ring;
	for (ring->end = ring->slot; slots; slots--, ring->end++) {
		*ring->end = wr_skb_alloc(s, len);
		if (!*ring->end)
			return -ENOMEM;
		cond_resched();
	}
	return 0;
}

/* An skb that is still in flight becomes the driver's to free. */
void wr_ring_uninit(struct wr_stream *s)
{
	struct wr_ring *ring = s->priv;

	for (struct sk_buff **slot = ring->slot; slot < ring->end; slot++)
		consume_skb(*slot);
	kvfree(ring);
	cond_resched();
}

/* Error paths in drivers free out of order, so every slot is tested. */
u32 wr_ring_held(struct wr_stream *s)
{
	struct wr_ring *ring = s->priv;
	u32 held = 0;

	for (struct sk_buff **slot = ring->slot; slot < ring->end; slot++)
		if (!wr_slot_is_free(*slot))
			held += skb_shinfo(*slot)->gso_segs ?: 1;
	return held;
}
