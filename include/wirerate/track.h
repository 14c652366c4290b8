/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU has seen of one stream on one receive queue. */
#ifndef WIRERATE_TRACK_H
#define WIRERATE_TRACK_H

#include "hist.h"
#include "seq.h"
#include "stamp.h"

struct wr_track {
	u32 stream, queue;
	u64 bytes; /* without the FCS */
	u64 first_ns, last_ns;
	bool timed; /* the sender reads the same clock */
	struct wr_seq seq;
	struct wr_hist latency;
};

static inline void wr_track_add(struct wr_track *t,
				const struct wr_stamp *stamp, u32 len, u64 now)
{
	u32 ticks = (u32)(now / WR_STAMP_TICK_NS) - stamp->time;

	if (!t->seq.frames)
		t->first_ns = now;
	t->last_ns = now;
	t->bytes += len;
	if (stamp->stream == WR_STREAM_UNSTAMPED)
		t->seq.frames++;
	else if (wr_seq_add(&t->seq, stamp->seq) && t->timed)
		wr_hist_add(&t->latency, (u64)ticks * WR_STAMP_TICK_NS);
}

#endif
