/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that turn signs into an account. docs/verdicts.md has the same table. */
#ifndef WR_DIAGNOSIS_RULES_H
#define WR_DIAGNOSIS_RULES_H

#include "judge/account.h"
#include "judge/diagnosis/words/words.h"

#define NEEDS_MAX 3

enum traffic_kind {
	OF_RAW = 1,
	OF_TCP = 2,
	OF_BOTH = 3
};

/*
 * A rule claims its cost if its signs hold, suspects if one is unknown, and is silent
 * if one fails.
 */
struct rule {
	enum limit limit;
	enum traffic_kind traffic;
	size_t cost; /* these offsets are in struct signs */
	struct need {
		size_t sign;
		bool holds;
	} needs[NEEDS_MAX];
	enum experiment experiment; /* that would tell it apart */
	const char *words; /* the topic of its sentences */
};

/* It ends in one with no words. Tests change it, to show that each rule matters. */
extern struct rule rules[];

/* Sets @v from the signs of @s. */
void diagnose(struct verdict *v, const struct subject *s, enum asker asker);

#endif
