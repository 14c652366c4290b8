// SPDX-License-Identifier: GPL-2.0
#include "render/tcp.h"
#include "render/verdict.h"

#define FLOWS_LISTED 16
#define CPUS_LISTED 8

static bool is_two_way(json_object *tcp)
{
	return !res_is(tcp, "pattern", "stream") &&
	       !res_is(tcp, "pattern", "reverse");
}

void render_tcp_interval(FILE *out, json_object *o)
{
	double back = res_num(o, "reverse_goodput_bps");
	/* An end that only receives measured its RTT once, as it connected. */
	bool far = !res_u64(o, "near.sent_bytes") &&
		   res_u64(o, "far.socket.transmitted_bytes");

	text_printf(out, "%6.1f s %11s", res_num(o, "elapsed_seconds"),
		    BPS(o, "goodput_bps"));
	if (res_get(o, "transactions"))
		text_printf(out, " %10s/s",
			    COUNT(o, "transactions_per_second"));
	else if (back >= 0 && back != res_num(o, "goodput_bps"))
		text_printf(out, " + %s", fmt_si(back, "b/s").s);
	text_printf(
		out, "  RTT %-7s  resent %-5s  top CPU %s\n",
		NS(o, far ? "far.socket.rtt_ns" : "near.socket.rtt_ns"),
		COUNT(o, "retransmits"),
		fmt_percent(fmax(res_num(o, "near.load.busiest.busy_percent"),
				 res_num(o, "far.load.busiest.busy_percent")))
			.s);
}

void render_socket(FILE *out, json_object *s, bool sends, bool receives)
{
	if (sends) {
		text_row(out, "path",
			 "RTT %s (least %s), MSS %s, cwnd %s, delivery %s",
			 NS(s, "rtt_ns"), NS(s, "rtt_min_ns"),
			 COUNT(s, "mss_bytes"), COUNT(s, "cwnd_segments"),
			 BPS(s, "delivery_rate_bps"));
		text_row(out, "sending",
			 "%s segments, %s resent; buffer %s, full %s of the "
			 "time; peer's window %s",
			 COUNT(s, "data_segments_out"), COUNT(s, "retransmits"),
			 BYTES(s, "sndbuf_bytes"),
			 PERCENT(s, "sndbuf_full_percent"),
			 BYTES(s, "peer_window_bytes"));
	}
	if (sends && res_get(s, "busy_percent"))
		text_row(out, "limited by",
			 "window %s, send buffer %s, application %s; busy %s",
			 PERCENT(s, "rwnd_limited_percent"),
			 PERCENT(s, "sndbuf_limited_percent"),
			 PERCENT(s, "app_limited_percent"),
			 PERCENT(s, "busy_percent"));
	if (receives)
		text_row(out, "receiving",
			 "%s segments, %s out of order, %s bare ACKs sent; "
			 "buffer %s, %s unread",
			 COUNT(s, "data_segments_in"),
			 COUNT(s, "out_of_order_segments"),
			 COUNT(s, "acks_out"), BYTES(s, "rcvbuf_bytes"),
			 BYTES(s, "unread_bytes"));
}

void render_busiest(FILE *out, json_object *load)
{
	json_object *core = res_get(load, "busiest");

	if (!core)
		return;
	text_row(out, "busiest", "CPU %s at %s: user %s, system %s, softirq %s",
		 COUNT(core, "cpu"), PERCENT(core, "busy_percent"),
		 PERCENT(core, "user_percent"), PERCENT(core, "system_percent"),
		 PERCENT(core, "softirq_percent"));
}

static void print_load(FILE *out, json_object *load, bool transactions)
{
	if (!res_get(load, "busiest"))
		return;
	render_busiest(out, load);
	text_row(out, "all CPUs", "%s busy, %s a %s, %s interrupts/s",
		 PERCENT(load, "mean_percent"),
		 NS(load, transactions ? "ns_per_transaction" : "ns_per_byte"),
		 transactions ? "transaction" : "byte",
		 COUNT(load, "interrupts_per_second"));
}

static void print_port(FILE *out, json_object *port)
{
	if (!port)
		return;
	text_row(out, "port", "%s packets/s out, %s in%s%s",
		 COUNT(port, "tx_pps"), COUNT(port, "rx_pps"),
		 res_get(port, "interrupts_per_second") ? "; interrupts/s " :
							  "",
		 res_get(port, "interrupts_per_second") ?
			 COUNT(port, "interrupts_per_second") :
			 "");
	if (res_u64(port, "counters.rx_pause") ||
	    res_u64(port, "counters.tx_pause"))
		text_row(out, "pause", "%s frames received, %s sent",
			 COUNT(port, "counters.rx_pause"),
			 COUNT(port, "counters.tx_pause"));
}

static void print_buffer(FILE *out, json_object *end, const char *name)
{
	json_object *b = res_get(end, name);

	if (b)
		text_row(out, name, "asked %s, granted %s (%s with overhead)",
			 BYTES(b, "asked_bytes"), BYTES(b, "granted_bytes"),
			 BYTES(b, "kernel_bytes"));
}

static void print_end(FILE *out, json_object *tcp, const char *side,
		      const char *title)
{
	json_object *end = res_get(tcp, side), *cpu;

	if (!res_get(end, "cpus"))
		return;
	fprintf(out, "\n%s:", title);
	if (res_str(end, "port.dev"))
		text_printf(out, " %s,", res_str(end, "port.dev"));
	text_printf(out, " %s, on CPU", text_of(end, "congestion"));
	res_for_each(cpu, end, "cpus")
		if (cpu_i < CPUS_LISTED)
			fprintf(out, " %.0f", res_num(cpu, ""));
	fputs(res_len(end, "cpus") > CPUS_LISTED ? " ...\n" : "\n", out);

	print_load(out, res_get(end, "load"), res_get(tcp, "transactions"));
	print_port(out, res_get(end, "port"));
	print_buffer(out, end, "sndbuf");
	print_buffer(out, end, "rcvbuf");
	render_socket(out, res_get(end, "socket"), res_u64(end, "sent_bytes"),
		      res_u64(end, "received_bytes"));
	if (res_u64(end, "stack.prune_calls"))
		text_row(out, "pressure",
			 "receive queues pruned %s times, %s packets collapsed",
			 COUNT(end, "stack.prune_calls"),
			 COUNT(end, "stack.collapsed_packets"));
}

static void print_flows(FILE *out, json_object *tcp)
{
	const char *sender = res_is(tcp, "pattern", "reverse") ? "far" : "near";
	size_t n = res_len(tcp, "flows");
	json_object *flow;

	if (n < 2)
		return;
	fprintf(out, "\n%6s %12s %12s %9s %8s %8s\n", "flow", "goodput",
		is_two_way(tcp) ? "reverse" : "", "RTT", "cwnd", "resent");
	res_for_each(flow, tcp, "flows") {
		json_object *s = res_get(res_get(flow, sender), "socket");

		if (flow_i < FLOWS_LISTED)
			fprintf(out, "%6zu %12s %12s %9s %8s %8s\n", flow_i,
				BPS(flow, "goodput_bps"),
				is_two_way(tcp) ?
					BPS(flow, "reverse_goodput_bps") :
					"",
				NS(s, "rtt_ns"), COUNT(s, "cwnd_segments"),
				COUNT(flow, "retransmits"));
	}
	if (n > FLOWS_LISTED)
		fprintf(out, "   and %zu more, which --json shows\n",
			n - FLOWS_LISTED);
}

static void print_rate(FILE *out, json_object *tcp, const char *label,
		       const char *rate, const char *ceiling, const char *share)
{
	if (!ceiling || !res_get(tcp, ceiling))
		text_row(out, label, "%s", BPS(tcp, rate));
	else
		text_row(out, label, "%s, %s of the %s that a %s link allows",
			 BPS(tcp, rate), PERCENT(tcp, share), BPS(tcp, ceiling),
			 BPS(tcp, "link_bps"));
}

/* Ways that take turns have one share of the link between them. */
static void print_goodput(FILE *out, json_object *tcp)
{
	bool turns = res_get(tcp, "in_turn");

	print_rate(out, tcp, "goodput", "goodput_bps",
		   turns ? NULL : "ceiling_bps", "ceiling_percent");
	if (is_two_way(tcp))
		print_rate(out, tcp, "reverse", "reverse_goodput_bps",
			   turns ? NULL : "reverse_ceiling_bps",
			   "reverse_ceiling_percent");
	if (turns)
		print_rate(out, tcp, "in turn", "in_turn.goodput_bps",
			   "in_turn.ceiling_bps", "ceiling_percent");
	if (res_get(tcp, "ping_pong_bps"))
		text_row(out, "ping-pong",
			 "%s: the size over half a round trip, as in NetPIPE",
			 BPS(tcp, "ping_pong_bps"));
}

static void print_totals(FILE *out, json_object *tcp)
{
	json_object *latency = res_get(tcp, "latency_ns");

	text_printf(out, "%s with %s: %s flow%s, %s messages, %s\n",
		    text_of(tcp, "pattern"), text_of(tcp, "remote"),
		    COUNT(tcp, "settings.flows"),
		    res_u64(tcp, "settings.flows") == 1 ? "" : "s",
		    BYTES(tcp, "settings.size_bytes"),
		    fmt_ns(1e9 * res_num(tcp, "seconds")).s);
	if (res_get(tcp, "transactions"))
		text_row(out, "round trips", "%s transactions a second",
			 COUNT(tcp, "transactions_per_second"));
	if (latency)
		text_row(out, "latency",
			 "min %s, p50 %s, p99 %s, p99.9 %s, max %s",
			 NS(latency, "min"), NS(latency, "p50"),
			 NS(latency, "p99"), NS(latency, "p999"),
			 NS(latency, "max"));
	print_goodput(out, tcp);
	if (res_is(tcp, "counted_by", "acks"))
		text_row(out, "", "by its ACKs, as the far end gave no count");
	text_row(out, "retransmits", "%s", COUNT(tcp, "retransmits"));
	if (res_true(tcp, "cable.crossed"))
		text_row(out, "cable", "crossed: %s sent %s and %s received %s",
			 text_of(tcp, "near.port.dev"),
			 BYTES(tcp, "cable.near.tx_bytes"),
			 text_of(tcp, "far.port.dev"),
			 BYTES(tcp, "cable.far.rx_bytes"));
}

void render_tcp(FILE *out, json_object *result)
{
	json_object *tcp = res_get(result, "tcp");

	if (!tcp)
		return;
	if (res_get(result, "sweep")) {
		render_tcp_sweep(out, res_get(result, "sweep"));
		fputs("\nThe fastest point:\n", out);
	}
	print_totals(out, tcp);
	print_end(out, tcp, "near", "Near end");
	print_end(out, tcp, "far", "Far end");
	print_flows(out, tcp);
	fputc('\n', out);
	render_verdict(out, res_get(result, "verdict"));
}
