// SPDX-License-Identifier: GPL-2.0
#include "base/format.h"
#include "model/verdict.h"
#include "output/table.h"

/* A longer cell shifts only its own row, instead of widening the column. */
#define TEXT_COLUMN_MAX 34

static const char *const units[] = {
	[AS_PPS] = "pps", [AS_BPS] = "b/s",   [AS_PERCENT] = "%",
	[AS_TIME] = "ns", [AS_SECONDS] = "s", [AS_POWER] = "ratio",
};

/* Shows two digits, since the bus model is no more exact than that. */
static const char *range_cell(const struct estimate *pps, struct fmt *room)
{
	double unit = pps->low >= 1e6 ? 1e6 : 1e3;
	int decimals = pps->low < 10 * unit;

	snprintf(room->s, sizeof(room->s), "%.*f-%.*f %cpps", decimals,
		 pps->low / unit, decimals, pps->high / unit,
		 unit == 1e6 ? 'M' : 'k');
	return known(pps->low + pps->high) ? room->s : NULL;
}

/* NULL if it is unknown. A figure is written into @room. */
static const char *cell(const struct column *c, const void *record,
			struct fmt *room)
{
	const void *at = (const char *)record + c->offset;

	if (c->kind == AS_FIGURE || c->kind == AS_TEXT || c->kind == AS_PROSE)
		return *(const char *const *)at;
	if (c->kind == AS_PPS_RANGE)
		return range_cell(at, room);
	if (c->kind == AS_LIMIT)
		return limit_names[*(const enum limit *)at];
	if (c->kind == AS_OUTCOME)
		return outcome_names[*(const enum outcome *)at];
	*room = fmt_figure(*(const double *)at, units[c->kind]);
	return known(*(const double *)at) ? room->s : NULL;
}

struct table_row *table_add_texts(struct table *t, const char **cells)
{
	struct table_row row = {};

	for (size_t i = 0; t->columns[i].title; i++) {
		set_text(&row.cell[i], cells[i]);
		t->filled[i] |= !!cells[i];
		t->widths[i] =
			MAX(t->widths[i],
			    (int)strlen(table_cell(t, &row, &t->columns[i])));
	}
	t->row = must(reallocarray(t->row, t->n + 1, sizeof(row)));
	t->row[t->n] = row;
	return &t->row[t->n++];
}

void table_add_row(struct table *t, const char *heading, const void *record)
{
	const char *cells[COLUMNS_MAX] = {};
	struct fmt room[COLUMNS_MAX];
	struct table_row *row;

	for (size_t i = 0; t->columns[i].title; i++)
		cells[i] = cell(&t->columns[i], record, &room[i]);
	row = table_add_texts(t, cells);
	set_text(&row->heading, heading);
	row->remark = t->remark ? t->remark(record) : NULL;
}

void table_add(struct table *t, const char *heading, const void *records)
{
	const struct array *array = records;

	for (size_t i = 0; i < array->n; i++)
		table_add_row(t, i ? NULL : heading, array->item[i]);
}

void table_clear(struct table *t)
{
	for (size_t i = 0; i < t->n; i++) {
		free(t->row[i].heading);
		for (size_t c = 0; c < COLUMNS_MAX; c++)
			free(t->row[i].cell[c]);
	}
	free(t->row);
	*t = (struct table){};
}

const char *table_cell(const struct table *t, const struct table_row *row,
		       const struct column *c)
{
	if (!row)
		return c->title;
	return row->cell[c - t->columns]    ?:
		       c->kind >= AS_FIGURE ? "" :
					      "unknown";
}

int table_width(const struct table *t, const struct column *c)
{
	return MIN(MAX(t->widths[c - t->columns], (int)strlen(c->title)),
		   TEXT_COLUMN_MAX);
}

/* A figure in the first two columns always stays, to say that it is unknown. */
const struct column *table_shown(const struct table *t, const struct column *c)
{
	while (c->title && !t->filled[c - t->columns] &&
	       (c - t->columns >= 2 || column_is_words(c)))
		c++;
	return c;
}
