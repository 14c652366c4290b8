// SPDX-License-Identifier: GPL-2.0
/* A port's interrupts, and the CPUs that they fire on. */
#include <ctype.h>

#include "sys/port.h"
#include "sys/sysfs.h"

/* What drivers put before a queue's number in an interrupt's name. */
static const struct {
	const char *before;
	bool tx, rx;
} queue_names[] = {
	{ "-TxRx-", true, true },    { "-rxtx-", true, true },
	{ "-Tx-Rx-", true, true },   { "_comp", true, true },
	{ "-tx-", true, false },     { "-rx-", false, true },
	{ "-output.", true, false }, { "-input.", false, true },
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

/* LIST_MAX if it serves none. */
static unsigned long queue_of(int irq, bool rx)
{
	char name[256];

	if (!sysfs_line(name, sizeof(name), "/sys/kernel/irq/%d/actions", irq))
		return LIST_MAX;
	for (size_t i = 0; i < ARRAY_SIZE(queue_names); i++) {
		const char *at = strcasestr(name, queue_names[i].before);
		size_t len = strlen(queue_names[i].before);

		if (at && isdigit((u8)at[len]) &&
		    (rx ? queue_names[i].rx : queue_names[i].tx))
			return strtoul(at + len, NULL, 10);
	}
	return LIST_MAX;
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

void port_queue_cpus(const struct port *port, bool rx, int *cpus)
{
	int irqs[IRQS_MAX];
	unsigned int n = port_irqs(port, irqs, IRQS_MAX);
	int only = n == 1 ? irq_cpu(irqs[0]) : -1;

	for (unsigned int queue = 0; queue < LIST_MAX; queue++)
		cpus[queue] = only;
	for (unsigned int i = 0; i < n; i++) {
		unsigned long queue = queue_of(irqs[i], rx);

		if (queue < LIST_MAX)
			cpus[queue] = irq_cpu(irqs[i]);
	}
}
