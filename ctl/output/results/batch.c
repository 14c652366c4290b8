// SPDX-License-Identifier: GPL-2.0
/* Several saved results in one table, under the worst of their outcomes. */
#include "output/output.h"
#include "output/render.h"

/* Text gives the reasons for so many. */
#define REASONS_LISTED 10

/* Each size counts with its slower direction. */
static void take_throughput(struct batch_row *row, const struct validation *v)
{
	const struct throughput_row_array *out =
		&v->way[WAY_FORWARD].throughput;

	for_each(size, *out) {
		const struct throughput_row *back = array_at(
			v->way[WAY_REVERSE].throughput, index_of(size, *out));

		row->pps = fmax(row->pps, fmin(size->pps, back->pps));
		row->bps = fmax(row->bps, fmin(size->wire_bps, back->wire_bps));
	}
}

static void take_rates(struct batch_row *row, const struct result *result)
{
	const struct run *raw = result->run.ports.n ? &result->run :
						      &result->compare.raw->run;

	for_each(port, raw->ports) {
		row->pps = fmin(row->pps,
				has_rx(port) ? port->rx.pps : port->tx.pps);
		row->bps = fmin(row->bps, has_rx(port) ? port->rx.wire_bps :
							 port->tx.wire_bps);
	}
	if (!raw->ports.n)
		row->bps = result->run.tcp.goodput_bps;
	take_throughput(row, &result->validate);
}

void batch_row_of(struct batch_row *row, const struct result *result)
{
	const struct inspected_port *port =
		array_at(result_equipment(result)->ports, 0);

	set_text(&row->file, result->file);
	set_text(&row->note, result->note);
	set_text(&row->mac, port->mac);
	set_text(&row->serial, port->adapter.serial);
	set_text(&row->adapter, port->adapter.name ?: port->driver);
	set_text(&row->error, reason_of(result));
	row->outcome = result->outcome;
	if (!result->ok &&
	    (row->outcome == OUTCOME_NONE || row->outcome == OUTCOME_PASS))
		row->outcome = OUTCOME_FAIL;
	take_rates(row, result);
	row->delivered_percent = result->run.verdict.delivered_percent;
	row->ber_below = result->validate.error_test.ber_below;
	row->limit = result->run.verdict.limit;
	row->elapsed_seconds = result->elapsed_seconds;
}

bool is_batch(const struct report *report)
{
	return report->batch.n > 2 && !output.verbose;
}

/* A result with no marks has passed nothing, so then neither has the batch. */
static void print_answer(struct doc *doc, const struct batch_row_array *rows)
{
	static const char *const words[OUTCOME_NONE + 1] = {
		[OUTCOME_PASS] = "passed",
		[OUTCOME_INCONCLUSIVE] = "inconclusive",
		[OUTCOME_FAIL] = "failed",
		[OUTCOME_NONE] = "with no pass marks",
	};
	size_t count[OUTCOME_NONE + 1] = {};
	enum outcome worst = OUTCOME_PASS;
	char *text = NULL;

	for_each(row, *rows) {
		count[row->outcome]++;
		worst = MAX(worst, row->outcome == OUTCOME_NONE ?
					   OUTCOME_INCONCLUSIVE :
					   row->outcome);
	}
	for (int i = 0; i <= OUTCOME_NONE; i++)
		if (count[i])
			set_textf(&text, "%s%s%zu %s", text ?: "",
				  text ? ", " : "", count[i], words[i]);
	doc_put(doc, BLOCK_ANSWER,
		count[OUTCOME_NONE] < rows->n ? outcome_word(worst) : NULL,
		"Of %zu results, %s.", rows->n, text);
	free(text);
}

#define OF(m) offsetof(struct batch_row, m)

void render_batch(struct doc *doc, const struct result *result)
{
	static const struct column columns[] = {
		{ "file", OF(file), AS_TEXT },
		{ "outcome", OF(outcome), AS_OUTCOME },
		{ "frames", OF(pps), AS_PPS },
		{ "bits", OF(bps), AS_BPS },
		{ "worst", OF(delivered_percent), AS_PERCENT },
		{ "BER below", OF(ber_below), AS_POWER },
		{ "limit", OF(limit), AS_LIMIT },
		{ "serial", OF(serial), AS_TEXT },
		{ "note", OF(note), AS_PROSE },
		{ "adapter", OF(adapter), AS_PROSE },
		{}
	};
	const struct batch_row_array *rows = &result->report.batch;
	struct table table = {
		"The best rates of each, and its worst share of the ceiling",
		columns
	};
	size_t reasons = 0;

	/* With --max-regression, the report has an answer of its own. */
	if (result->outcome == OUTCOME_NONE)
		print_answer(doc, rows);
	table_add(&table, NULL, rows);
	doc_table(doc, &table);
	for_each(row, *rows) {
		if (!row->error ||
		    (reasons++ >= REASONS_LISTED && !doc->verbose))
			continue;
		if (reasons == 1)
			doc_gap(doc);
		doc_put(doc, BLOCK_PARAGRAPH, text_of(row->file), "%s",
			row->error);
	}
	if (reasons > REASONS_LISTED && !doc->verbose)
		doc_line(
			doc,
			"--html, --csv and --junit have the reasons for the other %zu.",
			reasons - REASONS_LISTED);
}
