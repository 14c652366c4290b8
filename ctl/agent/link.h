/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two ports and what lies between them. A command opens its links once. Their
 * locks, logins and XDP programs then last until hosts_close().
 */
#ifndef WR_AGENT_LINK_H
#define WR_AGENT_LINK_H

#include "agent/host.h"
#include "agent/measure.h"
#include "sys/subnet.h"

/* Of one command: enough for a mesh of 32 ports. */
#define LINKS_MAX 1024

/* As the user gave them. Zeros are the defaults. */
struct link_options {
	const char *dev, *to; /* either may be NULL, for a link with one end */
	const char *rsh, *far_program; /* as in struct login */
	const char *gateway;
	double bps; /* 0 to believe the ports */
	bool force, one_way;
};

struct endpoint {
	struct target at;
	struct host *host; /* NULL if the link has no such end */
	struct port_info port;
	/* An end of an earlier link with the same name, which saves asking again; or NULL. */
	const struct endpoint *like;
	struct station_reply station; /* see gateway.h */
	/* From raw_plan_queues(): XDP is to be attached, or why it is left off. */
	bool xdp;
	char *no_xdp;
};

struct link {
	struct link_options options;
	const struct observer *observer; /* once it is open */
	struct endpoint end[2]; /* by side */
	double bps; /* the slower port's, unless the user knows better; or NAN */
	struct subnet subnet[2]; /* by side, if it has gateways */
	struct tags tags; /* of all that is sent beside the test's own frames */
};

/* Reads the names, and touches nothing. Free @link also on failure. */
int link_init(struct link *link, const struct link_options *options);
/* Logs in, and finds, guards and locks the ports. A study or a router may wait for a carrier. */
int link_open(struct link *link, enum lock_mode mode,
	      const struct observer *observer);
/* Adds its speed to @run. Fails with -ENOLINK if a port is slower than --link says. */
int link_note_speed(const struct link *link, struct run *run);
void link_free(struct link *link);

/* Asks an op of one end that takes a port_request, whose name it fills in. */
int link_call(const struct link *link, enum side side, const struct op *op,
	      struct port_request *request, void *reply);
int link_inspect(const struct link *link, enum side side,
		 struct inspected_port *port);

static inline bool link_has(const struct link *link, enum side side)
{
	return *link->end[side].at.dev;
}

static inline bool link_is_local(const struct link *link)
{
	return !*link->end[FAR].at.host;
}

static inline bool same_name(const struct endpoint *a, const struct endpoint *b)
{
	return !strcmp(a->at.dev, b->at.dev) && !strcmp(a->at.host, b->at.host);
}

static inline bool same_port(const struct endpoint *a, const struct endpoint *b)
{
	return a->host && a->host == b->host && a->port.port == b->port.port;
}

#endif
