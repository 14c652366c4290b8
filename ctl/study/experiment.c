// SPDX-License-Identifier: GPL-2.0
/* The trials that tell apart causes whose counters look alike. */
#include "base/wire.h"
#include "judge/judge.h"
#include "study/trial.h"

/* A rate is known well enough in this time. */
#define RATE_NS NSEC_PER_SEC
/* A share of the rate that got through, low enough to pass any slower hop. */
#define LOWER_RATE 0.8
/* A trial is long enough for a fault to lose this many, so that no loss is not luck. */
#define TELLING_LOSSES 20
/* So many frames of one size do not all vanish by chance. */
#define SIZE_FRAMES 32
#define SIZE_PPS 2000

struct experiment_set {
	struct series series;
	const struct run *flood;
	const struct raw_port *port; /* the one that delivered least */
	u64 time_ns;
};

static bool suspects(const struct experiment_set *q, enum limit limit)
{
	const struct study *study = q->series.study;
	DEFINE_LOCAL(verdict, verdict);

	judge_trial(&verdict, q->flood, study->log, study->asker);
	return verdict_suspects(&verdict, limit);
}

static bool hardware_is_open(const struct experiment_set *q)
{
	return suspects(q, LIMIT_BUS) || suspects(q, LIMIT_ADAPTER) ||
	       suspects(q, LIMIT_PAUSE);
}

static int vary(const struct experiment_set *q, const char *what, enum way way,
		double size, const struct trial *trial)
{
	struct series series = { q->series.study,
				 way,
				 size,
				 q->series.mixed && size == q->series.size,
				 .alone = q->series.alone,
				 .varied = what };
	struct trial_result result;

	return series_trial(&series, trial, &result);
}

static int flood_again(const struct experiment_set *q, const char *what,
		       enum way way, double size)
{
	const struct trial trial = { .pps = NAN,
				     .time_ns = MIN(q->time_ns, RATE_NS) };
	struct series series = q->series;

	if (isnan(size))
		return 0;
	if (size != series.size) {
		series.mixed = false;
		series.size = floor(fmin(fmax(size, series.study->shortest),
					 series.study->longest));
	}
	for_each(done, q->series.study->log->trials)
		if (done->direction == way &&
		    done->unreceived == series.alone &&
		    series_has_sizes(&series, array_at(done->ports, 0)))
			return 0;
	return vary(q, what, way, series.size, &trial);
}

static int tell_hardware_apart(const struct experiment_set *q)
{
	const struct verdict *alone = &q->port->verdict;
	enum way way = q->series.way;
	int err;

	if (way == WAY_BOTH || !verdict_suspects(alone, LIMIT_BUS))
		return 0;
	err = flood_again(q, "size", way, experiment_size(q->port, false));
	/* A bus can look like pause at another size, but not with both ways. */
	if (!err && !q->series.study->one_way &&
	    (hardware_is_open(q) || verdict_suspects(alone, LIMIT_PAUSE)))
		err = flood_again(q, "direction", WAY_BOTH, q->series.size);
	if (!err && hardware_is_open(q))
		err = flood_again(q, "size", way,
				  experiment_size(q->port, true));
	return err;
}

static int lower_the_rate(const struct experiment_set *q)
{
	double share = silent_losses(&q->port->rx) / q->port->tx.frames;
	struct trial trial = { .pps = LOWER_RATE * arrived_pps(q->port),
			       .workers = q->port->workers.n };
	double ns = NSEC_PER_SEC * TELLING_LOSSES / share / trial.pps;

	if (!(share > 0))
		return 0;
	trial.time_ns = (u64)fmin(fmax(ns, RATE_NS), (double)q->time_ns);
	return vary(q, "rate", q->series.way, q->series.size, &trial);
}

static int try_size(const struct experiment_set *q, double size, bool *arrived)
{
	const struct trial trial = { .pps = SIZE_PPS,
				     .count = SIZE_FRAMES,
				     .workers = 1 };
	struct series series = { q->series.study, q->series.way, size,
				 .varied = "size" };
	struct trial_result result;
	int err = series_trial(&series, &trial, &result);

	*arrived = largest_arrival(series.study->log, series.way) >= size;
	return err;
}

/* Halves the range below @fails, after a look at the sizes that standard MTUs give. */
static int find_largest(const struct experiment_set *q, double fails)
{
	const struct study *study = q->series.study;
	double least = study->shortest;
	int err = 0;

	while (!err) {
		double fits = fmax(largest_arrival(study->log, q->series.way),
				   least - 1);
		double size = floor((fits + fails) / 2);
		bool arrived;

		if (fails - fits <= 1)
			break;
		if (fits < least)
			size = least;
		else if (fits <= 1518 && fails > 1519)
			size = fits < 1518 ? 1518 : 1519;
		err = try_size(q, size, &arrived);
		if (!arrived)
			fails = size;
	}
	return err;
}

/* Tries the longest size alone: a small MTU loses a mix at every rate, like a fault. */
static int try_longest(const struct experiment_set *q)
{
	double size = sizes_most(&q->series.study->sizes);
	bool arrived = true;
	int err = 0;

	if (q->series.mixed && q->series.way != WAY_BOTH &&
	    silent_losses(&q->port->rx) > 0)
		err = try_size(q, size, &arrived);
	return err || arrived ? err : find_largest(q, size);
}

int series_experiment(const struct series *s, int id, u64 time_ns)
{
	struct experiment_set q = { *s, array_at(s->study->log->trials, id),
				    .time_ns = time_ns };
	int err;

	q.port = array_at(q.flood->ports, 0);
	if (s->alone)
		return tell_hardware_apart(&q);
	for_each(port, q.flood->ports)
		if (arrived_pps(port) < arrived_pps(q.port))
			q.port = port;
	if (!(q.port->rx.frames > 0))
		return s->way != WAY_BOTH && silent_losses(&q.port->rx) ==
						     q.port->tx.frames ?
			       find_largest(&q, s->size) :
			       0;
	err = try_longest(&q);
	if (!err)
		err = lower_the_rate(&q);
	return err ? err : tell_hardware_apart(&q);
}
