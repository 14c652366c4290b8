// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <linux/if_ether.h>

#include "sys/port.h"

#define OWN_NETNS "/proc/thread-self/ns/net"
#define LINK_NAME "wirerate"
#define IPV6_CONF "/proc/sys/net/ipv6/conf/%s"

void netns_move(int fd)
{
	if (setns(fd, CLONE_NEWNET)) {
		perror("wirerate: cannot change network namespace");
		_Exit(1);
	}
}

void netns_enter(const struct netns *netns)
{
	if (netns)
		netns_move(netns->fd);
}

void netns_leave(const struct netns *netns)
{
	if (netns)
		netns_move(netns->home);
}

/*
 * A new namespace starts from the kernel's defaults, but it is the host's
 * tuning that the user wants measured. Inside, only settings that belong to
 * the namespace can be written.
 */
static void copy_tcp_settings(const struct netns *netns)
{
	glob_t files __cleanup(globfree) = {};
	char host[256], ours[256];

	glob("/proc/sys/net/ipv4/tcp_*", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *path = files.gl_pathv[i];

		if (!sysfs_line(host, sizeof(host), "%s", path))
			continue;
		netns_enter(netns);
		if (sysfs_line(ours, sizeof(ours), "%s", path) &&
		    strcmp(ours, host) != 0)
			sysfs_write(host, "%s", path);
		netns_leave(netns);
	}
}

/* The stack must neither ask for routers nor take addresses from them. */
static int raise_link(const char *name, const struct stack_address *self,
		      int *ifindex)
{
	*ifindex = (int)if_nametoindex(name);
	sysfs_write("0", IPV6_CONF "/accept_ra", name);
	sysfs_write(self->ip.len == 4 ? "1" : "0", IPV6_CONF "/disable_ipv6",
		    name);
	return netdev_raise(*ifindex);
}

/* Moves @ifindex to a VLAN device on top of it, if there is an @id. */
static int add_tag(const char *name, u16 protocol, u16 id,
		   const struct stack_address *self, int *ifindex)
{
	int err = id ? vlan_add(*ifindex, name, protocol, id) : 0;

	return err || !id ? err : raise_link(name, self, ifindex);
}

/*
 * All goes to the gateway, or to the other end, so the addresses need share no subnet.
 * With no gateway nothing has made sure that ours is free, so it answers no ARP.
 */
static int add_addresses(int ifindex, const struct stack_address *self,
			 const struct stack_address *other)
{
	int err = netdev_add_address(ifindex, &self->ip);

	if (err || self->subnet.prefix)
		return err ?: route_add_default(ifindex, &self->subnet.gateway);
	sysfs_write("8", "/proc/sys/net/ipv4/conf/all/arp_ignore");
	return neighbour_add(ifindex, &other->ip, other->mac) ?:
		       route_add_default(ifindex, &other->ip);
}

static int configure(struct netns *netns, const struct stack_address *self,
		     const struct stack_address *other)
{
	int err, top;

	netns_enter(netns);
	err = raise_link(LINK_NAME, self, &netns->ifindex);
	top = netns->ifindex;
	if (!err)
		err = add_tag("svlan", ETH_P_8021AD, self->tags.svlan, self,
			      &top);
	if (!err)
		err = add_tag("vlan", ETH_P_8021Q, self->tags.vlan, self, &top);
	if (!err)
		err = add_addresses(top, self, other);
	netns_leave(netns);
	return err;
}

static int open_namespace(struct netns *netns)
{
	int err;

	netns->home = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	/* Checks first that we can return to our own namespace. */
	if (netns->home < 0 || setns(netns->home, CLONE_NEWNET) ||
	    unshare(CLONE_NEWNET))
		return -errno;
	netns->fd = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	err = netns->fd < 0 ? -errno : 0;
	netns_leave(netns);
	return err;
}

/* A port has one receive handler, which a macvlan needs, and a receiver has too. */
static int explain(const struct port *port, int err)
{
	struct netdev link;

	if (err == -EPERM)
		return deny("setting up addresses on %s needs root; use sudo, "
			    "or 'wirerate tcp HOST' with 'wirerate serve'",
			    port->name);
	if (err == -EBUSY && !netdev_get(port->ifindex, &link) && !link.master)
		return lock_refusal(port);
	if (err == -EBUSY)
		return refuse("%s belongs to a bridge, a bond or the like; "
			      "name that device instead",
			      port->name);
	return fail("cannot set up a macvlan on %s in a network namespace: %s",
		    port->name, strerror(-err));
}

int netns_create(const struct port *port, const struct stack_address *self,
		 const struct stack_address *other, struct netns **created)
{
	struct netns *netns = must(malloc(sizeof(*netns)));
	int err;

	*netns = (struct netns){ .fd = -1 };
	err = open_namespace(netns);
	if (!err)
		err = macvlan_add(port->ifindex, LINK_NAME, self->mac,
				  netns->fd);
	if (!err)
		err = configure(netns, self, other);
	if (err) {
		netns_destroy(netns);
		return explain(port, err);
	}
	copy_tcp_settings(netns);
	*created = netns;
	return 0;
}

void netns_destroy(struct netns *netns)
{
	if (!netns)
		return;
	/* The kernel would do this too, but only a little later. */
	if (netns->ifindex) {
		netns_enter(netns);
		netdev_delete(netns->ifindex);
		netns_leave(netns);
	}
	close(netns->fd);
	close(netns->home);
	free(netns);
}
