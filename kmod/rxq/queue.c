// SPDX-License-Identifier: GPL-2.0
/* The ring, and the thread that polls it. */
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/kthread.h>
#include <linux/rtnetlink.h>

#include "run.h"
#include "rx.h"
#include "rxq.h"

/* Each buffer has a line of zeros before it, which also spreads them over a cache. */
#define WR_RXQ_STRIDE (WR_LINE + WR_HWQ_BUFFER_BYTES)
#define WR_RXQ_PER_PIECE (WR_HWQ_PIECE_BYTES / WR_RXQ_STRIDE)
#define WR_RXQ_PIECES DIV_ROUND_UP(WR_RXQ_DESCS, WR_RXQ_PER_PIECE)
/* More than the longest frame takes. */
#define WR_RXQ_MAX_PARTS 32

/*
 * What one poll takes with bottom halves off, in short frames. A batch costs more than its
 * frames. So a sender on this CPU gets its turn, with more frames due, and makes larger ones.
 */
#define WR_RXQ_BUDGET 512
#define WR_RXQ_BATCH_COST 16
/* A poll costs the same for few frames, so a worker waits for this many, or for a nap. */
#define WR_RXQ_WORTH_A_POLL 128
/* The thread takes no nap while this many wait. */
#define WR_RXQ_WORTH_STAYING 8
/* At 10 Gb/s the ring lasts 137 us. */
#define WR_RXQ_NAP_NS (20 * NSEC_PER_USEC)
#define WR_RXQ_IDLE_NAP_NS (80 * NSEC_PER_USEC)
#define WR_RXQ_IDLE_NS (10 * NSEC_PER_MSEC)
/* The adapter's FIFO is empty once it has given us nothing for this long. */
#define WR_RXQ_QUIET_US 500
#define WR_RXQ_DRAIN_NS (100 * NSEC_PER_MSEC)

static u32 wr_rxq_status(const struct wr_rxq *q, u32 at)
{
	return le32_to_cpu(q->desc[at % WR_RXQ_DESCS].result.status);
}

static u32 wr_rxq_len(const struct wr_rxq *q, u32 at)
{
	return min_t(u32, le16_to_cpu(q->desc[at % WR_RXQ_DESCS].result.len),
		     WR_HWQ_BUFFER_BYTES);
}

/* Makes an skb of the frame in the @parts descriptors from @at, as the driver would. */
static struct sk_buff *wr_rxq_copy(const struct wr_rxq *q, u32 at, u32 parts,
				   u32 len)
{
	struct net_device *dev = q->rx->port.dev;
	u32 last = (at + parts - 1) % WR_RXQ_DESCS;
	u32 status = wr_rxq_status(q, last);
	struct sk_buff *skb;

	if (len < ETH_HLEN || !(status & WR_RX_LAST) ||
	    (status & WR_RX_BAD_FRAME && !(dev->features & NETIF_F_RXALL)))
		return NULL;
	skb = netdev_alloc_skb_ip_align(dev, len);
	if (!skb) {
		dev_core_stats_rx_dropped_inc(dev);
		return NULL;
	}
	for (u32 i = at; i < at + parts; i++)
		skb_put_data(skb, q->data[i % WR_RXQ_DESCS],
			     min(wr_rxq_len(q, i), len - skb->len));
	if (status & q->untagged)
		__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q),
				       le16_to_cpu(q->desc[last].result.vlan));
	skb->protocol = eth_type_trans(skb, dev);
	skb_reset_network_header(skb);
	return skb;
}

/* Takes the frame from descriptor @at on. Returns its descriptors; 0 if some are to come. */
static noinline u32 wr_rxq_take_one(struct wr_rxq *q, u32 at)
{
	u32 parts = 0, len = 0;
	struct sk_buff *skb;

	do {
		if (!wr_rxq_is_filled(q, at + parts))
			return 0;
		len += wr_rxq_len(q, at + parts);
	} while (!(wr_rxq_status(q, at + parts++) & WR_RX_LAST) &&
		 parts < WR_RXQ_MAX_PARTS);
	skb = wr_rxq_copy(q, at, parts, len);
	if (!skb)
		return parts;
	skb_record_rx_queue(skb, q->index);
	if (wr_rx_claim(q->rx, skb)) {
		consume_skb(skb);
		return parts;
	}
	/* The stack knows no such queue. */
	skb_set_queue_mapping(skb, 0);
	netif_receive_skb(skb);
	return parts;
}

/* Gives the descriptors up to @to, which may be past the ring's end, back to the adapter. */
static void wr_rxq_rearm(struct wr_rxq *q, u32 to)
{
	struct wr_hwq *hwq = q->hwq;

	wr_descs_copy(q->desc + q->next, q->image + q->next,
		      min_t(u32, to, WR_RXQ_DESCS) - q->next);
	if (unlikely(to > WR_RXQ_DESCS))
		wr_descs_copy(q->desc, q->image, to - WR_RXQ_DESCS);
	q->next = to % WR_RXQ_DESCS;

	__netif_tx_lock(hwq->txq, smp_processor_id());
	/* A tail that caught up with the head would make the ring look full. */
	if (wr_hwq_may_touch(hwq))
		wr_hwq_set_tail(hwq, (to - 1) % WR_RXQ_DESCS);
	__netif_tx_unlock(hwq->txq);
}

/* Returns whether it took any frame. */
static bool wr_rxq_poll(struct wr_rxq *q, u64 now)
{
	int budget = WR_RXQ_BUDGET;
	u32 at, n = 1;
	bool any;

	if (!wr_rxq_is_filled(q, READ_ONCE(q->next)) ||
	    !spin_trylock_bh(&q->lock)) {
		wr_hwq_watch(q->hwq);
		return false;
	}
	for (at = q->next;
	     n && budget > 0 && at < WR_RXQ_DESCS && wr_rxq_is_filled(q, at);
	     at += n) {
		n = wr_shadows_take(q, at, WR_RXQ_DESCS - at);
		budget -= n + WR_RXQ_BATCH_COST;
		n = n ?: wr_rxq_take_one(q, at);
	}
	any = at != q->next;
	if (any) {
		wr_rxq_rearm(q, at);
		wr_hwq_seems_well(q->hwq);
		q->polled_ns = ktime_get_ns();
		WRITE_ONCE(q->busy_ns, q->busy_ns + q->polled_ns - now);
	}
	spin_unlock_bh(&q->lock);
	if (!any)
		wr_hwq_watch(q->hwq);
	return any;
}

bool wr_rxq_serve(struct wr_rxq *q, u64 now)
{
	WRITE_ONCE(q->served, true);
	if (now - q->polled_ns < WR_RXQ_NAP_NS &&
	    !wr_rxq_is_filled(q, q->next + WR_RXQ_WORTH_A_POLL - 1))
		return false;
	return wr_rxq_poll(q, now);
}

/* Workers are joined before the thread is ended. */
void wr_rxq_leave(struct wr_rxq *q)
{
	WRITE_ONCE(q->served, false);
	wake_up_process(q->thread);
}

static int wr_rxq_thread(void *data)
{
	struct wr_rxq *q = data;

	while (!kthread_should_stop()) {
		u64 now = ktime_get_ns();
		ktime_t nap = now - q->polled_ns > WR_RXQ_IDLE_NS ?
				      WR_RXQ_IDLE_NAP_NS :
				      WR_RXQ_NAP_NS;

		if (wr_rxq_poll(q, now) && !READ_ONCE(q->served) &&
		    wr_rxq_is_filled(q, q->next + WR_RXQ_WORTH_STAYING)) {
			cond_resched();
			continue;
		}
		set_current_state(TASK_IDLE);
		if (!kthread_should_stop())
			schedule_hrtimeout(READ_ONCE(q->served) ? NULL : &nap,
					   HRTIMER_MODE_REL);
		__set_current_state(TASK_RUNNING);
	}
	return 0;
}

int wr_rxq_new(struct wr_rx *rx, enum wirerate_steering steering, u32 cpu,
	       struct netlink_ext_ack *extack)
{
	size_t bytes = WR_RXQ_PIECES * WR_HWQ_PIECE_BYTES;
	struct net_device *dev = rx->port.dev;
	u32 ids = rx->reference->nr_ids;
	struct wr_hwq *hwq;
	struct wr_rxq *q;

	q = kvzalloc_node(struct_size(q, shadow, ids), GFP_KERNEL_ACCOUNT,
			  cpu_to_node(cpu));
	if (!q)
		return -ENOMEM;
	rx->queue = q;
	spin_lock_init(&q->lock);
	q->rx = rx;
	q->cpu = cpu;
	q->nr_shadows = ids;
	if (wr_run_charge(rx->port.run, bytes, extack))
		return -ENOMEM;
	q->charged = bytes;
	/* Any of the driver's locks will do, and it seldom uses the last. */
	hwq = wr_hwq_new(&rx->port,
			 netdev_get_tx_queue(dev, dev->num_tx_queues - 1),
			 steering, WR_RXQ_DESCS, WR_RXQ_PIECES, extack);
	if (IS_ERR(hwq))
		return PTR_ERR(hwq);
	q->hwq = hwq;
	q->untagged = hwq->is_82598 ? WR_RX_TAGGED : 0;
	q->desc = hwq->ring.cpu;
	for (u32 i = 0; i < WR_RXQ_DESCS; i++) {
		const struct wr_dma *piece = &hwq->piece[i / WR_RXQ_PER_PIECE];
		u32 offset = i % WR_RXQ_PER_PIECE * WR_RXQ_STRIDE + WR_LINE;

		q->data[i] = piece->cpu + offset;
		q->image[i].address = cpu_to_le64(piece->bus + offset);
	}
	memcpy(q->desc, q->image, sizeof(q->image));
	return 0;
}

int wr_rxq_start(struct wr_rxq *q, struct netlink_ext_ack *extack)
{
	struct task_struct *thread;
	int err;

	/* AF_XDP gets its frames from such a program too. */
	if (dev_xdp_prog_count(q->hwq->dev)) {
		NL_SET_ERR_MSG(
			extack,
			"the port has an XDP program, which would not see the frames");
		return -EOPNOTSUPP;
	}
	if (!cpu_online(q->cpu)) {
		NL_SET_ERR_MSG(extack, "the receiver's CPU has gone offline");
		return -ENXIO;
	}
	thread = kthread_create_on_cpu(wr_rxq_thread, q, q->cpu,
				       "wirerate/rx%u");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	q->thread = thread;
	err = wr_hwq_start(q->hwq, extack);
	q->index = q->hwq->index;
	if (err)
		wr_rxq_release(q);
	else
		wake_up_process(thread);
	return err;
}

static void wr_rxq_halt(struct wr_rxq *q)
{
	if (q->thread)
		kthread_stop(q->thread);
	q->thread = NULL;
}

/* No worker is left. Frames in the FIFO have their queue already, and are taken here. */
void wr_rxq_stop(struct wr_rxq *q)
{
	u64 until_ns = ktime_get_ns() + WR_RXQ_DRAIN_NS;
	bool steered = q->hwq && q->hwq->steered;
	u32 quiet = 0;

	if (steered)
		wr_steer_away(q->hwq);
	wr_rxq_halt(q);
	while (steered && quiet < 2 && ktime_get_ns() < until_ns) {
		quiet = wr_rxq_poll(q, ktime_get_ns()) ? 0 : quiet + 1;
		if (quiet == 1)
			usleep_range(WR_RXQ_QUIET_US, 2 * WR_RXQ_QUIET_US);
		cond_resched();
	}
	if (q->hwq)
		wr_hwq_stop(q->hwq, false);
}

/* A queue that was never started needs no RTNL. */
void wr_rxq_release(struct wr_rxq *q)
{
	if (q->hwq && !list_empty(&q->hwq->node))
		wr_rxq_stop(q);
	wr_rxq_halt(q);
	if (q->hwq)
		wr_hwq_free(q->hwq);
	q->hwq = NULL;
	wr_shadows_free(q);
	wr_run_refund(q->rx->port.run, q->charged);
	q->charged = 0;
}
