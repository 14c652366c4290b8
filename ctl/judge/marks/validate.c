// SPDX-License-Identifier: GPL-2.0
/* The pass marks of a validation. */
#include "judge/marks/marks.h"

/* Below this share of the line, a fault has set the figure and no limit has. */
#define FAULTY_PERCENT 90

#define AT_SIZE "at %.0f bytes, %s"

static void mark_rate(struct grade *t, const struct validation *v, enum way way,
		      const struct search_row *row, double mark)
{
	double percent = row->at_line ? 100 : row->percent;
	const struct search_row *alone = hardware_ceiling(v, row);
	const struct verdict *verdict = &row->verdict;
	enum limit limit = verdict->limit;
	/* A lower rate then passes only by luck, and so meets no mark. */
	bool faulty = limit == LIMIT_LOSS && percent < FAULTY_PERCENT;
	struct check *c = check_add(
		t, way == WAY_BOTH ? "min-duplex" : "min-throughput", "%",
		percent, mark, AT_SIZE, row->size, way_text(&v->log, way).s);

	if (percent >= mark && !(faulty && mark > 0))
		return;
	if (percent < mark && alone && alone->percent < mark) {
		error_set(
			"%s, the adapter sends only %s of the line even with no receiver, and --%s asks for %g%%; the limit is %s",
			c->subject, fmt_beside(alone->percent, mark, "%").s,
			c->mark, mark, limit_name(alone->verdict.limit));
		check_miss(t, c, false);
		return;
	}
	if (percent >= mark)
		error_set(
			"%s, frames are lost whatever the rate, so no throughput meets --%s",
			c->subject, c->mark);
	else
		error_set(
			"%s, the throughput is %s of the line, and --%s asks for %g%%; the limit is %s%s",
			c->subject, fmt_beside(percent, mark, "%").s, c->mark,
			mark, limit_name(limit),
			limit_is_host(limit) ? ", in the test host" : "");
	/* With the line all but full, a stall of the test host explains the rest. */
	check_miss(t, c,
		   (limit == LIMIT_LINK || may_be_the_host(verdict)) &&
			   !(row->crc_errors > 0));
}

static void mark_integrity(struct grade *t, const struct validation *v,
			   enum way way, size_t i)
{
	const struct search_row *all = search_row(v, way, i);
	const struct integrity_row *row =
		way == WAY_BOTH ? BLANK(integrity_row) :
				  array_at(v->way[way].integrity, i);
	struct check *c;

	if (isnan(all->corrupt) && !(row->checked < row->frames))
		return;
	c = check_add(t, "integrity", NULL, all->corrupt, 0, AT_SIZE, all->size,
		      way_text(&v->log, way).s);
	if (all->corrupt > 0) {
		error_set("%s, %s frames arrived corrupt", c->subject,
			  COUNT(all->corrupt));
		check_miss(t, c, false);
	} else if (row->checked < row->frames) {
		error_set(
			"%s, only %s of %s frames still had checksums that could be verified",
			c->subject, COUNT(row->checked), COUNT(row->frames));
		check_miss(t, c, true);
	}
}

static void mark_latency(struct grade *t, const struct validation *v,
			 enum way way, size_t i, u64 mark)
{
	const struct latency_row *row = array_at(v->way[way].latency, i);
	const struct search_row *rate = search_row(v, way, i);
	const struct delay delay = { "max-latency",
				     row->round_trip ?
					     "round trip's 99th percentile" :
					     "latency's 99th percentile",
				     row->latency_ns.p99, row->latency_ns.min,
				     mark };

	check_delay(t, TEXTF(AT_SIZE, rate->size, way_text(&v->log, way).s),
		    &delay, &rate->verdict);
}

static void mark_way(struct grade *t, const struct validation *v, enum way way,
		     const struct marks *m)
{
	double least = way == WAY_BOTH ? m->min_duplex : m->min_throughput;

	for (size_t i = 0; search_row(v, way, i); i++) {
		if (known(least))
			mark_rate(t, v, way, search_row(v, way, i), least);
		mark_integrity(t, v, way, i);
		if (way != WAY_BOTH && m->max_latency_ns)
			mark_latency(t, v, way, i, m->max_latency_ns);
	}
}

int marks_of_validation(struct result *result, const struct marks *m, int err)
{
	const struct validation *v = &result->validate;
	struct grade t;

	if (!marks_are_set(m))
		return err ? err : outcome_of_trials(&v->trials);
	grade_open(&t, result, err);
	/* A path that passes no frame ends the run before it has a figure. */
	if (outcome_of_trials(&v->trials) ||
	    (!search_row(v, WAY_FORWARD, 0) &&
	     result->run.verdict.limit == LIMIT_LOSS))
		grade_worsen(&t, OUTCOME_FAIL);
	for (enum way way = 0; way < WAYS; way++)
		mark_way(&t, v, way, m);
	return grade_close(&t);
}
