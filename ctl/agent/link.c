// SPDX-License-Identifier: GPL-2.0
#include "agent/link.h"
#include "base/format.h"
#include "sys/xdp.h"

int link_init(struct link *link, const struct link_options *options)
{
	*link = (struct link){ .options = *options, .bps = NAN };
	for (enum side side = NEAR; side <= FAR; side++) {
		link->end[side].port = UNKNOWN(port_info);
		link->end[side].station = UNKNOWN(station_reply);
	}
	if (options->gateway && subnets_parse(options->gateway, link->subnet))
		return error_prefix(ERR_REFUSED, "--gateway");
	if (options->gateway && !options->to)
		return refuse(
			"--gateway needs --to, the port behind the router; without one, --dst finds the next hop");
	if (options->dev && target_local(options->dev, &link->end[NEAR].at))
		return ERR_REFUSED;
	if (!options->to)
		return 0;
	if (!options->dev)
		return target_local(options->to, &link->end[FAR].at);
	return error_prefix(target_parse(options->to, &link->end[FAR].at),
			    "--to");
}

int link_call(const struct link *link, enum side side, const struct op *op,
	      struct port_request *request, void *reply)
{
	set_text(&request->dev, link->end[side].at.dev);
	request->force = link->options.force;
	return host_call(link->end[side].host, op, request, reply);
}

static int find_ports(struct link *link, enum lock_mode mode)
{
	struct login login = { link->options.rsh, link->options.far_program };
	DEFINE_LOCAL(port_request, request);

	request.alone = mode != LOCK_SHARED;
	request.study = mode == LOCK_STUDY;
	for (enum side side = NEAR; side <= FAR; side++) {
		struct endpoint *end = &link->end[side];
		int err;

		if (end->like) {
			end->host = end->like->host;
			record_copy(&end->port, &end->like->port);
		}
		if (!link_has(link, side) || end->like)
			continue;
		err = host_open(end->at.host, &login, &end->host);
		if (err)
			return err;
		err = link_call(link, side, &port_ops[OP_PORT], &request,
				&end->port);
		if (err)
			return err;
	}
	link->bps = link->options.bps ?:
					fmin(link->end[NEAR].port.link_bps,
					     link->end[FAR].port.link_bps);
	return 0;
}

int link_open(struct link *link, enum lock_mode mode,
	      const struct observer *observer)
{
	bool waits = mode == LOCK_STUDY || link->options.gateway;
	u64 until = now_ns() + (waits ? LINK_WAIT_NS : 0);
	int err = observer->begin();

	link->observer = observer;
	while (!err && !(err = find_ports(link, mode))) {
		const struct endpoint *end =
			&link->end[!link->end[NEAR].port.no_carrier];

		if (!end->port.no_carrier)
			break;
		if (interrupted())
			return fail("interrupted");
		if (now_ns() >= until)
			return no_carrier(end->at.dev);
		observer->note("waiting for the link: no carrier yet on %s",
			       end->at.dev);
	}
	return err;
}

int link_note_speed(const struct link *link, struct run *run)
{
	struct link_speed *speed = array_add(&run->links);

	speed->stated_bps = link->options.bps ?: NAN;
	for (enum side side = NEAR; side <= FAR; side++) {
		const struct port_info *port = &link->end[side].port;

		if (port->is_virtual || isnan(port->link_bps))
			continue;
		speed->best_bps = fmin(speed->best_bps,
				       fmax(port->best_bps, port->link_bps));
		if (port->link_bps >= speed->bps)
			continue;
		speed->bps = port->link_bps;
		set_text(&speed->dev, port->dev);
	}
	if (!(speed->stated_bps > speed->bps))
		return 0;
	error_set(
		"%s has linked at %s, and --link says %s; check the cable, and the speeds that 'ethtool %s' shows",
		speed->dev, BPS(speed->bps), BPS(speed->stated_bps),
		word_of(speed->dev).s);
	return -ENOLINK;
}

int link_inspect(const struct link *link, enum side side,
		 struct inspected_port *port)
{
	DEFINE_LOCAL(port_request, request);

	return link_call(link, side, &port_ops[OP_INSPECT], &request, port);
}

void link_free(struct link *link)
{
	for (enum side side = NEAR; side <= FAR; side++) {
		record_clear(&link->end[side].port);
		record_clear(&link->end[side].station);
		set_text(&link->end[side].no_xdp, NULL);
	}
}
