// SPDX-License-Identifier: GPL-2.0
/* The goodput that TCP loses to its windows, to retransmissions and to round-trip time. */
#include "judge/tcp/transfer.h"

/* Under load, interrupt moderation adds up to this to an idle round trip. */
#define MODERATION_NS 250e3
/* In place of TIGHTEST_SHARE, for a sender that writes in bursts. */
#define BURSTY_SHARE 0.7
/* Linux's minimum retransmission timeout. It doubles when a retransmission is lost too. */
#define TIMEOUT_NS 200e6
/* Loss this high suggests a policer, and seldom a faulty link. Raw frames use it too. */
#define HOP_LIKE_PERCENT 10
/*
 * Lower loss also suggests a policer if the flow never stalls: this many random losses would hit
 * some retransmissions, and cause timeouts.
 */
#define SMOOTH_HOP_PERCENT 2
#define SMOOTH_STALL_PERCENT 1
#define SMOOTH_LOSSES 100

/* The ratio of the RTT under load to that of the idle path; at least 1. */
double stretch(const struct transfer *w)
{
	/* A delayed ACK waits for two segments to arrive. */
	double two = 2 * 8e9 * w->out->mss_bytes / w->ceiling_bps;

	return fmax(w->out->rtt_ns /
			    (w->out->rtt_min_ns + MODERATION_NS + or_zero(two)),
		    1);
}

/* The share of time spent waiting for a timeout, capped by what the retransmissions explain. */
double stalled_percent(const struct transfer *w)
{
	double most = 100 * or_zero(w->out->retransmits + 1) * 2 *
		      (TIMEOUT_NS + w->out->rtt_ns) / w->out->observed_ns;

	/* A window of one segment shows an earlier timeout, whose retry may be still to come. */
	return w->out->retransmits > 0 || w->out->cwnd_segments < 2 ?
		       or_zero(fmin(or_zero(w->out->stalled_percent), most)) :
		       0;
}

/* The share of the ceiling that this window would still miss on an idle path. */
static double window_cost(const struct transfer *w)
{
	double moving = fmax(1 - stalled_percent(w) / 100, 0.01);

	if (!known(delivered(w)))
		return 100 / stretch(w);
	return 100 - delivered(w) / moving * stretch(w);
}

/*
 * Whether the window explains most of the shortfall. The bar is lower for a sender that runs out
 * of data, since it writes in bursts that raise the RTT.
 */
static bool window_is_tightest(const struct transfer *w)
{
	double share = w->dry_percent >= MOSTLY_PERCENT ? BURSTY_SHARE :
							  TIGHTEST_SHARE;
	double moving = fmax(1 - stalled_percent(w) / 100, 0.01);

	return stretch(w) < 2 &&
	       (!known(delivered(w)) ||
		window_cost(w) >= share * (100 - delivered(w) / moving));
}

struct verdict *claim_window(struct transfer *w, enum limit limit)
{
	if (window_is_tightest(w))
		return account_claim(&w->account, limit,
				     known(delivered(w)) ?
					     window_cost(w) :
					     account_left(&w->account));
	return account_suspect(&w->account, limit, account_left(&w->account));
}

/* Segments lost beyond the sender: retransmissions, less spurious ones and its qdisc's drops. */
double lost_segments(const struct transfer *w)
{
	/* A qdisc counts a burst of up to 64 KiB as one packet. */
	double own = or_zero(w->sender->port.qdiscs.drops) * 65536 /
		     w->out->mss_bytes;

	return fmax(w->out->retransmits -
			    or_zero(w->out->needless_retransmits) -
			    or_zero(own),
		    0);
}

/* Whether the receiving port counted nearly all that was sent. Known only if both are local. */
static bool all_frames_arrived(const struct transfer *w)
{
	enum side from = w->sender == &w->tcp->side[FAR];
	const struct counters *port = w->tcp->cable.side;

	return port[from].tx_frames - port[!from].rx_frames <
		       lost_segments(w) / 4 &&
	       port[from].tx_frames >= port[!from].rx_frames &&
	       port[!from].rx_overruns == 0;
}

/* Whether the adapter counts only some of the frames that it drops. */
static bool undercounts(const struct tcp_port *port)
{
	return isnan(port->counters.rx_overruns) &&
	       known(port->counters.rx_missed);
}

/* What dropped the segments, or LIMIT_NONE if more than one thing fits. */
static enum limit find_dropper(const struct transfer *w)
{
	const struct tcp_port *far = &w->receiver->port;
	const struct verdict *raw = &w->raw->verdict;
	double lost = lost_segments(w);
	double percent = 100 * ratio(lost, w->out->data_segments_out);
	bool smooth = lost >= SMOOTH_LOSSES &&
		      w->out->stalled_percent < SMOOTH_STALL_PERCENT;
	bool hop_like;

	/* One drop may cause several retransmissions, so a quarter of them is enough. */
	if (far->qdiscs.filtered > lost / 4)
		return LIMIT_HOST_SETTINGS;
	if (w->receiver->stack.checksum_errors > lost / 4)
		return LIMIT_CORRUPTION;
	if (far->counters.rx_crc_errors > lost / 4 ||
	    verdict_share(raw, LIMIT_LOSS) > percent / 4)
		return LIMIT_LOSS;
	if (verdict_share(raw, LIMIT_SLOWER_HOP) > 0)
		return LIMIT_SLOWER_HOP;
	if (verdict_share(raw, LIMIT_CORRUPTION) > 0)
		return LIMIT_CORRUPTION;
	if (all_frames_arrived(w) || far->counters.rx_overruns > lost / 4 ||
	    undercounts(far))
		return LIMIT_NONE;
	/* Take off two standard errors, since a stalled flow gives only a small sample. */
	percent *= 1 - 2 / sqrt(lost);
	hop_like = percent >= (smooth ? SMOOTH_HOP_PERCENT : HOP_LIKE_PERCENT);
	return raw->limit == LIMIT_LINK || !hop_like ? LIMIT_LOSS : LIMIT_NONE;
}

static struct verdict *suspect_droppers(struct transfer *w)
{
	struct account *a = &w->account;
	double left = account_left(a);

	if (w->receiver->port.counters.rx_overruns > lost_segments(w) / 4) {
		account_suspect(a, LIMIT_BUS, left);
		return account_suspect(a, LIMIT_RECEIVER_CPU, left);
	}
	if (all_frames_arrived(w)) {
		account_suspect(a, LIMIT_HOST_SETTINGS, left);
		verdict_evidence(
			account_doubt(a),
			"yet the receiver's adapter counted every frame");
		return account_suspect(a, LIMIT_CORRUPTION, left);
	}
	if (undercounts(&w->receiver->port))
		account_suspect(a, LIMIT_RECEIVER_CPU, left);
	account_suspect(a, LIMIT_SLOWER_HOP, left);
	return account_suspect(a, LIMIT_LOSS, left);
}

static void blame_loss(struct transfer *w, double cost)
{
	const struct socket_stats *s = w->out;
	const struct tcp_side *far = w->receiver;
	enum limit limit = find_dropper(w);
	struct verdict *v = limit == LIMIT_NONE ?
				    suspect_droppers(w) :
				    account_claim(&w->account, limit, cost);

	verdict_evidence(
		v,
		"%s of %s segments were resent (%s); the congestion window averaged %s, and the flow stood still for %s of the time",
		COUNT(s->retransmits), COUNT(s->data_segments_out),
		fmt_percent(100 * ratio(s->retransmits, s->data_segments_out)).s,
		COUNT(s->cwnd_segments), PERCENT(s->stalled_percent));
	switch (limit) {
	case LIMIT_HOST_SETTINGS:
		verdict_evidence(
			v,
			"tc dropped %s packets as they came in at the receiver",
			COUNT(far->port.qdiscs.filtered));
		verdict_advice(v, FOR_ANY, FILTER_ADVICE, ON(host_of(w, far)),
			       dev_of(far).s);
		break;
	case LIMIT_CORRUPTION:
		verdict_evidence(v, "the receiver counted %s bad checksums",
				 COUNT(far->stack.checksum_errors));
		verdict_advice(v, FOR_ANY, CORRUPTION_ADVICE);
		break;
	case LIMIT_SLOWER_HOP:
		verdict_evidence(
			v, "raw frames are lost only above %s of the line",
			PERCENT(w->raw->arrived_percent));
		verdict_advice(v, FOR_ANY, SLOWER_HOP_ADVICE);
		break;
	default:
		verdict_advice(v, FOR_TCP,
			       "see whether the loss depends on the rate: %s",
			       compare_command(w).s);
		verdict_advice(v, FOR_SOCKETS | FOR_COMPARE,
			       "look for errors and drops along the path");
	}
}

static bool has_data_and_window(const struct transfer *w)
{
	return !has_transactions(w->tcp->pattern) &&
	       or_zero(w->out->rwnd_limited_percent) +
			       or_zero(w->out->app_limited_percent) <
		       MOSTLY_PERCENT;
}

bool is_congestion_limited(const struct transfer *w)
{
	return has_data_and_window(w) && !queue_is_here(w);
}

bool is_reordered(const struct transfer *w)
{
	return w->out->reorderings + w->out->needless_retransmits >
		       lost_segments(w) &&
	       w->out->reorderings > 0;
}

static void blame_reordering(struct transfer *w, double cost, bool sure)
{
	struct verdict *v = (sure ? account_claim : account_suspect)(
		&w->account, LIMIT_REORDERING, cost);

	verdict_evidence(
		v,
		"segments overtook one another %s times, and %s of the %s that were resent had not been lost",
		COUNT(w->out->reorderings),
		COUNT(MIN(w->out->needless_retransmits, w->out->retransmits)),
		COUNT(w->out->retransmits));
	verdict_advice(
		v, FOR_ANY,
		"look for a bond or a route that spreads one flow over several links");
}

/* The share of the ceiling spent on retransmissions, and on data still held out of order. */
static double wasted_percent(const struct transfer *w)
{
	const struct socket_stats *s = w->out;
	double sent = 100 * 8 * s->transmitted_bytes / w->sender->seconds /
		      w->ceiling_bps;
	double resent = sent * ratio(lost_segments(w), s->data_segments_out);
	double waiting = sent * ratio(w->in->out_of_order_segments,
				      s->data_segments_out);

	return or_zero(fmax(resent, fmin(sent - delivered(w),
					 resent + or_zero(waiting))));
}

/* Whether raw frames reached line rate, apart from random loss. */
static bool raw_frames_clear_the_way(const struct transfer *w)
{
	const struct verdict *raw = &w->raw->verdict;

	return raw->delivered_percent + verdict_share(raw, LIMIT_LOSS) >=
		       AT_CEILING_PERCENT &&
	       (!test_is_duplex(w->tcp) || verdict_share(raw, LIMIT_LOSS) > 0);
}

/*
 * Charges loss with the time stalled, the bandwidth of the retransmissions, and a congestion
 * window too small for the idle path.
 */
void claim_resends(struct transfer *w)
{
	double lost = lost_segments(w), left = account_left(&w->account);
	double cost = stalled_percent(w) +
		      (known(delivered(w)) ? wasted_percent(w) : 0);

	if (has_data_and_window(w) && raw_frames_clear_the_way(w))
		cost = fmax(cost, left);
	else if (is_congestion_limited(w) && window_is_tightest(w))
		cost += known(delivered(w)) ? window_cost(w) : left;
	/* A window that loss keeps small may be why the port stood idle. */
	if (lost > 0 && !is_reordered(w) && is_congestion_limited(w))
		account_suspect(&w->account,
				find_dropper(w) == LIMIT_NONE ? LIMIT_LOSS :
								find_dropper(w),
				fmin(left,
				     100 - or_zero(w->out->queued_percent)));
	/* So short a queue may be only sent frames that await their completion interrupt. */
	if (lost > 0 && !is_reordered(w) && queue_is_here(w) &&
	    w->out->rtt_ns - w->out->rtt_min_ns < HOP_QUEUE_NS &&
	    w->out->in_flight_segments >=
		    TIGHTEST_SHARE * w->out->cwnd_segments &&
	    find_dropper(w) != LIMIT_NONE)
		account_suspect(&w->account, find_dropper(w), left);
	if (is_reordered(w))
		blame_reordering(w, is_congestion_limited(w) ? left : cost,
				 !is_congestion_limited(w) ||
					 raw_frames_clear_the_way(w) ||
					 w->out->needless_retransmits > 0 ||
					 window_is_tightest(w));
	else if ((lost > 0 ||
		  (!w->out->retransmits && stalled_percent(w) > 0)) &&
		 cost > 0)
		blame_loss(w, cost);
}

/* Charges latency with the time that transactions spend waiting for their round trips. */
void claim_latency(struct transfer *w)
{
	const struct tcp_result *tcp = w->tcp;
	double largest =
		(double)MAX(tcp->settings.size[NEAR], tcp->settings.size[FAR]);
	double in_flight = w->flows * (double)MAX(tcp->settings.burst, 1);
	/* With so little in flight nothing queues, so the median is the idle round trip. */
	bool small = !(largest * in_flight > 2 * w->out->mss_bytes);
	double idle = small ? tcp->latency_ns.p50 : w->out->rtt_min_ns;
	double wire = or_zero(
		8e9 *
		(double)(tcp->settings.size[NEAR] + tcp->settings.size[FAR]) /
		w->ceiling_bps);
	double most = in_flight * NSEC_PER_SEC /
		      (idle + (small ? 0 : wire + MODERATION_NS));
	double share = tcp->transactions_per_second / most;
	double cost = known(delivered(w)) ? 100 - delivered(w) / share :
					    100 * fmin(share, 1);
	struct verdict *v;

	if (small && !known(cost))
		cost = account_left(&w->account);
	if (!(cost > 0))
		return;
	v = account_claim(&w->account, LIMIT_LATENCY, cost);
	verdict_evidence(
		v,
		"each flow waits for its answers: %s transactions a second, at a median of %s",
		COUNT(tcp->transactions_per_second), NS(tcp->latency_ns.p50));
	verdict_advice(v, FOR_TCP, "keep more in flight with --flows%s",
		       tcp->pattern == PATTERN_RR ? " or --burst" : "");
	verdict_advice(
		v, FOR_ANY,
		"on a short path, see the interrupt moderation: wirerate inspect %s",
		dev_of(&tcp->side[NEAR]).s);
}
