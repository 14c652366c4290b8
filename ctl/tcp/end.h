/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One end of a test: its connections, the threads that drive them, and the
 * meter that watches them. Both ends go through the same steps:
 *
 *   end_new, end_listen and end_accept or end_connect,
 *   then for each measurement on those connections
 *     end_prepare, end_go, end_interval..., end_finish, end_drain, end_halt,
 *   end_free
 *
 * Each end times its own window from end_go(), so no delay on the control path
 * can stretch it. Receivers go on after the window, until end_halt().
 */
#ifndef WR_TCP_END_H
#define WR_TCP_END_H

#include "tcp/site.h"

/* Connections made before any is accepted; it fits the smallest backlog. */
#define END_BATCH 64

struct end;

int end_new(const struct site *site, const struct tcp_test *test,
	    struct end **end);
/* Resets the connections, so that no queued data outlives the test. */
void end_free(struct end *end);

/* Returns the port, or an error. */
int end_listen(struct end *end);
int end_accept(struct end *end, u64 count);
/* Makes the next @count connections; @numbered, as end_accept() expects. */
int end_connect(struct end *end, unsigned int port, u64 count, bool numbered);
/* Sends a few bytes on every connection, before end_go(). */
int end_greet(struct end *end, const void *greeting, size_t len);

/*
 * Starts threads on @cpus, which wait. @test may differ from the first in
 * sizes, times and buffers.
 */
int end_prepare(struct end *end, const struct tcp_test *test,
		const struct list *cpus);
void end_go(struct end *end);
/* Readable once the window has closed, in time or by a failure. */
int end_done_fd(const struct end *end);
/* Fails if a connection has. */
int end_check(struct end *end);
/* The figures since the last call; with @detail, for each flow too. */
json_object *end_interval(struct end *end, bool detail);
/* Closes the window now, if it is still open. */
void end_finish(struct end *end);
/* Waits until nothing is in flight, so that the connections can be reused. */
int end_drain(struct end *end);
/* Ends the threads, and returns the window's figures. */
json_object *end_halt(struct end *end);

#endif
