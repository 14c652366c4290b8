// SPDX-License-Identifier: GPL-2.0
#include "output/saved.h"

/* Runs that start further apart than this share of one did not run together. */
#define SKEW_SHARE 0.1

static void add_sent(struct sent_sum *sum, double frames, double bytes,
		     double pps, double wire_bps)
{
	sum->frames += frames;
	sum->bytes += bytes;
	sum->pps += pps;
	sum->wire_bps += wire_bps;
}

/* Returns the rate that stands for the result. One unknown term makes a sum unknown. */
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

		add_sent(&m->tx, tx->frames, tx->bytes, tx->pps, tx->wire_bps);
		add_sent(&m->rx.arrived, rx->frames, rx->bytes, rx->pps,
			 rx->wire_bps);
		m->rx.lost += rx->lost;
		m->rx.reordered += rx->reordered;
		m->rx.duplicates += rx->duplicates;
		m->rx.corrupt += rx->corrupt;
		m->rx.crc_errors += rx->crc_errors;
		bps += text_is(m->command, "send") ? tx->wire_bps :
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

/* The part of a result that its command's figures are in. */
static const void *figures_of(const struct result *result, double *seconds)
{
	const struct raw_port *port = array_at(result->run.ports, 0);

	if (text_is(result->command, "tcp")) {
		*seconds = result->run.tcp.seconds;
		return &result->run.tcp;
	}
	if (text_is(result->command, "send")) {
		*seconds = port->tx.seconds;
		return &port->tx;
	}
	*seconds = port->rx.seconds;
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

static void warn_of_repeats(struct report *report)
{
	for_each(later, report->results) {
		for_each(earlier, report->results) {
			if (earlier == later)
				break;
			if (!same_run(earlier->result, later->result))
				continue;
			line_add(
				&report->warnings,
				"'%s' is the same run as '%s', so the sums count it twice",
				later->result->file, earlier->result->file);
			break;
		}
	}
}

int report_merge(struct report *report)
{
	const struct result *first = report->results.item[0]->result;
	struct merged *m = &report->merged;
	double shortest = NAN, seconds;

	if (!text_is(first->command, "send") &&
	    !text_is(first->command, "recv") && !text_is(first->command, "tcp"))
		return refuse(
			"'%s' is a result of %s; --merge adds up those of send, recv or tcp",
			first->file, first->command);
	for_each(saved, report->results) {
		const struct result *result = saved->result;

		if (!text_is(result->command, first->command))
			return refuse(
				"'%s' is a result of %s, and '%s' of %s; merge each kind by itself",
				first->file, first->command, result->file,
				result->command);
		if (!record_known(figures_of(result, &seconds)))
			return refuse(
				"'%s' holds no figures, so leave it out; its error is: %s",
				result->file, text_of(result->error.message));
		shortest = fmin(shortest, seconds);
	}
	set_text(&m->command, first->command);
	add_results(m, &report->results);
	warn_of_repeats(report);
	for_each(saved, report->results)
		if (!saved->result->ok)
			line_add(&report->warnings,
				 "'%s' is of a run that failed: %s",
				 saved->result->file,
				 text_of(saved->result->error.message));
	if (m->start_skew_ns > SKEW_SHARE * shortest * NSEC_PER_SEC)
		line_add(
			&report->warnings,
			"the runs started %s apart and one lasted only %s, so their rates may not add up; see --start-at",
			NS(m->start_skew_ns), SECONDS(shortest));
	array_clear(&report->results);
	return 0;
}
