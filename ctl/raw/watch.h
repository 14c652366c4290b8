/* SPDX-License-Identifier: GPL-2.0 */
/* What a host's adapters and CPUs did during a run. */
#ifndef WR_WATCH_H
#define WR_WATCH_H

#include "host/load.h"

struct port_watch {
	json_object *counters;
	double queued, interrupts;
};

struct cpu_watch {
	struct load load;
	u64 since_ns;
};

void port_watch_begin(struct port_watch *w, const struct port *port);
/* The gains of port_counters(), with the port's state and interrupts. */
json_object *port_watch_report(const struct port_watch *w, struct port *port);
void port_watch_free(struct port_watch *w);

void cpu_watch_begin(struct cpu_watch *w);
/* Sets busiest_core_seconds, and interrupt_seconds[] with one for each CPU. */
void cpu_watch_report(const struct cpu_watch *w, json_object *o);

#endif
