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

/* A judged run of a second on 10GbE. Keys in @more replace the port's. */
static struct run *run(double size, double pps, double idle, const char *more)
{
	struct run *r = parse(
		run,
		"{'ports':[{'dev':'eth0','end':'time','link_bps':1e10,"
		"'tx':{'frames':%.0f,'seconds':1,'pps':%f,'size_bytes':%f,"
		"'line_percent':%f},"
		"'workers':[{'idle_percent':%f,'blocked_percent':%f}]%s}]}",
		pps, pps, size, pps * (size + 20) * 8 / 1e8, idle, idle, more);

	judge_raw(r);
	return r;
}

#define IRQ(cpu, percent)                                              \
	",'workers':[{'cpu':0,'idle_percent':55,'blocked_percent':55," \
	"'irq_cpu':" #cpu ",'irq_percent':" #percent "}]"

static void one_run(void **state)
{
	static const struct {
		const char *limit;
		double pps, idle;
		const char *more;
	} rows[] = {
		{ "link", 14880952, 0, "" },
		{ "sender-cpu", 14e6, 0, "" },
		{ "sender-cpu", 1e6, 12, ",'rx':{'lost':0}" },
		{ "undetermined", 1e6, 12, ",'rx':{'lost':0,'host':'far'}" },
		{ "undetermined", 1e6, 80, "" },
		{ "undetermined", 100, 0, "" },
		{ "undetermined", 14880952, 0, ",'end':'link-down'" },
		{ "requested-rate", 1e6, 0,
		  ",'streams':[{'asked':{'pps':1e6,'timing':'constant'},"
		  "'tx':{'seconds':1,'behind_seconds':0}}]" },
		{ "sender-cpu", 1e6, 0,
		  ",'streams':[{'asked':{'pps':2e6,'timing':'constant'},"
		  "'tx':{'seconds':1,'behind_seconds':0.5}}]" },
		{ "pause", 1e6, 80, ",'tx':{'frames':9,'nic':{'rx_pause':4}}" },
		{ "undetermined", 1e6, 80,
		  ",'tx':{'frames':9,'nic':{'rx_pause':4,'ignores_pause':true}}" },
		{ "loss", 14880952, 0,
		  ",'rx':{'frames':9,'lost':1,'nic':{'rx_overruns':0}}" },
		/* Where drops are not counted, or loss is not, neither is taken for none. */
		{ "undetermined", 14880952, 0,
		  ",'rx':{'frames':9,'lost':1,'nic':{'rx_dropped':0}}" },
		{ "undetermined", 14880952, 0,
		  ",'rx':{'frames':9,'lost':null}" },
		{ "receiver-cpu", 1e6, 0,
		  ",'rx':{'frames':9,'lost':9,'nic':{'rx_overruns':9}}" },
		/* A frame that found no buffer was only kept waiting. */
		{ "loss", 1e6, 0,
		  ",'rx':{'frames':9,'lost':500,'crc_errors':500,"
		  "'nic':{'rx_overruns':0,'rx_no_buffer':900}}" },
		{ "receiver-cpu", 1e6, 0,
		  ",'rx':{'frames':9,'lost':9,'busiest_interrupt_seconds':0.1,"
		  "'nic':{'rx_overruns':9,'rx_no_buffer':1}}" },
		{ "corruption", 14880952, 0,
		  ",'rx':{'frames':0,'lost':9,'corrupt':9}" },
		{ "slower-hop", 14880952, 0,
		  ",'rx':{'lost':0,'seconds':1.1,'delay_growth_percent':10}" },
		{ "slower-hop", 14880952, 0, ",'rx':{'lost':0,'seconds':1.1}" },
		{ "link", 14880952, 0,
		  ",'rx':{'lost':0,'seconds':1.01,'delay_growth_percent':0}" },
		/* Pause frames from our own far port are the receiver's doing. */
		{ "receiver-cpu", 1e6, 80,
		  ",'tx':{'frames':9,'nic':{'rx_pause':4}},'rx':{'lost':0,'nic':{'tx_pause':4}}" },
		{ "pause", 1e6, 80,
		  ",'tx':{'frames':9,'nic':{'rx_pause':4}},'rx':{'lost':0,'nic':{'tx_pause':0}}" },
		/* The worker waits, but the CPU that empties its queue has no time. */
		{ "sender-cpu", 1e6, 0, IRQ(1, 95) },
		{ "undetermined", 1e6, 0, IRQ(1, 50) },

		{ "receiver-cpu", 1e6, 0,
		  ",'rx':{'frames':9,'lost':9,'busiest_core_seconds':1,'nic':{'rx_missed':9}}" },
		{ "undetermined", 1e6, 0,
		  ",'rx':{'frames':9,'lost':9,'busiest_core_seconds':0.1,'nic':{'rx_missed':9}}" },
		/* These drops are the frames that XDP counted. */
		{ "loss", 1e6, 0,
		  ",'rx':{'frames':9,'lost':9,'hook':'xdp',"
		  "'nic':{'rx_dropped':9,'rx_overruns':0}}" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct run *r =
			run(64, rows[i].pps, rows[i].idle, rows[i].more);

		if (!text_is(limit_names[r->verdict.limit], rows[i].limit))
			fail_msg("row %zu is %s", i,
				 limit_name(r->verdict.limit));
		assert_true(r->verdict.evidence.n);
		record_free(r);
	}
}

#define ABSENT(percent, blocked)                                    \
	",'workers':[{'absent_percent':0,'blocked_percent':50},"    \
	"{'cpu':3,'idle_percent':50,'absent_percent':" #percent "," \
	"'blocked_percent':" #blocked "}]"

static void other_work_on_the_cpu(void **state)
{
	static const struct {
		const char *limit;
		bool hardware;
		double line_percent;
		const char *workers;
	} rows[] = {
		{ "link", false, 99.5, ABSENT(10, 90) },
		{ "sender-cpu", false, 98.5, ABSENT(0.6, 90) },
		{ "undetermined", true, 98.5, ABSENT(0.4, 90) },
		{ "sender-cpu", false, 55, ABSENT(50, 90) },
		{ "undetermined", false, 20, ABSENT(50, 90) },
		{ "sender-cpu", false, 20, ABSENT(50, 0) },
		{ "undetermined", true, 20, ABSENT(1.9, 90) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct run *r = run(105, rows[i].line_percent * 1e5, 0,
				    rows[i].workers);

		if (!text_is(limit_names[r->verdict.limit], rows[i].limit) ||
		    held_by_hardware(&r->verdict) != rows[i].hardware)
			fail_msg("row %zu is %s", i,
				 limit_name(r->verdict.limit));
		record_free(r);
	}
}

/* Takes over @trial, and returns its place among @trials. */
static struct run *keep(struct run_array *trials, struct run *trial)
{
	struct run *kept = array_add(trials);

	record_move(kept, trial);
	record_free(trial);
	return kept;
}

/* A validation at 256 bytes and 1 Mpps, with the rates held at other sizes. */
static void bus_or_adapter(void **state)
{
	static const struct {
		const char *limit;
		double other[2][2], interrupts;
	} rows[] = {
		{ "adapter", { { 128, 1.005e6 } } },
		{ "bus", { { 128, 1.6e6 } } },
		{ "undetermined", { { 128, 1.035e6 } } },
		{ "undetermined" },
		/* Too near in size to tell. */
		{ "undetermined", { { 258, 0.995e6 } } },
		/* The bus takes over only above this size. */
		{ "adapter", { { 320, 0.9e6 }, { 64, 1e6 } } },
		/* A ring of 512 for each interrupt is the host's ceiling. */
		{ "undetermined", { { 128, 1e6 } }, 2000 },
		{ "adapter", { { 128, 1e6 } }, 20000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		LOCAL(verdict, verdict);
		struct validation *v = parse(
			validation,
			"{'throughput':[{'size':256,'first_trial':0,'failed_trial':0}]}");
		struct run *first = keep(&v->trials, run(256, 1e6, 80, ""));
		struct nic *nic = &first->ports.item[0]->tx.nic;

		nic->ring = 512;
		nic->interrupts = rows[i].interrupts ?: 1e5;
		for (size_t n = 0; n < 2 && rows[i].other[n][0]; n++)
			keep(&v->trials, run(rows[i].other[n][0],
					     rows[i].other[n][1], 80, ""));
		judge_validate(v, &verdict);
		if (!text_is(limit_names[verdict.limit], rows[i].limit))
			fail_msg("row %zu is %s", i, limit_name(verdict.limit));
		record_free(v);
	}
}

static void unknown_loss_is_not_none(void **state)
{
	LOCAL(run, whole);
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
		cmocka_unit_test(other_work_on_the_cpu),
		cmocka_unit_test(bus_or_adapter),
		cmocka_unit_test(unknown_loss_is_not_none),
		cmocka_unit_test(findings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
