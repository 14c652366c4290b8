// SPDX-License-Identifier: GPL-2.0
/* What set each throughput figure of a validation, and what that adds up to. */
#include "judge/verdict.h"
#include "render/text.h"

static json_object *port_of(json_object *result, json_object *row,
			    const char *key)
{
	if (!res_get(row, key))
		return NULL;
	return res_at(res_at(result, "trials", res_u64(row, key)), "ports", 0);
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
	if (held_by_hardware(port))
		v = judge_hardware(row, res_get(result, "trials"),
				   res_num(row, "size"));
	else
		v = verdict_copy(row, res_get(port, "verdict"));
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
			res_num(worst, "size"),
			fmt_si(res_num(worst, "pps"), "pps").s);
}
