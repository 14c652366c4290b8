// SPDX-License-Identifier: GPL-2.0
#include "raw/place.h"

/* Senders share a CPU while together they leave most of it free. */
#define LIGHT_LOAD 0.25

static int check_lists(const struct demand *d, const cpu_set_t *allowed)
{
	const struct list *cpus = d->cpus, *queues = d->queues;

	for (unsigned int i = 0; i < cpus->n; i++)
		if (!CPU_ISSET(cpus->item[i], allowed))
			return refuse(
				"--cpus: CPU %u is offline or outside this process's cpuset, which has %d online; lscpu lists them",
				cpus->item[i], CPU_COUNT(allowed));
	for (unsigned int i = 0; i < queues->n; i++)
		if (queues->item[i] >= d->port->tx_queues)
			return refuse(
				"--queues: %s has no queue %u, only 0 to %u",
				d->port->name, queues->item[i],
				d->port->tx_queues - 1);
	if (cpus->n > 1 && queues->n > 1 && cpus->n != queues->n)
		return refuse(
			"--cpus lists %u and --queues %u; give as many of each, or just one of either",
			cpus->n, queues->n);
	return 0;
}

/*
 * Lower is better. A CPU with room comes first, then one on the adapter's node,
 * then one that is already awake, then the one that takes the queue's
 * completions, since it will have the frames in its cache.
 */
static double cpu_rank(const struct demand *d, const struct cpu_claims *claims,
		       int cpu, int irq_cpu, double share)
{
	double taken = claims->share[cpu];
	int node = d->port->numa_node;
	double rank = cpu != irq_cpu;

	if (taken > 0 && taken + share > LIGHT_LOAD)
		rank += 8 + 8 * taken;
	if (node >= 0 && cpu_node(cpu) != node)
		rank += 4;
	return taken > 0 ? rank : rank + 2;
}

static u32 pick_cpu(const struct demand *d, const struct cpu_claims *claims,
		    const cpu_set_t *allowed, u32 queue, double share)
{
	int irq_cpu = port_queue_cpu(d->port, queue), best = 0;
	double best_rank = INFINITY;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		double rank = CPU_ISSET(cpu, allowed) ?
				      cpu_rank(d, claims, cpu, irq_cpu, share) :
				      INFINITY;

		if (rank < best_rank) {
			best = cpu;
			best_rank = rank;
		}
	}
	return best;
}

/* The least used queue, and among those one that interrupts the worker's CPU. */
static u32 pick_queue(const struct demand *d, const struct module_sender *s,
		      const int *irq_cpu, u32 cpu)
{
	unsigned int best_rank = ~0U, best = 0;

	for (u32 queue = 0; queue < MIN(d->port->tx_queues, LIST_MAX);
	     queue++) {
		unsigned int rank = irq_cpu[queue] != (int)cpu;

		for (unsigned int i = 0; i < s->nr_workers; i++)
			rank += s->worker[i].queue == queue ? 2 : 0;
		if (rank < best_rank) {
			best = queue;
			best_rank = rank;
		}
	}
	return best;
}

/* Ports with too few queues to use every CPU of the list deal them out. */
static void deal_cpus(const struct demand *d, struct list *cpus)
{
	const struct list *given = d->cpus;

	*cpus = *given;
	if (d->queues->n || d->ports < 2 || given->n <= d->port->tx_queues)
		return;
	cpus->n = 0;
	for (unsigned int i = d->index % given->n; i < given->n; i += d->ports)
		cpus->item[cpus->n++] = given->item[i];
}

static unsigned int default_workers(const struct demand *d,
				    const cpu_set_t *allowed)
{
	unsigned int most =
		MIN(d->port->tx_queues, CPU_COUNT(allowed) / d->ports);

	return d->single ?
		       1 :
		       (unsigned int)fmax(1, fmin(ceil(d->cpus_needed), most));
}

int place_workers(const struct demand *d, struct cpu_claims *claims,
		  struct module_sender *sender)
{
	const struct list *queues = d->queues;
	int irq_cpu[LIST_MAX] = {};
	cpu_set_t allowed;
	struct list cpus;
	unsigned int n;
	double share;
	int err;

	cpus_allowed(&allowed);
	err = check_lists(d, &allowed);
	if (err)
		return err;
	cpus_given(&allowed);
	deal_cpus(d, &cpus);
	n = MAX(cpus.n, queues->n) ?: default_workers(d, &allowed);
	share = d->unpaced ? 1 : fmax(fmin(d->cpus_needed / n, 1), 1e-6);
	for (u32 q = 0; !queues->n && q < MIN(d->port->tx_queues, LIST_MAX);
	     q++)
		irq_cpu[q] = port_queue_cpu(d->port, q);

	for (unsigned int i = 0; i < n; i++) {
		struct place *w = &sender->worker[i];

		w->queue = queues->n ? queues->item[i % queues->n] : i;
		w->cpu = cpus.n ?
				 cpus.item[i % cpus.n] :
				 pick_cpu(d, claims, &allowed, w->queue, share);
		if (!queues->n)
			w->queue = pick_queue(d, sender, irq_cpu, w->cpu);
		claims->share[w->cpu] += share;
		sender->nr_workers++;
	}
	return 0;
}
