// SPDX-License-Identifier: GPL-2.0
/* Probes between the two stacks of a TCP test. */
#include <unistd.h>

#include "tcp/client.h"

int stack_channel(const struct stack *stack, unsigned int port,
		  struct channel *channel)
{
	union address local = stack->local;
	int fd, err;

	netns_enter(stack->netns);
	fd = socket(local.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	err = fd < 0 ? fail("cannot make a socket: %m") : stack_tie(stack, fd);
	netns_leave(stack->netns);
	if (err && fd >= 0)
		close(fd);
	local.v4.sin_port = htons(port);
	return err ? err :
		     channel_over_udp(channel, fd, &local, &stack->remote,
				      &stack->port);
}

int tcp_prober(struct tcp_client *c, u64 data_port, struct prober **prober)
{
	struct probe_path path = { c->host, c->same_host,
				   c->link->options.bps ?: NAN };
	DEFINE_LOCAL(reflect_request, request);
	DEFINE_LOCAL(reflect_reply, reply);
	struct channel channel;
	int err;

	*prober = NULL;
	request.data_port = data_port;
	err = host_call(c->host, &tcp_ops[TCP_OP_REFLECT], &request, &reply);
	if (!err && !(reply.port >= 1 && reply.port <= UINT16_MAX))
		return fail("the far end named no port for the probes");
	if (!err)
		err = stack_channel(&c->stack, 0, &channel);
	if (err)
		return err;
	channel.to.peer.v4.sin_port = htons((u16)reply.port);
	if (c->stack.port.ifindex)
		path.link_bps = fmin(path.link_bps, c->stack.port.link_bps);
	return prober_open(&channel, &path, prober);
}
