// SPDX-License-Identifier: GPL-2.0
#include "agent/link.h"
#include "base/wire.h"

/* How long to wait for the router's ARP or ND request, which it repeats once a second. */
#define TRACE_WAIT_NS (1200 * NSEC_PER_MSEC)

/* For a router that is still starting. */
#define BOOT_WAIT_NS (60 * NSEC_PER_SEC)

/* The ends that have joined a subnet. */
static struct endpoint *joined[2 * LINKS_MAX];
static size_t nr_joined;

int link_join(struct link *link, enum side side, struct join_request *request)
{
	struct endpoint *end = &link->end[side];
	const struct op *op = &gateway_ops[GATEWAY_JOIN];
	struct subnet *subnet = &link->subnet[side];
	u64 until = now_ns() + BOOT_WAIT_NS;
	DEFINE_LOCAL(station_reply, reply);
	struct range given;
	int err;

	if (subnet->assumed && request->given.n &&
	    !parse_ip_range(request->given.item[0]->text, &given) &&
	    !group_mac(given.first, given.len))
		subnet->network = ip_from(given.first, given.len);
	set_text(&request->dev, end->at.dev);
	set_text(&request->gateway, subnet_text(subnet).s);
	request->svlan = link->tags.svlan;
	request->vlan = link->tags.vlan;
	while ((err = host_call(end->host, op, request, &reply)) &&
	       reply.unanswered && !interrupted() && now_ns() < until)
		link->observer->note(
			"waiting for the gateway: no answer yet from %s on %s",
			ip_text(&subnet->gateway).s, end->at.dev);
	if (err)
		return reply.unanswered ? ERR_FAILED : err;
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
		return fail_with(
			-EADDRINUSE,
			"on %s, the host %s, which the test was using and gave up; run it again, and it takes another address",
			joined[i]->at.dev, now.info.conflict);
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
		set_text(&end->station.info.moved_to, last.info.moved_to);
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
