// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

const struct delivery *delivery_of(const struct result *result)
{
	static const struct delivery arrived = { "arrived", "arrived" };
	static const struct delivery sent = { "sent", "was sent" };
	static const struct delivery passed = {
		"throughput", "is the highest rate that passes"
	};
	const struct raw_port *port = array_at(result->run.ports, 0);

	if (text_is(result->command, "validate"))
		return result->run.verdict.sender_alone ? &sent : &passed;
	return has_tx(port) && !has_rx(port) ? &sent : &arrived;
}

/* A small fault must not read as 100%. */
struct way_text delivery_text(const struct result *result,
			      const struct verdict *v)
{
	struct way_text text;

	if (has_account(v))
		snprintf(text.s, sizeof(text.s), "%s of %s %s",
			 fmt_beside(v->delivered_percent, 100, "%").s,
			 BPS(v->ceiling_bps), delivery_of(result)->predicate);
	else
		snprintf(text.s, sizeof(text.s), "%s of %s",
			 PERCENT(v->delivered_percent), BPS(v->ceiling_bps));
	return text;
}

static void print_account(FILE *out, const struct result *result,
			  const struct verdict *v)
{
	if (!has_account(v))
		return;
	text_row(out, "account", "%s", delivery_text(result, v).s);
	for_each(cause, v->causes)
		text_row(out, "", "%s costs %s", limit_name(cause->limit),
			 PERCENT(cause->percent));
	if (has_unexplained(v))
		text_row(out, "", "%s is unexplained",
			 PERCENT(v->unexplained_percent));
}

struct way_text verdict_heading(const struct verdict *v, const char *where)
{
	struct way_text text;
	size_t len = snprintf(text.s, sizeof(text.s), "%s%s%.160s",
			      limit_name(v->limit), *where ? ", " : "", where);

	for_each(suspect, v->suspects)
		if (len < sizeof(text.s))
			len += snprintf(text.s + len, sizeof(text.s) - len,
					"%s%s",
					index_of(suspect, v->suspects) ?
						" or " :
						"; it may be ",
					limit_name(suspect->limit));
	return text;
}

static void print_verdict(FILE *out, const struct result *result,
			  const struct verdict *v, const char *where)
{
	if (!record_known(v))
		return;
	text_printf(out, "Limit: %s\n", verdict_heading(v, where).s);
	print_account(out, result, v);
	for_each(line, v->evidence)
		text_row(out, index_of(line, v->evidence) ? "" : "because",
			 "%s", text_of(line->text));
	for_each(advice, v->advice)
		text_row(out, "try", "%s", text_of(advice->text));
}

void render_verdict(FILE *out, const struct verdict *verdict)
{
	print_verdict(out, BLANK(result), verdict, "");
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
	print_verdict(out, result, &result->run.verdict,
		      verdict_place(result).s);
	if (result->outcome != OUTCOME_NONE)
		text_printf(out, "Outcome: %s\n",
			    outcome_names[result->outcome]);
}
