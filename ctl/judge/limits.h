/* SPDX-License-Identifier: GPL-2.0 */
/* The ceilings of an adapter that is only described. */
#ifndef WR_JUDGE_LIMITS_H
#define WR_JUDGE_LIMITS_H

#include "judge/bus.h"

/* Its ports, and the traffic on each. */
struct card {
	double link_bps;
	u64 ports;
	u64 size; /* of a raw frame */
	u64 mtu; /* for TCP, as is the rest */
	bool ipv6, vlan, no_timestamps;
};

/* Sets "wire", "tcp" and "bus", which is null if @bus is. */
void judge_limits(json_object *result, const struct card *card,
		  const struct bus *bus);

#endif
