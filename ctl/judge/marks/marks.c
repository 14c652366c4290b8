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
			double value, double bound, const char *subject, ...)
{
	struct check *check = array_add(&t->result->checks);

	set_text(&check->mark, mark);
	set_text(&check->unit, unit);
	check->value = value;
	check->bound = bound;
	check->outcome = OUTCOME_PASS;
	check->subject = format_args(subject);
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

void check_miss(struct grade *t, struct check *check, bool doubt)
{
	check->outcome = doubt || isnan(check->value) ? OUTCOME_INCONCLUSIVE :
							OUTCOME_FAIL;
	set_text(&check->message, error_message());
	if (check->outcome > t->outcome ||
	    (t->blamed && check_is_worse(check, t->blamed)))
		blame(t, check->outcome, check);
}

struct check *check_delay(struct grade *t, const char *subject,
			  const struct delay *d, const struct verdict *verdict)
{
	double most = (double)d->most_ns;
	bool host = limit_is_cpu(verdict->limit) && !(d->least_ns > most);
	bool own_queue = !host && d->queued_at_pps > 0 && !(d->least_ns > most);
	struct check *c =
		check_add(t, d->mark, "ns", d->ns, most, "%s", subject);

	if (d->ns <= most && d->probes_lost_percent > PROBES_LOST_PERCENT) {
		error_set(
			"%s: %s of the probes got no answer, so the 99th percentile is unknown",
			subject, PERCENT(d->probes_lost_percent));
		check_miss(t, c, true);
	}
	if (d->ns <= most)
		return c;
	error_set("%s: the %s is %s, and %s%s allows %s%s", subject, d->what,
		  fmt_beside(d->ns, most, "ns").s, d->of_stream ? "its " : "--",
		  d->mark, NS(most),
		  host ? "; the test host was at its limit" : "");
	if (own_queue)
		error_set(
			"%s; frames waited in the sender's own ring, so give --rate %s",
			error_message(),
			TEXTF("%.0fpps", floor(0.9 * d->queued_at_pps)));
	check_miss(t, c, host || own_queue);
	return c;
}

const struct rate *floor_at(const struct floors *floors, double size)
{
	const struct rate *rate = NULL;

	for (const struct floor *f = floors->at; f < floors->at + floors->n;
	     f++)
		if ((double)f->size == size || (!f->size && !rate))
			rate = &f->rate;
	return rate;
}

struct check *check_rate(struct grade *t, const char *mark, const char *subject,
			 const struct rate *least, const double *rates)
{
	static const char *const units[] = {
		[RATE_PERCENT] = "%", [RATE_PPS] = "pps", [RATE_BPS] = "b/s"
	};

	return check_add(t, mark, units[least->unit], rates[least->unit],
			 least->value, "%s", subject);
}

void check_loss(struct grade *t, const char *subject, const struct verdict *v,
		double crc_errors, bool can_fail)
{
	bool sure = (v->limit == LIMIT_LOSS && can_fail) || crc_errors > 0;

	if (!sure && v->limit != LIMIT_LOSS && !verdict_suspects(v, LIMIT_LOSS))
		return;
	if (crc_errors > 0)
		error_set("%s: %s frames had a bad CRC", subject,
			  COUNT(crc_errors));
	else
		error_set("%s: frames are lost, %s", subject,
			  sure ? "and no overload explains it" :
				 "perhaps by a fault");
	error_set("%s; to allow some loss, give --max-loss", error_message());
	check_miss(t,
		   check_add(t, "max-loss", "%",
			     fmax(verdict_share(v, LIMIT_LOSS),
				  v->unexplained_percent),
			     0, "%s", subject),
		   !sure);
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
