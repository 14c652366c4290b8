// SPDX-License-Identifier: GPL-2.0
/* Many saved results in one table, under the worst of their outcomes. */
#include "output/render.h"

/* A run that failed has failed, though it had no marks. */
static enum outcome outcome_in_batch(const struct result *result)
{
	if (!result->ok && (result->outcome == OUTCOME_NONE ||
			    result->outcome == OUTCOME_PASS))
		return OUTCOME_FAIL;
	return result->outcome;
}

/* A result with no marks has passed nothing, so then neither has the batch. */
static void print_answer(struct doc *doc, const struct saved_array *results)
{
	size_t count[OUTCOME_NONE + 1] = {};
	struct result worst = { .outcome = OUTCOME_PASS };

	for_each(saved, *results)
		count[outcome_in_batch(saved_result(saved))]++;
	if (count[OUTCOME_INCONCLUSIVE] || count[OUTCOME_NONE])
		worst.outcome = count[OUTCOME_NONE] == results->n ?
					OUTCOME_NONE :
					OUTCOME_INCONCLUSIVE;
	if (count[OUTCOME_FAIL])
		worst.outcome = OUTCOME_FAIL;
	doc_put(doc, BLOCK_ANSWER, outcome_word(&worst),
		"Of %zu results: %zu failed, %zu inconclusive, %zu with no pass marks, %zu passed.",
		results->n, count[OUTCOME_FAIL], count[OUTCOME_INCONCLUSIVE],
		count[OUTCOME_NONE], count[OUTCOME_PASS]);
}

static void add_row(struct table *table, const struct result *result)
{
	const struct inspected_port *port =
		array_at(result_equipment(result)->ports, 0);
	const struct verdict *v = &result->run.verdict;
	double bps = v->delivered_percent / 100 * v->ceiling_bps;
	double ber = result->validate.error_test.ber_below;

	table_add_cells(table, text_of(result->file),
			outcome_names[outcome_in_batch(result)],
			known(bps) ? BPS(bps) : NULL,
			known(v->delivered_percent) ?
				PERCENT(v->delivered_percent) :
				NULL,
			known(ber) ? POWER(ber) : NULL, limit_names[v->limit],
			port->adapter.serial,
			port->adapter.name ?: port->driver, result->note);
}

void render_batch(struct doc *doc, const struct saved_array *results)
{
	static const struct column columns[] = {
		{ "file", .kind = AS_TEXT },
		{ "outcome", .kind = AS_OUTCOME },
		{ "rate", .kind = AS_FIGURE },
		{ "share", .kind = AS_FIGURE },
		{ "errors below", .kind = AS_FIGURE },
		{ "limit", .kind = AS_TEXT },
		{ "serial", .kind = AS_TEXT },
		{ "adapter", .kind = AS_PROSE },
		{ "note", .kind = AS_PROSE },
		{}
	};
	struct table table = {
		"Each result, at the size and direction that set its limit",
		columns
	};

	print_answer(doc, results);
	for_each(saved, *results)
		add_row(&table, saved_result(saved));
	doc_table(doc, &table);
}
