// SPDX-License-Identifier: GPL-2.0
#include "render/tcp.h"
#include "render/verdict.h"

#define SOCKETS_LISTED 20

void render_sockets_interval(FILE *out, json_object *interval)
{
	json_object *busiest = res_at(interval, "sockets", 0);

	fprintf(out, "%6.1f s  %zu connections",
		res_num(interval, "elapsed_seconds"),
		res_len(interval, "sockets"));
	if (busiest)
		fprintf(out, ", the busiest at %s",
			BPS(busiest, "goodput_bps"));
	fputc('\n', out);
}

static void print_socket(FILE *out, json_object *s)
{
	text_printf(out, "%s\n", text_of(s, "local"));
	text_row(out, "peer", "%s", text_of(s, "remote"));
	if (res_get(s, "pid"))
		text_row(out, "process", "%s (%.0f)", text_of(s, "process"),
			 res_num(s, "pid"));
	text_row(out, "goodput", "%s out, %s in", BPS(s, "send_bps"),
		 BPS(s, "receive_bps"));
	render_socket(out, res_get(s, "socket"),
		      res_u64(s, "socket.busy_ns") ||
			      res_num(s, "send_bps") > 0,
		      res_num(s, "receive_bps") > 0 ||
			      res_num(s, "socket.unread_bytes") > 0);
	render_verdict(out, res_get(s, "verdict"));
	fputc('\n', out);
}

/* One that has data to send and cannot is the most telling of all. */
static bool is_active(json_object *s)
{
	return res_num(s, "goodput_bps") > 0 || res_u64(s, "socket.busy_ns");
}

void render_sockets(FILE *out, json_object *result)
{
	size_t active = 0;
	json_object *s;

	if (!res_get(result, "sockets"))
		return;
	res_for_each(s, result, "sockets")
		if (is_active(s) && active++ < SOCKETS_LISTED)
			print_socket(out, s);
	fprintf(out, "%zu of %zu TCP connections were active in %s%s.\n",
		active, res_len(result, "sockets"),
		fmt_ns(1e9 * res_num(result, "seconds")).s,
		active > SOCKETS_LISTED ? "; --json lists all" : "");
	render_busiest(out, res_get(result, "load"));
}
