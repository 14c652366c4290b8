// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"

/* Beyond this, two results are too unlike to read side by side. */
#define ROWS_MAX 256

/* The figure at @path, in the result itself or in each of its @rows. */
static const struct figure {
	const char *name, *rows, *path, *unit;
} figures[] = {
	{ "sent", "ports", "tx.pps", "pps" },
	{ "received", "ports", "rx.pps", "pps" },
	{ "lost", "ports", "rx.lost" },
	{ "latency p99", "ports", "rx.latency_ns.p99", "ns" },
	{ "raw", "raw.ports", "tx.wire_bps", "b/s" },
	{ "throughput", "throughput", "pps", "pps" },
	{ "throughput back", "reverse_throughput", "pps", "pps" },
	{ "throughput both ways", "both_ways", "throughput_pps", "pps" },
	{ "latency p99", "latency", "latency_ns.p99", "ns" },
	{ "burst", "back_to_back", "frames" },
	{ "goodput", NULL, "tcp.goodput_bps", "b/s" },
	{ "reverse goodput", NULL, "tcp.reverse_goodput_bps", "b/s" },
	{ "transactions a second", NULL, "tcp.transactions_per_second" },
	{ "round trip p99", NULL, "tcp.latency_ns.p99", "ns" },
	{ "retransmits", NULL, "tcp.retransmits" },
	{ "limit", NULL, "verdict.limit" },
};

static json_object *add(json_object *changes, const struct figure *f,
			json_object *first, json_object *second)
{
	json_object *row;

	if (!res_get(first, f->path) || !res_get(second, f->path))
		return NULL;
	row = res_object(changes, NULL);
	res_set_str(row, "name", f->name);
	res_set_str(row, "unit", f->unit);
	res_set(row, "first", json_object_get(res_get(first, f->path)));
	res_set(row, "second", json_object_get(res_get(second, f->path)));
	res_set_num(row, "change_percent",
		    100 * ratio(res_num(row, "second"), res_num(row, "first")) -
			    100);
	return row;
}

/* Rows pair by their frame size, and ports by their order. */
static json_object *partner(json_object *rows, double size, size_t index)
{
	json_object *row;

	if (isnan(size))
		return res_at(rows, "", index);
	for (size_t i = 0; i < ROWS_MAX && (row = res_at(rows, "", i)); i++)
		if (res_num(row, "size") == size)
			return row;
	return NULL;
}

static void add_rows(json_object *changes, const struct figure *f,
		     json_object *first, json_object *second)
{
	for (size_t i = 0; i < MIN(res_len(first, ""), ROWS_MAX); i++) {
		json_object *mine = res_at(first, "", i), *row;
		double size = res_num(mine, "size");

		row = add(changes, f, mine, partner(second, size, i));
		if (row && isnan(size))
			res_set_fmt(row, "name", "%s, port %zu", f->name,
				    i + 1);
		else if (row)
			res_set_fmt(row, "name", "%s, %g bytes", f->name, size);
	}
}

void report_changes(json_object *o, json_object *first, json_object *second)
{
	json_object *changes = res_array(o, "changes");

	for (const struct figure *f = figures;
	     f < figures + ARRAY_SIZE(figures); f++) {
		if (f->rows)
			add_rows(changes, f, res_get(first, f->rows),
				 res_get(second, f->rows));
		else
			add(changes, f, first, second);
	}
}
