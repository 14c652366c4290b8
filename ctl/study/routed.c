// SPDX-License-Identifier: GPL-2.0
/* Raw frames through a router: their addresses, and what to say if none arrives. */
#include "study/trial.h"

/* Options that cannot go through a router: they fix the MAC address, or drop the stamp. */
static const struct {
	const char *option, *why;
} unroutable[] = {
	{ "dst-mac", "frames go to the gateway's address" },
	{ "pcap",
	  "a capture has addresses of its own; give --dst-mac instead" },
	{ "identical",
	  "behind a router only the stamp shows a frame to be ours" },
};

/* The option that has the address of each side, in frames from the near one. */
static const char *const address_options[] = { [NEAR] = "src", [FAR] = "dst" };

static struct tags tags_of(const struct traffic *t)
{
	return (struct tags){ range_first(&t->range[VARY_SVLAN], 0),
			      range_first(&t->range[VARY_VLAN], 0) };
}

static int check_stream(const struct link *link, struct traffic t)
{
	struct tags tags;
	struct block block;

	for (size_t i = 0; i < ARRAY_SIZE(unroutable); i++)
		if (traffic_given(&t, unroutable[i].option))
			return refuse("give --gateway or --%s, not both: %s",
				      unroutable[i].option, unroutable[i].why);
	if (t.ipv6 && link->subnet->gateway.len == 4)
		return refuse("--ipv6 needs gateways with IPv6 addresses");
	for (enum side side = NEAR; side <= FAR; side++) {
		const char *range = traffic_given(&t, address_options[side]);

		if (range && subnet_clip(&link->subnet[side], range, &block))
			return error_prefix(ERR_REFUSED, "--%s",
					    address_options[side]);
	}
	if (traffic_settle(&t))
		return ERR_REFUSED;
	tags = tags_of(&t);
	if (range_varies(&t.range[VARY_SVLAN]) ||
	    range_varies(&t.range[VARY_VLAN]) ||
	    tags.svlan != link->tags.svlan || tags.vlan != link->tags.vlan)
		return refuse(
			"a gateway is on one VLAN, so with --gateway every frame needs the same tags");
	return 0;
}

int routed_check(struct link *link, const struct link_load *c)
{
	if (c->nr_streams)
		link->tags = tags_of(c->stream);
	for (unsigned int i = 0; link_is_routed(link) && i < c->nr_streams; i++)
		if (check_stream(link, c->stream[i]))
			return ERR_REFUSED;
	return 0;
}

static bool is_random(const struct traffic *t, enum side side)
{
	return t->random >> (side == NEAR ? VARY_SRC : VARY_DST) & 1;
}

static int join(struct link *link, enum side side, const struct link_load *c)
{
	bool sends = side == NEAR || c->both_ways;
	DEFINE_LOCAL(join_request, request);

	request.receives = side == FAR || c->both_ways;
	for (unsigned int i = 0; i < c->nr_streams; i++) {
		const struct traffic *t = &c->stream[i];
		const char *range = traffic_given(t, address_options[side]);

		if (range)
			line_add(&request.given, "%s", range);
		else if ((c->spread && sends) || is_random(t, side))
			request.wanted = CHOSEN_MAX;
		else
			request.wanted = MAX(request.wanted, 1);
		request.scattered |= !range && is_random(t, side);
	}
	return link_join(link, side, &request);
}

int routed_join(struct link *link, const struct link_load *c)
{
	int err = link_is_routed(link) ? join(link, NEAR, c) : 0;

	return err || !link_is_routed(link) ? err : join(link, FAR, c);
}

static const char *station_address(const struct station_info *station,
				   bool many)
{
	return many && station->chosen ? station->chosen : station->address;
}

void routed_aim(struct traffic *t, const struct link *link, enum side from,
		bool spread)
{
	const struct station_info *out = &link->end[from].station.info;
	const struct station_info *in = &link->end[!from].station.info;

	if (!link_is_routed(link))
		return;
	if (!traffic_has_groups(t))
		traffic_parse(t, "dst-mac", out->gateway_mac);
	traffic_default(t, "src",
			station_address(out, spread || is_random(t, NEAR)));
	traffic_default(t, "dst", station_address(in, is_random(t, FAR)));
}

static void blame_the_route(struct verdict *verdict)
{
	array_clear(&verdict->advice);
	verdict_evidence(verdict, "%s", error_message());
}

int routed_arrivals(const struct link *link, struct run *run, size_t index)
{
	const struct raw_port *port = array_at(run->ports, index);
	const struct rx *rx = &port->rx;
	int err;

	if (!link_is_routed(link) || rx->frames != 0 || rx->corrupt > 0 ||
	    rx->crc_errors > 0)
		return 0;
	err = link_trace(link, port->direction == WAY_REVERSE ? FAR : NEAR,
			 "nothing arrived");
	blame_the_route(&run->ports.item[index]->verdict);
	blame_the_route(&run->verdict);
	return err;
}

int routed_connection(struct link *link, int err)
{
	static const struct traffic plain;

	if (err != -EHOSTUNREACH || !link_is_routed(link))
		return err;
	err = routed_join(link, &(struct link_load){ &plain, 1 });
	if (!err)
		err = link_trace(link, NEAR, "no connection was made");
	link_leave(link, NULL);
	return err;
}
