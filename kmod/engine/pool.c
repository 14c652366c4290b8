// SPDX-License-Identifier: GPL-2.0
/* Recycled skbs, straight to the driver. Nothing is allocated per frame. */
#include <wirerate/drivers.h>

#include "ring.h"

static const char *const wr_pool_drivers[] = { WR_POOL_DRIVERS, NULL };

static __always_inline u64 wr_pool_sum(const u8 *p)
{
	u64 sum = get_unaligned((u64 *)(p + ETH_ZLEN - sizeof(u64)));

#pragma GCC unroll 7
	for (u32 i = 0; i < ETH_ZLEN / sizeof(u64); i++)
		sum += get_unaligned((u64 *)p + i);
	return sum;
}

/*
 * Sums up what a driver might change: the frame's length, and its first 120
 * bytes, which hold the headers. A frame whose start was moved has other bytes.
 */
static __always_inline u64 wr_pool_seal(const struct sk_buff *skb, bool small)
{
	u64 seal = skb->len + wr_pool_sum(skb->data);

	if (small || skb->len <= ETH_ZLEN)
		return seal;
	return seal + wr_pool_sum(skb->data +
				  min_t(u32, skb->len - ETH_ZLEN, ETH_ZLEN));
}

/* Sets the seals, each just before its frame, or tells whether they hold. */
static __always_inline bool wr_pool_pass(struct sk_buff *const *slot, u32 n,
					 bool small, bool set)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < n; i++) {
		u64 seal = wr_pool_seal(slot[i], small);
		u64 *kept = (u64 *)slot[i]->data - 1;

		if (set)
			put_unaligned(seal, kept);
		else if (unlikely(get_unaligned(kept) != seal))
			return false;
	}
	return true;
}

static __always_inline bool wr_pool_seals(struct wr_stream *s, u32 n, bool set)
{
	struct wr_ring *ring = s->priv;

	if (s->cursor.layout.max_len <= ETH_ZLEN)
		return wr_pool_pass(ring->skb + ring->next, n, true, set);
	return wr_pool_pass(ring->skb + ring->next, n, false, set);
}

static void wr_pool_load(struct wr_cursor *c, struct wr_ring *ring, u32 n)
{
	for (u32 i = 0; i < n; i++) {
		struct sk_buff *skb = ring->skb[ring->next + i];

		__skb_set_length(skb, wr_cursor_peek(c, i)->len);
		ring->buffer[ring->next + i].data = skb->data;
	}
	wr_cursor_load(c, ring->buffer, ring->next, n);
}

static int wr_pool_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	int err = wr_ring_init(s, s->cursor.layout.max_len, extack);
	struct wr_ring *ring = s->priv;

	if (err)
		return err;
	if (s->cursor.prebuilt)
		wr_pool_load(&s->cursor, ring, ring->size + WR_BATCH);
	/*
	 * A driver that takes a frame for IP or VLAN looks inside it, and ixgbe
	 * may then program filters or rewrite the priority.
	 */
	for (u32 i = 0; i < ring->size; i++)
		ring->skb[i]->protocol = htons(ETH_P_802_EX1);
	wr_pool_seals(s, ring->size, true);
	return 0;
}

static u32 wr_pool_xmit(struct wr_stream *s, u32 n)
{
	struct wr_cursor *c = &s->cursor;
	struct wr_ring *ring = s->priv;

	n = wr_ring_take(s, n);
	if (!n)
		return 0;
	if (!wr_pool_seals(s, n, false)) {
		wr_ring_put_back(ring, 0, n);
		wr_port_fail(&s->sender->port, WIRERATE_END_FRAME_CHANGED);
		return 0;
	}
	if (!c->prebuilt)
		wr_pool_load(c, ring, n);
	wr_cursor_patch(c, ring->buffer, ring->next, n);
	if (!c->prebuilt || c->layout.stamped || c->patched_fields ||
	    c->dst_mac)
		wr_pool_seals(s, n, true);
	return wr_ring_send(s, n);
}

const struct wr_engine wr_engine_pool = {
	.drivers = wr_pool_drivers,
	.batch = WR_BATCH,
	.init = wr_pool_init,
	.uninit = wr_ring_uninit,
	.xmit = wr_pool_xmit,
	.skip = wr_ring_skip,
	.held = wr_ring_held,
};
