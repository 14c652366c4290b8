/* SPDX-License-Identifier: GPL-2.0 */
/* Judges a saved result again, as the command that made it did. */
#ifndef WR_TEST_REJUDGE_H
#define WR_TEST_REJUDGE_H

#include <json-c/json.h>

#include "base/json.h"
#include "cli/command.h"
#include "judge/judge.h"

/* Returns NULL if @text is no JSON. */
static inline struct result *parse_result(const char *text)
{
	json_object *json = json_tokener_parse(text);
	size_t memory = DECODE_MEMORY_MAX;
	struct result *result;

	if (!json)
		return NULL;
	result = record_new(result_type);
	json_decode(json, result, &memory);
	json_object_put(json);
	return result;
}

static inline void rejudge(struct result *r)
{
	verdict_set(&r->run.verdict, LIMIT_UNDETERMINED);
	if (text_is(r->command, "send")) {
		judge_raw(&r->run, FOR_SEND);
	} else if (text_is(r->command, "tcp")) {
		judge_tcp(&r->run);
	} else if (text_is(r->command, "sockets")) {
		judge_sockets(&r->sockets, &r->run.verdict);
	} else if (text_is(r->command, "compare")) {
		judge_compare(&r->compare, &r->run);
	} else if (text_is(r->command, "validate")) {
		for_each(trial, r->validate.trials)
			judge_raw(trial, FOR_VALIDATE);
		judge_validate(&r->validate, &r->run.verdict);
	}
	advice_keep_options(r);
}

#endif
