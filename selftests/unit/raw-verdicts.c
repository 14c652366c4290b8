// SPDX-License-Identifier: GPL-2.0
/* The rules for raw runs and inspected ports, on made-up results. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/judge.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

/* Every limit that is named must hold most of an account that adds up. */
static void check_account(const struct verdict *v)
{
	double sum = v->delivered_percent + v->unexplained_percent;

	assert_true(v->evidence.n);
	for_each(cause, v->causes)
		sum += cause->percent;
	assert_false(fabs(sum - 100) > 1e-6);
	if (v->causes.n && v->limit != LIMIT_UNDETERMINED)
		assert_int_equal(v->causes.item[0]->limit, v->limit);
}

/* The limit, or the suspects: "bus?adapter?". */
static void expect(const struct verdict *v, const char *want, size_t row)
{
	char got[128] = "";

	check_account(v);
	for_each(suspect, v->suspects)
		sprintf(got + strlen(got), "%s?", limit_name(suspect->limit));
	if (strcmp(*got ? got : limit_name(v->limit), want) != 0)
		fail_msg("row %zu is %s %s", row, limit_name(v->limit), got);
}

/* A second on 10GbE. Zeros are a sender that is held, and loses nothing. */
struct sample {
	double percent, size, lost,
		late; /* the last two are shares of the frames */
	const char *nic, *rx, *port; /* more keys */
	double busy; /* the receiver's seconds in interrupts */
};

static void add_port(struct run *run, const struct sample *s)
{
	double size = s->size ?: 1230, pps = s->percent * 1e8 / 8 / (size + 20);
	double arrived = round(pps * (1 - s->lost)), seconds = 1 + s->late;
	struct raw_port *port = array_add(&run->ports);

	parse_into(
		port,
		"{'dev':'eth0','end':'time','link_bps':1e10,'mtu':1500,'direction':'%s',"
		"'tx':{'frames':%.0f,'bytes':%.0f,'seconds':1,'pps':%f,'size_bytes':%f,"
		"'line_percent':%f,'wire_bps':%fe8,'nic':{'rx_pause':0%s}},"
		"'rx':{'dev':'eth1','frames':%.0f,'lost':%.0f,'seconds':%f,'pps':%f,"
		"'line_percent':%f,'longest_gap':2,'queues':1,'busiest_interrupt_seconds':%f,"
		"'nic':{'rx_overruns':0,'tx_pause':0}%s},"
		"'workers':[{'idle_percent':80,'blocked_percent':80}]%s}",
		way_names[run->ports.n - 1], pps, pps * size, pps, size,
		s->percent, s->percent, s->nic ?: "", arrived,
		round(pps) - arrived, seconds, arrived / seconds,
		s->percent * (1 - s->lost) / seconds, s->busy, s->rx ?: "",
		s->port ?: "");
}

#define BUSY \
	",'workers':[{'idle_percent':0,'blocked_percent':0,'receiving_percent':0}]"
#define PAUSED ",'rx_pause':400"
#define PAUSING ",'nic':{'rx_overruns':0,'tx_pause':400}"
#define UNCOUNTED ",'rx_pause':null"
#define FAR_UNCOUNTED ",'nic':{'rx_overruns':0}"
#define WORKER(keys)                                                                      \
	",'workers':[{'idle_percent':55,'blocked_percent':55,'receiving_percent':0," keys \
	"}]"
#define PACED(behind)                                       \
	",'streams':[{'asked':{'pps':1},'tx':{'seconds':1," \
	"'wire_bps':1e9,'behind_seconds':" #behind "}}]"

struct judged {
	const char *limit;
	struct sample sample;
};

static void judge_rows(const struct judged *rows, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		DEFINE_LOCAL(run, run);

		add_port(&run, &rows[i].sample);
		judge_raw(&run, FOR_SEND);
		expect(&run.verdict, rows[i].limit, i);
		assert_int_equal(run.verdict.direction, WAY_FORWARD);
	}
}

static void one_run(void **state)
{
	static const struct judged rows[] = {
		{ "link", { 100 } },
		{ "link", { 99.5, .port = WORKER("'starved_percent':10") } },
		{ "sender-cpu", { 94, .port = BUSY } },
		{ "bus?adapter?", { 50 } },
		{ "sender-cpu",
		  { 80,
		    .port = WORKER("'idle_percent':5,'absent_percent':13") } },
		{ "sender-cpu",
		  { 65, .late = 0.007,
		    .port = WORKER("'starved_percent':50") } },
		{ "slower-hop",
		  { 65, .late = 0.2, .port = WORKER("'starved_percent':50") } },
		{ "undetermined", { 0.001 } },
		{ "undetermined", { 100, .port = ",'end':'link-down'" } },
		{ "undetermined", { 100, .rx = ",'lost':null" } },
		{ "requested-rate", { 10, .port = PACED(0) } },
		{ "sender-cpu", { 10, .port = PACED(0.5) BUSY } },
		{ "loss?slower-hop?", { 10, .lost = 0.001, .port = PACED(0) } },
		/* A count of pause frames has no size. */
		{ "bus?adapter?pause?", { 50, .nic = PAUSED } },
		{ "bus?adapter?",
		  { 50, .nic = PAUSED ",'ignores_pause':true" } },
		{ "bus?adapter?", { 50, .nic = ",'rx_pause':2" } },
		{ "receiver-cpu",
		  { 50, .nic = PAUSED, .rx = ",'nic':{'tx_pause':400}",
		    .busy = 1 } },
		{ "bus?adapter?pause?",
		  { 50, .nic = PAUSED, .rx = ",'nic':{'tx_pause':400}" } },
		{ "bus?adapter?pause?receiver-cpu?",
		  { 50, .nic = PAUSED, .rx = PAUSING, .busy = 0.6 } },
		/* A trace explains its own share, and no more. */
		{ "bus?adapter?",
		  { 50, .nic = ",'rx_pause':2", .rx = ",'nic':{'tx_pause':2}",
		    .busy = 0.9 } },
		{ "sender-cpu",
		  { 50, .lost = 2e-6, .rx = ",'nic':{'rx_overruns':1}",
		    .port = BUSY, .busy = 0.9 } },
		{ "loss?slower-hop?", { 99.5, .lost = 1e-5 } },
		{ "bus?adapter?", { 60, .lost = 1e-4 } },
		{ "sender-cpu", { 60, .lost = 0.05, .port = BUSY } },
		/* One run tells a fault from a policer only by CRC errors, or by bursts. */
		{ "slower-hop?loss?", { 97, .lost = 0.09, .nic = PAUSED } },
		{ "loss?slower-hop?", { 100, .lost = 0.5 } },
		{ "loss", { 100, .lost = 0.5, .rx = ",'crc_errors':5e5" } },
		{ "loss", { 100, .lost = 1e-4, .rx = ",'longest_gap':60" } },
		{ "loss?slower-hop?",
		  { 100, .lost = 1e-4,
		    .rx = ",'longest_gap':60,'queues':16" } },
		{ "link-changed", { 100, .port = ",'end':'carrier-lost'" } },
		{ "link-changed",
		  { 1, .nic = ",'link_bps':1e8", .port = ",'port_bps':1e10" } },
		/* Receiving, on the sender's core. */
		{ "receiver-cpu",
		  { 10,
		    .port = WORKER(
			    "'idle_percent':0,'absent_percent':0,'receiving_percent':95") } },
		{ "sender-cpu?receiver-cpu?",
		  { 10,
		    .port = WORKER(
			    "'idle_percent':0,'absent_percent':0,'receiving_percent':null") } },
		{ "corruption", { 100, .lost = 1, .rx = ",'corrupt':1e6" } },
		{ "loss?path-mtu?", { 100, .lost = 1 } },
		{ "loss", { 100, 64, .lost = 1 } },
		/* Where drops are not counted, they are not taken for none. */
		{ "receiver-cpu?loss?slower-hop?",
		  { 100, .lost = 0.01, .rx = ",'nic':{'rx_dropped':0}" } },
		{ "receiver-cpu",
		  { 100, .lost = 0.5, .rx = ",'nic':{'rx_overruns':5e5}",
		    .busy = 1 } },
		{ "bus?adapter?",
		  { 100, .lost = 0.5, .rx = ",'nic':{'rx_missed':5e5}",
		    .busy = 0.1 } },
		{ "receiver-cpu",
		  { 100, .lost = 0.5,
		    .rx = ",'nic':{'rx_overruns':5e5,'rx_no_buffer':5e5}" } },
		{ "host-settings",
		  { 100, .lost = 0.5,
		    .rx = ",'nic':{'rx_overruns':5e5,'rx_ring':64,'interrupts':8000}" } },
		/* These drops are the frames that XDP counted. */
		{ "loss?slower-hop?",
		  { 100, .lost = 0.05,
		    .rx = ",'hook':'xdp',"
			  "'nic':{'rx_dropped':95e4,'rx_overruns':0,'tx_pause':0}" } },
		{ "host-settings",
		  { 100, .lost = 0.05,
		    .rx = ",'corrupt':0,'nic':{'rx_frames':1e6,'rx_overruns':0}" } },
		/* The tightest of two limits in a row takes the whole gap. */
		{ "slower-hop", { 100, .late = 0.1 } },
		{ "slower-hop", { 60, .late = 0.2 } },
		{ "slower-hop",
		  { 100, .lost = 0.05, .late = 0.01,
		    .rx = ",'delay_growth_percent':0" } },
		{ "link",
		  { 100, .late = 0.01, .rx = ",'delay_growth_percent':0" } },
		{ "sender-cpu", { 10, .port = WORKER("'irq_percent':95") } },
		{ "bus?adapter?", { 10, .port = WORKER("'irq_percent':50") } },
		{ "sender-cpu",
		  { 55, .port = WORKER("'starved_percent':50") } },
		{ "bus?adapter?",
		  { 55, .port = WORKER(
				"'absent_percent':50,'starved_percent':0") } },
		{ "other-traffic",
		  { 70,
		    .nic = ",'sending_frames':1e6,'sending_bytes':123e7" } },
		{ "bus?adapter?other-traffic?",
		  { 30,
		    .nic = ",'sending_frames':6e5,'sending_bytes':738e6" } },
		{ "host-settings",
		  { 50, .nic = ",'ring':64,'interrupts':8000" } },
		{ "bus?adapter?",
		  { 50, .nic = ",'ring':64,'interrupts':80000" } },
		{ "host-settings", { 50, .nic = ",'half_duplex':true" } },
	};

	judge_rows(rows, ARRAY_SIZE(rows));
}

static void uncounted_pause_frames_are_not_none(void **state)
{
	static const struct judged rows[] = {
		{ "bus?adapter?pause?", { 50, .nic = UNCOUNTED } },
		{ "bus?adapter?",
		  { 50, .nic = UNCOUNTED ",'ignores_pause':true" } },
		{ "receiver-cpu",
		  { 50, .nic = UNCOUNTED, .rx = ",'nic':{'tx_pause':400}",
		    .busy = 1 } },
		{ "bus?adapter?pause?receiver-cpu?",
		  { 50, .nic = PAUSED, .rx = FAR_UNCOUNTED, .busy = 1 } },
		/* A switch that was paused may have dropped these. */
		{ "receiver-cpu?loss?slower-hop?",
		  { 100, .lost = 0.01, .rx = FAR_UNCOUNTED } },
		{ "receiver-cpu?loss?slower-hop?",
		  { 100, .lost = 0.01, .nic = UNCOUNTED ",'ignores_pause':true",
		    .rx = ",'nic':{'rx_overruns':0,'tx_pause':400}" } },
	};

	judge_rows(rows, ARRAY_SIZE(rows));
}

#define DROPS(other, keys) ",'other':" #other ",'nic':{'tx_pause':0," keys "}"

/* 10,000 of a million frames are lost. */
static void host_is_charged_with_its_own_drops(void **state)
{
	static const struct judged rows[] = {
		/* rx_missed alone is a lower bound. */
		{ "receiver-cpu?loss?slower-hop?",
		  { 100, .lost = 0.01, .rx = DROPS(0, "'rx_missed':1") } },
		{ "receiver-cpu?loss?slower-hop?",
		  { 100, .lost = 0.01, .rx = DROPS(0, "'rx_missed':0") } },
		{ "receiver-cpu",
		  { 100, .lost = 0.01, .rx = DROPS(0, "'rx_missed':8000"),
		    .busy = 1 } },
		/* The stack dropped the other frames, and the hook saw all. */
		{ "loss?slower-hop?",
		  { 100, .lost = 0.01,
		    .rx = DROPS(1e4, "'rx_overruns':0,'rx_dropped':1e4,"
				     "'rx_frames':1e6") } },
		/* It took the other frames, and ours never reached the hook. */
		{ "receiver-cpu",
		  { 100, .lost = 0.01,
		    .rx = DROPS(1e4, "'rx_overruns':0,'rx_dropped':1e4,"
				     "'rx_frames':101e4"),
		    .busy = 1 } },
		/* The driver dropped both before it counted ours. */
		{ "receiver-cpu",
		  { 100, .lost = 0.01,
		    .rx = DROPS(1e4, "'rx_overruns':0,'rx_dropped':2e4,"
				     "'rx_frames':1e6"),
		    .busy = 1 } },
	};

	judge_rows(rows, ARRAY_SIZE(rows));
}

static void late_counters_are_awaited(void **state)
{
	static const struct {
		const char *nic;
		bool lag;
	} rows[] = {
		{ "'rx_frames':79,'rx_overruns':20", true },
		{ "'rx_frames':80,'rx_overruns':0", false },
		/* As they stood shortly before the end, and then at the end. */
		{ "'rx_frames':90,'rx_overruns':18,'lagging':true", true },
		{ "'rx_frames':100,'rx_overruns':20,'lagging':true", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct rx *rx = parse(rx, "{'frames':80,'lost':20,'nic':{%s}}",
				      rows[i].nic);

		if (rx_counters_lag(rx, true) != rows[i].lag)
			fail_msg("row %zu", i);
		record_free(rx);
	}
}

static void shares_are_those_of_arithmetic(void **state)
{
	DEFINE_LOCAL(run, run);

	add_port(&run,
		 &(struct sample){ 60, .lost = 0.08, .rx = ",'crc_errors':1e6",
				   .port = BUSY });
	judge_raw(&run, FOR_SEND);
	assert_float_equal(run.verdict.ceiling_bps, 1e10, 1);
	assert_float_equal(run.verdict.delivered_percent, 55.2, 1e-3);
	assert_float_equal(verdict_share(&run.verdict, LIMIT_SENDER_CPU),
			   44.8 * 40 / 48, 1e-3);
	assert_float_equal(verdict_share(&run.verdict, LIMIT_LOSS),
			   44.8 * 8 / 48, 1e-3);
}

/* A flood of 1,230 bytes, and another trial: one way, or with a second port both. */
static void experiments(void **state)
{
	static const struct {
		const char *limit;
		struct sample flood, other, back;
		bool one_card;
		struct sample third;
	} rows[] = {
		{ "adapter", { 50 }, { 10.05, 230 } },
		{ "bus", { 50 }, { 43, 230 } },
		{ "bus", { 50, .nic = PAUSED }, { 43, 230, .nic = PAUSED } },
		{ "pause", { 50, .nic = PAUSED }, { 50, 230, .nic = PAUSED } },
		/* Too near in size for the same share to mean anything. */
		{ "bus?pause?",
		  { 50, .nic = PAUSED },
		  { 49.9, 980, .nic = PAUSED } },
		{ "slower-hop?host-settings?", { 50 }, { 50, 230 } },
		/* A second limit at the other size: no bus charges so much a frame. */
		{ "bus?pause?",
		  { 50, .nic = PAUSED },
		  { 12, 230, .nic = PAUSED } },
		{ "bus?adapter?", { 50 }, { 43, 230, .port = BUSY ",'tx':{}" } },
		{ "bus?adapter?", { 50 }, { 49, 1200 } },
		{ "bus", { 50 }, { 25 }, { 25 } },
		{ "bus?adapter?", { 50 }, { 50 }, { 100 } },
		{ "adapter?", { 50 }, { 50 }, { 100 }, true },
		/* A limit on the rate is named only once it has shown twice. */
		{ "loss?slower-hop?", { 100, .lost = 0.05 }, { 76 } },
		{ "slower-hop",
		  { 100, .lost = 0.05 },
		  { 76 },
		  .third = { 97.5, .lost = 0.0256 } },
		{ "slower-hop",
		  { 100, .lost = 0.5 },
		  { 40, .lost = 0.01 },
		  .third = { 75, .lost = 1 / 3.0 } },
		{ "loss?slower-hop?",
		  { 100, .lost = 0.5 },
		  { 40, .lost = 0.49 } },
		{ "loss",
		  { 100, .lost = 0.5 },
		  { 40, .lost = 0.49 },
		  .third = { 16, .lost = 0.5 } },
		/* A fault that pauses, and a bucket that runs dry. */
		{ "loss?slower-hop?",
		  { 100, .lost = 0.1 },
		  { 72 },
		  .third = { 95, .lost = 0.1 } },
		{ "loss?slower-hop?",
		  { 100, .lost = 0.1 },
		  { 72, .lost = 0.6 },
		  .third = { 23, .lost = 0.5 } },
		/* Losing none of these could be luck. */
		{ "loss?slower-hop?",
		  { 100, .lost = 5e-6 },
		  { 76 },
		  .third = { 99.9997, .lost = 2e-6 } },
		/* A receiver with idle CPUs that takes so many frames, or bytes. */
		{ "adapter",
		  { 50, .nic = PAUSED, .rx = PAUSING },
		  { 10.05, 230, .nic = PAUSED, .rx = PAUSING } },
		{ "bus",
		  { 50, .nic = PAUSED, .rx = PAUSING },
		  { 43, 230, .nic = PAUSED, .rx = PAUSING } },
		{ "pause",
		  { 50, .nic = PAUSED, .rx = PAUSING },
		  { 50, 230, .nic = PAUSED, .rx = PAUSING } },
		{ "adapter?receiver-cpu?",
		  { 50, .nic = UNCOUNTED, .rx = FAR_UNCOUNTED, .busy = 1 },
		  { 10.05, 230, .nic = UNCOUNTED, .rx = FAR_UNCOUNTED,
		    .busy = 1 } },
		{ "path-mtu", { 100, .lost = 1 }, { 1, 1000 } },
		/* Pause frames that a port does not count stay a suspect. */
		{ "pause?slower-hop?host-settings?",
		  { 50, .nic = UNCOUNTED },
		  { 50, 230, .nic = UNCOUNTED } },
		{ "bus?pause?",
		  { 50, .nic = UNCOUNTED },
		  { 43, 230, .nic = UNCOUNTED } },
		{ "adapter",
		  { 50, .nic = UNCOUNTED },
		  { 10.05, 230, .nic = UNCOUNTED } },
		{ "pause?receiver-cpu?",
		  { 50, .nic = PAUSED, .rx = FAR_UNCOUNTED, .busy = 1 },
		  { 50, 230, .nic = PAUSED, .rx = FAR_UNCOUNTED, .busy = 1 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		DEFINE_LOCAL(verdict, verdict);
		DEFINE_LOCAL(study_log, log);
		struct run *flood = array_add(&log.trials);
		struct run *other = array_add(&log.trials);

		add_port(flood, &rows[i].flood);
		add_port(other, &rows[i].other);
		if (rows[i].back.percent)
			add_port(other, &rows[i].back);
		if (rows[i].third.percent)
			add_port(array_add(&log.trials), &rows[i].third);
		for (int side = NEAR; side <= FAR; side++)
			set_textf(
				&array_add(&log.inspection.ports)->bus.address,
				"0000:0%d:00.%d", rows[i].one_card ? 0 : side,
				side);
		judge_trial(&verdict, flood, &log, FOR_COMPARE);
		expect(&verdict, rows[i].limit, i);
	}
}

static void direct_engine_is_advised_and_checked(void **state)
{
	DEFINE_LOCAL(run, run);
	struct raw_port *port;

	add_port(&run, &(struct sample){ 50, .port = BUSY });
	port = run.ports.item[0];
	port->tx.direct_possible = true;
	judge_raw(&run, FOR_SEND);
	assert_non_null(
		strstr(run.verdict.advice.item[0]->text, "--engine direct"));
	port->engine = WIRERATE_ENGINE_DIRECT;
	port->tx.nic_frames = port->tx.frames;
	assert_int_equal(outcome_of_ends(&run, 0), 0);
	port->tx.nic_frames--;
	assert_int_equal(outcome_of_ends(&run, 0), ERR_FAILED);
}

/* The driver's watchdog interrupts now and then, whatever sends. */
static void direct_engine_waits_for_no_interrupt(void **state)
{
	DEFINE_LOCAL(run, run);
	struct raw_port *port;

	add_port(&run, &(struct sample){ 50 });
	port = run.ports.item[0];
	port->tx.nic.interrupts = 1;
	port->tx.nic.ring = 512;
	judge_raw(&run, FOR_SEND);
	assert_int_equal(run.verdict.limit, LIMIT_HOST_SETTINGS);
	port->engine = WIRERATE_ENGINE_DIRECT;
	judge_raw(&run, FOR_SEND);
	assert_true(verdict_suspects(&run.verdict, LIMIT_BUS));
}

static void advice_fits_the_command_and_the_host(void **state)
{
	DEFINE_LOCAL(run, run);

	add_port(&run, &(struct sample){ 50, .rx = ",'host':'far'" });
	judge_raw(&run, FOR_SEND);
	assert_int_equal(run.verdict.advice.n, 1);
	assert_string_equal(run.verdict.advice.item[0]->text,
			    "wirerate validate eth0 --to far:eth1 --size 1230");
	record_clear(&run);
	add_port(&run,
		 &(struct sample){ 50, .rx = ",'host':'root@2001:db8::2'" });
	judge_raw(&run, FOR_SEND);
	assert_non_null(strstr(run.verdict.advice.item[0]->text,
			       "--to 'root@[2001:db8::2]':eth1 "));
	record_clear(&run);
	add_port(
		&run,
		&(struct sample){
			50, .lost = 0.5,
			.rx = ",'host':'far','driver':'ixgbe','nic':{'rx_overruns':25e4}",
			.busy = 1 });
	judge_raw(&run, FOR_COMPARE);
	assert_int_equal(run.verdict.advice.n, 2);
	assert_non_null(strstr(run.verdict.advice.item[0]->text, "--xdp-recv"));
	assert_non_null(strstr(run.verdict.advice.item[1]->text,
			       "on far: wirerate inspect eth1"));
}

static void unknown_loss_is_not_none(void **state)
{
	DEFINE_LOCAL(run, whole);
	struct comparison *r = parse(
		comparison,
		"{'raw':{'ports':[{'tx':{'line_percent':80},'rx':{'lost':1,'line_percent':60}}]},"
		"'raw_both_ways':{'ports':[{'rx':{'lost':0,'line_percent':80}},"
		"{'rx':{'lost':null,'line_percent':90}}]}}");

	judge_compare(r, &whole);
	assert_true(r->raw[WAY_FORWARD].arrived_percent == 60);
	assert_false(known(r->raw[WAY_BOTH].arrived_percent));
	record_free(r);
}

#define PCIE ",'bus':{'kind':'pcie','address':'0:1.0','speed_gts':2.5,'width':8"

static void findings(void **state)
{
	static const struct {
		const char *id, *advice, *more;
	} rows[] = {
		{ NULL, NULL, PCIE ",'ports':1,'max_width':8}" },
		{ "port-down", "ip link set 'a;'\\''b' up",
		  ",'up':false,'dev':\"a;'b\"" },
		{ "no-carrier", "cable", ",'carrier':false" },
		{ "half-duplex", "ethtool -s eth0", ",'duplex':'half'" },
		{ "narrow-slot", "x16", PCIE ",'max_width':16}" },
		{ "slow-slot", "faster", PCIE ",'max_speed_gts':5}" },
		{ "narrow-bridge", "lspci",
		  PCIE ",'narrowest_bridge':{'speed_gts':2.5,'width':4}}" },
		{ "bus-ceiling", "validate eth0", PCIE ",'ports':2}" },
		{ "small-payload", "pcie_bus_perf",
		  PCIE ",'payload_bytes':128,'max_payload_bytes':256}" },
		{ "offload-off", "ethtool -K eth0 tso on",
		  PCIE "},'offloads':{'tso':false,'gro':true}" },
		{ "irqs-on-one-cpu", "echo 1 > /proc/irq/8/",
		  ",'host':{'cpus':2},'rx_queues':2,'irqs':[{'irq':7,'cpu':0},{'irq':8,'cpu':0}]" },
		{ "irq-on-far-node", "node1/cpulist > /proc/irq/7/",
		  ",'numa_node':1,'irqs':[{'irq':7,'numa_node':0}]" },
		{ "slow-moderation", "ethtool -C eth0",
		  ",'moderation':{'rx_usecs':125}" },
		{ "missed-frames", "ethtool -G eth0 rx 4096",
		  ",'counters':{'rx_missed':1},'rings':{'rx':64,'rx_max':4096}" },
		{ "paused", "ethtool -A eth0 autoneg off rx off",
		  ",'counters':{'rx_pause':1},'pause':{'rx':true}" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct inspected_port *port = parse(
			inspected_port,
			"{'dev':'eth0','up':true,'carrier':true,'mtu':1500,'link_bps':1e10%s}",
			rows[i].more);

		judge_port(port);
		assert_int_equal(port->findings.n, !!rows[i].id);
		for_each(finding, port->findings) {
			assert_string_equal(finding->id, rows[i].id);
			assert_non_null(
				strstr(finding->advice, rows[i].advice));
		}
		record_free(port);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_run),
		cmocka_unit_test(uncounted_pause_frames_are_not_none),
		cmocka_unit_test(host_is_charged_with_its_own_drops),
		cmocka_unit_test(late_counters_are_awaited),
		cmocka_unit_test(shares_are_those_of_arithmetic),
		cmocka_unit_test(experiments),
		cmocka_unit_test(direct_engine_is_advised_and_checked),
		cmocka_unit_test(direct_engine_waits_for_no_interrupt),
		cmocka_unit_test(advice_fits_the_command_and_the_host),
		cmocka_unit_test(unknown_loss_is_not_none),
		cmocka_unit_test(findings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
