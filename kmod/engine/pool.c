// SPDX-License-Identifier: GPL-2.0
/* Recycled skbs, straight to the driver. Nothing is allocated per frame. */
#include <wirerate/drivers.h>

#include "ring.h"

static const char *const wr_pool_drivers[] = { WR_POOL_DRIVERS, NULL };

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
	return 0;
}

static u32 wr_pool_xmit(struct wr_stream *s, u32 n)
{
	struct wr_ring *ring = s->priv;

	n = wr_ring_take(s, n);
	if (!n)
		return 0;
	if (!s->cursor.prebuilt)
		wr_pool_load(&s->cursor, ring, n);
	wr_cursor_patch(&s->cursor, ring->buffer, ring->next, n);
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
