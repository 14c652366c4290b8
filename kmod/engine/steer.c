// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the adapter put frames in a receive queue of ours. The 82599 has filters for
 * IPv4, which the driver never writes. For the rest there is only the RSS table, which
 * it writes at each reset and at "ethtool -X"; we then simply get no more frames.
 */
#include "hwqueue.h"

#define WR_RSS_MODE 0x5818
#define WR_RSS_MODE_MASK 0xf
#define WR_RSS_PLAIN 1
#define WR_RSS_TABLE 0x5c00
#define WR_IPSEC_CONTROL 0x8d00
#define WR_IPSEC_OFF BIT(0)

/* Each queue has the filter of its own number. */
#define WR_FILTER(queue) (0xe600 + 4 * (queue))
#define WR_FILTER_TARGET(queue) (0xe800 + 4 * (queue))
#define WR_FILTER_UDP 1
#define WR_FILTER_PRIORITY BIT(2)
#define WR_FILTER_ANY_ENDS (0xf << 25) /* addresses and ports */
#define WR_FILTER_ANY_PROTOCOL BIT(29)
#define WR_FILTER_ANY_POOL BIT(30)
#define WR_FILTER_ENABLE BIT(31)
#define WR_TARGET_ANY_FLAGS BIT(19)
#define WR_TARGET_QUEUE_SHIFT 21

static bool wr_steers_by_table(const struct wr_hwq *q)
{
	return q->is_82598 || q->steering == WIRERATE_STEERING_IP;
}

/* What the driver has the adapter do to frames, which those of our queue would miss. */
bool wr_steer_would_bypass(const struct wr_hwq *q)
{
	return !q->is_82598 &&
	       (q->dev->features & (NETIF_F_NTUPLE | NETIF_F_HW_TC) ||
		(q->steering != WIRERATE_STEERING_UDP4 &&
		 !(readl(q->bar + WR_IPSEC_CONTROL) & WR_IPSEC_OFF)));
}

u32 wr_steer_reach(const struct wr_hwq *q)
{
	if ((readl(q->bar + WR_RSS_MODE) & WR_RSS_MODE_MASK) != WR_RSS_PLAIN)
		return 0;
	return wr_steers_by_table(q) ? WR_RSS_QUEUES : WR_82599_QUEUES;
}

void wr_steer_here(struct wr_hwq *q)
{
	u32 filter = WR_FILTER_ENABLE | WR_FILTER_ANY_POOL |
		     WR_FILTER_ANY_ENDS | WR_FILTER_PRIORITY;

	q->steered = true;
	if (wr_steers_by_table(q)) {
		for (u32 i = 0; i < ARRAY_SIZE(q->table); i++) {
			q->table[i] = readl(q->bar + WR_RSS_TABLE + 4 * i);
			writel(q->index * 0x01010101,
			       q->bar + WR_RSS_TABLE + 4 * i);
		}
		return;
	}
	writel(WR_TARGET_ANY_FLAGS | q->index << WR_TARGET_QUEUE_SHIFT,
	       q->bar + WR_FILTER_TARGET(q->index));
	writel(filter | (q->steering == WIRERATE_STEERING_UDP4 ?
				 WR_FILTER_UDP :
				 WR_FILTER_ANY_PROTOCOL),
	       q->bar + WR_FILTER(q->index));
}

/* The driver writes whole words, and never with our queue while that is beyond its own. */
static void wr_steer_restore(const struct wr_hwq *q)
{
	for (u32 i = 0; i < ARRAY_SIZE(q->table); i++) {
		void __iomem *word = q->bar + WR_RSS_TABLE + 4 * i;

		if (q->index >= q->dev->real_num_rx_queues &&
		    (readl(word) & 0x0f0f0f0f) == q->index * 0x01010101)
			writel(q->table[i], word);
	}
}

/* A filter may outlast a reset, so it stays to be cleared while the adapter is away. */
void wr_steer_away(struct wr_hwq *q)
{
	if (pci_channel_offline(q->pci) || !netif_device_present(q->dev)) {
		q->steered = !wr_steers_by_table(q) &&
			     q->pci->error_state != pci_channel_io_perm_failure;
		return;
	}
	if (wr_steers_by_table(q)) {
		wr_steer_restore(q);
		/* The read sees those writes home. */
		readl(q->bar + WR_RSS_MODE);
		q->steered = false;
		return;
	}
	/* An adapter that is being reset takes no write, and reads as all ones or zeros. */
	writel(WR_FILTER_ANY_POOL, q->bar + WR_FILTER(q->index));
	q->steered = readl(q->bar + WR_FILTER(q->index)) != WR_FILTER_ANY_POOL;
}
