// SPDX-License-Identifier: GPL-2.0
#include <wirerate/rate.h>
#include <wirerate/stamp.h>

#include "cursor.h"

static u64 wr_field_random(const struct wr_cursor *c, unsigned int i)
{
	const struct wr_field *f = &c->layout.field[i];
	u64 pick = wr_random(c->layout.seed, c->flow * WIRERATE_MAX_FIELDS + i);

	return f->first + f->step * (f->values ? pick % f->values : pick);
}

void wr_cursor_seek(struct wr_cursor *c, u64 index, u64 bytes)
{
	const struct wr_layout *l = &c->layout;

	c->index = index;
	c->bytes = bytes;
	c->frame = l->first + index % (l->end - l->first);
	c->flow = index / l->flow_length;
	c->flow_left = l->flow_length - index % l->flow_length;

	for (unsigned int i = 0; i < l->nr_fields; i++) {
		const struct wr_field *f = &l->field[i];
		u64 steps = f->values ? c->flow % f->values : c->flow;

		c->value[i] = f->random ? wr_field_random(c, i) :
					  f->first + f->step * steps;
	}
}

void wr_cursor_init(struct wr_cursor *c, const struct wr_layout *layout,
		    u32 worker, u64 index)
{
	c->layout = *layout;
	c->seq_base = layout->first_seq - index;
	c->stream = cpu_to_be16(layout->stream + worker);
	wr_cursor_seek(c, index, 0);
}

void wr_cursor_next_flow(struct wr_cursor *c)
{
	const struct wr_layout *l = &c->layout;

	c->flow++;
	c->flow_left = l->flow_length;
	for (unsigned int i = 0; i < l->nr_fields; i++) {
		const struct wr_field *f = &l->field[i];

		if (f->random)
			c->value[i] = wr_field_random(c, i);
		else if (c->value[i] == f->last)
			c->value[i] = f->first;
		else
			c->value[i] += f->step;
	}
}

/* Reading the clock costs more than patching, so a batch shares one time. */
void wr_cursor_set_time(struct wr_cursor *c, u64 now)
{
	struct timespec64 wall;
	__wsum sum;

	if (!c->layout.stamped)
		return;
	if (c->layout.pktgen) {
		ktime_get_real_ts64(&wall);
		c->seconds = cpu_to_be32(wall.tv_sec);
		c->time = cpu_to_be32(wall.tv_nsec / NSEC_PER_USEC);
		sum = (__force __wsum)c->seconds;
	} else {
		c->time = cpu_to_be32(now / WR_STAMP_TICK_NS);
		sum = csum_unfold((__force __sum16)c->stream);
	}
	c->stamp_sum = csum_add(sum, (__force __wsum)c->time);
}

/* Finishes the second checksum, and returns what the first must take in. */
__wsum wr_cursor_put_fields(const struct wr_cursor *c, u8 *data)
{
	const struct wr_layout *l = &c->layout;
	__wsum first = 0, second = 0;

	for (unsigned int i = 0; i < l->nr_fields; i++) {
		const struct wr_field *f = &l->field[i];
		__be64 *window = (__be64 *)(data + f->window);
		__be64 value = cpu_to_be64(c->value[i]);
		__wsum sum;

		put_unaligned((get_unaligned(window) & f->keep) | value,
			      window);
		sum = csum_add((__force __wsum)value,
			       (__force __wsum)((__force u64)value >> 32));
		if (f->checksums & BIT(0))
			first = csum_add(first, sum);
		if (f->checksums & BIT(1))
			second = csum_add(second, sum);
	}
	if (l->nr_checksums > 1)
		wr_cursor_put_checksum(c, data, 1, second);
	return first;
}
