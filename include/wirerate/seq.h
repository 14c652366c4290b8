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
#define WR_SEQ_LAP 0x100000000LL
/* Half a lap takes longer than this, at up to 400GbE. */
#define WR_SEQ_HALF_LAP_NS 3000000000ULL
/* A rate is not taken from a shorter time than this. */
#define WR_SEQ_RATE_NS 100000000
/* A stream that resumes within this many numbers has most likely only paused. */
#define WR_SEQ_NEAR 65536
#define WR_SEQ_FORETOLD (WR_SEQ_LAP / 1024)

struct wr_seq {
	u64 frames, duplicates, reordered;
	u64 late; /* the reordered frames that were beyond the window */
	/* Extended to 64 bits, with the first frame in the second lap. */
	u64 lowest, highest;
	u64 longest_step; /* of the highest; 0 until there is a frame */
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

/*
 * A stream moved @span numbers in @span_ns, and then none came for @quiet_ns.
 * Returns how far it has moved since, of which @step is the low 32 bits: the
 * lap is the one that its rate comes nearest to.
 */
static inline s64 wr_seq_advance(s32 step, u64 span, u64 span_ns, u64 quiet_ns)
{
	u64 scale = span >> 43 ? 12 : 0, expected = 0, advance = (u32)step;

	if (quiet_ns < WR_SEQ_HALF_LAP_NS)
		return step;
	/* The shifts cancel out, and keep years at any rate within 64 bits. */
	if (span_ns >= WR_SEQ_RATE_NS)
		expected = (span >> scale << 20) /
				   ((span_ns >> scale >> 10) | 1) *
				   (quiet_ns >> 20) >>
			   10;
	if (expected > advance)
		advance += (expected - advance + WR_SEQ_LAP / 2) & -WR_SEQ_LAP;
	/* Whole laps pass for a pause, unless the rate foretold them closely. */
	if (step > -WR_SEQ_NEAR && step < WR_SEQ_NEAR &&
	    advance - expected + WR_SEQ_FORETOLD > 2 * WR_SEQ_FORETOLD)
		return step;
	return (s64)advance;
}

/* Brings @n within reach of wr_seq_add(), which will then clear the window. */
static inline void wr_seq_skip_to(struct wr_seq *s, u64 n)
{
	if (n - s->highest >= WR_SEQ_LAP / 2)
		s->highest = n - WR_SEQ_LAP / 4;
}

/*
 * Adds @number if it is ahead of the highest by no more than before, in the same word
 * of the window.
 */
static __always_inline bool wr_seq_add_next(struct wr_seq *s, u32 number)
{
	u32 highest = s->highest;
	u64 step = (u64)number - highest;

	if (step - 1 >= s->longest_step || (number ^ highest) >= 64)
		return false;
	s->highest += step;
	s->frames++;
	s->seen[number / 64 % WR_SEQ_WORDS] |= 1ULL << number % 64;
	return true;
}

/* Adds the @n numbers after the highest, of which there is at least one. */
static inline void wr_seq_add_many(struct wr_seq *s, u32 n)
{
	u64 word = s->highest / 64, to = s->highest + n;

	s->seen[word % WR_SEQ_WORDS] |= ~0ULL << s->highest % 64;
	while (word++ < to / 64)
		s->seen[word % WR_SEQ_WORDS] = ~0ULL;
	s->seen[to / 64 % WR_SEQ_WORDS] &= ~0ULL >> (63 - to % 64);
	s->frames += n;
	s->highest = to;
}

/* @s starts zeroed. */
static inline enum wr_order wr_seq_add(struct wr_seq *s, u32 number)
{
	u64 bit = 1ULL << number % 64, *word, n;
	s64 ahead;

	if (!s->frames++) {
		s->lowest = WR_SEQ_LAP + number;
		s->highest = s->lowest;
		s->longest_step = 1;
	}
	n = wr_seq_extend(s, number);
	ahead = (s64)(n - s->highest);
	word = &s->seen[number / 64 % WR_SEQ_WORDS];

	if (ahead > 0) {
		u64 stale = n / 64 - s->highest / 64;

		for (u32 i = 0; i < stale && i < WR_SEQ_WORDS; i++)
			s->seen[(number / 64 - i) % WR_SEQ_WORDS] = 0;
		if ((u64)ahead > s->longest_step)
			s->longest_step = ahead;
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
