// SPDX-License-Identifier: GPL-2.0
#include "model/verdict.h"
#include "output/markup.h"
#include "output/table.h"

/* A name that is longer pushes its own row aside, and not the whole table. */
#define TEXT_COLUMN_MAX 34

static const char *const units[] = {
	[AS_PPS] = "pps", [AS_BPS] = "b/s",   [AS_PERCENT] = "%",
	[AS_TIME] = "ns", [AS_SECONDS] = "s",
};

void table_add_row(struct table *t, const char *heading, const void *record)
{
	t->row = must(reallocarray(t->row, t->n + 1, sizeof(*t->row)));
	t->row[t->n++] =
		(struct table_row){ heading ? must(strdup(heading)) : NULL,
				    record };
}

void table_add(struct table *t, const char *heading, const void *records)
{
	const struct array *array = records;

	for (size_t i = 0; i < array->n; i++)
		table_add_row(t, i ? NULL : heading, array->item[i]);
}

void table_put(FILE *out, struct table *t, table_fn *put)
{
	if (t->n)
		put(out, t);
	while (t->n)
		free(t->row[--t->n].heading);
	free(t->row);
	t->row = NULL;
}

static bool is_words(const struct column *c)
{
	return c->kind >= AS_TEXT;
}

/* Two digits are all that a model's figure is worth. */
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
	if (c->kind == AS_DATE) {
		*room = fmt_time_of_day(*(const u64 *)at, true);
		return room->s;
	}
	if (c->kind == AS_PPS_RANGE)
		return range_cell(at, room);
	if (c->kind == AS_LIMIT)
		return limit_names[*(const enum limit *)at];
	if (c->kind == AS_OUTCOME)
		return outcome_names[*(const enum outcome *)at];
	*room = fmt_figure(*(const double *)at, units[c->kind]);
	return known(*(const double *)at) ? room->s : NULL;
}

static const char *cell_text(const struct column *c, const void *record,
			     struct fmt *room)
{
	return cell(c, record, room) ?: c->kind >= AS_FIGURE ? "" : "unknown";
}

/* 0 for a column that is left out. The first figure stays, to say that it is unknown. */
static int column_width(const struct table *t, const struct column *c)
{
	bool shown = c - t->columns < 2 && !is_words(c);
	size_t width = strlen(c->title);
	struct fmt room;

	for (size_t i = 0; i < t->n; i++) {
		shown |= !!cell(c, t->row[i].record, &room);
		width = MAX(width,
			    strlen(cell_text(c, t->row[i].record, &room)));
	}
	return shown ? (int)MIN(width, TEXT_COLUMN_MAX) : 0;
}

static const char *remark_of(const struct table *t, size_t i)
{
	return t->remark ? t->remark(t->row[i].record) : "";
}

/* With no @record, the titles. */
static void text_line(FILE *out, const struct table *t, const int *widths,
		      const void *record, const char *remark)
{
	struct fmt room;
	int gap = 0;

	for (const struct column *c = t->columns; c->title; c++) {
		const char *text = record ? cell_text(c, record, &room) :
					    c->title;
		int spare = MAX(widths[c - t->columns] - (int)strlen(text), 0);

		if (!widths[c - t->columns])
			continue;
		gap += 2 + (is_words(c) ? 0 : spare);
		if (*text) {
			text_printf(out, "%*s%s", gap, "", text);
			gap = 0;
		}
		gap += is_words(c) ? spare : 0;
	}
	fprintf(out, "%*s%s\n", *remark ? gap + 2 : 0, "", remark);
}

void table_text(FILE *out, const struct table *t)
{
	int widths[COLUMNS_MAX] = {};

	for (const struct column *c = t->columns; c->title; c++)
		widths[c - t->columns] = column_width(t, c);
	fprintf(out, "\n%s\n", t->title);
	text_line(out, t, widths, NULL, "");
	for (size_t i = 0; i < t->n; i++) {
		if (t->row[i].heading)
			text_printf(out, "%s\n", t->row[i].heading);
		text_line(out, t, widths, t->row[i].record, remark_of(t, i));
	}
}

static void html_cell(FILE *out, const char *tag, const struct column *c,
		      const char *text)
{
	const char *snapshot = c->kind == AS_PROSE ? "prose" : "";

	if (c->kind == AS_OUTCOME && text != c->title)
		snapshot = text;
	if (is_words(c))
		markup(out, "<%s class='words %s'>%s</%s>", tag, snapshot, text,
		       tag);
	else
		markup(out, "<%s>%s</%s>", tag, text, tag);
}

void table_html(FILE *out, const struct table *t)
{
	int widths[COLUMNS_MAX] = {}, shown = 0;
	const struct column *c;
	struct fmt room;

	fprintf(out,
		"<h3>%s</h3>\n<div class='wide'><table class='figures'><tr>",
		t->title);
	for (c = t->columns; c->title; c++) {
		widths[c - t->columns] = column_width(t, c);
		shown += widths[c - t->columns] > 0;
		if (widths[c - t->columns])
			html_cell(out, "th", c, c->title);
	}
	for (size_t i = 0; i < t->n; i++) {
		if (t->row[i].heading) {
			fprintf(out,
				"</tr>\n<tr><th class='group' colspan='%d'>",
				shown);
			markup(out, "%s</th>", t->row[i].heading);
		}
		fputs("</tr>\n<tr>", out);
		for (c = t->columns; c->title; c++)
			if (widths[c - t->columns])
				html_cell(out, "td", c,
					  cell_text(c, t->row[i].record,
						    &room));
		if (*remark_of(t, i))
			fprintf(out, "<td class='words'>%s</td>",
				remark_of(t, i));
	}
	fputs("</tr></table></div>\n", out);
}
