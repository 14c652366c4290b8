// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

#define NOT_OFFERED "  (invalid: rate not offered)"

enum unit {
	AS_COUNT,
	AS_PPS,
	AS_PERCENT,
	AS_TIME,
	AS_LIMIT
};

struct column {
	const char *title;
	size_t offset;
	enum unit unit;
};

static const char *loss_remark(const void *record)
{
	const struct loss_row *row = record;

	if (row->valid.no)
		return NOT_OFFERED;
	return row->late ? "  (the delay kept growing)" : "";
}

static const char *burst_remark(const void *record)
{
	const struct burst_row *row = record;

	if (row->valid.no)
		return row->at_least ? " or more" NOT_OFFERED : NOT_OFFERED;
	return row->at_least ? " or more" : "";
}

#define EACH_WAY(m)                                                     \
	{                                                               \
		offsetof(struct validation, way[WAY_FORWARD].m),        \
			offsetof(struct validation, way[WAY_REVERSE].m) \
	}
#define NO_WAY(m)                              \
	{                                      \
		offsetof(struct validation, m) \
	}
#define OF(tag, m) offsetof(struct tag##_row, m)

static const struct table {
	const char *title;
	size_t rows[2], size;
	struct column columns[6];
	const char *(*remark)(const void *row);
} tables[] = {
	{ "Throughput: the highest rate with no loss",
	  EACH_WAY(throughput),
	  OF(throughput, size),
	  { { "rate", OF(throughput, pps), AS_PPS },
	    { "line rate", OF(throughput, line_pps), AS_PPS },
	    { "of the line", OF(throughput, line_percent), AS_PERCENT },
	    { "limit", OF(throughput, verdict.limit), AS_LIMIT } } },
	{ "Integrity: checksums verified in software",
	  EACH_WAY(integrity),
	  OF(integrity, size),
	  { { "frames", OF(integrity, frames) },
	    { "checked", OF(integrity, checked) },
	    { "corrupt", OF(integrity, corrupt) },
	    { "bad CRC", OF(integrity, crc_errors) } } },
	{ "Latency at that rate, software-timed",
	  EACH_WAY(latency),
	  OF(latency, size),
	  { { "min", OF(latency, latency_ns.min), AS_TIME },
	    { "mean", OF(latency, latency_ns.mean), AS_TIME },
	    { "p99", OF(latency, latency_ns.p99), AS_TIME },
	    { "max", OF(latency, latency_ns.max), AS_TIME } } },
	{ "Loss by rate",
	  EACH_WAY(loss),
	  OF(loss, size),
	  { { "rate", OF(loss, pps), AS_PPS },
	    { "of the line", OF(loss, line_percent), AS_PERCENT },
	    { "lost", OF(loss, lost_percent), AS_PERCENT } },
	  loss_remark },
	{ "Back to back: the longest burst with no loss",
	  EACH_WAY(back_to_back),
	  OF(burst, size),
	  { { "frames", OF(burst, frames) } },
	  burst_remark },
	{ "Both ways at once: the highest rate with no loss",
	  NO_WAY(both_ways),
	  OF(both_ways, size),
	  { { "each way", OF(both_ways, throughput_pps), AS_PPS },
	    { "of the line", OF(both_ways, throughput_percent), AS_PERCENT },
	    { "limit", OF(both_ways, verdict.limit), AS_LIMIT } } },
	{ "What arrives when the line rate is offered, one way and both",
	  NO_WAY(both_ways),
	  OF(both_ways, size),
	  { { "one way", OF(both_ways, one_way_pps), AS_PPS },
	    { "both: out", OF(both_ways, pps), AS_PPS },
	    { "back", OF(both_ways, reverse_pps), AS_PPS },
	    { "lost out", OF(both_ways, lost_percent), AS_PERCENT },
	    { "lost back", OF(both_ways, reverse_lost_percent), AS_PERCENT } } },
	{ "Scaling by queue, offered at the line rate",
	  NO_WAY(queues),
	  OF(queues, size),
	  { { "queues", OF(queues, queues) },
	    { "rate", OF(queues, pps), AS_PPS },
	    { "lost", OF(queues, lost_percent), AS_PERCENT },
	    { "limit", OF(queues, limit), AS_LIMIT } } },
};

static void print_cell(FILE *out, const void *row, const struct column *c)
{
	if (c->unit == AS_LIMIT)
		fprintf(out, " %13s",
			limit_name(*(const enum limit *)(row + c->offset)));
	else if (c->unit == AS_PPS)
		fprintf(out, " %13s", PPS(FIGURE_AT(row, c->offset)));
	else if (c->unit == AS_PERCENT)
		fprintf(out, " %13s", PERCENT(FIGURE_AT(row, c->offset)));
	else if (c->unit == AS_TIME)
		fprintf(out, " %13s", NS(FIGURE_AT(row, c->offset)));
	else
		fprintf(out, " %13s", COUNT(FIGURE_AT(row, c->offset)));
}

static void print_table(FILE *out, const struct validation *v,
			const struct table *table)
{
	if (!ARRAY_AT(v, table->rows[0]).n)
		return;
	/* Release 1.0 searched for no rate both ways. */
	if (table->columns->offset == OF(both_ways, throughput_pps) &&
	    !table->rows[1] && !known(array_at(v->both_ways, 0)->first_trial))
		return;
	fprintf(out, "\n%s\n%7s", table->title, "bytes");
	for (const struct column *c = table->columns; c->title; c++)
		fprintf(out, " %13s", c->title);
	fputc('\n', out);
	for (enum way way = 0; way < WAY_BOTH && table->rows[way]; way++) {
		const struct array *rows = &ARRAY_AT(v, table->rows[way]);

		if (table->rows[1] && rows->n)
			text_printf(out, "%s\n", way_text(&v->log, way).s);
		for_each(row, *rows) {
			fprintf(out, "%7s", COUNT(FIGURE_AT(row, table->size)));
			for (const struct column *c = table->columns; c->title;
			     c++)
				print_cell(out, row, c);
			fprintf(out, "%s\n",
				table->remark ? table->remark(row) : "");
		}
	}
}

void render_validate(FILE *out, const struct result *result)
{
	const struct validation *v = &result->validate;

	if (!search_row(v, WAY_FORWARD, 0)) {
		render_conclusion(out, result);
		return;
	}
	text_printf(out, "%s -> %s, %s\n", text_of(v->dev), text_of(v->to),
		    BPS(v->link_bps));
	if (v->method.shortened)
		fprintf(out,
			"A shortened run, with trials of %s; --full has RFC 2544's durations.\n",
			SECONDS(v->method.trial_seconds));
	if (v->method.max_loss_percent > 0)
		fprintf(out, "A trial passes with a loss of up to %g%%.\n",
			v->method.max_loss_percent);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		print_table(out, v, &tables[i]);
	fputc('\n', out);
	render_findings(out, &v->inspection);
	render_conclusion(out, result);
}

void render_step(FILE *out, const void *record)
{
	const struct step *step = record;

	if (!known(step->size)) {
		fprintf(out, "%.0f of %.0f: %s\n", step->step, step->steps,
			step->test);
		return;
	}
	fprintf(out, "step %.0f of %.0f: %s at %.0f bytes", step->step,
		step->steps, step->test, step->size);
	if (step->direction == WAY_REVERSE)
		fputs(", the way back", out);
	if (known(step->seconds_left))
		fprintf(out, "; about %.0f s left", ceil(step->seconds_left));
	fputc('\n', out);
}
