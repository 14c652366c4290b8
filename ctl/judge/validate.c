// SPDX-License-Identifier: GPL-2.0
/* What set each throughput figure of a validation, and what that adds up to. */
#include "cli/format.h"
#include "judge/verdict.h"

/* Twice the width of a search. */
#define SAME_RATE 0.99

static json_object *trial_of(json_object *result, json_object *row,
			     const char *key)
{
	return res_get(row, key) ? res_at(result, "trials", res_u64(row, key)) :
				   NULL;
}

json_object *throughput_rows(json_object *result, enum way_id way)
{
	return res_get(result, way == WAY_BOTH ? "both_ways" :
						 way_key(way, "throughput").s);
}

double throughput_percent(json_object *row)
{
	bool both = json_object_object_get_ex(row, "throughput_percent", NULL);

	return res_num(row, both ? "throughput_percent" : "line_percent");
}

/* validate spreads the flows and counts in XDP unasked, and has no such options. */
static void drop_advice_for_send(json_object *v)
{
	json_object *advice = res_get(v, "advice");

	for (size_t i = res_len(advice, ""); i--;) {
		const char *text = text_of(res_at(advice, "", i), "");

		if (strstr(text, "--xdp-recv") || strstr(text, "--src "))
			json_object_array_del_idx(advice, i, 1);
	}
}

/* The advice for one run is to search for a rate, which has now been done. */
static void advise(json_object *v, json_object *row, json_object *trial)
{
	enum limit limit = verdict_limit(v);

	drop_advice_for_send(v);
	if (limit == LIMIT_LOSS && !res_u64(row, "crc_errors")) {
		res_array(v, "advice");
		if (throughput_percent(row) > 0)
			verdict_advice(
				v,
				"if a hop is slower than the port, name its speed with --link; if not, try another cable or port");
		else
			verdict_advice(
				v,
				"every rate lost frames, which is a fault: try another cable or port, or allow some with --max-loss");
	} else if (limit == LIMIT_UNDETERMINED && trial &&
		   !res_len(v, "suspects") && !held_by_hardware(trial)) {
		res_array(v, "advice");
		verdict_advice(
			v,
			"try longer trials with --time, or a receiver on another host");
	}
}

/* Sums what was damaged in the row's trials, and returns the worst corruption. */
static json_object *find_damage(json_object *result, json_object *row,
				enum way_id way)
{
	json_object *trial, *port, *worst = NULL;
	double corrupt = NAN, crc_errors = NAN;

	res_for_each(trial, result, "trials") {
		res_for_each(port, trial, "ports") {
			json_object *rx = res_get(port, "rx");

			if (!res_is(trial, "direction", way_name(way)) ||
			    res_num(port, "tx.size_bytes") !=
				    res_num(row, "size"))
				continue;
			if (res_get(rx, "corrupt"))
				corrupt = fmax(corrupt, 0) +
					  res_num(rx, "corrupt");
			if (res_get(rx, "crc_errors"))
				crc_errors = fmax(crc_errors, 0) +
					     res_num(rx, "crc_errors");
			if (res_u64(rx, "corrupt") >
			    res_u64(worst, "rx.corrupt"))
				worst = port;
		}
	}
	res_set_num(row, "corrupt", corrupt);
	res_set_num(row, "crc_errors", crc_errors);
	return worst;
}

static bool was_refused(json_object *trial)
{
	json_object *port;

	res_for_each(port, trial, "ports")
		if (res_num(port, "rx.lost") != 0 ||
		    verdict_limit(res_get(port, "verdict")) == LIMIT_SLOWER_HOP)
			return true;
	return false;
}

/* The figure is set by whatever failed the slowest trial that did not pass. */
static json_object *deciding_trial(json_object *result, json_object *row)
{
	json_object *first = trial_of(result, row, "first_trial");
	json_object *trial = trial_of(result, row, "failed_trial");

	if (!trial)
		return trial_of(result, row, "passed_trial") ?: first;
	/* Just above a sender's limit, a trial shows less of it than at full rate. */
	if (!was_refused(trial))
		return first;
	/* When every rate fails alike, the fastest has the most frames to show it. */
	if (!res_get(row, "passed_trial") &&
	    res_is(first, "verdict.limit", text_of(trial, "verdict.limit")))
		return first;
	return trial;
}

static enum limit limit_of(json_object *row)
{
	return verdict_limit(res_get(row, "verdict"));
}

static bool is_worse(json_object *row, json_object *than)
{
	int more = limit_weight(limit_of(row)) - limit_weight(limit_of(than));

	return !than || more > 0 ||
	       (!more && limit_of(row) != LIMIT_LINK &&
		throughput_percent(row) < throughput_percent(than));
}

/* Loss that --max-loss allows is no limit. */
static json_object *allow_loss(json_object *row, json_object *trial)
{
	json_object *v = verdict_set(row, LIMIT_LINK), *port;

	res_for_each(port, trial, "ports")
		verdict_evidence(
			v,
			"%s sent at the line rate, and %s lost %s, which --max-loss allows",
			text_of(port, "dev"), text_of(port, "rx.dev"),
			PERCENT(port, "rx.lost_percent"));
	return v;
}

static void judge_row(json_object *result, enum way_id way, size_t i)
{
	json_object *row = res_at(throughput_rows(result, way), "", i), *v;
	json_object *out = res_at(throughput_rows(result, WAY_FORWARD), "", i);
	json_object *back = res_at(throughput_rows(result, WAY_REVERSE), "", i);
	json_object *alone = is_worse(back, out) ? back : out;
	json_object *trial = deciding_trial(result, row);
	json_object *corrupted = find_damage(result, row, way);

	if (corrupted)
		v = judge_corruption(row, corrupted);
	else if (res_true(row, "at_line") && was_refused(trial))
		v = allow_loss(row, trial);
	else if (way == WAY_BOTH && limit_of(alone) != LIMIT_LINK &&
		 throughput_percent(row) >=
			 SAME_RATE * throughput_percent(alone))
		v = verdict_copy(row, res_get(alone, "verdict"));
	else if (way == WAY_BOTH)
		v = judge_both_ways(row, trial, res_get(alone, "verdict"));
	else if (held_by_hardware(trial))
		v = judge_hardware(row, res_get(result, "trials"),
				   res_at(trial, "ports", 0));
	else
		v = verdict_copy(row, res_get(trial, "verdict"));
	verdict_direction(v, way);
	advise(v, row, trial);
	if (limit_is_host(verdict_limit(v)))
		verdict_evidence(
			v,
			"this is a limit of the test host; the adapter may do more");
}

static void sum_up(json_object *v, json_object *result, enum way_id way)
{
	json_object *rows = throughput_rows(result, way), *row, *least = NULL;

	res_for_each(row, rows, "")
		if (!least ||
		    !(throughput_percent(row) >= throughput_percent(least)))
			least = row;
	if (!least)
		return;
	verdict_evidence(v, "%s: %s of the line%s%s%s", way_text(result, way).s,
			 fmt_percent(throughput_percent(least)).s,
			 res_len(rows, "") > 1 ? " at the worst size" : "",
			 limit_of(least) == LIMIT_LINK ? "" : "; the limit is ",
			 limit_of(least) == LIMIT_LINK ?
				 "" :
				 limit_name(limit_of(least)));
}

/*
 * Both ways at once is the headline if it shows what neither way alone did.
 * That the test host cannot do twice the work is only evidence.
 */
void judge_validate(json_object *result)
{
	json_object *row, *worst = NULL, *v;

	for (enum way_id way = 0; way < WAYS; way++) {
		int alone = limit_weight(limit_of(worst));

		res_for_each(row, throughput_rows(result, way), "") {
			judge_row(result, way, row_i);
			if (way == WAY_BOTH &&
			    (limit_weight(limit_of(row)) <= alone ||
			     limit_is_host(limit_of(row))))
				continue;
			if (is_worse(row, worst))
				worst = row;
		}
	}
	if (!worst)
		return;
	v = verdict_copy(result, res_get(worst, "verdict"));
	if (limit_of(worst) != LIMIT_LINK)
		verdict_evidence(v, "the above is for frames of %.0f bytes",
				 res_num(worst, "size"));
	for (enum way_id way = 0; way < WAYS; way++)
		sum_up(v, result, way);
}
