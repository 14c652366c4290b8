// SPDX-License-Identifier: GPL-2.0
/* Reaches the far end, and gives both ends their addresses. */
#include "base/format.h"
#include "base/wire.h"
#include "model/traffic.h"
#include "tcp/client.h"

#define SAME_PORT \
	"--to: '%s' is the near port too; name the port at the other end of its cable"

static bool wants_ipv6(const struct tcp_options *o)
{
	const char *given = o->address[NEAR] ?: o->address[FAR];

	return o->ipv6 || (given && strchr(given, ':'));
}

static int check_addresses(const struct link_options *link,
			   const struct tcp_options *o)
{
	bool ipv6 = link->gateway ? !!strchr(link->gateway, ':') :
				    wants_ipv6(o) && !o->ipv4;

	for (enum side side = NEAR; side <= FAR; side++) {
		struct ip ip = ip_parse(o->address[side]),
			  other = ip_parse(o->address[!side]);

		if (o->address[side] &&
		    (ip.len != (ipv6 ? 16 : 4) || group_mac(ip.bytes, ip.len) ||
		     ip_equal(&ip, &other)))
			return refuse(
				"--%s: '%s' is not one host's own IPv%d address, such as %s",
				side == NEAR ? "src" : "dst", o->address[side],
				ipv6 ? 6 : 4,
				ipv6 ? "2001:db8::7" : "192.0.2.7");
	}
	if (o->address[FAR] && !link->to)
		return refuse(
			"--dst needs --to; a server's address is the operand");
	return 0;
}

int tcp_check(const struct link_options *link, const struct tcp_options *o,
	      const struct tcp_test *test)
{
	if (test->burst > 1 && test->pattern != PATTERN_RR)
		return refuse("--burst is for --pattern rr");
	if (test->size[NEAR] != test->size[FAR] &&
	    !has_transactions(test->pattern))
		return refuse("--size takes two sizes only for rr and crr");
	if (test->rate_bps && has_transactions(test->pattern))
		return refuse(
			"--rate is for the patterns stream, reverse and duplex");
	if (test->sendfile && test->zerocopy)
		return refuse("give --sendfile or --zerocopy, not both");
	if (o->ipv4 && o->ipv6)
		return refuse("give --ipv4 or --ipv6, not both");
	if (o->probe && o->iperf3)
		return refuse(
			"--probe needs 'wirerate serve' at the far end, since iperf3 reflects nothing");
	if (link->to && (o->iperf3 || o->port))
		return refuse(
			"--to starts a far end of its own, and takes neither --iperf3 nor --port; see --data-port");
	if (link->gateway && !link->to)
		return refuse(
			"--gateway needs --to; a server is reached by this host's own routes");
	if (link->gateway && (strchr(link->gateway, ':') ? o->ipv4 : o->ipv6))
		return refuse("--ipv%d needs gateways with such addresses",
			      o->ipv4 ? 4 : 6);
	if (link->rsh && !link->to)
		return refuse("--rsh needs --to HOST:DEV");
	if (link->rsh && !strchr(link->to, ':'))
		return refuse("--rsh needs a host, as in --to far:%s",
			      link->to);
	if (link->far_program && !strchr(link->to ?: "", ':'))
		return refuse("--wirerate-path needs --to HOST:DEV");
	if (text_is(link->to, link->dev))
		return refuse(SAME_PORT, link->to);
	return check_addresses(link, o) ?: o->iperf3 ? iperf3_check(test) : 0;
}

bool client_activity(void *client, struct activity *activity)
{
	flowset_activity(((struct tcp_client *)client)->set, activity);
	return true;
}

int client_dial(struct tcp_client *c, unsigned int port)
{
	const struct tcp_options *o = c->options;
	const char *server = c->link->options.dev;
	struct ip from = ip_parse(o->address[NEAR]);
	int family = wants_ipv6(o) ? AF_INET6 : AF_UNSPEC;
	int fd = address_dial(server, port,
			      o->ipv4 || from.len == 4 ? AF_INET : family,
			      from),
	    err = 0;
	struct ip far;

	if (fd == -ECONNREFUSED)
		return fail(
			"%s; start %s", error_message(),
			o->iperf3 ?
				"'iperf3 -s' there" :
				"'wirerate serve' there, or for 'iperf3 -s' add --iperf3");
	if (fd == -EADDRNOTAVAIL && from.len)
		return refuse(
			"--src: '%s' is not an address of this host; see 'ip address'",
			o->address[NEAR]);
	if (fd == -ENOENT && netdev_index(server) > 0)
		return refuse(
			"%s is a port; add --to and the port at the other end of its cable",
			server);
	if (fd < 0)
		return fd;
	stack_follow(&c->stack, fd);
	c->stack.bound = from.len;
	far = address_ip(&c->stack.remote);
	/* No route out of a port leads to an address of our own. */
	c->same_host = !stack_route(&c->stack, &far, NULL);
	if (!c->nr_tests)
		err = stack_take_irqs(&c->stack, &o->irq_cpus);
	if (err)
		close(fd);
	return err ? err : fd;
}

static int open_server(struct tcp_client *c)
{
	int fd = client_dial(c, c->options->port ?: PEER_PORT);

	if (fd < 0)
		return fd;
	return host_adopt(fd, address_text(&c->stack.remote).s, &c->host);
}

/* The ports' own addresses will do if the host routes between them. */
static bool borrow_addresses(const struct tcp_client *c, const char *far,
			     struct stack_address addresses[2])
{
	addresses[FAR].ip = ip_parse(far);
	return addresses[FAR].ip.len &&
	       stack_route(&c->stack, &addresses[FAR].ip, NULL) ==
		       c->stack.port.ifindex &&
	       stack_own_address(&c->stack, c->options->address[NEAR],
				 addresses[FAR].ip.len, &addresses[NEAR].ip);
}

/*
 * By default the addresses are those set aside for benchmarks. Only the MAC addresses
 * must differ from those of other tests on the same network.
 */
static void invent_addresses(const struct tcp_options *o,
			     struct stack_address addresses[2])
{
	static const struct ip v6 = { 16, { 0x20, 0x01, 0, 2 } };
	static const struct ip v4 = { 4, { 198, 18 } };

	for (int side = NEAR; side <= FAR; side++) {
		struct stack_address *s = &addresses[side];
		struct ip other = ip_parse(o->address[!side]);

		s->ip = wants_ipv6(o) ? v6 : v4;
		s->ip.bytes[s->ip.len - 1] = 1 + side;
		s->ip.bytes[s->ip.len - 1] += 2 * ip_equal(&s->ip, &other);
		if (o->address[side])
			s->ip = ip_parse(o->address[side]);
		s->mac = LOCAL_MAC | (u64)(u32)random_u64() << 8 | side;
	}
}

/* Each stack answers for its own address too, but would not notice a conflict. */
static int find_addresses(struct tcp_client *c,
			  struct stack_address addresses[2])
{
	struct link *link = &c->routed;
	int err = 0;

	*link = *c->link;
	for (enum side side = NEAR; !err && side <= FAR; side++) {
		const struct station_info *found =
			&link->end[side].station.info;
		DEFINE_LOCAL(join_request, request);
		const char *given = c->options->address[side];

		request.mac = addresses[side].mac;
		if (given)
			line_add(&request.given, "%s", given);
		err = link_join(link, side, &request);
		addresses[side].ip = ip_parse(given ?: found->address);
		if (!err && !addresses[side].ip.len)
			err = fail("the far end chose no address");
		addresses[side].subnet = link->subnet[side];
	}
	link_introduce(link);
	return err;
}

static int settle_far_end(struct tcp_client *c,
			  const struct stack_address addresses[2], bool private)
{
	DEFINE_LOCAL(settle_request, request);

	for (int side = NEAR; side <= FAR; side++) {
		const struct subnet *subnet = &addresses[side].subnet;
		struct stack_address_text *text = &request.side[side];

		set_text(&text->address, ip_text(&addresses[side].ip).s);
		set_text(&text->mac, fmt_mac(addresses[side].mac).s);
		set_text(&text->gateway,
			 subnet->prefix ? subnet_text(subnet).s : NULL);
	}
	request.svlan = addresses->tags.svlan;
	request.vlan = addresses->tags.vlan;
	request.private = private;
	if (!c->same_host)
		request.irq_cpus = c->options->irq_cpus;
	return host_call(c->host, &tcp_ops[TCP_OP_SETTLE], &request, NULL);
}

static int settle_ends(struct tcp_client *c)
{
	const struct tags tags = c->link->tags;
	struct stack_address addresses[2] = { { .tags = tags },
					      { .tags = tags } };
	DEFINE_LOCAL(tcp_port_request, request);
	DEFINE_LOCAL(stack_address_text, far);
	bool private;
	int err;

	set_text(&request.dev, c->link->end[FAR].at.dev);
	request.force = true;
	request.ipv6 = wants_ipv6(c->options);
	set_text(&request.address, c->options->address[FAR]);
	request.locked = c->same_host;
	err = host_call(c->host, &tcp_ops[TCP_OP_PORT], &request, &far);
	if (err)
		return err;
	private = c->same_host || link_is_routed(c->link) || tags.svlan ||
		  tags.vlan || !borrow_addresses(c, far.address, addresses);
	if (private)
		invent_addresses(c->options, addresses);
	c->stack.bound = !private && c->options->address[NEAR];
	err = link_is_routed(c->link) ? find_addresses(c, addresses) : 0;
	if (!err)
		err = stack_settle(&c->stack, addresses, private);
	if (!err)
		err = stack_take_irqs(&c->stack, &c->options->irq_cpus);
	return err ? err : settle_far_end(c, addresses, private);
}

/* A far end on this host is a process of its own, with its own CPU time. */
static int open_local_end(struct tcp_client *c)
{
	int err = agent_find_port(c->link->end[FAR].at.dev, true, &c->far_port);

	/* One process makes all changes to a host, since ports may share IRQs. */
	if (!err && c->options->irq_cpus.n)
		err = undo_steer_irqs(&c->far_port, &c->options->irq_cpus);
	return err ? err : host_open_child(&c->host);
}

static int open_ports(struct tcp_client *c)
{
	const struct endpoint *end = c->link->end;
	int err = agent_find_port(end[NEAR].at.dev, true, &c->stack.port);

	if (same_port(&end[NEAR], &end[FAR]))
		return refuse(SAME_PORT, end[FAR].at.dev);
	c->host = end[FAR].host;
	c->same_host = link_is_local(c->link);
	if (!err)
		err = agent_ready_port(&c->stack.port);
	if (!err && c->same_host)
		err = open_local_end(c);
	return err ? err : settle_ends(c);
}

int tcp_open(const struct link *link, const struct tcp_options *options,
	     struct tcp_client **client)
{
	struct tcp_client *c = must(calloc(1, sizeof(*c)));
	int err = 0;

	c->link = link;
	c->options = options;
	c->control = -1;
	if (!options->iperf3)
		err = link_has(link, FAR) ? open_ports(c) : open_server(c);
	if (err)
		tcp_close(c, NULL);
	else
		host_watch(c->host, client_activity, c);
	*client = err ? NULL : c;
	return err;
}

void tcp_close(struct tcp_client *c, struct station_info_array *gateways)
{
	if (!c)
		return;
	link_leave(&c->routed, gateways);
	host_watch(c->host, NULL, NULL);
	flowset_free(c->set);
	stack_close(&c->stack);
	close(c->control);
	free(c);
}
