// SPDX-License-Identifier: GPL-2.0
/* What the engines that use skbs have in common. */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/pkt_sched.h>

#include "engine.h"

/*
 * An empty, linear skb for @len bytes, on the worker's node. It has enough room
 * at each end that no driver needs to reallocate it.
 */
struct sk_buff *wr_skb_alloc(const struct wr_stream *s, u32 len)
{
	struct net_device *dev = wr_stream_dev(s);
	u32 headroom = NET_SKB_PAD + LL_RESERVED_SPACE(dev);
	struct sk_buff *skb;

	skb = __alloc_skb(headroom + len + dev->needed_tailroom, WR_GFP, 0,
			  cpu_to_node(s->cpu));
	if (!skb)
		return NULL;
	skb_reserve(skb, headroom);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb_set_queue_mapping(skb, s->queue);
	/* Under DCB, drivers add a VLAN tag to frames of any other priority. */
	if (s->sender->port.has_classes)
		skb->priority = TC_PRIO_CONTROL;
	skb->dev = dev;
	return skb;
}

/* Describes the frame in a new @skb as the stack would have. */
void wr_skb_set_protocol(struct sk_buff *skb)
{
	const struct vlan_ethhdr *header = (const void *)skb->data;

	skb->protocol = eth_proto_is_802_3(header->h_vlan_proto) ?
				header->h_vlan_proto :
				htons(ETH_P_802_2);
	if (skb->protocol != htons(ETH_P_8021Q))
		return;
	skb_set_network_header(skb, VLAN_ETH_HLEN);
	/* Under DCB, they write the priority into a tag that they know of. */
	if (skb->priority == TC_PRIO_CONTROL)
		skb->priority = ntohs(header->h_vlan_TCI) >> VLAN_PRIO_SHIFT;
}

/* What such an skb takes, by making one; 0 if there is no memory for that. */
u32 wr_skb_truesize(const struct wr_stream *s, u32 len)
{
	struct sk_buff *skb = wr_skb_alloc(s, len);
	u32 truesize = skb ? skb->truesize : 0;

	consume_skb(skb);
	return truesize;
}

/*
 * Offers @n skbs to the driver, and returns how many it accepted. It has
 * consumed the first @gone, which is one more if it dropped one.
 *
 * A driver rings its doorbell only when told that no more is coming, or when
 * its queue stops. So the whole batch is ready before the first is sent.
 */
u32 wr_txq_send(struct wr_stream *s, struct sk_buff **skbs, u32 n, u32 *gone)
{
	struct sk_buff **skb = skbs, **end = skbs + n;
	struct netdev_queue *txq = wr_stream_txq(s);
	struct net_device *dev = txq->dev;
	const struct net_device_ops *ops = dev->netdev_ops;
	int status = NETDEV_TX_OK;

	/*
	 * Closing a device waits for sections with bottom halves off. A driver
	 * stops its queues before it rebuilds them, some without this lock, so
	 * the queue is tested before each frame, as the stack does.
	 */
	local_bh_disable();
	HARD_TX_LOCK(dev, txq, smp_processor_id());
	if (wr_port_check(&s->sender->port))
		end = skbs;
#pragma GCC unroll 4
	for (; skb < end; skb++) {
		if (netif_xmit_frozen_or_stopped(txq))
			break;
		status = __netdev_start_xmit(ops, *skb, dev, skb + 1 < end);
		if (!wr_xmit_accepted(status))
			break;
	}
	/* The watchdog needs the time only once a batch. */
	if (skb > skbs)
		txq_trans_cond_update(txq);
	HARD_TX_UNLOCK(dev, txq);
	local_bh_enable();

	*gone = skb - skbs;
	if (!wr_xmit_accepted(status) && !wr_stream_refused(s, status))
		++*gone;
	return skb - skbs;
}
