/* SPDX-License-Identifier: GPL-2.0 */
/* What the pass marks of every command share. */
#ifndef WR_JUDGE_MARKS_H
#define WR_JUDGE_MARKS_H

#include "judge/judge.h"

/* What the error of an inconclusive run begins with. */
#define DOUBT_PREFIX "inconclusive: "

#define SLOW_LINK "the link runs at only %s, where its ports advertise %s"

/* What goes before a mark's name: one in a profile's section has no dashes. */
#define DASHES(marks) ((marks)->stream ? "its " : "--")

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

/* Adds a check that has passed. */
struct check *check_add(struct grade *t, const char *mark, const char *unit,
			double value, double bound, const char *subject);
/* It has not, for this reason. An unknown value is in doubt. */
__printf(4, 5) void check_miss(struct grade *t, struct check *check, bool doubt,
			       const char *fmt, ...);

struct delay {
	const char *subject;
	const struct verdict *verdict;
	const struct latency *ns;
	bool round_trip;
	double probes_lost_percent; /* if probes timed it */
	double queued_at_pps; /* the rate of a sender that kept its own queue full, or 0 */
};

/* Holds it to the marks for latency and jitter, where those are set. */
void mark_delay(struct grade *t, const struct delay *d, const struct marks *m);

/* Adds a check that has passed, of the one of @rates that the unit of @least indexes. */
struct check *check_rate(struct grade *t, const char *mark, const char *subject,
			 const struct rate *least, const double *rates);
/* Where no --max-loss was given, lets nothing pass above a loss that may be a fault. */
void check_loss(struct grade *t, const char *subject, const struct verdict *v,
		double crc_errors, bool can_fail);

/* faults.c */
void mark_faults(struct grade *t);
/* Each command's own marks. */
void mark_frames(struct grade *t, const struct marks *marks);
void mark_tcp(struct grade *t, const struct marks *marks);
void mark_comparison(struct grade *t, const struct marks *marks);
void mark_validation(struct grade *t, const struct marks *marks);
/* raw.c: what a port's pass needs, and none of its @n marks asks for. */
void mark_the_rest(struct grade *t, const struct raw_port *port,
		   const struct marks *marks, size_t n);
/* Holds @rx, which is the port's or one stream's, to the mark for loss. */
void mark_loss(struct grade *t, const char *name, const struct raw_port *port,
	       const struct rx *rx, const struct marks *m);

bool check_is_floor(const struct check *c);
/* Figures count only between checks of one mark. */
bool check_is_worse(const struct check *c, const struct check *than);

/* Whether the verdict leaves the link in the clear, or perhaps so. */
bool may_be_the_host(const struct verdict *verdict);

#endif
