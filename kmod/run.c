// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>
#include <linux/vmalloc.h>

#include "netlink.h"
#include "run.h"
#include "rx.h"
#include "rxq/rxq.h"
#include "sender.h"
#include "sink.h"
#include "worker.h"

/* For queues of our own to empty, while others wait for RTNL. */
#define WR_LAST_DRAIN_NS (20 * NSEC_PER_MSEC)

DEFINE_MUTEX(wr_lock); /* see run.h */
LIST_HEAD(wr_runs);

/* A run may take half of what the machine would have left without it. */
int wr_run_charge(struct wr_run *run, size_t size,
		  struct netlink_ext_ack *extack)
{
	size_t total = atomic_long_add_return(size, &run->memory);

	if ((total + size) / PAGE_SIZE <= si_mem_available())
		return 0;
	wr_run_refund(run, size);
	NL_SET_ERR_MSG(extack,
		       "the run would take over half of the free memory");
	return -ENOMEM;
}

void wr_run_refund(struct wr_run *run, size_t size)
{
	atomic_long_sub(size, &run->memory);
}

void *wr_run_alloc(struct wr_run *run, size_t size,
		   struct netlink_ext_ack *extack)
{
	void *memory;

	if (wr_run_charge(run, size, extack))
		return NULL;
	memory = kvzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!memory)
		wr_run_refund(run, size);
	return memory;
}

static void wr_run_free(struct kref *ref)
{
	struct wr_run *run = container_of(ref, struct wr_run, ref);
	struct wr_sender *sender, *next_sender;
	struct wr_rx *rx, *next_rx;

	wr_workers_free(run);
	list_for_each_entry_safe(sender, next_sender, &run->senders, node)
		wr_sender_free(sender);
	list_for_each_entry_safe(rx, next_rx, &run->receivers, node)
		wr_rx_free(rx);
	kvfree(run->frameset.frames);
	put_pid(run->pid);
	kfree(run);
	/* Each caller is a handler or a notifier, which unloading waits for. */
	module_put(THIS_MODULE);
}

void wr_run_put(struct wr_run *run)
{
	kref_put(&run->ref, wr_run_free);
}

static int wr_run_publish(struct wr_run *run, struct netlink_ext_ack *extack)
{
	static u32 last_id;
	unsigned int runs = 0;
	struct wr_run *other;
	int err = 0;

	mutex_lock(&wr_lock);
	list_for_each_entry(other, &wr_runs, node)
		runs++;
	if (runs < WIRERATE_MAX_RUNS && last_id < U32_MAX) {
		run->id = ++last_id;
		kref_get(&run->ref);
		list_add_tail(&run->node, &wr_runs);
	} else {
		NL_SET_ERR_MSG(extack, "too many runs");
		err = -ENOSPC;
	}
	mutex_unlock(&wr_lock);
	return err;
}

/* Returns the run with a reference for the caller. */
struct wr_run *wr_run_new(struct net *net, u32 portid, u64 time_ns, u32 frames,
			  u32 bytes, bool keep_going,
			  struct netlink_ext_ack *extack)
{
	struct wr_run *run = kzalloc(sizeof(*run), GFP_KERNEL_ACCOUNT);
	struct wr_frameset *frameset;
	int err = -ENOMEM;

	if (!run)
		return ERR_PTR(err);
	__module_get(THIS_MODULE);
	kref_init(&run->ref);
	run->net = net;
	run->portid = portid;
	run->pid = get_pid(task_tgid(current));
	run->time_ns = time_ns;
	run->keep_going = keep_going;
	INIT_LIST_HEAD(&run->ports);
	INIT_LIST_HEAD(&run->senders);
	INIT_LIST_HEAD(&run->receivers);
	INIT_LIST_HEAD(&run->workers);
	init_waitqueue_head(&run->wakeup);

	frameset = &run->frameset;
	frameset->frames = wr_run_alloc(
		run, frames * sizeof(*frameset->frames) + bytes, extack);
	if (!frameset->frames)
		goto err_put;
	frameset->bytes = (u8 *)(frameset->frames + frames);
	frameset->max_frames = frames;
	frameset->max_bytes = bytes;

	err = wr_run_publish(run, extack);
	if (err)
		goto err_put;
	return run;

err_put:
	wr_run_put(run);
	return ERR_PTR(err);
}

struct wr_run *wr_run_get(const struct net *net, u32 id)
{
	struct wr_run *run, *found = NULL;

	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (run->id == id && net_eq(run->net, net)) {
			kref_get(&run->ref);
			found = run;
		}
	}
	mutex_unlock(&wr_lock);
	return found;
}

int wr_run_check_open(const struct wr_run *run, struct netlink_ext_ack *extack)
{
	lockdep_assert_held(&wr_lock);

	if (run->state == WIRERATE_STATE_CONFIGURED && !READ_ONCE(run->end))
		return 0;
	NL_SET_ERR_MSG(extack, "the run has already started or ended");
	return -EALREADY;
}

int wr_run_start(struct wr_run *run, struct netlink_ext_ack *extack)
{
	int err;

	cpus_read_lock();
	mutex_lock(&wr_lock);
	err = wr_run_check_open(run, extack) ?: wr_workers_start(run, extack);
	if (!err) {
		run->state = run->nr_streams ? WIRERATE_STATE_SENDING :
					       WIRERATE_STATE_LISTENING;
		wr_report_event(run);
	}
	mutex_unlock(&wr_lock);
	cpus_read_unlock();
	return err;
}

void wr_run_end(struct wr_run *run, enum wirerate_end why)
{
	cmpxchg(&run->end, WIRERATE_END_NONE, why);
	wake_up_all(&run->wakeup);
	wr_runs_settle_later();
}

void wr_run_halt(struct wr_run *run)
{
	lockdep_assert_held(&wr_lock);

	wr_workers_join(run);
}

void wr_run_quiesce(struct wr_run *run)
{
	struct wr_sender *sender;
	u64 drain_by_ns;

	wr_run_halt(run);
	drain_by_ns = ktime_get_ns() + WR_LAST_DRAIN_NS;
	list_for_each_entry(sender, &run->senders, node)
		wr_sender_stop(sender, drain_by_ns);
}

/*
 * An adapter drops its carrier while its queues or its MTU change, and that is
 * all that a worker sees. Now, under RTNL, the change is complete. A loss of
 * carrier may also have gone unseen, since its event can be a second late.
 */
static void wr_run_find_causes(struct wr_run *run)
{
	struct wr_port *port;

	list_for_each_entry(port, &run->ports, node) {
		if (!port->dev)
			continue;
		strscpy(port->name, port->dev->name, sizeof(port->name));
		if (!port->end || port->end == WIRERATE_END_CARRIER_LOST)
			port->end = wr_port_fault(port) ?: port->end;
		if (port->end)
			cmpxchg(&run->end, WIRERATE_END_NONE,
				WIRERATE_END_OTHER_PORT);
		if (port->end && !port->sends)
			run->closing = true;
	}
}

/* Receivers outlast the senders, because frames are still on their way. */
void wr_run_settle(struct wr_run *run)
{
	enum wirerate_state was = run->state;
	struct wr_sender *sender;
	struct wr_rx *rx;

	ASSERT_RTNL();
	lockdep_assert_held(&wr_lock);

	if (was == WIRERATE_STATE_ENDED || atomic_read(&run->working) ||
	    (was != WIRERATE_STATE_SENDING && !READ_ONCE(run->end)))
		return;

	wr_run_quiesce(run);
	wr_run_find_causes(run);
	list_for_each_entry(sender, &run->senders, node)
		wr_sender_release(sender);
	run->state = WIRERATE_STATE_LISTENING;

	if (run->closing || !run->nr_receivers) {
		/* Queues that are stopped together share their wait. */
		list_for_each_entry(rx, &run->receivers, node)
			if (rx->queue)
				wr_rxq_stop(rx->queue);
		list_for_each_entry(rx, &run->receivers, node)
			wr_rx_detach(rx);
		run->state = WIRERATE_STATE_ENDED;
		run->end_ns = ktime_get_ns();
	}
	if (run->state != was)
		wr_report_event(run);
}

void wr_run_stop(struct wr_run *run, enum wirerate_part part)
{
	bool over;

	mutex_lock(&wr_lock);
	if (part == WIRERATE_PART_EITHER)
		part = run->state == WIRERATE_STATE_SENDING ?
			       WIRERATE_PART_SENDERS :
			       WIRERATE_PART_RECEIVERS;
	run->closing |= part == WIRERATE_PART_RECEIVERS;
	over = run->state == WIRERATE_STATE_ENDED ||
	       (run->state == WIRERATE_STATE_LISTENING && !run->closing);
	if (!over)
		wr_run_end(run, WIRERATE_END_STOPPED);
	mutex_unlock(&wr_lock);
}

/* The caller holds a reference of its own. */
void wr_run_delete(struct wr_run *run)
{
	bool listed;

	/* The traffic stops now, however long RTNL takes to come. */
	wr_run_end(run, WIRERATE_END_OWNER_EXIT);

	rtnl_lock();
	wr_sinks_update();
	mutex_lock(&wr_lock);
	run->closing = true;
	wr_run_halt(run);
	wr_run_settle(run);
	listed = !list_empty(&run->node);
	list_del_init(&run->node);
	mutex_unlock(&wr_lock);
	wr_sinks_update();
	rtnl_unlock();

	if (listed)
		wr_run_put(run);
}

static void wr_runs_settle(struct work_struct *work)
{
	struct wr_run *run;

	rtnl_lock();
	/* A sink takes over before its receiver goes, and then starts to expire. */
	wr_sinks_update();
	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node)
		wr_run_settle(run);
	mutex_unlock(&wr_lock);
	wr_sinks_update();
	rtnl_unlock();
}

static DECLARE_WORK(wr_settle_work, wr_runs_settle);

void wr_runs_settle_later(void)
{
	schedule_work(&wr_settle_work);
}

void wr_runs_await_settling(void)
{
	flush_work(&wr_settle_work);
}

void wr_runs_uninit(void)
{
	cancel_work_sync(&wr_settle_work);
}
