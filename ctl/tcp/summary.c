// SPDX-License-Identifier: GPL-2.0
/* Joins the figures of a test's two ends. It does no I/O. */
#include "base/format.h"
#include "base/wire.h"
#include "tcp/client.h"

/* Above this, the link's stated speed cannot be its true one. */
#define OVER_CEILING_PERCENT 101
/*
 * Data reaches a socket a little after it left the wire: it waits for an
 * interrupt or a busy CPU, and for the rest of a burst that an offload joins.
 */
#define EDGE_SECONDS 0.004
#define EDGE_BYTES 65536

static const char *const side_names[] = { "near", "far" };

/* The sender whose data goodput_bps counts. */
static enum side main_sender(const struct tcp_test *test)
{
	return test->pattern == PATTERN_REVERSE ? FAR : NEAR;
}

/* Whether to count by ACKs, because the receiver gave no count. */
static bool by_acks(const struct tcp_span *span, enum side sender)
{
	return isnan(span->side[!sender].seconds);
}

/* The kernel counts a SYN as a byte, and crr has one for every request. */
static double acknowledged(const struct tcp_test *test,
			   const struct socket_stats *sender)
{
	if (test->pattern == PATTERN_CRR)
		return sender->transmitted_bytes - sender->resent_bytes;
	return sender->fresh_acked_bytes;
}

/*
 * What the receiving program read, but no more than arrived meanwhile: the rest
 * took the link's time before the span. The sockets of crr cannot tell, being
 * read only as they close.
 */
static double received(const struct tcp_test *test,
		       const struct socket_stats *sender,
		       const struct tcp_traffic *receiver)
{
	double stale = sender->acked_bytes - sender->fresh_acked_bytes;
	double arrived = receiver->socket.fresh_arrived_bytes;
	double read = receiver->received_bytes;

	if (test->pattern == PATTERN_CRR || isnan(read))
		return read;
	/* With that socket out of view, the sender knows of its holes. */
	if (isnan(arrived))
		return read - fmin(fmax(stale, 0), read);
	return fmin(read, arrived);
}

/* @near and @far are the two ends' figures for one flow of @span, or for all. */
static void set_rates(struct tcp_rates *o, const struct tcp_test *test,
		      const struct tcp_span *span,
		      const struct tcp_traffic *near,
		      const struct tcp_traffic *far)
{
	double bytes[2] = { NAN, NAN }, bps[2] = { NAN, NAN };
	const struct tcp_traffic *part[] = { near, far };

	for (int s = NEAR; s <= FAR; s++) {
		const struct socket_stats *sender = &part[s]->socket;
		bool acks = by_acks(span, s);

		if (!test_sends(test, s))
			continue;
		bytes[s] = acks ? acknowledged(test, sender) :
				  received(test, sender, part[!s]);
		bps[s] = ratio(8 * bytes[s], span->side[acks ? s : !s].seconds);
		if (known(sender->retransmits))
			o->retransmits =
				or_zero(o->retransmits) + sender->retransmits;
	}
	o->goodput_bps = bps[main_sender(test)];
	o->reverse_goodput_bps = bps[FAR];
	o->bytes = bytes[main_sender(test)];
	o->reverse_bytes = bytes[FAR];
	if (has_transactions(test->pattern))
		o->transactions = near->transactions;
	o->transactions_per_second = ratio(o->transactions, span->seconds);
}

void tcp_summarize(struct tcp_span *span, const struct tcp_test *test)
{
	struct tcp_side *side = span->side;

	span->seconds = side[NEAR].seconds;
	set_rates(&span->rates, test, span, &side[NEAR].all, &side[FAR].all);
	set_text(&span->counted_by,
		 by_acks(span, main_sender(test)) ? "acks" : "receiver");
	for (size_t i = 0; i < side[NEAR].flows.n; i++) {
		struct tcp_flow *flow = array_add(&span->flows);

		for (int s = NEAR; s <= FAR; s++)
			flow->side[s] = *array_at(side[s].flows, i);
		set_rates(&flow->rates, test, span, &flow->side[NEAR],
			  &flow->side[FAR]);
	}
	for (int s = NEAR; s <= FAR; s++) {
		array_clear(&side[s].flows);
		side[s].load.of_test = side[s].cpus.n > 0;
	}
}

static double ceiling(const struct tcp_result *tcp, enum side sender)
{
	const struct tcp_test *test = &tcp->settings;
	const struct socket_stats *own = &tcp->side[sender].socket;
	/* iperf3 tells nothing of its socket, but both share MSS and options. */
	const struct socket_stats *s =
		known(own->mss_bytes) ? own : &tcp->side[NEAR].socket;
	struct wire_tcp wire = {
		.link_bps = tcp->link_bps,
		.mss = s->mss_bytes,
		.acks_per_segment =
			fmax(ratio(own->acks_out, own->data_segments_out), 0),
		.ipv6 = tcp->ip_version == 6,
		.timestamps = s->timestamps.yes,
		.vlan_tags = (tcp->side[NEAR].port.vlan ||
			      tcp->side[FAR].port.vlan) +
			     tcp->side[NEAR].port.added_tags,
	};

	/* Messages that queue behind one another may share a segment. */
	if (has_transactions(test->pattern) && test->burst == 1)
		wire.message_bytes = (double)test->size[sender];
	/* Its ACKs leave during the other's turn. */
	if (test_takes_turns(test))
		wire.acks_per_segment = 0;
	/* One wire carries both ways: the other's data, or else its ACKs. */
	else if (is_half_duplex(tcp) && test_sends(test, !sender))
		wire.link_bps /= 2;
	else if (is_half_duplex(tcp))
		wire.acks_per_segment = fmax(
			ratio(own->segments_in, own->data_segments_out), 0);
	return test_sends(test, sender) ? wire_tcp_goodput_bps(&wire) : NAN;
}

/*
 * The share of a window by which @sender's data can outlast it: what had
 * crossed the wire as the window opened, and what came while the sockets were
 * being read on either side of it.
 */
static double edge_percent(const struct tcp_result *tcp, enum side sender)
{
	const struct tcp_side *counter =
		&tcp->side[by_acks(&tcp->span, sender) ? sender : !sender];
	double observed = counter->socket.observed_ns / NSEC_PER_SEC /
			  (double)tcp->settings.flows;
	double burst = 8 * EDGE_BYTES / tcp->link_bps;
	double edge = fmax(burst, EDGE_SECONDS) +
		      fmax(observed - counter->seconds, 0);

	return 100 * ratio(edge, counter->seconds);
}

/* Shows a share that only timing error puts over 100% as 100%. */
static double capped(double percent, double edge)
{
	return percent > 100 && percent <= 100 + edge ? 100 : percent;
}

void tcp_set_ceilings(struct tcp_result *tcp, double link_bps)
{
	const struct tcp_test *test = &tcp->settings;
	const double bps[] = { tcp->goodput_bps, tcp->reverse_goodput_bps };
	const enum side senders[] = { main_sender(test), FAR };
	double most[2], percent[2], edge[2];

	tcp->link_bps = link_bps ?:
				   fmin(tcp->side[NEAR].port.link_bps,
					tcp->side[FAR].port.link_bps);
	for (int way = 0; way < 2; way++) {
		most[way] = ceiling(tcp, senders[way]);
		percent[way] = 100 * ratio(bps[way], most[way]);
		edge[way] = edge_percent(tcp, senders[way]);
	}
	/* Each way's share is time that the other could not have used. */
	if (test_takes_turns(test)) {
		percent[0] += percent[1];
		percent[1] = percent[0];
		edge[0] += edge[1];
		edge[1] = edge[0];
		tcp->in_turn.goodput_bps = bps[0] + bps[1];
		tcp->in_turn.ceiling_bps =
			100 * ratio(bps[0] + bps[1], percent[0]);
	}
	tcp->ceiling_bps = most[0];
	tcp->ceiling_percent = capped(percent[0], edge[0]);
	tcp->reverse_ceiling_bps = most[1];
	tcp->reverse_ceiling_percent = capped(percent[1], edge[1]);
	if (test->pattern == PATTERN_RR && test_takes_turns(test))
		tcp->ping_pong_bps = ratio(
			8e9 * (double)(test->size[NEAR] + test->size[FAR]),
			tcp->latency_ns.mean);
}

static void warn_of_buffer(struct line_array *warnings, enum side side,
			   const struct tcp_buffer *b, const char *option,
			   const char *sysctl)
{
	if (b->granted_bytes < b->asked_bytes)
		line_add(
			warnings,
			"--%s asked for %s, and the %s end granted %s; raise the sysctl net.core.%s there",
			option, BYTES(b->asked_bytes), side_names[side],
			BYTES(b->granted_bytes), sysctl);
}

void tcp_warn(const struct tcp_result *tcp, struct line_array *warnings)
{
	for (int s = NEAR; s <= FAR; s++) {
		const struct tcp_side *side = &tcp->side[s];

		warn_of_buffer(warnings, s, &side->sndbuf, "sndbuf",
			       "wmem_max");
		warn_of_buffer(warnings, s, &side->rcvbuf, "rcvbuf",
			       "rmem_max");
		if (side->zerocopy_copied_percent > 50)
			line_add(
				warnings,
				"despite --zerocopy the %s end's kernel copied most data, as it must on some paths",
				side_names[s]);
	}
	if (fmax(tcp->ceiling_percent, tcp->reverse_ceiling_percent) >
	    OVER_CEILING_PERCENT)
		line_add(
			warnings,
			"goodput is above the ceiling, so the link's stated speed of %s is not a real limit",
			BPS(tcp->link_bps));
}
