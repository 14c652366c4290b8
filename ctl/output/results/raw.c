// SPDX-License-Identifier: GPL-2.0
/* The result and progress of send and recv: what each port sent and received. */
#include "base/wire.h"
#include "output/render.h"

/* Of a table of senders by receivers, text gives this many entries in full. */
#define ENTRIES_SHOWN 4

static void print_heading(struct doc *doc, const struct raw_port *port)
{
	const char *engine = engine_names[port->engine];
	const char *to = TEXTF(" -> %s", PORT_NAME(&port->rx));

	doc_heading(doc, "%s%s (%s, %s%s), %s%s", PORT_NAME(port),
		    port->streams.n && has_rx(port) ? to : "",
		    text_of(port->driver),
		    known(port->link_bps) ? BPS(port->link_bps) :
					    "speed unknown",
		    engine ? TEXTF(", %s engine", engine) : "",
		    port->end ? "ended by " : "not ended",
		    port->end ? text_of(end_names[port->end]) : "");
}

static void print_workers(struct doc *doc, const struct raw_port *port)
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
	doc_row(doc, "workers", "%s%s", text, len < sizeof(text) ? "" : "...");
}

static void print_tx(struct doc *doc, const struct raw_port *port)
{
	const struct tx *tx = &port->tx;

	doc_row(doc, "sent", "%s of %s bytes in %s", FRAMES(tx->frames),
		COUNT(tx->size_bytes), SECONDS(tx->seconds));
	if (tx->unsent > 0)
		doc_row(doc, "unsent", "%s, while there was no carrier",
			FRAMES(tx->unsent));
	doc_row(doc, "rate", "%s, %s on the wire%s", PPS(tx->pps),
		BPS(tx->wire_bps),
		known(tx->line_percent) ?
			TEXTF(", %s of the line", PERCENT(tx->line_percent)) :
			"");
	doc_row(doc, "frame bits", "%s, without preambles and gaps",
		BPS(frame_bps(tx->wire_bps, tx->pps)));
	if (port->engine != WIRERATE_ENGINE_INJECT &&
	    (doc->verbose || tx->nic_frames < tx->frames))
		doc_row(doc, "NIC count", "%s%s", FRAMES(tx->nic_frames),
			known(tx->beside.frames) ? ", to all receivers" : "");
	if (!doc->verbose)
		return;
	doc_counters(doc, "retried", NULL,
		     COUNTERS({ "that the driver dropped", tx->dropped },
			      { "that found it busy", tx->busy }));
	print_workers(doc, port);
}

static void print_rx(struct doc *doc, const struct rx *rx)
{
	const struct nic *nic = &rx->nic;
	char *changes = NULL;

	doc_counters(doc, "received",
		     TEXTF("%s at %s, %s on the wire", FRAMES(rx->frames),
			   PPS(rx->pps), BPS(rx->wire_bps)),
		     COUNTERS({ "reordered", rx->reordered },
			      { "duplicates", rx->duplicates },
			      { "others", rx->other }));
	if (rx->lost > 0 && known(rx->lost_percent))
		doc_row(doc, "lost", "%s (%s)", COUNT(rx->lost),
			PERCENT(rx->lost_percent));
	else
		doc_row(doc, "lost", "%s",
			rx->lost == 0 ? "none" : COUNT(rx->lost));
	doc_counters(doc, "damaged", NULL,
		     COUNTERS({ "corrupt", rx->corrupt },
			      { "with a bad CRC", rx->crc_errors }));
	if (text_is(rx->checked_by, "checksums"))
		doc_row(doc, "checked", "only the checksums, of %s",
			FRAMES(rx->checked));
	else if (rx->checked < rx->frames)
		doc_row(doc, "checked", "%s of those received",
			rx->checked > 0 ? COUNT(rx->checked) : "none");
	for_each(change, rx->changes)
		set_textf(&changes, "%s%s%s", changes ?: "",
			  changes ? "; " : "", text_of(change->text));
	if (changes)
		doc_row(doc, "changed", "%s", changes);
	free(changes);
	if (rx->lost != 0)
		doc_counters(
			doc, "its NIC",
			TEXTF("%s received", COUNT(nic->rx_frames)),
			COUNTERS({ "missed", nic->rx_missed },
				 { "with no buffer", nic->rx_no_buffer },
				 { "errors", nic->rx_errors },
				 { "dropped", nic->rx_dropped },
				 { "pause frames sent", nic->tx_pause },
				 { "pause frames received", nic->rx_pause }));
	render_latency(doc, "latency", &rx->latency_ns,
		       rx->hook == HOOK_XDP ? " (software-timed, sampled)" :
					      " (software-timed)");
}

void render_raw(struct doc *doc, const struct result *result)
{
	bool many = result->run.totals.n && result->run.ports.n > ENTRIES_SHOWN;
	size_t shown = 0;

	render_gateways(doc, result);
	for_each(port, result->run.ports) {
		bool sound = ran_its_course(port->end) && port->rx.lost == 0 &&
			     !rx_has_faults(&port->rx);

		if (many &&
		    (sound || (++shown > ENTRIES_SHOWN && !doc->verbose)))
			continue;
		print_heading(doc, port);
		if (has_tx(port))
			print_tx(doc, port);
		else if (port->streams.n)
			doc_row(doc, "sent", "unknown");
		if (has_rx(port))
			print_rx(doc, &port->rx);
		render_timeline(doc, &port->timeline);
	}
	pair_tables(doc, &result->run);
	stream_tables(doc, result);
	if (array_at(array_at(result->run.ports, 0)->streams, 0)->name)
		doc_gap(doc);
	render_probe(doc, &result->run.probe);
}

/* A port with several receivers has one line, at the first of them. */
static bool add_up(struct port_progress *sum, const struct port_progress *port,
		   const struct raw_progress *all)
{
	const struct port_progress *first = NULL;

	*sum = *port;
	for_each(other, all->ports) {
		if (!port->to || !other->to ||
		    !text_is(other->dev, port->dev) ||
		    isnan(other->tx.frames + port->tx.frames))
			continue;
		first = first ?: other;
		if (other == port)
			continue;
		sum->tx.pps += other->tx.pps;
		sum->tx.wire_bps += other->tx.wire_bps;
		sum->tx.line_percent += other->tx.line_percent;
		sum->rx.pps += other->rx.pps;
	}
	return !first || first == port;
}

void render_raw_progress(FILE *out, const void *record)
{
	const struct raw_progress *interval = record;

	for_each(port, interval->ports) {
		bool tx = known(port->tx.frames), rx = known(port->rx.frames);
		struct port_progress sum;
		const struct raw_gain *side = tx ? &sum.tx : &sum.rx;

		if (!add_up(&sum, port, interval)) {
			render_interval(out, port);
			continue;
		}
		text_printf(out, "%6.1f s %-8s %s %11s %11s",
			    interval->end_seconds,
			    text_of(!tx && port->to ? port->to : port->dev),
			    tx ? "tx" : "rx", PPS(side->pps),
			    BPS(side->wire_bps));
		if (known(side->line_percent))
			fprintf(out, " %7s", PERCENT(side->line_percent));
		if (tx && rx)
			fprintf(out, "  rx %11s", PPS(sum.rx.pps));
		fputc('\n', out);
		render_interval(out, port);
	}
}
