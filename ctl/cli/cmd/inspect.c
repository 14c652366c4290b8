// SPDX-License-Identifier: GPL-2.0
/* The inspect command: a port's adapter, bus and settings. */
#include "cli/command.h"
#include "judge/judge.h"
#include "sys/port.h"

static int inspect_run(const struct call *call, struct result *result)
{
	result->inspect.ports.known = true;
	for (unsigned int i = 0; i < call->nr_operands; i++) {
		struct inspected_port *o;
		struct port port;
		int err = port_find(call->operand[i], &port);

		if (err)
			return err;
		o = array_add(&result->inspect.ports);
		inspect_port(&port, o);
		judge_port(o);
	}
	return 0;
}

const struct command cmd_inspect = {
	.name = "inspect",
	.operands = "DEV...",
	.summary =
		"Show a port's adapter, bus and settings, and what they may cost",
	.examples = "wirerate inspect eth2 eth3\n",
	.min_operands = 1,
	.max_operands = PER_PORT_MAX,
	.unlisted = " verbose ",
	.run = inspect_run,
};
