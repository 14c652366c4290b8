// SPDX-License-Identifier: GPL-2.0
/* What a size sweep shows: its dips, and time = latency + size / bandwidth. */
#include "tcp/sweep.h"

/* Larger messages should never be slower, so this is more than noise. */
#define DIP_BELOW 0.8
#define FIT_POINTS_MIN 3
/* Points that miss the line by more, as a root mean square, are on no line. */
#define FIT_ERROR_MAX 0.25

static bool is_dip(json_object *sweep, json_object *point)
{
	json_object *other;

	res_for_each(other, sweep, "points")
		if (res_num(other, "value") < res_num(point, "value") &&
		    res_num(point, "goodput_bps") <
			    DIP_BELOW * res_num(other, "goodput_bps"))
			return true;
	return false;
}

/* A message's way in one direction: half a round trip, or its turn. */
static double message_ns(json_object *point)
{
	if (res_get(point, "latency_ns"))
		return res_num(point, "latency_ns.mean") / 2;
	return ratio(8e9 * res_num(point, "value"),
		     res_num(point, "goodput_bps"));
}

static bool is_fitted(json_object *point)
{
	return !res_true(point, "dip") && res_num(point, "message_ns") > 0;
}

static bool is_sound(json_object *sweep, double latency, double slope)
{
	double link_bps = NAN, squares = 0, n = 0;
	json_object *point;

	res_for_each(point, sweep, "points") {
		double x = res_num(point, "value");
		double y = res_num(point, "message_ns");

		if (!is_fitted(point))
			continue;
		link_bps = fmax(link_bps, res_num(point, "link_bps"));
		squares += pow((latency + slope * x) / y - 1, 2);
		n++;
	}
	if (8e9 / slope > link_bps)
		return false;
	return n >= FIT_POINTS_MIN && latency >= 0 && slope > 0 &&
	       sqrt(squares / n) <= FIT_ERROR_MAX;
}

/*
 * Least squares of the relative error: sizes span five orders of magnitude,
 * and in absolute terms the small ones would say nothing about the latency.
 */
void sweep_fit(json_object *sweep)
{
	double w = 0, wx = 0, wy = 0, wxx = 0, wxy = 0, slope, latency;
	json_object *point, *fit;
	unsigned int used = 0;

	res_for_each(point, sweep, "points") {
		double x = res_num(point, "value"), y = message_ns(point);

		res_set_num(point, "message_ns", y);
		res_set_bool(point, "dip", is_dip(sweep, point));
		if (!is_fitted(point))
			continue;
		w += 1 / (y * y);
		wx += x / (y * y);
		wxx += x * x / (y * y);
		wy += 1 / y;
		wxy += x / y;
		used++;
	}
	slope = ratio(w * wxy - wx * wy, w * wxx - wx * wx);
	latency = ratio(wy - slope * wx, w);
	if (!is_sound(sweep, latency, slope))
		return;
	fit = res_object(sweep, "fit");
	res_set_num(fit, "latency_ns", latency);
	res_set_num(fit, "bandwidth_bps", 8e9 / slope);
	res_set_u64(fit, "points", used);
}
