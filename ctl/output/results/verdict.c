// SPDX-License-Identifier: GPL-2.0
/* A verdict: the limit, what each cause cost, the evidence and the advice. */
#include "output/render.h"

/*
 * Whether to print the breakdown of costs. There is none if the link or the requested
 * rate is the limit.
 */
static bool has_account(const struct verdict *v)
{
	return known(v->delivered_percent) && limit_weight(v->limit);
}

/* The words that follow "X% of RATE", which depend on the kind of result. */
static const char *delivery_of(const struct result *result)
{
	const struct raw_port *port = array_at(result->run.ports, 0);

	if (result->run.verdict.of_error_test)
		return "arrived intact in the error test";
	if (text_is(result->command, "validate"))
		return result->run.verdict.sender_alone ?
			       "was sent" :
			       "is the highest rate that passes";
	return has_tx(port) && !has_rx(port) ? "was sent" : "arrived";
}

/* Shows as many digits as it takes for a small shortfall not to read as 100%. */
struct way_text delivery_text(const struct result *result,
			      const struct verdict *v)
{
	struct way_text text;

	if (has_account(v))
		snprintf(text.s, sizeof(text.s), "%s of %s %s",
			 fmt_beside(v->delivered_percent, 100, "%").s,
			 BPS(v->ceiling_bps), delivery_of(result));
	else
		snprintf(text.s, sizeof(text.s), "%s of %s",
			 PERCENT(v->delivered_percent), BPS(v->ceiling_bps));
	return text;
}

static void print_account(struct doc *doc, const struct result *result,
			  const struct verdict *v)
{
	if (!has_account(v))
		return;
	if (doc->account)
		doc->account(doc, v);
	doc_row(doc, "account", "%s", delivery_text(result, v).s);
	for_each(cause, v->causes)
		doc_row(doc, "", "%s costs %s", limit_name(cause->limit),
			PERCENT(cause->percent));
	if (v->unexplained_percent >= 0.05) /* less would read as 0.0% */
		doc_row(doc, "", "%s is unexplained",
			PERCENT(v->unexplained_percent));
}

/* The limit, @where it was met, and what else it may be. */
static struct way_text verdict_heading(const struct verdict *v,
				       const char *where)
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

static void print_verdict(struct doc *doc, const struct result *result,
			  const struct verdict *v, enum block_kind heading)
{
	if (!record_known(v))
		return;
	doc_put(doc, heading, NULL, "Limit: %s",
		verdict_heading(v, verdict_place(result).s).s);
	print_account(doc, result, v);
	/* That nothing is wrong needs no evidence. */
	for_each(line, v->evidence)
		if (doc->verbose || limit_weight(v->limit))
			doc_row(doc,
				index_of(line, v->evidence) ? "" : "because",
				"%s", text_of(line->text));
	for_each(advice, v->advice)
		doc_row(doc, "try", "%s", text_of(advice->text));
}

void render_verdict(struct doc *doc, const struct verdict *verdict)
{
	print_verdict(doc, BLANK(result), verdict, BLOCK_LINE);
}

/* The direction in which a study met its limit, or "". Other results name it in their evidence. */
struct way_text verdict_place(const struct result *result)
{
	const struct verdict *v = &result->run.verdict;
	const struct study_log *log = result_log(result);

	if (v->direction == WAYS || !limit_weight(v->limit) || !log->dev)
		return (struct way_text){ "" };
	return way_text(log, v->direction);
}

void render_conclusion(struct doc *doc, const struct result *result)
{
	print_verdict(doc, result, &result->run.verdict, BLOCK_SECTION);
}
