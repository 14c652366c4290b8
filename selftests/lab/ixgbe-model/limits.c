// SPDX-License-Identifier: GPL-2.0
/* Planted limits: what makes a frame wait, other than the wire. */
#include "port.h"

enum {
	PAUSE_PERIOD_NS = 100000,
};

/* The first port's options describe the bus. */
static const uint32_t *bus_knobs(const struct nic *n)
{
	return n->index & 1 ? n->peer->knob : n->knob;
}

static void bus_charge(struct nic *n, size_t len, int64_t start)
{
	const uint32_t *knob = bus_knobs(n);
	struct bus *bus = bus_of(n);

	if (knob[KNOB_BUS_MBPS])
		bus->free_ps = later(bus->free_ps, start * PS_PER_NS) +
			       (len + knob[KNOB_BUS_FRAME_BYTES]) * 8000000 /
				       knob[KNOB_BUS_MBPS];
}

static void ceiling_charge(int64_t *free_ps, uint32_t pps, int64_t start)
{
	if (pps)
		*free_ps = later(*free_ps, start * PS_PER_NS) +
			   1000000000000 / pps;
}

static int64_t unpaused_start(struct nic *n)
{
	return later(n->wire_free,
		     later(n->mac_free_ps, bus_of(n)->free_ps) / PS_PER_NS);
}

static int64_t after_planted_pause(const struct nic *n, int64_t start)
{
	int64_t pause = PAUSE_PERIOD_NS / 100 * n->knob[KNOB_PAUSE_PERCENT];
	int64_t phase = start % PAUSE_PERIOD_NS;

	return phase < pause && pause_obeyed(n) ? start - phase + pause : start;
}

int64_t limits_start(struct nic *n)
{
	return after_planted_pause(n, later(unpaused_start(n), pause_end(n)));
}

void limits_charge(struct nic *n, size_t len)
{
	int64_t ready = unpaused_start(n);
	int64_t start = after_planted_pause(n, ready);
	enum count ceiling = n->faults.throttled ? COUNT_HEAT : COUNT_MAX_PPS;

	/* Of two limits, the one that held the frame for longer has hit it. */
	if (ready > n->wire_free)
		n->count[n->mac_free_ps > bus_of(n)->free_ps ? ceiling :
							       COUNT_BUS]++;
	if (start > ready) {
		n->count[COUNT_PAUSE]++;
		pause_count_received(n, true);
		pause_count_received(n, false);
	}
	wire_wait(n, start);
	ceiling_charge(&n->mac_free_ps, n->knob[KNOB_MAX_PPS], start);
	bus_charge(n, len, start);
	bus_of(n)->last_sender = n;
	bus_of(n)->fetches++;
}

static bool rx_on_bus(const struct nic *n)
{
	return n->knob[KNOB_RX_BUS] && bus_knobs(n)[KNOB_BUS_MBPS];
}

bool limits_rx_paced(const struct nic *n)
{
	return rx_on_bus(n) || n->knob[KNOB_RX_MAX_PPS];
}

/* Whether the bus holds up the next received frame for longer than the ceiling. */
static bool rx_waits_for_bus(struct nic *n)
{
	return rx_on_bus(n) && bus_of(n)->free_ps >= n->rx_free_ps;
}

int64_t limits_rx_start(struct nic *n, int64_t ready)
{
	int64_t free_ps = rx_waits_for_bus(n) ? bus_of(n)->free_ps :
						n->rx_free_ps;

	return later(ready, free_ps / PS_PER_NS);
}

void limits_rx_missed(struct nic *n)
{
	if (n->rx_starved || !limits_rx_paced(n))
		n->count[COUNT_RING_MISSED]++;
	else if (rx_waits_for_bus(n))
		n->count[COUNT_RX_BUS_MISSED]++;
	else
		n->count[COUNT_RX_MAX_PPS_MISSED]++;
}

void limits_rx_charge(struct nic *n, size_t len, int64_t ready, int64_t start)
{
	if (limits_rx_paced(n) && start > ready)
		n->count[rx_waits_for_bus(n) ? COUNT_RX_BUS :
					       COUNT_RX_MAX_PPS]++;
	ceiling_charge(&n->rx_free_ps, n->knob[KNOB_RX_MAX_PPS], start);
	if (!rx_on_bus(n))
		return;
	bus_charge(n, len, start);
	bus_of(n)->last_receiver = n;
	bus_of(n)->fetches = 0;
}

unsigned int limits_wire_mbps(const struct nic *n)
{
	unsigned int link = link_mbps(n), mbps = n->knob[KNOB_MBPS];

	return link < 10000 && (!mbps || link < mbps) ? link : mbps;
}
