// SPDX-License-Identifier: GPL-2.0
/* The main table of compare and tcp: a row for each kind of traffic and direction. */
#include "judge/judge.h"

struct fmt tcp_name(const struct tcp_result *tcp)
{
	struct fmt name;

	snprintf(name.s, sizeof(name.s), "TCP, %llu flow%s",
		 tcp->settings.flows, tcp->settings.flows == 1 ? "" : "s");
	return name;
}

static struct summary_row *add_row(struct summary_row_array *rows, enum way way,
				   bool back, const char *name,
				   const struct verdict *verdict)
{
	struct summary_row *row = array_add(rows);

	row->direction = way;
	row->back = back;
	set_text(&row->traffic, name);
	if (!back)
		row->limit = verdict->limit;
	return row;
}

static void set_rate(struct summary_row *row, double bps, double ceiling_bps,
		     double percent)
{
	row->bps = bps;
	row->ceiling_bps = ceiling_bps;
	row->ceiling_percent = percent;
}

void summary_of_tcp(struct summary_row_array *rows, const struct run *run)
{
	const struct tcp_result *tcp = &run->tcp;
	enum way way = has_transactions(tcp->pattern) ?
			       WAY_BOTH :
			       pattern_way(tcp->pattern);
	struct summary_row *row =
		add_row(rows, way, false, tcp_name(tcp).s, &run->verdict);

	row->pps = tcp->side[way == WAY_REVERSE ? FAR : NEAR].port.tx_pps;
	row->transactions_per_second = tcp->transactions_per_second;
	/* Ways that take turns have one share of the link between them. */
	if (record_known(&tcp->in_turn)) {
		set_rate(row, tcp->in_turn.goodput_bps,
			 tcp->in_turn.ceiling_bps, tcp->ceiling_percent);
		return;
	}
	set_rate(row, tcp->goodput_bps, tcp->ceiling_bps, tcp->ceiling_percent);
	if (way != WAY_BOTH)
		return;
	row = add_row(rows, way, true, tcp_name(tcp).s, &run->verdict);
	row->pps = tcp->side[FAR].port.tx_pps;
	set_rate(row, tcp->reverse_goodput_bps, tcp->reverse_ceiling_bps,
		 tcp->reverse_ceiling_percent);
}

static void add_flood(struct summary_row_array *rows,
		      const struct comparison *c, enum way way)
{
	const struct flood *raw = &c->raw[way];

	for_each(port, raw->ports) {
		bool back = index_of(port, raw->ports);
		double percent = known(port->rx.lost) ? port->rx.line_percent :
							NAN;
		struct summary_row *row =
			add_row(rows, way, back, RAW_FRAMES, &raw->verdict);

		row->pps = known(percent) ? arrived_pps(port) : NAN;
		set_rate(row, c->link_bps * percent / 100, c->link_bps,
			 percent);
	}
}

void summary_of_comparison(struct summary_row_array *rows,
			   const struct comparison *c)
{
	for (enum way way = 0; way < WAYS; way++) {
		add_flood(rows, c, way);
		for_each(run, c->tcp_runs)
			if (pattern_way(run->tcp.pattern) == way)
				summary_of_tcp(rows, run);
	}
}
