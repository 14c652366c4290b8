// SPDX-License-Identifier: GPL-2.0
/* The result of compare: raw frames and TCP in one table, and RFC 6349. */
#include "judge/judge.h"
#include "output/render.h"

#define OF(m) offsetof(struct summary_row, m)

/* The limit is not next to the share, which would be read as the limit's cost. */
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

void summary_table(struct doc *doc, const struct result *result)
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
	doc_table(doc, &table);
	array_clear(&rows);
}

static void print_rfc6349(struct doc *doc, const struct rfc6349 *o)
{
	if (!doc->verbose || !record_known(o))
		return;
	doc_heading(doc, "One flow, as RFC 6349 measures it");
	doc_row(doc, "path", "MTU %s, bandwidth x delay %s",
		COUNT(o->path_mtu_bytes), BYTES(o->bandwidth_delay_bytes));
	doc_row(doc, "round trip", "%s idle, %s under load", NS(o->base_rtt_ns),
		NS(o->base_rtt_ns * (1 + o->buffer_delay_percent / 100)));
	if (known(o->transfer_time_ratio))
		doc_row(doc, "transfer",
			"%.2f times the ideal time; efficiency %s (bytes not resent)",
			o->transfer_time_ratio, PERCENT(o->efficiency_percent));
	doc_gap(doc);
}

void render_compare(struct doc *doc, const struct result *result)
{
	const struct comparison *c = &result->compare;
	const struct raw_port *port = array_at(c->raw[WAY_FORWARD].ports, 0);

	if (!has_tx(port))
		return;
	doc_line(doc, "%s to %s: %s link, frames of %s bytes", text_of(c->dev),
		 text_of(c->to), BPS(c->link_bps), COUNT(port->tx.size_bytes));
	render_gateways(doc, result);
	render_contents(doc, &c->log);
	summary_table(doc, result);
	doc_gap(doc);
	print_rfc6349(doc, &c->rfc6349);
	render_probes(doc, result);
	render_findings(doc, &c->inspection);
}
