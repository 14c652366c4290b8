// SPDX-License-Identifier: GPL-2.0
/* Sets TCP beside raw frames: what stops both lies below the stack. */
#include "judge/judge.h"

#define WORTH_MORE_FLOWS 1.1

static void set_rfc6349(struct rfc6349 *o, const struct tcp_result *tcp,
			const struct tcp_result *idle)
{
	const struct socket_stats *s = &tcp->side[NEAR].socket;
	double base =
		fmin(idle->side[NEAR].socket.rtt_min_ns, idle->latency_ns.min);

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
		    (several ? run->tcp.settings.flows > 1 :
			       run->tcp.settings.flows == 1))
			return run;
	return BLANK(run);
}

/*
 * The worst of raw frames and of one flow, in each direction. Both ways at once,
 * two flows hold each other up, so there only raw frames tell. If those ran out
 * of CPU, TCP says what the link can do.
 */
static const struct verdict *find_worst(const struct comparison *c)
{
	const struct verdict *worst = NULL;

	for (enum way way = 0; way < WAYS && c->raw[way].ports.n; way++) {
		const struct verdict *tcp = &find_run(c, way, false)->verdict;
		const struct verdict *raw = &c->raw[way].verdict;
		bool has_tcp = way != WAY_BOTH && tcp->evidence.n;

		if (!(has_tcp && limit_is_cpu(raw->limit)) &&
		    (!worst || way_is_worse(raw, worst)))
			worst = raw;
		if (has_tcp && (!worst || way_is_worse(tcp, worst)))
			worst = tcp;
	}
	return worst;
}

static void judge_whole(const struct comparison *c, struct verdict *v)
{
	const struct verdict *worst = find_worst(c);
	const struct run *one, *several;

	verdict_copy(v, worst);
	one = find_run(c, worst->direction, false);
	several = find_run(c, worst->direction, true);
	if (worst == &one->verdict &&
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

/* Frames that are shorter than TCP's meet other limits, and say nothing of it. */
static const struct flood *like_tcp(const struct flood *raw)
{
	const struct raw_port *port = array_at(raw->ports, 0);

	return port->tx.size_bytes < fmin(port->mtu, port->rx.nic.mtu) ?
		       BLANK(flood) :
		       raw;
}

void judge_compare(struct comparison *c, struct run *whole)
{
	if (!c->raw[WAY_FORWARD].ports.n)
		return;
	for (enum way way = 0; way < WAYS && c->raw[way].ports.n; way++) {
		c->raw[way].arrived_percent = arrived_percent(&c->raw[way].run);
		judge_trial(&c->raw[way].verdict, array_at(c->trials, way),
			    &c->log, FOR_COMPARE);
	}
	for_each(run, c->tcp_runs) {
		judge_tcp_beside(
			run, like_tcp(&c->raw[pattern_way(run->tcp.pattern)]));
		judge_probe(run);
	}
	whole->probe = array_at(c->tcp_runs, 0)->probe;
	if (record_known(&whole->tcp))
		set_rfc6349(&c->rfc6349, &whole->tcp, &c->round_trip);
	judge_whole(c, &whole->verdict);
	array_clear(&c->summary);
	summary_of_comparison(&c->summary, c);
}
