/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arithmetic of pacing. A schedule earns credit as time passes, each frame
 * costs some, and a frame is due once those before it are paid for. Credit is
 * computed from the start every time, so rounding never accumulates. It wraps
 * at 2^64: compare two amounts by their signed difference.
 */
#ifndef WIRERATE_RATE_H
#define WIRERATE_RATE_H

#include "types.h"

#ifdef __KERNEL__
#include <linux/math64.h>
#define wr_muldiv mul_u64_u64_div_u64
#else
#define wr_muldiv(a, b, c) ((u64)((__uint128_t)(a) * (b) / (c)))
#endif

#define WR_MIN_LEN 60
#define WR_FCS_LEN 4
/* Preamble, start delimiter and the gap between frames. */
#define WR_GAP_LEN 20

/* Rates are in credit per period. */
#define WR_PERIOD_NS 1000000000000ULL

struct wr_schedule {
	u64 rate, final_rate;
	u64 ramp_ns; /* from one to the other; unused when they are equal */
};

static inline u64 wr_earned(u64 rate, u64 ns)
{
	return ns / WR_PERIOD_NS * rate +
	       wr_muldiv(ns % WR_PERIOD_NS, rate, WR_PERIOD_NS);
}

/* The credit @ns after the start. A ramp ends the schedule. */
static inline u64 wr_schedule_credit(const struct wr_schedule *s, u64 ns)
{
	u64 ramped;

	if (s->rate == s->final_rate)
		return wr_earned(s->rate, ns);
	ramped = wr_muldiv(ns, ns, 2 * s->ramp_ns);
	return wr_earned(s->rate, ns - ramped) +
	       wr_earned(s->final_rate, ramped);
}

/* The least time in which @credit is earned, or a period if that is less. */
static inline u64 wr_schedule_wait(const struct wr_schedule *s, u64 credit)
{
	u64 peak = s->rate > s->final_rate ? s->rate : s->final_rate;

	if (credit >= peak)
		return WR_PERIOD_NS;
	return wr_muldiv(credit, WR_PERIOD_NS, peak);
}

/* Element @index of a random sequence (SplitMix64), without those before. */
static inline u64 wr_random(u64 seed, u64 index)
{
	u64 x = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

/* Workers share @count frames in stretches. This is where that of @worker starts. */
static inline u64 wr_stretch_start(u64 count, u32 workers, u32 worker)
{
	u32 extra = count % workers;

	return worker * (count / workers) + (worker < extra ? worker : extra);
}

/* Turns a uniform number into an exponential one with a mean of 2^16. */
static inline u32 wr_exponential(u32 uniform)
{
	u32 whole = __builtin_clz(uniform | 1), fraction = 0;
	u64 x = (uniform | 1) << whole; /* from 1 to 2, in units of 2^-31 */

	/* Each squaring brings up one more bit of log2(x). */
	for (int i = 0; i < 16; i++) {
		x = x * x >> 31;
		fraction = fraction << 1 | x >> 32;
		x >>= x >> 32;
	}
	/* The constant is ln 2, in units of 2^-32. */
	return (((whole + 1) << 16) - fraction) * 2977044472ULL >> 32;
}

#endif
