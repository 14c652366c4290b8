// SPDX-License-Identifier: GPL-2.0
#include "judge/tcp.h"
#include "render/compare.h"
#include "render/inspect.h"
#include "render/text.h"
#include "render/verdict.h"

#define ROW "  %-16s %11s %11s %7s  %s\n"

void render_compare_progress(FILE *out, json_object *interval)
{
	text_printf(out, "%s of %s: %s\n", COUNT(interval, "step"),
		    COUNT(interval, "steps"), text_of(interval, "test"));
}

static void print_row(FILE *out, const char *name, double ceiling, double bps,
		      json_object *run)
{
	text_printf(out, ROW, name, fmt_si(ceiling, "b/s").s,
		    fmt_si(bps, "b/s").s,
		    fmt_percent(100 * ratio(bps, ceiling)).s,
		    text_of(run, "verdict.limit"));
}

static void print_tcp(FILE *out, json_object *run)
{
	json_object *tcp = res_get(run, "tcp");
	bool back = res_num(tcp, "reverse_goodput_bps") <
		    res_num(tcp, "goodput_bps");
	u64 flows = res_u64(tcp, "settings.flows");
	char name[48];

	snprintf(name, sizeof(name), "TCP, %llu flow%s", flows,
		 flows == 1 ? "" : "s");
	print_row(out, name,
		  res_num(tcp, back ? "reverse_ceiling_bps" : "ceiling_bps"),
		  res_num(tcp, back ? "reverse_goodput_bps" : "goodput_bps"),
		  run);
}

static void print_way(FILE *out, json_object *result, enum way_id way)
{
	json_object *raw = res_get(result, compare_raw_key(way)), *item;
	double link = res_num(result, "link_bps");

	if (!raw)
		return;
	text_printf(out, "%s\n",
		    way == WAY_BOTH ? "Both ways, the slower" :
				      way_text(result, way).s);
	print_row(out, "raw frames", link,
		  link * res_num(raw, "arrived_percent") / 100, raw);
	res_for_each(item, result, "tcp_runs")
		if (compare_run_way(item) == way)
			print_tcp(out, item);
}

static void print_rfc6349(FILE *out, json_object *o)
{
	if (!o)
		return;
	text_row(out, "path", "MTU %s, idle RTT %s, bandwidth x delay %s",
		 COUNT(o, "path_mtu_bytes"), NS(o, "base_rtt_ns"),
		 BYTES(o, "bandwidth_delay_bytes"));
	text_row(out, "RFC 6349",
		 "transfer time ratio %.2f, efficiency %s, buffer delay %s",
		 res_num(o, "transfer_time_ratio"),
		 PERCENT(o, "efficiency_percent"),
		 PERCENT(o, "buffer_delay_percent"));
	fputc('\n', out);
}

void render_compare(FILE *out, json_object *result)
{
	json_object *port = res_at(result, "raw.ports", 0);

	if (!port)
		return;
	text_printf(out, "%s to %s: %s link, frames of %s bytes\n\n",
		    text_of(result, "dev"), text_of(result, "to"),
		    BPS(result, "link_bps"), COUNT(port, "tx.size_bytes"));
	fprintf(out, ROW, "", "ceiling", "arrived", "share", "limit");
	for (enum way_id way = 0; way < WAYS; way++)
		print_way(out, result, way);
	fputc('\n', out);
	print_rfc6349(out, res_get(result, "rfc6349"));
	render_conclusion(out, result);
	render_findings(out, res_get(result, "inspection"));
}
