// SPDX-License-Identifier: GPL-2.0
/* What became of raw frames after they left: on the path, and in the receiver. */
#include "base/wire.h"
#include "judge/judge.h"

/* Five times what two sound clocks may differ by. */
#define GROWTH_PERCENT 0.1
/* Interrupt moderation moves the delay by less than this over a run. */
#define GROWTH_SECONDS 500e-6
/* A receiver that shares its core with other work still gets about half. */
#define BUSY_SHARE 0.4
/* The kernel counts a core's time in hundredths of a second. */
#define LOAD_SECONDS 0.1
/* Release 1.0 has only the two ends' times, which jitter moves by this much. */
#define SPAN_SECONDS 0.005

double arrived_pps(const struct raw_port *port)
{
	return port->rx.line_percent / 100 *
	       wire_pps(port->link_bps, port->tx.size_bytes);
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

double host_drops(const struct rx *rx)
{
	const struct nic *nic = &rx->nic;
	double dropped = fmax(nic->rx_dropped, 0);
	double overruns = nic->rx_overruns;

	/* Some drivers count each frame that XDP has finished with. */
	if (rx->hook == HOOK_XDP && dropped >= rx->frames)
		dropped = fmax(dropped - rx->frames - or_zero(rx->corrupt), 0);
	/* Release 1.0 has only the frames that the adapter missed. */
	if (isnan(overruns))
		overruns = nic->rx_missed;
	if (isnan(overruns) && dropped >= rx->lost / 2)
		return dropped;
	/* Some drivers count an overrun among the drops as well. */
	return isnan(overruns) ? NAN : fmax(overruns, dropped);
}

static void advise_receiver(struct verdict *v, const struct raw_port *port)
{
	if (text_is(port->rx.driver, "ixgbe") && port->rx.hook != HOOK_XDP)
		verdict_advice(
			v, ADVICE_XDP_RECV,
			"count in XDP, which costs far less a frame: add --xdp-recv");
	if (!(port->rx.queues > 1))
		verdict_advice(
			v, ADVICE_SPREAD_FLOWS,
			"spread the frames over the receive queues: add --src " SPREAD_SOURCES);
	verdict_advice(v, ADVICE_RUN,
		       "see the rings and interrupts: wirerate inspect %s",
		       word_of(port->rx.dev).s);
}

/*
 * An adapter falls behind when its CPU is slow, but also when its bus is. A
 * ring with no buffer left is the CPU's doing.
 */
static struct verdict *blame_receiver(struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	struct verdict *v;
	double seconds = port->tx.seconds;
	double busy = rx->busiest_interrupt_seconds;

	if (isnan(busy))
		busy = rx->busiest_core_seconds;
	if (!(busy / seconds < BUSY_SHARE && seconds > LOAD_SECONDS) ||
	    rx->nic.rx_no_buffer > 0) {
		v = raw_verdict_open(port, LIMIT_RECEIVER_CPU);
	} else {
		v = raw_verdict_open(port, LIMIT_UNDETERMINED);
		verdict_evidence(
			v,
			"no core of the receiver spent over %s of the run on frames",
			fmt_percent(100 * busy / seconds).s);
		verdict_suspect(v, LIMIT_BUS);
		verdict_suspect(v, LIMIT_RECEIVER_CPU);
	}
	advise_receiver(v, port);
	return v;
}

bool judge_far_pause(struct raw_port *port)
{
	double sent = port->rx.nic.tx_pause;

	if (!(sent > 0) || sent < port->tx.nic.rx_pause / 2)
		return false;
	verdict_evidence(blame_receiver(port),
			 "%s could not keep up, and sent %s pause frames",
			 text_of(port->rx.dev), COUNT(sent));
	return true;
}

void judge_corruption(struct verdict *v, const struct rx *rx)
{
	verdict_set(v, LIMIT_CORRUPTION);
	verdict_evidence(
		v,
		"%s frames reached %s with a good CRC and a bad checksum, and %s arrived intact",
		COUNT(rx->corrupt), text_of(rx->dev), COUNT(rx->frames));
	verdict_advice(
		v, ADVICE_CHECK,
		"a cable would spoil the CRC too, so suspect a device on the path, or either adapter, its slot or its host's memory");
}

static void blame_cable(struct raw_port *port, const struct rx *rx)
{
	struct verdict *v = raw_verdict_open(port, LIMIT_LOSS);

	verdict_evidence(
		v,
		"%s lost %s frames (%s), and counted %s errors, %s of them bad CRCs",
		text_of(rx->dev), COUNT(rx->lost), PERCENT(rx->lost_percent),
		COUNT(rx->nic.rx_errors), COUNT(rx->crc_errors));
	verdict_advice(v, ADVICE_CHECK,
		       "errors point to the cable or a connector; try another");
}

static void blame_path(struct raw_port *port, const struct rx *rx)
{
	/* A switch that obeys our far port drops what it then has no room for. */
	bool paused = rx->nic.tx_pause > 0 && port->tx.nic.rx_pause == 0;
	bool sure = !(rx->frames > 0) || (!isnan(host_drops(rx)) && !paused);
	struct verdict *v =
		raw_verdict_open(port, sure ? LIMIT_LOSS : LIMIT_UNDETERMINED);

	if (sure) {
		verdict_evidence(
			v,
			"%s frames (%s) never reached %s, whose host dropped %s and saw %s errors",
			COUNT(rx->lost), PERCENT(rx->lost_percent),
			text_of(rx->dev), fmt_count(host_drops(rx)).s,
			COUNT(rx->nic.rx_errors));
	} else {
		verdict_evidence(
			v, "%s frames (%s) were lost, and %s %s",
			COUNT(rx->lost), PERCENT(rx->lost_percent),
			text_of(rx->dev),
			paused ? "asked the path to pause" :
				 "does not count the frames that it drops");
		verdict_suspect(v, LIMIT_LOSS);
		verdict_suspect(v, LIMIT_RECEIVER_CPU);
	}
	verdict_advice(
		v, ADVICE_OPTION,
		"a lower --rate: loss that then ends is a slower hop, which --link can name, and loss that stays is a fault");
}

/* Damage comes first, since a slow host drops frames on any link. */
static void judge_loss(struct raw_port *port, const struct rx *rx)
{
	double errors = known(rx->crc_errors) ? rx->crc_errors :
						rx->nic.rx_errors;
	double half = rx->lost / 2;

	if (rx->corrupt >= half)
		judge_corruption(&port->verdict, rx);
	else if (errors >= half || errors > host_drops(rx))
		blame_cable(port, rx);
	else if (host_drops(rx) >= half && rx->frames > 0)
		verdict_evidence(
			blame_receiver(port),
			"%s lost %s frames (%s), and its own host dropped %s",
			text_of(rx->dev), COUNT(rx->lost),
			PERCENT(rx->lost_percent), fmt_count(host_drops(rx)).s);
	else
		blame_path(port, rx);
}

/* A queue in the sender's own ring ends with its last frame, and this does not. */
static bool queued_on_the_way(struct raw_port *port)
{
	struct verdict *v;

	if (!delay_grew(port) ||
	    !(port->rx.seconds > port->tx.seconds * (1 + GROWTH_PERCENT / 200)))
		return false;
	if (judge_far_pause(port))
		return true;
	if (port->rx.busiest_interrupt_seconds >
	    2 * BUSY_SHARE * port->rx.seconds) {
		verdict_evidence(blame_receiver(port),
				 "frames piled up in the rings of %s",
				 text_of(port->rx.dev));
		return true;
	}
	v = raw_verdict_open(port, LIMIT_SLOWER_HOP);
	verdict_evidence(
		v,
		"frames reached %s at only %s, and their delay grew until the end: something on the way is queueing them",
		text_of(port->rx.dev), BPS(port->rx.wire_bps));
	verdict_advice(
		v, ADVICE_OPTION,
		"find the slower hop, or if it is meant to be there give its speed as --link");
	return true;
}

bool judge_arrivals(struct raw_port *port)
{
	const struct rx *rx = &port->rx;

	if (!has_rx(port))
		return false;
	if (!known(rx->lost)) {
		verdict_evidence(raw_verdict_open(port, LIMIT_UNDETERMINED),
				 "how many of the frames reached %s is unknown",
				 text_of(rx->dev));
		return true;
	}
	if (rx->lost == 0)
		return queued_on_the_way(port);
	judge_loss(port, rx);
	return true;
}
