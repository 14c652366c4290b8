// SPDX-License-Identifier: GPL-2.0
/* The result and progress of sockets: this host's active TCP connections. */
#include "output/render.h"

#define SOCKETS_LISTED 20

void render_sockets_progress(FILE *out, const void *record)
{
	const struct connections_progress *interval = record;

	fprintf(out, "%6.1f s  %zu connections", interval->elapsed_seconds,
		interval->sockets.n);
	if (interval->sockets.n)
		fprintf(out, ", the busiest at %s",
			BPS(interval->sockets.item[0]->goodput_bps));
	fputc('\n', out);
}

static void print_socket(struct doc *doc, const struct connection *s)
{
	doc_heading(doc, "%s", text_of(s->local));
	doc_row(doc, "peer", "%s", text_of(s->remote));
	if (known(s->pid))
		doc_row(doc, "process", "%s (%.0f)", text_of(s->process),
			s->pid);
	doc_row(doc, "goodput", "%s out, %s in", BPS(s->send_bps),
		BPS(s->receive_bps));
	render_socket(doc, &s->socket, s->socket.busy_ns > 0 || s->send_bps > 0,
		      s->receive_bps > 0 || s->socket.unread_bytes > 0);
	render_verdict(doc, &s->verdict);
	doc_gap(doc);
}

/* A stalled connection counts as active: it has data to send, but no goodput. */
static bool is_active(const struct connection *s)
{
	return s->goodput_bps > 0 || s->socket.busy_ns > 0;
}

void render_sockets(struct doc *doc, const struct result *result)
{
	const struct connections *all = &result->sockets;
	size_t active = 0, most = doc->verbose ? SIZE_MAX : SOCKETS_LISTED;

	if (!all->sockets.known)
		return;
	for_each(s, all->sockets)
		if (is_active(s) && active++ < most)
			print_socket(doc, s);
	doc_line(doc, "%zu of %zu TCP connections were active in %s%s.", active,
		 all->sockets.n, SECONDS(all->seconds),
		 active > most ? "; --verbose lists all" : "");
	render_busiest(doc, &all->load);
}
