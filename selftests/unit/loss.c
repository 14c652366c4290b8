// SPDX-License-Identifier: GPL-2.0
/* Which of the frames that did not arrive were the path's to lose. */
#include <setjmp.h>
#include <stdarg.h>

#include "raw/client/plan.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

static bool same(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

/* Of 1,000 frames that the port took. */
static void own_drops_are_taken_out_only_as_far_as_known(void **state)
{
	static const struct {
		int told, drops, passed, missing;
		double sent, lost;
	} rows[] = {
		{ 0, 0, 1000, 7, 1000, 7 },
		{ 0, 300, 700, 300, 700, 0 },
		{ 0, 300, 700, 301, 700, 1 },
		/* Those that we were told of were offered again. */
		{ 50, 50, 1000, 7, 1000, 7 },
		/* A filter under a bridge. */
		{ 0, 0, 700, 300, 700, 0 },
		/* A little other traffic, and much. */
		{ 0, 300, 702, 300, 700, 0 },
		{ 0, 300, 702, 600, 700, 300 },
		{ 0, 300, 900, 310, 700, NAN },
		{ 0, 300, 900, 200, 800, NAN },
		{ 0, 300, 2000, 0, 1000, 0 },
		/* The count began again with a new qdisc. */
		{ 0, 0, 100, 7, 1000, 7 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct raw_port *port = parse(
			raw_port,
			"{'engine':'copy','rx':{'frames':1,'lost':%d},"
			"'tx':{'frames':1000,'held':0,'dropped':%d,'nic':"
			"{'stacked':true,'qdisc_drops':%d,'passed_frames':%d}}}",
			rows[i].missing, rows[i].told, rows[i].drops,
			rows[i].passed);

		loss_settle(port);
		if (!same(port->tx.frames, rows[i].sent) ||
		    !same(port->rx.lost, rows[i].lost))
			fail_msg("row %zu: sent %g, lost %g", i,
				 port->tx.frames, port->rx.lost);
		record_free(port);
	}
}

static void only_as_many_longer_frames_are_a_tunnel(void **state)
{
	static const struct {
		int sent, other, size;
		bool wrapped;
	} rows[] = {
		{ 100, 100, 110, true }, { 100, 103, 110, true },
		{ 100, 100, 64 },	 { 100, 900, 110 },
		{ 100, 3, 110 },	 { 3, 3, 110 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct raw_port *port =
			parse(raw_port,
			      "{'tx':{'frames':%d,'size_bytes':64},"
			      "'rx':{'frames':0,'lost':%d,'other':%d,"
			      "'nic':{'rx_frames':1,'rx_bytes':%d}}}",
			      rows[i].sent, rows[i].sent, rows[i].other,
			      rows[i].size);

		loss_settle(port);
		assert_int_equal(port->rx.wrapped, rows[i].wrapped);
		assert_int_equal(known(port->rx.lost), !rows[i].wrapped);
		record_free(port);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(own_drops_are_taken_out_only_as_far_as_known),
		cmocka_unit_test(only_as_many_longer_frames_are_a_tunnel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
