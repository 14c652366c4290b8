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

/* station.c */
extern const struct op gateway_ops[GATEWAY_OPS + 1];

/*
 * Sets the station of that end, which lasts until link_leave() or hosts_close().
 * The caller says in @request which addresses it needs.
 */
int link_join(struct link *link, enum side side, struct join_request *request);
/* These two do nothing for a link that has not joined. */
void link_introduce(const struct link *link);
/* It adds what each end has seen to @gateways, and keeps the recorded message. */
void link_leave(struct link *link, struct station_info_array *gateways);

/* Of all links: fails with -EADDRINUSE if a host has come up with one of our addresses. */
int gateways_check(void);
bool gateways_are_joined(void);

/* When nothing gets through from the end @from: fails with how far it does get. */
int link_trace(const struct link *link, enum side from, const char *what);

static inline bool link_is_routed(const struct link *link)
{
	return link->options.gateway;
}

#endif
