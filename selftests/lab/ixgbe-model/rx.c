// SPDX-License-Identifier: GPL-2.0
/* Receiving: the filters, the FIFO and the rings. */
#include <stdlib.h>
#include <string.h>

#include "frame.h"
#include "ring.h"
#include "stats.h"

struct rx_frame {
	struct rx_frame *next;
	unsigned int queue, vlan;
	uint32_t type, hash, status;
	int64_t arrived;
	bool corrupt, duplicate;
	size_t len;
	uint8_t data[];
};

static bool table_bit(struct nic *n, unsigned int table, unsigned int index)
{
	return reg_byte(n, table + index / 8) >> index % 8 & 1;
}

static bool rx_accepts(struct nic *n, const uint8_t *frame)
{
	uint32_t mode = REG(n, FCTRL);

	if (get16(frame + 12) == ETHERTYPE_VLAN &&
	    REG(n, VLNCTRL) & VLNCTRL_VFE &&
	    !table_bit(n, VFTA, get16(frame + 14) & 0xfff))
		return false;
	for (unsigned int i = 0; i < 16; i++)
		if (REG(n, RAH(i)) & RAH_VALID &&
		    !memcmp(&REG(n, RAL(i)), frame, 6))
			return true;
	if (!(frame[0] & 1))
		return mode & FCTRL_UPE;
	if (is_broadcast(frame) && mode & FCTRL_BAM)
		return true;
	return mode & FCTRL_MPE ||
	       table_bit(n, MTA, frame[5] << 4 | frame[4] >> 4);
}

/* The 82599's filters by address, port and protocol. They are for IPv4, and overrule RSS. */
static void rx_filter(struct nic *n, const struct frame_info *info,
		      struct rx_frame *f)
{
	unsigned int protocol = info->protocol == PROTO_TCP ? 0 :
				info->protocol == PROTO_UDP ? 1 :
							      3;

	for (unsigned int i = 0; info->ip_version == 4 && i < n->filters; i++) {
		uint32_t filter = REG(n, FTQF(i));
		const uint8_t *ports = (const uint8_t *)&REG(n, SDPQF(i));
		unsigned int differ;

		if (!(filter & FTQF_ENABLE))
			continue;
		differ = !!memcmp(&REG(n, SAQF(i)), info->tuple, 4) << 0 |
			 !!memcmp(&REG(n, DAQF(i)), info->tuple + 4, 4) << 1 |
			 !!memcmp(ports, info->tuple + 8, 2) << 2 |
			 !!memcmp(ports + 2, info->tuple + 10, 2) << 3 |
			 ((filter & 3) != protocol) << 4;
		if (!(differ & ~FTQF_IGNORED(filter)))
			f->queue = L34T_QUEUE(REG(n, L34T_IMIR(i)));
	}
}

/* Checks the checksums and lets RSS and the filters choose the queue. */
static void rx_classify(struct nic *n, struct rx_frame *f, const uint8_t *frame)
{
	static const struct {
		uint32_t enable, type;
	} rss[2][3] = {
		{ { MRQC_IP4, 2 }, { MRQC_TCP4, 1 }, { MRQC_UDP4, 7 } },
		{ { MRQC_IP6, 5 }, { MRQC_TCP6, 3 }, { MRQC_UDP6, 8 } },
	};
	struct frame_info info = frame_inspect(frame, f->len);
	unsigned int v6 = info.ip_version == 6;
	unsigned int l4 = info.protocol == PROTO_TCP ? 1 :
			  info.protocol == PROTO_UDP ? 2 :
						       0;
	uint32_t mrqc = REG(n, MRQC);

	if (!info.ip_version)
		return;
	f->type = (v6 ? 0x40 : 0x10) | l4 << 8;
	if (!v6)
		f->status |= RXD_IPCS | (info.ip_sum_bad ? RXD_IPE : 0);
	if (info.has_l4_sum)
		f->status |= RXD_L4CS | (info.l4_sum_bad ? RXD_L4E : 0);

	if (!(mrqc & rss[v6][l4].enable))
		l4 = 0;
	if (mrqc & MRQC_RSS && mrqc & rss[v6][l4].enable) {
		f->type |= rss[v6][l4].type;
		f->hash = toeplitz_hash((uint8_t *)&REG(n, RSSRK), info.tuple,
					info.address_bytes + (l4 ? 4 : 0));
		f->queue = reg_byte(n, RETA + f->hash % RSS_ENTRIES) & 15;
	}
	rx_filter(n, &info, f);
}

unsigned int rx_queue_for(struct nic *n, const uint8_t *frame, size_t len)
{
	struct rx_frame f = { .len = len };

	rx_classify(n, &f, frame);
	return f.queue;
}

static void rx_strip_vlan(struct nic *n, struct rx_frame *f)
{
	bool wanted = n->is_82599 ?
			      REG(n, RX_RING(f->queue) + RING_CTL) & RING_VME :
			      REG(n, VLNCTRL) & VLNCTRL_VME;

	if (get16(f->data + 12) != ETHERTYPE_VLAN || !(wanted || n->is_82599))
		return;
	/* The 82599 reports a tag that it leaves on, too. */
	f->status |= RXD_VP;
	f->vlan = get16(f->data + 14);
	if (!wanted)
		return;
	f->len -= VLAN_TAG;
	memmove(f->data + 12, f->data + 12 + VLAN_TAG, f->len - 12);
}

/* Writes a frame to its ring; false if the ring has too few descriptors. */
static bool rx_store(struct nic *n, struct rx_frame *f)
{
	size_t room = (REG(n, srrctl(f->queue)) & 0x1f) << 10;
	struct ring r = ring_load(n, RX_RING(f->queue));

	if (r.ready * room < f->len)
		return false;
	for (size_t done = 0; done < f->len; done += room) {
		bool last = f->len - done <= room;
		size_t part = last ? f->len - done : room;
		uint32_t result[4] = { f->type, f->hash,
				       RXD_DD |
					       (last ? RXD_EOP | f->status : 0),
				       f->vlan << 16 | part };
		uint64_t desc = ring_take(&r), read[2] = {};

		if (queue_dma(n, f->queue, desc, read, DESCRIPTOR, false) &&
		    !(read[1] & RXD_DD && rx_queue_is_polled(n, f->queue)))
			queue_dma(n, f->queue, read[0], f->data + done, part,
				  true);
		else if (read[1] & RXD_DD)
			rule_broken(n, RULE_DESCRIPTOR, f->queue);
		/*
		 * Another CPU may be polling the second half, so that goes
		 * last.
		 */
		port_dma(n, desc, result, 8, true);
		port_dma(n, desc + 8, result + 2, 8, true);
	}
	REG(n, RX_RING(f->queue) + RING_HEAD) = r.head;
	port_queue_event(n, f->queue, false);
	return true;
}

static void fifo_pop(struct nic *n)
{
	struct rx_frame *f = n->fifo_head;

	n->fifo_head = f->next;
	n->fifo_bytes -= f->len;
	free(f);
}

/* The 82598 has this switch elsewhere, in a register that Linux leaves at 0. */
static bool drops_when_full(const struct nic *n, unsigned int queue)
{
	return n->is_82599 ? REG(n, srrctl(queue)) & SRRCTL_DROP :
			     REG(n, DROPEN) >> queue & 1;
}

/* Since when the first frame has waited only for planted limits. */
static int64_t rx_ready(const struct nic *n)
{
	return later(n->fifo_head->arrived, n->rx_resumed);
}

int64_t rx_due(struct nic *n)
{
	if (!n->fifo_head || n->rx_starved)
		return NEVER;
	return limits_rx_start(n, rx_ready(n));
}

/* Whether to store the frame again. The first half lets the guest settle, untimed. */
static bool rx_repeats(struct nic *n, int64_t when)
{
	if (!n->knob[KNOB_RX_REPEAT])
		return false;
	if (++n->repeats == n->knob[KNOB_RX_REPEAT] / 2)
		n->repeats_halfway = when;
	if (n->repeats < n->knob[KNOB_RX_REPEAT])
		return true;
	n->count[COUNT_REPEAT_NS] += when - n->repeats_halfway;
	n->knob[KNOB_RX_REPEAT] = 0;
	n->repeats = 0;
	return false;
}

/* A frame that waits for a descriptor holds up those of every other queue. */
void rx_step(struct nic *n, int64_t when)
{
	struct rx_frame *f = n->fifo_head;
	bool enabled = REG(n, RXCTRL) & RXCTRL_ENABLE;

	if (enabled && rx_store(n, f)) {
		limits_rx_charge(n, f->len, rx_ready(n), when);
		n->peer->count[COUNT_CORRUPT] += f->corrupt;
		n->peer->count[COUNT_DUPLICATE] += f->duplicate;
		if (rx_repeats(n, when))
			return;
	} else if (enabled && f->queue &&
		   !(REG(n, RX_RING(f->queue) + RING_CTL) & RING_ENABLE)) {
		n->count[COUNT_NO_QUEUE]++;
	} else if (enabled && drops_when_full(n, f->queue) && !n->repeats) {
		REG(n, QPRDC) += n->is_82599;
		n->count[COUNT_RING_MISSED]++;
		/* A copy of this frame would now be the first to arrive. */
		if (f->next)
			f->next->duplicate = false;
	} else {
		n->rx_starved = true;
		return;
	}
	fifo_pop(n);
	pause_watch_fifo(n, when);
}

/* Without a limit to wait for, a frame goes to its ring as soon as it can. */
static void rx_drain(struct nic *n, int64_t when)
{
	while (n->fifo_head && !n->rx_starved && !limits_rx_paced(n))
		rx_step(n, when);
}

void rx_resume(struct nic *n, int64_t now)
{
	n->rx_starved = false;
	n->rx_resumed = now;
	rx_drain(n, now);
}

void rx_discard(struct nic *n)
{
	while (n->fifo_head)
		fifo_pop(n);
	n->rx_starved = false;
}

/*
 * The segments of one large send leave together here, where a card would stop
 * between two of them. So what a paused sender still delivers always fits.
 */
static bool fifo_has_room(const struct nic *n, size_t len, int64_t when)
{
	return n->fifo_bytes + len <= REG(n, RXPBSIZE) ||
	       pause_end(n->peer) > when;
}

static void fifo_push(struct nic *n, const uint8_t *frame, size_t len,
		      int64_t when, bool duplicate)
{
	struct rx_frame *f = malloc(sizeof(*f) + len + MAX_GROWTH);

	if (!f)
		abort();
	*f = (struct rx_frame){ .len = len,
				.arrived = when,
				.duplicate = duplicate };
	memcpy(f->data, frame, len);
	rx_classify(n, f, frame);
	/* The port has given its word on the checksums by now. */
	f->corrupt = !duplicate && change_frame(n->peer, f->data, &f->len);
	rx_strip_vlan(n, f);

	*(n->fifo_head ? &n->fifo_tail->next : &n->fifo_head) = f;
	n->fifo_tail = f;
	n->fifo_bytes += f->len;
}

void rx_arrive(struct nic *n, const uint8_t *frame, size_t len, int64_t when)
{
	size_t longest = REG(n, HLREG0) & HLREG0_JUMBO ? REG(n, MAXFRS) >> 16 :
							 1518;

	if (!(REG(n, RXCTRL) & RXCTRL_ENABLE))
		return;
	REG(n, TPR)++;
	count_bytes(n, TOR, len);
	if (fault_strikes(n->peer, FAULT_CRC)) {
		REG(n, CRCERRS)++;
		n->peer->count[COUNT_CRC]++;
		return;
	}
	if (!rx_accepts(n, frame))
		return;
	if (len + FCS_BYTES >
	    longest + (get16(frame + 12) == ETHERTYPE_VLAN ? VLAN_TAG : 0)) {
		REG(n, ROC)++;
		return;
	}

	/*
	 * The driver expects GPRC to include misses, and the 82598's MPRC to
	 * include broadcasts.
	 */
	REG(n, GPRC)++;
	REG(n, BPRC) += is_broadcast(frame);
	REG(n, MPRC) += frame[0] & 1 && !(n->is_82599 && is_broadcast(frame));
	count_size(n, PRC64, len);
	if (!fifo_has_room(n, len, when)) {
		REG(n, MPC)++;
		limits_rx_missed(n);
		return;
	}
	count_bytes(n, GORC, len);

	fifo_push(n, frame, len, when, false);
	if (!n->fifo_tail->corrupt && fault_strikes(n->peer, FAULT_DUPLICATE) &&
	    fifo_has_room(n, len, when)) {
		REG(n, GPRC)++;
		count_bytes(n, GORC, len);
		fifo_push(n, frame, len, when, true);
	}
	rx_drain(n, when);
	if (n->rx_starved && !n->is_82599)
		REG(n, RNBC)++;
	pause_watch_fifo(n, when);
}
