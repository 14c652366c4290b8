/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Links, routes and neighbours of this thread's network namespace. Functions
 * return 0 or a negated errno, and record no message.
 */
#ifndef WR_ROUTE_H
#define WR_ROUTE_H

#include <net/if.h>

#include "base/util.h"

/* An altname may be much longer than a name. */
#define PORT_NAME_SIZE 128

struct ip {
	unsigned int len; /* 4 or 16; 0 for none */
	u8 bytes[16];
};

struct prefix {
	struct ip ip;
	unsigned int bits;
};

/* VLAN ids, the outer one first; 0 for none. */
struct tags {
	u16 svlan, vlan;
};

struct netdev_stats {
	u64 tx_frames, tx_bytes, tx_errors, tx_dropped;
	u64 rx_frames, rx_bytes, rx_errors, rx_dropped;
	/* These are 0 too where the driver does not keep them. */
	u64 rx_missed, rx_over, rx_fifo, rx_crc;
};

struct netdev {
	char name[IFNAMSIZ];
	int ifindex;
	int master; /* its bond or bridge, or 0 */
	int parent; /* the link of this namespace that it sends through, or 0 */
	int foreign, nsid; /* its parent or peer in another namespace, or 0 */
	bool paired; /* one end of a cable, as a veth is */
	bool ethernet, up, carrier;
	bool stacked; /* it has a parent, or is of a kind that has members */
	u8 mac[6];
	unsigned int mtu, carrier_changes;
	unsigned int tx_queues, rx_queues; /* allocated; fewer may be in use */
	struct netdev_stats stats;
};

/* Returns the index of the link with this name or altname, or -ENODEV. */
int netdev_index(const char *name);
/* -ENODEV if there is none. */
int netdev_get(int ifindex, struct netdev *link);
/* The caller frees @links. */
int netdev_list(struct netdev **links, size_t *count);
/* The id by which this namespace knows the one open at @fd, or -1. */
int netns_id(int fd);
bool netdev_has_address(int ifindex, const struct ip *ip);

/* Its first address of @len bytes that is not merely link-local. */
bool netdev_address(int ifindex, unsigned int len, struct ip *ip);

/* Makes a macvlan on @parent, called @name in the namespace open at @netns. */
int macvlan_add(int parent, const char *name, const u8 mac[6], int netns);
/* Makes a VLAN device on @parent; @protocol is the type of its tag. */
int vlan_add(int parent, const char *name, u16 protocol, u16 id);
int netdev_raise(int ifindex);
int netdev_add_address(int ifindex, const struct ip *ip, unsigned int prefix);
int route_add_default(int ifindex, const struct ip *gateway);
int netdev_delete(int ifindex);

struct route {
	bool broadcast;
	struct ip gateway, source;
};

/* How the host would reach @to through one link. */
int route_get(int ifindex, const struct ip *to, struct route *route);

typedef void (*route_link_fn)(int ifindex, void *arg);

/* Calls @fn for each link of each unicast route of any table, with @prefix set. */
int route_links(struct prefix *prefix, route_link_fn fn, void *arg);
/*
 * The same for the route to @to from @from, of a socket that is tied to @device
 * and has @mark, unless they are 0; -ENETUNREACH if there is none.
 */
int route_links_to(const struct ip *to, const struct ip *from, int device,
		   u32 mark, route_link_fn fn, void *arg);

/* -ENOENT unless the neighbour has answered or was entered by hand. */
int neighbour_get(int ifindex, const struct ip *ip, u8 mac[6]);
/* With no @mac, has the kernel start ARP or neighbour discovery instead. */
int neighbour_add(int ifindex, const struct ip *ip, const u8 *mac);

#endif
