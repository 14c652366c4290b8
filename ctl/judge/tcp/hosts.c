// SPDX-License-Identifier: GPL-2.0
/*
 * The goodput that TCP loses to its two hosts. The kernel's rwnd_limited and sndbuf_limited times
 * are not enough: they blame the window even on a full link, and miss a small send buffer under
 * TCP_NODELAY.
 */
#include "judge/tcp/transfer.h"

/* A core's time is counted in ticks, so a full one may read this low. */
#define FULL_CORE_PERCENT 90
/* A core with this much interrupt load is handling our traffic, even with no thread of ours. */
#define NETWORK_CORE_PERCENT 30
/* A smaller share of time is background noise on any host. */
#define TRACE_PERCENT 2

/* About half of a receive buffer is overhead, so a quarter is a deep queue. */
static bool has_backlog(const struct transfer *w)
{
	return w->in->unread_bytes >= w->in->rcvbuf_bytes / 4;
}

static bool runs_on(const struct tcp_side *end, const struct core_load *core)
{
	for (unsigned int i = 0; i < end->cpus.n; i++)
		if (end->cpus.item[i] == core->cpu)
			return true;
	return false;
}

static double interrupt_percent(const struct core_load *core)
{
	return core->softirq_percent + fmax(core->irq_percent, 0);
}

/*
 * The share of a core used by our threads and by interrupts. A thread's time may include
 * interrupts, so the two are added only if no other process ran there. For a far end that does not
 * time its threads, heavy user time is taken to be another program's.
 */
static double our_percent(const struct tcp_side *end,
			  const struct core_load *core)
{
	double irq = or_zero(interrupt_percent(core));
	double ran = runs_on(end, core) ? NAN : 0;

	for_each(thread, end->threads)
		if (thread->cpu == core->cpu)
			ran = or_zero(ran) + thread->running_percent;
	if (isnan(ran))
		return core->user_percent >= MOSTLY_PERCENT ?
			       core->busy_percent - core->user_percent :
			       core->busy_percent;
	if (core->user_percent + core->system_percent > ran + OFTEN_PERCENT)
		return fmax(ran, irq);
	return fmin(core->busy_percent, ran + irq);
}

/*
 * A core that @end saturated, or NULL. On one host both ends report every core, and a core that
 * only handles interrupts counts as the receiver's.
 */
static const struct core_load *full_core(const struct transfer *w,
					 const struct tcp_side *end)
{
	const struct tcp_side *other = end == w->sender ? w->receiver :
							  w->sender;
	bool shared = w->tcp->same_host;

	if (!shared && !end->load.cores.n &&
	    end->load.busiest.busy_percent >= FULL_CORE_PERCENT)
		return &end->load.busiest;
	for_each(core, end->load.cores) {
		double ours = our_percent(end, core);

		if (shared && runs_on(end, core) && runs_on(other, core))
			ours += our_percent(other, core);
		if (!(fmin(ours, core->busy_percent) >= FULL_CORE_PERCENT))
			continue;
		if (runs_on(end, core))
			return core;
		if (interrupt_percent(core) >= NETWORK_CORE_PERCENT &&
		    (!shared ||
		     (end == w->receiver && !runs_on(w->sender, core))))
			return core;
	}
	return NULL;
}

static const char *name_of(const struct transfer *w, const struct tcp_side *end)
{
	return end == w->receiver ? "receiver" : "sender";
}

static enum limit cpu_limit(const struct transfer *w,
			    const struct tcp_side *end)
{
	return end == w->receiver ? LIMIT_RECEIVER_CPU : LIMIT_SENDER_CPU;
}

static bool blame_shared_core(struct verdict *v, const struct tcp_side *end,
			      const struct core_load *core)
{
	if (!runs_on(end, core) || !(interrupt_percent(core) >= OFTEN_PERCENT))
		return false;
	verdict_evidence(
		v,
		"that core ran both the program and the interrupts, which took %s",
		fmt_percent(interrupt_percent(core)).s);
	if (end->load.cores.n > 1)
		verdict_advice(
			v, FOR_TCP | FOR_COMPARE,
			"put them on separate cores with --cpus, --peer-cpus and --irq-cpus");
	return true;
}

static bool claim_full_core(struct transfer *w)
{
	const struct core_load *tx = full_core(w, w->sender);
	const struct core_load *rx = full_core(w, w->receiver);
	bool receiver = rx && (!tx || has_backlog(w) ||
			       w->out->rwnd_limited_percent >= OFTEN_PERCENT);
	const struct tcp_side *end = receiver ? w->receiver : w->sender;
	const struct core_load *core = receiver ? rx : tx;
	struct verdict *v;

	if (!core)
		return false;
	v = account_claim(&w->account, cpu_limit(w, end),
			  account_left(&w->account));
	verdict_evidence(
		v,
		"the %s's CPU %s was %s busy, and that host's CPUs averaged %s",
		name_of(w, end), COUNT(core->cpu), PERCENT(core->busy_percent),
		PERCENT(end->load.mean_percent));
	if (tx && rx)
		verdict_evidence(v, "the other end's CPU %s was full too",
				 COUNT(receiver ? tx->cpu : rx->cpu));
	blame_shared_core(v, end, core);
	if (w->flows < (double)end->load.cores.n)
		verdict_advice(v, FOR_TCP,
			       "spread the work over more cores with --flows");
	/* A message that fits one segment gains nothing by a larger one. */
	if (!(w->out->path_mtu_bytes >= 9000) &&
	    !(has_transactions(w->tcp->pattern) &&
	      (double)MAX(w->tcp->settings.size[NEAR],
			  w->tcp->settings.size[FAR]) <= w->out->mss_bytes))
		verdict_advice(v, FOR_ANY, "reduce the work with a larger MTU");
	return true;
}

/*
 * The goodput lost because @end did not run for @percent of the time. Buffers hide short pauses,
 * so it is capped by the time that the sender had no data, or no window.
 */
static double cost_of_pause(struct transfer *w, const struct tcp_side *end,
			    double percent)
{
	double *shown = end == w->sender ? &w->dry_percent : &w->closed_percent;
	double cost = percent;

	if (!(percent >= TRACE_PERCENT))
		return 0;
	if (has_transactions(w->tcp->pattern)) {
		/* Other requests keep the wire busy meanwhile. */
		cost = fmin(cost, 100 - or_zero(w->out->queued_percent));
	} else {
		/* A receiver with no CPU does not even acknowledge. */
		double silent = end == w->receiver && w->out->retransmits == 0 ?
					or_zero(w->out->stalled_percent) :
					0;

		cost = fmin(cost, *shown + silent);
		*shown = fmax(*shown - cost, 0);
	}
	return cost >= TRACE_PERCENT ? cost : 0;
}

static void claim_held_up(struct transfer *w, const struct tcp_side *end)
{
	double cost = cost_of_pause(w, end,
				    100 * end->held_up_seconds / end->seconds);
	struct verdict *v;

	if (!cost)
		return;
	v = account_claim(&w->account,
			  end == w->sender ? LIMIT_SENDER_APPLICATION :
					     LIMIT_RECEIVER_APPLICATION,
			  cost);
	verdict_evidence(
		v,
		"the test itself was held up: its %s was stopped for %s of %s",
		name_of(w, end), SECONDS(end->held_up_seconds),
		SECONDS(end->seconds));
	verdict_advice(
		v, FOR_ANY,
		"this says nothing of the link; repeat the test, and let it run");
}

/* Charges other processes with the time that our thread waited for its CPU. */
static void claim_other_work(struct transfer *w, const struct tcp_side *end)
{
	const struct tcp_thread *most = array_at(end->threads, 0);
	struct verdict *v;
	double cost;

	for_each(thread, end->threads)
		if (thread->waiting_percent > most->waiting_percent)
			most = thread;
	if (!(most->waiting_percent >= TRACE_PERCENT))
		return;
	cost = cost_of_pause(w, end,
			     most->waiting_percent + most->running_percent);
	/* The buffers hid the wait, but the busy core may also have delayed interrupts. */
	if (!cost && most->waiting_percent >= FULL_CORE_PERCENT &&
	    !queue_is_here(w))
		account_suspect(&w->account, cpu_limit(w, end),
				account_left(&w->account));
	if (!cost)
		return;
	v = account_claim(&w->account, cpu_limit(w, end), cost);
	verdict_evidence(
		v,
		"other work kept the %s's thread from CPU %s for %s of the time",
		name_of(w, end), COUNT(most->cpu),
		PERCENT(most->waiting_percent));
	for_each(core, end->load.cores)
		if (core->cpu == most->cpu && blame_shared_core(v, end, core))
			return;
	verdict_advice(
		v, FOR_ANY,
		"see what else runs on CPU %s%s, or choose another with %s",
		COUNT(most->cpu), ON(host_of(w, end)),
		end == &w->tcp->side[NEAR] ? "--cpus" : "--peer-cpus");
}

/* Blames a slow reader. If we see the sender's socket, it must have waited for the window. */
static bool claim_slow_reader(struct transfer *w)
{
	bool shut = w->out->peer_window_bytes < w->out->mss_bytes;
	struct verdict *v;

	if ((!has_backlog(w) && !shut) || w->closed_percent < OFTEN_PERCENT)
		return false;
	v = account_claim(&w->account, LIMIT_RECEIVER_APPLICATION,
			  fmin(w->closed_percent, account_left(&w->account)));
	if (has_backlog(w))
		verdict_evidence(v,
				 "%s lay unread in the receiver's buffer of %s",
				 BYTES(w->in->unread_bytes),
				 BYTES(w->in->rcvbuf_bytes));
	else
		verdict_evidence(v, "the receiver kept its window shut");
	verdict_advice(
		v, FOR_ANY,
		"see what the receiving program waits for; a larger buffer will not help");
	return true;
}

/* Gives each flow's bandwidth-delay product, and says which buffer to raise. */
static void advise_buffer(const struct transfer *w, struct verdict *v,
			  bool sends)
{
	const struct tcp_side *end = sends ? w->sender : w->receiver;
	double bytes = w->ceiling_bps / 8 * w->out->rtt_min_ns / NSEC_PER_SEC /
		       w->flows;
	const char *sysctl = sends ? "tcp_wmem" : "tcp_rmem";

	if (bytes > 0)
		verdict_evidence(
			v,
			"the link holds %s a flow in its least round trip of %s",
			fmt_bytes(round(bytes)).s, NS(w->out->rtt_min_ns));
	if (record_known(sends ? &end->sndbuf : &end->rcvbuf))
		verdict_advice(v, FOR_TCP, "raise %s, or leave it out",
			       sends ? "--sndbuf" : "--rcvbuf");
	else
		verdict_advice(v, FOR_TCP | FOR_COMPARE,
			       "raise the sysctl net.ipv4.%s%s", sysctl,
			       ON(host_of(w, end)));
	verdict_advice(
		v, FOR_SOCKETS,
		"raise the %s, or leave it unset and raise the sysctl net.ipv4.%s",
		sends ? "sender's SO_SNDBUF" : "receiver's SO_RCVBUF", sysctl);
}

static void claim_receive_window(struct transfer *w)
{
	struct verdict *v = claim_window(w, LIMIT_RECEIVE_WINDOW);

	verdict_evidence(
		v,
		"the sender waited on the receiver's window of %s for %s of the time",
		BYTES(w->out->peer_window_bytes),
		PERCENT(w->out->rwnd_limited_percent));
	advise_buffer(w, v, false);
	if (!known(w->in->unread_bytes))
		verdict_advice(
			v, FOR_ANY,
			"a slow reader closes the window too; to tell, run wirerate sockets at the receiver");
}

static void claim_send_buffer(struct transfer *w)
{
	struct verdict *v = claim_window(w, LIMIT_SEND_BUFFER);

	verdict_evidence(
		v,
		"the send buffer of %s was full in %s of the samples, yet TCP had run out of data in %s",
		BYTES(w->out->sndbuf_bytes),
		PERCENT(w->out->sndbuf_full_percent),
		PERCENT(w->out->app_limited_percent));
	advise_buffer(w, v, true);
}

static void claim_slow_writer(struct transfer *w)
{
	const struct core_load *core = &w->load->busiest;
	struct verdict *v =
		account_claim(&w->account, LIMIT_SENDER_APPLICATION,
			      fmin(w->dry_percent, account_left(&w->account)));

	verdict_evidence(
		v,
		"TCP had run out of data for %s of the time, and its buffer was full for only %s",
		PERCENT(w->dry_percent), PERCENT(w->out->sndbuf_full_percent));
	if (core->busy_percent >= FULL_CORE_PERCENT)
		verdict_evidence(v,
				 "CPU %s was full, perhaps with that program",
				 COUNT(core->cpu));
	verdict_advice(
		v, FOR_ANY,
		"see what the sending program waits for: a disk, a CPU or its peer's answers");
}

void claim_hosts(struct transfer *w)
{
	const struct socket_stats *out = w->out;

	/* A socket that is not busy has nothing to send and nothing in flight. */
	w->dry_percent =
		fmax(out->app_limited_percent, 100 - out->busy_percent);
	w->closed_percent = out->rwnd_limited_percent;
	if (claim_full_core(w))
		return;
	claim_held_up(w, w->sender);
	claim_held_up(w, w->receiver);
	claim_other_work(w, w->sender);
	claim_other_work(w, w->receiver);
	if (claim_slow_reader(w))
		return;
	if (w->closed_percent >= MOSTLY_PERCENT)
		claim_receive_window(w);
	else if (w->dry_percent >= MOSTLY_PERCENT &&
		 fmax(out->sndbuf_full_percent, out->sndbuf_limited_percent) >=
			 MOSTLY_PERCENT)
		claim_send_buffer(w);
	else if (w->dry_percent >= MOSTLY_PERCENT &&
		 !has_transactions(w->tcp->pattern))
		claim_slow_writer(w);
}
