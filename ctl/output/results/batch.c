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

/* A result with no marks has passed nothing, so then neither has the batch. */
static enum outcome worse(enum outcome a, enum outcome b)
{
	if (a == b)
		return a;
	return a == OUTCOME_FAIL || b == OUTCOME_FAIL ? OUTCOME_FAIL :
							OUTCOME_INCONCLUSIVE;
}

/* A saved report stands for the results that it holds. */
static enum outcome outcome_of(const struct result *result)
{
	enum outcome outcome = result->outcome;

	if (outcome == OUTCOME_FAIL || outcome == OUTCOME_INCONCLUSIVE)
		return outcome;
	if (!result->ok || result->run.unfinished)
		return OUTCOME_FAIL;
	for_each(saved, result->report.results) {
		enum outcome own = outcome_of(saved_result(saved));

		if (result->outcome == OUTCOME_NONE)
			outcome = index_of(saved, result->report.results) ?
					  worse(outcome, own) :
					  own;
	}
	return outcome;
}

static bool is_mark(const char *option)
{
	return strstr(option, "min-") || strstr(option, "max-") ||
	       !strcmp(option, "ber") || !strcmp(option, "fail-on");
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
	set_text(&row->date, result->date);
	for_each(option, result->options)
		if (is_mark(text_of(option->key)))
			set_textf(&row->marks, "%.1000s%s--%s %s",
				  row->marks ?: "", row->marks ? " " : "",
				  option->key, text_of(option->text));
	row->outcome = outcome_of(result);
	take_rates(row, result);
	row->delivered_percent = result->run.verdict.delivered_percent;
	row->ber_below = result->validate.error_test.ber_below;
	row->limit = result->run.verdict.limit;
	row->elapsed_seconds = result->elapsed_seconds;
}

bool is_batch(size_t results)
{
	return results > 2 && !output.verbose;
}

static bool is_same_run(const struct batch_row *a, const struct batch_row *b)
{
	return text_is(a->date, b->date) &&
	       text_is(a->mac ?: "", b->mac ?: "") &&
	       text_is(a->note ?: "", b->note ?: "") && a->bps == b->bps;
}

/* The first of each kind is warned of. */
void batch_finish(struct report *report)
{
	const struct batch_row *first = report->batch.item[0];
	bool unlike = false, twice = false;

	report->worst_outcome = first->outcome;
	for_each(row, report->batch) {
		report->worst_outcome =
			worse(report->worst_outcome, row->outcome);
		if (!unlike && row->marks && first->marks &&
		    !text_is(row->marks, first->marks)) {
			line_add(
				&report->warnings,
				"the pass marks differ: '%s' has %s, and '%s' has %s",
				first->file, first->marks, row->file,
				row->marks);
			unlike = true;
		}
		for (size_t i = 0; !twice && i < index_of(row, report->batch);
		     i++) {
			twice = is_same_run(row, report->batch.item[i]);
			if (twice)
				line_add(
					&report->warnings,
					"'%s' is the same run as '%s', and is counted again",
					row->file, report->batch.item[i]->file);
		}
	}
}

static void print_answer(struct doc *doc, const struct report *report)
{
	const struct batch_row_array *rows = &report->batch;
	static const char *const words[OUTCOME_NONE + 1] = {
		[OUTCOME_PASS] = "passed",
		[OUTCOME_INCONCLUSIVE] = "inconclusive",
		[OUTCOME_FAIL] = "failed",
		[OUTCOME_NONE] = "with no pass marks",
	};
	size_t count[OUTCOME_NONE + 1] = {};
	char *text = NULL;

	for_each(row, *rows)
		count[row->outcome]++;
	for (int i = 0; i <= OUTCOME_NONE; i++)
		if (count[i])
			set_textf(&text, "%s%s%zu %s", text ?: "",
				  text ? ", " : "", count[i], words[i]);
	doc_put(doc, BLOCK_ANSWER, outcome_word(report->worst_outcome),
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
		print_answer(doc, &result->report);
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
