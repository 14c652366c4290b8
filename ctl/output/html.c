// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"
#include "output/svg.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
	"<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name='viewport' content='width=device-width'>\n"
	"<style>\n"
	"body{font:15px/1.45 system-ui,sans-serif;color:#1c2530;background:#fff;max-width:1300px;margin:auto;padding:0 24px 24px}\n"
	"h1{font-size:24px;margin:24px 0 0}h2{font-size:17px;margin:20px 0 6px}\n"
	"h1,p,li{overflow-wrap:anywhere}ul{margin:4px 0;padding-left:20px}\n"
	"main,.plots{display:grid;gap:0 32px;grid-template-columns:repeat(auto-fit,minmax(min(100%,460px),1fr))}\n"
	"section{min-width:0}figure{margin:16px 0 0;max-width:620px;break-inside:avoid}figcaption{font-weight:600}\n"
	"pre{font-size:12px;background:#f4f6f8;padding:12px;overflow-x:auto}\n"
	".about,.key{color:#566270;margin:2px 0}.key span{margin-right:12px;white-space:nowrap}\n"
	".verdict,.problem{border-left:4px solid #0072b2;background:#eef5fa;padding:8px 16px;margin:12px 0}\n"
	".verdict h2{margin:0}.problem{border-color:#d55e00;background:#fdf3ec}\n"
	".account{width:100%;max-width:560px;margin:6px 0;border-collapse:collapse}.account th{text-align:left;font-weight:400;width:11em}\n"
	".account td:nth-child(2){text-align:right;width:5em;padding-right:12px}.account div{height:12px;background:currentColor}\n"
	".account tr:last-child{border-top:1px solid #566270}\n"
	".wide{overflow-x:auto}.figures{border-collapse:collapse}.figures td,.figures th{text-align:right;padding:2px 10px;white-space:nowrap}\n"
	".figures .words,.figures .group{text-align:left}.pass{color:#00714f}.fail,.inconclusive{color:#b34700}\n"
	"svg text{font-size:12px;fill:#566270}.grid{stroke:#d9dee4}\n"
	"polyline{fill:none;stroke:currentColor;stroke-width:2}circle,rect{fill:currentColor}\n"
	".s0{color:#0072b2}.s1{color:#d55e00}.s2{color:#009e73}.s3{color:#cc79a7}\n"
	".s4{color:#e69f00}.s5{color:#56b4e9}.s6{color:#7b5ea7}.s7{color:#333}\n"
	"</style>\n";

static void element(FILE *out, const char *before, const char *text,
		    const char *after)
{
	fputs(before, out);
	html_text(out, text);
	fputs(after, out);
}

/* The page holds the text that a terminal gets, so the two cannot disagree. */
static void preformatted(FILE *out, const char *title, render_fn *render,
			 const struct result *o)
{
	size_t len;
	char *text;
	FILE *mem;

	mem = must(open_memstream(&text, &len));
	render(mem, o);
	fclose(mem);
	if (len) {
		element(out, "<h2>", title, "</h2>\n");
		element(out, "<pre>", text, "</pre>\n");
	}
	free(text);
}

static void put_share(FILE *out, const char *name, double percent, int colour)
{
	element(out, "<tr><th>", name, "</th>");
	element(out, "<td>", PERCENT(percent), "</td>");
	fprintf(out,
		"<td><div class='s%d' style='width:%.1f%%'></div></td></tr>\n",
		colour, fmin(fmax(percent, 0), 100));
}

static void put_account(FILE *out, const struct verdict *v)
{
	if (!known(v->delivered_percent) || !limit_weight(v->limit))
		return;
	fputs("<table class='account'>\n", out);
	put_share(out, "delivered", v->delivered_percent, 2);
	for_each(cause, v->causes)
		put_share(out, limit_name(cause->limit), cause->percent, 1);
	put_share(out, "unexplained", unexplained_to_show(v), 7);
	element(out, "<tr><th>ceiling</th><td>100%</td><td>",
		BPS(v->ceiling_bps), "</td></tr></table>\n");
}

static void put_verdict(FILE *out, const struct result *result)
{
	const struct verdict *verdict = &result->run.verdict;

	if (!record_known(verdict))
		return;
	element(out,
		"<div class='verdict'><h2>Limit: ", limit_name(verdict->limit),
		"");
	if (*verdict_place(result).s)
		element(out, ", ", verdict_place(result).s, "");
	for_each(suspect, verdict->suspects)
		element(out,
			index_of(suspect, verdict->suspects) ? " or " :
							       "; it may be ",
			limit_name(suspect->limit), "");
	fputs("</h2>\n", out);
	put_account(out, verdict);
	fputs("<ul>\n", out);
	for_each(item, verdict->evidence)
		element(out, "<li>", text_of(item->text), "</li>\n");
	for_each(item, verdict->advice)
		element(out, "<li><b>Try:</b> ", text_of(item->text),
			"</li>\n");
	fputs("</ul></div>\n", out);
}

static void put_problems(FILE *out, const struct result *result)
{
	if (result->error.message)
		element(out, "<p class='problem'><b>Failed:</b> ",
			text_of(result->error.message), "</p>\n");
	for_each(warning, *result_warnings(result))
		element(out, "<p class='problem'><b>Warning:</b> ",
			text_of(warning->text), "</p>\n");
}

static void put_result(FILE *out, const struct result *result)
{
	element(out, "<section><h1>wirerate ", text_of(result->command),
		"</h1>\n<p class='about'>");
	if (result->file)
		element(out, "", result->file, " &#183; ");
	if (result->host.name)
		element(out, "", result->host.name, " &#183; ");
	if (record_known(&result->host)) {
		element(out, "Linux ", text_of(result->host.kernel),
			" &#183; ");
		element(out, "", text_of(result->date), " &#183; ");
	}
	element(out, "version ", text_of(result->version), "</p>\n");
	put_problems(out, result);
	put_verdict(out, result);
	validate_tables(out, result, table_html);
	stream_tables(out, result, table_html);
	fputs("<div class='plots'>\n", out);
	render_plots(out, result);
	render_timeline_plots(out, result);
	fputs("</div>\n", out);
	preformatted(out, "Figures", render_result, result);
	preformatted(out, "Inspection", render_study_ports, result);
	fputs("</section>\n", out);
}

void render_html(FILE *out, const struct result *result)
{
	const struct saved_array *saved = &result->report.results;
	const struct result *first = saved->n ? saved_result(saved->item[0]) :
						result;

	fputs(head, out);
	element(out, "<title>wirerate ", text_of(first->command),
		"</title></head><body>\n");
	preformatted(out, "Side by side", render_changes, result);
	fputs("<main>\n", out);
	for_each(one, *saved)
		put_result(out, saved_result(one));
	if (first == result)
		put_result(out, result);
	fputs("</main></body></html>\n", out);
}
