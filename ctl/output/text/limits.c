// SPDX-License-Identifier: GPL-2.0
#include "model/bus.h"
#include "output/render.h"

static void print_range(FILE *out, const char *label,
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
	text_row(out, label, "%s%s%s: %s", low.s, same ? "" : " to ",
		 same ? "" : high.s, enough);
}

static void print_bus(FILE *out, const struct limits *limits,
		      const struct bus_limit *bus)
{
	static const char *const labels[] = { "send", "receive", "both ways" };
	bool range = bus->capacity_high_bps > bus->capacity_bps;

	fprintf(out, "\nThe bus, modelled: %s, %s%s%s %s\n",
		fmt_bus(&bus->link).s, BPS(bus->capacity_bps),
		range ? " to " : "", range ? BPS(bus->capacity_high_bps) : "",
		bus->kind == BUS_PCI ? "in all" : "each way");
	fprintf(out, "Frames of %s bytes, for each of %s port(s)\n",
		COUNT(limits->wire.size_bytes), COUNT(bus->ports));
	for (int i = 0; i < BUS_FLOWS; i++)
		print_range(out, labels[i], &bus->flow[i].pps, "pps",
			    limits->wire.pps);
	fputs("TCP, leaving out ACKs\n", out);
	for (int i = 0; i < BUS_FLOWS; i++)
		print_range(out, labels[i], &bus->flow[i].goodput_bps, "b/s",
			    limits->tcp.goodput_bps);
}

void render_limits(FILE *out, const struct result *result)
{
	const struct limits *limits = &result->limits;
	const struct tcp_limit *tcp = &limits->tcp;

	if (!record_known(tcp))
		return;
	fprintf(out, "The wire, at %s\n", BPS(limits->wire.link_bps));
	text_row(out, "raw", "%s frames/s of %s bytes", COUNT(limits->wire.pps),
		 COUNT(limits->wire.size_bytes));
	text_row(out, "TCP", "MTU %s, IPv%s, %s%s: %s frames/s",
		 COUNT(tcp->mtu), COUNT(tcp->ip_version),
		 tcp->timestamps ? "timestamps" : "no timestamps",
		 tcp->vlan ? ", tagged" : "", COUNT(tcp->pps));
	text_row(out, "one way", "%.2f Mb/s", tcp->goodput_bps / 1e6);
	text_row(
		out, "both ways",
		"%.2f Mb/s with one ACK per two segments; %.2f Mb/s with one per segment",
		tcp->both_ways_bps / 1e6, tcp->both_ways_every_ack_bps / 1e6);
	if (record_known(&limits->bus))
		print_bus(out, limits, &limits->bus);
}
