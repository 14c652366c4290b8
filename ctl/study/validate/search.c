// SPDX-License-Identifier: GPL-2.0
/* Chooses the loads of a search. Which of them are bounds is for bounds.c to say. */
#include "base/wire.h"
#include "study/validate/bounds.h"

/* A trial counts as offering its rate only if it sent this much of it. */
#define OFFERED_PERCENT 99.8
#define FULL_PERCENT 99.95
/* With fewer frames, a lossy path would pass by luck. */
#define TRIAL_FRAMES_MIN 1000
/* For the same reason a slow trial is longer, by up to this factor. */
#define SLOW_TRIAL_FACTOR 8
/* One stall of the test host can take this much from a trial. */
#define STALL_SHARE 0.05
/* More workers are kept only if they raise the rate by this factor. */
#define WORTH_WORKERS 1.05
/* A step that ends the search if it crosses the limit, and how fast steps grow. */
#define STEP (0.9 * WIDTH)
#define GALLOP 8
/* A policer's bucket that adds more to a trial makes the trials longer. */
#define BUCKET_SHARE 0.004
#define BUCKET_FACTOR_MAX 30

struct search {
	const struct device *device;
	struct samples all;
	unsigned int workers;
	double line_pps; /* as it is offered */
	double most_arrived_pps, bucket;
	bool lossy, unknown;
};

static double release_percent(u64 time_ns)
{
	return 100.0 * RELEASE_NS / (double)time_ns;
}

/* A CPU that also receives may take twice as long to get to the report. */
double late_report_percent(double seconds)
{
	return 2 * release_percent(NSEC_PER_SEC) / seconds;
}

bool trial_offered(const struct trial_result *r, u64 time_ns)
{
	return r->offered_percent >= OFFERED_PERCENT - release_percent(time_ns);
}

/* A rate passes only if it was kept to within the width of the search. */
static bool kept(const struct trial_result *r, u64 time_ns, double percent)
{
	return r->offered_percent >=
	       percent - fmin(release_percent(time_ns), 100 * WIDTH);
}

/*
 * In a short trial, a last frame that is reported late looks like a sender that is
 * slow. Such a trial is run again for longer, until the two can be told apart.
 */
static int run_long_enough(struct search *s, struct trial *trial,
			   struct trial_result *r)
{
	for (;;) {
		int err = s->device->trial(s->device->arg, trial, r);
		double missing = 100 - r->offered_percent;

		if (err || !(missing > 100 * WIDTH) ||
		    missing > late_report_percent(
				      to_seconds((double)trial->time_ns)) ||
		    r->lost_percent > s->all.aims->max_loss[0])
			return err;
		trial->time_ns *= (u64)ceil(missing / (100 * WIDTH));
	}
}

static int run(struct search *s, struct sample *sample)
{
	struct trial trial = { NAN, sample->ns, .workers = s->workers };
	double factor =
		fmin(s->most_arrived_pps / 2 / sample->pps, SLOW_TRIAL_FACTOR);
	double least_ns = fmax(factor * (double)s->all.aims->trial_ns,
			       TRIAL_FRAMES_MIN * 1e9 / sample->pps);
	bool line = sample->pps == s->line_pps;
	int err;

	if (!line)
		trial.pps = sample->pps;
	if (!line && s->lossy)
		trial.time_ns = MAX(trial.time_ns, (u64)least_ns);
	err = run_long_enough(s, &trial, &sample->result);
	sample->kept = kept(&sample->result, sample->ns,
			    line ? FULL_PERCENT : OFFERED_PERCENT);
	return err;
}

/* Whether a trial lost nothing but was a little slow or late, as after a host's stall. */
static bool is_doubtful(const struct search *s, const struct sample *sample)
{
	const struct trial_result *r = &sample->result;
	bool close = r->arrived_pps > sample->pps * (1 - STALL_SHARE);

	if (isnan(r->lost_percent))
		return true;
	if (r->lost_percent > s->all.aims->max_loss[0])
		return false;
	if (r->late)
		return close;
	return !sample->kept && (close || sample->pps != s->line_pps);
}

/* Records the trial. If it is doubtful, repeats it and records the repeat. */
static int take(struct search *s, struct sample *sample)
{
	int err = is_doubtful(s, sample) ? run(s, sample) : 0;

	if (err)
		return err;
	s->unknown = isnan(sample->result.lost_percent);
	if (s->unknown)
		return 0;
	s->lossy |= sample->result.lost_percent > s->all.aims->max_loss[0];
	s->most_arrived_pps =
		fmax(s->most_arrived_pps, sample->result.arrived_pps);
	s->all.sample[s->all.n++] = *sample;
	return 0;
}

static bool wants_workers(const struct search *s, const struct trial_result *r)
{
	return !kept(r, s->all.trial_ns, OFFERED_PERCENT) &&
	       r->workers < s->device->max_workers;
}

/* Floods, with more workers while those help. Later trials keep their number. */
static int flood(struct search *s, struct sample *best)
{
	const struct trial_result *had = &best->result;
	int err = run(s, best);

	while (!err && wants_workers(s, had)) {
		double needed = ceil(WORTH_WORKERS * had->workers * 100 /
				     had->offered_percent);
		struct sample next = *best;

		s->workers = (unsigned int)fmin(needed, s->device->max_workers);
		err = run(s, &next);
		if (err ||
		    !(kept(&next.result, next.ns, OFFERED_PERCENT) ||
		      next.result.sent_pps > had->sent_pps * WORTH_WORKERS))
			break;
		*best = next;
	}
	s->workers = had->workers;
	return err;
}

/* The share of @flood that a policer's bucket let through, found by a shorter flood. */
static int measure_bucket(struct search *s, const struct sample *flood,
			  double *share)
{
	struct sample brief = { s->line_pps, flood->ns / 4 };
	int err = run(s, &brief);

	*share = (brief.result.arrived_pps / flood->result.arrived_pps - 1) / 3;
	return err;
}

/*
 * A policer lets a bucketful through beyond its rate, which so seems higher in a
 * shorter flood. Trials then last until the bucket is lost in them. An uneven
 * host can look the same, but seldom twice, and it counts its own drops.
 */
static int weigh_bucket(struct search *s, const struct sample *first)
{
	struct sample second = { s->line_pps, first->ns };
	double pps = first->result.arrived_pps, share, again = NAN;
	int err;

	if (!s->lossy || s->all.final_ns > first->ns || first->result.damaged ||
	    first->result.host_dropped ||
	    !(pps > 0 && pps < first->result.sent_pps * (1 - 2 * WIDTH)))
		return 0;
	err = measure_bucket(s, first, &share);
	if (err || !(share > BUCKET_SHARE))
		return err;
	err = run(s, &second);
	if (!err)
		err = measure_bucket(s, &second, &again);
	if (err || !(again > BUCKET_SHARE))
		return err;
	share = fmin(share, again);
	s->bucket = fmin(share, 0.9) * pps * (double)first->ns / NSEC_PER_SEC;
	s->all.final_ns = (u64)((double)first->ns *
				fmin(2 * share / WIDTH, BUCKET_FACTOR_MAX));
	s->all.trial_ns = s->all.final_ns;
	return 0;
}

/* A limit loses less as the rate falls, and a fault does not. */
static bool loses_at_every_rate(const struct search *s,
				const struct sample *low)
{
	double top = s->most_arrived_pps ?: s->line_pps;
	double floor = TRIAL_FRAMES_MIN * 1e9 / (double)s->all.aims->trial_ns;

	if (low->pps < 2 * fmin(fmin(floor, s->line_pps / 100), top / 16))
		return true;
	for_each_sample(t, &s->all)
		if (low->pps <= top / 8 && t->pps >= 3 * low->pps &&
		    t->pps <= top &&
		    t->result.lost_percent <= 3 * low->result.lost_percent &&
		    low->result.lost_percent > 0)
			return true;
	return false;
}

/* Guesses the limit as the rate that arrived at the upper bound. */
static double guess_limit(const struct search *s, const struct bounds *b,
			  unsigned int goal)
{
	const struct sample *bad = b->upper.bad;

	if (!bad)
		return NAN;
	return (bad->result.arrived_pps -
		s->bucket * NSEC_PER_SEC / (double)bad->ns) /
	       (1 - s->all.aims->max_loss[goal] / 100) * (1 - WIDTH / 4);
}

/* With no lower bound yet: the guess, and then ever longer steps down. */
static double descend(const struct bounds *b, double guess, double high)
{
	double fall = b->uppers > 1 ? STEP * pow(GALLOP, b->uppers - 2) :
				      WIDTH / 4;

	return guess > 0 ? fmin(guess, high * (1 - fmin(fall, 0.5))) : high / 2;
}

static double between(double low, double guess, double high)
{
	if (fabs(guess / low - 1) <= WIDTH)
		return low * (1 + STEP);
	return guess > low && guess < high * (1 - WIDTH) ? guess :
							   (low + high) / 2;
}

/*
 * Single trials bring the bounds together, and only the last two are then
 * repeated until they are settled. Returns 0 once the goal needs no more.
 */
static double next_load(struct search *s, unsigned int goal)
{
	double most = s->all.aims->most_pps[goal] * (1 + WIDTH / 2), high;
	struct bounds b;

	bounds_find(&s->all, goal, &b);
	high = fmin(b.high_pps, most);
	if (b.upper.tied)
		return b.upper.pps;
	if (!b.lower.pps && !b.upper.bad)
		return s->line_pps;
	if (!b.lower.pps)
		return !high || loses_at_every_rate(s, b.upper.bad) ?
			       0 :
			       descend(&b, guess_limit(s, &b, goal), high);
	if ((b.upper.pps || b.ceiling) && b.low_pps < high * (1 - WIDTH))
		return between(b.low_pps, guess_limit(s, &b, goal), high);
	if (b.upper.pps && !b.upper.settled && !b.ceiling && high == b.high_pps)
		return b.upper.pps;
	if (b.lower.settled)
		return 0;
	/* A long trial finds loss that buffers hid, so short ones count no more. */
	s->all.trial_ns = s->all.final_ns;
	return b.lower.pps;
}

static int narrow(struct search *s)
{
	unsigned int goal = 0;
	int err = 0;

	while (!err && !s->unknown && s->all.n < SAMPLES_MAX &&
	       goal < s->all.aims->n) {
		double pps = next_load(s, goal);
		struct sample sample = { pps, s->all.trial_ns };

		if (pps)
			err = run(s, &sample) ?: take(s, &sample);
		/* Every trial counts toward every goal, and may unsettle an earlier one. */
		goal = pps ? 0 : goal + 1;
	}
	return err;
}

static void conclude(const struct search *s, unsigned int goal,
		     struct found_rate *found)
{
	const struct sample *good, *failed;
	bool cut_short = s->unknown || s->all.n == SAMPLES_MAX;
	struct bounds b;

	bounds_find(&s->all, goal, &b);
	good = b.lower.settled ? b.lower.good : NULL;
	failed = b.upper.bad ?: b.ceiling;
	*found = (struct found_rate){
		.pps = good	 ? b.low_pps :
		       cut_short ? NAN :
				   0,
		.at_line = good && good->kept && good->pps == s->line_pps,
		.passed = good ? good->result.id : NO_TRIAL,
		.failed = failed ? failed->result.id : NO_TRIAL,
		.trials = b.lower.trials,
		.lossy = b.lossy,
	};
}

static struct search search_begin(const struct device *device,
				  const struct aims *aims)
{
	return (struct search){
		.device = device,
		.all = { aims, aims->trial_ns, aims->final_ns },
		.line_pps = device->line_pps * LINE_PERCENT / 100,
	};
}

int search_throughput(const struct device *device, const struct aims *aims,
		      struct throughput *found)
{
	struct search s = search_begin(device, aims);
	struct sample first = { s.line_pps, aims->trial_ns };
	int err = flood(&s, &first);

	if (!err)
		err = take(&s, &first);
	if (!err)
		err = weigh_bucket(&s, &first);
	if (!err)
		err = narrow(&s);
	*found = (struct throughput){ .first = first.result,
				      .final_ns = s.all.final_ns,
				      .bucket = s.bucket };
	for (unsigned int goal = 0; goal < aims->n; goal++)
		conclude(&s, goal, &found->goal[goal]);
	/* Other tests build on the first trial, and a flood with a stray drop will not do. */
	for_each_sample(t, &s.all)
		if (t->result.id == found->goal->passed &&
		    t->pps == s.line_pps && t->ns == aims->trial_ns)
			found->first = t->result;
	return err;
}

int search_flood(const struct device *device, const struct aims *aims,
		 struct trial_result *result)
{
	struct search s = search_begin(device, aims);
	struct sample first = { s.line_pps, aims->trial_ns };
	int err = flood(&s, &first);

	*result = first.result;
	if (err || first.kept)
		return err;
	err = run(&s, &first);
	if (!err && first.result.offered_percent > result->offered_percent)
		*result = first.result;
	return err;
}
