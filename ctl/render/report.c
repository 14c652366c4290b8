// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "render/inspect.h"
#include "render/report.h"
#include "render/text.h"

void render_by_command(FILE *out, json_object *result)
{
	const struct command *command =
		command_find(text_of(result, "command"));

	if (command && command->print)
		command->print(out, result);
}

static struct fmt figure(json_object *row, const char *key)
{
	double value = res_num(row, key);

	if (res_is(row, "unit", "ns"))
		return fmt_ns(value);
	if (res_is(row, "unit", "pps") || res_is(row, "unit", "b/s"))
		return fmt_si(value, res_str(row, "unit"));
	return fmt_count(value);
}

void render_changes(FILE *out, json_object *result)
{
	json_object *row;

	if (!res_len(result, "changes"))
		return;
	fprintf(out, "%-32s %14s %14s %9s\n", "", "first", "second", "change");
	res_for_each(row, result, "changes") {
		text_printf(out, "%-32s %14s %14s", text_of(row, "name"),
			    res_str(row, "first") ?: figure(row, "first").s,
			    res_str(row, "second") ?: figure(row, "second").s);
		if (res_get(row, "change_percent"))
			fprintf(out, " %+8.1f%%",
				res_num(row, "change_percent"));
		fputc('\n', out);
	}
}

static void print_merged(FILE *out, json_object *m)
{
	json_object *host, *tx = res_get(m, "tx"), *rx = res_get(m, "rx");

	text_printf(out, "%zu results of %s\n", res_len(m, "hosts"),
		    text_of(m, "command"));
	res_for_each(host, m, "hosts")
		text_row(out, text_of(host, "name"), "%s, started at +%s (%s)",
			 BPS(host, "bps"), NS(host, "start_offset_ns"),
			 text_of(host, "file"));
	fputs("Together\n", out);
	if (tx)
		text_row(out, "sent", "%s frames, %s, %s on the wire",
			 COUNT(tx, "frames"), PPS(tx, "pps"),
			 BPS(tx, "wire_bps"));
	if (rx)
		text_row(out, "received",
			 "%s frames, %s, %s on the wire; lost %s",
			 COUNT(rx, "frames"), PPS(rx, "pps"),
			 BPS(rx, "wire_bps"), COUNT(rx, "lost"));
	if (res_get(m, "tcp"))
		text_row(out, "goodput", "%s; %s retransmits",
			 BPS(m, "tcp.goodput_bps"),
			 COUNT(m, "tcp.retransmits"));
	text_row(out, "start skew", "%s, by the hosts' own clocks",
		 NS(m, "start_skew_ns"));
	if (res_get(m, "fairness"))
		text_row(out, "fairness", "%.3f (Jain's index; 1 is even)",
			 res_num(m, "fairness"));
}

static void print_saved(FILE *out, json_object *saved)
{
	json_object *warning;

	text_printf(out, "== %s: %s", text_of(saved, "file"),
		    text_of(saved, "command"));
	if (res_str(saved, "host.name"))
		text_printf(out, " on %s", res_str(saved, "host.name"));
	if (res_str(saved, "date"))
		text_printf(out, ", %s", res_str(saved, "date"));
	fputc('\n', out);
	render_by_command(out, saved);
	res_for_each(warning, saved, "warnings")
		text_row(out, "warning", "%s", text_of(warning, ""));
	if (res_get(saved, "error"))
		text_row(out, "failed", "%s", text_of(saved, "error.message"));
	if (res_get(saved, "inspection"))
		fputc('\n', out);
	render_inspect(out, res_get(saved, "inspection"));
}

void render_report(FILE *out, json_object *result)
{
	json_object *saved;

	res_for_each(saved, result, "results") {
		if (saved_i)
			fputc('\n', out);
		print_saved(out, saved);
	}
	if (res_len(result, "changes"))
		fputs("\n== Side by side\n", out);
	render_changes(out, result);
	if (res_get(result, "merged"))
		print_merged(out, res_get(result, "merged"));
}
