// SPDX-License-Identifier: GPL-2.0
/* The counters of drivers that the lab lacks, from a stand-in for the ioctl. */
#include <net/if.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include "host/port.h"
#include "nl/ethtool.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#define LOOPBACK 1

static json_object *driver;

int ioctl(int fd, unsigned long request, ...)
{
	union {
		struct ethtool_drvinfo *info;
		struct ethtool_gstrings *names;
		struct ethtool_stats *values;
		void *any;
	} to;
	va_list args;
	size_t n = 0;

	va_start(args, request);
	to.any = va_arg(args, struct ifreq *)->ifr_data;
	va_end(args);
	json_object_object_foreach(driver, name, value) {
		if (to.info->cmd == ETHTOOL_GDRVINFO) {
			to.info->n_stats = ++n;
		} else if (to.names->cmd == ETHTOOL_GSTRINGS) {
			snprintf((char *)to.names->data + n * ETH_GSTRING_LEN,
				 ETH_GSTRING_LEN, "%s", name);
			to.names->len = ++n;
		} else {
			to.values->data[n] = res_u64(value, "");
			to.values->n_stats = ++n;
		}
	}
	return 0;
}

static void each_driver_has_its_own_names(void **state)
{
	static const struct {
		const char *has, *key;
		double value;
	} rows[] = {
		/* igb and igc, then ixgbe, and a driver that we do not know */
		{ "{'rx_no_buffer_count':1,'rx_missed_errors':20,"
		  "'rx_fifo_errors':320}",
		  "rx_no_buffer", 301 },
		{ "{'rx_no_buffer_count':1,'rx_missed_errors':20,"
		  "'rx_fifo_errors':0,'rx_no_dma_resources':4}",
		  "rx_no_buffer", 5 },
		{ "{'rx_missed_errors':20,'rx_fifo_errors':320}",
		  "rx_no_buffer", -1 },
		/* i40e */
		{ "{'port.link_xon_rx':1,'port.link_xoff_rx':2}", "rx_pause",
		  3 },
		{ "{'port.link_xon_tx':1,'port.link_xoff_tx':2}", "tx_pause",
		  3 },
		/* ice */
		{ "{'link_xon_rx.nic':1,'link_xoff_rx.nic':2}", "rx_pause", 3 },
		{ "{'link_xon_tx.nic':1,'link_xoff_tx.nic':2}", "tx_pause", 3 },
		{ "{'rx_dropped':1,'rx_dropped.nic':2}", "rx_missed", 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		json_object *o;
		double got;

		driver = json_tokener_parse(rows[i].has);
		o = port_counters(&(struct port){ .ifindex = LOOPBACK });
		got = fmax(res_num(o, rows[i].key), -1);
		json_object_put(o);
		json_object_put(driver);
		if (got != rows[i].value)
			fail_msg("%s is %g for %s", rows[i].key, got,
				 rows[i].has);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_driver_has_its_own_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
