/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The structs that one stage passes to the next. Each list in records/ is read
 * twice: here to declare the structs, and in tables.c to make their tables.
 * A member's name is its JSON key. docs/architecture.md has the rules.
 */
#ifndef WR_MODEL_MODEL_H
#define WR_MODEL_MODEL_H

#include <linux/wirerate.h>

#include "base/record.h"
#include "base/units.h"

#define RESULT_SCHEMA 1

/* What inspect reads, and its advice writes. */
#define GOVERNOR_FILES "/sys/devices/system/cpu/cpufreq/*/scaling_governor"

#define TCP_FLOWS_MAX 4096
#define TCP_SIZE_MAX (16 << 20)
#define TCP_BURST_MAX 1024
#define TCP_BUFFER_MAX (1 << 29)
#define TCP_MSS_LEAST 88
#define TCP_MSS_MOST 32767
#define TCP_NAME_SIZE 16

/* The near end runs the command. */
enum side {
	NEAR,
	FAR
};

/* From the near port to the far one, the way back, and both at once. */
enum way {
	WAY_FORWARD,
	WAY_REVERSE,
	WAY_BOTH,
	WAYS
};

enum limit {
#define LIMIT(id, ...) LIMIT_##id,
#include "model/limits.h"
#undef LIMIT
	LIMIT_NONE /* not judged */
};

/* What a study can vary to tell causes apart, as a set. */
enum experiment {
	TRY_NOTHING,
	TRY_SIZE = 1, /* and the direction */
	TRY_RATE = 2,
	TRY_LONGEST = 4, /* of the frames that arrive */
};

/* The commands that give verdicts, as a set: those that can follow some advice. */
enum asker {
	FOR_SEND = 1,
	FOR_TCP = 2,
	FOR_SOCKETS = 4,
	FOR_COMPARE = 8,
	FOR_VALIDATE = 16,
	FOR_STUDY = FOR_COMPARE | FOR_VALIDATE,
	FOR_ANY = 31
};

/* In rising order of weight: one sure failure outweighs any doubt. */
enum outcome {
	OUTCOME_PASS,
	OUTCOME_INCONCLUSIVE,
	OUTCOME_FAIL,
	OUTCOME_NONE
};

/* Why a run ended: an enum wirerate_end, or one of these. */
enum {
	END_INTERRUPTED = 32,
	END_PEER_LOST,
	END_KINDS
};

/* An enum wirerate_timing, or this. */
#define TIMING_RAMP (WIRERATE_TIMING_RECORDED + 1)

enum hook {
	HOOK_HANDLER,
	HOOK_PACKET,
	HOOK_XDP,
	HOOK_DIRECT,
	HOOK_UNKNOWN
};

enum xdp_recv {
	XDP_RECV_OFF,
	XDP_RECV_TRY,
	XDP_RECV_ON
};

enum bus_kind {
	BUS_PCI,
	BUS_PCIE,
	BUS_UNKNOWN
};

enum bus_flow {
	BUS_SEND,
	BUS_RECEIVE,
	BUS_BOTH,
	BUS_FLOWS
};

enum tcp_pattern {
	PATTERN_STREAM,
	PATTERN_REVERSE,
	PATTERN_DUPLEX,
	PATTERN_RR,
	PATTERN_CRR,
	PATTERN_UNKNOWN
};

/* Where a probe waited. */
enum queue_place {
	QUEUE_NEAR = NEAR,
	QUEUE_FAR = FAR,
	QUEUE_ELSEWHERE,
	QUEUE_NONE,
	QUEUE_UNKNOWN
};

/* Each has a NULL, which is the unknown choice. */
extern const char *const way_names[], *const limit_names[];
extern const char *const outcome_names[], *const end_names[];
extern const char *const engine_names[], *const state_names[];
extern const char *const pattern_names[];
/* The first BUS_FINDINGS of them are known only of an adapter whose bus can be read. */
extern const char *const finding_ids[];
#define BUS_FINDINGS 8

struct json_object;
struct result;
struct traffic;
record_type result_type;

#define RECORD(tag)                        \
	record_type tag##_type;            \
	ARRAY_OF(tag##_array, struct tag); \
	struct tag {                       \
		record_type *tag##_table;
#define END_RECORD \
	}          \
	;
#define FIELD(declaration, ...) declaration;
/* A member that is not in the table, and a row for a part of such a member. */
#define MEMBER(declaration) declaration;
#define ROW(...)

#include "model/records.h"

#undef RECORD
#undef END_RECORD
#undef FIELD
#undef MEMBER
#undef ROW

/* These are NULL for a key that is not there. */
struct pair *pair_find(const struct pair_array *pairs, const char *key);
const char *pair_text(const struct pair_array *pairs, const char *key);
__printf(3, 4) struct pair *pair_set(struct pair_array *pairs, const char *key,
				     const char *fmt, ...);

void pair_delete(struct pair_array *pairs, const char *key);

__printf(2, 3) void line_add(struct line_array *lines, const char *fmt, ...);
bool lines_have(const struct line_array *lines, const char *text);
/* These add only what @lines does not have yet. */
__printf(2, 3) void line_merge(struct line_array *lines, const char *fmt, ...);
void lines_merge(struct line_array *lines, const struct line_array *from);

struct wr_hist;
/* An empty histogram leaves it unknown. */
void latency_set(struct latency *latency, const struct wr_hist *hist);

/* Extends @to by the interval that follows it. */
void interval_merge(struct interval *to, const struct interval *next);

/* secrets.c: keeps only the programs of options that are commands. True if it has any. */
bool result_hide_secrets(struct result *result);
const struct line_array *result_warnings(const struct result *result);
/* It is unknown unless the result is of a study. */
const struct study_log *result_log(const struct result *result);
/* The ports that it inspected, if any. */
const struct inspection *result_equipment(const struct result *result);
/* The searches in one direction, or with WAY_BOTH in both; NULL past the last. */
struct search_row *search_row(const struct validation *v, enum way way,
			      size_t i);
/* The @nth search of @way, or past the last the first of a later way, to which both move. */
struct search_row *next_search_row(const struct validation *v,
				   unsigned int *way, unsigned int *nth);

#define for_each_search_row(row, v)         \
	for (unsigned int way = 0, nth = 0; \
	     ((row) = next_search_row(v, &way, &nth)); nth++)

#define array_last(a) array_at(a, (a).n - 1)

/* The port that sends in this direction, or a blank. */
const struct raw_port *run_port(const struct run *run, enum way way);

/* The sum stays unknown until one of its terms is known. */
static inline void add_known(double *sum, double term)
{
	if (known(term))
		*sum = or_zero(*sum) + term;
}

static inline bool lost_carrier(const struct raw_port *port)
{
	return port->end == WIRERATE_END_CARRIER_LOST ||
	       port->rx.end == WIRERATE_END_CARRIER_LOST;
}

static inline bool has_tx(const struct raw_port *port)
{
	return known(port->tx.frames);
}

/* A study has one mix, whose mean depends a little on where a trial ended. */
static inline bool same_sizes(const struct raw_port *a,
			      const struct raw_port *b)
{
	return a->tx.size_bytes == b->tx.size_bytes ||
	       (a->tx.mixed && b->tx.mixed);
}

static inline double frames_due(const struct tx *tx)
{
	return tx->frames + or_zero(tx->unsent);
}

/* The run's frames that the port's counters have: this direction's, and any others'. */
static inline double port_sent(const struct tx *tx)
{
	return tx->frames + or_zero(tx->beside.frames);
}

static inline double port_received(const struct rx *rx)
{
	return rx->frames + or_zero(rx->beside.frames);
}

static inline bool has_rx(const struct raw_port *port)
{
	return record_known(&port->rx);
}

/* These fail a run, however few they are. */
static inline bool rx_has_faults(const struct rx *rx)
{
	return rx->corrupt > 0 || rx->duplicates > 0;
}

static inline bool interval_is_bad(const struct interval *i)
{
	return i->lost > 0 || i->unsent > 0 || i->corrupt > 0 ||
	       i->crc_errors > 0;
}

static inline double row_pps(const struct search_row *row)
{
	return row->frame_bps / 8 / row->size;
}

/* The direction whose figures an error test gives as its own. */
static inline enum way worse_way(const struct error_test *test)
{
	return test->way[WAY_FORWARD].bits == test->bits &&
			       test->way[WAY_FORWARD].errors == test->errors ?
		       WAY_FORWARD :
		       WAY_REVERSE;
}

static inline bool link_is_slow(const struct link_speed *link)
{
	return link->bps < link->best_bps;
}

/* Whether it came to the end that was planned. */
static inline bool ran_its_course(int end)
{
	return end == WIRERATE_END_COUNT || end == WIRERATE_END_TIME;
}

static inline bool has_transactions(enum tcp_pattern pattern)
{
	return pattern == PATTERN_RR || pattern == PATTERN_CRR;
}

static inline bool is_half_duplex(const struct tcp_result *tcp)
{
	return tcp->side[NEAR].port.half_duplex.yes ||
	       tcp->side[FAR].port.half_duplex.yes;
}

static inline enum way way_from(enum side sender)
{
	return sender == NEAR ? WAY_FORWARD : WAY_REVERSE;
}

static inline enum way pattern_way(enum tcp_pattern pattern)
{
	if (pattern == PATTERN_DUPLEX)
		return WAY_BOTH;
	return pattern == PATTERN_REVERSE ? WAY_REVERSE : WAY_FORWARD;
}

#endif
