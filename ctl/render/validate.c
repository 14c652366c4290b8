// SPDX-License-Identifier: GPL-2.0
#include "judge/verdict.h"
#include "render/inspect.h"
#include "render/text.h"
#include "render/validate.h"
#include "render/verdict.h"

enum unit {
	COUNT,
	PPS,
	PERCENT,
	TIME,
	WORD
};

struct column {
	const char *title, *path;
	enum unit unit;
};

static const struct table {
	const char *key, *title;
	struct column columns[7];
	bool has_no_way;
} tables[] = {
	{ "throughput",
	  "Throughput: the highest rate with no loss",
	  { { "rate", "pps", PPS },
	    { "line rate", "line_pps", PPS },
	    { "of the line", "line_percent", PERCENT },
	    { "limit", "verdict.limit", WORD } } },
	{ "integrity",
	  "Integrity: checksums verified in software",
	  { { "frames", "frames", COUNT },
	    { "checked", "checked", COUNT },
	    { "corrupt", "corrupt", COUNT },
	    { "bad CRC", "crc_errors", COUNT } } },
	{ "latency",
	  "Latency at that rate, software-timed",
	  { { "min", "latency_ns.min", TIME },
	    { "mean", "latency_ns.mean", TIME },
	    { "p99", "latency_ns.p99", TIME },
	    { "max", "latency_ns.max", TIME } } },
	{ "loss",
	  "Loss by rate",
	  { { "rate", "pps", PPS },
	    { "of the line", "line_percent", PERCENT },
	    { "lost", "lost_percent", PERCENT } } },
	{ "back_to_back",
	  "Back to back: the longest burst with no loss",
	  { { "frames", "frames", COUNT } } },
	{ "both_ways",
	  "Both ways at once: the highest rate with no loss",
	  { { "each way", "throughput_pps", PPS },
	    { "of the line", "throughput_percent", PERCENT },
	    { "limit", "verdict.limit", WORD } },
	  true },
	{ "both_ways",
	  "What arrives when the line rate is offered, one way and both",
	  { { "one way", "one_way_pps", PPS },
	    { "both: out", "pps", PPS },
	    { "back", "reverse_pps", PPS },
	    { "lost out", "lost_percent", PERCENT },
	    { "lost back", "reverse_lost_percent", PERCENT } },
	  true },
	{ "queues",
	  "Scaling by queue, offered at the line rate",
	  { { "queues", "queues", COUNT },
	    { "rate", "pps", PPS },
	    { "lost", "lost_percent", PERCENT },
	    { "limit", "limit", WORD } },
	  true },
};

static void print_cell(FILE *out, json_object *row, const struct column *c)
{
	double value = res_num(row, c->path);

	if (c->unit == WORD)
		text_printf(out, " %13s", text_of(row, c->path));
	else
		fprintf(out, " %13s",
			(c->unit == PPS	    ? fmt_si(value, "pps") :
			 c->unit == PERCENT ? fmt_percent(value) :
			 c->unit == TIME    ? fmt_ns(value) :
					      fmt_count(value))
				.s);
}

static void print_rows(FILE *out, json_object *rows, const struct table *table)
{
	json_object *row;

	res_for_each(row, rows, "") {
		fprintf(out, "%7s", fmt_count(res_num(row, "size")).s);
		for (const struct column *c = table->columns; c->title; c++)
			print_cell(out, row, c);
		if (res_true(row, "at_least"))
			fputs(" or more", out);
		if (res_get(row, "valid") && !res_true(row, "valid"))
			fputs("  (invalid: rate not offered)", out);
		else if (res_true(row, "late"))
			fputs("  (the delay kept growing)", out);
		fputc('\n', out);
	}
}

static void print_table(FILE *out, json_object *result,
			const struct table *table)
{
	json_object *rows = res_get(result, table->key);

	if (!res_len(rows, ""))
		return;
	/* Release 1.0 searched for no rate both ways. */
	if (table->has_no_way &&
	    !json_object_object_get_ex(res_at(rows, "", 0),
				       table->columns->path, NULL))
		return;
	fprintf(out, "\n%s\n%7s", table->title, "bytes");
	for (const struct column *c = table->columns; c->title; c++)
		fprintf(out, " %13s", c->title);
	fputc('\n', out);
	if (table->has_no_way) {
		print_rows(out, rows, table);
		return;
	}
	for (enum way_id way = WAY_FORWARD; way <= WAY_REVERSE; way++) {
		rows = res_get(result, way_key(way, table->key).s);
		if (res_len(rows, ""))
			text_printf(out, "%s\n", way_text(result, way).s);
		print_rows(out, rows, table);
	}
}

void render_validate(FILE *out, json_object *result)
{
	if (!res_len(result, "throughput")) {
		render_conclusion(out, result);
		return;
	}
	text_printf(out, "%s -> %s, %s\n", text_of(result, "dev"),
		    text_of(result, "to"),
		    fmt_si(res_num(result, "link_bps"), "b/s").s);
	if (res_true(result, "method.shortened"))
		fprintf(out,
			"A shortened run, with trials of %s; --full has RFC 2544's durations.\n",
			fmt_ns(res_num(result, "method.trial_seconds") *
			       NSEC_PER_SEC)
				.s);
	if (res_num(result, "method.max_loss_percent") > 0)
		fprintf(out, "A trial passes with a loss of up to %g%%.\n",
			res_num(result, "method.max_loss_percent"));
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		print_table(out, result, &tables[i]);
	fputc('\n', out);
	render_findings(out, res_get(result, "inspection"));
	render_conclusion(out, result);
}

void render_validate_progress(FILE *out, json_object *interval)
{
	text_printf(out, "step %.0f of %.0f: %s at %.0f bytes",
		    res_num(interval, "step"), res_num(interval, "steps"),
		    text_of(interval, "test"), res_num(interval, "size"));
	if (res_is(interval, "direction", way_name(WAY_REVERSE)))
		fputs(", the way back", out);
	if (res_get(interval, "seconds_left"))
		fprintf(out, "; about %.0f s left",
			ceil(res_num(interval, "seconds_left")));
	fputc('\n', out);
}
