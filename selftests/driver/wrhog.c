// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a CPU's time: for a part of every 100 ms, or for each frame that eth0 or
 * eth1 receives. It halts meanwhile, since an emulator that counts instructions
 * would let a busy loop take the other CPU's time too.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/netdevice.h>

#include "compat.h"

#define PAIR 2
#define PERIOD_MS 100

static int busy_ms[PAIR], rx_us[PAIR];
module_param_array(busy_ms, int, NULL, 0644);
module_param_array(rx_us, int, NULL, 0644);

static struct task_struct *threads[PAIR];
static struct packet_type taps[PAIR];

/* Its timer only ends the halt, and finds the task awake. */
static void wrhog_halt(u64 ns)
{
	struct hrtimer_sleeper alarm;

	if (!ns)
		return;
	hrtimer_setup_sleeper_on_stack(&alarm, CLOCK_MONOTONIC,
				       HRTIMER_MODE_REL_PINNED_HARD);
	local_irq_disable();
	hrtimer_start(&alarm.timer, ns, HRTIMER_MODE_REL_PINNED_HARD);
	while (READ_ONCE(alarm.task)) {
		arch_safe_halt();
		local_irq_disable();
	}
	local_irq_enable();
	hrtimer_cancel(&alarm.timer);
	destroy_hrtimer_on_stack(&alarm.timer);
}

static int wrhog_thread(void *setting)
{
	sched_set_fifo(current);
	while (!kthread_should_stop()) {
		int busy = READ_ONCE(*(int *)setting);
		int rest_us = (PERIOD_MS - busy) * USEC_PER_MSEC;
		u64 end = ktime_get_ns() + busy * NSEC_PER_MSEC;

		while (ktime_get_ns() < end) {
			local_irq_disable();
			arch_safe_halt();
			cond_resched();
		}
		if (rest_us > 0)
			usleep_range(rest_us, rest_us);
	}
	return 0;
}

static int wrhog_receive(struct sk_buff *skb, struct net_device *dev,
			 struct packet_type *type, struct net_device *origin)
{
	wrhog_halt(NSEC_PER_USEC * READ_ONCE(rx_us[type - taps]) *
		   max_t(u16, skb_shinfo(skb)->gso_segs, 1));
	consume_skb(skb);
	return 0;
}

static int __init wrhog_init(void)
{
	taps[0].dev = __dev_get_by_name(&init_net, "eth0");
	taps[1].dev = __dev_get_by_name(&init_net, "eth1");
	if (!taps[0].dev || !taps[1].dev)
		return -ENODEV;
	for (int i = 0; i < PAIR; i++) {
		taps[i].type = htons(ETH_P_ALL);
		taps[i].func = wrhog_receive;
		taps[i].ignore_outgoing = true;
		dev_add_pack(&taps[i]);
		if (cpu_online(i))
			threads[i] = kthread_run_on_cpu(
				wrhog_thread, &busy_ms[i], i, "wrhog/%u");
	}
	return 0;
}

/* The ports must outlive this module. */
static void __exit wrhog_exit(void)
{
	for (int i = 0; i < PAIR; i++) {
		if (!IS_ERR_OR_NULL(threads[i]))
			kthread_stop(threads[i]);
		dev_remove_pack(&taps[i]);
	}
}

module_init(wrhog_init);
module_exit(wrhog_exit);
MODULE_DESCRIPTION("Takes a CPU's time, for wirerate's tests");
MODULE_LICENSE("GPL");
