// SPDX-License-Identifier: GPL-2.0
/* What the receiver's counters say of raw frames that were lost or late. */
#include "base/wire.h"
#include "judge/raw/frames.h"

/* Interrupt moderation moves the delay by less than this over a run. */
#define GROWTH_SECONDS 500e-6
/* A receiver that shares its core with other work still gets about half. */
#define BUSY_SHARE 0.4
/* The kernel counts a core's time in hundredths of a second. */
#define LOAD_SECONDS 0.1
/* With no trend of the delay there are only the ends' times, which jitter moves this much. */
#define SPAN_SECONDS 0.005
/* No path's delay is this uneven without a queue. */
#define UNEVEN_SECONDS 0.05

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
	double seconds = port->tx.seconds, slack = GROWTH_SECONDS;
	double growth = port->rx.delay_growth_percent / 100 * seconds;

	if (isnan(growth)) {
		growth = port->rx.seconds - seconds;
		slack = SPAN_SECONDS;
	}
	return growth > fmax(GROWTH_PERCENT / 100 * seconds, slack);
}

/* A queue that lets some frames go first hides from the least delay, not from the last frame. */
bool arrived_late(const struct raw_port *port)
{
	return delay_grew(port) ||
	       port->rx.seconds - port->tx.seconds >
		       fmax(UNEVEN_SECONDS, port->tx.seconds / 100);
}

/* The frames that the adapter counted and our hook never saw. */
static double unseen_frames(const struct rx *rx)
{
	return rx->nic.rx_frames - rx->frames - or_zero(rx->corrupt) -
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
	if (rx->hook == HOOK_XDP && dropped >= rx->frames)
		dropped = fmax(dropped - rx->frames - or_zero(rx->corrupt), 0);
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
	return rx->lost > 0 && host_drops(rx) >= rx->lost / 2;
}

/* validate counts in XDP unasked. */
void advise_xdp(struct verdict *v, const struct rx *rx)
{
	if (text_is(rx->driver, "ixgbe") && rx->hook != HOOK_XDP)
		verdict_advice(
			v, FOR_SEND | FOR_COMPARE,
			"count in XDP, which costs far less a frame: add --xdp-recv");
}

static void advise_receiver(struct verdict *v, const struct rx *rx)
{
	advise_xdp(v, rx);
	if (!(rx->queues > 1))
		verdict_advice(
			v, FOR_SEND,
			"if the port has several receive queues, spread the frames over "
			"them: add --src " SPREAD_SOURCES);
	verdict_advice(v, FOR_ANY,
		       "see the rings and interrupts%s: wirerate inspect %s",
		       ON(rx->host), word_of(rx->dev).s);
}

/*
 * An adapter falls behind when its CPU is slow, but also when its bus is. A
 * ring with no buffer left is the CPU's doing.
 */
struct verdict *blame_receiver(struct frame_path *p, double cost)
{
	const struct rx *rx = &p->port->rx;
	double seconds = p->port->tx.seconds;
	double busy = rx->busiest_interrupt_seconds;
	struct verdict *v;

	cost += take_gap(p);
	if (isnan(busy))
		busy = rx->busiest_core_seconds;
	if (busy / seconds < BUSY_SHARE && seconds > LOAD_SECONDS &&
	    !(rx->nic.rx_no_buffer > 0)) {
		claim_receiving_hardware(p, cost);
		v = p->account.verdict;
		verdict_evidence(
			v,
			"no core of the receiver spent over %s of the run on frames",
			fmt_percent(100 * busy / seconds).s);
		return v;
	}
	v = account_claim(&p->account, LIMIT_RECEIVER_CPU, cost);
	advise_receiver(v, rx);
	return v;
}

bool far_port_paused_it(const struct raw_port *port)
{
	double sent = port->rx.nic.tx_pause, got = port->tx.nic.rx_pause;

	if (port->tx.nic.ignores_pause.yes)
		return false;
	return known(got) ? got > 0 && sent >= got / 2 : sent > 0;
}

bool receiver_fell_behind(const struct raw_port *port)
{
	return far_port_paused_it(port) || host_dropped_most(&port->rx);
}

void blame_corruption(struct verdict *v, const struct rx *rx)
{
	verdict_evidence(
		v,
		"%s frames reached %s with a good CRC and changed contents, and %s arrived intact",
		COUNT(rx->corrupt), text_of(rx->dev), COUNT(rx->frames));
	verdict_advice(v, FOR_ANY, CORRUPTION_ADVICE);
}

void blame_half_duplex(struct verdict *v, const char *dev, const char *host)
{
	verdict_evidence(
		v,
		"%s is in half duplex, so the two ways share the wire and collide",
		text_of(dev));
	verdict_advice(
		v, FOR_ANY,
		"let both ends of its cable negotiate%s: ethtool -s %s autoneg on",
		ON(host), word_of(dev).s);
}

/* The lost frames, by what became of them. */
struct losses {
	double corrupt, damaged, dropped, filtered, in_outages, silent;
};

static double take(double *left, double most)
{
	double taken = fmin(fmax(most, 0), *left);

	*left -= taken;
	return taken;
}

/*
 * Frames that the adapter counted and our hook never saw were dropped between
 * the two. Other traffic may do the same, so the count must match the loss.
 */
static double filtered(const struct rx *rx, double left, double dropped)
{
	double unseen = unseen_frames(rx);

	if (rx->nic.filtered > 0)
		return fmin(rx->nic.filtered, unseen);
	/* Some adapters count the frames that they drop, and some do not. */
	if (dropped || left < 10)
		return 0;
	return likeness(unseen, left) >= 0.9 ? left : 0;
}

/* The adapter counts other traffic's errors too, and none are of @unsent frames. */
static struct losses sort_losses(const struct rx *rx, double unsent)
{
	struct losses l = { .silent = or_zero(rx->lost) };

	l.in_outages = take(&l.silent, unsent);
	l.corrupt = take(&l.silent, rx->corrupt);
	l.damaged = take(&l.silent, known(rx->crc_errors) ? rx->crc_errors :
							    rx->nic.rx_errors);
	l.dropped = take(&l.silent, rx->frames > 0 ? host_drops(rx) : 0);
	if (rx->frames > 0)
		l.in_outages +=
			take(&l.silent, rx->lost_in_outages - l.in_outages);
	l.filtered = take(&l.silent, filtered(rx, l.silent, l.dropped));
	return l;
}

double silent_losses(const struct rx *rx)
{
	return sort_losses(rx, 0).silent;
}

/* A count that includes the dropped frames reaches ours before it is complete. */
bool rx_counters_lag(const struct rx *rx, bool adapter)
{
	return (adapter && rx->nic.rx_frames < rx->frames) ||
	       (rx->nic.lagging && silent_losses(rx) > 0);
}

/* Why the receiver may be the cause of lost frames that it did not count; or NULL. */
static const char *receiver_doubt(const struct raw_port *port)
{
	double pauses = port->rx.nic.tx_pause;

	if (!host_drops_are_exact(&port->rx))
		return "does not count all the frames that it drops";
	/* A switch that obeys our far port drops what it then has no room for. */
	if (pauses == 0 || port->tx.nic.rx_pause > 0)
		return NULL;
	return known(pauses) ? "asked the path to pause" :
			       "does not count the pause frames that it sends";
}

static void claim_unseen(struct frame_path *p, double cost)
{
	const struct rx *rx = &p->port->rx;
	const char *doubt = receiver_doubt(p->port);

	if (!(rx->frames > 0) || !doubt) {
		claim_silent_loss(p, cost);
		return;
	}
	account_suspect(&p->account, LIMIT_RECEIVER_CPU, cost);
	verdict_evidence(account_suspect(&p->account, LIMIT_LOSS, cost),
			 "%s frames (%s) were lost, and %s %s", COUNT(rx->lost),
			 PERCENT(rx->lost_percent), text_of(rx->dev), doubt);
}

static void blame_outages(struct frame_path *p, double lost, double cost)
{
	struct verdict *v = account_claim(&p->account, LIMIT_LOSS, cost);
	size_t n = p->port->outages.n;

	verdict_evidence(v, "%s frames were lost in %s outage%s", COUNT(lost),
			 COUNT((double)n), n == 1 ? "" : "s");
	verdict_advice(
		v, FOR_ANY,
		"see what the logs of both hosts, and of the switches between, have at that time");
}

static void blame_filter(struct frame_path *p, double frames, double cost)
{
	const struct rx *rx = &p->port->rx;
	struct verdict *v =
		account_claim(&p->account, LIMIT_HOST_SETTINGS, cost);

	verdict_evidence(
		v,
		"the adapter of %s counted %s frames that its host then dropped",
		text_of(rx->dev), COUNT(frames));
	verdict_advice(v, FOR_ANY, FILTER_ADVICE, ON(rx->host),
		       word_of(rx->dev).s);
}

static void claim_losses(struct frame_path *p, double cost)
{
	const struct rx *rx = &p->port->rx;
	struct losses l = sort_losses(rx, p->port->tx.unsent);
	struct account *a = &p->account;
	double each = cost / rx->lost;
	struct verdict *v;

	if (l.corrupt)
		blame_corruption(account_claim(a, LIMIT_CORRUPTION,
					       each * l.corrupt),
				 rx);
	if (l.damaged) {
		v = account_claim(a, LIMIT_LOSS, each * l.damaged);
		verdict_evidence(
			v,
			"%s lost %s frames (%s), and counted %s errors, %s of them bad CRCs",
			text_of(rx->dev), COUNT(rx->lost),
			PERCENT(rx->lost_percent), COUNT(rx->nic.rx_errors),
			COUNT(rx->crc_errors));
		verdict_advice(
			v, FOR_ANY,
			"errors point to the cable or a connector; try another");
	}
	if (l.dropped)
		verdict_evidence(
			blame_receiver(p, each * l.dropped),
			"%s lost %s frames (%s), and its own host dropped %s",
			text_of(rx->dev), COUNT(rx->lost),
			PERCENT(rx->lost_percent), COUNT(l.dropped));
	if (l.in_outages)
		blame_outages(p, l.in_outages, each * l.in_outages);
	if (l.filtered)
		blame_filter(p, l.filtered, each * l.filtered);
	if (l.silent)
		claim_unseen(p, each * l.silent);
}

/* A queue in the sender's own ring ends with its last frame, and this did not. */
static void claim_delay(struct frame_path *p, double cost)
{
	const struct rx *rx = &p->port->rx;

	if (receiver_fell_behind(p->port) ||
	    rx->busiest_interrupt_seconds > 2 * BUSY_SHARE * rx->seconds) {
		verdict_evidence(blame_receiver(p, cost),
				 "frames piled up in the rings of %s",
				 text_of(rx->dev));
		return;
	}
	/* Such a sender goes in bursts, and their uneven delay is its own ring's. */
	if (cost < p->gap / 20 && sender_was_starved(p)) {
		p->gap += cost;
		return;
	}
	claim_slower_hop(p, cost);
	if (delay_grew(p->port))
		verdict_evidence(
			account_claim(&p->account, LIMIT_SLOWER_HOP, 0),
			"their delay grew until the end: something on the way is queueing them");
}

void claim_arrivals(struct frame_path *p, double loss, double delay)
{
	const struct rx *rx = &p->port->rx;

	if (p->gap && far_port_paused_it(p->port))
		verdict_evidence(
			blame_receiver(p, 0),
			"%s could not keep up, and sent %s pause frames",
			text_of(rx->dev), COUNT(rx->nic.tx_pause));
	if (delay)
		claim_delay(p, delay);
	if (loss && frames_not_sent(p->port))
		verdict_evidence(account_claim(&p->account, LIMIT_LOSS, loss),
				 "its adapter counted only %s of them as sent",
				 COUNT(p->port->tx.nic_frames));
	else if (loss && !has_rx(p->port))
		blame_outages(p, p->port->tx.unsent, loss);
	else if (loss)
		claim_losses(p, loss);
}
