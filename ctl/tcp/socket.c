// SPDX-License-Identifier: GPL-2.0
/* The options of a test's sockets: setting them, and what came of it. */
#include <netinet/tcp.h>

#include "tcp/flowset.h"

static int set_congestion(int fd, const char *name)
{
	if (!*name ||
	    !setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name)))
		return 0;
	return refuse("--congestion: '%s' is %s; see 'sysctl "
		      "net.ipv4.tcp_allowed_congestion_control'",
		      name, errno == EPERM ? "not allowed" : "not available");
}

/* An IPv6 socket may carry IPv4, and an IPv4 one refuses the second. */
void socket_set_class(int fd, u64 dscp)
{
	socket_set(fd, IPPROTO_IP, IP_TOS, (int)dscp << 2);
	socket_set(fd, IPPROTO_IPV6, IPV6_TCLASS, (int)dscp << 2);
}

int socket_tune(int fd, const struct tcp_test *test)
{
	unsigned long pace = flow_bps(test) / 8;
	const struct {
		const char *option;
		int level, name, value;
	} wanted[] = {
		{ "sndbuf", SOL_SOCKET, SO_SNDBUF, (int)test->sndbuf_bytes },
		{ "rcvbuf", SOL_SOCKET, SO_RCVBUF, (int)test->rcvbuf_bytes },
		{ "zerocopy", SOL_SOCKET, SO_ZEROCOPY, test->zerocopy },
		{ "mss", IPPROTO_TCP, TCP_MAXSEG, (int)test->mss_bytes },
		{ "nodelay", IPPROTO_TCP, TCP_NODELAY, test->nodelay },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (wanted[i].value &&
		    socket_set(fd, wanted[i].level, wanted[i].name,
			       wanted[i].value))
			return refuse("--%s: the kernel refuses it: %m",
				      wanted[i].option);
	if (test->dscp)
		socket_set_class(fd, test->dscp);
	if (pace &&
	    setsockopt(fd, SOL_SOCKET, SO_MAX_PACING_RATE, &pace, sizeof(pace)))
		return refuse("--rate: the kernel refuses it: %m");
	return 0;
}

int socket_adopt(int fd, const struct tcp_test *test)
{
	return socket_tune(fd, test) ?: set_congestion(fd, test->congestion);
}

/* Keeps a socket to the stack's port. Under 'ip vrf exec' it is, and a repeat takes privilege. */
static int stack_tie(const struct stack *stack, int fd)
{
	if (!stack->device ||
	    !socket_set(fd, SOL_SOCKET, SO_BINDTOIFINDEX, stack->device) ||
	    socket_get(fd, SOL_SOCKET, SO_BINDTOIFINDEX) == stack->device)
		return 0;
	return fail("cannot tie a socket to its port or VRF: %m");
}

int stack_socket_inside(const struct stack *stack, const struct tcp_test *test)
{
	int fd __cleanup(closep) =
		socket(stack->local.any.sa_family,
		       test ? SOCKET_TCP : SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return fail("cannot make a socket: %m");
	if (test && socket_adopt(fd, test))
		return ERR_REFUSED;
	if (stack_tie(stack, fd) ||
	    (test && stack->bound &&
	     socket_bind(fd, address_ip(&stack->local))))
		return ERR_FAILED;
	return take_fd(&fd);
}

int stack_socket(const struct stack *stack, const struct tcp_test *test)
{
	int fd;

	netns_enter(stack->netns);
	fd = stack_socket_inside(stack, test);
	netns_leave(stack->netns);
	return fd;
}

int stack_channel(const struct stack *stack, unsigned int port,
		  struct channel *channel)
{
	union address local = stack->local;
	int fd = stack_socket(stack, NULL);

	if (fd < 0)
		return fd;
	local.v4.sin_port = htons(port);
	return channel_over_udp(channel, fd, &local, &stack->remote,
				&stack->port);
}

/* The kernel doubles what it grants, to allow for its own bookkeeping. */
static void describe_buffer(struct tcp_buffer *o, int fd, int name, u64 asked)
{
	int bytes = socket_get(fd, SOL_SOCKET, name);

	if (!asked || bytes < 0)
		return;
	o->asked_bytes = (double)asked;
	o->granted_bytes = floor(bytes / 2.0);
	o->kernel_bytes = bytes;
}

void socket_describe(struct tcp_side *o, int fd, const struct tcp_test *test)
{
	char name[TCP_NAME_SIZE + 1] = "";
	socklen_t len = TCP_NAME_SIZE;

	describe_buffer(&o->sndbuf, fd, SO_SNDBUF, test->sndbuf_bytes);
	describe_buffer(&o->rcvbuf, fd, SO_RCVBUF, test->rcvbuf_bytes);
	getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &len);
	set_text(&o->congestion, *name ? name : NULL);
}
