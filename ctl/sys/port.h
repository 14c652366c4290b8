/* SPDX-License-Identifier: GPL-2.0 */
/* Network ports of this namespace, as the kernel describes them. */
#ifndef WR_PORT_H
#define WR_PORT_H

#include <sched.h>

#include "base/units.h"
#include "model/model.h"
#include "sys/route.h"

/* The most vectors that MSI-X has. */
#define IRQS_MAX 2048

struct port {
	/* Here its counts of queues are those in use, and at least 1. */
	union {
		struct netdev;
		struct netdev link;
	};
	char driver[32]; /* empty when unknown */
	char bus_id[32]; /* such as 0000:01:00.0; empty when there is none */
	unsigned int tx_ring, rx_ring, ring_max; /* 0 when unknown */
	int numa_node; /* -1 when unknown */
	double link_bps; /* NAN when unknown */
	struct maybe half_duplex;
};

/* Takes any of its names. Refuses an unknown one, listing the ports that exist. */
int port_find(const char *name, struct port *port);
/* Reads @port again by its index, so it follows a rename. */
int port_refresh(struct port *port);
/*
 * Refuses a port that is not Ethernet or is down, each with what to do about it.
 * A port that is up gets @wait_ns to find its carrier.
 */
int port_ready(struct port *port, u64 wait_ns);
struct link_modes port_modes(const struct port *port);
/* Says so, and returns -ENOLINK. That is a failed test, and no refusal. */
int no_carrier(const char *dev);

/* It has no adapter, and no link under it. */
static inline bool port_is_software(const struct port *port)
{
	return !*port->bus_id && !port->stacked;
}

/* queues.c. The ixgbe driver's first chip, on which XDP needs care. */
bool port_is_82598(const struct port *port);
/* The transmit queues of a chip that the direct engine knows; 0 for any other. */
unsigned int port_hardware_queues(const struct port *port);
/* The receive queues that its indirection table names; with no table, all. */
void port_rss_queues(const struct port *port, cpu_set_t *queues);
void port_describe_queues(const struct port *port, struct port_info *info);

/*
 * Refuses a port that anything depends on, and says what: routes that amount to
 * a default, another program's connection, a device or container in another
 * namespace, or a virtual function. Links under or over the port count as the
 * port does: bond and bridge members, VLANs, tunnels and their underlay.
 */
int port_guard(const struct port *port);

/*
 * Finds the MAC address of the next hop from @port to @ip, of @len 4 or 16,
 * asking the network if need be. Refuses when nobody answers.
 */
int port_next_hop(const struct port *port, const u8 *ip, unsigned int len,
		  u8 mac[6]);
/* The address of @port from which the host would reach @ip; false if none. */
bool port_source(const struct port *port, const u8 *ip, unsigned int len,
		 u8 *source);

/*
 * The port's running totals, fresh from the adapter where the driver offers
 * them. Every one is unknown once the port has gone. A stacked port has the
 * drops, errors and pause frames of the adapters under it.
 */
struct counters port_counters(const struct port *port);
/* What each counter gained; unknown also where it went backwards. */
struct counters port_counters_since(const struct port *port,
				    const struct counters *before);
/*
 * qdisc.c: sets @gains to what the qdiscs of the port, and of the links under it,
 * have counted since @before, which may be @gains itself, or with NULL ever. Most
 * of the module's engines go around the port's own.
 */
void port_qdiscs_since(const struct port *port, const struct qdiscs *before,
		       struct qdiscs *gains);
/* Such a port may count pause frames all the same. */
struct maybe port_ignores_pause(const struct port *port);

/* The CPUs that this process may use, after widening its own affinity. */
void cpus_allowed(cpu_set_t *cpus);
/* Its affinity before that: where to put workers unless told otherwise. */
void cpus_given(cpu_set_t *cpus);
/* The NUMA node of @cpu, or -1. */
int cpu_node(int cpu);
/* The first CPU of the core that @cpu is a thread of. */
int cpu_core(int cpu);
/* The port's interrupts; returns how many were stored. */
unsigned int port_irqs(const struct port *port, int *irqs, unsigned int max);
/* The one CPU on which an interrupt fires, or -1. */
int irq_cpu(int irq);
/* That CPU, or -1, for each of its first LIST_MAX transmit or receive queues. */
void port_queue_cpus(const struct port *port, bool rx, int *cpus);

#endif
