// SPDX-License-Identifier: GPL-2.0
/* What limited a run of raw frames. */
#include "base/wire.h"
#include "judge/raw/frames.h"

/* Clocks, and the start and the end of a run, account for this much. */
#define AT_LINE_PERCENT 99
#define ABOVE_LINE_PERCENT 101
/* The other way has changed nothing if a rate keeps this share. */
#define UNCHANGED_SHARE 0.95

static bool ended_early(const struct raw_port *port)
{
	return !(port->tx.frames > 0) ||
	       !(ran_its_course(port->end) || port->end == END_INTERRUPTED ||
		 port->end == WIRERATE_END_STOPPED);
}

static bool filled_the_line(const struct raw_port *port)
{
	return port->tx.line_percent >= AT_LINE_PERCENT &&
	       port->tx.line_percent <= ABOVE_LINE_PERCENT &&
	       (!is_short(port) ||
		known(array_at(port->streams, 0)->asked.pps));
}

/* The share of the rate asked for that was sent; unknown unless all is paced. */
static double share_of_request(const struct raw_port *port)
{
	double sent = 0, asked = 0;

	for_each(stream, port->streams) {
		const struct tx *tx = &stream->tx;
		double slack = fmax(tx->seconds / 100,
				    (double)RELEASE_NS / NSEC_PER_SEC);
		double late = tx->behind_seconds > slack ? tx->behind_seconds :
							   0;

		if (!known(tx->behind_seconds))
			return NAN;
		sent += tx->wire_bps;
		asked += tx->wire_bps / fmax(1 - late / tx->seconds, 0.001);
	}
	return ratio(sent, asked);
}

static bool asked_for_the_line(const struct raw_port *port)
{
	double percent = 0;

	for_each(stream, port->streams)
		percent += 100 * stream->asked.pps /
			   wire_pps(port->link_bps, stream->tx.size_bytes);
	return percent >= AT_LINE_PERCENT;
}

/* The share of its ceiling that the port sent, in percent; NAN if it has none. */
static double sent_percent(const struct raw_port *port)
{
	double of_request = 100 * share_of_request(port);
	double of_line = port->tx.line_percent;

	if (filled_the_line(port))
		return of_line;
	if (of_request == 100 &&
	    !(asked_for_the_line(port) && of_line < AT_LINE_PERCENT))
		return 100;
	if (is_short(port) || of_line > ABOVE_LINE_PERCENT)
		return NAN;
	/* A study asks for a shade under the line, and means the line. */
	if (asked_for_the_line(port))
		return of_line;
	return fmax(of_request, of_line);
}

static void describe(struct verdict *v, const struct raw_port *port)
{
	const char *verb = port->tx.unsent > 0 ? "offered" : "sent";

	if (known(port->tx.line_percent))
		verdict_evidence(v, "%s %s %s, %s of its %s line",
				 text_of(port->dev), verb, PPS(port->tx.pps),
				 PERCENT(port->tx.line_percent),
				 BPS(port->link_bps));
	else
		verdict_evidence(v, "%s %s %s", text_of(port->dev), verb,
				 PPS(port->tx.pps));
}

static void advise_study(struct frame_path *p)
{
	const struct raw_port *port = p->port;
	bool back = port->direction == WAY_REVERSE;
	const char *host = back ? port->host : port->rx.host;
	const char *far = back ? port->dev : port->rx.dev;
	struct verdict *v = account_doubt(&p->account);

	verdict_advice(v, FOR_SEND,
		       "wirerate validate %s --to %s%s%s --size %.0f",
		       word_of(back ? port->rx.dev : port->dev).s,
		       host ? word_of(host).s : "", host ? ":" : "",
		       word_of(far ?: "PORT").s, floor(port->tx.size_bytes));
}

static void close_without_shortfall(struct frame_path *p)
{
	const struct raw_port *port = p->port;
	struct account *a = &p->account;

	if (filled_the_line(port)) {
		if (port->rx.lost == 0)
			verdict_evidence(a->verdict,
					 "every frame arrived on %s",
					 text_of(port->rx.dev));
		account_close_as(a, LIMIT_LINK);
		return;
	}
	verdict_evidence(a->verdict, "that is what was asked for");
	verdict_advice(account_claim(a, LIMIT_REQUESTED_RATE, 0), FOR_SEND,
		       "to find the limit, give --rate max");
	account_close_as(a, LIMIT_REQUESTED_RATE);
}

/* The share of the frames' rate that a queue on the way took. */
static double delayed_share(const struct raw_port *port)
{
	double arrived = port->rx.frames / port->rx.pps;

	return fmax(1 - port->tx.seconds / fmax(arrived, port->rx.seconds), 0);
}

/* Delay in the sender's own ring grows too, but does not outlast the run. */
static bool was_queued(const struct raw_port *port)
{
	return queue_drained(port) ||
	       (arrived_late(port) &&
		delayed_share(port) > GROWTH_PERCENT / 200);
}

/* A policer drops the long frames of a mix first, so there the bits are counted. */
static double lost_share(const struct raw_port *port)
{
	const struct rx *rx = &port->rx;
	double size = rx->bytes / rx->frames;
	double arrived = 1 - rx->lost / port->tx.frames;

	if (!has_rx(port))
		return or_zero(
			ratio(fmax(port->tx.unsent, frames_not_sent(port)),
			      port->tx.frames));
	/* Tags may come and go on the way. */
	if (rx->lost > 0 && fabs(size - port->tx.size_bytes) > 2 * VLAN_TAG &&
	    port->tx.mixed)
		arrived *= wire_bytes(size) / wire_bytes(port->tx.size_bytes);
	return 1 - arrived;
}

static void weigh(struct verdict *v, const struct raw_port *port,
		  const struct study_log *log, enum asker asker)
{
	double late = was_queued(port) ? delayed_share(port) : 0;
	double sent = sent_percent(port), delay = 100 * late;
	double lost = lost_share(port);
	bool kept_up = filled_the_line(port) || sent == 100;
	struct frame_path p = { .port = port, .log = log };
	struct account *a = &p.account;

	account_open(a, v, asker, 100 * port->tx.wire_bps / sent,
		     sent * (1 - lost) * (1 - late));
	describe(v, port);
	if (isnan(lost)) {
		verdict_evidence(v,
				 "how many of the frames reached %s is unknown",
				 text_of(port->rx.dev));
		account_close(a);
		return;
	}
	if (kept_up && !lost && !delay) {
		close_without_shortfall(&p);
		return;
	}
	if (kept_up)
		a->margin = 100 - fmin(sent, 100);
	else if (known(sent))
		p.gap = 100 - sent;
	else if (!lost && !delay)
		p.gap = 100;
	a->cost = p.gap + 100 * lost + delay;
	claim_arrivals(&p, 100 * lost, delay);
	if (p.gap)
		claim_sender(&p);
	if (!account_doubt(a)->advice.n)
		advise_study(&p);
	account_close(a);
}

/* The same port's fastest trial at this size, with the other way idle. */
static const struct raw_port *find_alone(const struct study_log *log,
					 const struct raw_port *like)
{
	const struct raw_port *found = BLANK(raw_port);

	for_each(trial, log->trials) {
		const struct raw_port *port = same_sender(trial, like);

		if (trial->ports.n == 1 && !trial->unreceived &&
		    same_sizes(port, like) && !(port->tx.pps <= found->tx.pps))
			found = port;
	}
	return found;
}

static void judge_port_of(struct verdict *v, const struct run *run,
			  const struct raw_port *port,
			  const struct study_log *log, enum asker asker)
{
	const struct raw_port *alone = find_alone(log, port);

	if (ended_early(port)) {
		verdict_set(v, LIMIT_UNDETERMINED);
		verdict_evidence(v, "%s sent %s frames and ended by %s",
				 text_of(port->dev), COUNT(port->tx.frames),
				 text_of(end_names[port->end]));
	} else {
		weigh(v, port, log, asker);
	}
	/* The experiments were made on one way alone. */
	if (run->ports.n > 1 && limit_weight(v->limit) &&
	    100 - alone->rx.line_percent >= (100 - port->rx.line_percent) / 2 &&
	    likeness(port->rx.line_percent + 1, alone->rx.line_percent + 1) >=
		    UNCHANGED_SHARE) {
		DEFINE_LOCAL(verdict, first);
		struct account a;

		weigh(&first, alone, log, asker);
		if (limit_weight(first.limit)) {
			account_open(&a, v, asker, port->link_bps,
				     port->rx.line_percent);
			verdict_evidence(
				v,
				"%s gets %s of the line, about as it does alone",
				text_of(port->dev),
				PERCENT(port->rx.line_percent));
			account_adopt(&a, &first, a.cost);
			account_close(&a);
		}
	}
	v->direction = port->direction;
}

void judge_trial(struct verdict *v, const struct run *trial,
		 const struct study_log *log, enum asker asker)
{
	DEFINE_LOCAL(verdict, worst);
	DEFINE_LOCAL(verdict, one);

	for_each(port, trial->ports) {
		judge_port_of(&one, trial, port, log, asker);
		if (!worst.evidence.n || verdict_is_worse(&one, &worst))
			record_move(&worst, &one);
	}
	verdict_copy(v, &worst);
	v->direction = trial->direction;
}

/* Frames that had no carrier to leave by are the link's loss, and not the sender's. */
static struct raw_port as_offered(const struct raw_port *port)
{
	double scale = ratio(frames_due(&port->tx), port->tx.frames);
	struct raw_port view = *port;

	if (scale > 1) {
		view.tx.frames = frames_due(&port->tx);
		view.tx.bytes *= scale;
		view.tx.pps *= scale;
		view.tx.wire_bps *= scale;
		view.tx.line_percent *= scale;
	}
	return view;
}

void judge_raw(struct run *run, enum asker asker)
{
	const struct verdict *worst = NULL;

	judge_probe(run);
	for_each(port, run->ports) {
		struct raw_port offered = as_offered(port);
		struct verdict *v = &port->verdict;

		if (!has_tx(port))
			continue;
		judge_port_of(v, run, &offered, BLANK(study_log), asker);
		if (!worst || verdict_is_worse(v, worst) ||
		    (worst->limit == LIMIT_LINK &&
		     v->limit == LIMIT_REQUESTED_RATE))
			worst = v;
	}
	if (worst)
		verdict_copy(&run->verdict, worst);
}
