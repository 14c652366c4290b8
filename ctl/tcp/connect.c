// SPDX-License-Identifier: GPL-2.0
/* Makes an end's connections. */
#include <sys/uio.h>

#include "tcp/flowset.h"

#define CONNECT_TIMEOUT_NS (8 * NSEC_PER_SEC)

int flowset_listen(struct flowset *set)
{
	union address a = set->stack->local;
	int fd = stack_socket(set->stack, &set->test);

	if (fd < 0)
		return fd;
	set->listener = fd;
	a.v4.sin_port = htons(set->test.data_port);
	socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (bind(fd, &a.any, sizeof(a)) || listen(fd, TCP_FLOWS_MAX))
		return fail("cannot listen on %s: %m", address_text(&a).s);
	a = socket_address(fd, false);
	return address_port(&a);
}

int flowset_listen_keyed(struct flowset *set, int channel)
{
	/* Tries the options on a socket now, so that a refusal comes before the test. */
	int fd = stack_socket(set->stack, &set->test);

	if (fd < 0)
		return fd;
	close(fd);
	set->listener = fcntl(channel, F_DUPFD_CLOEXEC, 0);
	if (set->listener < 0)
		return fail("cannot listen: %m");
	return handover_begin(channel, &set->key);
}

static int take_keyed(const struct flowset *set)
{
	int fd = handover_take(set->listener, &set->key);

	if (fd < 0 || !socket_adopt(fd, &set->test))
		return fd;
	close(fd);
	errno = EINVAL;
	return -1;
}

/*
 * Only the client may take part: whoever has its key, or else its address. A gateway
 * may change that address, but only the device under test leads to its namespace.
 */
int flowset_take_connection(const struct flowset *set)
{
	struct ip client = address_ip(&set->stack->remote);

	if (*set->key.text)
		return take_keyed(set);
	for (;;) {
		union address from = { .v6 = {} };
		socklen_t len = sizeof(from);
		struct ip ip;
		int fd;

		fd = accept4(set->listener, &from.any, &len,
			     SOCK_NONBLOCK | SOCK_CLOEXEC);
		if (fd < 0)
			return -1;
		ip = address_ip(&from);
		if (set->stack->routed || ip_equal(&ip, &client))
			return fd;
		close(fd);
	}
}

static int accept_one(struct flowset *set, u64 deadline)
{
	struct timeout timeout = { .deadline = deadline };
	u32 number;
	int fd;

	while ((fd = flowset_take_connection(set)) < 0) {
		if (errno != EAGAIN)
			return fail("cannot accept a connection: %m");
		if (interrupted())
			return fail("interrupted");
		if (now_ns() > deadline)
			return fail("no data connection came from the client");
		wait_until(deadline, set->listener);
	}
	if (!read_all(fd, &number, sizeof(number), timeout) &&
	    ntohl(number) < set->test.flows &&
	    set->flows[ntohl(number)].fd < 0) {
		set->flows[ntohl(number)].fd = fd;
		set->nr_connected++;
		socket_keep_alive(fd);
		return 0;
	}
	close(fd);
	return fail("a data connection did not say which flow it is");
}

int flowset_accept(struct flowset *set, u64 count)
{
	u64 deadline = now_ns() + CONNECT_TIMEOUT_NS;
	int err = 0;

	if (count > set->test.flows - set->nr_connected)
		return refuse("that is more connections than the test has");
	while (!err && count--)
		err = accept_one(set, deadline);
	return err;
}

static int explain(const struct flowset *set, int err)
{
	const struct stack *stack = set->stack;

	if (err == -EINTR)
		return fail("interrupted");
	if (stack->netns)
		return fail_with(
			-EHOSTUNREACH,
			"nothing answers through %s: %s; check that its cable leads to the port that --to names",
			stack->port.name, strerror(-err));
	return fail("cannot make a data connection to %s: %s",
		    address_text(&set->target).s, strerror(-err));
}

/* Takes over @fd, or passes it on if it is an error. */
int flowset_dial(const struct flowset *set, int fd)
{
	int err;

	if (fd < 0 || !connect(fd, &set->target.any, sizeof(set->target)) ||
	    errno == EINPROGRESS)
		return fd;
	err = -errno;
	close(fd);
	return explain(set, err);
}

/* Says which flow it is, after the key if there is one. */
static int introduce(const struct flowset *set, int fd, u32 flow)
{
	u32 number = htonl(flow);
	struct iovec parts[] = {
		{ (char *)set->key.text, strlen(set->key.text) },
		{ &number, sizeof(number) },
	};

	return writev(fd, parts, ARRAY_SIZE(parts)) < 0 ? -errno : 0;
}

int flowset_connect(struct flowset *set, unsigned int port, u64 count,
		    bool numbered)
{
	u64 deadline = now_ns() + CONNECT_TIMEOUT_NS;
	u64 last = set->nr_connected + count;

	set->target = set->stack->remote;
	set->target.v4.sin_port = htons(port);
	for (u64 i = set->nr_connected; i < last; i++) {
		int fd =
			flowset_dial(set, stack_socket(set->stack, &set->test));

		if (fd < 0)
			return fd;
		set->flows[i].fd = fd;
	}
	for (; set->nr_connected < last; set->nr_connected++) {
		int fd = set->flows[set->nr_connected].fd;
		int err = connect_finish(fd, deadline);

		if (!err && numbered)
			err = introduce(set, fd, set->nr_connected);
		if (err)
			return explain(set, err);
		socket_keep_alive(fd);
	}
	return 0;
}
