// SPDX-License-Identifier: GPL-2.0
/* The pass marks that a result was held against, each with its worst figure. */
#include "judge/marks/marks.h"
#include "output/render.h"

#define MARKS_MAX 32

struct mark_row {
	const struct check *worst;
	unsigned int checks, passed;
};

static const struct column columns[] = { { "mark", .kind = AS_TEXT },
					 { "asks for", .kind = AS_TEXT },
					 { "outcome", .kind = AS_OUTCOME },
					 { "worst", .kind = AS_TEXT },
					 { "met", .kind = AS_TEXT },
					 { "where it is worst",
					   .kind = AS_PROSE },
					 {} };

static void add_row(struct table *table, const struct mark_row *row)
{
	const struct check *c = row->worst;
	struct fmt bound = fmt_figure(c->bound, c->unit);
	bool integrity = text_is(c->mark, "integrity");
	const char *side = check_is_floor(c) ? "at least" : "at most";

	if (text_is(c->unit, "%") && known(c->bound))
		snprintf(bound.s, sizeof(bound.s), "%g%%", c->bound);
	table_add_cells(table, c->mark,
			integrity ? "no corrupt frame" :
				    TEXTF("%s %.30s", side, bound.s),
			outcome_names[c->outcome],
			fmt_beside(c->value, c->bound, c->unit).s,
			TEXTF("%u of %u", row->passed, row->checks),
			integrity && c->outcome == OUTCOME_PASS ? NULL :
								  c->subject);
}

/* Two checks come with any other mark. */
static bool was_asked(const struct result *result, const struct check *c)
{
	return text_is(c->mark, "ber") ? !!pair_find(&result->options, "ber") :
					 !text_is(c->mark, "integrity");
}

void marks_table(struct doc *doc, const struct result *result)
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
	for (row = rows; row < end; row++)
		if (doc->verbose || row->passed < row->checks ||
		    was_asked(result, row->worst))
			add_row(&table, row);
	doc_table(doc, &table);
}
