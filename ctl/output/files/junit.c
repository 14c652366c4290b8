// SPDX-License-Identifier: GPL-2.0
/* JUnit XML for CI servers: a test case for each check, or for each result of a batch. */
#include <search.h>

#include "output/render.h"

struct suite {
	struct test_case {
		char *name, *figures;
		const char *reason;
		enum outcome outcome;
		double seconds;
		unsigned int repeats; /* of its name, in later cases */
	} *test;
	size_t n, count[OUTCOME_NONE + 1];
	double seconds;
	bool among_marked; /* another result of the report has pass marks */
	struct hsearch_data names; /* the first case to have each */
};

/* Servers show only one of the cases that have the same name. */
static struct test_case *add_case(struct suite *s, enum outcome outcome,
				  const char *reason, const char *name,
				  const char *subject)
{
	struct test_case *c = &s->test[s->n++], *first;
	ENTRY *entry;

	*c = (struct test_case){ .reason = reason, .outcome = outcome };
	set_textf(&c->name, "%s%s%s", text_of(name), subject ? " " : "",
		  subject ?: "");
	hsearch_r((ENTRY){ c->name, c }, ENTER, &entry, &s->names);
	first = ((ENTRY *)must(entry))->data;
	if (first != c)
		set_textf(&c->name, "%s (%u)", c->name, ++first->repeats + 1);
	s->count[outcome]++;
	return c;
}

/* As in the text, a result with no marks keeps others that have some from passing. */
static struct test_case *add_whole(struct suite *s, enum outcome outcome,
				   const char *reason, const char *name,
				   const char *subject)
{
	if (outcome == OUTCOME_NONE && s->among_marked)
		return add_case(s, OUTCOME_INCONCLUSIVE, "it has no pass marks",
				name, subject);
	return add_case(s, outcome, reason, name, subject);
}

/* The run is a case of its own if no check tells how it ended. The cases share its time. */
static void add_checks(struct suite *s, const struct result *result)
{
	enum outcome worst = OUTCOME_PASS;
	DEFINE_LOCAL(batch_row, whole);

	for_each(check, result->checks) {
		enum outcome outcome = check->outcome == OUTCOME_NONE ?
					       OUTCOME_INCONCLUSIVE :
					       check->outcome;
		struct test_case *c = add_case(s, outcome, check->message,
					       check->mark, check->subject);

		if (known(check->bound))
			set_textf(&c->figures, "%s, for a mark of %s",
				  fmt_beside(check->value, check->bound,
					     check->unit)
					  .s,
				  fmt_figure(check->bound, check->unit).s);
		worst = MAX(worst, outcome);
	}
	batch_row_of(&whole, result);
	if (!s->n || (whole.outcome != OUTCOME_NONE && whole.outcome > worst))
		add_whole(s, whole.outcome, result->error.message, "run", NULL);
	s->seconds = result->elapsed_seconds;
	for (size_t i = 0; i < s->n; i++)
		s->test[i].seconds = s->seconds / (double)s->n;
}

static void add_batch(struct suite *s, const struct batch_row_array *rows)
{
	for_each(row, *rows) {
		struct test_case *c = add_whole(s, row->outcome, row->error,
						row->file, row->note);

		set_textf(
			&c->figures,
			"%s, serial %s: %s, %s, worst %s, BER below %s, limit %s",
			text_of(row->adapter), text_of(row->serial),
			PPS(row->pps), BPS(row->bps),
			PERCENT(row->delivered_percent), POWER(row->ber_below),
			text_of(limit_names[row->limit]));
		c->seconds = row->elapsed_seconds;
		s->seconds += c->seconds;
	}
}

static void put_time(FILE *out, double seconds)
{
	if (seconds >= 0 && seconds < 1e12)
		fprintf(out, " time=\"%.3f\"", seconds);
}

/* Some servers show the reason's attribute, and others its body. */
static void put_case(FILE *out, const struct result *result,
		     const struct test_case *c)
{
	/* Inconclusive is an error and not a skip, which a CI server would let pass. */
	static const char *const elements[OUTCOME_NONE + 1] = {
		[OUTCOME_INCONCLUSIVE] = "error",
		[OUTCOME_FAIL] = "failure",
	};
	const char *problem = elements[c->outcome];

	markup(out, "<testcase classname=\"wirerate.%s%s%s\" name=\"%s\"",
	       result->command, result->file ? " " : "", result->file ?: "",
	       c->name);
	put_time(out, c->seconds);
	fputc('>', out);
	if (problem)
		markup(out, "<%s type=\"%s\" message=\"%s\">%s</%s>", problem,
		       outcome_names[c->outcome], c->reason, c->reason,
		       problem);
	if (c->figures)
		markup(out, "<system-out>%s</system-out>", c->figures);
	fputs("</testcase>\n", out);
}

static void put_property(FILE *out, const char *name, const char *value)
{
	if (value)
		markup(out, "<property name=\"%s\" value=\"%s\"/>\n", name,
		       value);
}

static void put_suite(FILE *out, const struct result *result, bool among_marked)
{
	size_t most = result->checks.n + result->report.batch.n + 1;
	struct suite s = { must(calloc(most, sizeof(*s.test))),
			   .among_marked = among_marked };

	if (!hcreate_r(2 * most, &s.names))
		must(NULL);
	if (is_batch(result->report.batch.n))
		add_batch(&s, &result->report.batch);
	else
		add_checks(&s, result);
	markup(out, "<testsuite name=\"wirerate %s%s%s\"", result->command,
	       result->file ? " " : "", result->file ?: "");
	put_time(out, s.seconds);
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", s.n,
		s.count[OUTCOME_FAIL], s.count[OUTCOME_INCONCLUSIVE]);
	fputs("<properties>\n", out);
	put_property(out, "command_line", result->command_line);
	put_property(out, "note", result->note);
	put_property(out, "host", result->host.name);
	put_property(out, "date", result->date);
	put_property(out, "limit", limit_names[result->run.verdict.limit]);
	fputs("</properties>\n", out);
	for (struct test_case *c = s.test; c < s.test + s.n; c++) {
		put_case(out, result, c);
		free(c->name);
		free(c->figures);
	}
	fputs("</testsuite>\n", out);
	free(s.test);
	hdestroy_r(&s.names);
}

void render_junit(FILE *out, const struct result *result)
{
	/* Under --max-regression the file must agree with the exit status. */
	bool of_each = result->report.results.n &&
		       !is_batch(result->report.batch.n) &&
		       result->outcome == OUTCOME_NONE;
	bool marked = result->report.worst_outcome != OUTCOME_NONE;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n",
	      out);
	for_each(saved, result->report.results)
		if (of_each)
			put_suite(out, saved_result(saved), marked);
	if (!of_each || result->note)
		put_suite(out, result, marked);
	fputs("</testsuites>\n", out);
}
