// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the bus, the adapter and pause frames apart. One run cannot, so this
 * looks through a study's trials. An adapter allows the same frames a second at
 * every size, and pause the same share of the line. A bus charges for the bytes
 * and something for each frame, and a card's ports share it.
 */
#include "base/wire.h"
#include "judge/raw/frames.h"

/* Two rates this close are the same ceiling, and this far apart are not. */
#define SAME_RATIO 0.98
#define LOWER_RATIO 0.95
/* Sizes any closer would cost a bus about the same. */
#define SIZE_STEP 1.15
/* A frame costs a bus its descriptor twice, and a header; at worst a doorbell too. */
#define BUS_FRAME_BYTES_MIN 56
#define BUS_FRAME_BYTES_MAX 400
/* One pause frame stops a port for at most 65,535 times 512 bits. */
#define PAUSE_BITS_MAX (65535 * 512.0)

/* What other trials show of a port that was held. */
struct trials {
	const struct raw_port *resized; /* held too, at the nearest rate */
	const struct raw_port
		*farthest; /* held too, at the most different size */
	const struct raw_port *joined; /* held too, with both ways running */
	const struct raw_port *alone; /* its fastest with the other way idle */
	double joined_percent; /* both ports together, in that trial */
	double most_pps; /* at any size */
	double card_percent; /* the most that its card sent at this size */
};

static double port_pps(const struct raw_port *port)
{
	return port->tx.pps + other_pps(port);
}

static double port_percent(const struct raw_port *port)
{
	return port->tx.line_percent + other_percent(port);
}

static double mean_size(const struct raw_port *port)
{
	return port_percent(port) / 100 * port->link_bps / 8 / port_pps(port) -
	       WR_GAP_LEN;
}

/* A larger frame tells only while the wire could still carry it that often. */
double experiment_size(const struct raw_port *port, bool near)
{
	double size = port->tx.size_bytes, pps = port->tx.pps;
	double room = port->link_bps / (8 * 1.04 * pps) - WR_GAP_LEN;

	if (size >= 2 * FRAME_MIN)
		return near ? floor(0.8 * size) :
			      fmax(floor(size / 4), FRAME_MIN);
	room = floor(fmin(room, near ? 1.25 * size : 2 * size));
	return room > SIZE_STEP * size ? room : NAN;
}

bool on_one_card(const struct study_log *log, const struct raw_port *port)
{
	const char *a = array_at(log->inspection.ports, NEAR)->bus.address;
	const char *b = array_at(log->inspection.ports, FAR)->bus.address;

	return a && b && !port->host && !port->rx.host &&
	       !strncmp(a, b, strcspn(a, ".") + 1);
}

static bool is_resized(const struct raw_port *a, const struct raw_port *b)
{
	return likeness(a->tx.size_bytes, b->tx.size_bytes) * SIZE_STEP <= 1;
}

/* Other sizes may meet another limit, and one that agrees shows they do not. */
static void take_resized(struct trials *t, const struct raw_port *port,
			 const struct raw_port *like)
{
	double size = like->tx.size_bytes, pps = port_pps(like);

	if (!(likeness(port_pps(port), pps) <=
	      likeness(port_pps(t->resized), pps)))
		t->resized = port;
	if (!(likeness(port->tx.size_bytes, size) >=
	      likeness(t->farthest->tx.size_bytes, size)))
		t->farthest = port;
}

static struct trials gather(const struct frame_path *p)
{
	const struct raw_port *blank = BLANK(raw_port), *like = p->port;
	struct trials t = { blank, blank, blank, blank, NAN, NAN, NAN };

	for_each(trial, p->log->trials) {
		const struct raw_port *port = same_sender(trial, like);
		double all = 0;

		t.most_pps = fmax(t.most_pps, port_pps(port));
		if (trial->ports.n == 1 && is_held_only(port) &&
		    is_resized(port, like) && port_percent(port) < 99)
			take_resized(&t, port, like);
		if (!same_sizes(array_at(trial->ports, 0), like))
			continue;
		for_each(one, trial->ports)
			all += port_percent(one);
		if (on_one_card(p->log, like))
			t.card_percent = fmax(t.card_percent, all);
		if (trial->ports.n == 1 && has_tx(port) &&
		    !(port_pps(port) <= port_pps(t.alone)))
			t.alone = port;
		if (trial->ports.n > 1 && is_held_only(port) &&
		    (port == like || !has_tx(t.joined))) {
			t.joined = port;
			t.joined_percent = all;
		}
	}
	return t;
}

/* Whether a cost for each byte and one for each frame can give both rates. */
static bool fits_a_bus(double size, double pps, double other_size,
		       double other_pps)
{
	double each = (pps * size - other_pps * other_size) / (other_pps - pps);

	return each >= -WR_GAP_LEN && each <= BUS_FRAME_BYTES_MAX;
}

/* NAN if the port may obey pause frames, and does not count them. */
static double pauses_per_second(const struct raw_port *port)
{
	if (port->tx.nic.ignores_pause.yes)
		return 0;
	return port->tx.nic.rx_pause / port->tx.seconds;
}

/* Whether it counted enough pause frames to explain @cost. */
static bool was_paused(const struct raw_port *port, double cost)
{
	return 100 * pauses_per_second(port) * PAUSE_BITS_MAX / port->link_bps >
	       cost / 2;
}

static bool may_be_paused(const struct raw_port *port, double cost)
{
	return isnan(pauses_per_second(port)) || was_paused(port, cost);
}

/* Then any pause frames may be its own, and its host the limit. */
static bool far_pauses_unknown(const struct raw_port *port)
{
	return has_rx(port) && isnan(port->rx.nic.tx_pause);
}

/* A frame that has begun is finished, so each XOFF may cost that much less. */
static double pause_slack_percent(const struct raw_port *port)
{
	return 100 * pauses_per_second(port) / 2 /
	       wire_pps(port->link_bps, port->tx.size_bytes);
}

static bool pause_could_give(const struct raw_port *a, const struct raw_port *b)
{
	double slack = fmax(pause_slack_percent(a), pause_slack_percent(b));

	return isnan(slack) ||
	       fabs(port_percent(a) - port_percent(b)) <=
		       slack + (1 - SAME_RATIO) * port_percent(a);
}

/* The share of the line that a bus allows, up to a factor. */
static double bus_share(const struct raw_port *port)
{
	return wire_bytes(port->tx.size_bytes) /
	       (port->tx.size_bytes + BUS_FRAME_BYTES_MIN);
}

/* It tells only at sizes that the cheapest bus would set clearly apart. */
static bool has_same_share(const struct raw_port *a, const struct raw_port *b)
{
	return likeness(port_percent(a), port_percent(b)) >= SAME_RATIO &&
	       likeness(bus_share(a), bus_share(b)) < LOWER_RATIO;
}

static void describe(struct verdict *v, const struct frame_path *p,
		     const struct trials *t)
{
	const struct raw_port *other =
		likeness(port_pps(t->resized), port_pps(p->port)) >=
				SAME_RATIO ?
			t->resized :
			t->farthest;

	verdict_evidence(v, "its queue was full, with CPU to spare");
	if (has_tx(other))
		verdict_evidence(
			v,
			"with frames of %.0f bytes instead of %.0f, it stops at %s, %s of the line",
			other->tx.size_bytes, p->port->tx.size_bytes,
			PPS(port_pps(other)), PERCENT(port_percent(other)));
	if (has_tx(t->joined))
		verdict_evidence(
			v,
			"alone it sends %s of the line, and %s while the other way runs too; the two then total %s",
			PERCENT(port_percent(t->alone)),
			PERCENT(port_percent(t->joined)),
			PERCENT(t->joined_percent));
}

static void blame_bus(struct frame_path *p, const struct trials *t, double cost,
		      const char *why)
{
	struct verdict *v = account_claim(&p->account, LIMIT_BUS, cost);

	describe(v, p, t);
	verdict_evidence(v, "%s is set by the bus", why);
	verdict_advice(
		v, FOR_ANY,
		"check the slot's width and speed%s: wirerate inspect %s",
		ON(p->port->host), word_of(p->port->dev).s);
}

static void blame_adapter(struct frame_path *p, const struct trials *t,
			  double cost)
{
	struct verdict *v = account_claim(&p->account, LIMIT_ADAPTER, cost);

	describe(v, p, t);
	verdict_evidence(
		v,
		"it sends as many frames a second at either size, so the adapter's frame rate is the limit");
	verdict_advice(
		v, FOR_ANY,
		"%s, or replace %s%s with an adapter that is rated for more",
		p->port->tx.size_bytes < p->port->mtu ? "use larger frames" :
							"raise the MTU",
		word_of(p->port->dev).s, ON(p->port->host));
}

static void describe_pause(struct verdict *v, const struct raw_port *port)
{
	if (known(port->tx.nic.rx_pause))
		verdict_evidence(v, "%s received %s pause frames",
				 text_of(port->dev),
				 COUNT(port->tx.nic.rx_pause));
	else
		verdict_evidence(v, "%s does not count pause frames",
				 text_of(port->dev));
	verdict_advice(v, FOR_ANY, PAUSE_ADVICE, ON(port->host),
		       word_of(port->dev).s);
}

static void blame_pause(struct frame_path *p, const struct trials *t,
			double cost, bool same_share)
{
	struct verdict *v = account_claim(&p->account, LIMIT_PAUSE, cost);

	describe_pause(v, p->port);
	describe(v, p, t);
	if (same_share)
		verdict_evidence(
			v,
			"pause frames take the same share of the time at every size");
	else
		verdict_evidence(
			v,
			"it is not the adapter, which sent %s in another trial, nor the bus, which carried %s of a line",
			PPS(t->most_pps), PERCENT(t->card_percent));
}

/* Only three suspects are named, so without @room for both the test host goes first. */
static void suspect_pause(struct frame_path *p, double cost, bool room)
{
	const struct raw_port *port = p->port;

	if (far_pauses_unknown(port))
		verdict_evidence(
			account_suspect(&p->account, LIMIT_RECEIVER_CPU, cost),
			"%s does not count the pause frames that it sends",
			text_of(port->rx.dev));
	if (room || !far_pauses_unknown(port))
		describe_pause(account_suspect(&p->account, LIMIT_PAUSE, cost),
			       port);
}

/* The port is slower with both ways running than it was alone. */
static void claim_both_ways(struct frame_path *p, const struct trials *t,
			    double cost)
{
	if (likeness(port_pps(t->resized), port_pps(t->alone)) >= SAME_RATIO &&
	    likeness(t->joined_percent, port_percent(t->alone)) >= SAME_RATIO) {
		blame_adapter(p, t, cost);
	} else if (may_be_paused(p->port, cost) &&
		   !was_paused(t->alone, cost)) {
		suspect_pause(p, cost, true);
		describe(account_suspect(&p->account, LIMIT_BUS, cost), p, t);
	} else {
		blame_bus(p, t, cost,
			  "a rate that drops when the other direction starts");
	}
}

static void suspect(struct frame_path *p, const struct trials *t, double cost,
		    bool bus, bool adapter)
{
	struct account *a = &p->account;

	describe(account_doubt(a), p, t);
	if (may_be_paused(p->port, cost))
		suspect_pause(p, cost, !bus || !adapter);
	if (was_paused(p->port, cost)) {
		verdict_evidence(
			account_doubt(a),
			"a count of pause frames does not tell how long they stopped it");
	} else if (!bus && !adapter) {
		account_suspect(a, LIMIT_SLOWER_HOP, cost);
		account_suspect(a, LIMIT_HOST_SETTINGS, cost);
		verdict_advice(
			account_doubt(a), FOR_ANY,
			"the wire may be slower than %s says, or its queues capped; give the true speed as --link",
			text_of(p->port->dev));
	}
	if (bus)
		verdict_advice(
			account_suspect(a, LIMIT_BUS, cost), FOR_ANY,
			"check the slot's width and speed%s: wirerate inspect %s",
			ON(p->port->host), word_of(p->port->dev).s);
	if (adapter)
		account_suspect(a, LIMIT_ADAPTER, cost);
}

/* Whether the port is slower in a long trial than it was in a short one of the same kind. */
static bool claim_heat(struct frame_path *p, double cost)
{
	const struct run *own = BLANK(run);
	double most = 0;

	for_each(trial, p->log->trials)
		if (same_sender(trial, p->port) == p->port)
			own = trial;
	for_each(trial, p->log->trials)
		if (!trial->sustained && trial->direction == own->direction &&
		    same_sizes(same_sender(trial, p->port), p->port))
			most = fmax(most,
				    port_pps(same_sender(trial, p->port)));
	if (!own->sustained || !(port_pps(p->port) < LOWER_RATIO * most) ||
	    may_be_paused(p->port, cost))
		return false;
	verdict_evidence(
		account_claim(&p->account, LIMIT_ADAPTER, cost),
		"it sent %s in a short trial, and slowed under lasting load, as from heat",
		PPS(most));
	return true;
}

void claim_hardware(struct frame_path *p, double cost)
{
	const struct trials t = gather(p);
	const struct raw_port *port = p->port, *other = t.farthest;
	double pps = port_pps(port), percent = port_percent(port);
	bool fell = port_pps(t.joined) < LOWER_RATIO * port_pps(t.alone);
	bool same_share = has_same_share(port, other);
	bool adapter = !(LOWER_RATIO * t.most_pps > pps);
	/* A bus that stops both ways at some rate may have a part in one way's. */
	bool bus =
		!(LOWER_RATIO * t.card_percent > percent) ||
		(fell && t.joined_percent < 2 * percent / (1 + percent / 100));

	if (!is_held_only(port))
		suspect(p, &t, cost, true, true);
	else if (claim_heat(p, cost))
		return;
	else if (port == t.joined && fell)
		claim_both_ways(p, &t, cost);
	else if (likeness(port_pps(t.resized), pps) >= SAME_RATIO)
		blame_adapter(p, &t, cost);
	else if (fell && LOWER_RATIO * t.joined_percent <= percent)
		blame_bus(p, &t, cost, "a rate that the two directions share");
	else if (bus && !pause_could_give(port, other) &&
		 fits_a_bus(mean_size(port), pps, mean_size(other),
			    port_pps(other)))
		blame_bus(
			p, &t, cost,
			"a rate that is fixed in bytes, less a cost for each frame,");
	else if (was_paused(port, cost) && !far_pauses_unknown(port) &&
		 (same_share || (!bus && !adapter)))
		blame_pause(p, &t, cost, same_share);
	else
		suspect(p, &t, cost, bus && !same_share,
			adapter && !same_share);
}

void claim_receiving_hardware(struct frame_path *p, double cost)
{
	const struct raw_port *port = p->port;
	struct account *a = &p->account;
	double pps = arrived_pps(port);

	for_each(trial, p->log->trials) {
		const struct raw_port *other = same_sender(trial, port);
		bool same = likeness(arrived_pps(other), pps) >= SAME_RATIO;
		struct verdict *v;

		if (trial->ports.n > 1 || !is_resized(other, port) ||
		    !receiver_fell_behind(other) ||
		    !(same ||
		      fits_a_bus(port->tx.size_bytes, pps, other->tx.size_bytes,
				 arrived_pps(other))))
			continue;
		v = account_claim(a, same ? LIMIT_RECEIVER_CPU : LIMIT_BUS,
				  cost);
		verdict_evidence(
			v,
			"%s takes %s at %.0f bytes and %s at %.0f, so its limit is in %s",
			text_of(port->rx.dev), PPS(pps), port->tx.size_bytes,
			PPS(arrived_pps(other)), other->tx.size_bytes,
			same ? "frames" : "bytes");
		verdict_advice(
			v, FOR_ANY,
			"see its slot, rings and interrupts%s: wirerate inspect %s",
			ON(port->rx.host), word_of(port->rx.dev).s);
		return;
	}
	account_suspect(a, LIMIT_BUS, cost);
	account_suspect(a, LIMIT_RECEIVER_CPU, cost);
}
