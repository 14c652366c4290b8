// SPDX-License-Identifier: GPL-2.0
/* The pass marks that a result was held against, each with its worst figure. */
#include "judge/marks/marks.h"
#include "output/render.h"

#define MARKS_MAX 32

struct mark_row {
	const struct check *worst;
	const char *mark, *subject, *bound, *value, *met;
	enum outcome outcome;
	unsigned int checks, passed;
	struct fmt texts[3];
};

#define OF(m) offsetof(struct mark_row, m)

static const struct column columns[] = { { "mark", OF(mark), AS_TEXT },
					 { "asks for", OF(bound), AS_TEXT },
					 { "outcome", OF(outcome), AS_OUTCOME },
					 { "worst", OF(value), AS_TEXT },
					 { "met", OF(met), AS_TEXT },
					 { "where it is worst", OF(subject),
					   AS_PROSE },
					 {} };

static void set_row(struct mark_row *row)
{
	const struct check *c = row->worst;
	struct fmt *text = row->texts, bound = fmt_figure(c->bound, c->unit);
	bool integrity = text_is(c->mark, "integrity");

	if (text_is(c->unit, "%") && known(c->bound))
		snprintf(bound.s, sizeof(bound.s), "%g%%", c->bound);
	snprintf(text[0].s, sizeof(text->s), "%s %.30s",
		 check_is_floor(c) ? "at least" : "at most", bound.s);
	text[1] = fmt_beside(c->value, c->bound, c->unit);
	snprintf(text[2].s, sizeof(text->s), "%u of %u", row->passed,
		 row->checks);
	row->mark = c->mark;
	row->subject = integrity && c->outcome == OUTCOME_PASS ? NULL :
								 c->subject;
	row->outcome = c->outcome;
	row->bound = integrity ? "no corrupt frame" : text[0].s;
	row->value = text[1].s;
	row->met = text[2].s;
}

void marks_table(FILE *out, const struct result *result, table_fn *put)
{
	struct table table = { "Pass marks", columns };
	struct mark_row rows[MARKS_MAX] = {}, *end = rows, *row;

	for_each(check, result->checks) {
		for (row = rows; row < end; row++)
			if (text_is(row->worst->mark, check->mark) &&
			    row->worst->bound == check->bound)
				break;
		if (row == rows + MARKS_MAX)
			continue;
		end += row == end;
		if (!row->worst || check_is_worse(check, row->worst))
			row->worst = check;
		row->checks++;
		row->passed += check->outcome == OUTCOME_PASS;
	}
	for (row = rows; row < end; row++) {
		set_row(row);
		table_add_row(&table, NULL, row);
	}
	table_put(out, &table, put);
}
