// SPDX-License-Identifier: GPL-2.0
/* The result and progress of a TCP sweep: a row for each point. */
#include "output/render.h"

static struct fmt label(const char *parameter, const struct sweep_point *point)
{
	double value = point->value;
	struct fmt pair;

	if (text_is(parameter, "flows"))
		return fmt_count(value);
	if (!text_is(parameter, "cpus"))
		return fmt_bytes(value);
	snprintf(pair.s, sizeof(pair.s), "%g, %u", value,
		 point->side[FAR].cpus.item[0]);
	return pair;
}

/* In a ping-pong, the goodput of one way is only half of the rate. */
static bool is_ping_pong(const struct sweep *sweep)
{
	return text_is(sweep->parameter, "size") &&
	       known(array_at(sweep->points, 0)->ping_pong_bps);
}

void render_sweep_progress(FILE *out, const void *record)
{
	const struct sweep_progress *progress = record;
	const struct sweep_point *point = &progress->point;

	text_printf(out, "%s %s: %s\n", text_of(progress->parameter),
		    label(progress->parameter, point).s,
		    BPS(point->goodput_bps));
}

static void add_point(struct table *table, const struct sweep *sweep,
		      const struct sweep_point *point)
{
	enum side from = point->pattern == PATTERN_REVERSE ? FAR : NEAR;
	const struct tcp_side *sender = &point->side[from];
	const struct tcp_side *receiver = &point->side[!from];

	table_add_cells(table, label(sweep->parameter, point).s,
			BPS(is_ping_pong(sweep) ? point->ping_pong_bps :
						  point->goodput_bps),
			known(point->latency_ns.p50) ?
				NS(point->latency_ns.p50) :
				NS(sender->socket.rtt_ns),
			COUNT(point->retransmits),
			BYTES(sender->socket.peer_window_bytes),
			BYTES(receiver->socket.rcv_ssthresh_bytes),
			COUNT(receiver->stack.prune_calls),
			PERCENT(receiver->load.busiest.busy_percent),
			point->dip.yes ? "dip" : NULL);
}

void render_tcp_sweep(struct doc *doc, const struct sweep *sweep)
{
	const char *parameter = text_of(sweep->parameter);
	const struct column figures[] = { { parameter },
					  { is_ping_pong(sweep) ? "ping-pong" :
								  "goodput" },
					  { "RTT" },
					  { "resent" },
					  { "window" },
					  { "rcv_ssthresh" },
					  { "pruned" },
					  { "rx CPU" },
					  { "", .kind = AS_TEXT },
					  {} };
	const struct column limits[] = { { parameter },
					 { "goodput" },
					 { "of the ceiling" },
					 { "limited by", .kind = AS_LIMIT },
					 {} };
	struct table table = { NULL, figures, .narrow = true };
	const struct fit *fit = &sweep->fit;

	for_each(point, sweep->points)
		add_point(&table, sweep, point);
	doc_table(doc, &table);
	table = (struct table){ "The limit at each point", limits };
	for_each(p, sweep->points)
		table_add_cells(&table, label(parameter, p).s,
				BPS(p->goodput_bps),
				known(p->ceiling_percent) ?
					PERCENT(p->ceiling_percent) :
					NULL,
				limit_names[p->verdict.limit]);
	doc_table(doc, &table);
	if (known(fit->latency_ns) && known(fit->bandwidth_bps)) {
		doc_gap(doc);
		doc_line(doc, "One way, a message takes %s + size / %s.",
			 NS(fit->latency_ns), BPS(fit->bandwidth_bps));
	}
}
