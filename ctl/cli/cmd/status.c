// SPDX-License-Identifier: GPL-2.0
/* The status command: lists the module's runs. */
#include "cli/command.h"
#include "sys/module.h"

static void take_run(const struct run_state *state, void *status)
{
	struct run_status *run = array_add(&((struct status *)status)->runs);

	run->id = state->id;
	if (state->pid)
		run->pid = state->pid;
	run->state = (int)state->state;
	run->seconds = (double)state->elapsed_ns / NSEC_PER_SEC;
}

static struct port_in_use *find_port(struct port_in_use_array *ports,
				     const char *dev)
{
	struct port_in_use *added;

	for_each(port, *ports)
		if (text_is(port->dev, dev))
			return port;
	added = array_add(ports);
	set_text(&added->dev, dev);
	return added;
}

/* A run that began after the runs were listed is left out. */
static void take_worker(struct worker_state *state,
			const struct carrier_log *carrier, void *status)
{
	for_each(run, ((struct status *)status)->runs) {
		struct port_in_use *port;

		if (run->id != state->run)
			continue;
		port = find_port(&run->ports, state->dev);
		port->frames = or_zero(port->frames) + state->frames;
	}
}

static void take_receiver(const struct receiver_state *state, void *status)
{
	for_each(run, ((struct status *)status)->runs)
		if (run->id == state->run)
			find_port(&run->receivers, state->ifname);
}

static int status_run(const struct call *call, struct result *result)
{
	struct status *status = &result->status;
	struct module module = {};
	int err = module_open(&module, false);

	if (err)
		return err;
	status->runs.known = true;
	err = module_runs(&module, 0, take_run, status);
	if (!err)
		err = module_workers(&module, 0, take_worker, status);
	if (!err)
		err = module_receivers(&module, 0, take_receiver, status);
	module_close(&module);
	return err;
}

const struct command cmd_status = {
	.name = "status",
	.operands = "",
	.summary = "List the runs in this network namespace",
	.examples = "wirerate status\n",
	.unlisted = " verbose ",
	.run = status_run,
};
