// SPDX-License-Identifier: GPL-2.0
/* The cable: its link, and the time that a frame takes on it. */
#include <string.h>

#include "stats.h"

/* The slower end decides. */
static int64_t link_delay(const struct nic *n, enum knob k)
{
	return later(n->knob[k], n->peer ? n->peer->knob[k] : 0) * NS_PER_MS;
}

void link_restart(struct nic *n, int64_t now)
{
	n->link_at = now + link_delay(n, KNOB_LINK_UP_MS);
	n->silent_until = n->link_at + link_delay(n, KNOB_SILENT_MS);
	if (n->peer) {
		n->peer->link_at = n->link_at;
		n->peer->silent_until = n->silent_until;
	}
}

void link_update(struct nic *n, int64_t now)
{
	bool up = cable_plugged(n) && now >= n->link_at;

	if (up == n->link_up)
		return;
	n->count[COUNT_LINK_UP] += up && link_delay(n, KNOB_LINK_UP_MS);
	n->link_up = up;
	n->paused_until = 0;
	n->other_cause |= EICR_LSC;
}

int64_t link_due(const struct nic *n)
{
	return cable_plugged(n) && !n->link_up ? n->link_at : NEVER;
}

void wire_wait(struct nic *n, int64_t when)
{
	if (when > n->wire_free) {
		n->wire_free = when;
		n->wire_carry = 0;
	}
}

static void wire_occupy(struct nic *n, size_t len)
{
	unsigned int mbps = limits_wire_mbps(n);

	if (mbps) {
		uint64_t scaled = (len + FCS_BYTES + GAP_BYTES) * 8 * 1000 +
				  n->wire_carry;

		n->wire_free += scaled / mbps;
		n->wire_carry = scaled % mbps;
	}
}

void wire_put(struct nic *n, const uint8_t *frame, size_t len)
{
	REG(n, GPTC)++;
	REG(n, TPT)++;
	if (frame[0] & 1)
		REG(n, is_broadcast(frame) ? BPTC : MPTC)++;
	count_bytes(n, GOTC, len);
	count_size(n, PTC64, len);

	if (n->pcap) {
		uint32_t kept = len < n->snaplen ? len : n->snaplen;
		uint32_t record[] = { n->wire_free / 1000000000,
				      n->wire_free % 1000000000, kept, len };

		fwrite(record, sizeof(record), 1, n->pcap);
		fwrite(frame, kept, 1, n->pcap);
	}
	wire_occupy(n, len);
}

void wire_send(struct nic *n, uint8_t *frame, size_t len)
{
	unsigned int mbps = limits_wire_mbps(n);
	int64_t start;

	if (len < MIN_FRAME) {
		memset(frame + len, 0, MIN_FRAME - len);
		len = MIN_FRAME;
	}
	limits_charge(n, len);
	start = n->wire_free;
	faults_see(n, frame, len, start);
	n->count[COUNT_SENT]++;
	if (fault_strikes(n, FAULT_UNSENT)) {
		n->count[COUNT_UNSENT]++;
		wire_occupy(n, len);
		return;
	}
	wire_put(n, frame, len);
	n->count[COUNT_SLOW_WIRE] += mbps && mbps < 10000;
	if (n->sink || !n->peer)
		n->count[COUNT_SINK]++;
	else if (fault_strikes(n, FAULT_LOSS))
		n->count[COUNT_LOSS]++;
	else if (start < n->silent_until)
		n->count[COUNT_SILENT]++;
	else if (faults_heat_drops(n, len, start))
		n->count[COUNT_HEAT]++;
	else if (faults_hop_drops(n, start))
		n->count[COUNT_HOP]++;
	else
		rx_arrive(n->peer, frame, len, start);
}
