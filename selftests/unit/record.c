// SPDX-License-Identifier: GPL-2.0
/* Records, and their way to and from JSON. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <glob.h>

#include "agent/message.h"
#include "model/traffic.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include <wirerate/hist.h>

#include "parse.h"

#define NO_ACCOUNT \
	"'ceiling_bps':null,'delivered_percent':null,'causes':null,'unexplained_percent':null"

/* To keep it readable, @want has ' for each ". */
static void expect_json(const void *record, const char *want)
{
	json_object *json = json_encode(record);
	char *got = strdup(json_object_to_json_string_ext(
		json, JSON_C_TO_STRING_NOSLASHESCAPE));

	for (char *p = got; (p = strchr(p, '"'));)
		*p = '\'';
	assert_string_equal(got, want);
	free(got);
	json_object_put(json);
}

/* Also of every record that @type can hold. */
static void expect_unknown(record_type *type)
{
	void *record = record_new(type);
	json_object *json = json_encode(record);

	assert_false(record_known(record));
	assert_false(record_known(record_blank(type)));
	for_each_field(f, type()) {
		bool is_figure = f->kind == FIELD_NUMBER ||
				 f->kind == FIELD_WHOLE;

		if (is_figure)
			assert_true(isnan(FIGURE_AT(record, f->offset)));
		if ((is_figure || f->kind == FIELD_MAYBE ||
		     f->kind == FIELD_TEXT || f->kind == FIELD_CHOICE) &&
		    (*field_key(f) ?
			     json_object_object_get(json, field_key(f)) :
			     json))
			fail_msg("%s.%s has a value", type()->name, f->name);
		if (f->type && f->kind != FIELD_BOX)
			expect_unknown(f->type);
	}
	json_object_put(json);
	record_free(record);
}

static void everything_starts_unknown(void **state)
{
	expect_unknown(result_type);
	expect_unknown(poll_reply_type);
	expect_json(BLANK(verdict),
		    "{'limit':null,'evidence':[],'advice':[]," NO_ACCOUNT "}");
	expect_json(BLANK(pause), "{'rx':null,'tx':null,'autoneg':null}");
	expect_json(BLANK(flow_limit), "{'goodput_bps':null,'pps':null}");
	expect_json(BLANK(run), "{}");
}

static void values_are_read(void **state)
{
	struct run *run = parse(
		run,
		"{'start_unix_ns':18446744073709551615,'warnings':['a',null,'c'],"
		"'ports':[{'end':'time','tx':{'pps':1.5,'frames':0}}],"
		"'tcp':{'same_host':true}}");
	const struct raw_port *port = array_at(run->ports, 0);

	assert_true(port->tx.pps == 1.5);
	assert_true(port->tx.frames == 0);
	assert_int_equal(port->end, WIRERATE_END_TIME);
	assert_int_equal(run->start_unix_ns, UINT64_MAX);
	assert_true(run->tcp.same_host);
	assert_int_equal(run->warnings.n, 3);
	assert_null(array_at(run->warnings, 1)->text);
	assert_string_equal(array_at(run->warnings, 2)->text, "c");
	assert_false(record_known(array_at(run->warnings, 3)));
	assert_false(record_known(array_at(run->ports, -1)));
	record_free(run);
}

static void the_wrong_type_is_unknown(void **state)
{
	static const char *const rows[] = {
		"{'ports':null,'tcp':null,'direction':null,'start_unix_ns':null}",
		"{'ports':{},'tcp':[1],'direction':1,'start_unix_ns':'7'}",
		"{'ports':'7','tcp':'7','direction':'sideways','start_unix_ns':1.5}",
		"{'start_unix_ns':-1}",
		"{'tcp':{'seconds':'7','bytes':[1],'transactions':true,'link_bps':{}}}",
		"{'tcp':{'server':7,'local':['a'],'same_host':1}}",
		"{'tcp':{'near':{'cpus':7,'socket':{'sack':'true','ecn':0}}}}",
		"{'tcp':{'near':{'cpus':['x']},'settings':{'congestion':7}}}",
		"[1]",
		"7",
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct run *run = parse(run, "%s", rows[i]);

		if (record_known(run))
			fail_msg("took something of %s", rows[i]);
		record_free(run);
	}
}

static void numbers_are_valid_json(void **state)
{
	DEFINE_LOCAL(number, number);
	const struct {
		double value;
		const char *text;
	} rows[] = {
		{ 1e9, "1000000000" },	 { -2, "-2" },
		{ 0.1 + 0.2, "0.3" },	 { 1e30, "1e+30" },
		{ ratio(1, 0), "null" }, { INFINITY, "null" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		number.value = rows[i].value;
		expect_json(&number, rows[i].text);
	}
}

static void strings_are_valid_utf8(void **state)
{
	DEFINE_LOCAL(line, line);
	static const char *const rows[][2] = {
		{ "\xc2\xb5\xe2\x82\xac", "\xc2\xb5\xe2\x82\xac" },
		{ "\xf4\x8f\xbf\xbf", "\xf4\x8f\xbf\xbf" },
		{ "x\xffy", "x?y" },
		{ "\xe2\x82", "??" }, /* cut short */
		{ "\xc0\x80", "??" }, /* overlong */
		{ "\xed\xa0\x80", "???" }, /* a surrogate */
		{ "\xf4\x90\x80\x80", "????" }, /* past the last character */
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		json_object *json;

		set_text(&line.text, rows[i][0]);
		json = json_encode(&line);
		assert_string_equal(json_object_get_string(json), rows[i][1]);
		json_object_put(json);
	}
	set_text(&line.text, NULL);
	expect_json(&line, "null");
}

static void warnings_accumulate(void **state)
{
	DEFINE_LOCAL(run, run);

	line_add(&run.warnings, "%d", 1);
	line_add(&run.warnings, "two");
	expect_json(&run, "{'warnings':['1','two']}");
}

static void latency_is_null_without_samples(void **state)
{
	DEFINE_LOCAL(latency_row, row);
	struct wr_hist h = {};

	latency_set(&row.latency_ns, &h);
	expect_json(
		&row,
		"{'size':null,'pps':null,'line_percent':null,'latency_ns':null}");
	for (int i = 0; i < 1000; i++)
		wr_hist_add(&h, i < 1 ? 1 : i < 980 ? 10 : i < 995 ? 20 : 30);
	wr_hist_add(&h, 1000);
	latency_set(&row.latency_ns, &h);
	expect_json(&row.latency_ns,
		    "{'min':1,'mean':11,'p50':10,"
		    "'p99':20,'p999':30,'max':1000,'jitter':29}");
}

#define JUDGED                                        \
	"{'warnings':['w'],'verdict':{'limit':'bus'," \
	"'evidence':['a','b','c'],'advice':[]," NO_ACCOUNT "}}"

static void a_copy_owns_its_parts(void **state)
{
	DEFINE_LOCAL(run, to);
	struct run *from = parse(run, JUDGED);

	set_text(&to.tcp.server, "replaced");
	record_copy(&to, from);
	expect_json(from, JUDGED);
	from->verdict.evidence.item[0]->text[0] = 'x';
	record_free(from);
	expect_json(&to, JUDGED);
}

static void moving_and_clearing_leave_it_unknown(void **state)
{
	DEFINE_LOCAL(run, to);
	struct run *from = parse(run, JUDGED), zeros = {};

	set_text(&to.tcp.server, "replaced");
	record_move(&to, from);
	assert_false(record_known(from));
	record_free(from);
	expect_json(&to, JUDGED);
	record_clear(&to);
	assert_false(record_known(&to));
	expect_json(parse_into(&to, JUDGED), JUDGED);
	record_clear(&zeros);
}

static void items_stay_where_they_are(void **state)
{
	DEFINE_LOCAL(run, run);
	struct line *first = array_add(&run.warnings);

	for (int i = 1; i < 100; i++)
		line_add(&run.warnings, "%d", i);
	assert_ptr_equal(array_at(run.warnings, 0), first);
	while (run.warnings.n > 2)
		array_delete(&run.warnings, 1);
	line_add(&run.warnings, "last");
	expect_json(&run, "{'warnings':[null,'99','last']}");
}

#define TEST(more)                                                    \
	"{'test':{'pattern':'rr','flows':1,'burst':1,'size_bytes':1," \
	"'reverse_size_bytes':1,'warmup_ns':0" more "}}"

static void a_request_is_taken_whole_or_refused(void **state)
{
	static const struct {
		record_type *type;
		const char *text, *words; /* of the refusal */
	} rows[] = {
		{ tcp_request_type, TEST("") },
		{ tcp_request_type, TEST(",'flows':4096,'mss_bytes':88") },
		{ tcp_request_type, "{'novel':null}" },
		{ tcp_request_type, "{'novel':false}", "'novel'" },
		{ tcp_request_type, TEST(",'novel':1"), "'novel'" },
		{ receiver_request_type, "{'groups':[{'ids':1},{'novel':1}]}",
		  "'novel'" },
		{ receiver_request_type, "{'groups':[7]}", "wrong kind" },
		{ receiver_request_type, "{'groups':{}}", "'groups'" },
		{ sender_request_type, "{'spec':{'size':64}}", "'spec'" },
		{ tcp_request_type, "{'test':7}", "'test'" },
		{ tcp_request_type, "{'count':'1'}", "'count'" },
		{ tcp_request_type, "{'count':-1}", "'count'" },
		{ tcp_request_type, "{'detail':1}", "'detail'" },
		{ tcp_request_type, TEST(",'flows':0"), "from 1 to 4096" },
		{ tcp_request_type, TEST(",'flows':4097"), "from 1 to 4096" },
		{ tcp_request_type, TEST(",'flows':null"), "from 1 to 4096" },
		{ tcp_request_type, TEST(",'mss_bytes':87"), "'mss_bytes'" },
		{ tcp_request_type, TEST(",'cpus':[1024]"), "'cpus'" },
		{ tcp_request_type, TEST(",'congestion':'sixteen_letters_'"),
		  "'congestion'" },
		{ tcp_request_type, TEST(",'pattern':'novel'"), "'pattern'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		json_object *json = json_tokener_parse(rows[i].text);
		void *request = record_new(rows[i].type);
		int err = json_decode_request(json, request);

		if (err != (rows[i].words ? ERR_REFUSED : 0) ||
		    (err && !strstr(error_message(), rows[i].words)))
			fail_msg("%s: %s", rows[i].text,
				 err ? error_message() : "taken");
		record_free(request);
		json_object_put(json);
	}
}

static void decoding_keeps_within_its_memory(void **state)
{
	DEFINE_LOCAL(run, run);
	json_object *json =
		json_tokener_parse("{'ports':[{},{'workers':[0]}]}");
	const size_t needed =
		2 * sizeof(struct raw_port) + sizeof(struct raw_worker);
	size_t memory = needed;

	assert_int_equal(json_decode(json, &run, &memory), 0);
	assert_int_equal(memory, 0);
	record_clear(&run);
	memory = needed - 1;
	assert_int_equal(json_decode(json, &run, &memory), ERR_REFUSED);
	assert_int_equal(array_at(run.ports, 1)->workers.n, 0);
	json_object_put(json);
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

/*
 * Counts and prints where @got differs from @want, but for which unknowns are
 * spelt out. A flag that is unknown is false.
 */
static int differences(json_object *want, json_object *got, const char *path)
{
	json_type type = json_object_get_type(want);
	json_object *other;
	char inner[256];
	int n = 0;

	if (type == json_type_object && json_object_is_type(got, type)) {
		json_object_object_foreach(want, key, value) {
			snprintf(inner, sizeof(inner), "%s.%s", path, key);
			if (json_object_object_get_ex(got, key, &other))
				n += differences(value, other, inner);
			else if (value)
				n += printf("%s is missing\n", inner) > 0;
		}
		json_object_object_foreach(got, name, added)
			if (added &&
			    strcmp(json_object_get_string(added), "false") !=
				    0 &&
			    !json_object_object_get_ex(want, name, NULL))
				n += printf("%s.%s is made up\n", path, name) >
				     0;
	} else if (type == json_type_array && json_object_is_type(got, type) &&
		   json_object_array_length(want) ==
			   json_object_array_length(got)) {
		for (size_t i = 0; i < json_object_array_length(want); i++)
			n += differences(json_object_array_get_idx(want, i),
					 json_object_array_get_idx(got, i),
					 path);
	} else if (!json_object_equal(want, got)) {
		n += printf("%s is %s, not %s\n", path,
			    json_object_to_json_string(got),
			    json_object_to_json_string(want)) > 0;
	}
	return n;
}

/* It runs at the top of the tree. */
static void saved_results_come_back_whole(void **state)
{
	glob_t files;
	int n = 0;

	assert_int_equal(glob("selftests/formats/*.json", 0, NULL, &files), 0);
	for (char **path = files.gl_pathv; *path; path++) {
		DEFINE_LOCAL(result, result);
		json_object *saved = json_object_from_file(*path), *again;
		size_t memory = DECODE_MEMORY_MAX;

		assert_non_null(saved);
		assert_int_equal(json_decode(saved, &result, &memory), 0);
		again = json_encode(&result);
		n += differences(saved, again, *path);
		json_object_put(again);
		json_object_put(saved);
	}
	globfree(&files);
	assert_int_equal(n, 0);
}

/* What a far end makes of @sent. It points into @request. */
static void carry(const struct traffic *sent, struct sender_request *request,
		  struct traffic *got)
{
	DEFINE_LOCAL(sender_request, out);
	json_object *json;

	traffic_to_options(sent, &out.spec);
	json = json_encode(&out);
	record_clear(request);
	assert_int_equal(json_decode_request(json, request), 0);
	assert_int_equal(traffic_from_options(got, &request->spec), 0);
	json_object_put(json);
}

#define assert_same(a, b, member) \
	assert_memory_equal(&(a).member, &(b).member, sizeof((a).member))

static void options_that_were_set_survive_the_journey(void **state)
{
	DEFINE_LOCAL(sender_request, request);
	static const struct rate rates[] = { { RATE_PPS, 14880952.381 },
					     { RATE_PPS, 0.001 },
					     { RATE_PERCENT, 99.98 } };
	static const u8 mac[] = { 2, 0, 0xab, 0, 0xcd, 0xef };
	static struct traffic t = { .name = "a b" }, got;

	traffic_set(&t, count, 5000000000);
	traffic_set(&t, proto, PROTO_TCP);
	traffic_set(&t, engine, WIRERATE_ENGINE_COPY);
	traffic_set(&t, cpus, (struct list){ 3, { 7, 0, 7 } });
	traffic_set(&t, queues, (struct list){ 1, { 0 } });
	traffic_set(&t, sizes,
		    (struct sizes){ .n = 1, .part = { { 594, 594, 1 } } });
	traffic_set(&t, range[VARY_DST_MAC], range_of(mac, sizeof(mac)));
	assert_int_equal(traffic_parse(&t, "src", "10.0.0.0/8"), 0);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		traffic_set(&t, rate, rates[i]);
		carry(&t, &request, &got);
		assert_int_equal(got.rate.unit, rates[i].unit);
		assert_true(fabs(got.rate.value - rates[i].value) < 1e-6);
	}
	assert_int_equal(request.spec.n, 10);
	assert_string_equal(got.name, "a b");
	assert_same(got, t, count);
	assert_same(got, t, proto);
	assert_same(got, t, engine);
	assert_same(got, t, cpus);
	assert_same(got, t, queues);
	assert_same(got, t, sizes.n);
	assert_same(got, t, sizes.part);
	assert_same(got, t, range);
}

static void the_way_back_swaps_the_addresses(void **state)
{
	static const struct {
		const char *out, *back;
		bool another_host;
	} rows[] = {
		{ "'src':'10.0.0.1','dst':'10.1.0.0/16','dst-port':'7','cpus':'1'",
		  "'dst':'10.0.0.1','src':'10.1.0.0/16','src-port':'7','cpus':'1'" },
		{ "'src-mac':'02:00:00:00:00:01','dst-mac':'02:00:00:00:00:02','cpus':'1'",
		  "'dst-mac':'02:00:00:00:00:01','src-mac':'02:00:00:00:00:02'",
		  true },
		{ "'dst-mac':'02:00:00:00:00:02','vlan':'5'", "'vlan':'5'" },
	};
	static struct traffic t, want, got;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		DEFINE_LOCAL(sender_request, out);
		DEFINE_LOCAL(sender_request, back);
		DEFINE_LOCAL(sender_request, request);

		parse_into(&out, "{'spec':{%s}}", rows[i].out);
		parse_into(&back, "{'spec':{%s}}", rows[i].back);
		assert_int_equal(traffic_from_options(&t, &out.spec), 0);
		assert_int_equal(traffic_from_options(&want, &back.spec), 0);
		traffic_reverse(&t, rows[i].another_host);
		carry(&t, &request, &got);
		assert_int_equal(request.spec.n, back.spec.n);
		assert_same(t, want, range);
		assert_same(t, want, cpus.n);
		assert_same(got, want, range);
		assert_same(got, want, cpus);
	}
}

static void an_unknown_option_is_refused(void **state)
{
	DEFINE_LOCAL(sender_request, request);
	static struct traffic t;

	parse_into(&request, "{'spec':{'size':'64','novel':'1'}}");
	assert_int_equal(traffic_from_options(&t, &request.spec), ERR_REFUSED);
	assert_non_null(strstr(error_message(), "--novel"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(everything_starts_unknown),
		cmocka_unit_test(values_are_read),
		cmocka_unit_test(the_wrong_type_is_unknown),
		cmocka_unit_test(numbers_are_valid_json),
		cmocka_unit_test(strings_are_valid_utf8),
		cmocka_unit_test(warnings_accumulate),
		cmocka_unit_test(latency_is_null_without_samples),
		cmocka_unit_test(a_copy_owns_its_parts),
		cmocka_unit_test(moving_and_clearing_leave_it_unknown),
		cmocka_unit_test(items_stay_where_they_are),
		cmocka_unit_test(a_request_is_taken_whole_or_refused),
		cmocka_unit_test(decoding_keeps_within_its_memory),
		cmocka_unit_test(a_costly_message_is_not_parsed),
		cmocka_unit_test(saved_results_come_back_whole),
		cmocka_unit_test(options_that_were_set_survive_the_journey),
		cmocka_unit_test(the_way_back_swaps_the_addresses),
		cmocka_unit_test(an_unknown_option_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
