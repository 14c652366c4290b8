// SPDX-License-Identifier: GPL-2.0
/* Renders any result or progress report, by choosing its command's renderer. */
#include "output/render.h"

static void render_status(struct doc *doc, const struct result *result)
{
	if (result->status.runs.known && !result->status.runs.n)
		doc_line(doc, "no runs");
	for_each(run, result->status.runs) {
		doc_heading(doc, "run %llu: %s, %s since the start%s", run->id,
			    text_of(state_names[run->state]),
			    SECONDS(run->seconds),
			    known(run->pid) ?
				    TEXTF(", process %.0f", run->pid) :
				    "");
		for_each(port, run->ports)
			doc_row(doc, text_of(port->dev), "%s frames sent",
				COUNT(port->frames));
		for_each(port, run->receivers)
			doc_row(doc, text_of(port->dev), "receiving");
	}
}

static void render_import(struct doc *doc, const struct result *result)
{
	for (const char *p = result->import.profile ?: ""; *p; p += !!*p) {
		int len = (int)strcspn(p, "\n");

		doc_put(doc, BLOCK_VERBATIM, NULL, "%.*s", len, p);
		p += len;
	}
}

static void render_inspect(struct doc *doc, const struct result *result)
{
	render_ports(doc, &result->inspect);
	render_findings(doc, &result->inspect);
}

static const struct rendering {
	const char *command;
	part_fn *render;
	const char *title; /* only for a command that measures */
	bool concludes; /* with one verdict for the whole run */
} renderings[] = { { "send", render_raw, "Raw frames", true },
		   { "recv", render_raw, "Raw frames received", true },
		   { "status", render_status },
		   { "stop" },
		   { "tcp", render_tcp, "TCP", true },
		   { "serve" },
		   { "sockets", render_sockets, "TCP connections" },
		   { "inspect", render_inspect },
		   { "limits", render_limits },
		   { "compare", render_compare, "Raw frames and TCP", true },
		   { "validate", render_validate, "Validation", true },
		   { "report", render_report },
		   { "import-pktgen", render_import },
		   {} };

static const struct rendering *rendering_of(const char *command)
{
	const struct rendering *r = renderings;

	while (r->command && !text_is(r->command, command))
		r++;
	return r;
}

bool is_command(const char *name)
{
	return rendering_of(name)->command;
}

const char *test_title(const struct result *result)
{
	const struct validation *v = &result->validate;

	if (record_known(&v->method) &&
	    (v->error_test.quick || isnan(v->error_test.bits)))
		return v->method.shortened ? "Quick check" :
					     "Quick check, with full trials";
	if (record_known(&v->method) && !v->method.shortened)
		return "RFC 2544 tests";
	return rendering_of(result->command)->title;
}

static void render_problems(struct doc *doc, const struct result *result)
{
	for_each(warning, *result_warnings(result))
		doc_put(doc, BLOCK_PROBLEM, "warning", "%s",
			text_of(warning->text));
	if (result->error.message && !answer_has_error(result))
		doc_put(doc, BLOCK_PROBLEM, "failed", "%s",
			result->error.message);
}

void render_result(struct doc *doc, const struct result *result)
{
	const struct rendering *r = rendering_of(result->command);

	render_answer(doc, result);
	if (doc->verdict_first)
		render_problems(doc, result);
	if (r->concludes && doc->verdict_first)
		render_conclusion(doc, result);
	if (r->title)
		doc_put(doc, BLOCK_SIGNPOST, NULL, "Figures");
	if (r->render)
		r->render(doc, result);
	if (r->concludes && !doc->verdict_first)
		render_conclusion(doc, result);
}

static void render_method(struct doc *doc, const struct result *result)
{
	struct pair_array facts = { pair_type };

	doc_gap(doc);
	doc_put(doc, BLOCK_SECTION, NULL, "To repeat the test");
	if (result->command_line)
		doc_put(doc, BLOCK_COMMAND, "command", "%s",
			result->command_line);
	if (pair_find(&result->options, "profile"))
		for_each(option, result->options)
			doc_row(doc, text_of(option->key), "%s",
				text_of(option->text));
	if (result->command_line && result->outcome == OUTCOME_NONE)
		doc_row(doc, "pass marks", "none were set");
	method_facts(&facts, result);
	if (!result_equipment(result)->ports.n)
		host_facts(&facts, &result->host);
	render_facts(doc, &facts);
}

void render_in_full(struct doc *doc, const struct result *result)
{
	doc->begin(doc, result);
	render_result(doc, result);
	if (!doc->verdict_first)
		render_problems(doc, result);
	if (!doc->verbose)
		return;
	if (text_is(result->command, "tcp"))
		summary_table(doc, result);
	if (doc->plots)
		doc->plots(doc, result, NULL, false);
	if (result_equipment(result)->ports.n) {
		doc_gap(doc);
		doc_put(doc, BLOCK_SIGNPOST, NULL, "Equipment and settings");
		render_ports(doc, result_equipment(result));
		/* A study has given its own. */
		render_findings(doc, &result->equipment);
	}
	if (test_title(result))
		render_method(doc, result);
}

void render_progress(FILE *out, const void *record)
{
	const struct record *type = record_table(record);

	if (type == raw_progress_type())
		render_raw_progress(out, record);
	else if (type == tcp_interval_type())
		render_tcp_progress(out, record);
	else if (type == sweep_progress_type())
		render_sweep_progress(out, record);
	else if (type == connections_progress_type())
		render_sockets_progress(out, record);
	else if (type == step_type())
		render_step(out, record);
}
