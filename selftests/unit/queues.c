// SPDX-License-Identifier: GPL-2.0
/* The plan for queues and CPUs, on hosts of every size. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "raw/raw.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#define CPUS_MAX 512

/* As the drivers set them up: a channel for each CPU that is online, up to a limit. */
struct chip {
	const char *driver;
	double link_bps;
	unsigned int hardware_queues, channels, rss_queues;
};

static const struct chip i82598 = { "ixgbe", 10e9, 32, 16, 16 };
static const struct chip i82599 = { "ixgbe", 10e9, 64, 63, 16 };
static const struct chip fast = { "mlx5_core", 400e9, 0, 256, 256 };

/* Hosts are only told apart, by their addresses. */
static char here, there;
static struct traffic traffic[2];
static struct link cable;
static struct raw_job job;

/* A job that sends both ways between two ports of this host. */
static void set_up(const struct chip *chip, unsigned int online,
		   unsigned int possible, int engine, enum xdp_recv xdp)
{
	link_free(&cable);
	assert_int_equal(
		link_init(&cable, &(struct link_options){ "eth0", "eth1" }), 0);
	cable.bps = chip->link_bps;
	job = (struct raw_job){ .xdp_recv = xdp };
	for (enum side side = NEAR; side <= FAR; side++) {
		struct port_info *port = &cable.end[side].port;

		cable.end[side].host = (struct host *)&here;
		port->port = side;
		set_textf(&port->dev, "eth%d", side);
		set_text(&port->driver, chip->driver);
		port->mtu = 1500;
		port->cpus = online;
		port->tx_queues = MIN(online, chip->channels);
		port->rss_queues = MIN(online, chip->rss_queues);
		port->hardware_queues = chip->hardware_queues;
		if (chip->hardware_queues)
			port->xdp_rings = MIN(possible, 64);
		traffic[side] = (struct traffic){ .engine = engine };
		job.direction[job.n++] =
			(struct raw_direction){ &cable, side, 1,
						&traffic[side] };
	}
}

static unsigned int workers(void)
{
	return raw_max_workers(&job, job.direction);
}

static void check_plan(const struct chip *chip, unsigned int online,
		       unsigned int possible, int engine)
{
	const struct endpoint *end = &cable.end[NEAR];
	double rings;

	set_up(chip, online, possible, engine, XDP_RECV_TRY);
	assert_int_equal(raw_plan_queues(&job), 0);
	assert_true(end->xdp == !end->no_xdp);
	rings = end->port.tx_queues + (end->xdp ? MIN(possible, 64) : 0);
	for (job.n = 2; job.n; job.n--) {
		assert_in_range(workers(), 1, end->port.tx_queues);
		assert_in_range(job.n * workers(), 1, MAX(online / 2, job.n));
		assert_true(2 * workers() * end->port.rss_queues <=
			    WIRERATE_MAX_TRACKS);
		if (engine == WIRERATE_ENGINE_DIRECT)
			assert_true(rings + workers() <= chip->hardware_queues);
	}
	if (chip == &i82598)
		assert_true(rings <= 32);
}

static void every_host_gets_a_plan_that_fits(void **state)
{
	for (unsigned int possible = 1; possible <= CPUS_MAX; possible++) {
		const unsigned int online[] = { 1, (possible + 1) / 2,
						possible };

		for (size_t i = 0; i < ARRAY_SIZE(online); i++) {
			check_plan(&i82598, online[i], possible,
				   WIRERATE_ENGINE_AUTO);
			check_plan(&i82598, online[i], possible,
				   WIRERATE_ENGINE_DIRECT);
			check_plan(&i82599, online[i], possible,
				   WIRERATE_ENGINE_AUTO);
			check_plan(&i82599, online[i], possible,
				   WIRERATE_ENGINE_DIRECT);
			check_plan(&fast, online[i], possible,
				   WIRERATE_ENGINE_AUTO);
		}
	}
}

static void nothing_is_given_up_that_would_fit(void **state)
{
	static const struct {
		const struct chip *chip;
		unsigned int online, possible;
		int engine;
		bool xdp;
		unsigned int workers; /* one way */
	} rows[] = {
		{ &i82598, 1, 1, WIRERATE_ENGINE_AUTO, true, 1 },
		{ &i82598, 16, 16, WIRERATE_ENGINE_AUTO, true, 8 },
		{ &i82598, 17, 17, WIRERATE_ENGINE_AUTO, false, 8 },
		{ &i82598, 2, 30, WIRERATE_ENGINE_AUTO, true, 1 },
		{ &i82598, 2, 64, WIRERATE_ENGINE_AUTO, false, 1 },
		{ &i82598, 14, 14, WIRERATE_ENGINE_DIRECT, true, 4 },
		{ &i82598, 16, 16, WIRERATE_ENGINE_DIRECT, false, 8 },
		{ &i82599, 128, 128, WIRERATE_ENGINE_AUTO, true, 63 },
		{ &i82599, 31, 31, WIRERATE_ENGINE_DIRECT, true, 2 },
		{ &i82599, 32, 32, WIRERATE_ENGINE_DIRECT, false, 16 },
		{ &i82599, 512, 512, WIRERATE_ENGINE_DIRECT, false, 1 },
		{ &fast, 64, 64, WIRERATE_ENGINE_AUTO, true, 32 },
		{ &fast, 512, 512, WIRERATE_ENGINE_AUTO, true, 15 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		set_up(rows[i].chip, rows[i].online, rows[i].possible,
		       rows[i].engine, XDP_RECV_TRY);
		assert_int_equal(raw_plan_queues(&job), 0);
		job.n = 1;
		if (cable.end[NEAR].xdp != rows[i].xdp ||
		    workers() != rows[i].workers)
			fail_msg("row %zu: XDP %d, %u workers", i,
				 cable.end[NEAR].xdp, workers());
	}
}

static void a_port_that_only_receives_keeps_xdp(void **state)
{
	set_up(&i82598, 16, 16, WIRERATE_ENGINE_DIRECT, XDP_RECV_ON);
	job.n = 1;
	assert_int_equal(raw_plan_queues(&job), 0);
	assert_true(cable.end[FAR].xdp && !cable.end[NEAR].xdp);
}

static void a_host_that_only_sends_gives_every_cpu(void **state)
{
	set_up(&i82599, 12, 12, WIRERATE_ENGINE_AUTO, XDP_RECV_OFF);
	job.n = 1;
	assert_int_equal(workers(), 6);
	job.unreceived = true;
	assert_int_equal(workers(), 12);
	job.unreceived = false;
	cable.end[FAR].host = (struct host *)&there;
	assert_int_equal(workers(), 12);
}

static void expect_refusal(const char *words)
{
	assert_int_equal(raw_plan_queues(&job), ERR_REFUSED);
	if (!strstr(error_message(), words))
		fail_msg("'%s' lacks '%s'", error_message(), words);
}

static void what_cannot_work_is_refused(void **state)
{
	set_up(&i82598, 64, 64, WIRERATE_ENGINE_AUTO, XDP_RECV_ON);
	expect_refusal("--xdp-recv: eth0 has too few transmit queues");
	set_up(&i82598, 17, 17, WIRERATE_ENGINE_XDP, XDP_RECV_OFF);
	expect_refusal("--engine xdp: eth0 has too few transmit queues");
	set_up(&i82599, 32, 32, WIRERATE_ENGINE_DIRECT, XDP_RECV_ON);
	expect_refusal("that --engine direct needs");
	set_up(&fast, 8, 8, WIRERATE_ENGINE_DIRECT, XDP_RECV_TRY);
	expect_refusal("needs an Intel");
	set_up(&fast, 8, 8, WIRERATE_ENGINE_XDP, XDP_RECV_TRY);
	expect_refusal("needs the ixgbe driver");

	set_up(&i82599, 8, 8, WIRERATE_ENGINE_DIRECT, XDP_RECV_TRY);
	cable.end[FAR].port.regrouped = true;
	expect_refusal("eth1 are laid out for SR-IOV");
	set_up(&i82598, 16, 16, WIRERATE_ENGINE_DIRECT, XDP_RECV_TRY);
	cable.end[FAR].port.has_xdp = true;
	expect_refusal("eth1 has no spare");
	set_up(&i82599, 60, 60, WIRERATE_ENGINE_DIRECT, XDP_RECV_TRY);
	traffic[NEAR].cpus.n = 5;
	expect_refusal("each of 5 workers");
}

static void fast_streams_get_several_sources(void **state)
{
	static const struct {
		const char *option, *value;
		bool spread;
	} rows[] = {
		{ "rate", "max", true },
		{ "rate", "2Mpps", true },
		{ "rate", "500kpps", false },
		{ "rate", "10%", true },
		{ "rate", "500M", false },
		{ "size", "1518", false },
		{ "size", "mtu", false },
		{ "size", "imix", true },
		{ "count", "100", false },
		{ "count", "1M", true },
		{ "src", "192.0.2.1", false },
		{ "dst", "192.0.2.1", true },
		{ "dst", "192.0.2.0/24", false },
		{ "src-port", "1-99", true },
		{ "identical", "yes", false },
		{ "engine", "offload", false },
		{ "random", "src", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		set_up(&i82599, 8, 8, WIRERATE_ENGINE_AUTO, XDP_RECV_OFF);
		assert_int_equal(traffic_parse(traffic, rows[i].option,
					       rows[i].value),
				 0);
		if (raw_needs_sources(job.direction, *traffic) !=
		    rows[i].spread)
			fail_msg("--%s %s", rows[i].option, rows[i].value);
	}
	set_up(&i82599, 1, 1, WIRERATE_ENGINE_AUTO, XDP_RECV_OFF);
	assert_false(raw_needs_sources(job.direction, *traffic));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_host_gets_a_plan_that_fits),
		cmocka_unit_test(nothing_is_given_up_that_would_fit),
		cmocka_unit_test(a_port_that_only_receives_keeps_xdp),
		cmocka_unit_test(a_host_that_only_sends_gives_every_cpu),
		cmocka_unit_test(what_cannot_work_is_refused),
		cmocka_unit_test(fast_streams_get_several_sources),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
