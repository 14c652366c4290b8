// SPDX-License-Identifier: GPL-2.0
/* Recycled skbs, straight to the driver. Nothing is allocated per frame. */
#include "ring.h"

/* These neither pass an skb on, nor write to it, nor need it unshared. */
static const char *const wr_pool_drivers[] = { "e1000", "e1000e", "ixgbe",
					       NULL };

static void wr_pool_load(const struct wr_cursor *c, struct sk_buff *skb)
{
	__skb_set_length(skb, c->frame->len);
	wr_cursor_copy(c, skb->data);
}

static int wr_pool_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	struct wr_cursor *c = &s->cursor;
	u64 start = c->index;
	struct wr_ring *ring;
	int err;

	err = wr_ring_init(s, c->layout.max_len, extack);
	if (err)
		return err;
	ring = s->priv;
	for (struct sk_buff **slot = ring->slot; slot < ring->end; slot++) {
		/*
		 * A driver that takes the frame for IP or VLAN looks inside,
		 * and ixgbe may then program filters or rewrite the priority.
		 */
		(*slot)->protocol = htons(ETH_P_802_EX1);
		wr_pool_load(c, *slot);
		wr_cursor_advance(c);
	}
	wr_cursor_seek(c, start, 0);
	return 0;
}

static __always_inline u32 wr_pool_patch(struct wr_stream *s,
					 struct sk_buff *skb, u32 max)
{
	wr_cursor_patch(&s->cursor, skb->data);
	return 1;
}

static __always_inline u32 wr_pool_reload(struct wr_stream *s,
					  struct sk_buff *skb, u32 max)
{
	wr_pool_load(&s->cursor, skb);
	return wr_pool_patch(s, skb, max);
}

static __always_inline void wr_pool_advance(struct wr_stream *s, u32 frames)
{
	wr_cursor_advance(&s->cursor);
}

static u32 wr_pool_xmit(struct wr_stream *s, u32 n)
{
	const struct wr_ring *ring = s->priv;

	if (ring->prebuilt)
		return wr_ring_xmit(s, n, wr_pool_patch, wr_pool_advance);
	return wr_ring_xmit(s, n, wr_pool_reload, wr_pool_advance);
}

const struct wr_engine wr_engine_pool = {
	.drivers = wr_pool_drivers,
	.batch = WR_BATCH,
	.init = wr_pool_init,
	.uninit = wr_ring_uninit,
	.xmit = wr_pool_xmit,
	.held = wr_ring_held,
};
