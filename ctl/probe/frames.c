// SPDX-License-Identifier: GPL-2.0
/* Probes in frames of our own making, for ports that have no addresses. */
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include "base/wire.h"
#include "probe/probe.h"

#define DATAGRAM_LEN (UDP_LEN + PROBE_LEN)
#define TYPE_AT (ETH_HLEN - 2)

static bool is_ipv6(const struct channel *c)
{
	return c->to.ip->len == 16;
}

size_t probe_wrap(const struct channel *c, const struct envelope *to,
		  const struct packet *packet, u8 frame[PROBE_FRAME_MAX])
{
	u8 *ip = mempcpy(frame, c->ethernet, c->ethernet_len);
	u8 *p = put_ip(ip, &to->ip[0], &to->ip[1], to->tos, IPPROTO_UDP, 255);

	be_put(frame, ETH_ALEN,
	       to->next_hop ? __atomic_load_n(to->next_hop, __ATOMIC_RELAXED) :
			      to->mac[1]);
	be_put(frame + ETH_ALEN, ETH_ALEN, to->mac[0]);
	p = put_be(put_be(p, 2, to->port[0]), 2, to->port[1]);
	p = mempcpy(put_be(p, 4, 0), packet, PROBE_LEN);
	ip_finish(ip, p, is_ipv6(c), IPPROTO_UDP);
	return p - frame;
}

/* Only a socket for every type is told of the outer tag. */
static void adopt_tags(struct channel *c, const u8 *frame, const u8 *ip,
		       u32 tag)
{
	u8 *p = put_be(c->ethernet + TYPE_AT, tag ? VLAN_TAG : 0, tag);
	struct sockaddr_ll at = { AF_PACKET, htons(be_get(frame + TYPE_AT, 2)),
				  c->port.ifindex };

	c->ethernet_len =
		(u8 *)mempcpy(p, frame + TYPE_AT, ip - frame - TYPE_AT) -
		c->ethernet;
	/* If this fails it still hears the probes, among all the rest. */
	(void)bind(c->fd, (struct sockaddr *)&at, sizeof(at));
}

/* It is read from its end, since tags may come and go. A damaged probe is lost. */
bool probe_unwrap(struct channel *c, const u8 *frame, size_t len,
		  struct datagram *d)
{
	size_t each = c->to.ip->len,
	       ip_len = is_ipv6(c) ? WR_IPV6_LEN : WR_IPV4_LEN;
	size_t ethernet_len = len - DATAGRAM_LEN - ip_len;
	struct envelope *e = &d->envelope;
	const u8 *ip, *udp;

	if (ethernet_len - ETH_HLEN > 2 * VLAN_TAG)
		return false;
	ip = frame + ethernet_len;
	udp = ip + ip_len;
	/* A NAT may clear the checksum. */
	if (be_get(udp + 4, 2) != DATAGRAM_LEN ||
	    (be_get(udp + 6, 2) &&
	     ip_checksum(udp - 2 * each, 2 * each + DATAGRAM_LEN,
			 IPPROTO_UDP + DATAGRAM_LEN)))
		return false;
	if (!c->ethernet_len)
		adopt_tags(c, frame, ip, d->tag);
	*e = c->to;
	for (size_t i = 0; i < 2; i++) {
		e->mac[i] = be_get(frame + i * ETH_ALEN, ETH_ALEN);
		e->port[i] = be_get(udp + 2 * !i, 2);
		memcpy(e->ip[i].bytes, udp - (i + 1) * each, each);
	}
	e->tos = is_ipv6(c) ? (u8)(be_get(ip, 2) >> 4) : ip[1];
	d->ttl = ip[is_ipv6(c) ? 7 : 8];
	memcpy(&d->packet, udp + UDP_LEN, PROBE_LEN);
	return true;
}

/*
 * Bound to one type of frame, it comes after the module's hook, and costs the load nothing.
 * But where a receiver only taps the port, the whole load comes this way.
 */
static int open_socket(const struct channel *c, u16 type)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, PROBE_FRAME_MAX, 5, 0),
		BPF_STMT(BPF_ALU | BPF_SUB | BPF_K, PROBE_LEN),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		BPF_STMT(BPF_LD | BPF_H | BPF_IND,
			 offsetof(struct packet, head.session)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, c->to.session, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, PROBE_FRAME_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program = { ARRAY_SIZE(steps), steps };

	return socket_on_port(c->port.ifindex, type, &program);
}

int channel_over_frames(struct channel *c, const struct port *port,
			const struct envelope *to, const double *tags)
{
	u16 type = to->ip->len == 16 ? ETH_P_IPV6 : ETH_P_IP;

	*c = (struct channel){ -1, *port, *to, .framed = true };
	if (tags)
		c->ethernet_len = put_ethernet(c->ethernet, 0, 0, tags[0],
					       tags[1], type) -
				  c->ethernet;
	/* The kernel takes the outer tag off a frame before we get it. */
	if (c->ethernet_len > ETH_HLEN + VLAN_TAG)
		type = ETH_P_8021Q;
	c->fd = open_socket(c, tags ? type : ETH_P_ALL);
	if (c->fd >= 0)
		return 0;
	if (errno == EPERM)
		return deny("cannot open %s for the probes: %m; try sudo",
			    port->name);
	return fail("cannot open %s for the probes: %m", port->name);
}
