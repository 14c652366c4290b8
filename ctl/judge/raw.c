// SPDX-License-Identifier: GPL-2.0
/* What limited a run of raw frames. The first rule that fits decides. */
#include "judge/judge.h"

#define AT_LINE_PERCENT 99
#define ABOVE_LINE_PERCENT 101
/* A thread that waits less than this had no time to spare. */
#define BUSY_IDLE_PERCENT 5
/* One that waits more than this, on a full queue, was held up. */
#define HELD_IDLE_PERCENT 10
#define HELD_BLOCKED_PERCENT 10
/* Both, when receiving may take the thread's CPU while it seems to wait. */
#define SHARED_IDLE_PERCENT 15
/* Kept from its CPU for this long, a thread cannot measure the hardware. */
#define ABSENT_PERCENT 2
/* A CPU with less of its time in interrupts still has gaps between them. */
#define IRQ_BUSY_PERCENT 80

static bool receives_here(const struct raw_port *port)
{
	return has_rx(port) && !port->rx.host;
}

/* The least that any worker was idle, and the least that any was blocked. */
static struct raw_worker least_of_workers(const struct raw_port *port)
{
	struct raw_worker least = UNKNOWN(raw_worker);

	for_each(w, port->workers) {
		least.idle_percent = fmin(least.idle_percent, w->idle_percent);
		least.blocked_percent =
			fmin(least.blocked_percent, w->blocked_percent);
	}
	return least;
}

struct verdict *raw_verdict_open(struct raw_port *port, enum limit limit)
{
	struct verdict *v = verdict_set(&port->verdict, limit);

	if (known(port->tx.line_percent))
		verdict_evidence(v, "%s sent %s, %s of its %s line",
				 text_of(port->dev), PPS(port->tx.pps),
				 PERCENT(port->tx.line_percent),
				 BPS(port->link_bps));
	else
		verdict_evidence(v, "%s sent %s", text_of(port->dev),
				 PPS(port->tx.pps));
	return v;
}

static bool ended_early(struct raw_port *port)
{
	struct verdict *v;

	if (port->tx.frames > 0 &&
	    (ran_its_course(port->end) || port->end == END_INTERRUPTED ||
	     port->end == WIRERATE_END_STOPPED))
		return false;
	v = verdict_set(&port->verdict, LIMIT_UNDETERMINED);
	verdict_evidence(v, "%s sent %s frames and ended by %s",
			 text_of(port->dev), COUNT(port->tx.frames),
			 text_of(end_names[port->end]));
	return true;
}

/* A short run is mostly its start and its end. */
static bool is_short(const struct raw_port *port)
{
	double seconds = port->tx.seconds;
	double frames = port->tx.frames;

	return !(frames >= 2000 && seconds >= 0.005) &&
	       !(frames >= 200 && seconds >= 0.02);
}

static bool filled_the_line(struct raw_port *port)
{
	double percent = port->tx.line_percent;
	struct verdict *v;

	if (!(percent >= AT_LINE_PERCENT && percent <= ABOVE_LINE_PERCENT) ||
	    (is_short(port) && !known(array_at(port->streams, 0)->asked.pps)))
		return false;
	v = raw_verdict_open(port, LIMIT_LINK);
	if (port->rx.lost == 0)
		verdict_evidence(v, "every frame arrived on %s",
				 text_of(port->rx.dev));
	return true;
}

static bool met_the_request(struct raw_port *port)
{
	struct verdict *v;

	for_each(stream, port->streams)
		if (!known(stream->tx.behind_seconds) ||
		    missed_its_rate(stream))
			return false;
	if (!port->streams.n)
		return false;
	v = raw_verdict_open(port, LIMIT_REQUESTED_RATE);
	verdict_evidence(v, "that is what was asked for");
	verdict_advice(v, ADVICE_OPTION, "to find the limit, give --rate max");
	return true;
}

static bool paused(struct raw_port *port)
{
	double frames = port->tx.nic.rx_pause;
	struct verdict *v;

	if (!(frames > 0) || port->tx.nic.ignores_pause.yes)
		return false;
	if (judge_far_pause(port))
		return true;
	v = raw_verdict_open(port, LIMIT_PAUSE);
	verdict_evidence(v, "it received %s pause frames during the run",
			 COUNT(frames));
	verdict_advice(v, ADVICE_CHECK, PAUSE_ADVICE, word_of(port->dev).s);
	return true;
}

static bool too_short(struct raw_port *port)
{
	struct verdict *v;

	if (!is_short(port))
		return false;
	v = raw_verdict_open(port, LIMIT_UNDETERMINED);
	verdict_evidence(v, "the run was too short to show a limit");
	verdict_advice(v, ADVICE_CHECK, "run for a second or more");
	return true;
}

static void advise_sender(struct verdict *v, const struct raw_port *port)
{
	bool ixgbe = text_is(port->driver, "ixgbe");

	if (port->tx_queues > (double)port->workers.n)
		verdict_advice(
			v, ADVICE_OPTION,
			"use more of the port's %.0f queues, each with its own CPU: --cpus LIST",
			port->tx_queues);
	if (ixgbe && port->engine != WIRERATE_ENGINE_OFFLOAD)
		verdict_advice(
			v, ADVICE_OPTION,
			"this port has faster paths: %s--engine offload for one flow (on the 82598, with --proto tcp)",
			port->engine == WIRERATE_ENGINE_XDP ?
				"" :
				"--engine xdp, or ");
	verdict_advice(v, ADVICE_OPTION,
		       "larger frames cost about the same each: raise --size");
}

static const struct raw_worker *most_absent(const struct raw_port *port)
{
	const struct raw_worker *found = array_at(port->workers, 0);

	for_each(w, port->workers)
		if (w->absent_percent > found->absent_percent)
			found = w;
	return found;
}

static void blame_other_work(struct verdict *v, const struct raw_worker *worker)
{
	verdict_evidence(
		v, "other work kept its thread from CPU %s for %s of the run",
		COUNT(worker->cpu), PERCENT(worker->absent_percent));
	verdict_advice(v, ADVICE_CHECK,
		       "see what else runs on CPU %s, and stop or move it",
		       COUNT(worker->cpu));
}

static bool threads_are_busy(const struct raw_port *port)
{
	return least_of_workers(port).idle_percent <
		       (receives_here(port) ? SHARED_IDLE_PERCENT :
					      BUSY_IDLE_PERCENT) &&
	       least_of_workers(port).blocked_percent <
		       2 * HELD_BLOCKED_PERCENT;
}

/* A worker that waits on a full queue has time to spare, but its interrupt may not. */
static const struct raw_worker *starved_worker(const struct raw_port *port)
{
	for_each(w, port->workers)
		if (w->blocked_percent >= HELD_BLOCKED_PERCENT &&
		    w->irq_percent >= IRQ_BUSY_PERCENT)
			return w;
	return NULL;
}

bool sender_is_busy(const struct raw_port *port)
{
	return threads_are_busy(port) || starved_worker(port);
}

static bool out_of_interrupt_time(struct raw_port *port)
{
	const struct raw_worker *w = starved_worker(port);
	struct verdict *v;

	if (!w)
		return false;
	v = raw_verdict_open(port, LIMIT_SENDER_CPU);
	verdict_evidence(
		v,
		"queue %s was full, but CPU %s, which empties it, spent %s of the run on interrupts",
		COUNT(w->queue), COUNT(w->irq_cpu), PERCENT(w->irq_percent));
	verdict_advice(
		v, ADVICE_RUN,
		"an IOMMU that translates makes each frame dear to complete: wirerate inspect %s",
		word_of(port->dev).s);
	advise_sender(v, port);
	return true;
}

static bool out_of_cpu(struct raw_port *port)
{
	double idle = least_of_workers(port).idle_percent;
	double blocked = least_of_workers(port).blocked_percent;
	struct verdict *v;

	if (!threads_are_busy(port))
		return false;
	v = raw_verdict_open(port, LIMIT_SENDER_CPU);
	verdict_evidence(
		v,
		"its thread was idle for %s of the run, and met a full queue for %s",
		PERCENT(idle), PERCENT(blocked));
	if (receives_here(port)) {
		verdict_evidence(
			v,
			"this host also receives the frames, perhaps on the same CPU");
		if (text_is(port->rx.driver, "ixgbe") &&
		    port->rx.hook != HOOK_XDP)
			verdict_advice(
				v, ADVICE_XDP_RECV,
				"count in XDP, which costs far less a frame: add --xdp-recv");
	}
	if (most_absent(port)->absent_percent >= ABSENT_PERCENT)
		blame_other_work(v, most_absent(port));
	advise_sender(v, port);
	return true;
}

/* Such a thread finds a full queue whenever it runs, even on a healthy link. */
static bool crowded_out(struct raw_port *port)
{
	const struct raw_worker *worker = most_absent(port);
	struct verdict *v;
	double absent = worker->absent_percent;
	double shortfall = AT_LINE_PERCENT - port->tx.line_percent;
	bool covers = shortfall > 0 && absent >= shortfall;
	bool held = !covers && worker->blocked_percent >= HELD_BLOCKED_PERCENT;

	if (!covers && !(absent >= ABSENT_PERCENT))
		return false;
	v = raw_verdict_open(port,
			     held ? LIMIT_UNDETERMINED : LIMIT_SENDER_CPU);
	blame_other_work(v, worker);
	if (held) {
		verdict_evidence(
			v,
			"it also met a full queue, so there may be a second limit");
		verdict_suspect(v, LIMIT_SENDER_CPU);
	}
	return true;
}

static bool unexplained(struct raw_port *port)
{
	double blocked = least_of_workers(port).blocked_percent;
	double idle = least_of_workers(port).idle_percent;
	struct verdict *v = raw_verdict_open(port, LIMIT_UNDETERMINED);
	bool direct = port->engine != WIRERATE_ENGINE_QDISC;

	verdict_evidence(
		v,
		"its thread was idle for %s of the run, and met a full queue for %s",
		PERCENT(idle), PERCENT(blocked));
	if (direct && idle >= HELD_IDLE_PERCENT &&
	    blocked >= HELD_BLOCKED_PERCENT &&
	    port->tx.line_percent < AT_LINE_PERCENT) {
		verdict_evidence(
			v,
			"so the hardware held it up, and one run cannot tell the bus from the adapter");
		verdict_suspect(v, LIMIT_BUS);
		verdict_suspect(v, LIMIT_ADAPTER);
	}
	verdict_advice(v, ADVICE_RUN, "wirerate validate %s --to %s",
		       word_of(port->dev).s,
		       receives_here(port) ? word_of(port->rx.dev).s : "PORT");
	return true;
}

static bool (*const rules[])(struct raw_port *port) = {
	ended_early, judge_arrivals, filled_the_line, met_the_request,
	paused,	     too_short,	     out_of_cpu,      out_of_interrupt_time,
	crowded_out, unexplained,
};

/* The whole is judged by its slowest port that something held back. */
static double concern(const struct raw_port *port)
{
	enum limit limit = port->verdict.limit;

	if (limit == LIMIT_LINK || limit == LIMIT_REQUESTED_RATE)
		return limit == LIMIT_REQUESTED_RATE;
	return 1 + limit_weight(limit) +
	       1 / (2 + fmax(port->tx.line_percent, 0));
}

void judge_raw(struct run *run)
{
	const struct raw_port *worst = NULL;

	for_each(port, run->ports) {
		if (!has_tx(port))
			continue;
		for (size_t i = 0; !rules[i](port); i++)
			;
		if (!worst || concern(port) > concern(worst))
			worst = port;
	}
	if (worst)
		verdict_copy(&run->verdict, &worst->verdict);
}
