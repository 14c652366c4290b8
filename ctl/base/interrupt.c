// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/eventfd.h>

#include "base/interrupt.h"
#include "base/units.h"

#define STACK_BYTES (512 << 10)

static sig_atomic_t raised;
static int event = -1;

void interrupt_raise(void)
{
	int saved = errno;

	__atomic_store_n(&raised, 1, __ATOMIC_RELAXED);
	eventfd_write(event, 1);
	errno = saved;
}

static void on_signal(int signal)
{
	interrupt_raise();
}

bool is_detached(void)
{
	struct sigaction hangup;

	sigaction(SIGHUP, NULL, &hangup);
	return hangup.sa_handler == SIG_IGN;
}

int interrupt_init(void)
{
	struct sigaction action = { .sa_handler = on_signal };

	event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (event < 0)
		return fail("cannot make an eventfd: %m");
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!is_detached())
		sigaction(SIGHUP, &action, NULL);
	return 0;
}

bool interrupted(void)
{
	return __atomic_load_n(&raised, __ATOMIC_RELAXED);
}

int interrupt_fd(void)
{
	return event;
}

bool wait_for_any(u64 deadline, const int *fds, size_t n)
{
	static __thread bool reported;
	struct pollfd watch[WAIT_FDS_MAX + 1];
	u64 now = now_ns(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = to_timespec(left);
	int ready;

	for (size_t i = 0; i < n; i++)
		watch[i] = (struct pollfd){ fds[i], POLLIN };
	watch[n] = (struct pollfd){ reported ? -1 : event, POLLIN };
	ready = ppoll(watch, n + 1, deadline == FOREVER ? NULL : &timeout,
		      NULL);
	reported |= watch[n].revents != 0;
	return ready > (watch[n].revents != 0);
}

bool wait_until(u64 deadline, int fd)
{
	return wait_for_any(deadline, &fd, 1);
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

bool cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, u64 deadline)
{
	struct timespec until = to_timespec(deadline);

	return !pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, &until);
}
