// SPDX-License-Identifier: GPL-2.0
/* The tables that a page has where a terminal has sentences. */
#include "judge/judge.h"
#include "output/render.h"

#define PORT(m) offsetof(struct raw_port, m)
#define POINT(m) offsetof(struct sweep_point, m)
#define SOCKET(m) offsetof(struct connection, m)
#define OUTAGE(m) offsetof(struct outage, m)

static const struct {
	const char *title;
	size_t rows;
	struct column columns[COLUMNS_MAX];
} lists[] = {
	{ "Each direction",
	  IN_RESULT(run.ports),
	  { { "port", PORT(dev), AS_TEXT },
	    { "received on", PORT(rx.dev), AS_TEXT },
	    { "frames sent", PORT(tx.frames) },
	    { "rate", PORT(tx.pps), AS_PPS },
	    { "on the wire", PORT(tx.wire_bps), AS_BPS },
	    { "of the line", PORT(tx.line_percent), AS_PERCENT },
	    { "frames received", PORT(rx.frames) },
	    { "rate", PORT(rx.pps), AS_PPS },
	    { "on the wire", PORT(rx.wire_bps), AS_BPS },
	    { "lost", PORT(rx.lost) },
	    { "corrupt", PORT(rx.corrupt) } } },
	{ "Each point of the sweep",
	  IN_RESULT(run.sweep.points),
	  { { "value", POINT(value) },
	    { "goodput", POINT(goodput_bps), AS_BPS },
	    { "ping-pong", POINT(ping_pong_bps), AS_BPS },
	    { "of the ceiling", POINT(ceiling_percent), AS_PERCENT },
	    { "round trip", POINT(latency_ns.p50), AS_TIME },
	    { "resent", POINT(retransmits) },
	    { "limited by", POINT(verdict.limit), AS_LIMIT } } },
	{ "Connections",
	  IN_RESULT(sockets.sockets),
	  { { "here", SOCKET(local), AS_TEXT },
	    { "peer", SOCKET(remote), AS_TEXT },
	    { "process", SOCKET(process), AS_TEXT },
	    { "out", SOCKET(send_bps), AS_BPS },
	    { "in", SOCKET(receive_bps), AS_BPS },
	    { "round trip", SOCKET(socket.rtt_ns), AS_TIME },
	    { "limited by", SOCKET(verdict.limit), AS_LIMIT } } },
};

static void put_outages(FILE *out, const struct run *run)
{
	static const struct column columns[] = {
		{ "began", OUTAGE(start_unix_ns), AS_DATE },
		{ "lasted", OUTAGE(seconds), AS_SECONDS },
		{ "frames lost", OUTAGE(lost) },
		{}
	};
	struct table table = { "Outages", columns };

	for_each(port, run->ports)
		table_add(&table, text_of(port->dev), &port->outages);
	table_put(out, &table, table_html);
}

struct timed {
	char *name;
	struct latency latency;
};

#define TIMED(m) offsetof(struct timed, latency.m)
#define TIMED_MAX 160

struct timings {
	size_t n;
	struct timed row[TIMED_MAX];
};

static __printf(3, 4) void add_timed(struct timings *all,
				     const struct latency *latency,
				     const char *fmt, ...)
{
	va_list ap;

	if (!record_known(latency) || all->n == TIMED_MAX)
		return;
	va_start(ap, fmt);
	all->row[all->n++] = (struct timed){ vformat(fmt, ap), *latency };
	va_end(ap);
}

static void list_timings(struct timings *all, const struct result *result)
{
	const struct comparison *c = &result->compare;
	const struct run *run = &result->run;

	for_each(port, run->ports)
		add_timed(all, &port->rx.latency_ns, "one way, to %s",
			  text_of(port->rx.dev));
	add_timed(all, &run->tcp.latency_ns, "TCP's round trip");
	add_timed(all, &run->probe.idle.latency_ns, "round trip, idle");
	if (!c->tcp_runs.n)
		add_timed(all, &run->probe.loaded.latency_ns,
			  "round trip, under load");
	for_each(each, c->tcp_runs)
		add_timed(all, &each->probe.loaded.latency_ns, "beside %s, %s",
			  tcp_name(&each->tcp).s,
			  way_text(&c->log, pattern_way(each->tcp.pattern)).s);
}

static void put_latencies(FILE *out, const struct result *result)
{
	static const struct column columns[] = {
		{ "", offsetof(struct timed, name), AS_TEXT },
		{ "min", TIMED(min), AS_TIME },
		{ "median", TIMED(p50), AS_TIME },
		{ "p99", TIMED(p99), AS_TIME },
		{ "max", TIMED(max), AS_TIME },
		{ "jitter", TIMED(jitter), AS_TIME },
		{}
	};
	struct table table = { "Latency, software-timed", columns };
	struct timings all = {};

	list_timings(&all, result);
	for (size_t i = 0; i < all.n; i++)
		table_add_row(&table, NULL, &all.row[i]);
	table_put(out, &table, table_html);
	while (all.n)
		free(all.row[--all.n].name);
}

void render_figures(FILE *out, const struct result *result)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		struct table table = { lists[i].title, lists[i].columns };

		table_add(&table, NULL, &ARRAY_AT(result, lists[i].rows));
		table_put(out, &table, table_html);
	}
	summary_table(out, result, table_html);
	validate_tables(out, result, table_html);
	stream_tables(out, result, table_html);
	put_latencies(out, result);
	put_outages(out, &result->run);
}
