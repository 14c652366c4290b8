// SPDX-License-Identifier: GPL-2.0
/* Reaches the far end, and gives both ends their addresses. */
#include <unistd.h>

#include "host/undo.h"
#include "peer/target.h"
#include "tcp/client.h"

#define CARRIER_WAIT_NS (2 * NSEC_PER_SEC)

int client_dial(struct tcp_client *c, unsigned int port)
{
	const struct tcp_path *path = c->path;
	int family = path->ipv4 ? AF_INET : path->ipv6 ? AF_INET6 : AF_UNSPEC;
	int fd = address_dial(path->name, port, family), err = 0;
	struct ip far;

	if (fd < 0 && errno == ECONNREFUSED)
		return fail("%s; start '%s' there", error_message(),
			    path->iperf3 ? "iperf3 -s" : "wirerate serve");
	if (fd < 0 && errno == ENOENT && if_nametoindex(path->name))
		return refuse("%s is a port; add --to and the port at the "
			      "other end of its cable",
			      path->name);
	if (fd < 0)
		return fd;
	site_follow(&c->site, fd);
	far = address_ip(&c->site.remote);
	/* No route out of a port leads to an address of our own. */
	c->same_host = !site_route(&far, NULL);
	if (!c->nr_tests)
		err = site_take_irqs(&c->site, &path->irq_cpus);
	if (err)
		close(fd);
	return err ?: fd;
}

static int open_server(struct tcp_client *c)
{
	int fd = client_dial(c, c->path->port ?: PEER_PORT);

	if (fd < 0)
		return fd;
	return peer_adopt(fd, address_text(&c->site.remote).s, &c->peer);
}

/* The ports' own addresses will do if the host routes between them. */
static bool borrow_addresses(const struct tcp_client *c, const char *far,
			     struct station stations[2])
{
	int ifindex = c->site.port.ifindex;
	union address a;

	if (!far || !address_parse(far, &a))
		return false;
	stations[FAR].ip = address_ip(&a);
	return site_route(&stations[FAR].ip, NULL) == ifindex &&
	       link_address(ifindex, stations[FAR].ip.len, &stations[NEAR].ip);
}

/*
 * The addresses are those set aside for benchmarks. Only the MAC addresses
 * must differ from those of other tests on the same network.
 */
static void invent_addresses(bool ipv6, struct station stations[2])
{
	static const struct ip v6 = { 16, { 0x20, 0x01, 0, 2 } };
	static const struct ip v4 = { 4, { 198, 18 } };

	for (int side = NEAR; side <= FAR; side++) {
		struct station *s = &stations[side];

		s->ip = ipv6 ? v6 : v4;
		s->ip.bytes[s->ip.len - 1] = 1 + side;
		s->mac[0] = 0x02;
		s->mac[5] = side;
		fill_random(s->mac + 1, 4);
	}
}

static void station_encode(json_object *o, const struct station *station)
{
	union address a = address_from(&station->ip, 0);
	const u8 *m = station->mac;

	res_set_str(o, "address", address_text(&a).s);
	res_set_fmt(o, "mac", "%02x:%02x:%02x:%02x:%02x:%02x", m[0], m[1], m[2],
		    m[3], m[4], m[5]);
}

static int set_up_ends(struct tcp_client *c, const char *far_dev)
{
	json_object *request = res_new(), *reply;
	const struct tcp_path *path = c->path;
	struct station stations[2] = {};
	bool private;
	int err;

	res_set_str(request, "dev", far_dev);
	res_set_bool(request, "force", path->force);
	res_set_bool(request, "ipv6", path->ipv6);
	err = peer_call(c->peer, "tcp-port", request, PEER_TIMEOUT_NS, &reply);
	private = c->same_host ||
		  !borrow_addresses(c, res_str(reply, "address"), stations);
	json_object_put(reply);
	if (private)
		invent_addresses(path->ipv6, stations);
	err = err ?: site_settle(&c->site, stations, private);
	err = err ?: site_take_irqs(&c->site, &path->irq_cpus);
	if (err)
		return err;

	request = res_new();
	station_encode(res_object(request, "near"), &stations[NEAR]);
	station_encode(res_object(request, "far"), &stations[FAR]);
	res_set_bool(request, "private", private);
	if (!c->same_host)
		res_set(request, "irq_cpus", list_encode(&path->irq_cpus));
	return peer_call(c->peer, "tcp-settle", request, PEER_TIMEOUT_NS, NULL);
}

static int check_ports(struct tcp_client *c, const struct target *target)
{
	struct port *ports[] = { &c->site.port, &c->far_port };
	int count = c->same_host ? 2 : 1, err = 0;

	for (int i = 0; !err && i < count; i++) {
		err = port_find(i ? target->dev : c->path->name, ports[i]);
		if (!err && !c->path->force)
			err = port_guard(ports[i]);
	}
	if (!err && ports[NEAR]->ifindex == ports[FAR]->ifindex)
		return refuse("--to: '%s' is the near port too; name the port "
			      "at the other end of its cable",
			      target->dev);
	for (int i = 0; !err && i < count; i++)
		err = port_ready(ports[i], CARRIER_WAIT_NS);
	return err;
}

static int open_cable(struct tcp_client *c)
{
	const struct tcp_path *path = c->path;
	struct target target;
	int err;

	err = target_parse(path->to, &target);
	if (err)
		return error_prefix(err, "--to");
	c->same_host = !*target.host;
	if (c->same_host && path->rsh)
		return refuse("--rsh needs a host, as in --to far:%s",
			      target.dev);
	err = check_ports(c, &target);
	/* One process makes all changes to a host, since ports may share IRQs. */
	if (!err && c->same_host && path->irq_cpus.n)
		err = undo_steer_irqs(&c->far_port, &path->irq_cpus);
	err = err ?: peer_spawn(target.host, path->rsh, &c->peer);
	return err ?: set_up_ends(c, target.dev);
}

int tcp_open(const struct tcp_path *path, struct tcp_client **client)
{
	struct tcp_client *c = must(calloc(1, sizeof(*c)));
	int err = 0;

	c->path = path;
	c->control = -1;
	c->remote = path->iperf3 ? &remote_iperf3 : &remote_wirerate;
	if (!path->iperf3)
		err = path->to ? open_cable(c) : open_server(c);
	if (err)
		tcp_close(c);
	*client = err ? NULL : c;
	return err;
}

void tcp_close(struct tcp_client *c)
{
	if (!c)
		return;
	end_free(c->end);
	peer_close(c->peer);
	site_close(&c->site);
	close(c->control);
	free(c);
}
