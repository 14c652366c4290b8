// SPDX-License-Identifier: GPL-2.0
#include "raw/raw.h"

/* The latest intervals stay apart, since loss in them may yet come to light. */
#define FRESH_INTERVALS 30
/* The latest outages stay listed, since other streams and ports may yet tell of them. */
#define FRESH_OUTAGES (2 * WR_SILENCES)
/* A silence is merged with the traffic beside it only as a last resort. */
#define UNLIKE_COST 1e6
/* The kernel may tell of a change of carrier a second after it. */
#define CARRIER_LAG_SECONDS 1.1
/* A carrier that was back this soon was never seen to be away. */
#define UNSEEN_SECONDS 0.001

static u64 unix_ns(const struct timeline *t, double seconds)
{
	return t->origin_ns + (u64)(fmax(seconds, 0) * NSEC_PER_SEC);
}

struct interval *timeline_append(struct timeline *t, double now)
{
	const struct interval *last =
		array_at(t->intervals, t->intervals.n - 1);
	struct interval *i = array_add(&t->intervals);

	i->from = last->from + or_zero(last->seconds);
	i->seconds = fmax(now - i->from, 0);
	i->unix_ns = unix_ns(t, i->from);
	return i;
}

void timeline_merge(struct timeline *t, size_t i)
{
	interval_merge(t->intervals.item[i], t->intervals.item[i + 1]);
	array_delete(&t->intervals, i + 1);
}

/* Merges the pair that is shortest, so a lone fault keeps its place the longest. */
static bool merge_a_pair(struct timeline *t, bool only_quiet)
{
	double least = INFINITY;
	size_t best = 0;

	for (size_t i = 0; i + 1 + FRESH_INTERVALS < t->intervals.n; i++) {
		const struct interval *a = t->intervals.item[i];
		const struct interval *b = t->intervals.item[i + 1];
		double cost = a->seconds + b->seconds;

		if (only_quiet && (interval_is_bad(a) || interval_is_bad(b)))
			continue;
		if (only_quiet && a->silent != b->silent)
			cost *= UNLIKE_COST;
		if (cost < least) {
			least = cost;
			best = i;
		}
	}
	if (isfinite(least))
		timeline_merge(t, best);
	return isfinite(least);
}

void timeline_thin(struct timeline *t)
{
	size_t quiet = 0;

	for_each(i, t->intervals)
		quiet += !interval_is_bad(i);
	while (quiet > TIMELINE_QUIET_MAX && merge_a_pair(t, true))
		quiet--;
	if (t->intervals.n > TIMELINE_INTERVALS_MAX)
		merge_a_pair(t, false);
}

double timeline_time_of(const struct timeline *t, double frames)
{
	double end = 0;

	for_each(i, t->intervals) {
		double due = i->sent + or_zero(i->unsent);

		if (frames < due)
			return i->from + i->seconds * frames / due;
		frames -= due;
		if (due > 0)
			end = i->from + i->seconds;
	}
	return end;
}

static double end_of_outage(const struct outage *o)
{
	return o->from + or_zero(o->seconds);
}

/* Only a change of carrier tells of it, so it may have been earlier. */
static bool is_carrier_only(const struct outage *o)
{
	return !o->missing && !o->unsent;
}

static bool reaches(const struct outage *a, const struct outage *b)
{
	return end_of_outage(a) >=
	       b->from - (is_carrier_only(b) ? CARRIER_LAG_SECONDS : 0);
}

/* Streams have each their own frames, which sender and receiver both count. */
static void absorb(struct outage *to, const struct outage *other)
{
	const struct outage *first = other->from < to->from ? other : to;
	const struct outage *second = first == to ? other : to;
	double end = end_of_outage(first);

	if (second->from <= end)
		end = fmax(end, end_of_outage(second));
	to->start_unix_ns = first->start_unix_ns;
	to->from = first->from;
	to->seconds = end - to->from;
	to->missing += other->missing;
	to->unsent += other->unsent;
	to->placed += other->placed;
	to->carrier_lost |= other->carrier_lost;
	to->ongoing |= other->ongoing;
}

static void absorb_overlaps(struct timeline *t, struct outage *o)
{
	for (size_t i = t->outages.n; i--;) {
		const struct outage *other = t->outages.item[i];
		bool carrier_only = is_carrier_only(o);

		if (!reaches(o, other) || !reaches(other, o))
			continue;
		absorb(o, other);
		array_delete(&t->outages, i);
		if (carrier_only)
			return;
	}
}

static void omit_the_shortest(struct timeline *t)
{
	size_t shortest = 0;

	for (size_t i = 0; i + FRESH_OUTAGES < t->outages.n; i++)
		if (or_zero(t->outages.item[i]->seconds) <
		    or_zero(t->outages.item[shortest]->seconds))
			shortest = i;
	t->omitted_lost += t->outages.item[shortest]->lost;
	array_delete(&t->outages, shortest);
	t->outages_omitted = or_zero(t->outages_omitted) + 1;
}

static void insert_in_order(struct timeline *t, const struct outage *o)
{
	struct outage **item;
	size_t i;

	if (t->outages.n == TIMELINE_OUTAGES_MAX)
		omit_the_shortest(t);
	array_add(&t->outages);
	item = t->outages.item;
	for (i = t->outages.n - 1; i && item[i - 1]->from > o->from; i--)
		*item[i] = *item[i - 1];
	*item[i] = *o;
}

void timeline_add_gap(struct timeline *t, const struct gap *gap, double now,
		      double end)
{
	double from = now - gap->ago_seconds, to = from + gap->seconds;
	struct outage o = UNKNOWN(outage);

	/* A link may flap during the wait for the start, or for the last frames. */
	if (!(to >= 0 && isfinite(to)) || (from > end && !(gap->missing > 0)))
		return;
	o.from = fmax(from, 0);
	o.seconds = (gap->missing > 0 ? to : fmin(to, end)) - o.from;
	o.start_unix_ns = unix_ns(t, o.from);
	o.missing = or_zero(gap->missing);
	o.unsent = or_zero(gap->unsent);
	o.carrier_lost = gap->carrier_lost;
	o.ongoing = gap->ongoing;
	absorb_overlaps(t, &o);
	o.lost = fmax(o.missing, o.unsent);
	if (is_carrier_only(&o) && o.seconds < UNSEEN_SECONDS)
		o.seconds = NAN;
	insert_in_order(t, &o);
}

/* Shares out whole frames by the time that each interval has of the outage. */
static void spread(struct timeline *t, const struct outage *o, double lost)
{
	double given = 0;

	for_each(i, t->intervals) {
		double part = (i->from + i->seconds - o->from) / o->seconds;
		bool last = index_of(i, t->intervals) + 1 == t->intervals.n;
		double share = last ? lost :
				      round(lost * fmin(fmax(part, 0), 1));

		i->lost += share - given;
		given = share;
	}
}

void timeline_book(struct timeline *t, double lost, double since)
{
	for (size_t i = t->outages.n; lost > 0 && i--;) {
		struct outage *o = t->outages.item[i];
		double own = fmin(lost, o->lost - o->placed);

		if (own <= 0 || end_of_outage(o) < since)
			continue;
		spread(t, o, own);
		o->placed += own;
		lost -= own;
	}
	for (size_t i = t->intervals.n; lost && i--;) {
		struct interval *interval = t->intervals.item[i];
		double own = fmax(lost, -or_zero(interval->lost));

		interval->lost += own;
		lost -= own;
	}
}
