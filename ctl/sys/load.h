/* SPDX-License-Identifier: GPL-2.0 */
/* How hard the host works: readings of running totals, and their differences. */
#ifndef WR_LOAD_H
#define WR_LOAD_H

#include "sys/port.h"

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

struct load_reading {
	u64 ticks[CPU_SETSIZE][TICKS_KINDS]; /* all 0 for an absent CPU */
	double interrupts, port_interrupts; /* NAN when unknown */
	u64 process_ns;
};

/* @irqs, in rising order, are those that count as the port's. */
void load_read(struct load_reading *load, const int *irqs,
	       unsigned int nr_irqs);
void load_parse(struct load_reading *load, FILE *stat, const int *irqs,
		unsigned int nr_irqs);
/*
 * With @each, also lists the cores. @seconds is the wall time between the
 * readings. Under 50 ms, which is five of the kernel's units, the load of every
 * core is unknown.
 */
void load_report(struct load *load, const struct load_reading *from,
		 const struct load_reading *to, double seconds, bool each);

/* A thread's time on its CPU, and in the queue for it. NAN when unknown. */
struct thread_time {
	double running_ns, waiting_ns;
} thread_time(pid_t tid);

/* What this thread's TCP stack has counted since @before, or with NULL ever. */
struct stack_counters stack_counters_since(const struct stack_counters *before);

/* The time for which a CPU quota has stopped this process so far, or NAN. */
double cgroup_throttled_seconds(void);

#endif
