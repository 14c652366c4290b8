// SPDX-License-Identifier: GPL-2.0
/* The counters of drivers that the lab lacks, from stand-ins for the kernel. */
#include <net/if.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include <libmnl/libmnl.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>

#include "sys/port.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

#define LOOPBACK 1
#define NOT_KEPT (-1)

/*
 * "driver" is its name, "own" what ethtool -S shows, "link" the link's
 * statistics and "std" the standard ones.
 */
static json_object *adapter;
static struct {
	struct nlmsghdr header;
	struct genlmsghdr genl;
} asked;

/* NULL if the adapter's description has nothing at this JSON pointer. */
static json_object *described(const char *path)
{
	json_object *value;

	return json_pointer_get(adapter, path, &value) ? NULL : value;
}

int ioctl(int fd, unsigned long request, ...)
{
	json_object *own = described("/own");
	union {
		struct ethtool_drvinfo *info;
		struct ethtool_gstrings *names;
		struct ethtool_stats *values;
		void *any;
	} to;
	va_list args;
	size_t n = 0;

	if (!own)
		return 0;
	va_start(args, request);
	to.any = va_arg(args, struct ifreq *)->ifr_data;
	va_end(args);
	json_object_object_foreach(own, name, value) {
		if (to.info->cmd == ETHTOOL_GDRVINFO) {
			to.info->n_stats = ++n;
		} else if (to.names->cmd == ETHTOOL_GSTRINGS) {
			snprintf((char *)to.names->data + n * ETH_GSTRING_LEN,
				 ETH_GSTRING_LEN, "%s", name);
			to.names->len = ++n;
		} else {
			to.values->data[n] = json_object_get_uint64(value);
			to.values->n_stats = ++n;
		}
	}
	return 0;
}

static void put_link(struct nlmsghdr *reply)
{
	struct rtnl_link_stats64 stats = {
		.rx_missed_errors =
			json_object_get_uint64(described("/link/missed")),
		.rx_over_errors =
			json_object_get_uint64(described("/link/over")),
		.rx_fifo_errors =
			json_object_get_uint64(described("/link/fifo")),
		.rx_crc_errors = json_object_get_uint64(described("/link/crc")),
	};

	mnl_nlmsg_put_extra_header(reply, sizeof(struct ifinfomsg));
	mnl_attr_put(reply, IFLA_STATS64, sizeof(stats), &stats);
}

/* Nothing is sent on it, and qemu-user has no generic netlink. */
struct mnl_socket *mnl_socket_open2(int bus, int flags)
{
	return mnl_socket_open(NETLINK_ROUTE);
}

ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *request,
			  size_t len)
{
	memcpy(&asked, request, sizeof(asked));
	return (ssize_t)len;
}

static void put_standard(struct nlmsghdr *reply, u16 type, const char *path)
{
	if (described(path))
		mnl_attr_put_u64(reply, type,
				 json_object_get_uint64(described(path)));
}

static void put_answer(struct nlmsghdr *reply)
{
	struct nlattr *group, *stat;

	mnl_nlmsg_put_extra_header(reply, GENL_HDRLEN);
	if (asked.header.nlmsg_type == GENL_ID_CTRL) {
		mnl_attr_put_u16(reply, CTRL_ATTR_FAMILY_ID, GENL_ID_CTRL + 99);
	} else if (asked.genl.cmd == ETHTOOL_MSG_PAUSE_GET) {
		mnl_attr_put_u8(reply, ETHTOOL_A_PAUSE_TX, 1);
		group = mnl_attr_nest_start(reply, ETHTOOL_A_PAUSE_STATS);
		put_standard(reply, ETHTOOL_A_PAUSE_STAT_TX_FRAMES, "/std/tx");
		put_standard(reply, ETHTOOL_A_PAUSE_STAT_RX_FRAMES, "/std/rx");
		mnl_attr_nest_end(reply, group);
	} else {
		group = mnl_attr_nest_start(reply, ETHTOOL_A_STATS_GRP);
		mnl_attr_put_u32(reply, ETHTOOL_A_STATS_GRP_ID,
				 ETHTOOL_STATS_ETH_MAC);
		stat = mnl_attr_nest_start(reply, ETHTOOL_A_STATS_GRP_STAT);
		put_standard(reply, ETHTOOL_A_STATS_ETH_MAC_6_FCS_ERR,
			     "/std/fcs");
		mnl_attr_nest_end(reply, stat);
		stat = mnl_attr_nest_start(reply, ETHTOOL_A_STATS_GRP_STAT);
		mnl_attr_put_u64(reply, ETHTOOL_A_STATS_ETH_MAC_8_TX_BYTES, 99);
		mnl_attr_nest_end(reply, stat);
		stat = mnl_attr_nest_start(reply, ETHTOOL_A_STATS_GRP_STAT);
		put_standard(reply, ETHTOOL_A_STATS_ETH_MAC_5_RX_PKT,
			     "/std/frames");
		mnl_attr_nest_end(reply, stat);
		stat = mnl_attr_nest_start(reply, ETHTOOL_A_STATS_GRP_STAT);
		put_standard(reply, ETHTOOL_A_STATS_ETH_MAC_14_RX_BYTES,
			     "/std/bytes");
		mnl_attr_nest_end(reply, stat);
		mnl_attr_nest_end(reply, group);
	}
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *to, size_t room)
{
	struct nlmsghdr *reply = mnl_nlmsg_put_header(to), *ack;

	reply->nlmsg_type = asked.header.nlmsg_type;
	if (reply->nlmsg_type == RTM_GETLINK)
		put_link(reply);
	else
		put_answer(reply);
	ack = mnl_nlmsg_put_header(mnl_nlmsg_get_payload_tail(reply));
	ack->nlmsg_type = NLMSG_ERROR;
	mnl_nlmsg_put_extra_header(ack, sizeof(struct nlmsgerr));
	return reply->nlmsg_len + ack->nlmsg_len;
}

/* The totals of an adapter that is @as described, or its gains since @before. */
static struct counters counters_of(const char *as,
				   const struct counters *before)
{
	struct port port = { .ifindex = LOOPBACK, .bus_id = "0000:01:00.0" };
	struct counters o;

	adapter = json_tokener_parse(as);
	assert_non_null(adapter);
	snprintf(port.driver, sizeof(port.driver), "%s",
		 json_object_get_string(described("/driver")) ?: "");
	o = before ? port_counters_since(&port, before) : port_counters(&port);
	json_object_put(adapter);
	return o;
}

struct row {
	const char *as, *key;
	double value;
	const char *before;
};

static void check_rows(const struct row *row, size_t n)
{
	for (; n--; row++) {
		const struct field *f = field_named(counters_type(), row->key);
		struct counters before = counters_of(row->before ?: "{}", NULL);
		struct counters o =
			counters_of(row->as, row->before ? &before : NULL);
		double got = f ? fmax(FIGURE_AT(&o, f->offset), NOT_KEPT) : NAN;

		if (got != row->value)
			fail_msg("%s is %g for %s", row->key, got, row->as);
	}
}

#define E1000E \
	"{'own':{'rx_no_buffer_count':1,'rx_missed_errors':20,'rx_crc_errors':7}}"
#define IGB                                                     \
	"{'own':{'rx_no_buffer_count':1,'rx_missed_errors':20," \
	"'rx_fifo_errors':320},'link':{'missed':20,'fifo':320}}"
#define IXGBE                                                   \
	"{'own':{'rx_no_buffer_count':1,'rx_missed_errors':20," \
	"'rx_fifo_errors':0,'rx_no_dma_resources':4},'link':{'missed':20}}"
#define I40E                                                                \
	"{'own':{'port.link_xon_rx':1,'port.link_xoff_rx':2,"               \
	"'port.link_xon_tx':4,'port.link_xoff_tx':8,'rx_missed_errors':16," \
	"'port.rx_discards':32,'rx_dropped':64}}"
#define ICE                                                                     \
	"{'own':{'link_xon_rx.nic':1,'link_xoff_rx.nic':2,'link_xon_tx.nic':4," \
	"'link_xoff_tx.nic':8,'rx_dropped':16,'rx_dropped.nic':32,"             \
	"'rx_crc_errors.nic':0}}"
#define MLX5                                                  \
	"{'own':{'rx_out_of_buffer':5,'rx_discards_phy':30}," \
	"'link':{'missed':5},'std':{'rx':3,'tx':0,'fcs':2}}"
#define TG3                                                     \
	"{'own':{'rx_xon_pause_rcvd':1,'rx_xoff_pause_rcvd':2," \
	"'tx_xon_sent':4,'tx_xoff_sent':8,'tx_flow_control':16}}"
#define BNX2                                            \
	"{'own':{'rx_xon_frames':1,'rx_xoff_frames':2," \
	"'tx_xon_frames':4,'tx_xoff_frames':8}}"
#define BNX2X "{'own':{'rx_pause_frames':3,'tx_pause_frames':12}}"
#define TG3_MISSED(n) "{'driver':'tg3','link':{'missed':" #n "}}"
#define R8169_MISSED(n) \
	"{'driver':'r8169','own':{'rx_missed':" #n "},'link':{'missed':" #n "}}"

static void each_driver_has_its_own_names(void **state)
{
	static const struct row rows[] = {
		{ IGB, "rx_no_buffer", 301 },
		{ IXGBE, "rx_no_buffer", 5 },
		{ "{'own':{'rx_missed_errors':20,'rx_fifo_errors':320}}",
		  "rx_no_buffer", NOT_KEPT },
		{ I40E, "rx_pause", 3 },
		{ I40E, "tx_pause", 12 },
		{ ICE, "rx_pause", 3 },
		{ ICE, "tx_pause", 12 },
		{ ICE, "rx_missed", 32 },
		{ TG3, "rx_pause", 3 },
		{ TG3, "tx_pause", 12 },
		{ BNX2, "rx_pause", 3 },
		{ BNX2, "tx_pause", 12 },
		{ BNX2X, "rx_pause", 3 },
		{ BNX2X, "tx_pause", 12 },
		{ R8169_MISSED(0), "rx_pause", NOT_KEPT },
	};

	check_rows(rows, ARRAY_SIZE(rows));
}

static void standard_statistics_are_read(void **state)
{
	static const struct row rows[] = {
		{ MLX5, "rx_pause", 3 },
		{ MLX5, "tx_pause", 0 },
		{ MLX5, "rx_crc_errors", 2 },
		{ MLX5, "rx_missed", 5 },
		{ "{'driver':'bnxt_en','link':{'missed':9}}", "rx_missed", 9 },
		{ "{'link':{'crc':4}}", "rx_crc_errors", 4 },
		{ E1000E, "rx_crc_errors", 7 },
	};

	check_rows(rows, ARRAY_SIZE(rows));
}

/* mlx5 leaves them out of rx_packets, and may have no standard count. */
static void frames_that_xdp_took_were_received(void **state)
{
	static const struct row rows[] = {
		{ "{'own':{'rx_packets':2,'rx_xdp_drop':70},'std':{'frames':75}}",
		  "rx_frames", 75 },
		{ "{'own':{'rx_bytes':120},'std':{'bytes':4800}}", "rx_bytes",
		  4800 },
		{ "{'own':{'rx_packets':2,'rx_xdp_drop':70}}", "rx_frames",
		  72 },
	};

	check_rows(rows, ARRAY_SIZE(rows));
}

static void slow_drivers_say_that_they_lag(void **state)
{
	assert_true(counters_of("{'driver':'bnxt_en'}", NULL).lagging);
	assert_true(counters_of("{'driver':'tg3'}", NULL).lagging);
	assert_false(counters_of("{'driver':'ixgbe'}", NULL).lagging);
}

static void a_lower_bound_is_not_all_the_overruns(void **state)
{
	static const struct row rows[] = {
		{ TG3_MISSED(6), "rx_missed", 1, TG3_MISSED(5) },
		{ TG3_MISSED(6), "rx_overruns", NOT_KEPT, TG3_MISSED(5) },
		{ TG3_MISSED(5), "rx_overruns", 0, TG3_MISSED(5) },
		{ R8169_MISSED(9), "rx_missed", 4, R8169_MISSED(5) },
		{ R8169_MISSED(9), "rx_overruns", NOT_KEPT, R8169_MISSED(5) },
		/* It may have gone right round. */
		{ R8169_MISSED(5), "rx_overruns", NOT_KEPT, R8169_MISSED(5) },
		{ R8169_MISSED(4), "rx_missed", 10, R8169_MISSED(65530) },
	};

	check_rows(rows, ARRAY_SIZE(rows));
}

static void overruns_count_each_drop_once(void **state)
{
	static const struct row rows[] = {
		{ E1000E, "rx_overruns", 20 },
		{ IGB, "rx_overruns", 320 },
		{ IXGBE, "rx_overruns", 24 },
		{ I40E, "rx_overruns", 48 },
		{ ICE, "rx_overruns", 48 },
		{ MLX5, "rx_overruns", 35 },
		{ "{'driver':'bnxt_en','own':{'rx_stat_discard':4},'link':{'missed':9}}",
		  "rx_overruns", 13 },
		{ "{'driver':'bnx2','link':{'missed':9,'over':4}}",
		  "rx_overruns", 9 },
		{ "{'driver':'bnx2x','link':{'fifo':9,'over':4}}",
		  "rx_overruns", 13 },
		{ "{'link':{'fifo':9,'over':9}}", "rx_overruns", 9 },
	};

	check_rows(rows, ARRAY_SIZE(rows));
}

static void zero_is_only_for_a_counter_that_is_kept(void **state)
{
	static const struct row rows[] = {
		{ "{'driver':'veth'}", "rx_overruns", NOT_KEPT },
		{ "{'driver':'veth'}", "rx_missed", NOT_KEPT },
		{ "{'driver':'veth'}", "rx_crc_errors", NOT_KEPT },
		{ "{'driver':'veth'}", "rx_pause", NOT_KEPT },
		{ "{'driver':'bnxt_en'}", "rx_overruns", 0 },
		{ "{'driver':'mlx4_en'}", "rx_overruns", 0 },
		{ "{'driver':'mlx4_en'}", "rx_missed", NOT_KEPT },
		{ ICE, "rx_crc_errors", 0 },
		/* One that moves was kept all along. */
		{ "{'link':{'missed':9}}", "rx_overruns", 9, "{}" },
		{ "{'link':{'crc':9}}", "rx_crc_errors", 9, "{}" },
		{ "{}", "rx_overruns", NOT_KEPT, "{}" },
		/* A driver that did not answer the first time. */
		{ IXGBE, "rx_overruns", NOT_KEPT, "{}" },
	};

	check_rows(rows, ARRAY_SIZE(rows));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_driver_has_its_own_names),
		cmocka_unit_test(standard_statistics_are_read),
		cmocka_unit_test(frames_that_xdp_took_were_received),
		cmocka_unit_test(slow_drivers_say_that_they_lag),
		cmocka_unit_test(a_lower_bound_is_not_all_the_overruns),
		cmocka_unit_test(overruns_count_each_drop_once),
		cmocka_unit_test(zero_is_only_for_a_counter_that_is_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
