/* SPDX-License-Identifier: GPL-2.0 */
/* What the judges of TCP share. */
#ifndef WR_JUDGE_TRANSFER_H
#define WR_JUDGE_TRANSFER_H

#include "judge/account.h"
#include "judge/judge.h"

/* This counts as a full link, since congestion control's probing costs a little goodput. */
#define AT_CEILING_PERCENT 95
/* A limit is the bottleneck only if it explains this much of the shortfall. */
#define TIGHTEST_SHARE 0.85
/* More delay than this is a real queue: interrupt moderation adds up to 1 ms at each end. */
#define HOP_QUEUE_NS 2e6
#define MOSTLY_PERCENT 50
#define OFTEN_PERCENT 20

/* One direction of the data. Whatever was not observed is unknown. */
struct transfer {
	struct account account;
	const struct tcp_result *tcp; /* blank for another program's connection */
	const struct load *load; /* of this host, for such a connection */
	const struct tcp_side *sender, *receiver;
	const struct socket_stats *out, *in; /* their sockets */
	const struct flood *raw; /* the same direction, if compare tried it */
	double bps, ceiling_bps, percent, flows;
	const char *label;
	/*
	 * The shares of time in which the sender had no data, and no receive window, less what a
	 * cause already explains.
	 */
	double dry_percent, closed_percent;
};

static inline double delivered(const struct transfer *w)
{
	return w->account.verdict->delivered_percent;
}

/* The host to name in advice about @end, or NULL for this one. */
static inline const char *host_of(const struct transfer *w,
				  const struct tcp_side *end)
{
	return end == &w->tcp->side[FAR] && !w->tcp->same_host ?
		       "the far host" :
		       NULL;
}

/* For a command to paste. A public server does not name its port. */
static inline struct fmt dev_of(const struct tcp_side *end)
{
	return word_of(end->port.dev ?: "DEV");
}

static inline bool test_is_duplex(const struct tcp_result *tcp)
{
	return tcp->pattern == PATTERN_DUPLEX;
}

/* tcp.c: the command that tries raw frames between the same ports. */
struct way_text compare_command(const struct transfer *w);

/* hosts.c: the CPUs, the programs and their buffers. */
void claim_hosts(struct transfer *w);

/* queues.c: the ports, and the path between them. */
void claim_path(struct transfer *w);
bool queue_is_here(const struct transfer *w);

/* congestion.c */
void claim_resends(struct transfer *w);
void claim_latency(struct transfer *w);
double stretch(const struct transfer *w);
double stalled_percent(const struct transfer *w);
double lost_segments(const struct transfer *w);
bool is_congestion_limited(const struct transfer *w);
bool is_reordered(const struct transfer *w);
/*
 * Blames @limit for a window that the flows kept full, if they would go no faster on an idle path.
 * Otherwise @limit is only a suspect.
 */
struct verdict *claim_window(struct transfer *w, enum limit limit);

#endif
