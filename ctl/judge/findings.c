// SPDX-License-Identifier: GPL-2.0
/* What an inspected port's settings may cost. Each rule adds a finding or none. */
#include "cli/format.h"
#include "judge/bus.h"
#include "judge/verdict.h"
#include "judge/wire.h"

/* Intel's drivers take smaller values for modes rather than microseconds. */
#define SLOW_MODERATION_USECS 50

#define message(finding, ...) res_set_fmt(finding, "message", __VA_ARGS__)
#define advice(finding, ...) res_set_fmt(finding, "advice", __VA_ARGS__)

static json_object *add(json_object *port, const char *id)
{
	json_object *f = res_object(res_get(port, "findings"), NULL);

	res_set_str(f, "id", id);
	return f;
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

/* The narrowest link, with the best settings where the real ones are unknown. */
static struct bus bus_at_best(json_object *o)
{
	struct bus above = bus_get(res_get(o, "narrowest_bridge"));
	struct bus bus = bus_get(o);

	if (above.gts * above.lanes < bus.gts * bus.lanes) {
		bus.gts = above.gts;
		bus.lanes = above.lanes;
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
	json_object *bus = res_get(port, "bus"), *error, *f;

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
	res_for_each(error, bus, "errors") {
		f = add(port, "bus-errors");
		message(f,
			"the adapter has flagged a bus error (%s), perhaps at boot; clear the flags and see if it returns",
			text_of(error, ""));
		advice(f, "setpci -s %s CAP_EXP+a.w=f",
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
	bool together = true;

	res_for_each(irq, port, "irqs") {
		together &= res_num(irq, "cpu") == cpu;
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
	if (far) {
		f = add(port, "irq-on-far-node");
		message(f, "IRQ %g fires on node %g, and the adapter is on %g",
			res_num(far, "irq"), res_num(far, "numa_node"), node);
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
	double missed = res_num(port, "counters.rx_missed");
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

void judge_port(json_object *port)
{
	res_array(port, "findings");
	check_link(port);
	check_slot(port);
	check_ceiling(port);
	check_transfers(port);
	check_offloads(port);
	check_interrupts(port);
	check_counters(port);
}
