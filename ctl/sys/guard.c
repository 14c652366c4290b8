// SPDX-License-Identifier: GPL-2.0
/*
 * Frames sent on a link also cross every link under it. So a port is guarded
 * when it and a link that the host depends on have any such link in common.
 */
#include <arpa/inet.h>
#include <unistd.h>

#include "sys/port.h"
#include "sys/sysfs.h"
#include "sys/lower.h"

#define ANCESTORS_MAX 64

struct guard {
	struct netdev *links;
	size_t n;
	bool *flooded; /* for each link: the port's frames cross it */
	const char *cargo; /* what the links now being checked carry */
	/* The first link in danger, what it carries, and where the two meet. */
	const struct netdev *victim, *shared;
	const char *reason;
};

static void check_link(int ifindex, void *arg)
{
	const struct netdev *victim = NULL, *shared = NULL;
	struct guard *g = arg;
	bool *under;

	if (g->victim)
		return;
	under = links_under(g->links, g->n, ifindex);
	for (size_t i = 0; i < g->n; i++) {
		if (g->links[i].ifindex == ifindex)
			victim = &g->links[i];
		if (under[i] && g->flooded[i] &&
		    (!shared || g->links[i].ifindex == ifindex))
			shared = &g->links[i];
	}
	free(under);
	if (shared) {
		g->victim = victim;
		g->shared = shared;
		g->reason = g->cargo;
	}
}

/* Returns the link that a zone names, as in fe80::1%eth0, or 0. */
static int read_address(char *text, struct ip *ip)
{
	char *zone = text;

	strsep(&zone, "%");
	if (!strncasecmp(text, "::ffff:", 7) && strchr(text, '.'))
		text += 7;
	*ip = (struct ip){};
	if (inet_pton(AF_INET, text, ip->bytes) == 1)
		ip->len = 4;
	else if (inet_pton(AF_INET6, text, ip->bytes) == 1)
		ip->len = 16;
	if (!zone)
		return 0;
	return (int)(if_nametoindex(zone) ?: strtoul(zone, NULL, 10));
}

/*
 * SSH_CONNECTION is "client port server port". SSH_CLIENT lacks the server,
 * which matters only where rules route by source.
 */
static void check_variable(struct guard *g, const char *variable)
{
	char client[64], server[64] = "";
	struct ip to, from;
	int zone;

	if (sscanf(variable, "SSH_CONNECTION=%63s %*s %63s", client, server) <
		    1 &&
	    sscanf(variable, "SSH_CLIENT=%63s", client) < 1)
		return;
	zone = read_address(client, &to);
	read_address(server, &from);
	if (zone)
		check_link(zone, g);
	else if (to.len && (from.len != to.len ||
			    route_links_to(&to, &from, 0, check_link, g)))
		route_links_to(&to, NULL, 0, check_link, g);
}

static void check_process(struct guard *g, int pid)
{
	char *variable = NULL;
	size_t size = 0;
	char path[32];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/environ", pid);
	file = fopen(path, "re");
	if (!file)
		return;
	while (getdelim(&variable, &size, '\0', file) > 0)
		check_variable(g, variable);
	free(variable);
	fclose(file);
}

static int parent_process(int pid)
{
	char line[2048], *name_end;

	if (!sysfs_line(line, sizeof(line), "/proc/%d/stat", pid))
		return 0;
	/* "pid (name) state parent", where the name may hold anything. */
	name_end = strrchr(line, ')');
	if (!name_end || strlen(name_end) < 4)
		return 0;
	return (int)strtol(name_end + 4, NULL, 10);
}

/* sudo and su clean the environment, but the shell above them keeps its own. */
static void check_ssh(struct guard *g)
{
	int pid = getppid();

	g->cargo = "your ssh connection";
	for (char **variable = environ; variable && *variable; variable++)
		check_variable(g, *variable);
	for (int i = 0; i < ANCESTORS_MAX && pid > 0; i++) {
		check_process(g, pid);
		pid = parent_process(pid);
	}
}

static int explain(const struct guard *g, const struct port *port)
{
	if (g->victim->ifindex == port->ifindex)
		error_set("%s carries %s", port->name, g->reason);
	else if (g->shared == g->victim)
		error_set("%s sends through %s, which carries %s", port->name,
			  g->victim->name, g->reason);
	else if (g->shared->ifindex == port->ifindex)
		error_set("%s lies under %s, which carries %s", port->name,
			  g->victim->name, g->reason);
	else
		error_set("%s shares %s with %s, which carries %s", port->name,
			  g->shared->name, g->victim->name, g->reason);
	return refuse("%s; a test there could flood that network or cut this "
		      "host off. Choose another port, or add --force",
		      error_message());
}

int port_guard(const struct port *port)
{
	struct guard g = {};
	int err = netdev_list(&g.links, &g.n);

	if (!err) {
		g.flooded = links_under(g.links, g.n, port->ifindex);
		g.cargo = "the default route";
		err = route_default_links(check_link, &g);
		check_ssh(&g);
	}
	if (g.victim)
		err = explain(&g, port);
	else if (err)
		err = refuse(
			"cannot tell whether %s carries the default route: "
			"%s; try again, or add --force",
			port->name, strerror(-err));
	free(g.flooded);
	free(g.links);
	return err;
}
