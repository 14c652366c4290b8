// SPDX-License-Identifier: GPL-2.0
/* A far end that is wirerate; agent.c answers these requests. */
#include "tcp/client.h"

static int remote_open(struct tcp_client *c)
{
	/* crr makes its own, but one beforehand shows that the path works. */
	u64 left = c->test.pattern == PATTERN_CRR ? 1 : c->test.flows;
	DEFINE_LOCAL(tcp_request, request);
	DEFINE_LOCAL(tcp_reply, reply);
	int err;

	request.test = c->test;
	err = host_call(c->host, &tcp_ops[TCP_OP_OPEN], &request, &reply);
	if (!err && !(reply.port >= 1 && reply.port <= UINT16_MAX))
		return fail("the far end named no port for the data");
	record_clear(&request);
	for (; !err && left; left -= request.count) {
		request.count = MIN(left, CONNECT_BATCH);
		err = flowset_connect(c->set, (unsigned int)reply.port,
				      request.count, true);
		if (!err)
			err = host_call(c->host, &tcp_ops[TCP_OP_ACCEPT],
					&request, NULL);
	}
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
