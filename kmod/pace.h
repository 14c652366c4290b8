/* SPDX-License-Identifier: GPL-2.0 */
/* Decides how many frames a stream may send now. Times are from the start. */
#ifndef WR_PACE_H
#define WR_PACE_H

#include <wirerate/rate.h>

#include "cursor.h"

/* Costs are fine-grained, so that a random gap keeps its precision. */
#define WR_FRAME_COST BIT_ULL(16)
#define WR_BIT_COST BIT_ULL(10)

/* These bounds keep the arithmetic within 64 bits. */
#define WR_MAX_TIME_NS (4000ULL * 86400 * NSEC_PER_SEC)
#define WR_MAX_GAP_NS (86400ULL * NSEC_PER_SEC)
#define WR_MAX_MILLIPPS 10000000000000ULL
#define WR_MAX_BPS 1000000000000ULL

/* Longer than a scheduling delay, and too short to make a flood. */
#define WR_CATCH_UP_NS (100 * NSEC_PER_MSEC)

struct wr_timing {
	enum wirerate_timing kind;
	struct wr_schedule schedule; /* a rate of 0 is unpaced */
	u64 frame_cost, byte_cost;
	u64 catch_up_ns;
	u32 burst, delay_ns;
};

struct wr_pace {
	struct wr_timing timing;
	u64 time_ns, grace_ns;
	u64 spent; /* on the frames sent, and so when the next is due */
	u64 catch_up; /* the most credit that may lie unspent */
	u64 batch_credit; /* see wr_pace_batch_credit() */
	u64 slipped_ns;
	u64 wake_ns; /* after an empty plan: when to ask again, or U64_MAX */
	u32 burst_left;

	u64 even_cost; /* if every frame costs the same; otherwise ... */
	u64 planned[WR_BATCH + 1]; /* ... @spent after each frame of the plan */
};

void wr_pace_init(struct wr_pace *p, const struct wr_timing *timing,
		  const struct wr_cursor *c, u32 worker, u32 workers,
		  u64 time_ns);
u32 wr_pace_plan(struct wr_pace *p, const struct wr_cursor *c, u64 ns, u32 max);
void wr_pace_commit(struct wr_pace *p, u32 sent);

#endif
