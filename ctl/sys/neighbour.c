// SPDX-License-Identifier: GPL-2.0
/* Asks the kernel for a destination's next hop and our source address. */
#include <unistd.h>

#include "sys/port.h"
#include "sys/subnet.h"

/* By default the kernel asks three times, a second apart. */
#define ANSWER_WAIT_NS (3 * NSEC_PER_SEC)
#define ANSWER_POLL_US 20000

static int resolve(int ifindex, const struct ip *hop, u8 *mac)
{
	int err = neighbour_get(ifindex, hop, mac);
	u64 start = now_ns();

	if (err != -ENOENT)
		return err;
	err = neighbour_add(ifindex, hop, NULL);
	if (err)
		return err;
	do {
		usleep(ANSWER_POLL_US);
		err = neighbour_get(ifindex, hop, mac);
	} while (err == -ENOENT && now_ns() - start < ANSWER_WAIT_NS);
	return err;
}

int port_next_hop(const struct port *port, const u8 *ip, unsigned int len,
		  u8 mac[6])
{
	struct ip hop = ip_from(ip, len);
	static const u8 no_mac[6];
	struct route route;
	int err;

	/* With no route, the address may still be on the cable. */
	if (!route_get(port->ifindex, &hop, &route) && route.gateway.len)
		hop = route.gateway;
	if (route.broadcast) {
		memset(mac, 0xff, 6);
		return 0;
	}
	err = resolve(port->ifindex, &hop, mac);
	if (!err && memcmp(mac, no_mac, 6) != 0)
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

bool port_source(const struct port *port, const u8 *ip, unsigned int len,
		 u8 *source)
{
	struct ip to = ip_from(ip, len);
	struct route route;

	/* For a port with no address, the kernel borrows another port's. */
	if (route_get(port->ifindex, &to, &route) || route.source.len != len ||
	    !netdev_has_address(port->ifindex, &route.source))
		return false;
	memcpy(source, route.source.bytes, len);
	return true;
}
