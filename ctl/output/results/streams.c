// SPDX-License-Identifier: GPL-2.0
/* The named streams of a run, side by side; and the routers that it went through. */
#include "output/render.h"

#define OF(m) offsetof(struct raw_stream, m)

static const struct column columns[] = {
	{ "stream", OF(name), AS_TEXT },
	{ "sent", OF(tx.wire_bps), AS_BPS },
	{ "arrived", OF(rx.wire_bps), AS_BPS },
	{ "lost", OF(rx.lost_percent), AS_PERCENT },
	{ "p50", OF(rx.latency_ns.p50), AS_TIME },
	{ "p99", OF(rx.latency_ns.p99), AS_TIME },
	{ "jitter", OF(rx.latency_ns.jitter), AS_TIME },
	{ "marks", OF(outcome), AS_OUTCOME },
	{}
};

void stream_tables(struct doc *doc, const struct result *result)
{
	struct table table = { "Streams: bits on the wire, loss and latency",
			       columns };

	for_each(port, result->run.ports) {
		const char *heading =
			TEXTF("from %s%s", PORT_NAME(port),
			      result->run.totals.n && has_rx(port) ?
				      TEXTF(" to %s", PORT_NAME(&port->rx)) :
				      "");

		if (array_at(port->streams, 0)->name)
			table_add(&table,
				  result->run.ports.n > 1 ? heading : NULL,
				  &port->streams);
	}
	doc_table(doc, &table);
}

void render_gateways(struct doc *doc, const struct result *result)
{
	for_each(side, result->run.gateways)
		doc_line(doc, "%s is %s, behind the gateway %s (%s%s%s)",
			 text_of(side->dev), text_of(side->address),
			 text_of(side->gateway), text_of(side->gateway_mac),
			 side->moved_to ? ", which moved to " : "",
			 side->moved_to ?: "");
}
