// SPDX-License-Identifier: GPL-2.0
/* What is made of inspections that the lab cannot give. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "judge/judge.h"
#include "model/bus.h"
#include "output/render.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "near.h"
#include "parse.h"

#define ONE_LANE                                                     \
	",'bus':{'kind':'pcie','speed_gts':2.5,'width':1,'ports':4," \
	"'max_speed_gts':2.5,'max_width':1,'payload_bytes':128,"     \
	"'max_payload_bytes':512,'read_request_bytes':512}"
#define PCIX ",'bus':{'kind':'pci','max_width_bits':64,'max_clock_mhz':133.3"

static struct inspected_port *judged(const char *more)
{
	struct inspected_port *port =
		parse(inspected_port,
		      "{'dev':'eth0','up':true,'carrier':true,"
		      "'mtu':1500,'link_bps':1e9%s}",
		      more);

	judge_port(port);
	return port;
}

/* Frees @port. @ids is each finding's, after a space. Its text holds @words. */
static void expect(struct inspected_port *port, const char *ids,
		   const char *words)
{
	DEFINE_LOCAL(result, all);
	char got[256] = "", *text;
	size_t len;
	FILE *out;

	for_each(finding, port->findings)
		snprintf(got + strlen(got), sizeof(got) - strlen(got), " %s",
			 finding->id);
	assert_string_equal(got, ids);
	record_take(array_add(&all.inspect.ports), port);
	out = open_memstream(&text, &len);
	set_text(&all.command, "inspect");
	render_text(out, &all);
	fclose(out);
	if (!strstr(text, words))
		fail_msg("no '%s' in %s", words, text);
	free(text);
	record_free(port);
}

static struct bus e1000_bus(u32 status, u16 device)
{
	DEFINE_LOCAL(slot, slot);

	bus_of_e1000(&slot, status, device);
	return slot.link;
}

static void a_parallel_slot_may_give_less_than_the_card(void **state)
{
	static const struct {
		u32 status;
		u16 device;
		double bits, mhz;
	} rows[] = {
		{ 0x0083, 0x1079, 32, 33.3 },  { 0x1883, 0x1079, 64, 66.7 },
		{ 0x3083, 0x1079, 64, 66.7 },  { 0x7083, 0x1079, 64, 100 },
		{ 0xb883, 0x1079, 64, 133.3 }, { 0x3083, 0x101d, 64, 120 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct bus bus = e1000_bus(rows[i].status, rows[i].device);

		assert_near(bus.width_bits, rows[i].bits, 0);
		assert_near(bus.clock_mhz, rows[i].mhz, 0.05);
	}
	assert_true(isnan(e1000_bus(0xf083, 0x1079).clock_mhz));
	assert_true(isnan(e1000_bus(UINT32_MAX, 0x1079).width_bits));

	expect(judged(PCIX
		      ",'ports':2,'mode':'pci','width_bits':32,'clock_mhz':33.3}"),
	       " narrow-slot slow-slot bus-ceiling", "PCI 32 bits at 33 MHz");
	expect(judged(PCIX
		      ",'ports':2,'mode':'pci-x','width_bits':64,'clock_mhz':133.3}"),
	       "", "PCI 64 bits at 133 MHz");
	expect(judged(PCIX ",'ports':2}"), "", "mode unknown");
}

static void a_dummy_link_is_not_judged(void **state)
{
	expect(judged(ONE_LANE ",'adapter':{'id':'8086:37d2'}"), "",
	       "built in");
	expect(judged(ONE_LANE ",'adapter':{'id':'8086:15ad'}"), "",
	       "built in");
	expect(judged(ONE_LANE ",'adapter':{'id':'8086:15e4'}"), "",
	       "built in");
	expect(judged(ONE_LANE ",'link_bps':25e9"), "", "built in");
	expect(judged(ONE_LANE ",'adapter':{'id':'8086:1533'}"),
	       " bus-ceiling small-payload", "2.5 GT/s x1");
}

static void queues_on_every_node_are_no_fault(void **state)
{
	expect(judged(",'numa_node':1,'irqs':[{'irq':7,'numa_node':0},"
		      "{'irq':8,'numa_node':1}]"),
	       "", "NUMA node   1");
	expect(judged(",'numa_node':1,'irqs':[{'irq':7,'numa_node':0},"
		      "{'irq':8}]"),
	       " irq-on-far-node", "node1/cpulist");
}

static void old_error_flags_are_no_finding(void **state)
{
	expect(judged(",'bus':{'errors':['correctable']}"), "", "since boot");
}

static void new_errors_are_a_finding(void **state)
{
	static const struct {
		const char *before, *after, *words;
	} rows[] = {
		{ "'errors':['correctable']", "'errors':['correctable']" },
		{ "'errors':null", "'errors':['fatal']" },
		{ "'aer':null", "'aer':{'correctable':9}" },
		{ "'aer':{'correctable':9}", "'aer':{'correctable':9}" },
		{ "'errors':['correctable']",
		  "'errors':['correctable','fatal']", "(fatal)" },
		{ "'aer':{'correctable':9}", "'aer':{'correctable':12}",
		  "3 correctable" },
		{ "'bridge_aer':{'non_fatal':0}",
		  "'bridge_aer':{'non_fatal':1}", "the bridge above" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct inspected_port *port =
			parse(inspected_port, "{'bus':{%s}}", rows[i].before);
		struct inspected_port *after =
			parse(inspected_port, "{'bus':{%s}}", rows[i].after);

		judge_new_errors(port, after);
		expect(port, rows[i].words ? " bus-errors" : "",
		       rows[i].words ?: "");
		record_free(after);
	}
}

static void settings_that_cost_speed_are_found(void **state)
{
	expect(judged(",'iommu':'strict'"), " iommu-strict", "iommu.strict=0");
	expect(judged(",'iommu':'lazy'"), " iommu-translates", "passthrough=1");
	expect(judged(",'cpu_governor':'powersave'"), " cpu-governor",
	       "scaling_governor");
	expect(judged(",'eee':{'enabled':true,'active':true}"), " eee-active",
	       "--set-eee eth0");
	expect(judged(",'bus':{'aspm':'L1'}"), " aspm-on", "pcie_aspm");
	expect(judged(",'iommu':'passthrough','cpu_governor':'performance',"
		      "'eee':{'enabled':true,'active':false},"
		      "'bus':{'aspm':'off'}"),
	       "", "IOMMU       passthrough");
}

static void adaptive_modes_are_not_microseconds(void **state)
{
	static const struct {
		const char *driver;
		int value;
		bool mode;
	} rows[] = {
		{ "ixgbe", 1, true },  { "ixgbe", 3, false },
		{ "igb", 1, true },    { "igb", 3, true },
		{ "e1000e", 3, true }, { "e1000e", 4, true },
		{ "igb", 0, false },   { "mlx5_core", 1, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct inspected_port *port = parse(
			inspected_port,
			"{'up':true,'carrier':true,'driver':'%s','moderation':"
			"{'rx_usecs':%d,'tx_usecs':0,'adaptive':false}}",
			rows[i].driver, rows[i].value);

		judge_port(port);
		assert_int_equal(port->moderation.adaptive.yes, rows[i].mode);
		assert_int_equal(!known(port->moderation.rx_usecs),
				 rows[i].mode);
		expect(port, "", rows[i].mode ? "rx adaptive" : " us, tx 0 us");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_parallel_slot_may_give_less_than_the_card),
		cmocka_unit_test(a_dummy_link_is_not_judged),
		cmocka_unit_test(queues_on_every_node_are_no_fault),
		cmocka_unit_test(old_error_flags_are_no_finding),
		cmocka_unit_test(new_errors_are_a_finding),
		cmocka_unit_test(settings_that_cost_speed_are_found),
		cmocka_unit_test(adaptive_modes_are_not_microseconds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
