/* SPDX-License-Identifier: GPL-2.0 */
/* What the pass marks of every command share. */
#ifndef WR_JUDGE_MARKS_H
#define WR_JUDGE_MARKS_H

#include "judge/judge.h"

/* What the error of an inconclusive run begins with. */
#define DOUBT_PREFIX "inconclusive: "

/* The worst outcome so far, and why: the first mark that gave it, at its worst. */
struct grade {
	struct result *result;
	enum outcome outcome;
	const struct check *blamed; /* NULL if no check is the reason */
	struct error why, run;
};

/* @err is what the run gave. */
void grade_open(struct grade *t, struct result *result, int err);
/* Sets the result's outcome, and returns what the command is to. */
int grade_close(struct grade *t);
/* Takes the message that was recorded last as the reason for @outcome. */
void grade_worsen(struct grade *t, enum outcome outcome);

/* Adds a check that has passed. Its @subject is a format. */
__printf(6, 7) struct check *check_add(struct grade *t, const char *mark,
				       const char *unit, double value,
				       double bound, const char *subject, ...);
/* It has not, and the recorded message says why. An unknown value is in doubt. */
void check_miss(struct grade *t, struct check *check, bool doubt);

struct delay {
	const char *mark, *what;
	double ns;
	double least_ns; /* which a test host that is short of CPU cannot have caused */
	u64 most_ns;
	bool of_stream; /* the mark is in a profile's section, and has no dashes */
};

/* Holds a latency or a jitter to its mark. */
struct check *check_delay(struct grade *t, const char *subject,
			  const struct delay *d, const struct verdict *verdict);

bool check_is_floor(const struct check *c);
/* Figures count only between checks of one mark. */
bool check_is_worse(const struct check *c, const struct check *than);

/* Whether the verdict leaves the link in the clear, or perhaps so. */
bool may_be_the_host(const struct verdict *verdict);

#endif
