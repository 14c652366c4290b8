/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses a CPU and a queue for each worker. */
#ifndef WR_PLACE_H
#define WR_PLACE_H

#include "host/port.h"
#include "traffic/traffic.h"

/* How much of each CPU the run's senders have taken so far. */
struct cpu_claims {
	double share[CPU_SETSIZE];
};

struct demand {
	const struct port *port;
	const struct list *cpus, *queues; /* as the user gave them */
	/* The ports that share the host, and which of them this is. */
	unsigned int ports, index;
	double cpus_needed;
	bool unpaced; /* it will use all of each CPU that it gets */
	bool single; /* one worker, unless the user says otherwise */
};

int place_workers(const struct demand *demand, struct cpu_claims *claims,
		  struct module_sender *sender);

#endif
