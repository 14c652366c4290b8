// SPDX-License-Identifier: GPL-2.0
#include <net/addrconf.h>
#include <net/route.h>
#include <wirerate/check.h>

#include "stray.h"

#define WR_DISCARD_PORT 9

/* The start of a frame, after its Ethernet header. */
struct wr_head {
	const u8 *start, *end;
	u32 type;
	u8 copy[WR_STAMP_REACH];
};

static void wr_head_read(struct wr_head *head, const struct sk_buff *skb)
{
	u32 len = min_t(u32, skb->len, WR_STAMP_REACH);
	const u8 *p = skb_header_pointer(skb, 0, len, head->copy);

	head->start = p ?: head->copy;
	head->end = p ? p + len : head->copy;
	head->type = ntohs(skb->protocol);
}

bool wr_frame_stream(const struct sk_buff *skb, u32 *stream)
{
	struct wr_head head __uninitialized;
	struct wr_stamp stamp;

	wr_head_read(&head, skb);
	if (!wr_stamp_find(head.start, head.end, head.type, &stamp))
		return false;
	*stream = stamp.stream;
	return true;
}

/*
 * The headers cannot be trusted, so this looks wherever we put a stamp. Two
 * bytes of the magic and a stream id match by chance once in 2^38 frames.
 */
bool wr_frame_is_damaged(const struct sk_buff *skb,
			 bool (*expects)(void *arg, u32 stream), void *arg)
{
	/* From the IP header: the magic's bytes. The stream id follows the last. */
	static const u8 places[][3] = {
		{ WR_IPV4_LEN + 8, WR_IPV4_LEN + 9, WR_IPV4_LEN + 10 },
		{ WR_IPV6_LEN + 8, WR_IPV6_LEN + 9, WR_IPV6_LEN + 10 },
		{ WR_IPV4_LEN + 14, WR_IPV4_LEN + 15, WR_IPV4_LEN + 18 },
		{ WR_IPV6_LEN + 14, WR_IPV6_LEN + 15, WR_IPV6_LEN + 18 },
	};
	struct wr_head head __uninitialized;
	const u8 *ip;

	wr_head_read(&head, skb);
	ip = wr_skip_tags(head.start, head.end, &head.type);
	for (int i = 0; i < ARRAY_SIZE(places); i++) {
		const u8 *at = places[i];
		int sound = 0;

		if (ip + at[2] + 4 > head.end)
			continue;
		for (int k = 0; k < 3; k++)
			sound += ip[at[k]] ==
				 (WR_STAMP_MAGIC >> (16 - 8 * k) & 0xff);
		if (sound >= 2 &&
		    expects(arg, wr_be32(ip + at[2]) % WR_STREAM_IDS))
			return true;
	}
	return false;
}

bool wr_frame_is_ip_in_ip(const struct sk_buff *skb)
{
	struct wr_head head __uninitialized;
	const u8 *ip;

	wr_head_read(&head, skb);
	ip = wr_skip_tags(head.start, head.end, &head.type);
	return ip + WR_IPV4_LEN < head.end && ip[9] == IPPROTO_IPIP &&
	       ip[WR_IPV4_LEN] == 0x45;
}

struct wr_owner {
	const u8 *mac;
	const struct net_device *dev;
};

static int wr_owner_check(struct net_device *upper,
			  struct netdev_nested_priv *priv)
{
	struct wr_owner *owner = priv->data;

	if (ether_addr_equal(upper->dev_addr, owner->mac))
		owner->dev = upper;
	return !!owner->dev;
}

/* The port, or the device on it, to which the frame is addressed; or NULL. */
static const struct net_device *wr_frame_owner(const struct sk_buff *skb)
{
	struct wr_owner owner = { .mac = eth_hdr(skb)->h_dest };
	struct netdev_nested_priv priv = { .data = &owner };

	if (skb->pkt_type != PACKET_OTHERHOST)
		return skb->dev;
	netdev_walk_all_upper_dev_rcu(skb->dev, wr_owner_check, &priv);
	return owner.dev;
}

static bool wr_ipv6_is_local(struct net *net, const u8 *bytes)
{
	struct in6_addr to;

	memcpy(&to, bytes, sizeof(to));
	return IS_REACHABLE(CONFIG_IPV6) && (ipv6_addr_is_multicast(&to) ||
					     ipv6_chk_addr(net, &to, NULL, 0));
}

/*
 * The host keeps what is not IP, such as ARP, and packets for its own addresses,
 * but for those to the discard port, where ours go by default.
 */
bool wr_frame_is_for_host(const struct sk_buff *skb)
{
	const struct net_device *dev = wr_frame_owner(skb);
	struct wr_head head __uninitialized;
	const u8 *ip, *ports;
	bool ipv6;
	__be32 to;

	if (!dev)
		return false;
	wr_head_read(&head, skb);
	ip = wr_skip_tags(head.start, head.end, &head.type);
	ipv6 = head.type == ETH_P_IPV6;
	ports = ip + (ipv6 ? WR_IPV6_LEN : WR_IPV4_LEN);
	if ((!ipv6 && head.type != ETH_P_IP) || ports + 4 > head.end)
		return true;
	if ((ip[ipv6 ? 6 : 9] == IPPROTO_UDP ||
	     ip[ipv6 ? 6 : 9] == IPPROTO_TCP) &&
	    wr_be16(ports + 2) == WR_DISCARD_PORT)
		return false;
	if (ipv6)
		return wr_ipv6_is_local(dev_net(dev), ip + 24);
	memcpy(&to, ip + 16, sizeof(to));
	return inet_addr_type_dev_table(dev_net(dev), dev, to) != RTN_UNICAST;
}
