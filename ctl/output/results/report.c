// SPDX-License-Identifier: GPL-2.0
/* The result of report: saved results, what changed between two, or their sum. */
#include "output/output.h"
#include "output/render.h"

static void print_changes(struct doc *doc, const struct report *report)
{
	static const struct column figures[] = {
		{ "", .kind = AS_TEXT },
		{ "first", .kind = AS_FIGURE },
		{ "second", .kind = AS_FIGURE },
		{ "change", .kind = AS_FIGURE },
		{}
	};
	static const struct column settings[] = {
		{ "", offsetof(struct difference, name), AS_TEXT },
		{ "first", offsetof(struct difference, first), AS_PROSE },
		{ "second", offsetof(struct difference, second), AS_PROSE },
		{}
	};
	struct table table = { "What was different", settings };

	table_add(&table, NULL, &report->differences);
	doc_table(doc, &table);
	table = (struct table){ "Side by side", figures };
	for_each(c, report->changes) {
		const char *change =
			TEXTF("%+.1f%%", fmin(c->change_percent, 1e30));

		table_add_cells(&table, c->name,
				limit_names[c->first_limit] ?:
					fmt_figure(c->first, c->unit).s,
				limit_names[c->second_limit] ?:
					fmt_figure(c->second, c->unit).s,
				known(c->change_percent) ? change : NULL);
	}
	doc_table(doc, &table);
}

static void print_merged(struct doc *doc, const struct merged *m)
{
	const struct received_sum *rx = &m->rx;
	const struct sent_sum *tx = &m->tx;

	doc_heading(doc, "%zu results of %s", m->hosts.n, text_of(m->command));
	for_each(host, m->hosts)
		doc_row(doc, text_of(host->name), "%s, started at +%s (%s)",
			BPS(host->bps), NS(host->start_offset_ns),
			text_of(host->file));
	doc_heading(doc, "Together");
	if (record_known(tx))
		doc_row(doc, "sent", "%s frames, %s, %s on the wire",
			COUNT(tx->frames), PPS(tx->pps), BPS(tx->wire_bps));
	if (record_known(rx)) {
		doc_row(doc, "received", "%s frames, %s, %s on the wire",
			COUNT(rx->frames), PPS(rx->pps), BPS(rx->wire_bps));
		doc_row(doc, "",
			"lost %s, reordered %s, duplicates %s, corrupt %s, bad CRC %s",
			COUNT(rx->lost), COUNT(rx->reordered),
			COUNT(rx->duplicates), COUNT(rx->corrupt),
			COUNT(rx->crc_errors));
	}
	if (record_known(&m->tcp))
		doc_row(doc, "goodput", "%s; %s in all, %s retransmits",
			BPS(m->tcp.goodput_bps), BYTES(m->tcp.bytes),
			COUNT(m->tcp.retransmits));
	if (known(m->tcp.reverse_goodput_bps))
		doc_row(doc, "way back", "%s", BPS(m->tcp.reverse_goodput_bps));
	if (known(m->tcp.transactions_per_second))
		doc_row(doc, "", "%s transactions a second",
			COUNT(m->tcp.transactions_per_second));
	doc_row(doc, "start skew", "%s, by the hosts' own clocks",
		NS(m->start_skew_ns));
	if (known(m->fairness))
		doc_row(doc, "fairness", "%.3f (Jain's index; 1 is even)",
			m->fairness);
}

void render_report(struct doc *doc, const struct result *result)
{
	const struct report *report = &result->report;

	if (report->batch.n)
		render_batch(doc, result);
	if (doc->plots && report->results.n == 2)
		doc->plots(doc, saved_result(report->results.item[0]),
			   saved_result(report->results.item[1]), true);
	print_changes(doc, report);
	if (doc->plots && report->results.n == 2)
		doc->plots(doc, saved_result(report->results.item[0]),
			   saved_result(report->results.item[1]), false);
	for_each(saved, report->results) {
		if (report->batch.n && !output.verbose)
			break;
		if (index_of(saved, report->results) || report->batch.n)
			doc_gap(doc);
		render_in_full(doc, saved_result(saved));
	}
	if (record_known(&report->merged))
		print_merged(doc, &report->merged);
}
