/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A track's recent past, from which loss is known while the run still goes on.
 *
 * The tracks of a stream cannot be read at one instant, and each has frames
 * waiting in its ring, so their sum always seems to lack some. A cut holds a
 * track's counts of the frames that were sent before a round time on the
 * sender's clock. Every track cuts at the same times, so those do add up.
 *
 * A silence is a time with no frame, after which the sequence had moved on.
 */
#ifndef WIRERATE_HISTORY_H
#define WIRERATE_HISTORY_H

#include "seq.h"

/* The oldest of each may be half overwritten, so readers leave it out. */
#define WR_CUTS 16
/* They last for 2.5 s even if one follows another at once. */
#define WR_SILENCES 128
/* A late frame is looked for in this many of the latest silences. */
#define WR_SILENCES_AMENDED 16
/* A cut is made every 2^22 ticks of the stamp's time, or 34 ms. */
#define WR_CUT_SHIFT 22
/* After this long with no frame, the stamp's time may have come round. */
#define WR_CUT_STALE_NS 1000000000
#define WR_SILENCE_NS 20000000
/* It must pass over at least this many steps of the sequence. */
#define WR_SILENCE_STEPS 4

struct wr_cut {
	u64 frames; /* without duplicates */
	u64 highest;
	/* The first frame after it: when that came, and the time in its stamp. */
	u64 at_ns, time;
};

/* The frames on either side of it. */
struct wr_silence {
	u64 from_ns, to_ns;
	u64 before, after;
};

/* Both arrays are rings. */
struct wr_history {
	u32 time; /* of the latest cut */
	u32 nr_cuts, nr_silences;
	struct wr_cut cut[WR_CUTS];
	struct wr_silence silence[WR_SILENCES];
};

/* The first of @n entries that may be read from a ring of @size. */
static inline u32 wr_history_first(u32 n, u32 size)
{
	return n < size ? 0 : n - size + 1;
}

static __always_inline bool wr_history_cut_is_due(const struct wr_history *h,
						  u32 time)
{
	return (time ^ h->time) >> WR_CUT_SHIFT;
}

/* These two are for a frame that is about to be the highest of @seq. */
static __always_inline void wr_history_cut(struct wr_history *h,
					   const struct wr_seq *seq, u32 time,
					   u64 now)
{
	h->cut[h->nr_cuts % WR_CUTS] =
		(struct wr_cut){ seq->frames - seq->duplicates, seq->highest,
				 now, time };
	h->time = time;
	h->nr_cuts++;
}

/* Other queues may have had the frames between, which is for the reader to see. */
static __always_inline void wr_history_silence(struct wr_history *h,
					       const struct wr_seq *seq, u64 n,
					       u64 from_ns, u64 now)
{
	if (n - seq->highest < WR_SILENCE_STEPS)
		return;
	h->silence[h->nr_silences % WR_SILENCES] =
		(struct wr_silence){ from_ns, now, seq->highest, n };
	h->nr_silences++;
}

/* Frame @n, which was sent at @time, has arrived after later ones. */
static __always_inline void wr_history_amend(struct wr_history *h, u64 n,
					     u32 time)
{
	for (u32 i = 1; i < WR_CUTS; i++) {
		struct wr_cut *c = &h->cut[(h->nr_cuts - i) % WR_CUTS];

		if ((s32)(time - (c->time >> WR_CUT_SHIFT << WR_CUT_SHIFT)) >=
		    0)
			break;
		c->frames++;
		if (n > c->highest)
			c->highest = n;
	}
	for (u32 i = 1; i < WR_SILENCES_AMENDED; i++) {
		struct wr_silence *s =
			&h->silence[(h->nr_silences - i) % WR_SILENCES];

		if (n > s->before) {
			if (n < s->after)
				s->before = n;
			break;
		}
	}
}

#endif
