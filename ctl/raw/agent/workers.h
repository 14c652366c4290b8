/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses a CPU and a queue for each worker. */
#ifndef WR_RAW_WORKERS_H
#define WR_RAW_WORKERS_H

#include "sys/module.h"
#include "sys/place.h"

struct demand {
	const struct port *port;
	const struct list *cpus, *queues; /* as the user gave them */
	/* The ports that share the host, and which of them this is. */
	unsigned int ports, index;
	double cpus_needed;
	double max_workers; /* unless the user says otherwise */
	bool unpaced; /* it will use all of each CPU that it gets */
	bool single; /* one worker, unless the user says otherwise */
};

int place_workers(const struct demand *demand, struct cpu_use *cpu_use,
		  struct module_sender *sender);

#endif
