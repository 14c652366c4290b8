// SPDX-License-Identifier: GPL-2.0
#include "judge/judge.h"

struct standing {
	enum outcome outcome;
	struct error why;
};

/* Takes the message that was recorded last as the reason for @outcome. */
static void worsen(struct standing *t, enum outcome outcome)
{
	if (outcome <= t->outcome)
		return;
	t->outcome = outcome;
	t->why.err = 0;
	error_keep(&t->why, ERR_FAILED);
}

/* A run that did not finish has not shown that the rest would pass. */
static int conclude(struct result *result, const struct standing *t,
		    const struct error *run)
{
	enum outcome outcome =
		MAX(t->outcome, run->err ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS);

	if (run->err == ERR_REFUSED)
		return error_resume(run);
	result->outcome = outcome;
	if (run->err)
		return error_resume(run);
	if (outcome == OUTCOME_INCONCLUSIVE)
		return error_prefix(error_resume(&t->why), "inconclusive");
	return error_resume(&t->why);
}

/* Whether the verdict leaves the link in the clear, or perhaps so. */
static bool may_be_the_host(const struct verdict *verdict)
{
	if (verdict->limit != LIMIT_UNDETERMINED)
		return limit_is_host(verdict->limit);
	for_each(suspect, verdict->suspects)
		if (limit_is_host(suspect->limit))
			return true;
	return !verdict->suspects.n;
}

static void mark_rate(struct standing *t, const struct validation *v,
		      enum way way, const struct search_row *row, double mark)
{
	double percent = row->at_line ? 100 : row->percent;
	const struct verdict *verdict = &row->verdict;
	enum limit limit = verdict->limit;
	bool doubt;

	if (percent >= mark)
		return;
	/* With the line all but full, a stall of the test host explains the rest. */
	doubt = isnan(percent) || limit == LIMIT_LINK ||
		may_be_the_host(verdict);
	error_set(
		"at %.0f bytes, %s, the throughput is %s of the line, and --%s asks for %g%%; the limit is %s%s",
		row->size, way_text(&v->log, way).s, PERCENT(percent),
		way == WAY_BOTH ? "min-duplex" : "min-throughput", mark,
		limit_name(limit),
		limit_is_host(limit) ? ", in the test host" : "");
	worsen(t, doubt && !(row->crc_errors > 0) ? OUTCOME_INCONCLUSIVE :
						    OUTCOME_FAIL);
}

/* Without a count of corrupt frames, as from release 1.0, a warning has to do. */
static void mark_integrity(struct standing *t, const struct validation *v,
			   enum way way, const struct integrity_row *row)
{
	if (!(row->checked < row->frames))
		return;
	error_set(
		"at %.0f bytes, %s, only %s of %s frames still had checksums that could be verified",
		row->size, way_text(&v->log, way).s, COUNT(row->checked),
		COUNT(row->frames));
	worsen(t, OUTCOME_INCONCLUSIVE);
}

/* A host that has no CPU to spare delays frames by itself. */
static void mark_latency(struct standing *t, const struct validation *v,
			 enum way way, size_t i, double mark)
{
	const struct latency_row *row = array_at(v->way[way].latency, i);
	const struct search_row *rate = search_row(v, way, i);
	double p99 = row->latency_ns.p99;
	bool host = limit_is_cpu(rate->verdict.limit);

	if (p99 <= mark)
		return;
	error_set(
		"at %.0f bytes, %s, the latency's 99th percentile is %s, and --max-latency allows %s%s",
		rate->size, way_text(&v->log, way).s, fmt_ns(p99).s,
		fmt_ns(mark).s, host ? "; the test host was at its limit" : "");
	/* The least delay owes nothing to a queue. */
	host &= !(row->latency_ns.min > mark);
	worsen(t, isnan(p99) || host ? OUTCOME_INCONCLUSIVE : OUTCOME_FAIL);
}

static void mark_way(struct standing *t, const struct validation *v,
		     enum way way, const struct marks *m)
{
	double least = way == WAY_BOTH ? m->min_duplex : m->min_throughput;

	for (size_t i = 0; search_row(v, way, i); i++) {
		if (known(least))
			mark_rate(t, v, way, search_row(v, way, i), least);
		if (way == WAY_BOTH)
			continue;
		mark_integrity(t, v, way, array_at(v->way[way].integrity, i));
		if (known(m->max_latency_ns))
			mark_latency(t, v, way, i, m->max_latency_ns);
	}
}

int marks_of_validation(struct result *result, const struct marks *m, int err)
{
	const struct validation *v = &result->validate;
	struct error run = {};
	struct standing t = {};

	if (isnan(m->min_throughput) && isnan(m->min_duplex) &&
	    isnan(m->max_latency_ns))
		return err ? err : outcome_of_trials(&v->trials);
	error_keep(&run, err);
	/* A path that passes no frame ends the run before it has a figure. */
	if (outcome_of_trials(&v->trials) ||
	    (!search_row(v, WAY_FORWARD, 0) &&
	     result->run.verdict.limit == LIMIT_LOSS))
		worsen(&t, OUTCOME_FAIL);
	for (enum way way = 0; way < WAYS; way++)
		mark_way(&t, v, way, m);
	return conclude(result, &t, &run);
}

int marks_of_loss(struct result *result, double max_loss, int err)
{
	struct error run = {};
	struct standing t = {};

	if (isnan(max_loss))
		return err;
	error_keep(&run, err);
	for_each(port, result->run.ports) {
		const struct rx *rx = &port->rx;
		double percent = rx->lost_percent;
		/* What is left once the frames that the host dropped are set aside. */
		double on_path = percent * (1 - host_drops(rx) / rx->lost);
		double damaged =
			percent *
			(or_zero(rx->corrupt) + or_zero(rx->crc_errors)) /
			rx->lost;
		bool sure = on_path > max_loss || damaged > max_loss ||
			    !(rx->frames > 0);

		if (!has_rx(port) || percent <= max_loss)
			continue;
		error_set(
			"%s: the loss is %s (%s frames), and --max-loss allows %g%%%s",
			text_of(rx->dev), PERCENT(percent), COUNT(rx->lost),
			max_loss,
			on_path <= max_loss && !sure ?
				"; the receiving host dropped them" :
				"");
		worsen(&t, sure && !isnan(percent) ? OUTCOME_FAIL :
						     OUTCOME_INCONCLUSIVE);
	}
	return conclude(result, &t, &run);
}
