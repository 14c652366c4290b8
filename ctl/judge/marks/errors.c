// SPDX-License-Identifier: GPL-2.0
/* Counts the errors in all of a validation's trials, and bounds the bit error ratio. */
#include "base/wire.h"
#include "judge/marks/marks.h"

/* The normal deviate that leaves 5% on one side. */
#define DEVIATE 1.6449
/* Rates that differ by less are the same one, measured twice. */
#define SAME_RATE 1.001

/*
 * The mean of a Poisson count of @errors is below this at 95% confidence. Past
 * the table it is Wilson and Hilferty's approximation, which is then within 0.1%.
 */
double errors_at_most(double errors)
{
	static const double exact[] = { 2.9958, 4.7439, 6.2958, 7.7537 };
	double n = errors + 1;

	if (errors <= 3)
		return exact[(size_t)errors];
	return n * pow(1 - 1 / (9 * n) + DEVIATE / (3 * sqrt(n)), 3);
}

static double errors_at_least(double n)
{
	return n ? n * pow(1 - 1 / (9 * n) - DEVIATE / (3 * sqrt(n)), 3) : 0;
}

/* A burst of a given length is too short to time, and goes at the rate that was asked. */
double offered_pps(const struct run *trial)
{
	double pps = NAN;

	for_each(port, trial->ports) {
		const struct asked *asked = &array_at(port->streams, 0)->asked;
		double late =
			port->tx.seconds * (1 - port->tx.pps / asked->pps);

		pps = fmin(pps, late * NSEC_PER_SEC > RELEASE_NS &&
						isnan(asked->frames) ?
					port->tx.pps :
					asked->pps);
	}
	return pps;
}

/* Whether a worker's time without a CPU explains most of what @trial fell short of @pps by. */
bool sender_stalled(const struct run *trial, double pps)
{
	for_each(port, trial->ports)
		for_each(w, port->workers)
			if (w->starved_percent >
			    50 * (1 - offered_pps(trial) / pps))
				return true;
	return false;
}

bool is_trial_of(const struct validation *v, const struct search_row *row,
		 const struct run *trial)
{
	const struct run *first = array_at(v->trials, row->first_trial);

	return row->direction == trial->direction &&
	       same_sizes(array_at(first->ports, 0), array_at(trial->ports, 0));
}

const struct search_row *row_claiming(const struct validation *v,
				      const struct run *trial)
{
	const struct search_row *row = &v->error_test.search;

	for (size_t i = 0; row && !is_trial_of(v, row, trial); i++)
		row = search_row(v, trial->direction, i);
	if (!row || trial->unreceived ||
	    !(offered_pps(trial) <= SAME_RATE * row_pps(row)))
		return NULL;
	return row;
}

/* The frames that were lost, with no bad CRC or checksum, and not by the receiving host. */
static double path_losses(const struct rx *rx)
{
	double left = rx->lost - or_zero(rx->corrupt) -
		      or_zero(rx->crc_errors) - host_drops(rx) -
		      filter_drops(rx);

	return left < 0 ? 0 : left;
}

double excess_losses(const struct validation *v, const struct raw_port *port)
{
	double allowed =
		port->tx.frames * or_zero(v->method.max_loss_percent) / 100;

	/* A short burst goes over a share by chance. */
	if (known(array_at(port->streams, 0)->asked.frames) && allowed)
		allowed += 3 * sqrt(allowed) + 1;
	return higher(path_losses(&port->rx) - floor(allowed), 0);
}

/* What a sender that was kept from its CPU then sent above its pace, which a small buffer drops. */
static double caught_up(const struct raw_port *port)
{
	double frames = 0;

	for_each(w, port->workers)
		frames += fmax(w->absent_percent / 100 * w->frames, 0);
	return floor(frames * fmax(1 - port->tx.line_percent / 100, 0));
}

/* Loss above the throughput is overload, so there only damage counts. */
static void add_trial(struct error_count *c, const struct validation *v,
		      const struct raw_port *port, bool is_test,
		      bool loss_counts)
{
	const struct rx *rx = &port->rx;
	double lost = loss_counts ? excess_losses(v, port) : 0;
	double twice = or_zero(rx->duplicates);
	double errors = or_zero(rx->crc_errors) + or_zero(rx->corrupt) + twice +
			(is_test ? lost : or_zero(lost));
	double frames = or_zero(is_test ? rx->checked : rx->frames) + errors -
			2 * twice;
	double bits = round(frames * 8 * wire_bytes(port->tx.size_bytes));

	/* Its bits would thin out the losses that do count. */
	if (!loss_counts && !errors)
		return;
	c->errors += errors;
	c->crc_errors += or_zero(rx->crc_errors);
	c->doubtful += fmin(or_zero(lost), host_drops_are_exact(rx) ?
						   caught_up(port) :
						   INFINITY);
	/* A link that can pass gives no one trial more, unless its errors come together. */
	c->in_bursts +=
		errors > ceil(CLEAN_ERRORS) ?
			errors :
			fmin(or_zero(lost), or_zero(rx->lost_in_outages));
	if (!is_test) {
		c->search_bits += or_zero(bits);
		c->search_errors += errors;
		return;
	}
	c->seconds += port->tx.seconds;
	c->bits += bits;
	c->allowed += path_losses(rx) - lost;
	c->host_dropped += fmin(host_drops(rx), rx->lost);
	c->unchecked += rx->frames - rx->checked;
}

/* One error never fails a link, and nor does any count that a whole test could still excuse. */
static enum outcome outcome_of_count(const struct error_count *c, double goal)
{
	double least_bits = CLEAN_ERRORS / goal;

	if (errors_at_least(c->errors - c->doubtful) >
	    goal * fmax(c->bits, least_bits))
		return OUTCOME_FAIL;
	if (c->ber_below <= goal && c->bits - c->search_bits >= least_bits &&
	    !c->unchecked && c->in_bursts <= CLEAN_ERRORS)
		return OUTCOME_PASS;
	return OUTCOME_INCONCLUSIVE;
}

void count_errors(struct error_count *c, const struct validation *v,
		  enum way way)
{
	const struct error_test *test = &v->error_test;

	*c = (struct error_count){ error_count_type };
	for_each(trial, v->trials) {
		bool is_test = trial->of_error_test &&
			       offered_pps(trial) <= SAME_RATE * test->pps;
		bool loss_counts = is_test || row_claiming(v, trial);

		for_each(port, trial->ports)
			if (port->direction == way && has_rx(port))
				add_trial(c, v, port, is_test, loss_counts);
	}
	/* Clean trials could only lower the bound, and they were not the error test. */
	if (!c->search_errors)
		c->search_bits = 0;
	c->bits += c->search_bits;
	c->ber_below = ratio(errors_at_most(c->errors), c->bits);
	c->ber_above = ratio(errors_at_least(c->errors), c->bits);
	c->outcome = outcome_of_count(c, test->ber_goal);
}

bool loses_above_goal(const struct validation *v, const struct search_row *row)
{
	double lost = 0, bits = 0;

	for_each(trial, v->trials)
		for_each(port, trial->ports) {
			if (!is_trial_of(v, row, trial))
				continue;
			lost += or_zero(excess_losses(v, port));
			bits += 8 * wire_bytes(row->size) * port->tx.frames;
		}
	return !(errors_at_least(lost) <= v->error_test.ber_goal * bits);
}

void judge_errors(struct validation *v)
{
	struct error_test *test = &v->error_test;

	if (isnan(test->ber_goal))
		return;
	for (enum way way = 0; way <= (test->direction == WAY_BOTH); way++) {
		struct error_count *c = &test->way[way];

		count_errors(c, v, way);
		if (!way || c->outcome > test->outcome ||
		    (c->outcome == test->outcome &&
		     !(c->ber_below <= test->ber_below)))
			test->worse = *c;
	}
	test->quick = !(test->bits - test->search_bits >=
			0.99 * CLEAN_ERRORS / test->ber_of_medium);
}

char *errors_in_words(const struct validation *v)
{
	const struct error_test *t = &v->error_test;
	const char *way = t->errors		   ? TEXTF(" from %s",
							   way_text(&v->log, worse_way(t)).s) :
			  t->direction == WAY_BOTH ? " each way" :
						     "";
	bool failed = t->outcome == OUTCOME_FAIL;
	char *text = NULL;

	if (isnan(t->ber_below))
		return NULL;
	set_textf(&text, "%s in %s bits%s",
		  t->errors ? COUNTED(t->errors, "error") : "no error",
		  fmt_power(t->bits, floor).s, way);
	if (t->allowed)
		set_textf(&text, "%s, beside the loss that is allowed", text);
	set_textf(&text, "%s: the bit error ratio is %s %s at 95%% confidence",
		  text, failed ? "above" : "below",
		  (failed ? fmt_power(t->ber_above, floor) :
			    fmt_power(t->ber_below, ceil))
			  .s);
	if (!failed && (t->errors || t->repeats))
		set_textf(&text, "%s, or %.0f%% for a test that looked again",
			  text, t->confidence_percent);
	return text;
}
