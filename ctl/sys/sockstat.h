/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's statistics of a TCP socket. Frequent samples are added into a
 * set of totals, which describes a span of time for one socket or, merged, for many.
 */
#ifndef WR_SOCKSTAT_H
#define WR_SOCKSTAT_H

#include "model/model.h"

#define SOCK_FIGURES 47

/* As the kernel gave them; an older one gives less, a newer one more. */
struct sock_raw {
	const void *info, *meminfo;
	size_t info_len, meminfo_len;
	double unread_bytes;
	u64 at_ns;
};

/*
 * The kernel's byte counts pass over data beyond a lost segment until the hole
 * is filled, and then leap. A span that began in between would be credited
 * with bytes that crossed before it, and could beat the link.
 */
struct sock_sample {
	double value[SOCK_FIGURES]; /* NAN for what this kernel lacks */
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
/* Over several sockets, counters add up and the rest are averaged. */
void totals_merge(struct sock_totals *to, const struct sock_totals *from);
void totals_report(struct socket_stats *stats,
		   const struct sock_totals *totals);

/* How often to sample so many sockets without disturbing them. */
u64 sock_period_ns(size_t sockets);

#endif
