// SPDX-License-Identifier: GPL-2.0
/* A result's main table as CSV. Its columns are the JSON keys of its rows. */
#include <json-c/json.h>

#include "base/json.h"
#include "judge/judge.h"
#include "output/render.h"

/* Parts of a row that have dozens of keys of their own. */
#define LEFT_OUT " near far cable nic signs "

struct sheet {
	json_object *rows;
	json_object *columns; /* as keys, in order */
	json_object *about; /* the cells that each row begins with */
};

static bool is_wanted(const struct field *f)
{
	return f->kind != FIELD_ARRAY && f->kind != FIELD_CPUS &&
	       f->kind != FIELD_MAP &&
	       !strstr(LEFT_OUT, TEXTF(" %s ", field_key(f)));
}

/* A column for every key that such a row can have, so that no run has fewer. */
static void add_columns(struct sheet *s, record_type *type, const char *prefix)
{
	for_each_field(f, type()) {
		if (f->kind == FIELD_INLINE)
			add_columns(s, f->type,
				    TEXTF("%s%s", prefix, f->prefix ?: ""));
		else if (is_wanted(f) && f->kind == FIELD_PART)
			add_columns(s, f->type,
				    TEXTF("%s%s.", prefix, field_key(f)));
		else if (is_wanted(f))
			json_object_object_add(
				s->columns, TEXTF("%s%s", prefix, field_key(f)),
				NULL);
	}
}

/* Nested objects become cells with dotted names, such as tx.pps. */
static void flatten(json_object *row, json_object *json, const char *prefix)
{
	json_object_object_foreach(json, key, value) {
		if (json_object_is_type(value, json_type_object))
			flatten(row, value, TEXTF("%s%s.", prefix, key));
		else
			json_object_object_add(row, TEXTF("%s%s", prefix, key),
					       json_object_get(value));
	}
}

static void add_row(struct sheet *s, const void *record)
{
	json_object *json = json_encode_some(record, is_wanted);
	json_object *row = must(json_object_new_object());

	flatten(row, json, "");
	flatten(row, s->about, "");
	json_object_array_add(s->rows, row);
	json_object_put(json);
}

static void add_rows(struct sheet *s, const void *records)
{
	const struct array *rows = records;

	add_columns(s, rows->type, "");
	for_each(record, *rows)
		add_row(s, record);
}

static void add_part(struct sheet *s, const void *record)
{
	add_columns(s, *(record_type *const *)record, "");
	if (record_known(record))
		add_row(s, record);
}

static void add_figures(struct sheet *s, const struct result *result)
{
	const char *command = result->command;
	const struct run *run = &result->run;

	for (enum way way = 0; way < WAY_BOTH && text_is(command, "validate");
	     way++)
		add_rows(s, &result->validate.way[way].throughput);
	if (text_is(command, "compare"))
		add_rows(s, &result->compare.summary);
	if (text_is(command, "send") || text_is(command, "recv"))
		add_rows(s, &run->ports);
	if (run->sweep.points.n || pair_find(&result->options, "sweep"))
		add_rows(s, &run->sweep.points);
	else if (text_is(command, "tcp"))
		add_part(s, &run->tcp);
	if (text_is(command, "sockets"))
		add_rows(s, &result->sockets.sockets);
	if (record_known(&result->report.merged))
		add_part(s, &result->report.merged);
}

/* A result with no figures still has a row, which says why. */
static void add_result(struct sheet *s, const struct result *result)
{
	static const char *const keys[] = { "file", "note",   "outcome",
					    "mac",  "serial", "error" };
	size_t before = json_object_array_length(s->rows);
	DEFINE_LOCAL(batch_row, row);
	json_object *json;

	batch_row_of(&row, result);
	json = json_encode(&row);
	for (size_t i = !result->file; i < ARRAY_SIZE(keys); i++) {
		json_object_object_add(s->columns, keys[i], NULL);
		json_object_object_add(
			s->about, keys[i],
			json_object_get(json_object_object_get(json, keys[i])));
	}
	json_object_put(json);
	add_figures(s, result);
	if (json_object_array_length(s->rows) == before)
		add_row(s, BLANK(failure));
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
	const struct report *report = &result->report;
	struct sheet s = { must(json_object_new_array()),
			   must(json_object_new_object()),
			   must(json_object_new_object()) };

	if (is_batch(report->batch.n))
		add_rows(&s, &report->batch);
	else if (!report->results.n)
		add_result(&s, result);
	for_each(saved, report->results)
		if (!is_batch(report->batch.n))
			add_result(&s, saved_result(saved));
	put_line(out, s.columns, NULL);
	for (size_t i = 0; i < json_object_array_length(s.rows); i++)
		put_line(out, s.columns, json_object_array_get_idx(s.rows, i));
	json_object_put(s.rows);
	json_object_put(s.columns);
	json_object_put(s.about);
}
