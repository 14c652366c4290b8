/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Questions to a port's driver. Most use the ioctl, because the driver's name
 * and its own counters have no netlink form. The standard counters have no other.
 */
#ifndef WR_ETHTOOL_H
#define WR_ETHTOOL_H

#include <linux/ethtool.h>

#include "model/model.h"

/* @request starts with its ETHTOOL_ command. Returns 0 or a negated errno. */
int ethtool_call(const char *dev, void *request);
/* Unknown if the driver does not tell. */
struct pause ethtool_pause(const char *dev);
/* NAN when unknown. Sets @half_duplex if the driver tells. */
double ethtool_link_bps(const char *dev, struct maybe *half_duplex);

/* The highest speed that it advertises, and any link partner that it tells of; or NAN. */
double ethtool_best_bps(int ifindex);

struct ethtool_counters {
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
	unsigned int n;
};

/* What ethtool -S shows; none when the driver has none to give. */
void ethtool_counters_read(const char *dev, struct ethtool_counters *c);
bool ethtool_counter(const struct ethtool_counters *c, const char *name,
		     u64 *value);
void ethtool_counters_free(struct ethtool_counters *c);

/* IEEE 802.3's counters, which mean the same in every driver that has them. */
enum ethtool_standard {
	STANDARD_NONE,
	STANDARD_RX_PAUSE,
	STANDARD_TX_PAUSE,
	STANDARD_RX_FRAMES,
	STANDARD_RX_BYTES,
	STANDARD_FCS_ERRORS,
	STANDARD_COUNTERS
};

struct ethtool_standards {
	bool kept[STANDARD_COUNTERS];
	u64 value[STANDARD_COUNTERS];
};

/* What ethtool -I -a and ethtool -S --groups eth-mac show. */
void ethtool_standards_read(int ifindex, struct ethtool_standards *s);

#endif
