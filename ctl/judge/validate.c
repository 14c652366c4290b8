// SPDX-License-Identifier: GPL-2.0
/* What set each throughput figure of a validation, and what that adds up to. */
#include "judge/diagnosis/diagnosis.h"
#include "judge/marks/marks.h"

/* Twice the width of a search. */
#define SAME_RATE 0.99

/* Sums what was damaged in the row's trials, and returns the worst corruption. */
static const struct raw_port *find_damage(const struct validation *all,
					  struct search_row *row, enum way way)
{
	const struct raw_port *first =
		array_at(array_at(all->trials, row->first_trial)->ports, 0);
	const struct raw_port *worst = BLANK(raw_port);

	row->corrupt = NAN;
	row->crc_errors = NAN;
	for_each(trial, all->trials) {
		for_each(port, trial->ports) {
			const struct rx *rx = &port->rx;

			if (trial->direction != way || !same_sizes(port, first))
				continue;
			add_known(&row->corrupt, rx->corrupt);
			add_known(&row->crc_errors, rx->crc_errors);
			if (rx->corrupt > or_zero(worst->rx.corrupt))
				worst = port;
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

/* Loss that --max-loss allows is no limit. */
static void allow_loss(struct verdict *v, const struct run *trial)
{
	for_each(port, trial->ports)
		verdict_evidence(
			v,
			"%s sent at the line rate, and %s lost %s, which --max-loss allows",
			text_of(port->dev), text_of(port->rx.dev),
			PERCENT(port->rx.lost_percent));
}

static void judge_last_held(struct verdict *v, const struct validation *all,
			    const struct search_row *row)
{
	const struct run *first = array_at(all->trials, row->first_trial);

	for (size_t i = (size_t)or_zero(row->failed_trial);
	     (double)i > row->first_trial; i--) {
		const struct run *trial = array_at(all->trials, i);

		if (trial->direction == first->direction && !trial->varied &&
		    limit_weight(trial->verdict.limit)) {
			judge_trial(v, trial, &all->log, FOR_VALIDATE);
			return;
		}
	}
}

/*
 * The flood's limit takes the line down to what arrived of it. Whatever failed
 * the slowest trial that did not pass takes that down to the throughput.
 */
static void claim_search(struct account *a, const struct validation *all,
			 const struct search_row *row,
			 const struct verdict *flood)
{
	double arrived =
		arrived_percent(array_at(all->trials, row->first_trial));
	const struct run *failed = array_at(all->trials, row->failed_trial);
	double lower = fmax(100 * (1 - row->percent / arrived), 0);
	DEFINE_LOCAL(verdict, last);

	if (!was_refused(failed)) {
		/* A flood that got much more did not meet what held the sender later. */
		if (row->percent < th.clearly_lower_share * arrived)
			judge_last_held(&last, all, row);
		account_adopt(a, last.evidence.n ? &last : flood, a->cost);
		return;
	}
	a->cost = lower;
	if (limit_weight(flood->limit)) {
		a->cost += 100 - arrived;
		account_adopt(a, flood, 100 - arrived);
	}
	/* The search stops just short of a limit. */
	if (lower <= 100 * (1 - SAME_RATE) && limit_weight(flood->limit)) {
		a->cost -= lower;
		return;
	}
	judge_trial(&last, failed, &all->log, FOR_VALIDATE);
	if (last.limit == flood->limit && last.limit != LIMIT_UNDETERMINED)
		account_claim(a, last.limit, lower);
	else
		account_adopt(a, &last, lower);
}

static void judge_row(const struct validation *all, enum way way, size_t i)
{
	struct search_row *row = search_row(all, way, i);
	const struct raw_port *damaged = find_damage(all, row, way);
	const struct run *first = array_at(all->trials, row->first_trial);
	const struct run *passed = array_at(all->trials, row->passed_trial);
	struct verdict *v = &row->verdict;
	DEFINE_LOCAL(verdict, flood);
	struct account a;

	judge_trial(&flood, row->at_line ? passed : first, &all->log,
		    FOR_VALIDATE);
	account_open(&a, v, FOR_VALIDATE, all->link_bps, row->percent);
	if (damaged->rx.corrupt > 0) {
		/* However rare, it fails the link. */
		const struct subject s = subject_of_port(damaged);

		say(account_claim(&a, LIMIT_CORRUPTION, 100),
		    &(struct saying){ &s, "corrupt" });
		account_close(&a);
	} else if (row->at_line && was_refused(passed)) {
		allow_loss(v, passed);
		account_close_as(&a, LIMIT_LINK);
	} else if (row->at_line ||
		   (flood.limit == LIMIT_LINK &&
		    !was_refused(array_at(all->trials, row->failed_trial)))) {
		lines_merge(&v->evidence, &flood.evidence);
		account_close_as(&a, LIMIT_LINK);
	} else {
		verdict_evidence(
			v, "the highest rate that passes is %s of the line",
			PERCENT(row->percent));
		claim_search(&a, all, row, &flood);
		if (!account_doubt(&a)->advice.n)
			verdict_advice(account_doubt(&a), FOR_VALIDATE,
				       "longer trials: --time %g",
				       10 * row->trial_seconds);
		account_close(&a);
	}
	v->direction = way;
	bus_ceiling(&row->bus_ceiling_pps, &all->log, first, row->size);
	if (limit_is_host(v->limit))
		verdict_evidence(
			v,
			"this is a limit of the test host; the adapter may do more");
}

static void sum_up(struct verdict *v, const struct validation *all,
		   enum way way)
{
	const struct search_row *least = search_row(all, way, 0), *row;

	for (size_t i = 1; (row = search_row(all, way, i)); i++)
		if (!(row->percent >= least->percent))
			least = row;
	if (!least)
		return;
	verdict_evidence(v, "%s: %s of the line%s", way_text(&all->log, way).s,
			 PERCENT(least->percent),
			 search_row(all, way, 1) ? " at the worst size" : "");
}

/*
 * The worst direction of one size. Both ways at once must be clearly worse than
 * either alone, and that the test host cannot do twice the work is only evidence.
 */
static const struct search_row *judge_size(const struct validation *all,
					   size_t i)
{
	const struct search_row *worst = search_row(all, WAY_FORWARD, i), *row;

	for (enum way way = 0; way < WAYS && (row = search_row(all, way, i));
	     way++) {
		judge_row(all, way, i);
		if (worst->verdict.limit != LIMIT_CORRUPTION &&
		    (row->verdict.limit == LIMIT_CORRUPTION ||
		     way_is_worse(&row->verdict, &worst->verdict)))
			worst = row;
	}
	return worst;
}

static bool is_hardware(const struct verdict *v)
{
	return limit_weight(v->limit) && !may_be_the_host(v);
}

const struct search_row *hardware_ceiling(const struct validation *all,
					  const struct search_row *row)
{
	for_each(alone, all->sender_alone[row->direction])
		if (alone->size == row->size && is_hardware(&alone->verdict))
			return &alone->search;
	return NULL;
}

/* The test host's limits say nothing of the link, so they yield to one that does. */
static const struct search_row *judge_alone(const struct validation *all,
					    struct search_row *row,
					    const struct search_row *worst)
{
	const struct run *trial = array_at(all->trials, row->first_trial);
	struct verdict *v = &row->verdict;

	judge_trial(v, trial, &all->log, FOR_VALIDATE);
	v->sender_alone = true;
	row->at_line = v->limit == LIMIT_LINK;
	bus_ceiling(&row->bus_ceiling_pps, &all->log, trial, row->size);
	if (!is_hardware(v))
		return worst;
	verdict_evidence(
		v,
		"that was with no receiver, so a faster host would not raise it");
	if (!is_hardware(&worst->verdict) ||
	    (limit_weight(v->limit) >= limit_weight(worst->verdict.limit) &&
	     way_is_worse(v, &worst->verdict)))
		return row;
	return worst;
}

/* Errors that are too rare to cost any speed still fail the link. */
static void blame_errors(struct verdict *v, const struct validation *all)
{
	const struct error_test *test = &all->error_test;
	double frames = test->bits / 8 / wire_bytes(test->size);
	struct verdict *words;
	struct account a;

	account_open(&a, v, FOR_VALIDATE,
		     wire_bits(test->pps, test->pps * test->size),
		     100 * (1 - test->errors / frames));
	words = account_claim(&a, LIMIT_LOSS, a.cost);
	verdict_evidence(
		words,
		"the link damaged or lost %s at rates that it carries, %s with a bad CRC",
		FRAMES(test->errors), COUNT(test->crc_errors));
	verdict_advice(words, FOR_VALIDATE,
		       "another cable, transceiver or port");
	account_close(&a);
	v->direction = worse_way(test);
	v->of_error_test = true;
}

/* A host that is too slow for small frames must not hide a limit at large ones. */
void judge_validate(struct validation *all, struct verdict *whole)
{
	const struct search_row *worst = NULL;

	judge_errors(all);
	for (size_t i = 0; search_row(all, WAY_FORWARD, i); i++) {
		const struct search_row *row = judge_size(all, i);
		enum limit_kind weight = limit_weight(row->verdict.limit);

		if (!worst || weight > limit_weight(worst->verdict.limit) ||
		    (weight == limit_weight(worst->verdict.limit) &&
		     verdict_is_worse(&row->verdict, &worst->verdict)))
			worst = row;
	}
	if (!worst)
		return;
	for (enum way way = 0; way < WAYS; way++)
		for_each(alone, all->sender_alone[way])
			worst = judge_alone(all, &alone->search, worst);
	verdict_copy(whole, &worst->verdict);
	if (whole->limit != LIMIT_LINK)
		verdict_evidence(whole, "the above is for frames of %.0f bytes",
				 worst->size);
	if (all->error_test.outcome != OUTCOME_PASS &&
	    all->error_test.errors - all->error_test.doubtful > CLEAN_ERRORS &&
	    !all->duplicate_frames &&
	    limit_weight(whole->limit) < limit_weight(LIMIT_LOSS))
		blame_errors(whole, all);
	for (enum way way = 0; way < WAYS; way++)
		sum_up(whole, all, way);
}
