// SPDX-License-Identifier: GPL-2.0
#include "judge/verdict.h"
#include "judge/wire.h"
#include "study/rfc2544.h"

/* A search ends when its bounds are this close, or after this many trials. */
#define RESOLUTION 0.005
#define SEARCH_TRIALS 14
/* A trial that sent less than this share of its rate did not offer it. */
#define OFFERED 0.998
/* The driver reports the last frame late, which weighs on a short trial. */
#define RELEASE_SECONDS 400e-6
/* With fewer frames, a lossy path would pass by luck. */
#define TRIAL_FRAMES_MIN 1000

struct search {
	json_object *row;
	struct trial trial;
	double good, bad; /* frames a second that passed, and that did not */
	double next; /* the rate to try, if the last trial suggests one */
	bool lossy;
};

static json_object *add_row(struct rfc2544 *r, const char *test, double size)
{
	json_object *result = r->bench.result;
	json_object *row = res_object(
		res_get(result, test) ?: res_array(result, test), NULL);

	res_set_num(row, "size", size);
	return row;
}

static double line_pps(const struct rfc2544 *r, double size)
{
	return wire_pps(r->bench.job.link_bps, size);
}

static void put_rate(const struct rfc2544 *r, json_object *row, double pps)
{
	res_set_num(row, "pps", pps);
	res_set_num(row, "line_percent",
		    100 * pps / line_pps(r, res_num(row, "size")));
}

static json_object *trial_port(struct rfc2544 *r, json_object *row,
			       const char *key)
{
	if (!res_get(row, key))
		return NULL;
	return res_at(res_at(r->bench.trials, "", res_u64(row, key)), "ports",
		      0);
}

static bool offered(json_object *port)
{
	double share = res_num(port, "tx.pps") /
		       res_num(res_at(port, "streams", 0), "asked.pps");

	return share >= OFFERED - RELEASE_SECONDS / res_num(port, "tx.seconds");
}

static bool clean(const struct rfc2544 *r, json_object *port)
{
	return res_num(port, "rx.lost_percent") <= r->max_loss;
}

/*
 * One trial, which moves a bound. What got through is the best next guess.
 * The line rate may be more than the sender can do, so there the rate that was
 * measured counts. Every other trial asks for less than that measurement.
 */
static int search_step(struct rfc2544 *r, struct search *s, double pps)
{
	size_t index = res_len(r->bench.trials, "");
	struct trial trial = s->trial;
	json_object *port;
	double sent;
	int err;

	trial.pps = pps;
	if (s->lossy && !isnan(pps))
		trial.time_ns =
			MAX(trial.time_ns, (u64)(TRIAL_FRAMES_MIN * 1e9 / pps));
	err = bench_trial(&r->bench, &trial, &port);
	if (err)
		return err;
	sent = res_num(port, "tx.pps");
	s->next = NAN;
	if (offered(port) && clean(r, port)) {
		s->good = isnan(pps) ? sent : pps;
		res_set_u64(s->row, "passed_trial", index);
		return 0;
	}
	s->lossy |= !clean(r, port);
	s->bad = isnan(pps) ? sent : pps;
	if (!s->good)
		s->next = sent * (1 - res_num(port, "rx.lost_percent") / 100) *
			  (1 - RESOLUTION / 4);
	if (!clean(r, port) || !res_get(s->row, "failed_trial"))
		res_set_u64(s->row, "failed_trial", index);
	return 0;
}

static int search_rate(struct rfc2544 *r, struct search *s)
{
	double lowest = TRIAL_FRAMES_MIN * 1e9 / (double)s->trial.time_ns;
	int err = 0;

	for (int i = 0; !err && i < SEARCH_TRIALS &&
			s->good < s->bad * (1 - RESOLUTION) && !isinf(s->bad);
	     i++) {
		double pps = i < 2 && s->next > 0 ? s->next :
						    (s->good + s->bad) / 2;

		if (!s->good && s->lossy &&
		    pps < fmin(lowest, line_pps(r, s->trial.size) / 100))
			break;
		err = search_step(r, s, pps);
	}
	return err;
}

/* A long trial finds loss that buffers hid in a short one, so it has the last word. */
static int confirm_rate(struct rfc2544 *r, struct search *s)
{
	double pps = isinf(s->bad) ? NAN : s->good;
	int err;

	if (r->final_ns == r->search_ns || !s->good)
		return 0;
	s->trial.time_ns = r->final_ns;
	s->good = 0;
	json_object_object_del(s->row, "passed_trial");
	err = search_step(r, s, pps);
	return err || s->good ? err : search_rate(r, s);
}

int rfc2544_throughput(struct rfc2544 *r, u32 size)
{
	struct search s = {
		.row = res_new(),
		.trial = { .size = size, .time_ns = r->search_ns },
		.bad = INFINITY,
	};
	json_object *row;
	int err;

	res_set_u64(s.row, "first_trial", res_len(r->bench.trials, ""));
	err = search_step(r, &s, NAN);
	err = err   ?:
		      bench_probe(&r->bench,
				  trial_port(r, s.row, "first_trial"),
				  r->search_ns);
	err = err ?: search_rate(r, &s);
	err = err ?: confirm_rate(r, &s);
	if (!err) {
		row = add_row(r, "throughput", size);
		put_rate(r, row, s.good);
		res_set_num(row, "line_pps", line_pps(r, size));
		json_object_object_foreach(s.row, key, value)
			res_set(row, key, json_object_get(value));
	}
	json_object_put(s.row);
	return err;
}

/* Percentiles do not add up, so repeats give their mean, and the extremes. */
static void latency_add(json_object *sum, json_object *latency, unsigned int n)
{
	static const char *const means[] = { "mean", "p50", "p99", "p999" };

	res_set_num(sum, "min",
		    fmin(res_num(sum, "min"), res_num(latency, "min")));
	for (size_t i = 0; i < ARRAY_SIZE(means); i++)
		res_set_num(sum, means[i],
			    round(((n ? n * res_num(sum, means[i]) : 0) +
				   res_num(latency, means[i])) /
				  (n + 1)));
	res_set_num(sum, "max",
		    fmax(res_num(sum, "max"), res_num(latency, "max")));
}

int rfc2544_latency(struct rfc2544 *r, json_object *throughput)
{
	json_object *port = trial_port(r, throughput, "passed_trial"), *row,
		    *sum = NULL;
	struct trial t = { .size = res_u64(throughput, "size"),
			   .pps = res_num(throughput, "pps"),
			   .time_ns = r->latency_ns };
	int err = 0;

	row = add_row(r, "latency", t.size);
	put_rate(r, row, t.pps);
	res_set(row, "latency_ns", NULL);
	/* Without a shared clock, or a rate that passes, there is none to give. */
	for (unsigned int i = 0;
	     i < r->latency_repeats && res_get(port, "rx.latency_ns"); i++) {
		if (r->latency_ns)
			err = bench_trial(&r->bench, &t, &port);
		if (err)
			break;
		sum = sum ?: res_object(row, "latency_ns");
		latency_add(sum, res_get(port, "rx.latency_ns"), i);
		res_set_u64(row, "repeats", i + 1);
	}
	return err;
}

/* Steps are tenths of what the sender can offer, which may be less than the line. */
int rfc2544_loss(struct rfc2544 *r, json_object *throughput)
{
	json_object *port = trial_port(r, throughput, "first_trial"), *row;
	struct trial t = { .size = res_u64(throughput, "size"),
			   .time_ns = r->final_ns };
	double most = res_num(port, "tx.pps");
	int err = 0;

	for (int tenths = 10, cleans = 0; !err && tenths && cleans < 2;
	     tenths--) {
		t.pps = tenths < 10 ? most * tenths / 10 : NAN;
		if (tenths < 10 || r->final_ns != r->search_ns)
			err = bench_trial(&r->bench, &t, &port);
		if (err)
			break;
		row = add_row(r, "loss", t.size);
		put_rate(r, row, res_num(port, "tx.pps"));
		res_set_num(row, "lost_percent",
			    res_num(port, "rx.lost_percent"));
		res_set_bool(row, "valid", offered(port));
		cleans = res_num(port, "rx.lost") == 0 ?
				 cleans + offered(port) :
				 0;
	}
	return err;
}

/* The longest burst with no loss, to 5%, up to what one trial holds. */
static int search_burst(struct rfc2544 *r, u32 size, u64 most, bool known_bad,
			u64 *good)
{
	struct trial t = { .size = size, .pps = NAN };
	u64 bad = most + !known_bad;
	json_object *port;
	int err = 0;

	for (*good = 0; !err && bad - *good > MAX(1, *good / 20);) {
		/* The answer may be anywhere over many orders of size. */
		t.count = bad > most ? most :
				       (u64)ceil(sqrt((double)bad *
						      (double)MAX(*good, 1)));
		t.count = MIN(MAX(t.count, *good + 1), bad - 1);
		err = bench_trial(&r->bench, &t, &port);
		if (!err && res_num(port, "rx.lost") == 0)
			*good = t.count;
		else
			bad = t.count;
	}
	return err;
}

int rfc2544_back_to_back(struct rfc2544 *r, json_object *throughput)
{
	json_object *first = trial_port(r, throughput, "first_trial"), *row;
	u64 most = res_u64(first, "tx.frames"), frames = most, sum = 0;
	u32 size = res_u64(throughput, "size");
	bool lost = res_num(first, "rx.lost") != 0;

	/* The throughput's first trial was such a burst, and serves as one repeat. */
	for (unsigned int i = 0; i < r->burst_repeats; i++) {
		int err = i || lost ? search_burst(r, size, most, !i, &frames) :
				      0;

		if (err)
			return err;
		sum += frames;
	}
	row = add_row(r, "back_to_back", size);
	res_set_num(row, "frames", round((double)sum / r->burst_repeats));
	res_set_u64(row, "repeats", r->burst_repeats);
	res_set_bool(row, "at_least", sum == most * r->burst_repeats);
	/* A burst with gaps in it is not back to back. */
	res_set_bool(row, "valid", offered(first));
	return 0;
}

static void put_flood(struct rfc2544 *r, json_object *row, json_object *port)
{
	put_rate(r, row, res_num(port, "tx.pps"));
	res_set_num(row, "lost_percent", res_num(port, "rx.lost_percent"));
	res_set_str(row, "limit", res_str(port, "verdict.limit"));
}

int rfc2544_both_ways(struct rfc2544 *r, json_object *throughput)
{
	struct trial t = { .size = res_u64(throughput, "size"),
			   .pps = NAN,
			   .time_ns = r->final_ns,
			   .duplex = true };
	json_object *port, *row, *trial;
	int err = bench_trial(&r->bench, &t, &port);

	if (err)
		return err;
	trial = res_at(r->bench.trials, "", res_len(r->bench.trials, "") - 1);
	row = add_row(r, "both_ways", t.size);
	res_set_num(row, "one_way_pps",
		    res_num(trial_port(r, throughput, "first_trial"),
			    "tx.pps"));
	res_set_num(row, "reverse_pps",
		    res_num(res_at(trial, "ports", 1), "tx.pps"));
	res_set_num(row, "reverse_lost_percent",
		    res_num(res_at(trial, "ports", 1), "rx.lost_percent"));
	put_flood(r, row, port);
	return 0;
}

int rfc2544_queues(struct rfc2544 *r, json_object *throughput)
{
	struct trial t = { .size = res_u64(throughput, "size"),
			   .pps = NAN,
			   .time_ns = r->search_ns };
	json_object *port, *row;

	for (unsigned int n = 1; t.queues < r->max_queues; n *= 2) {
		int err;

		t.queues = MIN(n, r->max_queues);
		err = bench_trial(&r->bench, &t, &port);
		if (err)
			return err;
		row = add_row(r, "queues", t.size);
		res_set_u64(row, "queues", t.queues);
		put_flood(r, row, port);
	}
	return 0;
}
