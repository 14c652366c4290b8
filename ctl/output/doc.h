/* SPDX-License-Identifier: GPL-2.0 */
/* The document writer: a result is rendered once, and a back end makes text or HTML. */
#ifndef WR_OUTPUT_DOC_H
#define WR_OUTPUT_DOC_H

#include "base/format.h"
#include "output/table.h"

#define TEXT_WIDTH 79

/* Shows control characters as '?', but for newlines that end the text. */
__printf(2, 3) int text_printf(FILE *out, const char *fmt, ...);
/* Writes @text from @column on, indents further lines, and ends the last. */
void text_wrap(FILE *out, int column, int indent, const char *text);
/* Writes HTML or XML. Each %s, the only conversion, is escaped; NULL is unknown. */
__printf(2, 3) void markup(FILE *out, const char *format, ...);

enum block_kind {
	BLOCK_GAP, /* a blank line, in text only */
	BLOCK_SIGNPOST, /* a section's heading, in HTML only */
	BLOCK_SECTION,
	BLOCK_HEADING,
	BLOCK_LINE, /* not wrapped in text */
	BLOCK_VERBATIM, /* a line of a file */
	BLOCK_PARAGRAPH, /* wrapped, after any "label: " */
	BLOCK_ANSWER, /* a paragraph that stands out */
	/* The rest are rows: a label, and a value beside it. */
	BLOCK_ROW,
	BLOCK_PROBLEM,
	BLOCK_COMMAND, /* not wrapped, so that it can be pasted */
};

struct doc {
	FILE *out;
	/* Starts the part that is about one result. */
	void (*begin)(struct doc *doc, const struct result *result);
	void (*block)(struct doc *doc, enum block_kind kind, const char *label,
		      const char *text);
	void (*table)(struct doc *doc, const struct table *table);
	/* Graphics, which text lacks. Any @second result is drawn over the first. */
	void (*plots)(struct doc *doc, const struct result *first,
		      const struct result *second, bool leading);
	void (*account)(struct doc *doc, const struct verdict *verdict);
	/* A page is read from its top, and a terminal from its last lines. */
	bool verdict_first;
	/* Beyond the answer, the figures that were asked for, and what is wrong. */
	bool verbose;
};

/* The back end escapes @label and the text, so either may be a user's. */
__printf(4, 5) void doc_put(struct doc *doc, enum block_kind kind,
			    const char *label, const char *fmt, ...);
#define doc_gap(doc) doc_put(doc, BLOCK_GAP, NULL, "%s", "")
#define doc_heading(doc, ...) doc_put(doc, BLOCK_HEADING, NULL, __VA_ARGS__)
#define doc_line(doc, ...) doc_put(doc, BLOCK_LINE, NULL, __VA_ARGS__)
#define doc_row(doc, ...) doc_put(doc, BLOCK_ROW, __VA_ARGS__)
/* Writes the table if it has rows, and frees those. */
void doc_table(struct doc *doc, struct table *table);

struct named_counter {
	const char *name; /* NULL ends a list */
	double figure;
	const char *unit; /* as for fmt_figure() */
};

#define COUNTERS(...) ((const struct named_counter[]){ __VA_ARGS__, {} })

/* A row of any @text and the counters above zero; no row if that leaves nothing. */
void doc_counters(struct doc *doc, const char *label, const char *text,
		  const struct named_counter *counters);

#endif
