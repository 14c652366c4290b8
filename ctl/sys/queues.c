// SPDX-License-Identifier: GPL-2.0
/* The queues that a port has, and those that its chip could have. */
#include <wirerate/drivers.h>

#include "sys/ethtool.h"
#include "sys/sysfs.h"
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
