// SPDX-License-Identifier: GPL-2.0
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/sockios.h>

#include "nl/ethtool.h"

/*
 * The kernel writes as many counters as there are now, whatever room we have,
 * and a change of queues between two calls adds some.
 */
#define SPARE_COUNTERS 16384

int ethtool_call(const char *dev, void *request)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq ifr = { .ifr_data = request };
	int err;

	if (fd < 0)
		return -errno;
	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", dev);
	err = ioctl(fd, SIOCETHTOOL, &ifr) < 0 ? -errno : 0;
	close(fd);
	return err;
}

double ethtool_link_bps(const char *dev)
{
	/* Unlike its successor, this gives the speed with no handshake. */
	struct ethtool_cmd settings = { .cmd = ETHTOOL_GSET };
	u32 mbps;

	if (ethtool_call(dev, &settings))
		return NAN;
	mbps = (u32)settings.speed_hi << 16 | settings.speed;
	return mbps && mbps != (u32)SPEED_UNKNOWN ? mbps * 1e6 : NAN;
}

void ethtool_counters_read(const char *dev, struct ethtool_counters *c)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	size_t room;

	*c = (struct ethtool_counters){};
	if (ethtool_call(dev, &info) || !info.n_stats)
		return;
	/* Not zeroed, so the spare pages are never touched. */
	room = (size_t)info.n_stats + SPARE_COUNTERS;
	c->names = must(malloc(sizeof(*c->names) + room * ETH_GSTRING_LEN));
	c->values = must(malloc(sizeof(*c->values) + room * sizeof(u64)));
	*c->names = (struct ethtool_gstrings){ .cmd = ETHTOOL_GSTRINGS,
					       .string_set = ETH_SS_STATS };
	*c->values = (struct ethtool_stats){ .cmd = ETHTOOL_GSTATS };
	if (!ethtool_call(dev, c->names) && !ethtool_call(dev, c->values) &&
	    c->names->len == c->values->n_stats)
		c->n = c->names->len;
}

bool ethtool_counter(const struct ethtool_counters *c, const char *name,
		     u64 *value)
{
	for (size_t i = 0; i < c->n; i++) {
		const char *at = (char *)c->names->data + i * ETH_GSTRING_LEN;

		if (!strncmp(at, name, ETH_GSTRING_LEN)) {
			*value = c->values->data[i];
			return true;
		}
	}
	return false;
}

void ethtool_counters_free(struct ethtool_counters *c)
{
	free(c->names);
	free(c->values);
}
