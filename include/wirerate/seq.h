/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Judges the sequence numbers of one stream as one receive queue sees them.
 * Gaps mean nothing here, since other queues may have had those frames. Loss
 * is worked out afterwards, from the sum over the queues.
 */
#ifndef WIRERATE_SEQ_H
#define WIRERATE_SEQ_H

#include "types.h"

#define WR_SEQ_WORDS 256
/* A duplicate is known as such up to this far behind the highest number. */
#define WR_SEQ_WINDOW ((WR_SEQ_WORDS - 1) * 64LL)

struct wr_seq {
	u64 frames, duplicates, reordered;
	u64 late; /* the reordered frames that were beyond the window */
	/* Extended to 64 bits, with the first frame in the second lap. */
	u64 lowest, highest;
	u64 seen[WR_SEQ_WORDS];
};

enum wr_order {
	WR_DUPLICATE,
	WR_IN_ORDER,
	WR_OVERTAKEN
};

/* @number in the lap that is nearest to the highest. */
static inline u64 wr_seq_extend(const struct wr_seq *s, u32 number)
{
	return s->highest + (s32)(number - (u32)s->highest);
}

/* @s starts zeroed. */
static inline enum wr_order wr_seq_add(struct wr_seq *s, u32 number)
{
	u64 bit = 1ULL << number % 64, *word, n;
	s64 ahead;

	if (!s->frames++) {
		s->lowest = (1ULL << 32) + number;
		s->highest = s->lowest;
	}
	n = wr_seq_extend(s, number);
	ahead = (s64)(n - s->highest);
	word = &s->seen[number / 64 % WR_SEQ_WORDS];

	if (ahead > 0) {
		u64 stale = n / 64 - s->highest / 64;

		for (u32 i = 0; i < stale && i < WR_SEQ_WORDS; i++)
			s->seen[(number / 64 - i) % WR_SEQ_WORDS] = 0;
		s->highest = n;
	} else if (-ahead > WR_SEQ_WINDOW) {
		s->late++;
		bit = 0;
	} else if (*word & bit) {
		s->duplicates++;
		return WR_DUPLICATE;
	}
	*word |= bit;
	if (ahead >= 0)
		return WR_IN_ORDER;
	s->reordered++;
	if (n < s->lowest)
		s->lowest = n;
	return WR_OVERTAKEN;
}

#endif
