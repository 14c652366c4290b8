// SPDX-License-Identifier: GPL-2.0
#include "study/search.h"

/* A search ends when its bounds are this close, or after this many trials. */
#define RESOLUTION 0.005
#define SEARCH_TRIALS 20
/* A trial that sent less of its rate did not offer it; nor was it the line. */
#define OFFERED_PERCENT 99.8
#define FULL_PERCENT 99.95
/* The driver reports the last frame late, which weighs on a short trial. */
#define RELEASE_NS (400 * NSEC_PER_USEC)
/* With fewer frames, a lossy path would pass by luck. */
#define TRIAL_FRAMES_MIN 1000
/* One stall of the test host can take this much from a trial. */
#define STALL_SHARE 0.05
/* More workers that gain less than this were not what the sender lacked. */
#define WORTH_WORKERS 1.05

struct search {
	const struct device *device;
	const struct goal *goal;
	struct throughput *found;
	struct trial trial;
	double good, bad; /* frames a second that passed, and that did not */
	double next; /* the rate to try, if the last trial suggests one */
	unsigned int guesses;
	bool lossy, refused; /* some trial lost frames; or was late, or that */
	bool unknown; /* the loss of the trial that set @bad */
};

static bool kept(const struct trial_result *r, u64 time_ns, double percent)
{
	return r->offered_percent >=
	       percent - 100.0 * RELEASE_NS / (double)time_ns;
}

bool trial_offered(const struct trial_result *r, u64 time_ns)
{
	return kept(r, time_ns, OFFERED_PERCENT);
}

static double asked_pps(const struct search *s, double pps)
{
	return isnan(pps) ? s->device->line_pps * LINE_PERCENT / 100 : pps;
}

static bool is_clean(const struct search *s, const struct trial_result *r)
{
	return r->lost_percent <= s->goal->max_loss;
}

static bool is_full(const struct search *s, const struct trial_result *r,
		    double pps)
{
	return kept(r, s->trial.time_ns,
		    isnan(pps) ? FULL_PERCENT : OFFERED_PERCENT);
}

static int run(struct search *s, double pps, struct trial_result *r)
{
	struct trial trial = s->trial;

	trial.pps = pps;
	if (s->lossy && !isnan(pps))
		trial.time_ns =
			MAX(trial.time_ns, (u64)(TRIAL_FRAMES_MIN * 1e9 / pps));
	return s->device->trial(s->device->arg, &trial, r);
}

/* Loss is never forgiven, but a rate or a delay may be the test host's stall. */
static bool is_doubtful(const struct search *s, const struct trial_result *r,
			double pps)
{
	bool close = r->arrived_pps > asked_pps(s, pps) * (1 - STALL_SHARE);

	if (isnan(r->lost_percent))
		return true;
	if (!is_clean(s, r))
		return false;
	if (r->late)
		return close;
	return !is_full(s, r, pps) && (close || !isnan(pps));
}

/* A sender that fell short has still shown that what it did send gets through. */
static void take_pass(struct search *s, const struct trial_result *r,
		      double pps)
{
	bool full = is_full(s, r, pps);
	double rate = asked_pps(s, pps);

	if (!full)
		rate = fmin(rate, r->arrived_pps / (1 - r->lost_percent / 100));
	if (rate > s->good) {
		s->good = rate;
		s->found->passed = r->id;
		s->found->at_line = full && isnan(pps);
	}
	if (full && !isnan(pps)) {
		/* If a guess was right, one trial just above it ends the search. */
		if (s->next == pps && s->guesses)
			s->next = pps * (1 + 0.9 * RESOLUTION);
		s->guesses = 0;
		return;
	}
	s->bad = fmin(r->sent_pps, asked_pps(s, pps));
	s->next = NAN;
	if (!full && !s->refused)
		s->found->failed = r->id;
}

/* What got through is the best next guess. */
static void take_failure(struct search *s, const struct trial_result *r,
			 double pps)
{
	s->unknown = isnan(r->lost_percent);
	s->lossy |= r->lost_percent > s->goal->max_loss;
	s->refused = true;
	s->bad = fmin(r->sent_pps, asked_pps(s, pps));
	s->found->failed = r->id;
	s->next = NAN;
	if (!s->good && s->guesses < 2) {
		s->next = r->arrived_pps * (1 - RESOLUTION / 4);
		s->guesses++;
	}
}

/* Moves a bound by the trial @r, or if that is in doubt by a second like it. */
static int take(struct search *s, struct trial_result *r, double pps)
{
	int err = is_doubtful(s, r, pps) ? run(s, pps, r) : 0;

	if (err)
		return err;
	if (is_clean(s, r) && !r->late)
		take_pass(s, r, pps);
	else
		take_failure(s, r, pps);
	return 0;
}

static int step(struct search *s, double pps)
{
	struct trial_result r;
	int err = run(s, pps, &r);

	return err ? err : take(s, &r, pps);
}

static bool wants_workers(const struct search *s, const struct trial_result *r)
{
	return r->sender_busy && !trial_offered(r, s->trial.time_ns) &&
	       r->workers < s->device->max_workers;
}

/* Floods, with more workers while those help. Later trials keep their number. */
static int flood(struct search *s, struct trial_result *best)
{
	int err = run(s, NAN, best);

	while (!err && wants_workers(s, best)) {
		double needed = ceil(WORTH_WORKERS * best->workers * 100 /
				     best->offered_percent);
		struct trial_result r;

		s->trial.workers =
			(unsigned int)fmin(needed, s->device->max_workers);
		err = run(s, NAN, &r);
		if (err || !(trial_offered(&r, s->trial.time_ns) ||
			     r.sent_pps > best->sent_pps * WORTH_WORKERS))
			break;
		*best = r;
	}
	s->trial.workers = best->workers;
	return err;
}

static int narrow(struct search *s)
{
	double lowest = fmin(TRIAL_FRAMES_MIN * 1e9 / (double)s->trial.time_ns,
			     s->device->line_pps / 100);
	int err = 0;

	s->bad = fmin(s->bad, s->goal->most_pps * (1 + RESOLUTION / 2));
	for (int i = 0; !err && i < SEARCH_TRIALS && !s->unknown &&
			s->good < s->bad * (1 - RESOLUTION);
	     i++) {
		double pps = (s->good + s->bad) / 2;

		if (s->next > s->good && s->next < s->bad)
			pps = s->next;
		else if (!s->good && pps < lowest)
			break;
		err = step(s, pps);
	}
	return err;
}

/* A long trial finds loss that buffers hid in a short one, so it has the last word. */
static int confirm(struct search *s)
{
	double pps = s->found->passed == s->found->first.id ? NAN : s->good;
	int err;

	if (s->goal->final_ns == s->goal->search_ns || !s->good)
		return 0;
	s->trial.time_ns = s->goal->final_ns;
	s->good = 0;
	s->guesses = 0;
	s->unknown = false;
	s->found->passed = NO_TRIAL;
	s->found->at_line = false;
	err = step(s, pps);
	return err || s->good ? err : narrow(s);
}

int search_throughput(const struct device *device, const struct goal *goal,
		      struct throughput *found)
{
	struct search s = {
		.device = device,
		.goal = goal,
		.found = found,
		.trial.time_ns = goal->search_ns,
		.next = NAN,
	};
	int err;

	*found = (struct throughput){ .passed = NO_TRIAL, .failed = NO_TRIAL };
	err = flood(&s, &found->first);
	if (!err)
		err = take(&s, &found->first, NAN);
	if (!err)
		err = narrow(&s);
	if (!err)
		err = confirm(&s);
	found->pps = !s.good && s.unknown ? NAN : s.good;
	return err;
}

int search_burst(const struct device *device, unsigned int workers, u64 most,
		 bool most_loses, double *frames)
{
	struct trial t = { .pps = NAN, .workers = workers };
	u64 good = 0, bad = most + !most_loses;
	struct trial_result r;

	*frames = NAN;
	while (bad - good > MAX(1, good / 20)) {
		/* The answer may be anywhere over many orders of size. */
		u64 middle =
			(u64)ceil(sqrt((double)bad * (double)MAX(good, 1)));
		int err;

		t.count = bad > most ? most :
				       MIN(MAX(middle, good + 1), bad - 1);
		err = device->trial(device->arg, &t, &r);
		if (err || isnan(r.lost_percent))
			return err;
		if (r.lost_percent == 0)
			good = t.count;
		else
			bad = t.count;
	}
	*frames = (double)good;
	return 0;
}
