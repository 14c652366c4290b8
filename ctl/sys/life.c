// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <sys/socket.h>

#include <linux/tcp.h>

#include "base/interrupt.h"
#include "sys/life.h"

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

/* Of a socket that is not TCP, all is 0. */
static struct tcp_info read_info(int fd)
{
	struct tcp_info info = {};
	socklen_t len = sizeof(info);

	getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &len);
	return info;
}

static void add_arrivals(struct pulse *pulse, const struct tcp_info *info)
{
	pulse->progress += info->tcpi_data_segs_in;
	pulse->segments += info->tcpi_segs_in;
	pulse->rtt_ns = MAX(pulse->rtt_ns, info->tcpi_rtt * NSEC_PER_USEC);
}

void pulse_add(struct pulse *pulse, int fd)
{
	struct tcp_info info = read_info(fd);

	add_arrivals(pulse, &info);
	pulse->progress += info.tcpi_bytes_acked + info.tcpi_delivered;
}

static bool life_update(struct life *life)
{
	struct pulse pulse = { .rtt_ns = life->last.rtt_ns };
	struct tcp_info control;

	if (!life->feel || !life->feel(life->arg, &pulse))
		return false;
	/* A kernel acknowledges heartbeats also for a program that has stopped. */
	control = read_info(life->control);
	add_arrivals(&pulse, &control);
	if (pulse.progress != life->last.progress)
		life->moved_ns = now_ns();
	if (pulse.segments != life->last.segments)
		life->heard_ns = now_ns();
	life->last = pulse;
	return true;
}

bool life_is_over(struct life *life)
{
	return life_update(life) && now_ns() - life->heard_ns > SILENCE_NS;
}

static u64 end_by_signs(const struct life *life, u64 began)
{
	u64 moved = MAX(life->moved_ns, began);
	u64 heard = MAX(life->heard_ns, moved);
	u64 end = MIN(heard, moved + RESEND_RTTS * life->last.rtt_ns);

	if (interrupted())
		return MIN(moved + GRACE_NS, began + GRACE_MAX_NS);
	return MIN(end + SILENCE_NS, began + WAIT_MAX_NS);
}

u64 patience_end(struct patience *p)
{
	u64 now = now_ns();

	if (interrupted())
		p->deadline = MIN(p->deadline, now + GRACE_NS);
	/* Most waits are short, and thousands of sockets are slow to read. */
	if (!p->life || now - p->began < NSEC_PER_SEC || !life_update(p->life))
		return p->deadline;
	return MAX(p->deadline, end_by_signs(p->life, p->began));
}

/* A connection works without any of these, so a refusal is no failure. */
static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

void socket_keep_alive(int fd)
{
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, PROBE_SECONDS);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS);
	set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, PROBES);
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
}

void socket_make_hardy(int fd)
{
	socket_keep_alive(fd);
	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	/* The SYN carries it, so it holds both ways whatever the other end is. */
	set_option(fd, IPPROTO_TCP, TCP_MAXSEG, SAFE_MSS);
	set_option(fd, IPPROTO_TCP, TCP_THIN_LINEAR_TIMEOUTS, 1);
}
