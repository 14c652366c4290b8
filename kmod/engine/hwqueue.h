/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A transmit or receive queue that the ixgbe driver does not use, and
 * all the memory that the adapter reaches through it.
 *
 * The driver does not know of us. What keeps the two apart:
 *
 * - It resets the adapter, and changes which queues it uses, only under RTNL or
 *   with the device detached. So we start and stop a queue only under RTNL.
 * - Before any reset it drops the carrier, and then takes the lock of each of
 *   its own queues. So without RTNL we touch a register only under one of those
 *   locks, and only if wr_port_check() has passed under it.
 * - Its remove() waits for the references to the netdev, and tells the notifier
 *   first. So the PCI device is ours to use while we have a reference, or are
 *   yet to hear NETDEV_UNREGISTER.
 *
 * A reset by the PCI core comes with no warning. It leaves the queue disabled,
 * where a tail does nothing, and wr_hwq_watch() finds out.
 *
 * Through a receive queue the adapter writes. Frames are steered to one only once it
 * is enabled and full, and are steered away before it is disabled.
 */
#ifndef WR_HWQUEUE_H
#define WR_HWQUEUE_H

#include <linux/io.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <linux/sizes.h>
#include <uapi/linux/wirerate.h>
#include <wirerate/drivers.h>

#include "engine.h"

/* Any frame fits in a piece. No allocation here is large enough to be scarce. */
#define WR_HWQ_PIECE_BYTES max_t(u32, SZ_16K, PAGE_SIZE)
#define WR_HWQ_MIN_DESCS 64
/* The most that the driver lets the adapter write for one receive descriptor. */
#define WR_HWQ_BUFFER_BYTES (3 * SZ_1K)
/* With no sign of life for this long, we ask whether the queue is still there. */
#define WR_HWQ_QUIET_MS 10

#define WR_HWQ_TAIL 0x18

/* An advanced data descriptor. A report overwrites it. */
struct wr_desc {
	__le64 address;
	__le32 command, status;
};

#define WR_DESC_DATA (3 << 20 | BIT(29))
#define WR_DESC_END_OF_FRAME BIT(24)
#define WR_DESC_ADD_FCS BIT(25)
#define WR_DESC_REPORT BIT(27)
#define WR_DESC_DONE BIT(0) /* in the status, as is the payload's length */
#define WR_DESC_PAYLOAD_SHIFT 14

struct wr_dma {
	void *cpu;
	dma_addr_t bus;
};

struct wr_hwq {
	struct list_head node; /* among the claimed, until known to be off */
	struct net_device *dev;
	struct pci_dev *pci;
	bool is_82598;
	void __iomem *bar, *regs;
	u32 index;
	u32 read_ms; /* the longest that one of its reads may stay open */

	/* Until it is an orphan: its user's port, and the driver's queue whose lock we take. */
	struct wr_port *port;
	struct netdev_queue *txq;
	/* In jiffies: when the queue last seemed well, and when to ask next. */
	unsigned long heard, ask_at;

	enum wirerate_steering steering; /* none for a transmit queue */
	bool steered; /* the adapter may still choose it for frames */
	u32 buffer_bytes;
	u32 table[32]; /* the driver's RSS table */

	u64 stop_by_ns; /* 0 until it is to stop */
	bool drained; /* it had reported every frame by then */
	bool told; /* we have disabled it */
	ktime_t disabled_at; /* since when it has read so; or 0 */
	bool off; /* the adapter has finished with the memory */
	bool orphan; /* its user has gone */

	struct wr_dma ring;
	u32 nr_descs, nr_pieces;
	struct wr_dma piece[];
};

/* Allocates the memory and touches no register. Returns an ERR_PTR() if not. */
struct wr_hwq *wr_hwq_new(struct wr_port *port, struct netdev_queue *txq,
			  enum wirerate_steering steering, u32 descs,
			  u32 pieces, struct netlink_ext_ack *extack);
int wr_hwq_start(struct wr_hwq *q, struct netlink_ext_ack *extack);
void wr_hwq_stop(struct wr_hwq *q, bool drained);
void wr_hwq_free(struct wr_hwq *q);
void wr_hwqs_event(const struct net_device *dev, unsigned long event);

/* steer.c, under RTNL. The first returns how many queues the steering can reach. */
u32 wr_steer_reach(const struct wr_hwq *q);
bool wr_steer_would_bypass(const struct wr_hwq *q);
void wr_steer_here(struct wr_hwq *q);
void wr_steer_away(struct wr_hwq *q);

/* Whether the registers may be touched, while the driver's queue stays locked. */
static inline bool wr_hwq_may_touch(const struct wr_hwq *q)
{
	lockdep_assert_held(&q->txq->_xmit_lock);

	return !wr_port_check(q->port) && !pci_channel_offline(q->pci);
}

static inline void wr_hwq_seems_well(struct wr_hwq *q)
{
	q->heard = jiffies;
	q->ask_at = q->heard + msecs_to_jiffies(WR_HWQ_QUIET_MS);
}

void wr_hwq_ask(struct wr_hwq *q);

/* Ends the run if the adapter was reset or removed behind the driver's back. */
static inline void wr_hwq_watch(struct wr_hwq *q)
{
	if (unlikely(time_after(jiffies, q->ask_at)) &&
	    !READ_ONCE(q->port->end))
		wr_hwq_ask(q);
}

/* The adapter sees every earlier store before this one. */
static inline void wr_hwq_set_tail(const struct wr_hwq *q, u32 tail)
{
	writel(tail, q->regs + WR_HWQ_TAIL);
}

#endif
