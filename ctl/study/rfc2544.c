// SPDX-License-Identifier: GPL-2.0
#include "judge/wire.h"
#include "nl/module.h"
#include "study/rfc2544.h"

/* Of a flood's rate, so that what is timed is not the sender's own full queue. */
#define BELOW_FLOOD 0.995

static json_object *add_row(const struct series *s, const char *test)
{
	json_object *result = s->bench->result, *row;
	struct fmt key = way_key(s->way, test);

	row = res_object(res_get(result, key.s) ?: res_array(result, key.s),
			 NULL);
	res_set_num(row, "size", s->size);
	return row;
}

static double line_pps(const struct series *s)
{
	return wire_pps(s->bench->job.link_bps, s->size);
}

static void put_rate(json_object *row, const struct series *s, double pps)
{
	res_set_num(row, "pps", pps);
	res_set_num(row, "line_percent", 100 * pps / line_pps(s));
}

static void put_search(json_object *row, const struct throughput *found)
{
	res_set_bool(row, "at_line", found->at_line);
	res_set_u64(row, "first_trial", found->first.id);
	if (found->passed != NO_TRIAL)
		res_set_u64(row, "passed_trial", found->passed);
	if (found->failed != NO_TRIAL)
		res_set_u64(row, "failed_trial", found->failed);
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

	if (s->bench->cpus)
		device.max_workers = 0;
	r->goal.most_pps = most_pps;
	return search_throughput(&device, &r->goal, &r->found[s->way]);
}

int rfc2544_throughput(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	int err = search(r, s, NAN);
	json_object *row;

	if (err)
		return err;
	row = add_row(s, "throughput");
	put_rate(row, s, found->pps);
	res_set_num(row, "line_pps", line_pps(s));
	put_search(row, found);
	return series_probe(s, found->first.id, r->goal.search_ns);
}

/* Every trial has random payloads, so one may have checked them all already. */
int rfc2544_integrity(struct rfc2544 *r, struct series *s)
{
	static const char *const keys[] = { "frames", "checked", "corrupt",
					    "crc_errors" };
	const struct throughput *found = &r->found[s->way];
	struct trial_result done = { .id = found->passed != NO_TRIAL ?
						   found->passed :
						   found->first.id };
	json_object *rx = res_get(bench_port(s->bench, done.id, 0), "rx"), *row;

	if (res_num(rx, "checked") < res_num(rx, "frames") ||
	    s->bench->engine == WIRERATE_ENGINE_OFFLOAD) {
		struct trial t = trial_at(r, s,
					  found->pps > 0 ? found->pps : NAN,
					  r->goal.search_ns);
		int err;

		s->check_all = true;
		err = series_trial(s, &t, &done);
		if (err)
			return err;
		rx = res_get(bench_port(s->bench, done.id, 0), "rx");
	}
	row = add_row(s, "integrity");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		res_set_num(row, keys[i], res_num(rx, keys[i]));
	res_set_u64(row, "trial", done.id);
	return 0;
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

int rfc2544_latency(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[s->way];
	json_object *port = bench_port(s->bench, found->passed, 0), *row,
		    *sum = NULL;
	bool flooded =
		res_num(res_at(port, "streams", 0), "asked.pps") * BELOW_FLOOD >
		found->pps;
	struct trial t = trial_at(r, s,
				  found->pps * (flooded ? BELOW_FLOOD : 1),
				  r->latency_ns ?: r->goal.search_ns);
	struct trial_result done;

	row = add_row(s, "latency");
	put_rate(row, s, t.pps);
	res_set(row, "latency_ns", NULL);
	/* Without a shared clock, or a rate that passes, there is none to give. */
	for (unsigned int i = 0;
	     i < r->latency_repeats && res_get(port, "rx.latency_ns"); i++) {
		if (r->latency_ns || flooded) {
			int err = series_trial(s, &t, &done);

			if (err)
				return err;
			port = bench_port(s->bench, done.id, 0);
		}
		sum = sum ?: res_object(row, "latency_ns");
		latency_add(sum, res_get(port, "rx.latency_ns"), i);
		res_set_u64(row, "repeats", i + 1);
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
		json_object *row;
		bool valid;

		if (tenths < 10 || r->goal.final_ns != r->goal.search_ns) {
			int err = series_trial(s, &t, &done);

			if (err)
				return err;
		}
		valid = trial_offered(&done, t.time_ns);
		row = add_row(s, "loss");
		put_rate(row, s, done.sent_pps);
		res_set_num(row, "lost_percent", done.lost_percent);
		res_set_bool(row, "valid", valid);
		res_set_bool(row, "late", done.late);
		cleans = done.lost_percent == 0 && !done.late ? cleans + valid :
								0;
	}
	return 0;
}

int rfc2544_back_to_back(struct rfc2544 *r, struct series *s)
{
	const struct trial_result *first = &r->found[s->way].first;
	u64 most = res_u64(bench_port(s->bench, first->id, 0), "tx.frames");
	struct device device = series_device(s);
	double frames = (double)most, sum = 0;
	json_object *row;

	/* The throughput's first trial was such a burst, and serves as one repeat. */
	for (unsigned int i = 0; i < r->burst_repeats; i++) {
		int err = 0;

		if (i || first->lost_percent != 0)
			err = search_burst(&device, first->workers, most,
					   !i && first->lost_percent > 0,
					   &frames);
		if (err)
			return err;
		sum += frames;
	}
	row = add_row(s, "back_to_back");
	res_set_num(row, "frames", round(sum / r->burst_repeats));
	res_set_u64(row, "repeats", r->burst_repeats);
	res_set_bool(row, "at_least", sum == (double)most * r->burst_repeats);
	/* A burst with gaps in it is not back to back. */
	res_set_bool(row, "valid", trial_offered(first, r->goal.search_ns));
	return 0;
}

static void put_flood(json_object *row, const struct series *s,
		      json_object *port)
{
	put_rate(row, s, arrived_pps(port));
	res_set_num(row, "lost_percent", res_num(port, "rx.lost_percent"));
	res_set_str(row, "limit", res_str(port, "verdict.limit"));
}

int rfc2544_both_ways(struct rfc2544 *r, struct series *s)
{
	const struct throughput *found = &r->found[WAY_BOTH];
	int err = search(r, s,
			 fmin(r->found[WAY_FORWARD].pps,
			      r->found[WAY_REVERSE].pps));
	json_object *back, *row;

	if (err)
		return err;
	back = bench_port(s->bench, found->first.id, 1);
	row = add_row(s, "both_ways");
	res_set_num(row, "one_way_pps",
		    r->found[WAY_FORWARD].first.arrived_pps);
	put_flood(row, s, bench_port(s->bench, found->first.id, 0));
	res_set_num(row, "reverse_pps", arrived_pps(back));
	res_set_num(row, "reverse_lost_percent",
		    res_num(back, "rx.lost_percent"));
	res_set_num(row, "throughput_pps", found->pps);
	res_set_num(row, "throughput_percent", 100 * found->pps / line_pps(s));
	put_search(row, found);
	return 0;
}

int rfc2544_queues(struct rfc2544 *r, struct series *s)
{
	struct trial t = { .pps = NAN, .time_ns = r->goal.search_ns };
	unsigned int most = series_device(s).max_workers;
	struct trial_result done;

	for (unsigned int n = 1; t.workers < most; n *= 2) {
		json_object *row;
		int err;

		t.workers = MIN(n, most);
		err = series_trial(s, &t, &done);
		if (err)
			return err;
		row = add_row(s, "queues");
		res_set_u64(row, "queues", t.workers);
		put_flood(row, s, bench_port(s->bench, done.id, 0));
	}
	return 0;
}
