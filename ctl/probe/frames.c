// SPDX-License-Identifier: GPL-2.0
/* Probes in frames of our own making, for ports that have no addresses. */
#include <unistd.h>

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include "base/wire.h"
#include "model/traffic.h"
#include "probe/channel.h"

#define IPV4_LEN 20
#define IPV6_LEN 40
#define UDP_LEN 8
#define DATAGRAM_LEN (UDP_LEN + PROBE_LEN)

static bool is_ipv6(const struct channel *c)
{
	return c->to.ip->len == 16;
}

/* The kernel takes the outer tag off a frame before we get it. */
static bool keeps_a_tag(const struct channel *c)
{
	return known(c->svlan_tag) && known(c->vlan_tag);
}

static u32 arriving_len(const struct channel *c)
{
	return ETH_HLEN + VLAN_TAG * keeps_a_tag(c) +
	       (is_ipv6(c) ? IPV6_LEN : IPV4_LEN) + DATAGRAM_LEN;
}

static u8 *put(u8 *p, unsigned int len, u64 value)
{
	be_put(p, len, value);
	return p + len;
}

static u16 checksum(const u8 *p, size_t len, u32 sum)
{
	for (size_t i = 0; i < len; i += 2)
		sum += be_get(p + i, 2);
	return 0xffff - sum % 0xffff;
}

static u8 *put_ip(u8 *ip, const struct envelope *to)
{
	size_t len = to->ip->len;
	u8 *p;

	if (len == 16) {
		p = put(ip, 4, 6U << 28 | to->tos << 20);
		p = put(p, 4, DATAGRAM_LEN << 16 | IPPROTO_UDP << 8 | 255);
	} else {
		p = put(ip, 4,
			0x45 << 24 | to->tos << 16 | (IPV4_LEN + DATAGRAM_LEN));
		p = put(p, 4, 0x4000); /* don't fragment */
		p = put(p, 4, 255U << 24 | IPPROTO_UDP << 16);
	}
	memcpy(p, to->ip[0].bytes, len);
	memcpy(p + len, to->ip[1].bytes, len);
	if (len == 4)
		put(ip + 10, 2, checksum(ip, IPV4_LEN, 0) % 0xffff);
	return p + 2 * len;
}

static size_t wrap(const struct channel *c, const struct envelope *to,
		   const struct packet *packet, u8 frame[PROBE_FRAME_MAX])
{
	u8 *p = put(put(frame, ETH_ALEN, to->mac[1]), ETH_ALEN, to->mac[0]);
	size_t addresses = 2 * (size_t)to->ip->len;

	if (known(c->svlan_tag))
		p = put(put(p, 2, ETH_P_8021AD), 2, (u16)c->svlan_tag);
	if (known(c->vlan_tag))
		p = put(put(p, 2, ETH_P_8021Q), 2, (u16)c->vlan_tag);
	p = put_ip(put(p, 2, is_ipv6(c) ? ETH_P_IPV6 : ETH_P_IP), to);
	put(put(put(p, 2, to->port[0]), 2, to->port[1]), 4, DATAGRAM_LEN << 16);
	memcpy(p + UDP_LEN, packet, PROBE_LEN);
	put(p + 6, 2,
	    checksum(p - addresses, addresses + DATAGRAM_LEN,
		     IPPROTO_UDP + DATAGRAM_LEN));
	return p + DATAGRAM_LEN - frame;
}

/* The filter has seen to the length and the ports. A damaged probe is lost. */
static bool unwrap(const struct channel *c, const u8 *frame, size_t len,
		   struct datagram *d)
{
	const u8 *udp = frame + arriving_len(c) - DATAGRAM_LEN;
	const u8 *ip = udp - (is_ipv6(c) ? IPV6_LEN : IPV4_LEN);
	size_t each = c->to.ip->len;
	struct envelope *e = &d->envelope;

	if (len != arriving_len(c) ||
	    checksum(udp - 2 * each, 2 * each + DATAGRAM_LEN,
		     IPPROTO_UDP + DATAGRAM_LEN) != 0xffff)
		return false;
	*e = c->to;
	for (size_t i = 0; i < 2; i++) {
		e->mac[i] = be_get(frame + i * ETH_ALEN, ETH_ALEN);
		memcpy(e->ip[i].bytes, udp - (i + 1) * each, each);
	}
	e->tos = is_ipv6(c) ? (u8)(be_get(ip, 2) >> 4) : ip[1];
	d->ttl = ip[is_ipv6(c) ? 7 : 8];
	memcpy(&d->packet, udp + UDP_LEN, PROBE_LEN);
	return true;
}

/* Where a receiver only taps the port, the whole load comes this way. */
static int add_filter(const struct channel *c)
{
	u32 ports = (u32)c->to.port[1] << 16 | c->to.port[0];
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, arriving_len(c), 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 arriving_len(c) - DATAGRAM_LEN),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ports, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, PROBE_FRAME_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program = { ARRAY_SIZE(steps), steps };

	return setsockopt(c->fd, SOL_SOCKET, SO_ATTACH_FILTER, &program,
			  sizeof(program));
}

/* Bound to one type of frame, it comes after the module's hook, and costs the load nothing. */
int channel_over_frames(struct channel *c, const struct port *port,
			const struct envelope *to, double svlan_tag,
			double vlan_tag)
{
	static const struct framing framing = { wrap, unwrap };
	struct packet_mreq all = { port->ifindex, PACKET_MR_PROMISC };
	struct sockaddr_ll at = { AF_PACKET, .sll_ifindex = port->ifindex };
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0), err;

	*c = (struct channel){ fd, *port, *to, &framing, svlan_tag, vlan_tag };
	at.sll_protocol = htons(is_ipv6(c) ? ETH_P_IPV6 : ETH_P_IP);
	if (keeps_a_tag(c))
		at.sll_protocol = htons(ETH_P_8021Q);
	if (fd >= 0 && !add_filter(c) &&
	    !bind(fd, (struct sockaddr *)&at, sizeof(at)) &&
	    !setsockopt(fd, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &all,
			sizeof(all)))
		return 0;
	err = fail("cannot open %s for the probes: %m%s", port->name,
		   errno == EPERM ? "; try sudo" : "");
	if (fd >= 0)
		close(fd);
	return err;
}
