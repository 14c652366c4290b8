// SPDX-License-Identifier: GPL-2.0
#include "model/verdict.h"

struct way_text way_text(const struct study_log *log, enum way way)
{
	struct way_text text = { "both ways at once" };

	if (way != WAY_BOTH)
		snprintf(text.s, sizeof(text.s), "%.150s to %.150s",
			 text_of(way ? log->to : log->dev),
			 text_of(way ? log->dev : log->to));
	return text;
}

struct way_text on_host(const char *host)
{
	struct way_text text = { "" };

	if (host)
		snprintf(text.s, sizeof(text.s), " on %.300s", host);
	return text;
}

struct verdict *verdict_set(struct verdict *v, enum limit limit)
{
	record_clear(v);
	v->limit = limit;
	return v;
}

void verdict_copy(struct verdict *v, const struct verdict *from)
{
	if (!from->evidence.n)
		verdict_set(v, LIMIT_UNDETERMINED);
	else if (v != from)
		record_copy(v, from);
}

void verdict_advice(struct verdict *v, unsigned int askers, const char *fmt,
		    ...)
{
	struct advice *advice = array_add(&v->advice);

	advice->askers = askers;
	advice->text = format_args(fmt);
}

bool verdict_suspects(const struct verdict *v, enum limit limit)
{
	for_each(suspect, v->suspects)
		if (suspect->limit == limit)
			return true;
	return false;
}

double verdict_share(const struct verdict *v, enum limit limit)
{
	for_each(cause, v->causes)
		if (cause->limit == limit)
			return cause->percent;
	return 0;
}

bool verdict_is_worse(const struct verdict *v, const struct verdict *than)
{
	int more = (int)limit_weight(v->limit) - (int)limit_weight(than->limit);
	double lead = than->delivered_percent - v->delivered_percent;
	/*
	 * Two measures of one rate differ a little, so a doubtful one must be clearly
	 * worse to count.
	 */
	double close = (v->limit == LIMIT_UNDETERMINED) !=
				       (than->limit == LIMIT_UNDETERMINED) ?
			       0.1 :
			       0.03;

	if (!limit_weight(v->limit) || !limit_weight(than->limit))
		return more > 0;
	if (fabs(lead) >
	    close * (100 - fmin(v->delivered_percent, than->delivered_percent)))
		return lead > 0;
	return more > 0;
}

bool way_is_worse(const struct verdict *v, const struct verdict *than)
{
	if (v->direction == WAY_BOTH &&
	    (limit_is_cpu(v->limit) ||
	     (limit_weight(than->limit) &&
	      !(v->delivered_percent < 0.9 * than->delivered_percent))))
		return false;
	return verdict_is_worse(v, than);
}
