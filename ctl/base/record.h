/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A record is a struct with a table of its fields. The table drives copying,
 * freeing, JSON and the schema, so they cannot disagree.
 *
 * Every field starts unknown: NAN, NULL, or the choice that has no name. A part
 * of which nothing is known is itself unknown, yet can be read. So records are
 * made by UNKNOWN(), DEFINE_LOCAL() or array_add(), and never from zeros.
 *
 * A record owns its texts and its arrays.
 */
#ifndef WR_BASE_RECORD_H
#define WR_BASE_RECORD_H

#include "base/util.h"

struct record;
/* Each record's first member. */
typedef const struct record *record_type(void);

enum field_kind {
	FIELD_NUMBER, /* double */
	FIELD_WHOLE, /* a double that counts something */
	FIELD_EXACT, /* u64: an id, a setting or a clock's reading, but no figure */
	FIELD_FLAG, /* bool */
	FIELD_MAYBE, /* struct maybe */
	FIELD_TEXT, /* char * */
	FIELD_WORD, /* char[] */
	FIELD_CHOICE, /* an int or enum that indexes @names */
	FIELD_CPUS, /* struct list */
	FIELD_PART, /* a record */
	FIELD_INLINE, /* a record whose keys stand among its parent's */
	FIELD_ARRAY, /* of records */
	FIELD_MAP, /* an array of struct pair, which JSON has as an object */
	FIELD_DOCUMENT, /* JSON as it was read */
	FIELD_BOX, /* a pointer to a record, which is decoded but not encoded */
};

/* How JSON has a field that is unknown. */
enum absence {
	ABSENT_USUAL, /* null; but false, 0 or [] for a flag, an exact or a list */
	ABSENT_OMIT,
	ABSENT_NULL,
	ABSENT_KEEP, /* a part is an object of nulls */
};

struct field {
	const char *name, *help;
	enum field_kind kind;
	size_t offset, size;
	record_type *type;
	const char *const *names;
	size_t nr_names;

	const char *key; /* if it is not the @name; "" to stand for the record */
	const char *prefix; /* for the keys of an inline record */
	/*
	 * An unknown field is left out unless the field at @with is known, or the
	 * int there is @when - 1. One with @commands exists only if the text there
	 * is among them.
	 */
	const char *commands;
	size_t with;
	int when;
	enum absence absence;

	u64 min, max, none; /* an exact's range in a request, and its unknown */
	int attribute; /* of the module's netlink family, that fills it */
	bool required; /* every release gives the key, if the command succeeds */
};

struct record {
	const char *name;
	size_t size;
	const struct field *fields; /* ends in one with no name */
	void *blank;
};

/* Neither is set when it is unknown. */
struct maybe {
	bool yes, no;
};

/* Its items never move. An empty one is unknown until @known is set. */
#define ARRAY_OF(tag, item_type)   \
	struct tag {               \
		record_type *type; \
		size_t n;          \
		bool known;        \
		item_type **item;  \
	}
ARRAY_OF(array, void);

#define for_each(p, a)                                                     \
	for (typeof(*(a).item) p, *p##_at = (a).item;                      \
	     p##_at && p##_at < (a).item + (a).n && ((p) = *p##_at, true); \
	     p##_at++)
#define index_of(p, a) ((size_t)(p##_at - (a).item))

void *record_init(void *record, record_type *type);
void *record_new(record_type *type);
/* Accepts NULL. */
void record_free(void *record);
/* Frees what it owns, and leaves it unknown. Accepts zeros. */
void record_clear(void *record);
bool record_known(const void *record);
/* One of which nothing is known. */
const void *record_blank(record_type *type);
void record_assign(void *to, const void *from);
void record_take(void *to, void *from);
void *array_append(struct array *array);
void array_remove(struct array *array, size_t index);
void array_empty(struct array *array);

#define UNKNOWN(tag) (*(struct tag *)record_init(&(struct tag){}, tag##_type))
#define BLANK(tag) ((const struct tag *)record_blank(tag##_type))
/* Declares a record that is cleared as it goes out of scope. */
#define DEFINE_LOCAL(tag, name) \
	struct tag name __cleanup(record_clear) = UNKNOWN(tag)

/* Both first clear @to, and a move leaves @from unknown. */
#define record_copy(to, from) \
	record_assign(1 ? (to) : (typeof(to))0, 1 ? (from) : (to))
#define record_move(to, from) record_take(to, 1 ? (from) : (to))

#define array_add(a) ((typeof(*(a)->item))array_append((struct array *)(a)))
#define array_delete(a, index) array_remove((struct array *)(a), index)
#define array_clear(a) array_empty((struct array *)(a))
/* Past the end, or for an unknown index, it is a blank. */
#define array_at(a, index)                                               \
	((double)(index) >= 0 && (double)(index) < (double)(a).n ?       \
		 (const typeof(**(a).item) *)(a).item[(size_t)(index)] : \
		 (const typeof(**(a).item) *)record_blank((a).type))

/* For tables that name a member by its offset. */
#define FIGURE_AT(record, offset) (*(double *)((char *)(record) + (offset)))
#define ARRAY_AT(record, offset) \
	(*(const struct array *)((const char *)(record) + (offset)))

/* NULL makes it unknown. */
void set_text(char **text, const char *value);
/* The arguments may include the old text. */
__printf(2, 3) void set_textf(char **text, const char *fmt, ...);

/* For those that walk the tables. */
#define for_each_field(f, table) \
	for (const struct field *f = (table)->fields; f->name; f++)
const struct record *record_table(const void *record);
const char *field_key(const struct field *f);
bool field_known(const struct field *f, const void *record);
int field_no_choice(const struct field *f);

static inline bool known(double figure)
{
	return !isnan(figure);
}

/* Only where a figure that is unknown is meant to add nothing. */
static inline double or_zero(double figure)
{
	return isnan(figure) ? 0 : figure;
}

/* Unlike fmax(), these keep an unknown. */
static inline double higher(double a, double b)
{
	return isnan(a) || a > b ? a : b;
}

static inline double lower(double a, double b)
{
	return isnan(a) || a < b ? a : b;
}

static inline struct maybe maybe(bool value)
{
	return (struct maybe){ value, !value };
}

static inline bool text_is(const char *text, const char *value)
{
	return text && value && !strcmp(text, value);
}

#endif
