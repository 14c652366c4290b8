// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "raw/agent/agent.h"

/* The rise of the least delay from one window to another, in ns; NAN if one is empty. */
static double rise(const struct wr_trend *t, int from, int to)
{
	if (!t->lead[from] || !t->lead[to])
		return NAN;
	return ((double)t->lead[from] - t->lead[to]) * WR_STAMP_TICK_NS;
}

/*
 * A queue raises the delay in two steps running, where a moment's stall raises
 * it in one. Long steps show a slow rise, and short ones a rise that began
 * late. The largest fall tells how much of any step is only jitter.
 */
double trend_growth(const struct wr_trend *t)
{
	double window_ns = ldexp(1, WR_TREND_SHIFT + (int)MIN(t->folds, 64));
	double jitter = 0, growth = NAN;
	int last = WR_TREND_WINDOWS - 1;

	while (last && !t->lead[last])
		last--;
	for (int i = 0; i < last; i++)
		jitter = fmax(jitter, -rise(t, i, i + 1));
	/* The last window is cut short, so it may hold only a late frame. */
	for (int step = 1, end = last - 1; step <= end / 3; step++) {
		double first = rise(t, end - 2 * step, end - step);
		double second = rise(t, end - step, end);

		if (!isnan(first + second))
			growth = fmax(growth,
				      fmax(fmin(first, second) - jitter, 0) /
					      (step * window_ns));
	}
	return growth;
}

void arrivals_add(struct arrivals *a, const struct wr_track *t)
{
	struct arrival *to;

	/* A track is listed a moment before its first frame is counted. */
	if (!t->seq.frames)
		return;
	to = vector_add(a->track, a->n);
	*to = (struct arrival){
		.stream = t->stream,
		.queue = t->queue,
		.cpu = t->cpu,
		.longest_step = t->seq.longest_step,
		.growth = trend_growth(&t->trend),
		.counts = { t->seq.frames,
			    t->bytes + WR_FCS_LEN * t->seq.frames,
			    t->seq.duplicates, t->seq.reordered, t->seq.late,
			    t->unchecked, t->first_ns, t->last_ns },
		.lowest = (s64)t->seq.lowest,
		.highest = (s64)t->seq.highest,
		.history = must(malloc(sizeof(*to->history))),
	};
	*to->history = t->history;
	if (wr_track_latency(t)->count) {
		to->latency = must(malloc(sizeof(*to->latency)));
		*to->latency = *wr_track_latency(t);
	}
}

void arrivals_free(struct arrivals *a)
{
	for (size_t i = 0; i < a->n; i++) {
		free(a->track[i].history);
		free(a->track[i].latency);
	}
	free(a->track);
	*a = (struct arrivals){};
}

static int by_stream_and_time(const void *a, const void *b)
{
	const struct arrival *x = a, *y = b;

	return COMPARE(x->stream, y->stream) ?:
		       COMPARE(x->counts.first_ns, y->counts.first_ns);
}

static void counts_add(struct track_counts *to, const struct track_counts *from)
{
	to->first_ns = to->frames ? MIN(to->first_ns, from->first_ns) :
				    from->first_ns;
	to->last_ns = MAX(to->last_ns, from->last_ns);
	to->frames += from->frames;
	to->bytes += from->bytes;
	to->duplicates += from->duplicates;
	to->reordered += from->reordered;
	to->late += from->late;
	to->unchecked += from->unchecked;
}

/*
 * Each track counts the laps of the 32-bit number from its own first frame. So
 * a later one is moved to the lap that the stream had reached at that time.
 */
static void stream_add(struct arrival *stream, struct arrival *track)
{
	const struct track_counts *c = &stream->counts;
	u64 span = stream->highest - stream->lowest;
	u64 span_ns = c->last_ns - c->first_ns, at_ns = track->counts.first_ns;
	double part = ratio((double)(at_ns - c->first_ns), (double)span_ns);
	s64 reached = stream->lowest + (s64)(fmin(part, 1) * (double)span);
	s64 shift = reached - track->lowest +
		    wr_seq_advance((s32)(track->lowest - reached), span,
				   span_ns, at_ns - MIN(c->last_ns, at_ns));

	/* Tracks that run side by side could each have a thread of their own. */
	stream->ambiguous |= at_ns <= c->last_ns ||
			     track->lowest + shift <= stream->highest;
	track->shift = shift;
	stream->lowest = MIN(stream->lowest, track->lowest + shift);
	stream->highest = MAX(stream->highest, track->highest + shift);
	counts_add(&stream->counts, &track->counts);
}

/*
 * pktgen has no stream ids. Each of its threads counts from 1, and with clone_skb
 * it repeats a number and then skips as many. So only one rising sequence counts.
 */
size_t arrivals_sum(struct arrivals *a, size_t i, struct arrival *stream)
{
	*stream = a->track[i];
	while (++i < a->n && a->track[i].stream == stream->stream)
		stream_add(stream, &a->track[i]);
	stream->ambiguous |= stream->counts.duplicates ||
			     stream->counts.reordered;
	stream->ambiguous &= stream->stream == WR_STREAM_PKTGEN;
	return i;
}

/* A duplicate from beyond the window passes for a frame, and can hide loss. */
double arrivals_lost(const struct arrival *s)
{
	s64 unique = (s64)(s->counts.frames - s->counts.duplicates);
	s64 lost = s->highest - s->lowest + 1 - unique;

	return s->stream == WR_STREAM_UNSTAMPED || s->ambiguous || lost < 0 ?
		       NAN :
		       (double)lost;
}

static void set_counts(struct rx_counts *o, const struct track_counts *c,
		       double lost, bool stamped)
{
	o->frames = (double)c->frames;
	o->bytes = (double)c->bytes;
	o->lost = lost;
	if (!stamped)
		return;
	o->reordered = (double)c->reordered;
	o->duplicates = (double)c->duplicates;
	o->late = (double)c->late;
}

static void set_stream(struct rx_stream *o, const struct arrival *s, u64 end_ns)
{
	bool stamped = s->stream != WR_STREAM_UNSTAMPED;

	if (s->stream < WR_STREAM_IDS)
		o->id = s->stream;
	if (stamped)
		set_text(&o->stamp,
			 s->stream == WR_STREAM_PKTGEN ? "pktgen" : "wirerate");
	o->silent_seconds = to_seconds(end_ns - MIN(s->counts.last_ns, end_ns));
	set_counts(&o->counts, &s->counts, arrivals_lost(s), stamped);
}

/* Sets the rates. From the first frame to the last there is one gap fewer than frames. */
static void set_rates(struct rx *rx, const struct track_counts *c)
{
	if (c->frames)
		rx->seconds = to_seconds(c->last_ns - c->first_ns);
	rx->pps = ratio(rx->frames - 1, rx->seconds);
	rx->wire_bps =
		rx->pps * ratio(wire_bits(rx->frames, rx->bytes), rx->frames);
}

/* Adds up the figures that need no knowledge of a track's stream. */
static void set_tracks(struct rx *rx, const struct arrivals *a, u32 first,
		       u32 ids)
{
	double growth = 0, frames = 0;
	cpu_set_t queues = {}, cpus = {};

	for (size_t i = 0; i < a->n; i++) {
		const struct arrival *t = &a->track[i];

		if (t->stream - first >= ids)
			continue;
		CPU_SET(t->queue, &queues);
		if (t->cpu < CPU_SETSIZE && !CPU_ISSET(t->cpu, &cpus))
			rx->cpus.item[rx->cpus.n++] = (u16)t->cpu;
		CPU_SET(t->cpu, &cpus);
		if (t->longest_step)
			rx->longest_gap = fmax(rx->longest_gap,
					       (double)t->longest_step - 1);
		if (isnan(t->growth))
			continue;
		growth += t->growth * (double)t->counts.frames;
		frames += (double)t->counts.frames;
	}
	rx->queues = CPU_COUNT(&queues);
	rx->delay_growth_percent = 100 * ratio(growth, frames);
}

void arrivals_latency(const struct arrivals *a, const struct id_group *group,
		      struct wr_hist *sum)
{
	for (const struct arrival *t = a->track; t < a->track + a->n; t++)
		if (t->stream - (u32)group->first < group->ids && t->latency)
			wr_hist_merge(sum, t->latency);
}

void arrivals_report(struct arrivals *a, u32 first, u32 ids, struct rx *rx)
{
	struct track_counts total = {};
	bool stamped = first != WR_STREAM_UNSTAMPED;
	double lost = 0;

	if (a->n)
		qsort(a->track, a->n, sizeof(*a->track), by_stream_and_time);
	for (size_t i = 0; i < a->n;) {
		struct arrival stream;

		i = arrivals_sum(a, i, &stream);
		if (stream.stream - first >= ids)
			continue;
		set_stream(array_add(&rx->streams), &stream, a->end_ns);
		counts_add(&total, &stream.counts);
		lost += arrivals_lost(&stream);
		stamped &= stream.stream != WR_STREAM_UNSTAMPED;
	}
	set_counts(&rx->counts, &total, total.frames ? lost : NAN, stamped);
	set_rates(rx, &total);
	rx->checked =
		(double)(total.frames - MIN(total.unchecked, total.frames));
	set_tracks(rx, a, first, ids);
}
