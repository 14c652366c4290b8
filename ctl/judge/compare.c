// SPDX-License-Identifier: GPL-2.0
/* Sets TCP beside raw frames: what stops both lies below the stack. */
#include "judge/judge.h"

#define CLEARLY_MORE 1.1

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

static const struct verdict *worse(const struct verdict *v,
				   const struct verdict *so_far)
{
	return !so_far || way_is_worse(v, so_far) ? v : so_far;
}

/* A flow also stalls when its ACKs are lost, and the raw frames show which way loses. */
static bool may_have_lost_acks(const struct comparison *c, enum way way,
			       const struct verdict *tcp)
{
	return verdict_suspects(tcp, LIMIT_LOSS) &&
	       c->raw[way].verdict.limit == LIMIT_LINK &&
	       verdict_share(&c->raw[!way].verdict, LIMIT_LOSS) > 0;
}

/*
 * The worst of raw frames and of one flow, in each direction. Both ways at once,
 * two flows hold each other up, so there only raw frames tell. If those ran out
 * of CPU, TCP says what the link can do, and any limit of the link counts for more.
 */
static const struct verdict *find_worst(const struct comparison *c)
{
	const struct verdict *worst = NULL, *cpu = NULL;

	for (enum way way = 0; way < WAYS && c->raw[way].ports.n; way++) {
		const struct verdict *tcp = &find_run(c, way, false)->verdict;
		const struct verdict *raw = &c->raw[way].verdict;
		bool has_tcp = way != WAY_BOTH && tcp->evidence.n;

		if (!limit_is_cpu(raw->limit))
			worst = worse(raw, worst);
		else if (!has_tcp && way != WAY_BOTH)
			cpu = worse(raw, cpu);
		if (has_tcp && !may_have_lost_acks(c, way, tcp))
			worst = worse(tcp, worst);
	}
	return cpu && !(worst && limit_weight(worst->limit)) ? cpu : worst;
}

static void judge_whole(const struct comparison *c, struct verdict *v)
{
	const struct verdict *worst = find_worst(c);
	const struct run *one, *several;

	verdict_copy(v, worst);
	one = find_run(c, worst->direction, false);
	several = find_run(c, worst->direction, true);
	if (worst == &one->verdict &&
	    several->tcp.goodput_bps > CLEARLY_MORE * one->tcp.goodput_bps)
		verdict_evidence(v, "%s flows reach %s",
				 COUNT((double)several->tcp.settings.flows),
				 BPS(several->tcp.goodput_bps));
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

/* The flood of one way; or its repeat, if the port had slowed by then. */
static const struct run *lasting_flood(const struct comparison *c, enum way way)
{
	const struct run *flood = array_at(c->trials, way);

	for_each(trial, c->trials)
		if (trial->direction == way &&
		    text_is(trial->varied, "nothing") &&
		    CLEARLY_MORE * arrived_percent(trial) <
			    arrived_percent(flood))
			return trial;
	return flood;
}

void judge_compare(struct comparison *c, struct run *whole)
{
	if (!c->raw[WAY_FORWARD].ports.n)
		return;
	for (enum way way = 0; way < WAYS && c->raw[way].ports.n; way++) {
		c->raw[way].arrived_percent = arrived_percent(&c->raw[way].run);
		judge_trial(&c->raw[way].verdict, lasting_flood(c, way),
			    &c->log, FOR_COMPARE);
	}
	for_each(run, c->tcp_runs) {
		const struct flood *raw =
			&c->raw[pattern_way(run->tcp.pattern)];

		judge_test(&run->verdict, &run->tcp, like_tcp(raw),
			   FOR_COMPARE);
		judge_probe(run);
	}
	whole->probe = array_at(c->tcp_runs, 0)->probe;
	if (record_known(&whole->tcp))
		set_rfc6349(&c->rfc6349, &whole->tcp, &c->round_trip);
	judge_whole(c, &whole->verdict);
	array_clear(&c->summary);
	summary_of_comparison(&c->summary, c);
}
