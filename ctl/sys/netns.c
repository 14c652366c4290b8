// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "sys/netns.h"
#include "sys/sysfs.h"

#define OWN_NETNS "/proc/thread-self/ns/net"
#define LINK_NAME "wirerate"
#define IPV6_CONF "/proc/sys/net/ipv6/conf/" LINK_NAME

/* Going on in the wrong namespace would send or change things in the host's. */
static void move_to(int fd)
{
	if (setns(fd, CLONE_NEWNET)) {
		perror("wirerate: cannot change network namespace");
		_Exit(1);
	}
}

void netns_enter(const struct netns *netns)
{
	if (netns)
		move_to(netns->fd);
}

void netns_leave(const struct netns *netns)
{
	if (netns)
		move_to(netns->home);
}

/*
 * A new namespace starts from the kernel's defaults, but it is the host's
 * tuning that the user wants measured. Inside, only settings that belong to
 * the namespace can be written.
 */
static void copy_tcp_settings(const struct netns *netns)
{
	char host[256], ours[256];
	glob_t files;

	if (glob("/proc/sys/net/ipv4/tcp_*", 0, NULL, &files))
		return;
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
	globfree(&files);
}

static int configure(struct netns *netns, const struct station *self,
		     const struct station *other)
{
	int err;

	netns_enter(netns);
	netns->ifindex = (int)if_nametoindex(LINK_NAME);
	/* The stack must neither ask for routers nor take addresses from them. */
	sysfs_write("0", IPV6_CONF "/accept_ra");
	sysfs_write(self->ip.len == 4 ? "1" : "0", IPV6_CONF "/disable_ipv6");
	err = netdev_raise(netns->ifindex, &self->ip);
	if (!err)
		err = neighbour_add(netns->ifindex, &other->ip, other->mac);
	netns_leave(netns);
	return err;
}

static int open_namespace(struct netns *netns)
{
	int err;

	netns->home = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	/* First make sure of the way back. */
	if (netns->home < 0 || setns(netns->home, CLONE_NEWNET) ||
	    unshare(CLONE_NEWNET))
		return -errno;
	netns->fd = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	err = netns->fd < 0 ? -errno : 0;
	netns_leave(netns);
	return err;
}

static int explain(const struct port *port, int err)
{
	if (err == -EPERM)
		return fail("setting up addresses on %s needs root; use sudo, "
			    "or 'wirerate tcp HOST' with 'wirerate serve'",
			    port->name);
	if (err == -EBUSY)
		return refuse("%s belongs to a bridge, a bond or the like; "
			      "name that device instead",
			      port->name);
	return fail("cannot set up a macvlan on %s in a network namespace: %s",
		    port->name, strerror(-err));
}

int netns_create(const struct port *port, const struct station *self,
		 const struct station *other, struct netns **created)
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
