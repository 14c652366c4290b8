/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One end of a test: its connections, the threads that drive them, and the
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
#ifndef WR_TCP_FLOWSET_H
#define WR_TCP_FLOWSET_H

#include "agent/handover.h"
#include "tcp/stack.h"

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

#endif
