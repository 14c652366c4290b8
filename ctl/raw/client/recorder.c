// SPDX-License-Identifier: GPL-2.0
#include "raw/client/plan.h"

/* A frame is overdue a little before the full wait, since reports come early or late. */
#define WAIT_SHARE 0.9
/* How long before its loss is counted an outage may be reported. */
#define NOTICE_SECONDS 1

/* Counts of frames from a stream's first, as a sender numbers them. */
struct recorder_stream {
	double reached, newest;
	double owed_since; /* frames beyond @reached have been due since; or NAN */
	double head,
		skipped; /* whole laps that its receiver missed: at first, and since */
	bool overdue;
};

void recorder_init(struct recorder *l, u64 wait_ns)
{
	*l = (struct recorder){
		.timeline = UNKNOWN(timeline),
		.total = { interval_type },
		.wait_seconds = WAIT_SHARE * to_seconds(wait_ns),
	};
}

void recorder_free(struct recorder *l)
{
	record_clear(&l->timeline);
	free(l->stream);
}

/* Streams and ports count the same outages, so the highest count holds. */
void recorder_add_gaps(struct recorder *l, const struct gap_array *gaps,
		       bool receiver, double end)
{
	double before = fmax(l->forgotten[0], l->forgotten[1]), most = 0;
	struct timeline *t = &l->timeline;

	for_each(gap, *gaps) {
		most = fmax(most, gap->forgotten);
		timeline_add_gap(t, gap, 0, end);
	}
	l->forgotten[receiver] += most;
	if (l->forgotten[receiver] > before)
		t->outages_omitted = or_zero(t->outages_omitted) +
				     l->forgotten[receiver] - before;
}

static double gain(double *total, double now)
{
	double before = *total;

	*total = fmax(before, now);
	return known(now) ? *total - before : NAN;
}

static double due_of(const struct raw_worker *w)
{
	return w->frames + or_zero(w->unsent);
}

/* Adds an outage at the start or end of a run, which the receiver cannot see. */
static void add_edge(struct timeline *t, const struct raw_port *port,
		     const struct raw_worker *w, double from, double to)
{
	double scale = frames_due(&port->tx) / due_of(w);
	double end = timeline_time_of(t, to * scale);
	struct gap gap = UNKNOWN(gap);

	gap.missing = to - from;
	gap.seconds = end - timeline_time_of(t, from * scale);
	gap.ago_seconds = gap.seconds;
	gap.ongoing = to == due_of(w);
	if (is_outage(gap.missing, gap.seconds))
		timeline_add_gap(t, &gap, end, end);
}

static const struct stream_snapshot *
find_stream(const struct snapshot *snapshot, double id)
{
	static const struct stream_snapshot unseen = { stream_snapshot_type };

	for_each(s, snapshot->streams)
		if (s->id == id)
			return s;
	return &unseen;
}

/* Updates a stream's counts. Returns whether frames have fallen due since the last call. */
static bool follow(struct recorder *l, struct recorder_stream *own,
		   const struct stream_snapshot *s, double due, double now)
{
	bool stuck = s->reached == own->reached && known(own->owed_since);

	if (!stuck)
		own->owed_since = due > s->reached ? now : NAN;
	own->reached = s->reached;
	own->newest = s->newest;
	own->overdue = stuck && now - own->owed_since >= l->wait_seconds;
	return stuck;
}

/* The latest outage that was long enough for a lap to pass. */
static struct outage *last_long_outage(const struct timeline *t)
{
	for (size_t i = t->outages.n; i--;)
		if (t->outages.item[i]->missing > 0 &&
		    t->outages.item[i]->seconds * NSEC_PER_SEC >=
			    WR_SEQ_HALF_LAP_NS)
			return t->outages.item[i];
	return NULL;
}

/*
 * A receiver can only estimate the laps of the 32-bit number that an outage took.
 * While frames flow, the sender's count @due settles that. Returns @s corrected.
 */
static struct stream_snapshot settle_laps(struct timeline *t,
					  struct recorder_stream *own,
					  struct stream_snapshot s, double due)
{
	double laps = WR_SEQ_LAP *
		      round((due - s.reached - own->head - own->skipped) /
			    WR_SEQ_LAP);
	struct outage *o = last_long_outage(t);

	if (!s.reached)
		return s;
	if (s.flowing && s.newest - s.reached < WR_SEQ_LAP / 2.0 &&
	    fabs(laps) > 0) {
		if (o) {
			own->skipped += laps;
			o->missing += laps;
			o->lost = fmax(o->missing, o->unsent);
		} else if (!own->reached) {
			own->head = laps;
		}
	}
	s.first += own->head;
	s.reached += own->head + own->skipped;
	s.newest += own->head + own->skipped;
	return s;
}

/* Returns the lost frames that a receiver cannot know of: before its first, and in whole laps. */
static double follow_workers(struct recorder *l, const struct raw_port *port,
			     const struct snapshot *snapshot,
			     struct interval *latest)
{
	double now = latest->from + latest->seconds, heads = 0;

	for_each(w, port->workers) {
		struct stream_snapshot s = *find_stream(snapshot, w->stream);
		size_t i = index_of(w, port->workers);

		if (i == l->nr_streams)
			*vector_add(l->stream, l->nr_streams) =
				(struct recorder_stream){ 0, 0, NAN };
		if (!known(w->stream) || !known(s.reached))
			continue;
		s = settle_laps(&l->timeline, &l->stream[i], s, due_of(w));
		if (s.reached && !l->stream[i].reached)
			add_edge(&l->timeline, port, w, 0, s.first);
		heads += s.reached ? s.first + l->stream[i].skipped : 0;
		latest->silent |= follow(l, &l->stream[i], &s, due_of(w), now);
	}
	return heads;
}

static double overdue(const struct recorder *l, const struct raw_port *port)
{
	double frames = 0;

	for (size_t i = 0; i < MIN(l->nr_streams, port->workers.n); i++)
		if (l->stream[i].overdue)
			frames += fmax(due_of(port->workers.item[i]) -
					       l->stream[i].newest,
				       0);
	return frames;
}

static void book_loss(struct recorder *l, const struct raw_port *port,
		      const struct snapshot *snapshot, struct interval *latest)
{
	double lost = follow_workers(l, port, snapshot, latest);

	latest->lost = 0;
	l->timeline.outages.known = true;
	for_each(s, snapshot->streams)
		lost += s->missing;
	/* A snapshot that took too long has no count, and the next makes up for it. */
	if (known(lost)) {
		timeline_book(&l->timeline, lost - l->total.lost,
			      latest->from - NOTICE_SECONDS);
		l->total.lost = lost;
	}
	l->lost = l->total.lost + overdue(l, port);
}

struct interval recorder_add(struct recorder *l, const struct raw_port *port,
			     const struct snapshot *snapshot, double now)
{
	struct interval_array *all = &l->timeline.intervals;
	struct interval *i = timeline_append(&l->timeline, now), live;

	i->sent = gain(&l->total.sent, port->tx.frames);
	i->unsent = gain(&l->total.unsent, port->tx.unsent);
	i->received = gain(&l->total.received, port->rx.frames);
	i->corrupt = gain(&l->total.corrupt, port->rx.corrupt);
	i->crc_errors = gain(&l->total.crc_errors, port->rx.crc_errors);
	i->latency_ns = snapshot->latency_ns;
	i->silent = i->received == 0;
	l->timeline.outages.known |= known(i->unsent) && !has_rx(port);
	/* If a worker is missing from the counts, part of the loss is unknown. */
	if (snapshot->streams.known && port->workers.n >= l->nr_streams)
		book_loss(l, port, snapshot, i);
	/* The silence began in the interval before. */
	if (i->silent && all->n > 1)
		all->item[all->n - 2]->silent = true;
	live = *i;
	if (known(live.lost))
		live.lost = gain(&l->shown, l->lost);
	timeline_thin(&l->timeline);
	return live;
}

/* Replaces the loss by what is certain: frames in flight would count as lost. */
static void set_certain_loss(struct raw_port *port, double lost)
{
	struct rx *rx = &port->rx;

	rx->lost = lost;
	rx->lost_percent =
		100 * ratio(lost, rx->frames - or_zero(rx->duplicates) + lost);
	for_each(s, rx->streams) {
		s->lost = NAN;
		s->lost_percent = NAN;
	}
	for_each(s, port->streams) {
		s->rx.lost = NAN;
		s->rx.lost_percent = NAN;
	}
}

static void sum_outages(struct raw_port *port)
{
	double lost = port->timeline.omitted_lost;

	for_each(o, port->outages) {
		lost += o->lost;
		/* What its sender offered meanwhile is unknown. */
		if (!o->lost && !has_tx(port))
			o->lost = NAN;
	}
	if (lost && known(port->rx.lost))
		port->rx.lost_in_outages = fmin(lost, port->rx.lost);
}

void recorder_export(const struct recorder *l, struct raw_port *port,
		     const struct gap_array *ongoing, bool final)
{
	const struct interval *last =
		array_at(l->timeline.intervals, l->timeline.intervals.n - 1);
	double end = last->from + last->seconds;
	struct timeline *t = &port->timeline;

	record_copy(t, &l->timeline);
	for_each(gap, *ongoing)
		timeline_add_gap(t, gap, 0, end);
	if (!final && has_rx(port))
		set_certain_loss(port, known(last->lost) ? l->lost : NAN);
	if (known(last->lost + port->rx.lost)) {
		for (size_t i = 0; i < MIN(l->nr_streams, port->workers.n);
		     i++) {
			const struct raw_worker *w = port->workers.item[i];

			if (known(w->stream) && (final || l->stream[i].overdue))
				add_edge(t, port, w, l->stream[i].newest,
					 due_of(w));
		}
		timeline_book(t, port->rx.lost - l->total.lost, 0);
	}
	sum_outages(port);
}
