// SPDX-License-Identifier: GPL-2.0
/*
 * We write only the registers of our own queue, and its steering. Of the others we read the
 * layout and the enable bits, and never a counter, which a read would clear.
 */
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/rtnetlink.h>
#include <wirerate/drivers.h>

#include "hwqueue.h"
#include "run.h"

/* The 82599's layout of queues. 0 is 64 of them on one packet buffer. */
#define WR_HWQ_LAYOUT 0x8120
#define WR_HWQ_TX_REGS 0x6000
#define WR_HWQ_RX_REGS 0x1000
#define WR_HWQ_BAR_BYTES 0xf000

#define WR_HWQ_BASE_LOW 0x00
#define WR_HWQ_BASE_HIGH 0x04
#define WR_HWQ_LENGTH 0x08
#define WR_HWQ_HEAD 0x10
#define WR_HWQ_CONTROL 0x28
#define WR_HWQ_COALESCING 0x2c
#define WR_HWQ_HEAD_COPY_LOW 0x38
#define WR_HWQ_HEAD_COPY_HIGH 0x3c

#define WR_HWQ_ENABLE BIT(25)
#define WR_HWQ_FLUSH BIT(26)
/*
 * The driver's thresholds for fetching. That for writing back is 0, so that the
 * adapter writes only the descriptors that ask for a report.
 */
#define WR_HWQ_THRESHOLDS (BIT(8) | 32)
/* The 82598's for receiving. With no interrupt to flush them, each is written back alone. */
#define WR_HWQ_RX_THRESHOLDS (BIT(16) | 4 << 8 | 32)

/* How a receive queue's buffers are used. Their size is in KiB. */
#define WR_HWQ_BUFFERS(queue) \
	((queue) < 16 ? 0x2100 + 4 * (queue) : 0x1014 + 0x40 * (queue))
#define WR_HWQ_BUFFER_SIZE 0x1f
#define WR_HWQ_BUFFER_KIND (7 << 25)
#define WR_HWQ_ONE_BUFFER BIT(25)

/* What a read gives when the adapter does not answer. */
#define WR_HWQ_SILENCE U32_MAX

/* An adapter that is being reset does not answer either, but not for this long. */
#define WR_HWQ_GONE_MS 500
/* A read that gets no answer can hold the CPU for long, so those are rare. */
#define WR_HWQ_RETRY_MS 100

#define WR_HWQ_START_NS (20 * NSEC_PER_MSEC)
/* Longer than a function's reset. */
#define WR_HWQ_RESET_MS 150
/* Waits hold RTNL, so none is for a longer read than this. Nor are the driver's. */
#define WR_HWQ_MAX_WAIT_MS 2000

static const u16 wr_ids_82598[] = WR_82598_IDS;
static LIST_HEAD(wr_hwqs); /* under RTNL */

static bool wr_id_listed(const struct pci_dev *pci, const u16 *ids)
{
	while (*ids && *ids != pci->device)
		ids++;
	return *ids && pci->vendor == PCI_VENDOR_ID_INTEL;
}

static size_t wr_hwq_ring_bytes(const struct wr_hwq *q)
{
	return q->nr_descs * sizeof(struct wr_desc);
}

/* The DMA API takes the memory from the adapter's node. */
static bool wr_dma_alloc(const struct wr_hwq *q, struct wr_dma *dma,
			 size_t size)
{
	dma->cpu = dma_alloc_coherent(&q->pci->dev, size, &dma->bus, WR_GFP);
	cond_resched();
	return dma->cpu;
}

static void wr_dma_free(const struct wr_hwq *q, struct wr_dma *dma, size_t size)
{
	if (dma->cpu)
		dma_free_coherent(&q->pci->dev, size, dma->cpu, dma->bus);
	cond_resched();
}

/* Lets go of all but the memory that the adapter can reach. */
static void wr_hwq_forget(struct wr_hwq *q)
{
	list_del(&q->node);
	if (q->bar)
		pci_iounmap(q->pci, q->bar);
	kvfree(q);
}

/* The queue was never started, or is known to be off. */
static void wr_hwq_destroy(struct wr_hwq *q)
{
	for (u32 i = 0; i < q->nr_pieces; i++)
		wr_dma_free(q, &q->piece[i], WR_HWQ_PIECE_BYTES);
	wr_dma_free(q, &q->ring, wr_hwq_ring_bytes(q));
	wr_hwq_forget(q);
}

static bool wr_hwq_knows(const struct net_device *dev, bool receives)
{
	static const u16 ids_82599[] = WR_82599_IDS, ids_x5x0[] = WR_X5X0_IDS;
	struct device *parent = dev->dev.parent;

	return parent && dev_is_pci(parent) &&
	       !strcmp(dev_driver_string(parent), "ixgbe") &&
	       dev->priv_flags & IFF_TX_SKB_SHARING &&
	       (wr_id_listed(to_pci_dev(parent), wr_ids_82598) ||
		wr_id_listed(to_pci_dev(parent), ids_82599) ||
		(!receives && wr_id_listed(to_pci_dev(parent), ids_x5x0)));
}

struct wr_hwq *wr_hwq_new(struct wr_port *port, struct netdev_queue *txq,
			  enum wirerate_steering steering, u32 descs,
			  u32 pieces, struct netlink_ext_ack *extack)
{
	struct pci_dev *pci = to_pci_dev(port->dev->dev.parent);
	struct wr_hwq *q;
	bool whole;

	if (!wr_hwq_knows(port->dev, steering)) {
		NL_SET_ERR_MSG(extack,
			       "the adapter is not one whose queues we know");
		return ERR_PTR(-EOPNOTSUPP);
	}
	/* The driver may reset the adapter then, and the queue is lost with it. */
	if (port->run->keep_going) {
		NL_SET_ERR_MSG(
			extack,
			"a queue of our own cannot outlive a lost carrier");
		return ERR_PTR(-EOPNOTSUPP);
	}
	q = kvzalloc(struct_size(q, piece, pieces), GFP_KERNEL_ACCOUNT);
	if (!q)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&q->node);
	q->dev = port->dev;
	q->port = port;
	q->txq = txq;
	q->steering = steering;
	q->pci = pci;
	q->is_82598 = wr_id_listed(pci, wr_ids_82598);
	q->nr_descs = descs;

	q->bar = pci_iomap(pci, 0, WR_HWQ_BAR_BYTES);
	whole = q->bar && wr_dma_alloc(q, &q->ring, wr_hwq_ring_bytes(q));
	while (whole && q->nr_pieces < pieces)
		whole = wr_dma_alloc(q, &q->piece[q->nr_pieces++],
				     WR_HWQ_PIECE_BYTES);
	if (whole)
		return q;
	wr_hwq_destroy(q);
	return ERR_PTR(-ENOMEM);
}

/* How long the adapter may keep a read open on the bus. */
static u32 wr_completion_timeout_ms(struct pci_dev *pci)
{
	u16 control;

	/* With no register for it, the driver sets an 82598 to this at most. */
	if ((pci->pcie_flags_reg & PCI_EXP_FLAGS_VERS) < 2)
		return 250;
	pcie_capability_read_word(pci, PCI_EXP_DEVCTL2, &control);
	switch (control & PCI_EXP_DEVCTL2_COMP_TIMEOUT) {
	case 0x5:
		return 55;
	case 0x6:
		return 130;
	case 0x9:
		return 520;
	case 0xa:
		return 2000;
	case 0xd:
		return 8000;
	case 0xe:
		return 34000;
	default:
		return 50;
	}
}

/* Those of queue @index, in the direction of @q. */
static void __iomem *wr_hwq_regs(const struct wr_hwq *q, u32 index)
{
	return q->bar + (q->steering ? WR_HWQ_RX_REGS : WR_HWQ_TX_REGS) +
	       0x40 * index;
}

static u32 wr_hwq_control(const struct wr_hwq *q, u32 index)
{
	return readl(wr_hwq_regs(q, index) + WR_HWQ_CONTROL);
}

/*
 * Whether queue @index is disabled for certain. An 82598 with no link shows
 * every queue so, and then the driver's first gives it away.
 */
static bool wr_hwq_is_disabled(const struct wr_hwq *q, u32 index)
{
	if (!q->is_82598)
		return !(wr_hwq_control(q, index) & WR_HWQ_ENABLE);
	return wr_hwq_control(q, 0) & WR_HWQ_ENABLE &&
	       !(wr_hwq_control(q, index) & WR_HWQ_ENABLE) &&
	       wr_hwq_control(q, 0) & WR_HWQ_ENABLE;
}

static bool wr_hwq_is_claimed(const struct wr_hwq *like, u32 index)
{
	const struct wr_hwq *q;

	list_for_each_entry(q, &wr_hwqs, node)
		if (q->pci == like->pci && q->index == index &&
		    !q->steering == !like->steering)
			return true;
	return false;
}

/* The driver numbers its queues from 0, and its XDP rings after them. */
static int wr_hwq_claim(struct wr_hwq *q, struct netlink_ext_ack *extack)
{
	u32 index = q->is_82598 ? WR_82598_QUEUES : WR_82599_QUEUES;
	u32 used = q->steering ? q->dev->real_num_rx_queues :
				 q->dev->real_num_tx_queues;
	u32 first = WR_HWQ_SILENCE;

	/* The driver's watchdog can raise the carrier of a detached device. */
	if (netif_device_present(q->dev) && !pci_channel_offline(q->pci))
		first = wr_hwq_control(q, 0);
	if (first == WR_HWQ_SILENCE || !(first & WR_HWQ_ENABLE)) {
		NL_SET_ERR_MSG(extack,
			       "the adapter has lost its link, or was reset");
		return -ENETDOWN;
	}
	if (q->is_82598 ? netdev_get_num_tc(q->dev) :
			  readl(q->bar + WR_HWQ_LAYOUT)) {
		NL_SET_ERR_MSG(
			extack,
			"the adapter's queues are laid out for SR-IOV, DCB, macvlan offload or over 63 rings");
		return -EXFULL;
	}
	if (q->steering && wr_steer_would_bypass(q)) {
		NL_SET_ERR_MSG(
			extack,
			"the port has ntuple, hw-tc-offload or IPsec offload on");
		return -EOPNOTSUPP;
	}
	if (q->steering)
		index = wr_steer_reach(q);
	while (index-- > used) {
		if (wr_hwq_is_claimed(q, index))
			continue;
		if (!wr_hwq_is_disabled(q, index))
			break;
		q->index = index;
		q->regs = wr_hwq_regs(q, index);
		list_add(&q->node, &wr_hwqs);
		return 0;
	}
	NL_SET_ERR_MSG(extack, "the adapter has no spare queue left");
	return -EXFULL;
}

/*
 * While we hold the ring, nobody else can have its address. So any other in the
 * registers means a reset, after which the driver may have taken the queue.
 */
static enum wirerate_end wr_hwq_check_ring(const struct wr_hwq *q)
{
	/* In the order of their registers. */
	const u32 ours[] = { lower_32_bits(q->ring.bus),
			     upper_32_bits(q->ring.bus), wr_hwq_ring_bytes(q) };

	for (u32 i = 0; i < ARRAY_SIZE(ours); i++) {
		u32 value = readl(q->regs + WR_HWQ_BASE_LOW + 4 * i);

		if (value == WR_HWQ_SILENCE)
			return WIRERATE_END_DEVICE_REMOVED;
		if (value != ours[i])
			return WIRERATE_END_CARRIER_LOST;
	}
	return WIRERATE_END_NONE;
}

/* A reset need not clear the ring's address, but it does disable the queue. */
static enum wirerate_end wr_hwq_check(const struct wr_hwq *q)
{
	enum wirerate_end lost = wr_hwq_check_ring(q);
	u32 control;

	if (lost)
		return lost;
	control = wr_hwq_control(q, q->index);
	if (control == WR_HWQ_SILENCE)
		return WIRERATE_END_DEVICE_REMOVED;
	return control & WR_HWQ_ENABLE ? WIRERATE_END_NONE :
					 WIRERATE_END_CARRIER_LOST;
}

/* A receiver hears of a lost carrier late, and the host's frames may be waiting on it. */
void wr_hwq_ask(struct wr_hwq *q)
{
	enum wirerate_end lost;

	__netif_tx_lock_bh(q->txq);
	if (wr_hwq_may_touch(q))
		lost = wr_hwq_check(q);
	else
		lost = q->steering ? wr_port_check(q->port) : WIRERATE_END_NONE;
	__netif_tx_unlock_bh(q->txq);

	q->ask_at = jiffies + msecs_to_jiffies(WR_HWQ_RETRY_MS);
	if (!lost)
		wr_hwq_seems_well(q);
	else if (lost != WIRERATE_END_DEVICE_REMOVED ||
		 jiffies - q->heard > msecs_to_jiffies(WR_HWQ_GONE_MS))
		wr_port_fail(q->port, lost);
}

/* Sleeps a little, unless the time is up. */
static bool wr_hwq_wait(u64 until_ns)
{
	if (ktime_get_ns() >= until_ns)
		return false;
	usleep_range(200, 400);
	return true;
}

/*
 * An adapter that does not even give its id has been pulled out, or cut off by
 * the platform, and it comes back only through a reset.
 */
static bool wr_hwq_is_gone(const struct wr_hwq *q)
{
	u32 id = WR_HWQ_SILENCE;

	pci_read_config_dword(q->pci, PCI_VENDOR_ID, &id);
	return id == WR_HWQ_SILENCE;
}

/* Only a reset changes the layout, and the queue may be a VF's by now. */
static bool wr_hwq_was_regrouped(const struct wr_hwq *q)
{
	u32 layout = q->is_82598 ? 0 : readl(q->bar + WR_HWQ_LAYOUT);

	return layout && layout != WR_HWQ_SILENCE;
}

/* The milliseconds until the reads of a disabled queue must have ended. */
static s64 wr_hwq_unsettled_ms(const struct wr_hwq *q)
{
	return q->read_ms - ktime_ms_delta(ktime_get(), q->disabled_at);
}

/* Whether a disabled queue needs more time than we may hold RTNL for. */
static bool wr_hwq_settles_late(const struct wr_hwq *q)
{
	return q->disabled_at && wr_hwq_unsettled_ms(q) > WR_HWQ_MAX_WAIT_MS;
}

/* Disables a queue that is ours. Returns whether it has finished by now. */
static bool wr_hwq_disable(struct wr_hwq *q)
{
	bool disabled;

	if (!q->told)
		writel(WR_HWQ_FLUSH, q->regs + WR_HWQ_CONTROL);
	q->told = true;
	/* With nothing left to fetch, or after a close, no link is needed. */
	if (q->drained || !netif_running(q->dev))
		disabled = !(wr_hwq_control(q, q->index) & WR_HWQ_ENABLE);
	else
		disabled = wr_hwq_is_disabled(q, q->index);
	if (!disabled || q->drained) {
		q->disabled_at = 0;
		return disabled;
	}
	/* No driver trusts the bit alone while there is work in the ring. */
	q->disabled_at = q->disabled_at ?: ktime_get();
	return wr_hwq_unsettled_ms(q) <= 0;
}

/* Returns whether the adapter is known to have finished with our memory. */
static bool wr_hwq_try_stop(struct wr_hwq *q)
{
	enum wirerate_end lost;

	/* During error recovery, any access may be a second and worse error. */
	if (pci_channel_offline(q->pci))
		return q->pci->error_state == pci_channel_io_perm_failure;
	/* The driver has reset it, and it may have no power by now. */
	if (!netif_device_present(q->dev))
		return true;
	lost = wr_hwq_check_ring(q);
	if (lost)
		return lost != WIRERATE_END_DEVICE_REMOVED || wr_hwq_is_gone(q);
	return wr_hwq_was_regrouped(q) || wr_hwq_disable(q);
}

/*
 * Looks at all of the device's queues that are to stop, so that they share any
 * waiting. Returns the milliseconds worth waiting for those that need only time.
 */
static u32 wr_hwqs_look(const struct net_device *dev)
{
	struct wr_hwq *q;
	s64 wait_ms = 0;

	ASSERT_RTNL();

	list_for_each_entry(q, &wr_hwqs, node) {
		if (q->dev != dev || !q->stop_by_ns)
			continue;
		if (q->steered)
			wr_steer_away(q);
		if (q->off)
			continue;
		q->off = wr_hwq_try_stop(q);
		if (!q->off && q->disabled_at && !wr_hwq_settles_late(q))
			wait_ms = max3(wait_ms, wr_hwq_unsettled_ms(q), 1LL);
	}
	return wait_ms;
}

static bool wr_hwq_is_orphan_of(const struct wr_hwq *q,
				const struct net_device *dev)
{
	return q->dev == dev && q->orphan;
}

/* Frees the device's orphans that have stopped. */
static void wr_hwqs_collect(const struct net_device *dev)
{
	u32 wait_ms = wr_hwqs_look(dev);
	struct wr_hwq *q, *next;

	if (wait_ms) {
		msleep(wait_ms);
		wr_hwqs_look(dev);
	}
	list_for_each_entry_safe(q, next, &wr_hwqs, node) {
		if (!wr_hwq_is_orphan_of(q, dev) || !q->off || q->steered)
			continue;
		netdev_info(dev, "wirerate: queue %u has stopped\n", q->index);
		wr_hwq_destroy(q);
	}
}

/* The driver's own size of buffer, so that it matters not whose register counts. */
static int wr_hwq_size_buffers(struct wr_hwq *q, struct netlink_ext_ack *extack)
{
	u32 buffers = readl(q->bar + WR_HWQ_BUFFERS(0));

	q->buffer_bytes = (buffers & WR_HWQ_BUFFER_SIZE) * SZ_1K;
	if (q->buffer_bytes - 1 >= WR_HWQ_BUFFER_BYTES ||
	    (buffers & WR_HWQ_BUFFER_KIND) != WR_HWQ_ONE_BUFFER) {
		NL_SET_ERR_MSG(extack,
			       "the driver has unusual receive buffers");
		return -EOPNOTSUPP;
	}
	writel(buffers, q->bar + WR_HWQ_BUFFERS(q->index));
	if (!q->is_82598)
		writel(0, q->regs + WR_HWQ_COALESCING);
	return 0;
}

/*
 * A receive queue's ring must be full. After a failure too, wr_hwq_stop() must follow
 * before RTNL is let go.
 */
int wr_hwq_start(struct wr_hwq *q, struct netlink_ext_ack *extack)
{
	u32 thresholds = WR_HWQ_THRESHOLDS;
	u64 until_ns;
	int err;

	ASSERT_RTNL();

	wr_hwqs_collect(q->dev);
	err = wr_hwq_claim(q, extack);
	if (err)
		return err;
	q->read_ms = wr_completion_timeout_ms(q->pci);
	writel(0, q->regs + WR_HWQ_CONTROL);
	/* The read sees that write home before the others. */
	wr_hwq_control(q, q->index);
	writel(lower_32_bits(q->ring.bus), q->regs + WR_HWQ_BASE_LOW);
	writel(upper_32_bits(q->ring.bus), q->regs + WR_HWQ_BASE_HIGH);
	writel(wr_hwq_ring_bytes(q), q->regs + WR_HWQ_LENGTH);
	if (q->steering) {
		thresholds = q->is_82598 ? WR_HWQ_RX_THRESHOLDS : 0;
		err = wr_hwq_size_buffers(q, extack);
		if (err)
			return err;
	} else {
		writel(0, q->regs + WR_HWQ_HEAD_COPY_LOW);
		writel(0, q->regs + WR_HWQ_HEAD_COPY_HIGH);
	}
	writel(0, q->regs + WR_HWQ_HEAD);
	writel(0, q->regs + WR_HWQ_TAIL);
	writel(WR_HWQ_ENABLE | thresholds, q->regs + WR_HWQ_CONTROL);

	until_ns = ktime_get_ns() + WR_HWQ_START_NS;
	while (wr_hwq_check(q)) {
		if (wr_hwq_wait(until_ns))
			continue;
		NL_SET_ERR_MSG(extack, "the adapter did not enable the queue");
		return -EIO;
	}
	wr_hwq_seems_well(q);
	if (q->steering) {
		wr_hwq_set_tail(q, q->nr_descs - 1);
		wr_steer_here(q);
	}
	return 0;
}

/* Does not wait, so that the queues of a run all stop in the same time. */
void wr_hwq_stop(struct wr_hwq *q, bool drained)
{
	/* One read may delay the enable bit, and another outlast it. */
	u32 wait_ms = 2 * min_t(u32, q->read_ms, WR_HWQ_MAX_WAIT_MS) +
		      WR_HWQ_RESET_MS;

	ASSERT_RTNL();

	if (list_empty(&q->node) || q->stop_by_ns)
		return;
	q->drained = drained;
	q->stop_by_ns = ktime_get_ns() + (u64)wait_ms * NSEC_PER_MSEC;
	q->off = wr_hwq_try_stop(q);
}

/*
 * A queue that was started needs RTNL here, and wr_hwq_stop() before. If it is
 * not seen to stop it becomes an orphan, which keeps its memory and its claim.
 */
void wr_hwq_free(struct wr_hwq *q)
{
	if (!list_empty(&q->node)) {
		do
			wr_hwqs_look(q->dev);
		while (!q->off && !wr_hwq_settles_late(q) &&
		       wr_hwq_wait(q->stop_by_ns));
		q->orphan = !q->off || q->steered;
	}
	if (q->orphan)
		netdev_info(
			q->dev,
			"wirerate: queue %u was not seen to stop, so it keeps its memory until it is\n",
			q->index);
	else
		wr_hwq_destroy(q);
}

/*
 * A link that returns, or a reset, lets an orphan stop. NETDEV_UNREGISTER is
 * the last chance, and also comes for every device when the module unloads.
 */
void wr_hwqs_event(const struct net_device *dev, unsigned long event)
{
	struct wr_hwq *q, *next;

	if (event == NETDEV_CHANGE || event == NETDEV_DOWN ||
	    event == NETDEV_UP || event == NETDEV_UNREGISTER)
		wr_hwqs_collect(dev);
	if (event != NETDEV_UNREGISTER)
		return;
	list_for_each_entry_safe(q, next, &wr_hwqs, node) {
		size_t bytes = q->nr_pieces * WR_HWQ_PIECE_BYTES;

		if (!wr_hwq_is_orphan_of(q, dev))
			continue;
		if (q->off) {
			wr_hwq_destroy(q);
			continue;
		}
		netdev_warn(
			dev,
			"wirerate: queue %u may still be running, so its %zu KiB are leaked\n",
			q->index, (bytes + wr_hwq_ring_bytes(q)) / SZ_1K);
		wr_hwq_forget(q);
	}
}
