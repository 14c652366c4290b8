/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Links, routes and neighbours of this thread's network namespace. Functions
 * return 0 or a negated errno, and record no message.
 */
#ifndef WR_ROUTE_H
#define WR_ROUTE_H

#include <net/if.h>

#include <linux/if_link.h>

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

static inline bool ip_equal(const struct ip *a, const struct ip *b)
{
	return a->len == b->len && !memcmp(a->bytes, b->bytes, a->len);
}

static inline struct ip ip_from(const void *bytes, unsigned int len)
{
	struct ip ip = { .len = len };

	memcpy(ip.bytes, bytes, len);
	return ip;
}

struct netdev {
	char name[IFNAMSIZ];
	int ifindex;
	int master; /* its bond or bridge, or 0 */
	int parent; /* the link of this namespace that it sends through, or 0 */
	int foreign, nsid; /* its parent or peer in another namespace, or 0 */
	bool paired; /* one end of a cable, as a veth is */
	bool tap; /* a program, such as a virtual machine, is at its other end */
	bool ethernet, up, carrier;
	bool stacked; /* it has a parent, or is of a kind that has members */
	u64 mac;
	bool bottom; /* from netdev_layers(): nothing lies under it */
	unsigned int mtu, carrier_changes;
	unsigned int max_mtu; /* 0 if it has no limit */
	unsigned int tx_queues, rx_queues; /* allocated; fewer may be in use */
	struct rtnl_link_stats64 stats;
	/* From exposure_map(): itself if flooded, the flooded link under it, or NULL. */
	const struct netdev *via;
};

struct netdevs {
	struct netdev *link;
	size_t n;
};

#define for_each_netdev(l, all)                                               \
	for (struct netdev *l = (all)->link; l && l < (all)->link + (all)->n; \
	     l++)

static inline void netdevs_free(struct netdevs *links)
{
	free(links->link);
}

/* Returns the index of the link with this name or altname, or -ENODEV. */
int netdev_index(const char *name);
/* -ENODEV if there is none. */
int netdev_get(int ifindex, struct netdev *link);
/* These two add to @links, which starts as zeros. Free it even after a failure. */
int netdev_list(struct netdevs *links);
/* A link and all that its frames may cross in this namespace; none if it has gone. */
void netdev_layers(int top, struct netdevs *links);
/* NULL if it is not among them. */
const struct netdev *netdevs_find(const struct netdevs *links, int ifindex);
/* The id by which this namespace knows the one open at @fd, or -1. */
int netns_id(int fd);
bool netdev_has_address(int ifindex, const struct ip *ip);
/* Its first address of @len bytes that is not merely link-local. */
bool netdev_address(int ifindex, unsigned int len, struct ip *ip);

/* Makes a macvlan on @parent, called @name in the namespace open at @netns. */
int macvlan_add(int parent, const char *name, u64 mac, int netns);
/* Makes a VLAN device on @parent; @protocol is the type of its tag. */
int vlan_add(int parent, const char *name, u16 protocol, u16 id);
int netdev_raise(int ifindex);
/* The address alone, with no subnet. */
int netdev_add_address(int ifindex, const struct ip *ip);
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

typedef void underlay_fn(int tunnel, int underlay, void *arg);

/* tunnel.c: the links by which tunnels reach their far ends. It may repeat a pair. */
int tunnel_underlays(underlay_fn *fn, void *arg);

/* -ENOENT unless the neighbour has answered or was entered by hand, when @mac may be 0. */
int neighbour_get(int ifindex, const struct ip *ip, u64 *mac);
/* With no @mac, has the kernel start ARP or neighbour discovery instead. */
int neighbour_add(int ifindex, const struct ip *ip, u64 mac);

/*
 * exposure.c: what a flood on one link would disturb in this thread's namespace. Frames
 * flood every link under it, and a link is exposed if it lies on a flooded one.
 */
struct exposure {
	struct netdevs links; /* by ifindex */
	/* The first exposed link that anything depends on, and what does. */
	const struct netdev *victim;
	char load[256];
};

/* Functions return 0 or a negated errno. Free it even after a failure. */
int exposure_map(struct exposure *e, int top);
/* The link with this index if it is exposed, or NULL. */
const struct netdev *exposed(const struct exposure *e, int ifindex);
/* Sets the link that is in use, and what uses it, unless there is one already. */
__printf(3, 4) void exposure_note(struct exposure *e, const struct netdev *link,
				  const char *fmt, ...);

static inline void exposure_free(struct exposure *e)
{
	netdevs_free(&e->links);
}

static inline bool flooded(const struct netdev *link)
{
	return link->via == link;
}

/* Notes a default route, or another program's connection. */
int find_dependents(struct exposure *e);
/* Its name, if process @pid is not wirerate. */
bool other_program(int pid, char name[32]);

#endif
