// SPDX-License-Identifier: GPL-2.0
/*
 * A network driver that misbehaves on request, for the fault tests only.
 *
 * wt0 passes for a reviewed driver, so it gets recycled skbs; wt1 does not, and
 * scribbles on what it is given. tx_packets counts the frames "sent", and
 * tx_errors those whose sequence number did not follow the one before.
 */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/random.h>

#define SEQ_OFFSET 48
#define KEPT 8
/* The one frame that is edited, padded or cloned, after it has been sent. */
#define MISHANDLED 1500

enum mode {
	PASS,
	STALL,
	KEEP,
	DROP,
	BUSY,
	FLAKY,
	EDIT,
	PAD,
	CLONE
};

static const char *const mode_names[] = { "pass", "stall", "keep",
					  "drop", "busy",  "flaky",
					  "edit", "pad",   "clone" };

struct wrtest {
	struct sk_buff *kept[KEPT];
	u32 next_kept, next_seq;
};

static struct net_device *devs[2];
static struct platform_device *parent;
static enum mode mode;

static void wrtest_send(struct net_device *dev, struct sk_buff *skb)
{
	struct wrtest *t = netdev_priv(dev);
	__be32 seq = 0;

	skb_copy_bits(skb, SEQ_OFFSET, &seq, sizeof(seq));
	dev->stats.tx_errors += seq && ntohl(seq) != t->next_seq;
	t->next_seq = ntohl(seq) + 1;
	dev->stats.tx_packets += skb_shinfo(skb)->gso_segs ?: 1;
	if (dev == devs[1]) {
		WARN_ON_ONCE(skb_shared(skb) || skb_cloned(skb));
		memset(skb->data, 0xee, skb_headlen(skb));
		__skb_trim(skb, ETH_HLEN);
	}
}

static void wrtest_mishandle(struct wrtest *t, struct sk_buff *skb,
			     enum mode how)
{
	if (how == EDIT)
		skb->data[min(skb->len, 100U) - 1] ^= 1;
	else if (how == PAD)
		skb->len++;
	else if (how == CLONE && !t->kept[0])
		t->kept[0] = skb_clone(skb, GFP_ATOMIC);
}

static netdev_tx_t wrtest_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct wrtest *t = netdev_priv(dev);
	enum mode now = READ_ONCE(mode);

	if (now == FLAKY && get_random_u8() < 32)
		now = get_random_u8() & 1 ? DROP : BUSY;
	if (now == BUSY)
		return NETDEV_TX_BUSY;
	if (now == DROP) {
		dev_kfree_skb_any(skb);
		return (__force netdev_tx_t)NET_XMIT_DROP;
	}
	if (now == STALL)
		netif_stop_queue(dev);
	else
		wrtest_send(dev, skb);
	if (now == STALL || now == KEEP)
		swap(skb, t->kept[t->next_kept % KEPT]);
	else if (t->next_seq == MISHANDLED)
		wrtest_mishandle(t, skb, now);
	t->next_kept++;
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int wrtest_release(struct net_device *dev)
{
	struct wrtest *t = netdev_priv(dev);

	netif_tx_lock_bh(dev);
	for (int i = 0; i < KEPT; i++) {
		dev_kfree_skb_any(t->kept[i]);
		t->kept[i] = NULL;
	}
	netif_tx_unlock_bh(dev);
	netif_wake_queue(dev);
	return 0;
}

static void wrtest_timeout(struct net_device *dev, unsigned int queue)
{
}

static const struct net_device_ops wrtest_ops = {
	.ndo_tx_timeout = wrtest_timeout,
	.ndo_start_xmit = wrtest_xmit,
	.ndo_stop = wrtest_release,
};

static int set_mode(const char *text, const struct kernel_param *param)
{
	int found = sysfs_match_string(mode_names, text);

	if (found < 0 || !devs[1])
		return -EINVAL;
	WRITE_ONCE(mode, found);
	if (found == PASS) {
		wrtest_release(devs[0]);
		wrtest_release(devs[1]);
	}
	return 0;
}
module_param_call(mode, set_mode, NULL, NULL, 0200);

/* Bugs for the debug kernel to find, which shows that it is looking. */
static int plant(const char *text, const struct kernel_param *param)
{
	static DEFINE_MUTEX(first); /* taken in both orders */
	static DEFINE_MUTEX(second); /* with this one */
	int *memory = NULL;

	if (sysfs_streq(text, "inversion")) {
		for (int i = 0; i < 2; i++) {
			mutex_lock(i ? &first : &second);
			mutex_lock(i ? &second : &first);
			mutex_unlock(&first);
			mutex_unlock(&second);
		}
		return 0;
	}
	/* Several, since a stale copy of the last pointer may hide that one. */
	for (int i = 0; i < 8; i++) {
		memory = kzalloc(sizeof(*memory), GFP_KERNEL);
		OPTIMIZER_HIDE_VAR(memory);
		if (!memory || sysfs_streq(text, "leak"))
			continue;
		kfree(memory);
		OPTIMIZER_HIDE_VAR(memory);
		return READ_ONCE(*memory) & 0;
	}
	return 0;
}
module_param_call(plant, plant, NULL, NULL, 0200);

static struct platform_driver wrtest_driver = { .driver.name = "e1000e" };

static void wrtest_exit(void)
{
	for (int i = 0; i < ARRAY_SIZE(devs) && devs[i]; i++) {
		unregister_netdev(devs[i]);
		free_netdev(devs[i]);
	}
	platform_device_unregister(parent);
	platform_driver_unregister(&wrtest_driver);
}

static int __init wrtest_init(void)
{
	int err = platform_driver_register(&wrtest_driver);

	if (err)
		return err;
	parent = platform_device_register_simple("e1000e", 0, NULL, 0);
	err = PTR_ERR_OR_ZERO(parent);
	for (int i = 0; !err && i < ARRAY_SIZE(devs); i++) {
		struct net_device *dev = alloc_netdev(sizeof(struct wrtest),
						      "wt%d", NET_NAME_ENUM,
						      ether_setup);

		if (!dev) {
			err = -ENOMEM;
			break;
		}
		dev->netdev_ops = &wrtest_ops;
		dev->watchdog_timeo = 3600 * HZ;
		eth_hw_addr_random(dev);
		if (!i) {
			SET_NETDEV_DEV(dev, &parent->dev);
			dev->features = NETIF_F_SG | NETIF_F_HW_CSUM |
					NETIF_F_TSO;
		}
		err = register_netdev(dev);
		if (err)
			free_netdev(dev);
		else
			devs[i] = dev;
	}
	if (err)
		wrtest_exit();
	return err;
}

module_init(wrtest_init);
module_exit(wrtest_exit);

MODULE_DESCRIPTION("A misbehaving network driver for wirerate's tests");
MODULE_LICENSE("GPL");
