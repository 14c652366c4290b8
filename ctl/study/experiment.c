// SPDX-License-Identifier: GPL-2.0
/* The trials that tell apart causes whose counters look alike. */
#include "base/wire.h"
#include "study/trial.h"

/* A second shows a rate well enough, however long the flood was. */
#define RATE_NS(q) MIN((q)->time_ns, NSEC_PER_SEC)
/* A share of the rate that got through, low enough to pass any slower hop. */
#define LOWER_RATE 0.8
/* A trial is long enough for a fault to hit it this often, so that no loss is not luck. */
#define TELLING_EVENTS 10
/* To be so, it may last this many times as long as the flood, and this long. */
#define LONGER 4
#define LONGEST_NS (3 * NSEC_PER_SEC)
#define RATE_TRIALS 5
#define SLOWED 0.95
/* A CPU's load is counted in ticks, and needs this long to show. */
#define LOAD_NS (250 * NSEC_PER_MSEC)
/* So many frames of one size do not all vanish by chance. */
#define SIZE_FRAMES 32
#define SIZE_PPS 2000

struct experiment_set {
	struct series series;
	const struct run *flood;
	const struct raw_port *port; /* the one that delivered least */
	u64 time_ns;
	struct verdict verdict;
};

/* Judges the flood in the light of the trials so far. That lasts until the next call. */
static const struct verdict *verdict_now(struct experiment_set *q)
{
	const struct study *study = q->series.study;

	judge_trial(&q->verdict, q->flood, study->log, study->asker);
	return &q->verdict;
}

/* Whether a rule that @experiment would tell apart still only suspects. */
static bool is_open(struct experiment_set *q, enum experiment experiment)
{
	return verdict_now(q)->experiments & experiment;
}

/* Repeats the flood with its own workers, and with one thing changed. */
static int vary(const struct experiment_set *q, const char *what, double pps,
		u64 time_ns)
{
	const struct trial trial = { pps, time_ns,
				     .workers = q->port->workers.n };
	struct series series = q->series;

	series.varied = what;
	series.one_flow = !strcmp(what, "flows");
	if (!strcmp(what, "nothing"))
		series.way = q->port->direction;
	return series_trial(&series, &trial);
}

static int flood_again(const struct experiment_set *q, const char *what,
		       enum way way, double size)
{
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
	series.way = way;
	series.varied = what;
	return series_trial(&series, &(struct trial){ NAN, RATE_NS(q) });
}

static int tell_hardware_apart(struct experiment_set *q)
{
	const struct verdict *alone = &q->port->verdict;
	enum way way = q->series.way;
	int err;

	if (!(alone->experiments & TRY_SIZE))
		return 0;
	err = flood_again(q, "size", way, experiment_size(q->port, false));
	/* A bus can look like pause at another size, but not with both ways. */
	if (!err && !q->series.study->one_way &&
	    (is_open(q, TRY_SIZE) || verdict_suspects(alone, LIMIT_PAUSE)))
		err = flood_again(q, "direction", WAY_BOTH, q->series.size);
	if (!err && is_open(q, TRY_SIZE))
		err = flood_again(q, "size", way,
				  experiment_size(q->port, true));
	return err;
}

static int show_the_loads(struct experiment_set *q)
{
	if (q->time_ns >= LOAD_NS ||
	    !verdict_suspects(verdict_now(q), LIMIT_RECEIVER_CPU))
		return 0;
	return vary(q, "time", NAN, LOAD_NS);
}

/* A port that slowed when both ways ran may have done so with time instead. */
static int repeat_one_way(struct experiment_set *q)
{
	const struct signs *g = &verdict_now(q)->signs;

	if (!(g->joined_percent < SLOWED * g->alone_percent))
		return 0;
	return vary(q, "nothing", NAN, RATE_NS(q));
}

/* Runs at @pps, for long enough to meet what @lossy met, if that is a fault. */
static int try_rate(const struct experiment_set *q, const char *what,
		    const struct raw_port *lossy, double pps)
{
	double ns = NSEC_PER_SEC * TELLING_EVENTS * lossy->tx.frames /
		    loss_events(lossy) / pps;
	u64 most = MAX(q->time_ns, MIN(LONGER * RATE_NS(q), LONGEST_NS));

	return vary(q, what, pps,
		    (u64)fmin(fmax(ns, (double)RATE_NS(q)), (double)most));
}

/*
 * A hop loses nothing below what got through, and delivers the same at any rate above it. So
 * the rate falls while frames are lost, and after a clean trial goes halfway back up.
 */
static int vary_the_rate(struct experiment_set *q)
{
	const struct raw_port *lossy = q->port;
	bool clean = false;
	int err = 0;

	for (int i = 0; !err && i < RATE_TRIALS && is_open(q, TRY_RATE); i++) {
		double arrived = arrived_pps(lossy);
		const struct raw_port *last;

		err = try_rate(q, "rate", lossy,
			       clean ? (arrived + lossy->tx.pps) / 2 :
				       LOWER_RATE * arrived);
		last = run_port(array_last(q->series.study->log->trials),
				q->port->direction);
		clean = !clean && !silent_losses(&last->rx);
		if (silent_losses(&last->rx) && last->rx.frames > 0)
			lossy = last;
	}
	return err;
}

/* A receiver that pauses the sender for being behind stops that at a lower rate. */
static int try_below_the_pauses(struct experiment_set *q)
{
	const struct signs *g = &verdict_now(q)->signs;

	if (!g->paused.yes || !g->receiver_behind.yes || g->receiver_full.yes)
		return 0;
	return vary(q, "rate", LOWER_RATE * arrived_pps(q->port), RATE_NS(q));
}

/* A cable spoils any flow. A filter, or a dead member of a bond, drops some flows whole. */
static int try_one_flow(struct experiment_set *q)
{
	const struct signs *g = &verdict_now(q)->signs;

	if (!g->follows_rate.no || g->in_bursts.yes)
		return 0;
	return try_rate(q, "flows", q->port, LOWER_RATE * arrived_pps(q->port));
}

static int try_size(const struct experiment_set *q, double size, bool *arrived)
{
	const struct trial trial = { SIZE_PPS, .count = SIZE_FRAMES,
				     .workers = 1 };
	struct series series = { q->series.study, q->series.way, size,
				 .varied = "size" };
	int err = series_trial(&series, &trial);

	*arrived = path_sizes(series.study->log, series.way).fits >= size;
	return err;
}

/* Halves the range below @fails, after a look at the sizes that standard MTUs give. */
static int find_largest(const struct experiment_set *q, double fails)
{
	const struct study *study = q->series.study;
	double least = study->shortest;
	int err = 0;

	while (!err) {
		double fits = fmax(path_sizes(study->log, q->series.way).fits,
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
static int try_longest(struct experiment_set *q)
{
	double size = sizes_most(&q->series.study->sizes);
	bool arrived = true;
	int err = 0;

	if (q->series.mixed && silent_losses(&q->port->rx) > 0)
		err = try_size(q, size, &arrived);
	return err || arrived ? err : find_largest(q, size);
}

static int experiment(struct experiment_set *q)
{
	static int (*const steps[])(struct experiment_set *) = {
		try_longest,	      vary_the_rate,	   try_one_flow,
		try_below_the_pauses, tell_hardware_apart, show_the_loads,
	};
	bool both_ways = q->series.way == WAY_BOTH;
	int err = 0;

	if (q->series.alone)
		return both_ways ? 0 : tell_hardware_apart(q);
	for_each(port, q->flood->ports)
		if (arrived_pps(port) < arrived_pps(q->port))
			q->port = port;
	if (!(q->port->rx.frames > 0)) {
		if (both_ways ||
		    silent_losses(&q->port->rx) != q->port->tx.frames)
			return 0;
		return find_largest(q, q->series.size);
	}
	if (both_ways)
		return vary_the_rate(q) ?: repeat_one_way(q);
	for (size_t i = 0; !err && i < ARRAY_SIZE(steps); i++)
		err = steps[i](q);
	return err;
}

int series_experiment(const struct series *s, int id, u64 time_ns)
{
	const struct run *flood = array_at(s->study->log->trials, id);
	struct experiment_set q = { *s, flood, array_at(flood->ports, 0),
				    time_ns, UNKNOWN(verdict) };
	int err = experiment(&q);

	record_clear(&q.verdict);
	return err;
}
