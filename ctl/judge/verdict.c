// SPDX-License-Identifier: GPL-2.0
#include "judge/verdict.h"

const char *limit_name(enum limit limit)
{
	static const char *const names[] = {
		[LIMIT_LINK] = "link",
		[LIMIT_BUS] = "bus",
		[LIMIT_ADAPTER] = "adapter",
		[LIMIT_PAUSE] = "pause",
		[LIMIT_SENDER_CPU] = "sender-cpu",
		[LIMIT_RECEIVER_CPU] = "receiver-cpu",
		[LIMIT_RECEIVE_WINDOW] = "receive-window",
		[LIMIT_SEND_BUFFER] = "send-buffer",
		[LIMIT_LOSS] = "loss",
		[LIMIT_LATENCY] = "latency",
		[LIMIT_SENDER_APPLICATION] = "sender-application",
		[LIMIT_RECEIVER_APPLICATION] = "receiver-application",
		[LIMIT_REQUESTED_RATE] = "requested-rate",
		[LIMIT_CORRUPTION] = "corruption",
		[LIMIT_SLOWER_HOP] = "slower-hop",
		[LIMIT_UNDETERMINED] = "undetermined",
	};

	return names[limit];
}

bool limit_is_host(enum limit limit)
{
	return limit == LIMIT_SENDER_CPU || limit == LIMIT_RECEIVER_CPU;
}

/* A fault matters more than a ceiling, and the link's ceiling more than the host's. */
int limit_weight(enum limit limit)
{
	switch (limit) {
	case LIMIT_LINK:
	case LIMIT_REQUESTED_RATE:
		return 0;
	case LIMIT_UNDETERMINED:
		return 1;
	case LIMIT_LOSS:
		return 4;
	case LIMIT_CORRUPTION:
		return 5;
	default:
		return limit_is_host(limit) ? 2 : 3;
	}
}

const char *way_name(enum way_id way)
{
	static const char *const names[WAYS] = { "forward", "reverse", "both" };

	return names[way];
}

struct fmt way_key(enum way_id way, const char *test)
{
	struct fmt key;

	snprintf(key.s, sizeof(key.s), "%s%s",
		 way == WAY_REVERSE ? "reverse_" : "", test);
	return key;
}

struct way_text way_text(json_object *result, enum way_id way)
{
	struct way_text text = { "both ways at once" };

	if (way != WAY_BOTH)
		snprintf(text.s, sizeof(text.s), "%.150s to %.150s",
			 text_of(result, way ? "to" : "dev"),
			 text_of(result, way ? "dev" : "to"));
	return text;
}

void verdict_direction(json_object *verdict, enum way_id way)
{
	res_set_str(verdict, "direction", way_name(way));
}

json_object *verdict_set(json_object *o, enum limit limit)
{
	json_object *verdict = res_object(o, "verdict");

	res_set_str(verdict, "limit", limit_name(limit));
	res_array(verdict, "evidence");
	res_array(verdict, "advice");
	return verdict;
}

json_object *verdict_copy(json_object *o, json_object *verdict)
{
	if (!res_len(verdict, "evidence"))
		return verdict_set(o, LIMIT_UNDETERMINED);
	return res_set(o, "verdict", res_copy(verdict));
}

enum limit verdict_limit(json_object *verdict)
{
	enum limit limit = LIMIT_LINK;

	while (limit < LIMIT_UNDETERMINED &&
	       !res_is(verdict, "limit", limit_name(limit)))
		limit++;
	return limit;
}

void verdict_suspect(json_object *verdict, enum limit limit)
{
	res_set_str(res_get(verdict, "suspects") ?:
						   res_array(verdict, "suspects"),
		    NULL, limit_name(limit));
}

bool verdict_suspects(json_object *verdict, enum limit limit)
{
	json_object *suspect;

	res_for_each(suspect, verdict, "suspects")
		if (res_is(suspect, "", limit_name(limit)))
			return true;
	return false;
}
