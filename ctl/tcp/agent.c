// SPDX-License-Identifier: GPL-2.0
/* The far end of a TCP test. */
#include "tcp/client.h"

static struct stack stack;
static struct flowset *set;
static bool prepared;
/* Set by the first test and never cleared, since its queue can outlast its flows. */
static bool has_tested;

bool tcp_agent_activity(struct activity *activity)
{
	flowset_activity(set, activity);
	return has_tested;
}

static void drop_flows(void)
{
	flowset_free(set);
	set = NULL;
	prepared = false;
}

static void close_all(void)
{
	drop_flows();
	reflector_stop();
	stack_close(&stack);
}

static int on_port(const void *request, void *reply)
{
	const struct tcp_port_request *in = request;
	struct stack_address_text *out = reply;
	struct ip ip;
	int err;

	close_all();
	agent_on_close(close_all);
	stack.side = FAR;
	err = agent_find_port(in->dev, in->force, &stack.port);
	if (!err && !in->locked)
		err = lock_port(&stack.port, LOCK_SHARED);
	if (!err)
		err = agent_ready_port(&stack.port);
	if (!err &&
	    stack_own_address(&stack, in->address, in->ipv6 ? 16 : 4, &ip))
		set_text(&out->address, ip_text(&ip).s);
	return err;
}

static int on_settle(const void *request, void *reply)
{
	const struct settle_request *in = request;
	struct stack_address addresses[2] = {};
	int err;

	if (!stack.port.ifindex || stack.local.any.sa_family)
		return out_of_order();
	for (enum side side = NEAR; side <= FAR; side++) {
		struct range mac;
		union address a;

		if (!address_parse(in->side[side].address ?: "", &a) ||
		    parse_mac_range(in->side[side].mac ?: "", &mac))
			return refuse("the request lacks an address");
		if (in->side[side].gateway &&
		    subnet_parse(in->side[side].gateway,
				 &addresses[side].subnet))
			return ERR_REFUSED;
		addresses[side].tags = (struct tags){ in->svlan, in->vlan };
		addresses[side].ip = address_ip(&a);
		addresses[side].mac = be_get(mac.first, mac.len);
	}
	err = stack_settle(&stack, addresses, in->private);
	return err ? err : stack_take_irqs(&stack, &in->irq_cpus);
}

static int check_test(const struct tcp_test *test)
{
	if (!test->flows || test->pattern == PATTERN_UNKNOWN)
		return refuse("the request lacks a test, or its pattern");
	if (test->time_ns != FOREVER &&
	    now_ns() + test->warmup_ns + test->time_ns >
		    agent_session->deadline)
		return refuse(
			"the test would outlast the server's --max-time; shorten --time");
	return 0;
}

/* Where NAT changed the control connection, a second port or an address may fail. */
static bool wants_key(const struct tcp_request *in)
{
	DEFINE_LOCAL(line, ends);

	stack_ends(&stack, &ends.text);
	return in->keyed || (in->ends && !in->test.data_port &&
			     !text_is(in->ends, ends.text));
}

static int listen_for_data(const struct tcp_request *in, struct tcp_reply *out)
{
	int err;

	if (agent_session->channel && wants_key(in))
		err = flowset_listen_keyed(set, agent_session->channel);
	else
		err = flowset_listen(set);
	if (err > 0)
		out->port = err;
	if (!err)
		set_text(&out->key, set->key.text);
	return MIN(err, 0);
}

/* A listener's stack is that of its client's connection. */
static bool has_stack(void)
{
	if (!agent_session->trusted && !stack.public) {
		agent_on_close(close_all);
		stack.side = FAR;
		stack.public = true;
		stack.slot = agent_session->slot;
		stack_follow(&stack, agent_session->in);
		stack_take_irqs(&stack, &(struct list){});
	}
	return stack.local.any.sa_family;
}

static int on_reflect(const void *request, void *reply)
{
	const struct reflect_request *in = request;
	struct reflect_reply *out = reply;
	struct channel channel;
	union address bound;
	int err;

	if (!has_stack())
		return out_of_order();
	reflector_stop();
	err = stack_channel(&stack, in->data_port, &channel);
	if (err)
		return err;
	socket_set_class(channel.fd, in->dscp);
	/* A gateway may be a NAT, and nothing else leads to this namespace. */
	channel.any_peer = stack.routed;
	bound = socket_address(channel.fd, false);
	out->port = address_port(&bound);
	return reflector_start(&channel);
}

static int on_open(const void *request, void *reply)
{
	const struct tcp_request *in = request;
	int err;

	drop_flows();
	if (!has_stack())
		return out_of_order();
	if (check_test(&in->test))
		return ERR_REFUSED;
	err = flowset_new(&stack, &in->test, &set);
	if (err)
		return err;
	has_tested = true;
	err = listen_for_data(in, reply);
	if (err)
		drop_flows();
	return err;
}

static int on_accept(const void *request, void *reply)
{
	const struct tcp_request *in = request;

	return set && !prepared ? flowset_accept(set, in->count) :
				  out_of_order();
}

static int on_prepare(const void *request, void *reply)
{
	const struct tcp_request *in = request;
	struct list cpus;
	int err;

	if (!set || prepared)
		return out_of_order();
	if (check_test(&in->test))
		return ERR_REFUSED;
	err = stack_place(&stack, &in->test, &in->taken_cpus, &cpus);
	if (!err)
		err = flowset_prepare(set, &in->test, &cpus);
	prepared = !err;
	return err;
}

static int on_go(const void *request, void *reply)
{
	if (!prepared)
		return out_of_order();
	flowset_go(set);
	return 0;
}

static int on_check(const void *request, void *reply)
{
	return prepared ? flowset_check(set) : out_of_order();
}

static int on_interval(const void *request, void *reply)
{
	const struct tcp_request *in = request;
	struct tcp_reply *out = reply;

	if (!prepared)
		return out_of_order();
	flowset_interval(set, in->detail, &out->figures);
	return flowset_check(set);
}

static int on_stop(const void *request, void *reply)
{
	const struct tcp_request *in = request;
	struct tcp_reply *out = reply;
	int err;

	if (!prepared)
		return out_of_order();
	flowset_finish(set);
	err = in->reuse ? flowset_drain(set) : 0;
	flowset_halt(set, &out->figures);
	prepared = false;
	if (flowset_check(set))
		err = ERR_FAILED;
	if (!in->reuse)
		drop_flows();
	return err;
}

/* Two requests wait for up to eight seconds, and have long replies. */
const struct op tcp_ops[] = {
	[TCP_OP_PORT] = { "tcp-port", on_port, tcp_port_request_type,
			  stack_address_text_type },
	[TCP_OP_SETTLE] = { "tcp-settle", on_settle, settle_request_type,
			    nothing_type },
#define STEP(name, handle, seconds) \
	{ name, handle, tcp_request_type, tcp_reply_type, seconds, true }
	[TCP_OP_OPEN] = STEP("tcp-open", on_open, 0),
	[TCP_OP_ACCEPT] = STEP("tcp-accept", on_accept, 20),
	[TCP_OP_PREPARE] = STEP("tcp-prepare", on_prepare, 0),
	[TCP_OP_GO] = STEP("tcp-go", on_go, 0),
	[TCP_OP_CHECK] = STEP("tcp-check", on_check, 0),
	[TCP_OP_INTERVAL] = STEP("tcp-interval", on_interval, 0),
	[TCP_OP_STOP] = STEP("tcp-stop", on_stop, 20),
	[TCP_OP_REFLECT] = { "tcp-reflect", on_reflect, reflect_request_type,
			     reflect_reply_type, .public = true },
	{}
};
