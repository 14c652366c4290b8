// SPDX-License-Identifier: GPL-2.0
#include "model/bus.h"
#include "output/render.h"

static const char *on_off(struct maybe setting)
{
	if (setting.yes)
		return "on";
	return setting.no ? "off" : "unknown";
}

static void print_parallel(FILE *out, const struct slot *bus)
{
	bool has_mode = bus->mode && known(bus->clock_mhz);

	text_row(out, "bus", "%s, %s%s, shared by %s port(s)",
		 text_of(bus->address),
		 has_mode ? fmt_bus(&bus->link).s : "PCI, mode unknown",
		 text_is(bus->mode, "pci-x") ? " (PCI-X)" : "",
		 COUNT(bus->ports));
	if (known(bus->max_width_bits))
		text_row(out, "", "the adapter can do %s bits at %s MHz",
			 COUNT(bus->max_width_bits),
			 fmt_count(floor(bus->max_clock_mhz)).s);
}

static void print_aer(FILE *out, const struct aer *aer, const char *where)
{
	if (aer->correctable > 0 || aer->non_fatal > 0 || aer->fatal > 0)
		text_row(
			out, "since boot",
			"AER of the %s: %s correctable, %s non-fatal, %s fatal",
			where, COUNT(aer->correctable), COUNT(aer->non_fatal),
			COUNT(aer->fatal));
}

static void print_bus(FILE *out, const struct slot *bus)
{
	const struct bridge *bridge = &bus->narrowest_bridge;
	const char *address = text_of(bus->address);

	if (bus->kind == BUS_PCI) {
		print_parallel(out, bus);
	} else if (bus->built_in.yes) {
		text_row(out, "bus", "%s, built in, with no real PCIe link",
			 address);
	} else if (bus->virtual_function) {
		text_row(out, "bus", "%s, a virtual function", address);
	} else {
		text_row(out, "bus", "%s, %s, shared by %s port(s)", address,
			 fmt_bus(&bus->link).s, COUNT(bus->ports));
		text_row(out, "",
			 "max payload %s (of %s), max read request %s, ASPM %s",
			 COUNT(bus->payload_bytes),
			 COUNT(bus->max_payload_bytes),
			 COUNT(bus->read_request_bytes), text_of(bus->aspm));
	}
	if (record_known(bridge))
		text_row(out, "", "narrowest bridge above: %s, %s",
			 text_of(bridge->address), fmt_bus(&bridge->link).s);
	for_each(flag, bus->errors)
		text_row(
			out, "since boot",
			"the flag '%s' has been set, perhaps by probing the bus",
			text_of(flag->text));
	print_aer(out, &bus->aer, "adapter");
	print_aer(out, &bus->bridge_aer, "bridge");
}

static struct fmt fmt_delay(double usecs, double mode)
{
	struct fmt f;

	if (known(mode))
		snprintf(f.s, sizeof(f.s), "adaptive (mode %g)", mode);
	else
		snprintf(f.s, sizeof(f.s), "%g us", usecs);
	return f;
}

static void print_moderation(FILE *out, const struct moderation *o)
{
	text_row(out, "moderation", "rx %s, tx %s%s",
		 fmt_delay(o->rx_usecs, o->rx_mode).s,
		 fmt_delay(o->tx_usecs, o->tx_mode).s,
		 o->adaptive.yes && !known(o->rx_mode) ? "; adaptive" : "");
}

static void print_irqs(FILE *out, const struct inspected_port *port)
{
	size_t len;
	char *text;
	FILE *list;

	list = must(open_memstream(&text, &len));
	for_each(irq, port->irqs)
		fprintf(list, " %.0f:%s", irq->irq,
			known(irq->cpu) ? COUNT(irq->cpu) : "any");
	fclose(list);
	if (len)
		text_row(out, "IRQ:CPU", "%s", text + 1);
	free(text);
}

static void print_settings(FILE *out, const struct inspected_port *p)
{
	const struct offloads *o = &p->offloads;

	text_row(out, "queues", "%s to send, %s to receive; NUMA node %s",
		 COUNT(p->tx_queues), COUNT(p->rx_queues), COUNT(p->numa_node));
	if (record_known(&p->rings))
		text_row(out, "rings", "tx %s (of %s), rx %s (of %s)",
			 COUNT(p->rings.tx), COUNT(p->rings.tx_max),
			 COUNT(p->rings.rx), COUNT(p->rings.rx_max));
	text_row(out, "offloads",
		 "rx %s, tx %s, sg %s, tso %s, gso %s, gro %s, lro %s",
		 on_off(o->rx), on_off(o->tx), on_off(o->sg), on_off(o->tso),
		 on_off(o->gso), on_off(o->gro), on_off(o->lro));
	if (record_known(&p->pause))
		text_row(out, "pause", "rx %s, tx %s; %s received, %s sent",
			 on_off(p->pause.rx), on_off(p->pause.tx),
			 COUNT(p->counters.rx_pause),
			 COUNT(p->counters.tx_pause));
	if (record_known(&p->moderation))
		print_moderation(out, &p->moderation);
	if (record_known(&p->eee))
		text_row(out, "EEE", "%s, %s", on_off(p->eee.enabled),
			 p->eee.active.yes ? "active" : "not active");
	print_irqs(out, p);
}

static void print_findings(FILE *out, const struct inspected_port *port)
{
	for_each(finding, port->findings) {
		text_row(out, "finding", "%s", text_of(finding->message));
		/* Not wrapped, so that it can be pasted. */
		text_printf(out, "    try       %s\n",
			    text_of(finding->advice));
	}
}

static void print_name(FILE *out, const struct inspected_port *port)
{
	const char *host = port->host.name;

	text_printf(out, "%s%s%s\n", text_of(port->dev), host ? " on " : "",
		    host ?: "");
}

static void print_port(FILE *out, const struct inspected_port *p)
{
	print_name(out, p);
	if (record_known(&p->adapter))
		text_row(out, "adapter", "%s [%s]", text_of(p->adapter.name),
			 text_of(p->adapter.id));
	text_row(out, "driver", "%s, firmware %s", text_of(p->driver),
		 text_of(p->firmware));
	text_row(out, "host", "Linux %s, %s CPU(s)", text_of(p->host.kernel),
		 COUNT(p->host.cpus));
	text_row(out, "", "IOMMU %s, CPU governor %s", text_of(p->iommu),
		 text_of(p->cpu_governor));
	text_row(out, "link", "%s, speed %s, duplex %s, MTU %s",
		 p->carrier ? "up" : "down", BPS(p->link_bps),
		 text_of(p->duplex), COUNT(p->mtu));
	if (record_known(&p->bus))
		print_bus(out, &p->bus);
	print_settings(out, p);
	for_each(item, p->unread)
		text_row(out, "not read", "%s", text_of(item->text));
	print_findings(out, p);
}

static void print_ports(FILE *out, const struct inspection *inspection)
{
	for_each(port, inspection->ports) {
		if (index_of(port, inspection->ports))
			fputc('\n', out);
		print_port(out, port);
	}
}

void render_inspect(FILE *out, const struct result *result)
{
	print_ports(out, &result->inspect);
}

void render_study_ports(FILE *out, const struct result *result)
{
	print_ports(out, &result_log(result)->inspection);
}

void render_findings(FILE *out, const struct inspection *inspection)
{
	for_each(port, inspection->ports) {
		if (!port->findings.n)
			continue;
		print_name(out, port);
		print_findings(out, port);
	}
}
