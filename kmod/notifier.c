// SPDX-License-Identifier: GPL-2.0
/* The events outside a run that end it. */
#include <linux/cpuhotplug.h>
#include <linux/suspend.h>

#include "engine/hwqueue.h"
#include "notifier.h"
#include "port.h"
#include "run.h"
#include "rx.h"
#include "rxq/rxq.h"
#include "sink.h"
#include "worker.h"

/* A port that does not send is a receiver's. */
static struct wr_rxq *wr_port_rxq(struct wr_port *port)
{
	return port->sends ? NULL :
			     container_of(port, struct wr_rx, port)->queue;
}

static void wr_port_event(struct wr_port *port, unsigned long event)
{
	enum wirerate_end why;

	switch (event) {
	case NETDEV_CHANGENAME:
		strscpy(port->name, port->dev->name, sizeof(port->name));
		break;
	case NETDEV_CHANGE:
	case NETDEV_CHANGEMTU:
	case NETDEV_FEAT_CHANGE:
		why = wr_port_fault(port);
		if (why)
			wr_port_fail(port, why);
		break;
	case NETDEV_GOING_DOWN:
		/* Count what the ring holds before the driver throws it out. */
		wr_port_fail(port, WIRERATE_END_LINK_DOWN);
		wr_run_quiesce(port->run);
		if (wr_port_rxq(port))
			wr_rxq_stop(wr_port_rxq(port));
		break;
	case NETDEV_UNREGISTER:
		/* The device was closed first; this is the reason behind it. */
		why = port->dev->reg_state == NETREG_REGISTERED ?
			      WIRERATE_END_DEVICE_MOVED :
			      WIRERATE_END_DEVICE_REMOVED;
		WRITE_ONCE(port->end, why);
		wr_port_fail(port, why);
		break;
	}
}

static int wr_netdev_event(struct notifier_block *nb, unsigned long event,
			   void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct wr_port *port;
	struct wr_run *run;

	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		bool used = false;

		list_for_each_entry(port, &run->ports, node) {
			if (port->dev == dev) {
				wr_port_event(port, event);
				used = true;
			}
		}
		if (used && event == NETDEV_UNREGISTER) {
			wr_run_halt(run);
			wr_run_settle(run);
		}
	}
	mutex_unlock(&wr_lock);
	wr_hwqs_event(dev, event);
	wr_sinks_event(dev, event);
	return NOTIFY_DONE;
}

static struct wr_run *wr_run_get_owned(const struct netlink_notify *owner)
{
	struct wr_run *run, *found = NULL;

	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (run->portid == owner->portid &&
		    net_eq(run->net, owner->net)) {
			kref_get(&run->ref);
			found = run;
			break;
		}
	}
	mutex_unlock(&wr_lock);
	return found;
}

static int wr_netlink_event(struct notifier_block *nb, unsigned long event,
			    void *info)
{
	const struct netlink_notify *closed = info;
	struct wr_run *run;

	if (event != NETLINK_URELEASE || closed->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;
	while ((run = wr_run_get_owned(closed))) {
		wr_run_delete(run);
		wr_run_put(run);
	}
	return NOTIFY_DONE;
}

/* The clock stops during a suspend, so no figure across one would be true. */
static int wr_power_event(struct notifier_block *nb, unsigned long event,
			  void *info)
{
	struct wr_run *run;

	if (event != PM_SUSPEND_PREPARE && event != PM_HIBERNATION_PREPARE)
		return NOTIFY_DONE;
	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (run->state == WIRERATE_STATE_ENDED)
			continue;
		run->closing = true;
		wr_run_end(run, WIRERATE_END_SUSPEND);
		wr_run_halt(run);
	}
	mutex_unlock(&wr_lock);
	/* Queues of our own are stopped while their adapters still answer. */
	wr_runs_settle_later();
	wr_runs_await_settling();
	return NOTIFY_DONE;
}

/* A bound thread that was left alone would be moved, and lose its binding. */
static int wr_cpu_offline(unsigned int cpu)
{
	struct wr_run *run;
	struct wr_rx *rx;

	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (wr_workers_use_cpu(run, cpu)) {
			wr_run_end(run, WIRERATE_END_CPU_OFFLINE);
			wr_run_halt(run);
		}
		list_for_each_entry(rx, &run->receivers, node) {
			if (!rx->queue || !rx->queue->thread ||
			    rx->queue->cpu != cpu)
				continue;
			wr_port_fail(&rx->port, WIRERATE_END_CPU_OFFLINE);
			wr_run_halt(run);
		}
	}
	mutex_unlock(&wr_lock);
	return 0;
}

static struct notifier_block wr_netdev_notifier = {
	.notifier_call = wr_netdev_event,
};

static struct notifier_block wr_netlink_notifier = {
	.notifier_call = wr_netlink_event,
};

static struct notifier_block wr_power_notifier = {
	.notifier_call = wr_power_event,
};

static int wr_cpuhp_state;

int wr_notifiers_init(void)
{
	int err;

	wr_cpuhp_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN,
						   "net/wirerate:online", NULL,
						   wr_cpu_offline);
	if (wr_cpuhp_state < 0)
		return wr_cpuhp_state;
	err = register_netdevice_notifier(&wr_netdev_notifier);
	if (err) {
		cpuhp_remove_state_nocalls(wr_cpuhp_state);
		return err;
	}
	/* These two fail only for a block that is already registered. */
	netlink_register_notifier(&wr_netlink_notifier);
	register_pm_notifier(&wr_power_notifier);
	return 0;
}

void wr_notifiers_uninit(void)
{
	unregister_pm_notifier(&wr_power_notifier);
	netlink_unregister_notifier(&wr_netlink_notifier);
	unregister_netdevice_notifier(&wr_netdev_notifier);
	cpuhp_remove_state_nocalls(wr_cpuhp_state);
}
