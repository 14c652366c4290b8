// SPDX-License-Identifier: GPL-2.0
#include "sys/exposure.h"
#include "sys/tunnel.h"

struct graph {
	const struct exposure *e;
	struct edge {
		size_t upper, lower;
	} *edges;
	size_t n;
};

static int by_ifindex(const void *a, const void *b)
{
	return ((const struct netdev *)a)->ifindex -
	       ((const struct netdev *)b)->ifindex;
}

static const struct netdev *find_link(const struct exposure *e, int ifindex)
{
	struct netdev key = { .ifindex = ifindex };

	return bsearch(&key, e->links, e->n, sizeof(key), by_ifindex);
}

static void add_edge(int upper, int lower, void *arg)
{
	struct graph *g = arg;
	const struct netdev *a = find_link(g->e, upper);
	const struct netdev *b = find_link(g->e, lower);

	if (!a || !b)
		return;
	g->edges = must(reallocarray(g->edges, g->n + 1, sizeof(*g->edges)));
	g->edges[g->n++] = (struct edge){ a - g->e->links, b - g->e->links };
}

static void spread(struct exposure *e, const struct graph *g, bool down)
{
	for (bool grew = true; grew;) {
		grew = false;
		for (size_t i = 0; i < g->n; i++) {
			const struct edge *edge = &g->edges[i];
			size_t from = down ? edge->upper : edge->lower;
			size_t to = down ? edge->lower : edge->upper;

			if (!e->via[from] || e->via[to])
				continue;
			e->via[to] = down ? &e->links[to] : e->via[from];
			grew = true;
		}
	}
}

int exposure_map(struct exposure *e, int top)
{
	struct graph g = { .e = e };
	const struct netdev *link;
	int err;

	*e = (struct exposure){};
	err = netdev_list(&e->links, &e->n);
	if (err)
		return err;
	qsort(e->links, e->n, sizeof(*e->links), by_ifindex);
	e->via = must(calloc(e->n + 1, sizeof(const struct netdev *)));
	for (link = e->links; link < e->links + e->n; link++) {
		add_edge(link->ifindex, link->parent, &g);
		add_edge(link->master, link->ifindex, &g);
		if (link->ifindex == top)
			e->via[link - e->links] = link;
	}
	err = tunnel_underlays(add_edge, &g);
	spread(e, &g, true);
	spread(e, &g, false);
	free(g.edges);
	return err;
}

void exposure_free(struct exposure *e)
{
	free(e->links);
	free(e->via);
}

const struct netdev *exposed(const struct exposure *e, int ifindex)
{
	const struct netdev *link = find_link(e, ifindex);

	return link && e->via[link - e->links] ? link : NULL;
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
