// SPDX-License-Identifier: GPL-2.0
/* The registers of the transmit queues, and the rules for using them. */
#include "ring.h"

enum {
	/* The descriptors that the adapter fetches ahead of their frames. */
	PREFETCH = 40,
	QUEUES_82598 = 32,
};

static const char *const rules[] = {
	[RULE_NO_SUCH_QUEUE] = "the chip has no such queue",
	[RULE_RING_SHAPE] = "enabled with a bad base, length, head or tail",
	[RULE_RING_IN_USE] = "its ring was changed while it was enabled",
	[RULE_TAIL] = "a tail outside the ring, or while it was disabled",
	[RULE_DESCRIPTOR] = "a descriptor that is stale or malformed",
	[RULE_REPORTS] = "too few reports, or few with a write-back threshold",
	[RULE_DMA] = "DMA to memory that is not mapped",
	[RULE_STEERING] = "frames were steered to it while it was not ready",
};

/* Each is told once, since a sender that breaks it does so for every frame. */
void rule_broken(struct nic *n, enum rule rule, unsigned int queue)
{
	if (!(n->broken_rules & BIT(rule)) && !n->knob[KNOB_QUIET])
		fprintf(stderr,
			"ixgbe-model: port %u: broken rule: queue %u: %s\n",
			n->index, queue, rules[rule]);
	n->broken_rules |= BIT(rule);
}

bool queue_dma(struct nic *n, unsigned int queue, uint64_t addr, void *buf,
	       size_t len, bool to_guest)
{
	if (!port_is_master(n))
		return false;
	if (n->host->dma(n->ctx, addr, buf, len, to_guest))
		return true;
	rule_broken(n, RULE_DMA, queue);
	return false;
}

static bool is_enabled(const struct nic *n, unsigned int queue)
{
	return REG(n, TX_RING(queue) + RING_CTL) & RING_ENABLE;
}

unsigned int queues_enabled(const struct nic *n)
{
	unsigned int count = 0;

	for (unsigned int queue = 0; queue < QUEUES; queue++)
		count += is_enabled(n, queue) + rx_queue_is_polled(n, queue);
	return count;
}

/* A queue's last act, which catches memory that was freed too early. */
static void read_ring(struct nic *n, unsigned int queue)
{
	uint8_t descriptor[DESCRIPTOR];

	queue_dma(n, queue, ring_load(n, TX_RING(queue)).base, descriptor,
		  DESCRIPTOR, false);
}

static void queue_switch(struct nic *n, unsigned int queue, int64_t now)
{
	if (ring_load(n, TX_RING(queue)).ready) {
		/* With work in hand it has a read open. */
		n->tx_late |= 1ull << queue;
		n->tx_queue[queue].late_at = now + port_slowest_read_ns(n);
	} else if (is_enabled(n, queue)) {
		read_ring(n, queue);
	}
	REG(n, TX_RING(queue) + RING_CTL) ^= RING_ENABLE;
	n->tx_queue[queue].unreported = 0;
	n->tx_switching &= ~(1ull << queue);
}

void queues_update(struct nic *n, int64_t now)
{
	rx_queues_update(n, now);
	for (uint64_t left = n->tx_switching | n->tx_late; left;
	     left &= left - 1) {
		unsigned int queue = __builtin_ctzll(left);
		const struct tx_queue *q = &n->tx_queue[queue];
		uint64_t bit = 1ull << queue;

		if (n->tx_late & bit && now >= q->late_at) {
			n->tx_late &= ~bit;
			read_ring(n, queue);
		}
		if (n->tx_switching & bit && now >= q->switch_at &&
		    !(n->knob[KNOB_STUCK] && is_enabled(n, queue)))
			queue_switch(n, queue, now);
	}
}

uint32_t queue_read(struct nic *n, uint32_t offset)
{
	uint32_t block = offset & ~0x3fu;
	struct ring r = ring_load(n, block);

	if (offset - block == RING_HEAD && r.ready)
		return (r.head + earlier(r.ready, PREFETCH)) % r.size;
	if (offset - block == RING_CTL && !n->is_82599 && !n->link_up)
		return REG(n, offset) & ~RING_ENABLE;
	return REG(n, offset);
}

static void write_control(struct nic *n, unsigned int queue, uint32_t value,
			  int64_t now)
{
	uint32_t block = TX_RING(queue), len = REG(n, block + RING_LEN);
	uint32_t was = REG(n, block + RING_CTL) & RING_ENABLE;
	uint64_t bit = 1ull << queue;

	REG(n, block + RING_CTL) = (value & ~(RING_ENABLE | RING_FLUSH)) | was;
	if ((value & RING_ENABLE) == was) {
		n->tx_switching &= ~bit;
		return;
	}
	if (!was && (!len || (len | REG(n, block + RING_BAL)) % RING_ALIGN ||
		     REG(n, block + RING_HEAD) != REG(n, block + RING_TAIL)))
		rule_broken(n, RULE_RING_SHAPE, queue);
	if (!(n->tx_switching & bit)) {
		n->tx_queue[queue].switch_at = now + SWITCH_NS;
		n->count[COUNT_STUCK] += was && n->knob[KNOB_STUCK];
	}
	n->tx_switching |= bit;
}

/* Setting a ring up writes 0 to the tail, so only another value is a doorbell. */
static void write_tail(struct nic *n, unsigned int queue, uint32_t value)
{
	uint32_t size = REG(n, TX_RING(queue) + RING_LEN) / DESCRIPTOR;

	if (value && (value >= size || !is_enabled(n, queue)) &&
	    !n->unannounced_reset)
		rule_broken(n, RULE_TAIL, queue);
	n->count[COUNT_DOORBELLS] += is_enabled(n, queue);
	REG(n, TX_RING(queue) + RING_TAIL) = value;
	n->tx_waiting |= 1ull << queue;
}

void queue_write(struct nic *n, uint32_t offset, uint32_t value, int64_t now)
{
	unsigned int queue = (offset - TX_RING(0)) / 0x40, reg = offset % 0x40;

	if (queue >= (n->is_82599 ? QUEUES : QUEUES_82598)) {
		/* Those of the 82599's other layouts exist, and send nothing. */
		if (n->is_82599 && REG(n, MTQC))
			REG(n, offset) = value;
		else if (reg == RING_TAIL && value)
			rule_broken(n, RULE_NO_SUCH_QUEUE, queue);
	} else if (reg == RING_CTL) {
		write_control(n, queue, value, now);
	} else if (reg == RING_TAIL) {
		write_tail(n, queue, value);
	} else {
		if (is_enabled(n, queue) &&
		    (reg <= RING_LEN || reg == RING_HEAD))
			rule_broken(n, RULE_RING_IN_USE, queue);
		REG(n, offset) = value;
	}
}
