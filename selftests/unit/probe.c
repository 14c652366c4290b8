// SPDX-License-Identifier: GPL-2.0
/* The bytes of a probe, and whose queue its delay is put down to. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/judge.h"
#include "probe/probe.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "near.h"

/* Half a second into 1970, which is second 0x83aa7e80 of NTP. */
static void an_answer_is_laid_out_as_in_the_rfc(void **state)
{
	static const u8 want[PROBE_LEN] =
		"\0\0\0\x09\x83\xaa\x7e\x82\x40\0\0\0\x20\x01\x07\x08"
		"\x83\xaa\x7e\x82\0\0\0\0"
		"\0\0\x01\x02\x83\xaa\x7e\x80\x80\0\0\0\x20\x01\0\0\xfe\0\0";
	struct packet probe = packet_probe(0x102, 500000000, 0x0708);
	struct packet answer =
		packet_answer(&probe, 9, 2000000000, 2250000000, 254);

	assert_memory_equal(&answer, want, PROBE_LEN);
	assert_int_equal(be32toh(answer.echo.number), 0x102);
	assert_int_equal(packet_held_ns(&answer), 250000000);
	assert_true(packet_echoes(&answer, 500000000));
	assert_false(packet_echoes(&answer, 500000001));
}

/* At 100 Mb/s, 12,500 bytes take a millisecond. */
static const struct row {
	double loaded_ms;
	double wait_ms[2], ring_bytes[2];
	enum queue_place queue;
	struct maybe here;
	enum tcp_pattern pattern;
	bool same_host;
} rows[] = {
	{ 10.2, {}, {}, QUEUE_NONE },
	{ 30, { 18 }, { 25000 }, QUEUE_NEAR, { .yes = true } },
	{ 30, { 18 }, { NAN }, QUEUE_NEAR, { .yes = true } },
	{ 30, {}, { 250000 }, QUEUE_NEAR, { .yes = true } },
	{ 30, {}, { 3000, NAN }, QUEUE_ELSEWHERE, { .no = true } },
	/* The ring may hold it all, and the adapter the rest of the second. */
	{ 30, {}, { NAN }, QUEUE_UNKNOWN },
	{ 30, {}, { 80000 }, QUEUE_UNKNOWN },
	{ 30, { NAN }, {}, QUEUE_UNKNOWN },
	{ 30, { 0, 19 }, {}, QUEUE_FAR, { .no = true }, PATTERN_REVERSE },
	{ 30, { 0, 19 }, {}, QUEUE_FAR, { .yes = true }, PATTERN_REVERSE, true },
	{ 30, {}, { 0, NAN }, QUEUE_UNKNOWN, { .no = true }, PATTERN_REVERSE },
	{ 30, {}, { 0, NAN }, QUEUE_UNKNOWN, {}, PATTERN_REVERSE, true },
	/* The near port sends 1,250 bytes of ACKs a millisecond. */
	{ 30, {}, { 100 }, QUEUE_ELSEWHERE, { .no = true }, PATTERN_REVERSE },
	{ 30, {}, { 15000 }, QUEUE_UNKNOWN, {}, PATTERN_REVERSE },
};

static void the_queue_is_named_only_on_evidence(void **state)
{
	for (const struct row *r = rows; r < rows + ARRAY_SIZE(rows); r++) {
		DEFINE_LOCAL(run, run);
		struct probe *p = &run.probe;

		run.tcp.pattern = r->pattern;
		run.tcp.goodput_bps = 100e6;
		if (r->pattern == PATTERN_REVERSE)
			run.tcp.reverse_goodput_bps = 100e6;
		run.tcp.side[NEAR].seconds = 1;
		run.tcp.side[NEAR].port.counters.tx_bytes = 1.25e6;
		p->same_host = r->same_host;
		p->idle.latency_ns.p50 = 10e6;
		p->loaded.latency_ns.p50 = r->loaded_ms * 1e6;
		/* A delay that the idle path has too is no queue. */
		for (int side = NEAR; side <= FAR; side++) {
			p->idle.side[side].wait_ns = 5e6;
			p->loaded.side[side].wait_ns =
				5e6 + r->wait_ms[side] * 1e6;
			p->loaded.side[side].ring_bytes = r->ring_bytes[side];
		}
		judge_probe(&run);
		assert_near(p->queue_bytes, (r->loaded_ms - 10) * 12500, 1);
		if (p->queue != r->queue ||
		    p->queue_on_this_host.yes != r->here.yes ||
		    p->queue_on_this_host.no != r->here.no)
			fail_msg("row %td has queue %d", r - rows, p->queue);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_answer_is_laid_out_as_in_the_rfc),
		cmocka_unit_test(the_queue_is_named_only_on_evidence),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
