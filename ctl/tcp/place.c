// SPDX-License-Identifier: GPL-2.0
/* Chooses the CPUs of one end's threads. */
#include "tcp/site.h"

/* Reasons to pass a CPU over, from the slightest to the weightiest. */
enum {
	TAKES_IRQS = 1,
	OTHER_NODE = 2,
	OTHER_END = 4,
	WORST = 7
};

static const char *const cpus_option[] = { "--cpus", "--peer-cpus" };

static int penalty(const struct site *site, const struct list *taken, int cpu)
{
	int sum = CPU_ISSET(cpu, &site->irq_cpus) ? TAKES_IRQS : 0;

	if (site->port.ifindex && site->port.numa_node >= 0 &&
	    cpu_node(cpu) != site->port.numa_node)
		sum |= OTHER_NODE;
	for (unsigned int i = 0; i < taken->n; i++)
		if (taken->item[i] == cpu)
			sum |= OTHER_END;
	return sum;
}

static void rank(const struct site *site, const cpu_set_t *allowed,
		 const struct list *taken, bool upward, struct list *cpus)
{
	struct list all = {};
	u8 score[LIST_MAX];

	for (int i = 0; i < LIST_MAX; i++) {
		int cpu = upward ? i : LIST_MAX - 1 - i;

		if (CPU_ISSET(cpu, allowed)) {
			score[all.n] = penalty(site, taken, cpu);
			all.item[all.n++] = cpu;
		}
	}
	cpus->n = 0;
	for (int level = 0; level <= WORST; level++) {
		for (unsigned int i = 0; i < all.n; i++) {
			unsigned int at = (i + site->slot) % all.n;

			if (score[at] == level)
				cpus->item[cpus->n++] = all.item[at];
		}
	}
}

int site_place(const struct site *site, const struct tcp_test *test,
	       const struct list *taken, struct list *cpus)
{
	cpu_set_t allowed;

	*cpus = test->cpus[site->side];
	if (cpus->n && !site->public)
		cpus_allowed(&allowed);
	else if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return fail("cannot tell which CPUs we may use: %m");
	if (cpus->n > TCP_THREADS_MAX)
		return refuse("%s: %u CPUs are more than the limit of %d",
			      cpus_option[site->side], cpus->n,
			      TCP_THREADS_MAX);
	for (unsigned int i = 0; i < cpus->n; i++)
		if (!CPU_ISSET(cpus->item[i], &allowed))
			return refuse("%s: CPU %u is not among the %d that "
				      "are online and allowed; see 'lscpu'",
				      cpus_option[site->side], cpus->item[i],
				      CPU_COUNT(&allowed));
	/* The ends may be on one host without knowing, so they start apart. */
	if (!cpus->n && test->share_cpu)
		rank(site, &allowed, &(struct list){}, true, cpus);
	else if (!cpus->n)
		rank(site, &allowed, taken, site->side == NEAR, cpus);
	cpus->n = MIN(MIN(cpus->n, test->flows), TCP_THREADS_MAX);
	return 0;
}
