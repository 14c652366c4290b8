// SPDX-License-Identifier: GPL-2.0
/* The ceilings against tables that were worked out apart from this code. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/command.h"
#include "model/bus.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#define limits(...) run_limits((char *[]){ __VA_ARGS__, NULL })

static struct limits *run_limits(char **argv)
{
	DEFINE_LOCAL(result, result);
	static struct call call;
	struct limits *limits = record_new(limits_type);
	int argc = 0;

	while (argv[argc])
		argc++;
	call = (struct call){ .command = &cmd_limits };
	assert_int_equal(call_parse(&call, argc, argv), 0);
	assert_int_equal(cmd_limits.run(&call, &result), 0);
	call_free(&call);
	record_move(limits, &result.limits);
	return limits;
}

static void expect_near(double got, double want, double margin)
{
	if (!(fabs(got - want) <= margin))
		fail_msg("%.6f is not within %g of %g", got, margin, want);
}

static void wire_table(void **state)
{
	static const struct {
		char *mtu, *option;
		double pps, one_way, both, every_ack;
	} rows[] = {
		{ "250", "--no-timestamps", 434028, 729.17, 636.36, 564.52 },
		{ "250", NULL, 434028, 687.50, 594.59, 523.81 },
		{ "1500", "--no-timestamps", 81274, 949.28, 924.05, 900.12 },
		{ "1500", NULL, 81274, 941.48, 914.72, 889.43 },
		{ "9000", "--no-timestamps", 13830, 991.37, 986.78, 982.24 },
		{ "9000", NULL, 13830, 990.04, 985.14, 980.28 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct limits *r = limits("--link", "1G", "--mtu", rows[i].mtu,
					  rows[i].option);

		expect_near(r->wire.pps, 1488095, 0.5);
		expect_near(r->tcp.pps, rows[i].pps, 0.5);
		expect_near(r->tcp.goodput_bps / 1e6, rows[i].one_way, 0.005);
		expect_near(r->tcp.both_ways_bps / 1e6, rows[i].both, 0.005);
		expect_near(r->tcp.both_ways_every_ack_bps / 1e6,
			    rows[i].every_ack, 0.005);
		record_free(r);
	}
}

static void tags_and_ipv6_take_their_bytes(void **state)
{
	struct limits *r = limits("--link", "10G", "--vlan", "--ipv6");

	expect_near(r->wire.pps, 14880952, 0.5);
	expect_near(r->tcp.goodput_bps, 1e10 * 1428 / 1542, 1);
	record_free(r);
}

/* Each figure must round to the table's, which has the paper's costs. */
static void bus_table(void **state)
{
	static const struct {
		char *mrrs;
		double gbps[2][BUS_FLOWS], mpps[BUS_FLOWS];
	} rows[] = {
		{ "128",
		  { { 8.50, 9.40, 7.97 }, { 9.12, 10.07, 8.66 } },
		  { 9.9, 10.0, 6.8 } },
		{ "512",
		  { { 8.50, 9.40, 8.34 }, { 9.12, 10.07, 9.09 } },
		  { 9.9, 10.0, 6.9 } },
	};

	for (size_t n = 0; n < 2 * ARRAY_SIZE(rows); n++) {
		size_t i = n / 2, jumbo = n % 2;
		struct limits *r = limits("--pcie", "2.5x8", "--mrrs",
					  rows[i].mrrs, "--mtu",
					  jumbo ? "9000" : "1500");

		expect_near(r->bus.capacity_bps / 1e9, 12.14, 0.005);
		for (int f = 0; f < BUS_FLOWS; f++) {
			const struct flow_limit *way = &r->bus.flow[f];

			expect_near(way->goodput_bps.low / 1e9,
				    rows[i].gbps[jumbo][f], 0.005);
			expect_near(way->pps.low / 1e6, rows[i].mpps[f], 0.05);
		}
		record_free(r);
	}
}

/* A dual X520 in such a slot has been reported at 13.9 Gb/s. */
static void high_is_a_ceiling(void **state)
{
	struct limits *r = limits("--link", "10G", "--ports", "2", "--pcie",
				  "gen2x4", "--mps", "256");
	/* Sixteen bytes of link traffic in 169 symbol times of four lanes. */
	double capacity = 16e9 * (1 - 16.0 / (169 * 4) - 4.0 / 1538);

	assert_true(2 * r->bus.flow[BUS_SEND].goodput_bps.high > 13.9e9);
	assert_true(2 * r->bus.flow[BUS_RECEIVE].goodput_bps.high > 13.9e9);
	expect_near(r->bus.capacity_high_bps, capacity, 1);
	/* 60 bytes in one completion, and 40 descriptors in three. */
	expect_near(2 * r->bus.flow[BUS_SEND].pps.high,
		    capacity / 8 / (60 + 20 + (640 + 60) / 40.0), 1);
	/* No way to send beats completions that are all full. */
	assert_true(2 * r->bus.flow[BUS_SEND].goodput_bps.high <
		    capacity * 256 / 276);
	record_free(r);
}

static void parallel_buses(void **state)
{
	static const struct {
		char *bus;
		double gbps;
		bool fills_two_ports;
	} rows[] = {
		{ "32/33", 1.07, false },
		{ "64/66", 4.27, false },
		{ "64/100", 6.40, true },
		{ "64/133", 8.53, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct limits *r = limits("--pci", rows[i].bus, "--ports", "2");

		expect_near(r->bus.capacity_bps / 1e9, rows[i].gbps, 0.005);
		assert_int_equal(r->bus.flow[BUS_BOTH].goodput_bps.low >
					 r->tcp.goodput_bps,
				 rows[i].fills_two_ports);
		record_free(r);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wire_table),
		cmocka_unit_test(tags_and_ipv6_take_their_bytes),
		cmocka_unit_test(bus_table),
		cmocka_unit_test(high_is_a_ceiling),
		cmocka_unit_test(parallel_buses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
