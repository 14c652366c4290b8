// SPDX-License-Identifier: GPL-2.0
/*
 * One recycled skb for many frames: a set of headers, then a payload for each
 * frame with its own stamp. The adapter's segmentation offload cuts it up and
 * computes the checksums. This is the one engine that has to know protocols.
 */
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip6_checksum.h>
#include <wirerate/stamp.h>

#include "ring.h"

#define WR_MAX_SEGMENTS 64
#define WR_MAX_SKBS 64
/* A slot stays an allocation of 16 KiB, which is easy to come by. */
#define WR_MAX_SKB_LEN 15360

static const char *const wr_offload_drivers[] = { "e1000", "e1000e", "ixgbe",
						  NULL };

static const u8 *wr_offload_template(const struct wr_stream *s)
{
	return s->cursor.layout.bytes + s->cursor.frame->offset;
}

static bool wr_offload_parse(struct wr_offload *o, const u8 *frame, u32 size)
{
	u32 type = wr_be16(frame + 2 * ETH_ALEN), protocol, len;
	const u8 *end = frame + size, *l3 = frame + ETH_HLEN, *l4;

	if (type == ETH_P_8021Q) {
		type = wr_be16(l3 + 2);
		l3 += VLAN_HLEN;
	}
	o->ipv4 = type == ETH_P_IP;
	l4 = l3 + (o->ipv4 ? sizeof(struct iphdr) : sizeof(struct ipv6hdr));
	if (l4 + sizeof(struct udphdr) >= end ||
	    (o->ipv4 ? l3[0] != 0x45 : type != ETH_P_IPV6 || l3[0] >> 4 != 6))
		return false;
	protocol = o->ipv4 ? l3[9] : l3[6];
	o->tcp = protocol == IPPROTO_TCP;
	len = o->tcp ? sizeof(struct tcphdr) : sizeof(struct udphdr);
	if (l4 + len >= end ||
	    (o->tcp ? l4[12] >> 4 != 5 : protocol != IPPROTO_UDP))
		return false;

	o->l3 = l3 - frame;
	o->l4 = l4 - frame;
	o->head = o->l4 + len;
	o->payload = size - o->head;
	return true;
}

/* The driver edits the lengths and checksums, so each send renews them. */
static void wr_offload_put_headers(const struct wr_stream *s,
				   struct sk_buff *skb, u32 segments)
{
	const struct wr_offload *o = &s->offload;
	u32 len = o->head - o->l4 + segments * o->payload;
	u8 protocol = o->tcp ? IPPROTO_TCP : IPPROTO_UDP;
	struct skb_shared_info *info = skb_shinfo(skb);
	__sum16 *check = (void *)skb_transport_header(skb) + skb->csum_offset;

	memcpy(skb->data, wr_offload_template(s), o->head);
	wr_cursor_redirect(&s->cursor, skb->data);
	__skb_set_length(skb, o->l4 + len);
	info->gso_size = segments > 1 ? o->payload : 0;
	info->gso_segs = segments;

	if (!o->tcp)
		udp_hdr(skb)->len = htons(len);
	if (o->ipv4) {
		struct iphdr *ip = ip_hdr(skb);

		/* One segment goes as the template has it, checksum and all. */
		if (segments > 1)
			ip->tot_len = htons(sizeof(*ip) + len);
		*check = ~csum_tcpudp_magic(ip->saddr, ip->daddr, len, protocol,
					    0);
	} else {
		struct ipv6hdr *ip = ipv6_hdr(skb);

		ip->payload_len = htons(len);
		*check = ~csum_ipv6_magic(&ip->saddr, &ip->daddr, len, protocol,
					  0);
	}
}

static void wr_offload_put_stamps(const struct wr_stream *s,
				  struct sk_buff *skb, u32 seq, u32 segments)
{
	const struct wr_offload *o = &s->offload;
	const struct wr_cursor *c = &s->cursor;
	u8 *time_at = skb->data + c->layout.time_offset;
	u8 *seq_at = skb->data + c->layout.seq_offset;
	/* A TCP-shaped frame has its time in the shared header. */
	size_t time_step = c->layout.time_offset < o->head ? 0 : o->payload;
	size_t step = o->payload;
	__be32 time = c->time;

	for (u32 end = seq + segments; seq != end; seq++) {
		put_unaligned_be32(seq, seq_at);
		put_unaligned(time, (__be32 *)time_at);
		seq_at += step;
		time_at += time_step;
	}
}

static void wr_offload_build(struct wr_stream *s, struct sk_buff *skb)
{
	const struct wr_offload *o = &s->offload;
	const struct wr_cursor *c = &s->cursor;
	const u8 *template = wr_offload_template(s);

	for (u32 i = 0; i < o->segments; i++) {
		u8 *frame = skb->data + i * o->payload;

		memcpy(frame + o->head, template + o->head, o->payload);
		if (c->layout.stamped)
			put_unaligned(
				c->stream,
				(__be16 *)(frame + c->layout.stream_offset));
	}
	memcpy(skb->data, template, o->head);
	wr_skb_set_protocol(skb);
	skb_set_transport_header(skb, o->l4);
	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->csum_start = skb->transport_header;
	skb->csum_offset = o->tcp ? offsetof(struct tcphdr, check) :
				    offsetof(struct udphdr, check);
	skb_shinfo(skb)->gso_type = !o->tcp ? SKB_GSO_UDP_L4 :
				    o->ipv4 ? SKB_GSO_TCPV4 :
					      SKB_GSO_TCPV6;
	wr_offload_put_headers(s, skb, o->segments);
}

static int wr_offload_plan(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	const struct wr_layout *l = &s->cursor.layout;
	const struct net_device *dev = wr_stream_dev(s);
	struct wr_offload *o = &s->offload;
	u32 longest;

	if (l->nr_fields || l->nr_frames > 1 || l->pktgen) {
		NL_SET_ERR_MSG(
			extack,
			"offloaded frames must share one flow and size, and carry our stamp or none");
		return -EOPNOTSUPP;
	}
	if (!wr_offload_parse(o, wr_offload_template(s), l->max_len) ||
	    (l->stamped &&
	     (min(l->seq_offset, l->stream_offset) < o->head ||
	      (l->time_offset < o->head && l->time_offset != o->l4 + 8)))) {
		NL_SET_ERR_MSG(
			extack,
			"only UDP or TCP over IP, under one VLAN tag at most, can be offloaded");
		return -EOPNOTSUPP;
	}
	/*
	 * With short segments, e1000 may find its ring too full for an skb and
	 * hand it back, never ringing the doorbell for those before it.
	 */
	o->skbs = strcmp(dev_driver_string(dev->dev.parent), "ixgbe") ?
			  1 :
			  WR_MAX_SKBS;
	longest = min_t(u32, READ_ONCE(dev->gso_max_size), WR_MAX_SKB_LEN);
	o->segments = (longest - min(longest, o->head)) / o->payload;
	o->segments =
		min3(o->segments, (u32)READ_ONCE(dev->gso_max_segs), (u32)WR_MAX_SEGMENTS) ?:
			1;
	return 0;
}

static int wr_offload_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	const struct wr_offload *o = &s->offload;
	netdev_features_t features, needed;
	struct wr_ring *ring;
	int err;

	err = wr_offload_plan(s, extack) ?:
		      wr_ring_init(s, o->head + o->segments * o->payload,
				   extack);
	if (err)
		return err;
	ring = s->priv;
	for (u32 i = 0; i < ring->size; i++)
		wr_offload_build(s, ring->skb[i]);

	/* Nothing stands between us and the driver to segment in software. */
	features = netif_skb_features(ring->skb[0]);
	needed = !o->tcp ? NETIF_F_GSO_UDP_L4 :
		 o->ipv4 ? NETIF_F_TSO :
			   NETIF_F_TSO6;
	if (!(features & needed) || !(features & NETIF_F_HW_CSUM)) {
		NL_SET_ERR_MSG(extack,
			       "the adapter cannot segment these frames");
		return -EPROTONOSUPPORT;
	}
	s->sender->port.features = needed | NETIF_F_HW_CSUM;
	return 0;
}

/* Only the last skb can be short, so the skbs accepted give the frames. */
static u32 wr_offload_xmit(struct wr_stream *s, u32 n)
{
	u32 seq = s->cursor.seq_base + s->cursor.index;
	u32 each = s->offload.segments, skbs;
	struct wr_ring *ring = s->priv;

	skbs = wr_ring_take(s,
			    min_t(u32, DIV_ROUND_UP(n, each), s->offload.skbs));
	if (!skbs)
		return 0;
	for (u32 i = 0; i < skbs; i++) {
		struct sk_buff *skb = ring->skb[ring->next + i];
		u32 segments = min(each, n - i * each);

		wr_offload_put_headers(s, skb, segments);
		if (s->cursor.layout.stamped)
			wr_offload_put_stamps(s, skb, seq + i * each, segments);
	}
	return min(n, wr_ring_send(s, skbs) * each);
}

const struct wr_engine wr_engine_offload = {
	.drivers = wr_offload_drivers,
	.batch = WR_MAX_SKBS * WR_MAX_SEGMENTS,
	.init = wr_offload_init,
	.uninit = wr_ring_uninit,
	.xmit = wr_offload_xmit,
	.held = wr_ring_held,
};
