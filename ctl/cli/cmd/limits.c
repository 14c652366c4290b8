// SPDX-License-Identifier: GPL-2.0
/* The limits command: what a wire and a bus can carry. */
#include "base/format.h"
#include "cli/command.h"
#include "judge/judge.h"

#define OPT_TYPE struct limits_args

struct limits_args {
	struct card card;
	struct bus bus;
	int mps, mrrs; /* indices into transfer_sizes */
};

static const char *const transfer_sizes[] = { "128",  "256",  "512", "1024",
					      "2048", "4096", NULL };

static const struct limits_args defaults = {
	.card = { .link_bps = 1e9, .mtu = 1500, .size = 64, .ports = 1 },
	.mrrs = 2,
};

static int opt_pcie(const struct opt *opt, const char *text, void *to)
{
	static const double speeds[] = { 2.5, 5, 8, 16, 32 };
	struct bus *bus = to;

	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		for (int lanes = 1; lanes <= 32; lanes *= 2) {
			if (strcasecmp(text,
				       TEXTF("%gx%d", speeds[i], lanes)) != 0 &&
			    strcasecmp(text,
				       TEXTF("gen%zux%d", i + 1, lanes)) != 0)
				continue;
			*bus = UNKNOWN(bus);
			bus->kind = BUS_PCIE;
			bus->speed_gts = speeds[i];
			bus->width = lanes;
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
	struct bus *bus = to;

	for (size_t i = 0; i < ARRAY_SIZE(mhz_thirds); i++) {
		for (int bits = 32; bits <= 64; bits *= 2) {
			if (!text_is(text,
				     TEXTF("%d/%d", bits, mhz_thirds[i] / 3)))
				continue;
			*bus = UNKNOWN(bus);
			bus->kind = BUS_PCI;
			bus->width_bits = bits;
			bus->clock_mhz = mhz_thirds[i] / 3.0;
			return 0;
		}
	}
	return refuse(
		"'%s' is not a PCI or PCI-X bus, such as 64/66: 32 or 64 bits, at 33, 66, 100, 133, 266 or 533 MHz",
		text);
}

static const struct opt wire_opts[] = {
	OPT("link", "RATE", bps, card.link_bps, "the speed of a port (1G)"),
	OPT("size", "BYTES", bytes, card.size,
	    "a raw frame, with FCS and tags (64)", .letter = 's', .min = 64,
	    .max = 65535),
	OPT("mtu", "BYTES", bytes, card.mtu, "for TCP (1500)", .min = 88,
	    .max = 65535),
	OPT("ipv6", NULL, flag, card.ipv6, "TCP runs over IPv6"),
	OPT("vlan", NULL, flag, card.vlan, "its frames have a VLAN tag"),
	OPT("no-timestamps", NULL, flag, card.no_timestamps,
	    "its segments have no timestamp option"),
	{}
};

static const struct opt bus_opts[] = {
	OPT("pcie", "GTSxLANES", pcie, bus, "a PCIe link, such as 2.5x8"),
	OPT("mps", "BYTES", choice, mps, "its max payload (128)",
	    .choices = transfer_sizes),
	OPT("mrrs", "BYTES", choice, mrrs, "its max read request (512)",
	    .choices = transfer_sizes),
	OPT("pci", "BITS/MHZ", pci, bus, "a PCI or PCI-X bus, such as 64/66"),
	OPT("ports", "N", count, card.ports, "the ports that share the bus (1)",
	    .min = 1, .max = PER_PORT_MAX),
	{}
};

static int limits_run(const struct call *call, struct result *result)
{
	const struct limits_args *args = call->args;
	bool express = call_has(call, "pcie"), parallel = call_has(call, "pci");
	struct bus bus = express || parallel ? args->bus : UNKNOWN(bus);

	if (express && parallel)
		return refuse("give --pcie or --pci, not both");
	if (!express && (call_has(call, "mps") || call_has(call, "mrrs")))
		return refuse("--mps and --mrrs need --pcie, such as 2.5x8");
	if (express) {
		bus.payload_bytes = 128 << args->mps;
		bus.read_request_bytes = 128 << args->mrrs;
	}
	judge_limits(&result->limits, &args->card, &bus);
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
	.unlisted = " verbose ",
	.run = limits_run,
};
