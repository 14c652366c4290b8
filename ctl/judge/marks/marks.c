// SPDX-License-Identifier: GPL-2.0
#include "judge/marks/marks.h"

/* With more of the probes unanswered, their 99th percentile is not known. */
#define PROBES_LOST_PERCENT 1

void grade_open(struct grade *t, struct result *result, int err)
{
	*t = (struct grade){ result };
	error_keep(&t->run, err);
}

static void blame(struct grade *t, enum outcome outcome,
		  const struct check *check)
{
	t->outcome = outcome;
	t->blamed = check;
	t->why.err = 0;
	error_keep(&t->why, ERR_FAILED);
}

void grade_worsen(struct grade *t, enum outcome outcome)
{
	if (outcome > t->outcome)
		blame(t, outcome, NULL);
}

/* A run that did not finish has not shown that the rest would pass. */
int grade_close(struct grade *t)
{
	enum outcome outcome = MAX(
		t->outcome, t->run.err ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS);

	if (t->run.err != ERR_REFUSED)
		t->result->outcome = outcome;
	if (t->run.err)
		return error_resume(&t->run);
	if (outcome == OUTCOME_INCONCLUSIVE)
		return fail(DOUBT_PREFIX "%s", t->why.message);
	return error_resume(&t->why);
}

struct check *check_add(struct grade *t, const char *mark, const char *unit,
			double value, double bound, const char *subject)
{
	struct check *check = array_add(&t->result->checks);

	set_text(&check->mark, mark);
	set_text(&check->unit, unit);
	check->value = value;
	check->bound = bound;
	check->outcome = OUTCOME_PASS;
	set_text(&check->subject, subject);
	return check;
}

bool check_is_floor(const struct check *c)
{
	return c->mark && !strncmp(c->mark, "min-", 4);
}

bool check_is_worse(const struct check *c, const struct check *than)
{
	if (c->outcome != than->outcome)
		return c->outcome > than->outcome;
	if (!text_is(c->mark, than->mark) || c->bound != than->bound)
		return false;
	return check_is_floor(c) ? c->value < than->value :
				   c->value > than->value;
}

void check_miss(struct grade *t, struct check *check, bool doubt,
		const char *fmt, ...)
{
	check->outcome = doubt || isnan(check->value) ? OUTCOME_INCONCLUSIVE :
							OUTCOME_FAIL;
	check->message = format_args(fmt);
	error_set("%s", check->message);
	if (check->outcome > t->outcome ||
	    (t->blamed && check_is_worse(check, t->blamed)))
		blame(t, check->outcome, check);
}

/* A test host that is short of CPU cannot have caused the @least_ns. */
static void check_delay(struct grade *t, struct check *c, const struct delay *d,
			const char *what, double least_ns, const char *dashes)
{
	bool host = limit_is_cpu(d->verdict->limit) && !(least_ns > c->bound);
	bool own_queue = d->queued_at_pps > 0 && !(least_ns > c->bound);
	const char *advice = TEXTF(
		"; frames waited in the sender's own ring, so give --rate %.0fpps",
		floor(0.9 * d->queued_at_pps));

	if (!(c->value <= c->bound))
		check_miss(t, c, host || own_queue,
			   "%s: the %s is %s, and %s%s allows %s%s", c->subject,
			   what, fmt_beside(c->value, c->bound, "ns").s, dashes,
			   c->mark, NS(c->bound),
			   host	     ? "; the test host was at its limit" :
			   own_queue ? advice :
				       "");
	else if (d->probes_lost_percent > PROBES_LOST_PERCENT)
		check_miss(
			t, c, true,
			"%s: %s of the probes got no answer, so the 99th percentile is unknown",
			c->subject, PERCENT(d->probes_lost_percent));
}

void mark_delay(struct grade *t, const struct delay *d, const struct marks *m)
{
	const char *what = d->round_trip ? "round trip's 99th percentile" :
					   "latency's 99th percentile";

	if (m->max_latency_ns)
		check_delay(t,
			    check_add(t, "max-latency", "ns", d->ns->p99,
				      (double)m->max_latency_ns, d->subject),
			    d, what, d->ns->min, DASHES(m));
	if (m->max_jitter_ns)
		check_delay(t,
			    check_add(t, "max-jitter", "ns", d->ns->jitter,
				      (double)m->max_jitter_ns, d->subject),
			    d, "jitter", 0, DASHES(m));
}

struct check *check_rate(struct grade *t, const char *mark, const char *subject,
			 const struct rate *least, const double *rates)
{
	static const char *const units[] = {
		[RATE_PERCENT] = "%", [RATE_PPS] = "pps", [RATE_BPS] = "b/s"
	};

	return check_add(t, mark, units[least->unit], rates[least->unit],
			 least->value, subject);
}

void check_loss(struct grade *t, const char *subject, const struct verdict *v,
		double crc_errors, bool can_fail)
{
	bool sure = (v->limit == LIMIT_LOSS && can_fail) || crc_errors > 0;
	double percent =
		fmax(verdict_share(v, LIMIT_LOSS), v->unexplained_percent);
	const char *why =
		sure ? "frames are lost, and no overload explains it" :
		       "frames are lost, perhaps by a fault";

	if (sure || v->limit == LIMIT_LOSS || verdict_suspects(v, LIMIT_LOSS))
		check_miss(t,
			   check_add(t, "max-loss", "%", percent, 0, subject),
			   !sure, "%s: %s; to allow some loss, give --max-loss",
			   subject,
			   crc_errors > 0 ? TEXTF("%s had a bad CRC",
						  FRAMES(crc_errors)) :
					    why);
}

bool may_be_the_host(const struct verdict *verdict)
{
	if (verdict->limit != LIMIT_UNDETERMINED)
		return limit_is_host(verdict->limit);
	for_each(suspect, verdict->suspects)
		if (limit_is_host(suspect->limit))
			return true;
	for_each(cause, verdict->causes)
		if (limit_is_host(cause->limit))
			return true;
	return !verdict->suspects.n;
}
