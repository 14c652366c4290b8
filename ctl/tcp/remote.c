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
		flowset_use_key(c->set, reply.key);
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
	err = flowset_new(&c->stack, &c->test, &c->set);
	if (!err)
		err = ask_to_listen(c);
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

static int remote_prepare(struct tcp_client *c, const struct list *taken)
{
	DEFINE_LOCAL(tcp_request, request);

	request.test = c->test;
	if (c->same_host)
		request.taken_cpus = *taken;
	return host_call(c->host, &tcp_ops[TCP_OP_PREPARE], &request, NULL);
}

static int remote_go(struct tcp_client *c)
{
	return host_call(c->host, &tcp_ops[TCP_OP_GO], NULL, NULL);
}

static int remote_check(struct tcp_client *c)
{
	return host_call(c->host, &tcp_ops[TCP_OP_CHECK], NULL, NULL);
}

static int fetch(struct tcp_client *c, int op,
		 const struct tcp_request *request, struct tcp_side *figures)
{
	DEFINE_LOCAL(tcp_reply, reply);
	int err = host_call(c->host, &tcp_ops[op], request, &reply);

	record_move(figures, &reply.figures);
	if (!err && !record_known(figures))
		return fail("the far end sent no figures");
	return err;
}

static int remote_interval(struct tcp_client *c, bool detail,
			   struct tcp_side *figures)
{
	DEFINE_LOCAL(tcp_request, request);

	request.detail = detail;
	return fetch(c, TCP_OP_INTERVAL, &request, figures);
}

static int remote_stop(struct tcp_client *c, bool reuse,
		       struct tcp_side *figures)
{
	DEFINE_LOCAL(tcp_request, request);

	request.reuse = reuse;
	return fetch(c, TCP_OP_STOP, &request, figures);
}

const struct remote remote_wirerate = {
	.open = remote_open,
	.prepare = remote_prepare,
	.go = remote_go,
	.check = remote_check,
	.interval = remote_interval,
	.stop = remote_stop,
};
