/* SPDX-License-Identifier: GPL-2.0 */
/* State and helpers shared by the parts of the model. */
#ifndef PORT_H
#define PORT_H

#include <stdio.h>

#include "nic.h"
#include "regs.h"

enum {
	QUEUES = 64,
	VECTORS = 64,
	FCS_BYTES = 4,
	GAP_BYTES = 20, /* preamble, start delimiter and inter-frame gap */
	MIN_FRAME = 60,
	MAX_SNAPLEN = 256 << 10,
	RX_FIFO_BYTES = 512 << 10,
};

#define NEVER INT64_MAX

/* Offload parameters left behind by a context descriptor. */
struct tx_context {
	unsigned int l3, l4, l4_len, mss, vlan, l4_type;
	bool ipv4;
};

struct rx_frame;

/* Options that the guest can change, each a word of configuration space. */
enum knob {
	KNOB_LINK,
	KNOB_BUS_MBPS,
	KNOB_BUS_FRAME_BYTES,
	KNOB_MAX_PPS,
	KNOB_PAUSE_PERCENT,
	KNOB_LOSS_PPM,
	KNOB_MBPS,
	KNOBS
};

/* What the two ports of a card share. The first of them holds it. */
struct bus {
	int64_t free_ps;
	const struct nic *last;
};

struct nic {
	const struct nic_host *host;
	void *ctx;
	unsigned int index;
	struct nic *peer;

	/* Options */
	bool is_82599, sink, unplugged;
	uint32_t knob[KNOBS];
	unsigned int tick_ns, pcie_gen, pcie_width;
	unsigned int snaplen;
	FILE *pcap;

	/* What the guest addresses */
	uint8_t config[256], config_writable[256];
	uint16_t eeprom[256];
	uint32_t regs[NIC_REG_BAR_SIZE / 4];
	struct {
		uint32_t addr_lo, addr_hi, data, masked;
	} msix[VECTORS];
	uint64_t msix_pending;

	/* Interrupts: queue causes by vector, the others by EICR bit */
	uint64_t cause, enabled;
	uint32_t other_cause, other_enabled;
	bool other_sent;
	int64_t quiet_until[VECTORS];

	/* Transmit */
	struct tx_context tx_context[QUEUES];
	uint64_t tx_waiting; /* rings that may hold a frame */
	unsigned int tx_turn;
	int64_t wire_free; /* when the next frame may start */
	/* Its fraction of a nanosecond, in units of 1/mbps */
	unsigned int wire_carry;
	int64_t mac_free_ps;
	struct bus bus;
	uint64_t random;

	/* Received frames that have no descriptor yet */
	struct rx_frame *fifo_head, *fifo_tail;
	size_t fifo_bytes;

	int64_t alarm;
};

#define REG(n, offset) ((n)->regs[(offset) / 4])

static inline uint8_t reg_byte(const struct nic *n, unsigned int offset)
{
	return ((const uint8_t *)n->regs)[offset];
}

static inline bool link_up(const struct nic *n)
{
	return !n->unplugged && !(n->peer && n->peer->unplugged);
}

/* nic.c */
bool port_dma(struct nic *n, uint64_t addr, void *buf, size_t len,
	      bool to_guest);
void port_queue_event(struct nic *n, unsigned int queue, bool tx);

/* limits.c */
/* When the port's next frame may start. */
int64_t limits_start(struct nic *n);
/* The port of this card whose frame is due first, or NULL if none is by @now. */
struct nic *limits_next_sender(struct nic *n, int64_t now);
/* Moves wire_free to the start of a frame, and makes later ones pay for it. */
void limits_charge(struct nic *n, size_t len);
bool limits_lose(struct nic *n);
unsigned int limits_wire_mbps(const struct nic *n);

/* rings.c */
void tx_advance(struct nic *n, int64_t now);
void rx_drain(struct nic *n);
void rx_discard(struct nic *n);

#endif
