// SPDX-License-Identifier: GPL-2.0
#include "judge/verdict.h"
#include "render/text.h"
#include "render/verdict.h"

static void print_verdict(FILE *out, json_object *verdict, const char *where)
{
	json_object *item;

	if (!verdict)
		return;
	text_printf(out, "Limit: %s", text_of(verdict, "limit"));
	if (where)
		text_printf(out, ", %s", where);
	res_for_each(item, verdict, "suspects")
		text_printf(out, "%s%s", item_i ? " or " : "; the suspect is ",
			    text_of(item, ""));
	fputc('\n', out);
	res_for_each(item, verdict, "evidence")
		text_row(out, item_i ? "" : "because", "%s", text_of(item, ""));
	res_for_each(item, verdict, "advice")
		text_row(out, "try", "%s", text_of(item, ""));
}

void render_verdict(FILE *out, json_object *verdict)
{
	print_verdict(out, verdict, NULL);
}

void render_conclusion(FILE *out, json_object *result)
{
	json_object *verdict = res_get(result, "verdict");
	enum way_id way = 0;

	while (way < WAYS && !res_is(verdict, "direction", way_name(way)))
		way++;
	if (way == WAYS || verdict_limit(verdict) == LIMIT_LINK)
		print_verdict(out, verdict, NULL);
	else
		print_verdict(out, verdict, way_text(result, way).s);
	if (res_str(result, "outcome"))
		text_printf(out, "Outcome: %s\n", res_str(result, "outcome"));
}
