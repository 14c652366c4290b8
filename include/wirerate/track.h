/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU has seen of one stream on one receive queue. */
#ifndef WIRERATE_TRACK_H
#define WIRERATE_TRACK_H

#include "hist.h"
#include "seq.h"
#include "stamp.h"
#include "trend.h"

struct wr_track {
	u32 stream, queue;
	u64 bytes; /* without the FCS */
	u64 unchecked; /* frames whose checksums were not verified */
	u64 first_ns, last_ns;
	u32 sent; /* the time in the last stamp that was timed */
	u32 untimed; /* frames that a receiver which samples has passed over */
	bool timed; /* the sender reads the same clock */
	struct wr_trend trend;
	struct wr_seq seq;
	struct wr_hist latency;
};

/* Returns false for a duplicate, which is not timed. */
static inline bool wr_track_count(struct wr_track *t,
				  const struct wr_stamp *stamp, u32 len)
{
	t->bytes += len;
	if (stamp->stream != WR_STREAM_UNSTAMPED)
		return wr_seq_add(&t->seq, stamp->seq);
	t->seq.frames++;
	return true;
}

/* Notes the arrival of a frame that stands for @frames. */
static __always_inline void wr_track_time(struct wr_track *t,
					  const struct wr_stamp *stamp, u64 now,
					  u32 frames)
{
	u32 ticks = (u32)(now / WR_STAMP_TICK_NS) - stamp->time;

	if (t->seq.frames == 1)
		t->first_ns = now;
	t->last_ns = now;
	if (stamp->stream >= WR_STREAM_IDS)
		return;
	/* Of frames that were sent together, the first has the least delay. */
	if (stamp->time != t->sent)
		wr_trend_add(&t->trend, now - t->first_ns, ticks);
	t->sent = stamp->time;
	if (t->timed)
		wr_hist_add_many(&t->latency, (u64)ticks * WR_STAMP_TICK_NS,
				 frames);
}

static inline void wr_track_add(struct wr_track *t,
				const struct wr_stamp *stamp, u32 len, u64 now)
{
	if (wr_track_count(t, stamp, len))
		wr_track_time(t, stamp, now, 1);
	else
		t->last_ns = now;
}

#endif
