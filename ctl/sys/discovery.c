// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <net/if_arp.h>
#include <netinet/icmp6.h>
#include <netinet/igmp.h>

#include "base/wire.h"
#include "sys/responder.h"

/* ARP's first six bytes: Ethernet, IPv4, and address lengths of 6 and 4. */
#define ARP_KIND 0x000108000604ULL
#define ARP_LEN 28
/* A solicitation or an advertisement, up to its options. */
#define ND_LEN 24
/* Only a neighbour's packet can arrive with this hop limit. */
#define ND_HOPS 255
#define NA_SOLICITED 0x40
#define NA_OVERRIDE 0x20
/* The router alert, as an IPv4 option and as a hop-by-hop header before ICMPv6. */
#define IPV4_ALERT 0x94040000
#define IPV6_ALERT 0x3a00050200000100
#define MLD_LEN 24
#define TRACE_HOPS 64
#define TRACE_PORTS (49184U << 16 | 9)

/*
 * Marks our probes. It goes in ARP's target MAC or IPv6's flow label, which other hosts
 * leave zero.
 */
#define PROBE_MARK 0x7a5c3

static const u8 zeros[16];

static u8 *put_link(u8 *p, const struct discovery *m, u64 group, u16 type)
{
	return put_ethernet(p, m->to_mac ?: group, m->sender_mac,
			    m->tags.svlan ? (double)m->tags.svlan : NAN,
			    m->tags.vlan ? (double)m->tags.vlan : NAN, type);
}

static u8 *put_arp(u8 *p, const struct discovery *m)
{
	bool asks = m->kind == DISCOVERY_ASK;

	p = put_link(p, m, BROADCAST_MAC, ETH_P_ARP);
	p = put_be(p, 6, ARP_KIND);
	p = put_be(p, 2, asks ? ARPOP_REQUEST : ARPOP_REPLY);
	p = put_be(p, ETH_ALEN, m->sender_mac);
	p = mempcpy(p, m->sender.bytes, 4);
	p = put_be(p, ETH_ALEN,
		   !asks	 ? m->to_mac :
		   m->sender.len ? 0 :
				   PROBE_MARK);
	return mempcpy(p, m->target.bytes, 4);
}

static struct ip nd_destination(const struct discovery *m)
{
	struct ip group = { 16, { 0xff, 2, [15] = 1 } };

	if (m->kind == DISCOVERY_TELL)
		return m->target.len ? m->target : group;
	be_put(group.bytes + 11, 2, 0x01ff);
	memcpy(group.bytes + 13, m->target.bytes + 13, 3);
	return group;
}

static u8 *put_nd(u8 *p, const struct discovery *m)
{
	bool asks = m->kind == DISCOVERY_ASK;
	struct ip to = nd_destination(m);
	u8 *ip, *icmp;

	ip = put_link(p, m, group_mac(to.bytes, to.len), ETH_P_IPV6);
	icmp = put_ip(ip, &m->sender, &to, 0, IPPROTO_ICMPV6, ND_HOPS);
	if (!m->sender.len)
		be_put(ip + 1, 3, PROBE_MARK);
	icmp[0] = asks ? ND_NEIGHBOR_SOLICIT : ND_NEIGHBOR_ADVERT;
	if (!asks)
		icmp[4] = NA_OVERRIDE | (m->target.len ? NA_SOLICITED : 0);
	p = mempcpy(icmp + 8, (asks ? &m->target : &m->sender)->bytes, 16);
	if (m->sender.len) {
		*p++ = asks ? ND_OPT_SOURCE_LINKADDR : ND_OPT_TARGET_LINKADDR;
		*p++ = 1;
		p = put_be(p, ETH_ALEN, m->sender_mac);
	}
	ip_finish(ip, p, true, IPPROTO_ICMPV6);
	return p;
}

static u8 *put_trace(u8 *p, const struct discovery *m)
{
	bool ipv6 = m->target.len == 16;
	u8 *ip = put_link(p, m, 0, ipv6 ? ETH_P_IPV6 : ETH_P_IP);

	p = put_ip(ip, &m->sender, &m->target, 0, IPPROTO_UDP, TRACE_HOPS);
	p = put_be(put_be(p, 4, TRACE_PORTS), 4, 0);
	ip_finish(ip, p, ipv6, IPPROTO_UDP);
	return p;
}

/* From the MAC address, as RFC 4291's modified EUI-64. */
struct ip link_local_address(u64 mac)
{
	struct ip ip = { 16, { 0xfe, 0x80 } };

	be_put(ip.bytes + 8, 8,
	       (mac >> 24 ^ 0x020000) << 40 | 0xfffeULL << 24 |
		       (mac & 0xffffff));
	return ip;
}

/* IGMP 2 and MLD 1, which every snooping switch takes (RFC 4541). */
static u8 *put_igmp(u8 *p, const struct discovery *m)
{
	bool joins = m->kind == DISCOVERY_JOIN;
	struct ip to = joins ? m->target : (struct ip){ 4, { 224, 0, 0, 2 } };
	u8 *ip = put_link(p, m, group_mac(to.bytes, to.len), ETH_P_IP);

	p = put_be(put_ip(ip, &m->sender, &to, 0xc0, IPPROTO_IGMP, 1), 4,
		   IPV4_ALERT);
	ip[0]++;
	be_put(ip + 2, 2, p - ip + IGMP_MINLEN);
	be_put(ip + 10, 2, ip_checksum(ip, p - ip, 0));
	p[0] = joins ? IGMP_V2_MEMBERSHIP_REPORT : IGMP_V2_LEAVE_GROUP;
	memcpy(p + 4, m->target.bytes, 4);
	be_put(p + 2, 2, ip_checksum(p, IGMP_MINLEN, 0));
	return p + IGMP_MINLEN;
}

static u8 *put_mld(u8 *p, const struct discovery *m)
{
	bool joins = m->kind == DISCOVERY_JOIN;
	struct ip group = *m->target.bytes == 0xff ? m->target :
						     nd_destination(m);
	struct ip to = joins ? group : (struct ip){ 16, { 0xff, 2, [15] = 2 } };
	struct ip from = link_local_address(m->sender_mac);
	u8 *ip = put_link(p, m, group_mac(to.bytes, to.len), ETH_P_IPV6);

	p = put_ip(ip, &from, &to, 0, IPPROTO_ICMPV6, 1);
	p[0] = joins ? MLD_LISTENER_REPORT : MLD_LISTENER_REDUCTION;
	ip_finish(ip, mempcpy(p + 8, group.bytes, 16), true, IPPROTO_ICMPV6);
	memmove(p + 8, p, MLD_LEN);
	be_put(ip + 4, 3, (8 + MLD_LEN) << 8 | IPPROTO_HOPOPTS);
	return put_be(p, 8, IPV6_ALERT) + MLD_LEN;
}

size_t discovery_write(const struct discovery *m, u8 frame[DISCOVERY_MAX])
{
	u8 *end;

	memset(frame, 0, DISCOVERY_MAX);
	if (m->kind == DISCOVERY_TRACE)
		end = put_trace(frame, m);
	else if (m->kind >= DISCOVERY_JOIN)
		end = m->target.len == 4 ? put_igmp(frame, m) :
					   put_mld(frame, m);
	else if (m->sender.len == 4 || m->target.len == 4)
		end = put_arp(frame, m);
	else
		end = put_nd(frame, m);
	return MAX(end - frame, ETH_ZLEN);
}

/* An address of zeros is none. */
static struct ip read_ip(const u8 *p, unsigned int len)
{
	return ip_from(p, memcmp(p, zeros, len) != 0 ? len : 0);
}

static bool read_arp(const u8 *p, size_t len, struct discovery *m)
{
	u64 op;

	if (len < ARP_LEN || be_get(p, 6) != ARP_KIND)
		return false;
	op = be_get(p + 6, 2);
	m->kind = op == ARPOP_REQUEST ? DISCOVERY_ASK : DISCOVERY_TELL;
	m->sender_mac = be_get(p + 8, ETH_ALEN);
	m->sender = read_ip(p + 14, 4);
	m->target = read_ip(p + 24, 4);
	m->from_wirerate = be_get(p + 18, ETH_ALEN) == PROBE_MARK;
	return op == ARPOP_REQUEST || op == ARPOP_REPLY;
}

static bool read_nd(const u8 *p, size_t len, struct discovery *m)
{
	const u8 *icmp = p + WR_IPV6_LEN;
	bool asks;

	if (len < WR_IPV6_LEN + ND_LEN || p[6] != IPPROTO_ICMPV6 ||
	    p[7] != ND_HOPS || icmp[1])
		return false;
	asks = icmp[0] == ND_NEIGHBOR_SOLICIT;
	m->kind = asks ? DISCOVERY_ASK : DISCOVERY_TELL;
	m->sender = read_ip(asks ? p + 8 : icmp + 8, 16);
	m->target = read_ip(asks ? icmp + 8 : p + 24, 16);
	m->from_wirerate = (be_get(p, 4) & 0xfffff) == PROBE_MARK;
	len = MIN(len - WR_IPV6_LEN, be_get(p + 4, 2));
	for (size_t at = ND_LEN; at + 8 <= len && icmp[at + 1];
	     at += 8 * (size_t)icmp[at + 1])
		if (icmp[at] ==
		    (asks ? ND_OPT_SOURCE_LINKADDR : ND_OPT_TARGET_LINKADDR))
			m->sender_mac = be_get(icmp + at + 2, ETH_ALEN);
	return asks || icmp[0] == ND_NEIGHBOR_ADVERT;
}

bool discovery_read(const u8 *frame, size_t len, u16 stripped,
		    struct discovery *m)
{
	size_t at = ETH_HLEN;

	if (len < ETH_HLEN + VLAN_TAG)
		return false;
	*m = (struct discovery){ .tags.vlan = stripped };
	m->to_mac = be_get(frame, ETH_ALEN);
	m->sender_mac = be_get(frame + ETH_ALEN, ETH_ALEN);
	if (be_get(frame + at - 2, 2) == ETH_P_8021Q) {
		m->tags = (struct tags){ stripped,
					 be_get(frame + at, 2) & 0xfff };
		at += VLAN_TAG;
	}
	if (be_get(frame + at - 2, 2) == ETH_P_ARP)
		return read_arp(frame + at, len - at, m);
	return be_get(frame + at - 2, 2) == ETH_P_IPV6 &&
	       read_nd(frame + at, len - at, m);
}
