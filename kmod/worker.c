// SPDX-License-Identifier: GPL-2.0
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "engine/engine.h"
#include "rx.h"
#include "rxq/rxq.h"
#include "worker.h"

/* Time for every thread to wake, so that they start together. */
#define WR_LEAD_NS (2 * NSEC_PER_MSEC)
/* A shorter wait costs more to sleep through than to spin. */
#define WR_SPIN_NS (15 * NSEC_PER_USEC)
/* Longer than a driver normally goes between two completion interrupts. */
#define WR_POLL_NS (250 * NSEC_PER_USEC)
/* Longer than a CPU takes to wake, or to serve an interrupt. */
#define WR_LATE_NS (250 * NSEC_PER_USEC)
/* An idle round that was this short had no interrupt in it. */
#define WR_UNBROKEN_NS NSEC_PER_USEC
#define WR_STALL_NS (3 * NSEC_PER_SEC)
#define WR_DRAIN_NS NSEC_PER_SEC
/* How often an unpaced stream looks for its carrier. */
#define WR_DARK_NS NSEC_PER_MSEC

/* The step functions return when they next have work; 0 after doing some. */
#define WR_FINISHED U64_MAX

/* Looks less often the longer the driver takes, at a small cost in delay. */
static u64 wr_back_off(u64 now, u64 since)
{
	return now + min_t(u64, (now - since) / 8, 10 * NSEC_PER_MSEC);
}

static u64 wr_stream_drain(struct wr_stream *s, u64 now)
{
	u32 held = s->engine->held(s);

	/* A driver may sit on frames that have left. That is no sending time. */
	if (s->stats.frames && (!s->draining_since || held < s->stats.held))
		WRITE_ONCE(s->stats.last_ns, ktime_get_ns());
	WRITE_ONCE(s->stats.held, held);
	if (!s->draining_since)
		s->draining_since = now;
	if (held && now - s->draining_since < WR_DRAIN_NS &&
	    !kthread_should_stop())
		return wr_back_off(now, s->draining_since);
	return WR_FINISHED;
}

static __always_inline void wr_stream_unblock(struct wr_stream *s, u64 now)
{
	if (!s->blocked_since)
		return;
	WRITE_ONCE(s->stats.blocked_ns,
		   s->stats.blocked_ns + now - s->blocked_since);
	s->blocked_since = 0;
}

static u64 wr_stream_finish(struct wr_stream *s, enum wirerate_end why, u64 now)
{
	/* Time may run out on a queue that stopped well before. */
	wr_stream_unblock(s, now);
	WRITE_ONCE(s->end, why);
	return wr_stream_drain(s, now);
}

/* A stream that loses a shared queue to another has not met a stall. */
static bool wr_queue_moves(const struct wr_stream *s, u64 now)
{
	const struct wr_sender *sender;

	list_for_each_entry(sender, &s->worker->run->senders, node) {
		for (u32 i = 0; i < sender->nr_streams; i++) {
			const struct wr_stream *other = sender->stream[i];

			if (sender->port.dev == wr_stream_dev(s) &&
			    other->queue == s->queue &&
			    other->hardware_queue == s->hardware_queue &&
			    READ_ONCE(other->stats.last_ns) + WR_STALL_NS > now)
				return true;
		}
	}
	return false;
}

static u64 wr_stream_blocked(struct wr_stream *s, u64 now)
{
	struct wr_port *port = &s->sender->port;
	enum wirerate_end fault = wr_port_fault(port);

	if (!fault && READ_ONCE(port->dark)) {
		wr_stream_unblock(s, now);
		s->dark_since = now;
		s->due_before = s->stats.frames + s->stats.unsent;
		return now;
	}
	if (!s->blocked_since)
		s->blocked_since = now;
	if (!fault && now - s->blocked_since > WR_STALL_NS &&
	    !wr_queue_moves(s, now))
		fault = WIRERATE_END_STALLED;
	if (fault)
		wr_port_fail(port, fault);
	if (now - s->blocked_since < WR_POLL_NS)
		return now;
	return wr_back_off(now, s->blocked_since);
}

static void wr_stream_count(struct wr_stream *s, u32 sent, u64 now)
{
	struct wr_stream_stats *stats = &s->stats;

	wr_stream_unblock(s, now);
	if (!stats->frames)
		WRITE_ONCE(stats->first_ns, now);
	WRITE_ONCE(stats->last_ns, now);
	WRITE_ONCE(stats->frames, stats->frames + sent);
	WRITE_ONCE(stats->bytes,
		   stats->bytes + wr_cursor_advance(&s->cursor, sent));
	s->left -= sent;
}

/* An unpaced stream would have gone on at the rate that it had. */
static u64 wr_stream_forgone(const struct wr_stream *s, u64 now)
{
	u64 start_ns = s->worker->run->start_ns;
	u64 before_ns = max_t(u64, s->dark_since - start_ns, WR_DARK_NS);
	u64 due = s->due_before +
		  wr_muldiv(s->due_before, now - s->dark_since, before_ns);

	return min(due - s->stats.frames - s->stats.unsent, s->left);
}

/*
 * Passes over the frames that are due while there is no carrier. They use up
 * their numbers, so that any receiver sees them as lost, and knows the next.
 */
static u64 wr_stream_pass_over(struct wr_stream *s, u32 due, u64 now)
{
	bool paced = s->pace.timing.schedule.rate;
	u64 n = paced ? due : wr_stream_forgone(s, now);

	wr_pace_commit(&s->pace, due);
	wr_cursor_seek(&s->cursor, s->cursor.index + n);
	if (s->engine->skip)
		s->engine->skip(s, n);
	s->left -= n;
	s->window = s->engine->batch;
	WRITE_ONCE(s->stats.unsent, s->stats.unsent + n);
	wr_port_watch(&s->sender->port, n);
	return paced ? 0 : now + WR_DARK_NS;
}

/*
 * Streams that share a thread take short turns, or one would starve another. On a
 * queue of its own, a whole batch is short.
 */
static u32 wr_stream_turn(const struct wr_stream *s)
{
	return s->engine->batch /
	       (s->hardware_queue || list_is_singular(&s->worker->streams) ? 1 :
									     4);
}

static u64 wr_stream_step(struct wr_stream *s, const struct wr_run *run,
			  u64 now)
{
	u32 due, sent;

	if (s->draining_since)
		return wr_stream_drain(s, now);
	if (!s->left)
		return wr_stream_finish(s, WIRERATE_END_COUNT, now);
	if (READ_ONCE(run->end))
		return wr_stream_finish(s, WIRERATE_END_NONE, now);
	if (now < run->start_ns)
		return run->start_ns;

	due = wr_pace_plan(&s->pace, &s->cursor, now - run->start_ns,
			   min_t(u64, s->left, s->window));
	if (!due && s->pace.wake_ns == U64_MAX)
		return wr_stream_finish(s, WIRERATE_END_TIME, now);
	if (!due)
		return run->start_ns + s->pace.wake_ns;

	if (unlikely(s->dark_since)) {
		if (wr_port_watch(&s->sender->port, 0))
			return wr_stream_pass_over(s, due, now);
		s->dark_since = 0;
	}

	wr_cursor_set_time(&s->cursor, now);
	s->cursor.dst_mac = READ_ONCE(s->sender->new_dst_mac);
	sent = s->engine->xmit(s, due);
	if (!sent)
		return wr_stream_blocked(s, now);
	/* A frame that finds no room was prepared in vain, so ask for less. */
	s->window =
		min(sent < due ? 2 * sent : 2 * s->window, wr_stream_turn(s));
	wr_pace_commit(&s->pace, sent);
	wr_stream_count(s, sent, now);
	return 0;
}

static void wr_worker_leave_queues(struct wr_worker *w)
{
	struct wr_rxq *q;

	list_for_each_entry(q, &w->queues, node)
		wr_rxq_leave(q);
}

/* Sleeps, unless the run was told to end since the caller saw @end. */
static void wr_worker_sleep(struct wr_worker *w, u64 until,
			    enum wirerate_end end)
{
	ktime_t expires = ns_to_ktime(until);

	wr_worker_leave_queues(w);
	set_current_state(TASK_IDLE);
	if (READ_ONCE(w->run->end) == end && !kthread_should_stop())
		schedule_hrtimeout_range(&expires, 0, HRTIMER_MODE_ABS);
	__set_current_state(TASK_RUNNING);
}

/* Returns when the next stream has work; 0 if any sent. */
static u64 wr_worker_round(struct wr_worker *w, u64 *now, bool *timed_out)
{
	struct wr_stream *s, *next;
	u64 wake = WR_FINISHED;
	struct wr_rxq *q;

	list_for_each_entry_safe(s, next, &w->streams, node) {
		u64 when = wr_stream_step(s, w->run, *now);

		if (!when) {
			*now = ktime_get_ns();
		} else if (when == WR_FINISHED) {
			*timed_out |= s->end == WIRERATE_END_TIME;
			list_del(&s->node);
		}
		wake = min(wake, when);
	}
	list_for_each_entry(q, &w->queues, node) {
		if (wr_rxq_serve(q, *now)) {
			*now = q->polled_ns;
			wake = 0;
		}
	}
	return wake;
}

/* The last frame of a slow run leaves well before its time is up. */
static void wr_worker_see_out(struct wr_worker *w)
{
	u64 end_ns = w->run->start_ns + w->run->time_ns;
	struct wr_sender *sender;

	wr_worker_sleep(w, end_ns, WIRERATE_END_NONE);
	if (!READ_ONCE(w->run->end) || ktime_get_ns() >= end_ns)
		return;
	list_for_each_entry(sender, &w->run->senders, node) {
		for (u32 i = 0; i < sender->nr_streams; i++) {
			struct wr_stream *s = sender->stream[i];

			if (s->worker == w && s->end == WIRERATE_END_TIME)
				WRITE_ONCE(s->end, WIRERATE_END_NONE);
		}
	}
}

/*
 * Books the time up to @now. The thread had nothing to send from @idle_from,
 * and should have been back by @due. While something else keeps it from its CPU
 * the queue may run dry, and that must not pass for a slow adapter.
 */
static void wr_worker_account(struct wr_worker *w, u64 idle_from, u64 due,
			      u64 now)
{
	struct wr_stream *s;

	if (now > due && now - due > WR_LATE_NS) {
		WRITE_ONCE(w->absent_ns, w->absent_ns + now - due);
		list_for_each_entry(s, &w->streams, node)
			if (!s->engine->held(s))
				WRITE_ONCE(s->stats.starved_ns,
					   s->stats.starved_ns + now - due);
		now = due;
	}
	if (now <= idle_from)
		return;
	WRITE_ONCE(w->idle_ns, w->idle_ns + now - idle_from);
	if (now - idle_from < WR_UNBROKEN_NS)
		WRITE_ONCE(w->spun_ns, w->spun_ns + now - idle_from);
}

static int wr_worker_thread(void *data)
{
	unsigned long preemptions = current->nivcsw;
	DECLARE_WAITQUEUE(waiter, current);
	struct wr_worker *w = data;
	struct wr_run *run = w->run;
	u64 now = ktime_get_ns();
	bool timed_out = false;

	add_wait_queue(&run->wakeup, &waiter);
	while (!list_empty(&w->streams)) {
		enum wirerate_end end = READ_ONCE(run->end);
		u64 began = now, wake = wr_worker_round(w, &now, &timed_out);
		u64 idle_from = wake ? max(now, run->start_ns) : U64_MAX;

		if (wake > now + WR_SPIN_NS && wake != WR_FINISHED)
			wr_worker_sleep(w, wake, end);
		else if (wake)
			cpu_relax();
		cond_resched();
		/* Some kernels also preempt in the middle of a round. */
		if (!wake && preemptions == current->nivcsw)
			continue;
		preemptions = current->nivcsw;
		now = ktime_get_ns();
		wr_worker_account(w, idle_from, max(began, wake), now);
	}
	wr_worker_leave_queues(w);
	if (timed_out)
		wr_worker_see_out(w);
	remove_wait_queue(&run->wakeup, &waiter);

	if (atomic_dec_and_test(&run->working))
		wr_runs_settle_later();
	return 0;
}

static struct wr_worker *wr_worker_find(const struct wr_run *run, u32 cpu)
{
	struct wr_worker *w;

	list_for_each_entry(w, &run->workers, node)
		if (w->cpu == cpu)
			return w;
	return NULL;
}

bool wr_workers_use_cpu(const struct wr_run *run, u32 cpu)
{
	const struct wr_worker *w = wr_worker_find(run, cpu);

	return w && w->task;
}

static struct wr_worker *wr_worker_create(struct wr_run *run, u32 cpu)
{
	struct task_struct *task;
	struct wr_worker *w;

	w = kzalloc_node(sizeof(*w), GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
	if (!w)
		return ERR_PTR(-ENOMEM);
	task = kthread_create_on_cpu(wr_worker_thread, w, cpu, "wirerate/%u");
	if (IS_ERR(task)) {
		kfree(w);
		return ERR_CAST(task);
	}
	/* The thread exits by itself, and kthread_stop() may come later. */
	w->task = get_task_struct(task);
	w->run = run;
	w->cpu = cpu;
	INIT_LIST_HEAD(&w->streams);
	INIT_LIST_HEAD(&w->queues);
	list_add_tail(&w->node, &run->workers);
	return w;
}

static int wr_stream_assign(struct wr_stream *s, struct wr_run *run,
			    struct netlink_ext_ack *extack)
{
	struct wr_worker *w;

	if (!cpu_online(s->cpu)) {
		NL_SET_ERR_MSG(extack, "a worker's CPU has gone offline");
		return -ENXIO;
	}
	w = wr_worker_find(run, s->cpu) ?: wr_worker_create(run, s->cpu);
	if (IS_ERR(w))
		return PTR_ERR(w);
	list_add_tail(&s->node, &w->streams);
	return 0;
}

/* Starts every thread or none. The caller keeps CPUs from going offline. */
int wr_workers_start(struct wr_run *run, struct netlink_ext_ack *extack)
{
	struct wr_sender *sender;
	struct wr_worker *w;
	struct wr_stream *s;
	struct wr_rx *rx;
	int err = 0;

	list_for_each_entry(sender, &run->senders, node)
		for (u32 i = 0; i < sender->nr_streams && !err; i++)
			err = wr_stream_assign(sender->stream[i], run, extack);
	if (err) {
		wr_workers_join(run);
		wr_workers_free(run);
		return err;
	}

	list_for_each_entry(w, &run->workers, node) {
		list_for_each_entry(s, &w->streams, node)
			s->worker = w;
		list_for_each_entry(rx, &run->receivers, node)
			if (rx->queue && rx->queue->cpu == w->cpu)
				list_add_tail(&rx->queue->node, &w->queues);
		atomic_inc(&run->working);
	}
	run->start_ns = ktime_get_ns() + (run->nr_streams ? WR_LEAD_NS : 0);
	list_for_each_entry(w, &run->workers, node)
		wake_up_process(w->task);
	return 0;
}

/* A worker that is asked to stop gives up draining. */
void wr_workers_join(struct wr_run *run)
{
	struct wr_worker *w;

	list_for_each_entry(w, &run->workers, node) {
		if (!w->task)
			continue;
		kthread_stop(w->task);
		put_task_struct(w->task);
		w->task = NULL;
	}
	/* A thread that was stopped before it first ran has not said so. */
	atomic_set(&run->working, 0);
}

void wr_workers_free(struct wr_run *run)
{
	struct wr_worker *w, *next;

	list_for_each_entry_safe(w, next, &run->workers, node)
		kfree(w);
	INIT_LIST_HEAD(&run->workers);
}
