// SPDX-License-Identifier: GPL-2.0
/* What an inspected port's settings may cost. Each rule adds a finding or none. */
#include <fnmatch.h>

#include "cli/format.h"
#include "host/sysfs.h"
#include "judge/bus.h"
#include "judge/findings.h"
#include "judge/verdict.h"
#include "judge/wire.h"

#define SLOW_MODERATION_USECS 50

#define message(finding, ...) res_set_fmt(finding, "message", __VA_ARGS__)
#define advice(finding, ...) res_set_fmt(finding, "advice", __VA_ARGS__)

static json_object *add(json_object *port, const char *id)
{
	json_object *list = res_get(port, "findings");
	json_object *f = res_object(list ?: res_array(port, "findings"), NULL);

	res_set_str(f, "id", id);
	return f;
}

/* Ethernet inside a chipset or processor, which claims 2.5 GT/s x1. */
static bool is_built_in(json_object *port)
{
	static const char *const ids[] = {
		"8086:15a[a-e]",     "8086:15b0", /* X552 */
		"8086:15c[234678e]", "8086:15e[45]", /* X553 */
		"8086:37c[ef]",	     "8086:37d[0-3]", "8086:0dda", /* X722 */
		"8086:1f4[015]", /* I354 */
	};
	double most = res_num(port, "bus.max_speed_gts") *
		      res_num(port, "bus.max_width");

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (!fnmatch(ids[i], text_of(port, "adapter.id"), 0))
			return true;
	/* Nobody builds a card whose best link is that and whose port is faster. */
	return most == 2.5 && res_num(port, "link_bps") > 2.5e9;
}

static void drop_dummy_link(json_object *port)
{
	static const char *const keys[] = {
		"speed_gts",
		"width",
		"max_speed_gts",
		"max_width",
		"payload_bytes",
		"max_payload_bytes",
		"read_request_bytes",
		"narrowest_bridge",
		"aspm",
	};
	json_object *bus = res_get(port, "bus");

	if (!res_is(bus, "kind", "pcie"))
		return;
	res_set_bool(bus, "built_in", is_built_in(port));
	for (size_t i = 0; res_true(bus, "built_in") && i < ARRAY_SIZE(keys);
	     i++)
		res_set(bus, keys[i], NULL);
}

/* These drivers give an adaptive mode's number in place of microseconds. */
static void decode_moderation(json_object *port)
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
	static const char *const keys[][2] = { { "rx_usecs", "rx_mode" },
					       { "tx_usecs", "tx_mode" } };
	json_object *o = res_get(port, "moderation");
	const int *modes = (const int[3]){};

	if (!json_object_is_type(o, json_type_object))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (res_is(port, "driver", drivers[i].driver))
			modes = drivers[i].modes;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		double n = res_num(o, keys[i][0]);
		bool mode = n > 0 &&
			    (n == modes[0] || n == modes[1] || n == modes[2]);

		if (mode)
			res_set(o, keys[i][0], NULL);
		if (!res_get(o, keys[i][1]))
			res_set_num(o, keys[i][1], mode ? n : NAN);
	}
	if (res_get(o, "rx_mode"))
		res_set_bool(o, "adaptive", true);
}

static void check_link(json_object *port)
{
	json_object *f;

	if (!res_true(port, "up")) {
		f = add(port, "port-down");
		message(f, "the port is down");
		advice(f, "ip link set %s up", word_of(port, "dev").s);
	} else if (!res_true(port, "carrier")) {
		f = add(port, "no-carrier");
		message(f, "the port has no carrier");
		advice(f, "check the cable, and that its other end is up");
	} else if (res_is(port, "duplex", "half")) {
		f = add(port, "half-duplex");
		message(f, "the link is half duplex, so frames collide");
		advice(f, "ethtool -s %s autoneg on", word_of(port, "dev").s);
	}
}

static void check_slot(json_object *port)
{
	json_object *bus = res_get(port, "bus"), *f;
	double width = res_num(bus, "width"), gts = res_num(bus, "speed_gts");
	json_object *bridge = res_get(bus, "narrowest_bridge");

	if (width < res_num(bus, "max_width")) {
		f = add(port, "narrow-slot");
		message(f, "the link trained to x%g, and the adapter has x%g",
			width, res_num(bus, "max_width"));
		advice(f, "reseat the card, or move it to a slot wired for x%g",
		       res_num(bus, "max_width"));
	}
	if (gts < res_num(bus, "max_speed_gts")) {
		f = add(port, "slow-slot");
		message(f,
			"the link trained to %g GT/s, and the adapter has %g",
			gts, res_num(bus, "max_speed_gts"));
		advice(f,
		       "use a faster slot, or raise the slot's speed in the firmware");
	}
	if (res_num(bridge, "width") * res_num(bridge, "speed_gts") <
	    width * gts) {
		f = add(port, "narrow-bridge");
		message(f, "the bridge %s above it has only %s",
			text_of(bridge, "address"), fmt_bus(bridge).s);
		advice(f, "move the card to a slot nearer the CPU: lspci -tv");
	}
}

static void check_parallel_slot(json_object *port)
{
	json_object *bus = res_get(port, "bus"), *f;

	if (res_num(bus, "width_bits") < res_num(bus, "max_width_bits")) {
		f = add(port, "narrow-slot");
		message(f, "the slot has %g bits, and the adapter has %g",
			res_num(bus, "width_bits"),
			res_num(bus, "max_width_bits"));
		advice(f, "move the card to a slot of %g bits",
		       res_num(bus, "max_width_bits"));
	}
	if (res_num(bus, "clock_mhz") < res_num(bus, "max_clock_mhz")) {
		f = add(port, "slow-slot");
		message(f, "the bus runs at %g MHz, and the adapter has %g",
			floor(res_num(bus, "clock_mhz")),
			floor(res_num(bus, "max_clock_mhz")));
		advice(f,
		       "use a faster slot, with no slower card on the same bus");
	}
}

/* The narrowest link, with the best settings where the real ones are unknown. */
static struct bus bus_at_best(json_object *o)
{
	struct bus above = bus_get(res_get(o, "narrowest_bridge"));
	struct bus bus = bus_get(o);

	if (above.gts * above.lanes < bus.gts * bus.lanes) {
		bus.gts = above.gts;
		bus.lanes = above.lanes;
	}
	if (isnan(bus.bits * bus.mhz)) {
		bus.bits = res_num(o, "max_width_bits");
		bus.mhz = res_num(o, "max_clock_mhz");
	}
	if (isnan(bus.payload)) {
		bus.payload = 512;
		bus.read_request = 4096;
	}
	return bus;
}

static void check_ceiling(json_object *port)
{
	double size = res_num(port, "mtu") + HEADER_AND_FCS;
	double line = wire_pps(res_num(port, "link_bps"), size);
	struct bus bus = bus_at_best(res_get(port, "bus"));
	double ports = res_num(port, "bus.ports");
	double send = bus_pps(&bus, BUS_SEND, size, true) / line;
	double both = bus_pps(&bus, BUS_BOTH, size, true) / line;
	json_object *f;

	if (!(both < ports))
		return;
	f = add(port, "bus-ceiling");
	message(f,
		"the bus cannot fill %s: by the model the card sends at most %s, or %s each way, of the %s of its line%s",
		ports == 1   ? "the port both ways" :
		send < 1     ? "even one port" :
		send < ports ? "all the card's ports" :
			       "all the card's ports both ways",
		fmt_si(fmin(send, ports) * res_num(port, "link_bps"), "b/s").s,
		fmt_si(both * res_num(port, "link_bps"), "b/s").s,
		fmt_si(ports * res_num(port, "link_bps"), "b/s").s,
		ports == 1 ? "" : "s");
	advice(f, "wirerate validate %s --to PORT", word_of(port, "dev").s);
}

static void check_transfers(json_object *port)
{
	json_object *bus = res_get(port, "bus"), *f;

	if (res_num(bus, "payload_bytes") < res_num(bus, "max_payload_bytes")) {
		f = add(port, "small-payload");
		message(f,
			"the max payload is %g bytes, and the adapter has %g",
			res_num(bus, "payload_bytes"),
			res_num(bus, "max_payload_bytes"));
		advice(f,
		       "if the chipset has more, boot with pci=pcie_bus_perf");
	}
	if (res_num(bus, "read_request_bytes") < 512) {
		f = add(port, "small-read-request");
		message(f,
			"the max read request is %g bytes; 512 takes less of the bus",
			res_num(bus, "read_request_bytes"));
		advice(f, "setpci -s %s CAP_EXP+8.w=2000:7000",
		       word_of(bus, "address").s);
	}
}

static void check_offloads(json_object *port)
{
	static const char *const wanted[] = { "rx", "tx", "sg", "tso", "gro" };
	json_object *offloads = res_get(port, "offloads"), *f;

	for (size_t i = 0; res_get(port, "bus") && i < ARRAY_SIZE(wanted);
	     i++) {
		if (!res_get(offloads, wanted[i]) ||
		    res_true(offloads, wanted[i]))
			continue;
		f = add(port, "offload-off");
		message(f, "the %s offload is off, so TCP costs more CPU",
			wanted[i]);
		advice(f, "ethtool -K %s %s on", word_of(port, "dev").s,
		       wanted[i]);
	}
}

static void check_interrupts(json_object *port)
{
	double node = res_num(port, "numa_node");
	double cpu = res_num(res_at(port, "irqs", 0), "cpu");
	json_object *irq, *far = NULL, *f;
	bool together = true, any_near = false;

	res_for_each(irq, port, "irqs") {
		together &= res_num(irq, "cpu") == cpu;
		any_near |= res_num(irq, "numa_node") == node;
		if (!far && fabs(res_num(irq, "numa_node") - node) > 0)
			far = irq;
	}
	if (together && res_len(port, "irqs") > 1 &&
	    res_num(port, "rx_queues") > 1 && res_num(port, "host.cpus") > 1) {
		f = add(port, "irqs-on-one-cpu");
		message(f, "every queue interrupts CPU %g", cpu);
		advice(f, "echo %d > /proc/irq/%g/smp_affinity_list", cpu == 0,
		       res_num(res_at(port, "irqs", 1), "irq"));
	}
	/* With a queue for each CPU, some are far by design. */
	if (far && !any_near) {
		f = add(port, "irq-on-far-node");
		message(f,
			"no interrupt fires on the adapter's node %g; IRQ %g is on %g",
			node, res_num(far, "irq"), res_num(far, "numa_node"));
		advice(f,
		       "cat /sys/devices/system/node/node%g/cpulist > /proc/irq/%g/smp_affinity_list",
		       node, res_num(far, "irq"));
	}
	if (res_num(port, "moderation.rx_usecs") >= SLOW_MODERATION_USECS &&
	    !res_true(port, "moderation.adaptive")) {
		f = add(port, "slow-moderation");
		message(f,
			"an interrupt waits up to %g us, and so does a reply",
			res_num(port, "moderation.rx_usecs"));
		advice(f, "ethtool -C %s rx-usecs 0", word_of(port, "dev").s);
	}
}

static void check_counters(json_object *port)
{
	double missed = fmax(res_num(port, "counters.rx_overruns"),
			     res_num(port, "counters.rx_missed"));
	double pauses = res_num(port, "counters.rx_pause");
	json_object *f;

	if (missed > 0 &&
	    res_num(port, "rings.rx") < res_num(port, "rings.rx_max")) {
		f = add(port, "missed-frames");
		message(f,
			"the adapter has missed %s frames, with a ring of %g",
			fmt_count(missed).s, res_num(port, "rings.rx"));
		advice(f, "ethtool -G %s rx %g", word_of(port, "dev").s,
		       res_num(port, "rings.rx_max"));
	}
	if (pauses > 0 && res_true(port, "pause.rx")) {
		f = add(port, "paused");
		message(f, "the port has received %s pause frames",
			fmt_count(pauses).s);
		advice(f, PAUSE_OFF, word_of(port, "dev").s);
	}
}

/* Settings that trade speed for power or protection. */
static void check_savings(json_object *port)
{
	const char *governor = res_str(port, "cpu_governor");
	const char *aspm = res_str(port, "bus.aspm");
	json_object *f;

	if (res_is(port, "iommu", "strict")) {
		f = add(port, "iommu-strict");
		message(f,
			"the IOMMU is flushed for each buffer, which can cost more CPU than the frame does");
		advice(f,
		       "boot with iommu.strict=0, or on a test host iommu.passthrough=1");
	} else if (res_is(port, "iommu", "lazy")) {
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
	if (res_true(port, "eee.active")) {
		f = add(port, "eee-active");
		message(f,
			"Energy-Efficient Ethernet is active, so a frame after a gap waits for the link to wake");
		advice(f, "ethtool --set-eee %s eee off",
		       word_of(port, "dev").s);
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

/* The readings are corrected here, since a far host's may be of any release. */
void judge_port(json_object *port)
{
	drop_dummy_link(port);
	decode_moderation(port);
	res_array(port, "findings");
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

static json_object *add_bus_error(json_object *port)
{
	json_object *f = add(port, "bus-errors");

	advice(f,
	       "reseat the card or try another slot; for details: lspci -vvs %s",
	       word_of(port, "bus.address").s);
	return f;
}

static bool has_flag(json_object *bus, const char *name)
{
	json_object *flag;

	res_for_each(flag, bus, "errors")
		if (res_is(flag, "", name))
			return true;
	return false;
}

void judge_new_errors(json_object *port, json_object *after)
{
	static const struct {
		const char *path, *who, *kind;
	} counts[] = {
		{ "aer.correctable", "adapter", "correctable" },
		{ "aer.non_fatal", "adapter", "non-fatal" },
		{ "aer.fatal", "adapter", "fatal" },
		{ "bridge_aer.correctable", "bridge above", "correctable" },
		{ "bridge_aer.non_fatal", "bridge above", "non-fatal" },
		{ "bridge_aer.fatal", "bridge above", "fatal" },
	};
	json_object *then = res_get(port, "bus"), *now = res_get(after, "bus");
	json_object *flag;

	res_for_each(flag, now, "errors")
		if (res_get(then, "errors") &&
		    !has_flag(then, text_of(flag, "")))
			message(add_bus_error(port),
				"the adapter flagged a bus error (%s) during the run",
				text_of(flag, ""));
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		double gain = res_num(now, counts[i].path) -
			      res_num(then, counts[i].path);

		if (gain > 0)
			message(add_bus_error(port),
				"the %s counted %s %s bus error(s) during the run",
				counts[i].who, fmt_count(gain).s,
				counts[i].kind);
	}
}
