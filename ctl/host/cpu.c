// SPDX-License-Identifier: GPL-2.0
#include "host/port.h"
#include "host/sysfs.h"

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

int cpu_node(int cpu)
{
	int node = -1;

	sysfs_numbered("node", &node, 1, "/sys/devices/system/cpu/cpu%d", cpu);
	return node;
}

int cpu_core(int cpu)
{
	char siblings[64];

	if (!sysfs_line(
		    siblings, sizeof(siblings),
		    "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
		    cpu))
		return cpu;
	return (int)strtol(siblings, NULL, 10);
}
