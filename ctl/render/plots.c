// SPDX-License-Identifier: GPL-2.0
#include "render/plots.h"
#include "render/svg.h"

static struct fmt as_bps(double value)
{
	return fmt_si(value, "b/s");
}

static struct fmt as_pps(double value)
{
	return fmt_si(value, "pps");
}

/* A series from the array at @rows. With no @x, the rows count from 1. */
struct line {
	const char *name, *rows, *x, *y;
	bool dashed;
};

static void add_line(struct plot *plot, json_object *result,
		     const struct line *line)
{
	struct series *s = plot_series(plot, line->name, line->dashed);
	json_object *row;

	res_for_each(row, result, line->rows)
		series_add(s,
			   line->x ? res_num(row, line->x) : (double)row_i + 1,
			   res_num(row, line->y));
}

static void add_loss_rows(struct plot *plot, json_object *rows)
{
	struct series *s = NULL;
	double size = NAN;
	json_object *row;

	res_for_each(row, rows, "") {
		if (res_num(row, "size") != size) {
			size = res_num(row, "size");
			s = plot_series(plot, fmt_bytes(size).s, false);
		}
		series_add(s, res_num(row, "line_percent"),
			   res_num(row, "lost_percent"));
	}
}

static void add_loss(struct plot *plot, json_object *result)
{
	add_loss_rows(plot, res_get(result, "loss"));
}

static void add_reverse_loss(struct plot *plot, json_object *result)
{
	add_loss_rows(plot, res_get(result, "reverse_loss"));
}

static void add_ceiling(struct plot *plot, json_object *result)
{
	struct series *s = plot_series(plot, "ceiling", true);
	json_object *row;

	res_for_each(row, result, "tcp.intervals")
		series_add(s, res_num(row, "elapsed_seconds"),
			   res_num(result, "tcp.ceiling_bps"));
}

static void add_percentiles(struct plot *plot, const char *name,
			    json_object *latency)
{
	static const char *const keys[] = { "p50", "p99", "p999" };
	static const double one_in[] = { 2, 100, 1000 };
	struct series *s = plot_series(plot, name, false);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		series_add(s, one_in[i], res_num(latency, keys[i]));
}

static void add_latencies(struct plot *plot, json_object *result)
{
	json_object *port;

	res_for_each(port, res_get(result, "raw") ?: result, "ports")
		add_percentiles(plot, text_of(port, "rx.dev"),
				res_get(port, "rx.latency_ns"));
	add_percentiles(plot, "TCP round trip",
			res_get(result, "tcp.latency_ns"));
}

static const struct chart {
	const char *title, *x_label;
	struct fmt (*y_text)(double y);
	struct line lines[7];
	void (*more)(struct plot *plot, json_object *result);
	bool log_x, bars;
	double y_least;
} charts[] = {
	{ "Throughput by frame size",
	  "bytes",
	  as_pps,
	  { { "no loss", "throughput", "size", "pps" },
	    { "the way back", "reverse_throughput", "size", "pps" },
	    { "both ways", "both_ways", "size", "throughput_pps" },
	    { "line rate", "throughput", "size", "line_pps", true } },
	  .log_x = true },
	{ "Throughput as a share of the line",
	  "bytes",
	  fmt_percent,
	  { { "no loss", "throughput", "size", "line_percent" },
	    { "the way back", "reverse_throughput", "size", "line_percent" },
	    { "both ways", "both_ways", "size", "throughput_percent" } },
	  .log_x = true,
	  .y_least = 100 },
	{ "Latency, software-timed",
	  "bytes",
	  fmt_ns,
	  { { "least", "latency", "size", "latency_ns.min" },
	    { "mean", "latency", "size", "latency_ns.mean" },
	    { "99th percentile", "latency", "size", "latency_ns.p99" },
	    { "the same, back", "reverse_latency", "size", "latency_ns.p99" } },
	  .log_x = true },
	{ "Loss by offered rate", "percent of the line", fmt_percent,
	  .more = add_loss, .y_least = 0.4 },
	{ "Loss by offered rate, the way back", "percent of the line",
	  fmt_percent, .more = add_reverse_loss, .y_least = 0.4 },
	{ "Scaling by queue",
	  "queues",
	  as_pps,
	  { { "arrived", "queues", "queues", "pps" } },
	  .bars = true },
	{ "Raw frames on the wire",
	  "port",
	  as_bps,
	  { { "line", "ports", NULL, "link_bps" },
	    { "sent", "ports", NULL, "tx.wire_bps" },
	    { "received", "ports", NULL, "rx.wire_bps" },
	    { "line", "raw.ports", NULL, "link_bps" },
	    { "sent", "raw.ports", NULL, "tx.wire_bps" },
	    { "received", "raw.ports", NULL, "rx.wire_bps" } },
	  .bars = true },
	{ "Latency, software-timed", "exceeded once in", fmt_ns,
	  .more = add_latencies, .log_x = true },
	{ "TCP over time",
	  "seconds",
	  as_bps,
	  { { "goodput", "tcp.intervals", "elapsed_seconds", "goodput_bps" },
	    { "reverse", "tcp.intervals", "elapsed_seconds",
	      "reverse_goodput_bps" } },
	  .more = add_ceiling },
	{ "TCP sweep",
	  "value swept",
	  as_bps,
	  { { "goodput", "sweep.points", "value", "goodput_bps" },
	    { "ping-pong", "sweep.points", "value", "ping_pong_bps" },
	    { "ceiling", "sweep.points", "value", "ceiling_bps", true } },
	  .log_x = true },
	{ "Load per core",
	  "CPU",
	  fmt_percent,
	  { { "near end", "tcp.near.load.cores", "cpu", "busy_percent" },
	    { "far end", "tcp.far.load.cores", "cpu", "busy_percent" },
	    { "this host", "load.cores", "cpu", "busy_percent" } },
	  .bars = true,
	  .y_least = 100 },
	{ "Rate by host",
	  "file",
	  as_bps,
	  { { "rate", "merged.hosts", NULL, "bps" } },
	  .bars = true },
};

void render_plots(FILE *out, json_object *result)
{
	for (const struct chart *c = charts; c < charts + ARRAY_SIZE(charts);
	     c++) {
		struct plot *plot = must(calloc(1, sizeof(*plot)));

		plot->title = c->title;
		plot->x_label = c->x_label;
		plot->y_text = c->y_text;
		plot->log_x = c->log_x;
		plot->bars = c->bars;
		plot->y_least = c->y_least;
		for (const struct line *line = c->lines; line->name; line++)
			add_line(plot, result, line);
		if (c->more)
			c->more(plot, result);
		if (plot->n && !plot->series[plot->n - 1].n)
			plot->n--;
		plot_draw(out, plot);
		free(plot);
	}
}
