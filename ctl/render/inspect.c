// SPDX-License-Identifier: GPL-2.0
#include "judge/bus.h"
#include "render/inspect.h"
#include "render/text.h"

static const char *on_off(json_object *o, const char *path)
{
	return !res_get(o, path) ? "unknown" : res_true(o, path) ? "on" : "off";
}

static void print_parallel(FILE *out, json_object *bus)
{
	bool known = res_get(bus, "mode") && res_get(bus, "clock_mhz");

	text_row(out, "bus", "%s, %s%s, shared by %s port(s)",
		 text_of(bus, "address"),
		 known ? fmt_bus(bus).s : "PCI, mode unknown",
		 res_is(bus, "mode", "pci-x") ? " (PCI-X)" : "",
		 COUNT(bus, "ports"));
	if (res_get(bus, "max_width_bits"))
		text_row(out, "", "the adapter can do %s bits at %s MHz",
			 COUNT(bus, "max_width_bits"),
			 fmt_count(floor(res_num(bus, "max_clock_mhz"))).s);
}

static void print_aer(FILE *out, json_object *aer, const char *where)
{
	if (res_u64(aer, "correctable") || res_u64(aer, "non_fatal") ||
	    res_u64(aer, "fatal"))
		text_row(
			out, "since boot",
			"AER of the %s: %s correctable, %s non-fatal, %s fatal",
			where, COUNT(aer, "correctable"),
			COUNT(aer, "non_fatal"), COUNT(aer, "fatal"));
}

static void print_bus(FILE *out, json_object *bus)
{
	json_object *bridge = res_get(bus, "narrowest_bridge"), *flag;
	const char *address = text_of(bus, "address");

	if (res_is(bus, "kind", "pci")) {
		print_parallel(out, bus);
	} else if (res_true(bus, "built_in")) {
		text_row(out, "bus", "%s, built in, with no real PCIe link",
			 address);
	} else if (res_true(bus, "virtual_function")) {
		text_row(out, "bus", "%s, a virtual function", address);
	} else {
		text_row(out, "bus", "%s, %s, shared by %s port(s)", address,
			 fmt_bus(bus).s, COUNT(bus, "ports"));
		text_row(out, "",
			 "max payload %s (of %s), max read request %s, ASPM %s",
			 COUNT(bus, "payload_bytes"),
			 COUNT(bus, "max_payload_bytes"),
			 COUNT(bus, "read_request_bytes"),
			 text_of(bus, "aspm"));
	}
	if (bridge)
		text_row(out, "", "narrowest bridge above: %s, %s",
			 text_of(bridge, "address"), fmt_bus(bridge).s);
	res_for_each(flag, bus, "errors")
		text_row(
			out, "since boot",
			"the flag '%s' has been set, perhaps by probing the bus",
			text_of(flag, ""));
	print_aer(out, res_get(bus, "aer"), "adapter");
	print_aer(out, res_get(bus, "bridge_aer"), "bridge");
}

static struct fmt fmt_delay(json_object *o, const char *usecs, const char *mode)
{
	struct fmt f;

	if (res_get(o, mode))
		snprintf(f.s, sizeof(f.s), "adaptive (mode %g)",
			 res_num(o, mode));
	else
		snprintf(f.s, sizeof(f.s), "%g us", res_num(o, usecs));
	return f;
}

static void print_moderation(FILE *out, json_object *o)
{
	text_row(out, "moderation", "rx %s, tx %s%s",
		 fmt_delay(o, "rx_usecs", "rx_mode").s,
		 fmt_delay(o, "tx_usecs", "tx_mode").s,
		 res_true(o, "adaptive") && !res_get(o, "rx_mode") ?
			 "; adaptive" :
			 "");
}

static void print_irqs(FILE *out, json_object *port)
{
	json_object *irq;
	size_t len;
	char *text;
	FILE *list;

	list = must(open_memstream(&text, &len));
	res_for_each(irq, port, "irqs")
		fprintf(list, " %.0f:%s", res_num(irq, "irq"),
			res_get(irq, "cpu") ? COUNT(irq, "cpu") : "any");
	fclose(list);
	if (len)
		text_row(out, "IRQ:CPU", "%s", text + 1);
	free(text);
}

static void print_settings(FILE *out, json_object *p)
{
	json_object *o = res_get(p, "offloads");

	text_row(out, "queues", "%s to send, %s to receive; NUMA node %s",
		 COUNT(p, "tx_queues"), COUNT(p, "rx_queues"),
		 COUNT(p, "numa_node"));
	if (res_get(p, "rings"))
		text_row(out, "rings", "tx %s (of %s), rx %s (of %s)",
			 COUNT(p, "rings.tx"), COUNT(p, "rings.tx_max"),
			 COUNT(p, "rings.rx"), COUNT(p, "rings.rx_max"));
	text_row(out, "offloads",
		 "rx %s, tx %s, sg %s, tso %s, gso %s, gro %s, lro %s",
		 on_off(o, "rx"), on_off(o, "tx"), on_off(o, "sg"),
		 on_off(o, "tso"), on_off(o, "gso"), on_off(o, "gro"),
		 on_off(o, "lro"));
	if (res_get(p, "pause"))
		text_row(out, "pause", "rx %s, tx %s; %s received, %s sent",
			 on_off(p, "pause.rx"), on_off(p, "pause.tx"),
			 COUNT(p, "counters.rx_pause"),
			 COUNT(p, "counters.tx_pause"));
	if (res_get(p, "moderation"))
		print_moderation(out, res_get(p, "moderation"));
	if (res_get(p, "eee"))
		text_row(out, "EEE", "%s, %s", on_off(p, "eee.enabled"),
			 res_true(p, "eee.active") ? "active" : "not active");
	print_irqs(out, p);
}

static void print_findings(FILE *out, json_object *port)
{
	json_object *finding;

	res_for_each(finding, port, "findings") {
		text_row(out, "finding", "%s", text_of(finding, "message"));
		/* Not wrapped, so that it can be pasted. */
		text_printf(out, "    try       %s\n",
			    text_of(finding, "advice"));
	}
}

static void print_name(FILE *out, json_object *port)
{
	const char *host = res_str(port, "host.name");

	text_printf(out, "%s%s%s\n", text_of(port, "dev"), host ? " on " : "",
		    host ?: "");
}

static void print_port(FILE *out, json_object *p)
{
	json_object *item;

	print_name(out, p);
	if (res_get(p, "adapter"))
		text_row(out, "adapter", "%s [%s]", text_of(p, "adapter.name"),
			 text_of(p, "adapter.id"));
	text_row(out, "driver", "%s, firmware %s", text_of(p, "driver"),
		 text_of(p, "firmware"));
	text_row(out, "host", "Linux %s, %s CPU(s)", text_of(p, "host.kernel"),
		 COUNT(p, "host.cpus"));
	text_row(out, "", "IOMMU %s, CPU governor %s", text_of(p, "iommu"),
		 text_of(p, "cpu_governor"));
	text_row(out, "link", "%s, speed %s, duplex %s, MTU %s",
		 res_true(p, "carrier") ? "up" : "down", BPS(p, "link_bps"),
		 text_of(p, "duplex"), COUNT(p, "mtu"));
	if (res_get(p, "bus"))
		print_bus(out, res_get(p, "bus"));
	print_settings(out, p);
	res_for_each(item, p, "unread")
		text_row(out, "not read", "%s", text_of(item, ""));
	print_findings(out, p);
}

void render_inspect(FILE *out, json_object *inspection)
{
	json_object *port;

	res_for_each(port, inspection, "ports") {
		if (port_i)
			fputc('\n', out);
		print_port(out, port);
	}
}

void render_findings(FILE *out, json_object *inspection)
{
	json_object *port;

	res_for_each(port, inspection, "ports") {
		if (!res_len(port, "findings"))
			continue;
		print_name(out, port);
		print_findings(out, port);
	}
}
