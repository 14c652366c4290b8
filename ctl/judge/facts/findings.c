// SPDX-License-Identifier: GPL-2.0
/* What an inspected port's settings may cost. Each rule adds a finding or none. */
#include <fnmatch.h>

#include "base/wire.h"
#include "judge/judge.h"
#include "model/bus.h"

#define SLOW_MODERATION_USECS 50

#define message(f, ...) set_textf(&(f)->message, __VA_ARGS__)
#define advice(f, ...) set_textf(&(f)->advice, __VA_ARGS__)

static struct finding *add(struct inspected_port *port, const char *id)
{
	struct finding *f = array_add(&port->findings);

	set_text(&f->id, id);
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
	struct finding *f;

	if (!port->up) {
		f = add(port, "port-down");
		message(f, "the port is down");
		advice(f, "ip link set %s up", word_of(port->dev).s);
	} else if (!port->carrier) {
		f = add(port, "no-carrier");
		message(f, "the port has no carrier");
		advice(f, "check the cable, and that its other end is up");
	} else if (text_is(port->duplex, "half")) {
		f = add(port, "half-duplex");
		message(f, "the link is half duplex, so frames collide");
		advice(f, "ethtool -s %s autoneg on", word_of(port->dev).s);
	}
}

static void check_slot(struct inspected_port *port)
{
	const struct slot *bus = &port->bus;
	struct finding *f;
	double width = bus->width, gts = bus->speed_gts;
	const struct bridge *bridge = &bus->narrowest_bridge;

	if (width < bus->max_width) {
		f = add(port, "narrow-slot");
		message(f,
			"the link trained to x%g, and the adapter supports x%g",
			width, bus->max_width);
		advice(f, "reseat the card, or move it to a slot wired for x%g",
		       bus->max_width);
	}
	if (gts < bus->max_speed_gts) {
		f = add(port, "slow-slot");
		message(f,
			"the link trained to %g GT/s, and the adapter supports %g",
			gts, bus->max_speed_gts);
		advice(f,
		       "use a faster slot, or raise the slot's speed in the firmware");
	}
	if (bridge->width * bridge->speed_gts < width * gts) {
		f = add(port, "narrow-bridge");
		message(f, "the bridge %s above it has only %s",
			text_of(bridge->address), fmt_bus(&bridge->link).s);
		advice(f, "move the card to a slot nearer the CPU: lspci -tv");
	}
}

static void check_parallel_slot(struct inspected_port *port)
{
	const struct slot *bus = &port->bus;
	struct finding *f;

	if (bus->width_bits < bus->max_width_bits) {
		f = add(port, "narrow-slot");
		message(f, "the slot has %g bits, and the adapter supports %g",
			bus->width_bits, bus->max_width_bits);
		advice(f, "move the card to a slot of %g bits",
		       bus->max_width_bits);
	}
	if (bus->clock_mhz < bus->max_clock_mhz) {
		f = add(port, "slow-slot");
		message(f,
			"the bus runs at %g MHz, and the adapter supports %g",
			floor(bus->clock_mhz), floor(bus->max_clock_mhz));
		advice(f,
		       "use a faster slot, with no slower card on the same bus");
	}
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
	struct finding *f;

	if (!(both < ports))
		return;
	f = add(port, "bus-ceiling");
	message(f,
		"the bus cannot fill %s: of the %s of its line%s, it is calculated to carry %s one way, or %s each way at once",
		unfilled(ports, send), BPS(ports * port->link_bps),
		ports == 1 ? "" : "s", BPS(fmin(send, ports) * port->link_bps),
		BPS(both * port->link_bps));
	advice(f,
	       "a faster slot; to measure this one: wirerate validate %s --to PORT",
	       word_of(port->dev).s);
}

static void check_transfers(struct inspected_port *port)
{
	const struct slot *bus = &port->bus;
	struct finding *f;

	if (bus->payload_bytes < bus->max_payload_bytes) {
		f = add(port, "small-payload");
		message(f,
			"PCIe's max payload is set to %g bytes, and the adapter supports %g",
			bus->payload_bytes, bus->max_payload_bytes);
		advice(f,
		       "if the chipset has more, boot with pci=pcie_bus_perf");
	}
	if (bus->read_request_bytes < 512) {
		f = add(port, "small-read-request");
		message(f,
			"the max read request is %g bytes; 512 takes less of the bus",
			bus->read_request_bytes);
		advice(f, "setpci -s %s CAP_EXP+8.w=2000:7000",
		       word_of(bus->address).s);
	}
}

static void check_offload(struct inspected_port *port, const char *name,
			  struct maybe on)
{
	struct finding *f;

	if (!on.no || !record_known(&port->bus))
		return;
	f = add(port, "offload-off");
	message(f, "the %s offload is off, so TCP costs more CPU", name);
	advice(f, "ethtool -K %s %s on", word_of(port->dev).s, name);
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
	struct finding *f;

	for_each(irq, port->irqs) {
		together &= irq->cpu == cpu;
		any_near |= irq->numa_node == node;
		if (!far && fabs(irq->numa_node - node) > 0)
			far = irq;
	}
	if (together && port->irqs.n > 1 && port->rx_queues > 1 &&
	    port->host.cpus > 1) {
		f = add(port, "irqs-on-one-cpu");
		message(f, "every queue interrupts CPU %g", cpu);
		advice(f, "echo %d > /proc/irq/%g/smp_affinity_list", cpu == 0,
		       port->irqs.item[1]->irq);
	}
	/* With a queue for each CPU, some are far by design. */
	if (far && !any_near) {
		f = add(port, "irq-on-far-node");
		message(f,
			"no interrupt fires on the adapter's node %g; IRQ %g is on %g",
			node, far->irq, far->numa_node);
		advice(f,
		       "cat /sys/devices/system/node/node%g/cpulist > /proc/irq/%g/smp_affinity_list",
		       node, far->irq);
	}
	if (port->moderation.rx_usecs >= SLOW_MODERATION_USECS &&
	    !port->moderation.adaptive.yes) {
		f = add(port, "slow-moderation");
		message(f,
			"an interrupt waits up to %g us, and so does a reply",
			port->moderation.rx_usecs);
		advice(f, "ethtool -C %s rx-usecs 0", word_of(port->dev).s);
	}
}

static void check_counters(struct inspected_port *port)
{
	double missed =
		fmax(port->counters.rx_overruns, port->counters.rx_missed);
	double pauses = port->counters.rx_pause;
	struct finding *f;

	if (missed > 0 && port->rings.rx < port->rings.rx_max) {
		f = add(port, "missed-frames");
		message(f,
			"the adapter has missed %s frames, with a ring of %g",
			COUNT(missed), port->rings.rx);
		advice(f, "ethtool -G %s rx %g", word_of(port->dev).s,
		       port->rings.rx_max);
	}
	if (pauses > 0 && port->pause.rx.yes) {
		f = add(port, "paused");
		message(f, "the port has received %s pause frames",
			COUNT(pauses));
		advice(f, PAUSE_OFF, word_of(port->dev).s);
	}
}

/* Settings that trade speed for power or protection. */
static void check_savings(struct inspected_port *port)
{
	const char *governor = port->cpu_governor;
	const char *aspm = port->bus.aspm;
	struct finding *f;

	if (text_is(port->iommu, "strict")) {
		f = add(port, "iommu-strict");
		message(f,
			"the IOMMU is flushed for each buffer, which can cost more CPU than the frame does");
		advice(f,
		       "boot with iommu.strict=0, or on a test host iommu.passthrough=1");
	} else if (text_is(port->iommu, "lazy")) {
		f = add(port, "iommu-translates");
		message(f,
			"the IOMMU translates the adapter's DMA, which costs CPU for each buffer");
		advice(f, "on a test host, boot with iommu.passthrough=1");
	}
	if (governor && strcmp(governor, "performance") != 0) {
		f = add(port, "cpu-governor");
		message(f,
			"the CPU governor is %s, so a core may be slow when a burst arrives",
			governor);
		advice(f, "echo performance | tee " GOVERNOR_FILES);
	}
	if (port->eee.active.yes) {
		f = add(port, "eee-active");
		message(f,
			"Energy-Efficient Ethernet is active, so a frame after a gap waits for the link to wake");
		advice(f, "ethtool --set-eee %s eee off", word_of(port->dev).s);
	}
	if (aspm && strcmp(aspm, "off") != 0) {
		f = add(port, "aspm-on");
		message(f,
			"ASPM lets the PCIe link sleep (%s), and frames can be missed while it wakes",
			aspm);
		advice(f,
		       "echo performance > /sys/module/pcie_aspm/parameters/policy");
	}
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

static struct finding *add_bus_error(struct inspected_port *port)
{
	struct finding *f = add(port, "bus-errors");

	advice(f,
	       "reseat the card or try another slot; for details: lspci -vvs %s",
	       word_of(port->bus.address).s);
	return f;
}

static bool has_flag(const struct slot *bus, const char *name)
{
	for_each(flag, bus->errors)
		if (text_is(flag->text, name))
			return true;
	return false;
}

static void check_count(struct inspected_port *port, const char *who,
			const char *kind, double gain)
{
	if (gain > 0)
		message(add_bus_error(port),
			"the %s counted %s %s bus error(s) during the run", who,
			COUNT(gain), kind);
}

static void check_aer(struct inspected_port *port, const char *who,
		      const struct aer *then, const struct aer *now)
{
	check_count(port, who, "correctable",
		    now->correctable - then->correctable);
	check_count(port, who, "non-fatal", now->non_fatal - then->non_fatal);
	check_count(port, who, "fatal", now->fatal - then->fatal);
}

/* What either inspection could not read gives no finding. */
void judge_new_errors(struct inspected_port *port,
		      const struct inspected_port *after)
{
	const struct slot *then = &port->bus, *now = &after->bus;

	for_each(flag, now->errors)
		if (then->errors.known && !has_flag(then, flag->text))
			message(add_bus_error(port),
				"the adapter flagged a bus error (%s) during the run",
				text_of(flag->text));
	check_aer(port, "adapter", &then->aer, &now->aer);
	check_aer(port, "bridge above", &then->bridge_aer, &now->bridge_aer);
}
