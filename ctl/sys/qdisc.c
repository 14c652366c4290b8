// SPDX-License-Identifier: GPL-2.0
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "sys/netlink.h"
#include "sys/route.h"

struct search {
	int ifindex;
	double frames;
};

static void on_qdisc(const struct nlmsghdr *reply, void *arg)
{
	const struct tcmsg *qdisc = mnl_nlmsg_get_payload(reply);
	struct search *search = arg;
	const struct nlattr *attr;
	struct tc_stats stats = {};
	bool counts = false;

	if (qdisc->tcm_ifindex != search->ifindex ||
	    qdisc->tcm_parent != TC_H_ROOT)
		return;
	mnl_attr_for_each(attr, reply, sizeof(*qdisc)) {
		if (mnl_attr_get_type(attr) == TCA_KIND)
			counts = strcmp(mnl_attr_get_str(attr), "noqueue") != 0;
		if (mnl_attr_get_type(attr) == TCA_STATS)
			memcpy(&stats, mnl_attr_get_payload(attr),
			       MIN(sizeof(stats),
				   mnl_attr_get_payload_len(attr)));
	}
	if (counts)
		search->frames = stats.packets;
}

double qdisc_frames(int ifindex)
{
	struct search search = { ifindex, NAN };
	struct nl *nl = nl_open(NETLINK_ROUTE);

	if (!nl)
		return NAN;
	nl_begin(nl, RTM_GETQDISC, true, sizeof(struct tcmsg));
	nl_talk(nl, on_qdisc, &search);
	nl_close(nl);
	return search.frames;
}
