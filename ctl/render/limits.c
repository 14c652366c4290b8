// SPDX-License-Identifier: GPL-2.0
#include "judge/bus.h"
#include "render/limits.h"
#include "render/text.h"

static void print_range(FILE *out, const char *label, json_object *range,
			const char *unit, double wire)
{
	struct fmt low = fmt_si(res_num(range, "low"), unit);
	struct fmt high = fmt_si(res_num(range, "high"), unit);
	bool same = !strcmp(low.s, high.s);

	text_row(out, label, "%s%s%s: %s", low.s, same ? "" : " to ",
		 same ? "" : high.s,
		 res_num(range, "high") < wire ? "less than the wire" :
		 res_num(range, "low") < wire  ? "may be less than the wire" :
						 "enough for the wire");
}

static void print_bus(FILE *out, json_object *result, json_object *bus)
{
	static const char *const labels[] = { "send", "receive", "both ways" };
	bool range = res_num(bus, "capacity_high_bps") >
		     res_num(bus, "capacity_bps");

	fprintf(out, "\nThe bus, modelled: %s, %s%s%s %s\n", fmt_bus(bus).s,
		BPS(bus, "capacity_bps"), range ? " to " : "",
		range ? BPS(bus, "capacity_high_bps") : "",
		res_is(bus, "kind", "pci") ? "in all" : "each way");
	fprintf(out, "Frames of %s bytes, for each of %s port(s)\n",
		COUNT(result, "wire.size_bytes"), COUNT(bus, "ports"));
	for (int i = 0; i < BUS_FLOWS; i++)
		print_range(out, labels[i],
			    res_get(res_get(bus, bus_flow_names[i]), "pps"),
			    "pps", res_num(result, "wire.pps"));
	fputs("TCP, leaving out ACKs\n", out);
	for (int i = 0; i < BUS_FLOWS; i++)
		print_range(out, labels[i],
			    res_get(res_get(bus, bus_flow_names[i]),
				    "goodput_bps"),
			    "b/s", res_num(result, "tcp.goodput_bps"));
}

void render_limits(FILE *out, json_object *result)
{
	json_object *tcp = res_get(result, "tcp");

	if (!tcp)
		return;
	fprintf(out, "The wire, at %s\n", BPS(result, "wire.link_bps"));
	text_row(out, "raw", "%s frames/s of %s bytes",
		 COUNT(result, "wire.pps"), COUNT(result, "wire.size_bytes"));
	text_row(out, "TCP", "MTU %s, IPv%s, %s%s: %s frames/s",
		 COUNT(tcp, "mtu"), COUNT(tcp, "ip_version"),
		 res_true(tcp, "timestamps") ? "timestamps" : "no timestamps",
		 res_true(tcp, "vlan") ? ", tagged" : "", COUNT(tcp, "pps"));
	text_row(out, "one way", "%.2f Mb/s",
		 res_num(tcp, "goodput_bps") / 1e6);
	text_row(out, "both ways",
		 "%.2f Mb/s with an ACK for two segments, %.2f for each",
		 res_num(tcp, "both_ways_bps") / 1e6,
		 res_num(tcp, "both_ways_every_ack_bps") / 1e6);
	if (res_get(result, "bus"))
		print_bus(out, result, res_get(result, "bus"));
}
