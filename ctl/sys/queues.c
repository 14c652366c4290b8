// SPDX-License-Identifier: GPL-2.0
/* The queues that a port has and that its chip could have, and their interrupts. */
#include <wirerate/drivers.h>

#include "sys/xdp.h"

/* ixgbe adds a transmit ring for each possible CPU under XDP, up to this many. */
#define IXGBE_XDP_RINGS 64

static bool is_ixgbe_among(const struct port *port, const u16 *ids)
{
	char id[8];

	if (strcmp(port->driver, "ixgbe") != 0 ||
	    !sysfs_line(id, sizeof(id), SYSFS_PCI "/%s/device", port->bus_id))
		return false;
	while (*ids && *ids != strtoul(id, NULL, 16))
		ids++;
	return *ids;
}

bool port_is_82598(const struct port *port)
{
	return is_ixgbe_among(port, (const u16[])WR_82598_IDS);
}

unsigned int port_hardware_queues(const struct port *port)
{
	if (is_ixgbe_among(port, (const u16[])WR_82599_IDS) ||
	    is_ixgbe_among(port, (const u16[])WR_X5X0_IDS))
		return WR_82599_QUEUES;
	return port_is_82598(port) ? WR_82598_QUEUES : 0;
}

void port_rss_queues(const struct port *port, cpu_set_t *queues)
{
	struct ethtool_rxfh_indir head = { .cmd = ETHTOOL_GRXFHINDIR }, *table;

	CPU_ZERO(queues);
	ethtool_call(port->name, &head);
	table = must(calloc(1, sizeof(head) + head.size * sizeof(u32)));
	*table = head;
	if (head.size && !ethtool_call(port->name, table))
		for (u32 i = 0; i < table->size; i++)
			CPU_SET(table->ring_index[i], queues);
	else
		for (u32 i = 0; i < port->rx_queues; i++)
			CPU_SET(i, queues);
	free(table);
}

/* The highest CPU that could ever be online, plus one. The file has "0" or "0-63". */
static double possible_cpus(void)
{
	char list[64];

	if (!sysfs_line(list, sizeof(list), "/sys/devices/system/cpu/possible"))
		return CPU_SETSIZE;
	return fabs(strtod(strrchr(list, '-') ?: list, NULL)) + 1;
}

void port_describe_queues(const struct port *port, struct port_info *info)
{
	cpu_set_t rss;

	port_rss_queues(port, &rss);
	info->tx_queues = port->tx_queues;
	info->rss_queues = CPU_COUNT(&rss);
	info->hardware_queues = port_hardware_queues(port);
	if (!info->hardware_queues)
		return;
	info->xdp_rings = fmin(possible_cpus(), IXGBE_XDP_RINGS);
	info->can_steer = !is_ixgbe_among(port, (const u16[])WR_X5X0_IDS);
	info->has_xdp = xdp_has_program(port);
	info->regrouped =
		sysfs_number(SYSFS_PCI "/%s/sriov_numvfs", port->bus_id) > 0 ||
		sysfs_number(SYSFS_PCI "/%s/net/%s/queues/tx-%u/traffic_class",
			     port->bus_id, port->name, port->tx_queues - 1) > 0;
}

/* What drivers put before a queue's number in an interrupt's name. */
static const struct {
	const char *before;
	bool tx, rx;
} queue_names[] = {
	{ "-TxRx-", true, true },    { "-rxtx-", true, true },
	{ "-Tx-Rx-", true, true },   { "_comp", true, true },
	{ "-tx-", true, false },     { "-rx-", false, true },
	{ "-output.", true, false }, { "-input.", false, true },
};

unsigned int port_irqs(const struct port *port, int *irqs, unsigned int max)
{
	unsigned int n;
	int line;

	if (!*port->bus_id || !max)
		return 0;
	n = sysfs_numbered("", irqs, max, SYSFS_PCI "/%s/msi_irqs",
			   port->bus_id);
	if (n)
		return MIN(n, max);
	line = sysfs_number(SYSFS_PCI "/%s/irq", port->bus_id);
	if (line <= 0)
		return 0;
	irqs[0] = line;
	return 1;
}

/* LIST_MAX if it serves none. */
static unsigned long queue_of(int irq, bool rx)
{
	char name[256];

	if (!sysfs_line(name, sizeof(name), "/sys/kernel/irq/%d/actions", irq))
		return LIST_MAX;
	for (size_t i = 0; i < ARRAY_SIZE(queue_names); i++) {
		const char *at = strcasestr(name, queue_names[i].before);
		size_t len = strlen(queue_names[i].before);

		if (at && isdigit((u8)at[len]) &&
		    (rx ? queue_names[i].rx : queue_names[i].tx))
			return strtoul(at + len, NULL, 10);
	}
	return LIST_MAX;
}

/*
 * A list of several CPUs is not a number, and so reads as unknown. What was
 * asked comes first, because a move takes effect only with the next interrupt.
 */
int irq_cpu(int irq)
{
	int cpu = sysfs_number("/proc/irq/%d/smp_affinity_list", irq);

	return cpu >= 0 ? cpu :
			  sysfs_number("/proc/irq/%d/effective_affinity_list",
				       irq);
}

void port_queue_cpus(const struct port *port, bool rx, int *cpus)
{
	int irqs[IRQS_MAX];
	unsigned int n = port_irqs(port, irqs, IRQS_MAX);
	int only = n == 1 ? irq_cpu(irqs[0]) : -1;

	for (unsigned int queue = 0; queue < LIST_MAX; queue++)
		cpus[queue] = only;
	for (unsigned int i = 0; i < n; i++) {
		unsigned long queue = queue_of(irqs[i], rx);

		if (queue < LIST_MAX)
			cpus[queue] = irq_cpu(irqs[i]);
	}
}
