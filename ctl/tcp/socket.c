// SPDX-License-Identifier: GPL-2.0
/* The options of a test's sockets: setting them, and what came of it. */
#include <netinet/tcp.h>
#include <unistd.h>

#include "tcp/site.h"

static int set_congestion(int fd, const char *name)
{
	if (!*name ||
	    !setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name)))
		return 0;
	return refuse("--congestion: '%s' is %s; see 'sysctl "
		      "net.ipv4.tcp_allowed_congestion_control'",
		      name, errno == EPERM ? "not allowed" : "not available");
}

int socket_tune(int fd, const struct tcp_test *test)
{
	const struct {
		const char *option;
		int level, name, value;
	} wanted[] = {
		{ "sndbuf", SOL_SOCKET, SO_SNDBUF, (int)test->sndbuf },
		{ "rcvbuf", SOL_SOCKET, SO_RCVBUF, (int)test->rcvbuf },
		{ "zerocopy", SOL_SOCKET, SO_ZEROCOPY, test->zerocopy },
		{ "mss", IPPROTO_TCP, TCP_MAXSEG, (int)test->mss },
		{ "nodelay", IPPROTO_TCP, TCP_NODELAY, test->nodelay },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (wanted[i].value &&
		    setsockopt(fd, wanted[i].level, wanted[i].name,
			       &wanted[i].value, sizeof(int)))
			return refuse("--%s: the kernel refuses it: %m",
				      wanted[i].option);
	return 0;
}

int site_socket_inside(const struct site *site, const struct tcp_test *test)
{
	int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
	int fd = socket(site->local.any.sa_family, type, 0), err;

	if (fd < 0)
		return fail("cannot make a socket: %m");
	err = socket_tune(fd, test) ?: set_congestion(fd, test->congestion);
	if (!err && site->bound &&
	    setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, site->port.name,
		       strlen(site->port.name)))
		err = fail("cannot tie a socket to %s: %m", site->port.name);
	if (err)
		close(fd);
	return err ?: fd;
}

int site_socket(const struct site *site, const struct tcp_test *test)
{
	int fd;

	netns_enter(site->netns);
	fd = site_socket_inside(site, test);
	netns_leave(site->netns);
	return fd;
}

/* The kernel doubles what it grants, to allow for its own bookkeeping. */
static void describe_buffer(json_object *o, const char *key, int fd, int name,
			    u64 asked)
{
	socklen_t len = sizeof(int);
	int bytes;

	if (!asked || getsockopt(fd, SOL_SOCKET, name, &bytes, &len)) {
		res_set(o, key, NULL);
		return;
	}
	o = res_object(o, key);
	res_set_u64(o, "asked_bytes", asked);
	res_set_u64(o, "granted_bytes", bytes / 2);
	res_set_u64(o, "kernel_bytes", bytes);
}

void socket_describe(json_object *o, int fd, const struct tcp_test *test)
{
	char name[TCP_NAME_SIZE + 1] = "";
	socklen_t len = TCP_NAME_SIZE;

	describe_buffer(o, "sndbuf", fd, SO_SNDBUF, test->sndbuf);
	describe_buffer(o, "rcvbuf", fd, SO_RCVBUF, test->rcvbuf);
	getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &len);
	res_set_str(o, "congestion", *name ? name : NULL);
}
