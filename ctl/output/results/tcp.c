// SPDX-License-Identifier: GPL-2.0
/* The result and progress of tcp: the totals, each end and each flow. */
#include "output/render.h"

#define FLOWS_LISTED 16
#define CPUS_LISTED 8

static bool is_two_way(const struct tcp_result *tcp)
{
	return tcp->pattern != PATTERN_STREAM &&
	       tcp->pattern != PATTERN_REVERSE;
}

void render_tcp_progress(FILE *out, const void *record)
{
	const struct tcp_interval *o = record;
	double back = o->reverse_goodput_bps;
	/* Show the sender's RTT: a receiver measures it only once, as it connects. */
	bool far = !(o->side[NEAR].sent_bytes > 0) &&
		   o->side[FAR].socket.transmitted_bytes > 0;

	text_printf(out, "%6.1f s %11s", o->elapsed_seconds,
		    BPS(o->goodput_bps));
	if (known(o->transactions))
		text_printf(out, " %10s/s", COUNT(o->transactions_per_second));
	else if (back >= 0 && back != o->goodput_bps)
		text_printf(out, " + %s", fmt_si(back, "b/s").s);
	text_printf(out, "  RTT %-7s  resent %-5s  top CPU %s\n",
		    NS(o->side[far ? FAR : NEAR].socket.rtt_ns),
		    COUNT(o->retransmits),
		    PERCENT(fmax(o->side[NEAR].load.busiest.busy_percent,
				 o->side[FAR].load.busiest.busy_percent)));
}

void render_socket(struct doc *doc, const struct socket_stats *s, bool sends,
		   bool receives)
{
	if (sends) {
		doc_row(doc, "path",
			"RTT %s (least %s), MSS %s, cwnd %s, delivery %s",
			NS(s->rtt_ns), NS(s->rtt_min_ns), COUNT(s->mss_bytes),
			COUNT(s->cwnd_segments), BPS(s->delivery_rate_bps));
		doc_counters(doc, "sending",
			     TEXTF("%s segments", COUNT(s->data_segments_out)),
			     COUNTERS({ "resent", s->retransmits }));
		doc_row(doc, "", "buffer %s, peer's window %s",
			BYTES(s->sndbuf_bytes), BYTES(s->peer_window_bytes));
		doc_counters(
			doc, "time spent", NULL,
			COUNTERS({ "with data to send", s->busy_percent, "%" },
				 { "with the buffer full",
				   s->sndbuf_full_percent, "%" }));
		doc_counters(doc, "waiting", NULL,
			     COUNTERS({ "for the peer's window",
					s->rwnd_limited_percent, "%" },
				      { "for the send buffer",
					s->sndbuf_limited_percent, "%" },
				      { "for the program",
					s->app_limited_percent, "%" }));
	}
	if (!receives)
		return;
	doc_counters(doc, "receiving",
		     TEXTF("%s segments", COUNT(s->data_segments_in)),
		     COUNTERS({ "out of order", s->out_of_order_segments },
			      { "bare ACKs sent", s->acks_out }));
	doc_row(doc, "", "buffer %s%s", BYTES(s->rcvbuf_bytes),
		s->unread_bytes > 0 ?
			TEXTF(", unread %s", BYTES(s->unread_bytes)) :
			"");
}

void render_busiest(struct doc *doc, const struct load *load)
{
	const struct core_load *core = &load->busiest;

	if (!record_known(core))
		return;
	doc_counters(doc, "busiest",
		     TEXTF("CPU %s at %s", COUNT(core->cpu),
			   PERCENT(core->busy_percent)),
		     COUNTERS({ "user", core->user_percent, "%" },
			      { "system", core->system_percent, "%" },
			      { "softirq", core->softirq_percent, "%" }));
}

static void print_load(struct doc *doc, const struct load *load,
		       bool transactions)
{
	if (!record_known(&load->busiest))
		return;
	render_busiest(doc, load);
	doc_row(doc, "all CPUs", "%s busy, %s a %s, %s interrupts/s",
		PERCENT(load->mean_percent),
		NS(transactions ? load->ns_per_transaction : load->ns_per_byte),
		transactions ? "transaction" : "byte",
		COUNT(load->interrupts_per_second));
}

static void print_port(struct doc *doc, const struct tcp_port *port)
{
	double irqs = port->interrupts_per_second;

	if (!record_known(port))
		return;
	doc_row(doc, "port", "%s packets/s out, %s in%s", COUNT(port->tx_pps),
		COUNT(port->rx_pps),
		known(irqs) ? TEXTF("; interrupts/s %s", COUNT(irqs)) : "");
	doc_counters(doc, "pause", NULL,
		     COUNTERS({ "frames received", port->counters.rx_pause },
			      { "frames sent", port->counters.tx_pause }));
}

static void print_buffer(struct doc *doc, const char *name,
			 const struct tcp_buffer *b)
{
	if (record_known(b))
		doc_row(doc, name, "asked %s, granted %s (%s with overhead)",
			BYTES(b->asked_bytes), BYTES(b->granted_bytes),
			BYTES(b->kernel_bytes));
}

static void print_end(struct doc *doc, const struct tcp_result *tcp,
		      enum side side)
{
	const struct tcp_side *end = &tcp->side[side];
	char *cpus = NULL;

	if (!end->cpus.n || !(doc->verbose || record_known(&end->sndbuf) ||
			      record_known(&end->rcvbuf)))
		return;
	for (unsigned int i = 0; i < MIN(end->cpus.n, CPUS_LISTED); i++)
		set_textf(&cpus, "%s %u", cpus ?: "", end->cpus.item[i]);
	doc_gap(doc);
	doc_heading(doc, "%s end: %s%s%s, on CPU%s%s",
		    side == NEAR ? "Near" : "Far", end->port.dev ?: "",
		    end->port.dev ? ", " : "", text_of(end->congestion), cpus,
		    end->cpus.n > CPUS_LISTED ? " ..." : "");
	free(cpus);
	print_buffer(doc, "sndbuf", &end->sndbuf);
	print_buffer(doc, "rcvbuf", &end->rcvbuf);
	if (!doc->verbose)
		return;
	print_load(doc, &end->load, known(tcp->transactions));
	print_port(doc, &end->port);
	render_socket(doc, &end->socket, end->sent_bytes > 0,
		      end->received_bytes > 0);
	if (end->stack.prune_calls > 0)
		doc_row(doc, "pressure",
			"receive queues pruned %s times, %s packets collapsed",
			COUNT(end->stack.prune_calls),
			COUNT(end->stack.collapsed_packets));
}

static void print_flows(struct doc *doc, const struct tcp_result *tcp)
{
	static const struct column columns[] = {
		{ "flow" }, { "goodput" }, { "reverse" },
		{ "RTT" },  { "cwnd" },	   { "resent" },
		{}
	};
	struct table table = { NULL, columns };
	enum side sender = tcp->pattern == PATTERN_REVERSE ? FAR : NEAR;
	size_t n = tcp->flows.n;

	if (n < 2)
		return;
	for (size_t i = 0; i < MIN(n, FLOWS_LISTED); i++) {
		const struct tcp_flow *flow = tcp->flows.item[i];
		const struct socket_stats *s = &flow->side[sender].socket;

		table_add_cells(
			&table, COUNT((double)i), BPS(flow->goodput_bps),
			is_two_way(tcp) ? BPS(flow->reverse_goodput_bps) : NULL,
			NS(s->rtt_ns), COUNT(s->cwnd_segments),
			COUNT(flow->retransmits));
	}
	doc_gap(doc);
	doc_table(doc, &table);
	if (n > FLOWS_LISTED)
		doc_line(doc, "   and %zu more, which --json shows",
			 n - FLOWS_LISTED);
}

static void print_rate(struct doc *doc, const struct tcp_result *tcp,
		       const char *label, double bps, double ceiling,
		       double percent)
{
	if (known(ceiling))
		doc_row(doc, label, "%s, %s of the %s that a %s link allows",
			BPS(bps), PERCENT(percent), BPS(ceiling),
			BPS(tcp->link_bps));
	else
		doc_row(doc, label, "%s", BPS(bps));
}

/* Requests and answers that alternate share one ceiling, shown as "in turn". */
static void print_goodput(struct doc *doc, const struct tcp_result *tcp)
{
	bool turns = record_known(&tcp->in_turn);

	print_rate(doc, tcp, "goodput", tcp->goodput_bps,
		   turns ? NAN : tcp->ceiling_bps, tcp->ceiling_percent);
	if (is_two_way(tcp))
		print_rate(doc, tcp, "reverse", tcp->reverse_goodput_bps,
			   turns ? NAN : tcp->reverse_ceiling_bps,
			   tcp->reverse_ceiling_percent);
	if (turns)
		print_rate(doc, tcp, "in turn", tcp->in_turn.goodput_bps,
			   tcp->in_turn.ceiling_bps, tcp->ceiling_percent);
	if (known(tcp->ping_pong_bps))
		doc_row(doc, "ping-pong",
			"%s: the size over half a round trip, as in NetPIPE",
			BPS(tcp->ping_pong_bps));
}

static void print_totals(struct doc *doc, const struct tcp_result *tcp)
{
	doc_heading(doc, "%s with %s: %s, %s messages, %s",
		    text_of(pattern_names[tcp->pattern]), text_of(tcp->remote),
		    COUNTED(tcp->settings.flows, "flow"),
		    BYTES((double)tcp->settings.size[NEAR]),
		    SECONDS(tcp->seconds));
	if (known(tcp->transactions))
		doc_row(doc, "round trips", "%s transactions a second",
			COUNT(tcp->transactions_per_second));
	render_latency(doc, "latency", &tcp->latency_ns, "");
	print_goodput(doc, tcp);
	if (text_is(tcp->counted_by, "acks"))
		doc_row(doc, "", "by its ACKs, as the far end gave no count");
	if (tcp->retransmits != 0)
		doc_row(doc, "retransmits", "%s", COUNT(tcp->retransmits));
	if (tcp->cable.crossed && doc->verbose)
		doc_row(doc, "cable", "crossed: %s sent %s and %s received %s",
			text_of(tcp->side[NEAR].port.dev),
			BYTES(tcp->cable.side[NEAR].tx_bytes),
			text_of(tcp->side[FAR].port.dev),
			BYTES(tcp->cable.side[FAR].rx_bytes));
}

void render_tcp(struct doc *doc, const struct result *result)
{
	const struct tcp_result *tcp = &result->run.tcp;

	if (!record_known(tcp))
		return;
	if (record_known(&result->run.sweep)) {
		render_tcp_sweep(doc, &result->run.sweep);
		doc_gap(doc);
		doc_heading(doc, "The fastest point:");
	}
	print_totals(doc, tcp);
	if (record_known(&result->run.probe))
		doc_gap(doc);
	render_probe(doc, &result->run.probe);
	print_end(doc, tcp, NEAR);
	print_end(doc, tcp, FAR);
	print_flows(doc, tcp);
	doc_gap(doc);
}
