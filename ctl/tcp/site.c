// SPDX-License-Identifier: GPL-2.0
#include "host/undo.h"
#include "tcp/site.h"

static void keep_first(int ifindex, void *first)
{
	if (!*(int *)first)
		*(int *)first = ifindex;
}

int site_route(const struct ip *to, const struct ip *from)
{
	int ifindex = 0;

	route_links_to(to, from, keep_first, &ifindex);
	return ifindex;
}

void site_follow(struct site *site, int fd)
{
	struct ip from, to;

	site->local = address_of(fd, false);
	site->remote = address_of(fd, true);
	from = address_ip(&site->local);
	to = address_ip(&site->remote);
	if (to.len == 16 && site->remote.v6.sin6_scope_id)
		site->port.ifindex = (int)site->remote.v6.sin6_scope_id;
	else
		site->port.ifindex = site_route(&to, &from);
	if (site->port.ifindex && port_refresh(&site->port))
		site->port.ifindex = 0;
}

int site_settle(struct site *site, const struct station stations[2],
		bool private)
{
	const struct station *other = &stations[!site->side];
	const struct station *self = &stations[site->side];

	site->local = address_from(&self->ip, 0);
	site->remote = address_from(&other->ip, 0);
	site->bound = !private;
	return private ? netns_create(&site->port, self, other, &site->netns) :
			 0;
}

int site_take_irqs(struct site *site, const struct list *cpus)
{
	const struct port *port = &site->port;
	int err;

	if (cpus->n && !port->ifindex)
		return refuse("--irq-cpus: this path uses no network port");
	err = cpus->n ? undo_steer_irqs(port, cpus) : 0;
	if (err || !port->ifindex)
		return err;
	site->nr_irqs = port_irqs(port, site->irqs, SITE_IRQS_MAX);
	for (unsigned int i = 0; i < site->nr_irqs; i++) {
		int cpu = irq_cpu(site->irqs[i]);

		if (cpu >= 0)
			CPU_SET(cpu, &site->irq_cpus);
	}
	return 0;
}

void site_close(struct site *site)
{
	undo_own();
	netns_destroy(site->netns);
	memset(site, 0, sizeof(*site));
}
