/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kinds of field, and every list of records. It has no guard, since
 * model.h and tables.c each read it with their own RECORD, FIELD and ROW.
 */
#define NUMBER(m, ...) FIELD(double m, NUMBER, m, __VA_ARGS__)
#define WHOLE(m, ...) FIELD(double m, WHOLE, m, __VA_ARGS__)
#define EXACT(m, ...) FIELD(u64 m, EXACT, m, __VA_ARGS__)
#define FLAG(m, ...) FIELD(bool m, FLAG, m, __VA_ARGS__)
#define MAYBE(m, ...) FIELD(struct maybe m, MAYBE, m, __VA_ARGS__)
#define TEXT(m, ...) FIELD(char *m, TEXT, m, __VA_ARGS__)
#define CPUS(m, ...) FIELD(struct list m, CPUS, m, __VA_ARGS__)
#define CHOICE(m, c_type, list, ...)                           \
	FIELD(c_type m, CHOICE, m, __VA_ARGS__, .names = list, \
	      .nr_names = ARRAY_SIZE(list))
#define PART(m, tag, ...) FIELD(struct tag m, PART, m, __VA_ARGS__, OF(tag))
#define ARRAY(m, tag, ...) \
	FIELD(struct tag##_array m, ARRAY, m, __VA_ARGS__, OF(tag))
#define MAP(m, ...) FIELD(struct pair_array m, MAP, m, __VA_ARGS__, OF(pair))
/* Its members are also its parent's. */
#define INLINE(m, tag)                \
	FIELD(                        \
		union {               \
			struct tag;   \
			struct tag m; \
		},                    \
		INLINE, m, "", OF(tag))
/* Inline in the results of these commands only. */
#define VARIANT(m, tag, list)                                      \
	FIELD(struct tag m, INLINE, m, "", OF(tag), WITH(command), \
	      .commands = " " list " ")

#include "model/records/signs.h"
#include "model/records/common.h"
#include "model/records/host.h"
#include "model/records/time.h"
#include "model/records/raw.h"
#include "model/records/tcp.h"
#include "model/records/study.h"
#include "model/records/result.h"
#include "model/records/protocol.h"
