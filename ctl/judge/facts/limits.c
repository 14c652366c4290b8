// SPDX-License-Identifier: GPL-2.0
/* Calculates the most that a wire and a PCI bus can carry. */
#include "base/wire.h"
#include "judge/judge.h"
#include "model/bus.h"

#define BURST_BYTES 65536

static void set_tcp(struct tcp_limit *o, const struct card *card)
{
	struct wire_tcp tcp = {
		.link_bps = card->link_bps,
		.ipv6 = card->ipv6,
		.timestamps = !card->no_timestamps,
		.vlan_tags = card->vlan,
	};

	o->mtu = (double)card->mtu;
	tcp.mss = o->mtu - wire_tcp_headers(&tcp);
	o->mss_bytes = tcp.mss;
	o->ip_version = tcp.ipv6 ? 6 : 4;
	o->timestamps = tcp.timestamps;
	o->vlan = card->vlan;
	o->frame_bytes = o->mtu + HEADER_AND_FCS + (card->vlan ? VLAN_TAG : 0);
	o->pps = wire_pps(card->link_bps, o->frame_bytes);
	o->goodput_bps = wire_tcp_goodput_bps(&tcp);
	tcp.acks_per_segment = 0.5;
	o->both_ways_bps = wire_tcp_goodput_bps(&tcp);
	tcp.acks_per_segment = 1;
	o->both_ways_every_ack_bps = wire_tcp_goodput_bps(&tcp);
}

/* At best, offloads move a burst of segments over the bus under one header. */
static double bus_goodput_bps(const struct bus *bus, enum bus_flow flow,
			      const struct tcp_limit *tcp, bool best)
{
	double mss = tcp->mss_bytes, headers = tcp->frame_bytes - mss;
	double payload = best ? mss * fmax(floor(BURST_BYTES / mss), 1) : mss;

	return 8 * payload * bus_pps(bus, flow, headers + payload, best);
}

void judge_limits(struct limits *limits, const struct card *card,
		  const struct bus *bus)
{
	double size = (double)card->size, ports = (double)card->ports;
	struct bus_limit *o = &limits->bus;

	limits->wire.link_bps = card->link_bps;
	limits->wire.size_bytes = size;
	limits->wire.pps = wire_pps(card->link_bps, size);
	set_tcp(&limits->tcp, card);
	if (!record_known(bus))
		return;
	o->link = *bus;
	o->modelled = true;
	o->capacity_bps = bus_capacity_bps(bus, false);
	o->capacity_high_bps = bus_capacity_bps(bus, true);
	o->ports = ports;
	for (enum bus_flow i = 0; i < BUS_FLOWS; i++) {
		struct flow_limit *flow = &o->flow[i];

		flow->pps.low = bus_pps(bus, i, size, false) / ports;
		flow->pps.high = bus_pps(bus, i, size, true) / ports;
		flow->goodput_bps.low =
			bus_goodput_bps(bus, i, &limits->tcp, false) / ports;
		flow->goodput_bps.high =
			bus_goodput_bps(bus, i, &limits->tcp, true) / ports;
	}
}

bool on_one_card(const struct study_log *log, const struct raw_port *port)
{
	const char *a = array_at(log->inspection.ports, NEAR)->bus.address;
	const char *b = array_at(log->inspection.ports, FAR)->bus.address;

	return a && b && !port->host && !port->rx.host &&
	       !strncmp(a, b, strcspn(a, ".") + 1);
}

void bus_ceiling(struct estimate *pps, const struct study_log *log,
		 const struct run *trial, double size)
{
	bool shared = on_one_card(log, array_at(trial->ports, 0));

	for_each(port, log->inspection.ports) {
		struct bus bus = bus_at_best(&port->bus);
		bool sends =
			shared || trial->direction == WAY_BOTH ||
			trial->direction ==
				way_from(index_of(port, log->inspection.ports));
		bool receives =
			!trial->unreceived &&
			(shared || trial->direction == WAY_BOTH || !sends);
		enum bus_flow flow = !receives ? BUS_SEND :
				     sends     ? BUS_BOTH :
						 BUS_RECEIVE;
		double ways = shared ? (double)trial->ports.n : 1;

		if (!sends && !receives)
			continue;
		pps->low =
			fmin(pps->low, bus_pps(&bus, flow, size, false) / ways);
		pps->high =
			fmin(pps->high, bus_pps(&bus, flow, size, true) / ways);
	}
}
