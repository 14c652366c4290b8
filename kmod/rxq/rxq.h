/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Receiving on a hardware queue of our own, which has no interrupt and is polled.
 * hwqueue.h says what makes that safe.
 *
 * A shadow makes the frames that a stream should send next, with the sender's own
 * code. Those that arrive just so are counted in bulk. Any other gets the ordinary
 * check, or goes to the host. The receiver's hook stays, for frames that the adapter
 * does not steer to us.
 *
 * Polling is done on one CPU, with bottom halves off. Its lock is for when that CPU goes
 * offline, and its threads are moved before we hear of it.
 */
#ifndef WR_RXQ_H
#define WR_RXQ_H

#include <wirerate/match.h>

#include "engine/hwqueue.h"

#define WR_RXQ_DESCS 2048

struct wr_rx;
struct wr_sender;
struct wr_shadow;

struct wr_rxq {
	struct wr_rx *rx;
	struct wr_hwq *hwq; /* NULL once released; the counts outlive it */
	struct task_struct *thread; /* NULL while there is none */
	struct list_head node; /* in a worker's queues */
	bool served; /* by a worker that is awake, so the thread may sleep */
	u32 cpu, index;
	/* The status for a tag that was taken off. On an 82599, our queue leaves them on. */
	u32 untagged;
	size_t charged;

	spinlock_t lock; /* for all below */
	struct wr_rx_desc *desc;
	u32 next; /* the first that the adapter has yet to be seen to fill */
	u64 polled_ns;
	u64 busy_ns, matched;

	struct wr_rx_desc image[WR_RXQ_DESCS]; /* each one, ready for a frame */
	u8 *data[WR_RXQ_DESCS];
	u32 nr_shadows;
	struct wr_shadow *shadow[]; /* for each id of the reference, or NULL */
};

/* The descriptor's other fields, and its buffer, may be read after this. */
static inline bool wr_rxq_is_filled(const struct wr_rxq *q, u32 at)
{
	__le32 status = READ_ONCE(q->desc[at % WR_RXQ_DESCS].result.status);

	dma_rmb();
	return status & cpu_to_le32(WR_RX_DONE);
}

/* queue.c. Sets rx->queue, which wr_rx_free() frees even on failure. */
int wr_rxq_new(struct wr_rx *rx, enum wirerate_steering steering, u32 cpu,
	       struct netlink_ext_ack *extack);
/* These three need RTNL, and the first also that no CPU goes offline. */
int wr_rxq_start(struct wr_rxq *q, struct netlink_ext_ack *extack);
void wr_rxq_stop(struct wr_rxq *q);
void wr_rxq_release(struct wr_rxq *q);
/*
 * A worker on the queue's CPU polls in the thread's place, until it leaves. Returns
 * whether there were frames.
 */
bool wr_rxq_serve(struct wr_rxq *q, u64 now);
void wr_rxq_leave(struct wr_rxq *q);

/* shadow.c. Gives the receiver on the port of @like a shadow of each of its streams. */
int wr_shadows_add(const struct wr_sender *like,
		   struct netlink_ext_ack *extack);
void wr_shadows_free(struct wr_rxq *q);
/*
 * Counts the frames from descriptor @at on that are as a shadow makes them, and
 * returns their descriptors. It takes at most @most frames, which must not wrap.
 */
u32 wr_shadows_take(struct wr_rxq *q, u32 at, u32 most);

/* match.c. Returns @n if all match, and else at least half of those that do. */
u32 wr_batch_match(const struct wr_batch *batch, u32 n);
void wr_descs_copy(struct wr_rx_desc *to, const struct wr_rx_desc *from, u32 n);

#endif
