// SPDX-License-Identifier: GPL-2.0
/* Adds up the results of runs that several hosts made at the same time. */
#include "output/report/saved.h"

/* Rates add up only if all the runs were going for this share of the longest. */
#define OVERLAP_SHARE 0.9

static void add_sent(struct sent_sum *sum, double frames, double bytes,
		     double pps, double wire_bps)
{
	sum->frames += frames;
	sum->bytes += bytes;
	sum->pps += pps;
	sum->wire_bps += wire_bps;
}

/* Adds to the sums, which one unknown term makes unknown. Returns the result's rate. */
static double add_result(struct merged *m, const struct result *saved)
{
	const struct tcp_result *tcp = &saved->run.tcp;
	double bps = 0;

	m->tcp.bytes += tcp->bytes;
	m->tcp.goodput_bps += tcp->goodput_bps;
	m->tcp.reverse_goodput_bps += tcp->reverse_goodput_bps;
	m->tcp.transactions_per_second += tcp->transactions_per_second;
	m->tcp.retransmits += tcp->retransmits;
	for (size_t i = 0; i < MAX(saved->run.ports.n, 1); i++) {
		const struct tx *tx = &array_at(saved->run.ports, i)->tx;
		const struct rx *rx = &array_at(saved->run.ports, i)->rx;

		if (!tx->repeated)
			add_sent(&m->tx, tx->frames, tx->bytes, tx->pps,
				 tx->wire_bps);
		add_sent(&m->rx.arrived, rx->frames, rx->bytes, rx->pps,
			 rx->wire_bps);
		m->rx.lost += rx->lost;
		m->rx.reordered += rx->reordered;
		m->rx.duplicates += rx->duplicates;
		m->rx.corrupt += rx->corrupt;
		m->rx.crc_errors += rx->crc_errors;
		bps += text_is(m->command, "send") ?
			       !tx->repeated * tx->wire_bps :
			       rx->wire_bps;
	}
	return text_is(m->command, "tcp") ? tcp->goodput_bps : bps;
}

/* Doubles would round a time of day to 256 ns, so the starts stay integers. */
static void add_results(struct merged *m, const struct saved_array *results)
{
	double sum = 0, squares = 0;
	u64 first = ~0ULL, last = 0;

	m->tx = (struct sent_sum){ sent_sum_type };
	m->rx = (struct received_sum){ received_sum_type, .arrived = m->tx };
	m->tcp = (struct tcp_sum){ tcp_sum_type };
	for_each(saved, *results) {
		first = MIN(first, saved->result->run.start_unix_ns);
		last = MAX(last, saved->result->run.start_unix_ns);
	}
	for_each(saved, *results) {
		struct merged_host *host = array_add(&m->hosts);
		const struct result *result = saved->result;

		set_text(&host->name, result->host.name);
		set_text(&host->file, result->file);
		host->bps = add_result(m, result);
		if (first)
			host->start_offset_ns =
				(double)(result->run.start_unix_ns - first);
		sum += host->bps;
		squares += host->bps * host->bps;
	}
	if (first)
		m->start_skew_ns = (double)(last - first);
	m->fairness = ratio(sum * sum, (double)results->n * squares);
}

/* When a result's traffic flowed, in seconds on the wall clock. */
struct span {
	double start, end;
};

/* A receiver may listen for long before its first frame comes. */
static double first_arrival(const struct raw_port *port)
{
	for_each(i, port->intervals)
		if (i->received > 0)
			return (double)i->unix_ns / NSEC_PER_SEC +
			       fmax(i->seconds -
					    fmin(i->received / port->rx.pps,
						 port->rx.seconds),
				    0);
	return NAN;
}

/* Returns the part of the result that its command's figures are in. */
static const void *figures_of(const struct result *result, struct span *span)
{
	const struct raw_port *port = array_at(result->run.ports, 0);

	span->start = (double)result->run.start_unix_ns / NSEC_PER_SEC ?: NAN;
	if (text_is(result->command, "tcp")) {
		span->end = span->start + result->run.tcp.seconds;
		return &result->run.tcp;
	}
	if (text_is(result->command, "send")) {
		span->end = span->start + port->tx.seconds;
		return &port->tx;
	}
	if (known(first_arrival(port)))
		span->start = first_arrival(port);
	span->end = span->start + port->rx.seconds;
	return &port->rx;
}

/* No two runs of one host start in the same nanosecond. */
static bool same_run(const struct result *a, const struct result *b)
{
	return text_is(a->file, b->file) ||
	       (a->run.start_unix_ns &&
		a->run.start_unix_ns == b->run.start_unix_ns &&
		text_is(a->host.name, b->host.name));
}

static int check_pair(const struct result *a, const struct result *b)
{
	struct span x, y;

	figures_of(a, &x);
	figures_of(b, &y);
	if (same_run(a, b))
		return refuse("'%s' is the same run as '%s'; give it once",
			      b->file, a->file);
	if (a->run.tcp.pattern != b->run.tcp.pattern)
		return refuse(
			"'%s' has the pattern %s, and '%s' %s; merge each kind by itself",
			a->file, text_of(pattern_names[a->run.tcp.pattern]),
			b->file, text_of(pattern_names[b->run.tcp.pattern]));
	if (x.start >= y.end || y.start >= x.end)
		return refuse(
			"'%s' and '%s' did not run at the same time, by their hosts' clocks; --start-at starts runs together",
			a->file, b->file);
	return 0;
}

static int check_results(const struct saved_array *results)
{
	const struct result *first = results->item[0]->result;

	if (!text_is(first->command, "send") &&
	    !text_is(first->command, "recv") && !text_is(first->command, "tcp"))
		return refuse(
			"'%s' is a result of %s; --merge adds up those of send, recv or tcp",
			first->file, first->command);
	for_each(saved, *results) {
		const struct result *result = saved->result;

		if (!text_is(result->command, first->command))
			return refuse(
				"'%s' is a result of %s, and '%s' of %s; merge each kind by itself",
				first->file, first->command, result->file,
				result->command);
		if (!record_known(figures_of(result, &(struct span){})))
			return refuse(
				"'%s' holds no figures, so leave it out; its error is: %s",
				result->file, text_of(result->error.message));
		if (result->run.sweep.parameter)
			return refuse(
				"'%s' is a sweep, whose points ran one after another; merge single runs",
				result->file);
		for (size_t i = 0; i < index_of(saved, *results); i++)
			if (check_pair(results->item[i]->result, result))
				return ERR_REFUSED;
	}
	return 0;
}

/* The share of the longest run in which all were going; NAN if one has no times. */
static double overlap_share(const struct saved_array *results)
{
	struct span all = { -INFINITY, INFINITY }, span;
	double longest = 0;

	for_each(saved, *results) {
		figures_of(saved->result, &span);
		if (isnan(span.end))
			return NAN;
		all = (struct span){ fmax(all.start, span.start),
				     fmin(all.end, span.end) };
		longest = fmax(longest, span.end - span.start);
	}
	return ratio(all.end - all.start, longest);
}

static void forget_rates(struct merged *m)
{
	m->tx.pps = NAN;
	m->tx.wire_bps = NAN;
	m->rx.pps = NAN;
	m->rx.wire_bps = NAN;
	m->tcp.goodput_bps = NAN;
	m->tcp.reverse_goodput_bps = NAN;
	m->tcp.transactions_per_second = NAN;
	m->fairness = NAN;
}

int report_merge(struct report *report)
{
	struct merged *m = &report->merged;
	double overlap = overlap_share(&report->results);

	if (check_results(&report->results))
		return ERR_REFUSED;
	set_text(&m->command, report->results.item[0]->result->command);
	add_results(m, &report->results);
	for_each(saved, report->results)
		if (!saved->result->ok)
			line_add(&report->warnings,
				 "'%s' is of a run that failed: %s",
				 saved->result->file,
				 text_of(saved->result->error.message));
	if (report->results.n > 1 && !(overlap >= OVERLAP_SHARE)) {
		forget_rates(m);
		line_add(
			&report->warnings,
			"the share of the longest run in which all were going is %s, so their joint rate is unknown; give each the same --start-at and --time",
			PERCENT(100 * overlap));
	}
	array_clear(&report->results);
	return 0;
}
