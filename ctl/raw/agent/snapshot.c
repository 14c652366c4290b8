// SPDX-License-Identifier: GPL-2.0
/* wirerate/history.h says what cuts and silences are. */
#include "raw/agent/agent.h"
#include "raw/raw.h"

/* One receive queue may lag another by this much, and one path another by this. */
#define QUEUE_LAG_NS (50 * NSEC_PER_MSEC)
#define PATH_LAG_NS (400 * NSEC_PER_MSEC)
/* Well within the time in which a stamp's clock comes round. */
#define RECENT_NS (8 * NSEC_PER_SEC)
/* A track numbers its first frame in the second lap. */
#define FIRST_LAP WR_SEQ_LAP
/* Traffic with its own pauses loses far fewer frames than a silence has room for. */
#define STEADY_FACTOR 3

/* The tracks of one stream, and their sum. */
struct stream {
	struct arrival sum;
	const struct arrival *track, *end;
};

#define for_each_track(t, s) \
	for (const struct arrival *t = (s)->track; t < (s)->end; t++)

/* @s starts as zeros. */
static bool next_stream(struct arrivals *a, const struct id_group *group,
			struct stream *s)
{
	for (size_t i = s->end ? (size_t)(s->end - a->track) : 0; i < a->n;) {
		s->track = a->track + i;
		i = arrivals_sum(a, i, &s->sum);
		s->end = a->track + i;
		if (s->sum.stream - (u32)group->first < group->ids &&
		    s->sum.stream != WR_STREAM_UNSTAMPED)
			return true;
	}
	return false;
}

/* The time up to which losses are certain. Outages and loss use the same one. */
static u64 horizon(const struct poll_state *v)
{
	return v->now_ns - MIN(v->margin_ns * 4 / 5, v->now_ns);
}

static u32 first_silence(const struct wr_history *h)
{
	return wr_history_first(h->nr_silences, WR_SILENCES);
}

/* Counts the outages that a track's history overwrote before they were read. */
static void count_forgotten(struct poll_state *v, struct arrival *t)
{
	const struct wr_history *h = t->history;
	struct told *told = v->told;
	u32 n = first_silence(h);

	while (told < v->told + v->nr_told &&
	       (told->stream != t->stream || told->queue != t->queue ||
		told->first_ns != t->counts.first_ns))
		told++;
	if (told == v->told + v->nr_told) {
		told = vector_add(v->told, v->nr_told);
		*told = (struct told){ t->stream, t->queue, 0,
				       t->counts.first_ns };
	}
	t->forgotten = n - MIN(told->silences, n);
	while (n < h->nr_silences &&
	       h->silence[n % WR_SILENCES].to_ns <= horizon(v))
		n++;
	told->silences = MAX(told->silences, n);
}

void poll_state_advance(struct poll_state *v, struct arrivals *a, u64 now_ns,
			bool ended)
{
	v->told_ns = MAX(v->told_ns, horizon(v));
	v->now_ns = now_ns;
	v->margin_ns = ended ? 0 : QUEUE_LAG_NS;
	for (size_t i = 0; i < a->n && !ended; i++)
		if (a->track[i].counts.reordered)
			v->margin_ns = PATH_LAG_NS;
	for (size_t i = 0; i < a->n; i++)
		if (a->track[i].history->nr_silences)
			count_forgotten(v, &a->track[i]);
}

/* A frame, by its number in the stream's laps. */
struct mark {
	s64 number;
	u64 at_ns;
};

/*
 * Moves @last up to the track's last frame before number @after. False if the
 * track had frames on both sides, with no silence between them.
 */
static bool take_last(const struct arrival *t, s64 after, struct mark *last)
{
	struct mark own = { t->highest + t->shift, t->counts.last_ns };
	const struct wr_history *h = t->history;

	if (t->lowest + t->shift >= after)
		return true;
	for (u32 i = first_silence(h); i < h->nr_silences; i++) {
		const struct wr_silence *s = &h->silence[i % WR_SILENCES];

		if ((s64)s->before + t->shift < after &&
		    after <= (s64)s->after + t->shift)
			own = (struct mark){ (s64)s->before + t->shift,
					     s->from_ns };
	}
	if (own.number >= after)
		return false;
	if (!last->at_ns || own.number > last->number)
		*last = own;
	return true;
}

/* The lost frames over the rate at which they were offered (RFC 6201). */
static double gap_seconds(const struct stream *s, const struct mark *last,
			  const struct mark *next)
{
	const struct track_counts *c = &s->sum.counts;
	double lost = (double)(next->number - last->number - 1);
	double there = (double)(s64)(next->at_ns - last->at_ns) / (lost + 1);
	double mean = (double)(c->last_ns - c->first_ns) /
		      (double)(s->sum.highest - s->sum.lowest);

	return lost * (there > STEADY_FACTOR * mean ? mean : there) /
	       NSEC_PER_SEC;
}

/* Adds the gap that ends with @next, if no track has a frame of it. */
static void try_gap(const struct stream *s, struct mark next,
		    const struct poll_state *v, struct gap_array *gaps)
{
	struct mark last = {};
	double lost, seconds;
	struct gap *gap;

	if (next.at_ns <= v->told_ns || next.at_ns > horizon(v))
		return;
	for_each_track(t, s)
		if (!take_last(t, next.number, &last))
			return;
	lost = (double)(next.number - last.number - 1);
	seconds = gap_seconds(s, &last, &next);
	if (!last.at_ns || !is_outage(lost, seconds) || s->sum.ambiguous ||
	    lost > arrivals_lost(&s->sum))
		return;
	gap = array_add(gaps);
	gap->ago_seconds = to_seconds(v->now_ns - next.at_ns) + seconds;
	gap->seconds = seconds;
	gap->missing = lost;
}

/* Reports overwritten outages, by the busiest track's count: it has the fewest idle gaps. */
static void add_forgotten(const struct stream *s, const struct poll_state *v,
			  struct gap_array *gaps)
{
	double most =
		floor(or_zero(arrivals_lost(&s->sum)) / (WR_SILENCE_STEPS - 1));
	const struct arrival *busiest = NULL;

	for_each_track(t, s)
		if (t->counts.last_ns > v->told_ns &&
		    (!busiest || t->counts.frames > busiest->counts.frames))
			busiest = t;
	if (busiest && busiest->forgotten)
		array_add(gaps)->forgotten = fmin(busiest->forgotten, most);
}

/* Tries each track's first frame too: after a reset, frames may come to another CPU. */
void snapshot_gaps(struct arrivals *a, const struct id_group *group,
		   const struct poll_state *v, struct gap_array *gaps)
{
	for (struct stream s = {}; next_stream(a, group, &s);) {
		add_forgotten(&s, v, gaps);
		for_each_track(t, &s) {
			const struct wr_history *h = t->history;

			try_gap(&s,
				(struct mark){ t->lowest + t->shift,
					       t->counts.first_ns },
				v, gaps);
			for (u32 i = first_silence(h); i < h->nr_silences;
			     i++) {
				const struct wr_silence *e =
					&h->silence[i % WR_SILENCES];

				try_gap(&s,
					(struct mark){ (s64)e->after + t->shift,
						       e->to_ns },
					v, gaps);
			}
		}
	}
}

/* Where to cut, on the sender's clock. False if all that came is old enough. */
static bool find_cut_time(const struct stream *s, const struct poll_state *v,
			  u32 *time)
{
	const struct wr_cut *latest = NULL;
	s64 ahead_ns;

	for_each_track(t, s) {
		const struct wr_history *h = t->history;
		const struct wr_cut *c = &h->cut[(h->nr_cuts - 1) % WR_CUTS];

		if (h->nr_cuts && (!latest || c->at_ns > latest->at_ns))
			latest = c;
	}
	if (!latest || !v->margin_ns || s->sum.stream >= WR_STREAM_IDS)
		return false;
	ahead_ns = (s64)(v->now_ns - v->margin_ns - latest->at_ns);
	*time = (u32)(latest->time + ahead_ns / WR_STAMP_TICK_NS);
	*time = *time >> WR_CUT_SHIFT << WR_CUT_SHIFT;
	return ahead_ns < WR_CUT_STALE_NS;
}

/* Takes @cut back to @time. False if the track's history is too short for that. */
static bool go_back(const struct wr_history *h, u32 time, u64 now_ns,
		    struct wr_cut *cut)
{
	u32 first = wr_history_first(h->nr_cuts, WR_CUTS), i = h->nr_cuts;

	for (; i > first; i--) {
		const struct wr_cut *c = &h->cut[(i - 1) % WR_CUTS];

		if (c->at_ns + RECENT_NS < now_ns || (s32)(c->time - time) < 0)
			return true;
		*cut = *c;
	}
	return h->nr_cuts - first < WR_CUTS - 1;
}

static void snapshot_stream(const struct stream *s, const struct poll_state *v,
			    struct stream_snapshot *o)
{
	s64 frames = 0, highest = FIRST_LAP - 1;
	u32 time = 0;
	bool cuts = find_cut_time(s, v, &time);

	o->id = s->sum.stream;
	o->flowing = s->sum.counts.last_ns + WR_SEQ_HALF_LAP_NS > v->now_ns;
	o->first = (double)(s->sum.lowest - FIRST_LAP);
	o->newest = (double)(s->sum.highest + 1 - FIRST_LAP);
	for_each_track(t, s) {
		struct wr_cut cut = { t->counts.frames - t->counts.duplicates,
				      t->highest };

		if (cuts && !go_back(t->history, time, v->now_ns, &cut))
			return;
		frames += (s64)cut.frames;
		if (cut.frames)
			highest = MAX(highest, (s64)cut.highest + t->shift);
	}
	o->reached = (double)(highest + 1 - FIRST_LAP);
	o->missing = fmax(o->reached - o->first - (double)frames, 0);
}

void snapshot_streams(struct arrivals *a, const struct id_group *group,
		      const struct poll_state *v,
		      struct stream_snapshot_array *streams)
{
	streams->known = true;
	for (struct stream s = {}; next_stream(a, group, &s);) {
		if (s.sum.ambiguous) {
			array_clear(streams);
			streams->known = false;
			return;
		}
		snapshot_stream(&s, v, array_add(streams));
	}
}

void snapshot_carrier(const struct carrier_log *log, u64 *told, u64 now_ns,
		      struct gap_array *gaps)
{
	if (log->n && log->loss->number > *told)
		array_add(gaps)->forgotten =
			(double)(log->loss->number - *told);
	for (const struct carrier_loss *l = log->loss; l < log->loss + log->n;
	     l++) {
		struct gap *gap;

		if (l->number < *told)
			continue;
		gap = array_add(gaps);
		gap->ago_seconds = to_seconds((s64)(now_ns - l->from_ns));
		gap->seconds = l->to_ns ? to_seconds(l->to_ns - l->from_ns) :
					  gap->ago_seconds;
		gap->unsent = (double)l->unsent;
		gap->carrier_lost = true;
		gap->ongoing = !l->to_ns;
		*told = l->number + !gap->ongoing;
	}
}
