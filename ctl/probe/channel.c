// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/eventfd.h>

#include <linux/net_tstamp.h>

#include "probe/probe.h"

#define GAUGE_NS (100 * NSEC_PER_MSEC)
/* The thread releases its lock after this many packets. */
#define PACKETS_AT_ONCE 64
#define BQL "/sys/class/net/%s/queues/tx-%u/byte_queue_limits/"

int channel_over_udp(struct channel *c, int fd, const union address *local,
		     const union address *peer, const struct port *port)
{
	const bool v4 = local->any.sa_family == AF_INET;
	const int level = v4 ? IPPROTO_IP : IPPROTO_IPV6;

	*c = (struct channel){ fd, *port, { *peer } };
	socket_set(fd, level, v4 ? IP_TTL : IPV6_UNICAST_HOPS, 255);
	socket_set(fd, level, v4 ? IP_RECVTTL : IPV6_RECVHOPLIMIT, 1);
	if (!bind(fd, &local->any, sizeof(*local)))
		return 0;
	error_set("cannot take UDP at %s for the probes: %m",
		  address_text(local).s);
	close(fd);
	return ERR_FAILED;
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

/*
 * The kernel gives each of our packets back with the time at which a driver took
 * it. A second driver on its way through this host does so again.
 */
static void take_departures(struct channel *c)
{
	u8 bytes[PROBE_FRAME_MAX];
	struct datagram d;
	ssize_t len;

	while ((len = socket_receive(c->fd, MSG_ERRQUEUE, bytes, sizeof(bytes),
				     &d.receipt)) >= PROBE_LEN) {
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
	struct ip from = address_ip(&d->from);
	struct ip peer = address_ip(&c->to.peer);

	if (len < PROBE_LEN || (!c->any_peer && !ip_equal(&from, &peer)))
		return false;
	d->envelope.peer = d->from;
	memcpy(&d->packet, bytes, PROBE_LEN);
	return true;
}

static void take_arrivals(struct channel *c)
{
	u8 bytes[PROBE_FRAME_MAX];

	for (int i = 0; i < PACKETS_AT_ONCE; i++) {
		struct datagram d = {};
		ssize_t len = socket_receive(c->fd, 0, bytes, sizeof(bytes),
					     &d.receipt);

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

	socket_set(c->fd, SOL_SOCKET, SO_TIMESTAMPING, times);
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
