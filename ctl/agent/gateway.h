/* SPDX-License-Identifier: GPL-2.0 */
/* A link with a router in it. Each end joins the subnet of the gateway on its side. */
#ifndef WR_AGENT_GATEWAY_H
#define WR_AGENT_GATEWAY_H

#include "agent/link.h"
#include "sys/responder.h"

enum {
	GATEWAY_JOIN, /* finds the gateway and free addresses, and answers for them */
	GATEWAY_INTRODUCE, /* tells the gateway where they are */
	GATEWAY_TRACE, /* sends it a few packets to forward */
	GATEWAY_STATE,
	GATEWAY_LEAVE,
	GATEWAY_OPS
};

/* gateway_ops.c */
extern const struct op gateway_ops[GATEWAY_OPS + 1];
/* For a station of this process: the gateway's MAC address, which another thread updates. */
const u64 *station_next_hop(u64 station);

/*
 * Sets the station of that end, which lasts until link_leave() or hosts_close().
 * The caller says in @request which addresses it needs.
 */
int link_join(struct link *link, enum side side, struct join_request *request);
/* These two do nothing for a link that has not joined. */
void link_introduce(const struct link *link);
/* Leaves both subnets, and adds each end's report to any @gateways. It keeps the error message. */
void link_leave(struct link *link, struct station_info_array *gateways);

/*
 * Checks every joined end. Fails with -EADDRINUSE if another host has taken one of our
 * addresses.
 */
int gateways_check(void);
bool gateways_are_joined(void);

/* Finds why nothing from @from arrives. It always fails, and says how far packets get. */
int link_trace(const struct link *link, enum side from, const char *what);

static inline bool link_is_routed(const struct link *link)
{
	return link->options.gateway;
}

#endif
