// SPDX-License-Identifier: GPL-2.0
#include "sys/lower.h"

static bool lies_on(const struct netdev *upper, const struct netdev *lower)
{
	return lower->ifindex == upper->parent ||
	       (lower->master && lower->master == upper->ifindex);
}

bool *links_under(const struct netdev *links, size_t n, int top)
{
	size_t *queue = must(calloc(n + 1, sizeof(*queue)));
	bool *under = must(calloc(n + 1, sizeof(*under)));
	const struct netdev *upper = &(struct netdev){ .parent = top };
	size_t head = 0, tail = 0;

	for (;; upper = &links[queue[head++]]) {
		for (size_t i = 0; i < n; i++) {
			if (!under[i] && lies_on(upper, &links[i])) {
				under[i] = true;
				queue[tail++] = i;
			}
		}
		if (head == tail)
			break;
	}
	free(queue);
	return under;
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
	under = links_under(links, n, top);
	for (size_t i = 0; i < n && layers->n < LAYERS_MAX; i++)
		if (under[i])
			add_layer(layers, &links[i], links, n);
	free(under);
	free(links);
}
