/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses CPUs, for the module's workers and for TCP's threads alike. */
#ifndef WR_SYS_PLACE_H
#define WR_SYS_PLACE_H

#include "sys/port.h"

/* What a run has given each CPU to do so far. */
struct cpu_use {
	double share[CPU_SETSIZE]; /* that its workers have taken */
	cpu_set_t interrupted; /* by a port that receives */
};

/* A CPU, as a place for one more worker. */
struct cpu_offer {
	double taken;
	double sibling_taken; /* on the core's other threads */
	bool receiving, far_node;
	bool completes; /* it takes the interrupt of the worker's queue */
};

struct cpu_demand {
	const cpu_set_t *allowed;
	double share; /* of a CPU, that the worker will take */
	int node, completing_cpu; /* -1 for none */
	/* Of equal CPUs it gets the first, counting from @skip, or the last. */
	unsigned int skip;
	bool downward;
};

/* Notes the CPUs that @port interrupts when it receives. */
void place_interrupts(const struct port *port, struct cpu_use *cpu_use);
/* Lower is better, for a worker that will take @share of the CPU. */
double place_rank(const struct cpu_offer *cpu, double share);
int place_pick(const struct cpu_demand *demand, const struct cpu_use *cpu_use);
/* Refuses a CPU of @option that is not @allowed. */
int place_check(const char *option, const struct list *cpus,
		const cpu_set_t *allowed);

#endif
