// SPDX-License-Identifier: GPL-2.0
/* Plots of a raw run over time: frames, loss and latency. */
#include "output/render.h"
#include "output/html/svg.h"

static struct fmt per_second(double value)
{
	return fmt_si(value, "/s");
}

#define AT(m) offsetof(struct interval, m)

static const struct time_chart {
	const char *title;
	struct fmt (*y_text)(double y);
	struct {
		const char *name;
		size_t at;
	} curves[4];
} charts[] = {
	{ "Frames over time",
	  per_second,
	  { { "sent", AT(sent) }, { "received", AT(received) } } },
	{ "Loss over time",
	  per_second,
	  { { "lost", AT(lost) },
	    { "corrupt", AT(corrupt) },
	    { "bad CRC", AT(crc_errors) } } },
	{ "Latency over time, software-timed",
	  fmt_ns,
	  { { "median", AT(latency_ns.p50) },
	    { "99th percentile", AT(latency_ns.p99) },
	    { "most", AT(latency_ns.max) } } },
};

/* Draws each interval as a step, since merged intervals differ in length. */
static void add_steps(struct curve *curve, const struct interval_array *all,
		      size_t at, bool as_rate, double unit)
{
	double from = 0;

	for_each(i, *all) {
		double y = FIGURE_AT(i, at);

		y = as_rate ? ratio(y, i->seconds) : y;
		curve_add(curve, from / unit, y);
		from += i->seconds;
		curve_add(curve, from / unit, y);
	}
}

static void draw(FILE *out, const struct raw_port *port,
		 const struct time_chart *chart)
{
	struct plot *plot = must(calloc(1, sizeof(*plot)));
	double seconds = 0, unit;
	char label[160];

	for_each(i, port->intervals)
		seconds += i->seconds;
	unit = seconds > 7200 ? 3600 : seconds > 300 ? 60 : 1;
	snprintf(label, sizeof(label), "%s: %s since %s", text_of(port->dev),
		 unit == 1  ? "seconds" :
		 unit == 60 ? "minutes" :
			      "hours",
		 fmt_time_of_day(port->intervals.item[0]->unix_ns, true).s);
	plot->title = chart->title;
	plot->x_label = label;
	plot->y_text = chart->y_text;
	plot->y_least = 1;
	for (size_t i = 0; chart->curves[i].name; i++)
		add_steps(plot_curve(plot, chart->curves[i].name, false),
			  &port->intervals, chart->curves[i].at,
			  chart->y_text == per_second, unit);
	plot_draw(out, plot);
	free(plot);
}

void render_timeline_plots(FILE *out, const struct result *result)
{
	for_each(port, result->run.ports)
		for (size_t i = 0;
		     port->intervals.n > 1 && i < ARRAY_SIZE(charts); i++)
			draw(out, port, &charts[i]);
}
