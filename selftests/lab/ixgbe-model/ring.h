/* SPDX-License-Identifier: GPL-2.0 */
/* A descriptor ring, in either direction. */
#ifndef RING_H
#define RING_H

#include "port.h"

enum {
	DESCRIPTOR = 16
};

struct ring {
	uint64_t base;
	unsigned int size, head,
		ready; /* ready: descriptors the hardware owns */
};

/* A ring that is off, or whose pointers lie outside it, has nothing ready. */
static inline struct ring ring_load(struct nic *n, unsigned int block)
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
static inline uint64_t ring_take(struct ring *r)
{
	uint64_t addr = r->base + DESCRIPTOR * r->head;

	r->head = (r->head + 1) % r->size;
	r->ready--;
	return addr;
}

#endif
