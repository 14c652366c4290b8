// SPDX-License-Identifier: GPL-2.0
/*
 * What a TCP flow met between its hosts. A flow that is held by a rate builds a queue in front of
 * its bottleneck, and one that is held by a window builds none. So the place of the queue shows
 * the place of the limit.
 */
#include "judge/diagnosis/diagnosis.h"

/* Linux's minimum retransmission timeout. It doubles when a retransmission is lost too. */
#define TIMEOUT_NS 200e6
/* Linux charges a socket this much for a queued ACK. */
#define ACK_BYTES 2

/* The ratio of the RTT under load to that of the idle path; at least 1. */
static double stretch(const struct subject *w)
{
	/* An ACK waits for all that it covers: two segments, or a burst that was joined. */
	double covered =
		fmax(w->out->data_segments_out / (w->out->segments_in + 1), 2);
	double wait = covered * 8e9 * w->out->mss_bytes / w->ceiling_bps;

	return fmax(w->out->rtt_ns /
			    (w->out->rtt_min_ns + th.loaded_ns + or_zero(wait)),
		    1);
}

/* The share of time spent waiting for a timeout, capped by what the retransmissions explain. */
static double stalled_percent(const struct subject *w)
{
	double most = 100 * or_zero(w->out->retransmits + 1) * 2 *
		      (TIMEOUT_NS + w->out->rtt_ns) / w->out->observed_ns;

	/* A window of one segment shows an earlier timeout, whose retry may be still to come. */
	return w->out->retransmits > 0 || w->out->cwnd_segments < 2 ?
		       or_zero(fmin(or_zero(w->out->stalled_percent), most)) :
		       0;
}

/* The share of the ceiling that arrived while the flow was not @stopped. */
static double while_moving(const struct subject *w, double stopped)
{
	return w->percent / fmax(1 - stopped / 100, 0.01);
}

/* The share of the data in flight that has yet to leave the sender. */
static double queued_share(const struct subject *w)
{
	return w->out->queued_bytes /
	       (w->out->in_flight_segments * w->out->mss_bytes);
}

/* What its window would still miss on an idle path, if that is most of the shortfall; or NAN. */
static double window_cost(const struct subject *w)
{
	double rate = while_moving(w, stalled_percent(w));
	double cost = known(rate) ? 100 - rate * stretch(w) : 100;
	double share = dry_percent(w) >= th.mostly_percent ? th.bursty_share :
							     th.tight_share;

	return stretch(w) < th.queue_stretch && !(cost < share * (100 - rate)) ?
		       cost :
		       NAN;
}

/* The rate of a flow that stalls says little of its window, so this goes by its size. */
static double window_cost_at_most(const struct subject *w)
{
	double bytes = w->signs.send_buffer_full.yes ?
			       w->out->sndbuf_bytes :
			       w->out->peer_window_bytes;

	return 100 - 100 * th.tight_share * w->flows * bytes * 8e9 /
			     w->out->rtt_min_ns / w->ceiling_bps;
}

/*
 * Packets wait for the sender's port nearly always: most of those in flight, or all
 * that TCP Small Queues allows.
 */
bool queue_is_here(const struct subject *w)
{
	const struct socket_stats *s = w->out;

	return s->queued_percent >=
		       th.clearly_lower_share * (100 - stalled_percent(w)) &&
	       stalled_percent(w) < th.mostly_percent &&
	       (queued_share(w) >= th.most_share ||
		s->in_flight_segments < th.tight_share * s->cwnd_segments);
}

static bool has_data_and_window(const struct subject *w)
{
	return !has_transactions(w->tcp->pattern) &&
	       or_zero(w->out->rwnd_limited_percent) +
			       or_zero(w->out->app_limited_percent) <
		       th.mostly_percent;
}

static bool is_congestion_limited(const struct subject *w)
{
	return has_data_and_window(w) && !queue_is_here(w);
}

/* Segments lost beyond the sender: retransmissions, less spurious ones and its qdisc's drops. */
static double lost_segments(const struct subject *w)
{
	/* A qdisc counts a burst of up to 64 KiB as one packet. */
	double own = w->sender->port.qdiscs.drops * 65536 / w->out->mss_bytes;

	return fmax(w->out->retransmits -
			    or_zero(w->out->needless_retransmits) -
			    or_zero(own),
		    0);
}

static bool is_reordered(const struct subject *w)
{
	return w->out->reorderings > 0 &&
	       w->out->reorderings + w->out->needless_retransmits >
		       lost_segments(w);
}

/* The share of the ceiling spent on retransmissions, and on data still held out of order. */
static double wasted_percent(const struct subject *w)
{
	const struct socket_stats *s = w->out;
	double sent = 100 * 8 * s->transmitted_bytes / w->sender->seconds /
		      w->ceiling_bps;
	double resent = sent * ratio(lost_segments(w), s->data_segments_out);
	double waiting = sent * ratio(w->in->out_of_order_segments,
				      s->data_segments_out);

	return or_zero(fmax(resent, fmin(sent - w->percent,
					 resent + or_zero(waiting))));
}

/* The share of the line that @end's port counted beyond our own segments. */
double foreign_percent(const struct subject *w, const struct tcp_side *end)
{
	const struct counters *c = &end->port.counters;
	/* The two ends do not read their counters at one time. */
	double ours = fmax(w->out->segments_out,
			   end == w->sender ? 0 : w->in->segments_in);
	double headers =
		HEADER_AND_FCS +
		wire_tcp_headers(&(struct wire_tcp){
			.ipv6 = w->tcp->ip_version == 6, .timestamps = true });
	double frames = (end == w->sender ? c->tx_frames : c->rx_frames) - ours;
	double bytes = (end == w->sender ? c->tx_bytes : c->rx_bytes) -
		       w->out->transmitted_bytes - ours * headers;

	/* An end that was kept from its CPU read its port and its sockets far apart. */
	if (!(frames > 0 && bytes > 0) ||
	    most_waiting(end)->waiting_percent >= th.often_percent)
		return 0;
	return 100 * wire_bits(frames, bytes) / w->sender->seconds /
	       w->tcp->link_bps;
}

static void find_foreign(struct subject *w)
{
	double percent = fmax(foreign_percent(w, w->sender),
			      foreign_percent(w, w->receiver));
	/* One window of our data may fall outside the measured time. */
	double own = 100 * 8 * w->flows * w->out->in_flight_segments *
		     w->out->mss_bytes / w->sender->seconds / w->tcp->link_bps;

	if (!(percent >= th.trace_percent + own) || isnan(w->percent))
		return;
	w->signs.foreign_percent = fmin(percent, w->cost);
	w->signs.crowded = (struct maybe){
		percent < th.most_share * w->cost || queue_is_here(w) ||
		percent + w->percent >= 100 * th.clearly_lower_share
	};
}

static struct maybe is_shaped(const struct subject *w)
{
	const struct tcp_port *port = &w->sender->port;
	/* tc counts the Ethernet header, and not what else a frame takes. */
	double used = 8 * port->counters.tx_bytes / w->sender->seconds /
		      port->qdiscs.shaper_bps;

	return port->qdiscs.throttled > 0 ?
		       reaches(used, th.tight_share, th.tight_share) :
		       NO;
}

/* With so little in flight nothing queues, and the line's rate is beside the point. */
bool is_exchange(const struct subject *w)
{
	const struct tcp_test *t = &w->tcp->settings;

	return has_transactions(w->tcp->pattern) && t->size[NEAR] &&
	       !((double)(MAX(t->size[NEAR], t->size[FAR]) * MAX(t->burst, 1)) *
			 w->flows >
		 2 * w->out->mss_bytes);
}

/* The time that transactions spend waiting for their round trips. */
static double waiting_percent(const struct subject *w)
{
	const struct tcp_test *t = &w->tcp->settings;
	double wire =
		8e9 * (double)(t->size[NEAR] + t->size[FAR]) / w->ceiling_bps;
	double idle = is_exchange(w) ?
			      w->tcp->latency_ns.p50 :
			      w->out->rtt_min_ns + or_zero(wire) + th.loaded_ns;
	double share = w->tcp->transactions_per_second * idle / NSEC_PER_SEC /
		       w->flows / (double)MAX(t->burst, 1);

	return known(w->percent) ? 100 - w->percent / share :
				   100 * lower(share, 1);
}

/* Whether the receiving port counted nearly all that was sent. Known only if both are local. */
static bool all_frames_arrived(const struct subject *w)
{
	enum side from = w->sender == &w->tcp->side[FAR];
	const struct counters *port = w->tcp->cable.side;
	double missing = port[from].tx_frames - port[!from].rx_frames;

	return missing >= 0 && missing < th.cause_share * lost_segments(w) &&
	       port[!from].rx_overruns == 0;
}

static double most_interrupts(const struct tcp_side *end)
{
	double percent = 0;

	for_each(core, end->load.cores)
		percent = fmax(percent, interrupt_percent(core));
	return percent;
}

/* A core that is this busy on average may be full for part of the time. */
static bool receiver_is_busy(const struct subject *w)
{
	return most_interrupts(w->receiver) >= th.mostly_percent;
}

/* Segments that no counter saw. In compare, the raw frames have told which kind of loss it is. */
static void book_vanished(struct subject *w, double cost)
{
	const struct counters *far = w->to.counters;
	const struct verdict *raw = &w->raw->verdict;
	double some =
		fmax(th.cause_share * lost_segments(w) - th.few_events, 0);
	struct signs *g = &w->signs;

	g->vanished_percent = cost;
	g->excess_percent = cost;
	if (verdict_share(raw, LIMIT_LOSS) >
	    or_zero(100 * ratio(some, w->out->data_segments_out)))
		g->follows_rate = NO;
	else if (verdict_share(raw, LIMIT_SLOWER_HOP) > 0)
		g->follows_rate = maybe(true);
	g->drops_hidden = perhaps(!w->raw->ports.n && isnan(far->rx_overruns) &&
				  known(far->rx_missed));
}

/* Books what the lost segments cost, by the counter that saw them. */
static void book_loss(struct subject *w, double cost)
{
	const struct signs *raw = &w->raw->verdict.signs;
	double some = th.cause_share * lost_segments(w);
	bool overran = w->to.counters->rx_overruns > some;
	/* tc counts the segments that GRO has joined as one packet. */
	double joined = fmax(
		w->out->data_segments_out / w->receiver->port.qdiscs.frames, 1);
	struct signs *g = &w->signs;

	if (joined * w->receiver->port.qdiscs.filtered > some) {
		g->filtered_percent = cost;
	} else if (w->receiver->stack.checksum_errors > some) {
		g->corrupt_percent = cost;
	} else if (w->to.counters->rx_crc_errors > some) {
		g->bad_crc_percent = cost;
	} else if (raw->vanished_percent > 0 && !raw->receiver_full.yes) {
		book_vanished(w, cost);
	} else if (all_frames_arrived(w)) {
		*(raw->corrupt_percent > 0 ? &g->corrupt_percent :
					     &g->mislaid_percent) = cost;
	} else {
		/* An idle receiver's few overruns may have been of other frames. */
		if (!overran || !receiver_is_busy(w))
			book_vanished(w, cost);
		if (overran &&
		    (lost_segments(w) >= th.matching_frames ||
		     most_interrupts(w->receiver) >= th.irq_half_percent)) {
			g->held_percent = fmax(cost, g->loss_most_percent);
			g->receiver_behind = maybe(true);
		}
	}
}

/* Whether raw frames reached line rate, apart from random loss, or a hop that drops ours too. */
static bool raw_frames_pass(const struct subject *w)
{
	const struct verdict *raw = &w->raw->verdict;
	double loss = verdict_share(raw, LIMIT_LOSS);

	if (raw->signs.vanished_percent > 0 &&
	    lost_segments(w) >= th.matching_frames)
		loss += verdict_share(raw, LIMIT_SLOWER_HOP);
	return raw->delivered_percent + loss >= th.at_ceiling_percent &&
	       (w->tcp->pattern != PATTERN_DUPLEX || loss > 0);
}

/*
 * Loss costs the time stalled, the wire that resends took, and a congestion window that is too
 * small for the idle path. Returns what it surely takes of the @gap.
 */
static double find_resends(struct subject *w, double gap)
{
	double cost = stalled_percent(w) +
		      (known(w->percent) ? wasted_percent(w) : 0);
	bool limited = is_congestion_limited(w);
	struct signs *g = &w->signs;

	if (has_data_and_window(w) && raw_frames_pass(w))
		cost = fmax(cost, gap);
	else if (limited && gap > 0)
		cost += or_zero(window_cost(w));
	if (is_reordered(w)) {
		g->reordered_percent = limited ? gap : cost;
		g->reordering_costs =
			(struct maybe){ !limited || raw_frames_pass(w) ||
					w->out->needless_retransmits > 0 ||
					known(window_cost(w)) };
		return g->reordering_costs.yes ? g->reordered_percent : 0;
	}
	/* A timeout for data that had arrived shows that the ACKs were lost. */
	if (!lost_segments(w) &&
	    !(stalled_percent(w) &&
	      w->out->retransmits == or_zero(w->out->needless_retransmits)))
		return 0;
	/*
	 * A small window may be why the port stood idle, and a short queue only frames
	 * that have left.
	 */
	if (limited)
		g->loss_most_percent =
			fmin(gap, 100 - or_zero(w->out->queued_percent));
	else if (queue_is_here(w) &&
		 w->out->rtt_ns - w->out->rtt_min_ns < th.hop_queue_ns &&
		 w->out->in_flight_segments >=
			 th.tight_share * w->out->cwnd_segments)
		g->loss_most_percent = gap;
	book_loss(w, fmax(cost, 0.01));
	return cost;
}

/*
 * The wire is full of resends that the sender's own qdisc caused; or ACKs wait behind the other
 * way's data. A way that gets under half may have another limit, unless raw frames rule that out.
 */
static bool wire_is_full(const struct subject *w)
{
	const struct counters *got = w->to.counters;
	bool alone = !w->raw->ports.n && w->percent >= th.mostly_percent &&
		     !queue_is_here(w) && !receiver_is_busy(w);

	if (lost_segments(w) > 0)
		return false;
	if (w->sender->port.qdiscs.drops > 0 &&
	    100 * wire_bits(got->rx_frames, got->rx_bytes) >=
		    th.at_ceiling_percent * w->tcp->link_bps *
			    w->receiver->seconds)
		return true;
	return w->tcp->pattern == PATTERN_DUPLEX &&
	       (alone || w->raw->verdict.limit == LIMIT_LINK) &&
	       fmax(w->tcp->ceiling_percent, w->tcp->reverse_ceiling_percent) >=
		       th.at_ceiling_percent;
}

/* It is unsure if the queue could be in the receiver's rings or socket, or on the way back. */
static struct maybe queue_is_beyond(const struct subject *w, bool kept)
{
	const struct socket_stats *s = w->out;
	double beyond = 1 - queued_share(w);

	if (lost_segments(w) > 0 && stretch(w) < th.some_stretch)
		return NO;
	return (struct maybe){ beyond * stretch(w) >= th.queue_stretch &&
			       beyond * s->rtt_ns - s->rtt_min_ns >
				       th.hop_queue_ns &&
			       !is_reordered(w) &&
			       w->tcp->pattern != PATTERN_DUPLEX &&
			       w->to.counters->tx_pause == 0 &&
			       stalled_percent(w) < th.often_percent && !kept };
}

static void suspect_port(struct subject *w, const struct tcp_side *end)
{
	w->signs.held_percent = w->signs.gap_most_percent;
	w->signs.paused = perhaps(!end->port.ignores_pause.yes &&
				  end->port.counters.rx_pause != 0);
	w->acks_wait = end == w->receiver;
}

/* Packets also seem to wait for a port while other work holds up their completions. */
static bool completions_wait(const struct subject *w)
{
	return w->raw->verdict.signs.sender_waited_percent >=
		       w->signs.gap_percent ||
	       (most_waiting(w->sender)->waiting_percent >= th.often_percent &&
		most_interrupts(w->sender) >= th.irq_half_percent);
}

static void find_queue(struct subject *w)
{
	const struct tcp_thread *reader = most_waiting(w->receiver);
	bool kept = reader->waiting_percent >= th.often_percent;
	bool raw_is_faster = th.tight_share * w->raw->arrived_percent >
			     w->percent;
	struct signs *g = &w->signs;

	if (wire_is_full(w)) {
		g->wire_full = maybe(true);
	} else if (queue_is_here(w)) {
		/* The port may have slowed since, as from heat. Its bus has not. */
		suspect_port(w, w->sender);
		g->fixed_in_bytes = perhaps(!raw_is_faster);
		if (completions_wait(w))
			g->sender_core_full = UNSURE;
	} else if (receiver_is_busy(w)) {
		g->receiver_core_full = (struct maybe){
			w->raw->verdict.limit == LIMIT_RECEIVER_CPU ||
			reader->waiting_percent + reader->running_percent >=
				th.full_core_percent
		};
		g->queue_beyond =
			perhaps(!w->raw->ports.n && !g->receiver_core_full.yes);
	} else if (w->in->queued_bytes >= th.queued_acks * ACK_BYTES &&
		   stretch(w) >= th.some_stretch &&
		   w->tcp->pattern != PATTERN_DUPLEX) {
		suspect_port(w, w->receiver);
	} else if (raw_is_faster) {
		/* All that lies above raw frames is the hosts' work. */
		g->sender_core_full = perhaps(!kept);
		g->receiver_core_full = (struct maybe){ kept };
	} else if (has_transactions(w->tcp->pattern) ||
		   !known(w->out->queued_percent)) {
		/* No queue can be located: transactions alternate, and iperf3 reports none. */
		suspect_port(w, w->sender);
		g->queue_beyond = UNSURE;
	} else if (is_congestion_limited(w) || g->receive_window_full.yes) {
		g->queue_beyond = queue_is_beyond(w, kept);
		if (kept)
			g->receiver_core_full = UNSURE;
		if (!g->queue_beyond.yes && queued_share(w) >= th.minor_share &&
		    w->out->queued_percent >= th.mostly_percent)
			suspect_port(w, w->sender);
		else if (!g->queue_beyond.no && !g->queue_beyond.yes &&
			 !lost_segments(w) && w->to.counters->tx_pause != 0)
			suspect_port(w, w->receiver);
	}
}

/* With no loss and no queue, a congestion window on a long path is still growing. */
static bool is_rising(const struct subject *w)
{
	return is_congestion_limited(w) && w->out->retransmits == 0 &&
	       w->out->reorderings == 0 && !w->out->ecn.yes &&
	       w->out->rtt_min_ns > th.hop_queue_ns &&
	       stretch(w) < th.some_stretch &&
	       w->signs.gap_percent > th.most_share * w->cost;
}

/* Raw frames that stop at about the same rate put the limit below the TCP stack. */
static bool meets_raw_limit(const struct subject *w)
{
	const struct verdict *raw = &w->raw->verdict;
	double percent = fmin(raw->delivered_percent, w->raw->arrived_percent);

	return limit_weight(raw->limit) && !limit_is_cpu(raw->limit) &&
	       raw->limit != LIMIT_CORRUPTION &&
	       likeness(w->percent, percent) >= th.tight_share &&
	       fmin(100 - percent, w->signs.gap_percent) >
		       th.most_share * w->cost;
}

static void take(struct signs *g, double cost)
{
	g->gap_percent = fmax(g->gap_percent - or_zero(cost), 0);
	g->gap_most_percent = fmax(g->gap_most_percent - or_zero(cost), 0);
}

/* The gap is what the causes that can be measured leave, and its place says whose it is. */
void find_flow_signs(struct subject *w)
{
	const struct socket_stats *s = w->out;
	struct signs *g = &w->signs;
	double stopped, stalled = stalled_percent(w);
	bool settled;

	if (w->sender->port.link_changed || w->receiver->port.link_changed) {
		g->cut_percent = w->cost;
		return;
	}
	/* The handshake passed, and no full segment has, nor a raw frame of that size. */
	g->size_matters = maybe(!(w->bps > 0) && s->stalled_percent > 0 &&
				!(w->raw->arrived_percent > 0) &&
				s->ever_acked_bytes < s->mss_bytes &&
				s->sndbuf_used_bytes > s->mss_bytes);
	if (g->size_matters.yes) {
		g->oversize_percent = 100;
		return;
	}
	settled = find_host_signs(w);
	g->half_duplex = maybe(is_half_duplex(w->tcp));
	g->shaped = settled ? NO : is_shaped(w);
	settled |= g->shaped.yes || g->half_duplex.yes;
	g->wire_full = perhaps(isnan(w->percent) && !is_exchange(w) &&
			       !settled && known(s->rwnd_limited_percent));
	g->queue_beyond = NO;
	g->receiver_behind = NO;
	g->paused = NO;

	stopped = or_zero(g->sender_stopped_percent + g->sender_waited_percent +
			  g->receiver_stopped_percent +
			  g->receiver_waited_percent) +
		  or_zero(g->unread_percent) + or_zero(g->unwritten_percent);
	g->gap_percent = fmax(w->cost - stopped, g->half_duplex.yes);
	g->gap_most_percent = fmax(100 - while_moving(w, stopped + stalled), 0);
	if (g->receive_window_full.yes || g->send_buffer_full.yes) {
		/* Where raw frames fill the link, no queue hides behind the window. */
		g->window_is_tight =
			(struct maybe){ known(window_cost(w)) ||
					(w->raw->verdict.limit == LIMIT_LINK &&
					 !w->out->retransmits &&
					 !w->out->reorderings && !settled) };
		g->window_percent = known(window_cost(w)) ? window_cost(w) :
							    g->gap_percent;
		if (stalled > 0)
			g->window_percent =
				fmin(g->window_percent, window_cost_at_most(w));
		take(g, g->window_is_tight.yes * fmax(g->window_percent, 0));
	}
	g->meets_raw_limit = maybe(!settled && meets_raw_limit(w));
	if (g->meets_raw_limit.yes)
		return;
	if (!g->throttled.yes && !w->core)
		find_foreign(w);
	if (g->crowded.yes)
		take(g, g->foreign_percent);
	if (stalled > 0 ||
	    (!settled && g->gap_percent > th.most_share * w->cost)) {
		double cost = find_resends(w, settled ? 0 : g->gap_percent);

		/* The time stalled has left the most already. */
		g->gap_most_percent += fmin(stalled, cost);
		take(g, cost);
	}
	if (has_transactions(w->tcp->pattern)) {
		g->waiting_percent = lower(waiting_percent(w), 100 - stopped);
		take(g, settled ? 0 : fmax(g->waiting_percent, 0));
	}
	g->rising = maybe(!settled && is_rising(w));
	if (!settled && !g->rising.yes && known(w->percent) &&
	    known(s->rwnd_limited_percent) && g->gap_percent > 0)
		find_queue(w);
	g->receiver_full = both(g->receiver_behind, g->receiver_busy);
}
