/* SPDX-License-Identifier: GPL-2.0 */
/* A run's hold on a device, and what the device must remain for the run. */
#ifndef WR_PORT_H
#define WR_PORT_H

#include <linux/netdevice.h>
#include <uapi/linux/wirerate.h>

struct wr_run;

/* A time with no carrier. @to_ns is 0 while it lasts. */
struct wr_outage {
	u64 from_ns, to_ns, unsent, number;
};

struct wr_port {
	struct list_head node; /* in run->ports */
	struct wr_run *run;
	struct net_device *dev; /* NULL once let go; the rest outlives it */
	netdevice_tracker tracker;
	char name[IFNAMSIZ];
	enum wirerate_end end; /* the fault of this port that ended the run */
	bool sends;
	bool has_classes; /* so a frame's priority may change its VLAN tag */

	unsigned int min_mtu, min_queues;
	netdev_features_t features;
	int carrier_losses; /* a flap between two looks is still a loss */

	spinlock_t lock; /* for the rest, and to write @carrier_losses */
	bool dark; /* the latest outage still lasts */
	u32 nr_outages;
	struct wr_outage outage[WIRERATE_MAX_OUTAGES]; /* a ring */
};

/* Returns what has become of the device, or 0 if it is fit for use. */
static inline enum wirerate_end wr_port_check(const struct wr_port *port)
{
	const struct net_device *dev = port->dev;

	if (unlikely(!netif_running(dev)))
		return WIRERATE_END_LINK_DOWN;
	/* These three can reset the adapter, so they outrank the carrier. */
	if (unlikely(READ_ONCE(dev->real_num_tx_queues) < port->min_queues))
		return WIRERATE_END_QUEUE_REMOVED;
	if (unlikely(READ_ONCE(dev->mtu) < port->min_mtu))
		return WIRERATE_END_MTU_LOWERED;
	if (unlikely(port->features & ~READ_ONCE(dev->features)))
		return WIRERATE_END_OFFLOAD_DISABLED;
	if (unlikely(!netif_carrier_ok(dev) ||
		     atomic_read(&dev->carrier_down_count) !=
			     READ_ONCE(port->carrier_losses)))
		return WIRERATE_END_CARRIER_LOST;
	return WIRERATE_END_NONE;
}

int wr_port_get(struct wr_port *port, struct wr_run *run,
		const struct nlattr *ifindex, struct netlink_ext_ack *extack);
void wr_port_put(struct wr_port *port);
int wr_port_validate(const struct wr_port *port,
		     struct netlink_ext_ack *extack);
int wr_port_claim(struct wr_port *port, struct netlink_ext_ack *extack);
bool wr_port_watch(struct wr_port *port, u64 unsent);
enum wirerate_end wr_port_fault(struct wr_port *port);
void wr_port_fail(struct wr_port *port, enum wirerate_end why);

#endif
