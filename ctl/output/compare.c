// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

#define ROW "  %-16s %11s %11s %7s%s%s\n"

static void print_row(FILE *out, const char *name, double ceiling, double bps,
		      const char *limit)
{
	text_printf(out, ROW, name, BPS(ceiling), BPS(bps),
		    fmt_percent(100 * ratio(bps, ceiling)).s,
		    *limit ? "  " : "", limit);
}

static void print_tcp(FILE *out, const struct run *run)
{
	const struct tcp_result *tcp = &run->tcp;
	u64 flows = tcp->settings.flows;
	char name[48];

	snprintf(name, sizeof(name), "TCP, %llu flow%s", flows,
		 flows == 1 ? "" : "s");
	print_row(out, name, tcp->ceiling_bps, tcp->goodput_bps,
		  limit_name(run->verdict.limit));
	if (tcp->pattern == PATTERN_DUPLEX)
		print_row(out, "  the way back", tcp->reverse_ceiling_bps,
			  tcp->reverse_goodput_bps, "");
}

static void print_way(FILE *out, const struct comparison *c, enum way way)
{
	const struct flood *raw = &c->raw[way];

	if (!record_known(raw))
		return;
	text_printf(out, "%s\n",
		    way == WAY_BOTH ? "Both ways at once" :
				      way_text(&c->log, way).s);
	for_each(port, raw->ports) {
		bool back = index_of(port, raw->ports);
		double percent = known(port->rx.lost) ? port->rx.line_percent :
							NAN;

		/* Release 1.0 saved the share only of the slower way. */
		if (!known(port->rx.line_percent) && back)
			break;
		if (!known(port->rx.line_percent))
			percent = raw->arrived_percent;
		print_row(out, back ? "  the way back" : "raw frames",
			  c->link_bps, c->link_bps * percent / 100,
			  back ? "" : limit_name(raw->verdict.limit));
	}
	for_each(run, c->tcp_runs)
		if (pattern_way(run->tcp.pattern) == way)
			print_tcp(out, run);
}

static void print_rfc6349(FILE *out, const struct rfc6349 *o)
{
	if (!record_known(o))
		return;
	text_row(out, "path", "MTU %s, idle RTT %s, bandwidth x delay %s",
		 COUNT(o->path_mtu_bytes), NS(o->base_rtt_ns),
		 BYTES(o->bandwidth_delay_bytes));
	if (!known(o->transfer_time_ratio)) {
		fputc('\n', out);
		return;
	}
	text_row(out, "RFC 6349",
		 "transfer time ratio %.2f, efficiency %s, buffer delay %s",
		 o->transfer_time_ratio, PERCENT(o->efficiency_percent),
		 PERCENT(o->buffer_delay_percent));
	fputc('\n', out);
}

void render_compare(FILE *out, const struct result *result)
{
	const struct comparison *c = &result->compare;
	const struct raw_port *port = array_at(c->raw[WAY_FORWARD].ports, 0);

	if (!has_tx(port))
		return;
	text_printf(out, "%s to %s: %s link, frames of %s bytes\n",
		    text_of(c->dev), text_of(c->to), BPS(c->link_bps),
		    COUNT(port->tx.size_bytes));
	render_gateways(out, result);
	render_contents(out, &c->log);
	fputc('\n', out);
	fprintf(out, ROW, "", "ceiling", "arrived", "share", "  ", "limit");
	for (enum way way = 0; way < WAYS; way++)
		print_way(out, c, way);
	fputc('\n', out);
	print_rfc6349(out, &c->rfc6349);
	render_probes(out, result);
	render_conclusion(out, result);
	render_findings(out, &c->inspection);
}
