/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a set of flows, shared by its parts. */
#ifndef WR_TCP_WORKER_H
#define WR_TCP_WORKER_H

#include <sys/epoll.h>

#include <wirerate/hist.h>

#include "sys/load.h"
#include "tcp/flowset.h"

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
