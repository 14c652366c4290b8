// SPDX-License-Identifier: GPL-2.0
/* The stop command: ends a run that another command began. */
#include "base/interrupt.h"
#include "cli/command.h"
#include "sys/module.h"

/* How long to wait for the run to end. The module takes at most a second to drain. */
#define TIMEOUT_NS (3 * NSEC_PER_SEC)

static void take_run(const struct run_state *state, void *sending)
{
	*(bool *)sending = state->state == WIRERATE_STATE_SENDING;
}

/* Waits until the run has ended, so that its port is free for the next command. */
static int await_stop(struct module *module, u32 id)
{
	u64 deadline = now_ns() + TIMEOUT_NS;
	bool sending;
	int err;

	do {
		sending = false;
		module_events_clear(module);
		err = module_runs(module, id, take_run, &sending);
	} while (!err && sending &&
		 wait_until(deadline, module_events_fd(module)));
	return !err && sending ? fail("run %u is still winding down", id) : err;
}

static int stop_run(const struct call *call, struct result *result)
{
	struct module module = {};
	u64 id;
	int err;

	err = parse_count(call->operand[0], 1, UINT32_MAX, &id);
	if (err)
		return error_prefix(err, "the run's id");
	result->stop.id = (double)id;
	err = module_open(&module, true);
	if (err)
		return err;
	err = module_run_stop(&module, id, WIRERATE_PART_EITHER);
	if (err == -ENOENT)
		err = refuse(
			"there is no run '%s' here; 'wirerate status' lists them",
			call->operand[0]);
	else if (!err)
		err = await_stop(&module, id);
	module_close(&module);
	return err;
}

const struct command cmd_stop = {
	.name = "stop",
	.operands = "ID",
	.summary = "End a run; the command that started it prints the result",
	.examples = "wirerate stop 3\n",
	.min_operands = 1,
	.max_operands = 1,
	.unlisted = " verbose ",
	.run = stop_run,
};
