// SPDX-License-Identifier: GPL-2.0
#include "render/text.h"
#include "render/verdict.h"

void render_verdict(FILE *out, json_object *verdict)
{
	json_object *item;

	if (!verdict)
		return;
	text_printf(out, "Limit: %s", text_of(verdict, "limit"));
	res_for_each(item, verdict, "suspects")
		text_printf(out, "%s%s", item_i ? " or " : "; the suspect is ",
			    text_of(item, ""));
	fputc('\n', out);
	res_for_each(item, verdict, "evidence")
		text_row(out, item_i ? "" : "because", "%s", text_of(item, ""));
	res_for_each(item, verdict, "advice")
		text_row(out, "try", "%s", text_of(item, ""));
}
