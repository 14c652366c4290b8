// SPDX-License-Identifier: GPL-2.0
/*
 * Why frames vanish, from a study's other trials. A fault loses the same share at every rate;
 * a slower hop delivers the same rate whatever is offered above it, and loses nothing below;
 * a small MTU loses all of a size.
 */
#include "judge/diagnosis/diagnosis.h"

#define TRIALS_MAX 512

/* Trials that differ from the subject's only in their rate, the fastest first. */
struct ladder {
	struct rung {
		double percent, arrived; /* of the line */
		double frames, lost, events;
		bool sustained;
	} rung[TRIALS_MAX], one_flow;
	size_t n;
	double usual_gap; /* that a queue sees with nothing lost, as the others take their flows */
	double usual_pauses; /* that the far port sends a second with nothing lost */
};

struct path_sizes path_sizes(const struct study_log *log, enum way way)
{
	struct path_sizes s = { NAN, NAN };

	for_each(trial, log->trials) {
		const struct raw_port *port = run_port(trial, way);
		double size = port->tx.mixed ? NAN : port->tx.size_bytes;

		if (port->rx.frames > 0)
			s.fits = fmax(s.fits, size);
		if (silent_losses(&port->rx) == port->tx.frames)
			s.vanishes = fmin(s.vanishes, size);
	}
	return s;
}

/* No burst is longer than the longest gap, so there were at least this many. */
double loss_events(const struct raw_port *port)
{
	double lost = silent_losses(&port->rx);

	return lost ? fmax(lost / fmax(port->rx.longest_gap, 1), 1) : 0;
}

static struct rung rung_of(const struct run *trial, const struct raw_port *port)
{
	double lost = silent_losses(&port->rx), percent = port->tx.line_percent;

	return (struct rung){ percent,
			      percent * (1 - lost / port->tx.frames) *
				      (1 - late_share(port)),
			      port->tx.frames,
			      lost,
			      loss_events(port),
			      trial->sustained };
}

static int faster_first(const void *a, const void *b)
{
	const struct rung *x = a, *y = b;

	return (x->percent < y->percent) - (x->percent > y->percent);
}

static double pauses_sent(const struct raw_port *port)
{
	return port->rx.nic.tx_pause / port->tx.seconds;
}

static void gather(struct ladder *l, const struct subject *s)
{
	size_t ports = 1;

	for_each(trial, s->log->trials)
		if (same_sender(trial, s->port) == s->port)
			ports = trial->ports.n;
	for_each(trial, s->log->trials) {
		const struct raw_port *port = same_sender(trial, s->port);

		if (trial->ports.n != ports || is_short(port) ||
		    !same_sizes(port, s->port) || !known(port->rx.lost))
			continue;
		if (text_is(trial->varied, "flows"))
			l->one_flow = rung_of(trial, port);
		else if (l->n < TRIALS_MAX)
			l->rung[l->n++] = rung_of(trial, port);
		if (!port->rx.lost && port->rx.queues == s->port->rx.queues)
			l->usual_gap = fmax(l->usual_gap, port->rx.longest_gap);
		if (!port->rx.lost &&
		    port->tx.pps < th.clearly_lower_share * s->port->rx.pps)
			l->usual_pauses =
				fmax(l->usual_pauses, pauses_sent(port));
	}
	qsort(l->rung, l->n, sizeof(*l->rung), faster_first);
}

static struct rung sum(const struct rung *first, const struct rung *end)
{
	struct rung all = { first->percent, NAN };

	for (; first < end; first++) {
		all.arrived = fmin(all.arrived, first->arrived);
		all.frames += first->frames;
		all.lost += first->lost;
		all.events += first->events;
		all.sustained |= first->sustained && !first->lost;
	}
	return all;
}

/*
 * Minus the logarithm of the chance that so few of all the events fall in @few
 * (Chernoff's bound).
 */
static double surprise(const struct rung *few, const struct rung *many)
{
	double events = few->events + many->events, seen = few->events / events;
	double share = few->frames / (few->frames + many->frames);

	if (!(seen < share))
		return 0;
	return events * ((seen ? seen * log(seen / share) : 0) +
			 (1 - seen) * log((1 - seen) / (1 - share)));
}

/* Whether two of these lost frames at different rates, and yet delivered about the same. */
static bool is_capped(const struct rung *first, const struct rung *end)
{
	for (const struct rung *a = first; a < end; a++)
		for (const struct rung *b = a + 1; b < end; b++)
			if (a->lost && b->lost &&
			    b->percent <
				    a->percent -
					    (a->percent - a->arrived) / 4 &&
			    fabs(a->arrived - b->arrived) <
				    th.most_share * (a->percent - b->percent) *
					    a->arrived / a->percent)
				return true;
	return false;
}

/*
 * The slower trials that lose the least, if that is surely the lesser part of @own and a hop
 * explains the faster ones. Their @arrived is then what it lets through.
 */
static struct rung find_spared(const struct ladder *l, const struct rung *own)
{
	double least = th.most_share * own->lost / own->frames;
	const struct rung *end = l->rung + l->n;
	struct rung best = {};

	for (const struct rung *r = l->rung; r < end; r++) {
		struct rung fast = sum(l->rung, r), slow = sum(r, end);

		if (r->percent < own->percent &&
		    slow.lost / slow.frames < least &&
		    surprise(&slow, &fast) > th.surprise &&
		    (slow.sustained || is_capped(l->rung, r))) {
			least = slow.lost / slow.frames;
			best = slow;
			best.arrived = fast.arrived;
		}
	}
	return best;
}

/*
 * The slower trials, if twice over one lost frames well below what a faster one delivered. A
 * bucket that runs dry does that too, but its share grows.
 */
static struct rung find_persistent(const struct ladder *l)
{
	const struct rung *end = l->rung + l->n, *step[3];
	size_t n = 0;

	for (const struct rung *r = l->rung; r < end && n < 3; r++)
		if (r->lost &&
		    (!n || (r->percent < th.clearly_lower_share *
						 step[n - 1]->arrived &&
			    (fmin(r->events, step[0]->events) < th.few_events ||
			     r->lost / r->frames < th.same_loss_factor *
							   step[0]->lost /
							   step[0]->frames))))
			step[n++] = r;
	return n == 3 ? sum(step[1], end) : (struct rung){};
}

static bool is_in_bursts(const struct raw_port *port, double usual_gap)
{
	return port->rx.longest_gap >= th.burst_frames + 2 * usual_gap &&
	       silent_losses(&port->rx) >= th.burst_frames &&
	       port->rx.lost < th.most_share * port->tx.frames &&
	       loss_events(port) <= th.few_events * fmax(port->tx.seconds, 1);
}

static void find_rate_signs(struct subject *s)
{
	struct ladder l = { .usual_gap = s->port->rx.queues == 1 ? 0 : NAN };
	struct rung own = rung_of(BLANK(run), s->port), slow, all;
	struct signs *g = &s->signs;

	gather(&l, s);
	g->in_bursts = maybe(is_in_bursts(s->port, l.usual_gap));
	if (l.usual_pauses > th.most_share * pauses_sent(s->port))
		g->drops_hidden = perhaps(!host_drops_are_exact(&s->port->rx));
	slow = find_spared(&l, &own);
	if (slow.frames) {
		g->follows_rate = maybe(true);
		g->floor_percent = 100 * slow.lost / slow.frames;
		g->hop_percent = slow.arrived;
	} else if (!g->follows_rate.yes) {
		slow = find_persistent(&l);
		g->follows_rate = perhaps(!slow.frames && !g->in_bursts.yes);
	}
	if (!slow.frames)
		return;
	g->slow_percent = slow.percent;
	g->slow_frames = slow.frames;
	g->slow_lost = slow.lost;
	all = sum(l.rung, l.rung + l.n);
	if (l.one_flow.frames)
		g->follows_flow =
			maybe(l.one_flow.lost == l.one_flow.frames ||
			      (!l.one_flow.lost &&
			       l.one_flow.frames * all.lost / all.frames >
				       th.surprise));
}

void find_loss_signs(struct subject *s)
{
	const struct raw_port *port = s->port;
	struct path_sizes sizes = path_sizes(s->log, port->direction);
	double gap = 100 - s->margin - or_zero(sent_percent(port));
	struct signs *g = &s->signs;

	if (!(g->vanished_percent > 0))
		return;
	if (port->rx.frames > 0 ?
		    port->tx.mixed && sizes.fits < sizes.vanishes :
		    sizes.fits < port->tx.size_bytes) {
		g->size_matters = maybe(true);
		g->oversize_percent = fmax(s->cost, g->oversize_percent);
		g->vanished_percent = NAN;
		return;
	}
	if (g->oversize_percent > 0) {
		g->size_matters =
			both(g->size_matters, perhaps(isnan(sizes.fits)));
		return;
	}
	if (!g->oversubscribed.yes)
		find_rate_signs(s);
	g->excess_percent = g->vanished_percent - or_zero(g->floor_percent);
	/* A receiver that falls behind what a hop lets through is the narrower of the two. */
	if (g->held_percent > th.minor_share * g->excess_percent &&
	    isnan(g->gap_percent)) {
		g->held_percent += g->follows_rate.yes ? g->excess_percent : 0;
		g->excess_percent *= !g->follows_rate.yes;
		return;
	}
	/* As a bottleneck, a hop would take over what the sender fell short by. */
	if (g->excess_percent <= th.minor_share * gap ||
	    g->queued_percent > 0 || isnan(s->percent))
		return;
	g->excess_percent += gap;
	if (g->follows_rate.yes) {
		g->gap_percent = NAN;
		g->held_percent = NAN;
		g->sender_waited_percent = NAN;
		g->foreign_percent = NAN;
	}
}
