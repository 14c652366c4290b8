// SPDX-License-Identifier: GPL-2.0
/*
 * A batch is written a column at a time: one field in every frame, then the
 * next. Each loop then has all that it needs in registers.
 *
 * A sum is kept in both halves of a word. Two such add up to a third, so there
 * is nothing to fold for each frame.
 */
#include <linux/lcm.h>
#include <wirerate/drivers.h>
#include <wirerate/rate.h>
#include <wirerate/stamp.h>

#include "cursor.h"

/* The longest round of a field that a ring is made larger for. */
#define WR_MAX_PERIOD 4096
/* The frames that are stamped with no loop. */
#define WR_UNROLLED 8

void wr_cursor_init(struct wr_cursor *c, const struct wr_layout *layout,
		    u32 worker, u64 index)
{
	c->layout = *layout;
	wr_cursor_seek(c, index);
	c->seq_base = layout->first_seq - index;
	c->stream = cpu_to_be16(layout->stream + worker);
}

/* The frames after which field @f repeats; 0 if that is too many. */
static u32 wr_field_period(const struct wr_field *f, u32 flow_length)
{
	if (f->values == 1)
		return 1;
	if (f->random || f->values > WR_MAX_PERIOD / flow_length)
		return 0;
	return f->values * flow_length;
}

u32 wr_cursor_fit(struct wr_cursor *c, u32 slots, u32 most, u32 step)
{
	const struct wr_layout *l = &c->layout;
	u32 period = l->nr_frames, longest;

	slots = min(slots, most);
	c->prebuilt = period <= most;
	if (!c->prebuilt)
		return slots;

	longest = max(period, min_t(u32, most, WR_MAX_PERIOD));
	for (u32 i = 0; i < l->nr_fields; i++) {
		u32 own = wr_field_period(&l->field[i], l->flow_length);

		if (own && lcm(period, own) <= longest) {
			period = lcm(period, own);
		} else {
			c->patched_fields |= BIT(i);
			c->patched_sums |= l->field[i].checksums;
		}
	}
	/* Each buffer then keeps one descriptor of the direct engine's ring. */
	if (lcm(period, step) <= min_t(u32, most, WR_HWQ_MAX_DESCS))
		period = lcm(period, step);
	return min(roundup(slots, period), rounddown(most, period));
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

/* Writes field @i of @n frames, from frame @index on. */
static __always_inline void wr_cursor_put_field(struct wr_cursor *c, u32 i,
						const struct wr_buffer *b,
						u64 index, u32 n, bool random,
						u32 flow_length)
{
	const struct wr_field f = c->layout.field[i];
	u64 flow = index / flow_length,
	    seed = wr_random(c->layout.seed, f.draw);
	u32 left = flow_length - index % flow_length;
	/* The sums that a field does not feed go to a spare row. */
	u64 *first = c->gain[f.checksums & BIT(0) ? 0 : WIRERATE_MAX_CHECKSUMS];
	u64 *second =
		c->gain[f.checksums & BIT(1) ? 1 : WIRERATE_MAX_CHECKSUMS];
	u64 value;

	if (random)
		value = wr_field_draw(&f, seed, flow);
	else
		value = f.first + f.step * (f.values ? flow % f.values : flow);

	for (size_t k = 0; k < n; k++) {
		__be64 *window = (__be64 *)(b[k].data + f.window);
		__be64 bytes = cpu_to_be64(value);
		u64 sum = (__force u32)bytes + ((__force u64)bytes >> 32);

		put_unaligned((get_unaligned(window) & f.keep) | bytes, window);
		first[k] += sum;
		second[k] += sum;

		if (unlikely(--left))
			continue;
		left = flow_length;
		if (random)
			value = wr_field_draw(&f, seed, ++flow);
		else
			value = value == f.last ? f.first : value + f.step;
	}
}

/* Writes the @fields, which are bits, and leaves their sums in c->gain. */
static void wr_cursor_put_fields(struct wr_cursor *c, unsigned long fields,
				 const struct wr_buffer *b, u64 index, u32 n)
{
	const struct wr_layout *l = &c->layout;
	unsigned int i;

	for (i = 0; i < l->nr_checksums; i++)
		memset(c->gain[i], 0, n * sizeof(c->gain[i][0]));
	for_each_set_bit(i, &fields, l->nr_fields) {
		bool random = l->field[i].random;

		/* Constants give the usual cases loops of their own. */
		if (l->flow_length > 1)
			wr_cursor_put_field(c, i, b, index, n, random,
					    l->flow_length);
		else if (random)
			wr_cursor_put_field(c, i, b, index, n, true, 1);
		else
			wr_cursor_put_field(c, i, b, index, n, false, 1);
	}
}

static __always_inline u32 wr_sum_add(u32 a, u32 b)
{
	return (__force u32)csum_add((__force __wsum)a, (__force __wsum)b);
}

/*
 * Turns a plain total into a sum. Adding sums never gives 0 unless both are.
 * So a checksum that must not be 0 is added up from complements, and any other
 * is complemented last, which keeps it from being 0xffff.
 */
static __always_inline u32 wr_sum_of(u64 total, bool nonzero)
{
	u32 sum = wr_sum_add(total, total >> 32);

	sum = wr_sum_add(sum, ror32(sum, 16));
	return nonzero ? ~sum : sum;
}

static __always_inline void wr_sum_put(u32 sum, bool nonzero, u8 *at)
{
	put_unaligned(nonzero ? sum : ~sum, (u16 *)at);
}

/* Writes checksum @i where no stamp feeds it. @gain may be NULL. */
static __always_inline void wr_cursor_put_sums(const struct wr_cursor *c, u32 i,
					       const struct wr_buffer *b, u32 n,
					       const u64 *gain)
{
	const struct wr_checksum sum = c->layout.checksum[i];

	for (size_t k = 0; k < n; k++) {
		u32 more = gain ? wr_sum_of(gain[k], sum.nonzero) : 0;

		wr_sum_put(wr_sum_add(b[k].sum[i], more) ?: U32_MAX,
			   sum.nonzero, b[k].data + sum.offset);
	}
}

/*
 * The first checksum counts a buffer's place as its sequence number. What is
 * missing is then the same for a whole batch.
 */
static void wr_cursor_load_sums(struct wr_cursor *c, u32 i, struct wr_buffer *b,
				const struct wr_frame *frame, u32 place, u32 n)
{
	const struct wr_layout *l = &c->layout;
	const u8 *template = l->bytes + l->checksum[i].offset;
	u32 stream = l->pktgen ? 0 : (__force u16)c->stream;
	bool stamped = l->stamped && !i;

	for (u32 k = 0; k < n; k++) {
		u16 was = get_unaligned((u16 *)(template + frame->offset));
		u64 total = c->gain[i][k] + (u16)~was;

		if (stamped)
			total += (u64)stream + (__force u32)htonl(place + k);
		b[k].sum[i] = wr_sum_of(total, l->checksum[i].nonzero);
		if (++frame == l->end)
			frame = l->first;
	}
	if (l->nr_fields && !stamped)
		wr_cursor_put_sums(c, i, b, n, NULL);
}

static void wr_cursor_load_batch(struct wr_cursor *c, struct wr_buffer *b,
				 u32 place, u32 ahead, u32 n)
{
	const struct wr_frame *first = wr_cursor_peek(c, ahead), *frame = first;
	const struct wr_layout *l = &c->layout;

	for (u32 k = 0; k < n; k++) {
		memcpy(b[k].data, l->bytes + frame->offset, frame->len);
		if (l->stamped && !l->pktgen)
			put_unaligned(c->stream,
				      (__be16 *)(b[k].data + l->stream_offset));
		if (++frame == l->end)
			frame = l->first;
	}
	wr_cursor_put_fields(c, ~c->patched_fields, b, c->index + ahead, n);
	for (u32 i = 0; i < l->nr_checksums; i++)
		wr_cursor_load_sums(c, i, b, first, place, n);
}

void wr_cursor_load(struct wr_cursor *c, struct wr_buffer *ring, u32 first,
		    u32 n)
{
	for (u32 done = 0; done < n; done += WR_BATCH)
		wr_cursor_load_batch(c, ring + first + done, first + done, done,
				     min_t(u32, n - done, WR_BATCH));
}

/* What stamping needs, where the compiler can see that no store changes it. */
struct wr_stamper {
	size_t seq_at, time_at, sum_at;
	__be32 time;
	u32 shared; /* what the first checksum lacks, but for the fields */
	const u64 *gain; /* from the fields, if any that are patched feed it */
};

static __always_inline void wr_stamp_put(const struct wr_stamper *s,
					 const struct wr_buffer *b, u32 seq,
					 u32 more, bool nonzero)
{
	u32 sum = wr_sum_add(b->sum[0], more);
	u8 *data = b->data;

	put_unaligned_be32(seq, data + s->seq_at);
	put_unaligned(s->time, (__be32 *)(data + s->time_at));
	wr_sum_put(sum, nonzero, data + s->sum_at);
}

/*
 * For a time that follows the number, as in UDP, and numbers that differ only in their
 * last byte. One word then holds both, and counts with no change of byte order.
 */
static __always_inline void wr_stamps_put_joined(const struct wr_stamper *s,
						 const struct wr_buffer *b,
						 u32 seq, u32 n)
{
	u64 word =
		(__force u64)cpu_to_be64((u64)seq << 32 | be32_to_cpu(s->time));
	const u64 step = (__force u64)cpu_to_be64(BIT_ULL(32));

	/* This loop is all that most frames cost. */
	for (const struct wr_buffer *end = b + n; b < end; b += WR_UNROLLED) {
#pragma GCC unroll 8
		for (u32 k = 0; k < WR_UNROLLED; k++, word += step) {
			u32 sum = wr_sum_add(b[k].sum[0], s->shared);
			u8 *data = b[k].data;

			put_unaligned(word, (u64 *)(data + s->seq_at));
			wr_sum_put(sum, true, data + s->sum_at);
		}
	}
}

static __always_inline void wr_stamps_put(const struct wr_stamper *s,
					  const struct wr_buffer *b, u32 seq,
					  u32 n, bool nonzero)
{
	const struct wr_buffer *end = b + n;

	if (s->gain) {
		for (const u64 *gain = s->gain; b < end; b++, gain++)
			wr_stamp_put(s, b, seq++,
				     wr_sum_add(s->shared,
						wr_sum_of(*gain, nonzero)),
				     nonzero);
		return;
	}
	while (b < end) {
		u32 alike = min_t(u32, end - b, 256 - seq % 256);
		u32 k = 0;

		if (nonzero && s->time_at == s->seq_at + sizeof(seq)) {
			k = round_down(alike, WR_UNROLLED);
			wr_stamps_put_joined(s, b, seq, k);
		}
		for (b += k, seq += k, alike -= k; alike >= 4;
		     alike -= 4, b += 4, seq += 4) {
			wr_stamp_put(s, b, seq, s->shared, nonzero);
			wr_stamp_put(s, b + 1, seq + 1, s->shared, nonzero);
			wr_stamp_put(s, b + 2, seq + 2, s->shared, nonzero);
			wr_stamp_put(s, b + 3, seq + 3, s->shared, nonzero);
		}
		while (alike--)
			wr_stamp_put(s, b++, seq++, s->shared, nonzero);
	}
}

/* Stamps @n frames whose numbers, from @seq on, do not wrap. */
static void wr_cursor_stamp(const struct wr_cursor *c,
			    const struct wr_buffer *ring, u32 place, u32 seq,
			    u32 n, const u64 *gain)
{
	u64 total = (u64)(__force u32)c->time + (__force u32)c->seconds +
		    (__force u32)htonl(seq) + (__force u32)htonl(~place);
	const struct wr_buffer *b = ring + place;
	const struct wr_layout *l = &c->layout;
	struct wr_stamper s = {
		.seq_at = l->seq_offset,
		.time_at = l->time_offset,
		.sum_at = l->checksum[0].offset,
		.time = c->time,
		.shared = wr_sum_of(total, l->checksum[0].nonzero) ?: U32_MAX,
		.gain = c->patched_sums & BIT(0) ? gain : NULL,
	};

	for (u32 k = 0; l->pktgen && k < n; k++)
		put_unaligned(c->seconds,
			      (__be32 *)(b[k].data + s.time_at - 4));
	if (unlikely(!l->nr_checksums)) {
		for (u32 k = 0; k < n; k++) {
			put_unaligned_be32(seq + k, b[k].data + s.seq_at);
			put_unaligned(s.time,
				      (__be32 *)(b[k].data + s.time_at));
		}
	} else if (l->checksum[0].nonzero) {
		wr_stamps_put(&s, b, seq, n, true);
	} else {
		wr_stamps_put(&s, b, seq, n, false);
	}
}

void wr_cursor_patch(struct wr_cursor *c, const struct wr_buffer *ring,
		     u32 first, u32 n)
{
	const struct wr_layout *l = &c->layout;
	u32 seq = c->seq_base + c->index;
	u32 unwrapped = min_t(u64, n, BIT_ULL(32) - seq);

	for (u32 k = 0; unlikely(c->dst_mac) && k < n; k++)
		wr_cursor_redirect(c, ring[first + k].data);
	if (c->patched_fields) {
		wr_cursor_put_fields(c, c->patched_fields, ring + first,
				     c->index, n);
		for (u32 i = l->stamped; i < l->nr_checksums; i++)
			if (c->patched_sums & BIT(i))
				wr_cursor_put_sums(c, i, ring + first, n,
						   c->gain[i]);
	}
	if (!l->stamped)
		return;
	wr_cursor_stamp(c, ring, first, seq, unwrapped, c->gain[0]);
	if (unlikely(unwrapped < n))
		wr_cursor_stamp(c, ring, first + unwrapped, 0, n - unwrapped,
				c->gain[0] + unwrapped);
}
