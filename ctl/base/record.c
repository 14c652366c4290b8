// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "base/units.h"

const struct record *record_table(const void *record)
{
	return (*(record_type *const *)record)();
}

const char *field_key(const struct field *f)
{
	return f->key ?: f->name;
}

int field_no_choice(const struct field *f)
{
	int i = 0;

	while (f->names[i])
		i++;
	return i;
}

static void field_init(const struct field *f, void *at)
{
	switch (f->kind) {
	case FIELD_NUMBER:
	case FIELD_WHOLE:
		*(double *)at = NAN;
		break;
	case FIELD_EXACT:
		*(u64 *)at = f->none;
		break;
	case FIELD_CHOICE:
		*(int *)at = field_no_choice(f);
		break;
	case FIELD_PART:
	case FIELD_INLINE:
		record_init(at, f->type);
		break;
	case FIELD_ARRAY:
	case FIELD_MAP:
		((struct array *)at)->type = f->type;
		break;
	default:
		break;
	}
}

void *record_init(void *record, record_type *type)
{
	memset(record, 0, type()->size);
	*(record_type **)record = type;
	for_each_field(f, type())
		field_init(f, record + f->offset);
	return record;
}

void *record_new(record_type *type)
{
	return record_init(must(malloc(type()->size)), type);
}

const void *record_blank(record_type *type)
{
	struct record *table = (struct record *)type();

	if (!table->blank)
		table->blank = record_new(type);
	return table->blank;
}

static void release(void *record)
{
	for_each_field(f, record_table(record)) {
		void *at = record + f->offset;

		if (f->kind == FIELD_TEXT)
			free(*(char **)at);
		else if (f->kind == FIELD_PART || f->kind == FIELD_INLINE)
			release(at);
		else if (f->kind == FIELD_ARRAY || f->kind == FIELD_MAP)
			array_empty(at);
		else if (f->kind == FIELD_DOCUMENT)
			document_put(*(struct json_object **)at);
		else if (f->kind == FIELD_BOX)
			record_free(*(void **)at);
	}
}

void record_free(void *record)
{
	if (record)
		release(record);
	free(record);
}

void record_clear(void *record)
{
	record_type *type = *(record_type **)record;

	if (!type)
		return;
	release(record);
	record_init(record, type);
}

bool field_known(const struct field *f, const void *record)
{
	const void *at = record + f->offset;
	const struct array *array = at;
	const struct maybe *answer = at;

	switch (f->kind) {
	case FIELD_NUMBER:
	case FIELD_WHOLE:
		return isfinite(*(const double *)at);
	case FIELD_EXACT:
		return *(const u64 *)at != f->none;
	case FIELD_FLAG:
	case FIELD_WORD:
		return *(const char *)at;
	case FIELD_MAYBE:
		return answer->yes || answer->no;
	case FIELD_CHOICE:
		return f->names[*(const int *)at];
	case FIELD_CPUS:
		return ((const struct list *)at)->n;
	case FIELD_PART:
	case FIELD_INLINE:
		return record_known(at);
	case FIELD_ARRAY:
	case FIELD_MAP:
		return array->n || array->known;
	default:
		return *(void *const *)at;
	}
}

bool record_known(const void *record)
{
	for_each_field(f, record_table(record))
		if (field_known(f, record))
			return true;
	return false;
}

/* Gives @record, which is a copy byte for byte, its own texts and arrays. */
static void unshare_parts(void *record)
{
	for_each_field(f, record_table(record)) {
		void *at = record + f->offset;
		struct array *array = at, shared;

		if (f->kind == FIELD_TEXT && *(char **)at)
			*(char **)at = must(strdup(*(char **)at));
		if (f->kind == FIELD_PART || f->kind == FIELD_INLINE)
			unshare_parts(at);
		if (f->kind != FIELD_ARRAY && f->kind != FIELD_MAP)
			continue;
		shared = *array;
		*array = (struct array){ shared.type, .known = shared.known };
		for_each(item, shared)
			record_assign(array_append(array), item);
	}
}

/* A record that holds a document is moved, and never copied. */
void record_assign(void *to, const void *from)
{
	record_clear(to);
	memcpy(to, from, record_table(from)->size);
	unshare_parts(to);
}

void record_take(void *to, void *from)
{
	record_clear(to);
	memcpy(to, from, record_table(from)->size);
	record_init(from, *(record_type **)from);
}

void *array_append(struct array *a)
{
	/* Its room doubles at each power of two. */
	if (!(a->n & (a->n - 1)))
		a->item = must(reallocarray(a->item, MAX(2 * a->n, 1),
					    sizeof(*a->item)));
	a->item[a->n] = record_new(a->type);
	return a->item[a->n++];
}

void array_remove(struct array *a, size_t index)
{
	record_free(a->item[index]);
	memmove(a->item + index, a->item + index + 1,
		(--a->n - index) * sizeof(*a->item));
}

void array_empty(struct array *a)
{
	for_each(item, *a)
		record_free(item);
	free(a->item);
	*a = (struct array){ a->type };
}

void set_text(char **text, const char *value)
{
	char *copy = value ? must(strdup(value)) : NULL;

	free(*text);
	*text = copy;
}

void set_textf(char **text, const char *fmt, ...)
{
	char *old = *text;

	*text = format_args(fmt);
	free(old);
}
