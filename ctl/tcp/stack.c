// SPDX-License-Identifier: GPL-2.0
/* An end's addresses, CPUs and sockets, and what came of their options. */
#include <netinet/tcp.h>

#include "tcp/flowset.h"

static void keep_first(int ifindex, void *first)
{
	if (!*(int *)first)
		*(int *)first = ifindex;
}

int stack_route(const struct stack *stack, const struct ip *to,
		const struct ip *from)
{
	int ifindex = 0;

	route_links_to(to, from, stack->device, 0, keep_first, &ifindex);
	return ifindex;
}

void stack_follow(struct stack *stack, int fd)
{
	struct ip from, to;

	stack->local = socket_address(fd, false);
	stack->remote = socket_address(fd, true);
	from = address_ip(&stack->local);
	to = address_ip(&stack->remote);
	if (to.len == 16 && stack->remote.v6.sin6_scope_id) {
		stack->port.ifindex = (int)stack->remote.v6.sin6_scope_id;
	} else {
		stack->device =
			MAX(socket_get(fd, SOL_SOCKET, SO_BINDTOIFINDEX), 0);
		stack->port.ifindex = stack_route(stack, &to, &from);
	}
	if (stack->port.ifindex && port_refresh(&stack->port))
		stack->port.ifindex = 0;
}

/* Without the zone of a link-local address, which each host names its own way. */
void stack_ends(const struct stack *stack, char **text)
{
	union address end[2];

	end[stack->side] = address_plain(&stack->local);
	end[!stack->side] = address_plain(&stack->remote);
	set_textf(text, "%s %s", address_text(&end[NEAR]).s,
		  address_text(&end[FAR]).s);
}

bool stack_own_address(const struct stack *stack, const char *wanted,
		       unsigned int len, struct ip *ip)
{
	if (!wanted)
		return netdev_address(stack->port.ifindex, len, ip);
	*ip = ip_parse(wanted);
	return ip->len && netdev_has_address(stack->port.ifindex, ip);
}

int stack_settle(struct stack *stack, const struct stack_address addresses[2],
		 bool private)
{
	const struct stack_address *other = &addresses[!stack->side];
	const struct stack_address *self = &addresses[stack->side];

	stack->local = address_from(&self->ip, 0);
	stack->remote = address_from(&other->ip, 0);
	stack->device = private ? 0 : stack->port.ifindex;
	stack->nr_tags = !!self->tags.svlan + !!self->tags.vlan;
	stack->routed = private && self->subnet.prefix;
	return private ?
		       netns_create(&stack->port, self, other, &stack->netns) :
		       0;
}

int stack_take_irqs(struct stack *stack, const struct list *cpus)
{
	const struct port *port = &stack->port;
	int err;

	if (cpus->n && !port->ifindex)
		return refuse("--irq-cpus: this path uses no network port");
	err = cpus->n ? undo_steer_irqs(port, cpus) : 0;
	if (err || !port->ifindex)
		return err;
	stack->nr_irqs = port_irqs(port, stack->irqs, IRQS_MAX);
	for (unsigned int i = 0; i < stack->nr_irqs; i++) {
		int cpu = irq_cpu(stack->irqs[i]);

		if (cpu >= 0)
			CPU_SET(cpu, &stack->irq_cpus);
	}
	return 0;
}

/* The two ends prefer different CPUs, in case they are on one host. */
static void choose_cpus(const struct stack *stack, const struct tcp_test *test,
			const struct list *taken, cpu_set_t *free,
			struct list *cpus)
{
	struct cpu_use cpu_use = { .interrupted = stack->irq_cpus };
	struct cpu_demand want = {
		.allowed = free,
		.share = 1,
		.node = stack->port.ifindex ? stack->port.numa_node : -1,
		.completing_cpu = -1,
		.skip = stack->slot,
		.downward = stack->side == FAR && !test->share_cpu,
	};

	for (unsigned int i = 0; !test->share_cpu && i < taken->n; i++)
		cpu_use.share[taken->item[i]] = 1;
	while (CPU_COUNT(free) && cpus->n < MIN(test->flows, TCP_THREADS_MAX)) {
		int cpu = place_pick(&want, &cpu_use);

		cpus->item[cpus->n++] = cpu;
		CPU_CLR(cpu, free);
	}
}

int stack_place(const struct stack *stack, const struct tcp_test *test,
		const struct list *taken, struct list *cpus)
{
	const char *option = stack->side == NEAR ? "--cpus" : "--peer-cpus";
	cpu_set_t allowed;

	*cpus = test->cpus[stack->side];
	if (cpus->n && !stack->public)
		cpus_allowed(&allowed);
	else if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return fail("cannot tell which CPUs we may use: %m");
	if (cpus->n > TCP_THREADS_MAX)
		return refuse("%s: %u CPUs are more than the limit of %d",
			      option, cpus->n, TCP_THREADS_MAX);
	if (place_check(option, cpus, &allowed))
		return ERR_REFUSED;
	if (!cpus->n)
		choose_cpus(stack, test, taken, &allowed, cpus);
	cpus->n = MIN(cpus->n, test->flows);
	return 0;
}

void stack_close(struct stack *stack)
{
	undo_own();
	netns_destroy(stack->netns);
	memset(stack, 0, sizeof(*stack));
}

static int set_congestion(int fd, const char *name)
{
	if (!*name ||
	    !setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name)))
		return 0;
	return refuse("--congestion: '%s' is %s; see 'sysctl "
		      "net.ipv4.tcp_allowed_congestion_control'",
		      name, errno == EPERM ? "not allowed" : "not available");
}

/* An IPv6 socket may carry IPv4, and an IPv4 one refuses the second. */
void socket_set_class(int fd, u64 dscp)
{
	socket_set(fd, IPPROTO_IP, IP_TOS, (int)dscp << 2);
	socket_set(fd, IPPROTO_IPV6, IPV6_TCLASS, (int)dscp << 2);
}

int socket_tune(int fd, const struct tcp_test *test)
{
	unsigned long pace = flow_bps(test) / 8;
	const struct {
		const char *option;
		int level, name, value;
	} wanted[] = {
		{ "sndbuf", SOL_SOCKET, SO_SNDBUF, (int)test->sndbuf_bytes },
		{ "rcvbuf", SOL_SOCKET, SO_RCVBUF, (int)test->rcvbuf_bytes },
		{ "zerocopy", SOL_SOCKET, SO_ZEROCOPY, test->zerocopy },
		{ "mss", IPPROTO_TCP, TCP_MAXSEG, (int)test->mss_bytes },
		{ "nodelay", IPPROTO_TCP, TCP_NODELAY, test->nodelay },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (wanted[i].value &&
		    socket_set(fd, wanted[i].level, wanted[i].name,
			       wanted[i].value))
			return refuse("--%s: the kernel refuses it: %m",
				      wanted[i].option);
	if (test->dscp)
		socket_set_class(fd, test->dscp);
	if (pace &&
	    setsockopt(fd, SOL_SOCKET, SO_MAX_PACING_RATE, &pace, sizeof(pace)))
		return refuse("--rate: the kernel refuses it: %m");
	return 0;
}

int socket_adopt(int fd, const struct tcp_test *test)
{
	return socket_tune(fd, test) ?: set_congestion(fd, test->congestion);
}

/* Keeps a socket to the stack's port. Under 'ip vrf exec' it is, and a repeat takes privilege. */
static int stack_tie(const struct stack *stack, int fd)
{
	if (!stack->device ||
	    !socket_set(fd, SOL_SOCKET, SO_BINDTOIFINDEX, stack->device) ||
	    socket_get(fd, SOL_SOCKET, SO_BINDTOIFINDEX) == stack->device)
		return 0;
	return fail("cannot tie a socket to its port or VRF: %m");
}

int stack_socket_inside(const struct stack *stack, const struct tcp_test *test)
{
	int fd __cleanup(closep) = -1;
	int family = stack->local.any.sa_family;

	fd = test ? socket_tcp(family) :
		    socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return fail("cannot make a socket: %m");
	if (test && socket_adopt(fd, test))
		return ERR_REFUSED;
	if (stack_tie(stack, fd) ||
	    (test && stack->bound &&
	     socket_bind(fd, address_ip(&stack->local))))
		return ERR_FAILED;
	return take_fd(&fd);
}

int stack_socket(const struct stack *stack, const struct tcp_test *test)
{
	int fd;

	netns_enter(stack->netns);
	fd = stack_socket_inside(stack, test);
	netns_leave(stack->netns);
	return fd;
}

int stack_channel(const struct stack *stack, unsigned int port,
		  struct channel *channel)
{
	union address local = stack->local;
	int fd = stack_socket(stack, NULL);

	if (fd < 0)
		return fd;
	local.v4.sin_port = htons(port);
	return channel_over_udp(channel, fd, &local, &stack->remote,
				&stack->port);
}

/* The kernel doubles what it grants, to allow for its own bookkeeping. */
static void describe_buffer(struct tcp_buffer *o, int fd, int name, u64 asked)
{
	int bytes = socket_get(fd, SOL_SOCKET, name);

	if (!asked || bytes < 0)
		return;
	o->asked_bytes = (double)asked;
	o->granted_bytes = floor(bytes / 2.0);
	o->kernel_bytes = bytes;
}

void socket_describe(struct tcp_side *o, int fd, const struct tcp_test *test)
{
	char name[TCP_NAME_SIZE + 1] = "";
	socklen_t len = TCP_NAME_SIZE;

	describe_buffer(&o->sndbuf, fd, SO_SNDBUF, test->sndbuf_bytes);
	describe_buffer(&o->rcvbuf, fd, SO_RCVBUF, test->rcvbuf_bytes);
	getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &len);
	set_text(&o->congestion, *name ? name : NULL);
}
