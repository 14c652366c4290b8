/* SPDX-License-Identifier: GPL-2.0 */
/* Where one end's sockets and threads live. It lasts for many tests. */
#ifndef WR_TCP_STACK_H
#define WR_TCP_STACK_H

#include "sys/netns.h"
#include "sys/address.h"
#include "tcp/tcp.h"

/* All zeros is a stack that holds nothing. */
struct stack {
	enum side side;
	/* It serves a stranger, who learns no names and gets no more CPUs. */
	bool public;
	unsigned int slot; /* spreads a server's clients over its CPUs */

	union address local, remote;
	struct port port; /* its index is 0 when unknown */
	int device; /* the link or VRF that sockets are tied to, or 0 */
	struct netns *netns; /* NULL for the host's own stack */
	bool bound; /* connections come from @local, whatever the route prefers */
	bool routed; /* the namespace has a gateway */
	unsigned int nr_tags; /* that the namespace adds */

	unsigned int nr_irqs;
	int irqs[IRQS_MAX];
	cpu_set_t irq_cpus;
};

/* Takes the addresses and the port that a control connection uses. */
void stack_follow(struct stack *stack, int fd);
/* That connection's two ends, as text that is the same at both unless NAT parts them. */
void stack_ends(const struct stack *stack, char **text);
/* The link through which the stack's sockets reach @to, or 0. */
int stack_route(const struct stack *stack, const struct ip *to,
		const struct ip *from);
/* Finds the address @wanted on the stack's port, or for NULL its first of @len bytes. */
bool stack_own_address(const struct stack *stack, const char *wanted,
		       unsigned int len, struct ip *ip);
/*
 * Settles on @stack->port, between two addresses: with @private in a namespace
 * that is given their addresses, and otherwise in the host's, which has them.
 */
int stack_settle(struct stack *stack, const struct stack_address addresses[2],
		 bool private);
/* Finds the port's interrupts, after moving them to @cpus if there are any. */
int stack_take_irqs(struct stack *stack, const struct list *cpus);
void stack_close(struct stack *stack);

/* Returns a non-blocking socket with the test's options, a UDP one for NULL, or an error. */
int stack_socket(const struct stack *stack, const struct tcp_test *test);
/* The same, for a thread that has entered the stack's namespace. */
int stack_socket_inside(const struct stack *stack, const struct tcp_test *test);
/* UDP at @port, which may be 0, that hears only the other end's host. */
int stack_channel(const struct stack *stack, unsigned int port,
		  struct channel *channel);
/* Gives the test's options to a socket that was made without them. */
int socket_adopt(int fd, const struct tcp_test *test);
void socket_set_class(int fd, u64 dscp);
/* Sets those of them that may change from one measurement to the next. */
int socket_tune(int fd, const struct tcp_test *test);
/* Sets the buffers and the congestion control, as the kernel took them. */
void socket_describe(struct tcp_side *o, int fd, const struct tcp_test *test);

/* Gives a CPU for each thread, shunning those in @taken if it is free to. */
int stack_place(const struct stack *stack, const struct tcp_test *test,
		const struct list *taken, struct list *cpus);

#endif
