// SPDX-License-Identifier: GPL-2.0
#include "study/validate/bounds.h"

/* Once a trial has been bad, a load is decided by three of five. */
#define TOLERANT_TRIALS 5
/* Or by two of three, where they have had to be made longer. */
#define TOLERANT_LONG_TRIALS 3

static bool is_good(const struct goal *goal, const struct sample *s)
{
	return s->result.lost_percent <= goal->max_loss && !s->result.late;
}

/*
 * The goal is fixed: half of a load's trials may be bad, and with @strict none. What
 * grows once a trial has been bad is only how many are run before a load is decided.
 */
static struct goal goal_of(const struct samples *all, unsigned int index)
{
	struct goal goal = { all->aims->max_loss[index],
			     all->aims->strict ? 0 : EXCEED_PERCENT / 100.0,
			     all->final_ns, all->final_ns };

	for_each_sample(s, all)
		if (goal.exceed && !is_good(&goal, s))
			goal.sum_ns = MAX(TOLERANT_TRIALS * all->aims->trial_ns,
					  TOLERANT_LONG_TRIALS * all->final_ns);
	return goal;
}

/* A sender that fell short has still shown that what it did send gets through. */
static double carried_pps(const struct sample *s)
{
	const struct trial_result *r = &s->result;

	if (s->kept)
		return s->pps;
	return fmin(s->pps, r->arrived_pps / (1 - r->lost_percent / 100));
}

static double load_pps(const struct sample *s)
{
	return fmin(s->pps, s->result.sent_pps);
}

/*
 * A wrong upper bound hides all above it, so a close vote gets more trials. It
 * needs twice the lead if the loss is so slight that stray drops could be all.
 */
static bool is_close_vote(const struct goal *goal, const struct sample *sample,
			  double good, double bad)
{
	double excess = sample->result.lost_percent - goal->max_loss;
	double sum = (double)goal->sum_ns;
	bool slight = excess > 0 && excess < 100 * WIDTH / 10;

	return goal->exceed && bad - good < (slight ? sum : sum / 2) &&
	       bad + good < 2 * sum;
}

static struct load_state load_at(const struct samples *all,
				 const struct goal *goal, double pps)
{
	struct load_state load = { pps };
	struct trial_times trial_times = {};
	double good = 0, bad = 0;

	for_each_sample(s, all) {
		if (s->pps != pps)
			continue;
		load.trials++;
		add_trial_time(&trial_times, goal, s->ns, is_good(goal, s));
		if (!is_good(goal, s)) {
			bad += (double)s->ns;
			if (!load.bad || s->ns >= load.bad->ns)
				load.bad = s;
		} else if (s->ns >= all->trial_ns) {
			good += (double)s->ns;
			if (!load.good ||
			    carried_pps(s) > carried_pps(load.good))
				load.good = s;
		}
	}
	load.leaning = goal_classify(goal, &trial_times);
	load.settled = load.leaning == BOUND_LOWER ||
		       (load.leaning && load.bad &&
			!is_close_vote(goal, load.bad, good, bad));
	load.tied = !load.leaning && bad == good;
	if (!load.leaning && good + bad > 0)
		load.leaning = good > bad ? BOUND_LOWER : BOUND_UPPER;
	return load;
}

static void take_lower(struct bounds *b, const struct load_state *load)
{
	const struct sample *good = load->good;

	if (carried_pps(good) > b->low_pps) {
		b->lower = *load;
		b->low_pps = carried_pps(good);
	}
	if (!good->kept && load_pps(good) < b->high_pps) {
		b->ceiling = good;
		b->high_pps = load_pps(good);
	}
}

void bounds_find(const struct samples *all, unsigned int index,
		 struct bounds *b)
{
	struct goal goal = goal_of(all, index);
	struct load_state loads[SAMPLES_MAX];
	unsigned int n = 0;

	*b = (struct bounds){ .high_pps = INFINITY };
	for_each_sample(s, all) {
		const struct sample *first = all->sample;

		while (first < s && first->pps != s->pps)
			first++;
		if (first == s)
			loads[n++] = load_at(all, &goal, s->pps);
	}
	for (const struct load_state *l = loads; l < loads + n; l++) {
		b->uppers += l->leaning == BOUND_UPPER;
		if (l->leaning == BOUND_UPPER &&
		    (!b->upper.pps || l->pps < b->upper.pps))
			b->upper = *l;
	}
	if (b->upper.bad)
		b->high_pps = load_pps(b->upper.bad);
	for (const struct load_state *l = loads; l < loads + n; l++)
		if (l->leaning == BOUND_LOWER && l->good &&
		    (!b->upper.pps || l->pps < b->upper.pps))
			take_lower(b, l);
	for_each_sample(s, all)
		b->lossy += s->pps <= b->lower.pps && !is_good(&goal, s);
}
