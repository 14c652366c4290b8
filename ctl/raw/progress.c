// SPDX-License-Identifier: GPL-2.0
#include "judge/wire.h"
#include "raw/progress.h"
#include "render/output.h"
#include "render/raw.h"

static void put_gain(json_object *o, const char *side, json_object *before,
		     json_object *now, double seconds)
{
	json_object *was = res_get(before, side), *is = res_get(now, side);
	double frames = res_num(is, "frames") - (double)res_u64(was, "frames");
	double bytes = res_num(is, "bytes") - (double)res_u64(was, "bytes");
	double bps = ratio(wire_bits(frames, bytes), seconds);

	if (!is)
		return;
	o = res_object(o, side);
	res_set_num(o, "frames", frames);
	res_set_num(o, "bytes", bytes);
	res_set_num(o, "pps", ratio(frames, seconds));
	res_set_num(o, "wire_bps", bps);
	res_set_num(o, "line_percent",
		    100 * ratio(bps, res_num(now, "link_bps")));
}

/* The share of the slowest counted stream that is sent; NAN if any is endless. */
static double share_counted(json_object *summary)
{
	json_object *port, *stream;
	double least = INFINITY;

	res_for_each(port, summary, "ports") {
		res_for_each(stream, port, "streams") {
			double share = res_num(stream, "tx.frames") /
				       res_num(stream, "asked.frames");

			if (isnan(share))
				return NAN;
			least = fmin(least, share);
		}
	}
	return isinf(least) ? NAN : least;
}

void progress_report(json_object *before, json_object *now, u64 time_ns)
{
	double end = res_num(now, "seconds"),
	       start = before ? res_num(before, "seconds") : 0;
	double timed =
		time_ns == FOREVER ? NAN : end * NSEC_PER_SEC / (double)time_ns;
	json_object *interval = res_new(), *ports, *port;

	res_set_num(interval, "start_seconds", start);
	res_set_num(interval, "end_seconds", end);
	ports = res_array(interval, "ports");
	res_for_each(port, now, "ports") {
		json_object *was = res_at(before, "ports", port_i);
		json_object *o = res_object(ports, NULL);

		res_set_str(o, "dev", res_str(port, "dev"));
		put_gain(o, "tx", was, port, end - start);
		put_gain(o, "rx", was, port, end - start);
	}
	output_interval(interval, fmax(timed, share_counted(now)),
			render_raw_interval);
}
