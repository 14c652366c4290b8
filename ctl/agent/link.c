// SPDX-License-Identifier: GPL-2.0
#include "agent/link.h"
#include "base/format.h"
#include "sys/xdp.h"

#define FORMS "give eth1, host:eth1, user@host:eth1 or [2001:db8::1]:eth1"

static bool is_name(const char *name, size_t len, const char *marks)
{
	for (size_t i = 0; i < len; i++)
		if (!isalnum((u8)name[i]) && !strchr(marks, name[i]))
			return false;
	return len && *name != '-';
}

static int parse_host(const char *text, const char *end, struct target *target)
{
	const char *at = memchr(text, '@', end - text);
	const char *host = at ? at + 1 : text;
	bool bracketed = *host == '[' && end[-1] == ']';
	int user_len = (int)(host - text);

	if (end - text >= TARGET_HOST_MAX)
		return refuse("the host in '%.40s...' is longer than %d bytes",
			      text, TARGET_HOST_MAX - 1);
	host += bracketed;
	end -= bracketed;
	if ((at && !is_name(text, at - text, "._-")) ||
	    !is_name(host, end - host, bracketed ? ":.%_-" : "._-"))
		return refuse("'%s' does not start with a host's name; " FORMS,
			      text);
	snprintf(target->host, sizeof(target->host), "%.*s%.*s", user_len, text,
		 (int)(end - host), host);
	return 0;
}

int target_local(const char *dev, struct target *target)
{
	*target = (struct target){};
	if (!*dev || strlen(dev) >= PORT_NAME_SIZE)
		return refuse("there is no port '%s'; 'ip link' lists them",
			      dev);
	memcpy(target->dev, dev, strlen(dev));
	return 0;
}

int target_parse(const char *text, struct target *target)
{
	const char *colon = strrchr(text, ':');
	const char *dev = colon ? colon + 1 : text;
	size_t len = strlen(dev);

	*target = (struct target){};
	/* These are the kernel's rules. The name only ever travels as data. */
	if (!len || len >= PORT_NAME_SIZE || strpbrk(dev, "/ \t\n\v\f\r") ||
	    (colon && dev[len - 1] == ']'))
		return refuse("'%s' does not end in a port's name; " FORMS,
			      text);
	memcpy(target->dev, dev, len);
	return colon ? parse_host(text, colon, target) : 0;
}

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
		if (!err)
			err = link_call(link, side, &port_ops[OP_PORT],
					&request, &end->port);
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
	return fail_with(
		-ENOLINK,
		"%s has linked at %s, and --link says %s; check the cable, and the speeds that 'ethtool %s' shows",
		speed->dev, BPS(speed->bps), BPS(speed->stated_bps),
		word_of(speed->dev).s);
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
