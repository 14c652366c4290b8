/* SPDX-License-Identifier: GPL-2.0 */
/* Where one end's sockets and threads live. It lasts for many tests. */
#ifndef WR_TCP_SITE_H
#define WR_TCP_SITE_H

#include "host/netns.h"
#include "peer/address.h"
#include "tcp/test.h"

#define SITE_IRQS_MAX 2048

/* All zeros is a site that holds nothing. */
struct site {
	enum side side;
	/* It serves a stranger, who learns no names and gets no more CPUs. */
	bool public;
	unsigned int slot; /* spreads a server's clients over its CPUs */

	union address local, remote;
	struct port port; /* its index is 0 when unknown */
	bool bound; /* sockets are tied to @port */
	struct netns *netns; /* NULL for the host's own stack */

	unsigned int nr_irqs;
	int irqs[SITE_IRQS_MAX];
	cpu_set_t irq_cpus;
};

/* Takes the addresses and the port that a control connection uses. */
void site_follow(struct site *site, int fd);
/* The link through which the host's stack reaches @to, or 0. */
int site_route(const struct ip *to, const struct ip *from);
/*
 * Settles on @site->port, between two stations: with @private in a namespace
 * that is given their addresses, and otherwise in the host's, which has them.
 */
int site_settle(struct site *site, const struct station stations[2],
		bool private);
/* Finds the port's interrupts, after moving them to @cpus if there are any. */
int site_take_irqs(struct site *site, const struct list *cpus);
void site_close(struct site *site);

/* Returns a non-blocking socket with the test's options, or an error. */
int site_socket(const struct site *site, const struct tcp_test *test);
/* The same, for a thread that has entered the site's namespace. */
int site_socket_inside(const struct site *site, const struct tcp_test *test);
int socket_tune(int fd, const struct tcp_test *test);
/* Sets sndbuf and rcvbuf { asked, granted and kernel bytes } and congestion. */
void socket_describe(json_object *o, int fd, const struct tcp_test *test);

/* Gives a CPU for each thread, shunning those in @taken if it is free to. */
int site_place(const struct site *site, const struct tcp_test *test,
	       const struct list *taken, struct list *cpus);

#endif
