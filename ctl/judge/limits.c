// SPDX-License-Identifier: GPL-2.0
#include "judge/limits.h"
#include "judge/wire.h"

#define BURST_BYTES 65536

/* Returns the payload of a segment. */
static double put_tcp(json_object *o, const struct card *card)
{
	struct wire_tcp tcp = {
		.link_bps = card->link_bps,
		.ipv6 = card->ipv6,
		.timestamps = !card->no_timestamps,
		.vlan_tags = card->vlan,
	};

	tcp.mss = (double)(card->mtu - wire_tcp_headers(&tcp));
	res_set_u64(o, "mtu", card->mtu);
	res_set_num(o, "mss_bytes", tcp.mss);
	res_set_u64(o, "ip_version", tcp.ipv6 ? 6 : 4);
	res_set_bool(o, "timestamps", tcp.timestamps);
	res_set_bool(o, "vlan", card->vlan);
	res_set_u64(o, "frame_bytes",
		    card->mtu + HEADER_AND_FCS + (card->vlan ? VLAN_TAG : 0));
	res_set_num(o, "pps",
		    wire_pps(card->link_bps, res_num(o, "frame_bytes")));
	res_set_num(o, "goodput_bps", wire_tcp_goodput_bps(&tcp));
	tcp.acks_per_segment = 0.5;
	res_set_num(o, "both_ways_bps", wire_tcp_goodput_bps(&tcp));
	tcp.acks_per_segment = 1;
	res_set_num(o, "both_ways_every_ack_bps", wire_tcp_goodput_bps(&tcp));
	return tcp.mss;
}

/* At best, offloads move a burst of segments over the bus under one header. */
static double bus_goodput_bps(const struct bus *bus, enum bus_flow flow,
			      double frame, double mss, bool best)
{
	double headers = frame - mss;
	double payload = best ? mss * fmax(floor(BURST_BYTES / mss), 1) : mss;

	return 8 * payload * bus_pps(bus, flow, headers + payload, best);
}

static void put_bus(json_object *result, const struct bus *bus, double ports,
		    double mss)
{
	double frame = res_num(result, "tcp.frame_bytes");
	double size = res_num(result, "wire.size_bytes");
	json_object *o = res_object(result, "bus");

	bus_put(o, bus);
	res_set_bool(o, "modelled", true);
	res_set_num(o, "capacity_bps", bus_capacity_bps(bus, false));
	res_set_num(o, "capacity_high_bps", bus_capacity_bps(bus, true));
	res_set_num(o, "ports", ports);
	for (int flow = 0; flow < BUS_FLOWS; flow++) {
		json_object *way = res_object(o, bus_flow_names[flow]);
		json_object *tcp = res_object(way, "goodput_bps");
		json_object *pps = res_object(way, "pps");

		for (int best = 0; best < 2; best++) {
			const char *key = best ? "high" : "low";

			res_set_num(pps, key,
				    bus_pps(bus, flow, size, best) / ports);
			res_set_num(tcp, key,
				    bus_goodput_bps(bus, flow, frame, mss,
						    best) /
					    ports);
		}
	}
}

void judge_limits(json_object *result, const struct card *card,
		  const struct bus *bus)
{
	json_object *wire = res_object(result, "wire");
	double mss;

	res_set_num(wire, "link_bps", card->link_bps);
	res_set_u64(wire, "size_bytes", card->size);
	res_set_num(wire, "pps", wire_pps(card->link_bps, (double)card->size));
	mss = put_tcp(res_object(result, "tcp"), card);
	res_set(result, "bus", NULL);
	if (bus)
		put_bus(result, bus, (double)card->ports, mss);
}
