// SPDX-License-Identifier: GPL-2.0
/*
 * A fresh skb for each frame, which any device may keep, edit or pass on. The
 * three engines here differ only in where they hand it in.
 */
#include <linux/etherdevice.h>
#include <net/sock.h>

#include "engine.h"

struct wr_copy {
	/*
	 * Never sends: skbs are charged to it, so that we learn of their
	 * release through a destructor that is not in the module.
	 */
	struct socket *account;
	u32 truesize;
	/* Allocated ahead, where we may sleep and before we promise more. */
	u32 stocked;
	struct sk_buff *stock[WR_BATCH];
};

static int wr_copy_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	struct wr_copy *copy;

	copy = kzalloc_node(sizeof(*copy), WR_GFP, cpu_to_node(s->cpu));
	if (!copy)
		return -ENOMEM;
	s->priv = copy;
	copy->stock[0] = wr_skb_alloc(s, s->cursor.layout.max_len);
	if (!copy->stock[0])
		return -ENOMEM;
	copy->stocked = 1;
	copy->truesize = copy->stock[0]->truesize;
	/* The socket lasts as long as its skbs, and so must its namespace. */
	return sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, 0,
				&copy->account);
}

static void wr_copy_uninit(struct wr_stream *s)
{
	struct wr_copy *copy = s->priv;

	while (copy->stocked)
		consume_skb(copy->stock[--copy->stocked]);
	if (copy->account)
		sock_release(copy->account);
	kfree(copy);
}

static u32 wr_copy_held(struct wr_stream *s)
{
	const struct wr_copy *copy = s->priv;

	return DIV_ROUND_UP(sk_wmem_alloc_get(copy->account->sk),
			    copy->truesize);
}

/* Returns how many of @n frames have an skb, within the stream's limits. */
static u32 wr_copy_restock(struct wr_stream *s, u32 n)
{
	struct wr_copy *copy = s->priv;
	u32 limit = min_t(u32, s->sender->config.slots,
			  WIRERATE_MAX_POOL_BYTES / copy->truesize);

	n = min(n, limit - min(limit, wr_copy_held(s)));
	while (copy->stocked < n) {
		struct sk_buff *skb = wr_skb_alloc(s, s->cursor.layout.max_len);

		if (!skb) {
			wr_stream_refused(s, NET_XMIT_DROP);
			break;
		}
		copy->stock[copy->stocked++] = skb;
	}
	return min(n, copy->stocked);
}

static struct sk_buff *wr_copy_take(struct wr_stream *s, bool charged)
{
	const struct wr_cursor *c = &s->cursor;
	struct wr_copy *copy = s->priv;
	struct sk_buff *skb = copy->stock[--copy->stocked];

	wr_cursor_copy(c, __skb_put(skb, c->frame->len));
	wr_cursor_patch(c, skb->data);
	skb->protocol = eth_hdr(skb)->h_proto;
	if (!eth_proto_is_802_3(skb->protocol))
		skb->protocol = htons(ETH_P_802_2);
	if (charged)
		skb_set_owner_w(skb, copy->account->sk);
	return skb;
}

static u32 wr_copy_xmit(struct wr_stream *s, u32 n)
{
	struct net_device *dev = wr_stream_dev(s);
	struct netdev_queue *txq = netdev_get_tx_queue(dev, s->queue);
	u32 sent = 0;

	if (netif_xmit_frozen_or_stopped(txq))
		return 0;
	n = wr_copy_restock(s, n);
	if (!wr_txq_lock(s, txq))
		n = 0;
	for (; sent < n && !netif_xmit_frozen_or_stopped(txq); sent++) {
		struct sk_buff *skb = wr_copy_take(s, true);
		int status = netdev_start_xmit(skb, dev, txq, sent + 1 < n);

		if (!wr_xmit_accepted(status)) {
			if (wr_stream_refused(s, status))
				kfree_skb(skb);
			break;
		}
		wr_cursor_advance(&s->cursor);
	}
	wr_txq_unlock(txq);
	return sent;
}

/* @hand consumes the skb whatever it returns. */
static u32 wr_copy_hand_over(struct wr_stream *s, u32 n,
			     bool (*hand)(struct wr_stream *s))
{
	u32 sent = 0;

	n = wr_copy_restock(s, n);
	local_bh_disable();
	if (wr_port_check(&s->sender->port))
		n = 0;
	for (; sent < n; sent++) {
		if (!hand(s)) {
			wr_stream_refused(s, NET_XMIT_DROP);
			break;
		}
		wr_cursor_advance(&s->cursor);
	}
	local_bh_enable();
	return sent;
}

static bool wr_qdisc_hand(struct wr_stream *s)
{
	struct sk_buff *skb = wr_copy_take(s, true);

	/* The stack picks the queue, and takes this as its hint. */
	skb_record_rx_queue(skb, s->queue);
	sk_tx_queue_set(skb->sk, s->queue);
	return wr_xmit_accepted(dev_queue_xmit(skb));
}

static u32 wr_qdisc_xmit(struct wr_stream *s, u32 n)
{
	return wr_copy_hand_over(s, n, wr_qdisc_hand);
}

/* The frame has been received, whatever the stack then makes of it. */
static bool wr_inject_hand(struct wr_stream *s)
{
	struct sk_buff *skb = wr_copy_take(s, false);

	skb_set_queue_mapping(skb, 0);
	skb->protocol = eth_type_trans(skb, skb->dev);
	netif_receive_skb(skb);
	return true;
}

static u32 wr_inject_xmit(struct wr_stream *s, u32 n)
{
	return wr_copy_hand_over(s, n, wr_inject_hand);
}

#define WR_COPY_ENGINE(xmit_fn)                            \
	{                                                  \
		.batch = WR_BATCH, .init = wr_copy_init,   \
		.uninit = wr_copy_uninit, .xmit = xmit_fn, \
		.held = wr_copy_held,                      \
	}

const struct wr_engine wr_engine_copy = WR_COPY_ENGINE(wr_copy_xmit);
const struct wr_engine wr_engine_qdisc = WR_COPY_ENGINE(wr_qdisc_xmit);
const struct wr_engine wr_engine_inject = WR_COPY_ENGINE(wr_inject_xmit);
