// SPDX-License-Identifier: GPL-2.0
/*
 * The data path: transmit rings, offloads, the wire, receive filters and
 * receive rings.
 */
#include <stdlib.h>
#include <string.h>

#include "frame.h"
#include "port.h"

enum {
	DESCRIPTOR = 16,
	VLAN_TAG = 4,
	MAX_SEND = 256 << 10
};

enum {
	L4_UDP,
	L4_TCP,
	L4_SCTP
};

struct ring {
	uint64_t base;
	unsigned int size, head,
		ready; /* ready: descriptors the hardware owns */
};

/* A ring that is off, or whose pointers lie outside it, has nothing ready. */
static struct ring ring_load(struct nic *n, unsigned int block)
{
	unsigned int tail = REG(n, block + RING_TAIL);
	struct ring r = {
		.base = (uint64_t)REG(n, block + RING_BAH) << 32 |
			REG(n, block + RING_BAL),
		.size = REG(n, block + RING_LEN) / DESCRIPTOR,
		.head = REG(n, block + RING_HEAD),
	};

	if (REG(n, block + RING_CTL) & RING_ENABLE && r.head < r.size &&
	    tail < r.size)
		r.ready = (tail + r.size - r.head) % r.size;
	return r;
}

/* Returns the address of the descriptor at the head, and steps past it. */
static uint64_t ring_take(struct ring *r)
{
	uint64_t addr = r->base + DESCRIPTOR * r->head;

	r->head = (r->head + 1) % r->size;
	r->ready--;
	return addr;
}

/* ---- Statistics ---- */

static bool is_broadcast(const uint8_t *frame)
{
	return !memcmp(frame, "\xff\xff\xff\xff\xff\xff", 6);
}

/*
 * The driver reads the high word of a byte counter on the 82598, the low word
 * on the 82599.
 */
static void count_bytes(struct nic *n, unsigned int counter, size_t len)
{
	REG(n, counter + (n->is_82599 ? 0 : 4)) += len + FCS_BYTES;
}

static void count_size(struct nic *n, unsigned int first_bucket, size_t len)
{
	static const unsigned int limit[] = { 64, 127, 255, 511, 1023 };
	unsigned int i = 0;

	while (i < 5 && len + FCS_BYTES > limit[i])
		i++;
	REG(n, first_bucket + 4 * i)++;
}

/* ---- Receive ---- */

struct rx_frame {
	struct rx_frame *next;
	unsigned int queue, vlan;
	uint32_t type, hash, status;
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

/* Checks the checksums and lets RSS choose the queue. */
static void rx_classify(struct nic *n, struct rx_frame *f)
{
	static const struct {
		uint32_t enable, type;
	} rss[2][3] = {
		{ { MRQC_IP4, 2 }, { MRQC_TCP4, 1 }, { MRQC_UDP4, 7 } },
		{ { MRQC_IP6, 5 }, { MRQC_TCP6, 3 }, { MRQC_UDP6, 8 } },
	};
	struct frame_info info = frame_inspect(f->data, f->len);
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
		f->queue = reg_byte(n, RETA + f->hash % 128) & 15;
	}
}

static void rx_strip_vlan(struct nic *n, struct rx_frame *f)
{
	bool wanted = n->is_82599 ?
			      REG(n, RX_RING(f->queue) + RING_CTL) & RING_VME :
			      REG(n, VLNCTRL) & VLNCTRL_VME;

	if (!wanted || get16(f->data + 12) != ETHERTYPE_VLAN)
		return;
	f->status |= RXD_VP;
	f->vlan = get16(f->data + 14);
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
		uint64_t desc = ring_take(&r), buffer;

		if (port_dma(n, desc, &buffer, 8, false))
			port_dma(n, buffer, f->data + done, part, true);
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

void rx_drain(struct nic *n)
{
	while (n->fifo_head && REG(n, RXCTRL) & RXCTRL_ENABLE) {
		if (!rx_store(n, n->fifo_head)) {
			if (!n->is_82599 ||
			    !(REG(n, srrctl(n->fifo_head->queue)) &
			      SRRCTL_DROP))
				return;
			REG(n, QPRDC)++;
		}
		fifo_pop(n);
	}
}

void rx_discard(struct nic *n)
{
	while (n->fifo_head)
		fifo_pop(n);
}

static void rx_arrive(struct nic *n, const uint8_t *frame, size_t len)
{
	size_t longest = REG(n, HLREG0) & HLREG0_JUMBO ? REG(n, MAXFRS) >> 16 :
							 1518;
	struct rx_frame *f;

	if (!(REG(n, RXCTRL) & RXCTRL_ENABLE))
		return;
	REG(n, TPR)++;
	count_bytes(n, TOR, len);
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
	if (n->fifo_bytes + len > RX_FIFO_BYTES) {
		REG(n, MPC)++;
		return;
	}
	count_bytes(n, GORC, len);

	f = malloc(sizeof(*f) + len);
	if (!f)
		abort();
	*f = (struct rx_frame){ .len = len };
	memcpy(f->data, frame, len);
	rx_classify(n, f);
	rx_strip_vlan(n, f);

	*(n->fifo_head ? &n->fifo_tail->next : &n->fifo_head) = f;
	n->fifo_tail = f;
	n->fifo_bytes += f->len;
	rx_drain(n);
	if (n->fifo_head && !n->is_82599)
		REG(n, RNBC)++;
}

/* ---- The wire ---- */

/*
 * Sends a finished frame, which starts at wire_free. The buffer has room for
 * padding.
 */
static void wire_send(struct nic *n, uint8_t *frame, size_t len)
{
	unsigned int mbps = limits_wire_mbps(n);

	if (len < MIN_FRAME) {
		memset(frame + len, 0, MIN_FRAME - len);
		len = MIN_FRAME;
	}
	limits_charge(n, len);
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
	if (mbps) {
		uint64_t scaled = (len + FCS_BYTES + GAP_BYTES) * 8 * 1000 +
				  n->wire_carry;

		n->wire_free += scaled / mbps;
		n->wire_carry = scaled % mbps;
	}
	if (!n->sink && n->peer && !limits_lose(n))
		rx_arrive(n->peer, frame, len);
}

/* An idle wire saves up no credit. */
static void wire_idle(struct nic *n, int64_t now)
{
	if (n->wire_free < now && !(n->tx_waiting && link_up(n))) {
		n->wire_free = now;
		n->wire_carry = 0;
	}
}

/* ---- Transmit ---- */

struct tx_descriptor {
	uint64_t buffer;
	uint32_t command, options;
};

static struct tx_context tx_parse_context(const struct tx_descriptor *d)
{
	unsigned int lengths = d->buffer, l3 = lengths >> 9 & 0x7f;

	return (struct tx_context){
		.l3 = l3,
		.l4 = l3 + (lengths & 0x1ff),
		.vlan = lengths >> 16,
		.ipv4 = d->command & TXC_IPV4,
		.l4_type = TXC_L4(d->command),
		.l4_len = d->options >> 8 & 0xff,
		.mss = d->options >> 16,
	};
}

/* The checksum fields arrive holding a partial sum, which `seed` completes. */
static void tx_checksums(const struct tx_context *c, uint32_t options,
			 uint8_t *frame, size_t len, uint32_t seed)
{
	static const unsigned int field[4] = {
		[L4_UDP] = 6, [L4_TCP] = 16, [L4_SCTP] = 8
	};
	uint8_t *l4 = frame + c->l4;

	if (c->l4 >= len)
		return;
	if (options & TXD_IXSM)
		put16(frame + c->l3 + 10,
		      inet_checksum(frame + c->l3, c->l4 - c->l3, 0));
	if (!(options & TXD_TXSM))
		return;
	if (c->l4_type == L4_SCTP) {
		uint32_t crc = sctp_checksum(l4, len - c->l4);

		memcpy(l4 + field[L4_SCTP], &crc, 4);
	} else {
		unsigned int sum = inet_checksum(l4, len - c->l4, seed);

		put16(l4 + field[c->l4_type],
		      sum || c->l4_type == L4_TCP ? sum : 0xffff);
	}
}

/* Applies checksum and VLAN offloads to one frame and sends it. */
static void tx_finish(struct nic *n, const struct tx_context *c,
		      const struct tx_descriptor *first, uint8_t *frame,
		      size_t len, uint32_t seed)
{
	tx_checksums(c, first->options, frame, len, seed);
	if (first->command & TXD_VLE && len >= 12) {
		memmove(frame + 12 + VLAN_TAG, frame + 12, len - 12);
		put16(frame + 12, ETHERTYPE_VLAN);
		put16(frame + 14, c->vlan);
		len += VLAN_TAG;
	}
	/* Without IFCS the guest supplied the FCS. It is dropped unchecked. */
	if (!(first->command & TXD_IFCS) && len >= FCS_BYTES)
		len -= FCS_BYTES;
	wire_send(n, frame, len);
}

/* Cuts a large TCP or UDP send into frames of one MSS each. */
static void tx_segment(struct nic *n, const struct tx_context *c,
		       const struct tx_descriptor *first, const uint8_t *send,
		       size_t len)
{
	static uint8_t frame[MAX_SEND + VLAN_TAG];
	uint8_t *ip = frame + c->l3, *l4 = frame + c->l4;
	size_t header = c->l4 + c->l4_len;

	for (size_t done = 0, index = 0; c->mss && header + done < len;
	     done += c->mss, index++) {
		bool last = len - header - done <= c->mss;
		size_t part = last ? len - header - done : c->mss;

		memcpy(frame, send, header);
		memcpy(frame + header, send + header + done, part);
		if (c->ipv4) {
			put16(ip + 2, header + part - c->l3);
			put16(ip + 4, get16(ip + 4) + index);
		} else {
			put16(ip + 4, header + part - c->l3 - 40);
		}
		if (c->l4_type == L4_TCP) {
			uint32_t sequence =
				(get16(l4 + 4) << 16 | get16(l4 + 6)) + done;

			put16(l4 + 4, sequence >> 16);
			put16(l4 + 6, sequence);
			l4[13] &= ~((last ? 0 : 0x09) |
				    (index ? 0x80 : 0)); /* FIN and PSH; CWR */
		} else {
			put16(l4 + 4, c->l4_len + part);
		}
		tx_finish(n, c, first, frame, header + part, c->l4_len + part);
	}
}

/* Sends the next packet of a ring; false if the ring holds no complete one. */
static bool tx_packet(struct nic *n, unsigned int queue)
{
	static uint8_t send[MAX_SEND + VLAN_TAG];
	struct tx_context *context = &n->tx_context[queue];
	struct ring r = ring_load(n, TX_RING(queue));
	struct tx_descriptor d, first = { 0 };
	bool intact = true;
	size_t len = 0;
	uint64_t addr;

	for (;;) {
		size_t part;

		if (!r.ready)
			return false;
		addr = ring_take(&r);
		if (!port_dma(n, addr, &d, sizeof(d), false))
			return false;
		if ((d.command & TXD_TYPE) == TXD_CONTEXT) {
			*context = tx_parse_context(&d);
			continue;
		}
		if (!len)
			first = d;
		part = d.command & TXD_LENGTH;
		if (len + part <= MAX_SEND &&
		    port_dma(n, d.buffer, send + len, part, false))
			len += part;
		else
			intact = false;
		if (d.command & TXD_EOP)
			break;
	}

	if (intact && first.command & TXD_TSE)
		tx_segment(n, context, &first, send, len);
	else if (intact)
		tx_finish(n, context, &first, send, len, 0);

	REG(n, TX_RING(queue) + RING_HEAD) = r.head;
	if (d.command & TXD_RS) {
		uint32_t done = TXD_DD;

		port_dma(n, addr + 12, &done, sizeof(done), true);
		port_queue_event(n, queue, true);
	}
	return true;
}

/*
 * Sends every frame whose turn on the wire has come, one packet per ring in
 * rotation. This runs before each tail write takes effect, so catching up
 * never sends a frame earlier than the guest queued it.
 */
void tx_advance(struct nic *card, int64_t now)
{
	struct nic *n;

	while ((n = limits_next_sender(card, now))) {
		uint64_t later = n->tx_waiting >> n->tx_turn << n->tx_turn;
		unsigned int queue =
			__builtin_ctzll(later ? later : n->tx_waiting);

		if (!tx_packet(n, queue) || !ring_load(n, TX_RING(queue)).ready)
			n->tx_waiting &= ~(1ull << queue);
		n->tx_turn = (queue + 1) % QUEUES;
	}
	wire_idle(card, now);
	if (card->peer)
		wire_idle(card->peer, now);
}
