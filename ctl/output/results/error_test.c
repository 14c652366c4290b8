// SPDX-License-Identifier: GPL-2.0
/* The error test of validate: what it sent, its counts in each direction, and its progress. */
#include "output/render.h"

static const struct column columns[] = { { "direction", .kind = AS_TEXT },
					 { "time", .kind = AS_FIGURE },
					 { "bits", .kind = AS_FIGURE },
					 { "errors", .kind = AS_FIGURE },
					 { "bad CRC", .kind = AS_FIGURE },
					 { "ratio below", .kind = AS_FIGURE },
					 {} };

static void print_beside(struct doc *doc, const char *way,
			 const struct error_count *c)
{
	doc_counters(
		doc, way, NULL,
		COUNTERS({ "of the errors in other trials", c->search_errors },
			 { "lost as --max-loss allows", c->allowed },
			 { "dropped by the receiving host", c->host_dropped },
			 { "not checked", c->unchecked }));
}

static void print_lowered(struct doc *doc, const struct validation *v)
{
	const struct search_row *row;

	for_each_search_row(row, v)
		if (known(row->searched_percent))
			doc_row(doc, "lowered",
				"at %.0f bytes, %s, %s passed a short trial and only %s a long one",
				row->size, way_text(&v->log, row->direction).s,
				PERCENT(row->searched_percent),
				PERCENT(row->percent));
}

void render_error_test(struct doc *doc, const struct validation *v)
{
	const struct error_test *test = &v->error_test;
	struct table table = { TEXTF("Error test: %.0f bytes at %s%s",
				     test->size, PPS(test->pps),
				     test->direction == WAY_BOTH ? " each way" :
								   ""),
			       columns };

	if (isnan(test->ber_goal))
		return;
	for (enum way way = 0; way < WAY_BOTH && known(test->way[way].bits);
	     way++) {
		const struct error_count *c = &test->way[way];

		table_add_cells(&table, way_text(&v->log, way).s,
				SECONDS(c->seconds),
				fmt_power(c->bits, floor).s, COUNT(c->errors),
				COUNT(c->crc_errors), POWER(c->ber_below));
	}
	doc_table(doc, &table);
	if (doc->verbose || test->outcome != OUTCOME_PASS)
		doc_row(doc, "goal",
			"%s at 95%% confidence; as it looks again after an error, the test as a whole has %.0f%%",
			POWER(test->ber_goal), test->confidence_percent);
	if (test->quick)
		doc_row(doc, "quick check",
			"this medium is held to %s, which --ber %s tests",
			POWER(test->ber_of_medium), POWER(test->ber_of_medium));
	print_beside(doc, "forward", &test->way[WAY_FORWARD]);
	print_beside(doc, "back", &test->way[WAY_REVERSE]);
	print_lowered(doc, v);
	for_each(line, test->left_out)
		doc_row(doc, index_of(line, test->left_out) ? "" : "left out",
			"%s", text_of(line->text));
}

void render_error_step(FILE *out, const struct step *step)
{
	fprintf(out, "%s at %.0f bytes", step->test, step->size);
	if (known(step->ber_below))
		fprintf(out, ": %s, below %s", COUNTED(step->errors, "error"),
			POWER(step->ber_below));
}
