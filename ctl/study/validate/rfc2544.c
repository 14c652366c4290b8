// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "study/validate/rfc2544.h"

/* Latency is timed at this share of a flood's rate, so the sender's queue stays empty. */
#define BELOW_FLOOD 0.995

static double line_pps(const struct series *s)
{
	return wire_pps(s->study->link.bps, s->size);
}

static double line_percent(const struct series *s, double pps)
{
	return 100 * pps / line_pps(s);
}

static void set_rate(struct search_row *row, const struct series *s, double pps)
{
	row->direction = s->way;
	row->size = s->size;
	row->percent = line_percent(s, pps);
	row->frame_bps = 8 * s->size * pps;
	row->wire_bps = wire_bits(pps, s->size * pps);
}

void rfc2544_set_rate(struct throughput_row *row, const struct series *s,
		      double pps)
{
	set_rate(&row->search, s, pps);
	row->pps = pps;
	row->line_percent = row->percent;
	row->line_pps = line_pps(s);
}

/* What a trial really sent, in its slower way. NAN for NO_TRIAL. */
static double sent_in(const struct series *s, int trial)
{
	return fmin(trial_port(s->study, trial, 0)->tx.pps,
		    trial_port(s->study, trial, 1)->tx.pps);
}

static void set_search(struct search_row *row, const struct series *s,
		       const struct throughput *all)
{
	const struct found_rate *found = all->goal;

	set_rate(row, s, found->pps);
	row->sent_pps = sent_in(s, found->passed);
	row->at_line = found->at_line;
	row->trial_seconds = (double)all->final_ns / NSEC_PER_SEC;
	row->lossy_trials = found->lossy;
	row->first_trial = all->first.id;
	if (found->passed != NO_TRIAL)
		row->passed_trial = found->passed;
	if (found->failed != NO_TRIAL)
		row->failed_trial = found->failed;
}

static void add_goals(struct goal_row_array *rows, const struct rfc2544 *r,
		      const struct series *s)
{
	for (unsigned int i = 0; r->aims.n > 1 && i < r->aims.n; i++) {
		const struct found_rate *found = &r->found[s->way].goal[i];
		struct goal_row *row = array_add(rows);

		row->size = s->size;
		row->max_loss_percent = r->aims.max_loss[i];
		row->pps = found->pps;
		row->line_percent = line_percent(s, found->pps);
		row->sent_pps = sent_in(s, found->passed);
		row->at_line = found->at_line;
		row->trials = found->trials;
		row->lossy_trials = found->lossy;
	}
}

static void warn_of_search(const struct rfc2544 *r, const struct series *s)
{
	const struct throughput *all = &r->found[s->way];
	double seconds = (double)all->final_ns / NSEC_PER_SEC;
	double percent = 100 * all->bucket / seconds / all->goal->pps;
	struct line_array *warnings = &s->study->whole->warnings;
	struct way_text way = way_text(s->study->log, s->way);

	if (percent > 1 && all->goal->pps > 0)
		line_add(
			warnings,
			"at %.0f bytes, %s, a policer's burst of %s frames or more adds at least %s to a trial of %s; raise --time",
			s->size, way.s, COUNT(all->bucket), PERCENT(percent),
			SECONDS(seconds));
}

/* With the workers that the throughput was found with. */
static struct trial trial_at(const struct rfc2544 *r, const struct series *s,
			     double pps, u64 time_ns)
{
	return (struct trial){ .pps = pps,
			       .time_ns = time_ns,
			       .workers = r->found[s->way].first.workers };
}

/* Both ways at once can do no better than either alone. */
static int search(struct rfc2544 *r, struct series *s)
{
	struct device device = series_device(s);
	int err;

	for (unsigned int i = 0; i < r->aims.n; i++) {
		double alone = fmin(r->found[WAY_FORWARD].goal[i].pps,
				    r->found[WAY_REVERSE].goal[i].pps);

		r->aims.most_pps[i] = s->way == WAY_BOTH ? alone : NAN;
	}
	err = search_throughput(&device, &r->aims, &r->found[s->way]);
	if (!err)
		warn_of_search(r, s);
	return err;
}

int rfc2544_search(struct rfc2544 *r, struct series *s, struct search_row *row)
{
	int err = search(r, s);

	if (!err)
		set_search(row, s, &r->found[s->way]);
	return err;
}

void rfc2544_change_rate(struct rfc2544 *r, const struct series *s,
			 struct search_row *row, double pps)
{
	struct validation *v = r->result;
	const struct goal_row_array *goals = &v->both_ways_goals;

	set_rate(row, s, pps);
	for_each(both, v->both_ways) {
		both->throughput_pps = row_pps(&both->search);
		both->throughput_percent = both->percent;
	}
	if (s->way != WAY_BOTH) {
		rfc2544_set_rate(container_of(row, struct throughput_row,
					      search),
				 s, pps);
		goals = &v->way[s->way].goals;
	}
	for_each(goal, *goals) {
		if (goal->size != row->size ||
		    goal->max_loss_percent != r->aims.max_loss[0])
			continue;
		goal->pps = row_pps(row);
		goal->line_percent = row->percent;
		goal->sent_pps = row->sent_pps;
		goal->at_line = row->at_line;
	}
}

int rfc2544_throughput(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	struct throughput_row *row;
	int err = search(r, s);

	if (err)
		return err;
	row = array_add(&r->result->way[s->way].throughput);
	rfc2544_set_rate(row, s, found->goal->pps);
	set_search(&row->search, s, found);
	add_goals(&r->result->way[s->way].goals, r, s);
	return series_experiment(s, found->first.id, r->aims.trial_ns);
}

/* Every trial has random payloads, so one may have checked them all already. */
int rfc2544_integrity(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	int id = found->goal->passed != NO_TRIAL ? found->goal->passed :
						   found->first.id;
	const struct rx *rx = &trial_port(s->study, id, 0)->rx;
	struct integrity_row *row;

	if (rx->checked < rx->frames ||
	    s->study->engine == WIRERATE_ENGINE_OFFLOAD) {
		double pps = found->goal->pps > 0 ? found->goal->pps : NAN;
		struct trial t = trial_at(r, s, pps, r->aims.trial_ns);
		int err;

		s->distinct = true;
		err = series_trial(s, &t);
		if (err)
			return err;
		id = last_trial(s->study);
		rx = &trial_port(s->study, id, 0)->rx;
	}
	row = array_add(&r->result->way[s->way].integrity);
	row->size = s->size;
	row->frames = rx->frames;
	row->checked = rx->checked;
	row->corrupt = rx->corrupt;
	row->crc_errors = rx->crc_errors;
	row->trial = id;
	return 0;
}

static int figure_compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_of(const struct latency *each, size_t n, size_t offset)
{
	double figures[REPEATS_MAX];

	for (size_t i = 0; i < n; i++)
		figures[i] = FIGURE_AT(&each[i], offset);
	qsort(figures, n, sizeof(*figures), figure_compare);
	return round((figures[(n - 1) / 2] + figures[n / 2]) / 2);
}

/* Repeats give the median of each figure (RFC 8219), and the extremes of all. */
static void latency_combine(struct latency *all, const struct latency *each,
			    size_t n)
{
	for_each_field(f, latency_type())
		if (n)
			FIGURE_AT(all, f->offset) =
				median_of(each, n, f->offset);
	for (size_t i = 0; i < n; i++) {
		all->min = fmin(all->min, each[i].min);
		all->max = fmax(all->max, each[i].max);
	}
}

/* Two hosts share no clock, so probes time round trips in the room that the load leaves. */
int rfc2544_latency(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	int id = found->goal->passed, err = 0;
	const struct raw_port *port = trial_port(s->study, id, 0);
	bool probe = !link_is_local(&s->study->link);
	bool below = probe ||
		     array_at(port->streams, 0)->asked.pps * BELOW_FLOOD >
			     found->goal->pps;
	struct trial t = trial_at(r, s,
				  found->goal->pps * (below ? BELOW_FLOOD : 1),
				  r->latency_ns ?: r->aims.trial_ns);
	struct latency_row *row = array_add(&r->result->way[s->way].latency);
	/* With no rate that passes, no latency is measured. */
	bool timed = probe ? id != NO_TRIAL && !r->unanswered :
			     known(port->rx.latency_ns.min);
	struct latency each[REPEATS_MAX];
	unsigned int n = 0;

	row->size = s->size;
	row->pps = t.pps;
	row->round_trip = probe;
	if (probe && s->study->contents.mpls.n && !r->unanswered) {
		line_add(
			&s->study->whole->warnings,
			"latency is left out: between two hosts it is a round trip, and --mpls labels give no way back");
		r->unanswered = true;
		timed = false;
	}
	t.probe = probe;
	while (timed && n < r->latency_repeats) {
		const struct probe *p;

		if (r->latency_ns || below) {
			err = series_trial(s, &t);
			if (err)
				break;
			id = last_trial(s->study);
		}
		p = &array_at(s->study->log->trials, id)->probe;
		/* A path or a far end that answers no probe is not asked again. */
		r->unanswered |= probe && !(p->idle.lost < p->idle.sent);
		each[n] = probe ? p->loaded.latency_ns :
				  trial_port(s->study, id, 0)->rx.latency_ns;
		row->probes_lost_percent =
			fmax(row->probes_lost_percent, p->loaded.lost_percent);
		row->pps = fmin(row->pps, sent_in(s, id));
		timed = known(each[n].min);
		if (timed)
			row->repeats = ++n;
	}
	row->line_percent = line_percent(s, row->pps);
	latency_combine(&row->latency_ns, each, n);
	return err;
}

/* Steps are tenths of what the sender can offer, which may be less than the line. */
int rfc2544_loss(struct rfc2544 *r, struct series *s)
{
	struct trial_result done = r->found[s->way].first;
	struct device device = series_device(s);
	double most = done.sent_pps;

	for (int tenths = 10, cleans = 0; tenths && cleans < 2; tenths--) {
		struct trial t =
			trial_at(r, s, tenths < 10 ? most * tenths / 10 : NAN,
				 r->aims.final_ns);
		struct loss_row *row;

		if (tenths < 10 || r->aims.final_ns != r->aims.trial_ns) {
			int err = device.trial(s, &t, &done);

			if (err)
				return err;
		}
		row = array_add(&r->result->way[s->way].loss);
		row->size = s->size;
		row->pps = done.sent_pps;
		row->line_percent = line_percent(s, row->pps);
		row->lost_percent = done.lost_percent;
		row->valid = maybe(trial_offered(&done, t.time_ns));
		row->late = done.late;
		cleans = done.lost_percent == 0 && !done.late ?
				 cleans + row->valid.yes :
				 0;
	}
	return 0;
}

static void set_spread(struct burst_row *row, const double *frames,
		       unsigned int n)
{
	double mean = 0, squares = 0;

	for (unsigned int i = 0; i < n; i++)
		mean += frames[i] / n;
	row->frames = round(mean);
	row->repeats = n;
	for (unsigned int i = 0; n > 1 && known(mean) && i < n; i++) {
		row->least_frames = fmin(row->least_frames, frames[i]);
		row->most_frames = fmax(row->most_frames, frames[i]);
		squares += pow(frames[i] - mean, 2);
		row->deviation_frames = sqrt(squares / (n - 1));
	}
}

/* What the device forwards during a burst takes no room in it (RFC 9004). */
static void set_buffer(struct burst_row *row, const struct rfc2544 *r,
		       const struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	double stays = 1 - found->goal->pps / found->first.sent_pps;

	if (row->at_least || found->goal->at_line ||
	    !(found->goal->pps > 0 && stays > 0))
		return;
	/* A rate at which frames are lost is more than the device forwards. */
	row->lossy_throughput = r->aims.max_loss[0] > 0 || found->goal->lossy;
	if (row->lossy_throughput)
		return;
	row->buffer_frames = round(row->frames * stays);
	row->buffer_seconds = row->frames * stays / line_pps(s);
}

int rfc2544_back_to_back(struct rfc2544 *r, struct series *s)
{
	const struct trial_result *first = &r->found[s->way].first;
	double most = trial_port(s->study, first->id, 0)->tx.frames;
	struct device device = series_device(s);
	double frames[REPEATS_MAX] = { most };
	struct burst_row *row;
	struct method *method = &r->result->method;
	bool all_passed = true;

	s->rest_ns = r->burst_rest_ns;
	method->burst_repeats = r->burst_repeats;
	method->burst_step_percent = 100 * BURST_WIDTH;
	method->burst_rest_seconds =
		(double)(s->rest_ns + s->study->rest_ns) / NSEC_PER_SEC;
	/* The throughput's first trial was such a burst, and serves as one repeat. */
	for (unsigned int i = 0; i < r->burst_repeats; i++) {
		int err = 0;

		if (i || first->lost_percent != 0)
			err = search_burst(&device, first->workers, (u64)most,
					   !i && first->lost_percent > 0,
					   &frames[i]);
		if (err)
			return err;
		all_passed &= frames[i] == most;
	}
	row = array_add(&r->result->way[s->way].back_to_back);
	row->size = s->size;
	row->at_least = all_passed;
	set_spread(row, frames, r->burst_repeats);
	set_buffer(row, r, s);
	/* A burst with gaps in it is not back to back. */
	row->valid = maybe(trial_offered(first, r->aims.trial_ns));
	return 0;
}

static void set_flooded(struct flooded *o, const struct series *s, int trial)
{
	const struct raw_port *port = trial_port(s->study, trial, 0);

	o->offered_pps = port->tx.pps;
	o->pps = arrived_pps(port);
	o->line_percent = line_percent(s, o->pps);
	o->lost_percent = port->rx.lost_percent;
	o->limit = port->verdict.limit;
}

int rfc2544_both_ways(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[WAY_BOTH];
	int err = search(r, s);
	const struct raw_port *back;
	struct both_ways_row *row;

	if (err)
		return err;
	back = trial_port(s->study, found->first.id, 1);
	row = array_add(&r->result->both_ways);
	set_search(&row->search, s, found);
	row->one_way_pps = r->found[WAY_FORWARD].first.arrived_pps;
	set_flooded(&row->out, s, found->first.id);
	row->reverse_pps = arrived_pps(back);
	row->reverse_lost_percent = back->rx.lost_percent;
	row->throughput_pps = found->goal->pps;
	row->throughput_percent = row->percent;
	add_goals(&r->result->both_ways_goals, r, s);
	return series_experiment(s, found->first.id, r->aims.trial_ns);
}

int rfc2544_queues(struct rfc2544 *r, struct series *s)
{
	struct trial t = { .pps = NAN, .time_ns = r->aims.trial_ns };
	unsigned int most = series_max_workers(s);

	for (unsigned int n = 1; t.workers < most; n *= 2) {
		struct queues_row *row;
		int err;

		t.workers = MIN(n, most);
		err = series_trial(s, &t);
		if (err)
			return err;
		row = array_add(&r->result->queues);
		row->size = s->size;
		row->queues = t.workers;
		set_flooded(&row->out, s, last_trial(s->study));
	}
	return 0;
}
