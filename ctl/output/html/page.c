// SPDX-License-Identifier: GPL-2.0
/* The document writer's HTML back end: one page that loads nothing. */
#include "output/render.h"
#include "output/html/style.h"

/* A phone shows so many side by side. */
#define NARROW_COLUMNS 4

struct page {
	struct doc doc;
	bool in_rows, in_section;
};

/* Consecutive rows share a table, which this opens or closes as needed. */
static FILE *page_out(struct doc *doc, bool for_row)
{
	struct page *page = (struct page *)doc;

	if (for_row != page->in_rows)
		fputs(for_row ? "<table class='facts'>\n" : "</table>\n",
		      doc->out);
	page->in_rows = for_row;
	return doc->out;
}

static void put_title(FILE *out, const struct result *result)
{
	const struct study_log *log = result_log(result);
	const struct raw_port *port = array_at(result->run.ports, 0);
	const struct tcp_result *tcp = &result->run.tcp;
	const char *from = log->dev ?: port->dev ?: tcp->side[NEAR].port.dev;
	const char *to = log->to ?: tcp->side[FAR].port.dev ?: tcp->remote;

	if (has_tx(port))
		to = port->rx.dev;
	if (test_title(result))
		markup(out, "%s", test_title(result));
	else
		markup(out, "wirerate %s", result->command);
	if (from)
		markup(out, ": %s", from);
	if (to)
		markup(out, " to %s", to);
}

static void put_begin(struct doc *doc, const struct result *result)
{
	const char *about[] = { result->file, result->host.name, result->date };
	struct page *page = (struct page *)doc;
	FILE *out = page_out(doc, false);
	const char *last = NULL;

	fprintf(out, "%s<section><h1>", page->in_section ? "</section>\n" : "");
	page->in_section = true;
	put_title(out, result);
	fputs("</h1>\n", out);
	for_each(port, result_equipment(result)->ports) {
		const char *name = port->adapter.name ?: port->driver;

		if (name && !text_is(name, last))
			markup(out, "<p class='about'><b>%s</b>, %s</p>\n",
			       name,
			       known(port->link_bps) ? BPS(port->link_bps) :
						       "speed unknown");
		last = name;
	}
	fputs("<p class='about'>", out);
	for (size_t i = 0; i < ARRAY_SIZE(about); i++)
		if (about[i])
			markup(out, "<span>%s</span> ", about[i]);
	fputs("</p>\n", out);
}

static void put_block(struct doc *doc, enum block_kind kind, const char *label,
		      const char *text)
{
	static const char *const tags[] = {
		[BLOCK_SIGNPOST] = "h2",  [BLOCK_SECTION] = "h2",
		[BLOCK_HEADING] = "h3",	  [BLOCK_LINE] = "p",
		[BLOCK_VERBATIM] = "pre", [BLOCK_PARAGRAPH] = "p",
	};
	FILE *out = page_out(doc, kind >= BLOCK_ROW);

	if (kind >= BLOCK_ROW)
		markup(out, "<tr class='%s'><th>%s</th><td>%s</td></tr>\n",
		       kind == BLOCK_PROBLEM ? "problem" : "", label, text);
	else if (kind == BLOCK_ANSWER)
		markup(out, "<p class='answer %s'><strong>%s</strong>%s</p>\n",
		       label ?: "", label ?: "", text);
	else if (label)
		markup(out, "<p class='note'><b>%s:</b> %s</p>\n", label, text);
	else if (kind != BLOCK_GAP)
		markup(out, "<%s>%s</%s>\n", tags[kind], text, tags[kind]);
}

static void put_cells(FILE *out, const struct table *t,
		      const struct table_row *row)
{
	const char *tag = row ? "td" : "th";

	fputs(row ? "<tr>" : "<tr class='titles'>", out);
	for_each_column(c, t) {
		const char *text = table_cell(t, row, c);
		const char *style = c->kind == AS_PROSE ? "prose" : "";

		/* On a narrow screen, each cell stands under its own title. */
		markup(out, "<%s class='%s %s' data-title='%s'>%s</%s>", tag,
		       column_is_words(c) ? "words" : "",
		       row && c->kind == AS_OUTCOME ? text : style, c->title,
		       text, tag);
	}
	if (row && row->remark)
		markup(out, "<td class='words'>%s</td>", row->remark);
	fputs("</tr>\n", out);
}

static void put_table(struct doc *doc, const struct table *t)
{
	size_t columns = 0;

	for_each_column(c, t)
		columns++;
	if (t->title)
		doc_heading(doc, "%s", t->title);
	markup(page_out(doc, false),
	       "<div class='wide'><table class='figures %s'>",
	       columns > NARROW_COLUMNS ? "many" : "");
	put_cells(doc->out, t, NULL);
	for (size_t i = 0; i < t->n; i++) {
		if (t->row[i].heading)
			markup(doc->out,
			       "<tr><th class='group' colspan='99'>%s</th></tr>\n",
			       t->row[i].heading);
		put_cells(doc->out, t, &t->row[i]);
	}
	fputs("</table></div>\n", doc->out);
}

static void put_plots(struct doc *doc, const struct result *first,
		      const struct result *second, bool leading)
{
	fputs("<div class='plots'>", page_out(doc, false));
	render_plots(doc->out, first, second, leading);
	fputs("</div>\n", doc->out);
}

static void put_share(FILE *out, const char *name, double percent, int colour)
{
	markup(out, "<div title='%s'", name);
	fprintf(out, " class='s%d' style='width:%.1f%%'></div>", colour,
		fmin(fmax(percent, 0), 100));
}

/* One bar for the whole ceiling: what was delivered, then what each cause cost. */
static void put_account(struct doc *doc, const struct verdict *v)
{
	fputs("<div class='account'>", page_out(doc, false));
	put_share(doc->out, "delivered", v->delivered_percent, 2);
	for_each(cause, v->causes)
		put_share(doc->out, limit_name(cause->limit), cause->percent,
			  1);
	fputs("</div>\n", doc->out);
}

void render_html(FILE *out, const struct result *result)
{
	const struct report *report = &result->report;
	struct page page = { { out, put_begin, put_block, put_table, put_plots,
			       put_account, .verdict_first = true,
			       .verbose = true } };
	const char *many = TEXTF("%zu results%s", report->batch.n,
				 report->batch.n == 2 ? " side by side" : "");

	fprintf(out, "%s<title>", page_head);
	if (report->batch.n) {
		fprintf(out, "%s</title></head><body>\n<h1>%s</h1>\n", many,
			many);
	} else {
		put_title(out, report->results.n ?
				       saved_result(report->results.item[0]) :
				       result);
		fputs("</title></head><body>\n", out);
	}
	if (report->results.n || report->batch.n)
		render_result(&page.doc, result);
	else
		render_in_full(&page.doc, result);
	fprintf(page_out(&page.doc, false), "%s</body></html>\n",
		page.in_section ? "</section>" : "");
}
