/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of figures, whose rows are records. A terminal and a page get the same ones. */
#ifndef WR_OUTPUT_TABLE_H
#define WR_OUTPUT_TABLE_H

#include "model/model.h"

#define COLUMNS_MAX 12

enum cell_kind {
	AS_COUNT,
	AS_PPS,
	AS_BPS,
	AS_PERCENT,
	AS_TIME,
	AS_SECONDS,
	AS_PPS_RANGE, /* a struct estimate */
	AS_FIGURE, /* one that is text already */
	/* The rest are words, and stand to the left. */
	AS_TEXT,
	AS_PROSE, /* text that a page may wrap */
	AS_DATE, /* u64 ns since 1970 */
	AS_LIMIT,
	AS_OUTCOME
};

struct column {
	const char *title; /* NULL ends a list */
	size_t offset;
	enum cell_kind kind;
};

struct table {
	const char *title;
	/* One of which no row knows anything is left out. */
	const struct column *columns;
	const char *(*remark)(const void *record); /* optional */

	size_t n;
	struct table_row {
		char *heading; /* of it and the rows after it, or NULL */
		const void *record;
	} *row;
};

typedef void table_fn(FILE *out, const struct table *table);

table_fn table_text, table_html;

void table_add_row(struct table *table, const char *heading,
		   const void *record);
/* Adds each of @records. Those that are added together share the @heading, if any. */
void table_add(struct table *table, const char *heading, const void *records);
/* Writes the table if it has rows, and frees those. */
void table_put(FILE *out, struct table *table, table_fn *put);

#endif
