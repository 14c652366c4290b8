/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether the other end of a TCP test is still there. A queue that the test has
 * filled can hold a control message up for longer than anyone should wait for a
 * dead host. So a wait lasts for as long as the other end shows signs of life.
 */
#ifndef WR_SYS_LIVENESS_H
#define WR_SYS_LIVENESS_H

#include "base/util.h"

/* Totals over some connections. Only their changes mean anything. */
struct activity {
	u64 progress; /* data that arrived, and data of ours that got there */
	u64 segments; /* all that arrived, which shows only that a kernel runs */
	u64 rtt_ns; /* the longest */
};

/* Adds a test's data connections to @activity. False if signs of life do not count. */
typedef bool activity_fn(void *arg, struct activity *activity);

struct liveness {
	int control; /* the control connection, which need not be TCP */
	activity_fn *sample; /* may be NULL */
	void *arg;
	struct activity last;
	/* When its progress, and its segments, last changed. */
	u64 moved_ns, heard_ns;
};

/* One wait. It lasts until @deadline at least, unless it is interrupted. */
struct timeout {
	u64 began, deadline;
	struct liveness *liveness; /* may be NULL */
};

static inline struct timeout timeout_in(u64 ns, struct liveness *liveness)
{
	u64 now = now_ns();

	return (struct timeout){ now, now + ns, liveness };
}

/* When the wait is to end, as things stand. Ask again each second. */
u64 timeout_end(struct timeout *timeout);
/* Whether the other host has sent nothing at all for too long. Ask each second. */
bool peer_is_dead(struct liveness *liveness);

void activity_add(struct activity *activity, int fd);

/* Probes an idle connection, so that a firewall remembers it and the host is heard. */
void socket_keep_alive(int fd);
/* The same and more, for a control connection, and before connect() if that is ours. */
void socket_make_hardy(int fd);

#endif
