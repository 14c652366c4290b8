// SPDX-License-Identifier: GPL-2.0
/* The document writer's text back end. */
#include "output/output.h"
#include "output/render.h"

#define ROW_INDENT 14

static void put_begin(struct doc *doc, const struct result *result)
{
	doc_line(doc, "== %s: %s%s%s%s", text_of(result->file),
		 text_of(result->command), ON(result->host.name),
		 result->date ? ", " : "", result->date ?: "");
}

static void put_block(struct doc *doc, enum block_kind kind, const char *label,
		      const char *text)
{
	FILE *out = doc->out;

	if (kind == BLOCK_COMMAND)
		text_printf(out, "  %-*s %s\n", ROW_INDENT - 3, label, text);
	else if (kind >= BLOCK_ROW)
		text_wrap(out,
			  text_printf(out, "  %-*s ", ROW_INDENT - 3, label),
			  ROW_INDENT, text);
	else if (kind >= BLOCK_PARAGRAPH)
		text_wrap(out, label ? text_printf(out, "%s: ", label) : 0, 2,
			  text);
	else if (kind != BLOCK_SIGNPOST)
		text_printf(out, "%s\n", text);
}

/* Pads only before a cell that has text, so that no line ends in spaces. */
static void put_cells(FILE *out, const struct table *t,
		      const struct table_row *row)
{
	int gap = 0;

	for_each_column(c, t) {
		const char *text = table_cell(t, row, c);
		int spare = MAX(table_width(t, c) - (int)strlen(text), 0);

		gap += (t->narrow ? 1 : 2) + (column_is_words(c) ? 0 : spare);
		if (*text) {
			text_printf(out, "%*s%s", gap, "", text);
			gap = 0;
		}
		gap += column_is_words(c) ? spare : 0;
	}
	if (row && row->remark)
		fprintf(out, "%*s%s", gap + 2, "", row->remark);
	fputc('\n', out);
}

static void put_table(struct doc *doc, const struct table *t)
{
	if (t->title)
		fprintf(doc->out, "\n%s\n", t->title);
	put_cells(doc->out, t, NULL);
	for (size_t i = 0; i < t->n; i++) {
		if (t->row[i].heading)
			doc_line(doc, "%s", t->row[i].heading);
		put_cells(doc->out, t, &t->row[i]);
	}
}

void render_text(FILE *out, const struct result *result)
{
	struct doc doc = { out, put_begin, put_block, put_table,
			   .verbose = output.verbose };

	render_result(&doc, result);
}
