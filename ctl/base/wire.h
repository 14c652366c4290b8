/* SPDX-License-Identifier: GPL-2.0 */
/* What an Ethernet wire can carry. Pure arithmetic; NAN in gives NAN out. */
#ifndef WR_WIRE_H
#define WR_WIRE_H

#include "base/util.h"

#define FRAME_MIN 64
/* What a frame has beyond the MTU, and what each tag adds. */
#define HEADER_AND_FCS 18
#define VLAN_TAG 4
/* A driver reports the last frame up to this late, which weighs on a short run. */
#define RELEASE_NS (400 * NSEC_PER_USEC)

/* The bytes of wire that a frame takes, given its size with FCS and tags. */
double wire_bytes(double frame_bytes);
double wire_pps(double link_bps, double frame_bytes);
/* The bits of wire that @frames took, whose sizes with FCS add up to @bytes. */
double wire_bits(double frames, double bytes);

/* A rate without the preambles and gaps, as contracts count it. */
double frame_bps(double wire_bps, double pps);

/* The MAC address of an IP group (RFC 1112, RFC 2464) or of 255.255.255.255; else 0. */
u64 group_mac(const u8 *ip, unsigned int len);
#define BROADCAST_MAC 0xffffffffffff
#define LOCAL_MAC 0x020000000000 /* the bit of one that no maker gave out */
#define mac_is_group(mac) ((mac) >> 40 & 1)

/* The Internet checksum of @len bytes, with @sum added in. */
u16 ip_checksum(const u8 *bytes, size_t len, u32 sum);

/* One direction of TCP traffic. */
struct wire_tcp {
	double link_bps;
	double mss; /* the payload of a full segment */
	/* Messages that never share a segment are this long; 0 for a stream. */
	double message_bytes;
	/* Bare ACKs that go the same way, for each segment of data. */
	double acks_per_segment;
	bool ipv6, timestamps;
	unsigned int vlan_tags;
};

/* The IP and TCP headers of a segment: an MTU less this is the MSS. */
unsigned int wire_tcp_headers(const struct wire_tcp *tcp);
double wire_tcp_goodput_bps(const struct wire_tcp *tcp);

#endif
