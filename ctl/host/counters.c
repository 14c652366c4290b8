// SPDX-License-Identifier: GPL-2.0
#include "host/port.h"
#include "nl/ethtool.h"
#include "nl/route.h"

#define LINK(field) .in_link = true, .at = offsetof(struct link_stats, field)

/* igb and igc total what full rings dropped only with the missed frames. */
static u64 ring_drops(const struct ethtool_counters *driver)
{
	u64 both, missed;

	if (!ethtool_counter(driver, "rx_fifo_errors", &both) ||
	    !ethtool_counter(driver, "rx_missed_errors", &missed))
		return 0;
	return both - MIN(missed, both);
}

/*
 * A counter is the first of the driver's @names that exists, or with @sum all
 * of them, and failing that the link's statistic.
 *
 * e1000, e1000e and igb give the adapter's registers the plain names. ixgbe
 * gives those to its software counts and marks the registers "_nic". Of its
 * two counts of missing buffers, the 82598 fills one and later chips the other.
 * Links have a count of missed frames too, but it is zero where none is kept.
 * i40e marks the counts of the whole port "port.", and ice ".nic".
 */
static const struct counter {
	const char *key, *names[6];
	bool sum, in_link;
	size_t at;
	u64 (*more)(const struct ethtool_counters *driver);
} counters[] = {
	{ "tx_frames", { "tx_pkts_nic", "tx_packets" }, LINK(tx_frames) },
	{ "tx_bytes", { "tx_bytes_nic", "tx_bytes" }, LINK(tx_bytes) },
	{ "rx_frames", { "rx_pkts_nic", "rx_packets" }, LINK(rx_frames) },
	{ "rx_bytes", { "rx_bytes_nic", "rx_bytes" }, LINK(rx_bytes) },
	{ "rx_missed", .names = { "rx_missed_errors", "rx_dropped.nic" } },
	{ "rx_no_buffer",
	  { "rx_no_buffer_count", "rx_no_dma_resources" },
	  .sum = true,
	  .more = ring_drops },
	{ "rx_errors", LINK(rx_errors) },
	{ "rx_dropped", LINK(rx_dropped) },
	{ "tx_errors", LINK(tx_errors) },
	{ "tx_dropped", LINK(tx_dropped) },
	{ "rx_pause",
	  { "rx_flow_control_xoff", "rx_flow_control_xon", "port.link_xoff_rx",
	    "port.link_xon_rx", "link_xoff_rx.nic", "link_xon_rx.nic" },
	  .sum = true },
	{ "tx_pause",
	  { "tx_flow_control_xoff", "tx_flow_control_xon", "port.link_xoff_tx",
	    "port.link_xon_tx", "link_xoff_tx.nic", "link_xon_tx.nic" },
	  .sum = true },
};

static bool read_counter(const struct counter *c,
			 const struct ethtool_counters *driver,
			 const struct link_stats *link, u64 *total)
{
	bool found = false;
	u64 value;

	*total = 0;
	for (size_t i = 0; i < ARRAY_SIZE(c->names) && c->names[i]; i++) {
		if ((c->sum || !found) &&
		    ethtool_counter(driver, c->names[i], &value)) {
			*total += value;
			found = true;
		}
	}
	if (c->more)
		*total += c->more(driver);
	if (!found && c->in_link)
		memcpy(total, (const char *)link + c->at, sizeof(*total));
	return found || c->in_link;
}

json_object *port_counters(const struct port *port)
{
	struct ethtool_counters driver = {};
	json_object *totals = res_new();
	struct link link;
	bool present;
	u64 value;

	present = !link_get(NULL, port->ifindex, &link);
	if (present) {
		/* This also brings the link's error counts up to date. */
		ethtool_counters_read(link.name, &driver);
		present = !link_get(NULL, port->ifindex, &link);
	}
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		const struct counter *c = &counters[i];

		if (present && read_counter(c, &driver, &link.stats, &value))
			res_set_u64(totals, c->key, value);
		else
			res_set(totals, c->key, NULL);
	}
	ethtool_counters_free(&driver);
	return totals;
}

json_object *port_counters_since(const struct port *port, json_object *before)
{
	json_object *now = port_counters(port);

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		const char *key = counters[i].key;
		u64 from = res_u64(before, key);
		u64 to = res_u64(now, key);

		if (res_get(before, key) && res_get(now, key) && to >= from)
			res_set_u64(now, key, to - from);
		else
			res_set(now, key, NULL);
	}
	return now;
}

void port_report_pause(const struct port *port, json_object *o)
{
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };

	if (ethtool_call(port->name, &pause))
		res_set(o, "ignores_pause", NULL);
	else
		res_set_bool(o, "ignores_pause", !pause.rx_pause);
}
