// SPDX-License-Identifier: GPL-2.0
/* Probes in frames of our own making, for ports that have no addresses. */
#include <unistd.h>

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include "base/wire.h"
#include "probe/channel.h"
#include "sys/headers.h"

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
	       (is_ipv6(c) ? WR_IPV6_LEN : WR_IPV4_LEN) + DATAGRAM_LEN;
}

size_t probe_wrap(const struct channel *c, const struct envelope *to,
		  const struct packet *packet, u8 frame[PROBE_FRAME_MAX])
{
	u8 *ip = put_ethernet(frame, to->mac[1], to->mac[0], c->svlan_tag,
			      c->vlan_tag, is_ipv6(c) ? ETH_P_IPV6 : ETH_P_IP);
	u8 *p = put_ip(ip, &to->ip[0], &to->ip[1], to->tos, IPPROTO_UDP, 255);

	p = put_be(put_be(p, 2, to->port[0]), 2, to->port[1]);
	p = mempcpy(put_be(p, 4, 0), packet, PROBE_LEN);
	ip_finish(ip, p, is_ipv6(c), IPPROTO_UDP);
	return p - frame;
}

/* The filter has seen to the length and the ports. A damaged probe is lost. */
bool probe_unwrap(const struct channel *c, const u8 *frame, size_t len,
		  struct datagram *d)
{
	const u8 *udp = frame + arriving_len(c) - DATAGRAM_LEN;
	const u8 *ip = udp - (is_ipv6(c) ? WR_IPV6_LEN : WR_IPV4_LEN);
	size_t each = c->to.ip->len;
	struct envelope *e = &d->envelope;

	if (len != arriving_len(c) ||
	    ip_checksum(udp - 2 * each, 2 * each + DATAGRAM_LEN,
			IPPROTO_UDP + DATAGRAM_LEN))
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
	struct packet_mreq all = { port->ifindex, PACKET_MR_PROMISC };
	struct sockaddr_ll at = { AF_PACKET, .sll_ifindex = port->ifindex };
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0), err;

	*c = (struct channel){ fd, *port, *to, svlan_tag, vlan_tag, true };
	at.sll_protocol = htons(is_ipv6(c) ? ETH_P_IPV6 : ETH_P_IP);
	if (keeps_a_tag(c))
		at.sll_protocol = htons(ETH_P_8021Q);
	if (fd >= 0 && !add_filter(c) &&
	    !bind(fd, (struct sockaddr *)&at, sizeof(at)) &&
	    !setsockopt(fd, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &all,
			sizeof(all)))
		return 0;
	if (errno == EPERM)
		err = deny("cannot open %s for the probes: %m; try sudo",
			   port->name);
	else
		err = fail("cannot open %s for the probes: %m", port->name);
	close(fd);
	return err;
}
