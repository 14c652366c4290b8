// SPDX-License-Identifier: GPL-2.0
/* The faults that fail a run at any rate, with pass marks or without. */
#include "judge/marks/marks.h"

/* A stream is dead only if chance would not lose all its frames this often. */
#define DEAD_CHANCE 1e-3
/* A link may drop again this soon after the reset that attaching XDP causes. */
#define RESET_SECONDS 2

/* The frames that one kind of fault hit, and the first port that saw it. */
struct hits {
	double frames;
	const struct raw_port *first;
};

struct evidence {
	struct grade *grade;
	struct hits corrupt, duplicates;
	/* By direction and transmit queue, over all of a study's trials. */
	struct delivery {
		double sent, arrived;
		const struct raw_port *port;
	} queue[WAY_BOTH][LIST_MAX], all[WAY_BOTH];
};

#define fault(t, mark, subject, count, ...)                               \
	check_miss(t, check_add(t, mark, NULL, count, 0, subject), false, \
		   __VA_ARGS__)

static void hit(struct hits *hits, const struct raw_port *port, double frames)
{
	hits->frames += or_zero(frames);
	if (hits->frames && !hits->first)
		hits->first = port;
}

/* pktgen repeats its numbers by design. More arrivals than frames sent are duplicates too. */
static double duplicates_of(const struct raw_port *port)
{
	double frames = 0;

	for_each(stream, port->rx.streams)
		if (!text_is(stream->stamp, "pktgen") || has_tx(port))
			frames += or_zero(stream->duplicates);
	if (known(port->rx.duplicates))
		frames = fmax(frames, port->rx.frames - port->tx.frames -
					      or_zero(port->tx.host_dropped));
	return frames;
}

static void check_carrier(struct grade *t, const struct raw_port *port,
			  bool settled)
{
	bool was_reset = port->rx.hook == HOOK_XDP ||
			 port->engine == WIRERATE_ENGINE_XDP;
	const char *dev = text_of(port->end == WIRERATE_END_CARRIER_LOST ?
					  port->dev :
					  port->rx.dev);

	if (lost_carrier(port) &&
	    (!was_reset || settled ||
	     fmax(port->tx.seconds, port->rx.seconds) > RESET_SECONDS))
		fault(t, "link-changed", dev, 1,
		      "%s lost its carrier during the run", dev);
}

static double arrivals_of(const struct raw_port *port,
			  const struct raw_worker *w)
{
	for_each(stream, port->rx.streams)
		if (stream->id == w->stream && known(stream->lost))
			return stream->frames;
	return NAN;
}

/* @all includes @own. If the receiving host dropped enough, it may have been that. */
static void check_delivery(struct grade *t, const struct delivery *own,
			   const struct delivery *all, const char *name)
{
	double others_lost = 1 - all->arrived / (all->sent - own->sent);

	if (own->arrived == 0 && own->sent > 0 &&
	    pow(others_lost, own->sent) < DEAD_CHANCE &&
	    !(host_drops(&own->port->rx) >= own->sent))
		fault(t, "delivery", name, own->sent,
		      "none of the %s frames of %s reached %s",
		      COUNT(own->sent), name, text_of(own->port->rx.dev));
}

#define QUEUE_NAME(port, queue) \
	TEXTF("transmit queue %s of %s", COUNT(queue), text_of((port)->dev))

/* In a lone run, each named stream and each worker. */
static void check_streams(struct grade *t, const struct raw_port *port)
{
	const struct delivery all = { port->tx.frames, port->rx.frames };
	size_t checks = t->result->checks.n;

	for_each(stream, port->streams) {
		struct delivery own = { stream->tx.frames, stream->rx.frames,
					port };

		check_delivery(t, &own, &all,
			       TEXTF("stream '%s'", text_of(stream->name)));
	}
	for_each(w, port->workers) {
		struct delivery own = { w->frames, arrivals_of(port, w), port };

		if (t->result->checks.n == checks)
			check_delivery(t, &own, &all,
				       QUEUE_NAME(port, w->queue));
	}
}

/* A study sums each queue over its trials, since an overload may starve one for a while. */
static void add_queues(struct evidence *e, const struct raw_port *port)
{
	for_each(w, port->workers) {
		double arrived = arrivals_of(port, w);
		struct delivery *all, *own;

		if (isnan(arrived) || !(w->queue < LIST_MAX) ||
		    !(port->rx.frames > 0))
			continue;
		all = &e->all[port->direction];
		own = &e->queue[port->direction][(int)w->queue];
		*own = (struct delivery){ own->sent + w->frames,
					  own->arrived + arrived, port };
		*all = (struct delivery){ all->sent + w->frames,
					  all->arrived + arrived };
	}
}

static void add_run(struct evidence *e, const struct run *run, bool of_study)
{
	for_each(port, run->ports) {
		hit(&e->corrupt, port, port->rx.corrupt);
		hit(&e->duplicates, port, duplicates_of(port));
		check_carrier(e->grade, port, of_study);
		if (of_study)
			add_queues(e, port);
		else
			check_streams(e->grade, port);
	}
}

static void check_hits(struct grade *t, const struct hits *hits,
		       const char *mark, const char *how)
{
	const struct raw_port *port = hits->first;

	if (port)
		fault(t, mark, text_of(port->rx.dev), hits->frames,
		      "%s arrived %s on %s%s", FRAMES(hits->frames), how,
		      text_of(port->rx.dev),
		      has_tx(port) ? TEXTF(", the first from %s at %s bytes",
					   text_of(port->dev),
					   COUNT(port->tx.size_bytes)) :
				     "");
}

void mark_faults(struct grade *t)
{
	const struct study_log *log = result_log(t->result);
	struct evidence *e = must(calloc(1, sizeof(*e)));

	e->grade = t;
	add_run(e, &t->result->run, false);
	for_each(trial, log->trials)
		add_run(e, trial, true);
	for_each(trial, log->other_trials)
		add_run(e, trial, true);
	check_hits(t, &e->corrupt, "integrity", "corrupt");
	check_hits(t, &e->duplicates, "duplicates", "twice");
	for (enum way way = 0; way < WAY_BOTH; way++) {
		const struct delivery *queue = e->queue[way];

		for (int i = 0; i < LIST_MAX; i++)
			if (queue[i].port)
				check_delivery(t, &queue[i], &e->all[way],
					       QUEUE_NAME(queue[i].port, i));
	}
	free(e);
	for_each(port, result_equipment(t->result)->ports)
		for_each(finding, port->findings)
			if (finding->fatal)
				fault(t, finding->id, text_of(port->dev), 1,
				      "%s: %s", text_of(port->dev),
				      finding->message);
}
