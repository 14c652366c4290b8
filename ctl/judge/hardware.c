// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the bus from the adapter. A bus charges by the byte and is shared by a
 * card's ports; an adapter's ceiling is in frames, and each port has its own.
 */
#include "judge/verdict.h"
#include "judge/wire.h"
#include "render/text.h"

/* Two rates this close are the same ceiling, and this far apart are not. */
#define SAME_RATIO 0.98
#define LOWER_RATIO 0.95

bool held_by_hardware(json_object *port)
{
	return verdict_suspects(res_get(port, "verdict"), LIMIT_ADAPTER);
}

static double size_of(json_object *port)
{
	return res_num(port, "tx.size_bytes");
}

/* A larger frame tells only while the wire could still carry it that often. */
double hardware_probe_size(json_object *port)
{
	double size = size_of(port), pps = res_num(port, "tx.pps");
	double room =
		res_num(port, "link_bps") / (8 * 1.04 * pps) - wire_bytes(0);

	if (size >= 128)
		return floor(size / 2);
	room = floor(fmin(room, 2 * size));
	return room >= 1.15 * size ? room : NAN;
}

/* The first port of a trial that the hardware held up, of these ports and size. */
static json_object *find_held(json_object *trials, size_t ports, double size,
			      bool same_size)
{
	json_object *trial, *found = NULL;

	res_for_each(trial, trials, "") {
		json_object *port = res_at(trial, "ports", 0);

		if (res_len(trial, "ports") != ports ||
		    !held_by_hardware(port) ||
		    (size_of(port) == size) != same_size)
			continue;
		/* The nearest size is the likeliest to meet the same limit. */
		if (!found || fabs(log(size_of(port) / size)) <
				      fabs(log(size_of(found) / size)))
			found = port;
	}
	return found;
}

static void describe(json_object *v, json_object *port, const char *how)
{
	if (port)
		verdict_evidence(
			v,
			"%s, frames of %.0f bytes stop at %s (%s of the line), with the queue full and CPU to spare",
			how, size_of(port),
			fmt_si(res_num(port, "tx.pps"), "pps").s,
			fmt_percent(res_num(port, "tx.line_percent")).s);
}

static enum limit decide(double by_size, double by_port)
{
	if (by_port < LOWER_RATIO || by_size < LOWER_RATIO)
		return LIMIT_BUS;
	/* A second port on another card or host would change nothing either. */
	return by_size >= SAME_RATIO ? LIMIT_ADAPTER : LIMIT_UNDETERMINED;
}

json_object *judge_hardware(json_object *o, json_object *trials, double size)
{
	json_object *alone = find_held(trials, 1, size, true), *v;
	json_object *other = find_held(trials, 1, size, false);
	json_object *both = find_held(trials, 2, size, true);
	double pps = res_num(alone, "tx.pps");
	double by_size = res_num(other, "tx.pps") / pps;
	enum limit limit;

	limit = decide(by_size > 1 ? 1 / by_size : by_size,
		       res_num(both, "tx.pps") / pps);
	v = verdict_set(o, limit);
	describe(v, alone, "one way");
	describe(v, other, "one way");
	describe(v, both, "both ways");
	if (limit == LIMIT_ADAPTER) {
		verdict_evidence(
			v,
			"the same frames a second at two sizes is a ceiling of the adapter");
		verdict_advice(
			v,
			"use larger frames, or an adapter that is rated for more");
		return v;
	}
	if (limit == LIMIT_BUS) {
		verdict_evidence(
			v,
			"a rate that falls with the size, or as the other way joins, is set by the bus");
	} else {
		verdict_suspect(v, LIMIT_BUS);
		verdict_suspect(v, LIMIT_ADAPTER);
	}
	verdict_advice(v,
		       "check the slot's width and speed: wirerate inspect %s",
		       text_of(alone, "dev"));
	return v;
}
