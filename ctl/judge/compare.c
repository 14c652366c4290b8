// SPDX-License-Identifier: GPL-2.0
/* Sets TCP beside raw frames: what stops both lies below the stack. */
#include "cli/format.h"
#include "judge/tcp.h"

/* TCP that gets this share of what raw frames got has met the same limit. */
#define SAME_LIMIT 0.85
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

static bool is_path_fault(enum limit limit)
{
	return limit == LIMIT_LOSS || limit == LIMIT_CORRUPTION ||
	       limit == LIMIT_SLOWER_HOP;
}

const char *compare_raw_key(enum way_id way)
{
	static const char *const keys[WAYS] = { "raw", "raw_reverse",
						"raw_both_ways" };

	return keys[way];
}

enum way_id compare_run_way(json_object *run)
{
	if (res_is(run, "tcp.pattern", "duplex"))
		return WAY_BOTH;
	return res_is(run, "tcp.pattern", "reverse") ? WAY_REVERSE :
						       WAY_FORWARD;
}

/* The share of the line that arrived, in the slower way. */
static void set_arrived(json_object *raw)
{
	double least = INFINITY;
	json_object *port;

	res_for_each(port, raw, "ports") {
		double percent = res_get(port, "rx.lost") ?
					 res_num(port, "rx.line_percent") :
					 NAN;

		if (isnan(percent) || percent < least)
			least = percent;
	}
	res_set_num(raw, "arrived_percent", least);
}

static void judge_raw_runs(json_object *result)
{
	json_object *worse = NULL;

	for (enum way_id way = 0; way < WAYS; way++) {
		json_object *raw = res_get(result, compare_raw_key(way));

		if (!raw)
			continue;
		set_arrived(raw);
		if (held_by_hardware(raw) && way == WAY_BOTH)
			judge_both_ways(raw, raw, res_get(worse, "verdict"));
		else if (held_by_hardware(raw))
			judge_hardware(raw, res_get(result, "trials"),
				       res_at(raw, "ports", 0));
		if (!worse ||
		    limit_weight(limit_of(raw)) > limit_weight(limit_of(worse)))
			worse = raw;
	}
}

static void add_raw_evidence(json_object *v, json_object *raw)
{
	enum limit limit = limit_of(raw);

	if (limit == LIMIT_LINK)
		verdict_evidence(
			v,
			"raw frames fill the link, so the adapter, the bus and the path can carry it");
	else if (limit_is_host(limit))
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
	bool level = tcp >= SAME_LIMIT * frames && SAME_LIMIT * tcp <= frames;
	json_object *v = res_get(run, "verdict");

	if (!raw)
		return;
	if (limit_of(run) == LIMIT_LINK) {
		add_raw_evidence(v, raw);
		return;
	}
	if (level && (is_below_the_stack(limit_of(raw)) ||
		      held_by_hardware(raw) || is_path_fault(limit_of(raw)))) {
		v = verdict_copy(run, res_get(raw, "verdict"));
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

/* The run of one flow in this direction, or the one of @several. */
static json_object *find_run(json_object *result, enum way_id way, bool several)
{
	json_object *run;

	res_for_each(run, result, "tcp_runs")
		if (compare_run_way(run) == way &&
		    (res_num(run, "tcp.settings.flows") > 1) == several)
			return run;
	return NULL;
}

/*
 * One flow decides, unless raw frames met a fault that TCP rode out. Both ways
 * at once, two flows hold each other up, so there only raw frames tell.
 */
static json_object *deciding_run(json_object *result, enum way_id way)
{
	json_object *raw = res_get(result, compare_raw_key(way));
	json_object *run = find_run(result, way, false);

	if (way == WAY_BOTH)
		return limit_weight(limit_of(raw)) >= limit_weight(LIMIT_BUS) ?
			       raw :
			       NULL;
	if (!run || (is_path_fault(limit_of(raw)) &&
		     limit_weight(limit_of(raw)) > limit_weight(limit_of(run))))
		return raw;
	return run;
}

static double share_of(json_object *run)
{
	return res_num(run, res_get(run, "tcp") ? "tcp.ceiling_percent" :
						  "arrived_percent");
}

static void judge_whole(json_object *result)
{
	json_object *worst = deciding_run(result, WAY_FORWARD), *one, *several,
		    *v;
	enum way_id worst_way = WAY_FORWARD;

	for (enum way_id way = WAY_REVERSE; way < WAYS; way++) {
		json_object *run = deciding_run(result, way);
		int more = limit_weight(limit_of(run)) -
			   limit_weight(limit_of(worst));
		bool slower = way != WAY_BOTH &&
			      share_of(run) < SAME_LIMIT * share_of(worst);

		if (run && (more > 0 || (!more && slower))) {
			worst = run;
			worst_way = way;
		}
	}
	v = verdict_copy(result, res_get(worst, "verdict"));
	verdict_direction(v, worst_way);
	one = find_run(result, worst_way, false);
	several = find_run(result, worst_way, true);
	if (worst == one &&
	    res_num(several, "tcp.goodput_bps") >
		    WORTH_MORE_FLOWS * res_num(one, "tcp.goodput_bps"))
		verdict_evidence(v, "%s flows reach %s; their limit is %s",
				 COUNT(several, "tcp.settings.flows"),
				 BPS(several, "tcp.goodput_bps"),
				 text_of(several, "verdict.limit"));
	for (enum way_id way = 0; way < WAYS; way++)
		if (res_get(result, compare_raw_key(way)))
			verdict_evidence(
				v, "%s: raw frames get %s of the line",
				way_text(result, way).s,
				PERCENT(res_get(result, compare_raw_key(way)),
					"arrived_percent"));
}

void judge_compare(json_object *result)
{
	json_object *run;

	if (!res_get(result, "raw"))
		return;
	judge_raw_runs(result);
	res_for_each(run, result, "tcp_runs") {
		judge_tcp(run);
		judge_run(run, res_get(result,
				       compare_raw_key(compare_run_way(run))));
	}
	if (res_get(result, "tcp"))
		set_rfc6349(result);
	judge_whole(result);
}
