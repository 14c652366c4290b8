/* SPDX-License-Identifier: GPL-2.0 */
/* Raw frames through a router: their addresses, and what to say if none arrives. */
#ifndef WR_STUDY_ROUTED_H
#define WR_STUDY_ROUTED_H

#include "agent/link.h"
#include "model/traffic.h"

/* What is to cross a link. */
struct link_load {
	const struct traffic *stream; /* from the near end */
	unsigned int nr_streams;
	bool both_ways;
	bool spread; /* sources that are not given are to be many */
};

/* Sets the tags of @link, and refuses what cannot go through its gateways, if any. */
int routed_check(struct link *link, const struct link_load *load);
/* Joins both subnets. These two do nothing for a link without gateways. */
int routed_join(struct link *link, const struct link_load *load);
/* Sends @traffic to the gateway, with our addresses where it has none of its own. */
void routed_aim(struct traffic *traffic, const struct link *link,
		enum side from, bool spread);

/*
 * As outcome_of_arrivals() for the @port of a judged @run that crossed @link. If
 * the link is routed, the message and the verdict say how far the frames got.
 */
int routed_arrivals(const struct link *link, struct run *run, size_t port);
/* Returns @err, which TCP gave; but if no connection was made, says how far it got. */
int routed_connection(struct link *link, int err);

#endif
