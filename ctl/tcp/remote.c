// SPDX-License-Identifier: GPL-2.0
/* A far end that is wirerate; agent.c answers these requests. */
#include "tcp/client.h"

/* Returns the port to which the data connections go, or an error. */
static int ask_to_listen(struct tcp_client *c)
{
	DEFINE_LOCAL(tcp_request, request);
	DEFINE_LOCAL(tcp_reply, reply);
	int err;

	request.test = c->test;
	request.keyed = c->keyed;
	stack_ends(&c->stack, &request.ends);
	err = host_call(c->host, &tcp_ops[TCP_OP_OPEN], &request, &reply);
	if (err)
		return err;
	if (reply.key && strlen(reply.key) == DATA_KEY_LEN) {
		c->keyed = true;
		memcpy(c->set->key.text, reply.key, DATA_KEY_LEN);
		return address_port(&c->stack.remote);
	}
	if (!(reply.port >= 1 && reply.port <= UINT16_MAX))
		return fail("the far end named no port for the data");
	return (int)reply.port;
}

static int connect_flows(struct tcp_client *c, unsigned int port)
{
	/* crr makes its own, but one beforehand shows that the path works. */
	u64 left = c->test.pattern == PATTERN_CRR ? 1 : c->test.flows;
	DEFINE_LOCAL(tcp_request, request);
	int err = 0;

	for (; !err && left; left -= request.count) {
		request.count = MIN(left, CONNECT_BATCH);
		err = flowset_connect(c->set, port, request.count, true);
		if (!err)
			err = host_call(c->host, &tcp_ops[TCP_OP_ACCEPT],
					&request, NULL);
	}
	return err;
}

/* The control connection has shown that the listener's own port can be reached. */
static int connect_by_key(struct tcp_client *c)
{
	int err;

	if (link_has(c->link, FAR))
		return fail(
			"%s; if a firewall is in the way, open a port and give it as --data-port",
			error_message());
	warning_add("%s; so the data went to the server's own port",
		    error_message());
	c->keyed = true;
	flowset_free(c->set);
	c->set = NULL;
	err = flowset_new(&c->stack, &c->test, &c->set) ?: ask_to_listen(c);
	return err < 0 ? err : connect_flows(c, err);
}

static int remote_open(struct tcp_client *c)
{
	int err = ask_to_listen(c);

	if (err < 0)
		return err;
	err = connect_flows(c, err);
	if (err == ERR_FAILED && !c->keyed && !c->stack.netns &&
	    !interrupted() && !host_lost(c->host))
		err = connect_by_key(c);
	if (!err && c->keyed && c->test.pattern == PATTERN_CRR)
		warning_add(
			"the server hands each connection from its listener to the test, and crr's figures include that");
	return err;
}

int remote_step(struct tcp_client *c, int op, const struct tcp_request *request,
		struct tcp_side *figures)
{
	DEFINE_LOCAL(tcp_reply, reply);
	int err;

	if (op == TCP_OP_OPEN)
		return remote_open(c);
	err = host_call(c->host, &tcp_ops[op], request, &reply);
	if (!figures)
		return err;
	record_move(figures, &reply.figures);
	if (!err && !record_known(figures))
		return fail("the far end sent no figures");
	return err;
}

int tcp_prober(struct tcp_client *c, const struct tcp_test *test,
	       struct prober **prober)
{
	struct probe_path path = { c->host, c->same_host,
				   c->link->options.bps ?: NAN };
	DEFINE_LOCAL(reflect_request, request);
	DEFINE_LOCAL(reflect_reply, reply);
	struct channel channel;
	int err;

	*prober = NULL;
	request.data_port = test->data_port;
	request.dscp = test->dscp;
	err = host_call(c->host, &tcp_ops[TCP_OP_REFLECT], &request, &reply);
	if (!err && !(reply.port >= 1 && reply.port <= UINT16_MAX))
		return fail("the far end named no port for the probes");
	if (!err)
		err = stack_channel(&c->stack, 0, &channel);
	if (err)
		return err;
	socket_set_class(channel.fd, test->dscp);
	channel.to.peer.v4.sin_port = htons((u16)reply.port);
	if (c->stack.port.ifindex)
		path.link_bps = fmin(path.link_bps, c->stack.port.link_bps);
	return prober_open(&channel, &path, prober);
}
