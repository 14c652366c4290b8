// SPDX-License-Identifier: GPL-2.0
#include <wirerate/hist.h>

#include "model/model.h"

struct pair *pair_find(const struct pair_array *pairs, const char *key)
{
	for_each(pair, *pairs)
		if (text_is(pair->key, key))
			return pair;
	return NULL;
}

const char *pair_text(const struct pair_array *pairs, const char *key)
{
	const struct pair *pair = pair_find(pairs, key);

	return pair ? pair->text : NULL;
}

struct pair *pair_set(struct pair_array *pairs, const char *key,
		      const char *fmt, ...)
{
	struct pair *pair = pair_find(pairs, key) ?: array_add(pairs);
	char *old = pair->text;

	set_text(&pair->key, key);
	pair->text = format_args(fmt);
	free(old);
	return pair;
}

void pair_delete(struct pair_array *pairs, const char *key)
{
	for (size_t i = pairs->n; i--;)
		if (text_is(pairs->item[i]->key, key))
			array_delete(pairs, i);
}

void line_add(struct line_array *lines, const char *fmt, ...)
{
	array_add(lines)->text = format_args(fmt);
}

bool lines_have(const struct line_array *lines, const char *text)
{
	for_each(line, *lines)
		if (text_is(line->text, text))
			return true;
	return false;
}

void line_merge(struct line_array *lines, const char *fmt, ...)
{
	char *text = format_args(fmt);

	if (lines_have(lines, text))
		free(text);
	else
		array_add(lines)->text = text;
}

void lines_merge(struct line_array *lines, const struct line_array *from)
{
	for_each(line, *from)
		line_merge(lines, "%s", line->text);
}

void latency_set(struct latency *latency, const struct wr_hist *hist)
{
	if (!hist->count)
		return;
	latency->min = (double)hist->min;
	latency->mean = floor((double)hist->sum / (double)hist->count);
	latency->p50 = (double)wr_hist_quantile(hist, 500);
	latency->p99 = (double)wr_hist_quantile(hist, 990);
	latency->p999 = (double)wr_hist_quantile(hist, 999);
	latency->max = (double)hist->max;
	latency->jitter = latency->p999 - latency->min;
}

/* Percentiles do not add up, but that of the whole is no more than the worst. */
static void merge_latency(struct interval *to, const struct interval *from)
{
	const struct latency *b = &from->latency_ns;
	struct latency *a = &to->latency_ns;
	double mean = ratio(a->mean * to->received + b->mean * from->received,
			    to->received + from->received);

	a->mean = known(mean) ? floor(mean) : fmax(a->mean, b->mean);
	a->min = fmin(a->min, b->min);
	a->p50 = fmax(a->p50, b->p50);
	a->p99 = fmax(a->p99, b->p99);
	a->p999 = fmax(a->p999, b->p999);
	a->max = fmax(a->max, b->max);
	a->jitter = a->p999 - a->min;
}

void interval_merge(struct interval *to, const struct interval *next)
{
	merge_latency(to, next);
	to->seconds += next->seconds;
	to->sent += next->sent;
	to->unsent += next->unsent;
	to->received += next->received;
	to->lost += next->lost;
	to->corrupt += next->corrupt;
	to->crc_errors += next->crc_errors;
}

const struct raw_port *run_port(const struct run *run, enum way way)
{
	for_each(port, run->ports)
		if (port->direction == way)
			return port;
	return BLANK(raw_port);
}

const struct line_array *result_warnings(const struct result *result)
{
	if (result->report.warnings.n)
		return &result->report.warnings;
	if (result->import.warnings.n)
		return &result->import.warnings;
	return &result->run.warnings;
}

struct search_row *search_row(const struct validation *v, enum way way,
			      size_t i)
{
	if (way == WAY_BOTH)
		return i < v->both_ways.n ? &v->both_ways.item[i]->search :
					    NULL;
	if (i < v->way[way].throughput.n)
		return &v->way[way].throughput.item[i]->search;
	return NULL;
}

struct search_row *next_search_row(const struct validation *v,
				   unsigned int *way, unsigned int *nth)
{
	for (; *way < WAYS; ++*way, *nth = 0)
		if (search_row(v, *way, *nth))
			return search_row(v, *way, *nth);
	return NULL;
}

const struct study_log *result_log(const struct result *result)
{
	return text_is(result->command, "compare") ? &result->compare.log :
						     &result->validate.log;
}

const struct inspection *result_equipment(const struct result *result)
{
	return result->equipment.ports.n ? &result->equipment :
					   &result_log(result)->inspection;
}
