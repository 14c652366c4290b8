// SPDX-License-Identifier: GPL-2.0
/*
 * Recycled pages through ndo_xdp_xmit(), which has no skb to fill or free. Each
 * page holds an xdp_frame and then the data. Completion drops a reference to
 * the page, so its count tells when the slot is ours again.
 */
#include <net/xdp.h>

#include "ring.h"
#include "run.h"

#define WR_XDP_HEADROOM 64
#define WR_XDP_MAX_LEN (PAGE_SIZE - WR_XDP_HEADROOM)

/* A driver that hands frames to a peer, as veth does, lets it write to them. */
static const char *const wr_xdp_drivers[] = { "ixgbe", NULL };

struct wr_xdp_slot {
	struct xdp_frame *frame;
	struct page *page;
};

struct wr_xdp {
	u32 next, size;
	bool prebuilt;
	struct xdp_frame *batch[WR_BATCH];
	/* The first slots are listed again at the end, so no batch wraps. */
	struct wr_xdp_slot slot[];
};

/* The acquire pairs with the driver's last put: it has finished reading. */
static bool wr_xdp_is_free(const struct wr_xdp_slot *slot)
{
	return atomic_read_acquire(&slot->page->_refcount) == 1;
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
	int node = cpu_to_node(s->cpu);
	struct wr_xdp *xdp;
	bool prebuilt;
	u32 slots;

	BUILD_BUG_ON(sizeof(struct xdp_frame) > WR_XDP_HEADROOM);
	/* A zeroed xdp_frame has this type of memory. */
	BUILD_BUG_ON(MEM_TYPE_PAGE_SHARED);

	if (s->cursor.layout.max_len > WR_XDP_MAX_LEN) {
		NL_SET_ERR_MSG(extack, "an XDP frame must fit in one page");
		return -EMSGSIZE;
	}
	if (!wr_stream_dev(s)->netdev_ops->ndo_xdp_xmit ||
	    wr_xdp_offer(s, NULL, 0) < 0) {
		NL_SET_ERR_MSG(extack,
			       "the device has no XDP rings; attach a program");
		return -ENXIO;
	}
	slots = wr_ring_size(s, PAGE_SIZE, &prebuilt);
	s->pool_bytes = slots * PAGE_SIZE;
	if (wr_check_memory(s->pool_bytes, extack))
		return -ENOMEM;
	xdp = kvzalloc_node(struct_size(xdp, slot, slots + WR_BATCH),
			    GFP_KERNEL_ACCOUNT, node);
	if (!xdp)
		return -ENOMEM;
	xdp->prebuilt = prebuilt;
	s->priv = xdp;

	for (; xdp->size < slots; xdp->size++) {
		struct wr_xdp_slot *slot = &xdp->slot[xdp->size];

		slot->page = alloc_pages_node(node, WR_GFP | __GFP_ZERO, 0);
		if (!slot->page)
			return -ENOMEM;
		slot->frame = page_address(slot->page);
		slot->frame->data = (void *)slot->frame + WR_XDP_HEADROOM;
		slot->frame->frame_sz = PAGE_SIZE;
		slot->frame->len = wr_cursor_copy(&s->cursor, xdp->size,
						  slot->frame->data);
		cond_resched();
	}
	for (u32 i = 0; i < WR_BATCH; i++)
		xdp->slot[slots + i] = xdp->slot[i];
	return 0;
}

static void wr_xdp_uninit(struct wr_stream *s)
{
	struct wr_xdp *xdp = s->priv;

	for (u32 i = 0; i < xdp->size; i++)
		put_page(xdp->slot[i].page);
	kvfree(xdp);
}

static u32 wr_xdp_xmit(struct wr_stream *s, u32 n)
{
	struct wr_cursor *c = &s->cursor;
	struct wr_xdp *xdp = s->priv;
	const struct wr_xdp_slot *slot = xdp->slot + xdp->next;
	size_t ready;
	int sent;

	for (ready = 0; ready < n && wr_xdp_is_free(&slot[ready]); ready++) {
		page_ref_inc(slot[ready].page);
		xdp->batch[ready] = slot[ready].frame;
		c->data[ready] = slot[ready].frame->data;
	}
	if (!ready)
		return 0;
	for (u32 i = 0; !xdp->prebuilt && i < ready; i++)
		xdp->batch[i]->len = wr_cursor_copy(c, i, c->data[i]);
	wr_cursor_patch(c, ready);

	sent = wr_xdp_offer(s, xdp->batch, ready);
	if (unlikely(sent < 0)) {
		wr_stream_refused(s, NET_XMIT_DROP);
		sent = 0;
	}
	for (u32 i = sent; i < ready; i++)
		page_ref_dec(slot[i].page);
	xdp->next = (xdp->next + sent) % xdp->size;
	return sent;
}

static u32 wr_xdp_held(struct wr_stream *s)
{
	const struct wr_xdp *xdp = s->priv;
	u32 held = 0;

	for (u32 i = 0; i < xdp->size; i++)
		held += !wr_xdp_is_free(&xdp->slot[i]);
	return held;
}

const struct wr_engine wr_engine_xdp = {
	.drivers = wr_xdp_drivers,
	.batch = WR_BATCH,
	.init = wr_xdp_init,
	.uninit = wr_xdp_uninit,
	.xmit = wr_xdp_xmit,
	.held = wr_xdp_held,
};
