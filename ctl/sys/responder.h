/* SPDX-License-Identifier: GPL-2.0 */
/* Our presence on a router's subnet. */
#ifndef WR_SYS_RESPONDER_H
#define WR_SYS_RESPONDER_H

#include <pthread.h>

#include "sys/port.h"

/* discovery.c: ARP, IPv6 neighbour discovery, IGMP and MLD, as one kind of message. No I/O. */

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
	u64 sender_mac;
	u64 to_mac; /* 0 for the group that it concerns */
	struct tags tags;
	bool from_wirerate; /* a probe that was read: it only looks for a free address */
};

struct ip link_local_address(u64 mac);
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

/*
 * responder.c: our test addresses on one port of a router's subnet. The host's own stack
 * never has them, so nothing is left to undo when the process ends.
 */

/* Each stream may name a range. */
#define RESPONDER_BLOCKS_MAX 64
/* The most addresses that are taken unasked. */
#define CHOSEN_MAX 256

struct responder {
	/* The caller sets these. */
	struct port port;
	struct tags tags;
	u64 mac; /* that the addresses are to have */
	struct subnet subnet;
	unsigned int nr_given;
	struct block given[RESPONDER_BLOCKS_MAX];
	bool receives; /* frames will come for the given addresses */
	bool scattered; /* and for all that are chosen, not only for the first */

	/* And survey.c these. */
	u64 gateway_mac;
	u64 next_hop; /* that address, and then any other that the gateway announces */
	bool proxy; /* the gateway answers for every address */
	struct block chosen;
	struct ip home; /* the first that is chosen, or else given */
	struct ip spare; /* a free one that the gateway is never told of; or none */

	/* How often the gateway has asked for one of ours, and for the spare. */
	unsigned int asked, asked_spare;

	/* Another host's message that showed it to have, or want, one of ours. */
	struct discovery conflict;
	bool gave_up;

	int fd, stop;
	pthread_t thread;
};

/* Set @fd and @stop to -1 first, and close it also on failure. */
int responder_open(struct responder *r);
void responder_close(struct responder *r);

/*
 * survey.c: finds the gateway, makes sure that nobody has a given address, and
 * chooses up to @wanted free ones in a row. It takes about a second.
 */
int responder_survey(struct responder *r, unsigned int wanted);

/*
 * Answers for the given and chosen addresses, in a thread, until it is closed. If the
 * gateway moves, the frames that this process sends to it follow.
 */
int responder_start(struct responder *r);
/*
 * Asks for the gateway from each address that frames will be sent to. A router
 * notes whoever asks, and so holds up no frame in order to ask in its turn.
 */
void responder_introduce(const struct responder *r);
/* Adds to the given addresses those that are not there yet. */
void responder_give(struct responder *r, struct block block);
bool responder_was_given(const struct responder *r, const struct ip *ip);

/*
 * Sends @message about each of the @targets, from a bound packet socket. From the second
 * @turn on it takes only some, so that turns of REJOIN_NS reach all before a switch forgets.
 */
void discovery_tell(int fd, struct discovery message,
		    const struct block *targets, u32 turn);
#define REJOIN_NS (5 * NSEC_PER_SEC)

/* Sends from our MAC address and with our tags. A message that is lost is no error. */
void responder_send(const struct responder *r, struct discovery message);
/* Takes another host's message on our VLAN, if one is waiting. */
bool responder_receive(const struct responder *r, struct discovery *message);

#endif
