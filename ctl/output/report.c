// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

static const char *figure(struct fmt *f, const char *unit, double value,
			  enum limit limit)
{
	if (limit != LIMIT_NONE)
		return limit_name(limit);
	if (text_is(unit, "ns"))
		*f = fmt_ns(value);
	else if (text_is(unit, "pps") || text_is(unit, "b/s"))
		*f = fmt_si(value, unit);
	else
		*f = fmt_count(value);
	return f->s;
}

void render_changes(FILE *out, const struct result *result)
{
	struct fmt first, second;

	if (!result->report.changes.n)
		return;
	fprintf(out, "%-32s %14s %14s %9s\n", "", "first", "second", "change");
	for_each(row, result->report.changes) {
		text_printf(out, "%-32s %14s %14s", text_of(row->name),
			    figure(&first, row->unit, row->first,
				   row->first_limit),
			    figure(&second, row->unit, row->second,
				   row->second_limit));
		if (known(row->change_percent))
			fprintf(out, " %+8.1f%%", row->change_percent);
		fputc('\n', out);
	}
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
	if (record_known(rx))
		text_row(out, "received",
			 "%s frames, %s, %s on the wire; lost %s",
			 COUNT(rx->frames), PPS(rx->pps), BPS(rx->wire_bps),
			 COUNT(rx->lost));
	if (record_known(&m->tcp))
		text_row(out, "goodput", "%s; %s retransmits",
			 BPS(m->tcp.goodput_bps), COUNT(m->tcp.retransmits));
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
	if (result_log(saved)->inspection.ports.n)
		fputc('\n', out);
	render_study_ports(out, saved);
}

void render_report(FILE *out, const struct result *result)
{
	const struct report *report = &result->report;

	for_each(saved, report->results) {
		if (index_of(saved, report->results))
			fputc('\n', out);
		print_saved(out, saved_result(saved));
	}
	if (report->changes.n)
		fputs("\n== Side by side\n", out);
	render_changes(out, result);
	if (record_known(&report->merged))
		print_merged(out, &report->merged);
}
