// SPDX-License-Identifier: GPL-2.0
#include "judge/judge.h"
#include "output/render.h"

#define OF(m) offsetof(struct summary_row, m)

/* A limit's name never follows a share, which would then read as its size. */
static const struct column columns[] = {
	{ "", OF(traffic), AS_TEXT },
	{ "arrived", OF(bps), AS_BPS },
	{ "share", OF(ceiling_percent), AS_PERCENT },
	{ "of ceiling", OF(ceiling_bps), AS_BPS },
	{ "frames", OF(pps), AS_PPS },
	{ "transactions/s", OF(transactions_per_second) },
	{ "limited by", OF(limit), AS_LIMIT },
	{}
};

static struct way_text way_heading(const struct result *result, enum way way)
{
	static const struct way_text ends[WAYS] = { { "To the far end" },
						    { "From the far end" },
						    { "Both ways at once" } };

	if (record_known(&result->run.tcp.in_turn))
		return (struct way_text){ "Requests and answers together" };
	if (result->compare.dev && way != WAY_BOTH)
		return way_text(&result->compare.log, way);
	return ends[way];
}

void summary_table(FILE *out, const struct result *result, table_fn *put)
{
	struct table table = {
		"Throughput: raw frames in bits on the wire, TCP as goodput",
		columns
	};
	struct summary_row_array rows = { summary_row_type };
	enum way way = WAYS;

	for_each(row, result->compare.summary)
		record_copy(array_add(&rows), row);
	if (text_is(result->command, "tcp") && record_known(&result->run.tcp)) {
		table.title = result->run.sweep.points.n ?
				      "Goodput at the fastest point" :
				      "Goodput";
		summary_of_tcp(&rows, &result->run);
	}
	for_each(row, rows) {
		if (row->back)
			set_text(&row->traffic, "  the way back");
		table_add_row(&table,
			      row->direction == way ?
				      NULL :
				      way_heading(result, row->direction).s,
			      row);
		way = row->direction;
	}
	table_put(out, &table, put);
	array_clear(&rows);
}

static void print_rfc6349(FILE *out, const struct rfc6349 *o)
{
	if (!record_known(o))
		return;
	fputs("One flow, as RFC 6349 measures it\n", out);
	text_row(out, "path", "MTU %s, bandwidth x delay %s",
		 COUNT(o->path_mtu_bytes), BYTES(o->bandwidth_delay_bytes));
	text_row(out, "round trip", "%s idle, %s under load",
		 NS(o->base_rtt_ns),
		 NS(o->base_rtt_ns * (1 + o->buffer_delay_percent / 100)));
	if (known(o->transfer_time_ratio))
		text_row(
			out, "transfer",
			"%.2f times the ideal time; efficiency %s (bytes not resent)",
			o->transfer_time_ratio, PERCENT(o->efficiency_percent));
	fputc('\n', out);
}

void render_compare(FILE *out, const struct result *result)
{
	const struct comparison *c = &result->compare;
	const struct raw_port *port = array_at(c->raw[WAY_FORWARD].ports, 0);

	if (!has_tx(port))
		return;
	text_printf(out, "%s to %s: %s link, frames of %s bytes\n",
		    text_of(c->dev), text_of(c->to), BPS(c->link_bps),
		    COUNT(port->tx.size_bytes));
	render_gateways(out, result);
	render_contents(out, &c->log);
	summary_table(out, result, table_text);
	fputc('\n', out);
	print_rfc6349(out, &c->rfc6349);
	render_probes(out, result);
	render_findings(out, &c->inspection);
	render_conclusion(out, result);
}
