// SPDX-License-Identifier: GPL-2.0
/* A timeline as text and as plots. Times of day are this host's. */
#include "output/render.h"
#include "output/html/svg.h"

#define ROWS_LISTED 10

/* Leaves out the kinds that it has none of. */
static void put_damage(FILE *out, const struct interval *i)
{
	if (i->unsent > 0)
		fprintf(out, ", unsent %s", COUNT(i->unsent));
	if (i->corrupt > 0)
		fprintf(out, ", corrupt %s", COUNT(i->corrupt));
	if (i->crc_errors > 0)
		fprintf(out, ", bad CRC %s", COUNT(i->crc_errors));
}

void render_interval(FILE *out, const struct port_progress *p)
{
	size_t len;
	char *text;
	FILE *line;

	if (!known(p->received) && !known(p->unsent))
		return;
	line = must(open_memstream(&text, &len));
	fputs(fmt_time_of_day(p->unix_ns, false).s, line);
	if (known(p->received))
		fprintf(line, " lost %s", COUNT(p->lost));
	if (p->total_lost > 0)
		fprintf(line, " (%s in all)", COUNT(p->total_lost));
	put_damage(line, &p->interval);
	if (p->total_outages > 0)
		fprintf(line, ", outages %s", COUNT(p->total_outages));
	if (known(p->latency_ns.p99))
		fprintf(line, ", p99 %s, jitter %s", NS(p->latency_ns.p99),
			NS(p->latency_ns.jitter));
	fclose(line);
	text_wrap(out, fprintf(out, "%9s", ""), 9, text);
	free(text);
}

static void print_outages(FILE *out, const struct timeline *t)
{
	double more = or_zero(t->outages_omitted);

	for_each(o, t->outages) {
		if (index_of(o, t->outages) >= ROWS_LISTED)
			more++;
		else
			text_row(out, "outage", "%s for %s%s, lost %s%s",
				 fmt_time_of_day(o->start_unix_ns, true).s,
				 known(o->seconds) ? SECONDS(o->seconds) :
						     "a moment",
				 o->ongoing ? ", until the end" : "",
				 COUNT(o->lost),
				 o->carrier_lost ? ", no carrier" : "");
	}
	if (more)
		text_row(out, "", "and %s more; --json has the longest",
			 COUNT(more));
}

/* Sums the bad intervals from @i on, and returns the index after them. */
static size_t sum_spell(const struct interval_array *all, size_t i,
			struct interval *sum)
{
	*sum = *all->item[i];
	while (++i < all->n && interval_is_bad(all->item[i]))
		interval_merge(sum, all->item[i]);
	return i;
}

static void print_spell(FILE *out, const char *label, const struct interval *i)
{
	size_t len;
	char *text;
	FILE *line = must(open_memstream(&text, &len));

	fprintf(line, "%s for %s", fmt_time_of_day(i->unix_ns, true).s,
		SECONDS(i->seconds));
	if (known(i->lost))
		fprintf(line, ", lost %s", COUNT(i->lost));
	put_damage(line, i);
	fclose(line);
	text_row(out, label, "%s", text);
	free(text);
}

/* A run that is bad all through has nothing to place. */
void render_timeline(FILE *out, const struct timeline *t)
{
	size_t spells = 0;

	print_outages(out, t);
	for (size_t i = 0, from; i < t->intervals.n;) {
		struct interval sum;

		from = i++;
		if (!interval_is_bad(t->intervals.item[from]))
			continue;
		i = sum_spell(&t->intervals, from, &sum);
		if (i - from < t->intervals.n && spells++ < ROWS_LISTED)
			print_spell(out, spells == 1 ? "when" : "", &sum);
	}
	if (spells > ROWS_LISTED)
		text_row(out, "", "and %s more times, which --json shows",
			 COUNT((double)(spells - ROWS_LISTED)));
}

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

/* A step for each interval, since a merged one may be hours beside a second. */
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
