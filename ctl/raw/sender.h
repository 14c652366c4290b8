/* SPDX-License-Identifier: GPL-2.0 */
/* Plans one sender on a port of this host. Planning sends no test frame. */
#ifndef WR_SENDER_H
#define WR_SENDER_H

#include "raw/place.h"

struct sender {
	struct port port;
	struct module_sender config;
	json_object *spec;
	const struct sender *previous; /* in the run, or NULL */
};

/*
 * Takes { spec, stream, ports, index, link_bps, smooth } for @sender->port, and
 * describes the plan in @reply. Call sender_free() also on failure.
 */
int sender_plan(struct sender *sender, json_object *request,
		struct cpu_claims *claims, struct module *module,
		json_object *reply);
void sender_free(struct sender *sender);
int sender_attach(const struct sender *sender);
/* Hands the plan to the module, and explains a refusal. */
int sender_add(struct sender *sender, struct module *module);

#endif
