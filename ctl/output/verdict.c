// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

static void print_verdict(FILE *out, const struct verdict *v, const char *where)
{
	if (!record_known(v))
		return;
	text_printf(out, "Limit: %s", limit_name(v->limit));
	if (where)
		text_printf(out, ", %s", where);
	for_each(suspect, v->suspects)
		text_printf(out, "%s%s",
			    index_of(suspect, v->suspects) ?
				    " or " :
				    "; the suspect is ",
			    limit_name(suspect->limit));
	fputc('\n', out);
	for_each(line, v->evidence)
		text_row(out, index_of(line, v->evidence) ? "" : "because",
			 "%s", text_of(line->text));
	for_each(advice, v->advice)
		text_row(out, "try", "%s", text_of(advice->text));
}

void render_verdict(FILE *out, const struct verdict *verdict)
{
	print_verdict(out, verdict, NULL);
}

void render_conclusion(FILE *out, const struct result *result)
{
	const struct verdict *v = &result->run.verdict;

	if (v->direction == WAYS || v->limit == LIMIT_LINK)
		print_verdict(out, v, NULL);
	else
		print_verdict(out, v,
			      way_text(result_log(result), v->direction).s);
	if (result->outcome != OUTCOME_NONE)
		text_printf(out, "Outcome: %s\n",
			    outcome_names[result->outcome]);
}
