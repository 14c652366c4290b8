// SPDX-License-Identifier: GPL-2.0
/*
 * The goodput that TCP loses to the ports and the path. A rate-limited flow builds a queue in
 * front of its bottleneck, and a window-limited one builds none. So the place of the queue shows
 * the place of the limit.
 */
#include "base/wire.h"
#include "judge/tcp/transfer.h"

/* Counters that are read at slightly different times may differ by this much. */
#define TRACE_PERCENT 2
/* Four queued ACKs: Linux charges a socket 2 bytes for each. */
#define ACK_QUEUE_BYTES (2 * 4)

/*
 * Whether the bottleneck is the sender's port. Packets then wait there nearly all the time: either
 * most of those in flight, or as many as TCP Small Queues allows.
 */
bool queue_is_here(const struct transfer *w)
{
	const struct socket_stats *s = w->out;

	return s->queued_percent >= 0.9 * (100 - stalled_percent(w)) &&
	       stalled_percent(w) < MOSTLY_PERCENT &&
	       (s->queued_bytes >= s->in_flight_segments * s->mss_bytes / 2 ||
		s->in_flight_segments < TIGHTEST_SHARE * s->cwnd_segments);
}

/* The share of the line that a port counted beyond our own segments. */
static double foreign_percent(const struct transfer *w, double frames,
			      double bytes)
{
	double ours = w->out->segments_out;
	double headers = 14 + wire_tcp_headers(&(struct wire_tcp){
				      .ipv6 = w->tcp->ip_version == 6,
				      .timestamps = true });

	frames -= ours;
	bytes -= w->out->transmitted_bytes + ours * (headers + WR_FCS_LEN);
	if (!(frames > 0 && bytes > 0))
		return 0;
	return 100 * wire_bits(frames, bytes) / w->sender->seconds /
	       w->tcp->link_bps;
}

static void claim_other_traffic(struct transfer *w)
{
	const struct counters *tx = &w->sender->port.counters;
	const struct counters *rx = &w->receiver->port.counters;
	double sent = foreign_percent(w, tx->tx_frames, tx->tx_bytes);
	double got = foreign_percent(w, rx->rx_frames, rx->rx_bytes);
	const struct tcp_side *end = got > sent + TRACE_PERCENT ? w->receiver :
								  w->sender;
	double percent = end == w->sender ? sent : got;
	struct verdict *v;

	/* Allow for one window of our data, which may fall outside the measured time. */
	if (!(percent >=
	      TRACE_PERCENT + 100 * 8 * w->flows * w->out->in_flight_segments *
				      w->out->mss_bytes / end->seconds /
				      w->tcp->link_bps))
		return;
	/* Other traffic is only a suspect if the link still had room for our flow. */
	if (percent < account_left(&w->account) / 2 || queue_is_here(w) ||
	    percent + delivered(w) >= 90)
		v = account_claim(&w->account, LIMIT_OTHER_TRAFFIC,
				  fmin(percent, account_left(&w->account)));
	else
		v = account_suspect(&w->account, LIMIT_OTHER_TRAFFIC, percent);
	verdict_evidence(
		v, "the %s's port also carried other traffic, %s of the line",
		end == w->sender ? "sender" : "receiver", PERCENT(percent));
	verdict_advice(v, FOR_ANY, OTHER_TRAFFIC_ADVICE, ON(host_of(w, end)),
		       dev_of(end).s);
}

static void claim_shaper(struct transfer *w)
{
	const struct qdiscs *q = &w->sender->port.qdiscs;
	/* tc counts the Ethernet header, and not what else a frame takes. */
	double used = 8 * w->sender->port.counters.tx_bytes /
		      w->sender->seconds / q->shaper_bps;
	struct verdict *v;

	if (!(q->throttled > 0) || used < TIGHTEST_SHARE)
		return;
	v = (known(used) ? account_claim : account_suspect)(
		&w->account, LIMIT_HOST_SETTINGS, account_left(&w->account));
	verdict_evidence(
		v,
		"a %s qdisc on the sender's port kept packets waiting %s times%s%s",
		text_of(q->shaper), COUNT(q->throttled),
		known(used) ? "; its rate is " : "",
		known(used) ? BPS(q->shaper_bps) : "");
	verdict_advice(v, FOR_ANY, "see the shaper%s: tc -s qdisc show dev %s",
		       ON(host_of(w, w->sender)), dev_of(w->sender).s);
}

/* Detects a path MTU black hole: the handshake passed, but no full-sized segment has. */
static bool claim_black_hole(struct transfer *w)
{
	const struct socket_stats *s = w->out;
	struct verdict *v;

	if (w->bps > 0 || !(s->ever_acked_bytes < s->mss_bytes) ||
	    !(s->sndbuf_used_bytes > s->mss_bytes) || !(s->stalled_percent > 0))
		return false;
	v = account_claim(&w->account, LIMIT_PATH_MTU, 100);
	verdict_evidence(
		v,
		"the connection was made, but no segment of %s bytes has arrived",
		COUNT(s->mss_bytes));
	verdict_advice(v, FOR_TCP, "find the largest frame that passes: %s",
		       compare_command(w).s);
	verdict_advice(
		v, FOR_ANY,
		"raise the MTU of every hop, or lower it at the ends from %s",
		COUNT(s->path_mtu_bytes));
	return true;
}

static void suspect_port(struct transfer *w, const struct tcp_side *end)
{
	struct account *a = &w->account;
	double left = account_left(a), pauses = end->port.counters.rx_pause;
	struct verdict *v;

	account_suspect(a, LIMIT_BUS, left);
	account_suspect(a, LIMIT_ADAPTER, left);
	if (end->port.ignores_pause.yes || pauses == 0)
		return;
	v = account_suspect(a, LIMIT_PAUSE, left);
	if (known(pauses))
		verdict_evidence(
			v,
			"%s received %s pause frames, which does not tell how long they stopped it",
			dev_of(end).s, COUNT(pauses));
	else
		verdict_evidence(v, "%s does not count pause frames",
				 dev_of(end).s);
	verdict_advice(v, FOR_ANY, PAUSE_ADVICE, ON(host_of(w, end)),
		       dev_of(end).s);
}

/* A core that is this busy on average may be full for part of the time. */
static bool receiver_is_busy(const struct transfer *w)
{
	for_each(core, w->receiver->load.cores)
		if (core->softirq_percent + or_zero(core->irq_percent) >=
		    MOSTLY_PERCENT)
			return true;
	return false;
}

static void blame_busy_receiver(struct transfer *w)
{
	struct account *a = &w->account;
	double left = account_left(a);
	bool sure = w->raw->verdict.limit == LIMIT_RECEIVER_CPU;
	struct verdict *v = (sure ? account_claim : account_suspect)(
		a, LIMIT_RECEIVER_CPU, left);

	if (!w->raw->ports.n)
		account_suspect(a, LIMIT_SLOWER_HOP, left);
	verdict_evidence(
		v,
		"a core of the receiver spent most of its time on interrupts");
	verdict_advice(v, FOR_ANY,
		       "see the rings and interrupts%s: wirerate inspect %s",
		       ON(host_of(w, w->receiver)), dev_of(w->receiver).s);
}

/* Whether a receiving thread waited for its CPU, which can queue segments at its socket. */
static bool receiver_was_kept(const struct transfer *w)
{
	for_each(thread, w->receiver->threads)
		if (thread->waiting_percent >= OFTEN_PERCENT)
			return true;
	return false;
}

/*
 * Blames a slower hop for a queue beyond the sender. It is only a suspect if the queue could be in
 * the receiver's rings, or on the return path.
 */
static void blame_far_queue(struct transfer *w)
{
	const struct socket_stats *s = w->out;
	double beyond =
		1 - s->queued_bytes / (s->in_flight_segments * s->mss_bytes);
	bool stands = beyond * stretch(w) >= 2 &&
		      beyond * s->rtt_ns - s->rtt_min_ns > HOP_QUEUE_NS;
	bool sure = stands && !is_reordered(w) && !test_is_duplex(w->tcp) &&
		    w->receiver->port.counters.tx_pause == 0 &&
		    stalled_percent(w) < OFTEN_PERCENT &&
		    !receiver_was_kept(w) &&
		    w->raw->verdict.limit != LIMIT_LINK;
	struct verdict *v = (sure ? account_claim : account_suspect)(
		&w->account, LIMIT_SLOWER_HOP, account_left(&w->account));

	if (receiver_was_kept(w))
		account_suspect(&w->account, LIMIT_RECEIVER_CPU,
				account_left(&w->account));
	if (stands)
		verdict_evidence(
			v,
			"the round trip grew from %s to %s, and the queue was not on the sender",
			NS(s->rtt_min_ns), NS(s->rtt_ns));
	verdict_advice(v, FOR_ANY, SLOWER_HOP_ADVICE);
}

/*
 * Whether ACKs are delayed by the opposite direction, which is at its ceiling. A direction that
 * gets under half of its own may have another limit, unless raw frames rule that out.
 */
static bool other_way_is_full(const struct transfer *w)
{
	bool alone = !w->raw->ports.n && delivered(w) >= MOSTLY_PERCENT &&
		     !queue_is_here(w) && !receiver_is_busy(w);

	return test_is_duplex(w->tcp) && !(lost_segments(w) > 0) &&
	       (alone || w->raw->verdict.limit == LIMIT_LINK) &&
	       fmax(w->tcp->ceiling_percent, w->tcp->reverse_ceiling_percent) >=
		       AT_CEILING_PERCENT;
}

/* Whether the link was full, and the only drops were the sender's qdisc shortening its queue. */
static bool resends_filled_the_wire(const struct transfer *w)
{
	const struct counters *got = &w->receiver->port.counters;
	double bps =
		wire_bits(got->rx_frames, got->rx_bytes) / w->receiver->seconds;

	return w->sender->port.qdiscs.drops > 0 && lost_segments(w) == 0 &&
	       100 * bps / w->tcp->link_bps >= AT_CEILING_PERCENT;
}

static void claim_queue(struct transfer *w)
{
	bool raw_is_faster = TIGHTEST_SHARE * w->raw->arrived_percent >
			     delivered(w);
	struct account *a = &w->account;

	if (resends_filled_the_wire(w)) {
		verdict_evidence(
			account_claim(a, LIMIT_LINK, account_left(a)),
			"the wire was full; the rest is what the sender's own qdisc dropped, and data that waited for it");
	} else if (other_way_is_full(w)) {
		verdict_evidence(
			account_claim(a, LIMIT_LINK, account_left(a)),
			"one way is full, and the other's ACKs wait behind its data");
	} else if (queue_is_here(w)) {
		verdict_evidence(
			account_doubt(a),
			"its packets waited for the sender's port in %s of the samples",
			PERCENT(w->out->queued_percent));
		if (!raw_is_faster)
			suspect_port(w, w->sender);
	} else if (receiver_is_busy(w)) {
		blame_busy_receiver(w);
	} else if (w->in->queued_bytes >= ACK_QUEUE_BYTES &&
		   stretch(w) >= 1.5 && !test_is_duplex(w->tcp)) {
		verdict_evidence(account_doubt(a),
				 "the ACKs waited for the receiver's port");
		suspect_port(w, w->receiver);
	} else if (raw_is_faster) {
		return;
	} else if (has_transactions(w->tcp->pattern) ||
		   !known(w->out->queued_percent)) {
		/* No queue can be located: transactions alternate, and iperf3 reports none. */
		suspect_port(w, w->sender);
		account_suspect(a, LIMIT_SLOWER_HOP, account_left(a));
	} else if (is_congestion_limited(w) ||
		   w->closed_percent >= MOSTLY_PERCENT) {
		blame_far_queue(w);
	}
}

void claim_path(struct transfer *w)
{
	struct account *a = &w->account;

	if (claim_black_hole(w))
		return;
	claim_shaper(w);
	if (known(delivered(w)))
		claim_other_traffic(w);
	if (account_left(a) > a->cost / 2 || stalled_percent(w) > 0)
		claim_resends(w);
	if (has_transactions(w->tcp->pattern))
		claim_latency(w);
	for (int side = NEAR; side <= FAR; side++) {
		const struct tcp_side *end = &w->tcp->side[side];

		if (end->port.half_duplex.yes)
			blame_half_duplex(
				account_claim(a, LIMIT_HOST_SETTINGS,
					      fmax(account_left(a), 1)),
				end->port.dev, host_of(w, end));
	}
	if (known(delivered(w)) && known(w->out->rwnd_limited_percent) &&
	    account_left(a) > 0)
		claim_queue(w);
}
