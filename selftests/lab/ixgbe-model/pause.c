// SPDX-License-Identifier: GPL-2.0
/*
 * 802.3x flow control. A port sends XOFF when its FIFO reaches the high mark,
 * repeats it before it runs out, and sends XON at the low mark.
 */
#include <string.h>

#include "frame.h"
#include "port.h"

enum {
	QUANTUM_BITS = 512,
	ETHERTYPE_CONTROL = 0x8808,
	OPCODE_PAUSE = 1,
};

static int64_t quanta_ns(const struct nic *n, unsigned int quanta)
{
	unsigned int mbps = limits_wire_mbps(n) ?: 10000;

	return (int64_t)quanta * QUANTUM_BITS * 1000 / mbps;
}

bool pause_obeyed(const struct nic *n)
{
	return n->is_82599 ? REG(n, MFLCN) & MFLCN_RFCE :
			     REG(n, FCTRL) & FCTRL_RFCE;
}

int64_t pause_end(const struct nic *n)
{
	return pause_obeyed(n) ? n->paused_until : 0;
}

void pause_count_received(struct nic *n, bool xoff)
{
	if (xoff)
		REG(n, n->is_82599 ? LXOFFRXCNT : LXOFFRXC)++;
	else
		REG(n, n->is_82599 ? LXONRXCNT : LXONRXC)++;
}

/* Zero quanta are an XON. The driver expects these among the frames sent. */
static void send_pause(struct nic *n, unsigned int quanta, int64_t when)
{
	uint8_t frame[MIN_FRAME] = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x01 };

	if (!n->link_up)
		return;
	memcpy(frame + 6, &REG(n, RAL(0)), 6);
	put16(frame + 12, ETHERTYPE_CONTROL);
	put16(frame + 14, OPCODE_PAUSE);
	put16(frame + 16, quanta);
	wire_wait(n, when);
	wire_put(n, frame, sizeof(frame));
	REG(n, quanta ? LXOFFTXC : LXONTXC)++;
	if (n->sink)
		return;
	pause_count_received(n->peer, quanta);
	n->peer->paused_until = when + quanta_ns(n, quanta);
}

void pause_briefly(struct nic *n, int64_t when)
{
	if (n->xoff_sent)
		return;
	send_pause(n, 1, when);
	send_pause(n, 0, when);
}

static bool may_send_pause(const struct nic *n)
{
	return REG(n, FCCFG) & FCCFG_TFCE && REG(n, FCRTH) & FCRT_ENABLE;
}

int64_t pause_due(struct nic *n)
{
	return n->xoff_sent ? n->xoff_again : NEVER;
}

void pause_step(struct nic *n, int64_t when)
{
	int64_t refresh = quanta_ns(n, REG(n, FCRTV) & 0xffff);

	n->xoff_sent = may_send_pause(n);
	if (!n->xoff_sent)
		return;
	n->xoff_again = refresh ? when + refresh : NEVER;
	send_pause(n, REG(n, FCTTV) & 0xffff, when);
}

void pause_watch_fifo(struct nic *n, int64_t when)
{
	if (!n->xoff_sent) {
		if (n->fifo_bytes >= (REG(n, FCRTH) & FCRT_BYTES))
			pause_step(n, when);
	} else if (n->fifo_bytes <= (REG(n, FCRTL) & FCRT_BYTES)) {
		n->xoff_sent = false;
		if (REG(n, FCRTL) & FCRT_ENABLE)
			send_pause(n, 0, when);
	}
}
