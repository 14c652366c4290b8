/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Questions to a port's driver. They use the ioctl, because the driver's name
 * and its own counters have no netlink form.
 */
#ifndef WR_ETHTOOL_H
#define WR_ETHTOOL_H

#include <linux/ethtool.h>

#include "util.h"

/* @request starts with its ETHTOOL_ command. Returns 0 or a negated errno. */
int ethtool_call(const char *dev, void *request);
/* NAN when unknown. */
double ethtool_link_bps(const char *dev);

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

#endif
