// SPDX-License-Identifier: GPL-2.0
/* The pass marks of a run of raw frames: for each port, and for each named stream. */
#include "judge/marks/marks.h"

/* A stream has fallen silent after this time, and this many of its usual gaps. */
#define TAIL_SECONDS 0.1
#define TAIL_GAPS 10
/* A queue that is full for longer shows in a 99th percentile. */
#define FULL_QUEUE_PERCENT 1

/* A port's frames, or one stream's share of them. */
struct marked {
	struct grade *grade;
	const struct raw_port *port;
	const struct rx *rx;
	const char *name;
	const char *dashes; /* before a mark's name: a section's has none */
};

static void mark_loss(const struct marked *m, double max_loss)
{
	const struct rx *rx = m->rx, *whole = &m->port->rx;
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
	struct check *c = check_add(m->grade, "max-loss", "%", percent,
				    max_loss, "%s", m->name);

	if (percent <= max_loss)
		return;
	error_set(
		"%s: the loss is %s (%s frames), and %smax-loss allows %g%%%s",
		m->name, fmt_beside(percent, max_loss, "%").s,
		COUNT(percent > rx->lost_percent ? rx->crc_errors : rx->lost),
		m->dashes, max_loss,
		on_path <= max_loss && !sure ?
			"; the receiving host dropped them" :
			"");
	check_miss(m->grade, c, !sure);
}

void mark_port_loss(struct grade *t, const struct raw_port *port,
		    const char *name, double max_loss)
{
	mark_loss(&(struct marked){ t, port, &port->rx, name, "--" }, max_loss);
}

static void mark_rate(const struct marked *m, const struct marks *marks)
{
	const struct rx *rx = m->rx;
	/* The share of the line has no duplicates in it already. */
	double unique = 1 - or_zero(rx->duplicates) / rx->frames;
	struct check *c =
		check_rate(m->grade, "min-throughput", m->name,
			   &marks->min_throughput.at->rate,
			   RATES(rx->line_percent, unique * rx->pps,
				 unique * (marks->frame_bits ? rx->frame_bps :
							       rx->wire_bps)));

	if (rx->frames == 0)
		c->value = 0;
	if (c->value >= c->bound)
		return;
	error_set("%s: %s arrived, and %smin-throughput asks for %s", m->name,
		  fmt_beside(c->value, c->bound, c->unit).s, m->dashes,
		  fmt_figure(c->bound, c->unit).s);
	check_miss(m->grade, c, may_be_the_host(&m->port->verdict));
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
static enum outcome mark_all(const struct marked *m, const struct marks *marks)
{
	const struct check_array *checks = &m->grade->result->checks;
	/* Between two hosts, only probes have times. */
	bool probed = m->port->host || m->port->rx.host;
	const struct probe_phase *probes = &m->grade->result->run.probe.loaded;
	const struct latency *latency = probed ? &probes->latency_ns :
						 &m->rx->latency_ns;
	double unanswered = probed ? probes->lost_percent : 0;
	const struct delay delays[] = {
		{ "max-latency",
		  probed ? "round trip's 99th percentile" :
			   "latency's 99th percentile",
		  latency->p99, latency->min, marks->max_latency_ns,
		  marks->stream, unanswered, queued_at(m->port) },
		{ "max-jitter", "jitter", latency->jitter, 0,
		  marks->max_jitter_ns, marks->stream, unanswered,
		  queued_at(m->port) },
	};
	enum outcome worst = OUTCOME_PASS;
	size_t first = checks->n;

	if (known(marks->max_loss))
		mark_loss(m, marks->max_loss);
	if (marks->min_throughput.n)
		mark_rate(m, marks);
	for (const struct delay *d = delays; d < delays + 2; d++)
		if (d->most_ns && !m->port->host)
			check_delay(m->grade, m->name, d, &m->port->verdict);
	for (size_t i = first; i < checks->n; i++)
		worst = MAX(worst, checks->item[i]->outcome);
	/* A run that ended early has passed nothing. */
	if (m->grade->run.err)
		worst = MAX(worst, OUTCOME_INCONCLUSIVE);
	return checks->n > first ? worst : OUTCOME_NONE;
}

/* A receiver of several senders is named with each. */
#define subject_of(port)                                 \
	(known((port)->rx.beside.frames) ?               \
		 TEXTF("%s to %s", text_of((port)->dev), \
		       text_of((port)->rx.dev)) :        \
		 text_of((port)->rx.dev))

static void mark_port(struct grade *t, struct raw_port *port,
		      const struct marks *marks)
{
	const char *dev = text_of(port->rx.dev);

	if (!marks->stream)
		mark_all(&(struct marked){ t, port, &port->rx, subject_of(port),
					   "--" },
			 marks);
	for_each(stream, port->streams) {
		struct marked m = { t, port, &stream->rx,
				    TEXTF("stream '%s' to %s",
					  text_of(stream->name), dev),
				    "its " };

		if (text_is(stream->name, marks->stream))
			stream->outcome = mark_all(&m, marks);
	}
}

void mark_frames(struct grade *t, const struct marks *marks)
{
	for_each(port, t->result->run.ports)
		if (has_rx(port))
			mark_port(t, port, marks);
}

/* With no sender's count, a stream that has ended looks like one whose frames are all lost. */
static void check_tail(struct grade *t, const struct rx *rx,
		       const struct rx_stream *stream)
{
	if (!(stream->silent_seconds >
	      fmax(TAIL_SECONDS, TAIL_GAPS * rx->seconds / stream->frames)))
		return;
	error_set(
		"%s: a stream was silent for the last %s, so what was lost then is unknown; 'send --to' knows what was sent",
		text_of(rx->dev), SECONDS(stream->silent_seconds));
	check_miss(t,
		   check_add(t, "silence", "s", stream->silent_seconds,
			     TAIL_SECONDS, "%s", text_of(rx->dev)),
		   true);
}

/* Only frames with our stamp are sure to have something to check. */
static void check_unchecked(struct grade *t, const struct rx *rx)
{
	double frames = -rx->checked;

	for_each(stream, rx->streams)
		frames += text_is(stream->stamp, "wirerate") ? stream->frames :
							       0;
	if (!(frames > 0))
		return;
	error_set("%s: %s frames could not be checked", text_of(rx->dev),
		  COUNT(frames));
	check_miss(t,
		   check_add(t, "unchecked", NULL, frames, 0, "%s",
			     text_of(rx->dev)),
		   true);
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
