// SPDX-License-Identifier: GPL-2.0
/* The serve command: the far end of a test, over ssh or on a TCP port. */
#include <signal.h>
#include <unistd.h>

#include "agent/link.h"
#include "agent/session.h"
#include "cli/command.h"
#include "output/output.h"
#include "raw/agent/agent.h"
#include "tcp/tcp.h"

struct serve_args {
	struct listener listener;
	bool stdio;
};

#define OPT_TYPE struct serve_args

static const struct opt opts[] = {
	OPT("port", "N", count, listener.port,
	    "listen on this port (5301); 0 takes a free one", .max = 65535),
	OPT("bind", "ADDR", text, listener.bind,
	    "listen on this address (every address)"),
	OPT("once", NULL, flag, listener.once, "exit after one client"),
	OPT("max-clients", "N", count, listener.max_clients,
	    "clients at a time (32)", .min = 1, .max = LISTENER_CLIENTS_MAX),
	OPT("max-time", "TIME", time, listener.max_time_ns,
	    "the longest that a client may stay (1h)", .max = FOREVER),
	OPT("stdio", NULL, flag, stdio,
	    "serve one client on stdin and stdout, as --to does over ssh"),
	{}
};

static const struct op *const tables[] = { port_ops, gateway_ops, raw_ops,
					   tcp_ops,  probe_ops,	  NULL };

/* TCP activity keeps a session alive, but a run of raw frames needs heartbeats. */
static bool sample(void *arg, struct activity *activity)
{
	return !raw_has_senders() && tcp_agent_activity(activity);
}

static const struct serve_args defaults = {
	.listener.tables = tables,
	.listener.sample = sample,
	.listener.port = PEER_PORT,
	.listener.max_clients = 32,
	.listener.max_time_ns = 3600 * NSEC_PER_SEC,
};

static int serve_run(const struct call *call, struct result *result)
{
	struct serve_args *args = call->args;
	struct session session = {
		.tables = tables,
		.in = STDIN_FILENO,
		.out = STDOUT_FILENO,
		.trusted = true,
		.deadline = FOREVER,
		.sample = sample,
	};

	args->listener.observer = output_observer();
	if (!args->stdio)
		return listener_run(&args->listener, &result->serve);
	if (call->nr_settings > 1)
		return refuse("--stdio takes no other option");
	/* Ctrl-C is for the client, which still wants the last figures. */
	signal(SIGINT, SIG_IGN);
	return session_run(&session);
}

const struct command cmd_serve = {
	.name = "serve",
	.operands = "",
	.summary = "Be the far end of TCP tests",
	.examples = "wirerate serve\n"
		    "wirerate serve --bind 192.0.2.2 --once\n",
	.groups = { { "Serving", opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.unlisted =
		" start-at interval json-stream verbose save html csv junit note ",
	.run = serve_run,
};
