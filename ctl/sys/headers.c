// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>

#include "base/wire.h"
#include "sys/address.h"

u8 *put_be(u8 *p, unsigned int len, u64 value)
{
	be_put(p, len, value);
	return p + len;
}

static u8 *put_tag(u8 *p, u32 type, double tag)
{
	return tag >= 0 && tag <= 0xffff ? put_be(p, 4, type << 16 | (u32)tag) :
					   p;
}

u8 *put_ethernet(u8 *p, u64 dst, u64 src, double svlan, double vlan, u16 type)
{
	p = put_be(put_be(p, ETH_ALEN, dst), ETH_ALEN, src);
	p = put_tag(put_tag(p, ETH_P_8021AD, svlan), ETH_P_8021Q, vlan);
	return put_be(p, 2, type);
}

u8 *put_ip(u8 *p, const struct ip *from, const struct ip *to, u8 tos,
	   u8 protocol, u8 hops)
{
	if (to->len == 16) {
		p = put_be(p, 4, 6U << 28 | tos << 20);
		p = put_be(p, 4, protocol << 8 | hops);
	} else {
		p = put_be(p, 4, 0x45 << 24 | tos << 16);
		p = put_be(p, 4, 0x4000); /* don't fragment */
		p = put_be(p, 4, (u32)hops << 24 | protocol << 16);
	}
	return mempcpy(mempcpy(p, from->bytes, to->len), to->bytes, to->len);
}

void ip_finish(u8 *ip, const u8 *end, bool ipv6, u8 protocol)
{
	u8 *l4 = ip + (ipv6 ? WR_IPV6_LEN : WR_IPV4_LEN);
	u32 len = end - l4, addresses = ipv6 ? 32 : 8;
	u16 sum;

	if (ipv6) {
		be_put(ip + 4, 2, len);
	} else {
		be_put(ip + 2, 2, end - ip);
		be_put(ip + 10, 2, ip_checksum(ip, WR_IPV4_LEN, 0));
	}
	if (protocol == IPPROTO_UDP)
		be_put(l4 + 4, 2, len);
	/* The addresses of the pseudo-header end where the transport begins. */
	sum = ip_checksum(l4 - addresses, addresses + len, protocol + len);
	if (protocol == IPPROTO_UDP)
		be_put(l4 + 6, 2, sum ?: 0xffff);
	else
		be_put(l4 + (protocol == IPPROTO_TCP ? 16 : 2), 2, sum);
}
