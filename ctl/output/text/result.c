// SPDX-License-Identifier: GPL-2.0
/* Which rendering each command's result gets, and each kind of progress. */
#include "output/render.h"

static void render_status(FILE *out, const struct result *result)
{
	if (result->status.runs.known && !result->status.runs.n)
		fputs("no runs\n", out);
	for_each(run, result->status.runs) {
		text_printf(out, "run %llu: %s, %s since the start", run->id,
			    text_of(state_names[run->state]),
			    SECONDS(run->seconds));
		if (known(run->pid))
			fprintf(out, ", process %.0f", run->pid);
		fputc('\n', out);
		for_each(port, run->ports)
			text_row(out, text_of(port->dev), "%s frames sent",
				 COUNT(port->frames));
		for_each(port, run->receivers)
			text_row(out, text_of(port->dev), "receiving");
	}
}

static void render_import(FILE *out, const struct result *result)
{
	for (const char *p = result->import.profile ?: ""; *p; p += !!*p) {
		int len = (int)strcspn(p, "\n");

		text_printf(out, "%.*s\n", len, p);
		p += len;
	}
}

static const struct rendering {
	const char *command;
	render_fn *render;
} renderings[] = { { "send", render_raw },
		   { "recv", render_raw },
		   { "status", render_status },
		   { "stop" },
		   { "tcp", render_tcp },
		   { "serve" },
		   { "sockets", render_sockets },
		   { "inspect", render_inspect },
		   { "limits", render_limits },
		   { "compare", render_compare },
		   { "validate", render_validate },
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

void render_result(FILE *out, const struct result *result)
{
	render_answer(out, result);
	if (rendering_of(result->command)->render)
		rendering_of(result->command)->render(out, result);
}

char *rendered(render_fn *render, const struct result *result)
{
	size_t len;
	char *text;
	FILE *out = must(open_memstream(&text, &len));

	render(out, result);
	fclose(out);
	return text;
}

void render_progress(FILE *out, const void *record)
{
	static const struct {
		record_type *type;
		void (*render)(FILE *out, const void *record);
	} kinds[] = {
		{ raw_progress_type, render_raw_progress },
		{ tcp_interval_type, render_tcp_progress },
		{ sweep_progress_type, render_sweep_progress },
		{ connections_progress_type, render_sockets_progress },
		{ step_type, render_step },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].type() == record_table(record))
			kinds[i].render(out, record);
}
