// SPDX-License-Identifier: GPL-2.0
/* Why a sender of raw frames fell short. */
#include "base/wire.h"
#include "judge/raw/frames.h"

/* A thread that waits less than this had no time to spare. */
#define BUSY_IDLE_PERCENT 5
/* One that waits more than this, on a full queue, was held up. */
#define HELD_IDLE_PERCENT 10
#define HELD_BLOCKED_PERCENT 10
/* Both, when receiving may take the thread's CPU while it seems to wait. */
#define SHARED_IDLE_PERCENT 15
/* A CPU with less of its time in interrupts still has gaps between them. */
#define IRQ_BUSY_PERCENT 80
/* Rates are compared to within this much. */
#define STARVED_PERCENT 2
/* A host's own ARP and the like stay far below this share of a line. */
#define CHATTER_PERCENT 0.1

static bool receives_here(const struct raw_port *port)
{
	return has_rx(port) && (port->rx.host == port->host ||
				text_is(port->rx.host, port->host));
}

/* The least that any worker was idle, and the least that any was blocked. */
static struct raw_worker least_of_workers(const struct raw_port *port)
{
	struct raw_worker least = UNKNOWN(raw_worker);

	for_each(w, port->workers) {
		least.idle_percent = fmin(least.idle_percent, w->idle_percent);
		least.blocked_percent =
			fmin(least.blocked_percent, w->blocked_percent);
	}
	return least;
}

/* A short run is mostly its start and its end. */
bool is_short(const struct raw_port *port)
{
	double seconds = port->tx.seconds;
	double frames = port->tx.frames;

	return !(frames >= 2000 && seconds >= 0.005) &&
	       !(frames >= 200 && seconds >= 0.02) &&
	       !(frames >= 20 && seconds >= 0.1);
}

static bool threads_are_busy(const struct raw_port *port)
{
	struct raw_worker least = least_of_workers(port);

	/* Streams that share a thread meet full queues though it never rests. */
	for_each(w, port->workers)
		if (w->absent_percent < 50 &&
		    w->idle_percent <
			    HELD_IDLE_PERCENT * (1 - w->absent_percent / 100))
			return true;
	return least.idle_percent < (receives_here(port) ? SHARED_IDLE_PERCENT :
							   BUSY_IDLE_PERCENT) &&
	       least.blocked_percent < 2 * HELD_BLOCKED_PERCENT;
}

/* A worker that waits on a full queue has time to spare, but its interrupt may not. */
static const struct raw_worker *short_of_interrupts(const struct raw_port *port)
{
	for_each(w, port->workers)
		if (w->blocked_percent >= HELD_BLOCKED_PERCENT &&
		    w->irq_percent >= IRQ_BUSY_PERCENT)
			return w;
	return NULL;
}

bool is_held(const struct raw_port *port)
{
	struct raw_worker least = least_of_workers(port);

	return !is_short(port) && !threads_are_busy(port) &&
	       !short_of_interrupts(port) && !far_port_paused_it(port) &&
	       least.blocked_percent >= HELD_BLOCKED_PERCENT;
}

bool is_held_only(const struct raw_port *port)
{
	for_each(w, port->workers)
		if (w->starved_percent >= STARVED_PERCENT)
			return false;
	return is_held(port);
}

double other_pps(const struct raw_port *port)
{
	const struct nic *nic = &port->tx.nic;

	return fmax((nic->sending_frames - port->tx.frames) /
			    fmax(nic->sending_seconds, port->tx.seconds),
		    0);
}

/* Frames are counted alike everywhere, but only some adapters count the FCS. */
double other_percent(const struct raw_port *port)
{
	const struct nic *nic = &port->tx.nic;
	double size = (nic->sending_bytes - port->tx.bytes) /
		      (nic->sending_frames - port->tx.frames);

	return fmax(100 * other_pps(port) /
			    wire_pps(port->link_bps,
				     fmin(size, port->mtu + HEADER_AND_FCS)),
		    0);
}

static void advise_sender(struct verdict *v, const struct raw_port *port)
{
	bool ixgbe = text_is(port->driver, "ixgbe");

	if (port->tx.direct_possible)
		verdict_advice(
			v, FOR_SEND | FOR_STUDY,
			"a hardware queue of our own costs far less a frame: --engine direct");
	/* validate adds workers by itself. */
	if (port->tx_queues > (double)port->workers.n)
		verdict_advice(
			v, FOR_SEND | (port->host ? 0 : FOR_COMPARE),
			"use more of the port's %.0f queues, each with its own CPU: --cpus LIST",
			port->tx_queues);
	if (ixgbe && port->engine != WIRERATE_ENGINE_OFFLOAD &&
	    port->engine != WIRERATE_ENGINE_DIRECT)
		verdict_advice(
			v, FOR_SEND | FOR_STUDY,
			"this port has faster paths: %s--engine offload for one flow (on the 82598, with --proto tcp)",
			port->engine == WIRERATE_ENGINE_XDP ?
				"" :
				"--engine xdp, or ");
	if (port->tx.size_bytes < port->mtu)
		verdict_advice(
			v, FOR_SEND,
			"a large frame takes about as much CPU as a small one: raise --size");
}

static void describe_threads(struct verdict *v, const struct raw_port *port)
{
	verdict_evidence(
		v,
		"its thread was idle for %s of the run, and met a full queue for %s",
		PERCENT(least_of_workers(port).idle_percent),
		PERCENT(least_of_workers(port).blocked_percent));
}

static void blame_threads(struct frame_path *p, double cost)
{
	struct verdict *v = account_claim(&p->account, LIMIT_SENDER_CPU, cost);
	const struct raw_port *port = p->port;

	describe_threads(v, port);
	if (receives_here(port)) {
		verdict_evidence(
			v,
			"this host also receives the frames, perhaps on the same CPU");
		advise_xdp(v, &port->rx);
	}
	advise_sender(v, port);
}

static void blame_interrupts(struct frame_path *p, double cost)
{
	struct verdict *v = account_claim(&p->account, LIMIT_SENDER_CPU, cost);
	const struct raw_worker *w = short_of_interrupts(p->port);

	verdict_evidence(
		v,
		"queue %s was full, but CPU %s, which empties it, spent %s of the run on interrupts",
		COUNT(w->queue), COUNT(w->irq_cpu), PERCENT(w->irq_percent));
	verdict_advice(
		v, FOR_ANY,
		"an IOMMU that translates adds CPU time to every frame%s: wirerate inspect %s",
		ON(p->port->host), word_of(p->port->dev).s);
	advise_sender(v, p->port);
}

/* A thread's absence costs nothing while its queue lasts. */
static const struct raw_worker *most_starved(const struct raw_port *port)
{
	const struct raw_worker *most = array_at(port->workers, 0);

	for_each(w, port->workers)
		if (w->starved_percent > most->starved_percent)
			most = w;
	return most;
}

bool sender_was_starved(const struct frame_path *p)
{
	return most_starved(p->port)->starved_percent > p->gap / 2;
}

static void claim_other_work(struct frame_path *p)
{
	const struct raw_worker *most = most_starved(p->port);
	double cost = fmin(or_zero(most->starved_percent), p->gap);
	struct verdict *v;

	if (cost < p->gap / 20)
		return;
	p->gap -= cost;
	v = account_claim(&p->account, LIMIT_SENDER_CPU, cost);
	verdict_evidence(
		v, "other work kept its thread from CPU %s for %s of the run",
		COUNT(most->cpu), PERCENT(most->absent_percent));
	verdict_advice(v, FOR_ANY,
		       "see what else runs on CPU %s%s, and stop or move it",
		       COUNT(most->cpu), ON(p->port->host));
}

static void claim_other_traffic(struct frame_path *p)
{
	const struct raw_port *port = p->port;
	double percent = other_percent(port), cost;
	struct verdict *v;

	if (percent < CHATTER_PERCENT)
		return;
	/* A run below the line loses only what the two together have too much. */
	cost = fmin(p->gap,
		    percent * port->link_bps / p->account.verdict->ceiling_bps);
	p->gap -= cost;
	v = account_claim(&p->account, LIMIT_OTHER_TRAFFIC, cost);
	verdict_evidence(v,
			 "%s also sent %s that were not ours, %s of the line",
			 text_of(port->dev), PPS(other_pps(port)),
			 PERCENT(percent));
	verdict_advice(v, FOR_ANY, OTHER_TRAFFIC_ADVICE, ON(port->host),
		       word_of(port->dev).s);
}

/*
 * A ring is emptied once an interrupt, so rare interrupts are a ceiling in frames
 * a second, like the adapter's. With half a ring to spare they are none, and the
 * direct engine's queue needs no interrupt.
 */
static bool claim_settings(struct frame_path *p)
{
	const struct raw_port *port = p->port;
	double each = port->tx.frames / port->tx.nic.interrupts;
	bool rare = each > port->tx.nic.ring / 2 && isfinite(each) &&
		    port->engine != WIRERATE_ENGINE_DIRECT;
	struct verdict *v;

	if (!rare && !port->tx.nic.half_duplex.yes)
		return false;
	v = account_claim(&p->account, LIMIT_HOST_SETTINGS, take_gap(p));
	if (port->tx.nic.half_duplex.yes) {
		blame_half_duplex(v, port->dev, port->host);
		return true;
	}
	verdict_evidence(
		v,
		"it sent %.0f frames for each interrupt, and its ring holds %s",
		each, COUNT(port->tx.nic.ring));
	verdict_advice(
		v, FOR_ANY,
		"enlarge the ring%s with ethtool -G %s tx N, or interrupt more often with ethtool -C",
		ON(port->host), word_of(port->dev).s);
	return true;
}

/* The thread offered more than left, so it was not what held the frames up. */
static void blame_own_queue(struct frame_path *p)
{
	const struct raw_port *port = p->port;
	struct verdict *v =
		account_claim(&p->account, LIMIT_HOST_SETTINGS, take_gap(p));

	verdict_evidence(v, "its own host dropped %s frames on their way out",
			 COUNT(port->tx.host_dropped));
	verdict_advice(
		v, FOR_ANY,
		"see the qdiscs of %s and of the links under it%s: tc -s qdisc",
		text_of(port->dev), ON(port->host));
}

void claim_sender(struct frame_path *p)
{
	const struct raw_port *port = p->port;
	struct verdict *doubt = account_doubt(&p->account);

	if (is_short(port)) {
		verdict_evidence(doubt,
				 "the run was too short to show a limit");
		verdict_advice(doubt, FOR_ANY, "run for a second or more");
		return;
	}
	if (port->tx.host_dropped > port->tx.frames / 100) {
		blame_own_queue(p);
		return;
	}
	claim_other_work(p);
	if (threads_are_busy(port)) {
		blame_threads(p, take_gap(p));
		return;
	}
	if (short_of_interrupts(port)) {
		blame_interrupts(p, take_gap(p));
		return;
	}
	describe_threads(doubt, port);
	if (!is_held(port)) {
		account_suspect(&p->account, LIMIT_SENDER_CPU, p->gap);
		return;
	}
	/* With no ceiling, a full queue may be the wire's doing. */
	if (!known(p->account.verdict->delivered_percent)) {
		verdict_advice(doubt, FOR_ANY,
			       "give the path's true speed as --link");
		return;
	}
	claim_other_traffic(p);
	if (port->engine == WIRERATE_ENGINE_QDISC || port->tx.nic.stacked)
		account_suspect(&p->account, LIMIT_HOST_SETTINGS, p->gap);
	if (p->gap > 0 && !claim_settings(p))
		claim_hardware(p, take_gap(p));
}
