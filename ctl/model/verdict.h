/* SPDX-License-Identifier: GPL-2.0 */
/* Making verdicts, and the words for their parts. */
#ifndef WR_MODEL_VERDICT_H
#define WR_MODEL_VERDICT_H

#include "base/format.h"
#include "model/model.h"

/* While they negotiate pausing, Intel's drivers disregard "rx off". */
#define PAUSE_OFF "ethtool -A %s autoneg off rx off tx off"

/* Advice about a far port must say where to follow it. */
#define ON(host) on_host(host).s

/* Addresses that spread frames over a receiver's queues. */
#define SPREAD_SOURCES "198.18.16.0-198.18.23.223"

extern const char *const limit_sentences[];

static inline const char *limit_name(enum limit limit)
{
	return text_of(limit_names[limit]);
}

static inline bool limit_is_cpu(enum limit limit)
{
	return limit == LIMIT_SENDER_CPU || limit == LIMIT_RECEIVER_CPU;
}

/* The more a limit weighs, the more important it is to report. */
enum limit_kind {
	NO_LIMIT,
	IN_DOUBT,
	OF_HOST,
	OF_LINK,
	FAULT,
	DAMAGE
};

extern const enum limit_kind limit_kinds[];

static inline enum limit_kind limit_weight(enum limit limit)
{
	return limit_kinds[limit];
}

/* Whether it is a limit of the test host, which says nothing against the link. */
static inline bool limit_is_host(enum limit limit)
{
	return limit_weight(limit) == OF_HOST;
}

/* "eth1 to eth0". */
struct way_text {
	char s[320];
} way_text(const struct study_log *log, enum way way);
/* " on HOST", or nothing for NULL. */
struct way_text on_host(const char *host);

/* Begins @v afresh, and returns it. */
struct verdict *verdict_set(struct verdict *v, enum limit limit);
/* What was never judged is undetermined. */
void verdict_copy(struct verdict *v, const struct verdict *from);
#define verdict_evidence(v, ...) line_add(&(v)->evidence, __VA_ARGS__)
/* @askers are the commands whose users can follow it. */
__printf(3, 4) void verdict_advice(struct verdict *v, unsigned int askers,
				   const char *fmt, ...);
bool verdict_suspects(const struct verdict *v, enum limit limit);
/* What @limit costs in its account; zero if it is not there. */
double verdict_share(const struct verdict *v, enum limit limit);
/* Less was delivered; or about as much, and its limit weighs more. */
bool verdict_is_worse(const struct verdict *v, const struct verdict *than);
/*
 * The same among the directions of a study. Both ways at once counts only if it
 * is clearly worse, and for another reason than that a CPU has twice the work.
 */
bool way_is_worse(const struct verdict *v, const struct verdict *than);

#endif
