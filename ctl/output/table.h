/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of figures: the text of their cells, for either back end to lay out. */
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
	AS_POWER, /* of ten */
	AS_PPS_RANGE, /* a struct estimate */
	AS_FIGURE, /* a figure that is already formatted */
	/* The rest are words, and are aligned left. */
	AS_TEXT,
	AS_PROSE, /* text that a page may wrap */
	AS_LIMIT,
	AS_OUTCOME
};

struct column {
	const char *title; /* NULL ends a list */
	size_t offset; /* in a row's record */
	enum cell_kind kind;
};

struct table {
	const char *title; /* optional */
	const struct column *columns;
	const char *(*remark)(const void *record); /* optional */
	bool narrow; /* one space between columns of text, to fit a terminal */

	int widths[COLUMNS_MAX];
	bool filled[COLUMNS_MAX];
	size_t n;
	struct table_row {
		char *heading; /* of it and the rows after it, or NULL */
		char *cell[COLUMNS_MAX]; /* NULL if unknown */
		const char *remark;
	} *row;
};

/* Adds a row of formatted cells, one for each column. */
#define table_add_cells(table, ...) \
	table_add_texts(table, (const char *[COLUMNS_MAX]){ __VA_ARGS__ })
struct table_row *table_add_texts(struct table *table, const char **cells);
void table_add_row(struct table *table, const char *heading,
		   const void *record);
/* Adds a row for each of the array @records, under any @heading. */
void table_add(struct table *table, const char *heading, const void *records);
void table_clear(struct table *table);

/* With no @row, the column's title. */
const char *table_cell(const struct table *table, const struct table_row *row,
		       const struct column *c);
int table_width(const struct table *table, const struct column *c);
/* The first column from @c on that some row has a value for, or the list's end. */
const struct column *table_shown(const struct table *table,
				 const struct column *c);

#define for_each_column(c, t)                                                 \
	for (const struct column *c = table_shown(t, (t)->columns); c->title; \
	     c = table_shown(t, c + 1))
#define column_is_words(c) ((c)->kind >= AS_TEXT)

#endif
