/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A network stack of our own on a port: an unnamed namespace that holds a
 * macvlan. Its frames pass through the port's qdisc, queues and offloads, the
 * host's addresses and routes never see it, and it dies with the process.
 */
#ifndef WR_NETNS_H
#define WR_NETNS_H

#include "sys/port.h"
#include "sys/route.h"

struct station {
	u8 mac[6];
	struct ip ip;
};

struct netns {
	int fd, home;
	int ifindex; /* of the macvlan, inside */
};

/* The stack is @self, and @other is the one neighbour that it knows. */
int netns_create(const struct port *port, const struct station *self,
		 const struct station *other, struct netns **netns);
/* These accept NULL. Entering and leaving move only the calling thread. */
void netns_destroy(struct netns *netns);
void netns_enter(const struct netns *netns);
void netns_leave(const struct netns *netns);

#endif
