// SPDX-License-Identifier: GPL-2.0
/* Pinned threads. Of N workers, each drives every Nth flow. */
#include <poll.h>
#include <sys/ioctl.h>

#include "tcp/flowset.h"

#define EVENTS_MAX 64
#define SMALL_WRITE (16 << 10)

static void on_nudge(int signal)
{
}

static int enrol(const struct worker *w, int op, int fd, u32 events, void *tag)
{
	struct epoll_event event = { .events = events, .data.ptr = tag };

	if (epoll_ctl(w->epoll, op, fd, &event))
		return fail("cannot watch a socket: %m");
	return 0;
}

int worker_watch(struct worker *w, struct flow *f)
{
	int op = f->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
	u32 events = EPOLLIN | (f->pending ? EPOLLOUT : 0);

	if (f->fd < 0 || events == f->watched || (f->watched && w->epoll < 0))
		return 0;
	f->watched = events;
	if (w->epoll < 0)
		return ioctl(f->fd, FIONBIO, &(int){ 0 }) ?
			       fail("cannot make a socket block: %m") :
			       0;
	return enrol(w, op, f->fd, events, f);
}

static int run_polling(struct worker *w)
{
	struct epoll_event ready[EVENTS_MAX];
	struct flowset *set = w->set;
	int err = 0;

	if (flowset_reconnects(set) && set->stack->side == FAR)
		err = enrol(w, EPOLL_CTL_ADD, set->listener, EPOLLIN | EPOLLET,
			    NULL);
	while (!err && !peek(set->halting)) {
		int n = epoll_wait(w->epoll, ready, EVENTS_MAX, -1);

		for (int i = 0; !err && i < n; i++) {
			struct flow *f = ready[i].data.ptr;

			err = set->role->step(w, f, ready[i].events);
			if (!err && f)
				err = worker_watch(w, f);
		}
	}
	return err;
}

/* Sleeping in the socket itself saves a system call on every message. */
static int run_blocking(struct worker *w, struct flow *f)
{
	struct flowset *set = w->set;
	int err = 0;

	while (!err && !peek(set->halting)) {
		struct pollfd listener = { set->listener, POLLIN };

		if (f->fd >= 0)
			err = set->role->step(w, f,
					      f->pending ? EPOLLOUT : EPOLLIN);
		/* Between the connections of crr. The near end only awaits its nudge. */
		else if (poll(&listener, 1, -1) > 0)
			err = set->role->step(w, NULL, EPOLLIN);
		if (!err)
			err = worker_watch(w, f);
	}
	return err;
}

static int run(struct worker *w)
{
	struct flowset *set = w->set;
	int err = 0;

	for (u64 i = w->index; !err && i < set->test.flows; i += set->cpus.n) {
		if (set->role->start)
			err = set->role->start(w, &set->flows[i]);
		if (!err)
			err = worker_watch(w, &set->flows[i]);
	}
	if (err)
		return err;
	return w->epoll >= 0 ? run_polling(w) :
			       run_blocking(w, &set->flows[w->index]);
}

/*
 * On its sender's CPU, a receiver that runs as soon as it wakes takes each small
 * write by itself, at twice the cost. A policy that the user chose stays.
 */
static void choose_policy(const struct tcp_test *test, enum side side)
{
	if (!test_sends(test, side) && test->size[!side] <= SMALL_WRITE &&
	    sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){});
}

static void *worker_main(void *arg)
{
	struct worker *w = arg;
	struct flowset *set = w->set;
	int err;

	/* Touched here, the buffer lands on this CPU's node. */
	memset(w->buffer, 0, RECEIVE_BUFFER);
	netns_enter(set->stack->netns);
	choose_policy(&set->test, set->stack->side);
	pthread_mutex_lock(&set->lock);
	w->tid = gettid();
	while (set->phase == PHASE_READY && !set->halting)
		pthread_cond_wait(&set->changed, &set->lock);
	pthread_mutex_unlock(&set->lock);

	err = peek(set->halting) ? 0 : run(w);
	w->ended = thread_time(w->tid);
	if (!err)
		return NULL;
	pthread_mutex_lock(&set->lock);
	if (set->phase != PHASE_OVER)
		error_keep(&set->failure, ERR_FAILED);
	set->cut_short = true;
	pthread_cond_broadcast(&set->changed);
	pthread_mutex_unlock(&set->lock);
	return NULL;
}

static int worker_start(struct flowset *set, struct worker *w)
{
	const struct tcp_test *test = &set->test;
	bool alone = w->index + set->cpus.n >= test->flows;
	bool polls = !(alone && set->role->takes_turns && test->burst == 1 &&
		       !test->zerocopy);

	w->buffer = must(malloc(RECEIVE_BUFFER));
	w->epoll = polls ? epoll_create1(EPOLL_CLOEXEC) : -1;
	if (polls && w->epoll < 0)
		return fail("cannot make an epoll instance: %m");
	return thread_start(&w->thread, set->cpus.item[w->index], worker_main,
			    w);
}

int workers_start(struct flowset *set)
{
	struct sigaction action = { .sa_handler = on_nudge };

	sigaction(NUDGE, &action, NULL);
	for (; set->nr_started < set->cpus.n; set->nr_started++) {
		struct worker *w = &set->workers[set->nr_started];

		*w = (struct worker){ .set = set, .index = set->nr_started };
		if (worker_start(set, w)) {
			close(w->epoll);
			free(w->buffer);
			return ERR_FAILED;
		}
	}
	return 0;
}

void workers_stop(struct flowset *set)
{
	flowset_signal(set, &set->halting);
	while (set->nr_started) {
		struct worker *w = &set->workers[--set->nr_started];
		struct timespec soon;

		/* A nudge is lost if it comes just before the system call. */
		do {
			pthread_kill(w->thread, NUDGE);
			soon = to_timespec(clock_ns(CLOCK_REALTIME) +
					   10 * NSEC_PER_MSEC);
		} while (pthread_timedjoin_np(w->thread, NULL, &soon));
		close(w->epoll);
		free(w->buffer);
	}
}
