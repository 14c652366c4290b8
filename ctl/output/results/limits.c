// SPDX-License-Identifier: GPL-2.0
/* The result of limits: the ceilings of the wire and of the bus. */
#include "model/bus.h"
#include "output/render.h"

static void print_range(struct doc *doc, const char *label,
			const struct estimate *range, const char *unit,
			double wire)
{
	struct fmt low = fmt_si(range->low, unit);
	struct fmt high = fmt_si(range->high, unit);
	const char *enough = "enough for the wire";
	bool same = !strcmp(low.s, high.s);

	if (range->low < wire)
		enough = "may be less than the wire";
	if (range->high < wire)
		enough = "less than the wire";
	doc_row(doc, label, "%s%s%s: %s", low.s, same ? "" : " to ",
		same ? "" : high.s, enough);
}

static void print_bus(struct doc *doc, const struct limits *limits,
		      const struct bus_limit *bus)
{
	static const char *const labels[] = { "send", "receive", "both ways" };
	bool range = bus->capacity_high_bps > bus->capacity_bps;

	doc_gap(doc);
	doc_heading(doc, "The bus, modelled: %s, %s%s %s",
		    fmt_bus(&bus->link).s, BPS(bus->capacity_bps),
		    range ? TEXTF(" to %s", BPS(bus->capacity_high_bps)) : "",
		    bus->kind == BUS_PCI ? "in all" : "each way");
	doc_heading(doc, "Frames of %s bytes, for each of %s port(s)",
		    COUNT(limits->wire.size_bytes), COUNT(bus->ports));
	for (int i = 0; i < BUS_FLOWS; i++)
		print_range(doc, labels[i], &bus->flow[i].pps, "pps",
			    limits->wire.pps);
	doc_heading(doc, "TCP, leaving out ACKs");
	for (int i = 0; i < BUS_FLOWS; i++)
		print_range(doc, labels[i], &bus->flow[i].goodput_bps, "b/s",
			    limits->tcp.goodput_bps);
}

void render_limits(struct doc *doc, const struct result *result)
{
	const struct limits *limits = &result->limits;
	const struct tcp_limit *tcp = &limits->tcp;

	if (!record_known(tcp))
		return;
	doc_heading(doc, "The wire, at %s", BPS(limits->wire.link_bps));
	doc_row(doc, "raw", "%s frames/s of %s bytes", COUNT(limits->wire.pps),
		COUNT(limits->wire.size_bytes));
	doc_row(doc, "TCP", "MTU %s, IPv%s, %s%s: %s frames/s", COUNT(tcp->mtu),
		COUNT(tcp->ip_version),
		tcp->timestamps ? "timestamps" : "no timestamps",
		tcp->vlan ? ", tagged" : "", COUNT(tcp->pps));
	doc_row(doc, "one way", "%.2f Mb/s", tcp->goodput_bps / 1e6);
	doc_row(doc, "both ways",
		"%.2f Mb/s with one ACK per two segments; %.2f Mb/s with one per segment",
		tcp->both_ways_bps / 1e6, tcp->both_ways_every_ack_bps / 1e6);
	if (record_known(&limits->bus))
		print_bus(doc, limits, &limits->bus);
}
