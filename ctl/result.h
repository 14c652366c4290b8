/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A result is a JSON tree. Measuring fills it, judging adds to it, and each
 * rendering only reads it, so a saved result is as good as a fresh one.
 *
 * Readers take a dotted path ("tx.pps") and accept any tree, NULL included.
 * What is absent, null or of another type reads as unknown: NAN or NULL.
 */
#ifndef WR_RESULT_H
#define WR_RESULT_H

#include <json-c/json.h>

#include "util.h"

#define RESULT_SCHEMA 1

json_object *res_get(json_object *o, const char *path);
double res_num(json_object *o, const char *path);
const char *res_str(json_object *o, const char *path);
/* Exact, and 0 when unknown: for arithmetic on counters known to be there. */
u64 res_u64(json_object *o, const char *path);
bool res_true(json_object *o, const char *path);
bool res_is(json_object *o, const char *path, const char *text);
size_t res_len(json_object *o, const char *path);
json_object *res_at(json_object *o, const char *path, size_t index);

#define res_for_each(item, o, path)                                        \
	for (size_t item##_i = 0; item##_i < res_len(o, path) &&           \
				  ((item) = res_at(o, path, item##_i), 1); \
	     item##_i++)

/* Writers set one key of an object, or with a NULL key append to an array. */
json_object *res_new(void);
/* A deep copy; NULL for NULL. */
json_object *res_copy(json_object *o);
/* Takes over @value, which is null when NULL, and returns it. */
json_object *res_set(json_object *o, const char *key, json_object *value);
json_object *res_object(json_object *o, const char *key);
json_object *res_array(json_object *o, const char *key);
void res_set_u64(json_object *o, const char *key, u64 value);
void res_set_bool(json_object *o, const char *key, bool value);
/* NAN and infinities become null. */
void res_set_num(json_object *o, const char *key, double value);
/* NULL becomes null, and each byte that is not UTF-8 a question mark. */
void res_set_str(json_object *o, const char *key, const char *value);
__printf(3, 4) void res_set_fmt(json_object *o, const char *key,
				const char *fmt, ...);
/* Appends a sentence to the "warnings" of @o. */
__printf(2, 3) void res_warn(json_object *o, const char *fmt, ...);
/* Adds those "warnings" of @from that @o does not have yet. */
void res_take_warnings(json_object *o, json_object *from);

/* About the memory that parsing @text takes, which may be 300 times its size. */
size_t res_parse_cost(const char *text, size_t len);

struct wr_hist;

/* Sets { min, mean, p50, p99, p999, max }, or null for an empty histogram. */
json_object *res_set_latency(json_object *o, const char *key,
			     const struct wr_hist *hist);

#endif
