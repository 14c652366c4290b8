/* SPDX-License-Identifier: GPL-2.0 */
/* Records for a test to judge, written as JSON. Include this after cmocka.h. */
#ifndef WR_UNIT_PARSE_H
#define WR_UNIT_PARSE_H

#include <json-c/json.h>

#include "base/json.h"
#include "model/model.h"

static inline const struct field *field_named(const struct record *table,
					      const char *key)
{
	for_each_field(f, table) {
		size_t skip = f->prefix ? strlen(f->prefix) : 0;
		const struct field *inner;

		if (f->kind != FIELD_INLINE) {
			if (!strcmp(field_key(f), key))
				return f;
		} else if (!skip || !strncmp(key, f->prefix, skip)) {
			inner = field_named(f->type(), key + skip);
			if (inner)
				return inner;
		}
	}
	return NULL;
}

/* Decoding ignores a misspelt key, which would leave a test proving nothing. */
static inline void expect_keys(json_object *json, const struct record *table)
{
	if (json_object_is_type(json, json_type_array))
		for (size_t i = 0; i < json_object_array_length(json); i++)
			expect_keys(json_object_array_get_idx(json, i), table);
	if (!json_object_is_type(json, json_type_object))
		return;
	json_object_object_foreach(json, key, value) {
		const struct field *f = field_named(table, key);

		if (!f)
			fail_msg("struct %s has no '%s'", table->name, key);
		else if (f->type && f->kind != FIELD_MAP)
			expect_keys(value, f->type());
	}
}

/* Of two equal keys, the later one holds. Returns @record. */
static inline __printf(2, 3) void *parse_into(void *record, const char *fmt,
					      ...)
{
	size_t memory = DECODE_MEMORY_MAX;
	json_object *json;
	char *text = format_args(fmt);

	json = json_tokener_parse(text);
	assert_non_null(json);
	expect_keys(json, record_table(record));
	assert_int_equal(json_decode(json, record, &memory), 0);
	json_object_put(json);
	free(text);
	return record;
}

/* The caller frees these. */
#define NEW(tag) ((typeof(struct tag) *)record_new(tag##_type))
#define parse(tag, ...) \
	((typeof(struct tag) *)parse_into(NEW(tag), __VA_ARGS__))

#endif
