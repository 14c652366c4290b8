// SPDX-License-Identifier: GPL-2.0
#include <poll.h>

#include <linux/tcp.h>

#include "base/interrupt.h"
#include "sys/address.h"

/* With the 10 s that a deep queue takes to drain, a dead host shows within 30 s. */
#define SILENCE_NS (20 * NSEC_PER_SEC)
/* A lost message is sent again after a few round trips, and may be lost again. */
#define RESEND_RTTS 8
/* Longer than TCP ever waits to send again. */
#define WAIT_MAX_NS (150 * NSEC_PER_SEC)
/* After an interruption, enough to fetch the last figures. */
#define GRACE_NS (3 * NSEC_PER_SEC)
#define GRACE_MAX_NS (30 * NSEC_PER_SEC)

/* Two probes in a row may be lost before a firewall forgets a flow, after 10 s. */
#define PROBE_SECONDS 3
/* The most that the kernel takes. When to give up is for us to say. */
#define PROBES 127
/* Every IP path carries segments of this size whole (RFC 879). */
#define SAFE_MSS 536
#define NAP_MAX_MS 1000

/* Of a socket that is not TCP, all is 0. */
static struct tcp_info read_info(int fd)
{
	struct tcp_info info = {};
	socklen_t len = sizeof(info);

	getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &len);
	return info;
}

static void add_arrivals(struct activity *activity, const struct tcp_info *info)
{
	activity->progress += info->tcpi_data_segs_in;
	activity->segments += info->tcpi_segs_in;
	activity->rtt_ns =
		MAX(activity->rtt_ns, info->tcpi_rtt * NSEC_PER_USEC);
}

void activity_add(struct activity *activity, int fd)
{
	struct tcp_info info = read_info(fd);

	add_arrivals(activity, &info);
	activity->progress += info.tcpi_bytes_acked + info.tcpi_delivered;
}

static bool liveness_update(struct liveness *liveness)
{
	struct activity activity = { .rtt_ns = liveness->last.rtt_ns };
	struct tcp_info control;

	if (!liveness->sample || !liveness->sample(liveness->arg, &activity))
		return false;
	/* A kernel acknowledges heartbeats also for a program that has stopped. */
	control = read_info(liveness->control);
	add_arrivals(&activity, &control);
	if (activity.progress != liveness->last.progress)
		liveness->moved_ns = now_ns();
	if (activity.segments != liveness->last.segments)
		liveness->heard_ns = now_ns();
	liveness->last = activity;
	return true;
}

bool peer_is_dead(struct liveness *liveness)
{
	return liveness_update(liveness) &&
	       now_ns() - liveness->heard_ns > SILENCE_NS;
}

static u64 end_by_signs(const struct liveness *liveness, u64 began)
{
	u64 moved = MAX(liveness->moved_ns, began);
	u64 heard = MAX(liveness->heard_ns, moved);
	u64 end = MIN(heard, moved + RESEND_RTTS * liveness->last.rtt_ns);

	if (interrupted())
		return MIN(moved + GRACE_NS, began + GRACE_MAX_NS);
	return MIN(end + SILENCE_NS, began + WAIT_MAX_NS);
}

u64 timeout_end(struct timeout *p)
{
	u64 now = now_ns();

	if (interrupted())
		p->deadline = MIN(p->deadline, now + GRACE_NS);
	/* Most waits are short, and thousands of sockets are slow to read. */
	if (!p->liveness || now - p->began < NSEC_PER_SEC ||
	    !liveness_update(p->liveness))
		return p->deadline;
	return MAX(p->deadline, end_by_signs(p->liveness, p->began));
}

/* A connection works without any of these options, so a refusal is no failure. */
void socket_keep_alive(int fd)
{
	socket_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, PROBE_SECONDS);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS);
	socket_set(fd, IPPROTO_TCP, TCP_KEEPCNT, PROBES);
	socket_set(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
}

void socket_make_hardy(int fd)
{
	socket_keep_alive(fd);
	socket_set(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	/* The SYN carries it, so it holds both ways whatever the other end is. */
	socket_set(fd, IPPROTO_TCP, TCP_MAXSEG, SAFE_MSS);
	socket_set(fd, IPPROTO_TCP, TCP_THIN_LINEAR_TIMEOUTS, 1);
}

enum transfer {
	READ,
	PEEK,
	WRITE
};

static int await(int fd, short event, struct timeout *timeout)
{
	struct pollfd watch = { .fd = fd, .events = event };

	for (;;) {
		u64 end = timeout_end(timeout), now = now_ns();
		u64 left = end > now ? DIV_ROUND_UP(end - now, NSEC_PER_MSEC) :
				       0;

		if (poll(&watch, 1, (int)MIN(left, NAP_MAX_MS)) > 0)
			return 0;
		if (!left)
			return fail("%s", interrupted() ?
						  "the wait was interrupted" :
						  "it went silent");
	}
}

static ssize_t transfer_some(int fd, void *data, size_t len, enum transfer how)
{
	ssize_t n;

	if (how != WRITE)
		return how == PEEK ? recv(fd, data, len, MSG_PEEK) :
				     read(fd, data, len);
	n = send(fd, data, len, MSG_DONTWAIT | MSG_NOSIGNAL);
	/* A writable pipe takes this much without blocking. */
	return n < 0 && errno == ENOTSOCK ?
		       write(fd, data, MIN(len, PIPE_BUF)) :
		       n;
}

static int transfer(int fd, void *data, size_t len, enum transfer how,
		    struct timeout *timeout)
{
	for (size_t done = 0; done < len;) {
		ssize_t n;

		if (await(fd, how == WRITE ? POLLOUT : POLLIN, timeout))
			return ERR_FAILED;
		n = transfer_some(fd, data + done, len - done, how);
		if (n > 0)
			done += n;
		else if (!n || errno == EPIPE || errno == ECONNRESET)
			return fail_with(-ECONNRESET,
					 "it closed the connection");
		else if (errno != EINTR && errno != EAGAIN)
			return fail("%m");
	}
	return 0;
}

int read_all(int fd, void *data, size_t len, struct timeout timeout)
{
	return transfer(fd, data, len, READ, &timeout);
}

int peek_byte(int fd, u8 *byte, struct timeout timeout)
{
	return transfer(fd, byte, 1, PEEK, &timeout);
}

int write_all(int fd, const void *data, size_t len, struct timeout timeout)
{
	return transfer(fd, (void *)data, len, WRITE, &timeout);
}
