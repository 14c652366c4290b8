/* SPDX-License-Identifier: GPL-2.0 */
/* What a receiver needs to have a hardware queue of its own. */
#ifndef WR_AGENT_DIRECT_H
#define WR_AGENT_DIRECT_H

#include "sys/module.h"
#include "sys/place.h"

struct direct_receiver {
	enum wirerate_steering steering;
	u32 cpu;
	struct module_sender
		*shadow; /* for each group; with no workers if it has none */
	u64 elsewhere; /* the frames that came through the driver, in the tracks so far */
};

struct receiver;

/* Adds the shadows' frames to the run's @frames and @bytes. */
int direct_plan(struct receiver *r, struct cpu_use *cpu_use, size_t *frames,
		size_t *bytes);
/* Follows the receiver's own addition, which gave @err, and explains a refusal. */
int direct_add(struct receiver *r, struct module *module, int err);
void direct_report(struct rx *rx, const struct receiver *r);
void direct_free(struct receiver *r);

#endif
