// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>

#include "sys/netlink.h"
#include "sys/port.h"

/*
 * The kernel writes as many counters as there are now, whatever room we have,
 * and a change of queues between two calls adds some.
 */
#define SPARE_COUNTERS 16384

int ethtool_call(const char *dev, void *request)
{
	int fd __cleanup(closep) =
		socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq ifr = { .ifr_data = request };

	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", dev);
	return fd < 0 || ioctl(fd, SIOCETHTOOL, &ifr) < 0 ? -errno : 0;
}

struct pause ethtool_pause(const char *dev)
{
	struct ethtool_pauseparam now = { .cmd = ETHTOOL_GPAUSEPARAM };
	struct pause pause = UNKNOWN(pause);

	if (!ethtool_call(dev, &now)) {
		pause.rx = maybe(now.rx_pause);
		pause.tx = maybe(now.tx_pause);
		pause.autoneg = maybe(now.autoneg);
	}
	return pause;
}

double ethtool_link_bps(const char *dev, struct maybe *half_duplex)
{
	/* Unlike its successor, this gives the speed with no handshake. */
	struct ethtool_cmd settings = { .cmd = ETHTOOL_GSET };
	u32 mbps;

	if (ethtool_call(dev, &settings))
		return NAN;
	if (settings.duplex <= DUPLEX_FULL)
		*half_duplex = maybe(settings.duplex == DUPLEX_HALF);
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

static void take_standard(struct ethtool_standards *s, enum ethtool_standard id,
			  const struct nlattr *nest, u16 type)
{
	if (nl_copy(&s->value[id], sizeof(u64), nl_attr_in(nest, type)))
		s->kept[id] = true;
}

static void on_pause(const struct nlmsghdr *reply, void *arg)
{
	const struct nlattr *stats =
		nl_attr(reply, GENL_HDRLEN, ETHTOOL_A_PAUSE_STATS);

	take_standard(arg, STANDARD_RX_PAUSE, stats,
		      ETHTOOL_A_PAUSE_STAT_RX_FRAMES);
	take_standard(arg, STANDARD_TX_PAUSE, stats,
		      ETHTOOL_A_PAUSE_STAT_TX_FRAMES);
}

/* Only the MAC's group was asked for. Each counter has a nest to itself. */
static void on_mac(const struct nlmsghdr *reply, void *arg)
{
	const struct nlattr *group, *stat;

	group = nl_attr(reply, GENL_HDRLEN, ETHTOOL_A_STATS_GRP);
	if (!group)
		return;
	mnl_attr_for_each_nested(stat, group) {
		if (mnl_attr_get_type(stat) != ETHTOOL_A_STATS_GRP_STAT)
			continue;
		take_standard(arg, STANDARD_RX_FRAMES, stat,
			      ETHTOOL_A_STATS_ETH_MAC_5_RX_PKT);
		take_standard(arg, STANDARD_RX_BYTES, stat,
			      ETHTOOL_A_STATS_ETH_MAC_14_RX_BYTES);
		take_standard(arg, STANDARD_FCS_ERRORS, stat,
			      ETHTOOL_A_STATS_ETH_MAC_6_FCS_ERR);
	}
}

static struct nl *request(u8 command, u16 type, int ifindex, u32 flags)
{
	struct nl *nl = genl_request(ETHTOOL_GENL_NAME, command, 0);
	struct nlattr *header = nl_nest_begin(nl, type);

	nl_put_u32(nl, ETHTOOL_A_HEADER_DEV_INDEX, ifindex);
	nl_put_u32(nl, ETHTOOL_A_HEADER_FLAGS, flags);
	nl_nest_end(nl, header);
	return nl;
}

/* The highest speed in a set of link modes, whose names begin with their megabits. */
static double best_mode(const struct nlattr *set)
{
	const struct nlattr *bits = nl_attr_in(set, ETHTOOL_A_BITSET_BITS),
			    *bit;
	bool all = nl_attr_in(set, ETHTOOL_A_BITSET_NOMASK);
	double mbps = 0;

	if (!bits)
		return NAN;
	mnl_attr_for_each_nested(bit, bits) {
		const struct nlattr *name =
			nl_attr_in(bit, ETHTOOL_A_BITSET_BIT_NAME);

		if (name &&
		    (all || nl_attr_in(bit, ETHTOOL_A_BITSET_BIT_VALUE)))
			mbps = fmax(mbps, strtod(mnl_attr_get_str(name), NULL));
	}
	return mbps ? mbps * 1e6 : NAN;
}

static void on_modes(const struct nlmsghdr *reply, void *bps)
{
	*(double *)bps = fmin(best_mode(nl_attr(reply, GENL_HDRLEN,
						ETHTOOL_A_LINKMODES_OURS)),
			      best_mode(nl_attr(reply, GENL_HDRLEN,
						ETHTOOL_A_LINKMODES_PEER)));
}

double ethtool_best_bps(int ifindex)
{
	double bps = NAN;

	nl_finish(request(ETHTOOL_MSG_LINKMODES_GET, ETHTOOL_A_LINKMODES_HEADER,
			  ifindex, 0),
		  on_modes, &bps);
	return bps;
}

void ethtool_standards_read(int ifindex, struct ethtool_standards *s)
{
	struct nl *nl = request(ETHTOOL_MSG_STATS_GET, ETHTOOL_A_STATS_HEADER,
				ifindex, 0);
	struct nlattr *groups = nl_nest_begin(nl, ETHTOOL_A_STATS_GROUPS);

	*s = (struct ethtool_standards){};
	nl_put(nl, ETHTOOL_A_BITSET_NOMASK, "", 0);
	nl_put_u32(nl, ETHTOOL_A_BITSET_SIZE, ETHTOOL_STATS_ETH_MAC + 1);
	nl_put_u32(nl, ETHTOOL_A_BITSET_VALUE, 1 << ETHTOOL_STATS_ETH_MAC);
	nl_nest_end(nl, groups);
	nl_finish(nl, on_mac, s);
	nl_finish(request(ETHTOOL_MSG_PAUSE_GET, ETHTOOL_A_PAUSE_HEADER,
			  ifindex, ETHTOOL_FLAG_STATS),
		  on_pause, s);
}
