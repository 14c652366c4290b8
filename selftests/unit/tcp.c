// SPDX-License-Identifier: GPL-2.0
/* The pure parts of TCP tests and of the control protocol. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/sock_diag.h>
#include <linux/tcp.h>

#include "sys/load.h"
#include "agent/message.h"
#include "agent/link.h"
#include "output/output.h"
#include "output/render.h"
#include "tcp/client.h"
#include "tcp/tcp.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "near.h"
#include "parse.h"

static struct socket_stats *totals_of(const struct tcp_info *info, size_t n,
				      size_t len)
{
	struct sock_sample before, now;
	struct sock_totals totals = {};
	struct socket_stats *o = NEW(socket_stats);

	for (size_t i = 0; i < n; i++) {
		struct sock_raw raw = { &info[i], .info_len = len,
					.at_ns = i * NSEC_PER_SEC };

		sock_decode(&raw, &now);
		if (i)
			totals_add(&totals, &before, &now);
		before = now;
	}
	totals_report(o, &totals);
	return o;
}

static void samples_add_up_across_a_wrap(void **state)
{
	const struct tcp_info info[] = {
		{ .tcpi_segs_out = UINT32_MAX - 4, .tcpi_min_rtt = ~0U },
		{ .tcpi_segs_out = 5, .tcpi_rtt = 10, .tcpi_min_rtt = 9 },
		{ .tcpi_segs_out = 7,
		  .tcpi_rtt = 30,
		  .tcpi_min_rtt = 8,
		  .tcpi_rwnd_limited = 500000 },
	};
	struct socket_stats *o = totals_of(info, 3, sizeof(*info));

	assert_near(o->segments_out, 12, 0);
	assert_near(o->rtt_ns, 20000, 0);
	assert_near(o->rtt_min_ns, 8000, 0);
	assert_near(o->rwnd_limited_percent, 25, 0);
	record_free(o);
}

/* The kernel's flag belongs to its best rate so far, whenever that was. */
static void running_out_of_data_is_read_from_the_queue(void **state)
{
	static const struct {
		u32 flag, unsent, unacked, lost, percent;
	} rows[] = {
		{ 0, 0, 0, 0, 100 },   { 0, 999, 9, 0, 100 },
		{ 1, 50000, 9, 0, 0 }, { 1, 0, 10, 0, 0 },
		{ 1, 0, 9, 2, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct tcp_info info[2] = {
			{},
			{ .tcpi_snd_mss = 1000,
			  .tcpi_snd_cwnd = 10,
			  .tcpi_delivery_rate_app_limited = rows[i].flag,
			  .tcpi_notsent_bytes = rows[i].unsent,
			  .tcpi_unacked = rows[i].unacked,
			  .tcpi_lost = rows[i].lost }
		};
		struct socket_stats *o = totals_of(info, 2, sizeof(*info));

		assert_near(o->app_limited_percent, rows[i].percent, 0);
		record_free(o);
	}
}

static void what_an_old_kernel_lacks_is_null(void **state)
{
	const struct tcp_info info[2] = { {}, { .tcpi_total_retrans = 3 } };
	struct socket_stats *o;

	o = totals_of(info, 2, offsetof(struct tcp_info, tcpi_pacing_rate));
	assert_near(o->retransmits, 3, 0);
	assert_false(known(o->busy_percent));
	assert_false(known(o->app_limited_percent));
	assert_false(known(o->sndbuf_full_percent));
	assert_false(known(o->acks_out));
	record_free(o);
}

/* Each span moves the kernel's count of bytes by 500 segments' worth. */
static void what_waited_beyond_a_hole_is_not_fresh(void **state)
{
	static const struct {
		u32 ever_out_of_order, segments[2], memory, unread, fresh;
	} rows[] = {
		{ 400, { 1400, 1500 }, 700000, 0, 100000 },
		{ 400, { 1400, 1500 }, 900000, 300000, 100000 },
		/* As much waits at the end as at the start. */
		{ 400, { 1400, 1900 }, 700000, 0, 500000 },
		/* The adapter joins segments, and counts them as one. */
		{ 0, { 100, 110 }, 700000, 0, 500000 },
		{ 9, { 100, 110 }, 0, 0, 500000 },
		{ 9, { 100, 110 }, 700000, 600000, 500000 },
		{ 9, { 100, 110 }, 410000, 0, 90000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct sock_totals totals = {}, all = {};
		struct socket_stats *o = NEW(socket_stats);
		struct sock_sample s[2];

		for (int at = 0; at < 2; at++) {
			u32 memory[SK_MEMINFO_VARS] = {
				[SK_MEMINFO_RMEM_ALLOC] = at ? 0 :
							       rows[i].memory,
			};
			struct tcp_info info = {
				.tcpi_rcv_mss = 1000,
				.tcpi_rcv_ooopack = rows[i].ever_out_of_order,
				.tcpi_data_segs_in = rows[i].segments[at],
				.tcpi_bytes_received = at ? 1500000 : 1000000,
			};
			struct sock_raw raw = { &info, memory, sizeof(info),
						sizeof(memory),
						rows[i].unread };

			sock_decode(&raw, &s[at]);
		}
		totals_add(&totals, &s[0], &s[1]);
		totals_merge(&all, &totals, 1);
		totals_report(o, &all);
		assert_near(o->arrived_bytes, 500000, 0);
		assert_near(o->fresh_arrived_bytes, rows[i].fresh, 0);
		record_free(o);
	}
}

static void what_was_sacked_before_is_not_fresh(void **state)
{
	const struct tcp_info info[] = {
		{ .tcpi_snd_mss = 1000, .tcpi_sacked = 40 },
		{ .tcpi_snd_mss = 1000, .tcpi_bytes_acked = 50000 },
		{ .tcpi_snd_mss = 1000,
		  .tcpi_bytes_acked = 60000,
		  .tcpi_sacked = 5 },
	};
	struct socket_stats *o = totals_of(info, 3, sizeof(*info));

	assert_near(o->fresh_acked_bytes, 25000, 0);
	record_free(o);
	o = totals_of(info + 1, 2, sizeof(*info));
	assert_near(o->fresh_acked_bytes, 10000, 0);
	record_free(o);
}

static void goodput_is_no_more_than_arrived(void **state)
{
	static const struct {
		const char *far;
		double bytes;
	} rows[] = {
		{ "{'seconds':1,'received_bytes':95,"
		  "'socket':{'fresh_arrived_bytes':80}}",
		  80 },
		{ "{'seconds':1,'received_bytes':60,"
		  "'socket':{'fresh_arrived_bytes':80}}",
		  60 },
		{ "{'seconds':1,'received_bytes':95}", 65 },
		{ "{}", 70 },
	};
	struct tcp_test test = { tcp_test_type, .pattern = PATTERN_STREAM };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct tcp_span *tcp = NEW(tcp_span);

		parse_into(&tcp->side[NEAR],
			   "{'seconds':1,'socket':{'acked_bytes':100,"
			   "'fresh_acked_bytes':70}}");
		parse_into(&tcp->side[FAR], "%s", rows[i].far);
		tcp_summarize(tcp, &test);
		assert_near(tcp->goodput_bps, 8 * rows[i].bytes, 0);
		record_free(tcp);
	}
}

static void in_flight_is_what_the_kernel_means_by_it(void **state)
{
	const struct tcp_info info[2] = { {},
					  { .tcpi_unacked = 100,
					    .tcpi_sacked = 60,
					    .tcpi_lost = 10,
					    .tcpi_retrans = 3 } };
	struct socket_stats *o = totals_of(info, 2, sizeof(*info));

	assert_near(o->in_flight_segments, 33, 0);
	record_free(o);
}

static void what_the_kernel_has_yet_to_measure_is_null(void **state)
{
	const struct tcp_info info[2] = { {}, { .tcpi_rttvar = 250000 } };
	struct socket_stats *o = totals_of(info, 2, sizeof(*info));

	assert_false(known(o->delivery_rate_bps));
	assert_false(known(o->rtt_ns));
	assert_false(known(o->rtt_variation_ns));
	record_free(o);
}

static void an_acknowledged_syn_is_not_goodput(void **state)
{
	struct tcp_test test = { tcp_test_type, .pattern = PATTERN_CRR };
	struct tcp_span *tcp = NEW(tcp_span);

	parse_into(&tcp->side[NEAR],
		   "{'seconds':1,'socket':{'fresh_acked_bytes':20,"
		   "'transmitted_bytes':11,'resent_bytes':1}}");
	tcp_summarize(tcp, &test);
	assert_near(tcp->bytes, 10, 0);
	record_free(tcp);
}

static void read_stat(struct load_reading *load, int ticks)
{
	static const int irqs[] = { 1, 3 };
	FILE *stat = tmpfile();

	fprintf(stat, "cpu  1 1 1 1 1 1 1 1\n");
	for (int cpu = 0; cpu < 16; cpu++)
		fprintf(stat, "cpu%d %d 0 0 %d 0 0 %d 0\n", cpu,
			cpu == 9 ? ticks / 4 : 0, cpu == 9 ? 1 : ticks,
			cpu == 9 ? ticks / 4 * 3 : 0);
	fprintf(stat, "intr %d %d 2 %d 4 %d\n", 3 * ticks, ticks, ticks, ticks);
	rewind(stat);
	load_parse(load, stat, irqs, ARRAY_SIZE(irqs));
	fclose(stat);
}

static void one_full_core_among_16_is_shown(void **state)
{
	static struct load_reading from, to;
	struct load *o = NEW(load);

	read_stat(&from, 100);
	read_stat(&to, 300);
	load_report(o, &from, &to, 2, true);
	assert_int_equal(o->cores.n, 16);
	assert_near(o->busiest.cpu, 9, 0);
	assert_near(o->busiest.busy_percent, 100, 0);
	assert_near(o->busiest.softirq_percent, 75, 0);
	assert_near(o->mean_percent, 6.25, 0);
	assert_near(o->busy_seconds, 2, 0);
	assert_near(o->interrupts_per_second, 300, 0);
	assert_near(to.port_interrupts, 6, 0);
	record_clear(o);
	load_report(o, &to, &to, 0, true);
	assert_false(record_known(&o->busiest));
	record_free(o);
}

/* One core's load, when its columns gain @gain in @seconds. */
static struct load *load_of(double seconds, const u64 gain[TICKS_KINDS])
{
	static struct load_reading from, to;
	struct load *o = NEW(load);

	for (int i = 0; i < TICKS_KINDS; i++) {
		from.ticks[0][i] = 1000;
		to.ticks[0][i] = 1000 + gain[i];
	}
	/* This one goes offline. */
	from.ticks[1][TICKS_IDLE] = 1000;
	load_report(o, &from, &to, seconds, true);
	return o;
}

static void load_is_the_time_that_was_not_idle(void **state)
{
	static const struct {
		double seconds;
		u64 gain[TICKS_KINDS];
		double busy, softirq; /* -1 for unknown */
	} rows[] = {
		/* Interrupts on an idle core, whose tick is stopped. */
		{ 1, { [TICKS_IDLE] = 8, [TICKS_SOFTIRQ] = 2 }, 92, 92 },
		{ 1, { [TICKS_IDLE] = 20, [TICKS_SYSTEM] = 1 }, 80, 79 },
		{ 1, {}, 100, 100 },
		/* Ticks that a guest missed, and work in step with the tick. */
		{ 1, { [TICKS_USER] = 60 }, 100, 0 },
		{ 1, { [TICKS_IDLE] = 90, [TICKS_SOFTIRQ] = 50 }, 10, 10 },
		/* Rounding is no work, and too short a span tells nothing. */
		{ 0.059, { [TICKS_IDLE] = 5 }, 0, 0 },
		{ 0.1, { [TICKS_IDLE] = 12 }, 0, 0 },
		{ 0.009, { [TICKS_SYSTEM] = 1 }, -1, -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct load *o = load_of(rows[i].seconds, rows[i].gain);

		assert_near(fmax(o->busiest.busy_percent, -1), rows[i].busy,
			    1e-9);
		assert_near(fmax(o->busiest.softirq_percent, -1),
			    rows[i].softirq, 1e-9);
		assert_int_equal(o->cores.n, rows[i].busy >= 0);
		record_free(o);
	}
}

static void only_whole_objects_are_messages(void **state)
{
	static const char *const bad[] = {
		"",
		"{",
		"[]",
		"null",
		"{}{}",
		"{\"a\":NaN}",
		"{\"a\":1e999}",
		"{\"a\":\"\xff\"}",
		"{\"a\":[[[[[[[[[[[[[]]]]]]]]]]]]]}",
	};
	json_object *o;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_int_equal(message_decode(bad[i], strlen(bad[i]), &o),
				 ERR_FAILED);
		assert_null(o);
	}
	assert_int_equal(message_decode("{\"\xc5\xbc\":1}", 8, &o), 0);
	json_object_put(o);
	assert_int_equal(message_decode("{\"a\":1}junk", 7, &o), 0);
	assert_int_equal(json_object_get_int(json_object_object_get(o, "a")),
			 1);
	json_object_put(o);
}

static void a_test_survives_the_journey(void **state)
{
	DEFINE_LOCAL(tcp_test, got);
	static const struct tcp_test sent = {
		tcp_test_type,
		.pattern = PATTERN_RR,
		.flows = 9,
		.burst = 2,
		.size = { 3, 4 },
		.time_ns = FOREVER,
		.warmup_ns = 5,
		.mss_bytes = 88,
		.zerocopy = true,
		.congestion = "bbr",
		.cpus[FAR] = { 2, { 7, 0 } },
	};
	json_object *o = json_encode(&sent);

	assert_int_equal(json_decode_request(o, &got), 0);
	assert_memory_equal(&got, &sent, sizeof(got));
	json_object_object_add(o, "burst", json_object_new_double(1.5));
	record_clear(&got);
	assert_int_equal(json_decode_request(o, &got), ERR_REFUSED);
	json_object_put(o);
}

static void iperf3_results_are_checked(void **state)
{
	DEFINE_LOCAL(tcp_side, o);
	static const char *const texts[] = {
		"{\"streams\":[{\"bytes\":8,\"start_time\":0,\"end_time\":2}]}",
		"{\"streams\":[{\"bytes\":-1}]}",
		"{\"streams\":[]}",
		"{}",
	};
	struct tcp_test test = TCP_TEST_DEFAULTS;

	assert_int_equal(iperf3_decode(json_tokener_parse(*texts), &test, &o),
			 0);
	assert_near(o.received_bytes / o.seconds, 4, 0);
	for (size_t i = 1; i < ARRAY_SIZE(texts); i++) {
		record_clear(&o);
		assert_int_equal(iperf3_decode(json_tokener_parse(texts[i]),
					       &test, &o),
				 ERR_FAILED);
	}
}

static void targets_are_split_or_refused(void **state)
{
	static const char *const good[][3] = {
		{ "eth1", "", "eth1" },
		{ "a.b-c@far.example:eth1.5", "a.b-c@far.example", "eth1.5" },
		{ "far:enp129s0f1np1_uplink", "far", "enp129s0f1np1_uplink" },
		{ "[fe80::1%eth0]:e", "fe80::1%eth0", "e" },
	};
	static const char *const bad[] = {
		"",	    ":e",	"far:",	   "-far:e",
		"-l@far:e", "a@-far:e", "[-x]:e",  "a b:e",
		"a;b:e",    "::1:e",	"[::1]",   "[]:e",
		"[:e",	    "@far:e",	"a@b@c:e", "far:a/b",
	};
	struct target t;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_int_equal(target_parse(good[i][0], &t), 0);
		assert_string_equal(t.host, good[i][1]);
		assert_string_equal(t.dev, good[i][2]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		if (target_parse(bad[i], &t) != ERR_REFUSED)
			fail_msg("took '%s'", bad[i]);
}

static void a_far_ends_text_cannot_drive_the_terminal(void **state)
{
	struct result *o = parse(
		result,
		"{'command':'sockets',"
		"'sweep':{'parameter':'\\u001b','points':[7,null]},"
		"'sockets':[{'local':'\\u001b','goodput_bps':1},3],"
		"'tcp':{'remote':'\\u001b','flows':[1,[]],'far':{'cpus':[0,'x'],"
		"'congestion':'\\u001b[2J','port':{'dev':'\\u001b'},'load':5}}}");
	size_t len;
	char *text;
	FILE *out;

	out = open_memstream(&text, &len);
	output.verbose = true;
	set_text(&o->command, "tcp");
	render_text(out, o);
	set_text(&o->command, "sockets");
	render_text(out, o);
	fclose(out);
	assert_non_null(strstr(text, "?[2J"));
	assert_null(strchr(text, '\033'));
	free(text);
	record_free(o);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_add_up_across_a_wrap),
		cmocka_unit_test(what_an_old_kernel_lacks_is_null),
		cmocka_unit_test(what_waited_beyond_a_hole_is_not_fresh),
		cmocka_unit_test(what_was_sacked_before_is_not_fresh),
		cmocka_unit_test(goodput_is_no_more_than_arrived),
		cmocka_unit_test(in_flight_is_what_the_kernel_means_by_it),
		cmocka_unit_test(what_the_kernel_has_yet_to_measure_is_null),
		cmocka_unit_test(an_acknowledged_syn_is_not_goodput),
		cmocka_unit_test(one_full_core_among_16_is_shown),
		cmocka_unit_test(load_is_the_time_that_was_not_idle),
		cmocka_unit_test(running_out_of_data_is_read_from_the_queue),
		cmocka_unit_test(only_whole_objects_are_messages),
		cmocka_unit_test(a_test_survives_the_journey),
		cmocka_unit_test(iperf3_results_are_checked),
		cmocka_unit_test(targets_are_split_or_refused),
		cmocka_unit_test(a_far_ends_text_cannot_drive_the_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
