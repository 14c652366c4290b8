// SPDX-License-Identifier: GPL-2.0
#include "cli/format.h"
#include "judge/wire.h"
#include "tcp/summary.h"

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

/* With no word from the receiver, its ACKs are its count. */
static bool by_acks(json_object *ends[2], enum side sender)
{
	return isnan(res_num(ends[!sender], "seconds"));
}

/* The kernel counts a SYN as a byte, and crr has one for every request. */
static double acknowledged(const struct tcp_test *test, json_object *sender)
{
	if (test->pattern == PATTERN_CRR)
		return res_num(sender, "socket.transmitted_bytes") -
		       res_num(sender, "socket.resent_bytes");
	return res_num(sender, "socket.fresh_acked_bytes");
}

/*
 * What the receiving program read, but no more than arrived meanwhile: the rest
 * took the link's time before the span. The sockets of crr cannot tell, being
 * read only as they close.
 */
static double received(const struct tcp_test *test, json_object *sender,
		       json_object *receiver)
{
	double arrived = res_num(receiver, "socket.fresh_arrived_bytes");
	double read = res_num(receiver, "received_bytes");
	double stale = res_num(sender, "socket.acked_bytes") -
		       res_num(sender, "socket.fresh_acked_bytes");

	if (test->pattern == PATTERN_CRR || isnan(read))
		return read;
	/* With that socket out of view, the sender knows of its holes. */
	if (isnan(arrived))
		return read - fmin(fmax(stale, 0), read);
	return fmin(read, arrived);
}

/* @parts are the two @ends' figures for one flow, or for all. */
static void set_rates(json_object *o, const struct tcp_test *test,
		      json_object *ends[2], json_object *parts[2])
{
	double bytes[2] = { NAN, NAN }, bps[2] = { NAN, NAN }, resent = NAN;
	double transactions = NAN;

	for (int s = NEAR; s <= FAR; s++) {
		double n = res_num(parts[s], "socket.retransmits");
		bool acks = by_acks(ends, s);

		if (!test_sends(test, s))
			continue;
		bytes[s] = acks ? acknowledged(test, parts[s]) :
				  received(test, parts[s], parts[!s]);
		bps[s] = ratio(8 * bytes[s],
			       res_num(ends[acks ? s : !s], "seconds"));
		if (!isnan(n))
			resent = isnan(resent) ? n : resent + n;
	}
	if (test_has_transactions(test))
		transactions = res_num(parts[NEAR], "transactions");
	res_set_num(o, "goodput_bps", bps[main_sender(test)]);
	res_set_num(o, "reverse_goodput_bps", bps[FAR]);
	res_set_num(o, "bytes", bytes[main_sender(test)]);
	res_set_num(o, "reverse_bytes", bytes[FAR]);
	res_set_num(o, "transactions", transactions);
	res_set_num(o, "transactions_per_second",
		    ratio(transactions, res_num(ends[NEAR], "seconds")));
	res_set_num(o, "retransmits", resent);
}

static void move(json_object *to, json_object *from, const char *key)
{
	res_set(to, key, json_object_get(res_get(from, key)));
	json_object_object_del(from, key);
}

void tcp_summarize(json_object *o, const struct tcp_test *test,
		   json_object *ends[2])
{
	json_object *flows, *near;

	res_set_num(o, "seconds", res_num(ends[NEAR], "seconds"));
	set_rates(o, test, ends, ends);
	res_set_str(o, "counted_by",
		    by_acks(ends, main_sender(test)) ? "acks" : "receiver");
	move(o, ends[NEAR], "latency_ns");
	for (int s = NEAR; s <= FAR; s++)
		res_set(o, side_names[s], ends[s]);

	flows = res_array(o, "flows");
	res_for_each(near, ends[NEAR], "flows") {
		json_object *parts[] = { near,
					 res_at(ends[FAR], "flows", near_i) };
		json_object *flow = res_object(flows, NULL);

		set_rates(flow, test, ends, parts);
		for (int s = NEAR; s <= FAR; s++)
			res_set(flow, side_names[s], json_object_get(parts[s]));
	}
	for (int s = NEAR; s <= FAR; s++)
		if (ends[s])
			json_object_object_del(ends[s], "flows");
}

static double ceiling(json_object *tcp, const struct tcp_test *test,
		      enum side sender)
{
	json_object *own = res_get(res_get(tcp, side_names[sender]), "socket");
	/* iperf3 tells nothing of its socket, but both share MSS and options. */
	bool known = res_get(own, "mss_bytes");
	json_object *socket = known ? own : res_get(tcp, "near.socket");
	double acks = ratio(res_num(own, "acks_out"),
			    res_num(own, "data_segments_out"));
	struct wire_tcp wire = {
		.link_bps = res_num(tcp, "link_bps"),
		.mss = res_num(socket, "mss_bytes"),
		.acks_per_segment = acks > 0 ? acks : 0,
		.ipv6 = res_num(tcp, "ip_version") == 6,
		.timestamps = res_true(socket, "timestamps"),
		.vlan_tags = res_true(tcp, "near.port.vlan") ||
			     res_true(tcp, "far.port.vlan"),
	};

	/* Messages that queue behind one another may share a segment. */
	if (test_has_transactions(test) && test->burst == 1)
		wire.message_bytes = (double)test->size[sender];
	/* Its ACKs leave during the other's turn. */
	if (test_takes_turns(test))
		wire.acks_per_segment = 0;
	return test_sends(test, sender) ? wire_tcp_goodput_bps(&wire) : NAN;
}

/*
 * The share of a window by which @sender's data can outlast it: what had
 * crossed the wire as the window opened, and what came while the sockets were
 * being read on either side of it.
 */
static double edge_percent(json_object *tcp, const struct tcp_test *test,
			   enum side sender)
{
	json_object *ends[] = { res_get(tcp, "near"), res_get(tcp, "far") };
	json_object *counter = ends[by_acks(ends, sender) ? sender : !sender];
	double seconds = res_num(counter, "seconds");
	double observed = res_num(counter, "socket.observed_ns") /
			  NSEC_PER_SEC / (double)test->flows;
	double burst = 8 * EDGE_BYTES / res_num(tcp, "link_bps");
	double edge = fmax(burst, EDGE_SECONDS) + fmax(observed - seconds, 0);

	return 100 * ratio(edge, seconds);
}

/* A link that its window's edges put just over full is full. */
static void set_share(json_object *tcp, const char *key, double percent,
		      double edge)
{
	res_set_num(tcp, key,
		    percent > 100 && percent <= 100 + edge ? 100 : percent);
}

/* NetPIPE's figure: a message's size over half a round trip. */
static double ping_pong_bps(json_object *tcp, const struct tcp_test *test)
{
	if (test->pattern != PATTERN_RR || !test_takes_turns(test))
		return NAN;
	return ratio(8e9 * (double)(test->size[NEAR] + test->size[FAR]),
		     res_num(tcp, "latency_ns.mean"));
}

void tcp_set_ceilings(json_object *tcp, const struct tcp_test *test,
		      double link_bps)
{
	const double bps[] = { res_num(tcp, "goodput_bps"),
			       res_num(tcp, "reverse_goodput_bps") };
	const enum side senders[] = { main_sender(test), FAR };
	double most[2], percent[2], edge[2];

	res_set_num(tcp, "link_bps",
		    link_bps ?:
			       fmin(res_num(tcp, "near.port.link_bps"),
				    res_num(tcp, "far.port.link_bps")));
	for (int way = 0; way < 2; way++) {
		most[way] = ceiling(tcp, test, senders[way]);
		percent[way] = 100 * ratio(bps[way], most[way]);
		edge[way] = edge_percent(tcp, test, senders[way]);
	}
	res_set(tcp, "in_turn", NULL);
	/* Each way's share is time that the other could not have used. */
	if (test_takes_turns(test)) {
		json_object *both = res_object(tcp, "in_turn");

		percent[0] += percent[1];
		percent[1] = percent[0];
		edge[0] += edge[1];
		edge[1] = edge[0];
		res_set_num(both, "goodput_bps", bps[0] + bps[1]);
		res_set_num(both, "ceiling_bps",
			    100 * ratio(bps[0] + bps[1], percent[0]));
	}
	res_set_num(tcp, "ceiling_bps", most[0]);
	set_share(tcp, "ceiling_percent", percent[0], edge[0]);
	res_set_num(tcp, "reverse_ceiling_bps", most[1]);
	set_share(tcp, "reverse_ceiling_percent", percent[1], edge[1]);
	res_set_num(tcp, "ping_pong_bps", ping_pong_bps(tcp, test));
}

static void warn_of_buffer(json_object *result, const char *side,
			   const char *option, const char *sysctl)
{
	json_object *end = res_get(res_get(result, "tcp"), side);
	double granted = res_num(res_get(end, option), "granted_bytes");
	double asked = res_num(res_get(end, option), "asked_bytes");

	if (granted < asked)
		res_warn(result,
			 "--%s asked for %s, and the %s end granted %s; raise "
			 "the sysctl net.core.%s there",
			 option, fmt_bytes(asked).s, side, fmt_bytes(granted).s,
			 sysctl);
}

void tcp_warn(json_object *result)
{
	json_object *tcp = res_get(result, "tcp");

	for (int s = NEAR; s <= FAR; s++) {
		json_object *end = res_get(tcp, side_names[s]);

		warn_of_buffer(result, side_names[s], "sndbuf", "wmem_max");
		warn_of_buffer(result, side_names[s], "rcvbuf", "rmem_max");
		if (res_num(end, "zerocopy_copied_percent") > 50)
			res_warn(
				result,
				"despite --zerocopy the %s end's kernel copied "
				"most data, as it must on some paths",
				side_names[s]);
	}
	if (fmax(res_num(tcp, "ceiling_percent"),
		 res_num(tcp, "reverse_ceiling_percent")) >
	    OVER_CEILING_PERCENT)
		res_warn(result,
			 "goodput is above the ceiling, so the link's stated "
			 "speed of %s is not a real limit",
			 fmt_si(res_num(tcp, "link_bps"), "b/s").s);
}
