// SPDX-License-Identifier: GPL-2.0
#include "sys/load.h"
#include "sys/route.h"

/* Routes are measured in the blocks of this prefix length that they cover. */
#define BLOCK_BITS 16
#define PREFIXES_MAX 256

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

/* The blocks of global unicast: below 224.0.0.0, and 2000::/3. */
static const struct {
	unsigned int first, end;
} unicast[] = { { 0, 0xe000 }, { 0x2000, 0x4000 } };

struct candidate {
	u32 inode;
	const struct netdev *link;
	bool ours; /* a wirerate process holds it */
	char holder[32]; /* another program that does, or empty */
};

struct search {
	struct exposure *e;
	struct prefix route; /* the one being read */
	bool covered[2][1 << BLOCK_BITS];
	unsigned int blocks[2];
	/* The first routes over exposed links, and the count of all. */
	struct prefix prefixes[PREFIXES_MAX];
	size_t routes;
	const struct netdev *egress; /* of the socket being read, if exposed */
	struct candidate *connections;
	size_t n;
};

static void on_route(int ifindex, void *arg)
{
	struct search *s = arg;
	const struct netdev *link = exposed(s->e, ifindex);
	const struct prefix *p = &s->route;
	unsigned int first = p->ip.bytes[0] << 8 | p->ip.bytes[1], end;
	bool v6 = p->ip.len == 16;

	if (!link)
		return;
	if (s->routes++ < PREFIXES_MAX)
		s->prefixes[s->routes - 1] = *p;
	if (p->bits > BLOCK_BITS || s->e->victim)
		return;
	end = MIN(first + (1U << (BLOCK_BITS - p->bits)), unicast[v6].end);
	for (unsigned int i = MAX(first, unicast[v6].first); i < end; i++) {
		s->blocks[v6] += !s->covered[v6][i];
		s->covered[v6][i] = true;
	}
	if (s->blocks[v6] >= (unicast[v6].end - unicast[v6].first) / 4)
		exposure_note(s->e, link, "%s default route",
			      p->bits ? "routes that amount to a" : "the");
}

static bool contains(const struct prefix *p, const struct ip *ip)
{
	unsigned int whole = p->bits / 8, rest = p->bits % 8;

	return p->ip.len == ip->len && !memcmp(p->ip.bytes, ip->bytes, whole) &&
	       (!rest ||
		!((p->ip.bytes[whole] ^ ip->bytes[whole]) >> (8 - rest)));
}

/* Spares most sockets of a busy host a lookup in the kernel. */
static bool may_be_routed(const struct search *s, const struct ip *to)
{
	for (size_t i = 0; i < MIN(s->routes, PREFIXES_MAX); i++)
		if (contains(&s->prefixes[i], to))
			return true;
	return s->routes > PREFIXES_MAX;
}

static void on_egress(int ifindex, void *arg)
{
	struct search *s = arg;

	s->egress = s->egress ?: exposed(s->e, ifindex);
}

static void collect(const struct diag_socket *sk, void *arg)
{
	struct ip to = address_ip(&sk->remote), from = address_ip(&sk->local);
	struct search *s = arg;

	/* With no inode it has been closed, or has yet to be accepted. */
	if (!sk->inode || !memcmp(&to, &from, sizeof(to)) ||
	    !(exposed(s->e, sk->device) || may_be_routed(s, &to)))
		return;
	s->egress = NULL;
	/* A transparent proxy's source is not one that a lookup accepts. */
	if (route_links_to(&to, &from, sk->device, sk->mark, on_egress, s))
		route_links_to(&to, NULL, sk->device, sk->mark, on_egress, s);
	if (s->egress)
		*vector_add(s->connections, s->n) =
			(struct candidate){ .inode = sk->inode,
					    .link = s->egress };
}

static int by_inode(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return COMPARE(x->inode, y->inode);
}

static struct candidate *find_connection(const struct search *s, u32 inode)
{
	struct candidate key = { .inode = inode };

	return bsearch(&key, s->connections, s->n, sizeof(key), by_inode);
}

bool other_program(int pid, char name[32])
{
	return pid != getpid() && sysfs_line(name, 32, "/proc/%d/comm", pid) &&
	       strcmp(name, "wirerate") != 0;
}

static void note_holder(u32 inode, int pid, void *search)
{
	struct candidate *c = find_connection(search, inode);
	char name[32];

	if (c && other_program(pid, name))
		memcpy(c->holder, name, sizeof(name));
	else if (c)
		c->ours = true;
}

static void judge(const struct diag_socket *sk, void *arg)
{
	struct search *s = arg;
	const struct candidate *c = find_connection(s, sk->inode);

	if (c && (*c->holder || !c->ours))
		exposure_note(s->e, c->link, "%s%s %s connection with %s",
			      c->holder, *c->holder ? "'s" : "a",
			      sk->udp ? "UDP" : "TCP",
			      address_text(&sk->remote).s);
}

int find_dependents(struct exposure *e)
{
	struct search *s = must(calloc(1, sizeof(*s)));
	int err;

	s->e = e;
	err = route_links(&s->route, on_route, s);
	if (!err && !e->victim)
		err = diag_connections(collect, s);
	if (!err && s->n) {
		qsort(s->connections, s->n, sizeof(*s->connections), by_inode);
		socket_holders(note_holder, s);
		/* One with no holder is the kernel's only if it is still open. */
		err = diag_connections(judge, s);
	}
	free(s->connections);
	free(s);
	return err;
}
