// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "judge/bus.h"
#include "judge/wire.h"
#include "render/limits.h"

#define OPT_TYPE struct limits_args

struct limits_args {
	double link_bps;
	u64 mtu, size, ports;
	struct bus pcie, pci;
	int mps, mrrs; /* indices into transfer_sizes */
	bool ipv6, vlan, no_timestamps;
};

static const char *const transfer_sizes[] = { "128",  "256",  "512", "1024",
					      "2048", "4096", NULL };

static const struct limits_args defaults = {
	.link_bps = 1e9,
	.mtu = 1500,
	.size = 64,
	.ports = 1,
	.mrrs = 2,
};

static int opt_pcie(const struct opt *opt, const char *text, void *to)
{
	static const double speeds[] = { 2.5, 5, 8, 16, 32 };
	char name[32], other[32];

	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		for (int lanes = 1; lanes <= 32; lanes *= 2) {
			snprintf(name, sizeof(name), "%gx%d", speeds[i], lanes);
			snprintf(other, sizeof(other), "gen%zux%d", i + 1,
				 lanes);
			if (strcasecmp(text, name) != 0 &&
			    strcasecmp(text, other) != 0)
				continue;
			*(struct bus *)to = (struct bus){ .gts = speeds[i],
							  .lanes = lanes };
			return 0;
		}
	}
	return refuse(
		"'%s' is not a PCIe link, such as 2.5x8 or gen3x4: 2.5, 5, 8, 16 or 32 GT/s, by 1, 2, 4, 8, 16 or 32 lanes",
		text);
}

static int opt_pci(const struct opt *opt, const char *text, void *to)
{
	static const int mhz_thirds[] = { 100, 200, 300, 400, 800, 1600 };
	char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(mhz_thirds); i++) {
		for (int bits = 32; bits <= 64; bits *= 2) {
			snprintf(name, sizeof(name), "%d/%d", bits,
				 mhz_thirds[i] / 3);
			if (strcmp(text, name) != 0)
				continue;
			*(struct bus *)to =
				(struct bus){ true, bits, mhz_thirds[i] / 3.0 };
			return 0;
		}
	}
	return refuse(
		"'%s' is not a PCI or PCI-X bus, such as 64/66: 32 or 64 bits, at 33, 66, 100, 133, 266 or 533 MHz",
		text);
}

static const struct opt wire_opts[] = {
	OPT("link", "RATE", bps, link_bps, "the speed of a port (1G)"),
	OPT("size", "BYTES", bytes, size, "a raw frame, with FCS and tags (64)",
	    .letter = 's', .min = 64, .max = 65535),
	OPT("mtu", "BYTES", bytes, mtu, "for TCP (1500)", .min = 88,
	    .max = 65535),
	OPT("ipv6", NULL, flag, ipv6, "TCP runs over IPv6"),
	OPT("vlan", NULL, flag, vlan, "its frames have a VLAN tag"),
	OPT("no-timestamps", NULL, flag, no_timestamps,
	    "its segments have no timestamp option"),
	{}
};

static const struct opt bus_opts[] = {
	OPT("pcie", "GTSxLANES", pcie, pcie, "a PCIe link, such as 2.5x8"),
	OPT("mps", "BYTES", choice, mps, "its max payload (128)",
	    .choices = transfer_sizes),
	OPT("mrrs", "BYTES", choice, mrrs, "its max read request (512)",
	    .choices = transfer_sizes),
	OPT("pci", "BITS/MHZ", pci, pci, "a PCI or PCI-X bus, such as 64/66"),
	OPT("ports", "N", count, ports, "the ports that share the bus (1)",
	    .min = 1, .max = PER_PORT_MAX),
	{}
};

/* Returns the payload of a segment. */
static double put_tcp(json_object *o, const struct limits_args *args)
{
	struct wire_tcp tcp = {
		.link_bps = args->link_bps,
		.ipv6 = args->ipv6,
		.timestamps = !args->no_timestamps,
		.vlan_tags = args->vlan,
	};

	tcp.mss = (double)(args->mtu - wire_tcp_headers(&tcp));
	res_set_u64(o, "mtu", args->mtu);
	res_set_num(o, "mss_bytes", tcp.mss);
	res_set_u64(o, "ip_version", tcp.ipv6 ? 6 : 4);
	res_set_bool(o, "timestamps", tcp.timestamps);
	res_set_bool(o, "vlan", args->vlan);
	res_set_u64(o, "frame_bytes",
		    args->mtu + HEADER_AND_FCS + (args->vlan ? VLAN_TAG : 0));
	res_set_num(o, "pps",
		    wire_pps(args->link_bps, res_num(o, "frame_bytes")));
	res_set_num(o, "goodput_bps", wire_tcp_goodput_bps(&tcp));
	tcp.acks_per_segment = 0.5;
	res_set_num(o, "both_ways_bps", wire_tcp_goodput_bps(&tcp));
	tcp.acks_per_segment = 1;
	res_set_num(o, "both_ways_every_ack_bps", wire_tcp_goodput_bps(&tcp));
	return tcp.mss;
}

static void put_bus(json_object *result, const struct bus *bus, double ports,
		    double mss)
{
	double frame = res_num(result, "tcp.frame_bytes");
	double size = res_num(result, "wire.size_bytes");
	json_object *o = res_object(result, "bus");

	bus_put(o, bus);
	res_set_bool(o, "modelled", true);
	res_set_num(o, "capacity_bps", bus_capacity_bps(bus));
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
				    8 * mss * bus_pps(bus, flow, frame, best) /
					    ports);
		}
	}
}

static int limits_run(const struct call *call, json_object *result)
{
	const struct limits_args *args = call->args;
	struct bus bus = args->pci.parallel ? args->pci : args->pcie;
	bool express = call_has(call, "pcie");
	json_object *wire;
	double mss;

	if (express && bus.parallel)
		return refuse("give --pcie or --pci, not both");
	if (!express && (call_has(call, "mps") || call_has(call, "mrrs")))
		return refuse("--mps and --mrrs need --pcie, such as 2.5x8");
	wire = res_object(result, "wire");
	res_set_num(wire, "link_bps", args->link_bps);
	res_set_u64(wire, "size_bytes", args->size);
	res_set_num(wire, "pps", wire_pps(args->link_bps, (double)args->size));
	mss = put_tcp(res_object(result, "tcp"), args);
	res_set(result, "bus", NULL);
	bus.payload = 128 << args->mps;
	bus.read_request = 128 << args->mrrs;
	if (express || bus.parallel)
		put_bus(result, &bus, (double)args->ports, mss);
	return 0;
}

const struct command cmd_limits = {
	.name = "limits",
	.operands = "",
	.summary = "Compute what a wire and a bus can carry, with no hardware",
	.examples =
		"wirerate limits --link 1G --mtu 9000\n"
		"wirerate limits --link 10G --ports 2 --pcie 2.5x8 --mrrs 128\n",
	.groups = { { "The wire", wire_opts }, { "The bus", bus_opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.run = limits_run,
	.print = render_limits,
};
