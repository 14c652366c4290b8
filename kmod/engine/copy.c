// SPDX-License-Identifier: GPL-2.0
/*
 * A fresh skb for each frame, which any device may keep, edit or pass on. The
 * three engines here differ only in where they hand it in.
 */
#include <linux/etherdevice.h>
#include <linux/pkt_sched.h>
#include <net/sock.h>

#include "engine.h"

/* Each frame may take a trip through the stack with bottom halves off. */
#define WR_COPY_BATCH 64

struct wr_copy {
	/*
	 * Never sends: skbs are charged to it, so that we learn of their
	 * release through a destructor that is not in the module.
	 */
	struct socket *account;
	u32 truesize;
	struct sk_buff *batch[WR_COPY_BATCH];
	struct wr_buffer buffer[WR_COPY_BATCH];
};

static int wr_copy_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	struct wr_copy *copy;

	copy = kzalloc_node(sizeof(*copy), WR_GFP, cpu_to_node(s->cpu));
	if (!copy)
		return -ENOMEM;
	s->priv = copy;
	copy->truesize = wr_skb_truesize(s, s->cursor.layout.max_len);
	if (!copy->truesize)
		return -ENOMEM;
	/* The socket lasts as long as its skbs, and so must its namespace. */
	return sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, 0,
				&copy->account);
}

static void wr_copy_uninit(struct wr_stream *s)
{
	struct wr_copy *copy = s->priv;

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

/* Builds up to @n frames, as far as the stream's limits and memory allow. */
static u32 wr_copy_build(struct wr_stream *s, u32 n)
{
	struct wr_cursor *c = &s->cursor;
	struct wr_copy *copy = s->priv;
	u32 limit, built;

	limit = min(s->sender->config.slots,
		    WIRERATE_MAX_POOL_BYTES / copy->truesize);
	n = min(n, limit - min(limit, wr_copy_held(s)));
	for (built = 0; built < n; built++) {
		struct sk_buff *skb = wr_skb_alloc(s, c->layout.max_len);

		if (!skb) {
			wr_stream_refused(s, NET_XMIT_DROP);
			break;
		}
		copy->buffer[built].data =
			__skb_put(skb, wr_cursor_peek(c, built)->len);
		skb_set_owner_w(skb, copy->account->sk);
		copy->batch[built] = skb;
	}
	wr_cursor_load(c, copy->buffer, 0, built);
	wr_cursor_patch(c, copy->buffer, 0, built);
	for (u32 i = 0; i < built; i++)
		wr_skb_set_protocol(copy->batch[i]);
	return built;
}

static void wr_copy_discard(struct wr_copy *copy, u32 from, u32 n)
{
	while (from < n)
		consume_skb(copy->batch[from++]);
}

static u32 wr_copy_xmit(struct wr_stream *s, u32 n)
{
	struct wr_copy *copy = s->priv;
	u32 sent, gone;

	if (netif_xmit_frozen_or_stopped(wr_stream_txq(s)))
		return 0;
	n = wr_copy_build(s, n);
	sent = wr_txq_send(s, copy->batch, n, &gone);
	wr_copy_discard(copy, gone, n);
	return sent;
}

/* @hand consumes the skb, and returns whether it was accepted. */
static u32 wr_copy_hand_over(struct wr_stream *s, u32 n,
			     bool (*hand)(struct sk_buff *skb))
{
	struct wr_copy *copy = s->priv;
	u32 sent = 0, gone = 0;

	n = wr_copy_build(s, n);
	local_bh_disable();
	if (!wr_port_check(&s->sender->port))
		while (gone < n && hand(copy->batch[gone++]))
			sent++;
	local_bh_enable();
	if (gone > sent)
		wr_stream_refused(s, NET_XMIT_DROP);
	wr_copy_discard(copy, gone, n);
	return sent;
}

/* The stack picks the queue, and takes the socket's as its hint. */
static bool wr_qdisc_hand(struct sk_buff *skb)
{
	/* A flood must not take the band of the host's control traffic. */
	skb->priority = TC_PRIO_BESTEFFORT;
	sk_tx_queue_set(skb->sk, skb_get_queue_mapping(skb));
	return wr_xmit_accepted(dev_queue_xmit(skb));
}

static u32 wr_qdisc_xmit(struct wr_stream *s, u32 n)
{
	return wr_copy_hand_over(s, n, wr_qdisc_hand);
}

/* The frame has been received, whatever the stack then makes of it. */
static bool wr_inject_hand(struct sk_buff *skb)
{
	skb_orphan(skb);
	skb_set_queue_mapping(skb, 0);
	skb->protocol = eth_type_trans(skb, skb->dev);
	netif_receive_skb(skb);
	return true;
}

static u32 wr_inject_xmit(struct wr_stream *s, u32 n)
{
	return wr_copy_hand_over(s, n, wr_inject_hand);
}

#define WR_COPY_ENGINE(xmit_fn)           \
	{                                 \
		.batch = WR_COPY_BATCH,   \
		.init = wr_copy_init,     \
		.uninit = wr_copy_uninit, \
		.xmit = xmit_fn,          \
		.held = wr_copy_held,     \
	}

const struct wr_engine wr_engine_copy = WR_COPY_ENGINE(wr_copy_xmit);
const struct wr_engine wr_engine_qdisc = WR_COPY_ENGINE(wr_qdisc_xmit);
const struct wr_engine wr_engine_inject = WR_COPY_ENGINE(wr_inject_xmit);
