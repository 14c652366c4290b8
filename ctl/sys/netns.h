/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A network stack of our own on a port: an unnamed namespace that holds a
 * macvlan. Its frames pass through the port's qdisc, queues and offloads, the
 * host's addresses and routes never see it, and it dies with the process.
 */
#ifndef WR_NETNS_H
#define WR_NETNS_H

#include "sys/port.h"
#include "sys/subnet.h"

struct stack_address {
	u8 mac[6];
	struct ip ip;
	struct tags tags;
	struct subnet
		subnet; /* with no gateway if the other end is a neighbour */
};

struct netns {
	int fd, home;
	int ifindex; /* of the macvlan, inside */
};

/* The stack is @self. It reaches @other through its gateway, or else knows its MAC. */
int netns_create(const struct port *port, const struct stack_address *self,
		 const struct stack_address *other, struct netns **netns);
/* These accept NULL. Entering and leaving move only the calling thread. */
void netns_destroy(struct netns *netns);
void netns_enter(const struct netns *netns);
void netns_leave(const struct netns *netns);
/* Exits on failure: going on would send or change things in the wrong namespace. */
void netns_move(int fd);

#endif
