// SPDX-License-Identifier: GPL-2.0
/* Makes an end's connections. */
#include <unistd.h>

#include "cli/interrupt.h"
#include "peer/message.h"
#include "tcp/engine.h"

#define CONNECT_TIMEOUT_NS (8 * NSEC_PER_SEC)

int end_listen(struct end *end)
{
	union address a = end->site->local;
	int fd = site_socket(end->site, &end->test), on = 1;

	if (fd < 0)
		return fd;
	end->listener = fd;
	a.v4.sin_port = htons(end->test.data_port);
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (bind(fd, &a.any, sizeof(a)) || listen(fd, TCP_FLOWS_MAX))
		return fail("cannot listen on %s: %m", address_text(&a).s);
	a = address_of(fd, false);
	return address_port(&a);
}

/* Only the client's host may take part. */
int end_take_connection(const struct end *end)
{
	struct ip client = address_ip(&end->site->remote);

	for (;;) {
		union address from = { .v6 = {} };
		socklen_t len = sizeof(from);
		struct ip ip;
		int fd;

		fd = accept4(end->listener, &from.any, &len,
			     SOCK_NONBLOCK | SOCK_CLOEXEC);
		if (fd < 0)
			return -1;
		ip = address_ip(&from);
		if (!memcmp(&ip, &client, sizeof(ip)))
			return fd;
		close(fd);
	}
}

static int accept_one(struct end *end, u64 deadline)
{
	u32 number;
	int fd;

	while ((fd = end_take_connection(end)) < 0) {
		if (errno != EAGAIN)
			return fail("cannot accept a connection: %m");
		if (interrupted())
			return fail("interrupted");
		if (now_ns() > deadline)
			return fail("no data connection came from the address "
				    "of the control connection");
		wait_until(deadline, end->listener);
	}
	if (!stream_read(fd, &number, sizeof(number), deadline) &&
	    ntohl(number) < end->test.flows &&
	    end->flows[ntohl(number)].fd < 0) {
		end->flows[ntohl(number)].fd = fd;
		end->nr_connected++;
		return 0;
	}
	close(fd);
	return fail("a data connection did not say which flow it is");
}

int end_accept(struct end *end, u64 count)
{
	u64 deadline = now_ns() + CONNECT_TIMEOUT_NS;
	int err = 0;

	if (count > end->test.flows - end->nr_connected)
		return refuse("that is more connections than the test has");
	while (!err && count--)
		err = accept_one(end, deadline);
	return err;
}

static int explain(const struct end *end, int err)
{
	const struct site *site = end->site;

	if (err == -EINTR)
		return fail("interrupted");
	if (site->netns)
		return fail("nothing answers through %s: %s; check that its "
			    "cable leads to the port that --to names",
			    site->port.name, strerror(-err));
	return fail("cannot make a data connection to %s: %s; if a firewall "
		    "is in the way, open a port and give it as --data-port",
		    address_text(&end->target).s, strerror(-err));
}

/* Takes over @fd, or passes it on if it is an error. */
int end_dial(const struct end *end, int fd)
{
	int err;

	if (fd < 0 || !connect(fd, &end->target.any, sizeof(end->target)) ||
	    errno == EINPROGRESS)
		return fd;
	err = -errno;
	close(fd);
	return explain(end, err);
}

int end_connect(struct end *end, unsigned int port, u64 count, bool numbered)
{
	u64 deadline = now_ns() + CONNECT_TIMEOUT_NS;
	u64 last = end->nr_connected + count;

	end->target = end->site->remote;
	end->target.v4.sin_port = htons(port);
	for (u64 i = end->nr_connected; i < last; i++) {
		int fd = end_dial(end, site_socket(end->site, &end->test));

		if (fd < 0)
			return fd;
		end->flows[i].fd = fd;
	}
	for (; end->nr_connected < last; end->nr_connected++) {
		int fd = end->flows[end->nr_connected].fd;
		u32 number = htonl(end->nr_connected);
		int err = connect_finish(fd, deadline);

		if (!err && numbered &&
		    send(fd, &number, sizeof(number), 0) < 0)
			err = -errno;
		if (err)
			return explain(end, err);
	}
	return 0;
}

int end_greet(struct end *end, const void *greeting, size_t len)
{
	for (u64 i = 0; i < end->nr_connected; i++)
		if (send(end->flows[i].fd, greeting, len, 0) < 0)
			return fail("a data connection broke: %m");
	return 0;
}
