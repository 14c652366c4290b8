// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "nl/module.h"
#include "render/text.h"

static void take_run(const struct run_state *state, void *runs)
{
	json_object *run = res_object(runs, NULL);

	res_set_u64(run, "id", state->id);
	res_set_num(run, "pid", state->pid ? (double)state->pid : NAN);
	res_set_str(run, "state", module_state_name(state->state));
	res_set_num(run, "seconds", (double)state->elapsed_ns / NSEC_PER_SEC);
	res_array(run, "ports");
	res_array(run, "receivers");
}

/* NULL for a run that began after the runs were listed. */
static json_object *list_of(json_object *runs, u32 id, const char *key)
{
	json_object *run;

	res_for_each(run, runs, "")
		if (res_u64(run, "id") == id)
			return res_get(run, key);
	return NULL;
}

static void take_stream(const struct stream_state *state, void *runs)
{
	json_object *ports = list_of(runs, state->run, "ports"), *port = NULL,
		    *p;

	if (!ports)
		return;
	res_for_each(p, ports, "")
		if (res_is(p, "dev", state->ifname))
			port = p;
	port = port ?: res_object(ports, NULL);
	res_set_str(port, "dev", state->ifname);
	res_set_u64(port, "frames", res_u64(port, "frames") + state->frames);
}

static void take_receiver(const struct receiver_state *state, void *runs)
{
	json_object *receivers = list_of(runs, state->run, "receivers");

	if (receivers)
		res_set_str(res_object(receivers, NULL), "dev", state->ifname);
}

static int status_run(const struct call *call, json_object *result)
{
	struct module module = {};
	int err = module_open(&module, false);
	json_object *runs;

	if (err)
		return err;
	runs = res_array(result, "runs");
	err = module_runs(&module, 0, take_run, runs);
	err = err ?: module_streams(&module, 0, take_stream, runs);
	err = err ?: module_receivers(&module, 0, take_receiver, runs);
	module_close(&module);
	return err;
}

static void status_print(FILE *out, json_object *result)
{
	json_object *run, *port;

	if (res_get(result, "runs") && !res_len(result, "runs"))
		fputs("no runs\n", out);
	res_for_each(run, result, "runs") {
		text_printf(out, "run %llu: %s, %s since the start",
			    res_u64(run, "id"), text_of(run, "state"),
			    fmt_ns(res_num(run, "seconds") * NSEC_PER_SEC).s);
		if (res_get(run, "pid"))
			fprintf(out, ", process %llu", res_u64(run, "pid"));
		fputc('\n', out);
		res_for_each(port, run, "ports")
			text_row(out, text_of(port, "dev"), "%s frames sent",
				 COUNT(port, "frames"));
		res_for_each(port, run, "receivers")
			text_row(out, text_of(port, "dev"), "receiving");
	}
}

const struct command cmd_status = {
	.name = "status",
	.operands = "",
	.summary = "List the runs in this network namespace",
	.examples = "wirerate status\n",
	.run = status_run,
	.print = status_print,
};
