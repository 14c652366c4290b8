// SPDX-License-Identifier: GPL-2.0
/* What set each throughput figure of a validation, and what that adds up to. */
#include "judge/judge.h"

/* Twice the width of a search. */
#define SAME_RATE 0.99

/* The advice for one run is to search for a rate, which has now been done. */
static void advise(struct search_row *row, const struct run *trial)
{
	struct verdict *v = &row->verdict;

	/* validate spreads the flows and counts in XDP unasked, and has no such options. */
	verdict_drop_advice(v, ADVICE_XDP_RECV);
	verdict_drop_advice(v, ADVICE_SPREAD_FLOWS);
	if (v->limit == LIMIT_LOSS && !(row->crc_errors > 0)) {
		array_clear(&v->advice);
		if (row->percent > 0)
			verdict_advice(
				v, ADVICE_OPTION,
				"if a hop is slower than the port, name its speed with --link; if not, try another cable or port");
		else
			verdict_advice(
				v, ADVICE_OPTION,
				"every rate lost frames, which is a fault: try another cable or port, or allow some with --max-loss");
	} else if (v->limit == LIMIT_UNDETERMINED && !v->suspects.n &&
		   !held_by_hardware(&trial->verdict)) {
		array_clear(&v->advice);
		verdict_advice(
			v, ADVICE_OPTION,
			"try longer trials with --time, or a receiver on another host");
	}
}

/* Sums what was damaged in the row's trials, and returns the worst corruption. */
static const struct rx *find_damage(const struct validation *all,
				    struct search_row *row, enum way way)
{
	const struct rx *worst = BLANK(rx);

	for_each(trial, all->trials) {
		for_each(port, trial->ports) {
			const struct rx *rx = &port->rx;

			if (trial->direction != way ||
			    port->tx.size_bytes != row->size)
				continue;
			if (known(rx->corrupt))
				row->corrupt =
					or_zero(row->corrupt) + rx->corrupt;
			if (known(rx->crc_errors))
				row->crc_errors = or_zero(row->crc_errors) +
						  rx->crc_errors;
			if (rx->corrupt > or_zero(worst->corrupt))
				worst = rx;
		}
	}
	return worst;
}

static bool was_refused(const struct run *trial)
{
	for_each(port, trial->ports)
		if (port->rx.lost != 0 ||
		    port->verdict.limit == LIMIT_SLOWER_HOP)
			return true;
	return false;
}

/* The figure is set by whatever failed the slowest trial that did not pass. */
static const struct run *deciding_trial(const struct validation *all,
					const struct search_row *row)
{
	const struct run *first = array_at(all->trials, row->first_trial);
	const struct run *failed = array_at(all->trials, row->failed_trial);

	if (!known(row->failed_trial))
		return known(row->passed_trial) ?
			       array_at(all->trials, row->passed_trial) :
			       first;
	/* Just above a sender's limit, a trial shows less of it than at full rate. */
	if (!was_refused(failed))
		return first;
	/* When every rate fails alike, the fastest has the most frames to show it. */
	if (!known(row->passed_trial) &&
	    first->verdict.limit == failed->verdict.limit)
		return first;
	return failed;
}

static bool is_worse(const struct search_row *row,
		     const struct search_row *than)
{
	int more = limit_weight(row->verdict.limit) -
		   limit_weight(than->verdict.limit);

	return more > 0 || (!more && row->verdict.limit != LIMIT_LINK &&
			    row->percent < than->percent);
}

/* Loss that --max-loss allows is no limit. */
static void allow_loss(struct verdict *v, const struct run *trial)
{
	verdict_set(v, LIMIT_LINK);
	for_each(port, trial->ports)
		verdict_evidence(
			v,
			"%s sent at the line rate, and %s lost %s, which --max-loss allows",
			text_of(port->dev), text_of(port->rx.dev),
			PERCENT(port->rx.lost_percent));
}

/* Both ways at once can be no better than the worse way alone. */
static void judge_both(const struct validation *all, size_t i,
		       const struct run *trial)
{
	const struct search_row *out = search_row(all, WAY_FORWARD, i);
	const struct search_row *back = search_row(all, WAY_REVERSE, i);
	const struct search_row *alone = is_worse(back, out) ? back : out;
	struct search_row *row = search_row(all, WAY_BOTH, i);

	if (alone->verdict.limit != LIMIT_LINK &&
	    row->percent >= SAME_RATE * alone->percent)
		verdict_copy(&row->verdict, &alone->verdict);
	else
		judge_both_ways(&row->verdict, trial, &alone->verdict);
}

static void judge_row(const struct validation *all, enum way way, size_t i)
{
	struct search_row *row = search_row(all, way, i);
	const struct rx *damaged = find_damage(all, row, way);
	const struct run *trial = deciding_trial(all, row);
	struct verdict *v = &row->verdict;

	if (damaged->corrupt > 0)
		judge_corruption(v, damaged);
	else if (row->at_line && was_refused(trial))
		allow_loss(v, trial);
	else if (way == WAY_BOTH)
		judge_both(all, i, trial);
	else if (held_by_hardware(&trial->verdict))
		judge_hardware(v, &all->trials, array_at(trial->ports, 0));
	else
		verdict_copy(v, &trial->verdict);
	v->direction = way;
	advise(row, trial);
	if (limit_is_host(v->limit))
		verdict_evidence(
			v,
			"this is a limit of the test host; the adapter may do more");
}

static void sum_up(struct verdict *v, const struct validation *all,
		   enum way way)
{
	const struct search_row *least = search_row(all, way, 0), *row;
	bool full;

	for (size_t i = 1; (row = search_row(all, way, i)); i++)
		if (!(row->percent >= least->percent))
			least = row;
	if (!least)
		return;
	full = least->verdict.limit == LIMIT_LINK;
	verdict_evidence(v, "%s: %s of the line%s%s%s",
			 way_text(&all->log, way).s, PERCENT(least->percent),
			 search_row(all, way, 1) ? " at the worst size" : "",
			 full ? "" : "; the limit is ",
			 full ? "" : limit_name(least->verdict.limit));
}

/*
 * Both ways at once is the headline if it shows what neither way alone did.
 * That the test host cannot do twice the work is only evidence.
 */
void judge_validate(struct validation *all, struct verdict *whole)
{
	const struct search_row *worst = search_row(all, WAY_FORWARD, 0), *row;

	if (!worst)
		return;
	for (enum way way = 0; way < WAYS; way++) {
		int alone = limit_weight(worst->verdict.limit);

		for (size_t i = 0; (row = search_row(all, way, i)); i++) {
			judge_row(all, way, i);
			if (way == WAY_BOTH &&
			    (limit_weight(row->verdict.limit) <= alone ||
			     limit_is_host(row->verdict.limit)))
				continue;
			if (is_worse(row, worst))
				worst = row;
		}
	}
	verdict_copy(whole, &worst->verdict);
	if (whole->limit != LIMIT_LINK)
		verdict_evidence(whole, "the above is for frames of %.0f bytes",
				 worst->size);
	for (enum way way = 0; way < WAYS; way++)
		sum_up(whole, all, way);
}
