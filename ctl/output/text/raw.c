// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

static void print_name(FILE *out, const char *host, const char *dev)
{
	text_printf(out, "%s%s%s", host ?: "", host ? ":" : "", text_of(dev));
}

static void print_heading(FILE *out, const struct raw_port *port)
{
	print_name(out, port->host, port->dev);
	if (port->streams.n && has_rx(port)) {
		fputs(" -> ", out);
		print_name(out, port->rx.host, port->rx.dev);
	}
	text_printf(out, " (%s, %s", text_of(port->driver),
		    known(port->link_bps) ? BPS(port->link_bps) :
					    "speed unknown");
	if (engine_names[port->engine])
		text_printf(out, ", %s engine", engine_names[port->engine]);
	if (port->end)
		text_printf(out, "), ended by %s\n",
			    text_of(end_names[port->end]));
	else
		fputs("), not ended\n", out);
}

static void print_rate(FILE *out, const struct tx *tx)
{
	bool line = known(tx->line_percent);

	text_row(out, "rate", "%s, %s on the wire%s%s%s", PPS(tx->pps),
		 BPS(tx->wire_bps), line ? ", " : "",
		 line ? PERCENT(tx->line_percent) : "",
		 line ? " of the line" : "");
}

static void print_workers(FILE *out, const struct raw_port *port)
{
	char text[1024] = "";
	size_t len = 0;

	for_each(w, port->workers)
		if (len < sizeof(text))
			len += snprintf(text + len, sizeof(text) - len,
					"%sCPU %s queue %s", len ? ", " : "",
					COUNT(w->cpu),
					COUNT(known(w->hardware_queue) ?
						      w->hardware_queue :
						      w->queue));
	text_row(out, "workers", "%s%s", text, len < sizeof(text) ? "" : "...");
}

static void print_tx(FILE *out, const struct raw_port *port)
{
	const struct tx *tx = &port->tx;

	text_row(out, "sent", "%s frames of %s bytes in %s", COUNT(tx->frames),
		 COUNT(tx->size_bytes), SECONDS(tx->seconds));
	if (tx->unsent > 0)
		text_row(out, "unsent", "%s frames, while there was no carrier",
			 COUNT(tx->unsent));
	print_rate(out, tx);
	if (port->engine != WIRERATE_ENGINE_INJECT)
		text_row(out, "NIC count", "%s frames", COUNT(tx->nic_frames));
	text_counters(out, "retried", NULL,
		      COUNTERS({ "that the driver dropped", tx->dropped },
			       { "that found it busy", tx->busy }));
	print_workers(out, port);
}

static void print_rx(FILE *out, const struct rx *rx)
{
	const struct nic *nic = &rx->nic;
	char text[128];

	snprintf(text, sizeof(text), "%s frames at %s", COUNT(rx->frames),
		 PPS(rx->pps));
	text_counters(out, "received", text,
		      COUNTERS({ "reordered", rx->reordered },
			       { "duplicates", rx->duplicates },
			       { "others", rx->other }));
	if (rx->lost > 0 && known(rx->lost_percent))
		text_row(out, "lost", "%s (%s)", COUNT(rx->lost),
			 PERCENT(rx->lost_percent));
	else
		text_row(out, "lost", "%s",
			 rx->lost == 0 ? "none" : COUNT(rx->lost));
	text_counters(out, "damaged", NULL,
		      COUNTERS({ "with a bad checksum", rx->corrupt },
			       { "with a bad CRC", rx->crc_errors }));
	if (rx->checked < rx->frames && known(rx->reordered))
		text_row(out, "checked",
			 "the checksums of %s of those received",
			 COUNT(rx->checked));
	snprintf(text, sizeof(text), "%s received", COUNT(nic->rx_frames));
	if (rx->lost != 0)
		text_counters(
			out, "its NIC", text,
			COUNTERS({ "missed", nic->rx_missed },
				 { "with no buffer", nic->rx_no_buffer },
				 { "errors", nic->rx_errors },
				 { "dropped", nic->rx_dropped },
				 { "pause frames sent", nic->tx_pause },
				 { "pause frames received", nic->rx_pause }));
	render_latency(out, "latency", &rx->latency_ns,
		       rx->hook == HOOK_XDP ? " (software-timed, sampled)" :
					      " (software-timed)");
}

void render_raw(FILE *out, const struct result *result)
{
	render_gateways(out, result);
	for_each(port, result->run.ports) {
		print_heading(out, port);
		if (has_tx(port))
			print_tx(out, port);
		else if (port->streams.n)
			text_row(out, "sent", "unknown");
		if (has_rx(port))
			print_rx(out, &port->rx);
		render_timeline(out, &port->timeline);
	}
	stream_tables(out, result, table_text);
	if (array_at(array_at(result->run.ports, 0)->streams, 0)->name)
		fputc('\n', out);
	render_probe(out, &result->run.probe);
	render_conclusion(out, result);
}

void render_raw_progress(FILE *out, const void *record)
{
	const struct raw_progress *interval = record;

	for_each(port, interval->ports) {
		bool tx = known(port->tx.frames), rx = known(port->rx.frames);
		const struct raw_gain *side = tx ? &port->tx : &port->rx;

		text_printf(out, "%6.1f s %-8s %s %11s %11s",
			    interval->end_seconds, text_of(port->dev),
			    tx ? "tx" : "rx", PPS(side->pps),
			    BPS(side->wire_bps));
		if (known(side->line_percent))
			fprintf(out, " %7s", PERCENT(side->line_percent));
		if (tx && rx)
			fprintf(out, "  rx %11s", PPS(port->rx.pps));
		fputc('\n', out);
		render_interval(out, port);
	}
}
