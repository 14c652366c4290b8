// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/judge.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

/* Frees @result. Some part of its verdict must hold @words. */
static void expect(struct run *result, const char *limit, const char *words)
{
	json_object *verdict = json_encode(&result->verdict, NULL);
	const char *text = json_object_to_json_string(verdict);

	assert_string_equal(limit_name(result->verdict.limit), limit);
	if (!strstr(text, words))
		fail_msg("no '%s' in %s", words, text);
	json_object_put(verdict);
	record_free(result);
}

/* As measured through a 100 Mbit shaper with 20 ms of delay. */
static void timers_alone_do_not_decide(void **state)
{
	static const struct row {
		const char *limit;
		double mbps;
		int rwnd, sndbuf, app, full, unread, resent;
	} rows[] = {
		{ "link", 95.6, 0, 0, 0, 100 },
		{ "link", 95.6, 100, 0, 0, 100 },
		{ "receive-window", 8.1, 100, 0, 0, 100 },
		{ "receiver-application", 13, 100, 0, 0, 100, 20000 },
		{ "send-buffer", 37.9, 0, 79, 100, 100 },
		{ "send-buffer", 13.1, 0, 0, 100, 99 },
		{ "sender-application", 13, 0, 0, 100, 0 },
		{ "loss", 4.9, 0, 0, 0, 100, 0, 18 },
		{ "undetermined", 50, 0, 0, 0, 100 },
	};

	for (const struct row *r = rows; r < rows + ARRAY_SIZE(rows); r++) {
		struct run *o = parse(
			run,
			"{'tcp':{'pattern':'stream','goodput_bps':%fe6,"
			"'ceiling_bps':94.148e6,'near':{'socket':{"
			"'rwnd_limited_percent':%d,'sndbuf_limited_percent':%d,"
			"'app_limited_percent':%d,'sndbuf_full_percent':%d,"
			"'retransmits':%d,'data_segments_out':1307,"
			"'mss_bytes':1448,'rtt_ns':20e6}},'far':{'socket':{"
			"'unread_bytes':%d,'rcvbuf_bytes':32768}}}}",
			r->mbps, r->rwnd, r->sndbuf, r->app, r->full, r->resent,
			r->unread);

		judge_tcp(o);
		expect(o, r->limit, "goodput was");
	}
}

static struct run *dual_gbe(int mbps)
{
	struct run *o = parse(
		run,
		"{'tcp':{'pattern':'rr','goodput_bps':%de6,'ceiling_bps':940.6e6,"
		"'reverse_goodput_bps':%de6,'reverse_ceiling_bps':940.6e6,"
		"'near':{'cpus':[0],'load':{'mean_percent':65.55,'cores':["
		"{'cpu':0,'busy_percent':100,'softirq_percent':45},"
		"{'cpu':1,'busy_percent':31.1,'softirq_percent':0}]}}}}",
		mbps, mbps);

	judge_tcp(o);
	return o;
}

static void gigabit_both_ways(void **state)
{
	expect(dual_gbe(930), "link", "98.9%");
	expect(dual_gbe(794), "sender-cpu",
	       "both the program and the interrupts");
}

static struct run *cx4(int flows, double mbps, double ceiling, int busy)
{
	struct run *o = parse(
		run,
		"{'tcp':{'pattern':'stream','settings':{'flows':%d},"
		"'goodput_bps':%fe6,'ceiling_bps':%fe6,'ceiling_percent':%f,"
		"'near':{'socket':{'rwnd_limited_percent':0,'retransmits':0}},"
		"'far':{'cpus':[3],'load':{'mean_percent':6.5,'cores':["
		"{'cpu':3,'busy_percent':%d}]}}}}",
		flows, mbps, ceiling, 100 * mbps / ceiling, busy);

	judge_tcp(o);
	return o;
}

static void cx4_without_a_raw_test(void **state)
{
	expect(cx4(1, 2662, 9414.8, 100), "receiver-cpu", "CPU 3");
	expect(cx4(1, 7025, 9900.4, 100), "receiver-cpu", "6.5%");
	expect(cx4(8, 8100, 9414.8, 60), "undetermined", "wirerate compare");
	expect(cx4(8, 8800, 9900.4, 60), "undetermined",
	       "\"suspects\": [ \"bus\" ]");
}

static struct run *compared(struct run *run, const char *raw, int percent)
{
	struct run *whole = NEW(run);
	struct comparison *o =
		parse(comparison,
		      "{'raw':{'ports':[{'rx':{'line_percent':%d,"
		      "'lost':0}}],'verdict':"
		      "{'limit':'%s','evidence':['measured'],'advice':[]}}}",
		      percent, raw);

	record_take(array_add(&o->tcp_runs), run);
	judge_compare(o, whole);
	record_free(run);
	record_free(o);
	return whole;
}

static void raw_frames_settle_it(void **state)
{
	expect(compared(cx4(1, 8100, 9414.8, 60), "bus", 87), "bus",
	       "same point");
	expect(compared(cx4(1, 2662, 9414.8, 100), "bus", 87), "receiver-cpu",
	       "87");
	expect(compared(cx4(1, 8100, 9414.8, 60), "sender-cpu", 87),
	       "undetermined", "nothing against the adapter");
	expect(compared(cx4(1, 9400, 9414.8, 60), "sender-cpu", 50), "link",
	       "nothing against the adapter");
}

static void pause_frames_explain_a_stream(void **state)
{
	struct run *o = parse(
		run,
		"{'tcp':{'pattern':'reverse','goodput_bps':5e8,'ceiling_bps':9e8,"
		"'far':{'port':{'dev':'a;b','counters':{'rx_pause':70}}}}}");

	judge_tcp(o);
	expect(o, "pause", "ethtool -A 'a;b'");
}

static void ignored_pause_frames_explain_nothing(void **state)
{
	struct run *o = parse(
		run,
		"{'tcp':{'pattern':'reverse','goodput_bps':5e8,'ceiling_bps':9e8,"
		"'far':{'port':{'ignores_pause':true,'counters':{'rx_pause':70}}}}}");

	judge_tcp(o);
	assert_string_equal(limit_name(o->verdict.limit), "undetermined");
	record_free(o);
}

/* A far end of the first release reports the kernel's stale flag. */
static void idle_time_shows_a_slow_writer(void **state)
{
	struct run *o = parse(
		run,
		"{'tcp':{'pattern':'reverse','goodput_bps':13e6,'ceiling_bps':9e8,"
		"'far':{'socket':{'app_limited_percent':0,'busy_percent':4,"
		"'sndbuf_full_percent':0,'rwnd_limited_percent':0}}}}");

	judge_tcp(o);
	expect(o, "sender-application", "96.0%");
}

static void too_little_is_undetermined(void **state)
{
	LOCAL(connections, all);
	struct run *o = parse(run, "{'tcp':{'pattern':'stream'}}");

	judge_tcp(o);
	expect(o, "undetermined", "no data");
	o = NEW(run);
	parse_into(
		&all,
		"{'sockets':[{'goodput_bps':1e6,'send_bps':0,'receive_bps':1e6}]}");
	judge_sockets(&all, &o->verdict);
	expect(o, "undetermined", "at the sender");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timers_alone_do_not_decide),
		cmocka_unit_test(gigabit_both_ways),
		cmocka_unit_test(cx4_without_a_raw_test),
		cmocka_unit_test(raw_frames_settle_it),
		cmocka_unit_test(pause_frames_explain_a_stream),
		cmocka_unit_test(ignored_pause_frames_explain_nothing),
		cmocka_unit_test(idle_time_shows_a_slow_writer),
		cmocka_unit_test(too_little_is_undetermined),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
