/* SPDX-License-Identifier: GPL-2.0 */
/* Plots as inline SVG, which take their colours from the page's style. */
#ifndef WR_SVG_H
#define WR_SVG_H

#include "output/doc.h"

#define PLOT_COLOURS 8
#define PLOT_CURVES_MAX (2 * PLOT_COLOURS)
#define PLOT_POINTS_MAX 2048

struct curve {
	struct fmt name;
	bool dashed; /* a ceiling, not a measurement */
	const char *of; /* the plot's @of when the curve was added */
	size_t n;
	double x[PLOT_POINTS_MAX], y[PLOT_POINTS_MAX];
};

struct plot {
	const char *title, *x_label;
	const char *unit; /* of y, as for fmt_figure() */
	bool log_x, bars;
	double x_least, y_least; /* the axes reach at least this far */
	u64 origin_unix_ns; /* if set, x is the seconds since then */
	/* The result that the next curves belong to: "first", "second" or NULL. */
	const char *of;
	size_t n;
	struct curve *curve;
};

/* NULL once the plot is full, which curve_add() accepts. */
struct curve *plot_curve(struct plot *plot, const char *name, bool dashed);
/* Leaves out a point that is unknown, negative or one too many. */
void curve_add(struct curve *series, double x, double y);
/* Draws the plot if a curve has more than one point, and frees its curves. */
void plot_finish(FILE *out, struct plot *plot);

#endif
