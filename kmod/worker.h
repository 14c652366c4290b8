/* SPDX-License-Identifier: GPL-2.0 */
/* A run has one bound thread for each CPU, which serves its streams in turn. */
#ifndef WR_WORKER_H
#define WR_WORKER_H

#include "run.h"

struct wr_worker {
	struct list_head node; /* in run->workers */
	struct wr_run *run;
	struct task_struct *task; /* NULL once joined */
	u32 cpu;

	struct list_head streams;
	struct list_head queues; /* of the receivers that poll on this CPU */
	u64 idle_ns, absent_ns, spun_ns;
} ____cacheline_aligned_in_smp;

int wr_workers_start(struct wr_run *run, struct netlink_ext_ack *extack);
bool wr_workers_use_cpu(const struct wr_run *run, u32 cpu);
void wr_workers_join(struct wr_run *run);
void wr_workers_free(struct wr_run *run);

#endif
