// SPDX-License-Identifier: GPL-2.0
/*
 * The agent's side of --gateway: it takes addresses on a router's subnet, and answers
 * ARP and ND.
 */
#include "agent/link.h"
#include "base/format.h"
#include "base/wire.h"

#define TRACE_PACKETS 3

static struct responder *stations[AGENT_PORTS_MAX];

static void leave(size_t i)
{
	if (stations[i])
		responder_close(stations[i]);
	free(stations[i]);
	stations[i] = NULL;
}

static void leave_all(void)
{
	for (size_t i = 0; i < AGENT_PORTS_MAX; i++)
		leave(i);
}

static void describe(struct station_reply *out, size_t i)
{
	const struct responder *r = stations[i];
	u64 next_hop = __atomic_load_n(&r->next_hop, __ATOMIC_RELAXED);
	struct station_info *info = &out->info;

	out->station = i;
	set_text(&info->dev, r->port.name);
	set_text(&info->gateway, subnet_text(&r->subnet).s);
	set_text(&info->gateway_mac, fmt_mac(r->gateway_mac).s);
	if (next_hop != r->gateway_mac)
		set_text(&info->moved_to, fmt_mac(next_hop).s);
	set_text(&info->address, ip_text(&r->home).s);
	set_text(&info->chosen, r->chosen.n ? block_text(&r->chosen).s : NULL);
	set_text(&out->spare, r->spare.len ? ip_text(&r->spare).s : NULL);
	info->asked = __atomic_load_n(&r->asked, __ATOMIC_RELAXED);
	if (__atomic_load_n(&r->gave_up, __ATOMIC_ACQUIRE))
		set_textf(&info->conflict, "%s came up with %s",
			  fmt_mac(r->conflict.sender_mac).s,
			  ip_text(&r->conflict.sender).s);
	out->asked_spare = __atomic_load_n(&r->asked_spare, __ATOMIC_RELAXED);
}

const u64 *station_next_hop(u64 station)
{
	return &stations[station]->next_hop;
}

static int take_request(struct responder *r, const struct join_request *in)
{
	int err = agent_find_port(in->dev, true, &r->port);

	if (err)
		return err;
	if (subnet_parse(in->gateway ?: "", &r->subnet))
		return ERR_REFUSED;
	r->receives = in->receives;
	r->scattered = in->receives && in->scattered;
	r->tags = (struct tags){ in->svlan, in->vlan };
	r->mac = in->mac & BROADCAST_MAC ?: r->port.mac;
	if (in->given.n > RESPONDER_BLOCKS_MAX)
		return refuse("more than %d ranges of addresses",
			      RESPONDER_BLOCKS_MAX);
	for_each(range, in->given) {
		struct block block;

		if (subnet_clip(&r->subnet, range->text ?: "", &block))
			return ERR_REFUSED;
		responder_give(r, block);
	}
	return 0;
}

static int on_join(const void *request, void *reply)
{
	const struct join_request *in = request;
	struct responder *r;
	size_t i = 0;
	int err;

	while (i < AGENT_PORTS_MAX && stations[i])
		i++;
	if (i == AGENT_PORTS_MAX)
		return refuse("more than %zu gateways", i);
	agent_on_close(leave_all);
	stations[i] = must(calloc(1, sizeof(**stations)));
	r = stations[i];
	r->fd = -1;
	r->stop = -1;
	err = take_request(r, in) ?: responder_open(r);
	if (!err)
		err = responder_survey(r, in->wanted);
	if (!err)
		err = responder_start(r);
	((struct station_reply *)reply)->unanswered = err == -ETIMEDOUT;
	if (err)
		leave(i);
	else
		describe(reply, i);
	return err;
}

static int on_state(const void *request, void *reply)
{
	const struct station_request *in = request;

	if (in->station >= AGENT_PORTS_MAX || !stations[in->station])
		return out_of_order();
	describe(reply, in->station);
	return 0;
}

static int on_introduce(const void *request, void *reply)
{
	const struct station_request *in = request;
	int err = on_state(request, reply);

	if (!err)
		responder_introduce(stations[in->station]);
	return err;
}

static int on_trace(const void *request, void *reply)
{
	const struct station_request *in = request;
	struct discovery trace = { DISCOVERY_TRACE };
	const struct responder *r;
	struct range to;

	if (on_state(request, reply) || parse_ip_range(in->to ?: "", &to))
		return ERR_REFUSED;
	r = stations[in->station];
	trace.sender = r->home;
	trace.target = ip_from(to.first, to.len);
	trace.to_mac = __atomic_load_n(&r->next_hop, __ATOMIC_RELAXED);
	for (int i = 0; i < TRACE_PACKETS; i++)
		responder_send(r, trace);
	return 0;
}

static int on_leave(const void *request, void *reply)
{
	const struct station_request *in = request;
	int err = on_state(request, reply);

	if (!err)
		leave(in->station);
	return err;
}

/* Thousands of addresses take seconds to ask for. */
const struct op gateway_ops[GATEWAY_OPS + 1] = {
	[GATEWAY_JOIN] = { "gateway-join", on_join, join_request_type,
			   station_reply_type, 120 },
#define STEP(name, handle) \
	{ name, handle, station_request_type, station_reply_type, 60 }
	[GATEWAY_INTRODUCE] = STEP("gateway-introduce", on_introduce),
	[GATEWAY_TRACE] = STEP("gateway-trace", on_trace),
	[GATEWAY_STATE] = STEP("gateway-state", on_state),
	[GATEWAY_LEAVE] = STEP("gateway-leave", on_leave),
};
