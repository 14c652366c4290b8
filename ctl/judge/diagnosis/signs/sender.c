// SPDX-License-Identifier: GPL-2.0
/* What a sender of raw frames fell short by, and what its threads and its port were doing. */
#include "judge/diagnosis/diagnosis.h"

bool is_short(const struct raw_port *port)
{
	const struct tx *tx = &port->tx;

	return !(tx->frames >= th.short_frames &&
		 tx->seconds >= th.short_seconds &&
		 tx->frames * tx->seconds >= th.short_product);
}

bool filled_the_line(const struct raw_port *port)
{
	return port->tx.line_percent >= th.at_line_percent &&
	       port->tx.line_percent <= th.above_line_percent &&
	       (!is_short(port) ||
		known(array_at(port->streams, 0)->asked.pps));
}

/* The share of the rate asked for that was sent; unknown unless all is paced. */
static double share_of_request(const struct raw_port *port)
{
	double sent = 0, asked = 0;

	for_each(stream, port->streams) {
		const struct tx *tx = &stream->tx;
		double slack = fmax(th.late_share * tx->seconds,
				    (double)RELEASE_NS / NSEC_PER_SEC);
		double late = tx->behind_seconds > slack ? tx->behind_seconds :
							   0;

		if (!known(tx->behind_seconds))
			return NAN;
		sent += tx->wire_bps;
		asked += tx->wire_bps / fmax(1 - late / tx->seconds, 0.001);
	}
	return ratio(sent, asked);
}

static bool asked_for_the_line(const struct raw_port *port)
{
	double percent = 0;

	for_each(stream, port->streams)
		percent += 100 * stream->asked.pps /
			   wire_pps(port->link_bps, stream->tx.size_bytes);
	return percent >= th.at_line_percent;
}

/* The share of its ceiling that the port sent; NAN if it has none. */
double sent_percent(const struct raw_port *port)
{
	double of_request = 100 * share_of_request(port);
	double of_line = port->tx.line_percent;

	if (filled_the_line(port))
		return of_line;
	if (of_request == 100 &&
	    !(asked_for_the_line(port) && of_line < th.at_line_percent))
		return 100;
	if (is_short(port) || of_line > th.above_line_percent)
		return NAN;
	/* A study asks for a shade under the line, and means the line. */
	return asked_for_the_line(port) ? of_line : fmax(of_request, of_line);
}

double other_pps(const struct raw_port *port)
{
	const struct nic *nic = &port->tx.nic;

	return fmax((nic->sending_frames - port_sent(&port->tx)) /
			    fmax(nic->sending_seconds, port->tx.seconds),
		    0);
}

/* Frames are counted alike everywhere, but only some adapters count the FCS. */
double other_percent(const struct raw_port *port)
{
	const struct nic *nic = &port->tx.nic;
	double size = (nic->sending_bytes - port->tx.bytes -
		       or_zero(port->tx.beside.bytes)) /
		      (nic->sending_frames - port_sent(&port->tx));

	return fmax(100 * other_pps(port) /
			    wire_pps(port->link_bps,
				     fmin(size, port->mtu + HEADER_AND_FCS)),
		    0);
}

struct raw_worker busiest_worker(const struct raw_port *port)
{
	struct raw_worker all = *array_at(port->workers, 0);

	for_each(w, port->workers) {
		all.idle_percent = fmin(all.idle_percent, w->idle_percent);
		all.blocked_percent =
			fmin(all.blocked_percent, w->blocked_percent);
		all.receiving_percent =
			higher(all.receiving_percent, w->receiving_percent);
		if (w->starved_percent > all.starved_percent) {
			all.starved_percent = w->starved_percent;
			all.absent_percent = w->absent_percent;
			all.cpu = w->cpu;
		}
		if (w->irq_percent > all.irq_percent) {
			all.irq_percent = w->irq_percent;
			all.irq_cpu = w->irq_cpu;
		}
	}
	return all;
}

static bool receives_here(const struct raw_port *port)
{
	return has_rx(port) && (port->rx.host == port->host ||
				text_is(port->rx.host, port->host));
}

/*
 * A thread that never rests is full, and so is one whose queue's interrupts fill a core. It
 * is not if it rests and meets a full queue, or if it kept its pace and the port took longer.
 */
static struct maybe is_full(const struct raw_port *port,
			    const struct raw_worker *all, double gap)
{
	double late =
		or_zero(100 * port->tx.slipped_seconds / port->tx.seconds);
	bool held = all->blocked_percent >= th.blocked_percent ||
		    (all->idle_percent >= th.mostly_percent &&
		     late - all->blocked_percent < th.most_share * gap);

	/* Streams that share a thread meet full queues though it never rests. */
	for_each(w, port->workers)
		if (w->absent_percent < th.mostly_percent &&
		    w->idle_percent < th.busy_idle_percent *
					      (1 - w->absent_percent / 100))
			return maybe(true);
	if (receives_here(port) && all->idle_percent < th.shared_idle_percent &&
	    all->blocked_percent < 2 * th.blocked_percent)
		return maybe(true);
	if (held)
		return maybe(all->irq_percent >= th.irq_full_percent);
	return UNSURE;
}

/* With no reading of the core, XDP is known to cost less than any engine but two. */
static struct maybe receiving_fills_core(const struct raw_port *port,
					 const struct raw_worker *all)
{
	if (!receives_here(port) ||
	    (isnan(all->receiving_percent) && port->rx.hook == HOOK_XDP &&
	     port->engine != WIRERATE_ENGINE_DIRECT &&
	     port->engine != WIRERATE_ENGINE_OFFLOAD))
		return NO;
	/* A thread that was often kept waiting may have waited for nothing else. */
	if (all->receiving_percent < th.receiving_percent &&
	    all->starved_percent >= th.often_percent &&
	    all->receiving_percent >= th.most_share * all->starved_percent)
		return UNSURE;
	return reaches(all->receiving_percent, th.sending_percent,
		       th.receiving_percent);
}

/* Shares out the @gap: to the time without a CPU, to other traffic, and the rest to one place. */
void find_sender_signs(struct subject *s, double gap)
{
	const struct raw_port *port = s->port;
	const struct raw_worker all = busiest_worker(port);
	double foreign = other_percent(port);
	struct maybe full = is_full(port, &all, gap);
	struct signs *g = &s->signs;

	g->too_short = maybe(is_short(port));
	if (g->too_short.yes)
		return;
	/* It offered more than left, so its thread was not what held the frames up. */
	g->shaped =
		maybe(port->tx.host_dropped > th.late_share * port->tx.frames);
	if (g->shaped.yes)
		full = NO;
	else
		g->sender_waited_percent =
			fmin(or_zero(all.starved_percent), gap);
	gap -= or_zero(g->sender_waited_percent);
	g->receiving_fills_core = receiving_fills_core(port, &all);
	g->sender_core_full = both(full, opposite(g->receiving_fills_core));
	g->receiver_core_full = both(full, g->receiving_fills_core);
	g->half_duplex = maybe(full.no && port->tx.nic.half_duplex.yes);
	g->gap_percent = gap;
	/* With no ceiling, a full queue may be the wire's doing. */
	if (!full.no || g->shaped.yes || g->half_duplex.yes ||
	    isnan(s->percent))
		return;
	if (foreign >= th.chatter_percent) {
		/* A run below the line loses only what the two together have too much. */
		g->foreign_percent =
			fmin(gap, foreign * port->link_bps / s->ceiling_bps);
		g->crowded = maybe(true);
	}
	g->shaped = perhaps(port->engine == WIRERATE_ENGINE_QDISC ||
			    port->tx.nic.stacked);
	g->gap_percent = gap - or_zero(g->foreign_percent);
	g->held_percent = g->gap_percent;
}
