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
	json_object *verdict = json_encode(&result->verdict);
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
		{ "undetermined", 4.9, 0, 0, 0, 100, 0, 18 },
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
			"'mss_bytes':1448,'rtt_ns':20e6,'rtt_min_ns':20e6}},'far':{'socket':{"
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
	       "\"suspects\": [ \"bus\"");
}

static struct run *compared(struct run *run, const char *limit, int percent)
{
	struct flood *raw = parse(
		flood,
		"{'ports':[{}],'arrived_percent':%d,'verdict':{'limit':'%s',"
		"'delivered_percent':%d,'evidence':['measured']}}",
		percent, limit, percent);

	judge_test(&run->verdict, &run->tcp, raw, FOR_COMPARE);
	record_free(raw);
	return run;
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

/* Half of a link of 100 Mb/s with an idle round trip of 10 ms, for a second. */
static void each_cause_explains_its_own_size(void **state)
{
#define IDLE ",'rtt_ns':10.2e6"
#define HERE ",'queued_percent':100,'queued_bytes':1e6"
	static const struct {
		const char *limit, *words, *socket, *near, *far;
	} rows[] = {
		{ "undetermined", "\"bus\", \"adapter\" ]",
		  HERE ",'retransmits':3",
		  ",'port':{'counters':{'rx_pause':0}}" },
		{ "undetermined", "does not count pause frames", HERE },
		{ "undetermined", "\"adapter\", \"pause\" ]", HERE,
		  ",'port':{'counters':{'rx_pause':70}}" },
		{ "undetermined", "\"bus\", \"adapter\" ]", HERE,
		  ",'port':{'ignores_pause':true,'counters':{'rx_pause':70}}" },
		{ "undetermined", "\"loss\", \"slower-hop\" ]",
		  IDLE ",'retransmits':3" },
		{ "loss", "3 of 4,000", IDLE ",'retransmits':3", "",
		  ",'port':{'counters':{'rx_crc_errors':3}}" },
		{ "link-changed", "eth0 lost its carrier", HERE,
		  ",'port':{'dev':'eth0','link_changed':true}" },
		{ "host-settings", "CPU quota", HERE,
		  ",'throttled_seconds':0.5" },
		{ "undetermined", "still rising", IDLE ",'reorderings':0" },
		/* A lower bound of the overruns does not clear the receiver. */
		{ "undetermined", "\"receiver-cpu\", \"loss\"",
		  IDLE ",'retransmits':30", "",
		  ",'port':{'counters':{'rx_missed':1}}" },
		{ "loss", "stood still",
		  ",'retransmits':200,'stalled_percent':45",
		  ",'port':{'counters':{'rx_pause':70}}",
		  ",'port':{'counters':{'rx_crc_errors':200}}" },
		{ "undetermined", "\"loss\", \"slower-hop\" ]",
		  ",'retransmits':900,'stalled_percent':45" },
		{ "undetermined", "\"loss\", \"slower-hop\" ]",
		  IDLE ",'retransmits':300,'stalled_percent':0" },
		{ "undetermined", "\"bus\"", HERE ",'retransmits':900",
		  ",'port':{'qdiscs':{'drops':40}}" },
		{ "host-settings", "tc dropped", IDLE ",'retransmits':30", "",
		  ",'port':{'qdiscs':{'filtered':30}}" },
		{ "host-settings", "tc dropped",
		  ",'retransmits':11,'stalled_percent':40", "",
		  ",'port':{'qdiscs':{'filtered':8}}" },
		{ "corruption", "30 bad checksums", IDLE ",'retransmits':30",
		  "", ",'stack':{'checksum_errors':30}" },
		{ "reordering", "overtook",
		  ",'retransmits':30,'needless_retransmits':30,'reorderings':99" },
		{ "slower-hop", "not on the sender", "", "",
		  ",'port':{'counters':{'tx_pause':0}}" },
		{ "undetermined", "\"receiver-cpu\", \"slower-hop\" ]", "", "",
		  ",'port':{'counters':{'tx_pause':0}},"
		  "'threads':[{'cpu':0,'running_percent':1,'waiting_percent':60}]" },
		{ "receive-window", "waited on",
		  IDLE ",'rwnd_limited_percent':100" },
		/* A window that would allow more on the idle path is not the limit. */
		{ "undetermined", "\"bus\"",
		  HERE ",'rwnd_limited_percent':100" },
		{ "host-settings", "dev 'a;b'", HERE,
		  ",'port':{'dev':'a;b','counters':{'tx_bytes':62e5},"
		  "'qdiscs':{'throttled':9,'shaper_bps':5e7}}" },
		{ "undetermined", "\"bus\"", HERE,
		  ",'port':{'counters':{'tx_bytes':62e5},"
		  "'qdiscs':{'throttled':9,'shaper_bps':8e7}}" },
		{ "host-settings", "half duplex", HERE,
		  ",'port':{'half_duplex':true}" },
		{ "other-traffic", "other traffic", HERE,
		  ",'port':{'counters':{'tx_frames':8000,'tx_bytes':12e6}}" },
		/* A core that is full of work which yields to ours. */
		{ "undetermined", "\"bus\"", HERE,
		  ",'cpus':[0],'threads':[{'cpu':0,'running_percent':2,'waiting_percent':0}],"
		  "'load':{'cores':[{'cpu':0,'busy_percent':100,"
		  "'user_percent':95,'system_percent':2,'softirq_percent':3}]}" },
		{ "sender-cpu", "other work", ",'app_limited_percent':50",
		  ",'threads':[{'cpu':0,'running_percent':2,'waiting_percent':90}]" },
		{ "sender-application", "held up", ",'busy_percent':55",
		  ",'held_up_seconds':0.5" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct run *o = parse(
			run,
			"{'tcp':{'pattern':'stream','goodput_bps':47e6,"
			"'ceiling_bps':94e6,'link_bps':1e8,"
			"'near':{'seconds':1,'socket':{'observed_ns':1e9,"
			"'mss_bytes':1448,'rtt_min_ns':1e7,"
			"'rtt_ns':3e7,'rwnd_limited_percent':0,"
			"'app_limited_percent':0,'queued_percent':0,'queued_bytes':0,"
			"'in_flight_segments':40,'data_segments_out':4000,'segments_out':4000,"
			"'transmitted_bytes':58e5,'retransmits':0%s}%s},'far':{'seconds':1%s}}}",
			rows[i].socket, rows[i].near ?: "", rows[i].far ?: "");

		judge_tcp(o);
		if (!text_is(limit_name(o->verdict.limit), rows[i].limit))
			fail_msg("row %zu is %s", i,
				 limit_name(o->verdict.limit));
		expect(o, rows[i].limit, rows[i].words);
	}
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
	DEFINE_LOCAL(connections, all);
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
		cmocka_unit_test(each_cause_explains_its_own_size),
		cmocka_unit_test(idle_time_shows_a_slow_writer),
		cmocka_unit_test(too_little_is_undetermined),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
