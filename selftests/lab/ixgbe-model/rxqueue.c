// SPDX-License-Identifier: GPL-2.0
/*
 * The rules for a receive queue that has no interrupt, and so is not the driver's. They
 * hold while the port receives, which leaves out a driver that is setting it up.
 */
#include "ring.h"

static bool has_interrupt(const struct nic *n, unsigned int queue)
{
	return reg_byte(n, IVAR + (n->is_82599 ? 2 * queue : queue)) &
	       IVAR_VALID;
}

static bool is_enabled(const struct nic *n, unsigned int queue)
{
	return REG(n, RX_RING(queue) + RING_CTL) & RING_ENABLE;
}

/* Queue 0 is always some driver's, with an interrupt or without. */
static bool is_spare(const struct nic *n, unsigned int queue)
{
	return REG(n, RXCTRL) & RXCTRL_ENABLE && has_interrupt(n, 0) &&
	       !has_interrupt(n, queue);
}

bool rx_queue_is_polled(const struct nic *n, unsigned int queue)
{
	return is_spare(n, queue) && is_enabled(n, queue);
}

static bool is_steered_to(const struct nic *n, unsigned int queue)
{
	for (unsigned int i = 0; i < RSS_ENTRIES; i++)
		if ((reg_byte(n, RETA + i) & 15) == queue)
			return true;
	for (unsigned int i = 0; i < n->filters; i++)
		if (REG(n, FTQF(i)) & FTQF_ENABLE &&
		    L34T_QUEUE(REG(n, L34T_IMIR(i))) == queue)
			return true;
	return false;
}

static void check_target(struct nic *n, unsigned int queue)
{
	if (is_spare(n, queue) && !ring_load(n, RX_RING(queue)).ready &&
	    !is_steered_to(n, queue))
		rule_broken(n, RULE_STEERING, queue);
}

static uint32_t write_control(struct nic *n, unsigned int queue, uint32_t value,
			      int64_t now)
{
	uint32_t block = RX_RING(queue), len = REG(n, block + RING_LEN);
	uint32_t was = REG(n, block + RING_CTL) & RING_ENABLE;
	uint64_t bit = 1ull << queue;

	if ((value & RING_ENABLE) == was) {
		n->rx_switching &= ~bit;
		return value;
	}
	if (!was && (!len || (len | REG(n, block + RING_BAL)) % RING_ALIGN ||
		     REG(n, block + RING_HEAD) != REG(n, block + RING_TAIL) ||
		     !(REG(n, srrctl(queue)) & 0x1f)))
		rule_broken(n, RULE_RING_SHAPE, queue);
	/* The 82598 would keep descriptors back until an interrupt that never comes. */
	if (!was && !n->is_82599 && (value & RING_WTHRESH) > BIT(16))
		rule_broken(n, RULE_REPORTS, queue);
	if (was && is_steered_to(n, queue))
		rule_broken(n, RULE_STEERING, queue);
	if (!(n->rx_switching & bit)) {
		n->rx_switch_at[queue] = now + SWITCH_NS;
		n->count[COUNT_STUCK] += was && n->knob[KNOB_STUCK];
	}
	n->rx_switching |= bit;
	return (value & ~RING_ENABLE) | was;
}

static uint32_t write_ring(struct nic *n, unsigned int queue, unsigned int reg,
			   uint32_t value, int64_t now)
{
	if (reg == RING_CTL)
		return write_control(n, queue, value, now);
	if (is_enabled(n, queue) && (reg <= RING_LEN || reg == RING_HEAD))
		rule_broken(n, RULE_RING_IN_USE, queue);
	return value;
}

uint32_t rx_queue_write(struct nic *n, uint32_t offset, uint32_t value,
			int64_t now)
{
	unsigned int queue = (offset - RX_RING(0)) / 0x40, reg = offset % 0x40;
	unsigned int filter = (offset - FTQF(0)) / 4;

	/*
	 * A tail is wrong just after a reset too, when the port does not receive.
	 * But ixgbe disables its own queues before it stops refilling them.
	 */
	if (queue < QUEUES && reg == RING_TAIL && value &&
	    !n->unannounced_reset && !has_interrupt(n, queue) &&
	    (!is_enabled(n, queue) ||
	     value >= REG(n, RX_RING(queue) + RING_LEN) / DESCRIPTOR))
		rule_broken(n, RULE_TAIL, queue);
	if (queue < QUEUES && is_spare(n, queue))
		return write_ring(n, queue, reg, value, now);
	if (offset - RETA < RSS_ENTRIES)
		for (unsigned int shift = 0; shift < 32; shift += 8)
			check_target(n, value >> shift & 15);
	if (n->is_82599 && filter < FILTERS && value & FTQF_ENABLE) {
		check_target(n, L34T_QUEUE(REG(n, L34T_IMIR(filter))));
		n->filters = later(n->filters, filter + 1);
	}
	return value;
}

/* A queue that reads as stopped may still have a read of its ring open. */
void rx_queues_update(struct nic *n, int64_t now)
{
	for (uint64_t left = n->rx_switching | n->rx_late; left;
	     left &= left - 1) {
		unsigned int queue = __builtin_ctzll(left);
		uint8_t descriptor[DESCRIPTOR];
		uint64_t bit = 1ull << queue;
		bool stops = is_enabled(n, queue);

		if (now < n->rx_switch_at[queue] ||
		    (stops && n->knob[KNOB_STUCK]))
			continue;
		if (n->rx_late & bit)
			queue_dma(n, queue, ring_load(n, RX_RING(queue)).base,
				  descriptor, DESCRIPTOR, false);
		n->rx_late &= ~bit;
		if (!(n->rx_switching & bit))
			continue;
		n->rx_switching &= ~bit;
		REG(n, RX_RING(queue) + RING_CTL) ^= RING_ENABLE;
		n->rx_late |= stops ? bit : 0;
		n->rx_switch_at[queue] = now + port_slowest_read_ns(n);
	}
}
