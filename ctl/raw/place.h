/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses a CPU and a queue for each worker. */
#ifndef WR_PLACE_H
#define WR_PLACE_H

#include "host/port.h"
#include "traffic/traffic.h"

/* What the run has given each CPU to do so far. */
struct cpu_claims {
	double share[CPU_SETSIZE]; /* that its senders have taken */
	cpu_set_t receiving; /* the CPUs that a receiving port interrupts */
};

/* A CPU, as a place for one more worker. */
struct cpu_offer {
	double taken,
		sibling_taken; /* by senders; on the core's other threads */
	bool receiving, far_node;
	bool completes; /* it takes the interrupt of the worker's queue */
};

struct demand {
	const struct port *port;
	const struct list *cpus, *queues; /* as the user gave them */
	/* The ports that share the host, and which of them this is. */
	unsigned int ports, index;
	double cpus_needed;
	unsigned int cpu_limit; /* the xdp engine has no ring from this CPU on */
	bool unpaced; /* it will use all of each CPU that it gets */
	bool single; /* one worker, unless the user says otherwise */
};

void place_receiver(const struct port *port, struct cpu_claims *claims);
/* Lower is better, for a worker that will take @share of the CPU. */
double place_rank(const struct cpu_offer *cpu, double share);
int place_workers(const struct demand *demand, struct cpu_claims *claims,
		  struct module_sender *sender);

#endif
