// SPDX-License-Identifier: GPL-2.0
/* The CPUs that we may use, with their cores and NUMA nodes, and the choice among them. */
#include "sys/port.h"

/* Workers share a CPU while together they leave most of it free. */
#define LIGHT_LOAD 0.25
#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d"

static cpu_set_t given;

void cpus_given(cpu_set_t *cpus)
{
	if (!CPU_COUNT(&given) && sched_getaffinity(0, sizeof(given), &given))
		CPU_SET(sched_getcpu(), &given);
	*cpus = given;
}

/*
 * Isolated CPUs are missing from an inherited mask, yet they suit a worker
 * best. The kernel cuts a full mask down to what is online and in our cpuset.
 */
void cpus_allowed(cpu_set_t *cpus)
{
	cpus_given(cpus);
	memset(cpus, 0xff, sizeof(*cpus));
	sched_setaffinity(0, sizeof(*cpus), cpus);
	if (sched_getaffinity(0, sizeof(*cpus), cpus)) {
		CPU_ZERO(cpus);
		CPU_SET(sched_getcpu(), cpus);
	}
}

/* Placing each worker asks about every CPU, so sysfs is read only once. */
static const struct cpu_place {
	bool read;
	int node, core;
} *place_of(int cpu)
{
	static struct cpu_place places[CPU_SETSIZE];
	struct cpu_place *p = &places[(unsigned int)cpu % CPU_SETSIZE];
	char siblings[64];

	if (p->read)
		return p;
	*p = (struct cpu_place){ true, -1, cpu };
	sysfs_numbered("node", &p->node, 1, CPU_FOLDER, cpu);
	if (sysfs_line(siblings, sizeof(siblings),
		       CPU_FOLDER "/topology/thread_siblings_list", cpu))
		p->core = (int)strtol(siblings, NULL, 10);
	return p;
}

int cpu_node(int cpu)
{
	return place_of(cpu)->node;
}

int cpu_core(int cpu)
{
	return place_of(cpu)->core;
}

int place_check(const char *option, const struct list *cpus,
		const cpu_set_t *allowed)
{
	for (unsigned int i = 0; i < cpus->n; i++)
		if (!CPU_ISSET(cpus->item[i], allowed))
			return refuse(
				"%s: CPU %u is not among the %d that are online and in this process's cpuset; see 'lscpu'",
				option, cpus->item[i], CPU_COUNT(allowed));
	return 0;
}

void place_interrupts(const struct port *port, struct cpu_use *cpu_use)
{
	int cpus[LIST_MAX], irqs[IRQS_MAX];
	bool unnamed = false;
	cpu_set_t queues;

	port_rss_queues(port, &queues);
	port_queue_cpus(port, true, cpus);
	for (unsigned int queue = 0; queue < LIST_MAX; queue++) {
		if (!CPU_ISSET(queue, &queues))
			continue;
		unnamed |= cpus[queue] < 0;
		CPU_SET(cpus[queue], &cpu_use->interrupted);
	}
	/* If a queue's interrupt is not known by its name, it may be any. */
	for (unsigned int n = unnamed ? port_irqs(port, irqs, IRQS_MAX) : 0;
	     n--;)
		CPU_SET(irq_cpu(irqs[n]), &cpu_use->interrupted);
}

/*
 * Each term outweighs all those after it. Two threads of a core share its
 * speed, and a light sender leaves a receiver enough. A CPU that is awake
 * answers sooner, and one that takes completions has the frames in its cache.
 */
double place_rank(const struct cpu_offer *cpu, double share)
{
	bool full = cpu->taken > 0 && cpu->taken + share > LIGHT_LOAD;
	bool shares_core = cpu->sibling_taken > 0 &&
			   cpu->sibling_taken + share > LIGHT_LOAD;

	return 32 * full * (1 + cpu->taken) + 16 * cpu->far_node +
	       8 * shares_core + 4 * (cpu->receiving && share > LIGHT_LOAD) +
	       2 * !cpu->taken + !cpu->completes;
}

int place_pick(const struct cpu_demand *d, const struct cpu_use *cpu_use)
{
	double core_taken[CPU_SETSIZE] = {}, best_rank = INFINITY;
	int cpus[CPU_SETSIZE], best = 0;
	unsigned int n = 0;

	for (int i = 0; i < CPU_SETSIZE; i++) {
		int cpu = d->downward ? CPU_SETSIZE - 1 - i : i;

		if (cpu_use->share[cpu] > 0)
			core_taken[cpu_core(cpu)] += cpu_use->share[cpu];
		if (CPU_ISSET(cpu, d->allowed))
			cpus[n++] = cpu;
	}
	for (unsigned int i = 0; i < n; i++) {
		int cpu = cpus[(i + d->skip) % n];
		struct cpu_offer offer = {
			.taken = cpu_use->share[cpu],
			.sibling_taken =
				core_taken[cpu_core(cpu)] - cpu_use->share[cpu],
			.receiving = CPU_ISSET(cpu, &cpu_use->interrupted),
			.far_node = d->node >= 0 && cpu_node(cpu) != d->node,
			.completes = cpu == d->completing_cpu,
		};

		if (place_rank(&offer, d->share) < best_rank) {
			best = cpu;
			best_rank = place_rank(&offer, d->share);
		}
	}
	return best;
}
