/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU has seen of one stream on one receive queue. */
#ifndef WIRERATE_TRACK_H
#define WIRERATE_TRACK_H

#include "hist.h"
#include "history.h"
#include "stamp.h"
#include "trend.h"

struct wr_track {
	u32 stream, queue;
	u64 bytes; /* without the FCS */
	u64 unchecked; /* frames that were not checked in full */
	u64 first_ns, last_ns;
	u32 sent; /* the time in the last stamp that was timed */
	u32 untimed; /* frames that a receiver which samples has passed over */
	u32 cpu; /* that counted its first frame */
	bool timed; /* the sender reads the same clock */
	bool turn; /* which of @latency is being written; the reader sets it */
	struct wr_trend trend;
	struct wr_seq seq;
	struct wr_history history;
	struct wr_hist latency[2];
};

#ifndef __bpf__
/*
 * Each interval gets a new histogram, whose base suits the delay at that time.
 * After an RCU grace period, wr_track_latency() has the one that this ended.
 */
static inline void wr_track_turn(struct wr_track *t)
{
	__builtin_memset(&t->latency[!t->turn], 0, sizeof(*t->latency));
	__atomic_store_n(&t->turn, !t->turn, __ATOMIC_RELEASE);
}

static inline const struct wr_hist *wr_track_latency(const struct wr_track *t)
{
	return &t->latency[!t->turn];
}
#endif

/* Returns false for a duplicate, which is not timed. */
static __always_inline bool
wr_track_count(struct wr_track *t, const struct wr_stamp *stamp, u32 len)
{
	enum wr_order order;

	t->bytes += len;
	if (stamp->stream == WR_STREAM_UNSTAMPED) {
		t->seq.frames++;
		return true;
	}
	if (__builtin_expect(wr_seq_add_next(&t->seq, stamp->seq), 1))
		return true;
	order = wr_seq_add(&t->seq, stamp->seq);
	if (__builtin_expect(order == WR_OVERTAKEN, 0))
		wr_history_amend(&t->history,
				 wr_seq_extend(&t->seq, stamp->seq),
				 stamp->time);
	return order != WR_DUPLICATE;
}

/* Whether it was sent together with the last frame that was timed. */
static __always_inline bool wr_track_is_batched(const struct wr_track *t,
						const struct wr_stamp *stamp)
{
	return stamp->time == t->sent && stamp->time;
}

/* The number of a frame that comes after @quiet_ns with none. */
static __always_inline u64 wr_track_number(const struct wr_track *t,
					   const struct wr_stamp *stamp,
					   u64 quiet_ns)
{
	const struct wr_seq *s = &t->seq;

	/* Each run of pktgen starts again from 1, with no id to tell it by. */
	if (stamp->stream == WR_STREAM_PKTGEN && stamp->seq < WR_SEQ_NEAR)
		quiet_ns = 0;
	return s->highest + wr_seq_advance((s32)(stamp->seq - (u32)s->highest),
					   s->highest - s->lowest,
					   t->last_ns - t->first_ns, quiet_ns);
}

/* For the first frame of a batch, before it is counted. */
static __always_inline void
wr_track_remember(struct wr_track *t, const struct wr_stamp *stamp, u64 now)
{
	bool due = wr_history_cut_is_due(&t->history, stamp->time);
	u64 quiet_ns = now - t->last_ns, n;

	if ((!due && quiet_ns < WR_SILENCE_NS) ||
	    stamp->stream == WR_STREAM_UNSTAMPED)
		return;
	n = wr_track_number(t, stamp, quiet_ns);
	if (t->seq.frames && n <= t->seq.highest)
		return;
	if (due || quiet_ns > WR_CUT_STALE_NS)
		wr_history_cut(&t->history, &t->seq, stamp->time, now);
	if (quiet_ns < WR_SILENCE_NS || !t->seq.frames)
		return;
	wr_history_silence(&t->history, &t->seq, n, t->last_ns, now);
	wr_seq_skip_to(&t->seq, n);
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
		wr_hist_add_many(t->turn ? &t->latency[1] : &t->latency[0],
				 (u64)ticks * WR_STAMP_TICK_NS, frames);
}

static __always_inline void
wr_track_add(struct wr_track *t, const struct wr_stamp *stamp, u32 len, u64 now)
{
	if (__builtin_expect(!wr_track_is_batched(t, stamp), 0))
		wr_track_remember(t, stamp, now);
	if (wr_track_count(t, stamp, len))
		wr_track_time(t, stamp, now, 1);
	else
		t->last_ns = now;
}

#ifndef __bpf__
/* Adds @n frames of @bytes in all, which have the time of @stamp and its number onwards. */
static inline void wr_track_add_batch(struct wr_track *t, struct wr_stamp stamp,
				      u32 n, u64 bytes, u64 now)
{
	t->bytes += bytes;
	/* Once one has been timed and is the highest, the rest are simply the next. */
	for (bool leads = false; n && !leads; n--, stamp.seq++) {
		wr_track_add(t, &stamp, 0, now);
		leads = stamp.seq == (u32)t->seq.highest &&
			wr_track_is_batched(t, &stamp);
	}
	if (!n)
		return;
	wr_seq_add_many(&t->seq, n);
	wr_track_time(t, &stamp, now, n);
}
#endif

#endif
