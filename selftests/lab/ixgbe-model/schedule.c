// SPDX-License-Identifier: GPL-2.0
/* Puts what the two ports of a card do in the order of guest time. */
#include "port.h"

enum {
	/*
	 * On a full bus this many frames are fetched for each one that is
	 * stored. With equal turns the bus would slow the sender to just what
	 * the receiver can take, and no FIFO would ever fill.
	 */
	FETCHES_PER_STORE = 2
};

struct turn {
	struct nic *port;
	int64_t when;
};

/* Of two ports that are due together, the one that was not @last goes first. */
static inline struct turn first_due(struct nic *n, int64_t (*due)(struct nic *),
				    const struct nic *last)
{
	struct turn own = { n, due(n) };
	struct turn other = { n->peer, n->peer ? due(n->peer) : NEVER };

	if (own.when == other.when)
		return n == last ? other : own;
	return own.when < other.when ? own : other;
}

/* Does the one thing that is due first; false if nothing is by @now. */
static bool step(struct nic *card, int64_t now)
{
	const struct bus *bus = bus_of(card);
	struct turn tx = first_due(card, tx_due, bus->last_sender);
	struct turn rx = first_due(card, rx_due, bus->last_receiver);
	struct turn xoff = first_due(card, pause_due, NULL);
	int64_t when = earlier(xoff.when, earlier(tx.when, rx.when));

	if (when > now)
		return false;
	if (xoff.when == when)
		pause_step(xoff.port, when);
	else if (tx.when > when ||
		 (rx.when == when && bus->fetches >= FETCHES_PER_STORE))
		rx_step(rx.port, when);
	else
		tx_step(tx.port);
	return true;
}

static void finish(struct nic *n, int64_t now)
{
	/* An idle wire saves up no credit. */
	if (!n->tx_waiting || !n->link_up)
		wire_wait(n, now);
	link_update(n, now);
	queues_update(n, now);
}

void schedule_advance(struct nic *card, int64_t now)
{
	while (step(card, now))
		;
	finish(card, now);
	if (card->peer)
		finish(card->peer, now);
}

int64_t schedule_alarm(struct nic *n, int64_t now)
{
	/* Frames move in batches, so that a fast wire costs no alarm for each. */
	int64_t batch = later(earlier(tx_due(n), rx_due(n)), now + n->tick_ns);

	return earlier(batch, earlier(pause_due(n), link_due(n)));
}
