// SPDX-License-Identifier: GPL-2.0
#include <wirerate/check.h>

#include "base/wire.h"

#define TCP_HEADER 20
#define TIMESTAMP_OPTION 12

double wire_bytes(double frame_bytes)
{
	return (frame_bytes < FRAME_MIN ? FRAME_MIN : frame_bytes) + WR_GAP_LEN;
}

double wire_pps(double link_bps, double frame_bytes)
{
	return link_bps / (8 * wire_bytes(frame_bytes));
}

double wire_bits(double frames, double bytes)
{
	return 8 * (bytes + WR_GAP_LEN * frames);
}

unsigned int wire_tcp_headers(const struct wire_tcp *tcp)
{
	return (tcp->ipv6 ? WR_IPV6_LEN : WR_IPV4_LEN) + TCP_HEADER +
	       (tcp->timestamps ? TIMESTAMP_OPTION : 0);
}

/* A segment and its share of the ACKs. */
static double segment_cost(const struct wire_tcp *tcp, double payload)
{
	double empty = HEADER_AND_FCS + VLAN_TAG * tcp->vlan_tags +
		       wire_tcp_headers(tcp);

	return wire_bytes(empty + payload) +
	       tcp->acks_per_segment * wire_bytes(empty);
}

double wire_tcp_goodput_bps(const struct wire_tcp *tcp)
{
	double payload = tcp->message_bytes ?: tcp->mss;
	double full = floor(ratio(payload, tcp->mss));
	double cost = full * segment_cost(tcp, tcp->mss);
	double rest = payload - full * tcp->mss;

	if (rest > 0)
		cost += segment_cost(tcp, rest);
	return tcp->link_bps * ratio(payload, cost);
}

double frame_bps(double wire_bps, double pps)
{
	return wire_bps - wire_bits(pps, 0);
}

u64 group_mac(const u8 *ip, unsigned int len)
{
	if (len == 16)
		return *ip == 0xff ? 0x333300000000 | be_get(ip + 12, 4) : 0;
	if (len && *ip >> 4 == 0xe)
		return 0x01005e000000 | (be_get(ip, 4) & 0x7fffff);
	return len && be_get(ip, 4) == UINT32_MAX ? BROADCAST_MAC : 0;
}

u16 ip_checksum(const u8 *p, size_t len, u32 sum)
{
	for (size_t i = 0; i < len; i++)
		sum += i % 2 ? p[i] : p[i] << 8;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}
