/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares a batch of received frames with those that should have come. lanes.h has
 * the code, which is built here once for each width of register.
 *
 * A frame is read in lines of 64 bytes: those from its start, and one that ends
 * where it does. So that each load has one aligned side, a received frame starts at
 * a multiple of 64 and an expected one ends at one. Before a frame that is shorter
 * than a line, both have zeros.
 */
#ifndef WIRERATE_MATCH_H
#define WIRERATE_MATCH_H

#include <asm/byteorder.h>

#include "buffer.h"

#define WR_LINE 64L
/* Short frames are compared in groups of this many, with no loop. */
#define WR_GROUP 8

/* The second half of a receive descriptor, once the adapter has written it. */
union wr_rx_result {
	struct {
		__le32 status;
		__le16 len, vlan;
	};
	__le64 all;
};

#define WR_RX_DONE 0x1
#define WR_RX_LAST 0x2 /* of its frame's buffers */
#define WR_RX_BAD_FRAME 0x3b000000
/* What must be as expected: those, and the length. */
#define WR_RX_TELLING \
	(0xffffULL << 32 | WR_RX_DONE | WR_RX_LAST | WR_RX_BAD_FRAME)
/* The frame had a tag. If the adapter takes tags off, it is in @vlan. */
#define WR_RX_TAGGED 0x8

/* An advanced receive descriptor. The adapter overwrites all of it. */
struct wr_rx_desc {
	__le64 address;
	union wr_rx_result result;
} __aligned(16);

struct wr_batch {
	const struct wr_rx_desc *desc;
	u8 *const *got;
	const struct wr_buffer *want;
	const union wr_rx_result *result; /* that each should have */
	u32 untagged; /* a status that none may have, since its tag is gone; or 0 */
	bool uniform; /* all of those are the same */
};

struct wr_matcher {
	/* Whether the first @n frames, at least one, are all as expected. */
	bool (*match)(const struct wr_batch *batch, size_t n);
	void (*copy)(struct wr_rx_desc *to, const struct wr_rx_desc *from,
		     size_t n);
};

#ifdef WR_BUILD_MATCHERS

#define WR_LANES(name) wr_##name##_words
#define WR_LANE_SHAPE
#define WR_LANE_CODE
#define WR_LANE_FOLD(lane) (lane)
#include "lanes.h"

/* sparse knows no vectors. */
#if defined(__x86_64__) && !defined(__CHECKER__)
#define WR_HAS_VECTORS

#define WR_LANES(name) wr_##name##_sse2
#define WR_LANE_SHAPE __attribute__((__vector_size__(16)))
#define WR_LANE_CODE __attribute__((__target__("sse2")))
#define WR_LANE_FOLD(lane) ((lane)[0] | (lane)[1])
#include "lanes.h"

#define WR_LANES(name) wr_##name##_avx2
#define WR_LANE_SHAPE __attribute__((__vector_size__(32)))
#define WR_LANE_CODE __attribute__((__target__("avx2")))
#define WR_LANE_FOLD(lane) ((lane)[0] | (lane)[1] | (lane)[2] | (lane)[3])
#include "lanes.h"
#endif

#endif
#endif
