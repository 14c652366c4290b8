/* SPDX-License-Identifier: GPL-2.0 */
/* Counts our frames as they arrive on a port, and lets all others by. */
#ifndef WR_RX_H
#define WR_RX_H

#include <wirerate/compare.h>
#include <wirerate/track.h>

#include "port.h"

#define WR_RX_CHAINS 64

/* Once handed out, a slot is written by one CPU alone. */
struct wr_rx_slot {
	struct wr_rx_slot *next;
	struct wr_track track;
} ____cacheline_aligned_in_smp;

/* The frames that are in no track. */
struct wr_rx_counts {
	u64 other, untracked, corrupt;
};

struct wr_rx_cpu {
	struct wr_rx_counts counts;
	struct wr_rx_slot *chain[WR_RX_CHAINS];
	struct wr_comparison comparison;
};

struct wr_rx {
	struct list_head node; /* in run->receivers */
	struct wr_port port;
	struct packet_type tap; /* in use if it has a function */
	struct wr_sink *sink;
	struct wr_rxq *queue; /* of its own, or NULL */
	u64 first_mac, last_mac;
	struct wr_reference
		*reference; /* has the ids that it is told to expect */

	struct wr_rx_cpu __percpu *cpu;
	/* Allocated ahead, so that nothing that arrives can cost memory. */
	struct wr_rx_slot *slots;
	u32 max_tracks;
	spinlock_t lock; /* for adding to @nr_tracks */
	u32 nr_tracks;
};

struct wr_rx *wr_rx_alloc(struct wr_run *run, u32 tracks, u32 reference_bytes,
			  struct netlink_ext_ack *extack);
int wr_rx_add(struct wr_rx *rx, struct netlink_ext_ack *extack);
/* For the sink: whether to drop the frame, which is then sure to be counted. */
bool wr_rx_intercept(struct wr_rx *rx, const struct sk_buff *skb);
/* These two are for a queue of its own. The first counts a frame if it is ours. */
bool wr_rx_claim(struct wr_rx *rx, const struct sk_buff *skb);
void wr_rx_add_batch(struct wr_rx *rx, u32 queue, const struct wr_stamp *first,
		     u32 frames, u64 bytes, u64 now);
void wr_rx_detach(struct wr_rx *rx);
void wr_rx_free(struct wr_rx *rx);
struct wr_rx_counts wr_rx_totals(const struct wr_rx *rx);

#endif
