// SPDX-License-Identifier: GPL-2.0
/* How much delay a load added, and whose queue that is. */
#include "judge/judge.h"

/* Less is within what interrupts, and the histogram's steps, make of a round trip. */
#define LEAST_NS 50e3
#define LEAST_SHARE 0.05
/*
 * An adapter holds up to this much that its driver no longer counts. But it fills
 * only behind a ring that does too, which then has more than the share.
 */
#define FIFO_BYTES (320 << 10)
#define IDLE_RING_SHARE 0.1

/* The rate at which the load from @side got through; NAN if it sent none. */
static double load_bps(const struct run *run, enum side side)
{
	const struct tcp_result *tcp = &run->tcp;

	if (run->ports.n)
		return run_port(run, way_from(side))->rx.wire_bps;
	if (side == FAR)
		return tcp->reverse_goodput_bps;
	return tcp->pattern == PATTERN_REVERSE ? NAN : tcp->goodput_bps;
}

/* What one port's queues added. Without @whole, only the part that is known. */
static double port_ns(const struct run *run, enum side side, bool whole)
{
	const struct probe_port *loaded = &run->probe.loaded.side[side];
	double wait = loaded->wait_ns - run->probe.idle.side[side].wait_ns;
	double bps = load_bps(run, side);
	int engine = run_port(run, way_from(side))->engine;
	double ring = 8e9 * ratio(loaded->ring_bytes, bps);

	/* These engines have rings of their own, which the driver does not count. */
	if (engine == WIRERATE_ENGINE_DIRECT || engine == WIRERATE_ENGINE_XDP)
		ring = NAN;
	if (whole && known(bps) && isnan(wait + ring))
		return NAN;
	return fmax(wait, 0) + or_zero(ring);
}

/*
 * The most that a port's queues can have added. On a busy bus, even a port that
 * sends only ACKs may fall behind. Its ring is no proof of that, since a driver
 * may be slow to clear one that it seldom uses.
 */
static double port_most_ns(const struct run *run, enum side side)
{
	const struct tcp_side *end = &run->tcp.side[side];
	double ack_bps = 8 * ratio(end->port.counters.tx_bytes, end->seconds);
	double acks =
		8e9 * ratio(run->probe.loaded.side[side].ring_bytes, ack_bps);

	return port_ns(run, side, true) +
	       (known(load_bps(run, side)) ? 0 : or_zero(acks));
}

static bool is_minor(const struct probe *p, double ns)
{
	return ns < IDLE_RING_SHARE * p->added_ns ||
	       (ns < p->added_ns / 2 &&
		p->queue_bytes * (1 - ns / p->added_ns) > FIFO_BYTES);
}

static enum queue_place find_queue(const struct run *run)
{
	double near = port_ns(run, NEAR, false), far = port_ns(run, FAR, false);
	const struct probe *p = &run->probe;

	if (p->added_ns < fmax(LEAST_NS, LEAST_SHARE * p->idle.latency_ns.p50))
		return QUEUE_NONE;
	if (near + far >= p->added_ns / 2)
		return near >= far ? QUEUE_NEAR : QUEUE_FAR;
	if (is_minor(p, port_most_ns(run, NEAR) + port_most_ns(run, FAR)))
		return QUEUE_ELSEWHERE;
	return QUEUE_UNKNOWN;
}

void judge_probe(struct run *run)
{
	struct probe *p = &run->probe;
	double added = p->loaded.latency_ns.p50 - p->idle.latency_ns.p50;

	if (isnan(added))
		return;
	p->added_ns = fmax(added, 0);
	p->queue_bytes = round(p->added_ns / 8e9 *
			       fmax(load_bps(run, NEAR), load_bps(run, FAR)));
	p->queue = find_queue(run);
	if (p->queue == QUEUE_NEAR || (p->queue == QUEUE_FAR && p->same_host))
		p->queue_on_this_host = maybe(true);
	else if (p->queue == QUEUE_FAR || p->queue == QUEUE_ELSEWHERE ||
		 (p->queue == QUEUE_UNKNOWN && !p->same_host &&
		  is_minor(p, port_most_ns(run, NEAR))))
		p->queue_on_this_host = maybe(false);
}
