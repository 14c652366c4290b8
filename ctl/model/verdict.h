/* SPDX-License-Identifier: GPL-2.0 */
/* Making verdicts, and the words for their parts. */
#ifndef WR_MODEL_VERDICT_H
#define WR_MODEL_VERDICT_H

#include "base/format.h"
#include "model/model.h"

/* While they negotiate pausing, Intel's drivers disregard "rx off". */
#define PAUSE_OFF "ethtool -A %s autoneg off rx off tx off"
#define PAUSE_ADVICE \
	"the switch or the receiver is asking it to wait; to see loss instead: " PAUSE_OFF

/* Addresses that spread frames over a receiver's queues. */
#define SPREAD_SOURCES "198.18.16.0/20"

static inline const char *limit_name(enum limit limit)
{
	return text_of(limit_names[limit]);
}

/* Whether it is a limit of the test host, which says nothing against the link. */
static inline bool limit_is_host(enum limit limit)
{
	return limit == LIMIT_SENDER_CPU || limit == LIMIT_RECEIVER_CPU;
}

/* Of two limits, the one that weighs more is the more important to report. */
int limit_weight(enum limit limit);

/* "eth1 to eth0". */
struct way_text {
	char s[320];
} way_text(const struct study_log *log, enum way way);

/* Begins @v afresh, and returns it. */
struct verdict *verdict_set(struct verdict *v, enum limit limit);
/* What was never judged is undetermined. */
void verdict_copy(struct verdict *v, const struct verdict *from);
#define verdict_evidence(v, ...) line_add(&(v)->evidence, __VA_ARGS__)
__printf(3, 4) void verdict_advice(struct verdict *v, enum advice_id id,
				   const char *fmt, ...);
void verdict_drop_advice(struct verdict *v, enum advice_id id);
void verdict_suspect(struct verdict *v, enum limit limit);
bool verdict_suspects(const struct verdict *v, enum limit limit);

#endif
