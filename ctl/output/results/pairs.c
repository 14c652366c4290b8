// SPDX-License-Identifier: GPL-2.0
/* Tables of senders by receivers, and each port's totals. */
#include "output/render.h"

/* So many fit a terminal. */
#define RECEIVERS_ACROSS 5
#define same_place(a, b)                \
	(text_is((a)->dev, (b)->dev) && \
	 text_is((a)->host ?: "", (b)->host ?: ""))

/* Returns NULL where the one does not send to the other, or the figure is not measured. */
static const char *cell(char *room, const struct run *run,
			const struct port_total *from,
			const struct port_total *to, bool latency)
{
	double sent = 0, lost = 0, bps = 0, p99 = NAN;
	bool found = false;

	for_each(port, run->ports) {
		if (!same_place(port, from) || !same_place(&port->rx, to))
			continue;
		found = true;
		sent += frames_due(&port->tx);
		lost += port->rx.lost;
		bps += port->rx.wire_bps;
		p99 = fmax(p99, port->rx.latency_ns.p99);
	}
	if (latency || !found)
		return known(p99) ? format_into(room, "%s", NS(p99)) : NULL;
	return lost == 0 ?
		       format_into(room, "%s", BPS(bps)) :
		       format_into(room, "lost %s", PERCENT(100 * lost / sent));
}

static void draw(struct doc *doc, const struct run *run,
		 const struct port_total **to, size_t n, bool latency)
{
	struct column columns[RECEIVERS_ACROSS + 2] = { { "from \\ to",
							  .kind = AS_TEXT } };
	struct table table = {
		latency ? "Latency, 99th percentile" :
			  "Arrived, in bits on the wire; or the loss",
		columns
	};
	char titles[RECEIVERS_ACROSS][TEXTF_MAX],
		room[RECEIVERS_ACROSS][TEXTF_MAX];

	for (size_t i = 0; i < n; i++)
		columns[1 + i] = (struct column){ format_into(titles[i], "%s",
							      PORT_NAME(to[i])),
						  .kind = AS_FIGURE };
	for_each(from, run->totals) {
		const char *cells[COLUMNS_MAX] = { PORT_NAME(from) };
		bool filled = false;

		for (size_t i = 0; i < n; i++) {
			cells[1 + i] = cell(room[i], run, from, to[i], latency);
			filled |= !!cells[1 + i];
		}
		if (filled)
			table_add_texts(&table, cells);
	}
	doc_table(doc, &table);
}

void pair_tables(struct doc *doc, const struct run *run)
{
	static const struct column columns[] = {
		{ "port", .kind = AS_TEXT },
		{ "sent", .kind = AS_FIGURE },
		{ "lost from it", .kind = AS_FIGURE },
		{ "arrived", .kind = AS_FIGURE },
		{ "lost to it", .kind = AS_FIGURE },
		{}
	};
	struct table totals = { "Each port's totals", columns };
	const struct port_total *to[RECEIVERS_ACROSS];

	for (int latency = 0; latency < 2; latency++) {
		size_t n = 0;

		for_each(total, run->totals) {
			if (record_known(&total->rx))
				to[n++] = total;
			if (n < RECEIVERS_ACROSS &&
			    index_of(total, run->totals) + 1 < run->totals.n)
				continue;
			draw(doc, run, to, n, latency);
			n = 0;
		}
	}
	for_each(total, run->totals) {
		bool tx = record_known(&total->tx),
		     rx = record_known(&total->rx);

		table_add_cells(&totals, PORT_NAME(total),
				tx ? BPS(total->tx.wire_bps) : NULL,
				tx ? COUNT(total->tx_lost) : NULL,
				rx ? BPS(total->rx.wire_bps) : NULL,
				rx ? COUNT(total->rx_lost) : NULL);
	}
	doc_table(doc, &totals);
	if (run->totals.n)
		doc_gap(doc);
}
