// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include <wirerate/hist.h>

#include "result.h"

json_object *res_get(json_object *o, const char *path)
{
	while (o && *path) {
		size_t len = strcspn(path, ".");
		char key[64];

		snprintf(key, sizeof(key), "%.*s", (int)len, path);
		if (!json_object_object_get_ex(o, key, &o))
			return NULL;
		path += len + (path[len] == '.');
	}
	return o;
}

static json_object *typed(json_object *o, const char *path, json_type type)
{
	o = res_get(o, path);
	return json_object_is_type(o, type) ? o : NULL;
}

double res_num(json_object *o, const char *path)
{
	o = res_get(o, path);
	if (!typed(o, "", json_type_int) && !typed(o, "", json_type_double))
		return NAN;
	return json_object_get_double(o);
}

const char *res_str(json_object *o, const char *path)
{
	return json_object_get_string(typed(o, path, json_type_string));
}

u64 res_u64(json_object *o, const char *path)
{
	return json_object_get_uint64(typed(o, path, json_type_int));
}

bool res_true(json_object *o, const char *path)
{
	return json_object_get_boolean(typed(o, path, json_type_boolean));
}

bool res_is(json_object *o, const char *path, const char *text)
{
	const char *value = res_str(o, path);

	return value && !strcmp(value, text);
}

size_t res_len(json_object *o, const char *path)
{
	o = typed(o, path, json_type_array);
	return o ? json_object_array_length(o) : 0;
}

json_object *res_at(json_object *o, const char *path, size_t index)
{
	o = typed(o, path, json_type_array);
	return o ? json_object_array_get_idx(o, index) : NULL;
}

json_object *res_new(void)
{
	return must(json_object_new_object());
}

json_object *res_copy(json_object *o)
{
	json_object *copy = NULL;

	if (o && json_object_deep_copy(o, &copy, NULL))
		must(NULL);
	return copy;
}

json_object *res_set(json_object *o, const char *key, json_object *value)
{
	if (key ? json_object_object_add(o, key, value) :
		  json_object_array_add(o, value))
		must(NULL);
	return value;
}

json_object *res_object(json_object *o, const char *key)
{
	return res_set(o, key, res_new());
}

json_object *res_array(json_object *o, const char *key)
{
	return res_set(o, key, must(json_object_new_array()));
}

void res_set_u64(json_object *o, const char *key, u64 value)
{
	res_set(o, key, must(json_object_new_uint64(value)));
}

void res_set_bool(json_object *o, const char *key, bool value)
{
	res_set(o, key, must(json_object_new_boolean(value)));
}

void res_set_num(json_object *o, const char *key, double value)
{
	char text[32];

	if (!isfinite(value)) {
		res_set(o, key, NULL);
	} else if (value == rint(value) && fabs(value) < 0x1p63) {
		res_set(o, key, must(json_object_new_int64((s64)value)));
	} else {
		/* Fifteen digits hide the noise of binary fractions. */
		snprintf(text, sizeof(text), "%.15g", value);
		res_set(o, key, must(json_object_new_double_s(value, text)));
	}
}

/* The length of the UTF-8 character at @s, or 0 if it is malformed. */
static size_t utf8_len(const u8 *s)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t len = *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : 2;
	u32 code = *s & 0x7f >> len;

	if (*s < 0x80)
		return 1;
	if (*s < 0xc0 || *s > 0xf4)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	if (code < least[len] || code > 0x10ffff || code >> 11 == 0x1b)
		return 0;
	return len;
}

void res_set_str(json_object *o, const char *key, const char *value)
{
	char *clean;

	if (!value) {
		res_set(o, key, NULL);
		return;
	}
	clean = must(strdup(value));
	for (char *p = clean; *p; p += utf8_len((u8 *)p))
		if (!utf8_len((u8 *)p))
			*p = '?';
	res_set(o, key, must(json_object_new_string(clean)));
	free(clean);
}

static __printf(3, 0) void set_formatted(json_object *o, const char *key,
					 const char *fmt, va_list ap)
{
	char *text;

	if (vasprintf(&text, fmt, ap) < 0)
		text = NULL;
	res_set_str(o, key, must(text));
	free(text);
}

void res_set_fmt(json_object *o, const char *key, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	set_formatted(o, key, fmt, ap);
	va_end(ap);
}

void res_warn(json_object *o, const char *fmt, ...)
{
	json_object *list = typed(o, "warnings", json_type_array);
	va_list ap;

	va_start(ap, fmt);
	set_formatted(list ?: res_array(o, "warnings"), NULL, fmt, ap);
	va_end(ap);
}

void res_take_warnings(json_object *o, json_object *from)
{
	json_object *warning, *had;

	res_for_each(warning, from, "warnings") {
		bool known = false;

		res_for_each(had, o, "warnings")
			known |= json_object_equal(had, warning);
		if (!known)
			res_warn(o, "%s", res_str(warning, ""));
	}
}

/* json-c gives each object a hash table, and each array room to grow. */
size_t res_parse_cost(const char *text, size_t len)
{
	static const u16 costs[256] = { ['{'] = 800, ['['] = 400, [','] = 100 };
	size_t cost = len;

	while (len--)
		cost += costs[(u8)*text++];
	return cost;
}

json_object *res_set_latency(json_object *o, const char *key,
			     const struct wr_hist *hist)
{
	if (!hist->count)
		return res_set(o, key, NULL);
	o = res_object(o, key);
	res_set_u64(o, "min", hist->min);
	res_set_u64(o, "mean", hist->sum / hist->count);
	res_set_u64(o, "p50", wr_hist_quantile(hist, 500));
	res_set_u64(o, "p99", wr_hist_quantile(hist, 990));
	res_set_u64(o, "p999", wr_hist_quantile(hist, 999));
	res_set_u64(o, "max", hist->max);
	return o;
}
