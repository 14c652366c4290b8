// SPDX-License-Identifier: GPL-2.0
/* A result as the JUnit XML that CI servers read: a test case for each check. */
#include "output/render.h"

/* Inconclusive is an error and not a skip, which a CI server would let pass. */
static const char *const elements[OUTCOME_NONE + 1] = {
	[OUTCOME_INCONCLUSIVE] = "error",
	[OUTCOME_FAIL] = "failure",
};

static void put_case(FILE *out, const struct result *result,
		     const struct check *check)
{
	const char *problem = elements[check->outcome];

	markup(out, "<testcase classname=\"wirerate.%s\" name=\"%s%s%s\">",
	       result->command, check->mark, check->subject ? " " : "",
	       check->subject ?: "");
	if (problem)
		markup(out, "<%s type=\"%s\" message=\"%s\"/>", problem,
		       outcome_names[check->outcome], check->message);
	if (known(check->bound))
		markup(out, "<system-out>%s, for a mark of %s</system-out>",
		       fmt_beside(check->value, check->bound, check->unit).s,
		       fmt_figure(check->bound, check->unit).s);
	fputs("</testcase>\n", out);
}

static size_t count(const struct check_array *checks, enum outcome outcome)
{
	size_t n = 0;

	for_each(check, *checks)
		n += check->outcome == outcome;
	return n;
}

/* The run is a case of its own if no check tells how it ended. */
static void list_cases(struct check_array *cases, const struct result *result)
{
	enum outcome worst = OUTCOME_PASS, whole = result->outcome;
	struct check *check;

	for_each(each, result->checks) {
		check = array_add(cases);
		record_copy(check, each);
		if (check->outcome == OUTCOME_NONE)
			check->outcome = OUTCOME_INCONCLUSIVE;
		worst = MAX(worst, check->outcome);
	}
	if (whole == OUTCOME_NONE || (whole == OUTCOME_PASS && !result->ok))
		whole = result->ok ? OUTCOME_PASS : OUTCOME_FAIL;
	if (cases->n && whole <= worst)
		return;
	check = array_add(cases);
	set_text(&check->mark, "run");
	set_text(&check->message, result->error.message);
	check->outcome = whole;
}

static void put_property(FILE *out, const char *name, const char *value)
{
	if (value)
		markup(out, "<property name=\"%s\" value=\"%s\"/>\n", name,
		       value);
}

static void put_suite(FILE *out, const struct result *result)
{
	struct check_array cases = { check_type };

	list_cases(&cases, result);
	markup(out, "<testsuite name=\"wirerate %s%s%s\"", result->command,
	       result->file ? " " : "", result->file ?: "");
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
		cases.n, count(&cases, OUTCOME_FAIL),
		count(&cases, OUTCOME_INCONCLUSIVE));
	fputs("<properties>\n", out);
	put_property(out, "command_line", result->command_line);
	put_property(out, "note", result->note);
	put_property(out, "host", result->host.name);
	put_property(out, "date", result->date);
	put_property(out, "limit", limit_names[result->run.verdict.limit]);
	fputs("</properties>\n", out);
	for_each(check, cases)
		put_case(out, result, check);
	fputs("</testsuite>\n", out);
	array_clear(&cases);
}

void render_junit(FILE *out, const struct result *result)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n",
	      out);
	/* Under --max-regression the file must agree with the exit status. */
	for_each(saved, result->report.results)
		if (result->outcome == OUTCOME_NONE)
			put_suite(out, saved_result(saved));
	if (!result->report.results.n || result->outcome != OUTCOME_NONE ||
	    result->note)
		put_suite(out, result);
	fputs("</testsuites>\n", out);
}
