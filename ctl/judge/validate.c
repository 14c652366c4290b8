// SPDX-License-Identifier: GPL-2.0
/* What set each throughput figure of a validation, and what that adds up to. */
#include "cli/format.h"
#include "judge/verdict.h"

static json_object *port_of(json_object *result, json_object *row,
			    const char *key)
{
	if (!res_get(row, key))
		return NULL;
	return res_at(res_at(result, "trials", res_u64(row, key)), "ports", 0);
}

/* validate spreads the flows and counts in XDP unasked, and has no such options. */
static void drop_advice_for_send(json_object *v)
{
	json_object *advice = res_get(v, "advice");

	for (size_t i = res_len(advice, ""); i--;) {
		const char *text = text_of(res_at(advice, "", i), "");

		if (strstr(text, "--xdp-recv") || strstr(text, "--src-port"))
			json_object_array_del_idx(advice, i, 1);
	}
}

/* The advice for one run is to search for a rate, which has now been done. */
static void advise(json_object *v, json_object *row, json_object *port)
{
	enum limit limit = verdict_limit(v);

	drop_advice_for_send(v);
	if (limit == LIMIT_LOSS) {
		res_array(v, "advice");
		if (res_num(row, "pps") > 0)
			verdict_advice(
				v,
				"if a hop is slower than the port, name its speed with --link");
		else
			verdict_advice(
				v,
				"every rate lost frames, which is a fault: try another cable or port, or allow some with --max-loss");
	} else if (limit == LIMIT_UNDETERMINED && port &&
		   !held_by_hardware(port)) {
		res_array(v, "advice");
		verdict_advice(
			v,
			"try longer trials with --time, or a receiver on another host");
	}
}

/*
 * A ring is emptied once an interrupt, so rare interrupts are also a ceiling in
 * frames a second, and that one is the host's.
 */
static json_object *check_ring(json_object *result, json_object *row,
			       json_object *port)
{
	json_object *near = res_at(result, "inspection.ports", 0), *v;
	double usecs = fmax(res_num(near, "moderation.rx_usecs"),
			    res_num(near, "moderation.tx_usecs"));
	double ring =
		res_num(near, "rings.tx") * (double)res_len(port, "workers");

	if (!(res_num(port, "tx.pps") * usecs / 1e6 > ring / 2))
		return res_get(row, "verdict");
	v = verdict_set(row, LIMIT_UNDETERMINED);
	verdict_evidence(
		v,
		"%s stops at %s, about what its ring of %g holds between interrupts %g us apart",
		text_of(port, "dev"), PPS(port, "tx.pps"),
		res_num(near, "rings.tx"), usecs);
	verdict_advice(v, "ethtool -G %s tx %g", word_of(port, "dev").s,
		       res_num(near, "rings.tx_max"));
	return v;
}

/* The figure is set by whatever failed the slowest trial that did not pass. */
static void judge_size(json_object *result, json_object *row)
{
	json_object *port = port_of(result, row, "failed_trial") ?:
				    port_of(result, row, "passed_trial");
	json_object *first = port_of(result, row, "first_trial"), *v;

	/* Just above a sender's limit, a trial shows less of it than at full rate. */
	if (!(res_num(port, "rx.lost") > 0) && !(res_num(first, "rx.lost") > 0))
		port = first;
	/* When every rate fails, the fastest has the most frames to show it. */
	if (!res_get(row, "passed_trial") && res_num(first, "rx.lost") > 0)
		port = first;
	if (held_by_hardware(port))
		v = judge_hardware(row, res_get(result, "trials"),
				   res_num(row, "size"));
	else
		v = verdict_copy(row, res_get(port, "verdict"));
	advise(v, row, port);
	if (verdict_limit(v) == LIMIT_ADAPTER)
		v = check_ring(result, row, port);
	if (verdict_limit(v) == LIMIT_SENDER_CPU ||
	    verdict_limit(v) == LIMIT_RECEIVER_CPU)
		verdict_evidence(
			v,
			"this is a limit of the test host; the adapter may do more");
}

/* A finding about the adapter or the path matters more than one about the host. */
static int weight(json_object *row)
{
	switch (verdict_limit(res_get(row, "verdict"))) {
	case LIMIT_LINK:
		return 0;
	case LIMIT_SENDER_CPU:
	case LIMIT_RECEIVER_CPU:
		return 2;
	case LIMIT_UNDETERMINED:
		return 1;
	default:
		return 3;
	}
}

void judge_validate(json_object *result)
{
	json_object *row, *worst = NULL, *v;
	size_t at_line = 0;

	res_for_each(row, result, "throughput") {
		if (!res_get(row, "size"))
			continue;
		judge_size(result, row);
		at_line += !weight(row);
		if (!worst || weight(row) > weight(worst))
			worst = row;
	}
	if (!worst)
		return;
	v = verdict_copy(result, res_get(worst, "verdict"));
	verdict_evidence(v, "%zu of the %zu sizes tried reach the line rate",
			 at_line, res_len(result, "throughput"));
	if (weight(worst))
		verdict_evidence(
			v,
			"the above is for %.0f bytes, where the throughput is %s",
			res_num(worst, "size"), PPS(worst, "pps"));
}
