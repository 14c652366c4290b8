// SPDX-License-Identifier: GPL-2.0
/* What limited a run of raw frames. The first rule that fits decides. */
#include "cli/format.h"
#include "judge/outcome.h"
#include "judge/verdict.h"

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

static bool receives_here(json_object *port)
{
	return res_get(port, "rx") && !res_get(port, "rx.host");
}

static double least_of_workers(json_object *port, const char *key)
{
	double found = NAN;
	json_object *w;

	res_for_each(w, port, "workers")
		found = fmin(found, res_num(w, key));
	return found;
}

json_object *raw_verdict_open(json_object *port, enum limit limit)
{
	json_object *v = verdict_set(port, limit);
	struct fmt pps = fmt_si(res_num(port, "tx.pps"), "pps");

	if (res_get(port, "tx.line_percent"))
		verdict_evidence(v, "%s sent %s, %s of its %s line",
				 text_of(port, "dev"), pps.s,
				 PERCENT(port, "tx.line_percent"),
				 BPS(port, "link_bps"));
	else
		verdict_evidence(v, "%s sent %s", text_of(port, "dev"), pps.s);
	return v;
}

static bool ended_early(json_object *port)
{
	json_object *v;

	if (res_u64(port, "tx.frames") &&
	    (res_is(port, "end", "count") || res_is(port, "end", "time") ||
	     res_is(port, "end", "interrupted") ||
	     res_is(port, "end", "stopped")))
		return false;
	v = verdict_set(port, LIMIT_UNDETERMINED);
	verdict_evidence(v, "%s sent %s frames and ended by %s",
			 text_of(port, "dev"), COUNT(port, "tx.frames"),
			 text_of(port, "end"));
	return true;
}

/* A short run is mostly its start and its end. */
static bool is_short(json_object *port)
{
	double seconds = res_num(port, "tx.seconds");
	double frames = res_num(port, "tx.frames");

	return !(frames >= 2000 && seconds >= 0.005) &&
	       !(frames >= 200 && seconds >= 0.02);
}

static bool filled_the_line(json_object *port)
{
	double percent = res_num(port, "tx.line_percent");
	json_object *v;

	if (!(percent >= AT_LINE_PERCENT && percent <= ABOVE_LINE_PERCENT) ||
	    (is_short(port) &&
	     !res_get(res_at(port, "streams", 0), "asked.pps")))
		return false;
	v = raw_verdict_open(port, LIMIT_LINK);
	if (res_num(port, "rx.lost") == 0)
		verdict_evidence(v, "every frame arrived on %s",
				 text_of(port, "rx.dev"));
	return true;
}

static bool met_the_request(json_object *port)
{
	json_object *stream;

	res_for_each(stream, port, "streams")
		if (!res_get(stream, "tx.behind_seconds") ||
		    missed_its_rate(stream))
			return false;
	if (!res_len(port, "streams"))
		return false;
	stream = raw_verdict_open(port, LIMIT_REQUESTED_RATE);
	verdict_evidence(stream, "that is what was asked for");
	verdict_advice(stream, "to find the limit, give --rate max");
	return true;
}

static bool paused(json_object *port)
{
	double frames = res_num(port, "tx.nic.rx_pause");
	json_object *v;

	if (!(frames > 0) || res_true(port, "tx.nic.ignores_pause"))
		return false;
	if (judge_far_pause(port))
		return true;
	v = raw_verdict_open(port, LIMIT_PAUSE);
	verdict_evidence(v, "it received %s pause frames during the run",
			 fmt_count(frames).s);
	verdict_advice(v, PAUSE_ADVICE, word_of(port, "dev").s);
	return true;
}

static bool too_short(json_object *port)
{
	json_object *v;

	if (!is_short(port))
		return false;
	v = raw_verdict_open(port, LIMIT_UNDETERMINED);
	verdict_evidence(v, "the run was too short to show a limit");
	verdict_advice(v, "run for a second or more");
	return true;
}

static void advise_sender(json_object *v, json_object *port)
{
	bool ixgbe = res_is(port, "driver", "ixgbe");

	if (res_num(port, "tx_queues") > (double)res_len(port, "workers"))
		verdict_advice(
			v,
			"use more of the port's %.0f queues, each with its own CPU: --cpus LIST",
			res_num(port, "tx_queues"));
	if (ixgbe && !res_is(port, "engine", "offload"))
		verdict_advice(
			v,
			"this port has faster paths: %s--engine offload for one flow (on the 82598, with --proto tcp)",
			res_is(port, "engine", "xdp") ? "" :
							"--engine xdp, or ");
	verdict_advice(v,
		       "larger frames cost about the same each: raise --size");
}

static json_object *most_absent(json_object *port)
{
	json_object *w, *found = res_at(port, "workers", 0);

	res_for_each(w, port, "workers")
		if (res_num(w, "absent_percent") >
		    res_num(found, "absent_percent"))
			found = w;
	return found;
}

static void blame_other_work(json_object *v, json_object *worker)
{
	verdict_evidence(
		v, "other work kept its thread from CPU %s for %s of the run",
		COUNT(worker, "cpu"), PERCENT(worker, "absent_percent"));
	verdict_advice(v, "see what else runs on CPU %s, and stop or move it",
		       COUNT(worker, "cpu"));
}

static bool threads_are_busy(json_object *port)
{
	return least_of_workers(port, "idle_percent") <
		       (receives_here(port) ? SHARED_IDLE_PERCENT :
					      BUSY_IDLE_PERCENT) &&
	       least_of_workers(port, "blocked_percent") <
		       2 * HELD_BLOCKED_PERCENT;
}

/* A worker that waits on a full queue has time to spare, but its interrupt may not. */
static json_object *starved_worker(json_object *port)
{
	json_object *w;

	res_for_each(w, port, "workers")
		if (res_num(w, "blocked_percent") >= HELD_BLOCKED_PERCENT &&
		    res_num(w, "irq_percent") >= IRQ_BUSY_PERCENT)
			return w;
	return NULL;
}

bool sender_is_busy(json_object *port)
{
	return threads_are_busy(port) || starved_worker(port);
}

static bool out_of_interrupt_time(json_object *port)
{
	json_object *w = starved_worker(port), *v;

	if (!w)
		return false;
	v = raw_verdict_open(port, LIMIT_SENDER_CPU);
	verdict_evidence(
		v,
		"queue %s was full, but CPU %s, which empties it, spent %s of the run on interrupts",
		COUNT(w, "queue"), COUNT(w, "irq_cpu"),
		PERCENT(w, "irq_percent"));
	verdict_advice(
		v,
		"an IOMMU that translates makes each frame dear to complete: wirerate inspect %s",
		word_of(port, "dev").s);
	advise_sender(v, port);
	return true;
}

static bool out_of_cpu(json_object *port)
{
	double idle = least_of_workers(port, "idle_percent");
	double blocked = least_of_workers(port, "blocked_percent");
	json_object *v;

	if (!threads_are_busy(port))
		return false;
	v = raw_verdict_open(port, LIMIT_SENDER_CPU);
	verdict_evidence(
		v,
		"its thread was idle for %s of the run, and met a full queue for %s",
		fmt_percent(idle).s, fmt_percent(blocked).s);
	if (receives_here(port)) {
		verdict_evidence(
			v,
			"this host also receives the frames, perhaps on the same CPU");
		if (res_is(port, "rx.driver", "ixgbe") &&
		    !res_is(port, "rx.hook", "xdp"))
			verdict_advice(
				v,
				"count in XDP, which costs far less a frame: add --xdp-recv");
	}
	if (res_num(most_absent(port), "absent_percent") >= ABSENT_PERCENT)
		blame_other_work(v, most_absent(port));
	advise_sender(v, port);
	return true;
}

/* Such a thread finds a full queue whenever it runs, even on a healthy link. */
static bool crowded_out(json_object *port)
{
	json_object *worker = most_absent(port), *v;
	double absent = res_num(worker, "absent_percent");
	double shortfall = AT_LINE_PERCENT - res_num(port, "tx.line_percent");
	bool covers = shortfall > 0 && absent >= shortfall;
	bool held = !covers &&
		    res_num(worker, "blocked_percent") >= HELD_BLOCKED_PERCENT;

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

static bool unexplained(json_object *port)
{
	double blocked = least_of_workers(port, "blocked_percent");
	double idle = least_of_workers(port, "idle_percent");
	json_object *v = raw_verdict_open(port, LIMIT_UNDETERMINED);
	bool direct = !res_is(port, "engine", "qdisc");

	verdict_evidence(
		v,
		"its thread was idle for %s of the run, and met a full queue for %s",
		fmt_percent(idle).s, fmt_percent(blocked).s);
	if (direct && idle >= HELD_IDLE_PERCENT &&
	    blocked >= HELD_BLOCKED_PERCENT &&
	    res_num(port, "tx.line_percent") < AT_LINE_PERCENT) {
		verdict_evidence(
			v,
			"so the hardware held it up, and one run cannot tell the bus from the adapter");
		verdict_suspect(v, LIMIT_BUS);
		verdict_suspect(v, LIMIT_ADAPTER);
	}
	verdict_advice(
		v, "wirerate validate %s --to %s", word_of(port, "dev").s,
		receives_here(port) ? word_of(port, "rx.dev").s : "PORT");
	return true;
}

static bool (*const rules[])(json_object *port) = {
	ended_early, judge_arrivals, filled_the_line, met_the_request,
	paused,	     too_short,	     out_of_cpu,      out_of_interrupt_time,
	crowded_out, unexplained,
};

/* The whole is judged by its slowest port that something held back. */
static double concern(json_object *port)
{
	enum limit limit = verdict_limit(res_get(port, "verdict"));

	if (limit == LIMIT_LINK || limit == LIMIT_REQUESTED_RATE)
		return limit == LIMIT_REQUESTED_RATE;
	return 1 + limit_weight(limit) +
	       1 / (2 + fmax(res_num(port, "tx.line_percent"), 0));
}

void judge_raw(json_object *result)
{
	json_object *port, *worst = NULL;

	res_for_each(port, result, "ports") {
		if (!res_get(port, "tx"))
			continue;
		for (size_t i = 0; !rules[i](port); i++)
			;
		if (!worst || concern(port) > concern(worst))
			worst = port;
	}
	if (worst)
		verdict_copy(result, res_get(worst, "verdict"));
}
