// SPDX-License-Identifier: GPL-2.0
/* What an inspected port's settings may cost. Each rule adds a finding or none. */
#include <fnmatch.h>

#include "base/wire.h"
#include "judge/judge.h"
#include "model/bus.h"

#define SLOW_MODERATION_USECS 50
#define DEV(port) word_of((port)->dev).s

/* The @advice says what would mend it. */
static struct finding *found(struct inspected_port *port, const char *id,
			     const char *message, const char *advice)
{
	struct finding *f = array_add(&port->findings);

	set_text(&f->id, id);
	set_text(&f->message, message);
	set_text(&f->advice, advice);
	return f;
}

/* Ethernet inside a chipset or processor, which claims 2.5 GT/s x1. */
static bool is_built_in(struct inspected_port *port)
{
	static const char *const ids[] = {
		"8086:15a[a-e]",     "8086:15b0", /* X552 */
		"8086:15c[234678e]", "8086:15e[45]", /* X553 */
		"8086:37c[ef]",	     "8086:37d[0-3]", "8086:0dda", /* X722 */
		"8086:1f4[015]", /* I354 */
	};
	double most = port->bus.max_speed_gts * port->bus.max_width;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (!fnmatch(ids[i], text_of(port->adapter.id), 0))
			return true;
	/* Nobody builds a card whose best link is that and whose port is faster. */
	return most == 2.5 && port->link_bps > 2.5e9;
}

static void drop_dummy_link(struct inspected_port *port)
{
	struct slot *bus = &port->bus;

	if (bus->kind != BUS_PCIE)
		return;
	bus->built_in = maybe(is_built_in(port));
	if (bus->built_in.no)
		return;
	record_clear(&bus->link);
	bus->kind = BUS_PCIE;
	bus->max_speed_gts = NAN;
	bus->max_width = NAN;
	bus->max_payload_bytes = NAN;
	record_clear(&bus->narrowest_bridge);
	set_text(&bus->aspm, NULL);
}

static void decode_delay(const int *modes, double *usecs, double *mode)
{
	if (*usecs > 0 &&
	    (*usecs == modes[0] || *usecs == modes[1] || *usecs == modes[2])) {
		*mode = *usecs;
		*usecs = NAN;
	}
}

/* These drivers give an adaptive mode's number in place of microseconds. */
static void decode_moderation(struct inspected_port *port)
{
	static const struct {
		const char *driver;
		int modes[3];
	} drivers[] = {
		{ "e1000", { 1, 3, 4 } }, { "e1000e", { 1, 3, 4 } },
		{ "igb", { 1, 3 } },	  { "igbvf", { 1, 3 } },
		{ "igc", { 1, 3 } },	  { "ixgbe", { 1 } },
		{ "ixgbevf", { 1 } },
	};
	struct moderation *o = &port->moderation;

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		if (!text_is(port->driver, drivers[i].driver))
			continue;
		decode_delay(drivers[i].modes, &o->rx_usecs, &o->rx_mode);
		decode_delay(drivers[i].modes, &o->tx_usecs, &o->tx_mode);
	}
	if (known(o->rx_mode))
		o->adaptive = maybe(true);
}

static void check_link(struct inspected_port *port)
{
	if (!port->up)
		found(port, "port-down", "the port is down",
		      TEXTF("ip link set %s up", DEV(port)));
	else if (!port->carrier)
		found(port, "no-carrier", "the port has no carrier",
		      "check the cable, and that its other end is up");
	else if (text_is(port->duplex, "half"))
		found(port, "half-duplex",
		      "the link is half duplex, so frames collide",
		      TEXTF("ethtool -s %s autoneg on", DEV(port)));
	if (port->link_bps < port->best_bps)
		found(port, "slow-link",
		      TEXTF("the link runs at %s, and the port advertises %s",
			    BPS(port->link_bps), BPS(port->best_bps)),
		      TEXTF("check the cable, and what its other end advertises: ethtool %s",
			    DEV(port)));
}

static void check_slot(struct inspected_port *port)
{
	const struct slot *bus = &port->bus;
	double width = bus->width, gts = bus->speed_gts;
	const struct bridge *bridge = &bus->narrowest_bridge;

	if (width < bus->max_width)
		found(port, "narrow-slot",
		      TEXTF("the link trained to x%g, and the adapter supports x%g",
			    width, bus->max_width),
		      TEXTF("reseat the card, or move it to a slot wired for x%g",
			    bus->max_width));
	if (gts < bus->max_speed_gts)
		found(port, "slow-slot",
		      TEXTF("the link trained to %g GT/s, and the adapter supports %g",
			    gts, bus->max_speed_gts),
		      "use a faster slot, or raise the slot's speed in the firmware");
	if (bridge->width * bridge->speed_gts < width * gts)
		found(port, "narrow-bridge",
		      TEXTF("the bridge %s above it has only %s",
			    text_of(bridge->address), fmt_bus(&bridge->link).s),
		      "move the card to a slot nearer the CPU: lspci -tv");
}

static void check_parallel_slot(struct inspected_port *port)
{
	const struct slot *bus = &port->bus;

	if (bus->width_bits < bus->max_width_bits)
		found(port, "narrow-slot",
		      TEXTF("the slot has %g bits, and the adapter supports %g",
			    bus->width_bits, bus->max_width_bits),
		      TEXTF("move the card to a slot of %g bits",
			    bus->max_width_bits));
	if (bus->clock_mhz < bus->max_clock_mhz)
		found(port, "slow-slot",
		      TEXTF("the bus runs at %g MHz, and the adapter supports %g",
			    floor(bus->clock_mhz), floor(bus->max_clock_mhz)),
		      "use a faster slot, with no slower card on the same bus");
}

static const char *unfilled(double ports, double sendable)
{
	if (ports == 1)
		return "the port both ways";
	if (sendable < 1)
		return "even one port";
	return sendable < ports ? "all the card's ports" :
				  "all the card's ports both ways";
}

static void check_ceiling(struct inspected_port *port)
{
	double size = port->mtu + HEADER_AND_FCS;
	double line = wire_pps(port->link_bps, size);
	struct bus bus = bus_at_best(&port->bus);
	double ports = port->bus.ports;
	double send = bus_pps(&bus, BUS_SEND, size, true) / line;
	double both = bus_pps(&bus, BUS_BOTH, size, true) / line;

	if (!(both < ports))
		return;
	found(port, "bus-ceiling",
	      TEXTF("the bus cannot fill %s: of the %s of its line%s, "
		    "it is calculated to carry %s one way, or %s each way at once",
		    unfilled(ports, send), BPS(ports * port->link_bps),
		    ports == 1 ? "" : "s",
		    BPS(fmin(send, ports) * port->link_bps),
		    BPS(both * port->link_bps)),
	      TEXTF("a faster slot; to measure this one: wirerate validate %s --to PORT",
		    DEV(port)));
}

static void check_transfers(struct inspected_port *port)
{
	const struct slot *bus = &port->bus;

	if (bus->payload_bytes < bus->max_payload_bytes)
		found(port, "small-payload",
		      TEXTF("PCIe's max payload is set to %g bytes, and the adapter supports %g",
			    bus->payload_bytes, bus->max_payload_bytes),
		      "if the chipset has more, boot with pci=pcie_bus_perf");
	if (bus->read_request_bytes < 512)
		found(port, "small-read-request",
		      TEXTF("the max read request is %g bytes; 512 takes less of the bus",
			    bus->read_request_bytes),
		      TEXTF("setpci -s %s CAP_EXP+8.w=2000:7000",
			    word_of(bus->address).s));
}

static void check_offload(struct inspected_port *port, const char *name,
			  struct maybe on)
{
	if (on.no && record_known(&port->bus))
		found(port, "offload-off",
		      TEXTF("the %s offload is off, so TCP costs more CPU",
			    name),
		      TEXTF("ethtool -K %s %s on", DEV(port), name));
}

static void check_offloads(struct inspected_port *port)
{
	check_offload(port, "rx", port->offloads.rx);
	check_offload(port, "tx", port->offloads.tx);
	check_offload(port, "sg", port->offloads.sg);
	check_offload(port, "tso", port->offloads.tso);
	check_offload(port, "gro", port->offloads.gro);
}

static void check_interrupts(struct inspected_port *port)
{
	double node = port->numa_node, cpu = array_at(port->irqs, 0)->cpu;
	bool together = true, any_near = false;
	const struct irq *far = NULL;

	for_each(irq, port->irqs) {
		together &= irq->cpu == cpu;
		any_near |= irq->numa_node == node;
		if (!far && fabs(irq->numa_node - node) > 0)
			far = irq;
	}
	if (together && port->irqs.n > 1 && port->rx_queues > 1 &&
	    port->host.cpus > 1)
		found(port, "irqs-on-one-cpu",
		      TEXTF("every queue interrupts CPU %g", cpu),
		      TEXTF("echo %d > /proc/irq/%g/smp_affinity_list",
			    cpu == 0, port->irqs.item[1]->irq));
	/* With a queue for each CPU, some are far by design. */
	if (far && !any_near)
		found(port, "irq-on-far-node",
		      TEXTF("no interrupt fires on the adapter's node %g; IRQ %g is on %g",
			    node, far->irq, far->numa_node),
		      TEXTF("cat /sys/devices/system/node/node%g/cpulist "
			    "> /proc/irq/%g/smp_affinity_list",
			    node, far->irq));
	if (port->moderation.rx_usecs >= SLOW_MODERATION_USECS &&
	    !port->moderation.adaptive.yes)
		found(port, "slow-moderation",
		      TEXTF("an interrupt waits up to %g us, and so does a reply",
			    port->moderation.rx_usecs),
		      TEXTF("ethtool -C %s rx-usecs 0", DEV(port)));
}

static void check_counters(struct inspected_port *port)
{
	double missed =
		fmax(port->counters.rx_overruns, port->counters.rx_missed);
	double pauses = port->counters.rx_pause;

	if (missed > 0 && port->rings.rx < port->rings.rx_max)
		found(port, "missed-frames",
		      TEXTF("the adapter has missed %s frames, with a ring of %g",
			    COUNT(missed), port->rings.rx),
		      TEXTF("ethtool -G %s rx %g", DEV(port),
			    port->rings.rx_max));
	if (pauses > 0 && port->pause.rx.yes)
		found(port, "paused",
		      TEXTF("the port has received %s pause frames",
			    COUNT(pauses)),
		      TEXTF(PAUSE_OFF, DEV(port)));
}

/* Settings that trade speed for power or protection. */
static void check_savings(struct inspected_port *port)
{
	const char *governor = port->cpu_governor;
	const char *aspm = port->bus.aspm;

	if (text_is(port->iommu, "strict"))
		found(port, "iommu-strict",
		      "the IOMMU is flushed for each buffer, which can cost more CPU than the frame does",
		      "boot with iommu.strict=0, or on a test host iommu.passthrough=1");
	else if (text_is(port->iommu, "lazy"))
		found(port, "iommu-translates",
		      "the IOMMU translates the adapter's DMA, which costs CPU for each buffer",
		      "on a test host, boot with iommu.passthrough=1");
	if (governor && strcmp(governor, "performance") != 0)
		found(port, "cpu-governor",
		      TEXTF("the CPU governor is %s, so a core may be slow when a burst arrives",
			    governor),
		      "echo performance | tee " GOVERNOR_FILES);
	if (port->eee.active.yes)
		found(port, "eee-active",
		      "Energy-Efficient Ethernet is active, so a frame after a gap waits for the link to wake",
		      TEXTF("ethtool --set-eee %s eee off", DEV(port)));
	if (aspm && strcmp(aspm, "off") != 0)
		found(port, "aspm-on",
		      TEXTF("ASPM lets the PCIe link sleep (%s), "
			    "and frames can be missed while it wakes",
			    aspm),
		      "echo performance > /sys/module/pcie_aspm/parameters/policy");
}

/* Corrects the readings of a port, and adds its findings. */
void judge_port(struct inspected_port *port)
{
	drop_dummy_link(port);
	decode_moderation(port);
	array_clear(&port->findings);
	check_link(port);
	check_slot(port);
	check_parallel_slot(port);
	check_ceiling(port);
	check_transfers(port);
	check_offloads(port);
	check_interrupts(port);
	check_counters(port);
	check_savings(port);
}

static void bus_error(struct inspected_port *port, const char *message,
		      bool fatal)
{
	const char *advice = TEXTF(
		"reseat the card or try another slot; for details: lspci -vvs %s",
		word_of(port->bus.address).s);

	found(port, "bus-errors", message, advice)->fatal = fatal;
}

static void check_count(struct inspected_port *port, const char *who,
			const char *kind, double gain)
{
	if (gain > 0)
		bus_error(
			port,
			TEXTF("the %s counted %s %s bus error(s) during the run",
			      who, COUNT(gain), kind),
			!text_is(kind, "correctable"));
}

static void check_aer(struct inspected_port *port, const char *who,
		      const struct aer *then, const struct aer *now)
{
	check_count(port, who, "correctable",
		    now->correctable - then->correctable);
	check_count(port, who, "non-fatal", now->non_fatal - then->non_fatal);
	check_count(port, who, "fatal", now->fatal - then->fatal);
}

static void check_steadiness(struct inspected_port *port,
			     const struct inspected_port *after)
{
	const char *advice =
		"check the cable and its connectors, and see what dmesg says";
	const char *slowed =
		TEXTF("the speed changed from %s to %s during the run",
		      BPS(port->link_bps), BPS(after->link_bps));
	bool changed = !port->is_virtual &&
		       fabs(after->link_bps - port->link_bps) > 0;

	if (changed || after->carrier_changes > port->carrier_changes)
		found(port, "link-changed",
		      changed ? slowed : "the carrier was lost during the run",
		      advice)
			->fatal = true;
}

/* What either inspection could not read gives no finding. */
void judge_new_errors(struct inspected_port *port,
		      const struct inspected_port *after)
{
	const struct slot *then = &port->bus, *now = &after->bus;
	/* Anything that probes the bus may leave the second and the third. */
	const char *harmless = "correctable, unsupported request, master abort";

	for_each(flag, now->errors) {
		const char *name = text_of(flag->text);

		if (then->errors.known && !lines_have(&then->errors, name))
			bus_error(
				port,
				TEXTF("the adapter flagged a bus error (%s) during the run",
				      name),
				!strstr(harmless, name));
	}
	check_aer(port, "adapter", &then->aer, &now->aer);
	check_aer(port, "bridge above", &then->bridge_aer, &now->bridge_aer);
	check_steadiness(port, after);
}
