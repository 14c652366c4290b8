/* SPDX-License-Identifier: GPL-2.0 */
/* The links under a VLAN, bond, bridge or other stacked device. */
#ifndef WR_SYS_LOWER_H
#define WR_SYS_LOWER_H

#include "sys/route.h"

/* Of a bridge with more members, the rest are left out. */
#define LAYERS_MAX 256

/* A link and all that its frames may cross, in this namespace. */
struct layers {
	unsigned int n;
	struct layer {
		int ifindex;
		bool bottom; /* nothing lies under it */
		u64 tx_frames;
	} link[LAYERS_MAX];
};

/* There are none if the link has gone. */
void layers_find(int top, struct layers *layers);

#endif
