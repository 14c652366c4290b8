// SPDX-License-Identifier: GPL-2.0
/* What a size sweep shows: its dips, and time = latency + size / bandwidth. */
#include "study/study.h"

/* Larger messages should never be slower, so this is more than noise. */
#define DIP_BELOW 0.8
#define FIT_POINTS_MIN 3
/* Points that miss the line by more, as a root mean square, are on no line. */
#define FIT_ERROR_MAX 0.25

static bool is_dip(const struct sweep *sweep, const struct sweep_point *point)
{
	for_each(other, sweep->points)
		if (other->value < point->value &&
		    point->goodput_bps < DIP_BELOW * other->goodput_bps)
			return true;
	return false;
}

/* The one-way time of a message: half a round trip, or one turn. */
static double message_ns(const struct sweep_point *point)
{
	if (known(point->latency_ns.mean))
		return point->latency_ns.mean / 2;
	return ratio(8e9 * point->value, point->goodput_bps);
}

static bool is_fitted(const struct sweep_point *point)
{
	return !point->dip.yes && point->message_ns > 0;
}

/*
 * Least squares of the relative error: sizes span five orders of magnitude,
 * and in absolute terms the small ones would say nothing about the latency.
 */
void sweep_fit(struct sweep *sweep)
{
	double w = 0, wx = 0, wy = 0, wxx = 0, wxy = 0, slope, latency;
	double link_bps = NAN, squares = 0, n = 0;

	for_each(point, sweep->points) {
		double x = point->value, y = message_ns(point);

		point->message_ns = y;
		point->dip = maybe(is_dip(sweep, point));
		if (!is_fitted(point))
			continue;
		w += 1 / (y * y);
		wx += x / (y * y);
		wxx += x * x / (y * y);
		wy += 1 / y;
		wxy += x / y;
		link_bps = fmax(link_bps, point->link_bps);
		n++;
	}
	slope = ratio(w * wxy - wx * wy, w * wxx - wx * wx);
	latency = ratio(wy - slope * wx, w);
	for_each(point, sweep->points) {
		double fitted = latency + slope * point->value;

		if (is_fitted(point))
			squares += pow(fitted / point->message_ns - 1, 2);
	}
	if (n < FIT_POINTS_MIN || !(latency >= 0 && slope > 0) ||
	    8e9 / slope > link_bps || !(sqrt(squares / n) <= FIT_ERROR_MAX))
		return;
	sweep->fit.latency_ns = latency;
	sweep->fit.bandwidth_bps = 8e9 / slope;
	sweep->fit.points = n;
}
