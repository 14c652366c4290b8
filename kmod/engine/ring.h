/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of buffers that are sent again and again. We keep one reference to
 * each and lend the driver a second, so its free only counts back down to ours.
 * Until it has, nothing in the buffer may change, not even the length.
 */
#ifndef WR_RING_H
#define WR_RING_H

#include "engine.h"

struct wr_ring {
	u32 next, size;
	/* Both list the first slots again at the end, so no batch wraps. */
	struct wr_buffer *buffer;
	union {
		DECLARE_FLEX_ARRAY(void *, slot);
		DECLARE_FLEX_ARRAY(struct sk_buff *, skb);
		DECLARE_FLEX_ARRAY(struct xdp_frame *, frame);
	};
};

/* Allocates a slot with room for @len bytes of data; NULL if it cannot. */
typedef void *wr_slot_fn(const struct wr_stream *s, u32 len);

/* Sets s->priv to a ring, which holds the slots made so far even on failure. */
int wr_ring_fill(struct wr_stream *s, wr_slot_fn *make, u32 len,
		 size_t slot_bytes, struct netlink_ext_ack *extack);

static inline void wr_ring_advance(struct wr_ring *ring, u32 n)
{
	ring->next = (ring->next + n) % ring->size;
}

void wr_ring_skip(struct wr_stream *s, u64 n);

/* The rest is for rings of skbs. */

int wr_ring_init(struct wr_stream *s, u32 len, struct netlink_ext_ack *extack);
void wr_ring_uninit(struct wr_stream *s);
u32 wr_ring_held(struct wr_stream *s);

/*
 * Takes up to @n free slots, from ring->next on. Returns how many;
 * each must then be sent or put back.
 */
u32 wr_ring_take(struct wr_stream *s, u32 n);
void wr_ring_put_back(struct wr_ring *ring, u32 from, u32 to);
/* Offers the @n slots taken, and returns how many were accepted. */
u32 wr_ring_send(struct wr_stream *s, u32 n);

#endif
