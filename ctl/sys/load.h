/* SPDX-License-Identifier: GPL-2.0 */
/* How hard the host works: readings of running totals, and their differences. */
#ifndef WR_LOAD_H
#define WR_LOAD_H

#include "sys/port.h"

/* The columns of /proc/stat. */
enum {
	TICKS_USER,
	TICKS_NICE,
	TICKS_SYSTEM,
	TICKS_IDLE,
	TICKS_IOWAIT,
	TICKS_IRQ,
	TICKS_SOFTIRQ,
	TICKS_STEAL,
	TICKS_KINDS
};

struct load_reading {
	u64 ticks[CPU_SETSIZE][TICKS_KINDS]; /* all 0 for an absent CPU */
	double interrupts, port_interrupts; /* NAN when unknown */
	u64 process_ns;
};

/* @irqs, in rising order, are those that count as the port's. */
void load_read(struct load_reading *load, const int *irqs,
	       unsigned int nr_irqs);
void load_parse(struct load_reading *load, FILE *stat, const int *irqs,
		unsigned int nr_irqs);
/*
 * With @each, also lists the cores. @seconds is the wall time between the
 * readings. Under 50 ms, which is five of the kernel's units, the load of every
 * core is unknown.
 */
void load_report(struct load *load, const struct load_reading *from,
		 const struct load_reading *to, double seconds, bool each);

/* A thread's time on its CPU, and in the queue for it. NAN when unknown. */
struct thread_time {
	double running_ns, waiting_ns;
} thread_time(pid_t tid);

/* What this thread's TCP stack has counted since @before, or with NULL ever. */
struct stack_counters stack_counters_since(const struct stack_counters *before);

/* The time for which a CPU quota has stopped this process so far, or NAN. */
double cgroup_throttled_seconds(void);

/*
 * sockstat.c: the kernel's statistics of a TCP socket. Frequent samples are added into a
 * set of totals, which describes a span of time for one socket or, merged, for many.
 */
#define SOCK_FIGURES 47

/* Raw TCP_INFO and SO_MEMINFO data. Their lengths vary with the kernel's version. */
struct sock_raw {
	const void *info, *meminfo;
	size_t info_len, meminfo_len;
	double unread_bytes;
	u64 at_ns;
};

/*
 * One decoded sample. The kernel counts out-of-order bytes only once the gap is filled,
 * so we track them; otherwise a span could include earlier bytes and exceed the link's
 * rate.
 */
struct sock_sample {
	struct socket_stats
		stats; /* only those that are sampled, in the kernel's units */
	double sacked_bytes; /* of ours, beyond a hole at the other end */
	double held_bytes; /* at most this much lies beyond a hole here */
	double segment_bytes; /* the size of those that arrive */
};

/* All zeros is the totals of nothing. */
struct sock_totals {
	u64 samples;
	double sum[SOCK_FIGURES], count[SOCK_FIGURES];
	double sacked_gain, held_at_start, carried_bytes;
};

void sock_decode(const struct sock_raw *raw, struct sock_sample *sample);
void sock_read(int fd, struct sock_sample *sample);

/* A NULL @before stands for the socket's birth, at an unknown time. */
void totals_add(struct sock_totals *totals, const struct sock_sample *before,
		const struct sock_sample *now);
/*
 * Merges sockets: counters add up, the minimum RTT is the least, flags go by majority,
 * and the rest are averaged.
 */
void totals_merge(struct sock_totals *to, const struct sock_totals *from,
		  u64 times);
void totals_report(struct socket_stats *stats,
		   const struct sock_totals *totals);

/* How often to sample so many sockets without disturbing them. */
u64 sock_period_ns(size_t sockets);

/* diag.c: the connections of this network namespace, through sock_diag. */
struct diag_socket {
	u64 cookie; /* never reused */
	union address local, remote;
	u32 inode, uid, mark;
	int device; /* the link or VRF that it is tied to, or 0 */
	bool udp;
	char congestion[16];
	struct sock_raw raw; /* valid only during the call */
};

typedef void diag_fn(const struct diag_socket *socket, void *arg);

/* Calls @fn for each TCP one that can still move data. Needs no privilege. */
int diag_dump(diag_fn *fn, void *arg);
/* Also connected UDP, but no statistics. Returns a negated errno, with no message. */
int diag_connections(diag_fn *fn, void *arg);
/* Calls @fn for each socket of each process. Without root, only our own user's show theirs. */
void socket_holders(void (*fn)(u32 inode, int pid, void *arg), void *arg);

#endif
