// SPDX-License-Identifier: GPL-2.0
/* Transmitting: the rings and the offloads. */
#include <string.h>

#include "frame.h"
#include "ring.h"

enum {
	MAX_SEND = 256 << 10,
	/* The adapter holds 40, and Intel's own drivers stay within this. */
	MAX_UNREPORTED = 32,
};

enum {
	L4_UDP,
	L4_TCP,
	L4_SCTP
};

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

/* A report is a whole descriptor, in which only the done bit means anything. */
static void tx_report(struct nic *n, unsigned int queue, uint64_t addr)
{
	struct tx_descriptor done = { .options = TXD_DD };

	queue_dma(n, queue, addr, &done, sizeof(done), true);
	port_queue_event(n, queue, true);
	n->tx_queue[queue].unreported = 0;
}

/* Sends the next packet of a ring; false if the ring holds no complete one. */
static bool tx_packet(struct nic *n, unsigned int queue)
{
	static uint8_t send[MAX_SEND + VLAN_TAG];
	struct tx_context *context = &n->tx_queue[queue].context;
	struct ring r = ring_load(n, TX_RING(queue));
	struct tx_descriptor d, first = { 0 };
	bool intact = true;
	unsigned int taken = 0;
	size_t len = 0;
	uint64_t addr;

	for (;;) {
		size_t part;

		if (!r.ready)
			return false;
		addr = ring_take(&r);
		if (!queue_dma(n, queue, addr, &d, sizeof(d), false))
			return false;
		if (!(d.command & TXD_DEXT)) {
			rule_broken(n, RULE_DESCRIPTOR, queue);
			return false;
		}
		taken++;
		if ((d.command & TXD_TYPE) == TXD_CONTEXT) {
			*context = tx_parse_context(&d);
			continue;
		}
		if (!len)
			first = d;
		part = d.command & TXD_LENGTH;
		if (len + part <= MAX_SEND &&
		    queue_dma(n, queue, d.buffer, send + len, part, false))
			len += part;
		else
			intact = false;
		if (d.command & TXD_EOP)
			break;
	}

	if (first.options & TXD_DD || (intact && !(first.command & TXD_TSE) &&
				       TXD_PAYLEN(first.options) != len))
		rule_broken(n, RULE_DESCRIPTOR, queue);
	if (intact && first.command & TXD_TSE)
		tx_segment(n, context, &first, send, len);
	else if (intact)
		tx_finish(n, context, &first, send, len, 0);

	REG(n, TX_RING(queue) + RING_HEAD) = r.head;
	n->tx_queue[queue].unreported += taken;
	if (n->tx_queue[queue].unreported > MAX_UNREPORTED ||
	    (!(d.command & TXD_RS) &&
	     REG(n, TX_RING(queue) + RING_CTL) & RING_WTHRESH))
		rule_broken(n, RULE_REPORTS, queue);
	if (d.command & TXD_RS || n->knob[KNOB_REPORT_ALL]) {
		n->count[COUNT_REPORT_ALL] += !(d.command & TXD_RS);
		tx_report(n, queue, addr);
	}
	return true;
}

int64_t tx_due(struct nic *n)
{
	return n->tx_waiting && n->link_up ? limits_start(n) : NEVER;
}

/* The rings take turns, a packet each. */
void tx_step(struct nic *n)
{
	uint64_t rest = n->tx_waiting >> n->tx_turn << n->tx_turn;
	unsigned int queue = __builtin_ctzll(rest ? rest : n->tx_waiting);

	wire_wait(n, pause_end(n));
	n->tx_current = queue;
	if (!tx_packet(n, queue) || !ring_load(n, TX_RING(queue)).ready)
		n->tx_waiting &= ~(1ull << queue);
	n->tx_turn = (queue + 1) % QUEUES;
}
