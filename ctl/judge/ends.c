// SPDX-License-Identifier: GPL-2.0
/* Decides whether a run succeeded, apart from pass marks, and adds its warnings. */
#include "judge/judge.h"

/* A driver may take this long to report the last frame, at any rate. */
#define RELEASE_SECONDS 0.002
#define RATE_KEPT_SHARE 0.98
/* A hypervisor takes a CPU away for less than this. */
#define HELD_UP_SECONDS 0.5

#define NOT_ALL_SENT \
	"%s: the driver accepted %s, but the adapter counted only %s as sent"
#define warn(run, ...) line_merge(&(run)->warnings, __VA_ARGS__)

/* A port's own fault comes first, since it ends the others too. */
static const struct {
	int end;
	const char *what;
} endings[] = {
	{ WIRERATE_END_DEVICE_REMOVED, "the device was removed" },
	{ WIRERATE_END_DEVICE_MOVED,
	  "the device was moved to another namespace" },
	{ WIRERATE_END_LINK_DOWN, "the link was taken down" },
	{ WIRERATE_END_QUEUE_REMOVED, "a queue in use was removed" },
	{ WIRERATE_END_MTU_LOWERED,
	  "the MTU was lowered below the frame size" },
	{ WIRERATE_END_OFFLOAD_DISABLED, "an offload in use was turned off" },
	{ WIRERATE_END_FRAME_CHANGED,
	  "the driver changed a frame that was to be sent again; use --engine copy" },
	{ WIRERATE_END_STALLED,
	  "the queue stalled: the driver took no frame for 3 s" },
	{ WIRERATE_END_CARRIER_LOST,
	  "the carrier was lost, or the adapter reset; the last frames may not have left" },
	{ WIRERATE_END_CPU_OFFLINE,
	  "the CPU of one of its threads went offline" },
	{ WIRERATE_END_SUSPEND, "the machine was suspended" },
	{ END_INTERRUPTED, "interrupted" },
	{ WIRERATE_END_STOPPED,
	  "stopped by 'wirerate stop', or after a fault at the far end" },
	{ WIRERATE_END_OTHER_PORT, "another port of the run failed" },
};

static int early_end(const struct raw_port *port, const char *dev,
		     size_t ending)
{
	int end = endings[ending].end;
	double queue = 0;

	for_each(w, port->workers)
		queue = fmax(queue, w->queue);
	error_set("%s: ended early: %s", text_of(dev), endings[ending].what);
	if (end == WIRERATE_END_QUEUE_REMOVED)
		error_set("%s (queue %.0f)", error_message(), queue);
	if (end == WIRERATE_END_MTU_LOWERED)
		error_set("%s (MTU %.0f, frames of %.0f bytes)",
			  error_message(), port->tx.nic.mtu,
			  port->tx.size_bytes);
	if (end == WIRERATE_END_STALLED && port->tx.dropped > 0)
		error_set("%s, and dropped %s offers", error_message(),
			  COUNT(port->tx.dropped));
	return ERR_FAILED;
}

/* A reset or a lost carrier discards frames that the driver had accepted, which voids any count. */
double frames_not_sent(const struct raw_port *port)
{
	if (has_rx(port) || port->tx.carrier_lost ||
	    !ran_its_course(port->end) || port->tx.nic.stacked)
		return 0;
	return fmax(port_sent(&port->tx) - or_zero(port->tx.held) -
			    port->tx.nic_frames,
		    0);
}

/* Neither the offload engine nor the direct one has met a real adapter, so theirs must be exact. */
static int check_count(const struct raw_port *port)
{
	double ours = port_sent(&port->tx), nic = port->tx.nic_frames;
	double host = fmax(port->tx.nic.host_frames, 0);
	bool direct = port->engine == WIRERATE_ENGINE_DIRECT;
	bool exact = direct || port->engine == WIRERATE_ENGINE_OFFLOAD;

	if (!exact && frames_not_sent(port) > 0)
		return fail(NOT_ALL_SENT, text_of(port->dev), FRAMES(ours),
			    COUNT(nic));
	if (!exact || port->tx.carrier_lost ||
	    (nic >= ours && nic <= ours + host))
		return 0;
	return fail(
		"%s: the adapter counted %s frames for our %s and %s of the host's own, so it does not %s as asked; use --engine pool",
		text_of(port->dev), COUNT(nic), COUNT(ours), COUNT(host),
		direct ? "send from a spare queue" : "segment");
}

/* Nor has the direct hook. The adapter also counts other traffic, and what it drops. */
static int check_received(const struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	double ours = port_received(rx) + rx->corrupt;

	if (rx->hook != HOOK_DIRECT ||
	    (rx->nic.rx_frames >= ours &&
	     (rx->nic.filtered > 0 ||
	      !(port->verdict.signs.filtered_percent > 0))))
		return 0;
	return fail(
		"%s: the adapter counted %s frames for our %s, so it does not fill a spare queue as asked; leave out --direct-recv",
		text_of(rx->dev), COUNT(rx->nic.rx_frames), COUNT(ours));
}

static void warn_sender(struct run *run, const struct raw_port *port)
{
	double ours = port_sent(&port->tx), nic = port->tx.nic_frames;
	const char *dev = text_of(port->dev);

	if (port->tx.wire_bps > 1.001 * port->port_bps)
		warn(run,
		     "%s sent above 100%% of %s, so the link's stated speed is not a real limit",
		     dev, BPS(port->port_bps));
	else if (port->tx.line_percent > 100.1)
		warn(run,
		     "%s sent above 100%% of the path's %s; --rate 100%% keeps to that",
		     dev, BPS(port->link_bps));
	if (port->tx.host_dropped > 0)
		warn(run,
		     "%s: this host took %s more frames and dropped them before the wire%s; see 'tc -s qdisc'",
		     dev, COUNT(port->tx.host_dropped),
		     has_rx(port) && isnan(port->rx.lost) ?
			     ", among other traffic, so the path's loss is unknown" :
			     ", so they count as neither sent nor lost");
	if (port->tx.held > 0)
		warn(run,
		     "%s: the driver still held %s of the frames at the end; they may not have left",
		     dev, COUNT(port->tx.held));
	else if (nic < ours && !port->tx.carrier_lost)
		warn(run, NOT_ALL_SENT, dev, FRAMES(ours), COUNT(nic));
	if (has_tx(port) && isnan(nic) &&
	    port->engine != WIRERATE_ENGINE_INJECT)
		warn(run,
		     "%s: the adapter's count could not be read, so not every accepted frame may have left",
		     dev);
}

static void warn_receiver(struct run *run, const struct raw_port *port)
{
	double outages =
		(double)port->outages.n + or_zero(port->outages_omitted);
	const struct rx *rx = &port->rx;
	const char *dev = text_of(rx->dev);

	if (rx->crc_errors > 0)
		warn(run,
		     "%s counted frames with a bad CRC, which points to the cable or a connector",
		     dev);
	if (rx->hook_note)
		warn(run, "%s", rx->hook_note);
	if (rx->untracked > 0)
		warn(run,
		     "%s: %s frames were of more streams than there was room to follow, so the loss is unknown",
		     dev, COUNT(rx->untracked));
	for_each(stream, rx->streams)
		if (text_is(stream->stamp, "pktgen") && isnan(rx->lost) &&
		    isnan(stream->lost))
			warn(run,
			     "%s: pktgen's numbers show loss only from one thread with clone_skb 0, in order on one queue; so the loss is unknown",
			     dev);
	if (rx->late > 0)
		warn(run,
		     "%s: %s came too late to be told from duplicates, and counted as reordered",
		     dev, FRAMES(rx->late));
	/* A switch floods until it has learnt an address, so this is no fault by itself. */
	for_each(stray, rx->wrong_ports)
		if (!port->tx.repeated)
			warn(run, "%s from %s to %s arrived on %s",
			     FRAMES(stray->frames), text_of(port->dev), dev,
			     text_of(stray->dev));
	if (outages)
		warn(run, "%s had %s", has_rx(port) ? dev : text_of(port->dev),
		     COUNTED(outages, "outage"));
}

static int check_end(const struct raw_port *port)
{
	if (!ran_its_course(port->end))
		return fail("%s: ended early: %s", text_of(port->dev),
			    text_of(end_names[port->end]));
	if (port->tx.frames == 0)
		return fail("%s: the driver accepted no frame",
			    text_of(port->dev));
	return check_count(port) ?: check_received(port);
}

int outcome_of_ends(struct run *run, int err)
{
	for_each(port, run->ports) {
		warn_sender(run, port);
		warn_receiver(run, port);
	}
	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		for_each(port, run->ports) {
			if (port->end == endings[i].end)
				return early_end(port, port->dev, i);
			if (port->rx.end == endings[i].end)
				return early_end(port, port->rx.dev, i);
		}
	}
	for_each(port, run->ports)
		if (check_end(port))
			return ERR_FAILED;
	return 0;
}

static int check_rate(const struct raw_port *port,
		      const struct raw_stream *stream)
{
	bool in_bits = known(stream->asked.wire_bps);
	double asked = in_bits ? stream->asked.wire_bps : stream->asked.pps;
	double got = in_bits ? stream->tx.wire_bps : stream->tx.pps;
	const char *unit = in_bits ? "b/s" : "pps";

	if (!(stream->tx.behind_seconds >
	      fmax(stream->tx.seconds / 100, RELEASE_SECONDS)))
		return 0;
	if (!(got < 0.99 * asked))
		return fail("%s: missed the rate: fell %s behind its schedule",
			    text_of(port->dev),
			    SECONDS(stream->tx.behind_seconds));
	return fail("%s: missed the rate: sent %s of the %s asked (%s)",
		    text_of(port->dev), fmt_si(got, unit).s,
		    fmt_si(asked, unit).s, fmt_percent(100 * got / asked).s);
}

static int nothing_arrived(const struct raw_port *port)
{
	const char *dev = text_of(port->rx.dev);

	if (misdirected(&port->rx)->dev)
		return fail(
			"the frames from %s arrived on %s, and not on %s; check the cables, and the order of --to",
			text_of(port->dev), misdirected(&port->rx)->dev, dev);
	if (port->rx.corrupt > 0)
		return fail("every frame that arrived on %s was corrupt", dev);
	if (port->rx.crc_errors > 0)
		return fail(
			"nothing arrived on %s but %s with a bad CRC; try another cable",
			dev, FRAMES(port->rx.crc_errors));
	if (port->rx.wrapped)
		return fail(
			"none of our %s frames was seen on %s, but %s longer ones arrived: something on the way wraps them in a tunnel, such as VXLAN or GRE; receive where that ends, as on its VXLAN device",
			COUNT(port->tx.frames), dev, COUNT(port->rx.other));
	if (port->rx.other > 0)
		return fail(
			"nothing of ours arrived on %s, only %s other frames; check the cable, the switch's VLANs and that no tunnel wraps ours, and for frames with no stamp give --dst-mac",
			dev, COUNT(port->rx.other));
	return fail(
		"nothing arrived on %s; check that the cable or switch joins these ports, that the switch passes this VLAN and address, and that every MTU on the way holds the frames",
		dev);
}

int outcome_of_arrivals(const struct run *run)
{
	for_each(port, run->ports)
		if (has_rx(port) && !(port->rx.frames > 0))
			return nothing_arrived(port);
	return 0;
}

int outcome_of_run(const struct run *run)
{
	if (outcome_of_arrivals(run))
		return ERR_FAILED;
	for_each(port, run->ports)
		for_each(stream, port->streams)
			if (check_rate(port, stream))
				return ERR_FAILED;
	return 0;
}

/* The kernel paces two segments at a time, and each flow's last two may come just too late. */
bool tcp_kept_rate(const struct tcp_result *tcp, double bps)
{
	double asked = (double)tcp->settings.rate_bps;
	double late = 16 * (double)tcp->settings.flows *
		      tcp->side[NEAR].socket.mss_bytes / tcp->seconds;

	return !(bps + fmin(or_zero(late), asked / 4) <
		 RATE_KEPT_SHARE * asked);
}

int outcome_of_tcp(const struct run *run)
{
	double asked = (double)run->tcp.settings.rate_bps;
	double got = fmin(run->tcp.goodput_bps, run->tcp.reverse_goodput_bps);

	if (!tcp_kept_rate(&run->tcp, got))
		return fail("missed the rate: got %s of the %s asked (%s)",
			    BPS(got), BPS(asked), PERCENT(100 * got / asked));
	for (int side = NEAR; side <= FAR; side++) {
		const struct tcp_side *end = &run->tcp.side[side];

		if (run->verdict.limit != LIMIT_LINK &&
		    !limit_is_cpu(run->verdict.limit) &&
		    end->held_up_seconds >=
			    fmax(end->seconds / 10, HELD_UP_SECONDS))
			return fail(
				"the test itself was held up: its %s end was stopped for %s of %s, so the figures are too low; run it again",
				side == NEAR ? "near" : "far",
				SECONDS(end->held_up_seconds),
				SECONDS(end->seconds));
	}
	return 0;
}
