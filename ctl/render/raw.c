// SPDX-License-Identifier: GPL-2.0
#include "render/raw.h"
#include "render/text.h"
#include "render/verdict.h"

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
		    res_get(port, "link_bps") ? BPS(port, "link_bps") :
						"speed unknown");
	if (res_str(port, "engine"))
		text_printf(out, ", %s engine", res_str(port, "engine"));
	text_printf(out, "), ended by %s\n", text_of(port, "end"));
}

static void print_rate(FILE *out, const char *label, json_object *side)
{
	bool line = res_get(side, "line_percent");

	text_row(out, label, "%s, %s on the wire%s%s%s", PPS(side, "pps"),
		 BPS(side, "wire_bps"), line ? ", " : "",
		 line ? PERCENT(side, "line_percent") : "",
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
					COUNT(w, "cpu"), COUNT(w, "queue"));
	text_row(out, "workers", "%s%s", text, len < sizeof(text) ? "" : "...");
}

static void print_tx(FILE *out, json_object *port)
{
	json_object *tx = res_get(port, "tx");

	text_row(out, "sent", "%s frames of %s bytes in %s",
		 COUNT(tx, "frames"), COUNT(tx, "size_bytes"),
		 fmt_ns(res_num(tx, "seconds") * NSEC_PER_SEC).s);
	print_rate(out, "rate", tx);
	if (!res_is(port, "engine", "inject"))
		text_row(out, "NIC count", "%s frames",
			 COUNT(tx, "nic_frames"));
	if (res_u64(tx, "dropped") || res_u64(tx, "busy"))
		text_row(out, "retried",
			 "%s offers dropped by the driver, %s found it busy",
			 COUNT(tx, "dropped"), COUNT(tx, "busy"));
	print_workers(out, port);
}

static void print_rx(FILE *out, json_object *rx)
{
	json_object *nic = res_get(rx, "nic"),
		    *latency = res_get(rx, "latency_ns");

	text_row(out, "received", "%s frames at %s, and %s foreign ones",
		 COUNT(rx, "frames"), PPS(rx, "pps"), COUNT(rx, "other"));
	text_row(out, "lost", "%s (%s); reordered %s, duplicates %s",
		 COUNT(rx, "lost"), PERCENT(rx, "lost_percent"),
		 COUNT(rx, "reordered"), COUNT(rx, "duplicates"));
	if (res_u64(rx, "corrupt") || res_u64(rx, "crc_errors"))
		text_row(out, "damaged",
			 "%s with a bad checksum, %s with a bad CRC",
			 COUNT(rx, "corrupt"), COUNT(rx, "crc_errors"));
	if (res_num(rx, "checked") < res_num(rx, "frames") &&
	    res_get(rx, "reordered"))
		text_row(out, "checked",
			 "the checksums of %s of those received",
			 COUNT(rx, "checked"));
	if (res_num(rx, "lost") != 0)
		text_row(
			out, "its NIC",
			"received %s, missed %s, no buffer %s, errors %s, dropped %s; pause frames sent %s, received %s",
			COUNT(nic, "rx_frames"), COUNT(nic, "rx_missed"),
			COUNT(nic, "rx_no_buffer"), COUNT(nic, "rx_errors"),
			COUNT(nic, "rx_dropped"), COUNT(nic, "tx_pause"),
			COUNT(nic, "rx_pause"));
	if (!latency)
		return;
	text_row(out, "latency",
		 "min %s, p50 %s, p99 %s, p99.9 %s, max %s (software-timed%s)",
		 NS(latency, "min"), NS(latency, "p50"), NS(latency, "p99"),
		 NS(latency, "p999"), NS(latency, "max"),
		 res_is(rx, "hook", "xdp") ? ", sampled" : "");
}

static void print_stream(FILE *out, json_object *stream)
{
	bool received = res_get(stream, "rx");

	text_row(out, "stream", "%s: %s frames, %s, %s%s%s",
		 text_of(stream, "name"), COUNT(stream, "tx.frames"),
		 PPS(stream, "tx.pps"), BPS(stream, "tx.wire_bps"),
		 received ? ", lost " : "",
		 received ? COUNT(stream, "rx.lost") : "");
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
	render_conclusion(out, result);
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
			    PPS(side, "pps"), BPS(side, "wire_bps"));
		if (res_get(side, "line_percent"))
			fprintf(out, " %7s", PERCENT(side, "line_percent"));
		if (tx && rx)
			fprintf(out, "  rx %11s", PPS(rx, "pps"));
		fputc('\n', out);
	}
}
