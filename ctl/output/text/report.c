// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

struct change_row {
	const char *name, *first, *second, *change;
	struct fmt texts[3];
};

static void set_row(struct change_row *row, const struct change *c)
{
	struct fmt *text = row->texts;

	text[0] = fmt_figure(c->first, c->unit);
	text[1] = fmt_figure(c->second, c->unit);
	snprintf(text[2].s, sizeof(text->s), "%+.1f%%",
		 fmin(c->change_percent, 1e30));
	row->name = c->name;
	row->first = limit_names[c->first_limit] ?: text[0].s;
	row->second = limit_names[c->second_limit] ?: text[1].s;
	row->change = known(c->change_percent) ? text[2].s : NULL;
}

void change_tables(FILE *out, const struct result *result, table_fn *put)
{
	static const struct column figures[] = {
		{ "", offsetof(struct change_row, name), AS_TEXT },
		{ "first", offsetof(struct change_row, first), AS_FIGURE },
		{ "second", offsetof(struct change_row, second), AS_FIGURE },
		{ "change", offsetof(struct change_row, change), AS_FIGURE },
		{}
	};
	static const struct column settings[] = {
		{ "", offsetof(struct difference, name), AS_TEXT },
		{ "first", offsetof(struct difference, first), AS_PROSE },
		{ "second", offsetof(struct difference, second), AS_PROSE },
		{}
	};
	const struct change_array *changes = &result->report.changes;
	struct change_row *rows = must(calloc(changes->n + 1, sizeof(*rows)));
	struct table table = { "What was different", settings };

	table_add(&table, NULL, &result->report.differences);
	table_put(out, &table, put);
	table = (struct table){ "Side by side", figures };
	for (size_t i = 0; i < changes->n; i++) {
		set_row(&rows[i], changes->item[i]);
		table_add_row(&table, NULL, &rows[i]);
	}
	table_put(out, &table, put);
	free(rows);
}

static void print_merged(FILE *out, const struct merged *m)
{
	const struct received_sum *rx = &m->rx;
	const struct sent_sum *tx = &m->tx;

	text_printf(out, "%zu results of %s\n", m->hosts.n,
		    text_of(m->command));
	for_each(host, m->hosts)
		text_row(out, text_of(host->name), "%s, started at +%s (%s)",
			 BPS(host->bps), NS(host->start_offset_ns),
			 text_of(host->file));
	fputs("Together\n", out);
	if (record_known(tx))
		text_row(out, "sent", "%s frames, %s, %s on the wire",
			 COUNT(tx->frames), PPS(tx->pps), BPS(tx->wire_bps));
	if (record_known(rx)) {
		text_row(out, "received", "%s frames, %s, %s on the wire",
			 COUNT(rx->frames), PPS(rx->pps), BPS(rx->wire_bps));
		text_row(
			out, "",
			"lost %s, reordered %s, duplicates %s, corrupt %s, bad CRC %s",
			COUNT(rx->lost), COUNT(rx->reordered),
			COUNT(rx->duplicates), COUNT(rx->corrupt),
			COUNT(rx->crc_errors));
	}
	if (record_known(&m->tcp))
		text_row(out, "goodput", "%s; %s in all, %s retransmits",
			 BPS(m->tcp.goodput_bps), BYTES(m->tcp.bytes),
			 COUNT(m->tcp.retransmits));
	if (known(m->tcp.reverse_goodput_bps))
		text_row(out, "way back", "%s",
			 BPS(m->tcp.reverse_goodput_bps));
	if (known(m->tcp.transactions_per_second))
		text_row(out, "", "%s transactions a second",
			 COUNT(m->tcp.transactions_per_second));
	text_row(out, "start skew", "%s, by the hosts' own clocks",
		 NS(m->start_skew_ns));
	if (known(m->fairness))
		text_row(out, "fairness", "%.3f (Jain's index; 1 is even)",
			 m->fairness);
}

static void print_saved(FILE *out, const struct result *saved)
{
	text_printf(out, "== %s: %s", text_of(saved->file),
		    text_of(saved->command));
	if (saved->host.name)
		text_printf(out, " on %s", saved->host.name);
	if (saved->date)
		text_printf(out, ", %s", saved->date);
	fputc('\n', out);
	render_result(out, saved);
	for_each(warning, *result_warnings(saved))
		text_row(out, "warning", "%s", text_of(warning->text));
	if (saved->error.message)
		text_row(out, "failed", "%s", text_of(saved->error.message));
	if (result_equipment(saved)->ports.n)
		fputc('\n', out);
	render_study_ports(out, saved);
}

void render_report(FILE *out, const struct result *result)
{
	const struct report *report = &result->report;

	change_tables(out, result, table_text);
	for_each(saved, report->results) {
		if (index_of(saved, report->results) || report->changes.n ||
		    report->differences.n)
			fputc('\n', out);
		print_saved(out, saved_result(saved));
	}
	if (record_known(&report->merged))
		print_merged(out, &report->merged);
}
