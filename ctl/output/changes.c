// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"
#include "output/saved.h"

/* Beyond this, two results are too unlike to read side by side. */
#define ROWS_MAX 256

/* A figure of the result itself, or of each of its @rows, which may have a @size. */
static const struct figure {
	const char *name, *unit;
	size_t at, rows, size;
	bool may_be_round_trip; /* which is no match for a time one way */
} figures[] = {
#define BY_PORT(list, m) .at = IN_ROW(list, m), .rows = IN_RESULT(list)
#define BY_SIZE(list, m) \
	.size = IN_ROW(validate.list, size), BY_PORT(validate.list, m)
	{ "sent", "pps", BY_PORT(run.ports, tx.pps) },
	{ "received", "pps", BY_PORT(run.ports, rx.pps) },
	{ "lost", NULL, BY_PORT(run.ports, rx.lost) },
	{ "latency p99", "ns", BY_PORT(run.ports, rx.latency_ns.p99) },
	{ "raw", "b/s", BY_PORT(compare.raw[0].ports, tx.wire_bps) },
	{ "throughput", "pps", BY_SIZE(way[0].throughput, pps) },
	{ "throughput back", "pps", BY_SIZE(way[1].throughput, pps) },
	{ "throughput both ways", "pps", BY_SIZE(both_ways, throughput_pps) },
	{ "latency p99", "ns", BY_SIZE(way[0].latency, latency_ns.p99),
	  .may_be_round_trip = true },
	{ "burst", NULL, BY_SIZE(way[0].back_to_back, frames) },
	{ "goodput", "b/s", IN_RESULT(run.tcp.goodput_bps) },
	{ "reverse goodput", "b/s", IN_RESULT(run.tcp.reverse_goodput_bps) },
	{ "transactions a second", NULL,
	  IN_RESULT(run.tcp.transactions_per_second) },
	{ "round trip p99", "ns", IN_RESULT(run.tcp.latency_ns.p99) },
	{ "loaded probe p99", "ns",
	  IN_RESULT(run.probe.loaded.latency_ns.p99) },
	{ "retransmits", NULL, IN_RESULT(run.tcp.retransmits) },
};

static struct change *add(struct report *report, const struct figure *f,
			  const void *first, const void *second)
{
	struct change *row;

	if (!second ||
	    isnan(FIGURE_AT(first, f->at) + FIGURE_AT(second, f->at)))
		return NULL;
	row = array_add(&report->changes);
	set_text(&row->name, f->name);
	set_text(&row->unit, f->unit);
	row->first = FIGURE_AT(first, f->at);
	row->second = FIGURE_AT(second, f->at);
	row->change_percent = 100 * ratio(row->second, row->first) - 100;
	return row;
}

/* Rows pair by their frame size, and ports by their order. */
static const void *partner(const struct figure *f, const struct array *rows,
			   const void *row, size_t index)
{
	for (size_t i = 0; i < MIN(rows->n, ROWS_MAX); i++)
		if (f->size ? FIGURE_AT(rows->item[i], f->size) ==
				      FIGURE_AT(row, f->size) :
			      i == index)
			return rows->item[i];
	return NULL;
}

static void add_rows(struct report *report, const struct figure *f,
		     const struct array *first, const struct array *second)
{
	for (size_t i = 0; i < MIN(first->n, ROWS_MAX); i++) {
		const void *mine = first->item[i];
		struct change *row =
			add(report, f, mine, partner(f, second, mine, i));

		if (row && f->size)
			set_textf(&row->name, "%s, %g bytes", f->name,
				  FIGURE_AT(mine, f->size));
		else if (row)
			set_textf(&row->name, "%s, port %zu", f->name, i + 1);
	}
}

void report_changes(struct report *report)
{
	const struct result *first = report->results.item[0]->result;
	const struct result *second = report->results.item[1]->result;
	struct change *row;

	report->changes.known = true;
	for (const struct figure *f = figures;
	     f < figures + ARRAY_SIZE(figures); f++) {
		if (f->may_be_round_trip &&
		    timed_round_trips(first) != timed_round_trips(second))
			continue;
		if (f->rows)
			add_rows(report, f, &ARRAY_AT(first, f->rows),
				 &ARRAY_AT(second, f->rows));
		else
			add(report, f, first, second);
	}
	if (first->run.verdict.limit == LIMIT_NONE ||
	    second->run.verdict.limit == LIMIT_NONE)
		return;
	row = array_add(&report->changes);
	set_text(&row->name, "limit");
	row->first_limit = first->run.verdict.limit;
	row->second_limit = second->run.verdict.limit;
}
