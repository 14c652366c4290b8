// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>

#include "cli/options.h"
#include "cli/pktgen/pktgen.h"

#undef fail
#include <cmocka.h>

static FILE *open_text(const char *text)
{
	return must(fmemopen((void *)text, strlen(text), "r"));
}

/* The operands and settings in one line, or the error. */
static const char *meaning(const char *flag, const char *text)
{
	char *argv[] = { "none0", (char *)flag, NULL };
	static char line[2048];
	static struct call call;
	FILE *in = open_text(text), *out = fmemopen(line, sizeof(line), "w");

	call = (struct call){ .command = &cmd_send };
	assert_int_equal(call_parse(&call, 2, argv), 0);
	call.nr_operands = 0;
	if (profile_read(&call, in)) {
		fputs(error_message(), out);
	} else {
		for (unsigned int i = 0; i < call.nr_operands; i++)
			fprintf(out, "%s ", call.operand[i]);
		for (struct setting *s = call.setting;
		     s < call.setting + call.nr_settings; s++)
			fprintf(out, "%s/%s=%s ",
				s->section ? s->section->name : "",
				s->opt->name, s->text ?: "");
	}
	fclose(out);
	fclose(in);
	call_free(&call);
	return line;
}

static void untidy_files_mean_the_same(void **state)
{
	static const char *const files[] = {
		"dev = a b\nforce\n[x y]\ndst-mac = 02:00:00:00:00:01\npcap = a #1;\"\n",
		"\xef\xbb\xbf"
		"dev=a,b\r\nforce\r\n[x y]\r\ndst-mac=02:00:00:00:00:01\r\npcap=a\r\n",
		"dev=a b\rforce\r[x y]\rdst-mac=02:00:00:00:00:01\rpcap=a",
		"DEV = a b\nFORCE\n[Stream x y]\nDst_Mac = 02:00:00:00:00:01\n--pcap = a\n",
		"  dev\t=  a   b \n\n\tforce \n [ x y ] \n    dst-mac : 02:00:00:00:00:01\n pcap\xc2\xa0= a\n",
		"dev = \"a b\"\nforce\n[\"x y\"]\ndst-mac = '02:00:00:00:00:01'\npcap=\"a\" # b\n",
		"# it's\ndev = a b ; c\nforce # x = y\n[x y] # z\n; a\ndst-mac = 02:00:00:00:00:01\t# d\npcap = a\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_string_equal(
			meaning(NULL, files[i]),
			"a b /force= x y/dst-mac=02:00:00:00:00:01 x y/pcap=a ");
	assert_string_equal(meaning(NULL, "pcap = \"a #1\"\n"), "/pcap=a #1 ");
}

static void flags_override_the_file(void **state)
{
	assert_string_equal(meaning("-n5",
				    "count = 1\n[a]\ncount = 2\nttl = 3\n"),
			    "/count=5 a/ttl=3 ");
}

static void errors_give_the_line(void **state)
{
	static const char *const rows[][2] = {
		{ "\n\nrate = 1Q\n", "line 3: rate: '1Q'" },
		{ "sise = 64\n",
		  "line 1: unknown option 'sise'; did you mean '--size'" },
		{ "[a]\ntime = 1\n", "line 2: time is for the whole run" },
		{ "[a]\n[A]\n", "line 2: there is already" },
		{ "[a\n", "line 1: '[a'" },
		{ "ttl = 1\nttl = 2\n", "line 2: ttl is given twice" },
		{ "size 64\n", "line 1: 'size 64'" },
		{ "size\n", "line 1: size needs a value" },
		{ "pcap = \"a\n", "line 1: the quote" },
		{ "force = maybe\n", "line 1: force: 'maybe'" },
		{ "profile = x\n", "line 1: a profile cannot" },
		{ "[a]\nvlan = 5000\n", "line 2: vlan: " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_memory_equal(meaning(NULL, rows[i][0]), rows[i][1],
				    strlen(rows[i][1]));
}

static void expect_import(const char *text, int err, const char *wanted)
{
	DEFINE_LOCAL(import, result);
	FILE *in = open_text(text);
	const char *got;

	assert_int_equal(pktgen_import(in, &result), err);
	got = err ? error_message() : result.profile;
	if (!strstr(got, wanted))
		fail_msg("'%s' is not in: %s", wanted, got);
	fclose(in);
}

static void pktgen_scripts_are_read(void **state)
{
	const char *script =
		"#!/bin/bash\nfunction pgset() {\n local result\n echo $1 > $PGDEV\n}\n"
		"PGDEV=/proc/net/pktgen/kpktgend_3\npgset \"add_device eth7@3\"\n"
		"PGDEV=/proc/net/pktgen/eth7@3\npgset \"pkt_size 1500\" # big\n"
		"pgset 'count 0'\n"
		"echo \"frags 2\" > /proc/net/pktgen/eth7@3\n";

	expect_import(script, 0, "time = forever\ndev = eth7\n");
	expect_import(script, 0, "size = 1504\ncpus = 3\n");
	expect_import(script, 0, "line 11: frags");
	expect_import("count 1\npgset \"delay $(touch x)\"\n", ERR_REFUSED,
		      "line 2: 'pgset \"delay $(touch x)\"' is not a literal");
	expect_import("pg_set a \"ratep 100\"\npg_set a burst 32\n", 0,
		      "rate = 3200pps\nburst = 32\n");
	expect_import("pg_set a count 1\npg_set b count 2\n", 0,
		      "[pktgen-1]\ndev = b\nttl");
	expect_import("pkt_size 1000\r\nrate 8M\r\n", 0, "rate = 1000pps");
	expect_import("count 1\nflag IPSEC\nspi 7\n", 0, "line 3: spi");
}

static void what_pktgen_misreads_is_refused(void **state)
{
	expect_import("count 1e6\n", ERR_REFUSED, "line 1: count: '1e6'");
	expect_import("\ndst 198.18.0.300\n", ERR_REFUSED,
		      "line 2: dst_min: '198.18.0.300'");
	expect_import("udp_dst_min 70000\n", ERR_REFUSED, "'70000'");
	expect_import("rate 1G\n", ERR_REFUSED, "'1G'");
	expect_import("hello world\n", ERR_REFUSED, "line 1: 'hello world'");
	expect_import("# nothing\n", ERR_REFUSED, "no pktgen settings");
}

static void start_times(void **state)
{
	static const char *const bad[] = { "",
					   "soon",
					   "1899999999",
					   "12:00:00Z",
					   "2030-02-30T00:00:00Z",
					   "1900000001x",
					   "9900000000" };
	const u64 now = 1900000000 * NSEC_PER_SEC; /* 2030-03-17T17:46:40Z */
	u64 ns;

	assert_int_equal(parse_start("@1900000001.25", now, &ns), 0);
	assert_int_equal(ns - now, 1250 * NSEC_PER_MSEC);
	assert_int_equal(parse_start("2030-03-17T17:47:00Z", now, &ns), 0);
	assert_int_equal(ns - now, 20 * NSEC_PER_SEC);
	assert_int_equal(parse_start("17:48Z", now, &ns), 0);
	assert_int_equal(ns - now, 80 * NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(parse_start(bad[i], now, &ns), ERR_REFUSED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(untidy_files_mean_the_same),
		cmocka_unit_test(flags_override_the_file),
		cmocka_unit_test(errors_give_the_line),
		cmocka_unit_test(pktgen_scripts_are_read),
		cmocka_unit_test(what_pktgen_misreads_is_refused),
		cmocka_unit_test(start_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
