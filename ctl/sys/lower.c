// SPDX-License-Identifier: GPL-2.0
#include "sys/lower.h"

static bool lies_on(const struct netdev *upper, const struct netdev *lower)
{
	return lower->ifindex == upper->parent ||
	       (lower->master && lower->master == upper->ifindex);
}

/* Sets the flag of each of @links that lies under @upper, at any depth. */
static void mark_under(const struct netdev *upper, const struct netdev *links,
		       size_t n, bool *under)
{
	for (size_t i = 0; i < n; i++) {
		if (!under[i] && lies_on(upper, &links[i])) {
			under[i] = true;
			mark_under(&links[i], links, n, under);
		}
	}
}

static void add_layer(struct layers *layers, const struct netdev *link,
		      const struct netdev *links, size_t n)
{
	struct layer *layer = &layers->link[layers->n++];

	*layer = (struct layer){ link->ifindex, true, link->stats.tx_frames };
	for (size_t i = 0; i < n; i++)
		layer->bottom &= &links[i] == link || !lies_on(link, &links[i]);
}

void layers_find(int top, struct layers *layers)
{
	struct netdev link, *links;
	bool *under;
	size_t n;

	layers->n = 0;
	if (netdev_get(top, &link))
		return;
	/* Listing every link is slow on a host with thousands. */
	if (!link.stacked || netdev_list(&links, &n)) {
		add_layer(layers, &link, NULL, 0);
		return;
	}
	under = must(calloc(n + 1, sizeof(*under)));
	mark_under(&(struct netdev){ .parent = top }, links, n, under);
	for (size_t i = 0; i < n && layers->n < LAYERS_MAX; i++)
		if (under[i])
			add_layer(layers, &links[i], links, n);
	free(under);
	free(links);
}
