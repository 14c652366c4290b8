// SPDX-License-Identifier: GPL-2.0
/*
 * The guard looks for anything that depends on a port, in its own namespace and
 * in those that its links reach.
 */
#include <glob.h>
#include <sys/stat.h>

#include "base/format.h"
#include "sys/port.h"

/* The kernel stacks links no deeper. */
#define DEPTH_MAX 8
#define OWN_SPACE "/proc/thread-self/ns/net"

struct space {
	const char *path;
	ino_t inode;
	char name[96]; /* such as " in namespace blue"; empty for our own */
};

struct guard {
	const struct port *port;
	glob_t paths;
	struct space *spaces; /* our own is the first */
	size_t n;
	bool found; /* and the error message says what */
};

/* A namespace that the port's frames flood. */
struct visit {
	const struct space *space;
	const struct space *from; /* the one that they come from, or NULL */
	int fd, depth;
	struct exposure e;
};

static void add_space(struct guard *g, const char *path)
{
	int pid = (int)strtol(path + strlen("/proc/"), NULL, 10);
	struct space *space = &g->spaces[g->n];
	struct stat st;
	char name[32];

	if (stat(path, &st))
		return;
	for (size_t i = 0; i < g->n; i++)
		if (g->spaces[i].inode == st.st_ino)
			return;
	/* One that holds only wirerate is a test's own stack. */
	if (pid && !other_program(pid, name))
		return;
	*space = (struct space){ .path = path, .inode = st.st_ino };
	if (pid)
		snprintf(space->name, sizeof(space->name),
			 " in the namespace of %s (pid %d)", name, pid);
	else if (g->n)
		snprintf(space->name, sizeof(space->name), " in namespace %s",
			 strrchr(path, '/') + 1);
	g->n++;
}

static void list_spaces(struct guard *g)
{
	glob("{/run/netns/*,/proc/[0-9]*/ns/net}", GLOB_BRACE, NULL, &g->paths);
	g->spaces = must(calloc(g->paths.gl_pathc + 1, sizeof(*g->spaces)));
	add_space(g, OWN_SPACE);
	for (size_t i = 0; g->n && i < g->paths.gl_pathc; i++)
		add_space(g, g->paths.gl_pathv[i]);
}

static void explain(struct guard *g, const struct exposure *e,
		    const struct space *space)
{
	const struct netdev *victim = e->victim, *shared;
	int port = space == g->spaces ? g->port->ifindex : 0;
	const char *name = g->port->name;

	if (!victim || g->found)
		return;
	g->found = true;
	shared = victim->via;
	if (victim->ifindex == port)
		error_set("%s carries %s", name, e->load);
	else if (shared == victim)
		error_set("%s sends through %s%s, which carries %s", name,
			  victim->name, space->name, e->load);
	else if (shared->ifindex == port)
		error_set("%s lies under %s, which carries %s", name,
			  victim->name, e->load);
	else
		error_set("%s shares %s with %s%s, which carries %s", name,
			  shared->name, victim->name, space->name, e->load);
}

/* How the virtual function at @path is in use, or NULL. */
static const char *function_use(const char *path)
{
	glob_t links __cleanup(globfree) = {};
	char text[256] = "";

	if (readlink(TEXTF("%s/driver", path), text, sizeof(text) - 1) > 0 &&
	    strstr(text, "vfio"))
		return "bound to vfio";
	if (access(TEXTF("%s/net", path), F_OK))
		return NULL;
	/* sysfs hides the links of other namespaces, but not their folder. */
	if (glob(TEXTF("%s/net/*/flags", path), 0, NULL, &links))
		return "in another namespace";
	if (!sysfs_line(text, sizeof(text), "%s", links.gl_pathv[0]))
		return NULL;
	return strtoul(text, NULL, 16) & IFF_UP ? "up" : NULL;
}

static void check_functions(struct exposure *e, const struct netdev *link)
{
	for (unsigned int i = 0; !e->victim; i++) {
		const char *path = TEXTF("/sys/class/net/%s/device/virtfn%u",
					 link->name, i);
		const char *use;

		if (access(path, F_OK))
			return;
		use = function_use(path);
		if (use)
			exposure_note(e, link, "virtual function %u (%s)", i,
				      use);
	}
}

/*
 * The exposed bridge that @member is in, or NULL. Where the port is this member, what is
 * at its other end is the device under test.
 */
static const struct netdev *bridge_of(const struct exposure *e,
				      const struct netdev *member)
{
	const struct netdev *bridge = member ? exposed(e, member->master) :
					       NULL;

	return bridge && (!flooded(member) || flooded(bridge)) ? bridge : NULL;
}

/* Nothing shows what a virtual machine does with its tap, so any that is open counts. */
static void check_tap(struct exposure *e, const struct netdev *link)
{
	const struct netdev *lower = flooded(link) ? NULL :
						     exposed(e, link->parent);

	lower = lower ?: bridge_of(e, link);
	if (link->tap && link->carrier && lower)
		exposure_note(e, lower, "the tap %s, as of a virtual machine",
			      link->name);
}

static int check_container(struct visit *v, const struct space *space,
			   const struct netdev *inner)
{
	struct exposure e __cleanup(exposure_free) = {};
	const struct netdev *bridge =
		bridge_of(&v->e, netdevs_find(&v->e.links, inner->foreign));
	int err;

	if (!bridge)
		return 0;
	err = exposure_map(&e, inner->ifindex) ?: find_dependents(&e);
	if (e.victim)
		exposure_note(&v->e, bridge, "%s%s, with %s", e.victim->name,
			      space->name, e.load);
	return err;
}

/* Looks in @space, which we are in, for links that lean on those of @v. */
static int check_uppers(struct visit *v, const struct space *space)
{
	struct netdevs links __cleanup(netdevs_free) = {};
	int err = netdev_list(&links);
	/* Listing the links is what gives a namespace its id. */
	int nsid = netns_id(v->fd);

	for (size_t i = 0; i < links.n && !err && !v->e.victim; i++) {
		const struct netdev *link = &links.link[i];
		const struct netdev *lower = exposed(&v->e, link->foreign);

		if (!link->up || !link->foreign || link->nsid != nsid)
			continue;
		if (link->paired)
			err = check_container(v, space, link);
		else if (lower)
			exposure_note(&v->e, lower, "%s%s", link->name,
				      space->name);
	}
	return err;
}

static int check_space(struct guard *g, struct visit *v, int top);

/* Follows flooded links down into @space, known to @v as @nsid. */
static int check_lowers(struct guard *g, const struct visit *v,
			const struct space *space, int fd, int nsid)
{
	int err = 0;

	for_each_netdev(link, &v->e.links) {
		struct visit below = { .space = space,
				       .from = v->space,
				       .fd = fd,
				       .depth = v->depth + 1 };

		if (!err && !g->found && flooded(link) && link->foreign &&
		    !link->paired && link->nsid == nsid && v->depth < DEPTH_MAX)
			err = check_space(g, &below, link->foreign);
	}
	return err;
}

static int check_neighbour(struct guard *g, struct visit *v,
			   const struct space *space)
{
	int fd __cleanup(closep) = open(space->path, O_RDONLY | O_CLOEXEC);
	int nsid = netns_id(fd), err;

	if (fd < 0 || setns(fd, CLONE_NEWNET))
		return 0;
	err = check_uppers(v, space) ?: check_lowers(g, v, space, fd, nsid);
	netns_move(v->fd);
	return err;
}

static int check_space(struct guard *g, struct visit *v, int top)
{
	struct exposure *e = &v->e;
	int err = exposure_map(e, top) ?: find_dependents(e);
	/* Without privilege there would be no way back from another namespace. */
	bool roam = !setns(v->fd, CLONE_NEWNET);

	for_each_netdev(link, &e->links) {
		check_tap(e, link);
		/* sysfs shows only the links of the namespace that we started in. */
		if (!v->from && flooded(link))
			check_functions(e, link);
	}
	for (size_t i = 0; roam && i < g->n; i++) {
		const struct space *space = &g->spaces[i];

		if (!err && !e->victim && !g->found && space != v->space &&
		    space != v->from)
			err = check_neighbour(g, v, space);
	}
	explain(g, e, v->space);
	exposure_free(e);
	return err;
}

int port_guard(const struct port *port)
{
	struct guard g = { .port = port };
	struct visit home = {};
	int err;

	list_spaces(&g);
	home.space = g.spaces;
	home.fd = open(OWN_SPACE, O_RDONLY | O_CLOEXEC);
	err = check_space(&g, &home, port->ifindex);
	closep(&home.fd);
	globfree(&g.paths);
	free(g.spaces);
	if (g.found)
		return refuse(
			"%s; a test there could flood that network or cut "
			"this host off. Choose another port, or add --force",
			error_message());
	if (err)
		return refuse("cannot tell whether anything depends on %s: %s; "
			      "try again, or add --force",
			      port->name, strerror(-err));
	return 0;
}
