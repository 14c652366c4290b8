// SPDX-License-Identifier: GPL-2.0
/* Prints the JSON Schema of a result, from the tables of its records. */
#include <json-c/json.h>

#include "model/model.h"

static json_object *definitions;

static json_object *put(json_object *to, const char *key, json_object *value)
{
	if (key)
		json_object_object_add(to, key, value);
	else
		json_object_array_add(to, value);
	return value;
}

static void put_text(json_object *to, const char *key, const char *text)
{
	put(to, key, json_object_new_string(text));
}

static json_object *object_at(json_object *o, const char *key)
{
	return json_object_object_get(o, key) ?:
		       put(o, key, json_object_new_object());
}

static json_object *list_at(json_object *o, const char *key)
{
	return json_object_object_get(o, key) ?:
		       put(o, key, json_object_new_array());
}

static bool may_be_null(const struct field *f)
{
	if (f->absence != ABSENT_USUAL)
		return f->absence == ABSENT_NULL;
	return f->kind != FIELD_EXACT && f->kind != FIELD_FLAG &&
	       f->kind != FIELD_CPUS && f->kind != FIELD_ARRAY &&
	       f->kind != FIELD_MAP && *field_key(f);
}

static void describe_record(json_object *o, const struct record *table);

static void describe_type(json_object *o, const struct field *f)
{
	static const char *const types[] = {
		[FIELD_NUMBER] = "number",   [FIELD_WHOLE] = "integer",
		[FIELD_EXACT] = "integer",   [FIELD_FLAG] = "boolean",
		[FIELD_MAYBE] = "boolean",   [FIELD_TEXT] = "string",
		[FIELD_WORD] = "string",     [FIELD_CHOICE] = "string",
		[FIELD_CPUS] = "array",	     [FIELD_PART] = "object",
		[FIELD_ARRAY] = "array",     [FIELD_MAP] = "object",
		[FIELD_DOCUMENT] = "object",
	};

	put_text(list_at(o, "type"), NULL, types[f->kind]);
	if (may_be_null(f))
		put_text(list_at(o, "type"), NULL, "null");
	if (f->kind == FIELD_PART)
		describe_record(o, f->type());
	if (f->kind == FIELD_ARRAY)
		describe_record(object_at(o, "items"), f->type());
	if (f->kind == FIELD_CPUS)
		put_text(object_at(o, "items"), "type", "integer");
	if (f->kind == FIELD_MAP)
		put_text(object_at(o, "additionalProperties"), "type",
			 "string");
	if (f->kind == FIELD_DOCUMENT)
		put_text(o, "$ref", "#");
	/* A key that is a number or a choice cannot list its values. */
	if (f->kind != FIELD_CHOICE || (f->key && *f->key))
		return;
	for (size_t i = 0; i < f->nr_names; i++)
		if (f->names[i] ||
		    (i == (size_t)field_no_choice(f) && may_be_null(f)))
			put(list_at(o, "enum"), NULL,
			    f->names[i] ? json_object_new_string(f->names[i]) :
					  NULL);
}

/* @in is the inline field that the keys come from, if any. */
static void describe_fields(json_object *o, json_object *required,
			    const struct record *table, const struct field *in)
{
	for_each_field(f, table) {
		const char *prefix = in && in->prefix ? in->prefix : "";
		json_object *property;
		char text[256];

		if (f->kind == FIELD_INLINE && !f->commands)
			describe_fields(o, required, f->type(), f);
		if (f->kind == FIELD_INLINE)
			continue;
		snprintf(text, sizeof(text), "%s%s", prefix, field_key(f));
		property = object_at(object_at(o, "properties"), text);
		if (f->required && !*prefix)
			put_text(list_at(required, "required"), NULL, text);
		snprintf(text, sizeof(text), "%s%s%s", f->help,
			 *prefix ? ". " : "", *prefix ? in->help : "");
		if (!json_object_object_get(property, "description"))
			put_text(property, "description", text);
		describe_type(property, f);
	}
}

static void describe_record(json_object *o, const struct record *table)
{
	json_object *definition;
	char path[128];

	if (!*field_key(table->fields)) {
		describe_type(o, table->fields);
		return;
	}
	snprintf(path, sizeof(path), "#/$defs/%s", table->name);
	put_text(o, "$ref", path);
	if (json_object_object_get(definitions, table->name))
		return;
	definition = object_at(definitions, table->name);
	describe_fields(definition, definition, table, NULL);
}

static json_object *add_case(json_object *schema)
{
	return put(list_at(schema, "allOf"), NULL, json_object_new_object());
}

/* What a command's result must have, it must have only if the command succeeded. */
static void describe_variant(json_object *schema, const struct field *f)
{
	json_object *o = add_case(schema), *then = object_at(o, "then");
	json_object *command = object_at(
		object_at(object_at(o, "if"), "properties"), "command");
	char *names = must(strdup(f->commands)), *rest;

	for (char *name = strtok_r(names, " ", &rest); name;
	     name = strtok_r(NULL, " ", &rest))
		put_text(list_at(command, "enum"), NULL, name);
	free(names);
	put(then, "if",
	    json_tokener_parse("{'properties':{'ok':{'const':true}}}"));
	describe_fields(then, object_at(then, "then"), f->type(), NULL);
}

int main(void)
{
	json_object *schema = json_object_new_object(), *failed;

	definitions = json_object_new_object();
	put_text(schema, "$schema",
		 "https://json-schema.org/draft/2020-12/schema");
	put_text(schema, "title", "A result of wirerate");
	put_text(
		schema, "description",
		"Later releases may add keys. Unknown is null. 'make schema' writes this file.");
	put_text(schema, "type", "object");
	describe_fields(schema, schema, result_type(), NULL);
	failed = add_case(schema);
	put(failed, "if",
	    json_tokener_parse("{'properties':{'ok':{'const':false}}}"));
	put_text(list_at(object_at(failed, "then"), "required"), NULL, "error");
	for_each_field(f, result_type())
		if (f->commands && f->kind == FIELD_INLINE)
			describe_variant(schema, f);
	put(schema, "$defs", definitions);
	puts(json_object_to_json_string_ext(schema,
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	return 0;
}
