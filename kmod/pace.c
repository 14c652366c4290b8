// SPDX-License-Identifier: GPL-2.0
#include "pace.h"

/* At the highest rate, credit further ahead than this could not be compared. */
#define WR_HORIZON_NS (3600 * NSEC_PER_SEC)

/*
 * Each doorbell is a write across the bus, and makes the adapter fetch a few
 * descriptors where it could have fetched many. So at high rates a frame that is
 * due takes along those that soon will be. Holding it back for them would leave
 * a gap on a full wire, and end the run late.
 */
#define WR_AHEAD_NS (2 * NSEC_PER_USEC)
#define WR_AHEAD_FRAMES 32
/* 3 Mpps, from all of a sender's workers together. */
#define WR_AHEAD_MIN_FRAMES 6

static u64 wr_pace_cost(const struct wr_timing *t, const struct wr_frame *frame)
{
	if (t->kind == WIRERATE_TIMING_RECORDED)
		return frame->gap_ns;
	return t->frame_cost + t->byte_cost * frame->len;
}

/* The credit to be earned in WR_AHEAD_NS for batches; 0 if it never is. */
static u64 wr_pace_batch_credit(const struct wr_timing *t,
				const struct wr_layout *l)
{
	u64 peak = max(t->schedule.rate, t->schedule.final_rate), sum = 0;
	u64 credit;

	/* The other timings are asked for because of their gaps. */
	if (!peak || t->kind != WIRERATE_TIMING_CONSTANT || t->burst > 1)
		return 0;
	for (const struct wr_frame *frame = l->first; frame < l->end; frame++)
		sum += wr_pace_cost(t, frame);
	credit = WR_AHEAD_MIN_FRAMES * sum / l->nr_frames;
	return wr_earned(peak, WR_AHEAD_NS) >= credit ? credit : 0;
}

/*
 * Every worker follows the whole schedule and pays for each frame as many
 * times as there are workers. Starting a frame apart, they take its slots in
 * turn, so their sum is exact and they share nothing.
 */
void wr_pace_init(struct wr_pace *p, const struct wr_timing *timing,
		  const struct wr_cursor *c, u32 worker, u32 workers,
		  u64 time_ns)
{
	const struct wr_schedule *schedule = &timing->schedule;
	const struct wr_layout *l = &c->layout;

	p->timing = *timing;
	p->timing.frame_cost *= workers;
	p->timing.byte_cost *= workers;
	p->spent = worker * wr_pace_cost(timing, l->first) +
		   wr_earned(schedule->rate, timing->delay_ns);
	p->catch_up = wr_earned(max(schedule->rate, schedule->final_rate),
				timing->catch_up_ns);
	p->batch_credit = wr_pace_batch_credit(timing, l);
	p->time_ns = time_ns;
	p->grace_ns = min_t(u64, time_ns / 20, WR_CATCH_UP_NS);

	if (timing->kind == WIRERATE_TIMING_CONSTANT && timing->burst == 1 &&
	    (!timing->byte_cost || l->min_len == l->max_len))
		p->even_cost = wr_pace_cost(&p->timing, l->first);
}

/* The credit at @ns, short of the slot that opens as the time runs out. */
static u64 wr_pace_credit(const struct wr_pace *p, u64 ns)
{
	return wr_schedule_credit(&p->timing.schedule, min(ns, p->time_ns - 1));
}

/* Only the first frame of a burst waits to be due. */
static u32 wr_pace_walk(struct wr_pace *p, const struct wr_cursor *c, u64 ns,
			u64 credit, u32 max)
{
	const struct wr_timing *t = &p->timing;
	const struct wr_frame *frame = c->frame;
	u32 burst_left = p->burst_left, n;
	u64 limit = credit;

	if (t->burst > 1)
		limit = wr_pace_credit(p, ns + WR_HORIZON_NS);
	p->planned[0] = p->spent;
	for (n = 0; n < max; n++) {
		u64 cost = wr_pace_cost(t, frame);

		if ((s64)((burst_left ? limit : credit) - p->planned[n]) < 0)
			break;
		burst_left = (burst_left ?: t->burst) - 1;
		if (t->kind == WIRERATE_TIMING_POISSON) {
			u32 pick = wr_random(~c->layout.seed, c->index + n);

			cost = cost * wr_exponential(pick) >> 16;
		}
		p->planned[n + 1] = p->planned[n] + cost;
		if (++frame == c->layout.end)
			frame = c->layout.first;
	}
	return n;
}

/* How many frames, up to @max, are due with @credit. */
static __always_inline u32 wr_pace_due(struct wr_pace *p,
				       const struct wr_cursor *c, u64 ns,
				       u64 credit, u32 max)
{
	s64 spare = credit - p->spent;

	if (p->even_cost)
		return spare < 0 ? 0 :
				   min_t(u64, spare / p->even_cost + 1, max);
	return wr_pace_walk(p, c, ns, credit, min_t(u32, max, WR_BATCH));
}

u32 wr_pace_plan(struct wr_pace *p, const struct wr_cursor *c, u64 ns, u32 max)
{
	const struct wr_schedule *schedule = &p->timing.schedule;
	u64 credit;
	s64 spare;
	u32 n;

	p->wake_ns = U64_MAX;
	if (!schedule->rate)
		return ns < p->time_ns ? max : 0;
	/* A worker that wakes late still sends what fell due in time. */
	if (ns > p->time_ns && ns - p->time_ns > p->grace_ns)
		return 0;

	credit = wr_pace_credit(p, ns);
	spare = credit - p->spent;
	if (spare > (s64)p->catch_up) {
		p->slipped_ns +=
			wr_schedule_wait(schedule, spare - p->catch_up);
		p->spent = credit - p->catch_up;
		spare = p->catch_up;
	}
	n = wr_pace_due(p, c, ns, credit, max);

	if (!n) {
		/* @credit is rounded down, so up to one more is in hand. */
		ns += wr_schedule_wait(schedule, -spare - 1) + 1;
		if (ns < p->time_ns)
			p->wake_ns = ns;
	} else if (p->batch_credit && n < WR_AHEAD_FRAMES) {
		u64 ahead = wr_pace_credit(p, ns + WR_AHEAD_NS);

		/* A ramp may be fast enough for only a part of its time. */
		if ((s64)(ahead - credit) >= (s64)p->batch_credit)
			n = wr_pace_due(p, c, ns, ahead,
					min_t(u32, max, WR_AHEAD_FRAMES));
	}
	return n;
}

void wr_pace_commit(struct wr_pace *p, u32 sent)
{
	u32 burst = p->timing.burst;

	if (p->even_cost) {
		p->spent += sent * p->even_cost;
	} else if (p->timing.schedule.rate) {
		p->spent = p->planned[sent];
		p->burst_left = (p->burst_left + burst - sent % burst) % burst;
	}
}
