// SPDX-License-Identifier: GPL-2.0
#include "sys/route.h"

struct graph {
	const struct exposure *e;
	struct edge {
		struct netdev *upper, *lower;
	} *edges;
	size_t n;
};

static int by_ifindex(const void *a, const void *b)
{
	return ((const struct netdev *)a)->ifindex -
	       ((const struct netdev *)b)->ifindex;
}

static struct netdev *find_link(const struct exposure *e, int ifindex)
{
	struct netdev key = { .ifindex = ifindex };

	return bsearch(&key, e->links.link, e->links.n, sizeof(key),
		       by_ifindex);
}

static void add_edge(int upper, int lower, void *arg)
{
	struct graph *g = arg;
	struct edge edge = { find_link(g->e, upper), find_link(g->e, lower) };

	if (edge.upper && edge.lower)
		*vector_add(g->edges, g->n) = edge;
}

static void spread(const struct graph *g, bool down)
{
	for (bool grew = true; grew;) {
		grew = false;
		for (size_t i = 0; i < g->n; i++) {
			const struct edge *edge = &g->edges[i];
			struct netdev *from = down ? edge->upper : edge->lower;
			struct netdev *to = down ? edge->lower : edge->upper;

			if (!from->via || to->via)
				continue;
			to->via = down ? to : from->via;
			grew = true;
		}
	}
}

int exposure_map(struct exposure *e, int top)
{
	struct graph g = { .e = e };
	int err;

	*e = (struct exposure){};
	err = netdev_list(&e->links);
	if (err)
		return err;
	qsort(e->links.link, e->links.n, sizeof(struct netdev), by_ifindex);
	for_each_netdev(link, &e->links) {
		add_edge(link->ifindex, link->parent, &g);
		add_edge(link->master, link->ifindex, &g);
		if (link->ifindex == top)
			link->via = link;
	}
	err = tunnel_underlays(add_edge, &g);
	spread(&g, true);
	spread(&g, false);
	free(g.edges);
	return err;
}

const struct netdev *exposed(const struct exposure *e, int ifindex)
{
	const struct netdev *link = find_link(e, ifindex);

	return link && link->via ? link : NULL;
}

void exposure_note(struct exposure *e, const struct netdev *link,
		   const char *fmt, ...)
{
	va_list ap;

	if (e->victim)
		return;
	e->victim = link;
	va_start(ap, fmt);
	vsnprintf(e->load, sizeof(e->load), fmt, ap);
	va_end(ap);
}
