// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include <json-c/json.h>

#include "base/json.h"
#include "base/lines.h"
#include "judge/judge.h"
#include "output/report/saved.h"

#define CHUNK 65536

/* A NUL must follow the @len bytes. */
static bool is_blank(const char *text, size_t len)
{
	return strspn(text, " \t\r\n") == len;
}

static int check_load(size_t bytes, size_t memory)
{
	if (bytes > SAVED_BYTES_MAX)
		return refuse("a report reads at most %d MiB in all",
			      SAVED_BYTES_MAX >> 20);
	if (memory > SAVED_MEMORY_MAX)
		return refuse("a report takes at most %d GiB of memory",
			      SAVED_MEMORY_MAX >> 30);
	return 0;
}

static int parse(FILE *file, json_tokener *parser, struct report_load *load,
		 json_object **saved)
{
	enum json_tokener_error state = json_tokener_continue;
	static char chunk[CHUNK + 1];
	bool empty = true;
	size_t len, used, line = 1;
	struct skim skim = {};
	struct stat st;

	/* By its size, a file is refused before it has filled the memory. */
	if (!fstat(fileno(file), &st) &&
	    check_load(load->bytes + st.st_size, 0))
		return ERR_REFUSED;
	while ((len = fread(chunk, 1, CHUNK, file))) {
		chunk[len] = '\0';
		if (empty && !strncmp(chunk, UTF8_MARK, strlen(UTF8_MARK)))
			memset(chunk, ' ', strlen(UTF8_MARK));
		load->bytes += len;
		if (load->skim)
			len = skim_piece(&skim, chunk, len);
		load->memory += json_parse_cost(chunk, len);
		if (check_load(load->bytes, load->memory))
			return ERR_REFUSED;
		errno = 0;
		used = 0;
		empty &= is_blank(chunk, len);
		if (state == json_tokener_continue) {
			*saved = json_parse_strictly(
				parser, JSON_TOKENER_ALLOW_TRAILING_CHARS,
				chunk, len, &used);
			state = json_tokener_get_error(parser);
		}
		for (size_t i = 0; i < used; i++)
			line += chunk[i] == '\n';
		/* With no memory json-c stops short, and 0.16 even reports no error. */
		if (errno == ENOMEM && !is_blank(chunk + used, len - used))
			return fail("out of memory");
		if (state == json_tokener_error_depth)
			return refuse(
				"it nests deeper than %d levels, which no result does",
				SAVED_DEPTH_MAX);
		if (state != json_tokener_success &&
		    state != json_tokener_continue)
			return refuse(
				"it is not JSON (%s, on line %zu); --save writes a result",
				json_tokener_error_desc(state), line);
		if (!is_blank(chunk + used, len - used))
			return refuse(
				"more follows its first JSON document; of --json-stream, keep the last line");
	}
	if (ferror(file))
		return refuse("cannot read it: %m");
	if (empty)
		return refuse("it is empty; --save writes a result");
	if (state == json_tokener_continue)
		return refuse("it is truncated; copy or save it again");
	return 0;
}

static int check(const struct result *saved)
{
	const char *command = saved->command;

	if (saved->schema > RESULT_SCHEMA)
		return refuse(
			"it has schema %g, from a newer wirerate; this one reads schema %d, so upgrade it",
			saved->schema, RESULT_SCHEMA);
	if (saved->schema != RESULT_SCHEMA || !command)
		return refuse(
			"it is not a result of wirerate; --save writes one");
	if (!is_command(command))
		return refuse(
			"it is a result of '%.40s', which this wirerate lacks; a newer one may read it",
			command);
	return 0;
}

static void put_text(json_object *json, const char *key, const char *text)
{
	if (text && json_object_is_type(json, json_type_object))
		json_object_object_add(json, key, json_new_text(text));
}

static void hide_secrets(struct result *result, json_object *json)
{
	if (!result_hide_secrets(result))
		return;
	put_text(json, "command_line", result->command_line);
	put_text(json_object_object_get(json, "error"), "message",
		 result->error.message);
	for_each(option, result->options)
		put_text(json_object_object_get(json, "options"), option->key,
			 option->text);
}

/* From the runs. Release 1.0 saved only the share of the slower way of raw frames. */
static void make_summary(struct comparison *c)
{
	DEFINE_LOCAL(comparison, copy);

	record_copy(&copy, c);
	for (enum way way = 0; way < WAYS; way++) {
		struct flood *raw = &copy.raw[way];
		DEFINE_LOCAL(raw_port, slower);

		if (!raw->ports.n ||
		    known(array_at(raw->ports, 0)->rx.line_percent))
			continue;
		record_copy(&slower, array_at(raw->ports, 0));
		slower.rx.line_percent = raw->arrived_percent;
		array_clear(&raw->ports);
		record_move(array_add(&raw->ports), &slower);
	}
	array_clear(&c->summary);
	summary_of_comparison(&c->summary, &copy);
}

/*
 * Brings a result of an earlier release up to date, so that no other code need
 * know of one. Release 1.0 saved no summary and no direction in a row of
 * throughput, and 1.1 saved secrets.
 */
static void migrate(struct result *result, json_object *json)
{
	make_summary(&result->compare);
	for (enum way way = 0; way < WAY_BOTH; way++)
		for_each(row, result->validate.way[way].throughput)
			row->direction = way;
	hide_secrets(result, json);
}

static int decode(json_object *json, const char *path, struct report_load *load,
		  struct saved *saved)
{
	size_t memory = SAVED_MEMORY_MAX - load->decoded;
	struct result *result;

	if (!json_is_finite(json))
		return refuse(
			"it has NaN or an infinite number, which JSON lacks; write null");
	if (json_decode(json, saved, &memory))
		return check_load(0, SIZE_MAX);
	if (check(saved_result(saved)))
		return ERR_REFUSED;
	result = saved->result;
	load->decoded = SAVED_MEMORY_MAX - memory;
	set_text(&result->file, path);
	put_text(json, "file", path);
	migrate(result, json);
	return 0;
}

int report_load(struct report *report, const char *path,
		struct report_load *load)
{
	json_object *json = NULL;
	json_tokener *parser;
	FILE *file;
	int err;

	err = lines_open(path, &file);
	if (err)
		return err;
	parser = must(json_tokener_new_ex(SAVED_DEPTH_MAX));
	err = parse(file, parser, load, &json);
	if (!err)
		err = decode(json, path, load, array_add(&report->results));
	json_object_put(json);
	json_tokener_free(parser);
	if (file != stdin)
		fclose(file);
	return error_prefix(err, "'%s'", path);
}
