// SPDX-License-Identifier: GPL-2.0
/* Planted limits: what makes a frame wait or vanish, other than the wire. */
#include "port.h"

enum {
	PAUSE_PERIOD_NS = 100000,
	PS_PER_NS = 1000,
};

static int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static struct bus *bus_of(struct nic *n)
{
	return n->index & 1 ? &n->peer->bus : &n->bus;
}

static bool obeys_pause(const struct nic *n)
{
	return n->is_82599 ? REG(n, MFLCN) & MFLCN_RFCE :
			     REG(n, FCTRL) & FCTRL_RFCE;
}

static int64_t unpaused_start(struct nic *n)
{
	return later(n->wire_free,
		     later(n->mac_free_ps, bus_of(n)->free_ps) / PS_PER_NS);
}

int64_t limits_start(struct nic *n)
{
	int64_t pause = PAUSE_PERIOD_NS / 100 * n->knob[KNOB_PAUSE_PERCENT];
	int64_t start = unpaused_start(n), phase = start % PAUSE_PERIOD_NS;

	return phase < pause && obeys_pause(n) ? start - phase + pause : start;
}

struct nic *limits_next_sender(struct nic *n, int64_t now)
{
	struct nic *ports[] = { n, n->peer }, *next = NULL;
	int64_t best = now + 1;

	for (unsigned int i = 0; i < 2 && ports[i]; i++) {
		struct nic *p = ports[i];
		int64_t start;

		if (!p->tx_waiting || !link_up(p))
			continue;
		start = limits_start(p);
		/* Ports that wait for the same bus take turns. */
		if (start < best ||
		    (next && start == best && bus_of(n)->last == next)) {
			next = p;
			best = start;
		}
	}
	return next;
}

void limits_charge(struct nic *n, size_t len)
{
	const uint32_t *card = n->index & 1 ? n->peer->knob : n->knob;
	int64_t start = limits_start(n), ps = start * PS_PER_NS;
	struct bus *bus = bus_of(n);

	if (start > unpaused_start(n)) {
		REG(n, n->is_82599 ? LXOFFRXCNT : LXOFFRXC)++;
		REG(n, n->is_82599 ? LXONRXCNT : LXONRXC)++;
	}
	if (start > n->wire_free) {
		n->wire_free = start;
		n->wire_carry = 0;
	}
	if (n->knob[KNOB_MAX_PPS])
		n->mac_free_ps = later(n->mac_free_ps, ps) +
				 1000000000000 / n->knob[KNOB_MAX_PPS];
	if (card[KNOB_BUS_MBPS])
		bus->free_ps = later(bus->free_ps, ps) +
			       (len + card[KNOB_BUS_FRAME_BYTES]) * 8000000 /
				       card[KNOB_BUS_MBPS];
	bus->last = n;
}

bool limits_lose(struct nic *n)
{
	n->random = n->random * 6364136223846793005 + 1442695040888963407;
	return (n->random >> 33) % 1000000 < n->knob[KNOB_LOSS_PPM];
}

unsigned int limits_wire_mbps(const struct nic *n)
{
	unsigned int link = n->knob[KNOB_LINK], mbps = n->knob[KNOB_MBPS];

	return link < 10000 && (!mbps || link < mbps) ? link : mbps;
}
