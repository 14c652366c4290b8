// SPDX-License-Identifier: GPL-2.0
/* The headline figures of two results, and whether the second's rates fell. */
#include "judge/marks/marks.h"
#include "output/report/saved.h"

/* Beyond this, two results are too unlike to read side by side. */
#define ROWS_MAX 256
/* Rates are not comparable if frame sizes differ by more than this share. */
#define SIZE_SLACK 0.01

enum sort {
	OTHER,
	RATE, /* a fall is a regression */
	MAY_BE_ROUND_TRIP /* compared only if both results timed it alike */
};

static bool burst_is_open(const void *record)
{
	const struct burst_row *row = record;

	return row->at_least || row->valid.no;
}

/* A figure of the result itself, or of each of its @rows, which may have a @size. */
static const struct figure {
	const char *name, *unit;
	enum sort sort;
	size_t at, rows, size;
	bool (*is_no_measure)(const void *row);
} figures[] = {
#define BY_PORT(list, m) .at = IN_ROW(list, m), .rows = IN_RESULT(list)
#define BY_SIZE(list, m) \
	.size = IN_ROW(validate.list, size), BY_PORT(validate.list, m)
	{ "sent", "pps", RATE, BY_PORT(run.ports, tx.pps) },
	{ "received", "pps", RATE, BY_PORT(run.ports, rx.pps) },
	{ "lost", NULL, OTHER, BY_PORT(run.ports, rx.lost) },
	{ "latency p99", "ns", OTHER, BY_PORT(run.ports, rx.latency_ns.p99) },
	{ "raw", "b/s", OTHER, BY_PORT(compare.raw[0].ports, tx.wire_bps) },
	{ "throughput", "pps", RATE, BY_SIZE(way[0].throughput, pps) },
	{ "throughput back", "pps", RATE, BY_SIZE(way[1].throughput, pps) },
	{ "throughput both ways", "pps", RATE,
	  BY_SIZE(both_ways, throughput_pps) },
	{ "latency p99", "ns", MAY_BE_ROUND_TRIP,
	  BY_SIZE(way[0].latency, latency_ns.p99) },
	{ "burst", NULL, OTHER, BY_SIZE(way[0].back_to_back, frames),
	  .is_no_measure = burst_is_open },
	{ "goodput", "b/s", RATE, IN_RESULT(run.tcp.goodput_bps) },
	{ "reverse goodput", "b/s", RATE,
	  IN_RESULT(run.tcp.reverse_goodput_bps) },
	{ "transactions a second", NULL, RATE,
	  IN_RESULT(run.tcp.transactions_per_second) },
	{ "goodput", "b/s", RATE, .size = IN_ROW(run.sweep.points, value),
	  BY_PORT(run.sweep.points, goodput_bps) },
	{ "round trip p99", "ns", OTHER, IN_RESULT(run.tcp.latency_ns.p99) },
	{ "loaded probe p99", "ns", OTHER,
	  IN_RESULT(run.probe.loaded.latency_ns.p99) },
	{ "retransmits", NULL, OTHER, IN_RESULT(run.tcp.retransmits) },
};

/* Gathers every figure of the first result, with the second's if it has one. */
struct pairing {
	const struct result *first, *second;
	struct change_array *changes;
	bool rates_only;
};

static void add(struct pairing *p, const char *name, const char *unit,
		double first, double second)
{
	struct change *row;

	if (isnan(first) || (isnan(second) && !p->rates_only))
		return;
	row = array_add(p->changes);
	set_text(&row->name, name);
	set_text(&row->unit, unit);
	row->first = first;
	row->second = second;
	row->change_percent = 100 * ratio(second, first) - 100;
}

static double figure_of(const struct figure *f, const void *row)
{
	return f->is_no_measure && f->is_no_measure(row) ?
		       NAN :
		       FIGURE_AT(row, f->at);
}

/* Rows pair by their frame size, and ports by their order. */
static double partner(const struct figure *f, const struct array *rows,
		      const void *row, size_t index)
{
	for (size_t i = 0; i < MIN(rows->n, ROWS_MAX); i++)
		if (f->size ? FIGURE_AT(rows->item[i], f->size) ==
				      FIGURE_AT(row, f->size) :
			      i == index)
			return figure_of(f, rows->item[i]);
	return NAN;
}

static void add_rows(struct pairing *p, const struct figure *f)
{
	const struct array *rows = &ARRAY_AT(p->first, f->rows);
	const char *swept = p->first->run.sweep.parameter;

	if (swept && !text_is(swept, p->second->run.sweep.parameter))
		return;
	for (size_t i = 0; i < MIN(rows->n, ROWS_MAX); i++) {
		const void *mine = rows->item[i];
		char name[TEXTF_MAX];

		if (f->size && swept)
			format_into(name, "%s, %s %.0f", f->name, swept,
				    FIGURE_AT(mine, f->size));
		else if (f->size)
			format_into(name, "%s, %g bytes", f->name,
				    FIGURE_AT(mine, f->size));
		else
			format_into(name, "%s, port %zu", f->name, i + 1);
		add(p, name, f->unit, figure_of(f, mine),
		    partner(f, &ARRAY_AT(p->second, f->rows), mine, i));
	}
}

static double summary_partner(const struct summary_row_array *rows,
			      const struct summary_row *like)
{
	for_each(row, *rows)
		if (row->direction == like->direction &&
		    row->back == like->back &&
		    text_is(row->traffic, like->traffic))
			return row->bps;
	return NAN;
}

/* Leaves out two-way TCP, whose split between the directions varies by chance. */
static void add_summaries(struct pairing *p)
{
	const struct summary_row_array *first = &p->first->compare.summary;

	for_each(mine, *first) {
		const char *name = TEXTF("%s, %s%s", text_of(mine->traffic),
					 text_of(way_names[mine->direction]),
					 mine->back ? ", back" : "");

		if (index_of(mine, *first) == ROWS_MAX)
			break;
		if (mine->direction == WAY_BOTH &&
		    !text_is(mine->traffic, RAW_FRAMES))
			continue;
		add(p, name, "b/s", mine->bps,
		    summary_partner(&p->second->compare.summary, mine));
	}
}

static void pair_figures(struct pairing *p)
{
	for (const struct figure *f = figures;
	     f < figures + ARRAY_SIZE(figures); f++) {
		if ((p->rates_only && f->sort != RATE) ||
		    (f->sort == MAY_BE_ROUND_TRIP &&
		     timed_round_trips(p->first) !=
			     timed_round_trips(p->second)))
			continue;
		if (f->rows)
			add_rows(p, f);
		else
			add(p, f->name, f->unit, FIGURE_AT(p->first, f->at),
			    FIGURE_AT(p->second, f->at));
	}
	add_summaries(p);
}

static struct pairing pairing_of(const struct report *report,
				 struct change_array *changes, bool rates_only)
{
	return (struct pairing){ report->results.item[0]->result,
				 report->results.item[1]->result, changes,
				 rates_only };
}

void report_changes(struct report *report)
{
	struct pairing p = pairing_of(report, &report->changes, false);
	struct change *row;

	report->changes.known = true;
	pair_figures(&p);
	if (p.first->run.verdict.limit == LIMIT_NONE ||
	    p.second->run.verdict.limit == LIMIT_NONE)
		return;
	row = array_add(&report->changes);
	set_text(&row->name, "limit");
	row->first_limit = p.first->run.verdict.limit;
	row->second_limit = p.second->run.verdict.limit;
}

int report_is_alike(const struct report *report)
{
	struct pairing p = pairing_of(report, NULL, true);

	if (text_is(p.first->command, p.second->command))
		return 0;
	return refuse(
		"'%s' is a result of %s, and '%s' of %s; --max-regression needs two of one command",
		p.first->file, p.first->command, p.second->file,
		p.second->command);
}

static bool differ(double a, double b)
{
	return fabs(ratio(a, b) - 1) > SIZE_SLACK;
}

static double frame_size(const struct raw_port *port)
{
	return has_tx(port) ? port->tx.size_bytes :
			      ratio(port->rx.bytes, port->rx.frames);
}

static bool sizes_differ(const struct run *a, const struct run *b)
{
	for_each(port, a->ports)
		if (differ(frame_size(port),
			   frame_size(array_at(b->ports,
					       index_of(port, a->ports)))))
			return true;
	return false;
}

/* Why the rates of the two do not measure the same thing, or NULL. */
static const char *why_incomparable(const struct result *a,
				    const struct result *b)
{
	const struct sweep *x = &a->run.sweep, *y = &b->run.sweep;
	const struct tcp_result *s = &a->run.tcp, *t = &b->run.tcp;

	if (sizes_differ(&a->run, &b->run) ||
	    sizes_differ(&a->compare.raw->run, &b->compare.raw->run))
		return "their frames differ in size";
	if (record_known(s) && record_known(t) && s->pattern != t->pattern)
		return "their TCP patterns differ";
	if (has_transactions(s->pattern) && has_transactions(t->pattern) &&
	    !x->parameter &&
	    memcmp(s->settings.size, t->settings.size,
		   sizeof(s->settings.size)) != 0)
		return "their messages differ in size";
	if ((x->parameter || y->parameter) &&
	    !text_is(x->parameter, y->parameter))
		return "they do not sweep the same setting";
	if (fabs(a->validate.method.max_loss_percent -
		 b->validate.method.max_loss_percent) > 0)
		return "they allow different losses";
	return NULL;
}

static void mark_change(struct grade *t, const struct change *row, double mark)
{
	double fall = row->second == row->first ? 0 : -row->change_percent;
	struct check *c =
		check_add(t, "max-regression", "%", fall, mark, row->name);

	if (row->second >= row->first * (1 - mark / 100))
		return;
	if (known(row->second))
		error_set(
			"%s fell by %s, from %s to %s, and --max-regression allows %g%%",
			row->name, fmt_beside(fall, mark, "%").s,
			fmt_figure(row->first, row->unit).s,
			fmt_figure(row->second, row->unit).s, mark);
	else
		error_set("the second result has no figure for %s", row->name);
	check_miss(t, c, false, "%s", error_message());
}

/* A run that only missed one of its pass marks still measured everything. */
static bool ended_well(const struct result *r)
{
	const char *error = r->error.message;
	bool well = r->ok || (!error && r->outcome == OUTCOME_FAIL);

	for_each(check, r->checks)
		well |= error && check->message &&
			strstr(error, check->message);
	return well && !r->run.unfinished;
}

static double corrupt_frames(const struct result *r)
{
	double frames = 0;

	for_each(port, r->run.ports)
		frames += or_zero(port->rx.corrupt);
	for_each(trial, result_log(r)->trials)
		for_each(port, trial->ports)
			frames += or_zero(port->rx.corrupt);
	return frames;
}

static void check_run(struct grade *t, const struct result *r,
		      const char *which, enum outcome if_corrupt)
{
	if (corrupt_frames(r) > 0) {
		error_set("%s arrived corrupt in the %s run",
			  FRAMES(corrupt_frames(r)), which);
		grade_worsen(t, if_corrupt);
	} else if (!ended_well(r)) {
		error_set("the %s run did not end well: %s", which,
			  text_of(r->error.message));
		grade_worsen(t, OUTCOME_INCONCLUSIVE);
	}
}

int marks_of_report(struct result *result, double max_regression)
{
	struct change_array rates = { change_type };
	struct pairing p = pairing_of(&result->report, &rates, true);
	const char *why = why_incomparable(p.first, p.second);
	struct grade t;

	grade_open(&t, result, 0);
	if (!why)
		pair_figures(&p);
	for_each(row, rates)
		mark_change(&t, row, max_regression);
	if (!rates.n) {
		error_set("the results cannot be compared: %s",
			  why ?: "the first has no rate");
		grade_worsen(&t, OUTCOME_INCONCLUSIVE);
	}
	check_run(&t, p.second, "second", OUTCOME_FAIL);
	check_run(&t, p.first, "first", OUTCOME_INCONCLUSIVE);
	array_clear(&rates);
	return grade_close(&t);
}
