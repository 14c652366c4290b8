// SPDX-License-Identifier: GPL-2.0
/* Sets TCP beside raw frames: what stops both lies below the stack. */
#include "cli/format.h"
#include "judge/tcp.h"

/* TCP that gets this share of what raw frames got has met the same limit. */
#define SAME_LIMIT 0.85
/* More loss than this, at the full rate, may be a slower hop overflowing. */
#define OVERFLOW_PERCENT 10
#define WORTH_MORE_FLOWS 1.1

static enum limit limit_of(json_object *o)
{
	return verdict_limit(res_get(o, "verdict"));
}

static bool is_below_the_stack(enum limit limit)
{
	return limit == LIMIT_BUS || limit == LIMIT_ADAPTER ||
	       limit == LIMIT_PAUSE;
}

/* The share of the line that arrived, in the slower way. */
static void set_arrived(json_object *raw)
{
	double least = INFINITY;
	json_object *port;

	res_for_each(port, raw, "ports") {
		double percent = res_num(port, "tx.line_percent") *
				 (1 - res_num(port, "rx.lost_percent") / 100);

		if (isnan(percent) || percent < least)
			least = percent;
	}
	if (raw)
		res_set_num(raw, "arrived_percent", least);
}

static void judge_raw_runs(json_object *result)
{
	json_object *one = res_get(result, "raw"), *v;
	json_object *both = res_get(result, "raw_both_ways");
	json_object *port = res_at(one, "ports", 0);

	set_arrived(one);
	set_arrived(both);
	if (held_by_hardware(port))
		judge_hardware(one, res_get(result, "trials"),
			       res_num(port, "tx.size_bytes"));
	if (!held_by_hardware(both))
		return;
	if (is_below_the_stack(limit_of(one))) {
		verdict_copy(both, res_get(one, "verdict"));
	} else if (limit_of(one) == LIMIT_LINK) {
		v = verdict_set(both, LIMIT_BUS);
		verdict_evidence(
			v,
			"raw frames fill the link one way, but both ways stop at %s, with the queue full and CPU to spare",
			PERCENT(both, "arrived_percent"));
		verdict_advice(
			v,
			"check the slot's width and speed: wirerate inspect %s",
			word_of(port, "dev").s);
	}
}

static void add_raw_evidence(json_object *v, json_object *raw)
{
	enum limit limit = limit_of(raw);

	if (limit == LIMIT_LINK)
		verdict_evidence(
			v,
			"raw frames fill the link, so the adapter, the bus and the path can carry it");
	else if (limit == LIMIT_SENDER_CPU || limit == LIMIT_RECEIVER_CPU)
		verdict_evidence(
			v,
			"raw frames ran out of CPU at %s of the line, which says nothing against the adapter",
			PERCENT(raw, "arrived_percent"));
	else
		verdict_evidence(
			v,
			"raw frames reached %s of the line; their limit is %s",
			PERCENT(raw, "arrived_percent"), limit_name(limit));
}

/* Revises the verdict that @run got by itself, in the light of @raw. */
static void judge_run(json_object *run, json_object *raw)
{
	double tcp = res_num(run, "tcp.ceiling_percent"),
	       frames = res_num(raw, "arrived_percent");
	double lost = res_num(res_at(raw, "ports", 0), "rx.lost_percent");
	bool level = tcp >= SAME_LIMIT * frames && SAME_LIMIT * tcp <= frames;
	json_object *v = res_get(run, "verdict");

	if (!raw)
		return;
	if (limit_of(run) == LIMIT_LINK) {
		add_raw_evidence(v, raw);
		return;
	}
	if (level &&
	    (is_below_the_stack(limit_of(raw)) || held_by_hardware(raw))) {
		v = verdict_copy(run, res_get(raw, "verdict"));
	} else if (level && limit_of(raw) == LIMIT_LOSS &&
		   lost > OVERFLOW_PERCENT) {
		v = verdict_set(run, LIMIT_LINK);
		verdict_evidence(
			v,
			"the path delivers %s of the line and drops the rest, as a slower hop does",
			fmt_percent(frames).s);
		verdict_advice(v, "give that hop's speed as --link");
	} else {
		/* Its suspect and advice would ask for the raw run. */
		if (limit_of(run) == LIMIT_UNDETERMINED) {
			json_object_object_del(v, "suspects");
			res_array(v, "advice");
			verdict_advice(v,
				       "give TCP longer to settle with --time");
		}
		add_raw_evidence(v, raw);
		return;
	}
	verdict_evidence(
		v,
		"TCP stops at the same point, %s of its ceiling, so the stack is not the limit",
		fmt_percent(tcp).s);
}

static void set_rfc6349(json_object *result)
{
	json_object *tcp = res_get(result, "tcp"),
		    *o = res_object(result, "rfc6349");
	json_object *s = res_get(tcp, "near.socket");
	double base = res_num(result, "round_trip.near.socket.rtt_ns");
	double bytes = res_num(s, "transmitted_bytes");

	res_set_num(o, "path_mtu_bytes", res_num(s, "path_mtu_bytes"));
	res_set_num(o, "base_rtt_ns", base);
	res_set_num(o, "bandwidth_delay_bytes",
		    round(res_num(tcp, "link_bps") / 8 * base / NSEC_PER_SEC));
	res_set_num(o, "transfer_time_ratio",
		    ratio(res_num(tcp, "ceiling_bps"),
			  res_num(tcp, "goodput_bps")));
	res_set_num(o, "efficiency_percent",
		    100 * ratio(bytes - res_num(s, "resent_bytes"), bytes));
	res_set_num(o, "buffer_delay_percent",
		    100 * ratio(res_num(s, "rtt_ns") - base, base));
}

/* One flow, one way, decides; unless only the hardware fails both ways. */
static void judge_whole(json_object *result)
{
	json_object *both = res_get(result, "raw_both_ways"), *run, *v;
	json_object *first = res_at(result, "tcp_runs", 0);

	if (limit_of(first) == LIMIT_LINK &&
	    is_below_the_stack(limit_of(both))) {
		verdict_copy(result, res_get(both, "verdict"));
		return;
	}
	v = verdict_copy(result,
			 res_get(first ?: res_get(result, "raw"), "verdict"));
	run = res_at(result, "tcp_runs", 1);
	if (res_num(run, "tcp.goodput_bps") >
	    WORTH_MORE_FLOWS * res_num(first, "tcp.goodput_bps"))
		verdict_evidence(v, "%s flows reach %s; their limit is %s",
				 COUNT(run, "tcp.settings.flows"),
				 BPS(run, "tcp.goodput_bps"),
				 text_of(run, "verdict.limit"));
}

void judge_compare(json_object *result)
{
	json_object *run;

	if (!res_get(result, "raw"))
		return;
	judge_raw_runs(result);
	res_for_each(run, result, "tcp_runs") {
		bool both = res_is(run, "tcp.pattern", "duplex");

		judge_tcp(run);
		judge_run(run, res_get(result, both ? "raw_both_ways" : "raw"));
	}
	if (res_get(result, "tcp"))
		set_rfc6349(result);
	judge_whole(result);
}
