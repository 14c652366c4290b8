// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/inetdevice.h>
#include <linux/netfilter.h>
#include <linux/rtnetlink.h>
#include <linux/xarray.h>
#include <net/addrconf.h>

#include "run.h"
#include "sink.h"
#include "stray.h"

/* The streams of an ended run are dropped until they are silent for this long. */
#define WR_SINK_QUIET (30 * HZ)
/* Frames with no stream id look like those of the next run, so get less. */
#define WR_SINK_BRIEF (2 * HZ)

struct wr_sink {
	struct list_head node; /* in wr_sinks */
	struct nf_hook_ops hook;
	bool hooked;
	struct wr_rx __rcu *rx; /* NULL between runs */

	/* What the port's earlier runs received. */
	struct xarray streams;
	u64 first_mac, last_mac;
	unsigned long quiet_at, brief_until; /* in jiffies */
};

static LIST_HEAD(wr_sinks);

static bool wr_sink_expects(void *sink, u32 stream)
{
	return xa_load(&((struct wr_sink *)sink)->streams, stream);
}

static bool wr_sink_is_late(struct wr_sink *sink, const struct sk_buff *skb)
{
	bool brief = time_before(jiffies, READ_ONCE(sink->brief_until));
	u32 stream;

	if (brief && wr_frame_is_to(skb, READ_ONCE(sink->first_mac),
				    READ_ONCE(sink->last_mac)))
		return !wr_frame_is_for_host(skb);
	if (!wr_frame_stream(skb, &stream))
		return wr_frame_is_damaged(skb, wr_sink_expects, sink);
	if (!wr_sink_expects(sink, stream))
		return false;
	if (stream == WR_STREAM_PKTGEN)
		return brief;
	WRITE_ONCE(sink->quiet_at, jiffies + WR_SINK_QUIET);
	return true;
}

static unsigned int wr_sink_hook(void *priv, struct sk_buff *skb,
				 const struct nf_hook_state *state)
{
	struct wr_sink *sink = priv;
	struct wr_rx *rx = rcu_dereference(sink->rx);

	if (skb->pkt_type == PACKET_LOOPBACK ||
	    !(rx ? wr_rx_intercept(rx, skb) : wr_sink_is_late(sink, skb)))
		return NF_ACCEPT;
	consume_skb(skb);
	return NF_STOLEN;
}

static int wr_sink_set_hook(struct wr_sink *sink, bool on)
{
	int err = -EOPNOTSUPP;

	if (on == sink->hooked)
		return 0;
#ifdef CONFIG_NETFILTER_INGRESS
	err = 0;
	if (on)
		err = nf_register_net_hook(dev_net(sink->hook.dev),
					   &sink->hook);
	else
		nf_unregister_net_hook(dev_net(sink->hook.dev), &sink->hook);
#endif
	if (!err)
		sink->hooked = on;
	return err;
}

static bool wr_dev_takes_ipv6(struct net_device *dev)
{
#if IS_ENABLED(CONFIG_IPV6)
	struct inet6_dev *ip6 = __in6_dev_get(dev);
	struct inet6_ifaddr *address;
	bool global = false;

	if (!ip6)
		return false;
	read_lock_bh(&ip6->lock);
	list_for_each_entry(address, &ip6->addr_list, if_list)
		global |= address->scope != IFA_LINK;
	read_unlock_bh(&ip6->lock);
	return global || READ_ONCE(ip6->cnf.forwarding) ||
	       READ_ONCE(dev_net(dev)->ipv6.devconf_all->forwarding);
#else
	return false;
#endif
}

/* Whether the host could route, bridge or answer a frame that arrives there. */
static bool wr_dev_takes_frames(struct net_device *dev)
{
	struct in_device *ip = __in_dev_get_rtnl(dev);

	return netdev_has_any_upper_dev(dev) || wr_dev_takes_ipv6(dev) ||
	       (ip && (IN_DEV_FORWARD(ip) || rcu_access_pointer(ip->ifa_list)));
}

/* Any hook slows every port a little, so there is none while a handler will do. */
static bool wr_sink_is_needed(struct wr_sink *sink)
{
	struct wr_rx *rx = rtnl_dereference(sink->rx);

	if (rx && (rx->tap.func || netdev_has_any_upper_dev(sink->hook.dev)))
		return true;
	return (!rx || READ_ONCE(rx->port.run->end)) &&
	       wr_dev_takes_frames(sink->hook.dev);
}

static void wr_sink_free(struct wr_sink *sink)
{
	wr_sink_set_hook(sink, false);
	list_del(&sink->node);
	synchronize_net();
	xa_destroy(&sink->streams);
	kfree(sink);
}

static struct wr_sink *wr_sink_find(const struct net_device *dev)
{
	struct wr_sink *sink;

	ASSERT_RTNL();

	list_for_each_entry(sink, &wr_sinks, node)
		if (sink->hook.dev == dev)
			return sink;
	return NULL;
}

struct wr_sink *wr_sink_get(struct net_device *dev)
{
	struct wr_sink *sink = wr_sink_find(dev);
	int err = 0;

	/* The sink holds no reference, and relies on the event of the removal. */
	if (dev->reg_state != NETREG_REGISTERED)
		return ERR_PTR(-ENODEV);
	if (!sink) {
		sink = kzalloc(sizeof(*sink), GFP_KERNEL);
		if (!sink)
			return ERR_PTR(-ENOMEM);
		sink->hook = (struct nf_hook_ops){
			.hook = wr_sink_hook,
			.dev = dev,
			.priv = sink,
			.pf = NFPROTO_NETDEV,
			.hooknum = NF_NETDEV_INGRESS,
			.priority = INT_MIN,
		};
		xa_init(&sink->streams);
		sink->quiet_at = jiffies;
		sink->brief_until = jiffies;
		list_add(&sink->node, &wr_sinks);
	}
	if (netdev_has_any_upper_dev(dev))
		err = wr_sink_set_hook(sink, true);
	return err ? ERR_PTR(err) : sink;
}

void wr_sink_attach(struct wr_sink *sink, struct wr_rx *rx)
{
	rx->sink = sink;
	rcu_assign_pointer(sink->rx, rx);
}

static void wr_sink_remember(struct wr_sink *sink, u32 stream)
{
	xa_store(&sink->streams, stream, xa_mk_value(0),
		 GFP_KERNEL | __GFP_NOWARN);
}

void wr_sink_detach(struct wr_sink *sink)
{
	struct wr_rx *rx = rtnl_dereference(sink->rx);
	/* Pairs with the release in wr_rx_new_slot(). */
	u32 nr_tracks = smp_load_acquire(&rx->nr_tracks);

	for (u32 i = 0; i < rx->reference->nr_ids; i++)
		wr_sink_remember(sink, rx->reference->first_id + i);
	for (u32 i = 0; i < nr_tracks; i++)
		wr_sink_remember(sink, rx->slots[i].track.stream);
	WRITE_ONCE(sink->first_mac, rx->first_mac);
	WRITE_ONCE(sink->last_mac, rx->last_mac);
	WRITE_ONCE(sink->quiet_at, jiffies + WR_SINK_QUIET);
	WRITE_ONCE(sink->brief_until, jiffies + WR_SINK_BRIEF);
	rcu_assign_pointer(sink->rx, NULL);
}

static void wr_sinks_expire(struct work_struct *work)
{
	rtnl_lock();
	wr_sinks_update();
	rtnl_unlock();
}

static DECLARE_DELAYED_WORK(wr_sinks_work, wr_sinks_expire);

void wr_sinks_update(void)
{
	struct wr_sink *sink, *next;

	ASSERT_RTNL();

	list_for_each_entry_safe(sink, next, &wr_sinks, node) {
		bool idle = !rcu_access_pointer(sink->rx);

		if (idle && time_after_eq(jiffies, READ_ONCE(sink->quiet_at))) {
			wr_sink_free(sink);
			continue;
		}
		wr_sink_set_hook(sink, wr_sink_is_needed(sink));
		if (idle)
			schedule_delayed_work(&wr_sinks_work, WR_SINK_QUIET);
	}
}

/* On a removal, the device's receiver has been detached by now. */
void wr_sinks_event(struct net_device *dev, unsigned long event)
{
	struct wr_sink *sink;

	if (event != NETDEV_UNREGISTER && event != NETDEV_CHANGEUPPER)
		return;
	sink = wr_sink_find(dev);
	if (!sink)
		return;
	if (event == NETDEV_UNREGISTER)
		wr_sink_free(sink);
	wr_sinks_update();
}

void wr_sinks_uninit(void)
{
	struct wr_sink *sink, *next;

	rtnl_lock();
	list_for_each_entry_safe(sink, next, &wr_sinks, node)
		wr_sink_free(sink);
	rtnl_unlock();
	cancel_delayed_work_sync(&wr_sinks_work);
}
