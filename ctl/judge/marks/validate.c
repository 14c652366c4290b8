// SPDX-License-Identifier: GPL-2.0
/* The pass marks of a validation. */
#include "base/wire.h"
#include "judge/marks/marks.h"

#define SUBJECT(v, row)                         \
	TEXTF("at %.0f bytes, %s", (row)->size, \
	      way_text(&(v)->log, (row)->direction).s)

/* The rate that @floors ask for at @size, or NULL. */
static const struct rate *floor_at(const struct floors *floors, double size)
{
	const struct rate *rate = NULL;

	for (const struct floor *f = floors->at; f < floors->at + floors->n;
	     f++)
		if ((double)f->size == size || (!f->size && !rate))
			rate = &f->rate;
	return rate;
}

/* A trial at the line rate counts as the whole line. */
static const double *rates_of(double *rates, const struct validation *v,
			      const struct search_row *row, bool frame_bits)
{
	rates[RATE_PERCENT] = row->at_line ? 100 : row->percent;
	rates[RATE_BPS] = rates[RATE_PERCENT] / 100 * v->link_bps;
	rates[RATE_PPS] = wire_pps(rates[RATE_BPS], row->size);
	if (frame_bits)
		rates[RATE_BPS] = frame_bps(rates[RATE_BPS], rates[RATE_PPS]);
	return rates;
}

/* The share of the line that the flood might show, but for drops that the host has at any rate. */
static double percent_without_stalls(const struct validation *v,
				     const struct search_row *row)
{
	const struct run *flood = array_at(v->trials, row->first_trial);
	double seconds = 0;

	for_each(port, flood->ports)
		if (excess_losses(v, port))
			return NAN;
	for_each(trial, v->trials)
		for_each(port, trial->ports)
			if (trial->of_error_test || row_claiming(v, trial))
				seconds += or_zero(lower(host_drops(&port->rx),
							 port->rx.lost) /
						   port->tx.pps);
	if (!seconds)
		return NAN;
	return arrived_percent(flood) + 100 * seconds / row->trial_seconds;
}

static void mark_rate(struct grade *t, const struct validation *v,
		      const struct search_row *row, const struct rate *least,
		      bool frame_bits)
{
	const struct search_row *alone = hardware_ceiling(v, row);
	const struct search_row stalled = {
		.size = row->size, .percent = percent_without_stalls(v, row)
	};
	const char *of = least->unit == RATE_PERCENT ? " of the line" : "";
	enum limit limit = row->verdict.limit;
	double rates[RATE_BPS + 1];
	struct check *c = check_rate(
		t, row->direction == WAY_BOTH ? "min-duplex" : "min-throughput",
		SUBJECT(v, row), least, rates_of(rates, v, row, frame_bits));
	const char *asked = *of ? TEXTF("%g%%", c->bound) :
				  TEXTF("%s", fmt_figure(c->bound, c->unit).s);
	const char *missed = TEXTF(
		"%s, the throughput is %s%s, and --%s asks for %s", c->subject,
		fmt_beside(c->value, c->bound, c->unit).s, of, c->mark, asked);
	/* With the line all but full, a stall of the test host explains the rest. */
	bool doubt = !row->at_line && !(row->crc_errors > 0) &&
		     (limit == LIMIT_LINK || may_be_the_host(&row->verdict));

	if (c->value >= c->bound)
		return;
	if (alone &&
	    rates_of(rates, v, alone, frame_bits)[least->unit] < c->bound)
		check_miss(
			t, c, false,
			"%s, the adapter sends only %s%s even with no receiver, and --%s asks for %s; the limit is %s",
			c->subject,
			fmt_beside(rates[least->unit], c->bound, c->unit).s, of,
			c->mark, asked, limit_name(alone->verdict.limit));
	else if (!row->at_line && rates_of(rates, v, &stalled,
					   frame_bits)[least->unit] >= c->bound)
		check_miss(t, c, true,
			   "%s; the test host drops frames at lower rates too",
			   missed);
	else
		check_miss(t, c, doubt, "%s; the limit is %s%s", missed,
			   limit_name(limit),
			   limit_is_host(limit) ? ", in the test host" : "");
}

static void mark_errors(struct grade *t, const struct validation *v)
{
	const struct error_test *test = &v->error_test;
	struct check *c = check_add(t, "ber", "ratio", test->ber_below,
				    test->ber_goal, "the error test");
	bool doubt = test->outcome != OUTCOME_FAIL;
	const char *why = "";
	char *words;

	if (test->outcome == OUTCOME_PASS)
		return;
	if (test->doubtful)
		why = "; the test host may have caused that loss";
	else if (test->in_bursts > CLEAN_ERRORS)
		why = "; several came together, as in a burst or an outage";
	words = errors_in_words(v);
	if (test->unchecked > 0)
		check_miss(t, c, doubt,
			   "%s of the error test could not be checked",
			   FRAMES(test->unchecked));
	else if (!words)
		check_miss(t, c, doubt, "the error test has no result");
	else
		check_miss(t, c, doubt, "%s, and the goal is %s%s", words,
			   POWER(test->ber_goal), why);
	free(words);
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
	c = check_add(t, "integrity", NULL, all->corrupt, 0, SUBJECT(v, all));
	if (all->corrupt > 0)
		check_miss(t, c, false, "%s, %s arrived corrupt", c->subject,
			   FRAMES(all->corrupt));
	else if (row->checked < row->frames)
		check_miss(t, c, true,
			   "%s, only %s of %s frames could be checked",
			   c->subject, COUNT(row->checked), COUNT(row->frames));
}

static void mark_latency(struct grade *t, const struct validation *v,
			 enum way way, size_t i, const struct marks *m)
{
	const struct latency_row *row = array_at(v->way[way].latency, i);
	const struct search_row *rate = search_row(v, way, i);
	const struct delay delay = { SUBJECT(v, rate), &rate->verdict,
				     &row->latency_ns, row->round_trip,
				     row->probes_lost_percent };

	mark_delay(t, &delay, m);
}

/* Only loss that is known to be a fault, since the error test decides what is in doubt. */
static void mark_sure_loss(struct grade *t, const struct validation *v,
			   const struct search_row *row)
{
	bool held = array_at(v->trials, row->passed_trial)->sustained;

	if (row->verdict.limit == LIMIT_LOSS &&
	    (!v->method.max_loss_percent || row->percent == 0))
		check_loss(t, SUBJECT(v, row), &row->verdict, 0,
			   !held && loses_above_goal(v, row));
}

void mark_validation(struct grade *t, const struct marks *m)
{
	const struct validation *v = &t->result->validate;
	const struct search_row *row;

	/* A path that passes no frame ends the run before it has a figure. */
	if (!search_row(v, WAY_FORWARD, 0)) {
		if (t->result->run.verdict.limit == LIMIT_LOSS)
			grade_worsen(t, OUTCOME_FAIL);
		return;
	}
	if (v->error_test.outcome == OUTCOME_FAIL)
		mark_errors(t, v);
	for_each_search_row(row, v) {
		const struct rate *least = floor_at(
			way == WAY_BOTH ? &m->min_duplex : &m->min_throughput,
			row->size);

		if (least)
			mark_rate(t, v, row, least, m->frame_bits);
		mark_integrity(t, v, way, nth);
		if (way != WAY_BOTH)
			mark_latency(t, v, way, nth, m);
	}
	if (v->error_test.outcome != OUTCOME_FAIL)
		mark_errors(t, v);
	for_each_search_row(row, v)
		if (t->outcome != OUTCOME_FAIL)
			mark_sure_loss(t, v, row);
}
