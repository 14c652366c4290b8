// SPDX-License-Identifier: GPL-2.0
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <net/netlink.h>

#include "port.h"
#include "run.h"

/*
 * Whether the device, or one below it, may have DCB's traffic classes. ixgbe
 * tags frames even for one class. ice always shows one, tags only for more, and
 * spends a second descriptor on the priority that avoids the tag.
 */
static bool wr_dev_has_classes(struct net_device *dev)
{
	const struct device *parent = dev->dev.parent;
	bool is_ice = parent && !strcmp(dev_driver_string(parent), "ice");

	return !list_empty(&dev->adj_list.lower) ||
	       netdev_get_num_tc(dev) > (is_ice ? 1 : 0);
}

int wr_port_get(struct wr_port *port, struct wr_run *run,
		const struct nlattr *ifindex, struct netlink_ext_ack *extack)
{
	struct net_device *dev;

	rcu_read_lock();
	dev = dev_get_by_index_rcu(run->net, nla_get_u32(ifindex));
	netdev_hold(dev, &port->tracker, GFP_ATOMIC);
	rcu_read_unlock();
	if (!dev) {
		NL_SET_ERR_MSG_ATTR(extack, ifindex, "no such device");
		return -ENODEV;
	}
	port->dev = dev;
	port->run = run;
	port->has_classes = wr_dev_has_classes(dev);
	spin_lock_init(&port->lock);
	port->carrier_losses = atomic_read(&dev->carrier_down_count);

	if (dev->type != ARPHRD_ETHER) {
		NL_SET_ERR_MSG_ATTR(extack, ifindex, "not an Ethernet device");
		return -EOPNOTSUPP;
	}
	return 0;
}

void wr_port_put(struct wr_port *port)
{
	netdev_put(port->dev, &port->tracker);
	port->dev = NULL;
}

int wr_port_validate(const struct wr_port *port, struct netlink_ext_ack *extack)
{
	switch (wr_port_check(port)) {
	case WIRERATE_END_NONE:
		return 0;
	case WIRERATE_END_QUEUE_REMOVED:
		NL_SET_ERR_MSG(extack, "the device has no such queue");
		return -ERANGE;
	case WIRERATE_END_MTU_LOWERED:
		NL_SET_ERR_MSG(extack, "a frame is too long for the MTU");
		return -EMSGSIZE;
	case WIRERATE_END_OFFLOAD_DISABLED:
		NL_SET_ERR_MSG(extack, "an offload that is needed is off");
		return -EOPNOTSUPP;
	default:
		NL_SET_ERR_MSG(extack, "the device is down or has no carrier");
		return -ENETDOWN;
	}
}

/* One run may send on a device, through any number of senders. */
static bool wr_port_in_use(const struct wr_port *port)
{
	const struct wr_port *other;
	const struct wr_run *run;

	list_for_each_entry(run, &wr_runs, node) {
		if (port->sends && run == port->run)
			continue;
		list_for_each_entry(other, &run->ports, node)
			if (other->dev == port->dev &&
			    other->sends == port->sends)
				return true;
	}
	return false;
}

/*
 * Shows the port to the notifier, if the device is still fit. RTNL keeps any
 * event from falling between the check and that moment.
 */
int wr_port_claim(struct wr_port *port, struct netlink_ext_ack *extack)
{
	struct net_device *dev = port->dev;
	int err;

	ASSERT_RTNL();
	lockdep_assert_held(&wr_lock);

	if (dev->reg_state != NETREG_REGISTERED ||
	    !net_eq(dev_net(dev), port->run->net)) {
		NL_SET_ERR_MSG(extack, "the device has gone");
		return -ENODEV;
	}
	err = wr_run_check_open(port->run, extack) ?:
		      wr_port_validate(port, extack);
	if (err)
		return err;
	if (wr_port_in_use(port)) {
		NL_SET_ERR_MSG(extack, "the device is in use");
		return -EBUSY;
	}
	strscpy(port->name, dev->name, sizeof(port->name));
	list_add_tail(&port->node, &port->run->ports);
	return 0;
}

/*
 * For a run that keeps going: books any change of the carrier, after which
 * wr_port_check() lets a flap pass. Returns whether the carrier is missing.
 */
bool wr_port_watch(struct wr_port *port, u64 unsent)
{
	struct wr_outage *latest;
	int losses;
	bool dark;

	spin_lock(&port->lock);
	dark = !netif_carrier_ok(port->dev);
	losses = atomic_read(&port->dev->carrier_down_count);
	latest = &port->outage[(port->nr_outages - 1) % WIRERATE_MAX_OUTAGES];
	latest->unsent += unsent;
	if (!port->dark && (dark || losses != port->carrier_losses)) {
		latest = &port->outage[port->nr_outages % WIRERATE_MAX_OUTAGES];
		*latest = (struct wr_outage){ .from_ns = ktime_get_ns(),
					      .number = port->nr_outages++ };
	}
	if (port->nr_outages && !latest->to_ns && !dark)
		latest->to_ns = ktime_get_ns();
	WRITE_ONCE(port->dark, dark);
	WRITE_ONCE(port->carrier_losses, losses);
	spin_unlock(&port->lock);
	return dark;
}

/* What has become of the device, if that is to end the run. */
enum wirerate_end wr_port_fault(struct wr_port *port)
{
	enum wirerate_end why = wr_port_check(port);

	if (!port->run->keep_going || (why && why != WIRERATE_END_CARRIER_LOST))
		return why;
	if (why || READ_ONCE(port->dark))
		wr_port_watch(port, 0);
	return WIRERATE_END_NONE;
}

/* Takes no lock, so workers may call it. */
void wr_port_fail(struct wr_port *port, enum wirerate_end why)
{
	cmpxchg(&port->end, WIRERATE_END_NONE, why);
	wr_run_end(port->run, WIRERATE_END_OTHER_PORT);
}
