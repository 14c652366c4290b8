// SPDX-License-Identifier: GPL-2.0
/*
 * The error test: a long run at the throughput, with every frame checked. Loss that
 * stops at a lower rate was overload, and lowers the throughput. Loss that goes on is
 * error. judge/marks/errors.c does the counting, over all the trials.
 */
#include "base/wire.h"
#include "judge/marks/marks.h"
#include "study/validate/rfc2544.h"

/* An overloaded run is repeated this often, each time at no more than this share of its rate. */
#define REPEATS 3
#define STEP_DOWN 0.98
/* More lost frames than this could never pass as errors, so they may be overload. */
#define STRAYS 3
/* Independent errors near the goal are never this many, so a repeat is no second chance. */
#define SURELY_OVERLOAD 20
/* After an error, the test may check this many times the bits. */
#define LONGER 3
/* The chance that a link at the goal is not passed, with those further looks. */
#define CONFIDENCE 0.89
/* The runs that may make up for errors and for frames that the host dropped. */
#define RUNS_MAX 8
/* A run has kept its rate with this share of it, as in the search. */
#define KEPT 0.995
/* Each way gets a run of its own if both at once have less than this share of its rate. */
#define WELL_BELOW 0.95
#define OWN_RUN_SHARE (1.0 / 3)
/* A sender that keeps less of its rate for two reports has more than a stall behind it. */
#define HELD_BACK 0.85
/* The usual length, in trials of 1 s; and about the most, unless the user asks for more. */
#define USUAL_TRIALS 30
#define MOST_SECONDS 310
/* The ends of a run are timed no better than this. */
#define SPAN_SECONDS 0.005

/* A throughput, while it is being held. */
struct hold {
	struct rfc2544 *r;
	struct validation *v;
	struct series series;
	struct search_row *row;
	double pps, seconds;
	unsigned int repeats;
	double lost; /* beyond what is allowed, at this rate */
	bool is_untried; /* the port slowed to this rate, and may slow further */
	bool is_losing; /* at the last report */
};

static struct hold hold_of(struct rfc2544 *r, struct search_row *row,
			   double seconds)
{
	struct series series = { &r->study, row->direction, row->size, r->mixed,
				 .sustained = true };

	return (struct hold){ r, r->result, series, row, row_pps(row), seconds };
}

static double bps_of(const struct error_test *test)
{
	return wire_bits(test->pps, test->pps * test->size);
}

/* IEEE 802.3 gives the ratios. A slower link is held to what the usual length can show. */
static void set_goal(struct rfc2544 *r, double pps)
{
	const struct validate_options *o = r->options;
	const struct link *link = &r->study.link;
	const struct port_info *near = &link->end[NEAR].port,
			       *far = &link->end[FAR].port;
	struct error_test *test = &r->result->error_test;
	double in_a_second;

	test->pps = pps;
	in_a_second = CLEAN_ERRORS / (KEPT * bps_of(test));
	if (link->bps <= 100e6 || (near->is_virtual && far->is_virtual))
		test->ber_of_medium = in_a_second / USUAL_TRIALS;
	else if (link->bps <= 1e9 && !near->fibre && !far->fibre)
		test->ber_of_medium = 1e-10;
	else
		test->ber_of_medium = 1e-12;
	if (o->marks->ber || o->full)
		test->ber_goal = o->marks->ber ?: test->ber_of_medium;
	else if (o->time_ns < NSEC_PER_SEC)
		test->ber_goal = in_a_second * NSEC_PER_SEC / USUAL_TRIALS /
				 (double)o->time_ns;
	else
		test->ber_goal =
			fmax(test->ber_of_medium, in_a_second / MOST_SECONDS);
}

/* How much longer it must run to pass, or to use up its time. */
static double seconds_left(struct validation *v)
{
	const struct error_test *test = &v->error_test;
	double clean = CLEAN_ERRORS / test->ber_goal, bits = 0;

	judge_errors(v);
	for (const struct error_count *c = test->way; c < test->way + 2; c++) {
		double own = c->bits - c->search_bits;
		double to_pass =
			errors_at_most(c->errors) / test->ber_goal - c->bits;

		bits = fmax(bits, clean - own);
		bits = fmax(bits, fmin(to_pass, LONGER * clean - own));
	}
	return bits / (KEPT * bps_of(test));
}

static double losses_of(const struct validation *v, const struct run *trial)
{
	double most = 0;

	for_each(port, trial->ports)
		most = fmax(most, excess_losses(v, port));
	return most;
}

static bool has_faults(const struct run *trial)
{
	for_each(port, trial->ports)
		if (rx_has_faults(&port->rx))
			return true;
	return false;
}

static void show_progress(const struct hold *h, double seconds)
{
	const struct error_test *test = &h->v->error_test;
	bool is_test = h->series.of_error_test;
	DEFINE_LOCAL(step, step);

	set_text(&step.test, is_test ? "error test" : "holding the rate");
	step.direction = h->series.way;
	step.size = h->series.size;
	step.seconds_left = is_test ? seconds_left(h->v) :
				      fmax(h->seconds - seconds, 0);
	if (is_test) {
		seconds = test->seconds;
		step.errors = test->errors;
		step.ber_below = test->ber_below;
	}
	h->series.study->observer->progress(
		&step, ratio(seconds, seconds + step.seconds_left));
}

static bool is_held_back(const struct hold *h, const struct run *trial)
{
	for_each(port, trial->ports) {
		const struct interval *last = array_last(port->intervals);

		if (last->sent < HELD_BACK * h->pps * last->seconds)
			return true;
	}
	return false;
}

/*
 * After the first loss it runs for one more report, which shows what then gets through.
 * No draft is saved meanwhile: that can stall a sender, which then catches up in a burst.
 */
static bool is_enough(struct run *so_far, void *arg)
{
	struct hold *h = arg;
	double seconds = array_at(so_far->ports, 0)->tx.seconds;
	bool was_losing = h->is_losing, failed = has_faults(so_far);

	h->is_losing = (h->lost + losses_of(h->v, so_far) > STRAYS &&
			h->repeats < REPEATS) ||
		       is_held_back(h, so_far);
	so_far->direction = h->series.way;
	so_far->of_error_test = h->series.of_error_test;
	record_move(array_add(&h->v->trials), so_far);
	show_progress(h, seconds);
	failed |= h->series.of_error_test &&
		  h->v->error_test.outcome == OUTCOME_FAIL;
	array_delete(&h->v->trials, h->v->trials.n - 1);
	return h->is_losing ? was_losing : failed;
}

static int run_once(struct hold *h, double seconds)
{
	const struct study *study = h->series.study;
	const struct run *found =
		array_at(study->log->trials,
			 fmax(h->row->passed_trial, h->row->first_trial));
	/* A run that is shorter than the search's would show no rate. */
	double least = fmax(fmin(h->row->trial_seconds, 1), 2 * SPAN_SECONDS);
	struct trial trial = { h->pps,
			       (u64)(fmax(seconds, least) * NSEC_PER_SEC),
			       .is_enough = is_enough, .arg = h };

	for_each(port, found->ports)
		trial.workers = MAX(trial.workers, port->workers.n);
	if (h->series.of_error_test && study->engine != WIRERATE_ENGINE_DIRECT)
		trial.workers =
			MAX(trial.workers, series_max_workers(&h->series));
	h->is_losing = false;
	show_progress(h, 0);
	return series_trial(&h->series, &trial);
}

/* Frames that went on arriving for long after the last had left were queued on the way. */
static bool was_queued(const struct run *trial)
{
	for_each(port, trial->ports)
		if (port->rx.seconds - port->tx.seconds >
			    fmax(SPAN_SECONDS,
				 port->tx.seconds * (1 - KEPT) / 2) &&
		    !limit_is_host(port->verdict.limit))
			return true;
	return false;
}

/*
 * An overload lets some frames through, though perhaps none of one queue's. A slow policer's
 * gaps look like outages too, but are many.
 */
static bool had_outage(const struct validation *v, const struct run *trial)
{
	for_each(port, trial->ports) {
		double lost = 0;

		for_each(outage, port->outages)
			if (outage->lost >
			    HELD_BACK * outage->seconds * port->tx.pps)
				lost += outage->lost;
		if (port->outages.n <= STRAYS &&
		    excess_losses(v, port) > STRAYS &&
		    fmin(lost - or_zero(host_drops(&port->rx)),
			 2 * lost - port->rx.lost) > STRAYS)
			return true;
	}
	return false;
}

/* The rate that got through towards the end. A queue that lost none drained at one rate. */
static double last_pps(const struct run *trial)
{
	double pps = NAN;

	for_each(port, trial->ports) {
		const struct interval *last = array_last(port->intervals);

		pps = fmin(pps, arrived_pps(port));
		if (port->rx.lost || !was_queued(trial))
			pps = fmin(pps, last->received / last->seconds);
	}
	return pps;
}

/* The trial @id did not keep @h's rate. A search that found none has no more to lose. */
static void lower_to(struct hold *h, double pps, int id, bool overloaded)
{
	struct search_row *row = h->row;
	const struct run *flood = array_at(h->v->trials, row->first_trial);

	h->pps = pps;
	if (h->series.of_error_test)
		set_goal(h->r, pps);
	if (!(row->percent > 0))
		return;
	if (isnan(row->searched_percent))
		row->searched_percent = row->percent;
	row->at_line = false;
	row->failed_trial = id;
	/* The flood's limit explains a rate that is about as low. */
	if (!overloaded &&
	    !(limit_weight(flood->verdict.limit) &&
	      (pps > WELL_BELOW * offered_pps(flood) ||
	       !limit_weight(array_at(h->v->trials, id)->verdict.limit))))
		row->first_trial = id;
	rfc2544_change_rate(h->r, &h->series, row, pps);
}

static void step_down(struct hold *h, int id)
{
	const struct run *trial = array_at(h->v->trials, id);
	bool only_queued = !h->lost && !losses_of(h->v, trial);
	double pps = (only_queued ? KEPT : STEP_DOWN) * offered_pps(trial);

	/* If nothing got through at the end, that says nothing of a rate. */
	if (last_pps(trial) > 0)
		pps = fmin(pps, last_pps(trial) * (1 + KEPT) / 2);
	lower_to(h, pps, id, true);
	h->repeats++;
	h->lost = 0;
}

static void restore(struct hold *h, const struct search_row *before, double pps)
{
	struct search_row *row = h->row;

	row->at_line = before->at_line;
	row->failed_trial = before->failed_trial;
	row->first_trial = before->first_trial;
	row->searched_percent = before->searched_percent;
	rfc2544_change_rate(h->r, &h->series, row, row_pps(before));
	if (h->series.of_error_test)
		set_goal(h->r, pps);
}

/*
 * A sender that was held back shows only the rate that it kept. A host that stalls keeps
 * a share of any rate, so asking it for less would only lower that further.
 */
static void follow_sender(struct hold *h, int id)
{
	const struct run *trial = array_at(h->v->trials, id);
	double pps = offered_pps(trial), asked = h->pps;
	double seconds = array_at(trial->ports, 0)->tx.seconds;
	double kept = fmin(KEPT, 1 - late_report_percent(seconds) / 100);

	h->is_untried = false;
	if (!(pps < kept * fmin(asked, row_pps(h->row) ?: asked)))
		return;
	if (may_be_the_host(&trial->verdict) || sender_stalled(trial, asked)) {
		lower_to(h, pps, id, false);
		h->pps = asked;
		return;
	}
	h->is_untried = true;
	h->r->overload_seconds = fmax(h->r->overload_seconds, seconds);
	lower_to(h, fmin(pps, last_pps(trial) ?: pps), id, false);
}

static double seconds_to_hold(struct hold *h, unsigned int runs)
{
	const struct error_test *test = &h->v->error_test;
	double seconds;

	if (!h->series.of_error_test)
		return runs <= (h->is_untried ? REPEATS : 0) ? h->seconds : 0;
	seconds = seconds_left(h->v);
	if (runs == RUNS_MAX ||
	    (test->seconds && (test->outcome != OUTCOME_INCONCLUSIVE ||
			       test->unchecked || isnan(test->errors))))
		return 0;
	return seconds;
}

/* Runs at @h's rate for as long as needed. Sets @id to a trial that may have met an overload. */
static int attempt(struct hold *h, int *id)
{
	int lossy = NO_TRIAL;
	double seconds;

	for (unsigned int runs = 0; (seconds = seconds_to_hold(h, runs)) > 0;
	     runs++) {
		int err = run_once(h, seconds);
		const struct run *trial = array_last(h->v->trials);

		if (err)
			return err;
		*id = last_trial(&h->r->study);
		h->lost += losses_of(h->v, trial);
		if (losses_of(h->v, trial))
			lossy = *id;
		if (has_faults(trial) || had_outage(h->v, trial)) {
			*id = NO_TRIAL;
			return 0;
		}
		if (h->lost > STRAYS || was_queued(trial))
			return 0;
		follow_sender(h, *id);
		if (lossy == NO_TRIAL && known(h->row->searched_percent))
			h->row->passed_trial = *id;
	}
	/* A few lost frames are errors, unless the test then falls short. */
	if (h->series.of_error_test && h->v->error_test.outcome == OUTCOME_PASS)
		lossy = NO_TRIAL;
	*id = lossy;
	return 0;
}

static int hold_rate(struct hold *h)
{
	struct error_test *test = &h->v->error_test;
	const struct search_row before = *h->row;
	double pps = h->pps, longest = 0;
	int id, err;

	while (!(err = attempt(h, &id)) && id != NO_TRIAL &&
	       h->repeats < REPEATS) {
		longest = fmax(longest,
			       trial_port(h->series.study, id, 0)->tx.seconds);
		if (h->series.of_error_test && h->lost < SURELY_OVERLOAD)
			test->confidence_percent *= CONFIDENCE;
		test->repeats += h->series.of_error_test;
		step_down(h, id);
	}
	if (!err && id != NO_TRIAL)
		restore(h, &before, pps);
	else if (h->series.of_error_test)
		h->r->overload_seconds = fmax(h->r->overload_seconds, longest);
	return err;
}

/* The search may have stepped over more loss than strays explain, so it must be tried lower. */
static int settle_row(struct rfc2544 *r, struct search_row *row)
{
	struct hold h = hold_of(r, row, row->trial_seconds);
	int slowest = NO_TRIAL;

	for_each(trial, r->result->trials)
		if (row_claiming(r->result, trial) == row &&
		    losses_of(r->result, trial) &&
		    !(offered_pps(trial) >=
		      offered_pps(array_at(r->result->trials, slowest))))
			slowest = (int)index_of(trial, r->result->trials);
	if (slowest == NO_TRIAL)
		return 0;
	step_down(&h, slowest);
	return hold_rate(&h);
}

static bool has_many_strays(const struct validation *v)
{
	DEFINE_LOCAL(error_count, c);

	for (enum way way = 0; way < WAY_BOTH; way++) {
		count_errors(&c, v, way);
		if (c.search_errors - c.crc_errors >= STRAYS)
			return true;
	}
	return false;
}

/* If the runs both ways that stood in for a way's own lost frames, it claims no more than they. */
static void follow_both_ways(struct rfc2544 *r, struct search_row *row,
			     const struct search_row *both)
{
	struct hold h = hold_of(r, row, 0);

	if (row->direction == WAY_BOTH || row->size != both->size ||
	    row->percent <= both->percent ||
	    !(both->searched_percent >= WELL_BELOW * row->percent))
		return;
	for_each(trial, r->result->trials)
		if (is_trial_of(r->result, both, trial) &&
		    offered_pps(trial) >= WELL_BELOW * h.pps &&
		    KEPT * offered_pps(trial) <= h.pps &&
		    excess_losses(r->result,
				  array_at(trial->ports, row->direction))) {
			lower_to(&h, row_pps(both),
				 (int)index_of(trial, r->result->trials), true);
			return;
		}
}

/* If the error test met an overload that the search did not, other rates may not hold either. */
static int hold_row(struct rfc2544 *r, struct search_row *row,
		    const struct search_row *tested)
{
	const struct error_test *test = &r->result->error_test;
	/* The length of an error test that meets no error. */
	double clean = CLEAN_ERRORS / test->ber_goal / (KEPT * bps_of(test));
	struct hold h = hold_of(r, row, fmin(2 * r->overload_seconds, clean));

	if (row->size == test->size && test->pps < WELL_BELOW * row_pps(row))
		h.seconds = fmax(h.seconds, OWN_RUN_SHARE * clean);
	if (row == tested || !h.seconds || !(row->percent > 0) ||
	    test->outcome == OUTCOME_FAIL)
		return 0;
	return hold_rate(&h);
}

static void note_left_out(struct rfc2544 *r)
{
	struct error_test *test = &r->result->error_test;
	const struct study *study = &r->study;
	struct line_array *out = &test->left_out;
	bool offload = study->engine == WIRERATE_ENGINE_OFFLOAD;
	double queues =
		fmax(study->link.end[NEAR].port.tx_queues,
		     study->one_way ? 0 : study->link.end[FAR].port.tx_queues);

	if (study->one_way)
		line_add(out, "the way back");
	if (offload || traffic_given(&study->contents, "src"))
		line_add(out, "other sources than those of %s",
			 offload ? "--engine offload" : "--src");
	if (offload || traffic_given(&study->contents, "payload"))
		line_add(out, "other payloads than that of %s",
			 offload ? "--engine offload" : "--payload");
	if (study->engine == WIRERATE_ENGINE_DIRECT)
		line_add(
			out,
			"the driver's transmit queues, which --engine direct does not use");
	else if (test->queues < queues)
		line_add(out, "%s of the %s transmit queues",
			 COUNT(queues - test->queues), COUNT(queues));
	if (fmax(test->size, sizes_most(&study->sizes)) < study->longest)
		line_add(out, "frames longer than those of --size");
}

/* The search at the largest size, in the direction that the test takes. */
static int find_row(struct rfc2544 *r, struct search_row **largest)
{
	struct error_test *test = &r->result->error_test;
	struct search_row *row;

	test->direction = r->study.one_way ? WAY_FORWARD : WAY_BOTH;
	for (size_t i = 0; (row = search_row(r->result, WAY_FORWARD, i)); i++) {
		if (row->size <= test->size)
			continue;
		test->size = row->size;
		*largest = search_row(r->result, test->direction, i);
		for (enum way way = 0;
		     way < WAY_BOTH && search_row(r->result, way, i); way++)
			r->found[way].goal->pps =
				row_pps(search_row(r->result, way, i));
	}
	if (*largest)
		return 0;
	*largest = &test->search;
	r->aims.n = 1;
	return rfc2544_search(r,
			      &(struct series){ &r->study, WAY_BOTH, test->size,
						r->mixed },
			      *largest);
}

int rfc2544_error_test(struct rfc2544 *r)
{
	struct validation *v = r->result;
	struct error_test *test = &v->error_test;
	struct search_row *tested = NULL, *row;
	int err = find_row(r, &tested);
	bool settles = has_many_strays(v);
	struct hold h;

	for_each_search_row(row, v)
		err = err ?: settles ? settle_row(r, row) : 0;
	if (!err && settles && tested == &test->search)
		err = settle_row(r, tested);
	if (err)
		return err;
	h = hold_of(r, tested, 0);
	h.series.of_error_test = true;
	/* With no rate that passes, it shows the loss well below the most that arrived. */
	if (h.pps == 0)
		h.pps = last_pps(array_at(v->trials, tested->first_trial)) / 2;
	if (!(h.pps > 0))
		return 0;
	test->repeats = 0;
	test->confidence_percent = 100 * CONFIDENCE;
	set_goal(r, h.pps);
	err = hold_rate(&h);
	for_each(port, array_last(v->trials)->ports)
		test->queues = fmin(test->queues, (double)port->workers.n);
	note_left_out(r);
	for_each_search_row(row, v)
		err = err ?: hold_row(r, row, tested);
	/* An error in those runs counts too, so the test may need more bits. */
	h.pps = test->pps;
	err = err ?: hold_rate(&h);
	for_each_search_row(row, v)
		follow_both_ways(r, row,
				 search_row(v, WAY_BOTH, nth) ?: &test->search);
	return err;
}
