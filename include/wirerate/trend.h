/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a stream's delay moved through a run: the least delay in each of some
 * equal windows of time. A queue raises the least delay, and jitter does not.
 * Only differences are kept, so the two ends need no common clock.
 *
 * When time outgrows the windows, each pair becomes one of twice the length.
 */
#ifndef WIRERATE_TREND_H
#define WIRERATE_TREND_H

#include "types.h"

#define WR_TREND_WINDOWS 16
/* A window starts as 2^19 ns, or half a millisecond. */
#define WR_TREND_SHIFT 19
#define WR_TREND_BIAS 0x80000000U

struct wr_trend {
	u32 origin; /* the first frame's delay, plus WR_TREND_BIAS */
	u32 folds;
	/* @origin less the least delay, in the stamp's ticks; 0 with no frame. */
	u32 lead[WR_TREND_WINDOWS];
};

static inline void wr_trend_fold(struct wr_trend *t)
{
	for (size_t i = 0; i < WR_TREND_WINDOWS; i += 2) {
		u32 lead = t->lead[i] > t->lead[i + 1] ? t->lead[i] :
							 t->lead[i + 1];

		t->lead[i] = 0;
		t->lead[i + 1] = 0;
		t->lead[i / 2] = lead;
	}
	t->folds++;
}

/* @t starts zeroed. This frame came @since_ns after the first. */
static inline void wr_trend_add(struct wr_trend *t, u64 since_ns, u32 delay)
{
	u64 window = since_ns >> WR_TREND_SHIFT >> t->folds;

	if (!since_ns)
		t->origin = delay + WR_TREND_BIAS;
	/* BPF allows no endless loop, so each fold costs one frame its place. */
	if (window >= WR_TREND_WINDOWS)
		wr_trend_fold(t);
	else if (t->lead[window] < t->origin - delay)
		t->lead[window] = t->origin - delay;
}

#endif
