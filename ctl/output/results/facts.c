// SPDX-License-Identifier: GPL-2.0
/* The equipment and method of a test, as labelled facts. */
#include "model/bus.h"
#include "output/render.h"

/* A fact stops growing at this length, since nobody would read more. */
#define FACT_MAX 2000

/* Adds a fact, or appends to the one that already has this label. */
static __printf(3, 4) void fact(struct pair_array *facts, const char *label,
				const char *fmt, ...)
{
	const char *had = pair_text(facts, label);
	char *text = format_args(fmt);

	if (!had || strlen(had) < FACT_MAX)
		pair_set(facts, label, "%s%s%s", had ?: "", had ? "; " : "",
			 text);
	free(text);
}

static void text_fact(struct pair_array *facts, const char *label,
		      const char *text)
{
	if (text)
		fact(facts, label, "%s", text);
}

static const char *on_off(struct maybe setting)
{
	if (setting.yes)
		return "on";
	return setting.no ? "off" : "unknown";
}

void host_facts(struct pair_array *facts, const struct host_info *host)
{
	if (host->kernel)
		fact(facts, "kernel", "Linux %s", host->kernel);
	if (known(host->cpus))
		fact(facts, "CPUs", "%s", COUNT(host->cpus));
	text_fact(facts, "CPU model", host->cpu_model);
}

static void parallel_facts(struct pair_array *facts, const struct slot *bus)
{
	bool has_mode = bus->mode && known(bus->clock_mhz);

	fact(facts, "bus", "%s%s",
	     has_mode ? fmt_bus(&bus->link).s : "PCI, mode unknown",
	     text_is(bus->mode, "pci-x") ? " (PCI-X)" : "");
	if (known(bus->max_width_bits))
		fact(facts, "bus", "the adapter can do %s bits at %s MHz",
		     COUNT(bus->max_width_bits),
		     fmt_count(floor(bus->max_clock_mhz)).s);
}

static void bus_facts(struct pair_array *facts, const struct slot *bus)
{
	const struct bridge *bridge = &bus->narrowest_bridge;

	fact(facts, "slot", "%s%s%s", bus->label ?: "",
	     bus->label ? ", at " : "", text_of(bus->address));
	if (bus->ports > 1)
		fact(facts, "slot", "shared by %s ports", COUNT(bus->ports));
	if (bus->kind == BUS_PCI)
		parallel_facts(facts, bus);
	else if (bus->built_in.yes)
		fact(facts, "bus", "built in, with no real PCIe link");
	else if (bus->virtual_function)
		fact(facts, "bus", "a virtual function");
	else
		fact(facts, "bus",
		     "%s; max payload %s (of %s), max read request %s, ASPM %s",
		     fmt_bus(&bus->link).s, COUNT(bus->payload_bytes),
		     COUNT(bus->max_payload_bytes),
		     COUNT(bus->read_request_bytes), text_of(bus->aspm));
	if (record_known(bridge))
		fact(facts, "bridge", "the narrowest above is %s, %s",
		     text_of(bridge->address), fmt_bus(&bridge->link).s);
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

static void setting_facts(struct pair_array *facts,
			  const struct inspected_port *p)
{
	const struct moderation *m = &p->moderation;
	const struct offloads *o = &p->offloads;

	fact(facts, "queues", "%s to send, %s to receive", COUNT(p->tx_queues),
	     COUNT(p->rx_queues));
	if (record_known(&p->rings))
		fact(facts, "rings", "tx %s (of %s), rx %s (of %s)",
		     COUNT(p->rings.tx), COUNT(p->rings.tx_max),
		     COUNT(p->rings.rx), COUNT(p->rings.rx_max));
	fact(facts, "offloads",
	     "rx %s, tx %s, sg %s, tso %s, gso %s, gro %s, lro %s",
	     on_off(o->rx), on_off(o->tx), on_off(o->sg), on_off(o->tso),
	     on_off(o->gso), on_off(o->gro), on_off(o->lro));
	if (record_known(&p->pause))
		fact(facts, "pause", "rx %s, tx %s", on_off(p->pause.rx),
		     on_off(p->pause.tx));
	if (record_known(m))
		fact(facts, "moderation", "rx %s, tx %s%s",
		     fmt_delay(m->rx_usecs, m->rx_mode).s,
		     fmt_delay(m->tx_usecs, m->tx_mode).s,
		     m->adaptive.yes && !known(m->rx_mode) ? "; adaptive" : "");
	if (record_known(&p->eee))
		fact(facts, "EEE", "%s, %s", on_off(p->eee.enabled),
		     p->eee.active.yes ? "active" : "not active");
}

void port_facts(struct pair_array *facts, const struct inspected_port *p)
{
	if (record_known(&p->adapter))
		fact(facts, "adapter", "%s [%s], revision %s",
		     text_of(p->adapter.name), text_of(p->adapter.id),
		     COUNT(p->adapter.revision));
	text_fact(facts, "MAC", p->mac);
	text_fact(facts, "serial", p->adapter.serial);
	text_fact(facts, "driver", p->driver);
	text_fact(facts, "firmware", p->firmware);
	fact(facts, "link", "%s, speed %s, duplex %s, MTU %s",
	     p->carrier ? "up" : "down", BPS(p->link_bps), text_of(p->duplex),
	     COUNT(p->mtu));
	if (record_known(&p->bus))
		bus_facts(facts, &p->bus);
	host_facts(facts, &p->host);
	text_fact(facts, "governor", p->cpu_governor);
	text_fact(facts, "IOMMU", p->iommu);
	if (known(p->numa_node))
		fact(facts, "NUMA node", "%s", COUNT(p->numa_node));
	setting_facts(facts, p);
}

static void aer_facts(struct pair_array *facts, const struct aer *aer,
		      const char *where)
{
	if (aer->correctable > 0 || aer->non_fatal > 0 || aer->fatal > 0)
		fact(facts, "since boot",
		     "AER of the %s: %s correctable, %s non-fatal, %s fatal",
		     where, COUNT(aer->correctable), COUNT(aer->non_fatal),
		     COUNT(aer->fatal));
}

void volatile_facts(struct pair_array *facts, const struct inspected_port *p)
{
	for_each(irq, p->irqs)
		fact(facts, "IRQ:CPU", "%.0f:%s", irq->irq,
		     known(irq->cpu) ? COUNT(irq->cpu) : "any");
	if (p->counters.rx_pause > 0 || p->counters.tx_pause > 0)
		fact(facts, "since boot", "%s pause frames received, %s sent",
		     COUNT(p->counters.rx_pause), COUNT(p->counters.tx_pause));
	for_each(flag, p->bus.errors)
		fact(facts, "since boot",
		     "the flag '%s' has been set, perhaps by probing the bus",
		     text_of(flag->text));
	aer_facts(facts, &p->bus.aer, "adapter");
	aer_facts(facts, &p->bus.bridge_aer, "bridge");
	for_each(item, p->unread)
		text_fact(facts, "not read", item->text);
}

static void tcp_facts(struct pair_array *facts, const struct tcp_result *tcp)
{
	text_fact(facts, "TCP pattern", pattern_names[tcp->pattern]);
	fact(facts, "TCP flows", "%llu", tcp->settings.flows);
	fact(facts, "TCP writes", "%s",
	     BYTES((double)tcp->settings.size[NEAR]));
	text_fact(facts, "congestion control", tcp->side[NEAR].congestion);
	text_fact(facts, "far program", tcp->server);
}

void method_facts(struct pair_array *facts, const struct result *result)
{
	const struct method *method = &result->validate.method;
	const struct study_log *log = result_log(result);
	const struct run *run = log->trials.n ? log->trials.item[0] :
						&result->run;
	const struct raw_port *port = array_at(run->ports, 0);

	text_fact(facts, "device", method->device);
	text_fact(facts, "frames", log->protocol);
	if (has_tx(port) && !record_known(method))
		fact(facts, "frame size", "%s bytes",
		     COUNT(port->tx.size_bytes));
	if (has_tx(port))
		text_fact(facts, "engine", engine_names[port->engine]);
	if (known(method->trial_seconds))
		fact(facts, "trials", "%s each, with a loss of up to %g%%%s",
		     SECONDS(method->trial_seconds),
		     or_zero(method->max_loss_percent),
		     method->shortened ?
			     "; shorter and fewer than RFC 2544 asks" :
			     "");
	text_fact(facts, "latency", method->latency);
	text_fact(facts, "left out", method->left_out);
	if (text_is(result->command, "tcp") && record_known(&result->run.tcp))
		tcp_facts(facts, &result->run.tcp);
	for_each(side, result->run.gateways)
		fact(facts, "gateways", "%s is %s, behind %s",
		     text_of(side->dev), text_of(side->address),
		     text_of(side->gateway));
	text_fact(facts, "wirerate", result->version);
}

/* Writes @facts as rows, and empties the list. */
void render_facts(struct doc *doc, struct pair_array *facts)
{
	for_each(one, *facts)
		doc_row(doc, one->key, "%s", one->text);
	array_clear(facts);
}
