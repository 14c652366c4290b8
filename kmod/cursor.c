// SPDX-License-Identifier: GPL-2.0
/*
 * A batch is patched a column at a time: one field in every frame, then the
 * next. Each loop then has all that it needs in registers.
 */
#include <wirerate/rate.h>
#include <wirerate/stamp.h>

#include "cursor.h"

void wr_cursor_init(struct wr_cursor *c, const struct wr_layout *layout,
		    u32 worker, u64 index)
{
	c->layout = *layout;
	c->index = index;
	c->frame = layout->first + index % layout->nr_frames;
	c->seq_base = layout->first_seq - index;
	c->stream = cpu_to_be16(layout->stream + worker);
}

/* The templates lie end to end, so their offsets add up their lengths. */
u64 wr_cursor_advance(struct wr_cursor *c, u32 n)
{
	const struct wr_layout *l = &c->layout;
	u64 rounds = (u32)(c->frame - l->first + n) / l->nr_frames;
	u32 from = c->frame->offset;

	c->frame = wr_cursor_peek(c, n);
	c->index += n;
	return rounds * l->nr_bytes + c->frame->offset - from;
}

/* Reading the clock costs more than patching, so a batch shares one time. */
void wr_cursor_set_time(struct wr_cursor *c, u64 now)
{
	struct timespec64 wall;

	if (likely(!c->layout.pktgen)) {
		c->time = cpu_to_be32(now / WR_STAMP_TICK_NS);
		return;
	}
	ktime_get_real_ts64(&wall);
	c->seconds = cpu_to_be32(wall.tv_sec);
	c->time = cpu_to_be32(wall.tv_nsec / NSEC_PER_USEC);
}

static __always_inline u64 wr_field_draw(const struct wr_field *f, u64 seed,
					 u64 flow)
{
	u64 pick = wr_random(seed, flow);

	return f->first +
	       f->step * (f->values ? mul_u64_u64_shr(pick, f->values, 64) :
				      pick);
}

static __always_inline void wr_cursor_put_field(struct wr_cursor *c, u32 i,
						u32 n, bool random)
{
	const struct wr_layout *l = &c->layout;
	u32 left = l->flow_length - c->index % l->flow_length;
	u64 flow = c->index / l->flow_length, seed = wr_random(l->seed, i);
	const struct wr_field f = l->field[i];
	/* The sums that a field does not feed go to a spare row. */
	u64 *first = c->sum[f.checksums & BIT(0) ? 0 : WIRERATE_MAX_CHECKSUMS];
	u64 *second = c->sum[f.checksums & BIT(1) ? 1 : WIRERATE_MAX_CHECKSUMS];
	u64 value;

	if (random)
		value = wr_field_draw(&f, seed, flow);
	else
		value = f.first + f.step * (f.values ? flow % f.values : flow);

	for (size_t k = 0; k < n; k++) {
		__be64 *window = (__be64 *)(c->data[k] + f.window);
		__be64 bytes = cpu_to_be64(value);
		u64 sum = (__force u32)bytes + ((__force u64)bytes >> 32);

		put_unaligned((get_unaligned(window) & f.keep) | bytes, window);
		first[k] += sum;
		second[k] += sum;

		if (unlikely(--left))
			continue;
		left = l->flow_length;
		if (random)
			value = wr_field_draw(&f, seed, ++flow);
		else
			value = value == f.last ? f.first : value + f.step;
	}
}

/* What is the same through the batch. Returns its sum. */
static __wsum wr_cursor_put_time(struct wr_cursor *c, u32 n)
{
	const struct wr_layout *l = &c->layout;
	size_t time_at = l->time_offset, stream_at = l->stream_offset;
	__be32 time = c->time, seconds = c->seconds;
	__be16 stream = c->stream;

	if (unlikely(l->pktgen)) {
		for (size_t k = 0; k < n; k++) {
			put_unaligned(seconds,
				      (__be32 *)(c->data[k] + time_at - 4));
			put_unaligned(time, (__be32 *)(c->data[k] + time_at));
		}
		return csum_add((__force __wsum)seconds, (__force __wsum)time);
	}
	for (size_t k = 0; k < n; k++) {
		u8 *data = c->data[k];

		put_unaligned(stream, (__be16 *)(data + stream_at));
		put_unaligned(time, (__be32 *)(data + time_at));
	}
	return csum_add(csum_unfold((__force __sum16)stream),
			(__force __wsum)time);
}

/*
 * Writes checksum @i, and with @stamped the sequence number that feeds it. The
 * template's checksum covers all but the bytes that were patched.
 */
static __always_inline void wr_cursor_put_sum(struct wr_cursor *c, u32 i, u32 n,
					      bool stamped, __wsum shared)
{
	const struct wr_layout *l = &c->layout;
	size_t sum_at = l->checksum[i].offset, seq_at = l->seq_offset;
	const struct wr_frame *frame = c->frame;
	const u8 *old = l->bytes + sum_at;
	u32 seq = c->seq_base + c->index;

	for (size_t k = 0; k < n; k++) {
		__sum16 was = get_unaligned((__sum16 *)(old + frame->offset));
		u64 sum =
			c->sum[i][k] + (__force u32)shared + (__force u16)~was;
		u8 *data = c->data[k];

		if (stamped) {
			__be32 number = cpu_to_be32(seq++);

			put_unaligned(number, (__be32 *)(data + seq_at));
			sum += (__force u32)number;
		}
		put_unaligned(
			csum_fold(csum_add((__force __wsum)sum, (__force __wsum)(sum >> 32))) ?:
				l->checksum[i].zero,
			(__sum16 *)(data + sum_at));
		if (++frame == l->end)
			frame = l->first;
	}
}

void wr_cursor_patch(struct wr_cursor *c, u32 n)
{
	const struct wr_layout *l = &c->layout;
	__wsum shared;
	u32 i = 0;

	for (u32 sum = 0; l->nr_fields && sum < l->nr_checksums; sum++)
		memset(c->sum[sum], 0, n * sizeof(c->sum[sum][0]));
	for (u32 field = 0; field < l->nr_fields; field++) {
		if (l->field[field].random)
			wr_cursor_put_field(c, field, n, true);
		else
			wr_cursor_put_field(c, field, n, false);
	}

	if (l->stamped) {
		shared = wr_cursor_put_time(c, n);
		if (l->nr_checksums)
			wr_cursor_put_sum(c, i++, n, true, shared);
		else
			for (u32 k = 0; k < n; k++)
				put_unaligned_be32(c->seq_base + c->index + k,
						   c->data[k] + l->seq_offset);
	}
	for (; l->nr_fields && i < l->nr_checksums; i++)
		wr_cursor_put_sum(c, i, n, false, 0);
}
