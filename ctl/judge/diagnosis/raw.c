// SPDX-License-Identifier: GPL-2.0
/* The verdict on a run of raw frames: each direction's, and the worst of them. */
#include "judge/diagnosis/diagnosis.h"

static bool ended_early(const struct raw_port *port)
{
	return !(port->tx.frames > 0) ||
	       !(ran_its_course(port->end) || port->end == END_INTERRUPTED ||
		 port->end == WIRERATE_END_STOPPED);
}

/* @offered_bps is what all the ports with this receiver sent, if there are several. */
static void judge_alone(struct verdict *v, const struct raw_port *port,
			const struct study_log *log, enum asker asker,
			double offered_bps)
{
	struct subject s = subject_of_port(port);

	s.log = log;
	s.offered_bps = offered_bps;
	if (offered_bps > port->link_bps && s.signs.vanished_percent > 0) {
		s.signs.follows_rate = maybe(true);
		s.signs.oversubscribed = maybe(true);
	}
	find_ceiling_signs(&s);
	find_loss_signs(&s);
	if (ended_early(port) && !(s.signs.cut_percent > 0)) {
		verdict_set(v, LIMIT_UNDETERMINED);
		verdict_evidence(v, "%s sent %s and ended by %s",
				 text_of(port->dev), FRAMES(port->tx.frames),
				 text_of(end_names[port->end]));
	} else {
		diagnose(v, &s, asker);
	}
	v->direction = port->direction;
}

/*
 * The same port's fastest trial at this size, with the other way idle; or the one that was
 * long enough to show the CPUs' loads.
 */
static const struct raw_port *find_alone(const struct study_log *log,
					 const struct raw_port *like)
{
	const struct raw_port *found = BLANK(raw_port);

	for_each(trial, log->trials) {
		const struct raw_port *port = same_sender(trial, like);

		if (trial->ports.n > 1 || trial->unreceived ||
		    !same_sizes(port, like))
			continue;
		if (text_is(trial->varied, "time"))
			return port;
		if (!(port->tx.pps <= found->tx.pps))
			found = port;
	}
	return found;
}

static bool suspects_only_cpus(const struct verdict *v)
{
	for_each(suspect, v->suspects)
		if (!limit_is_cpu(suspect->limit))
			return false;
	return v->suspects.n;
}

/*
 * The experiments were made on one way alone, and hold for any trial that gets as much. Whose
 * work fills a core holds at any rate.
 */
static void take_from_alone(struct verdict *v, const struct raw_port *port,
			    const struct study_log *log, enum asker asker)
{
	const struct raw_port *alone = find_alone(log, port);
	double percent = port->rx.line_percent;
	DEFINE_LOCAL(verdict, first);
	struct account a;

	if (!limit_weight(v->limit) || alone == port ||
	    !(100 - alone->rx.line_percent >= th.most_share * (100 - percent)))
		return;
	judge_alone(&first, alone, log, asker, NAN);
	if (!limit_weight(first.limit) ||
	    (first.limit == LIMIT_UNDETERMINED &&
	     v->limit != LIMIT_UNDETERMINED) ||
	    (likeness(percent + 1, alone->rx.line_percent + 1) <
		     th.lower_share &&
	     !(limit_is_cpu(first.limit) && suspects_only_cpus(v))))
		return;
	account_open(&a, v, asker, port->link_bps, percent);
	verdict_evidence(v,
			 "%s gets %s of the line, about as in the trial below",
			 text_of(port->dev), PERCENT(percent));
	account_adopt(&a, &first, a.cost);
	account_close(&a);
	v->signs = first.signs;
}

void judge_trial(struct verdict *v, const struct run *trial,
		 const struct study_log *log, enum asker asker)
{
	DEFINE_LOCAL(verdict, worst);
	DEFINE_LOCAL(verdict, one);

	for_each(port, trial->ports) {
		judge_alone(&one, port, log, asker, NAN);
		if (trial->ports.n > 1 ||
		    verdict_suspects(&one, LIMIT_RECEIVER_CPU))
			take_from_alone(&one, port, log, asker);
		if (!worst.evidence.n || verdict_is_worse(&one, &worst))
			record_move(&worst, &one);
	}
	verdict_copy(v, &worst);
	v->direction = trial->direction;
}

static void scale_rates(struct tx *tx, double scale)
{
	tx->pps *= scale;
	tx->wire_bps *= scale;
	tx->line_percent *= scale;
}

/*
 * Ports that overload one receiver lose frames as their phases fall, so each is given the share
 * that all lost. Returns what they offered it; or NAN if that is no more than a port alone.
 */
static double share_receiver(struct raw_port *view, const struct run *run)
{
	double bps = 0, sent = 0, lost = 0, losers = 0, senders = 0;
	struct rx *rx = &view->rx;

	for_each(port, run->ports) {
		if (!text_is(port->rx.dev, rx->dev) ||
		    !text_is(text_of(port->rx.host), text_of(rx->host)))
			continue;
		bps += port->tx.wire_bps;
		sent += port->tx.frames;
		lost += port->rx.lost;
		losers += port->rx.lost > 0;
		senders++;
	}
	if (senders < 2 || !(lost > 0) || (losers < 2 && bps <= view->link_bps))
		return NAN;
	rx->lost = round(view->tx.frames * lost / sent);
	rx->lost_percent = 100 * lost / sent;
	rx->frames = view->tx.frames - rx->lost;
	rx->pps = rx->frames / view->tx.seconds;
	rx->wire_bps = view->tx.wire_bps * (1 - lost / sent);
	rx->seconds = view->tx.seconds;
	rx->lost_in_outages = NAN;
	rx->longest_gap = NAN;
	rx->nic.rx_frames = NAN;
	return bps;
}

void judge_raw(struct run *run, enum asker asker)
{
	const struct verdict *worst = NULL;

	judge_probe(run);
	for_each(port, run->ports) {
		struct verdict *v = &port->verdict;
		struct raw_port view = *port;
		double due = ratio(frames_due(&port->tx), port->tx.frames);
		double offered_bps;

		if (!has_tx(port))
			continue;
		/* Frames that had no carrier are the link's loss, and not the sender's. */
		if (due > 1) {
			view.tx.frames = frames_due(&port->tx);
			view.tx.bytes *= due;
			scale_rates(&view.tx, due);
		}
		offered_bps = share_receiver(&view, run);
		/* What limits a sender is judged by all that it sends. */
		scale_rates(&view.tx, 1 + or_zero(ratio(view.tx.beside.wire_bps,
							view.tx.wire_bps)));
		judge_alone(v, &view, BLANK(study_log), asker, offered_bps);
		if (!worst || verdict_is_worse(v, worst) ||
		    (worst->limit == LIMIT_LINK &&
		     v->limit == LIMIT_REQUESTED_RATE))
			worst = v;
	}
	if (worst)
		verdict_copy(&run->verdict, worst);
}
