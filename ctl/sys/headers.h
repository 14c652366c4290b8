/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the headers of a frame. Each put_*() returns the end of what it wrote. */
#ifndef WR_SYS_HEADERS_H
#define WR_SYS_HEADERS_H

#include <wirerate/check.h>

#include "sys/route.h"

#define UDP_LEN 8

u8 *put_be(u8 *p, unsigned int len, u64 value);
/* A tag is its priority and id, or NAN for none. */
u8 *put_ethernet(u8 *p, u64 dst, u64 src, double svlan, double vlan, u16 type);
/* Of the version that @to has. The length and the checksum are left for ip_finish(). */
u8 *put_ip(u8 *p, const struct ip *from, const struct ip *to, u8 tos,
	   u8 protocol, u8 hops);
/* Sets the lengths and checksums, still zero, of a packet of UDP, TCP or ICMPv6. */
void ip_finish(u8 *ip, const u8 *end, bool ipv6, u8 protocol);

#endif
