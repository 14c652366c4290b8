/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A histogram of nanoseconds. Each power of two is cut into 32 buckets, so a
 * quantile is within 1.6% of the truth. Histograms merge by addition.
 */
#ifndef WIRERATE_HIST_H
#define WIRERATE_HIST_H

#include "types.h"

#define WR_HIST_STEP_BITS 5
#define WR_HIST_STEPS 32
/* Reaches 2^35 ns, or 34 s. Anything longer shares the last bucket. */
#define WR_HIST_BUCKETS 992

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

static inline void wr_hist_add_many(struct wr_hist *h, u64 ns, u64 times)
{
	u64 shift = wr_log2(ns | WR_HIST_STEPS) - WR_HIST_STEP_BITS;
	u64 index = shift * WR_HIST_STEPS + (ns >> shift);

	h->bucket[index < WR_HIST_BUCKETS ? index : WR_HIST_BUCKETS - 1] +=
		times;
	if (ns < h->min || !h->count)
		h->min = ns;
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
	if (!from->count)
		return;
	if (from->min < to->min || !to->count)
		to->min = from->min;
	if (from->max > to->max)
		to->max = from->max;
	to->sum += from->sum;
	to->count += from->count;
	for (u32 i = 0; i < WR_HIST_BUCKETS; i++)
		to->bucket[i] += from->bucket[i];
}

/* The value that @permille thousandths of the samples do not exceed. */
static inline u64 wr_hist_quantile(const struct wr_hist *h, u32 permille)
{
	u64 rank = (h->count * permille + 999) / 1000;
	u64 seen = h->bucket[0], shift, middle;
	u32 i = 0;

	while (seen < rank && i < WR_HIST_BUCKETS - 1)
		seen += h->bucket[++i];
	shift = i < WR_HIST_STEPS ? 0 : i / WR_HIST_STEPS - 1;
	middle = ((i - shift * WR_HIST_STEPS) << shift) + (1ULL << shift) / 2;
	if (middle > h->max || i == WR_HIST_BUCKETS - 1)
		return h->max;
	return middle < h->min ? h->min : middle;
}

#endif
