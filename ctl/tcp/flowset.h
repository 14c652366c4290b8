/* SPDX-License-Identifier: GPL-2.0 */
/* One end of a TCP test. */
#ifndef WR_TCP_FLOWSET_H
#define WR_TCP_FLOWSET_H

#include <sys/epoll.h>

#include "sys/load.h"
#include "tcp/tcp.h"

/* stack.c: where one end's sockets and threads live. It lasts for many tests. */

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

/*
 * flowset.c: one end of a test: its connections, the threads that drive them, and the
 * meter that watches them. Both ends go through the same steps:
 *
 *   new, then listen and accept or connect,
 *   then for each measurement on those connections
 *     prepare, go, interval..., finish, drain, halt,
 *   free
 *
 * Each end times its own window from "go", so no delay on the control path can
 * stretch it. Receivers go on after the window, until "halt".
 */

/* Connections made before any is accepted; it fits the smallest backlog. */
#define CONNECT_BATCH 64

struct flowset;

int flowset_new(const struct stack *stack, const struct tcp_test *test,
		struct flowset **set);
/* Resets the connections, so that no queued data outlives the test. */
void flowset_free(struct flowset *set);

/* Returns the port, or an error. */
int flowset_listen(struct flowset *set);
/* In place of that, takes those that a listener hands over. It makes their key. */
int flowset_listen_keyed(struct flowset *set, int channel);
int flowset_accept(struct flowset *set, u64 count);
/* Makes the next @count connections; @numbered, as flowset_accept() expects. */
int flowset_connect(struct flowset *set, unsigned int port, u64 count,
		    bool numbered);

/*
 * Starts threads on @cpus, which wait. @test may differ from the first in
 * sizes, times and buffers.
 */
int flowset_prepare(struct flowset *set, const struct tcp_test *test,
		    const struct list *cpus);
void flowset_go(struct flowset *set);
/* Fails if a connection has. */
int flowset_check(struct flowset *set);
/* Adds its connections to @activity. Accepts NULL. */
void flowset_activity(const struct flowset *set, struct activity *activity);
/* The figures since the last call; with @detail, for each flow too. */
void flowset_interval(struct flowset *set, bool detail,
		      struct tcp_side *figures);
/* Closes the window now, if it is still open. */
void flowset_finish(struct flowset *set);
/* Waits until nothing is in flight, so that the connections can be reused. */
int flowset_drain(struct flowset *set);
/* Ends the threads, and gives the window's figures. */
void flowset_halt(struct flowset *set, struct tcp_side *figures);

/* worker.c: the inside of a set of flows, shared by its parts. */

/* For what one thread writes and others read. */
#define peek(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define poke(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)

#define RECEIVE_BUFFER (256 << 10)

struct flow_counts {
	u64 sent, received, transactions;
};

/* While threads run, only a flow's worker writes to it. */
struct flow {
	int fd; /* -1 between the connections of crr */
	u32 watched; /* the events that epoll has; 0 if it lacks the socket */
	u64 pending; /* messages to send, counting one that is begun */
	u64 unanswered; /* requests in flight, or about to be */
	u32 sent_part, received_part; /* bytes into the current message */
	u64 *asked_ns; /* a ring: when each request in flight was made */
	u32 oldest;
	u32 unread; /* crr: the quick connections since the last sample */
	u64 closed_ns; /* and when its last one was closed */
	bool owes_key; /* a new connection of crr has yet to send it */
	struct flow *next_idle;
	struct flow_counts counts;
} __cacheline;

struct worker {
	struct flowset *set;
	pthread_t thread;
	/* As the window opened, and as it ended: a wait is booked once it is over. */
	struct thread_time opened, ended;
	pid_t tid; /* under the set's lock; 0 until it has run */
	unsigned int index;
	int epoll; /* -1 when its one flow blocks instead */
	bool backlog; /* crr's far end: connections may be waiting */
	void *buffer;
	struct flow *idle; /* crr's far end: flows with no connection */
	u64 zerocopy_sends, zerocopy_copies;
	struct wr_hist latency;
} __cacheline;

/* What one side does in one pattern. Functions return 0 or an error. */
struct role {
	int (*start)(struct worker *w, struct flow *f);
	/* Acts on epoll's @events. @f is NULL when they are the listener's. */
	int (*step)(struct worker *w, struct flow *f, u32 events);
	/* It never has to send and receive at once, given one message a time. */
	bool takes_turns;
};

enum phase {
	PHASE_READY,
	PHASE_WARMUP,
	PHASE_WINDOW,
	PHASE_OVER, /* no new work is begun */
};

struct flowset {
	const struct stack *stack;
	struct tcp_test test;
	const struct role *role;
	struct flow *flows;
	u64 nr_connected;
	int listener; /* with a @key, the channel on which connections are handed over */
	struct data_key key; /* each new connection starts with it */
	union address target;

	/* From flowset_prepare() to flowset_halt(). */
	struct list cpus;
	struct worker *workers;
	unsigned int nr_started;
	u64 *rings;
	void *payload; /* of one message, mapping @payload_fd */
	size_t payload_size;
	int payload_fd;
	struct meter *meter;

	pthread_mutex_t lock; /* covers what follows, and the meter */
	pthread_cond_t changed;
	int phase;
	bool cut_short, halting;
	struct error failure;
	int done_fd; /* readable once the window has closed, in time or by a failure */
};

static inline bool flowset_reconnects(const struct flowset *set)
{
	return set->test.pattern == PATTERN_CRR;
}

/* Sets @flag, one of those under the lock, and wakes the threads that wait for it. */
static inline void flowset_signal(struct flowset *set, bool *flag)
{
	pthread_mutex_lock(&set->lock);
	poke(*flag, true);
	pthread_cond_broadcast(&set->changed);
	pthread_mutex_unlock(&set->lock);
}

/* pattern.c */
const struct role *role_of(const struct tcp_test *test, enum side side);

/* connect.c. Both return a socket; the first -1 if none is waiting. */
int flowset_take_connection(const struct flowset *set);
int flowset_dial(const struct flowset *set, int fd);

/* worker.c */
int workers_start(struct flowset *set);
void workers_stop(struct flowset *set);
/* Has epoll watch for what @f now needs; with no epoll, makes its socket block. */
int worker_watch(struct worker *w, struct flow *f);

/* meter.c */
int meter_start(struct flowset *set);
/* Counts a connection of crr that is about to be closed. */
void meter_note_socket(struct flowset *set, struct flow *f);
void meter_total(struct flowset *set, struct tcp_side *figures);
void meter_free(struct flowset *set);

#endif
