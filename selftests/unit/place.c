// SPDX-License-Identifier: GPL-2.0
/* Which CPU a worker gets, and how many workers a sender. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "raw/agent/agent.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

static void better_cpus_come_first(void **state)
{
	static const struct cpu_offer order[] = {
		{ .completes = true },
		{},
		{ .receiving = true, .completes = true },
		{ .sibling_taken = 1, .completes = true },
		{ .far_node = true, .completes = true },
		{ .taken = 0.5, .completes = true },
		{ .taken = 1, .completes = true },
	};

	for (size_t i = 1; i < ARRAY_SIZE(order); i++)
		assert_true(place_rank(&order[i - 1], 1) <
			    place_rank(&order[i], 1));
	/* Light senders keep one CPU awake between them. */
	assert_true(place_rank(&(struct cpu_offer){ .taken = 0.1,
						    .receiving = true },
			       0.1) < place_rank(&order[0], 0.1));
}

static struct module_sender plan(const char *driver, const char *rate,
				 bool smooth, double *share)
{
	DEFINE_LOCAL(sender_reply, reply);
	struct sender_request *request = parse(
		sender_request,
		"{'spec':{'dst-mac':'02:00:00:00:00:02','rate':'%s'},'smooth':%s}",
		rate, smooth ? "true" : "false");
	struct sender *s = must(calloc(1, sizeof(*s)));
	static struct module_sender config;
	struct cpu_use claims = {};

	s->port = (struct port){
		.mtu = 1500, .tx_queues = 1, .numa_node = -1, .link_bps = 10e9
	};
	snprintf(s->port.driver, sizeof(s->port.driver), "%s", driver);
	assert_int_equal(sender_plan(s, request, &claims, NULL, &reply), 0);
	config = s->config;
	*share = claims.share[config.worker[0].cpu];
	sender_free(s);
	record_free(request);
	return config;
}

static void auto_is_planned_as_the_engine_it_becomes(void **state)
{
	double pool, copy;

	plan("ixgbe", "600kpps", false, &pool);
	plan("r8169", "600kpps", false, &copy);
	assert_float_equal(pool, 0.2, 1e-6);
	assert_float_equal(copy, 0.6, 1e-6);
}

static void trials_catch_up_by_a_small_burst(void **state)
{
	double share;

	assert_int_equal(plan("ixgbe", "5G", false, &share).catch_up_ns, 0);
	assert_int_equal(plan("ixgbe", "5G", true, &share).catch_up_ns,
			 NSEC_PER_MSEC);
	/* 64 KiB take this long at 100 Mb/s. */
	assert_in_range(plan("ixgbe", "100M", true, &share).catch_up_ns,
			5242000, 5243000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(better_cpus_come_first),
		cmocka_unit_test(auto_is_planned_as_the_engine_it_becomes),
		cmocka_unit_test(trials_catch_up_by_a_small_burst),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
