// SPDX-License-Identifier: GPL-2.0
/* The CPUs that we may use, with their cores and NUMA nodes. */
#include "sys/port.h"
#include "sys/sysfs.h"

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
