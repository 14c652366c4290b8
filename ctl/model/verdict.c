// SPDX-License-Identifier: GPL-2.0
#include "model/verdict.h"

/* A fault matters more than a ceiling, and the link's ceiling more than the host's. */
int limit_weight(enum limit limit)
{
	switch (limit) {
	case LIMIT_LINK:
	case LIMIT_REQUESTED_RATE:
		return 0;
	case LIMIT_UNDETERMINED:
	case LIMIT_NONE:
		return 1;
	case LIMIT_LOSS:
		return 4;
	case LIMIT_CORRUPTION:
		return 5;
	default:
		return limit_is_host(limit) ? 2 : 3;
	}
}

struct way_text way_text(const struct study_log *log, enum way way)
{
	struct way_text text = { "both ways at once" };

	if (way != WAY_BOTH)
		snprintf(text.s, sizeof(text.s), "%.150s to %.150s",
			 text_of(way ? log->to : log->dev),
			 text_of(way ? log->dev : log->to));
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

void verdict_advice(struct verdict *v, enum advice_id id, const char *fmt, ...)
{
	struct advice *advice = array_add(&v->advice);
	va_list ap;

	advice->id = id;
	va_start(ap, fmt);
	advice->text = vformat(fmt, ap);
	va_end(ap);
}

void verdict_drop_advice(struct verdict *v, enum advice_id id)
{
	for (size_t i = v->advice.n; i--;)
		if (v->advice.item[i]->id == id)
			array_delete(&v->advice, i);
}

void verdict_suspect(struct verdict *v, enum limit limit)
{
	array_add(&v->suspects)->limit = limit;
}

bool verdict_suspects(const struct verdict *v, enum limit limit)
{
	for_each(suspect, v->suspects)
		if (suspect->limit == limit)
			return true;
	return false;
}
