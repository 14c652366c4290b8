/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that the XDP program shares with the controller. */
#ifndef WR_XDP_TABLE_H
#define WR_XDP_TABLE_H

#include <wirerate/compare.h>
#include <wirerate/track.h>

#define XDP_TRACKS 32
#define XDP_HEAD_LONGS 5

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
	struct xdp_stream {
		/*
		 * Of its last shortest frame that was timed: the headers up to the checksum; the
		 * stamp and the payload, without the number's low half; what that half and the
		 * checksum are to be added to; and its index less its number.
		 */
		u64 head[XDP_HEAD_LONGS], front, back, sum, lap;
		u32 time;
		/* As in its wr_source; 0 until there is such a frame. */
		u32 known_at, nr_known;
		struct wr_track track;
	} stream[XDP_TRACKS];
};

/* One for the port. */
struct xdp_reference {
	struct wr_reference head;
	u8 block[WR_REFERENCE_MAX + WR_BPF_SPARE];
};

#endif
