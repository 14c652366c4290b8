// SPDX-License-Identifier: GPL-2.0
#include "output/html/svg.h"

#define WIDTH 560
#define HEIGHT 250
#define LEFT 88
#define RIGHT (WIDTH - 24)
#define TOP 12
#define BOTTOM (HEIGHT - 42)
#define Y_STEPS 4
#define X_STEPS 5
#define X_LABEL_GAP 40
#define MARKED_POINTS_MAX 40
/* No measurement is this large, and the axes' arithmetic stays finite. */
#define VALUE_MAX 1e18

struct axes {
	const struct plot *plot;
	double x_min, x_max, y_max;
};

struct curve *plot_curve(struct plot *plot, const char *name, bool dashed)
{
	struct curve *s;

	/* Reuse the last curve if it got no points. */
	if (plot->n && !plot->curve[plot->n - 1].n)
		plot->n--;
	if (plot->n == PLOT_CURVES_MAX)
		return NULL;
	plot->curve = plot->curve ?: must(calloc(PLOT_CURVES_MAX, sizeof(*s)));
	s = &plot->curve[plot->n++];
	snprintf(s->name.s, sizeof(s->name.s), "%s", name);
	s->dashed = dashed;
	s->of = plot->of;
	return s;
}

void curve_add(struct curve *s, double x, double y)
{
	if (!s || s->n == PLOT_POINTS_MAX ||
	    !(x >= 0 && x < VALUE_MAX && y >= 0 && y < VALUE_MAX))
		return;
	s->x[s->n] = x;
	s->y[s->n++] = y;
}

/* The least of 1, 2, 2.5 and 5 times a power of ten that reaches @value. */
static double round_up(double value)
{
	static const double steps[] = { 1, 2, 2.5, 5, 10 };
	double unit = pow(10, floor(log10(value)));
	size_t i = 0;

	while (i < ARRAY_SIZE(steps) - 1 && steps[i] * unit < value)
		i++;
	return steps[i] * unit;
}

static double x_scale(const struct plot *plot, double x)
{
	return plot->log_x ? log2(fmax(x, 1)) : x;
}

/* Whether the x ticks are evenly spaced, and not placed at the points. */
static bool is_evenly_marked(const struct plot *plot)
{
	return !plot->log_x && !plot->bars;
}

static struct axes fit_axes(const struct plot *plot)
{
	struct axes a = { plot, NAN, NAN, fmax(plot->y_least, 1e-3) };
	double step, margin;

	for (const struct curve *s = plot->curve; s < plot->curve + plot->n;
	     s++) {
		for (size_t i = 0; i < s->n; i++) {
			a.x_min = fmin(a.x_min, x_scale(plot, s->x[i]));
			a.x_max = fmax(a.x_max, x_scale(plot, s->x[i]));
			a.y_max = fmax(a.y_max, s->y[i]);
		}
	}
	step = round_up(a.y_max / Y_STEPS);
	a.y_max = Y_STEPS * step;
	if (is_evenly_marked(plot)) {
		a.x_min = 0;
		a.x_max = X_STEPS *
			  round_up(fmax(fmax(a.x_max, plot->x_least), 1e-3) /
				   X_STEPS / 1.01);
	}
	margin = plot->bars || a.x_min == a.x_max ? 0.5 : 0;
	a.x_min -= margin;
	a.x_max += margin;
	return a;
}

static double x_at(const struct axes *a, double x)
{
	return LEFT + (RIGHT - LEFT) * (x_scale(a->plot, x) - a->x_min) /
			      (a->x_max - a->x_min);
}

static double y_at(const struct axes *a, double y)
{
	return BOTTOM - (BOTTOM - TOP) * y / a->y_max;
}

static void draw_text(FILE *out, double x, double y, const char *anchor,
		      const char *text)
{
	fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
	markup(out, "%s</text>\n", text);
}

/* Outages are listed by the time of day, which has whole seconds. */
static struct fmt x_text(const struct axes *a, double x)
{
	u64 origin = a->plot->origin_unix_ns;
	struct fmt f;

	if (origin && a->x_max >= X_STEPS && a->x_max < 1e9)
		return fmt_time_of_day(origin + (u64)(x * NSEC_PER_SEC), false);
	snprintf(f.s, sizeof(f.s), x < 100 ? "%.3g%s" : "%.0f%s", x,
		 origin ? " s" : "");
	return f;
}

static void draw_axes(FILE *out, const struct axes *a)
{
	const struct curve *s = a->plot->curve;
	bool even = is_evenly_marked(a->plot);
	double last = -INFINITY;

	for (int i = 0; i <= Y_STEPS; i++) {
		double y = a->y_max * i / Y_STEPS;

		fprintf(out, "<path class='grid' d='M%d %.1fH%d'/>\n", LEFT,
			y_at(a, y), RIGHT);
		draw_text(out, LEFT - 8, y_at(a, y) + 4, "end",
			  i ? fmt_figure(y, a->plot->unit).s : "0");
	}
	for (size_t i = 1; i < a->plot->n; i++)
		if (a->plot->curve[i].n > s->n)
			s = &a->plot->curve[i];
	for (size_t i = 0; i < (even ? X_STEPS + 1 : s->n); i++) {
		double x = even ? a->x_max * (double)i / X_STEPS : s->x[i];

		if (fabs(x_at(a, x) - last) < X_LABEL_GAP)
			continue;
		last = x_at(a, x);
		draw_text(out, last, BOTTOM + 18, "middle", x_text(a, x).s);
	}
	draw_text(out, (LEFT + RIGHT) / 2.0, HEIGHT - 5, "middle",
		  a->plot->x_label);
}

static void draw_line(FILE *out, const struct axes *a, const struct curve *s)
{
	fprintf(out, "<polyline%s points='",
		s->dashed ? " stroke-dasharray='6 4'" : "");
	for (size_t i = 0; i < s->n; i++)
		fprintf(out, "%.1f,%.1f ", x_at(a, s->x[i]), y_at(a, s->y[i]));
	fputs("'/>\n", out);
	if (s->n > (s->dashed ? 1 : MARKED_POINTS_MAX))
		return;
	for (size_t i = 0; i < s->n; i++)
		fprintf(out,
			"<circle cx='%.1f' cy='%.1f' r='3.5'><title>%s</title></circle>\n",
			x_at(a, s->x[i]), y_at(a, s->y[i]),
			fmt_figure(s->y[i], a->plot->unit).s);
}

static void draw_bars(FILE *out, const struct axes *a, size_t index)
{
	double group = fmin(0.8 * (RIGHT - LEFT) / (a->x_max - a->x_min), 80);
	const struct curve *s = &a->plot->curve[index];
	double width = group / (double)a->plot->n;

	for (size_t i = 0; i < s->n; i++)
		fprintf(out,
			"<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f'><title>%s</title></rect>\n",
			x_at(a, s->x[i]) - group / 2 + width * (double)index,
			y_at(a, s->y[i]), width, BOTTOM - y_at(a, s->y[i]),
			fmt_figure(s->y[i], a->plot->unit).s);
}

static bool is_second(const struct curve *s)
{
	return s->of && !strcmp(s->of, "second");
}

/* A curve of the second result takes the colour of its twin in the first. */
static size_t colour(const struct plot *plot, size_t index)
{
	const struct curve *s = &plot->curve[index];
	size_t i = 0;

	while (is_second(s) && i < index &&
	       strcmp(plot->curve[i].name.s, s->name.s) != 0)
		i++;
	return (is_second(s) ? i : index) % PLOT_COLOURS;
}

static void draw_key(FILE *out, const struct plot *plot, size_t index)
{
	const struct curve *s = &plot->curve[index];
	const char *sign = is_second(s) ? "&#9675;" : "&#9679;";

	fprintf(out, "<span><b class='s%zu'>%s</b> ", colour(plot, index),
		s->dashed ? "- -" : sign);
	markup(out, "%s%s%s</span> ", s->of ?: "", s->of ? ": " : "",
	       s->name.s);
}

static void draw_plot(FILE *out, const struct plot *plot)
{
	struct axes a = fit_axes(plot);

	fprintf(out, "<figure><figcaption>%s</figcaption>\n", plot->title);
	fprintf(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n",
		WIDTH, HEIGHT, plot->title);
	draw_axes(out, &a);
	for (size_t i = 0; i < plot->n; i++) {
		fprintf(out, "<g class='s%zu%s'>\n", colour(plot, i),
			is_second(&plot->curve[i]) ? " second" : "");
		if (plot->bars)
			draw_bars(out, &a, i);
		else
			draw_line(out, &a, &plot->curve[i]);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<p class='key'>", out);
	for (size_t i = 0; i < plot->n; i++)
		draw_key(out, plot, i);
	fputs("</p></figure>\n", out);
}

void plot_finish(FILE *out, struct plot *plot)
{
	size_t most = 0;

	if (plot->n && !plot->curve[plot->n - 1].n)
		plot->n--;
	for (size_t i = 0; i < plot->n; i++)
		most = MAX(most, plot->curve[i].n);
	if (most > 1)
		draw_plot(out, plot);
	free(plot->curve);
}
