/* SPDX-License-Identifier: GPL-2.0 */
/* ARP, IPv6 neighbour discovery, IGMP and MLD, as one kind of message. Nothing here does I/O. */
#ifndef WR_SYS_DISCOVERY_H
#define WR_SYS_DISCOVERY_H

#include "sys/subnet.h"

/* Two tags, IPv6, and a solicitation with its one option. */
#define DISCOVERY_MAX 96

enum discovery_kind {
	/* Who has the target? With no sender it is a probe, and claims nothing. */
	DISCOVERY_ASK,
	/* The sender is here. With no target, that is for all to hear. */
	DISCOVERY_TELL,
	/* An empty UDP datagram, for a router to forward. It is never read. */
	DISCOVERY_TRACE,
	/* Nor are these, for the target's group, or an IPv6 host's solicited-node group. */
	DISCOVERY_JOIN,
	DISCOVERY_LEAVE,
};

struct discovery {
	enum discovery_kind kind;
	struct ip sender, target;
	u8 sender_mac[6];
	u8 to_mac[6]; /* zeros for the group that it concerns */
	struct tags tags;
	bool from_wirerate; /* a probe that was read: it only looks for a free address */
};

struct ip link_local_address(const u8 *mac);
/* Returns the length of the frame. */
size_t discovery_write(const struct discovery *message,
		       u8 frame[DISCOVERY_MAX]);
/* @stripped is the id of a tag that has been taken off the frame, or 0. */
bool discovery_read(const u8 *frame, size_t len, u16 stripped,
		    struct discovery *message);

/* A frame does not show which kind of tag has been taken off it. */
static inline bool tags_equal(struct tags a, struct tags b)
{
	if (!a.svlan == !b.svlan)
		return a.svlan == b.svlan && a.vlan == b.vlan;
	return a.svlan == b.vlan && a.vlan == b.svlan && !(a.svlan && a.vlan);
}

#endif
