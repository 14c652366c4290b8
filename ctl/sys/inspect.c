// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <sys/utsname.h>

#include "base/format.h"
#include "sys/port.h"

#define IRQS_LISTED 256

static void read_cpu_model(char **model)
{
	FILE *file __cleanup(fclosep) = fopen("/proc/cpuinfo", "re");
	char line[256], name[128];

	while (file && !*model && fgets(line, sizeof(line), file))
		if (sscanf(line, "model name : %127[^\n]", name) == 1)
			set_text(model, name);
}

void inspect_host(struct host_info *host)
{
	struct utsname names;

	uname(&names);
	/* That is the kernel's word for a host that was never named. */
	if (*names.nodename && strcmp(names.nodename, "(none)") != 0)
		set_text(&host->name, names.nodename);
	set_text(&host->kernel, names.release);
	host->cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
	read_cpu_model(&host->cpu_model);
}

static void read_link(const struct port *port, struct inspected_port *o)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };

	if (!ethtool_call(port->name, &info) && *info.fw_version)
		set_textf(&o->firmware, "%.32s", info.fw_version);
	if (port->ethernet)
		set_text(&o->mac, fmt_mac(port->mac).s);
	o->up = port->up;
	o->carrier = port->carrier;
	o->carrier_changes = port->carrier_changes;
	o->link_bps = port->link_bps;
	o->modes = port_modes(port);
	if (port->half_duplex.yes || port->half_duplex.no)
		set_text(&o->duplex, port->half_duplex.yes ? "half" : "full");
	o->mtu = port->mtu;
	o->tx_queues = port->tx_queues;
	o->rx_queues = port->rx_queues;
}

static void read_settings(const struct port *port, struct inspected_port *o)
{
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };
	struct ethtool_coalesce delay = { .cmd = ETHTOOL_GCOALESCE };
	struct ethtool_eee eee = { .cmd = ETHTOOL_GEEE };

	if (!ethtool_call(port->name, &rings)) {
		o->rings.rx = rings.rx_pending;
		o->rings.rx_max = rings.rx_max_pending;
		o->rings.tx = rings.tx_pending;
		o->rings.tx_max = rings.tx_max_pending;
	}
	o->pause = ethtool_pause(port->name);
	if (!ethtool_call(port->name, &delay)) {
		o->moderation.rx_usecs = delay.rx_coalesce_usecs;
		o->moderation.tx_usecs = delay.tx_coalesce_usecs;
		o->moderation.adaptive = maybe(delay.use_adaptive_rx_coalesce);
	}
	if (!ethtool_call(port->name, &eee)) {
		o->eee.enabled = maybe(eee.eee_enabled);
		o->eee.active = maybe(eee.eee_active);
	}
}

/* "performance" only if every CPU has it, since any may take an interrupt. */
static void read_governor(char **governor)
{
	glob_t files __cleanup(globfree) = {};
	char name[32];

	glob(GOVERNOR_FILES, 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		if (!sysfs_line(name, sizeof(name), "%s", files.gl_pathv[i]))
			continue;
		set_text(governor, name);
		if (strcmp(name, "performance") != 0)
			break;
	}
}

static struct maybe offload(const struct port *port, u32 command, u32 mask)
{
	struct ethtool_value value = { .cmd = command };

	if (ethtool_call(port->name, &value))
		return (struct maybe){};
	return maybe(value.data & mask);
}

static void read_offloads(const struct port *port, struct offloads *o)
{
	o->rx = offload(port, ETHTOOL_GRXCSUM, ~0U);
	o->tx = offload(port, ETHTOOL_GTXCSUM, ~0U);
	o->sg = offload(port, ETHTOOL_GSG, ~0U);
	o->tso = offload(port, ETHTOOL_GTSO, ~0U);
	o->gso = offload(port, ETHTOOL_GGSO, ~0U);
	o->gro = offload(port, ETHTOOL_GGRO, ~0U);
	o->lro = offload(port, ETHTOOL_GFLAGS, ETH_FLAG_LRO);
}

static double index_or_unknown(int index)
{
	return index < 0 ? NAN : (double)index;
}

static void read_irqs(const struct port *port, struct irq_array *list)
{
	int irqs[IRQS_LISTED];
	unsigned int n = port_irqs(port, irqs, IRQS_LISTED);

	for (unsigned int i = 0; i < n; i++) {
		struct irq *irq = array_add(list);
		int cpu = irq_cpu(irqs[i]);

		irq->irq = irqs[i];
		irq->cpu = index_or_unknown(cpu);
		irq->numa_node =
			index_or_unknown(cpu < 0 ? cpu : cpu_node(cpu));
	}
}

void inspect_port(const struct port *port, struct inspected_port *o)
{
	set_text(&o->dev, port->name);
	inspect_host(&o->host);
	set_text(&o->driver, *port->driver ? port->driver : NULL);
	read_link(port, o);
	read_settings(port, o);
	read_offloads(port, &o->offloads);
	read_governor(&o->cpu_governor);
	o->numa_node = index_or_unknown(port->numa_node);
	read_irqs(port, &o->irqs);
	o->counters = port_counters(port);
	inspect_pci(port, o);
}
