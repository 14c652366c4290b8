// SPDX-License-Identifier: GPL-2.0
/* A result's main table as CSV. Its columns are the JSON keys of its rows. */
#include <json-c/json.h>

#include "base/json.h"
#include "judge/judge.h"
#include "output/render.h"

/* Parts of a row that have a hundred keys of their own. */
#define LEFT_OUT " near far cable nic "

struct sheet {
	json_object *rows;
	json_object *columns; /* as keys, in the order in which they were met */
	const char *file;
};

static bool is_wanted(const struct field *f)
{
	return f->kind != FIELD_ARRAY && f->kind != FIELD_CPUS &&
	       !strstr(LEFT_OUT, TEXTF(" %s ", field_key(f)));
}

static void set_cell(struct sheet *s, json_object *row, const char *key,
		     json_object *value)
{
	json_object_object_add(s->columns, key, NULL);
	json_object_object_add(row, key, value);
}

/* Nested objects become columns with dotted names, such as tx.pps. */
static void flatten(struct sheet *s, json_object *row, json_object *json,
		    const char *prefix)
{
	json_object_object_foreach(json, key, value) {
		if (json_object_is_type(value, json_type_object))
			flatten(s, row, value, TEXTF("%s%s.", prefix, key));
		else
			set_cell(s, row, TEXTF("%s%s", prefix, key),
				 json_object_get(value));
	}
}

static void add_row(struct sheet *s, const void *record)
{
	json_object *json = json_encode_some(record, is_wanted);
	json_object *row = must(json_object_new_object());

	if (s->file)
		set_cell(s, row, "file", json_new_text(s->file));
	flatten(s, row, json, "");
	json_object_array_add(s->rows, row);
	json_object_put(json);
}

static void add_rows(struct sheet *s, const void *records)
{
	for_each(record, *(const struct array *)records)
		add_row(s, record);
}

static void add_result(struct sheet *s, const struct result *result)
{
	const struct run *run = &result->run;

	s->file = result->file;
	for (enum way way = 0; way < WAY_BOTH; way++)
		add_rows(s, &result->validate.way[way].throughput);
	add_rows(s, &result->compare.summary);
	add_rows(s, &run->ports);
	add_rows(s, &run->sweep.points);
	if (text_is(result->command, "tcp") && record_known(&run->tcp) &&
	    !run->sweep.points.n)
		add_row(s, &run->tcp);
	add_rows(s, &result->sockets.sockets);
	if (record_known(&result->report.merged))
		add_row(s, &result->report.merged);
}

/* A run with no figures has a row that says why. */
static void add_outcome(struct sheet *s, const struct result *result)
{
	DEFINE_LOCAL(check, run);

	set_text(&run.mark, "run");
	set_text(&run.message, result->error.message);
	run.outcome = result->outcome;
	add_row(s, &run);
}

/* A spreadsheet runs what begins like a formula, unless an apostrophe comes first. */
static void put_text(FILE *out, const char *text)
{
	const char *first = text + strspn(text, " ");

	fputs(*first && strchr("=+-@\t\r\n", *first) ? "\"'" : "\"", out);
	while (*text) {
		if (*text == '"')
			fputc('"', out);
		text += put_character(out, (const u8 *)text, "\t\n");
	}
	fputc('"', out);
}

/* With no @row, the keys. What is unknown is empty. */
static void put_line(FILE *out, json_object *columns, json_object *row)
{
	const char *comma = "";

	json_object_object_foreach(columns, key, cell) {
		fputs(comma, out);
		comma = ",";
		cell = row ? json_object_object_get(row, key) : NULL;
		if (!row)
			fputs(key, out);
		else if (json_object_is_type(cell, json_type_string))
			put_text(out, json_object_get_string(cell));
		else if (cell)
			fputs(json_object_get_string(cell), out);
	}
	fputs("\r\n", out);
}

void render_csv(FILE *out, const struct result *result)
{
	struct sheet s = { must(json_object_new_array()),
			   must(json_object_new_object()) };

	add_result(&s, result);
	for_each(saved, result->report.results)
		add_result(&s, saved_result(saved));
	if (!json_object_array_length(s.rows))
		add_outcome(&s, result);
	put_line(out, s.columns, NULL);
	for (size_t i = 0; i < json_object_array_length(s.rows); i++)
		put_line(out, s.columns, json_object_array_get_idx(s.rows, i));
	json_object_put(s.rows);
	json_object_put(s.columns);
}
