// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>
#include <json-c/json_visit.h>

#include "base/format.h"
#include "base/json.h"
#include "base/units.h"

/* The layout of every record in a map. */
struct map_item {
	record_type *type;
	char *key, *text;
};

/* json-c gives each object a hash table, and each array room to grow. */
size_t json_parse_cost(const char *text, size_t len)
{
	static const u16 costs[256] = { ['{'] = 800, ['['] = 400, [','] = 100 };
	size_t cost = len;

	while (len--)
		cost += costs[(u8)*text++];
	return cost;
}

/*
 * When strict, json-c 0.18 takes a byte above 127 for a control character. So it
 * is lenient from such a byte, which only a string may hold, to the next quote.
 */
json_object *json_parse_strictly(json_tokener *parser, int flags,
				 const char *text, size_t len, size_t *used)
{
	json_object *json;

	*used = 0;
	do {
		bool wide = *used < len && !isascii(text[*used]);
		size_t end = *used;

		while (end < len &&
		       (wide ? text[end] != '"' : isascii(text[end])))
			end++;
		json_tokener_set_flags(
			parser, flags | (wide ? 0 : JSON_TOKENER_STRICT));
		json = json_tokener_parse_ex(parser, text + *used,
					     (int)(end - *used));
		*used += json_tokener_get_parse_end(parser);
		if (*used < end)
			break;
	} while (*used < len &&
		 json_tokener_get_error(parser) == json_tokener_continue);
	return json;
}

void document_put(json_object *document)
{
	json_object_put(document);
}

static bool is_bare(const struct record *table)
{
	return table->fields->name && !*field_key(table->fields);
}

/* Whether @record has the field at all. */
static bool applies(const struct field *f, const void *record)
{
	char *const *command = record + f->with;

	return !f->commands ||
	       strstr(f->commands, TEXTF(" %s ", *command ?: ""));
}

static bool is_shown_unknown(const struct field *f, const void *record)
{
	if (f->when)
		return *(const int *)(record + f->with) == f->when - 1;
	for_each_field(other, record_table(record))
		if (other->offset == f->with)
			return field_known(other, record);
	return f->absence != ABSENT_OMIT;
}

static json_object *new_number(double value)
{
	if (value == rint(value) && fabs(value) < 0x1p63)
		return json_object_new_int64((s64)value);
	/* Fifteen digits hide the noise of binary fractions. */
	return json_object_new_double_s(value, TEXTF("%.15g", value));
}

json_object *json_new_text(const char *text)
{
	char *clean = must(strdup(text));
	json_object *json;
	u32 code;

	for (size_t i = 0, len; clean[i]; i += len ?: 1) {
		len = utf8_decode((u8 *)clean + i, &code);
		if (!len)
			clean[i] = '?';
	}
	json = must(json_object_new_string(clean));
	free(clean);
	return json;
}

/* With a NULL @key, appends to an array. */
static void put(json_object *to, const char *key, json_object *value)
{
	if (key ? json_object_object_add(to, key, value) :
		  json_object_array_add(to, value))
		must(NULL);
}

static json_object *new_list(const struct field *f, const void *at,
			     field_filter *filter)
{
	json_object *json = must(f->kind == FIELD_MAP ?
					 json_object_new_object() :
					 json_object_new_array());
	const struct array *array = at;
	const struct list *cpus = at;

	if (f->kind == FIELD_CPUS) {
		for (unsigned int i = 0; i < cpus->n; i++)
			put(json, NULL, must(new_number(cpus->item[i])));
		return json;
	}
	for_each(item, *array) {
		const struct map_item *pair = item;

		if (f->kind == FIELD_MAP)
			put(json, pair->key, json_new_text(pair->text));
		else
			put(json, NULL, json_encode_some(item, filter));
	}
	return json;
}

static json_object *encode_field(const struct field *f, const void *record,
				 field_filter *filter)
{
	const bool is_known = field_known(f, record);
	const void *at = record + f->offset;

	if (!is_known && f->absence == ABSENT_NULL)
		return NULL;
	switch (f->kind) {
	case FIELD_NUMBER:
	case FIELD_WHOLE:
		return is_known ? must(new_number(*(const double *)at)) : NULL;
	case FIELD_EXACT:
		return must(json_object_new_uint64(*(const u64 *)at));
	case FIELD_FLAG:
	case FIELD_MAYBE:
		if (!is_known && f->kind == FIELD_MAYBE)
			return NULL;
		return must(json_object_new_boolean(*(const bool *)at));
	case FIELD_TEXT:
		return is_known ? json_new_text(*(char *const *)at) : NULL;
	case FIELD_WORD:
		return is_known ? json_new_text(at) : NULL;
	case FIELD_CHOICE:
		return is_known ? json_new_text(f->names[*(const int *)at]) :
				  NULL;
	case FIELD_PART:
		if (!is_known && f->absence != ABSENT_KEEP)
			return NULL;
		return json_encode_some(at, filter);
	case FIELD_DOCUMENT:
		return json_object_get(*(json_object *const *)at);
	default:
		return new_list(f, at, filter);
	}
}

static void encode_fields(json_object *to, const void *record,
			  const char *prefix, field_filter *filter)
{
	for_each_field(f, record_table(record)) {
		bool is_known = field_known(f, record);

		if (!applies(f, record))
			continue;
		if (f->kind == FIELD_INLINE) {
			if (is_known || f->absence != ABSENT_OMIT)
				encode_fields(to, record + f->offset,
					      f->prefix ?: prefix, filter);
			continue;
		}
		if (!is_known && !is_shown_unknown(f, record))
			continue;
		if (!filter || filter(f))
			put(to, TEXTF("%s%s", prefix, field_key(f)),
			    encode_field(f, record, filter));
	}
}

json_object *json_encode_some(const void *record, field_filter *filter)
{
	const struct record *table = record_table(record);
	json_object *json;

	if (is_bare(table))
		return encode_field(table->fields, record, filter);
	json = must(json_object_new_object());
	encode_fields(json, record, "", filter);
	return json;
}

void json_encode_more(json_object *json, const void *record)
{
	encode_fields(json, record, "", NULL);
}

struct decoder {
	bool strict;
	size_t *memory; /* the bytes that arrays may still take */
};

static int decode(struct decoder *d, json_object *json, void *record);

static bool is_number(json_object *json)
{
	return json_object_is_type(json, json_type_int) ||
	       json_object_is_type(json, json_type_double);
}

/* Other programs save a whole number as 1.0, or as 1.8e+18. */
static bool is_whole_double(json_object *json)
{
	double value = json_object_get_double(json);

	return json_object_is_type(json, json_type_double) &&
	       value == floor(value) && fabs(value) < 0x1p63;
}

static bool has_type_of(const struct field *f, json_object *json)
{
	static const json_type types[] = {
		[FIELD_EXACT] = json_type_int,
		[FIELD_FLAG] = json_type_boolean,
		[FIELD_MAYBE] = json_type_boolean,
		[FIELD_TEXT] = json_type_string,
		[FIELD_WORD] = json_type_string,
		[FIELD_CHOICE] = json_type_string,
		[FIELD_CPUS] = json_type_array,
		[FIELD_PART] = json_type_object,
		[FIELD_ARRAY] = json_type_array,
		[FIELD_MAP] = json_type_object,
		[FIELD_DOCUMENT] = json_type_object,
		[FIELD_BOX] = json_type_object,
	};

	if (f->kind == FIELD_NUMBER || f->kind == FIELD_WHOLE)
		return is_number(json);
	if (f->kind == FIELD_EXACT && is_whole_double(json))
		return true;
	return json_object_is_type(json, types[f->kind]);
}

static int misfit(const struct decoder *d, const struct field *f,
		  json_object *json)
{
	if (!d->strict)
		return 0;
	if (f->max)
		return refuse("'%s' must be a whole number from %llu to %llu",
			      field_key(f), f->min, f->max);
	return refuse("a request takes no %.40s for '%s'",
		      json_object_to_json_string(json), field_key(f));
}

static int charge(struct decoder *d, record_type *type)
{
	if (*d->memory < type()->size)
		return refuse("its figures would take too much memory");
	*d->memory -= type()->size;
	return 0;
}

static int decode_choice(const struct decoder *d, const struct field *f,
			 json_object *json, int *choice)
{
	for (size_t i = 0; i < f->nr_names; i++) {
		if (text_is(f->names[i], json_object_get_string(json))) {
			*choice = (int)i;
			return 0;
		}
	}
	*choice = field_no_choice(f);
	return misfit(d, f, json);
}

static int decode_cpus(const struct decoder *d, const struct field *f,
		       json_object *json, struct list *cpus)
{
	for (size_t i = 0; i < json_object_array_length(json); i++) {
		json_object *item = json_object_array_get_idx(json, i);
		double cpu = json_object_get_double(item);

		if (i == LIST_MAX || !is_number(item) ||
		    !(cpu >= 0 && cpu < LIST_MAX))
			return misfit(d, f, json);
		cpus->item[cpus->n++] = (u16)cpu;
	}
	return 0;
}

static int decode_array(struct decoder *d, json_object *json, struct array *a)
{
	int err = 0;

	a->known = true;
	for (size_t i = 0; !err && i < json_object_array_length(json); i++) {
		err = charge(d, a->type);
		if (!err)
			err = decode(d, json_object_array_get_idx(json, i),
				     array_append(a));
	}
	return err;
}

static int decode_map(const struct decoder *d, const struct field *f,
		      json_object *json, struct array *a)
{
	json_object_object_foreach(json, key, value) {
		struct map_item *pair;

		if (!value)
			continue;
		if (!json_object_is_type(value, json_type_string))
			return misfit(d, f, value);
		pair = array_append(a);
		set_text(&pair->key, key);
		set_text(&pair->text, json_object_get_string(value));
	}
	return 0;
}

static int decode_field(struct decoder *d, const struct field *f,
			json_object *json, void *at)
{
	/* A setting with a range has no default, unless it may be left out. */
	if (!json && (!f->max || f->absence != ABSENT_USUAL))
		return 0;
	if (!has_type_of(f, json))
		return misfit(d, f, json);
	switch (f->kind) {
	case FIELD_NUMBER:
	case FIELD_WHOLE:
		*(double *)at = json_object_get_double(json);
		return 0;
	case FIELD_EXACT:
		*(u64 *)at = json_object_get_uint64(json);
		if (json_object_get_int64(json) < 0 || *(u64 *)at < f->min ||
		    (f->max && *(u64 *)at > f->max))
			return misfit(d, f, json);
		return 0;
	case FIELD_FLAG:
		*(bool *)at = json_object_get_boolean(json);
		return 0;
	case FIELD_MAYBE:
		*(struct maybe *)at = maybe(json_object_get_boolean(json));
		return 0;
	case FIELD_TEXT:
		set_text(at, json_object_get_string(json));
		return 0;
	case FIELD_WORD:
		if (snprintf(at, f->size, "%s", json_object_get_string(json)) >=
		    (int)f->size)
			return misfit(d, f, json);
		return 0;
	case FIELD_CHOICE:
		return decode_choice(d, f, json, at);
	case FIELD_CPUS:
		return decode_cpus(d, f, json, at);
	case FIELD_ARRAY:
		return decode_array(d, json, at);
	case FIELD_MAP:
		return decode_map(d, f, json, at);
	case FIELD_DOCUMENT:
		*(json_object **)at = json_object_get(json);
		return 0;
	case FIELD_BOX:
		if (charge(d, f->type))
			return ERR_REFUSED;
		*(void **)at = record_new(f->type);
		return decode(d, json, *(void **)at);
	default:
		return decode(d, json, at);
	}
}

static int decode_fields(struct decoder *d, json_object *json, void *record,
			 const char *prefix)
{
	for_each_field(f, record_table(record)) {
		void *at = record + f->offset;
		const char *key = TEXTF("%s%s", prefix, field_key(f));
		int err;

		if (!applies(f, record))
			continue;
		if (f->kind == FIELD_INLINE)
			err = decode_fields(d, json, at, f->prefix ?: prefix);
		else if (*key)
			err = decode_field(
				d, f, json_object_object_get(json, key), at);
		else
			err = decode_field(d, f, json, at);
		if (err)
			return err;
	}
	return 0;
}

static bool has_key(const struct record *table, const char *key)
{
	for_each_field(f, table)
		if (f->kind == FIELD_INLINE ? has_key(f->type(), key) :
					      !strcmp(field_key(f), key))
			return true;
	return false;
}

static int decode(struct decoder *d, json_object *json, void *record)
{
	if (d->strict && !is_bare(record_table(record))) {
		if (!json_object_is_type(json, json_type_object))
			return refuse(
				"the request has a list of the wrong kind");
		json_object_object_foreach(json, key, value)
			if (value && !has_key(record_table(record), key))
				return refuse(
					"'%.40s' is not a key of this request",
					key);
	}
	return decode_fields(d, json, record, "");
}

int json_decode(json_object *json, void *record, size_t *memory)
{
	size_t all = DECODE_MEMORY_MAX;

	return decode(&(struct decoder){ false, memory ?: &all }, json, record);
}

int json_decode_request(json_object *json, void *record)
{
	size_t memory = DECODE_MEMORY_MAX;

	return decode(&(struct decoder){ true, &memory }, json, record);
}

static int check_number(json_object *o, int flags, json_object *parent,
			const char *key, size_t *index, void *arg)
{
	if (json_object_is_type(o, json_type_double) &&
	    !isfinite(json_object_get_double(o)))
		return JSON_C_VISIT_RETURN_ERROR;
	return JSON_C_VISIT_RETURN_CONTINUE;
}

bool json_is_finite(json_object *json)
{
	return !json_c_visit(json, 0, check_number, NULL);
}
