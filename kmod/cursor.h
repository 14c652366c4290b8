/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sender's traffic is an endless sequence of frames: its templates in turn,
 * each patched with the fields and the stamp. Frame N depends only on N, so
 * workers share the sequence by starting at different places, and a frame that
 * the driver refused comes out the same the next time.
 */
#ifndef WR_CURSOR_H
#define WR_CURSOR_H

#include <linux/etherdevice.h>
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/string.h>
#include <net/checksum.h>
#include <uapi/linux/wirerate.h>
#include <wirerate/buffer.h>

#include "compat.h"

/* Frames handed over with bottom halves off, under one doorbell. */
#define WR_BATCH 256

struct wr_frame {
	u32 offset, len; /* in the set's bytes */
	u64 gap_ns;
};

/* A field is written through a window of 8 bytes, whatever its own width. */
struct wr_field {
	u64 first, step, last; /* shifted to their place in the window */
	u64 values; /* 0 stands for 2^64 */
	__be64 keep; /* the rest of the window */
	u32 window;
	u8 checksums, draw;
	bool random;
};

struct wr_checksum {
	u32 offset;
	bool nonzero; /* 0 is sent as 0xffff */
};

static_assert(sizeof_field(struct wr_buffer, sum) ==
	      WIRERATE_MAX_CHECKSUMS * sizeof(u32));

/* Checked against the shortest template: nothing here reaches outside one. */
struct wr_layout {
	const struct wr_frame *first, *end;
	const u8 *bytes;
	u32 nr_frames, nr_bytes, min_len, max_len;

	bool stamped, pktgen;
	u32 stream, first_seq;
	u32 stream_offset, seq_offset, time_offset;

	u32 nr_checksums, nr_fields;
	u32 flow_length;
	u64 seed;
	struct wr_checksum checksum[WIRERATE_MAX_CHECKSUMS];
	struct wr_field field[WIRERATE_MAX_FIELDS];
};

struct wr_cursor {
	u64 index;
	const struct wr_frame *frame; /* the template of frame @index */

	u32 seq_base; /* the sequence number, less @index */
	__be16 stream;
	__be32 time, seconds;
	u64 dst_mac; /* in place of the templates', or 0 */

	/* Whether buffers are loaded once, and not for each frame. */
	bool prebuilt;
	/* As bits: the fields that are patched, and the checksums they feed. */
	u32 patched_fields, patched_sums;
	/* What each checksum gains from the fields, for the batch in hand. */
	u64 gain[WIRERATE_MAX_CHECKSUMS + 1][WR_BATCH];

	struct wr_layout layout; /* a copy, on the worker's node */
};

void wr_cursor_init(struct wr_cursor *c, const struct wr_layout *layout,
		    u32 worker, u64 index);
/*
 * Returns the size for a ring of buffers: about @slots, and at most @most. If
 * it can, it picks one at which each buffer always meets the same template, and
 * sets c->prebuilt. Then a multiple of @step is preferred.
 */
u32 wr_cursor_fit(struct wr_cursor *c, u32 slots, u32 most, u32 step);
void wr_cursor_set_time(struct wr_cursor *c, u64 now);
/*
 * These two make the next @n frames in @ring, from buffer @first on, without
 * moving. Loading writes what the buffer can keep, and patching the rest, for a
 * batch at most. A buffer must be patched at the place where it was loaded.
 */
void wr_cursor_load(struct wr_cursor *c, struct wr_buffer *ring, u32 first,
		    u32 n);
void wr_cursor_patch(struct wr_cursor *c, const struct wr_buffer *ring,
		     u32 first, u32 n);
/* Steps over @n frames, and returns their bytes. */
u64 wr_cursor_advance(struct wr_cursor *c, u32 n);

static inline void wr_cursor_redirect(const struct wr_cursor *c, u8 *frame)
{
	if (unlikely(c->dst_mac))
		u64_to_ether_addr(c->dst_mac, frame);
}

static inline void wr_cursor_seek(struct wr_cursor *c, u64 index)
{
	c->index = index;
	c->frame = c->layout.first + index % c->layout.nr_frames;
}

/* The template of the frame that is @ahead of the cursor. */
static inline const struct wr_frame *wr_cursor_peek(const struct wr_cursor *c,
						    u32 ahead)
{
	const struct wr_layout *l = &c->layout;

	return l->first + (u32)(c->frame - l->first + ahead) % l->nr_frames;
}

#endif
