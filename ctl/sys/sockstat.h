/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's statistics of a TCP socket. Frequent samples are added into a
 * set of totals, which describes a span of time for one socket or, merged, for many.
 */
#ifndef WR_SOCKSTAT_H
#define WR_SOCKSTAT_H

#include "model/model.h"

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

#endif
