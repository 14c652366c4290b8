// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/units.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#define SHOWN 128

/* Parses @text and writes what it means to @out. */
typedef int (*show_fn)(const char *text, char *out);

/* A @want that starts with "!" is a refusal, and the rest part of its reason. */
struct row {
	const char *text, *want;
};

static void check_row(show_fn show, const struct row *row)
{
	char got[SHOWN], quoted[SHOWN];
	int err = show(row->text, got);
	const char *message = error_message();

	snprintf(quoted, sizeof(quoted), "'%s'", row->text);
	if (*row->want == '!' ?
		    err != ERR_REFUSED || !strstr(message, quoted) ||
			    !strstr(message, row->want + 1) :
		    err || strcmp(got, row->want) != 0)
		fail_msg("%s gave \"%s\", not \"%s\"", quoted,
			 err ? message : got, row->want);
}

static void check_rows(show_fn show, const struct row *rows, size_t n)
{
	while (n--)
		check_row(show, rows++);
}

static int show_count(const char *text, char *out)
{
	u64 n = 0;
	int err = parse_count(text, 1, UINT64_MAX, &n);

	snprintf(out, SHOWN, "%llu", n);
	return err;
}

static void counts(void **state)
{
	static const struct row rows[] = {
		{ "1e6", "1000000" },
		{ "1M", "1000000" },
		{ "1.5m", "1500000" },
		{ "4Ki", "4096" },
		{ "0.5GI", "536870912" },
		{ "2500E-2", "25" },
		{ "010", "10" },
		{ "10000000000", "10000000000" },
		{ "18446744073709551615", "18446744073709551615" },
		{ "18446744073709551616", "!out of range" },
		{ "340282366920938463463374607431768211457", "!digits" },
		{ "999999999999999999999999Ti", "!out of range" },
		{ "1e999", "!out of range" },
		{ "1e4294967297", "!out of range" },
		{ "0", "!use 1 to" },
		{ "-1", "!negative" },
		{ "10,000", "!comma" },
		{ "1.5", "!whole" },
		{ "1e-999", "!whole" },
		{ "", "!not a number" },
		{ " 1", "!not a number" },
		{ "nan", "!not a number" },
		{ "1 ", "!unit" },
		{ "1.", "!unit" },
		{ "1.2.3", "!unit" },
		{ "1e", "!unit" },
		{ "1kk", "!unit" },
		{ "1kB", "!unit" },
		{ "0x10", "!unit" },
	};

	check_rows(show_count, rows, ARRAY_SIZE(rows));
}

static int show_bytes(const char *text, char *out)
{
	u64 n = 0;
	int err = parse_bytes(text, 64, 1 << 20, &n);

	snprintf(out, SHOWN, "%llu", n);
	return err;
}

static void bytes(void **state)
{
	static const struct row rows[] = {
		{ "64", "64" },
		{ "1500B", "1500" },
		{ "1.5k", "1500" },
		{ "32KiB", "32768" },
		{ "1MB", "1000000" },
		{ "1mib", "1048576" },
		{ "63", "!64 to 1048576" },
		{ "1048577", "!64 to 1048576" },
		{ "512bit", "!unit" },
		{ "64B|byte", "!unit" },
	};

	check_rows(show_bytes, rows, ARRAY_SIZE(rows));
}

static int show_time(const char *text, char *out)
{
	u64 ns = 0;
	int err = parse_time(text, &ns);

	snprintf(out, SHOWN, "%llu", ns);
	return err;
}

static void times(void **state)
{
	static const struct row rows[] = {
		{ "10", "10000000000" },
		{ "1.5s", "1500000000" },
		{ "500MS", "500000000" },
		{ "20us", "20000" },
		{ "2m", "120000000000" },
		{ "1h", "3600000000000" },
		{ "3653d", "315619200000000000" },
		{ "Forever", "18446744073709551615" },
		{ "3654d", "!ten years" },
		{ "0", "!out of range" },
		{ "0.5ns", "!whole" },
		{ "-1s", "!negative" },
		{ "1m30s", "!unit" },
		{ "1k", "!unit" },
	};

	check_rows(show_time, rows, ARRAY_SIZE(rows));
}

static int show_percent(const char *text, char *out)
{
	double percent = 0;
	int err = parse_percent(text, &percent);

	snprintf(out, SHOWN, "%.15g", percent);
	return err;
}

static void percentages(void **state)
{
	static const struct row rows[] = {
		{ "0", "0" },
		{ "0%", "0" },
		{ "0.1%", "0.1" },
		{ "100%", "100" },
		{ "0.1", "!ambiguous" },
		{ "100.001%", "!out of range" },
		{ "1%%", "!unit" },
	};

	check_rows(show_percent, rows, ARRAY_SIZE(rows));
}

static int show_rate(const char *text, char *out)
{
	static const char *const units[] = { "max", "%", "pps", "bps" };
	struct rate rate = {};
	int err = parse_rate(text, &rate);

	snprintf(out, SHOWN, "%.15g %s", rate.value, units[rate.unit]);
	return err;
}

static void rates(void **state)
{
	static const struct row rows[] = {
		{ "MAX", "0 max" },
		{ "50%", "50 %" },
		{ "100kpps", "100000 pps" },
		{ "1.5MPPS", "1500000 pps" },
		{ "0.001pps", "0.001 pps" },
		{ "1M", "1000000 bps" },
		{ "1G", "1000000000 bps" },
		{ "1e6", "1000000 bps" },
		{ "1GBIT", "1000000000 bps" },
		{ "10Mbps", "10000000 bps" },
		{ "10mb/s", "10000000 bps" },
		{ "10 Mbit/s", "10000000 bps" },
		{ "1T", "1000000000000 bps" },
		{ "1Q", "!unit" },
		{ "0.01k%", "!unit" },
		{ "1,5G", "!comma" },
		{ "10MB", "!bytes" },
		{ "10MBps", "!bytes" },
		{ "10MiB/s", "!bytes" },
		{ "10mbyte/s", "!bytes" },
		{ "0", "!out of range" },
		{ "0%", "!out of range" },
		{ "101%", "!100%" },
		{ "0.0001pps", "!thousandths" },
		{ "11Gpps", "!10Gpps" },
		{ "1.1T", "!1Tbit" },
		{ "1.5", "!whole bits" },
		{ "inf", "!not a number" },
	};

	check_rows(show_rate, rows, ARRAY_SIZE(rows));
}

static int show_list(const char *text, char *out)
{
	struct list list = {};
	int err = parse_list(text, &list);

	*out = '\0';
	for (unsigned int i = 0; i < MIN(list.n, 16); i++)
		out += sprintf(out, "%s%u", i ? " " : "", list.item[i]);
	return err;
}

static void lists(void **state)
{
	static const struct row rows[] = {
		{ "0,2-3", "0 2 3" },
		{ "3,1,1", "3 1 1" },
		{ "1023", "1023" },
		{ "1024", "!0 to 1023" },
		{ "18446744073709551617", "!0 to 1023" },
		{ "0-1023,0", "!too long" },
		{ "3-1", "!backwards" },
		{ "", "!not a list" },
		{ "1,", "!not a list" },
		{ "1-", "!not a list" },
		{ "-1", "!not a list" },
		{ "1-2-3", "!not a list" },
	};

	check_rows(show_list, rows, ARRAY_SIZE(rows));
}

static int show_range(int err, const struct range *r, char *out)
{
	for (unsigned int i = 0; !err && i < r->len; i++)
		out += sprintf(out, "%02x", r->first[i]);
	if (err || !memcmp(r->first, r->last, r->len))
		return err;
	for (unsigned int i = 0; i < r->len; i++)
		out += sprintf(out, "%s%02x", i ? "" : " ", r->last[i]);
	return 0;
}

static int show_mac(const char *text, char *out)
{
	struct range r;

	return show_range(parse_mac_range(text, &r), &r, out);
}

static void macs(void **state)
{
	static const struct row rows[] = {
		{ "02:00:00:00:aB:0c", "02000000ab0c" },
		{ "02-00-00-00-AB-0C", "02000000ab0c" },
		{ "0200.0000.ab0c", "02000000ab0c" },
		{ "02-00-00-00-00-01-02-00-00-00-01-00",
		  "020000000001 020000000100" },
		{ "0200.0000.0001-02:00:00:00:00:09",
		  "020000000001 020000000009" },
		{ "0200.0000.0002-0200.0000.0001", "!backwards" },
		{ "02:00:00:00:00", "!not a MAC" },
		{ "02:00:00:00:00:01:02", "!not a MAC" },
		{ "2:0:0:0:0:1", "!not a MAC" },
		{ "02:00-00:00:00:01", "!not a MAC" },
		{ "02:00:00:00:00:0g", "!not a MAC" },
		{ "02:00:00:00:00:01-", "!not a MAC" },
		{ "", "!not a MAC" },
	};

	check_rows(show_mac, rows, ARRAY_SIZE(rows));
}

static int show_ip(const char *text, char *out)
{
	struct range r;

	return show_range(parse_ip_range(text, &r), &r, out);
}

static void addresses(void **state)
{
	static const struct row rows[] = {
		{ "198.18.0.2", "c6120002" },
		{ "198.18.0.2-198.18.1.0", "c6120002 c6120100" },
		{ "198.18.0.0/15", "c6120000 c613ffff" },
		{ "198.18.0.2/32", "c6120002" },
		{ "0.0.0.0/0", "00000000 ffffffff" },
		{ "2001:db8::1", "20010db8000000000000000000000001" },
		{ "2001:db8::/119", "20010db8000000000000000000000000 "
				    "20010db80000000000000000000001ff" },
		{ "198.18.0.2/24", "!198.18.0.0/24" },
		{ "198.18.0.0/33", "!not a prefix" },
		{ "198.18.0.0/", "!not a prefix" },
		{ "198.18.0.0/24x", "!not a prefix" },
		{ "198.18.0.9-198.18.0.2", "!backwards" },
		{ "198.18.0.300", "!not an IP" },
		{ "198.18.2", "!not an IP" },
		{ "198.18.0.010", "!not an IP" },
		{ "198.18.0.1-9", "!not an IP" },
		{ "2001:db8::g", "!not an IP" },
		{ "1.0.0.1-2001:db8::1", "!one family" },
	};

	check_rows(show_ip, rows, ARRAY_SIZE(rows));
}

static int show_port(const char *text, char *out)
{
	struct range r;

	return show_range(parse_number_range(text, 65535, &r), &r, out);
}

static void numbers(void **state)
{
	static const struct row rows[] = {
		{ "0", "00000000" },
		{ "010", "0000000a" },
		{ "0x10-65535", "00000010 0000ffff" },
		{ "70000", "!0 to 65535" },
		{ "1-65536", "!0 to 65535" },
		{ "4294967297", "!0 to 65535" },
		{ "9-1", "!backwards" },
		{ "-1", "!not a number" },
		{ "0x", "!not a number" },
		{ "1f", "!not a number" },
		{ "", "!not a number" },
	};

	check_rows(show_port, rows, ARRAY_SIZE(rows));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts),  cmocka_unit_test(bytes),
		cmocka_unit_test(times),   cmocka_unit_test(percentages),
		cmocka_unit_test(rates),   cmocka_unit_test(lists),
		cmocka_unit_test(macs),	   cmocka_unit_test(addresses),
		cmocka_unit_test(numbers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
