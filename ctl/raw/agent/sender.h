/* SPDX-License-Identifier: GPL-2.0 */
/* Plans one sender on a port of this host. Planning sends no test frame. */
#ifndef WR_SENDER_H
#define WR_SENDER_H

#include "model/traffic.h"
#include "raw/frames/capture.h"
#include "raw/agent/workers.h"

struct sender {
	struct port port;
	struct module_sender config;
	struct sender_request request;
	struct traffic traffic; /* as it was asked for */
	struct capture capture; /* if it is the first of the run to read that */
	const struct sender *previous; /* in the run, or NULL */
	u64 outages_told; /* for snapshot_carrier() */
};

/* Plans for @sender->port. Call sender_free() also on failure. */
int sender_plan(struct sender *sender, const struct sender_request *request,
		struct cpu_use *cpu_use, struct module *module,
		struct sender_reply *reply);
void sender_free(struct sender *sender);
int sender_attach(const struct sender *sender);
/* Hands the plan to the module, and explains a refusal. */
int sender_add(struct sender *sender, struct module *module);

#endif
