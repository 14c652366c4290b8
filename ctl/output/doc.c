// SPDX-License-Identifier: GPL-2.0
#include "output/doc.h"

void doc_put(struct doc *doc, enum block_kind kind, const char *label,
	     const char *fmt, ...)
{
	char *text = format_args(fmt);

	doc->block(doc, kind, label, text);
	free(text);
}

void doc_table(struct doc *doc, struct table *table)
{
	if (table->n)
		doc->table(doc, table);
	table_clear(table);
}

void doc_counters(struct doc *doc, const char *label, const char *text,
		  const struct named_counter *t)
{
	char *row = NULL;

	set_text(&row, text);
	for (; t->name; t++)
		if (t->figure > 0)
			set_textf(&row, "%s%s%s %s", row ?: "", row ? ", " : "",
				  fmt_figure(t->figure, t->unit).s, t->name);
	if (row)
		doc_row(doc, label, "%s", row);
	free(row);
}
