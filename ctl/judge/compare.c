// SPDX-License-Identifier: GPL-2.0
/* Sets TCP beside raw frames: what stops both lies below the stack. */
#include "judge/judge.h"

/* TCP that gets this share of what raw frames got has met the same limit. */
#define SAME_LIMIT 0.85
#define WORTH_MORE_FLOWS 1.1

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

/* The share of the line that arrived, in the slower way. */
static void set_arrived(struct flood *raw)
{
	raw->arrived_percent = INFINITY;
	for_each(port, raw->ports) {
		double percent = known(port->rx.lost) ? port->rx.line_percent :
							NAN;

		if (isnan(percent) || percent < raw->arrived_percent)
			raw->arrived_percent = percent;
	}
}

static void judge_raw_runs(struct comparison *c)
{
	const struct verdict *worse = &c->raw[WAY_FORWARD].verdict;

	for (enum way way = 0; way < WAYS && c->raw[way].ports.n; way++) {
		struct flood *raw = &c->raw[way];
		struct verdict *v = &raw->verdict;

		set_arrived(raw);
		if (held_by_hardware(v) && way == WAY_BOTH)
			judge_both_ways(v, &raw->run, worse);
		else if (held_by_hardware(v))
			judge_hardware(v, &c->trials, raw->ports.item[0]);
		if (limit_weight(v->limit) > limit_weight(worse->limit))
			worse = v;
	}
}

static void add_raw_evidence(struct verdict *v, const struct flood *raw)
{
	enum limit limit = raw->verdict.limit;

	if (limit == LIMIT_LINK)
		verdict_evidence(
			v,
			"raw frames fill the link, so the adapter, the bus and the path can carry it");
	else if (limit_is_host(limit))
		verdict_evidence(
			v,
			"raw frames ran out of CPU at %s of the line, which says nothing against the adapter",
			PERCENT(raw->arrived_percent));
	else
		verdict_evidence(
			v,
			"raw frames reached %s of the line; their limit is %s",
			PERCENT(raw->arrived_percent), limit_name(limit));
}

/* Revises the verdict that @run got by itself, in the light of @raw. */
static void judge_run(struct run *run, const struct flood *raw)
{
	double tcp = run->tcp.ceiling_percent, frames = raw->arrived_percent;
	bool level = tcp >= SAME_LIMIT * frames && SAME_LIMIT * tcp <= frames;
	bool not_the_host = is_below_the_stack(raw->verdict.limit) ||
			    held_by_hardware(&raw->verdict) ||
			    is_path_fault(raw->verdict.limit);
	struct verdict *v = &run->verdict;

	if (!raw->ports.n)
		return;
	if (v->limit != LIMIT_LINK && level && not_the_host) {
		verdict_copy(v, &raw->verdict);
		verdict_evidence(
			v,
			"TCP stops at the same point, %s of its ceiling, so the stack is not the limit",
			PERCENT(tcp));
		return;
	}
	/* Its suspect and advice would ask for the raw run. */
	if (v->limit == LIMIT_UNDETERMINED) {
		array_clear(&v->suspects);
		array_clear(&v->advice);
		verdict_advice(v, ADVICE_OPTION,
			       "give TCP longer to settle with --time");
	}
	add_raw_evidence(v, raw);
}

static void set_rfc6349(struct rfc6349 *o, const struct tcp_result *tcp,
			const struct tcp_result *idle)
{
	const struct socket_stats *s = &tcp->side[NEAR].socket;
	double base = idle->side[NEAR].socket.rtt_ns;

	o->path_mtu_bytes = s->path_mtu_bytes;
	o->base_rtt_ns = base;
	o->bandwidth_delay_bytes =
		round(tcp->link_bps / 8 * base / NSEC_PER_SEC);
	o->transfer_time_ratio = ratio(tcp->ceiling_bps, tcp->goodput_bps);
	o->efficiency_percent =
		100 * ratio(s->transmitted_bytes - s->resent_bytes,
			    s->transmitted_bytes);
	o->buffer_delay_percent = 100 * ratio(s->rtt_ns - base, base);
}

/* The run of one flow in this direction, or the one of @several. */
static const struct run *find_run(const struct comparison *c, enum way way,
				  bool several)
{
	for_each(run, c->tcp_runs)
		if (pattern_way(run->tcp.pattern) == way &&
		    (run->tcp.settings.flows > 1) == several)
			return run;
	return BLANK(run);
}

/* The verdict that stands for a direction, with its share of its ceiling. */
struct candidate {
	const struct verdict
		*verdict; /* NULL if the direction has nothing to add */
	double percent;
	enum way way;
};

/*
 * One flow decides, unless raw frames met a fault that TCP rode out. Both ways
 * at once, two flows hold each other up, so there only raw frames tell.
 */
static struct candidate candidate_of(const struct comparison *c, enum way way)
{
	const struct run *run = find_run(c, way, false);
	const struct flood *raw = &c->raw[way];
	int weight = limit_weight(raw->verdict.limit);

	if (!raw->ports.n ||
	    (way == WAY_BOTH && weight < limit_weight(LIMIT_BUS)))
		return (struct candidate){};
	if (way == WAY_BOTH || !record_known(run) ||
	    (is_path_fault(raw->verdict.limit) &&
	     weight > limit_weight(run->verdict.limit)))
		return (struct candidate){ &raw->verdict, raw->arrived_percent,
					   way };
	return (struct candidate){ &run->verdict, run->tcp.ceiling_percent,
				   way };
}

static bool is_worse(const struct candidate *a, const struct candidate *than)
{
	int more = limit_weight(a->verdict->limit) -
		   limit_weight(than->verdict->limit);

	return more > 0 || (!more && a->way != WAY_BOTH &&
			    a->percent < SAME_LIMIT * than->percent);
}

static void judge_whole(const struct comparison *c, struct verdict *v)
{
	struct candidate worst = candidate_of(c, WAY_FORWARD);
	const struct run *one, *several;

	for (enum way way = WAY_REVERSE; way < WAYS; way++) {
		struct candidate other = candidate_of(c, way);

		if (other.verdict && is_worse(&other, &worst))
			worst = other;
	}
	verdict_copy(v, worst.verdict);
	v->direction = worst.way;
	one = find_run(c, worst.way, false);
	several = find_run(c, worst.way, true);
	if (worst.verdict == &one->verdict &&
	    several->tcp.goodput_bps > WORTH_MORE_FLOWS * one->tcp.goodput_bps)
		verdict_evidence(v, "%s flows reach %s; their limit is %s",
				 COUNT((double)several->tcp.settings.flows),
				 BPS(several->tcp.goodput_bps),
				 limit_name(several->verdict.limit));
	for (enum way way = 0; way < WAYS && c->raw[way].ports.n; way++)
		verdict_evidence(v, "%s: raw frames get %s of the line",
				 way_text(&c->log, way).s,
				 PERCENT(c->raw[way].arrived_percent));
}

void judge_compare(struct comparison *c, struct run *whole)
{
	if (!c->raw[WAY_FORWARD].ports.n)
		return;
	judge_raw_runs(c);
	for_each(run, c->tcp_runs) {
		judge_tcp(run);
		judge_run(run, &c->raw[pattern_way(run->tcp.pattern)]);
	}
	if (record_known(&whole->tcp))
		set_rfc6349(&c->rfc6349, &whole->tcp, &c->round_trip);
	judge_whole(c, &whole->verdict);
}
