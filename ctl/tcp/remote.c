// SPDX-License-Identifier: GPL-2.0
/* A far end that is wirerate; far.c answers these requests. */
#include "tcp/client.h"

/* Some requests wait, for up to eight seconds, and then have much to say. */
#define SLOW_TIMEOUT_NS (2 * PEER_TIMEOUT_NS)

static json_object *with_test(const struct tcp_client *c)
{
	json_object *request = res_new();

	res_set(request, "test", test_encode(&c->test));
	return request;
}

static int connect_batch(struct tcp_client *c, unsigned int port, u64 count)
{
	int err = end_connect(c->end, port, count, true);
	json_object *request;

	if (err)
		return err;
	request = res_new();
	res_set_u64(request, "count", count);
	return peer_call(c->peer, "tcp-accept", request, SLOW_TIMEOUT_NS, NULL);
}

static int remote_open(struct tcp_client *c)
{
	/* crr makes its own, but one beforehand shows that the path works. */
	u64 left = c->test.pattern == PATTERN_CRR ? 1 : c->test.flows, port;
	json_object *reply;
	int err;

	err = peer_call(c->peer, "tcp-open", with_test(c), PEER_TIMEOUT_NS,
			&reply);
	port = res_u64(reply, "port");
	json_object_put(reply);
	if (!err && (!port || port > UINT16_MAX))
		return fail("the far end named no port for the data");
	while (!err && left) {
		u64 count = MIN(left, END_BATCH);

		err = connect_batch(c, port, count);
		left -= count;
	}
	return err;
}

static int remote_prepare(struct tcp_client *c, const struct list *taken)
{
	json_object *request = with_test(c);

	if (c->same_host)
		res_set(request, "taken_cpus", list_encode(taken));
	return peer_call(c->peer, "tcp-prepare", request, PEER_TIMEOUT_NS,
			 NULL);
}

static int remote_go(struct tcp_client *c)
{
	return peer_call(c->peer, "tcp-go", NULL, PEER_TIMEOUT_NS, NULL);
}

static int remote_check(struct tcp_client *c)
{
	return peer_call(c->peer, "tcp-check", NULL, PEER_TIMEOUT_NS, NULL);
}

static int fetch(struct tcp_client *c, const char *op, json_object *request,
		 u64 timeout_ns, json_object **figures)
{
	json_object *reply;
	int err = peer_call(c->peer, op, request, timeout_ns, &reply);

	if (json_object_is_type(res_get(reply, "figures"), json_type_object))
		*figures = json_object_get(res_get(reply, "figures"));
	else if (!err)
		err = fail("the far end sent no figures");
	json_object_put(reply);
	return err;
}

static int remote_interval(struct tcp_client *c, bool detail,
			   json_object **figures)
{
	json_object *request = res_new();

	res_set_bool(request, "detail", detail);
	return fetch(c, "tcp-interval", request, PEER_TIMEOUT_NS, figures);
}

static int remote_stop(struct tcp_client *c, bool reuse, json_object **figures)
{
	json_object *request = res_new();

	res_set_bool(request, "reuse", reuse);
	return fetch(c, "tcp-stop", request, SLOW_TIMEOUT_NS, figures);
}

const struct remote remote_wirerate = {
	.open = remote_open,
	.prepare = remote_prepare,
	.go = remote_go,
	.check = remote_check,
	.interval = remote_interval,
	.stop = remote_stop,
};
