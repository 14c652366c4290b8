/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run is a set of senders and receivers that belongs to a netlink socket.
 *
 * Lock order: RTNL, the CPU hotplug lock, wr_lock. Workers take none of them,
 * so whoever holds one may wait for a worker. A port's lock comes last.
 */
#ifndef WR_RUN_H
#define WR_RUN_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/netlink.h>
#include <linux/wait.h>
#include <uapi/linux/wirerate.h>

#include "cursor.h"

/* The run's templates. There is only ever appending, into room made once. */
struct wr_frameset {
	struct wr_frame *frames;
	u8 *bytes;
	u32 nr_frames, max_frames;
	u32 nr_bytes, max_bytes;
};

struct wr_run {
	struct list_head node; /* in wr_runs, by id, until deleted */
	struct kref ref;
	u32 id;

	/* The owner's socket keeps the namespace alive. */
	struct net *net;
	u32 portid;
	struct pid *pid;

	enum wirerate_state state;
	enum wirerate_end end; /* set once, without a lock */
	bool closing; /* the receivers are to end too */
	bool keep_going; /* when a port loses its carrier */
	u64 time_ns; /* U64_MAX for no limit */
	u64 start_ns, end_ns;

	atomic_long_t memory; /* the bytes of its frames, pools and tracks */
	struct wr_frameset frameset;
	struct list_head ports, senders, receivers, workers;
	u32 nr_streams, nr_receivers;

	atomic_t working; /* workers that have yet to finish */
	wait_queue_head_t wakeup; /* for workers, when @end is set */
};

/* wr_lock covers the list, and all of a run that its workers do not write. */
extern struct mutex wr_lock;
extern struct list_head wr_runs;

int wr_run_charge(struct wr_run *run, size_t size,
		  struct netlink_ext_ack *extack);
void wr_run_refund(struct wr_run *run, size_t size);
void *wr_run_alloc(struct wr_run *run, size_t size,
		   struct netlink_ext_ack *extack);

struct wr_run *wr_run_new(struct net *net, u32 portid, u64 time_ns, u32 frames,
			  u32 bytes, bool keep_going,
			  struct netlink_ext_ack *extack);
struct wr_run *wr_run_get(const struct net *net, u32 id);
void wr_run_put(struct wr_run *run);
int wr_run_check_open(const struct wr_run *run, struct netlink_ext_ack *extack);
int wr_run_start(struct wr_run *run, struct netlink_ext_ack *extack);

/*
 * Every run ends through the same three steps. wr_run_end() records why and
 * tells the workers, which drain and exit. wr_run_halt() waits for them, and
 * cuts the draining short; under RTNL, wr_run_quiesce() also stops the queues
 * that the run has to itself. wr_run_settle() lets go of the devices; a work
 * item sees to that unless the caller cannot wait. The counts stay until
 * wr_run_delete().
 */
void wr_run_end(struct wr_run *run, enum wirerate_end why);
void wr_run_halt(struct wr_run *run);
void wr_run_quiesce(struct wr_run *run);
void wr_run_settle(struct wr_run *run);
void wr_run_stop(struct wr_run *run, enum wirerate_part part);
void wr_run_delete(struct wr_run *run);

void wr_runs_settle_later(void);
void wr_runs_await_settling(void);
void wr_runs_uninit(void);

#endif
