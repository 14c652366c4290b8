// SPDX-License-Identifier: GPL-2.0
/* Pinned threads. Of N workers, each drives every Nth flow. */
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tcp/engine.h"

#define STACK_BYTES (512 << 10)
#define EVENTS_MAX 64
#define SMALL_WRITE (16 << 10)
/* Its only effect is to make a blocked system call return. */
#define NUDGE SIGRTMIN

static void on_nudge(int signal)
{
}

int thread_start(pthread_t *thread, int cpu, void *(*fn)(void *), void *arg)
{
	pthread_attr_t attr;
	sigset_t blocked;
	cpu_set_t only;
	int err;

	sigfillset(&blocked);
	sigdelset(&blocked, NUDGE);
	pthread_attr_init(&attr);
	pthread_attr_setsigmask_np(&attr, &blocked);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	if (cpu >= 0) {
		CPU_ZERO(&only);
		CPU_SET(cpu, &only);
		pthread_attr_setaffinity_np(&attr, sizeof(only), &only);
	}
	err = pthread_create(thread, &attr, fn, arg);
	pthread_attr_destroy(&attr);
	return err ? fail("cannot start a thread: %s", strerror(err)) : 0;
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
	u32 events = EPOLLIN | (f->owed ? EPOLLOUT : 0);

	if (f->fd < 0 || events == f->watched)
		return 0;
	f->watched = events;
	return enrol(w, op, f->fd, events, f);
}

static int run_polling(struct worker *w)
{
	struct epoll_event ready[EVENTS_MAX];
	struct end *end = w->end;
	int err = 0;

	if (end_reconnects(end) && end->site->side == FAR)
		err = enrol(w, EPOLL_CTL_ADD, end->listener, EPOLLIN | EPOLLET,
			    NULL);
	while (!err && !peek(end->halting)) {
		int n = epoll_wait(w->epoll, ready, EVENTS_MAX, -1);

		for (int i = 0; !err && i < n; i++) {
			struct flow *f = ready[i].data.ptr;

			err = end->role->step(w, f, ready[i].events);
			if (!err && f)
				err = worker_watch(w, f);
		}
	}
	return err;
}

/* Sleeping in the socket itself saves a system call on every message. */
static int run_blocking(struct worker *w, struct flow *f)
{
	struct end *end = w->end;
	int err = 0;

	while (!err && !peek(end->halting))
		err = end->role->step(w, f, f->owed ? EPOLLOUT : EPOLLIN);
	return err;
}

static int run(struct worker *w)
{
	struct end *end = w->end;
	int err = 0;

	for (u64 i = w->index; !err && i < end->test.flows; i += end->cpus.n) {
		if (end->role->start)
			err = end->role->start(w, &end->flows[i]);
		if (!err && w->epoll >= 0)
			err = worker_watch(w, &end->flows[i]);
	}
	if (err)
		return err;
	return w->epoll >= 0 ? run_polling(w) :
			       run_blocking(w, &end->flows[w->index]);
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
	struct end *end = w->end;

	/* Touched here, the buffer lands on this CPU's node. */
	memset(w->buffer, 0, RECEIVE_BUFFER);
	netns_enter(end->site->netns);
	choose_policy(&end->test, end->site->side);
	pthread_mutex_lock(&end->lock);
	while (end->phase == PHASE_READY && !end->halting)
		pthread_cond_wait(&end->changed, &end->lock);
	pthread_mutex_unlock(&end->lock);

	if (peek(end->halting) || !run(w))
		return NULL;
	pthread_mutex_lock(&end->lock);
	if (!*end->failure && end->phase != PHASE_OVER)
		snprintf(end->failure, sizeof(end->failure), "%s",
			 error_message());
	end->cut_short = true;
	pthread_cond_broadcast(&end->changed);
	pthread_mutex_unlock(&end->lock);
	return NULL;
}

static int worker_start(struct end *end, struct worker *w)
{
	const struct tcp_test *test = &end->test;
	bool alone = w->index + end->cpus.n >= test->flows;
	int polls = !(alone && end->role->takes_turns && test->burst == 1 &&
		      !test->zerocopy);

	if (alone && !end_reconnects(end))
		ioctl(end->flows[w->index].fd, FIONBIO, &polls);
	w->buffer = must(malloc(RECEIVE_BUFFER));
	w->epoll = polls ? epoll_create1(EPOLL_CLOEXEC) : -1;
	if (polls && w->epoll < 0)
		return fail("cannot make an epoll instance: %m");
	return thread_start(&w->thread, end->cpus.item[w->index], worker_main,
			    w);
}

static void worker_release(struct worker *w)
{
	if (w->epoll >= 0)
		close(w->epoll);
	free(w->buffer);
}

int workers_start(struct end *end)
{
	struct sigaction action = { .sa_handler = on_nudge };

	sigaction(NUDGE, &action, NULL);
	for (; end->nr_started < end->cpus.n; end->nr_started++) {
		struct worker *w = &end->workers[end->nr_started];

		*w = (struct worker){ .end = end, .index = end->nr_started };
		if (worker_start(end, w)) {
			worker_release(w);
			return ERR_FAILED;
		}
	}
	return 0;
}

void workers_stop(struct end *end)
{
	pthread_mutex_lock(&end->lock);
	poke(end->halting, true);
	pthread_cond_broadcast(&end->changed);
	pthread_mutex_unlock(&end->lock);

	while (end->nr_started) {
		struct worker *w = &end->workers[--end->nr_started];
		struct timespec soon;

		/* A nudge is lost if it comes just before the system call. */
		do {
			pthread_kill(w->thread, NUDGE);
			soon = to_timespec(clock_ns(CLOCK_REALTIME) +
					   10 * NSEC_PER_MSEC);
		} while (pthread_timedjoin_np(w->thread, NULL, &soon));
		worker_release(w);
	}
}
