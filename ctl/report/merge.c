// SPDX-License-Identifier: GPL-2.0
#include "cli/format.h"
#include "report/report.h"

/* Runs that start further apart than this share of one did not run together. */
#define SKEW_SHARE 0.1

static const struct kind {
	const char *command, *part, *rate;
} kinds[] = {
	{ "send", "tx", "wire_bps" },
	{ "recv", "rx", "wire_bps" },
	{ "tcp", "tcp", "goodput_bps" },
};

static const struct {
	const char *part, *keys[10];
} sums[] = {
	{ "tx", { "frames", "bytes", "pps", "wire_bps" } },
	{ "rx",
	  { "frames", "bytes", "pps", "wire_bps", "lost", "reordered",
	    "duplicates", "corrupt", "crc_errors" } },
	{ "tcp",
	  { "bytes", "goodput_bps", "reverse_goodput_bps",
	    "transactions_per_second", "retransmits" } },
};

/* A raw result has its parts in each port, and TCP's has one of its own. */
static json_object *part_of(json_object *saved, const char *part, size_t i)
{
	return res_get(res_at(saved, "ports", i) ?: saved, part);
}

/* One unknown term makes the sum unknown. */
static double sum_of(json_object *saved, const char *part, const char *key)
{
	double sum = 0;

	for (size_t i = 0; i < MAX(res_len(saved, "ports"), 1); i++)
		sum += res_num(part_of(saved, part, i), key);
	return sum;
}

static void put_sums(json_object *merged, json_object *results)
{
	json_object *saved, *o;

	for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
		if (!part_of(res_at(results, "", 0), sums[i].part, 0))
			continue;
		o = res_object(merged, sums[i].part);
		for (const char *const *key = sums[i].keys; *key; key++) {
			double sum = 0;

			res_for_each(saved, results, "")
				sum += sum_of(saved, sums[i].part, *key);
			res_set_num(o, *key, sum);
		}
	}
}

/* Doubles would round a time of day to 256 ns, so the starts stay integers. */
static void put_hosts(json_object *merged, json_object *results,
		      const struct kind *kind)
{
	json_object *hosts = res_array(merged, "hosts"), *saved;
	double sum = 0, squares = 0;
	u64 first = ~0ULL, last = 0;

	res_for_each(saved, results, "") {
		first = MIN(first, res_u64(saved, "start_unix_ns"));
		last = MAX(last, res_u64(saved, "start_unix_ns"));
	}
	res_for_each(saved, results, "") {
		double bps = sum_of(saved, kind->part, kind->rate);
		u64 offset = res_u64(saved, "start_unix_ns") - first;
		json_object *host = res_object(hosts, NULL);

		res_set_str(host, "name", res_str(saved, "host.name"));
		res_set_str(host, "file", res_str(saved, "file"));
		res_set_num(host, "bps", bps);
		res_set_num(host, "start_offset_ns",
			    first ? (double)offset : NAN);
		sum += bps;
		squares += bps * bps;
	}
	res_set_num(merged, "start_skew_ns",
		    first ? (double)(last - first) : NAN);
	res_set_num(merged, "fairness",
		    ratio(sum * sum, (double)res_len(results, "") * squares));
}

static void warn(json_object *o, json_object *results, const struct kind *kind)
{
	double skew = res_num(o, "merged.start_skew_ns"), shortest = NAN;
	json_object *saved;

	res_for_each(saved, results, "") {
		shortest = fmin(shortest, res_num(part_of(saved, kind->part, 0),
						  "seconds"));
		if (!res_true(saved, "ok"))
			res_warn(o, "'%s' is of a run that failed: %s",
				 text_of(saved, "file"),
				 text_of(saved, "error.message"));
	}
	if (skew > SKEW_SHARE * shortest * NSEC_PER_SEC)
		res_warn(
			o,
			"the runs started %s apart and one lasted only %s, so their rates may not add up; see --start-at",
			fmt_ns(skew).s, fmt_ns(shortest * NSEC_PER_SEC).s);
}

int report_merge(json_object *o, json_object *results)
{
	json_object *first = res_at(results, "", 0), *saved, *merged;
	const struct kind *kind = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (res_is(first, "command", kinds[i].command))
			kind = &kinds[i];
	if (!kind)
		return refuse(
			"'%s' is a result of %s; --merge adds up those of send, recv or tcp",
			text_of(first, "file"), text_of(first, "command"));
	res_for_each(saved, results, "") {
		if (!res_is(saved, "command", kind->command))
			return refuse(
				"'%s' is a result of %s, and '%s' of %s; merge each kind by itself",
				text_of(first, "file"), kind->command,
				text_of(saved, "file"),
				text_of(saved, "command"));
		if (!part_of(saved, kind->part, 0))
			return refuse(
				"'%s' holds no figures, so leave it out; its error is: %s",
				text_of(saved, "file"),
				text_of(saved, "error.message"));
	}
	merged = res_object(o, "merged");
	res_set_str(merged, "command", kind->command);
	put_sums(merged, results);
	put_hosts(merged, results, kind);
	warn(o, results, kind);
	return 0;
}
