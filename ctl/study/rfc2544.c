// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "judge/judge.h"
#include "study/rfc2544.h"

/* Of a flood's rate, so that what is timed is not the sender's own full queue. */
#define BELOW_FLOOD 0.995

static double line_pps(const struct series *s)
{
	return wire_pps(s->study->link.bps, s->size);
}

static double line_percent(const struct series *s, double pps)
{
	return 100 * pps / line_pps(s);
}

static void set_search(struct search_row *row, const struct series *s,
		       const struct throughput *found)
{
	row->size = s->size;
	row->percent = line_percent(s, found->pps);
	row->at_line = found->at_line;
	row->first_trial = found->first.id;
	if (found->passed != NO_TRIAL)
		row->passed_trial = found->passed;
	if (found->failed != NO_TRIAL)
		row->failed_trial = found->failed;
}

/* With the workers that the throughput was found with. */
static struct trial trial_at(const struct rfc2544 *r, const struct series *s,
			     double pps, u64 time_ns)
{
	return (struct trial){ .pps = pps,
			       .time_ns = time_ns,
			       .workers = r->found[s->way].first.workers };
}

static int search(struct rfc2544 *r, struct series *s, double most_pps)
{
	struct device device = series_device(s);

	if (s->study->cpus[NEAR].n)
		device.max_workers = 0;
	r->goal.most_pps = most_pps;
	return search_throughput(&device, &r->goal, &r->found[s->way]);
}

int rfc2544_throughput(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	struct throughput_row *row;
	int err = search(r, s, NAN);

	if (err)
		return err;
	row = array_add(&r->result->way[s->way].throughput);
	set_search(&row->search, s, found);
	row->pps = found->pps;
	row->line_percent = row->percent;
	row->line_pps = line_pps(s);
	return series_experiment(s, found->first.id, r->goal.search_ns);
}

/* Every trial has random payloads, so one may have checked them all already. */
int rfc2544_integrity(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	struct trial_result done = { .id = found->passed != NO_TRIAL ?
						   found->passed :
						   found->first.id };
	const struct rx *rx = &trial_port(s->study, done.id, 0)->rx;
	struct integrity_row *row;

	if (rx->checked < rx->frames ||
	    s->study->engine == WIRERATE_ENGINE_OFFLOAD) {
		struct trial t = trial_at(r, s,
					  found->pps > 0 ? found->pps : NAN,
					  r->goal.search_ns);
		int err;

		s->check_all = true;
		err = series_trial(s, &t, &done);
		if (err)
			return err;
		rx = &trial_port(s->study, done.id, 0)->rx;
	}
	row = array_add(&r->result->way[s->way].integrity);
	row->size = s->size;
	row->frames = rx->frames;
	row->checked = rx->checked;
	row->corrupt = rx->corrupt;
	row->crc_errors = rx->crc_errors;
	row->trial = done.id;
	return 0;
}

static double mean_with(double mean, double value, unsigned int n)
{
	return n ? round((n * mean + value) / (n + 1)) : value;
}

/* Percentiles do not add up, so repeats give their mean, and the extremes. */
static void latency_add(struct latency *sum, const struct latency *one,
			unsigned int n)
{
	sum->min = fmin(sum->min, one->min);
	sum->mean = mean_with(sum->mean, one->mean, n);
	sum->p50 = mean_with(sum->p50, one->p50, n);
	sum->p99 = mean_with(sum->p99, one->p99, n);
	sum->p999 = mean_with(sum->p999, one->p999, n);
	sum->max = fmax(sum->max, one->max);
	sum->jitter = sum->p999 - sum->min;
}

int rfc2544_latency(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	const struct raw_port *port = trial_port(s->study, found->passed, 0);
	bool flooded = array_at(port->streams, 0)->asked.pps * BELOW_FLOOD >
		       found->pps;
	struct trial t = trial_at(r, s,
				  found->pps * (flooded ? BELOW_FLOOD : 1),
				  r->latency_ns ?: r->goal.search_ns);
	struct latency_row *row = array_add(&r->result->way[s->way].latency);
	struct trial_result done;

	row->size = s->size;
	row->pps = t.pps;
	row->line_percent = line_percent(s, t.pps);
	/* Without a shared clock, or a rate that passes, there is none to give. */
	for (unsigned int i = 0;
	     i < r->latency_repeats && known(port->rx.latency_ns.min); i++) {
		if (r->latency_ns || flooded) {
			int err = series_trial(s, &t, &done);

			if (err)
				return err;
			port = trial_port(s->study, done.id, 0);
		}
		latency_add(&row->latency_ns, &port->rx.latency_ns, i);
		row->repeats = i + 1;
	}
	return 0;
}

/* Steps are tenths of what the sender can offer, which may be less than the line. */
int rfc2544_loss(struct rfc2544 *r, struct series *s)
{
	struct trial_result done = r->found[s->way].first;
	double most = done.sent_pps;

	for (int tenths = 10, cleans = 0; tenths && cleans < 2; tenths--) {
		struct trial t =
			trial_at(r, s, tenths < 10 ? most * tenths / 10 : NAN,
				 r->goal.final_ns);
		struct loss_row *row;

		if (tenths < 10 || r->goal.final_ns != r->goal.search_ns) {
			int err = series_trial(s, &t, &done);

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

int rfc2544_back_to_back(struct rfc2544 *r, struct series *s)
{
	const struct trial_result *first = &r->found[s->way].first;
	double most = trial_port(s->study, first->id, 0)->tx.frames;
	struct device device = series_device(s);
	double frames = most, sum = 0;
	struct burst_row *row;

	/* The throughput's first trial was such a burst, and serves as one repeat. */
	for (unsigned int i = 0; i < r->burst_repeats; i++) {
		int err = 0;

		if (i || first->lost_percent != 0)
			err = search_burst(&device, first->workers, (u64)most,
					   !i && first->lost_percent > 0,
					   &frames);
		if (err)
			return err;
		sum += frames;
	}
	row = array_add(&r->result->way[s->way].back_to_back);
	row->size = s->size;
	row->frames = round(sum / r->burst_repeats);
	row->repeats = r->burst_repeats;
	row->at_least = sum == most * r->burst_repeats;
	/* A burst with gaps in it is not back to back. */
	row->valid = maybe(trial_offered(first, r->goal.search_ns));
	return 0;
}

static void set_flooded(struct flooded *o, const struct series *s, int trial)
{
	const struct raw_port *port = trial_port(s->study, trial, 0);

	o->pps = arrived_pps(port);
	o->line_percent = line_percent(s, o->pps);
	o->lost_percent = port->rx.lost_percent;
	o->limit = port->verdict.limit;
}

int rfc2544_both_ways(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[WAY_BOTH];
	int err = search(r, s,
			 fmin(r->found[WAY_FORWARD].pps,
			      r->found[WAY_REVERSE].pps));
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
	row->throughput_pps = found->pps;
	row->throughput_percent = row->percent;
	return series_experiment(s, found->first.id, r->goal.search_ns);
}

int rfc2544_queues(struct rfc2544 *r, struct series *s)
{
	struct trial t = { .pps = NAN, .time_ns = r->goal.search_ns };
	unsigned int most = series_device(s).max_workers;
	struct trial_result done;

	for (unsigned int n = 1; t.workers < most; n *= 2) {
		struct queues_row *row;
		int err;

		t.workers = MIN(n, most);
		err = series_trial(s, &t, &done);
		if (err)
			return err;
		row = array_add(&r->result->queues);
		row->size = s->size;
		row->queues = t.workers;
		set_flooded(&row->out, s, done.id);
	}
	return 0;
}
