/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that the XDP program shares with the controller. */
#ifndef WR_XDP_TABLE_H
#define WR_XDP_TABLE_H

#include <wirerate/track.h>

#define XDP_TRACKS 32

/* One for each receive queue, which only one CPU serves at a time. */
struct xdp_queue {
	bool counting, timed;
	struct wr_track track[XDP_TRACKS];
};

#endif
