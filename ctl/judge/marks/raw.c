// SPDX-License-Identifier: GPL-2.0
/* The pass marks of a run of raw frames: for each port, and for each named stream. */
#include "judge/marks/marks.h"

/* A stream has fallen silent after this time, and this many of its usual gaps. */
#define TAIL_SECONDS 0.1
#define TAIL_GAPS 10
/* A queue that is full for longer shows in a 99th percentile. */
#define FULL_QUEUE_PERCENT 1

void mark_loss(struct grade *t, const char *name, const struct raw_port *port,
	       const struct rx *rx, const struct marks *m)
{
	const struct rx *whole = &port->rx;
	double max_loss = m->max_loss;
	/* A bad CRC is an error even if the frame was not ours. */
	double percent =
		rx == whole && rx->crc_errors > rx->lost ?
			100 * rx->crc_errors / (rx->frames + rx->crc_errors) :
			rx->lost_percent;
	/* The counters are the port's, so a stream gets the benefit of the doubt. */
	double on_path =
		percent *
		(1 - (host_drops(whole) + filter_drops(whole)) / rx->lost);
	double damaged = or_zero(whole->corrupt) + or_zero(whole->crc_errors) -
			 (whole->lost - rx->lost);
	bool sure = (on_path > max_loss && host_drops_are_exact(whole)) ||
		    percent * damaged / rx->lost > max_loss ||
		    !(rx->frames > 0) || percent > rx->lost_percent;
	struct check *c =
		check_add(t, "max-loss", "%", percent, max_loss, name);

	if (!(percent <= max_loss))
		check_miss(
			t, c, !sure,
			"%s: the loss is %s (%s), and %smax-loss allows %g%%%s",
			name, fmt_beside(percent, max_loss, "%").s,
			FRAMES(percent > rx->lost_percent ? rx->crc_errors :
							    rx->lost),
			DASHES(m), max_loss,
			on_path <= max_loss && !sure ?
				"; the receiving host dropped them" :
				"");
}

static void mark_rate(struct grade *t, const char *name,
		      const struct raw_port *port, const struct rx *rx,
		      const struct marks *m)
{
	/* The share of the line has no duplicates in it already. */
	double unique = 1 - or_zero(rx->duplicates) / rx->frames;
	const double rates[] = {
		[RATE_PERCENT] = rx->line_percent,
		[RATE_PPS] = unique * rx->pps,
		[RATE_BPS] =
			unique * (m->frame_bits ? rx->frame_bps : rx->wire_bps),
	};
	struct check *c = check_rate(t, "min-throughput", name,
				     &m->min_throughput.at->rate, rates);

	if (rx->frames == 0)
		c->value = 0;
	if (!(c->value >= c->bound))
		check_miss(t, c, may_be_the_host(&port->verdict),
			   "%s: %s arrived, and %smin-throughput asks for %s",
			   name, fmt_beside(c->value, c->bound, c->unit).s,
			   DASHES(m), fmt_figure(c->bound, c->unit).s);
}

/* A frame's time includes its wait in the ring, which a sender with no pace keeps full. */
static double queued_at(const struct raw_port *port)
{
	for_each(w, port->workers)
		if (w->blocked_percent > FULL_QUEUE_PERCENT)
			return port->tx.pps;
	return 0;
}

/* Returns the worst outcome of the checks that it adds. */
static enum outcome mark_all(struct grade *t, const char *name,
			     const struct raw_port *port, const struct rx *rx,
			     const struct marks *m)
{
	const struct probe_phase *probes = &t->result->run.probe.loaded;
	const struct check_array *checks = &t->result->checks;
	/* Between two hosts, only probes have times. */
	bool probed = port->rx.host;
	const struct delay delay = { name,
				     &port->verdict,
				     probed ? &probes->latency_ns :
					      &rx->latency_ns,
				     probed,
				     probed ? probes->lost_percent : 0,
				     queued_at(port) };
	/* A run that ended early has passed nothing. */
	enum outcome worst = t->run.err ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS;
	size_t first = checks->n;

	if (known(m->max_loss))
		mark_loss(t, name, port, rx, m);
	if (m->min_throughput.n)
		mark_rate(t, name, port, rx, m);
	if (!port->host)
		mark_delay(t, &delay, m);
	for (size_t i = first; i < checks->n; i++)
		worst = MAX(worst, checks->item[i]->outcome);
	return checks->n > first ? worst : OUTCOME_NONE;
}

/* A receiver of several senders is named with each. */
#define subject_of(port)                                 \
	(known((port)->rx.beside.frames) ?               \
		 TEXTF("%s to %s", text_of((port)->dev), \
		       text_of((port)->rx.dev)) :        \
		 text_of((port)->rx.dev))

void mark_frames(struct grade *t, const struct marks *m)
{
	for_each(port, t->result->run.ports) {
		const char *name = TEXTF("stream '%s' to %s",
					 text_of(m->stream),
					 text_of(port->rx.dev));

		if (has_rx(port) && !m->stream)
			mark_all(t, subject_of(port), port, &port->rx, m);
		for_each(stream, port->streams)
			if (has_rx(port) && text_is(stream->name, m->stream))
				stream->outcome =
					mark_all(t, name, port, &stream->rx, m);
	}
}

/* With no sender's count, a stream that has ended looks like one whose frames are all lost. */
static void check_tail(struct grade *t, const struct rx *rx,
		       const struct rx_stream *stream)
{
	double seconds = stream->silent_seconds;
	const char *dev = text_of(rx->dev);

	if (seconds >
	    fmax(TAIL_SECONDS, TAIL_GAPS * rx->seconds / stream->frames))
		check_miss(
			t,
			check_add(t, "silence", "s", seconds, TAIL_SECONDS,
				  dev),
			true,
			"%s: a stream was silent for the last %s, so what was lost then is unknown; 'send --to' knows what was sent",
			dev, SECONDS(seconds));
}

/* Only frames with our stamp are sure to have something to check. */
static void check_unchecked(struct grade *t, const struct rx *rx)
{
	const char *dev = text_of(rx->dev);
	double frames = -rx->checked;

	for_each(stream, rx->streams)
		if (text_is(stream->stamp, "wirerate"))
			frames += stream->frames;
	if (frames > 0)
		check_miss(t, check_add(t, "unchecked", NULL, frames, 0, dev),
			   true, "%s: %s could not be checked", dev,
			   FRAMES(frames));
}

void mark_the_rest(struct grade *t, const struct raw_port *port,
		   const struct marks *marks, size_t n)
{
	const struct rx *rx = &port->rx;
	double covered = 0, unmarked = 0;

	check_unchecked(t, rx);
	for_each(stream, rx->streams)
		if (!has_tx(port) && !port->streams.n)
			check_tail(t, rx, stream);
	for_each(stream, port->streams) {
		bool has_marks = marks_are_set(marks), has_loss = false;

		for (const struct marks *m = marks + 1; m < marks + n; m++) {
			has_marks |= text_is(m->stream, stream->name) &&
				     marks_are_set(m);
			has_loss |= text_is(m->stream, stream->name) &&
				    known(m->max_loss);
		}
		covered += has_loss ? or_zero(stream->rx.lost) : 0;
		unmarked += has_marks ? 0 : or_zero(stream->rx.lost);
	}
	/* A stream with no marks may be there to overload the path, so only a sure fault counts. */
	if (isnan(marks->max_loss) &&
	    (rx->crc_errors > covered || (rx->lost > covered + unmarked) ||
	     (rx->lost > covered && port->verdict.limit == LIMIT_LOSS)))
		check_loss(t, subject_of(port), &port->verdict, rx->crc_errors,
			   true);
}
