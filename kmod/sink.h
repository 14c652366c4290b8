/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sink drops our frames where a receiver's handler cannot: before a stacked
 * device takes them, and after the run, while some may still be on their way.
 *
 * RTNL covers all sinks. Adding or removing a netfilter hook takes the CPU
 * hotplug lock, so only attach and detach may be called under wr_lock.
 */
#ifndef WR_SINK_H
#define WR_SINK_H

#include "rx.h"

/* Finds or makes the device's sink. Follow it with wr_sinks_update(). */
struct wr_sink *wr_sink_get(struct net_device *dev);
void wr_sink_attach(struct wr_sink *sink, struct wr_rx *rx);
/* The hook may use the receiver until a grace period has passed. */
void wr_sink_detach(struct wr_sink *sink);
/* Hooks the sinks that are needed, unhooks the rest, and frees the expired. */
void wr_sinks_update(void);
void wr_sinks_event(struct net_device *dev, unsigned long event);
void wr_sinks_uninit(void);

#endif
