// SPDX-License-Identifier: GPL-2.0
/* When a raw run had outages and losses. Times of day are this host's. */
#include "output/render.h"

#define ROWS_LISTED 10

/* Appends those of the interval's error counts that are not zero. */
static void add_errors(char **text, const struct interval *i)
{
	if (i->unsent > 0)
		set_textf(text, "%s, unsent %s", *text, COUNT(i->unsent));
	if (i->corrupt > 0)
		set_textf(text, "%s, corrupt %s", *text, COUNT(i->corrupt));
	if (i->crc_errors > 0)
		set_textf(text, "%s, bad CRC %s", *text, COUNT(i->crc_errors));
}

void render_interval(FILE *out, const struct port_progress *p)
{
	char *text = NULL;

	if ((!known(p->received) && !known(p->unsent)) ||
	    (p->to && !interval_is_bad(&p->interval)))
		return;
	set_textf(&text, "%s%s%s", fmt_time_of_day(p->unix_ns, false).s,
		  p->to ? " to " : "", p->to ?: "");
	if (known(p->received))
		set_textf(&text, "%s lost %s", text, COUNT(p->lost));
	if (p->total_lost > 0)
		set_textf(&text, "%s (%s in all)", text, COUNT(p->total_lost));
	add_errors(&text, &p->interval);
	if (p->total_outages > 0)
		set_textf(&text, "%s, outages %s", text,
			  COUNT(p->total_outages));
	if (known(p->latency_ns.p99))
		set_textf(&text, "%s, p99 %s, jitter %s", text,
			  NS(p->latency_ns.p99), NS(p->latency_ns.jitter));
	text_wrap(out, fprintf(out, "%9s", ""), 9, text);
	free(text);
}

static void print_outages(struct doc *doc, const struct timeline *t)
{
	double more = or_zero(t->outages_omitted);

	for_each(o, t->outages) {
		if (!doc->verbose && index_of(o, t->outages) >= ROWS_LISTED)
			more++;
		else
			doc_row(doc, "outage", "%s for %s%s, lost %s%s",
				fmt_time_of_day(o->start_unix_ns, true).s,
				known(o->seconds) ? SECONDS(o->seconds) :
						    "a moment",
				o->ongoing ? ", until the end" : "",
				COUNT(o->lost),
				o->carrier_lost ? ", no carrier" : "");
	}
	if (more)
		doc_row(doc, "", "and %s more; --verbose has the longest",
			COUNT(more));
}

/* Sums the bad intervals from @i on, and returns the index after them. */
static size_t sum_spell(const struct interval_array *all, size_t i,
			struct interval *sum)
{
	*sum = *all->item[i];
	while (++i < all->n && interval_is_bad(all->item[i]))
		interval_merge(sum, all->item[i]);
	return i;
}

static void print_spell(struct doc *doc, const char *label,
			const struct interval *i)
{
	char *text = NULL;

	set_textf(&text, "%s for %s", fmt_time_of_day(i->unix_ns, true).s,
		  SECONDS(i->seconds));
	if (known(i->lost))
		set_textf(&text, "%s, lost %s", text, COUNT(i->lost));
	add_errors(&text, i);
	doc_row(doc, label, "%s", text);
	free(text);
}

/* Lists each spell of bad intervals, unless it is the whole run. */
void render_timeline(struct doc *doc, const struct timeline *t)
{
	size_t spells = 0;

	print_outages(doc, t);
	for (size_t i = 0, from; i < t->intervals.n;) {
		struct interval sum;

		from = i++;
		if (!interval_is_bad(t->intervals.item[from]))
			continue;
		i = sum_spell(&t->intervals, from, &sum);
		if (i - from < t->intervals.n && spells++ < ROWS_LISTED)
			print_spell(doc, spells == 1 ? "when" : "", &sum);
	}
	if (spells > ROWS_LISTED)
		doc_row(doc, "", "and %s more times, which --json shows",
			COUNT((double)(spells - ROWS_LISTED)));
}
