// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the bus from the adapter. A bus charges by the byte and is shared by a
 * card's ports; an adapter's ceiling is in frames, and each port has its own.
 */
#include "base/wire.h"
#include "judge/judge.h"

/* Two rates this close are the same ceiling, and this far apart are not. */
#define SAME_RATIO 0.98
#define LOWER_RATIO 0.95
/* Sizes any closer would cost a bus about the same. */
#define SIZE_STEP 1.15

/* 1 for equal values, and less the further apart they are. */
static double likeness(double a, double b)
{
	return a < b ? a / b : b / a;
}

/* A larger frame tells only while the wire could still carry it that often. */
double hardware_probe_size(const struct raw_port *port)
{
	double size = port->tx.size_bytes, pps = port->tx.pps;
	double room = port->link_bps / (8 * 1.04 * pps) - wire_bytes(0);

	if (size >= 128)
		return floor(size / 2);
	room = floor(fmin(room, 2 * size));
	return room > SIZE_STEP * size ? room : NAN;
}

static bool same_name(const char *a, const char *b)
{
	return a == b || text_is(a, b);
}

static const struct raw_port *same_sender(const struct run *trial,
					  const struct raw_port *like)
{
	for_each(port, trial->ports)
		if (same_name(port->dev, like->dev) &&
		    same_name(port->host, like->host))
			return port;
	return BLANK(raw_port);
}

/*
 * The sender of @like in a trial with this many ports that the hardware held
 * up: at its size or, given @pps, at the clearly different size whose rate is
 * nearest. Other sizes may meet another limit, and one that agrees shows they
 * do not.
 */
static const struct raw_port *find_held(const struct run_array *trials,
					size_t ports,
					const struct raw_port *like, double pps)
{
	const struct raw_port *found = BLANK(raw_port);
	double size = like->tx.size_bytes;

	for_each(trial, *trials) {
		const struct raw_port *port = same_sender(trial, like);

		if (trial->ports.n != ports ||
		    !held_by_hardware(&port->verdict))
			continue;
		if (!pps && port->tx.size_bytes == size)
			return port;
		if (!pps ||
		    !(likeness(port->tx.size_bytes, size) * SIZE_STEP <= 1))
			continue;
		if (!(likeness(port->tx.pps, pps) <=
		      likeness(found->tx.pps, pps)))
			found = port;
	}
	return found;
}

static void describe(struct verdict *v, const struct raw_port *port,
		     const char *how)
{
	if (known(port->tx.pps))
		verdict_evidence(
			v,
			"%s, frames of %.0f bytes stop at %s (%s of the line), with the queue full and CPU to spare",
			how, port->tx.size_bytes, PPS(port->tx.pps),
			PERCENT(port->tx.line_percent));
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
static bool waits_for_interrupts(struct verdict *v, const struct raw_port *port)
{
	double each = port->tx.frames / port->tx.nic.interrupts;

	if (!(each > port->tx.nic.ring / 2))
		return false;
	verdict_set(v, LIMIT_UNDETERMINED);
	verdict_evidence(
		v,
		"%s stops at %s, with %.0f frames for each interrupt and a ring of %s",
		text_of(port->dev), PPS(port->tx.pps), each,
		COUNT(port->tx.nic.ring));
	verdict_advice(
		v, ADVICE_CHECK,
		"enlarge the ring with ethtool -G %s tx N, or interrupt more often with ethtool -C",
		word_of(port->dev).s);
	return true;
}

void judge_hardware(struct verdict *v, const struct run_array *trials,
		    const struct raw_port *alone)
{
	double pps = alone->tx.pps;
	const struct raw_port *both = find_held(trials, 2, alone, 0);
	const struct raw_port *other = find_held(trials, 1, alone, pps);
	enum limit limit;

	if (waits_for_interrupts(v, alone))
		return;
	limit = decide(likeness(other->tx.pps, pps), both->tx.pps / pps);
	verdict_set(v, limit);
	describe(v, alone, "one way");
	describe(v, other, "one way");
	describe(v, both, "both ways");
	if (limit == LIMIT_ADAPTER) {
		verdict_evidence(
			v,
			"the same frames a second at two sizes is a ceiling of the adapter");
		verdict_advice(
			v, ADVICE_CHECK,
			"use larger frames, or an adapter that is rated for more");
		return;
	}
	if (limit == LIMIT_BUS) {
		verdict_evidence(
			v,
			"a rate that falls with the size, or as the other way joins, is set by the bus");
	} else {
		verdict_suspect(v, LIMIT_BUS);
		verdict_suspect(v, LIMIT_ADAPTER);
	}
	verdict_advice(v, ADVICE_RUN,
		       "check the slot's width and speed: wirerate inspect %s",
		       word_of(alone->dev).s);
}

void judge_both_ways(struct verdict *v, const struct run *both,
		     const struct verdict *alone)
{
	const struct raw_port *port = array_at(both->ports, 0);
	bool held_alone = limit_weight(alone->limit) == limit_weight(LIMIT_BUS);

	if (!held_by_hardware(&port->verdict))
		port = array_at(both->ports, 1);
	if (!held_by_hardware(&both->verdict) || alone->limit != LIMIT_LINK) {
		verdict_copy(v, held_by_hardware(&both->verdict) && held_alone ?
					alone :
					&both->verdict);
		return;
	}
	if (waits_for_interrupts(v, port))
		return;
	verdict_set(v, LIMIT_BUS);
	verdict_evidence(
		v,
		"raw frames fill the link each way alone, but with both at once %s stops at %s, with the queue full and CPU to spare",
		text_of(port->dev), PERCENT(port->tx.line_percent));
	verdict_advice(v, ADVICE_RUN,
		       "check the slot's width and speed: wirerate inspect %s",
		       word_of(port->dev).s);
}
