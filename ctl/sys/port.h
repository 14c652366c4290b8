/* SPDX-License-Identifier: GPL-2.0 */
/* Network ports of this namespace, as the kernel describes them. */
#ifndef WR_PORT_H
#define WR_PORT_H

#include <linux/ethtool.h>

#include "model/model.h"
#include "sys/address.h"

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
 * Finds the MAC address of the next hop from @port to @ip, asking the network
 * if need be. Refuses when nobody answers.
 */
int port_next_hop(const struct port *port, struct ip ip, u64 *mac);
/* The address of @port from which the host would reach @ip; or none. */
struct ip port_source(const struct port *port, struct ip ip);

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

/*
 * ethtool.c: questions to a port's driver. Most use the ioctl, because the driver's name
 * and its own counters have no netlink form. The standard counters have no other.
 */

/* @request starts with its ETHTOOL_ command. Returns 0 or a negated errno. */
int ethtool_call(const char *dev, void *request);
/* Unknown if the driver does not tell. */
struct pause ethtool_pause(const char *dev);
/* NAN when unknown. Sets @half_duplex if the driver tells. */
double ethtool_link_bps(const char *dev, struct maybe *half_duplex);

/* The highest speed that it advertises, and any link partner that it tells of; or NAN. */
double ethtool_best_bps(int ifindex);

struct ethtool_counters {
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
	unsigned int n;
};

/* What ethtool -S shows; none when the driver has none to give. */
void ethtool_counters_read(const char *dev, struct ethtool_counters *c);
bool ethtool_counter(const struct ethtool_counters *c, const char *name,
		     u64 *value);
void ethtool_counters_free(struct ethtool_counters *c);

/* IEEE 802.3's counters, which mean the same in every driver that has them. */
enum ethtool_standard {
	STANDARD_NONE,
	STANDARD_RX_PAUSE,
	STANDARD_TX_PAUSE,
	STANDARD_RX_FRAMES,
	STANDARD_RX_BYTES,
	STANDARD_FCS_ERRORS,
	STANDARD_COUNTERS
};

struct ethtool_standards {
	bool kept[STANDARD_COUNTERS];
	u64 value[STANDARD_COUNTERS];
};

/* What ethtool -I -a and ethtool -S --groups eth-mac show. */
void ethtool_standards_read(int ifindex, struct ethtool_standards *s);

/* inspect.c: everything about a port that bears on its speed. It changes nothing. */
void inspect_host(struct host_info *host);
/* What needs root is unknown without it, and is listed in @unread. */
void inspect_port(const struct port *port, struct inspected_port *o);
/* pci.c: the adapter, the bus and the IOMMU, which are unknown off the PCI bus. */
void inspect_pci(const struct port *port, struct inspected_port *o);

/* place.c: chooses CPUs, for the module's workers and for TCP's threads alike. */

/* What a run has given each CPU to do so far. */
struct cpu_use {
	double share[CPU_SETSIZE]; /* that its workers have taken */
	cpu_set_t interrupted; /* by a port that receives */
};

/* A CPU, as a place for one more worker. */
struct cpu_offer {
	double taken;
	double sibling_taken; /* on the core's other threads */
	bool receiving, far_node;
	bool completes; /* it takes the interrupt of the worker's queue */
};

struct cpu_demand {
	const cpu_set_t *allowed;
	double share; /* of a CPU, that the worker will take */
	int node, completing_cpu; /* -1 for none */
	/* Of equal CPUs it gets the first, counting from @skip, or the last. */
	unsigned int skip;
	bool downward;
};

/* Notes the CPUs that @port interrupts when it receives. */
void place_interrupts(const struct port *port, struct cpu_use *cpu_use);
/* Lower is better, for a worker that will take @share of the CPU. */
double place_rank(const struct cpu_offer *cpu, double share);
int place_pick(const struct cpu_demand *demand, const struct cpu_use *cpu_use);
/* Refuses a CPU of @option that is not @allowed. */
int place_check(const char *option, const struct list *cpus,
		const cpu_set_t *allowed);

/*
 * lock.c: keeps wirerate's commands from spoiling each other. Any number may share a
 * port, but one that resets it, or runs many trials on it, needs it alone.
 * They are byte locks on one file, so they end with the process.
 */
enum lock_mode {
	LOCK_SHARED,
	LOCK_RESET, /* alone, until locks_relax() */
	LOCK_STUDY, /* alone */
};

/* Never weakens a lock that this process has. */
int lock_port(const struct port *port, enum lock_mode mode);
/* The error for a port that another command has. */
int lock_refusal(const struct port *port);
void locks_relax(void);
/* Whether a test address is ours from now on, and not another command's. */
bool lock_address(const struct ip *ip);

/*
 * undo.c: changes that would outlive the process. Each old value is first written to a
 * file under /run/wirerate, which its owner keeps locked. A file that nobody
 * has locked was left by a process that was killed.
 */

/* Deals the port's interrupts out to @cpus, in order, until undo_own(). */
int undo_steer_irqs(const struct port *port, const struct list *cpus);
/*
 * Notes the port's flow control, until undo_own(). Meanwhile undo_pause() puts
 * it back, as often as a reset loses it.
 */
int undo_keep_pause(const struct port *port);
void undo_pause(const struct port *port);
/* Puts back all that this process changed. */
void undo_own(void);
/* Puts back what killed processes left, if we have the right to. */
void undo_abandoned(void);

/*
 * netns.c: a network stack of our own on a port: an unnamed namespace that holds a
 * macvlan. Its frames pass through the port's qdisc, queues and offloads, the
 * host's addresses and routes never see it, and it dies with the process.
 */
struct stack_address {
	u64 mac;
	struct ip ip;
	struct tags tags;
	struct subnet
		subnet; /* with no gateway if the other end is a neighbour */
};

struct netns {
	int fd, home;
	int ifindex; /* of the macvlan, inside */
};

/* The stack is @self. It reaches @other through its gateway, or else knows its MAC. */
int netns_create(const struct port *port, const struct stack_address *self,
		 const struct stack_address *other, struct netns **netns);
/* These accept NULL. Entering and leaving move only the calling thread. */
void netns_destroy(struct netns *netns);
void netns_enter(const struct netns *netns);
void netns_leave(const struct netns *netns);
/* Exits on failure: going on would send or change things in the wrong namespace. */
void netns_move(int fd);

/* sysfs.c: small files and folders of /sys and /proc, named by a format. */
#define SYSFS_PCI "/sys/bus/pci/devices"

/* The first line, without its newline. False if it is absent or too long. */
__printf(3, 4) bool sysfs_line(char *line, size_t size, const char *fmt, ...);
/* -1 unless the file holds one number that is not negative. */
__printf(1, 2) int sysfs_number(const char *fmt, ...);
/* The number on the line that starts with @name and a space, or NAN. */
__printf(2, 3) double sysfs_field(const char *name, const char *fmt, ...);
/* Returns 0 or a negated errno. */
__printf(2, 3) int sysfs_write(const char *text, const char *fmt, ...);
/*
 * Counts a folder's entries named @prefix and a number, and stores the lowest
 * @max of those numbers in order.
 */
__printf(4, 5) unsigned int sysfs_numbered(const char *prefix, int *numbers,
					   unsigned int max, const char *fmt,
					   ...);

#endif
