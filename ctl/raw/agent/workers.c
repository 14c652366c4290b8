// SPDX-License-Identifier: GPL-2.0
#include "raw/agent/agent.h"

static int check_lists(const struct demand *d, const cpu_set_t *allowed)
{
	const struct list *cpus = d->cpus, *queues = d->queues;

	if (place_check("--cpus", cpus, allowed))
		return ERR_REFUSED;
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

/* Splits the CPU list among ports that have too few queues to use all of it. */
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

static unsigned int default_workers(const struct demand *d)
{
	double most = fmin(d->max_workers, d->port->tx_queues);

	if (d->single)
		return 1;
	return (unsigned int)fmax(1, fmin(ceil(d->cpus_needed), most));
}

int place_workers(const struct demand *d, struct cpu_use *cpu_use,
		  struct module_sender *sender)
{
	const struct list *queues = d->queues;
	int irq_cpu[LIST_MAX];
	cpu_set_t allowed;
	struct list cpus;
	unsigned int n;
	struct cpu_demand want = { &allowed, .node = d->port->numa_node };
	int err;

	cpus_allowed(&allowed);
	err = check_lists(d, &allowed);
	if (err)
		return err;
	cpus_given(&allowed);
	deal_cpus(d, &cpus);
	n = MAX(cpus.n, queues->n) ?: default_workers(d);
	want.share = d->unpaced ? 1 : fmax(fmin(d->cpus_needed / n, 1), 1e-6);
	port_queue_cpus(d->port, false, irq_cpu);

	for (unsigned int i = 0; i < n; i++) {
		struct place *w = &sender->worker[i];

		w->queue = queues->n ? queues->item[i % queues->n] : i;
		want.completing_cpu = irq_cpu[w->queue % LIST_MAX];
		w->cpu = cpus.n ? cpus.item[i % cpus.n] :
				  place_pick(&want, cpu_use);
		if (!queues->n)
			w->queue = pick_queue(d, sender, irq_cpu, w->cpu);
		cpu_use->share[w->cpu] += want.share;
		sender->nr_workers++;
	}
	return 0;
}
