/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A histogram of nanoseconds, counted from a base just under the least sample.
 * Each power of two of the distance from there is cut into 32 buckets, so a
 * quantile is off by at most 1.6% of that distance, however large the base.
 *
 * A bucket that is 2^N wide starts at a multiple of 2^N. So when the base falls,
 * each bucket lies wholly within one of the new ones, and no error builds up:
 * the counts do not depend on the order of the samples, or of any merging.
 */
#ifndef WIRERATE_HIST_H
#define WIRERATE_HIST_H

#include "types.h"

#define WR_HIST_STEP_BITS 5
#define WR_HIST_STEPS 32
/* Reaches 2^35 ns, or 34 s, past the base. Anything longer shares the last bucket. */
#define WR_HIST_BUCKETS 992
/* The base is a multiple of this, so that it seldom moves. That costs 0.13 us. */
#define WR_HIST_GRAIN 8192ULL

struct wr_hist {
	u64 count, sum, min, max;
	u64 bucket[WR_HIST_BUCKETS];
};

/* The position of the highest set bit. BPF has no instruction for it. */
static inline u32 wr_log2(u64 v)
{
#ifdef __bpf__
	u32 log = 0;

	for (u32 shift = 32; shift; shift /= 2) {
		if (v >> shift) {
			v >>= shift;
			log += shift;
		}
	}
	return log;
#else
	return 63 - __builtin_clzll(v);
#endif
}

static inline u64 wr_hist_base(u64 min)
{
	return min & ~(WR_HIST_GRAIN - 1);
}

static inline u64 wr_hist_index(u64 base, u64 ns)
{
	u64 shift = wr_log2((ns - base) | WR_HIST_STEPS) - WR_HIST_STEP_BITS;
	u64 index = shift * WR_HIST_STEPS + (ns >> shift) - (base >> shift);

#ifdef __bpf__
	/* The verifier must see the bound on the very register that is used. */
	barrier_var(index);
#endif
	return index < WR_HIST_BUCKETS ? index : WR_HIST_BUCKETS - 1;
}

/* Bucket @i is 2 to the power of this wide. */
static inline u64 wr_hist_shift(u64 i)
{
	return i < WR_HIST_STEPS ? 0 : i / WR_HIST_STEPS - 1;
}

/* The greatest value in bucket @i. */
static inline u64 wr_hist_top(u64 base, u64 i)
{
	u64 shift = wr_hist_shift(i);

	return (((base >> shift) + i - shift * WR_HIST_STEPS + 1) << shift) - 1;
}

/* A move to a lower base. Counts only move up, so it starts at the last bucket. */
struct wr_hist_move {
	struct wr_hist *hist;
	u64 from, to, last;
};

static inline long wr_hist_move_bucket(u32 step, struct wr_hist_move *m)
{
	u64 i = m->last - step, count, *bucket = m->hist->bucket;

	if (i >= WR_HIST_BUCKETS || !bucket[i])
		return 0;
	count = bucket[i];
	bucket[i] = 0;
	bucket[wr_hist_index(m->to, wr_hist_top(m->from, i))] += count;
	return 0;
}

/* Makes @min the least sample. @h is empty, or has only greater ones. */
static inline void wr_hist_lower(struct wr_hist *h, u64 min)
{
	struct wr_hist_move m = { h, wr_hist_base(h->min), wr_hist_base(min) };

	h->min = min;
	if (!h->count || m.from == m.to)
		return;
	m.last = wr_hist_index(m.from, h->max);
#ifdef __bpf__
	bpf_loop(m.last + 1, wr_hist_move_bucket, &m, 0);
#else
	for (u32 step = 0; step <= m.last; step++)
		wr_hist_move_bucket(step, &m);
#endif
}

static __always_inline void wr_hist_add_many(struct wr_hist *h, u64 ns,
					     u64 times)
{
	if (__builtin_expect(ns < h->min || !h->count, 0))
		wr_hist_lower(h, ns);
	h->bucket[wr_hist_index(wr_hist_base(h->min), ns)] += times;
	if (ns > h->max)
		h->max = ns;
	h->sum += ns * times;
	h->count += times;
}

static inline void wr_hist_add(struct wr_hist *h, u64 ns)
{
	wr_hist_add_many(h, ns, 1);
}

static inline void wr_hist_merge(struct wr_hist *to, const struct wr_hist *from)
{
	u64 base = wr_hist_base(from->min);

	if (!from->count)
		return;
	if (from->min < to->min || !to->count)
		wr_hist_lower(to, from->min);
	if (from->max > to->max)
		to->max = from->max;
	to->sum += from->sum;
	to->count += from->count;
	for (u32 i = 0; i < WR_HIST_BUCKETS; i++)
		if (from->bucket[i])
			to->bucket[wr_hist_index(wr_hist_base(to->min),
						 wr_hist_top(base, i))] +=
				from->bucket[i];
}

/* The value that @permille thousandths of the samples do not exceed. */
static inline u64 wr_hist_quantile(const struct wr_hist *h, u32 permille)
{
	u64 rank = (h->count * permille + 999) / 1000;
	u64 seen = h->bucket[0], middle;
	u32 i = 0;

	while (seen < rank && i < WR_HIST_BUCKETS - 1)
		seen += h->bucket[++i];
	middle = wr_hist_top(wr_hist_base(h->min), i) -
		 ((1ULL << wr_hist_shift(i)) - 1) / 2;
	if (middle > h->max || i == WR_HIST_BUCKETS - 1)
		return h->max;
	return middle < h->min ? h->min : middle;
}

#endif
