// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

static void print_account(FILE *out, const struct verdict *v)
{
	if (!known(v->delivered_percent) || !limit_weight(v->limit))
		return;
	text_printf(out, "  %-11s %8s delivered, of %s\n", "account",
		    PERCENT(v->delivered_percent), BPS(v->ceiling_bps));
	for_each(cause, v->causes)
		text_printf(out, "%13s %8s %s\n", "+", PERCENT(cause->percent),
			    limit_name(cause->limit));
	text_printf(out, "%13s %8s unexplained\n", "+",
		    PERCENT(unexplained_to_show(v)));
}

static void print_verdict(FILE *out, const struct verdict *v, const char *where)
{
	if (!record_known(v))
		return;
	text_printf(out, "Limit: %s", limit_name(v->limit));
	if (*where)
		text_printf(out, ", %s", where);
	for_each(suspect, v->suspects)
		text_printf(out, "%s%s",
			    index_of(suspect, v->suspects) ? " or " :
							     "; it may be ",
			    limit_name(suspect->limit));
	fputc('\n', out);
	print_account(out, v);
	for_each(line, v->evidence)
		text_row(out, index_of(line, v->evidence) ? "" : "because",
			 "%s", text_of(line->text));
	for_each(advice, v->advice)
		text_row(out, "try", "%s", text_of(advice->text));
}

void render_verdict(FILE *out, const struct verdict *verdict)
{
	print_verdict(out, verdict, "");
}

/* Outside a study, the evidence begins with the port or the way. */
struct way_text verdict_place(const struct result *result)
{
	const struct verdict *v = &result->run.verdict;
	const struct study_log *log = result_log(result);

	if (v->direction == WAYS || !limit_weight(v->limit) || !log->dev)
		return (struct way_text){ "" };
	return way_text(log, v->direction);
}

void render_conclusion(FILE *out, const struct result *result)
{
	print_verdict(out, &result->run.verdict, verdict_place(result).s);
	if (result->outcome != OUTCOME_NONE)
		text_printf(out, "Outcome: %s\n",
			    outcome_names[result->outcome]);
}
