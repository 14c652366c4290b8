// SPDX-License-Identifier: GPL-2.0
#include "raw/agent/agent.h"

static double port_interrupts(const struct port *port)
{
	static struct load_reading load;
	int irqs[IRQS_MAX];

	load_read(&load, irqs, port_irqs(port, irqs, IRQS_MAX));
	return load.port_interrupts;
}

void watch_begin(struct watch *w)
{
	for (unsigned int i = 0; i < agent_ports.n; i++) {
		const struct port *port = &agent_ports.port[i];

		port_qdiscs_since(port, NULL, &w->port[i].qdiscs);
		set_text(&w->port[i].qdiscs.shaper, NULL);
		w->port[i].sending = UNKNOWN(counters);
		w->port[i].interrupts = port_interrupts(port);
		w->port[i].counters = port_counters(port);
	}
	load_read(&w->load, NULL, 0);
	w->since_ns = now_ns();
	w->sent_ns = 0;
}

void watch_sending_ended(struct watch *w)
{
	if (!w->since_ns || w->sent_ns)
		return;
	for (unsigned int i = 0; i < agent_ports.n; i++)
		w->port[i].sending = port_counters_since(&agent_ports.port[i],
							 &w->port[i].counters);
	w->sent_ns = now_ns();
}

void watch_receivers(const struct watch *w, struct poll_reply *reply)
{
	for (unsigned int i = 0; w->since_ns && i < agent_ports.n; i++) {
		struct nic *nic = array_add(&reply->nics);

		if (agent_ports.receives[i])
			nic->gains = port_counters_since(&agent_ports.port[i],
							 &w->port[i].counters);
	}
}

static void report_port(struct nic *nic, const struct port_watch *w,
			struct port *port)
{
	DEFINE_LOCAL(qdiscs, qdiscs);

	nic->gains = port_counters_since(port, &w->counters);
	nic->sending_frames = w->sending.tx_frames;
	nic->sending_bytes = w->sending.tx_bytes;
	port_qdiscs_since(port, &w->qdiscs, &qdiscs);
	nic->host_frames = qdiscs.frames;
	nic->filtered = qdiscs.filtered;
	nic->stacked = port->stacked;
	nic->qdisc_drops = qdiscs.drops;
	nic->passed_frames = qdiscs.passed;
	nic->interrupts = port_interrupts(port) - w->interrupts;
	if (!port_refresh(port)) {
		nic->mtu = port->mtu;
		nic->link_bps = port->link_bps;
		nic->max_mtu = port->max_mtu ?: NAN;
	}
	nic->ring = port->tx_ring ?: NAN;
	nic->rx_ring = port->rx_ring ?: NAN;
	nic->ring_max = port->ring_max ?: NAN;
	if (isnan(nic->tx_pause) && ethtool_pause(port->name).tx.no)
		nic->tx_pause = 0;
	nic->ignores_pause = port_ignores_pause(port);
	nic->half_duplex = port->half_duplex;
}

/* A CPU's share of time in interrupts. With no timer tick, the kernel may miss some. */
static double interrupt_percent(const struct core_load *core)
{
	return fmax(core->busy_percent - core->user_percent -
			    core->system_percent - core->steal_percent,
		    0);
}

/* Timer ticks that fall in step with the interrupts show far too many. A worker knows better. */
static double unspun_seconds(const struct poll_reply *reply, double cpu,
			     double seconds)
{
	for_each(sender, reply->senders)
		for_each(w, sender->workers)
			if (w->cpu == cpu)
				return seconds - w->spun_ns / NSEC_PER_SEC;
	return seconds;
}

void watch_report(const struct watch *w, struct poll_reply *reply)
{
	double seconds = to_seconds(now_ns() - w->since_ns);
	static struct load_reading now;
	DEFINE_LOCAL(load, load);

	if (!w->since_ns)
		return;
	load_read(&now, NULL, 0);
	load_report(&load, &w->load, &now, seconds, true);
	reply->busiest_core_seconds = seconds * load.busiest.busy_percent / 100;
	for_each(core, load.cores) {
		while ((double)reply->interrupt_seconds.n < core->cpu)
			array_add(&reply->interrupt_seconds);
		array_add(&reply->interrupt_seconds)->value =
			lower(seconds * interrupt_percent(core) / 100,
			      unspun_seconds(reply, core->cpu, seconds));
	}
	for (unsigned int i = 0; i < agent_ports.n; i++) {
		struct nic *nic = array_add(&reply->nics);

		report_port(nic, &w->port[i], &agent_ports.port[i]);
		nic->seconds = seconds;
		nic->host_cpus = (double)load.cores.n;
		if (w->sent_ns)
			nic->sending_seconds =
				to_seconds(w->sent_ns - w->since_ns);
	}
}
