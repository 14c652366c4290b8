// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/units.h"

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
