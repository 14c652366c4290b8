// SPDX-License-Identifier: GPL-2.0
/* Whole reads and writes on a connection, with a limit to the wait. */
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "sys/address.h"

#define NAP_MAX_MS 1000

static int await(int fd, short event, struct timeout *timeout)
{
	struct pollfd watch = { .fd = fd, .events = event };

	for (;;) {
		u64 end = timeout_end(timeout), now = now_ns();
		u64 left = end > now ? DIV_ROUND_UP(end - now, NSEC_PER_MSEC) :
				       0;

		if (poll(&watch, 1, (int)MIN(left, NAP_MAX_MS)) > 0)
			return 0;
		if (!left)
			return fail("%s", interrupted() ?
						  "the wait was interrupted" :
						  "it went silent");
	}
}

static int check_transfer(ssize_t n)
{
	if (n > 0 || (n < 0 && (errno == EINTR || errno == EAGAIN)))
		return 0;
	if (n && errno != EPIPE && errno != ECONNRESET)
		return fail("%m");
	error_set("it closed the connection");
	return -ECONNRESET;
}

int read_all(int fd, void *data, size_t len, struct timeout timeout)
{
	for (size_t done = 0; done < len;) {
		ssize_t n;
		int err;

		if (await(fd, POLLIN, &timeout))
			return ERR_FAILED;
		n = read(fd, (char *)data + done, len - done);
		err = check_transfer(n);
		if (err)
			return err;
		done += MAX(n, 0);
	}
	return 0;
}

int peek_byte(int fd, u8 *byte, struct timeout timeout)
{
	ssize_t n = -1;
	int err;

	while (n < 0) {
		if (await(fd, POLLIN, &timeout))
			return ERR_FAILED;
		n = recv(fd, byte, 1, MSG_PEEK);
		err = check_transfer(n);
		if (err)
			return err;
	}
	return 0;
}

int write_all(int fd, const void *data, size_t len, struct timeout timeout)
{
	for (size_t done = 0; done < len;) {
		const char *rest = (const char *)data + done;
		ssize_t n;
		int err;

		if (await(fd, POLLOUT, &timeout))
			return ERR_FAILED;
		n = send(fd, rest, len - done, MSG_DONTWAIT | MSG_NOSIGNAL);
		/* A writable pipe takes this much without blocking. */
		if (n < 0 && errno == ENOTSOCK)
			n = write(fd, rest, MIN(len - done, PIPE_BUF));
		err = check_transfer(n);
		if (err)
			return err;
		done += MAX(n, 0);
	}
	return 0;
}
