// SPDX-License-Identifier: GPL-2.0
/* Which plots a result gets, and which of its figures each one draws. */
#include "judge/judge.h"
#include "output/render.h"
#include "output/html/svg.h"

/* A curve from the rows of an array in the result. With no @x, x counts from 1. */
struct source {
	const char *name;
	size_t rows, x, y;
	bool dashed;
};

#define BARS(name, rows, y) { name, IN_RESULT(rows), 0, IN_ROW(rows, y) }
#define CURVE(name, rows, x, y, ...) \
	{ name, IN_RESULT(rows), IN_ROW(rows, x), IN_ROW(rows, y), __VA_ARGS__ }
#define OUT validate.way[WAY_FORWARD]
#define BACK validate.way[WAY_REVERSE]
#define FLOOD compare.raw[WAY_FORWARD]

static void add_source(struct plot *plot, const struct result *result,
		       const struct source *from)
{
	struct curve *s = plot_curve(plot, from->name, from->dashed);
	double number = 0;

	for_each(row, ARRAY_AT(result, from->rows))
		curve_add(s, from->x ? FIGURE_AT(row, from->x) : ++number,
			  FIGURE_AT(row, from->y));
}

static void add_loss_rows(struct plot *plot, const struct loss_row_array *rows)
{
	struct curve *s = NULL;
	double size = NAN;

	for_each(row, *rows) {
		if (row->size != size) {
			size = row->size;
			s = plot_curve(plot, fmt_bytes(size).s, false);
		}
		curve_add(s, row->line_percent, row->lost_percent);
	}
}

static void add_loss(struct plot *plot, const struct result *result)
{
	add_loss_rows(plot, &result->OUT.loss);
}

static void add_reverse_loss(struct plot *plot, const struct result *result)
{
	add_loss_rows(plot, &result->BACK.loss);
}

static void add_ceiling(struct plot *plot, const struct result *result)
{
	struct curve *s = plot_curve(plot, "ceiling", true);

	for_each(row, result->run.tcp.intervals)
		curve_add(s, row->elapsed_seconds, result->run.tcp.ceiling_bps);
}

static void add_percentiles(struct plot *plot, const char *name,
			    const struct latency *latency)
{
	struct curve *s = plot_curve(plot, name, false);

	curve_add(s, 2, latency->p50);
	curve_add(s, 100, latency->p99);
	curve_add(s, 1000, latency->p999);
}

static void add_latencies(struct plot *plot, const struct result *result)
{
	const struct run *raw = result->run.ports.n ? &result->run :
						      &result->FLOOD.run;

	for_each(port, raw->ports)
		add_percentiles(plot, text_of(port->rx.dev),
				&port->rx.latency_ns);
	add_percentiles(plot, "TCP round trip", &result->run.tcp.latency_ns);
	add_percentiles(plot, "probe, idle",
			&result->run.probe.idle.latency_ns);
	add_percentiles(plot, "probe, under load",
			&result->run.probe.loaded.latency_ns);
}

static const struct chart {
	struct plot plot; /* with no label, x is what was swept */
	struct source sources[7];
	void (*more)(struct plot *plot, const struct result *result);
	const char *round_trip_title; /* used if probes measured the latency */
	bool leads;
} charts[] = {
	{ { "Throughput by frame size", "bytes", "pps", .log_x = true },
	  { CURVE("forward", OUT.throughput, size, pps),
	    CURVE("reverse", BACK.throughput, size, pps),
	    CURVE("both ways", validate.both_ways, size, throughput_pps),
	    CURVE("line rate", OUT.throughput, size, line_pps, true) } },
	{ { "Throughput as a share of the line", "bytes", "%", .log_x = true,
	    .y_least = 100 },
	  { CURVE("forward", OUT.throughput, size, line_percent),
	    CURVE("reverse", BACK.throughput, size, line_percent),
	    CURVE("both ways", validate.both_ways, size, throughput_percent) },
	  .leads = true },
	{ { "Latency, software-timed", "bytes", "ns", .log_x = true },
	  { CURVE("least", OUT.latency, size, latency_ns.min),
	    CURVE("mean", OUT.latency, size, latency_ns.mean),
	    CURVE("99th percentile", OUT.latency, size, latency_ns.p99),
	    CURVE("99th percentile, reverse", BACK.latency, size,
		  latency_ns.p99) },
	  .round_trip_title = "Round trip of probes, software-timed" },
	{ { "Loss by offered rate", "percent of the line", "%", .y_least = 100,
	    .x_least = 100 },
	  .more = add_loss },
	{ { "Loss by offered rate, the way back", "percent of the line", "%",
	    .y_least = 100, .x_least = 100 },
	  .more = add_reverse_loss },
	{ { "Scaling by queue", "queues", "pps", .bars = true },
	  { CURVE("arrived", validate.queues, queues, pps) } },
	{ { "Latency, software-timed", "exceeded once in", "ns",
	    .log_x = true },
	  .more = add_latencies },
	{ { "TCP over time", "seconds", "b/s" },
	  { CURVE("goodput", run.tcp.intervals, elapsed_seconds, goodput_bps),
	    CURVE("reverse", run.tcp.intervals, elapsed_seconds,
		  reverse_goodput_bps) },
	  .more = add_ceiling,
	  .leads = true },
	{ { "TCP sweep", NULL, "b/s", .log_x = true },
	  { CURVE("goodput", run.sweep.points, value, goodput_bps),
	    CURVE("ping-pong", run.sweep.points, value, ping_pong_bps),
	    CURVE("ceiling", run.sweep.points, value, ceiling_bps, true) },
	  .leads = true },
	{ { "Load per core", "CPU", "%", .bars = true, .y_least = 100 },
	  { CURVE("near end", run.tcp.side[NEAR].load.cores, cpu, busy_percent),
	    CURVE("far end", run.tcp.side[FAR].load.cores, cpu, busy_percent),
	    CURVE("this host", sockets.load.cores, cpu, busy_percent) } },
	{ { "Rate by host", "file", "b/s", .bars = true },
	  { BARS("rate", report.merged.hosts, bps) },
	  .leads = true },
};

static void add_curves(struct plot *plot, const struct chart *c,
		       const struct result *result, const char *of)
{
	if (!result)
		return;
	plot->of = of;
	plot->x_label = c->plot.x_label ?: result->run.sweep.parameter;
	if (c->round_trip_title && timed_round_trips(result))
		plot->title = c->round_trip_title;
	for (const struct source *from = c->sources; from->name; from++)
		add_source(plot, result, from);
	if (c->more)
		c->more(plot, result);
}

/* Either result may be NULL. In a @pair, each curve is named first or second. */
static void draw(FILE *out, const struct chart *c, const struct result *first,
		 const struct result *second, bool pair)
{
	struct plot plot = c->plot;

	add_curves(&plot, c, first, pair ? "first" : NULL);
	add_curves(&plot, c, second, "second");
	plot_finish(out, &plot);
}

static bool share_axes(const struct chart *c, const struct result *a,
		       const struct result *b)
{
	if (c->round_trip_title)
		return timed_round_trips(a) == timed_round_trips(b);
	return c->plot.x_label ||
	       text_is(a->run.sweep.parameter, b->run.sweep.parameter);
}

#define OVER_TIME(name, m) { name, .y = offsetof(struct interval, m) }

static const struct chart time_charts[] = {
	{ { "Frames over time", .unit = "/s", .y_least = 1 },
	  { OVER_TIME("sent", sent), OVER_TIME("received", received) },
	  .leads = true },
	{ { "Loss over time", .unit = "/s", .y_least = 1 },
	  { OVER_TIME("lost", lost), OVER_TIME("corrupt", corrupt),
	    OVER_TIME("bad CRC", crc_errors) } },
	{ { "Latency over time, software-timed", .unit = "ns", .y_least = 1 },
	  { OVER_TIME("median", latency_ns.p50),
	    OVER_TIME("99th percentile", latency_ns.p99),
	    OVER_TIME("most", latency_ns.max) } },
};

/* Draws each interval as a step, since merged intervals differ in length. */
static void add_steps(struct curve *curve, const struct interval_array *all,
		      size_t at, bool as_rate)
{
	double from = 0;

	for_each(i, *all) {
		double y = FIGURE_AT(i, at);

		y = as_rate ? ratio(y, i->seconds) : y;
		curve_add(curve, from, y);
		from += i->seconds;
		curve_add(curve, from, y);
	}
}

static void draw_over_time(FILE *out, const struct raw_port *port,
			   const struct chart *chart)
{
	struct plot plot = chart->plot;

	plot.origin_unix_ns = port->intervals.item[0]->unix_ns;
	plot.x_label = TEXTF("%s, from %s", text_of(port->dev),
			     fmt_time_of_day(plot.origin_unix_ns, true).s);
	for (const struct source *s = chart->sources; s->name; s++)
		add_steps(plot_curve(&plot, s->name, false), &port->intervals,
			  s->y, text_is(plot.unit, "/s"));
	plot_finish(out, &plot);
}

static void draw_share(FILE *out, const char *name, double percent, bool raw)
{
	if (isnan(percent))
		return;
	markup(out, "<span>%s</span>", name);
	fprintf(out,
		"<div class='account'><div class='s%d' style='width:%.1f%%'></div></div>",
		raw ? 0 : 2, fmin(fmax(percent, 0), 100));
	markup(out, "<span>%s</span>\n", PERCENT(percent));
}

/* Raw frames beside TCP, or the directions of a validation at one size. */
static void draw_shares(FILE *out, const struct result *result)
{
	const struct validation *v = &result->validate;
	bool one_size = result->OUT.throughput.n == 1;

	if (!one_size && !result->compare.summary.n)
		return;
	fprintf(out, "<figure><figcaption>%s</figcaption><div class='shares'>",
		one_size ? "Throughput as a share of the line" :
			   "What arrived, as a share of its ceiling");
	for_each(row, result->compare.summary)
		draw_share(out,
			   TEXTF("%s, %s%s", text_of(row->traffic),
				 text_of(way_names[row->direction]),
				 row->back ? ", back" : ""),
			   row->ceiling_percent,
			   text_is(row->traffic, RAW_FRAMES));
	for (enum way way = 0; one_size && way < WAY_BOTH; way++)
		draw_share(out, way_text(&v->log, way).s,
			   array_at(v->way[way].throughput, 0)->line_percent,
			   true);
	draw_share(out, "both ways at once",
		   array_at(v->both_ways, 0)->throughput_percent, true);
	fputs("</div></figure>\n", out);
}

/* The first ports' rates lead, and those of a large mesh would bury the rest. */
#define PORTS_LEADING 2

void render_plots(FILE *out, const struct result *first,
		  const struct result *second, bool leading)
{
	if (leading && !second)
		draw_shares(out, first);
	for (const struct chart *c = charts; c < charts + ARRAY_SIZE(charts);
	     c++) {
		bool apart = second && !share_axes(c, first, second);

		if (c->leads != leading)
			continue;
		draw(out, c, first, apart ? NULL : second, second);
		if (apart)
			draw(out, c, NULL, second, true);
	}
	for_each(port, first->run.ports) {
		bool early = index_of(port, first->run.ports) < PORTS_LEADING;

		for (size_t i = 0; i < ARRAY_SIZE(time_charts); i++)
			if (!second && port->intervals.n > 1 &&
			    (time_charts[i].leads && early) == leading)
				draw_over_time(out, port, &time_charts[i]);
	}
}
