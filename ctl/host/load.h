/* SPDX-License-Identifier: GPL-2.0 */
/* How hard the host works: readings of running totals, and their differences. */
#ifndef WR_LOAD_H
#define WR_LOAD_H

#include "host/port.h"

/* The columns of /proc/stat. */
enum {
	TICKS_USER,
	TICKS_NICE,
	TICKS_SYSTEM,
	TICKS_IDLE,
	TICKS_IOWAIT,
	TICKS_IRQ,
	TICKS_SOFTIRQ,
	TICKS_STEAL,
	TICKS_KINDS
};

struct load {
	u64 ticks[CPU_SETSIZE][TICKS_KINDS]; /* all 0 for an absent CPU */
	double interrupts, port_interrupts; /* NAN when unknown */
	u64 process_ns;
};

/* @irqs, in rising order, are those that count as the port's. */
void load_read(struct load *load, const int *irqs, unsigned int nr_irqs);
void load_parse(struct load *load, FILE *stat, const int *irqs,
		unsigned int nr_irqs);
/*
 * Sets busiest { cpu, busy_percent, user_percent, ... }, mean_percent,
 * busy_seconds, process_seconds, interrupts_per_second and, with @each, cores[].
 * @seconds is the wall time between the readings. Under 50 ms, which is five
 * of the kernel's units, the load of every core is unknown.
 */
void load_report(json_object *o, const struct load *from, const struct load *to,
		 double seconds, bool each);

/* Totals of this thread's TCP stack that tell of pressure on its queues. */
json_object *stack_counters(void);
json_object *stack_counters_since(json_object *before);

#endif
