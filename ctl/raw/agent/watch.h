/* SPDX-License-Identifier: GPL-2.0 */
/* What this agent's ports and CPUs did during a run. */
#ifndef WR_RAW_WATCH_H
#define WR_RAW_WATCH_H

#include "agent/ports.h"
#include "sys/load.h"

struct watch {
	struct port_watch {
		struct counters counters;
		struct counters sending; /* their gain until @sent_ns */
		struct qdiscs qdiscs;
		double interrupts;
	} port[AGENT_PORTS_MAX];
	struct load_reading load;
	u64 since_ns, sent_ns;
};

void watch_begin(struct watch *w);
/* The first call counts. Other traffic after it did not hinder the senders. */
void watch_sending_ended(struct watch *w);
/* Sets the nics, but only the counters of those that receive. */
void watch_receivers(const struct watch *w, struct poll_reply *reply);
/* Sets the nics and the CPUs' times, if the watch has begun. */
void watch_report(const struct watch *w, struct poll_reply *reply);

#endif
