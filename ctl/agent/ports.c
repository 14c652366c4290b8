// SPDX-License-Identifier: GPL-2.0
#include "agent/session.h"
#include "sys/module.h"

#define CARRIER_WAIT_NS (2 * NSEC_PER_SEC)

struct agent_ports agent_ports;

/* A name stays with the port that it first found, whatever is renamed later. */
static struct {
	char name[PORT_NAME_SIZE];
	int ifindex;
} named[AGENT_PORTS_MAX];
static unsigned int nr_named;

static int find_named(const char *name, struct port *port)
{
	unsigned int i = 0;
	int err;

	while (i < nr_named && strcmp(named[i].name, name) != 0)
		i++;
	if (i < nr_named) {
		*port = (struct port){ .ifindex = named[i].ifindex };
		snprintf(port->name, sizeof(port->name), "%.15s", name);
		return port_refresh(port);
	}
	err = port_find(name, port);
	if (!err && nr_named < ARRAY_SIZE(named)) {
		snprintf(named[i].name, sizeof(named[i].name), "%s", name);
		named[nr_named++].ifindex = port->ifindex;
	}
	return err;
}

int agent_find_port(const char *dev, bool force, struct port *port)
{
	int err = find_named(dev ?: "", port);

	return err || force ? err : port_guard(port);
}

int agent_ready_port(struct port *port)
{
	return port_ready(port, CARRIER_WAIT_NS);
}

struct port_use {
	const char *dev;
	bool found;
};

static void find_worker(struct worker_state *state,
			const struct carrier_log *carrier, void *arg)
{
	struct port_use *use = arg;

	use->found |= !strcmp(state->dev, use->dev);
}

static void find_receiver(const struct receiver_state *state, void *arg)
{
	struct port_use *use = arg;

	use->found |= !strcmp(state->ifname, use->dev);
}

int agent_lock_alone(const struct port *port, enum lock_mode mode)
{
	struct module module __cleanup(module_close) = {};
	struct port_use use = { port->name };
	int err = module_open(&module, true);

	if (!err)
		err = lock_port(port, mode);
	if (!err)
		err = module_workers(&module, 0, find_worker, &use);
	if (!err)
		err = module_receivers(&module, 0, find_receiver, &use);
	return !err && use.found ? lock_refusal(port) : err;
}

static void describe(struct port_info *info, const struct port *port)
{
	cpu_set_t cpus;

	cpus_given(&cpus);
	set_text(&info->dev, port->name);
	set_text(&info->driver, *port->driver ? port->driver : NULL);
	info->mac = port->mac;
	info->mtu = port->mtu;
	port_describe_queues(port, info);
	info->link_bps = port->link_bps;
	info->modes = port_modes(port);
	info->cpus = CPU_COUNT(&cpus);
	info->adapter = *port->bus_id;
}

static int on_port(const void *request, void *reply)
{
	const struct port_request *in = request;
	struct agent_ports *all = &agent_ports;
	struct port_info *info = reply;
	unsigned int i = 0;
	struct port port;
	int err;

	err = agent_find_port(in->dev, in->force, &port);
	if (!err)
		err = lock_port(&port, LOCK_SHARED);
	if (!err)
		err = agent_ready_port(&port);
	/* No carrier is only reported here: the cause may be that the other end is down. */
	info->no_carrier = err == -ENOLINK;
	if (info->no_carrier)
		err = 0;
	if (!err && in->alone)
		err = agent_lock_alone(&port,
				       in->study ? LOCK_STUDY : LOCK_RESET);
	if (err)
		return err;

	while (i < all->n && all->port[i].ifindex != port.ifindex)
		i++;
	if (i == AGENT_PORTS_MAX)
		return refuse("more than %d ports", AGENT_PORTS_MAX);
	all->receives[i] = in->receives || (i < all->n && all->receives[i]);
	all->port[i] = port;
	all->n = MAX(all->n, i + 1);
	info->port = i;
	describe(info, &port);
	return 0;
}

static int on_inspect(const void *request, void *reply)
{
	const struct port_request *in = request;
	struct port port;
	int err = agent_find_port(in->dev, true, &port);

	if (!err)
		inspect_port(&port, reply);
	return err;
}

const struct op port_ops[PORT_OPS + 1] = {
	[OP_PORT] = { "raw-port", on_port, port_request_type, port_info_type },
	[OP_INSPECT] = { "raw-inspect", on_inspect, port_request_type,
			 inspected_port_type },
};
