// SPDX-License-Identifier: GPL-2.0
/* The signs that one direction of one raw run shows by itself. */
#include "judge/diagnosis/diagnosis.h"

/* One pause frame stops a port for at most 65,535 times 512 bits. */
#define PAUSE_BITS (65535 * 512.0)
/* Every IP path carries this much in one frame (RFC 791). */
#define ALWAYS_FITS (576 + HEADER_AND_FCS)

/* Whether so many pause frames could have cost most of what held the port. */
static struct maybe could_pause(const struct subject *s, double frames)
{
	const struct raw_port *port = s->port;
	double least = th.most_share * s->signs.held_percent;

	if (port->tx.nic.ignores_pause.yes || !(least > 0))
		return NO;
	return reaches(100 * frames * PAUSE_BITS / port->link_bps /
			       port->tx.seconds,
		       least, least);
}

/* The far port's own pause frames must be enough, and most of those that came. */
static struct maybe far_port_paused_it(const struct subject *s)
{
	double sent = s->port->rx.nic.tx_pause, got = s->port->tx.nic.rx_pause;

	if (!has_rx(s->port) || s->signs.paused.no ||
	    sent < th.most_share * got)
		return NO;
	return could_pause(s, sent);
}

/*
 * An adapter falls behind when its CPU is slow, but also when its bus is. An empty
 * ring is the CPU's doing.
 */
static struct maybe receiver_is_busy(const struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	double seconds = fmax(port->tx.seconds, rx->seconds);
	double core = 100 * rx->busiest_core_seconds / seconds;
	double irq = 100 * rx->busiest_interrupt_seconds / seconds;

	if (rx->nic.rx_no_buffer > th.most_share * (or_zero(host_drops(rx)) +
						    or_zero(rx->nic.tx_pause)))
		return maybe(true);
	if (known(rx->polling_seconds))
		return reaches(100 * rx->polling_seconds / seconds,
			       th.irq_half_percent, th.irq_full_percent);
	if (seconds <= th.load_seconds)
		return UNSURE;
	return reaches(known(irq) ? irq : core, th.irq_half_percent,
		       core >= th.full_core_percent ? th.irq_half_percent :
						      th.irq_full_percent);
}

/* A ring is emptied once an interrupt, so rare ones are a ceiling in frames a second. */
static bool outruns(double frames, const struct nic *nic, double ring)
{
	return nic->interrupts > 0 &&
	       frames > th.ring_share * ring * nic->interrupts;
}

/* A full CPU polls, and takes no interrupts. Nor does a queue of our own. */
bool rx_ring_is_outrun(const struct subject *s)
{
	const struct rx *rx = s->port ? &s->port->rx : BLANK(rx);

	return s->signs.receiver_behind.yes && rx->hook != HOOK_DIRECT &&
	       outruns(port_received(rx), &rx->nic, rx->nic.rx_ring) &&
	       !(100 * rx->busiest_core_seconds >
		 th.full_core_percent * s->port->tx.seconds);
}

/* What the far port received beside our frames and the sender's others. */
double converging_percent(const struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	double bits = wire_bits(rx->nic.rx_frames - port_received(rx),
				rx->nic.rx_bytes - rx->bytes -
					or_zero(rx->beside.bytes));

	return 100 * bits / rx->nic.seconds / port->link_bps -
	       other_percent(port);
}

/* At one rate a fault and a policer look alike, unless a queue or the pattern in time tells. */
static void find_vanished(struct subject *s, double cost)
{
	const struct raw_port *port = s->port;
	double others = converging_percent(port);
	struct signs *g = &s->signs;

	if (others >= fmax(th.most_share * cost, 1) &&
	    others + port->tx.line_percent > 100) {
		g->foreign_percent = cost;
		g->crowded = maybe(true);
		return;
	}
	g->vanished_percent = cost;
	/* A switch that obeys our far port drops what it then has no room for. */
	g->drops_hidden = perhaps(
		port->rx.frames > 0 &&
		(!host_drops_are_exact(&port->rx) ||
		 !(port->rx.nic.tx_pause == 0 || port->tx.nic.rx_pause > 0)));
	g->size_matters = NO;
	if (!(port->rx.frames > 0) &&
	    silent_losses(&port->rx) == port->rx.lost) {
		g->size_matters = perhaps(port->tx.size_bytes > ALWAYS_FITS);
		g->oversize_percent = 100;
		g->vanished_percent = 100;
		g->follows_rate = NO;
	} else if (queue_drained(port) && !delay_grew(port)) {
		g->follows_rate = maybe(true);
	}
}

/* Returns what the receiving host's own drops cost. */
static double find_losses(struct subject *s, double cost)
{
	const struct raw_port *port = s->port;
	struct losses l = sort_losses(&port->rx, port->tx.unsent);
	double each = cost / port->rx.lost;
	struct signs *g = &s->signs;

	if (!has_rx(port)) {
		*(frames_not_sent(port) ? &g->unsent_percent :
					  &g->outage_percent) = cost;
		return 0;
	}
	g->misdirected_percent = each * l.misdirected;
	g->corrupt_percent = each * l.corrupt;
	g->bad_crc_percent = each * l.damaged;
	g->outage_percent = each * l.in_outages;
	g->filtered_percent = each * l.filtered;
	if (l.silent)
		find_vanished(s, each * l.silent);
	return each * l.dropped;
}

/*
 * Of two bottlenecks in a row only the narrower costs anything, so one beyond the sender takes
 * over its @gap. A trace of drops or delay is no bottleneck, and takes only its own share.
 */
static void find_bottleneck(struct subject *s, double gap, double dropped,
			    double late)
{
	const struct raw_port *port = s->port;
	double least = th.minor_share * gap;
	struct signs *g = &s->signs;

	g->receiver_busy = has_rx(port) ? receiver_is_busy(port) : NO;
	/* Frames wait in a receiver that is busy, or that pauses the sender and keeps its delay. */
	if (host_dropped_most(&port->rx) ||
	    (port->rx.nic.tx_pause > 0 && !delay_grew(port) &&
	     busiest_worker(port).blocked_percent >= th.blocked_percent) ||
	    100 * port->rx.busiest_interrupt_seconds >
		    th.irq_full_percent * port->rx.seconds) {
		dropped += late;
		late = 0;
	}
	if (dropped > least && dropped >= late) {
		g->held_percent = gap + dropped;
		g->queued_percent = late;
		g->receiver_behind = maybe(true);
		g->paused = NO;
		return;
	}
	if (late > least || g->follows_rate.yes)
		g->queued_percent = late + gap;
	else if (gap)
		find_sender_signs(s, gap);
	g->paused = could_pause(s, port->tx.nic.rx_pause);
	g->receiver_behind = far_port_paused_it(s);
}

struct subject subject_of_port(const struct raw_port *port)
{
	const struct nic *tx = &port->tx.nic, *rx = &port->rx.nic;
	double sent = sent_percent(port), lost = lost_share(port);
	double late = late_share(port), gap = 100 - sent;
	struct subject s = {
		UNKNOWN(signs),
		100 * port->tx.wire_bps / sent,
		sent * (1 - lost) * (1 - late),
		.from = { port->dev, port->host, &tx->gains,
			  tx->max_mtu - port->mtu },
		.to = { port->rx.dev, port->rx.host, &rx->gains,
			rx->max_mtu - rx->mtu },
		.port = port,
		.full = LIMIT_NONE,
		.log = BLANK(study_log),
		.tcp = BLANK(tcp_result),
		.sender = BLANK(tcp_side),
		.receiver = BLANK(tcp_side),
		.out = BLANK(socket_stats),
		.in = BLANK(socket_stats),
		.raw = BLANK(flood),
	};
	struct signs *g = &s.signs;

	if (filled_the_line(port) || sent == 100) {
		s.margin = fmax(gap, 0);
		gap = 0;
	} else if (isnan(sent)) {
		gap = lost || late ? 0 : 100;
	}
	s.cost = gap + 100 * (lost + late);
	if (lost_carrier(port) || tx->link_bps < port->port_bps) {
		g->cut_percent = 100;
		s.cost = 100;
		s.margin = 0;
		return s;
	}
	if (s.cost == 0)
		s.full = filled_the_line(port) ? LIMIT_LINK :
						 LIMIT_REQUESTED_RATE;
	if (!(s.cost > 0))
		return s;
	find_bottleneck(&s, gap, lost ? find_losses(&s, 100 * lost) : 0,
			100 * late);
	if (!(g->held_percent > 0))
		return s;
	/* The direct engine's queue needs no interrupt. */
	if (rx_ring_is_outrun(&s) ||
	    (g->gap_percent > 0 && port->engine != WIRERATE_ENGINE_DIRECT &&
	     outruns(port->tx.frames, tx, tx->ring))) {
		g->outrun_percent = g->held_percent;
		g->held_percent = NAN;
	}
	g->receiver_full = both(g->receiver_behind, g->receiver_busy);
	g->slower_wire = NO;
	g->slowed_in_time = NO;
	return s;
}
