// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "sys/port.h"
#include "sys/sysfs.h"

/* What drivers put before and after a queue's number in an interrupt's name. */
static const struct {
	const char *before, *after;
} queue_names[] = {
	{ "-TxRx-", "" },   { "-rxtx-", "" },  { "-tx-", "" },
	{ "-output.", "" }, { "_comp", "@*" },
};

unsigned int port_irqs(const struct port *port, int *irqs, unsigned int max)
{
	unsigned int n;
	int line;

	if (!*port->bus_id || !max)
		return 0;
	n = sysfs_numbered("", irqs, max, SYSFS_PCI "/%s/msi_irqs",
			   port->bus_id);
	if (n)
		return MIN(n, max);
	line = sysfs_number(SYSFS_PCI "/%s/irq", port->bus_id);
	if (line <= 0)
		return 0;
	irqs[0] = line;
	return 1;
}

static bool serves_queue(int irq, unsigned int queue)
{
	char name[256], pattern[32];

	if (!sysfs_line(name, sizeof(name), "/sys/kernel/irq/%d/actions", irq))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(queue_names); i++) {
		snprintf(pattern, sizeof(pattern), "*%s%u%s",
			 queue_names[i].before, queue, queue_names[i].after);
		if (!fnmatch(pattern, name, FNM_CASEFOLD))
			return true;
	}
	return false;
}

/*
 * A list of several CPUs is not a number, and so reads as unknown. What was
 * asked comes first, because a move takes effect only with the next interrupt.
 */
int irq_cpu(int irq)
{
	int cpu = sysfs_number("/proc/irq/%d/smp_affinity_list", irq);

	return cpu >= 0 ? cpu :
			  sysfs_number("/proc/irq/%d/effective_affinity_list",
				       irq);
}

int port_queue_cpu(const struct port *port, unsigned int queue)
{
	int irqs[IRQS_MAX];
	unsigned int n;

	if (queue >= port->tx_queues)
		return -1;
	n = port_irqs(port, irqs, IRQS_MAX);
	for (unsigned int i = 0; i < n; i++)
		if (n == 1 || serves_queue(irqs[i], queue))
			return irq_cpu(irqs[i]);
	return -1;
}
