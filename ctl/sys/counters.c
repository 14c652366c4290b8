// SPDX-License-Identifier: GPL-2.0
/* Reads a port's counters, under the names that each driver gives them. */
#include "sys/port.h"

#define AS(member) offsetof(struct counters, member)
#define LINK(field) \
	.in_link = true, .at = offsetof(struct rtnl_link_stats64, field)

enum {
	/* The link's statistics that only some drivers keep. The others leave them 0. */
	KEEPS_MISSED = 1 << 0,
	KEEPS_OVER = 1 << 1,
	KEEPS_FIFO = 1 << 2,
	KEEPS_CRC = 1 << 3,
	/* A timer fetches the adapter's counters, and asking for them does not. */
	LAGS = 1 << 4,
	/* On some chips, such as the BCM5720, missed counts the seconds with drops. */
	MISSED_IS_SECONDS = 1 << 5,
	MISSED_HAS_16_BITS = 1 << 6,
};

/*
 * Drivers whose own counters are not named below. A statistic that repeats
 * another is left out, as bnx2's rx_over_errors is.
 */
static const struct {
	const char *driver;
	unsigned int traits;
} drivers[] = {
	{ "bnx2", KEEPS_MISSED | KEEPS_CRC },
	{ "bnx2x", KEEPS_OVER | KEEPS_FIFO | KEEPS_CRC },
	{ "bnxt_en", KEEPS_MISSED | LAGS },
	{ "cxgb4", KEEPS_CRC },
	{ "mlx4_en", KEEPS_FIFO | KEEPS_CRC },
	{ "r8169", MISSED_HAS_16_BITS },
	{ "sfc", KEEPS_FIFO | KEEPS_CRC },
	{ "tg3", KEEPS_MISSED | KEEPS_CRC | LAGS | MISSED_IS_SECONDS },
};

struct readings {
	struct ethtool_counters driver;
	struct ethtool_standards standard;
	struct netdev link;
	unsigned int traits;
};

/* 0 if the driver has no such counter. */
static u64 named(const struct readings *r, const char *name)
{
	u64 value = 0;

	ethtool_counter(&r->driver, name, &value);
	return value;
}

/* igb and igc total what full rings dropped only with the missed frames. */
static u64 ring_drops(const struct readings *r)
{
	u64 both = named(r, "rx_fifo_errors"), missed;

	if (!ethtool_counter(&r->driver, "rx_missed_errors", &missed))
		return 0;
	return both - MIN(missed, both);
}

/*
 * An adapter drops frames at a full ring and at the port's full buffer. A
 * driver calls one of these missed; this is the other. rx_no_buffer_count is
 * neither: such a frame waits in the port's buffer, and is missed if that fills.
 */
static u64 other_overruns(const struct readings *r)
{
	static const char *const names[] = {
		"rx_no_dma_resources", /* ixgbe's rings */
		"port.rx_discards", /* i40e's port */
		"rx_discards_phy", /* mlx5's port */
		"rx_stat_discard", /* bnxt's port */
		"port_rx_nodesc_drops", /* sfc's rings */
	};
	u64 total = ring_drops(r), unused;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		total += named(r, names[i]);
	/* ice's rings. Other drivers have the name, for other things. */
	if (ethtool_counter(&r->driver, "rx_dropped.nic", &unused))
		total += named(r, "rx_dropped");
	return total;
}

/* An unknown driver may count a frame in several of these, so take just one. */
static u64 link_overruns(const struct readings *r)
{
	const struct rtnl_link_stats64 *s = &r->link.stats;

	if (!r->traits)
		return MAX(s->rx_missed_errors,
			   MAX(s->rx_over_errors, s->rx_fifo_errors));
	return (r->traits & KEEPS_MISSED ? s->rx_missed_errors : 0) +
	       (r->traits & KEEPS_OVER ? s->rx_over_errors : 0) +
	       (r->traits & KEEPS_FIFO ? s->rx_fifo_errors : 0);
}

/* mlx5 leaves these out of rx_packets. */
static u64 xdp_drops(const struct readings *r)
{
	return named(r, "rx_xdp_drop");
}

/* Of Intel's drivers, of ice, of mlx5, whose link has it only lately, and of r8169. */
#define MISSED_NAMES                                                         \
	.names = { "rx_missed_errors", "rx_dropped.nic", "rx_out_of_buffer", \
		   "rx_missed" }

/* In pairs: of most Intel drivers, i40e, ice and bnx2. Then bnx2x has one for both. */
#define PAUSE_NAMES(way)                                         \
	way "_flow_control_xon", way "_flow_control_xoff",       \
		"port.link_xon_" way, "port.link_xoff_" way,     \
		"link_xon_" way ".nic", "link_xoff_" way ".nic", \
		way "_xon_frames", way "_xoff_frames", way "_pause_frames"

/*
 * A counter is the @standard one. Failing that it is the first of the driver's
 * @names that exists, or with @sum all of them, and failing that the link's
 * statistic. If only some drivers keep that, it @needs one of these flags.
 *
 * e1000, e1000e and igb give the adapter's registers the plain names. ixgbe
 * gives those to its software counts and marks the registers "_nic". Of its
 * two counts of missing buffers, the 82598 fills one and later chips the other.
 * i40e marks the counts of the whole port "port.", and ice ".nic". The last two
 * names for pause frames are tg3's.
 */
static const struct counter {
	size_t member;
	const char *names[11];
	enum ethtool_standard standard;
	bool sum, in_link;
	unsigned int needs;
	size_t at;
	u64 (*from_link)(const struct readings *r);
	u64 (*more)(const struct readings *r);
} counters[] = {
	{ AS(tx_frames), { "tx_pkts_nic", "tx_packets" }, LINK(tx_packets) },
	{ AS(tx_bytes), { "tx_bytes_nic", "tx_bytes" }, LINK(tx_bytes) },
	{ AS(rx_frames),
	  { "rx_pkts_nic", "rx_packets" },
	  STANDARD_RX_FRAMES,
	  LINK(rx_packets),
	  .more = xdp_drops },
	{ AS(rx_bytes),
	  { "rx_bytes_nic", "rx_bytes" },
	  STANDARD_RX_BYTES,
	  LINK(rx_bytes) },
	{ AS(rx_missed), MISSED_NAMES, LINK(rx_missed_errors),
	  .needs = KEEPS_MISSED },
	{ AS(rx_no_buffer),
	  { "rx_no_buffer_count", "rx_no_dma_resources" },
	  .sum = true,
	  .more = ring_drops },
	{ AS(rx_overruns), MISSED_NAMES, .from_link = link_overruns,
	  .needs = KEEPS_MISSED | KEEPS_OVER | KEEPS_FIFO,
	  .more = other_overruns },
	{ AS(rx_errors), LINK(rx_errors) },
	{ AS(rx_crc_errors),
	  { "rx_crc_errors", "rx_crc_errors.nic", "rx_fcs_err_frames" },
	  STANDARD_FCS_ERRORS,
	  LINK(rx_crc_errors),
	  .needs = KEEPS_CRC },
	{ AS(rx_dropped), LINK(rx_dropped) },
	{ AS(tx_errors), LINK(tx_errors) },
	{ AS(tx_dropped), LINK(tx_dropped) },
	{ AS(rx_pause),
	  { PAUSE_NAMES("rx"), "rx_xon_pause_rcvd", "rx_xoff_pause_rcvd" },
	  STANDARD_RX_PAUSE,
	  .sum = true },
	{ AS(tx_pause),
	  { PAUSE_NAMES("tx"), "tx_xon_sent", "tx_xoff_sent" },
	  STANDARD_TX_PAUSE,
	  .sum = true },
};

enum source {
	ABSENT,
	KEPT,
	MOVED, /* known to be kept only because it is not 0 */
};

static enum source read_names(const struct counter *c, const struct readings *r,
			      u64 *total)
{
	enum source source = ABSENT;
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(c->names) && c->names[i]; i++) {
		if ((c->sum || !source) &&
		    ethtool_counter(&r->driver, c->names[i], &value)) {
			*total += value;
			source = KEPT;
		}
	}
	return source;
}

static enum source read_link(const struct counter *c, const struct readings *r,
			     u64 *total)
{
	if (c->from_link)
		*total = c->from_link(r);
	else if (c->in_link)
		memcpy(total, (const char *)&r->link.stats + c->at,
		       sizeof(*total));
	else
		return ABSENT;
	if (!c->needs || c->needs & r->traits)
		return KEPT;
	return *total ? MOVED : ABSENT;
}

static enum source read_counter(const struct counter *c,
				const struct readings *r, u64 *total)
{
	enum source source;

	*total = r->standard.value[c->standard];
	if (r->standard.kept[c->standard])
		return KEPT;
	source = read_names(c, r, total);
	if (!source)
		source = read_link(c, r, total);
	if (c->more)
		*total += c->more(r);
	return source;
}

/* False if the port has gone. */
static bool take_readings(const struct port *port, struct readings *r)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(port->driver, drivers[i].driver))
			r->traits = drivers[i].traits;
	if (netdev_get(port->ifindex, &r->link))
		return false;
	/* This goes first, since it makes a driver bring the rest up to date. */
	ethtool_counters_read(r->link.name, &r->driver);
	ethtool_standards_read(port->ifindex, &r->standard);
	return !netdev_get(port->ifindex, &r->link);
}

/* What is true of any of the adapters that were read. */
struct caveats {
	bool moved[ARRAY_SIZE(counters)]; /* the source was MOVED */
	unsigned int traits;
};

static struct counters read_totals(const struct port *port,
				   struct caveats *caveats)
{
	struct counters totals = UNKNOWN(counters);
	struct readings r = {};
	bool present = take_readings(port, &r);

	for (size_t i = 0; present && i < ARRAY_SIZE(counters); i++) {
		u64 total;
		enum source source = read_counter(&counters[i], &r, &total);

		caveats->moved[i] |= source == MOVED;
		if (source)
			FIGURE_AT(&totals, counters[i].member) = (double)total;
	}
	caveats->traits |= r.traits;
	ethtool_counters_free(&r.driver);
	return totals;
}

/* What only an adapter sees. A bond repeats some of these, and a VLAN none. */
static const size_t of_adapters[] = {
	AS(rx_missed),	   AS(rx_no_buffer), AS(rx_overruns), AS(rx_errors),
	AS(rx_crc_errors), AS(rx_pause),     AS(tx_pause),
};

/* Nothing then overruns or pauses. */
static void counters_without_adapter(struct counters *c)
{
	c->rx_overruns = or_zero(c->rx_overruns);
	c->rx_pause = or_zero(c->rx_pause);
	c->tx_pause = or_zero(c->tx_pause);
}

static void take_from_adapters(const struct port *port, struct counters *totals,
			       struct caveats *caveats)
{
	struct netdevs layers __cleanup(netdevs_free) = {};
	struct counters sum = { counters_type };
	bool any = false;

	netdev_layers(port->ifindex, &layers);
	for_each_netdev(link, &layers) {
		struct port lower = { .ifindex = link->ifindex };
		struct counters its;

		if (!link->bottom || port_refresh(&lower) || !*lower.bus_id)
			continue;
		its = read_totals(&lower, caveats);
		for (size_t k = 0; k < ARRAY_SIZE(of_adapters); k++)
			FIGURE_AT(&sum, of_adapters[k]) +=
				FIGURE_AT(&its, of_adapters[k]);
		any = true;
	}
	for (size_t k = 0; k < ARRAY_SIZE(of_adapters) && any; k++)
		FIGURE_AT(totals, of_adapters[k]) =
			FIGURE_AT(&sum, of_adapters[k]);
	if (!any && layers.n)
		counters_without_adapter(totals);
}

/* What each counter has gained on @before, or with NULL its total. */
struct counters port_counters_since(const struct port *port,
				    const struct counters *before)
{
	struct caveats caveats = {};
	struct counters gains = read_totals(port, &caveats);

	if (port->stacked && !*port->bus_id)
		take_from_adapters(port, &gains, &caveats);
	if (before && caveats.traits & MISSED_HAS_16_BITS &&
	    gains.rx_missed < before->rx_missed)
		gains.rx_missed += 1 << 16;
	for (size_t i = 0; before && i < ARRAY_SIZE(counters); i++) {
		double from = FIGURE_AT(before, counters[i].member);
		double *to = &FIGURE_AT(&gains, counters[i].member);

		/* A counter that has changed was 0 in any earlier reading that lacked it. */
		if (caveats.moved[i] && known(before->rx_frames))
			from = or_zero(from);
		*to = *to >= from ? *to - from : NAN;
	}
	/* Then rx_missed is only a lower bound. */
	if (caveats.traits & MISSED_HAS_16_BITS ||
	    (before && caveats.traits & MISSED_IS_SECONDS &&
	     gains.rx_missed != 0))
		gains.rx_overruns = NAN;
	if (before && port_is_software(port) && known(gains.rx_dropped))
		counters_without_adapter(&gains);
	gains.lagging = caveats.traits & LAGS;
	return gains;
}

struct counters port_counters(const struct port *port)
{
	return port_counters_since(port, NULL);
}

struct maybe port_ignores_pause(const struct port *port)
{
	struct maybe obeys = ethtool_pause(port->name).rx;

	if (port->ifindex && port_is_software(port))
		return maybe(true);
	return (struct maybe){ obeys.no, obeys.yes };
}
