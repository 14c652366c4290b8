// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "host/inspect.h"
#include "judge/verdict.h"
#include "render/inspect.h"

static int inspect_run(const struct call *call, json_object *result)
{
	json_object *ports = res_array(result, "ports");

	for (unsigned int i = 0; i < call->nr_operands; i++) {
		struct port port;
		json_object *o;
		int err;

		err = port_find(call->operand[i], &port);
		if (err)
			return err;
		o = res_object(ports, NULL);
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
	.run = inspect_run,
	.print = render_inspect,
};
