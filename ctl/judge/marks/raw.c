// SPDX-License-Identifier: GPL-2.0
/* The pass marks of a run of raw frames: for each port, and for each named stream. */
#include "judge/marks/marks.h"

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
	double percent = rx->lost_percent;
	/* The counters are the port's, so a stream gets the benefit of the doubt. */
	double on_path = percent * (1 - host_drops(whole) / rx->lost);
	double damaged = or_zero(whole->corrupt) + or_zero(whole->crc_errors) -
			 (whole->lost - rx->lost);
	bool sure = (on_path > max_loss && host_drops_are_exact(whole)) ||
		    percent * damaged / rx->lost > max_loss ||
		    !(rx->frames > 0);
	struct check *c = check_add(m->grade, "max-loss", "%", percent,
				    max_loss, "%s", m->name);

	if (percent <= max_loss)
		return;
	error_set(
		"%s: the loss is %s (%s frames), and %smax-loss allows %g%%%s",
		m->name, fmt_beside(percent, max_loss, "%").s, COUNT(rx->lost),
		m->dashes, max_loss,
		on_path <= max_loss && !sure ?
			"; the receiving host dropped them" :
			"");
	check_miss(m->grade, c, !sure);
}

static void mark_rate(const struct marked *m, const struct rate *least)
{
	static const char *const units[] = {
		[RATE_PERCENT] = "%", [RATE_PPS] = "pps", [RATE_BPS] = "b/s"
	};
	const struct rx *rx = m->rx;
	const double rates[] = { [RATE_PERCENT] = rx->line_percent,
				 [RATE_PPS] = rx->pps,
				 [RATE_BPS] = rx->wire_bps };
	const char *unit = units[least->unit];
	double rate = rates[least->unit];
	struct check *c;

	/* The share of the line has no duplicates in it already. */
	if (least->unit != RATE_PERCENT && rx->duplicates > 0)
		rate *= 1 - rx->duplicates / rx->frames;
	if (rx->frames == 0)
		rate = 0;
	c = check_add(m->grade, "min-throughput", unit, rate, least->value,
		      "%s", m->name);
	if (rate >= least->value)
		return;
	error_set("%s: %s arrived, and %smin-throughput asks for %s", m->name,
		  fmt_beside(rate, least->value, unit).s, m->dashes,
		  fmt_figure(least->value, unit).s);
	check_miss(m->grade, c, may_be_the_host(&m->port->verdict));
}

/* Returns the worst outcome of the checks that it adds. */
static enum outcome mark_all(const struct marked *m, const struct marks *marks)
{
	const struct check_array *checks = &m->grade->result->checks;
	const struct latency *latency = &m->rx->latency_ns;
	const struct delay delays[] = {
		{ "max-latency", "latency's 99th percentile", latency->p99,
		  latency->min, marks->max_latency_ns, marks->stream },
		{ "max-jitter", "jitter", latency->jitter, 0,
		  marks->max_jitter_ns, marks->stream },
	};
	enum outcome worst = OUTCOME_PASS;
	size_t first = checks->n;

	if (known(marks->max_loss))
		mark_loss(m, marks->max_loss);
	if (marks->min_rate.unit != RATE_MAX)
		mark_rate(m, &marks->min_rate);
	for (const struct delay *d = delays; d < delays + 2; d++)
		if (d->most_ns)
			check_delay(m->grade, m->name, d, &m->port->verdict);
	for (size_t i = first; i < checks->n; i++)
		worst = MAX(worst, checks->item[i]->outcome);
	/* A run that ended early has passed nothing. */
	if (m->grade->run.err)
		worst = MAX(worst, OUTCOME_INCONCLUSIVE);
	return checks->n > first ? worst : OUTCOME_NONE;
}

static void mark_port(struct grade *t, struct raw_port *port,
		      const struct marks *marks)
{
	const char *dev = text_of(port->rx.dev);

	if (!marks->stream)
		mark_all(&(struct marked){ t, port, &port->rx, dev, "--" },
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

int marks_of_frames(struct result *result, const struct marks *marks, size_t n,
		    int err)
{
	struct grade t;
	bool any = false;

	grade_open(&t, result, err);
	for (const struct marks *m = marks; m < marks + n; m++) {
		any |= marks_are_set(m);
		for_each(port, result->run.ports)
			if (has_rx(port))
				mark_port(&t, port, m);
	}
	return any ? grade_close(&t) : err;
}
