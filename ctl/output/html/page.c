// SPDX-License-Identifier: GPL-2.0
/* The page: the answer first, then the figures, then how to repeat the test. */
#include "output/markup.h"
#include "output/render.h"
#include "output/html/style.h"

static const struct {
	const char *command, *title;
} titles[] = {
	{ "validate", "RFC 2544 tests" },
	{ "compare", "Raw frames and TCP" },
	{ "send", "Raw frames" },
	{ "recv", "Raw frames received" },
	{ "tcp", "TCP" },
	{ "sockets", "TCP connections" },
};

/* NULL for a command that measures nothing. */
static const char *title_of(const struct result *result)
{
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (text_is(titles[i].command, result->command))
			return titles[i].title;
	return NULL;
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
	if (title_of(result))
		markup(out, "%s", title_of(result));
	else
		markup(out, "wirerate %s", result->command);
	if (from)
		markup(out, ": %s", from);
	if (to)
		markup(out, " to %s", to);
}

static void put_subject(FILE *out, const struct result *result)
{
	const char *last = NULL;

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
	if (result->file)
		markup(out, "%s &#183; ", result->file);
	if (result->host.name)
		markup(out, "%s &#183; ", result->host.name);
	if (result->date)
		markup(out, "%s &#183; ", result->date);
	markup(out, "wirerate %s</p>\n", result->version);
}

static void put_answer(FILE *out, const struct result *result)
{
	char *marks = answer_of_marks(result), *limit = answer_of_limit(result);
	const char *word = outcome_word(result);

	if (result->note)
		markup(out, "<p class='note'>%s</p>\n", result->note);
	if (!word && !limit)
		return;
	markup(out, "<div class='answer %s'>",
	       outcome_names[result->outcome] ?:
		       result->ok	      ? "" :
						"fail");
	if (word)
		markup(out, "<strong>%s</strong>\n", word);
	if (marks)
		markup(out, "<p>%s</p>\n", marks);
	if (limit)
		markup(out, "<p>%s</p>\n", limit);
	if (!word && result->command_line)
		fputs("<span class='about'>No pass marks were set.</span>",
		      out);
	fputs("</div>\n", out);
	free(marks);
	free(limit);
}

static void put_problems(FILE *out, const struct result *result)
{
	char *said = answer_of_marks(result);

	if (result->error.message &&
	    !(said && strstr(said, result->error.message)))
		markup(out, "<p class='problem'><b>Error:</b> %s</p>\n",
		       result->error.message);
	for_each(warning, *result_warnings(result))
		markup(out, "<p class='problem'><b>Warning:</b> %s</p>\n",
		       warning->text);
	free(said);
}

static void put_share(FILE *out, const char *prefix, const char *name,
		      double percent, int colour)
{
	markup(out, "<tr><th>%s%s</th><td>%s</td>", prefix, name,
	       PERCENT(percent));
	fprintf(out,
		"<td><div class='s%d' style='width:%.1f%%'></div></td></tr>\n",
		colour, fmin(fmax(percent, 0), 100));
}

static void put_account(FILE *out, const struct result *result)
{
	const struct verdict *v = &result->run.verdict;
	char label[32];

	if (!has_account(v))
		return;
	fputs("<table class='account'>\n", out);
	snprintf(label, sizeof(label), "%s, of ", delivery_of(result)->noun);
	put_share(out, label, BPS(v->ceiling_bps), v->delivered_percent, 2);
	for_each(cause, v->causes)
		put_share(out, "cost of ", limit_name(cause->limit),
			  cause->percent, 1);
	if (has_unexplained(v))
		put_share(out, "", "unexplained", v->unexplained_percent, 7);
	fputs("</table>\n", out);
}

static void put_verdict(FILE *out, const struct result *result)
{
	const struct verdict *v = &result->run.verdict;

	if (!record_known(v))
		return;
	markup(out, "<h2>Limit: %s</h2>\n",
	       verdict_heading(v, verdict_place(result).s).s);
	put_account(out, result);
	fputs("<ul>\n", out);
	for_each(item, v->evidence)
		markup(out, "<li>%s</li>\n", item->text);
	for_each(item, v->advice)
		markup(out, "<li><b>Try:</b> %s</li>\n", item->text);
	fputs("</ul>\n", out);
}

static void put_fact(FILE *out, const char *name, const char *value)
{
	if (value)
		markup(out, "<tr><th>%s</th><td>%s</td></tr>\n", name, value);
}

static void put_method(FILE *out, const struct result *result)
{
	struct pair_array facts = { pair_type };

	fputs("<h2>To repeat the test</h2>\n<table class='facts'>\n", out);
	put_fact(out, "command", result->command_line);
	if (pair_find(&result->options, "profile"))
		for_each(option, result->options)
			put_fact(out, option->key, option->text);
	method_facts(&facts, result);
	if (!result_equipment(result)->ports.n)
		host_facts(&facts, &result->host);
	for_each(fact, facts)
		put_fact(out, fact->key, fact->text);
	fputs("</table>\n", out);
	array_clear(&facts);
}

/* Shows the text that a terminal gets, which has the rarer figures too. */
static void put_text(FILE *out, const struct result *result, bool folded)
{
	char *text = rendered(render_result, result);

	if (*text && folded)
		markup(out,
		       "<details><summary>As text, with every detail</summary><pre>%s</pre></details>\n",
		       text);
	else if (*text)
		markup(out, "<pre>%s</pre>\n", text);
	free(text);
}

static void put_plots(FILE *out, const struct result *result,
		      const struct result *second, bool overlaid)
{
	fputs("<div class='plots'>\n", out);
	if (!overlaid)
		render_plots(out, result, second);
	if (!second)
		render_timeline_plots(out, result);
	fputs("</div>\n", out);
}

static void put_result(FILE *out, const struct result *result, bool overlaid)
{
	char *figures = rendered(render_figures, result);

	fputs("<section><h1>", out);
	put_title(out, result);
	fputs("</h1>\n", out);
	put_subject(out, result);
	put_answer(out, result);
	marks_table(out, result, table_html);
	put_problems(out, result);
	put_verdict(out, result);
	if (*figures)
		fprintf(out, "<h2>Figures</h2>\n%s", figures);
	put_plots(out, result, NULL, overlaid);
	render_equipment(out, result_equipment(result));
	if (title_of(result))
		put_method(out, result);
	put_text(out, result,
		 title_of(result) || result_equipment(result)->ports.n);
	fputs("</section>\n", out);
	free(figures);
}

static void put_brief(FILE *out, const char *which, const struct result *result)
{
	char *limit = answer_of_limit(result);

	markup(out, "<p>%s: <b>%s</b>, ", which, result->file);
	put_title(out, result);
	markup(out, ". <b class='%s'>%s</b> %s</p>\n",
	       outcome_names[result->outcome] ?: "", outcome_word(result) ?: "",
	       limit ?: "");
	free(limit);
}

static void put_pair(FILE *out, const struct result *result)
{
	const struct saved_array *saved = &result->report.results;
	const struct result *first = saved_result(saved->item[0]);
	const struct result *second = saved_result(saved->item[1]);

	fputs("<header><h1>Two results side by side</h1>\n", out);
	put_brief(out, "First", first);
	put_brief(out, "Second", second);
	put_answer(out, result);
	marks_table(out, result, table_html);
	put_problems(out, result);
	put_plots(out, first, second, false);
	change_tables(out, result, table_html);
	fputs("</header>\n", out);
}

void render_html(FILE *out, const struct result *result)
{
	const struct saved_array *saved = &result->report.results;

	fprintf(out, "%s<title>", page_head);
	put_title(out, saved->n ? saved_result(saved->item[0]) : result);
	fputs("</title></head><body>\n", out);
	if (saved->n == 2)
		put_pair(out, result);
	else if (saved->n)
		put_answer(out, result);
	else
		put_result(out, result, false);
	for_each(one, *saved)
		put_result(out, saved_result(one), saved->n == 2);
	fputs("</body></html>\n", out);
}
