// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "raw/client/plan.h"

/* Results are saved so often that a crash loses no more than this share, or this time. */
#define DRAFT_SHARE 0.1
#define DRAFT_SECONDS 60

void progress_begin(struct progress *p, const struct plan *plan)
{
	*p = (struct progress){
		.plan = plan,
		.began_ns = now_ns(),
		.recorder = must(calloc(plan->n, sizeof(*p->recorder))),
		.reported = UNKNOWN(run),
		.end = INFINITY,
	};
	for (unsigned int i = 0; i < plan->n; i++)
		recorder_init(&p->recorder[i], plan->job->wait_ns);
}

void progress_free(struct progress *p)
{
	for (unsigned int i = 0; p->recorder && i < p->plan->n; i++)
		recorder_free(&p->recorder[i]);
	free(p->recorder);
	record_clear(&p->reported);
}

double progress_now(const struct progress *p)
{
	return to_seconds(now_ns() - p->began_ns);
}

/* The latest snapshot of a direction; blank once its host is lost. */
static const struct snapshot *snapshot_of(const struct direction *d)
{
	if (!d->to.at || host_lost(d->to.at->host))
		return BLANK(snapshot);
	return array_at(
		array_at(d->to.at->poll.receivers, d->receiver)->snapshots,
		d->group);
}

/* Copies the gaps, with their times made relative to the start of the run. */
static void collect(struct gap_array *to, const struct gap_array *from,
		    const struct participant *host, bool ongoing)
{
	for_each(gap, *from) {
		struct gap *copy;

		if (gap->ongoing != ongoing)
			continue;
		copy = array_add(to);
		*copy = *gap;
		copy->ago_seconds -= host->polled_seconds;
	}
}

/* Adds what the latest poll of @host says of direction @d. */
static void collect_gaps(struct gap_array *gaps, const struct direction *d,
			 const struct participant *host, bool ongoing)
{
	for (unsigned int i = 0; d->from.at == host && i < d->nr_streams; i++) {
		const struct sender_state *sender = array_at(
			host->poll.senders, d->stream[i].sender.sender);

		collect(gaps, &array_at(sender->workers, 0)->gaps, host,
			ongoing);
	}
	if (d->to.at == host)
		collect(gaps, &snapshot_of(d)->gaps, host, ongoing);
}

void progress_take(struct progress *p, const struct participant *host)
{
	u64 origin_ns = clock_ns(CLOCK_REALTIME) - (now_ns() - p->began_ns);

	for (unsigned int i = 0; i < p->plan->n; i++) {
		const struct direction *d = &p->plan->direction[i];
		struct gap_array gaps = { gap_type };

		p->recorder[i].timeline.origin_ns = origin_ns;
		collect_gaps(&gaps, d, host, false);
		recorder_add_gaps(&p->recorder[i], &gaps, d->to.at == host,
				  p->end);
		array_clear(&gaps);
	}
}

static void export(const struct progress *p, struct run *run, bool final)
{
	for_each(port, run->ports) {
		size_t i = index_of(port, run->ports);
		struct gap_array gaps = { gap_type };

		for (unsigned int k = 0; k < p->plan->nr_hosts; k++)
			collect_gaps(&gaps, &p->plan->direction[i],
				     &p->plan->host[k], true);
		recorder_export(&p->recorder[i], port, &gaps, final);
		array_clear(&gaps);
	}
}

static void set_gain(struct raw_gain *gain, double frames, double bytes,
		     double seconds, double link_bps)
{
	gain->frames = frames;
	gain->bytes = bytes;
	gain->pps = ratio(frames, seconds);
	gain->wire_bps = ratio(wire_bits(frames, bytes), seconds);
	gain->line_percent = 100 * ratio(gain->wire_bps, link_bps);
}

static void report_port(struct progress *p, size_t i, const struct raw_port *is,
			double now, struct port_progress *o)
{
	const struct raw_port *was = array_at(p->reported.ports, i);
	double seconds = p->plan->host->poll.elapsed_ns / NSEC_PER_SEC -
			 p->reported_seconds;
	struct recorder *l = &p->recorder[i];

	set_text(&o->dev, is->dev);
	if (known(is->tx.beside.frames) || p->plan->job->direction[i].listed)
		set_text(&o->to, is->rx.dev);
	if (!is->tx.repeated)
		set_gain(&o->tx, is->tx.frames - or_zero(was->tx.frames),
			 is->tx.bytes - or_zero(was->tx.bytes), seconds,
			 is->link_bps);
	set_gain(&o->rx, is->rx.frames - or_zero(was->rx.frames),
		 is->rx.bytes - or_zero(was->rx.bytes), seconds, is->link_bps);
	o->interval =
		recorder_add(l, is, snapshot_of(&p->plan->direction[i]), now);
	if (known(o->lost))
		o->total_lost = l->lost;
	if (l->timeline.outages.known)
		o->total_outages = (double)l->timeline.outages.n +
				   or_zero(l->timeline.outages_omitted);
}

/* The share of the slowest counted stream that is sent; NAN if any is endless. */
static double share_by_count(const struct run *now)
{
	double least = NAN;

	for_each(port, now->ports) {
		for_each(stream, port->streams) {
			if (!known(stream->asked.frames))
				return NAN;
			least = fmin(least, frames_due(&stream->tx) /
						    stream->asked.frames);
		}
	}
	return least;
}

void progress_so_far(const struct progress *p, struct run *so_far)
{
	record_copy(so_far, &p->reported);
	export(p, so_far, false);
}

static void save_draft(struct progress *p, const struct observer *observer,
		       const struct run *run, double now)
{
	DEFINE_LOCAL(run, draft);

	if (!observer->draft || now < p->draft_seconds)
		return;
	p->draft_seconds = now + fmin(DRAFT_SHARE * now, DRAFT_SECONDS) -
			   to_seconds(observer->interval_ns);
	progress_so_far(p, &draft);
	draft.start_unix_ns = run->start_unix_ns;
	observer->draft(&draft);
}

/* Takes the time from the module, so that it matches the counts. */
void progress_report(struct progress *p, const struct observer *observer,
		     const struct run *run, double share)
{
	double now = fmin(p->plan->host->polled_seconds, p->end);
	DEFINE_LOCAL(raw_progress, progress);
	DEFINE_LOCAL(run, totals);

	plan_summarize(p->plan, &totals);
	progress.start_seconds = p->reported_seconds;
	progress.end_seconds = p->plan->host->poll.elapsed_ns / NSEC_PER_SEC;
	for_each(port, totals.ports)
		report_port(p, index_of(port, totals.ports), port, now,
			    array_add(&progress.ports));
	observer->progress(&progress, fmax(share, share_by_count(&totals)));
	p->reported_seconds = progress.end_seconds;
	record_move(&p->reported, &totals);
	if (isinf(p->end))
		save_draft(p, observer, run, now);
}

/* A sliver at the end, and the frames that were on their way, join the last interval. */
void progress_close(struct progress *p, const struct observer *observer,
		    struct run *run)
{
	double sliver = to_seconds(observer->interval_ns) / 10;

	for_each(port, run->ports) {
		size_t i = index_of(port, run->ports);
		struct timeline *t = &p->recorder[i].timeline;
		struct interval last = recorder_add(
			&p->recorder[i], port,
			snapshot_of(&p->plan->direction[i]), p->end);

		if (last.seconds < sliver && t->intervals.n > 1)
			timeline_merge(t, t->intervals.n - 2);
	}
	export(p, run, true);
}
