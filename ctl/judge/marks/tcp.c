// SPDX-License-Identifier: GPL-2.0
/* The pass marks of tcp and compare. */
#include "judge/marks/marks.h"

/* A last interval that beats all the others by this factor is still rising. */
#define RISING 1.1

/* A flow that was still speeding up has not shown what the link can do. */
static bool was_rising(const struct tcp_result *tcp)
{
	const struct tcp_interval *last = array_last(tcp->intervals);

	for_each(interval, tcp->intervals)
		if (interval != last &&
		    !(last->goodput_bps > RISING * interval->goodput_bps))
			return false;
	return tcp->intervals.n > 1;
}

static void mark_share(struct grade *t, const char *subject, double percent,
		       const struct verdict *v, double mark, bool rising)
{
	struct check *c =
		check_add(t, "min-throughput", "%", percent, mark, subject);
	const char *advice = v->limit == LIMIT_LINK ? "; try a longer --time" :
						      "";

	if (rising)
		advice = "; the rate was still rising, so try a longer --time";
	if (isnan(percent))
		check_miss(
			t, c, true,
			"%s: its share of the ceiling is unknown; --link gives the speed of a path that has none",
			subject);
	else if (percent < mark)
		check_miss(
			t, c, *advice || may_be_the_host(v),
			"%s gets %s of its ceiling, and --min-throughput asks for %g%%; the limit is %s%s",
			subject, fmt_beside(percent, mark, "%").s, mark,
			limit_name(v->limit), advice);
}

static void mark_test(struct grade *t, const char *subject,
		      const struct tcp_result *tcp, const struct probe *probe,
		      const struct verdict *v, const struct marks *m)
{
	double least = m->min_throughput.at->rate.value;
	struct delay delay = { subject, v, &tcp->latency_ns, true };

	if (m->min_throughput.n)
		mark_share(t, subject, tcp->ceiling_percent, v, least,
			   was_rising(tcp));
	if (m->min_throughput.n && tcp->pattern == PATTERN_DUPLEX)
		mark_share(t, "TCP's way back", tcp->reverse_ceiling_percent, v,
			   least, was_rising(tcp));
	if (!record_known(delay.ns)) {
		delay.ns = &probe->loaded.latency_ns;
		delay.probes_lost_percent = probe->loaded.lost_percent;
	}
	mark_delay(t, &delay, m);
}

void mark_tcp(struct grade *t, const struct marks *m)
{
	const struct run *run = &t->result->run;

	for_each(point, run->sweep.points)
		mark_test(t,
			  TEXTF("TCP with %.16s %.0f", run->sweep.parameter,
				point->value),
			  &point->tcp, &run->probe, &point->verdict, m);
	if (!run->sweep.points.n && record_known(&run->tcp))
		mark_test(t, "TCP", &run->tcp, &run->probe, &run->verdict, m);
}

/* The floods' verdicts have the experiments in them, and CRC errors count in any trial. */
static void mark_flood(struct grade *t, const struct comparison *c,
		       enum way way, const struct marks *m)
{
	const char *name = TEXTF("raw frames, %s", way_text(&c->log, way).s);
	double crc_errors = 0;

	for_each(trial, c->trials)
		for_each(port, trial->ports)
			if (trial->direction == way)
				crc_errors += or_zero(port->rx.crc_errors);
	for_each(port, c->raw[way].ports)
		if (known(m->max_loss))
			mark_loss(t, name, port, &port->rx, m);
	if (isnan(m->max_loss))
		check_loss(t, name, &c->raw[way].verdict, crc_errors, true);
}

void mark_comparison(struct grade *t, const struct marks *m)
{
	const struct comparison *c = &t->result->compare;

	/* A path that passes no frame ends the run before it has a figure. */
	if (!c->raw[WAY_FORWARD].ports.n &&
	    t->result->run.verdict.limit == LIMIT_LOSS)
		grade_worsen(t, OUTCOME_FAIL);
	for_each(run, c->tcp_runs) {
		enum way way = pattern_way(run->tcp.pattern);
		struct marks own = *m;

		/* Both ways at once, the flows hold each other up. */
		if (way == WAY_BOTH)
			own.min_throughput.n = 0;
		mark_test(t,
			  TEXTF("%s, %s", tcp_name(&run->tcp).s,
				way_text(&c->log, way).s),
			  &run->tcp, &run->probe, &run->verdict, &own);
	}
	for (enum way way = 0; way < WAYS; way++)
		mark_flood(t, c, way, m);
	if (!c->tcp_runs.n && (m->min_throughput.n || m->max_latency_ns)) {
		error_set("the pass marks are for TCP, which did not run");
		grade_worsen(t, OUTCOME_INCONCLUSIVE);
	}
}
