// SPDX-License-Identifier: GPL-2.0
#include "render/tcp.h"

#define ROW "%9s %11s %8s %6s %9s %12s %6s %7s%s\n"

static struct fmt label(json_object *sweep, json_object *point)
{
	double value = res_num(point, "value");
	struct fmt pair;

	if (res_is(sweep, "parameter", "flows"))
		return fmt_count(value);
	if (!res_is(sweep, "parameter", "cpus"))
		return fmt_bytes(value);
	snprintf(pair.s, sizeof(pair.s), "%g, %g", value,
		 res_num(res_at(point, "far.cpus", 0), ""));
	return pair;
}

/* In a ping-pong, the goodput of one way is only half of the rate. */
static bool is_ping_pong(json_object *sweep)
{
	return res_is(sweep, "parameter", "size") &&
	       res_get(res_at(sweep, "points", 0), "ping_pong_bps");
}

void render_tcp_point(FILE *out, json_object *progress)
{
	json_object *point = res_get(progress, "point");

	text_printf(out, "%s %s: %s\n", text_of(progress, "parameter"),
		    label(progress, point).s, BPS(point, "goodput_bps"));
}

static void print_point(FILE *out, json_object *sweep, json_object *point)
{
	bool reverse = res_is(point, "pattern", "reverse");
	json_object *receiver = res_get(point, reverse ? "near" : "far");
	json_object *sender = res_get(point, reverse ? "far" : "near");

	fprintf(out, ROW, label(sweep, point).s,
		BPS(point,
		    is_ping_pong(sweep) ? "ping_pong_bps" : "goodput_bps"),
		res_get(point, "latency_ns") ? NS(point, "latency_ns.p50") :
					       NS(sender, "socket.rtt_ns"),
		COUNT(point, "retransmits"),
		BYTES(sender, "socket.peer_window_bytes"),
		BYTES(receiver, "socket.rcv_ssthresh_bytes"),
		COUNT(receiver, "stack.prune_calls"),
		PERCENT(receiver, "load.busiest.busy_percent"),
		res_true(point, "dip") ? " dip" : "");
}

void render_tcp_sweep(FILE *out, json_object *sweep)
{
	json_object *point, *fit = res_get(sweep, "fit");

	text_printf(out, ROW, text_of(sweep, "parameter"),
		    is_ping_pong(sweep) ? "ping-pong" : "goodput", "RTT",
		    "resent", "window", "rcv_ssthresh", "pruned", "rx CPU", "");
	res_for_each(point, sweep, "points")
		print_point(out, sweep, point);
	if (res_get(fit, "latency_ns") && res_get(fit, "bandwidth_bps"))
		fprintf(out, "\nOne way, a message takes %s + size / %s.\n",
			NS(fit, "latency_ns"), BPS(fit, "bandwidth_bps"));
}
