// SPDX-License-Identifier: GPL-2.0
#include "judge/account.h"

/* A suspect that could cost this much less than another is not the limit. */
#define MINOR_SHARE 0.5

void account_open(struct account *a, struct verdict *v, enum asker asker,
		  double ceiling_bps, double percent)
{
	*a = (struct account){ .verdict = verdict_set(v, LIMIT_UNDETERMINED),
			       .asker = asker,
			       .cost = 100 };
	for (size_t i = 0; i < ARRAY_SIZE(a->of); i++)
		a->of[i].words = UNKNOWN(verdict);
	if (!known(percent))
		return;
	v->ceiling_bps = ceiling_bps;
	v->causes.known = true;
	v->delivered_percent = fmin(fmax(percent, 0), 100);
	a->cost = 100 - v->delivered_percent;
}

struct verdict *account_claim(struct account *a, enum limit limit, double cost)
{
	a->of[limit].claim += fmax(cost, 0);
	return &a->of[limit].words;
}

struct verdict *account_suspect(struct account *a, enum limit limit,
				double cost)
{
	a->of[limit].doubt = fmax(a->of[limit].doubt, cost);
	return &a->of[limit].words;
}

struct verdict *account_doubt(struct account *a)
{
	return &a->of[LIMIT_UNDETERMINED].words;
}

static double claimed(const struct account *a)
{
	double sum = 0;

	for (enum limit limit = 0; limit < LIMIT_UNDETERMINED; limit++)
		sum += a->of[limit].claim;
	return sum;
}

static void take_advice(struct verdict *v, const struct verdict *from,
			unsigned int askers)
{
	for_each(advice, from->advice) {
		bool said = false;

		for_each(other, v->advice)
			said |= text_is(other->text, advice->text);
		if (!said && advice->askers & askers)
			verdict_advice(v, advice->askers, "%s", advice->text);
	}
}

void account_adopt(struct account *a, const struct verdict *from, double cost)
{
	double whole = or_zero(from->unexplained_percent);
	enum limit limit = MIN(from->limit, LIMIT_UNDETERMINED);
	struct verdict *words = &a->of[limit].words;

	if (!limit_weight(limit))
		return;
	for_each(cause, from->causes)
		whole += cause->percent;
	/* One cause alone has the margin too. */
	if (limit != LIMIT_UNDETERMINED && from->causes.n <= 1 &&
	    !(from->unexplained_percent > 1))
		account_claim(a, limit, cost);
	else
		for_each(cause, from->causes)
			account_claim(a, cause->limit,
				      cost * cause->percent / whole);
	for_each(suspect, from->suspects)
		account_suspect(a, suspect->limit, cost);
	a->verdict->experiments |= from->experiments;
	lines_merge(&words->evidence, &from->evidence);
	take_advice(words, from, FOR_ANY);
}

/* What a limit costs for certain, or with @at_most what it may. */
static double cost_of(const struct account *a, enum limit limit, bool at_most)
{
	return fmax(a->of[limit].claim, at_most ? a->of[limit].doubt : 0);
}

/* Lists the limits that have a cost, the dearest first, and ends with LIMIT_NONE. */
static void rank(const struct account *a, bool at_most, enum limit *order)
{
	size_t n = 0;

	for (enum limit limit = 0; limit < LIMIT_UNDETERMINED; limit++) {
		double cost = cost_of(a, limit, at_most);
		size_t at = n;

		if (!(cost > 0))
			continue;
		for (n++; at && cost_of(a, order[at - 1], at_most) < cost; at--)
			order[at] = order[at - 1];
		order[at] = limit;
	}
	order[n] = LIMIT_NONE;
}

static void set_shares(const struct account *a, const enum limit *order)
{
	struct verdict *v = a->verdict;
	double shortfall = 100 - v->delivered_percent;
	double each =
		fmax(shortfall - a->margin, 0) / fmax(a->cost, claimed(a));

	v->unexplained_percent = shortfall;
	for (; known(shortfall) && *order != LIMIT_NONE; order++) {
		struct cause *cause = array_add(&v->causes);

		cause->limit = *order;
		cause->percent = each * a->of[*order].claim;
		v->unexplained_percent =
			fmax(v->unexplained_percent - cause->percent, 0);
	}
}

static void set_suspects(struct account *a, const enum limit *order)
{
	for (const enum limit *p = order; *p != LIMIT_NONE; p++) {
		if (cost_of(a, *p, true) <
		    MINOR_SHARE * cost_of(a, *order, true))
			break;
		array_add(&a->verdict->suspects)->limit = *p;
		lines_merge(&a->verdict->evidence, &a->of[*p].words.evidence);
	}
}

static void release(struct account *a)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->of); i++)
		record_clear(&a->of[i].words);
}

/* Most of the cost, and more than any other could have. */
static bool is_named(const struct account *a, enum limit first)
{
	for (enum limit limit = 0;
	     first != LIMIT_NONE && limit < LIMIT_UNDETERMINED; limit++)
		if (limit != first && a->of[limit].doubt >= a->of[first].claim)
			return false;
	return first != LIMIT_NONE &&
	       a->of[first].claim > fmax(a->cost, claimed(a)) / 2;
}

void account_close(struct account *a)
{
	enum limit sure[LIMIT_NONE], possible[LIMIT_NONE];
	struct verdict *v = a->verdict;

	rank(a, false, sure);
	rank(a, true, possible);
	set_shares(a, sure);
	if (is_named(a, sure[0])) {
		v->limit = sure[0];
		for (enum limit *p = sure; *p != LIMIT_NONE; p++)
			lines_merge(&v->evidence, &a->of[*p].words.evidence);
	} else {
		set_suspects(a, possible);
		lines_merge(&v->evidence, &account_doubt(a)->evidence);
	}
	take_advice(v, &a->of[v->limit].words, a->asker);
	/* Where nothing would tell them apart, one is mended and the test repeated. */
	if (!v->advice.n && possible[0] != LIMIT_NONE)
		take_advice(v, &a->of[possible[0]].words, a->asker);
	release(a);
}

void account_close_as(struct account *a, enum limit limit)
{
	struct verdict *v = a->verdict;

	v->limit = limit;
	v->unexplained_percent = 100 - v->delivered_percent;
	lines_merge(&v->evidence, &a->of[limit].words.evidence);
	take_advice(v, &a->of[limit].words, a->asker);
	release(a);
}
