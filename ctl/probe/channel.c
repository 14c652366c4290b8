// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <linux/if_packet.h>
#include <linux/net_tstamp.h>

#include "probe/channel.h"
#include "sys/sysfs.h"

#define GAUGE_NS (100 * NSEC_PER_MSEC)
/* The thread releases its lock after this many packets. */
#define PACKETS_AT_ONCE 64
#define BQL "/sys/class/net/%s/queues/tx-%u/byte_queue_limits/"

int channel_over_udp(struct channel *c, int fd, const union address *local,
		     const union address *peer, const struct port *port)
{
	const bool v4 = local->any.sa_family == AF_INET;
	const int level = v4 ? IPPROTO_IP : IPPROTO_IPV6, on = 1, ttl = 255;
	int err;

	*c = (struct channel){ fd, *port, { *peer } };
	setsockopt(fd, level, v4 ? IP_TTL : IPV6_UNICAST_HOPS, &ttl,
		   sizeof(ttl));
	setsockopt(fd, level, v4 ? IP_RECVTTL : IPV6_RECVHOPLIMIT, &on,
		   sizeof(on));
	if (!bind(fd, &local->any, sizeof(*local)))
		return 0;
	err = fail("cannot take UDP at %s for the probes: %m",
		   address_text(local).s);
	close(fd);
	return err;
}

/* A driver that keeps a byte queue limit has raised it by its first completion. */
static void gauge_ring(struct channel *c)
{
	const struct port *port = &c->port;

	if (!port->ifindex || now_ns() < c->gauge_ns)
		return;
	c->gauge_ns = now_ns() + GAUGE_NS;
	c->ring_samples++;
	for (unsigned int i = 0; i < port->tx_queues; i++) {
		int bytes = sysfs_number(BQL "inflight", port->name, i);

		c->ring_bytes += MAX(bytes, 0);
		c->ring_known = c->ring_known || bytes > 0 ||
				sysfs_number(BQL "limit", port->name, i) > 0;
	}
}

void channel_send(struct channel *c, const struct envelope *to,
		  const struct packet *p)
{
	u8 frame[PROBE_FRAME_MAX];

	if (c->framed)
		send(c->fd, frame, probe_wrap(c, to, p, frame), MSG_DONTWAIT);
	else
		sendto(c->fd, p, sizeof(*p), MSG_DONTWAIT, &to->peer.any,
		       sizeof(to->peer));
	gauge_ring(c);
}

/* These pass a frame on at once, where a VLAN or a bond hides a port's ring. */
static bool has_no_ring(const struct port *port)
{
	return !strcmp(port->driver, "veth") || !strcmp(port->name, "lo");
}

void channel_report(struct channel *c, struct probe_port *queues)
{
	if (c->waits.count)
		queues->wait_ns = (double)wr_hist_quantile(&c->waits, 500);
	if (c->ring_known || has_no_ring(&c->port))
		queues->ring_bytes =
			round(ratio(c->ring_bytes, c->ring_samples));
	c->waits = (struct wr_hist){};
	c->ring_bytes = 0;
	c->ring_samples = 0;
}

static void take_notes(struct msghdr *message, struct datagram *d)
{
	for (struct cmsghdr *note = CMSG_FIRSTHDR(message); note;
	     note = CMSG_NXTHDR(message, note)) {
		int level = note->cmsg_level, type = note->cmsg_type, ttl;
		struct tpacket_auxdata aux;
		struct timespec time;

		if (level == SOL_SOCKET && type == SCM_TIMESTAMPING) {
			memcpy(&time, CMSG_DATA(note), sizeof(time));
			d->received_ns =
				time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
		} else if ((level == IPPROTO_IP && type == IP_TTL) ||
			   (level == IPPROTO_IPV6 && type == IPV6_HOPLIMIT)) {
			memcpy(&ttl, CMSG_DATA(note), sizeof(ttl));
			d->ttl = (u8)ttl;
		} else if (level == SOL_PACKET && type == PACKET_AUXDATA) {
			memcpy(&aux, CMSG_DATA(note), sizeof(aux));
			d->tag = (u32)aux.tp_vlan_tpid << 16 | aux.tp_vlan_tci;
		}
	}
}

/* Returns the length, or a negative number once there is nothing more. */
static ssize_t receive(const struct channel *c, int flags,
		       u8 bytes[PROBE_FRAME_MAX], struct datagram *d)
{
	struct cmsghdr notes[16];
	struct msghdr message = {
		.msg_name = &d->envelope.peer,
		.msg_namelen = sizeof(d->envelope.peer),
		.msg_iov = &(struct iovec){ bytes, PROBE_FRAME_MAX },
		.msg_iovlen = 1,
		.msg_control = notes,
		.msg_controllen = sizeof(notes),
	};
	ssize_t len;

	*d = (struct datagram){};
	len = recvmsg(c->fd, &message, flags | MSG_DONTWAIT);
	if (len >= 0)
		take_notes(&message, d);
	d->received_ns = d->received_ns ?: clock_ns(CLOCK_REALTIME);
	return len;
}

/*
 * The kernel gives each of our packets back with the time at which a driver took
 * it. A second driver on its way through this host does so again.
 */
static void take_departures(struct channel *c)
{
	u8 bytes[PROBE_FRAME_MAX];
	struct datagram d;
	ssize_t len;

	while ((len = receive(c, MSG_ERRQUEUE, bytes, &d)) >= PROBE_LEN) {
		memcpy(&d.packet, bytes + len - PROBE_LEN, PROBE_LEN);
		if ((s32)(ntohl(d.packet.head.number) - c->timed) < 0)
			continue;
		c->timed = ntohl(d.packet.head.number) + 1;
		wr_hist_add(&c->waits,
			    MAX(packet_age_ns(&d.packet, d.received_ns), 0));
	}
}

static bool unwrap_udp(struct channel *c, const u8 *bytes, size_t len,
		       struct datagram *d)
{
	struct ip from = address_ip(&d->envelope.peer);
	struct ip peer = address_ip(&c->to.peer);

	if (len < PROBE_LEN ||
	    (!c->any_peer && memcmp(&from, &peer, sizeof(peer)) != 0))
		return false;
	memcpy(&d->packet, bytes, PROBE_LEN);
	return true;
}

static void take_arrivals(struct channel *c)
{
	u8 bytes[PROBE_FRAME_MAX];
	struct datagram d;

	for (int i = 0; i < PACKETS_AT_ONCE; i++) {
		ssize_t len = receive(c, 0, bytes, &d);

		if (len < 0)
			return;
		if ((c->framed ? probe_unwrap : unwrap_udp)(c, bytes, len, &d))
			c->take(c, &d);
	}
}

static void *serve(void *channel)
{
	struct channel *c = channel;
	struct pollfd watch[] = { { c->fd, POLLIN }, { c->bell, POLLIN } };

	pthread_mutex_lock(&c->lock);
	while (c->running) {
		u64 due = c->tick ? c->tick(c) : FOREVER, now = now_ns();
		struct timespec left = to_timespec(due - MIN(now, due));
		eventfd_t rings;

		pthread_mutex_unlock(&c->lock);
		ppoll(watch, ARRAY_SIZE(watch), due == FOREVER ? NULL : &left,
		      NULL);
		if (watch[1].revents)
			eventfd_read(c->bell, &rings);
		pthread_mutex_lock(&c->lock);
		if (watch[0].revents & POLLERR)
			take_departures(c);
		if (watch[0].revents)
			take_arrivals(c);
	}
	pthread_mutex_unlock(&c->lock);
	return NULL;
}

/* The kernel's times leave out the wait for a CPU that the load keeps busy. */
int channel_start(struct channel *c)
{
	const int times = SOF_TIMESTAMPING_SOFTWARE |
			  SOF_TIMESTAMPING_RX_SOFTWARE |
			  SOF_TIMESTAMPING_TX_SOFTWARE;

	setsockopt(c->fd, SOL_SOCKET, SO_TIMESTAMPING, &times, sizeof(times));
	pthread_mutex_init(&c->lock, NULL);
	c->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (c->bell < 0)
		return fail("cannot make an eventfd: %m");
	c->running = true;
	if (!thread_start(&c->thread, -1, serve, c))
		return 0;
	c->running = false;
	return ERR_FAILED;
}

void channel_wake(const struct channel *c)
{
	eventfd_write(c->bell, 1);
}

void channel_close(struct channel *c)
{
	if (c->running) {
		pthread_mutex_lock(&c->lock);
		c->running = false;
		pthread_mutex_unlock(&c->lock);
		channel_wake(c);
		pthread_join(c->thread, NULL);
	}
	close(c->bell);
	close(c->fd);
}
