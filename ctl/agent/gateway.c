// SPDX-License-Identifier: GPL-2.0
#include "agent/gateway.h"
#include "base/interrupt.h"

/* How long to wait for the router's ARP or ND request, which it repeats once a second. */
#define TRACE_WAIT_NS (1200 * NSEC_PER_MSEC)

/* The ends that have joined a subnet. */
static struct endpoint *joined[2 * PER_PORT_MAX];
static size_t nr_joined;

int link_join(struct link *link, enum side side, struct join_request *request)
{
	struct endpoint *end = &link->end[side];
	const struct op *op = &gateway_ops[GATEWAY_JOIN];
	DEFINE_LOCAL(station_reply, reply);
	int err;

	set_text(&request->dev, end->at.dev);
	set_text(&request->gateway, subnet_text(&link->subnet[side]).s);
	request->svlan = link->tags.svlan;
	request->vlan = link->tags.vlan;
	err = host_call(end->host, op, request, &reply);
	if (err)
		return err;
	record_move(&end->station, &reply);
	joined[nr_joined++] = end;
	return 0;
}

static int call(const struct endpoint *end, int op, const char *to,
		struct station_reply *reply)
{
	DEFINE_LOCAL(station_request, request);

	if (!end->station.info.address)
		return 0;
	request.station = end->station.station;
	set_text(&request.to, to);
	return host_call(end->host, &gateway_ops[op], &request, reply);
}

bool gateways_are_joined(void)
{
	return nr_joined;
}

int gateways_check(void)
{
	DEFINE_LOCAL(station_reply, now);

	for (size_t i = 0; i < nr_joined; i++) {
		if (call(joined[i], GATEWAY_STATE, NULL, &now) ||
		    !now.info.conflict)
			continue;
		set_text(&joined[i]->station.info.conflict, now.info.conflict);
		error_set(
			"on %s, the host %s, which the test was using and gave up; run it again, and it takes another address",
			joined[i]->at.dev, now.info.conflict);
		return -EADDRINUSE;
	}
	return 0;
}

/* Errors are ignored: if a host is lost, the run's next request reports it. */
void link_introduce(const struct link *link)
{
	for (enum side side = NEAR; side <= FAR; side++)
		call(&link->end[side], GATEWAY_INTRODUCE, NULL, NULL);
}

void link_leave(struct link *link, struct station_info_array *gateways)
{
	struct error kept = {};

	error_keep(&kept, ERR_FAILED);
	for (enum side side = NEAR; side <= FAR; side++) {
		struct endpoint *end = &link->end[side];
		DEFINE_LOCAL(station_reply, last);

		if (!end->station.info.address)
			continue;
		for (size_t i = nr_joined; i--;)
			if (joined[i] == end)
				joined[i] = joined[--nr_joined];
		call(end, GATEWAY_LEAVE, NULL, &last);
		end->station.info.asked = last.info.asked;
		if (gateways)
			record_move(array_add(gateways), &end->station.info);
		record_clear(&end->station);
	}
	error_resume(&kept);
}

/*
 * Sends to a spare address and watches for the router to resolve it, which shows that it
 * forwards. Our usual addresses are in its neighbour cache already.
 */
int link_trace(const struct link *link, enum side from, const char *what)
{
	const struct endpoint *out = &link->end[from], *in = &link->end[!from];
	const struct station_info *near = &out->station.info;
	const struct station_info *far = &in->station.info;
	DEFINE_LOCAL(station_reply, before);
	DEFINE_LOCAL(station_reply, after);
	int err = call(in, GATEWAY_STATE, NULL, &before);

	if (!err && in->station.spare)
		err = call(out, GATEWAY_TRACE, in->station.spare, NULL);
	if (err)
		return err;
	wait_until(now_ns() + TRACE_WAIT_NS, -1);
	err = call(in, GATEWAY_STATE, NULL, &after);
	if (err)
		return err;
	if (after.asked_spare > before.asked_spare || after.info.asked > 0)
		return fail(
			"%s on %s: forwarded and lost. The router asked for our address there, so it routes this way; check its filters, queues and MTU",
			what, in->at.dev);
	if (!in->station.spare)
		return fail(
			"%s on %s, though both gateways answer; check that the router forwards from %s to %s, and its filters and MTU",
			what, in->at.dev, near->address, far->address);
	return fail(
		"%s on %s: both gateways answer, but the router never asked for our address there; check that it forwards, and that no filter stops %s from reaching %s",
		what, in->at.dev, near->address, far->address);
}
