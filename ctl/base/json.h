/* SPDX-License-Identifier: GPL-2.0 */
/* Records to and from JSON, by their tables. */
#ifndef WR_BASE_JSON_H
#define WR_BASE_JSON_H

#include "base/error.h"
#include "base/record.h"

/* For decoding one message. */
#define DECODE_MEMORY_MAX (256 << 20)

struct json_object;
struct json_tokener;

typedef bool field_filter(const struct field *f);

/* Each byte that is not UTF-8 becomes a '?', here and in the texts of a record. */
struct json_object *json_new_text(const char *text);
/* The fields that @filter allows. */
struct json_object *json_encode_some(const void *record, field_filter *filter);
#define json_encode(record) json_encode_some(record, NULL)
/* Adds the keys of another record to such an object. */
void json_encode_more(struct json_object *json, const void *record);

/*
 * Fills a record that is still unknown. What is absent, null or of another type
 * stays so, and other keys are ignored. @memory has the bytes that arrays may
 * still take, or is NULL for the whole of DECODE_MEMORY_MAX.
 */
int json_decode(struct json_object *json, void *record, size_t *memory);
/* The same for a request, but refuses all that cannot be taken as it is. */
int json_decode_request(struct json_object *json, void *record);

/* Feeds @text to a strict @parser that has @flags too, and sets the bytes @used. */
struct json_object *json_parse_strictly(struct json_tokener *parser, int flags,
					const char *text, size_t len,
					size_t *used);
/* The parser lets NaN in, which would then make our own output invalid. */
bool json_is_finite(struct json_object *json);
/* About the memory that parsing @text takes, which may be 300 times its size. */
size_t json_parse_cost(const char *text, size_t len);
void document_put(struct json_object *document);

#endif
