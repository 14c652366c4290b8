// SPDX-License-Identifier: GPL-2.0
/* One trial of a study: its frames, its workers, and what it showed. */
#include "base/wire.h"
#include "study/trial.h"

/* Longer than a frame takes by satellite. */
#define FLIGHT_NS NSEC_PER_SEC
/* The lowest rate to ask for, since the module takes 0 to mean unpaced. */
#define LEAST_PPS 0.001
/* With the receiver off, this share may still arrive while its filter closes. */
#define STRAY_SHARE 0.01

bool series_has_sizes(const struct series *s, const struct raw_port *port)
{
	return s->mixed == port->tx.mixed &&
	       (s->mixed || port->tx.size_bytes == s->size);
}

/* The first trial of the series that had this many workers, if there is one. */
static const struct run *placed_like(const struct series *s,
				     unsigned int workers)
{
	for_each(trial, s->study->log->trials)
		if (trial->direction == s->way &&
		    series_has_sizes(s, array_at(trial->ports, 0)) &&
		    MAX(array_at(trial->ports, 0)->workers.n,
			array_last(trial->ports)->workers.n) == workers)
			return trial;
	return NULL;
}

/* Keeps the workers and CPUs of earlier trials, so that only the rate differs. */
static void place(struct traffic *t, const struct series *s, enum side from,
		  unsigned int workers)
{
	const struct run *like =
		s->of_error_test && s->study->engine != WIRERATE_ENGINE_DIRECT ?
			NULL :
			placed_like(s, workers);
	struct list cpus = {}, queues = {};

	if (like) {
		for_each(w, run_port(like, way_from(from))->workers) {
			if (cpus.n == LIST_MAX ||
			    !(w->cpu < LIST_MAX && w->queue < LIST_MAX))
				break;
			cpus.item[cpus.n++] = (u16)fmax(w->cpu, 0);
			queues.item[queues.n++] = (u16)fmax(w->queue, 0);
		}
	} else if (workers) {
		const struct list *given = &s->study->cpus[from];

		for (; queues.n < workers; queues.n++) {
			queues.item[queues.n] = queues.n;
			if (given->n)
				cpus.item[cpus.n++] =
					given->item[queues.n % given->n];
		}
	} else {
		cpus = s->study->cpus[from];
	}
	if (cpus.n)
		traffic_set(t, cpus, cpus);
	if (queues.n)
		traffic_set(t, queues, queues);
}

/*
 * A switch drops a frame that is for the port that it came from, and floods it
 * nowhere. Any other adapter drops it too. A port that is looped back to itself
 * has no switch, and gets a neighbouring address.
 */
static void aim_at_nobody(struct traffic *t, const struct link *link,
			  enum side from)
{
	bool looped = same_port(&link->end[NEAR], &link->end[FAR]) &&
		      !traffic_given(t, "dst-mac");
	u64 mac = link->end[from].port.mac;

	traffic_set(t, range[VARY_SRC_MAC], mac_range(mac));
	traffic_set(t, range[VARY_DST_MAC], mac_range(mac ^ (u64)looped << 42));
	t->random &= ~(1 << VARY_SRC_MAC | 1 << VARY_DST_MAC);
}

static void make_traffic(struct traffic *t, const struct series *s,
			 const struct trial *trial, enum side from)
{
	struct rate rate = { RATE_PERCENT, LINE_PERCENT };

	contents_make(t, s, from);
	if (known(trial->pps))
		rate = (struct rate){ RATE_PPS, fmax(trial->pps, LEAST_PPS) };
	traffic_set(t, rate, rate);
	if (s->alone)
		aim_at_nobody(t, &s->study->link, from);
	if (trial->count)
		traffic_set(t, count, trial->count);
	place(t, s, from, trial->workers);
}

static struct raw_job *make_job(const struct series *s, const struct trial *t)
{
	struct raw_job *job = &s->study->job;
	static struct traffic traffic[2];

	job->n = 0;
	for (enum side from = NEAR; from <= FAR; from++) {
		if (s->way == way_from(!from))
			continue;
		make_traffic(&traffic[from], s, t, from);
		job->direction[job->n++] =
			(struct raw_direction){ &s->study->link, from, 1,
						&traffic[from] };
	}
	job->time_ns = t->time_ns ?: FOREVER;
	job->probe = t->probe;
	job->probe_bps = wire_bits(t->pps, s->size * t->pps);
	job->wait_ns = t->path_check ? FLIGHT_NS : s->study->wait_ns;
	job->learn_ns = t->path_check ? 0 : s->study->learn_ns;
	job->all_queues = s->of_error_test;
	job->reports = s->sustained;
	job->is_enough = t->is_enough;
	job->arg = t->arg;
	job->unreceived = s->alone;
	return job;
}

static void take_port(const struct series *s, struct raw_port *port)
{
	struct study_log *log = s->study->log;
	struct rx *rx = &port->rx;

	/* With no receiver there is no loss, though a promiscuous port takes the frames anyway. */
	if (s->alone) {
		rx->lost = NAN;
		rx->lost_percent = NAN;
		if (!(rx->frames > STRAY_SHARE * port->tx.frames))
			record_clear(rx);
	}
	add_known(&log->duplicate_frames, rx->duplicates);
	add_known(&log->reordered_frames, rx->reordered);
	log->only_checksums |= text_is(rx->checked_by, "checksums");
	for_each(change, rx->changes)
		line_merge(&log->changes, "%s, %s",
			   way_text(log, port->direction).s, change->text);
}

int series_run(const struct series *s, const struct trial *t, struct run *run)
{
	int err;

	if (s->rest_ns && !interrupted())
		wait_until(now_ns() + s->rest_ns, -1);
	make_job(s, t);
	run->direction = s->way;
	run->unreceived = s->alone;
	run->sustained = s->sustained;
	run->of_error_test = s->of_error_test;
	set_text(&run->varied, s->varied);
	err = s->study->run(s->study, run);
	for_each(port, run->ports)
		take_port(s, port);
	judge_raw(run, s->study->asker);
	return err;
}

int series_trial(const struct series *s, const struct trial *t)
{
	struct study *study = s->study;
	struct run_array *trials = &study->log->trials;
	DEFINE_LOCAL(run, run);
	int err = series_run(s, t, &run);

	lines_merge(&study->whole->warnings, &run.warnings);
	/* A long run that broke off still shows what it had reached. */
	run.unfinished = err;
	if (err && run.ports.n)
		record_move(array_add(s->sustained && interrupted() ?
					      trials :
					      &study->log->other_trials),
			    &run);
	/* Once frames have been sent, it is too late to refuse. */
	if (err)
		return trials->n && err == ERR_REFUSED ? ERR_FAILED : err;
	record_move(array_add(trials), &run);
	if (!interrupted())
		wait_until(now_ns() + study->rest_ns, -1);
	return 0;
}

static int device_trial(void *series, const struct trial *t,
			struct trial_result *r)
{
	const struct series *s = series;
	int err = series_trial(s, t);

	if (err)
		return err;
	*r = (struct trial_result){ .id = last_trial(s->study),
				    .offered_percent = INFINITY,
				    .arrived_pps = INFINITY };
	for_each(port, array_last(s->study->log->trials)->ports) {
		double asked = array_at(port->streams, 0)->asked.pps;

		r->offered_percent =
			lower(r->offered_percent, 100 * port->tx.pps / asked);
		r->sent_pps = higher(r->sent_pps, port->tx.pps);
		r->arrived_pps = lower(r->arrived_pps, arrived_pps(port));
		r->lost_percent =
			higher(r->lost_percent, port->rx.lost_percent);
		r->damaged |= port->rx.crc_errors > 0 || port->rx.corrupt > 0;
		r->host_dropped |= host_dropped_most(&port->rx);
		r->late |= arrived_late(port);
		r->workers = MAX(r->workers, port->workers.n);
	}
	return 0;
}

unsigned int series_max_workers(const struct series *s)
{
	const struct raw_job *job = make_job(s, &(struct trial){ .pps = NAN });
	unsigned int most = WIRERATE_MAX_STREAMS;

	for_each_raw_direction(d, job)
		most = MIN(most, raw_max_workers(job, d));
	return most;
}

struct device series_device(struct series *s)
{
	return (struct device){
		.trial = device_trial,
		.arg = s,
		.line_pps = wire_pps(s->study->link.bps, s->size),
		.max_workers = s->study->cpus[NEAR].n ? 0 :
							series_max_workers(s),
	};
}

const struct raw_port *trial_port(const struct study *study, int id,
				  size_t port)
{
	return array_at(array_at(study->log->trials, id)->ports, port);
}
