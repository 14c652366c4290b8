// SPDX-License-Identifier: GPL-2.0
/*
 * What kind of ceiling holds a port, from a study's other trials. An adapter allows the same
 * frames a second at every size, and pause the same share of the line. A bus charges for the
 * bytes and something for each frame, and a card's ports share it.
 */
#include "judge/diagnosis/diagnosis.h"

/* What other trials show of a port that was held. */
struct trials {
	const struct raw_port *resized; /* held too, at the nearest rate */
	const struct raw_port *farthest; /* held too, at the farthest size */
	const struct raw_port *joined; /* held too, with both ways running */
	const struct raw_port *alone; /* its fastest with the other way idle */
	double joined_percent; /* both ports together, in that trial */
	double most_pps; /* at any size */
	double smaller_percent; /* the most of the line that smaller frames got */
	double card_percent; /* the most that its card sent at this size */
};

/* The share of the sender's rate that the receiving port took. Its FIFO fills before it pauses. */
static double taken(const struct raw_port *port)
{
	return (1 -
		or_zero(sort_losses(&port->rx, 0).dropped / port->tx.frames)) *
	       (port->rx.nic.tx_pause > 0 ?
			fmin(port->tx.seconds / port->rx.seconds, 1) :
			1);
}

static double port_pps(const struct raw_port *port)
{
	return (port->tx.pps + other_pps(port)) * taken(port);
}

static double port_percent(const struct raw_port *port)
{
	return (port->tx.line_percent + other_percent(port)) * taken(port);
}

static double trial_percent(const struct run *trial)
{
	double sum = 0;

	for_each(port, trial->ports)
		sum += port_percent(port);
	return sum;
}

static double mean_size(const struct raw_port *port)
{
	return port_percent(port) / 100 * port->link_bps / 8 / port_pps(port) -
	       WR_GAP_LEN;
}

/* A larger frame tells only while the wire could still carry it that often. */
double experiment_size(const struct raw_port *port, bool near)
{
	double size = port->tx.size_bytes;
	double room = th.lower_share * port->link_bps / 8 / port_pps(port) -
		      WR_GAP_LEN;

	if (size >= 2 * FRAME_MIN)
		return near ? floor(0.8 * size) :
			      fmax(floor(size / 4), FRAME_MIN);
	room = floor(fmin(room, near ? 1.25 * size : 2 * size));
	return room > th.size_step * size ? room : NAN;
}

/* Whether its rate is the hardware's: it was held, and no CPU slowed it. */
static bool is_held_only(const struct raw_port *port)
{
	const struct signs g = subject_of_port(port).signs;

	return g.held_percent > 0 && !g.receiver_full.yes &&
	       !(g.sender_waited_percent >= th.trace_percent) &&
	       port_percent(port) < th.at_line_percent;
}

/* Other sizes may meet another limit, and one that agrees shows they do not. */
static void take_resized(struct trials *t, const struct raw_port *port,
			 const struct raw_port *like)
{
	double size = like->tx.size_bytes, pps = port_pps(like);

	if (!(likeness(port->tx.size_bytes, size) * th.size_step <= 1) ||
	    !is_held_only(port))
		return;
	if (!(likeness(port_pps(port), pps) <=
	      likeness(port_pps(t->resized), pps)))
		t->resized = port;
	if (!(likeness(port->tx.size_bytes, size) >=
	      likeness(t->farthest->tx.size_bytes, size)))
		t->farthest = port;
}

/* A trial with no receiver says nothing of one that is behind. */
static bool is_comparable(const struct subject *s, const struct run *trial)
{
	return !trial->unreceived || !s->signs.receiver_behind.yes;
}

/* Long trials are left out, since a port that slows as it heats is another port in them. */
static struct trials gather(const struct subject *s)
{
	const struct raw_port *blank = BLANK(raw_port), *like = s->port;
	struct trials t = { blank, blank, blank, blank, NAN, NAN, NAN, NAN };

	for_each(trial, s->log->trials) {
		const struct raw_port *port = same_sender(trial, like);
		double all = trial_percent(trial);

		if (!has_tx(port) || !is_comparable(s, trial) ||
		    (trial->sustained && port != like))
			continue;
		t.most_pps = fmax(t.most_pps, port_pps(port));
		if (port->tx.size_bytes < like->tx.size_bytes)
			t.smaller_percent =
				fmax(t.smaller_percent, port_percent(port));
		if (trial->ports.n == 1)
			take_resized(&t, port, like);
		if (!same_sizes(port, like))
			continue;
		if (on_one_card(s->log, like))
			t.card_percent = fmax(t.card_percent, all);
		if (trial->ports.n == 1 &&
		    !(port_pps(port) <= port_pps(t.alone)))
			t.alone = port;
		if (trial->ports.n > 1 && (port == like || !has_tx(t.joined)) &&
		    is_held_only(port)) {
			t.joined = port;
			t.joined_percent = all;
		}
	}
	return t;
}

/*
 * If the rate in @own fell below an earlier trial's with no fewer ports, that one's. Two ports
 * split a bus differently each time, so their sum must fall too.
 */
static double fell_from(const struct subject *s, const struct run *own)
{
	const struct raw_port *port = same_sender(own, s->port);
	double most = NAN, sum = NAN;

	for_each(trial, s->log->trials) {
		if (trial == own)
			break;
		if (trial->ports.n < own->ports.n ||
		    !same_sizes(same_sender(trial, port), port))
			continue;
		most = fmax(most, port_pps(same_sender(trial, port)));
		sum = fmax(sum, trial_percent(trial));
	}
	if (own->ports.n > 1 && trial_percent(own) >= th.lower_share * sum)
		return NAN;
	return port_pps(port) < th.lower_share * most ? most : NAN;
}

/* The port's rate before it slowed: in the subject's trial, or to its rate with one way alone. */
static double earlier_pps(const struct subject *s)
{
	double pps = NAN;

	for_each(trial, s->log->trials) {
		const struct raw_port *port = same_sender(trial, s->port);

		if (port == s->port ||
		    (trial->ports.n == 1 && same_sizes(port, s->port) &&
		     th.lower_share * port_pps(port) <= port_pps(s->port) &&
		     is_held_only(port)))
			pps = fmax(pps, fell_from(s, trial));
	}
	return port_pps(s->port) < th.lower_share * pps ? pps : NAN;
}

/*
 * Pause frames cost nothing if about as many came while the port filled the line, or sent far
 * more of these frames. A receiver
 * that sends as many at a rate that it keeps up with is not behind, unless it has a backlog.
 */
static bool pause_is_a_trace(const struct subject *s)
{
	const struct tx *own = &s->port->tx;
	double pps = port_pps(s->port);

	for_each(trial, s->log->trials) {
		const struct raw_port *port = same_sender(trial, s->port);
		bool slower = sent_percent(port) == 100 &&
			      port_pps(port) < th.clearly_lower_share * pps;
		bool faster = same_sizes(port, s->port) &&
			      th.tight_share * port_pps(port) > pps;

		if (is_comparable(s, trial) &&
		    (filled_the_line(port) ||
		     (s->signs.receiver_behind.yes &&
		      taken(s->port) >= th.lower_share &&
		      (slower || faster))) &&
		    port->tx.nic.rx_pause / port->tx.seconds >=
			    th.cause_share * own->nic.rx_pause / own->seconds)
			return true;
	}
	return false;
}

/* Whether a cost for each byte and one for each frame can give both rates. */
static bool fits_a_bus(const struct raw_port *a, const struct raw_port *b)
{
	double each =
		(port_pps(a) * mean_size(a) - port_pps(b) * mean_size(b)) /
		(port_pps(b) - port_pps(a));

	return each >= -WR_GAP_LEN && each <= th.bus_bytes_most;
}

/* A frame that has begun is finished, so each XOFF may cost that much less. */
static double pause_slack_percent(const struct raw_port *port)
{
	if (port->tx.nic.ignores_pause.yes || port->rx.nic.tx_pause > 0)
		return 0;
	return 100 * port->tx.nic.rx_pause / port->tx.seconds / 2 /
	       wire_pps(port->link_bps, port->tx.size_bytes);
}

static bool pause_could_give(const struct raw_port *a, const struct raw_port *b)
{
	return !(fabs(port_percent(a) - port_percent(b)) >
		 higher(pause_slack_percent(a), pause_slack_percent(b)) +
			 (1 - th.same_share) * port_percent(a));
}

/* The share of the line that the cheapest bus allows, up to a factor. */
static double bus_share(const struct raw_port *port)
{
	return wire_bytes(port->tx.size_bytes) /
	       (port->tx.size_bytes + th.bus_bytes_least);
}

static bool is_same(double a, double b)
{
	return likeness(a, b) >= th.same_share;
}

static void set_fixed(struct signs *g, struct maybe frames, struct maybe bytes,
		      struct maybe time)
{
	g->fixed_in_frames = frames;
	g->fixed_in_bytes = bytes;
	g->fixed_in_time = time;
}

static void fit(struct signs *g, const struct trials *t,
		const struct raw_port *port)
{
	const struct maybe yes = maybe(true);
	const struct raw_port *other = t->farthest;
	double pps = port_pps(port), percent = port_percent(port);
	bool fell = port_pps(t->joined) < th.lower_share * port_pps(t->alone);
	/* That tells only at sizes that a bus would set clearly apart. */
	bool same_share = is_same(percent, port_percent(other)) &&
			  likeness(bus_share(port), bus_share(other)) <
				  th.lower_share;
	bool frames = !same_share && !(th.lower_share * t->most_pps > pps);
	/* A bus that stops both ways at some rate may have a part in one way's. */
	bool bytes = !same_share &&
		     !(th.lower_share * t->smaller_percent > percent) &&
		     (!(th.lower_share * t->card_percent > percent) ||
		      (fell &&
		       t->joined_percent < 2 * percent / (1 + percent / 100)));

	if (port == t->joined && fell) {
		/* Pause frames that come only with the other way are no bus. */
		bool paused = !g->paused.no && g->receiver_behind.no &&
			      !subject_of_port(t->alone).signs.paused.yes;

		if (is_same(port_pps(t->resized), port_pps(t->alone)) &&
		    is_same(t->joined_percent, port_percent(t->alone)))
			set_fixed(g, yes, NO, NO);
		else
			set_fixed(g, NO, paused ? UNSURE : yes,
				  perhaps(paused));
	} else if (is_same(port_pps(t->resized), pps)) {
		/* Pause frames from the path may take any share on top of that. */
		bool paused = g->paused.yes && g->receiver_behind.no;

		set_fixed(g, paused ? UNSURE : yes, NO, perhaps(paused));
	} else if ((fell && th.lower_share * t->joined_percent <= percent) ||
		   (bytes && !pause_could_give(port, other) &&
		    fits_a_bus(port, other))) {
		set_fixed(g, NO, yes, NO);
	} else {
		set_fixed(g, perhaps(frames), perhaps(bytes),
			  frames || bytes ? UNSURE : yes);
	}
}

static void suspect_receiving(struct signs *g)
{
	g->fixed_in_bytes.yes = false;
	g->receiver_core_full = UNSURE;
}

/* Whether receiving took much of the sender's core, or in a short run may have. */
static bool shares_its_core(const struct raw_port *port)
{
	const struct raw_worker all = busiest_worker(port);

	if (known(all.receiving_percent))
		return all.receiving_percent >= th.irq_half_percent;
	return !subject_of_port(port).signs.receiving_fills_core.no &&
	       100 - all.idle_percent >= th.irq_half_percent;
}

/*
 * A sender that takes turns with the receiver lets its ring run dry, and then fills it. Each
 * frame then costs time on the wire and on the CPU, which looks like a bus. A trial with
 * the core to spare clears the host, as do pause frames and a fixed frame rate.
 */
static void doubt_a_shared_core(struct subject *s, const struct trials *t)
{
	struct signs *g = &s->signs;

	if (!(g->gap_percent > 0) || g->fixed_in_frames.yes ||
	    both(g->fixed_in_time, g->paused).yes ||
	    !shares_its_core(s->port) ||
	    (has_tx(t->farthest) && !shares_its_core(t->farthest)))
		return;
	suspect_receiving(g);
}

/* A port whose CPU is full of the other way's frames is late to free those that it sent. */
static void doubt_a_full_port(struct subject *s)
{
	for_each(trial, s->log->trials) {
		if (same_sender(trial, s->port) != s->port)
			continue;
		for_each(port, trial->ports)
			if (port != s->port &&
			    subject_of_port(port).signs.receiver_full.yes)
				suspect_receiving(&s->signs);
	}
}

void find_ceiling_signs(struct subject *s)
{
	struct signs *g = &s->signs;
	const struct raw_port *other;
	struct trials t;

	if (!(g->held_percent > 0) || !is_held_only(s->port))
		return;
	if (g->paused.yes && pause_is_a_trace(s)) {
		g->paused = NO;
		g->receiver_behind = NO;
		g->receiver_full = NO;
	}
	g->earlier_pps = earlier_pps(s);
	if (known(g->earlier_pps) && g->receiver_behind.no) {
		g->slowed_in_time = (struct maybe){ g->paused.no };
		set_fixed(g, NO, NO, UNSURE);
		return;
	}
	t = gather(s);
	fit(g, &t, s->port);
	doubt_a_shared_core(s, &t);
	doubt_a_full_port(s);
	g->slower_wire = perhaps(g->fixed_in_time.yes && !g->paused.yes &&
				 !g->receiver_behind.yes);
	other = g->fixed_in_frames.yes ? t.resized : t.farthest;
	g->other_size = other->tx.size_bytes;
	g->other_pps = port_pps(other);
	g->alone_percent = port_percent(t.alone);
	g->joined_percent = port_percent(t.joined);
	g->together_percent = t.joined_percent;
}
