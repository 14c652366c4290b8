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

/* @s starts zeroed. Returns false for a duplicate. */
static inline bool wr_seq_add(struct wr_seq *s, u32 number)
{
	u64 bit = 1ULL << number % 64, *word, n;
	s64 ahead;

	if (!s->frames++) {
		s->lowest = (1ULL << 32) + number;
		s->highest = s->lowest;
	}
	ahead = (s32)(number - (u32)s->highest);
	n = s->highest + ahead;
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
		return false;
	}
	if (ahead < 0) {
		s->reordered++;
		if (n < s->lowest)
			s->lowest = n;
	}
	*word |= bit;
	return true;
}

#endif
