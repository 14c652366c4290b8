// SPDX-License-Identifier: GPL-2.0
/*
 * Frames that the path lost or delayed. A fault loses the same share at every
 * rate; a slower hop loses none below its own; a small MTU loses all of a size.
 */
#include "base/wire.h"
#include "judge/raw/frames.h"
#include "model/traffic.h"

/*
 * Speeds, and the rates that are sold, differ by this much or more. A cable
 * that loses so much is close to losing its link.
 */
#define HOP_LIKE_PERCENT 10
/* Longer than an interrupt is put off, or a host takes to wake. */
#define DRAIN_SECONDS 0.005
/* A bucket or a buffer lets a short trial through a little faster than the hop. */
#define BELOW_HOP 0.9
/* A run that holds a rate for long needs no such margin, and is 2% below an overload. */
#define BELOW_OVERLOAD 0.99
/* Every IP path carries this much in one frame (RFC 791). */
#define ALWAYS_FITS (576 + HEADER_AND_FCS)

bool queue_drained(const struct raw_port *port)
{
	return port->rx.seconds >
		       port->tx.seconds +
			       fmax(DRAIN_SECONDS, port->tx.seconds / 1000) &&
	       port->rx.lost > 0;
}

void claim_slower_hop(struct frame_path *p, double cost)
{
	struct verdict *v = account_claim(&p->account, LIMIT_SLOWER_HOP,
					  cost + take_gap(p));

	verdict_evidence(v, "frames reach %s at only %s",
			 text_of(p->port->rx.dev), BPS(p->port->rx.wire_bps));
	verdict_advice(v, FOR_ANY, SLOWER_HOP_ADVICE);
}

/* A study has one mix, whose mean depends a little on where a trial ended. */
bool same_sizes(const struct raw_port *a, const struct raw_port *b)
{
	return a->tx.size_bytes == b->tx.size_bytes ||
	       (a->tx.mixed && b->tx.mixed);
}

/* The shortest frame of which a trial in this direction delivered none, or NAN. */
static double smallest_vanished(const struct study_log *log, enum way way)
{
	double size = NAN;

	for_each(trial, log->trials)
		for_each(port, trial->ports)
			if (port->direction == way && !port->tx.mixed &&
			    silent_losses(&port->rx) == port->tx.frames)
				size = fmin(size, port->tx.size_bytes);
	return size;
}

double largest_arrival(const struct study_log *log, enum way way)
{
	double size = NAN;

	for_each(trial, log->trials)
		for_each(port, trial->ports)
			if (port->direction == way && port->rx.frames > 0 &&
			    !port->tx.mixed)
				size = fmax(size, port->tx.size_bytes);
	return size;
}

static void blame_fault(struct frame_path *p, double cost)
{
	struct verdict *v = account_claim(&p->account, LIMIT_LOSS, cost);
	const struct rx *rx = &p->port->rx;

	verdict_evidence(
		v,
		"%s frames (%s) never reached %s, whose host dropped %s and saw %s errors",
		COUNT(silent_losses(rx)),
		fmt_percent(100 * silent_losses(rx) / p->port->tx.frames).s,
		text_of(rx->dev),
		fmt_count(host_drops_are_exact(rx) ? host_drops(rx) : NAN).s,
		COUNT(rx->nic.rx_errors));
	verdict_advice(
		v, FOR_SEND,
		"a lower --rate. If the loss stays, something is faulty. If it stops, a device on the path is slower; give its speed as --link");
	verdict_advice(v, FOR_STUDY, "another cable, transceiver or port");
}

static void blame_mtu(struct frame_path *p, double cost, double vanishes)
{
	double fits = largest_arrival(p->log, p->port->direction);
	struct verdict *v =
		account_claim(&p->account, LIMIT_PATH_MTU, cost + take_gap(p));

	verdict_evidence(
		v,
		"no frame of %.0f bytes reaches %s; the largest that do have %.0f, which is an MTU of %.0f",
		vanishes, text_of(p->port->rx.dev), fits,
		fits - HEADER_AND_FCS);
	verdict_advice(
		v, FOR_ANY,
		"raise the MTU of every hop between the ports, or lower theirs to %.0f",
		fits - HEADER_AND_FCS);
}

static void claim_black_hole(struct frame_path *p, double cost)
{
	const struct raw_port *port = p->port;
	double fits = largest_arrival(p->log, port->direction);
	struct account *a = &p->account;

	if (fits < port->tx.size_bytes) {
		blame_mtu(p, cost, port->tx.size_bytes);
	} else if (!known(fits) && port->tx.size_bytes > ALWAYS_FITS) {
		account_suspect(a, LIMIT_LOSS, 100);
		verdict_evidence(account_suspect(a, LIMIT_PATH_MTU, 100),
				 "no frame reached %s", text_of(port->rx.dev));
	} else {
		blame_fault(p, cost + take_gap(p));
	}
}

/* The trials that offered less than the path has been seen to carry. */
struct slow_trials {
	double frames, lost, most_percent;
};

static struct slow_trials find_slow(const struct frame_path *p)
{
	struct slow_trials slow = {};
	double carried = 0;
	size_t ports = 1;

	for_each(trial, p->log->trials)
		if (same_sender(trial, p->port) == p->port)
			ports = trial->ports.n;
	for (int pass = 0; pass < 2; pass++) {
		for_each(trial, p->log->trials) {
			const struct raw_port *port =
				same_sender(trial, p->port);

			if (trial->ports.n != ports || is_short(port) ||
			    !same_sizes(port, p->port) || !known(port->rx.lost))
				continue;
			carried = fmax(carried, port->rx.line_percent);
			if (!pass ||
			    port->tx.line_percent >
				    (trial->sustained ?
					     BELOW_OVERLOAD *
						     p->port->tx.line_percent :
					     BELOW_HOP * carried))
				continue;
			slow.frames += port->tx.frames;
			slow.lost += silent_losses(&port->rx);
			slow.most_percent =
				fmax(slow.most_percent, port->tx.line_percent);
		}
	}
	return slow;
}

static void claim_by_rate(struct frame_path *p, const struct slow_trials *slow,
			  double cost)
{
	double expected = slow->frames * cost / 100;
	double floor_cost = 100 * slow->lost / slow->frames;
	/* A count of rare events stays within three times its root. */
	bool depends = p->port->tx.line_percent > slow->most_percent &&
		       slow->lost < expected - 3 * sqrt(expected) &&
		       floor_cost < cost * 2 / 3;
	struct verdict *v;

	if (depends)
		claim_slower_hop(p, cost - floor_cost);
	else
		blame_fault(p, cost);
	v = account_claim(&p->account, depends ? LIMIT_SLOWER_HOP : LIMIT_LOSS,
			  0);
	verdict_evidence(
		v,
		"at %s of the line or less, %s of %s frames were lost (%s)%s",
		PERCENT(slow->most_percent), COUNT(slow->lost),
		COUNT(slow->frames), PERCENT(floor_cost),
		depends ?
			", so the loss depends on the rate" :
		slow->lost ?
			", so the loss does not depend on the rate: suspect the cable or a PHY" :
			", which is too few to tell whether the rate matters");
	if (depends && slow->lost)
		verdict_advice(account_claim(&p->account, LIMIT_LOSS,
					     floor_cost),
			       FOR_STUDY, "another cable, transceiver or port");
}

/* What the far port received beside our frames and the sender's others. */
static double converging_percent(const struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	double bits = wire_bits(rx->nic.rx_frames - rx->frames,
				rx->nic.rx_bytes - rx->bytes);

	return 100 * bits / rx->nic.seconds / port->link_bps -
	       other_percent(port);
}

void claim_silent_loss(struct frame_path *p, double cost)
{
	const struct raw_port *port = p->port;
	double others = converging_percent(port);
	double vanishes = smallest_vanished(p->log, port->direction);
	struct slow_trials slow = find_slow(p);
	struct account *a = &p->account;
	struct verdict *v;

	if (!(port->rx.frames > 0) &&
	    silent_losses(&port->rx) == port->rx.lost) {
		claim_black_hole(p, cost);
	} else if (port->tx.mixed &&
		   largest_arrival(p->log, port->direction) < vanishes) {
		blame_mtu(p, cost, vanishes);
	} else if (others >= cost / 2 && others >= 1 &&
		   others + port->tx.line_percent > 100) {
		v = account_claim(a, LIMIT_OTHER_TRAFFIC, cost);
		verdict_evidence(
			v, "%s also received other frames, %s of its line",
			text_of(port->rx.dev), PERCENT(others));
		verdict_advice(v, FOR_ANY, OTHER_TRAFFIC_ADVICE,
			       ON(port->rx.host), word_of(port->rx.dev).s);
	} else if (slow.frames) {
		claim_by_rate(p, &slow, cost);
	} else if (queue_drained(port) && !delay_grew(port)) {
		claim_slower_hop(p, cost);
		verdict_evidence(
			account_claim(a, LIMIT_SLOWER_HOP, 0),
			"a queue on the way was full, and took %s to drain",
			SECONDS(port->rx.seconds - port->tx.seconds));
	} else if (cost < HOP_LIKE_PERCENT) {
		blame_fault(p, cost);
	} else {
		account_suspect(a, LIMIT_LOSS, cost);
		verdict_evidence(
			account_suspect(a, LIMIT_SLOWER_HOP, cost + p->gap),
			"%s frames (%s) never reached %s; a fault and a slower hop look alike at one rate",
			COUNT(silent_losses(&port->rx)), PERCENT(cost),
			text_of(port->rx.dev));
	}
}
