// SPDX-License-Identifier: GPL-2.0
#include "render/raw.h"
#include "render/text.h"
#include "render/verdict.h"

static struct fmt count_of(json_object *o, const char *path)
{
	return fmt_count(res_num(o, path));
}

static struct fmt ns_of(json_object *o, const char *path)
{
	return fmt_ns(res_num(o, path));
}

static void print_name(FILE *out, json_object *end)
{
	const char *host = res_str(end, "host");

	text_printf(out, "%s%s%s", host ?: "", host ? ":" : "",
		    text_of(end, "dev"));
}

static void print_heading(FILE *out, json_object *port)
{
	print_name(out, port);
	if (res_get(port, "tx") && res_get(port, "rx")) {
		fputs(" -> ", out);
		print_name(out, res_get(port, "rx"));
	}
	text_printf(out, " (%s, %s", text_of(port, "driver"),
		    res_get(port, "link_bps") ?
			    fmt_si(res_num(port, "link_bps"), "b/s").s :
			    "speed unknown");
	if (res_str(port, "engine"))
		text_printf(out, ", %s engine", res_str(port, "engine"));
	text_printf(out, "), ended by %s\n", text_of(port, "end"));
}

static void print_rate(FILE *out, const char *label, json_object *side)
{
	bool line = res_get(side, "line_percent");

	text_row(out, label, "%s, %s on the wire%s%s%s",
		 fmt_si(res_num(side, "pps"), "pps").s,
		 fmt_si(res_num(side, "wire_bps"), "b/s").s, line ? ", " : "",
		 line ? fmt_percent(res_num(side, "line_percent")).s : "",
		 line ? " of the line" : "");
}

static void print_workers(FILE *out, json_object *port)
{
	char text[1024] = "";
	size_t len = 0;
	json_object *w;

	res_for_each(w, port, "workers")
		if (len < sizeof(text))
			len += snprintf(text + len, sizeof(text) - len,
					"%sCPU %s queue %s", len ? ", " : "",
					count_of(w, "cpu").s,
					count_of(w, "queue").s);
	text_row(out, "workers", "%s%s", text, len < sizeof(text) ? "" : "...");
}

static void print_tx(FILE *out, json_object *port)
{
	json_object *tx = res_get(port, "tx");

	text_row(out, "sent", "%s frames of %s bytes in %s",
		 count_of(tx, "frames").s, count_of(tx, "size_bytes").s,
		 fmt_ns(res_num(tx, "seconds") * NSEC_PER_SEC).s);
	print_rate(out, "rate", tx);
	if (!res_is(port, "engine", "inject"))
		text_row(out, "NIC count", "%s frames",
			 count_of(tx, "nic_frames").s);
	if (res_u64(tx, "dropped") || res_u64(tx, "busy"))
		text_row(out, "retried",
			 "%s offers dropped by the driver, %s found it busy",
			 count_of(tx, "dropped").s, count_of(tx, "busy").s);
	print_workers(out, port);
}

static void print_rx(FILE *out, json_object *rx)
{
	json_object *nic = res_get(rx, "nic"),
		    *latency = res_get(rx, "latency_ns");

	text_row(out, "received", "%s frames at %s, and %s foreign ones",
		 count_of(rx, "frames").s, fmt_si(res_num(rx, "pps"), "pps").s,
		 count_of(rx, "other").s);
	text_row(out, "lost", "%s (%s); reordered %s, duplicates %s",
		 count_of(rx, "lost").s,
		 fmt_percent(res_num(rx, "lost_percent")).s,
		 count_of(rx, "reordered").s, count_of(rx, "duplicates").s);
	if (res_num(rx, "lost") != 0)
		text_row(
			out, "its NIC",
			"received %s, missed %s, no buffer %s, errors %s, dropped %s; pause frames sent %s, received %s",
			count_of(nic, "rx_frames").s,
			count_of(nic, "rx_missed").s,
			count_of(nic, "rx_no_buffer").s,
			count_of(nic, "rx_errors").s,
			count_of(nic, "rx_dropped").s,
			count_of(nic, "tx_pause").s,
			count_of(nic, "rx_pause").s);
	if (!latency)
		return;
	text_row(out, "latency",
		 "min %s, p50 %s, p99 %s, p99.9 %s, max %s (software-timed%s)",
		 ns_of(latency, "min").s, ns_of(latency, "p50").s,
		 ns_of(latency, "p99").s, ns_of(latency, "p999").s,
		 ns_of(latency, "max").s,
		 res_is(rx, "hook", "xdp") ? ", sampled" : "");
}

static void print_stream(FILE *out, json_object *stream)
{
	bool received = res_get(stream, "rx");

	text_row(out, "stream", "%s: %s frames, %s, %s%s%s",
		 text_of(stream, "name"), count_of(stream, "tx.frames").s,
		 fmt_si(res_num(stream, "tx.pps"), "pps").s,
		 fmt_si(res_num(stream, "tx.wire_bps"), "b/s").s,
		 received ? ", lost " : "",
		 received ? count_of(stream, "rx.lost").s : "");
}

void render_raw(FILE *out, json_object *result)
{
	json_object *port, *stream;

	res_for_each(port, result, "ports") {
		print_heading(out, port);
		if (res_get(port, "tx"))
			print_tx(out, port);
		res_for_each(stream, port, "streams")
			if (res_str(stream, "name"))
				print_stream(out, stream);
		if (res_get(port, "rx"))
			print_rx(out, res_get(port, "rx"));
	}
	render_verdict(out, res_get(result, "verdict"));
}

void render_raw_interval(FILE *out, json_object *interval)
{
	json_object *port;

	res_for_each(port, interval, "ports") {
		json_object *tx = res_get(port, "tx"),
			    *rx = res_get(port, "rx");
		json_object *side = tx ?: rx;

		text_printf(out, "%6.1f s %-8s %s %11s %11s",
			    res_num(interval, "end_seconds"),
			    text_of(port, "dev"), tx ? "tx" : "rx",
			    fmt_si(res_num(side, "pps"), "pps").s,
			    fmt_si(res_num(side, "wire_bps"), "b/s").s);
		if (res_get(side, "line_percent"))
			fprintf(out, " %7s",
				fmt_percent(res_num(side, "line_percent")).s);
		if (tx && rx)
			fprintf(out, "  rx %11s",
				fmt_si(res_num(rx, "pps"), "pps").s);
		fputc('\n', out);
	}
}
