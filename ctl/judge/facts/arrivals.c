// SPDX-License-Identifier: GPL-2.0
/* What a receiver's counts say of the raw frames that were lost or late. */
#include "judge/diagnosis/diagnosis.h"

double arrived_pps(const struct raw_port *port)
{
	return port->rx.line_percent / 100 *
	       wire_pps(port->link_bps, port->tx.size_bytes);
}

double arrived_percent(const struct run *run)
{
	double percent = run->ports.n ? INFINITY : NAN;

	for_each(port, run->ports)
		percent = lower(percent, known(port->rx.lost) ?
						 port->rx.line_percent :
						 NAN);
	return percent;
}

bool delay_grew(const struct raw_port *port)
{
	double seconds = port->tx.seconds, slack = th.moderation_seconds;
	double growth = port->rx.delay_growth_percent / 100 * seconds;
	double tail = port->rx.seconds - seconds;

	if (isnan(growth)) {
		growth = tail;
		slack = th.span_seconds;
	} else if (growth < th.most_share * tail) {
		/* The tail is the path's jitter, and a late sender has filled its own ring. */
		for_each(stream, port->streams)
			slack = fmax(slack, stream->tx.behind_seconds /
						    th.clearly_lower_share);
	}
	return growth > fmax(th.growth_percent / 100 * seconds, slack);
}

/*
 * A queue that lets some frames go first hides from the least delay, but not from the
 * last frame.
 */
bool arrived_late(const struct raw_port *port)
{
	return delay_grew(port) ||
	       port->rx.seconds - port->tx.seconds >
		       fmax(th.uneven_seconds,
			    port->tx.seconds * th.late_share);
}

/* Frames were lost, and went on arriving after the last had left. */
bool queue_drained(const struct raw_port *port)
{
	return port->rx.lost > 0 &&
	       port->rx.seconds - port->tx.seconds >
		       fmax(th.span_seconds,
			    port->tx.seconds * th.growth_percent / 100);
}

/*
 * What a queue on the way took of the rate. Delay in the sender's own ring does not
 * outlast the run.
 */
double late_share(const struct raw_port *port)
{
	double arrived = fmax(port->rx.frames / port->rx.pps, port->rx.seconds);
	double share = fmax(1 - port->tx.seconds / arrived, 0);

	return queue_drained(port) || (arrived_late(port) &&
				       share > th.growth_percent / 200) ?
		       share :
		       0;
}

/* A policer drops the long frames of a mix first, so there the bits are counted. */
double lost_share(const struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	double size = rx->bytes / rx->frames;
	double arrived = 1 - rx->lost / port->tx.frames;

	if (!has_rx(port))
		return or_zero(
			ratio(fmax(port->tx.unsent, frames_not_sent(port)),
			      port->tx.frames));
	/* Tags may come and go on the way. */
	if (rx->lost > 0 && fabs(size - port->tx.size_bytes) > 2 * VLAN_TAG &&
	    port->tx.mixed)
		arrived *= wire_bytes(size) / wire_bytes(port->tx.size_bytes);
	return 1 - arrived;
}

/* The frames that the adapter counted and our hook never saw. */
static double unseen_frames(const struct rx *rx)
{
	return rx->nic.rx_frames - port_received(rx) - or_zero(rx->corrupt) -
	       or_zero(rx->other);
}

/*
 * rx_dropped also counts the other frames that no protocol takes, such as LLDP.
 * So ours are the drops beyond all the other frames, or else as many as fell
 * between the adapter and our hook.
 */
static double software_drops(const struct rx *rx)
{
	double dropped = fmax(rx->nic.rx_dropped, 0);
	double unseen = fmax(unseen_frames(rx) - or_zero(rx->nic.filtered), 0);

	/* Some drivers count each frame that XDP has finished with. */
	if (rx->hook == HOOK_XDP && dropped >= port_received(rx))
		dropped = fmax(
			dropped - port_received(rx) - or_zero(rx->corrupt), 0);
	return fmax(dropped - or_zero(rx->other), fmin(dropped, unseen));
}

/* One frame can be in more than one of these counts. */
double host_drops(const struct rx *rx)
{
	return fmax(fmax(rx->nic.rx_overruns, rx->nic.rx_missed),
		    software_drops(rx));
}

bool host_drops_are_exact(const struct rx *rx)
{
	return known(rx->nic.rx_overruns);
}

bool host_dropped_most(const struct rx *rx)
{
	return rx->lost > 0 && host_drops(rx) >= th.most_share * rx->lost;
}

static double take(double *left, double most)
{
	double taken = fmin(fmax(most, 0), *left);

	*left -= taken;
	return taken;
}

/* The frames that the adapter counted, and that tc then dropped before our hook. */
double filter_drops(const struct rx *rx)
{
	return rx->nic.filtered > 0 ?
		       fmax(fmin(rx->nic.filtered, unseen_frames(rx)), 0) :
		       0;
}

/*
 * Other filters count nothing. Other traffic may go unseen too, so that must match what is
 * left of the loss. Some adapters count the frames that they drop, and some do not.
 */
static bool was_filtered(const struct rx *rx, const struct losses *l)
{
	return !l->filtered && !l->dropped && l->silent >= th.matching_frames &&
	       likeness(unseen_frames(rx), l->silent) >= th.clearly_lower_share;
}

const struct stray *misdirected(const struct rx *rx)
{
	for_each(stray, rx->wrong_ports)
		if (likeness(stray->frames, rx->lost) >= th.clearly_lower_share)
			return stray;
	return BLANK(stray);
}

/* The adapter counts other traffic's errors too, and none are of @unsent frames. */
struct losses sort_losses(const struct rx *rx, double unsent)
{
	struct losses l = { .silent = or_zero(rx->lost) };

	l.in_outages = take(&l.silent, unsent);
	l.misdirected = take(&l.silent, misdirected(rx)->frames);
	l.corrupt = take(&l.silent, rx->corrupt);
	l.damaged = take(&l.silent, known(rx->crc_errors) ? rx->crc_errors :
							    rx->nic.rx_errors);
	l.filtered = take(&l.silent, filter_drops(rx));
	l.dropped = take(&l.silent, rx->frames > 0 ? host_drops(rx) : 0);
	if (rx->frames > 0)
		l.in_outages +=
			take(&l.silent, rx->lost_in_outages - l.in_outages);
	if (was_filtered(rx, &l))
		l.filtered = take(&l.silent, l.silent);
	return l;
}

double silent_losses(const struct rx *rx)
{
	return sort_losses(rx, 0).silent;
}

/* A count that includes the dropped frames reaches ours before it is complete. */
bool rx_counters_lag(const struct rx *rx, bool adapter)
{
	return (adapter && rx->nic.rx_frames < port_received(rx)) ||
	       (rx->nic.lagging && silent_losses(rx) > 0);
}
