// SPDX-License-Identifier: GPL-2.0
/* The answer, in the one or two sentences with which a result begins. */
#include <ctype.h>

#include "judge/marks/marks.h"
#include "output/render.h"

const char *outcome_word(const struct result *result)
{
	static const char *const words[OUTCOME_NONE + 1] = {
		[OUTCOME_PASS] = "PASS",
		[OUTCOME_INCONCLUSIVE] = "INCONCLUSIVE",
		[OUTCOME_FAIL] = "FAIL",
	};

	return words[result->outcome];
}

char *answer_of_marks(const struct result *result)
{
	const struct check *worst = NULL, *first = array_at(result->checks, 0);
	const char *error = result->error.message;
	bool doubt = error &&
		     !strncmp(error, DOUBT_PREFIX, strlen(DOUBT_PREFIX));
	char *text = NULL;

	if (!outcome_word(result))
		return NULL;
	for_each(check, result->checks)
		if (check->message && check->outcome == result->outcome &&
		    (!worst || check_is_worse(check, worst)))
			worst = check;
	if (result->outcome == OUTCOME_PASS &&
	    text_is(first->mark, "max-regression"))
		set_textf(&text, "No rate fell by more than %g%%.",
			  first->bound);
	else if (result->outcome == OUTCOME_PASS)
		set_text(&text, "Every pass mark is met.");
	else if (worst && (result->outcome == OUTCOME_FAIL || !error || doubt))
		set_textf(&text, "%s.", worst->message);
	else if (doubt)
		set_textf(&text, "%s.", error + strlen(DOUBT_PREFIX));
	else if (error)
		set_textf(&text, "%s.", error);
	return text;
}

char *answer_of_limit(const struct result *result)
{
	const struct verdict *v = &result->run.verdict;
	const struct tcp_result *tcp = &result->run.tcp;
	struct way_text place = verdict_place(result);
	char *text = NULL;

	if (!limit_sentences[v->limit])
		return NULL;
	/* Say first that a run failed, since its figures may be incomplete. */
	set_textf(&text, "%s%s",
		  result->ok || outcome_word(result) ? "" : "The run failed. ",
		  limit_sentences[v->limit]);
	if (known(tcp->transactions_per_second))
		set_textf(&text, "%s: %s transactions a second", text,
			  COUNT(tcp->transactions_per_second));
	else if (known(v->delivered_percent) && known(v->ceiling_bps))
		set_textf(&text, "%s: %s%s%s", text, delivery_text(result, v).s,
			  *place.s ? ", " : "", place.s);
	else if (known(tcp->goodput_bps))
		set_textf(&text, "%s: TCP delivers %s", text,
			  BPS(tcp->goodput_bps));
	set_textf(&text, "%s%s.", text,
		  result->sockets.sockets.n ? " (the busiest connection)" : "");
	return text;
}

/* Adds a sentence to the first line, unless that has it already. */
static void add_sentence(char **line, const char *text)
{
	if (*line && text && !strstr(*line, text))
		set_textf(line, "%s %c%s.", *line, toupper((u8)*text),
			  text + 1);
}

/* What any reader of the first line must know too. */
static void qualify(char **line, const struct result *result)
{
	char *errors = errors_in_words(&result->validate);

	for_each(link, result->run.links)
		if (link_is_slow(link))
			add_sentence(line, TEXTF(SLOW_LINK, BPS(link->bps),
						 BPS(link->best_bps)));
	add_sentence(line, errors);
	if (errors && result->validate.error_test.quick &&
	    result->outcome == OUTCOME_PASS)
		add_sentence(line, "this was a quick check");
	free(errors);
}

void render_answer(struct doc *doc, const struct result *result)
{
	char *marks = answer_of_marks(result), *limit = answer_of_limit(result);

	qualify(marks ? &marks : &limit, result);
	if (marks)
		doc_put(doc, BLOCK_ANSWER, outcome_word(result), "%s", marks);
	if (limit)
		doc_put(doc, BLOCK_ANSWER, NULL, "%s", limit);
	if (result->note)
		doc_put(doc, BLOCK_PARAGRAPH, "Note", "%s", result->note);
	marks_table(doc, result);
	if (marks || limit || result->note || result->checks.n)
		doc_gap(doc);
	free(marks);
	free(limit);
}
