// SPDX-License-Identifier: GPL-2.0
#include "nl/qdisc.h"
#include "raw/watch.h"

static double port_interrupts(const struct port *port)
{
	struct load *load = must(malloc(sizeof(*load)));
	int irqs[IRQS_MAX];
	double count;

	load_read(load, irqs, port_irqs(port, irqs, IRQS_MAX));
	count = load->port_interrupts;
	free(load);
	return count;
}

void port_watch_begin(struct port_watch *w, const struct port *port)
{
	port_watch_free(w);
	w->queued = qdisc_frames(port->ifindex);
	w->interrupts = port_interrupts(port);
	w->counters = port_counters(port);
}

json_object *port_watch_report(const struct port_watch *w, struct port *port)
{
	json_object *nic = port_counters_since(port, w->counters);
	double queued = qdisc_frames(port->ifindex) - w->queued;

	res_set_num(nic, "host_frames", queued < 0 ? queued + 0x1p32 : queued);
	res_set_num(nic, "interrupts", port_interrupts(port) - w->interrupts);
	res_set_num(nic, "mtu", port_refresh(port) ? NAN : (double)port->mtu);
	res_set_num(nic, "ring", port->tx_ring ? (double)port->tx_ring : NAN);
	/* A device that is only software has no adapter to overrun. */
	if (!*port->bus_id && res_get(nic, "rx_dropped") &&
	    !res_get(nic, "rx_overruns"))
		res_set_u64(nic, "rx_overruns", 0);
	port_report_pause(port, nic);
	return nic;
}

void port_watch_free(struct port_watch *w)
{
	json_object_put(w->counters);
	w->counters = NULL;
}

void cpu_watch_begin(struct cpu_watch *w)
{
	load_read(&w->load, NULL, 0);
	w->since_ns = now_ns();
}

/* A core that only takes interrupts may see no tick to book them to. */
static double interrupt_percent(json_object *core)
{
	return fmax(res_num(core, "busy_percent") -
			    res_num(core, "user_percent") -
			    res_num(core, "system_percent") -
			    res_num(core, "steal_percent"),
		    0);
}

void cpu_watch_report(const struct cpu_watch *w, json_object *o)
{
	double seconds = (double)(now_ns() - w->since_ns) / NSEC_PER_SEC;
	json_object *report = res_new(), *each, *core;
	struct load *now = must(malloc(sizeof(*now)));

	load_read(now, NULL, 0);
	load_report(report, &w->load, now, seconds, true);
	res_set_num(o, "busiest_core_seconds",
		    seconds * res_num(report, "busiest.busy_percent") / 100);
	each = res_array(o, "interrupt_seconds");
	res_for_each(core, report, "cores") {
		while (res_len(each, "") < res_u64(core, "cpu"))
			res_set(each, NULL, NULL);
		res_set_num(each, NULL,
			    seconds * interrupt_percent(core) / 100);
	}
	json_object_put(report);
	free(now);
}
