// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "peer/message.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include <wirerate/hist.h>

/* Frees @o. To keep it readable, @want has ' for each ". */
static void expect_json(json_object *o, const char *want)
{
	char *got = strdup(json_object_to_json_string_ext(o, 0));

	for (char *p = got; (p = strchr(p, '"'));)
		*p = '\'';
	assert_string_equal(got, want);
	free(got);
	json_object_put(o);
}

static void paths_are_read(void **state)
{
	json_object *o = json_tokener_parse(
		"{'tx':{'pps':1.5,'n':18446744073709551615},'ok':true,"
		"'end':'time','list':[1,null,3]}");
	json_object *item;
	u64 digits = 0;

	assert_true(res_num(o, "tx.pps") == 1.5);
	assert_int_equal(res_u64(o, "tx.n"), UINT64_MAX);
	assert_true(res_true(o, "ok"));
	assert_true(res_is(o, "end", "time"));
	assert_false(res_is(o, "end", "count"));
	res_for_each(item, o, "list")
		digits = digits * 10 + res_u64(item, "");
	assert_int_equal(digits, 103);
	assert_null(res_at(o, "list", 3));
	json_object_put(o);
}

static void the_wrong_type_is_unknown(void **state)
{
	static const char *const paths[] = { "absent", "null",	 "null.x",
					     "object", "text.x", "list.x" };
	json_object *o = json_tokener_parse(
		"{'null':null,'object':{'x':1},'text':'7','list':[1]}");

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		assert_true(isnan(res_num(o, paths[i])));
		assert_true(isnan(res_num(NULL, paths[i])));
		assert_null(res_str(o, paths[i]));
		assert_null(res_at(o, paths[i], 0));
		assert_false(res_true(o, paths[i]));
		assert_int_equal(res_len(o, paths[i]), 0);
	}
	assert_true(isnan(res_num(o, "text")));
	assert_int_equal(res_u64(o, "text"), 0);
	json_object_put(o);
}

static void numbers_are_valid_json(void **state)
{
	const double values[] = { 1e9,	-2,	     0.1 + 0.2,
				  1e30, ratio(1, 0), INFINITY };
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		res_set_num(list, NULL, values[i]);
	expect_json(list, "[1000000000,-2,0.3,1e+30,null,null]");
}

static void strings_are_valid_utf8(void **state)
{
	static const char *const rows[][2] = {
		{ "\xc2\xb5\xe2\x82\xac", "\xc2\xb5\xe2\x82\xac" },
		{ "\xf4\x8f\xbf\xbf", "\xf4\x8f\xbf\xbf" },
		{ "x\xffy", "x?y" },
		{ "\xe2\x82", "??" }, /* cut short */
		{ "\xc0\x80", "??" }, /* overlong */
		{ "\xed\xa0\x80", "???" }, /* a surrogate */
		{ "\xf4\x90\x80\x80", "????" }, /* past the last character */
	};
	json_object *o = res_new();

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		res_set_str(o, "s", rows[i][0]);
		assert_string_equal(res_str(o, "s"), rows[i][1]);
	}
	res_set_str(o, "s", NULL);
	expect_json(o, "{'s':null}");
}

static void warnings_accumulate(void **state)
{
	json_object *o = res_new();

	res_warn(o, "%d", 1);
	res_warn(o, "two");
	expect_json(o, "{'warnings':['1','two']}");
}

static void latency_is_null_without_samples(void **state)
{
	json_object *o = res_new();
	struct wr_hist h = {};

	res_set_latency(o, "none", &h);
	for (int i = 0; i < 1000; i++)
		wr_hist_add(&h, i < 1 ? 1 : i < 980 ? 10 : i < 995 ? 20 : 30);
	wr_hist_add(&h, 1000);
	res_set_latency(o, "some", &h);
	expect_json(o, "{'none':null,'some':{'min':1,'mean':11,'p50':10,"
		       "'p99':20,'p999':30,'max':1000}}");
}

/* A megabyte of empty objects is valid, and takes 270 to hold. */
static void a_costly_message_is_not_parsed(void **state)
{
	static char text[1100000] = "{\"a\":[";
	size_t len = strlen(text);
	json_object *o;

	while (len < sizeof(text) - 8)
		len += sprintf(text + len, "{},");
	len += sprintf(text + len, "1]}");
	assert_int_equal(message_decode(text, len, &o), ERR_FAILED);
	assert_non_null(strstr(error_message(), "256 MiB"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_are_read),
		cmocka_unit_test(the_wrong_type_is_unknown),
		cmocka_unit_test(numbers_are_valid_json),
		cmocka_unit_test(strings_are_valid_utf8),
		cmocka_unit_test(warnings_accumulate),
		cmocka_unit_test(latency_is_null_without_samples),
		cmocka_unit_test(a_costly_message_is_not_parsed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
