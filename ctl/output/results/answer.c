// SPDX-License-Identifier: GPL-2.0
/* The answer, in the one or two sentences with which a result begins. */
#include <ctype.h>

#include "judge/marks/marks.h"
#include "output/render.h"

const char *outcome_word(enum outcome outcome)
{
	static const char *const words[OUTCOME_NONE + 1] = {
		[OUTCOME_PASS] = "PASS",
		[OUTCOME_INCONCLUSIVE] = "INCONCLUSIVE",
		[OUTCOME_FAIL] = "FAIL",
	};

	return words[outcome];
}

/* The error without the word that the outcome already is. */
static const char *bare_error(const struct result *result)
{
	const char *error = result->error.message;
	size_t len = strlen(DOUBT_PREFIX);

	return error && !strncmp(error, DOUBT_PREFIX, len) ? error + len :
							     error;
}

const char *reason_of(const struct result *result)
{
	const char *error = bare_error(result);
	bool broke_off = error && error == result->error.message;
	const struct check *worst = NULL;

	for_each(check, result->checks)
		if (check->message && check->outcome == result->outcome &&
		    (!worst || check_is_worse(check, worst)))
			worst = check;
	return worst && (result->outcome == OUTCOME_FAIL || !broke_off) ?
		       worst->message :
		       error;
}

bool answer_has_error(const struct result *result)
{
	bool has = text_is(bare_error(result), reason_of(result));

	for_each(check, result->checks)
		has |= text_is(bare_error(result), check->message);
	return has && result->outcome != OUTCOME_NONE &&
	       result->outcome != OUTCOME_PASS;
}

/* A message ends in advice if it names an option after a semicolon. */
static const char *advice_in(const char *message)
{
	const char *last = strrchr(message, ';');

	return last && strstr(last, " --") ? last : NULL;
}

/* The message, less its advice and with "the pass mark" for the option that set one. */
static char *in_words(const char *message)
{
	const char *end = advice_in(message) ?: strchr(message, '\0');
	char *text = NULL, *at;

	set_textf(&text, "%.*s.", (int)(end - message), message);
	at = strstr(text, " --min-") ?: strstr(text, " --max-");
	if (at)
		set_textf(&text, "%.*s the pass mark%s", (int)(at - text), text,
			  at + 1 + strcspn(at + 1, " ,."));
	return text;
}

static char *answer_of_marks(const struct result *result)
{
	const struct check *first = array_at(result->checks, 0);
	char *text = NULL;

	if (result->outcome == OUTCOME_PASS &&
	    text_is(first->mark, "max-regression"))
		set_textf(&text, "No rate fell by more than %g%%.",
			  first->bound);
	else if (result->outcome == OUTCOME_PASS)
		set_text(&text, "Every pass mark is met.");
	else if (result->outcome != OUTCOME_NONE)
		text = in_words(reason_of(result) ?: "no reason was saved");
	else if (!result->ok && limit_sentences[result->run.verdict.limit])
		/* Its figures may be incomplete. */
		set_text(&text, "The run failed.");
	return text;
}

/* What was delivered, to follow the sentence that names the limit. */
static struct way_text delivered(const struct result *result)
{
	const struct verdict *v = &result->run.verdict;
	const struct tcp_result *tcp = &result->run.tcp;
	struct way_text text = { "" }, place = verdict_place(result);

	if (known(tcp->transactions_per_second))
		snprintf(text.s, sizeof(text.s), ": %s transactions a second",
			 COUNT(tcp->transactions_per_second));
	else if (known(v->delivered_percent) && known(v->ceiling_bps))
		snprintf(text.s, sizeof(text.s), ": %.100s%s%.100s",
			 delivery_text(result, v).s, *place.s ? ", " : "",
			 place.s);
	else if (known(tcp->goodput_bps))
		snprintf(text.s, sizeof(text.s), ": TCP delivers %s",
			 BPS(tcp->goodput_bps));
	return text;
}

/* Adds a sentence to the answer, unless that has it already. */
static void add_sentence(char **answer, const char *text)
{
	if (text && !strstr(*answer ?: "", text))
		set_textf(answer, "%s%s%c%s.", *answer ?: "",
			  *answer ? " " : "", toupper((u8)*text), text + 1);
}

/* A missed mark has its own figure, beside which a second would be another worst case. */
static void add_limit(char **answer, const struct result *result)
{
	const char *limit = limit_sentences[result->run.verdict.limit];
	const char *clause = strstr(
		*answer ?: "", TEXTF("; the limit is %s.",
				     limit_name(result->run.verdict.limit)));
	bool missed = result->outcome != OUTCOME_PASS &&
		      result->outcome != OUTCOME_NONE;

	/* The sentence replaces a clause that says the same. */
	if (limit && clause)
		set_textf(answer, "%.*s.", (int)(clause - *answer), *answer);
	if (limit)
		add_sentence(answer, TEXTF("%s%s%s", limit,
					   missed ? "" : delivered(result).s,
					   result->sockets.sockets.n ?
						   " (the busiest connection)" :
						   ""));
}

/* What any reader of the answer must know too. */
static void qualify(char **answer, const struct result *result)
{
	char *errors = errors_in_words(&result->validate);

	for_each(link, result->run.links)
		if (link_is_slow(link))
			add_sentence(answer, TEXTF(SLOW_LINK, BPS(link->bps),
						   BPS(link->best_bps)));
	add_sentence(answer, errors);
	if (errors && result->validate.error_test.quick &&
	    result->outcome == OUTCOME_PASS)
		add_sentence(answer, "this was a quick check");
	free(errors);
}

void render_answer(struct doc *doc, const struct result *result)
{
	const char *advice = advice_in(reason_of(result) ?: "");
	char *answer = answer_of_marks(result);

	add_limit(&answer, result);
	if (answer) {
		qualify(&answer, result);
		doc_put(doc, BLOCK_ANSWER, outcome_word(result->outcome), "%s",
			answer);
	}
	if (advice && result->outcome != OUTCOME_NONE)
		doc_put(doc, BLOCK_PARAGRAPH, "Advice", "%s.",
			advice + strspn(advice, "; "));
	if (result->note)
		doc_put(doc, BLOCK_PARAGRAPH, "Note", "%s", result->note);
	if (doc->plots)
		doc->plots(doc, result, NULL, true);
	marks_table(doc, result);
	if (answer || result->note || result->checks.n)
		doc_gap(doc);
	free(answer);
}
