// SPDX-License-Identifier: GPL-2.0
/* The pass marks of tcp and compare. */
#include "judge/marks/marks.h"

/* With more of the probes unanswered, their 99th percentile is not known. */
#define PROBES_LOST_PERCENT 1

/* TCP's buffers and programs are the test host's, and a full link is no fault. */
static bool is_in_doubt(const struct verdict *v)
{
	return may_be_the_host(v) || v->limit == LIMIT_LINK ||
	       v->limit == LIMIT_RECEIVE_WINDOW ||
	       v->limit == LIMIT_SEND_BUFFER ||
	       v->limit == LIMIT_SENDER_APPLICATION ||
	       v->limit == LIMIT_RECEIVER_APPLICATION;
}

static void mark_share(struct grade *t, const char *subject, double percent,
		       const struct verdict *v, double mark)
{
	struct check *c = check_add(t, "min-throughput", "%", percent, mark,
				    "%s", subject);

	if (percent >= mark)
		return;
	if (known(percent))
		error_set(
			"%s gets %s of its ceiling, and --min-throughput asks for %g%%; the limit is %s%s",
			subject, fmt_beside(percent, mark, "%").s, mark,
			limit_name(v->limit),
			v->limit == LIMIT_LINK ? ", so try a longer --time" :
						 "");
	else
		error_set(
			"%s: its share of the ceiling is unknown; --link gives the speed of a path that has none",
			subject);
	check_miss(t, c, is_in_doubt(v));
}

static void mark_delay(struct grade *t, const char *subject,
		       const struct tcp_result *tcp,
		       const struct probe_phase *loaded,
		       const struct verdict *v, u64 mark)
{
	bool own = record_known(&tcp->latency_ns);
	const struct latency *l = own ? &tcp->latency_ns : &loaded->latency_ns;
	struct check *c = check_delay(
		t, subject,
		&(struct delay){ "max-latency", "round trip's 99th percentile",
				 l->p99, l->min, mark },
		v);

	if (c->outcome == OUTCOME_PASS && !own &&
	    loaded->lost_percent > PROBES_LOST_PERCENT) {
		error_set(
			"%s: %s of the probes got no answer, so the 99th percentile is unknown",
			subject, PERCENT(loaded->lost_percent));
		check_miss(t, c, true);
	}
}

static void mark_test(struct grade *t, const char *subject,
		      const struct tcp_result *tcp, const struct probe *probe,
		      const struct verdict *v, const struct marks *m)
{
	if (known(m->min_throughput))
		mark_share(t, subject, tcp->ceiling_percent, v,
			   m->min_throughput);
	if (known(m->min_throughput) && tcp->pattern == PATTERN_DUPLEX)
		mark_share(t, "TCP's way back", tcp->reverse_ceiling_percent, v,
			   m->min_throughput);
	if (m->max_latency_ns)
		mark_delay(t, subject, tcp, &probe->loaded, v,
			   m->max_latency_ns);
}

int marks_of_tcp(struct result *result, const struct marks *m, int err)
{
	const struct run *run = &result->run;
	struct grade t;
	char subject[64];

	if (!marks_are_set(m))
		return err;
	grade_open(&t, result, err);
	for_each(point, run->sweep.points) {
		snprintf(subject, sizeof(subject), "TCP with %.16s %.0f",
			 run->sweep.parameter, point->value);
		mark_test(&t, subject, &point->tcp, &run->probe,
			  &point->verdict, m);
	}
	if (!run->sweep.points.n && record_known(&run->tcp))
		mark_test(&t, "TCP", &run->tcp, &run->probe, &run->verdict, m);
	return grade_close(&t);
}

int marks_of_comparison(struct result *result, const struct marks *m, int err)
{
	const struct comparison *c = &result->compare;
	struct grade t;
	char subject[400];

	if (!marks_are_set(m))
		return err ? err : outcome_of_trials(&c->trials);
	grade_open(&t, result, err);
	if (outcome_of_trials(&c->trials) ||
	    (!c->raw[WAY_FORWARD].ports.n &&
	     result->run.verdict.limit == LIMIT_LOSS))
		grade_worsen(&t, OUTCOME_FAIL);
	for_each(run, c->tcp_runs) {
		enum way way = pattern_way(run->tcp.pattern);
		struct marks own = *m;

		/* Both ways at once, the flows hold each other up. */
		if (way == WAY_BOTH)
			own.min_throughput = NAN;
		snprintf(subject, sizeof(subject), "%s, %s",
			 tcp_name(&run->tcp).s, way_text(&c->log, way).s);
		mark_test(&t, subject, &run->tcp, &run->probe, &run->verdict,
			  &own);
	}
	if (!c->tcp_runs.n) {
		error_set("the pass marks are for TCP, which did not run");
		grade_worsen(&t, OUTCOME_INCONCLUSIVE);
	}
	return grade_close(&t);
}
