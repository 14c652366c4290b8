/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The account of a shortfall. Each cause claims what it would cost by itself,
 * and one is named only if that is most of the whole. docs/verdicts.md has the
 * method. Costs are in percent of the ceiling.
 */
#ifndef WR_JUDGE_ACCOUNT_H
#define WR_JUDGE_ACCOUNT_H

#include "model/verdict.h"

struct account {
	struct verdict *verdict;
	enum asker asker;
	/*
	 * What there is to explain. It is the shortfall, or more where causes
	 * multiply; they then share the shortfall in proportion.
	 */
	double cost;
	/* The part of the shortfall that is the measurement's own margin. */
	double margin;
	struct {
		double claim, doubt;
		struct verdict words;
	} of[LIMIT_NONE];
};

/*
 * Begins @v afresh. If @percent of @ceiling_bps is unknown the cost is 100, and
 * the verdict will name a limit but give no shares.
 */
void account_open(struct account *a, struct verdict *v, enum asker asker,
		  double ceiling_bps, double percent);
/* These return where to put the evidence and the advice. */
struct verdict *account_claim(struct account *a, enum limit limit, double cost);
/* For a cause that may cost up to @cost. Of equals, the lower limit is listed first. */
struct verdict *account_suspect(struct account *a, enum limit limit,
				double cost);
/* What is said only if no cause is named: the command that would tell. */
struct verdict *account_doubt(struct account *a);
/*
 * Takes over the causes and suspects of @from, scaled to @cost in all, and its
 * words.
 */
void account_adopt(struct account *a, const struct verdict *from, double cost);
void account_close(struct account *a);
/* For a shortfall that is all margin. */
void account_close_as(struct account *a, enum limit limit);

#endif
