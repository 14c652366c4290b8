// SPDX-License-Identifier: GPL-2.0
/*
 * Recycled pages through ndo_xdp_xmit(), which has no skb to fill or free. Each
 * page holds an xdp_frame and then the data. Completion drops a reference to
 * the page, so its count tells when the slot is ours again.
 */
#include <net/xdp.h>

#include "ring.h"

#define WR_XDP_HEADROOM 64
#define WR_XDP_MAX_LEN (PAGE_SIZE - WR_XDP_HEADROOM)

/* A driver that hands frames to a peer, as veth does, lets it write to them. */
static const char *const wr_xdp_drivers[] = { "ixgbe", NULL };

/* At the start of the page. Finding the page from an address costs more. */
struct wr_xdp_slot {
	struct xdp_frame frame;
	struct page *page;
};

static struct page *wr_xdp_page(struct xdp_frame *frame)
{
	return container_of(frame, struct wr_xdp_slot, frame)->page;
}

/* The acquire pairs with the driver's last put: it has finished reading. */
static bool wr_xdp_is_free(struct xdp_frame *frame)
{
	return atomic_read_acquire(&wr_xdp_page(frame)->_refcount) == 1;
}

static void *wr_xdp_make(const struct wr_stream *s, u32 len)
{
	struct wr_xdp_slot *slot;
	struct page *page;

	BUILD_BUG_ON(sizeof(*slot) > WR_XDP_HEADROOM);
	/* A zeroed xdp_frame has this type of memory. */
	BUILD_BUG_ON(MEM_TYPE_PAGE_SHARED);

	page = alloc_pages_node(cpu_to_node(s->cpu), WR_GFP | __GFP_ZERO, 0);
	if (!page)
		return NULL;
	slot = page_address(page);
	slot->page = page;
	slot->frame.data = (void *)slot + WR_XDP_HEADROOM;
	slot->frame.frame_sz = PAGE_SIZE;
	return &slot->frame;
}

static void wr_xdp_load(struct wr_cursor *c, struct wr_ring *ring, u32 n)
{
	for (u32 i = 0; i < n; i++) {
		struct xdp_frame *frame = ring->frame[ring->next + i];

		frame->len = wr_cursor_peek(c, i)->len;
		ring->buffer[ring->next + i].data = frame->data;
	}
	wr_cursor_load(c, ring->buffer, ring->next, n);
}

/* The CPU picks the ring, which it shares with its own receive path. */
static int wr_xdp_offer(struct wr_stream *s, struct xdp_frame **frames, u32 n)
{
	struct net_device *dev = wr_stream_dev(s);
	int sent = 0;

	rcu_read_lock();
	local_bh_disable();
	if (!wr_port_check(&s->sender->port))
		sent = dev->netdev_ops->ndo_xdp_xmit(dev, n, frames,
						     n ? XDP_XMIT_FLUSH : 0);
	local_bh_enable();
	rcu_read_unlock();
	return sent;
}

static int wr_xdp_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	u32 len = s->cursor.layout.max_len;
	struct wr_ring *ring;
	int err;

	if (len > WR_XDP_MAX_LEN) {
		NL_SET_ERR_MSG(extack, "an XDP frame must fit in one page");
		return -EMSGSIZE;
	}
	if (!wr_stream_dev(s)->netdev_ops->ndo_xdp_xmit ||
	    wr_xdp_offer(s, NULL, 0) < 0) {
		NL_SET_ERR_MSG(extack,
			       "the device has no XDP rings; attach a program");
		return -ENXIO;
	}
	err = wr_ring_fill(s, wr_xdp_make, len, PAGE_SIZE, extack);
	if (err)
		return err;
	ring = s->priv;
	if (s->cursor.prebuilt)
		wr_xdp_load(&s->cursor, ring, ring->size + WR_BATCH);
	return 0;
}

static void wr_xdp_uninit(struct wr_stream *s)
{
	struct wr_ring *ring = s->priv;

	for (u32 i = 0; i < ring->size; i++)
		put_page(wr_xdp_page(ring->frame[i]));
	kvfree(ring);
}

static u32 wr_xdp_xmit(struct wr_stream *s, u32 n)
{
	struct wr_ring *ring = s->priv;
	struct xdp_frame **frame = ring->frame + ring->next;
	struct wr_cursor *c = &s->cursor;
	size_t ready;
	int sent;

	for (ready = 0; ready < n && wr_xdp_is_free(frame[ready]); ready++)
		page_ref_inc(wr_xdp_page(frame[ready]));
	if (!ready)
		return 0;
	if (!c->prebuilt)
		wr_xdp_load(c, ring, ready);
	wr_cursor_patch(c, ring->buffer, ring->next, ready);

	sent = wr_xdp_offer(s, frame, ready);
	if (unlikely(sent < 0)) {
		wr_stream_refused(s, NET_XMIT_DROP);
		sent = 0;
	}
	for (u32 i = sent; i < ready; i++)
		page_ref_dec(wr_xdp_page(frame[i]));
	wr_ring_advance(ring, sent);
	return sent;
}

static u32 wr_xdp_held(struct wr_stream *s)
{
	const struct wr_ring *ring = s->priv;
	u32 held = 0;

	for (u32 i = 0; i < ring->size; i++)
		held += !wr_xdp_is_free(ring->frame[i]);
	return held;
}

const struct wr_engine wr_engine_xdp = {
	.drivers = wr_xdp_drivers,
	.batch = WR_BATCH,
	.init = wr_xdp_init,
	.uninit = wr_xdp_uninit,
	.xmit = wr_xdp_xmit,
	.skip = wr_ring_skip,
	.held = wr_xdp_held,
};
