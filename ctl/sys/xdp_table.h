/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that the XDP program shares with the controller. */
#ifndef WR_XDP_TABLE_H
#define WR_XDP_TABLE_H

#include <wirerate/compare.h>
#include <wirerate/track.h>

#define XDP_TRACKS 32

/* One for each receive queue, which only one CPU serves at a time. */
struct xdp_queue {
	bool counting, timed;
	u64 corrupt;
	/* The program's own, about the frame in hand. */
	struct xdp_frame_notes {
		u32 stream, seq, time, len;
		u8 ip_at, stamp_end, protocol;
		bool ipv6, no_checksum;
		u8 check;
		struct wr_digest got;
		u32 last;
	} notes;
	struct wr_comparison comparison;
	struct wr_track track[XDP_TRACKS];
};

/* One for the port. */
struct xdp_reference {
	struct wr_reference head;
	u8 block[WR_REFERENCE_MAX + WR_BPF_SPARE];
};

#endif
