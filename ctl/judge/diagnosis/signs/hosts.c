// SPDX-License-Identifier: GPL-2.0
/*
 * What the two hosts of a TCP flow were doing. The kernel's rwnd_limited and sndbuf_limited
 * times are not enough: they blame the window even on a full link, and miss a small send buffer
 * under TCP_NODELAY.
 */
#include "judge/diagnosis/diagnosis.h"

/* A socket that is not busy has nothing to send and nothing in flight. */
double dry_percent(const struct subject *w)
{
	return fmax(w->out->app_limited_percent, 100 - w->out->busy_percent);
}

bool has_backlog(const struct subject *w)
{
	return w->in->unread_bytes >= th.backlog_share * w->in->rcvbuf_bytes;
}

bool runs_on(const struct tcp_side *end, const struct core_load *core)
{
	for (unsigned int i = 0; i < end->cpus.n; i++)
		if (end->cpus.item[i] == core->cpu)
			return true;
	return false;
}

double interrupt_percent(const struct core_load *core)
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
		return core->user_percent >= th.mostly_percent ?
			       core->busy_percent - core->user_percent :
			       core->busy_percent;
	if (core->user_percent + core->system_percent > ran + th.often_percent)
		return fmax(ran, irq);
	return fmin(core->busy_percent, ran + irq);
}

/*
 * A core that @end saturated, or NULL. On one host both ends report every core, and a core that
 * only handles interrupts counts as the receiver's.
 */
static const struct core_load *full_core(const struct subject *w,
					 const struct tcp_side *end)
{
	const struct tcp_side *other = end == w->sender ? w->receiver :
							  w->sender;
	bool shared = w->tcp->same_host;

	if (!shared && !end->load.cores.n &&
	    end->load.busiest.busy_percent >= th.full_core_percent)
		return &end->load.busiest;
	for_each(core, end->load.cores) {
		double ours = our_percent(end, core);

		if (shared && runs_on(end, core) && runs_on(other, core))
			ours += our_percent(other, core);
		if (!(fmin(ours, core->busy_percent) >= th.full_core_percent))
			continue;
		if (runs_on(end, core))
			return core;
		if (interrupt_percent(core) >= th.irq_ours_percent &&
		    (!shared ||
		     (end == w->receiver && !runs_on(w->sender, core))))
			return core;
	}
	return NULL;
}

const struct tcp_thread *most_waiting(const struct tcp_side *end)
{
	const struct tcp_thread *most = array_at(end->threads, 0);

	for_each(thread, end->threads)
		if (thread->waiting_percent > most->waiting_percent)
			most = thread;
	return most;
}

/* Buffers hide short pauses, so one costs no more than the time that it @showed for. */
static double cost_of_pause(double percent, double *showed)
{
	double cost = fmin(percent, *showed);

	if (!(percent >= th.trace_percent && cost >= th.trace_percent))
		return 0;
	*showed -= cost;
	return cost;
}

/* Returns the time without data, or without a window, that @end's pauses do not explain. */
static double find_pauses(struct subject *w, const struct tcp_side *end,
			  double *stopped, double *waited, struct maybe *full)
{
	const struct tcp_thread *most = most_waiting(end);
	double shown = end == w->sender ? dry_percent(w) :
					  w->out->rwnd_limited_percent;
	bool turns = has_transactions(w->tcp->pattern);
	double left = shown;

	/* Other requests keep the wire busy. A receiver with no CPU does not even acknowledge. */
	if (turns)
		left = 100 - or_zero(w->out->queued_percent);
	else if (end == w->receiver && w->out->retransmits == 0)
		left += or_zero(w->out->stalled_percent);
	/* A thread that ran, or waited for a CPU, was not stopped. */
	*stopped =
		cost_of_pause(lower(100 * end->held_up_seconds / end->seconds,
				    100 - or_zero(most->running_percent +
						  most->waiting_percent)),
			      &left);
	*waited = most->waiting_percent >= th.trace_percent ?
			  cost_of_pause(most->waiting_percent +
						(turns ? 0 :
							 most->running_percent),
					&left) :
			  0;
	/* The buffers hid the wait, but the busy core may also have delayed interrupts. */
	if (most->waiting_percent >= th.full_core_percent && !*waited &&
	    !queue_is_here(w))
		*full = UNSURE;
	return higher(shown - *stopped - *waited, 0);
}

static bool is_throttled(const struct tcp_side *end)
{
	return 100 * end->throttled_seconds >= th.often_percent * end->seconds;
}

bool find_host_signs(struct subject *w)
{
	const struct core_load *tx = full_core(w, w->sender);
	const struct core_load *rx = full_core(w, w->receiver);
	const struct socket_stats *out = w->out;
	bool receiver = rx && (!tx || has_backlog(w) ||
			       out->rwnd_limited_percent >= th.often_percent);
	struct signs *g = &w->signs;
	double dry, closed;

	g->throttled =
		maybe(is_throttled(w->sender) || is_throttled(w->receiver));
	g->sender_core_full = maybe(g->throttled.no && tx && !receiver);
	g->receiver_core_full = maybe(g->throttled.no && receiver);
	g->receiving_fills_core = NO;
	w->core = receiver ? rx : tx;
	if (w->core || g->throttled.yes)
		return true;
	dry = find_pauses(w, w->sender, &g->sender_stopped_percent,
			  &g->sender_waited_percent, &g->sender_core_full);
	closed = find_pauses(w, w->receiver, &g->receiver_stopped_percent,
			     &g->receiver_waited_percent,
			     &g->receiver_core_full);
	/* If we see the sender's socket, it must have waited for the window. */
	if ((has_backlog(w) || out->peer_window_bytes < out->mss_bytes) &&
	    !(closed < th.often_percent)) {
		g->unread_percent = fmin(closed, w->cost);
		closed = 0;
		dry = 0;
	}
	g->receive_window_full =
		reaches(or_zero(closed), th.often_percent, th.mostly_percent);
	g->send_buffer_full =
		maybe(!g->receive_window_full.yes && dry >= th.often_percent &&
		      fmax(out->sndbuf_full_percent,
			   out->sndbuf_limited_percent) >= th.mostly_percent);
	if (!g->receive_window_full.yes && g->send_buffer_full.no &&
	    dry >= th.mostly_percent && !has_transactions(w->tcp->pattern))
		g->unwritten_percent = fmin(dry, w->cost);
	return false;
}
