// SPDX-License-Identifier: GPL-2.0
#include "base/format.h"
#include "base/wire.h"
#include "sys/port.h"

#define SYSFS_NET "/sys/class/net"
#define CARRIER_POLL_US 20000
#define PORTS_LISTED 32
/* By default the kernel asks three times, a second apart. */
#define ANSWER_WAIT_NS (3 * NSEC_PER_SEC)
#define ANSWER_POLL_US 20000

static void read_driver(struct port *port)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };

	if (ethtool_call(port->name, &info))
		return;
	snprintf(port->driver, sizeof(port->driver), "%.31s", info.driver);
	/* Software devices put a word here, and tun its mode. */
	if (!strcmp(info.bus_info, "N/A") || !strcmp(info.driver, "tun"))
		return;
	snprintf(port->bus_id, sizeof(port->bus_id), "%.31s", info.bus_info);
	if (*port->bus_id)
		port->numa_node =
			sysfs_number(SYSFS_PCI "/%s/numa_node", port->bus_id);
}

/* Sysfs shows the namespace of whoever mounted it, which may not be ours. */
static bool sysfs_shows(const struct port *port)
{
	char shown[32];

	return sysfs_line(shown, sizeof(shown), SYSFS_NET "/%s/address",
			  port->name) &&
	       !strcmp(shown, fmt_mac(port->mac).s) &&
	       sysfs_number(SYSFS_NET "/%s/ifindex", port->name) ==
		       port->ifindex;
}

/*
 * Only sysfs lists the queues in use. Without it, a driver that uses fewer
 * than it allocated tells so by its channels.
 */
static void read_queues(struct port *port)
{
	struct ethtool_channels channels = { .cmd = ETHTOOL_GCHANNELS };
	unsigned int tx = 0, rx = 0;

	if (sysfs_shows(port)) {
		tx = sysfs_numbered("tx-", NULL, 0, SYSFS_NET "/%s/queues",
				    port->name);
		rx = sysfs_numbered("rx-", NULL, 0, SYSFS_NET "/%s/queues",
				    port->name);
	} else if (!ethtool_call(port->name, &channels)) {
		tx = channels.combined_count + channels.tx_count;
		rx = channels.combined_count + channels.rx_count;
	}
	port->tx_queues = tx ?: MAX(port->tx_queues, 1);
	port->rx_queues = rx ?: MAX(port->rx_queues, 1);
}

static void describe(struct port *port, const struct netdev *link)
{
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };

	*port = (struct port){ .link = *link, .numa_node = -1 };
	port->link_bps = ethtool_link_bps(link->name, &port->half_duplex);
	read_driver(port);
	read_queues(port);
	if (ethtool_call(port->name, &rings))
		return;
	port->tx_ring = rings.tx_pending;
	port->rx_ring = rings.rx_pending;
	port->ring_max = MIN(rings.tx_max_pending, rings.rx_max_pending);
}

static int no_such_port(const char *name)
{
	struct netdevs links __cleanup(netdevs_free) = {};
	unsigned int listed = 0;

	error_set("there is no port '%s'", name);
	if (netdev_list(&links))
		return ERR_REFUSED;
	for_each_netdev(link, &links)
		if (link->ethernet && listed++ < PORTS_LISTED)
			error_set("%s%s %s", error_message(),
				  listed == 1 ? "; the Ethernet ports are" :
						",",
				  link->name);
	if (!listed)
		return refuse("%s, nor any Ethernet port in this network "
			      "namespace; see 'ip link'",
			      error_message());
	if (listed > PORTS_LISTED)
		return refuse("%s and %u more; see 'ip link'", error_message(),
			      listed - PORTS_LISTED);
	return ERR_REFUSED;
}

int port_find(const char *name, struct port *port)
{
	int ifindex = netdev_index(name), err = MIN(ifindex, 0);
	struct netdev link;

	if (!err)
		err = netdev_get(ifindex, &link);
	if (err == -ENODEV)
		return no_such_port(name);
	if (err)
		return fail("cannot look up '%s': %s", name, strerror(-err));
	describe(port, &link);
	return 0;
}

int port_refresh(struct port *port)
{
	struct netdev link;
	int err = netdev_get(port->ifindex, &link);

	if (err == -ENODEV)
		return fail("%s was removed or left this network namespace",
			    port->name);
	if (err)
		return fail("cannot look up %s: %s", port->name,
			    strerror(-err));
	describe(port, &link);
	return 0;
}

int port_ready(struct port *port, u64 wait_ns)
{
	u64 start = now_ns();
	int err = port_refresh(port);

	if (!err && !port->ethernet)
		return refuse("%s is not an Ethernet port; 'ip link' marks "
			      "those with link/ether",
			      port->name);
	while (!err && port->up && !port->carrier &&
	       now_ns() - start < wait_ns) {
		usleep(CARRIER_POLL_US);
		err = port_refresh(port);
	}
	if (err)
		return err;
	if (!port->up)
		return refuse("%s is down; run 'ip link set %s up'", port->name,
			      port->name);
	return port->carrier ? 0 : no_carrier(port->name);
}

struct link_modes port_modes(const struct port *port)
{
	static const char *const of_hypervisors =
		" virtio_net vmxnet3 hv_netvsc vif ena gve ";
	struct ethtool_cmd settings = { .cmd = ETHTOOL_GSET };
	struct link_modes modes = UNKNOWN(link_modes);

	modes.is_virtual = port_is_software(port) ||
			   strstr(of_hypervisors, TEXTF(" %s ", port->driver));
	if (modes.is_virtual || !*port->bus_id)
		return modes;
	modes.best_bps = ethtool_best_bps(port->ifindex);
	modes.fibre = !ethtool_call(port->name, &settings) &&
		      settings.port == PORT_FIBRE;
	return modes;
}

int no_carrier(const char *dev)
{
	return fail_with(
		-ENOLINK,
		"%s has no carrier; check the cable, and that the port at its other end is up",
		dev);
}

static int resolve(int ifindex, const struct ip *hop, u64 *mac)
{
	int err = neighbour_get(ifindex, hop, mac);
	u64 start = now_ns();

	if (err != -ENOENT)
		return err;
	err = neighbour_add(ifindex, hop, 0);
	if (err)
		return err;
	do {
		usleep(ANSWER_POLL_US);
		err = neighbour_get(ifindex, hop, mac);
	} while (err == -ENOENT && now_ns() - start < ANSWER_WAIT_NS);
	return err;
}

int port_next_hop(const struct port *port, struct ip hop, u64 *mac)
{
	struct route route;
	int err;

	/* With no route, the address may still be on the cable. */
	if (!route_get(port->ifindex, &hop, &route) && route.gateway.len)
		hop = route.gateway;
	if (route.broadcast) {
		*mac = BROADCAST_MAC;
		return 0;
	}
	err = resolve(port->ifindex, &hop, mac);
	if (!err && *mac)
		return 0;
	if (err && err != -ENOENT)
		return refuse("cannot ask for the MAC address of %s on %s: %s; "
			      "%sgive --dst-mac",
			      ip_text(&hop).s, port->name, strerror(-err),
			      err == -EPERM ? "run as root or " : "");
	return refuse("%s%s does not answer on %s, so its MAC address is "
		      "unknown; check the address, or give --dst-mac",
		      route.gateway.len ? "the gateway " : "", ip_text(&hop).s,
		      port->name);
}

struct ip port_source(const struct port *port, struct ip ip)
{
	struct route route;

	/* For a port with no address, the kernel borrows another port's. */
	if (route_get(port->ifindex, &ip, &route) ||
	    route.source.len != ip.len ||
	    !netdev_has_address(port->ifindex, &route.source))
		return (struct ip){};
	return route.source;
}
