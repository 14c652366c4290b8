/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sender's traffic is an endless sequence of frames: its templates in turn,
 * each patched with the fields and the stamp. Frame N depends only on N, so
 * workers share the sequence by starting at different places, and a frame that
 * the driver refused comes out the same the next time.
 */
#ifndef WR_CURSOR_H
#define WR_CURSOR_H

#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/string.h>
#include <net/checksum.h>
#include <uapi/linux/wirerate.h>

#include "compat.h"

struct wr_frame {
	u32 offset, len; /* in the deck's bytes */
	u64 gap_ns;
};

/* A field is written through a window of 8 bytes, whatever its own width. */
struct wr_field {
	u64 first, step, last; /* shifted to their place in the window */
	u64 values; /* 0 stands for 2^64 */
	__be64 keep; /* the rest of the window */
	u32 window;
	u8 checksums;
	bool random;
};

struct wr_checksum {
	u32 offset;
	__sum16 zero; /* what to send in place of 0 */
};

/* Checked against the shortest template: nothing here reaches outside one. */
struct wr_layout {
	const struct wr_frame *first, *end;
	const u8 *bytes;
	u32 min_len, max_len;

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
	const struct wr_frame *frame;
	u64 index;
	u64 bytes; /* of all the frames stepped over */

	u32 seq_base; /* the sequence number, less @index */
	__be16 stream;
	__be32 time, seconds;
	__wsum stamp_sum; /* of those three */

	u64 flow;
	u32 flow_left;
	u64 value[WIRERATE_MAX_FIELDS];

	struct wr_layout layout; /* a copy, on the worker's node */
};

void wr_cursor_init(struct wr_cursor *c, const struct wr_layout *layout,
		    u32 worker, u64 index);
void wr_cursor_seek(struct wr_cursor *c, u64 index, u64 bytes);
void wr_cursor_set_time(struct wr_cursor *c, u64 now);
void wr_cursor_next_flow(struct wr_cursor *c);
__wsum wr_cursor_put_fields(const struct wr_cursor *c, u8 *data);

static inline const u8 *wr_cursor_template(const struct wr_cursor *c)
{
	return c->layout.bytes + c->frame->offset;
}

/* The template's checksum covers all but the bytes whose sum is @added. */
static inline void wr_cursor_put_checksum(const struct wr_cursor *c, u8 *data,
					  unsigned int i, __wsum added)
{
	const struct wr_checksum *checksum = &c->layout.checksum[i];
	const void *old = wr_cursor_template(c) + checksum->offset;
	__sum16 sum = get_unaligned((const __sum16 *)old);

	sum = csum_fold(csum_add(added, ~csum_unfold(sum))) ?: checksum->zero;
	put_unaligned(sum, (__sum16 *)(data + checksum->offset));
}

/* Turns a copy of the template, patched before or not, into the frame. */
static __always_inline void wr_cursor_patch(const struct wr_cursor *c, u8 *data)
{
	const struct wr_layout *l = &c->layout;
	__wsum sum = c->stamp_sum;

	if (l->nr_fields)
		sum = csum_add(sum, wr_cursor_put_fields(c, data));
	else if (!l->stamped)
		return;

	if (l->stamped) {
		__be32 seq = cpu_to_be32(c->seq_base + c->index);

		if (likely(!l->pktgen))
			put_unaligned(c->stream,
				      (__be16 *)(data + l->stream_offset));
		else
			put_unaligned(c->seconds,
				      (__be32 *)(data + l->time_offset - 4));
		put_unaligned(seq, (__be32 *)(data + l->seq_offset));
		put_unaligned(c->time, (__be32 *)(data + l->time_offset));
		sum = csum_add(sum, (__force __wsum)seq);
	}
	if (l->nr_checksums)
		wr_cursor_put_checksum(c, data, 0, sum);
}

static inline void wr_cursor_copy(const struct wr_cursor *c, u8 *data)
{
	memcpy(data, wr_cursor_template(c), c->frame->len);
}

static __always_inline void wr_cursor_advance(struct wr_cursor *c)
{
	c->bytes += c->frame->len;
	c->index++;
	if (++c->frame == c->layout.end)
		c->frame = c->layout.first;
	if (c->layout.nr_fields && !--c->flow_left)
		wr_cursor_next_flow(c);
}

#endif
