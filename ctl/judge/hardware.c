// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the bus from the adapter. A bus charges by the byte and is shared by a
 * card's ports; an adapter's ceiling is in frames, and each port has its own.
 */
#include "cli/format.h"
#include "judge/verdict.h"
#include "judge/wire.h"

/* Two rates this close are the same ceiling, and this far apart are not. */
#define SAME_RATIO 0.98
#define LOWER_RATIO 0.95
/* Sizes any closer would cost a bus about the same. */
#define SIZE_STEP 1.15

bool held_by_hardware(json_object *port)
{
	return verdict_suspects(res_get(port, "verdict"), LIMIT_ADAPTER);
}

static double size_of(json_object *port)
{
	return res_num(port, "tx.size_bytes");
}

/* 1 for equal values, and less the further apart they are. */
static double likeness(double a, double b)
{
	return a < b ? a / b : b / a;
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
	return room > SIZE_STEP * size ? room : NAN;
}

static json_object *same_sender(json_object *trial, json_object *like)
{
	json_object *port;

	res_for_each(port, trial, "ports")
		if (json_object_equal(res_get(port, "dev"),
				      res_get(like, "dev")) &&
		    json_object_equal(res_get(port, "host"),
				      res_get(like, "host")))
			return port;
	return NULL;
}

/*
 * The sender of @like in a trial with this many ports that the hardware held
 * up: at its size or, given @pps, at the clearly different size whose rate is
 * nearest. Other sizes may meet another limit, and one that agrees shows they
 * do not.
 */
static json_object *find_held(json_object *trials, size_t ports,
			      json_object *like, double pps)
{
	json_object *trial, *found = NULL;
	double size = size_of(like);

	res_for_each(trial, trials, "") {
		json_object *port = same_sender(trial, like);

		if (res_len(trial, "ports") != ports || !held_by_hardware(port))
			continue;
		if (!pps && size_of(port) == size)
			return port;
		if (!pps || !(likeness(size_of(port), size) * SIZE_STEP <= 1))
			continue;
		if (!found || likeness(res_num(port, "tx.pps"), pps) >
				      likeness(res_num(found, "tx.pps"), pps))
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
			how, size_of(port), PPS(port, "tx.pps"),
			PERCENT(port, "tx.line_percent"));
}

static enum limit decide(double by_size, double by_port)
{
	if (by_port < LOWER_RATIO || by_size < LOWER_RATIO)
		return LIMIT_BUS;
	/* A second port on another card or host would change nothing either. */
	return by_size >= SAME_RATIO ? LIMIT_ADAPTER : LIMIT_UNDETERMINED;
}

/*
 * A ring is emptied once an interrupt, so rare interrupts are also a ceiling in
 * frames a second, and that one is the host's.
 */
static bool waits_for_interrupts(json_object *o, json_object *port)
{
	double each =
		res_num(port, "tx.frames") / res_num(port, "tx.nic.interrupts");
	json_object *v;

	if (!(each > res_num(port, "tx.nic.ring") / 2))
		return false;
	v = verdict_set(o, LIMIT_UNDETERMINED);
	verdict_evidence(
		v,
		"%s stops at %s, with %.0f frames for each interrupt and a ring of %s",
		text_of(port, "dev"), PPS(port, "tx.pps"), each,
		COUNT(port, "tx.nic.ring"));
	verdict_advice(
		v,
		"enlarge the ring with ethtool -G %s tx N, or interrupt more often with ethtool -C",
		word_of(port, "dev").s);
	return true;
}

json_object *judge_hardware(json_object *o, json_object *trials,
			    json_object *alone)
{
	json_object *both = find_held(trials, 2, alone, 0), *other, *v;
	double pps = res_num(alone, "tx.pps");
	enum limit limit;

	if (waits_for_interrupts(o, alone))
		return res_get(o, "verdict");
	other = find_held(trials, 1, alone, pps);
	limit = decide(likeness(res_num(other, "tx.pps"), pps),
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
		       word_of(alone, "dev").s);
	return v;
}

json_object *judge_both_ways(json_object *o, json_object *both,
			     json_object *alone)
{
	json_object *port = res_at(both, "ports",
				   !held_by_hardware(res_at(both, "ports", 0))),
		    *v;
	enum limit limit = verdict_limit(alone);

	if (!held_by_hardware(both) ||
	    (limit != LIMIT_LINK &&
	     limit_weight(limit) != limit_weight(LIMIT_BUS)))
		return verdict_copy(o, res_get(both, "verdict"));
	if (limit != LIMIT_LINK)
		return verdict_copy(o, alone);
	if (waits_for_interrupts(o, port))
		return res_get(o, "verdict");
	v = verdict_set(o, LIMIT_BUS);
	verdict_evidence(
		v,
		"raw frames fill the link each way alone, but with both at once %s stops at %s, with the queue full and CPU to spare",
		text_of(port, "dev"), PERCENT(port, "tx.line_percent"));
	verdict_advice(v,
		       "check the slot's width and speed: wirerate inspect %s",
		       word_of(port, "dev").s);
	return v;
}
