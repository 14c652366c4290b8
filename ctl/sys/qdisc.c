// SPDX-License-Identifier: GPL-2.0
/* What tc has put on a port. */
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "sys/netlink.h"
#include "sys/port.h"

#define SHAPERS " tbf htb hfsc cake "

struct search {
	int ifindex;
	struct qdiscs found;
};

static void copy_payload(void *to, size_t size, const struct nlattr *attr)
{
	memcpy(to, mnl_attr_get_payload(attr),
	       MIN(size, mnl_attr_get_payload_len(attr)));
}

static double tbf_bps(const struct nlattr *options)
{
	struct tc_tbf_qopt tbf = {};
	const struct nlattr *attr;
	u64 wide = 0;

	mnl_attr_for_each_nested(attr, options) {
		if (mnl_attr_get_type(attr) == TCA_TBF_PARMS)
			copy_payload(&tbf, sizeof(tbf), attr);
		if (mnl_attr_get_type(attr) == TCA_TBF_RATE64)
			copy_payload(&wide, sizeof(wide), attr);
	}
	return 8.0 * (double)MAX(wide, tbf.rate.rate);
}

static void on_qdisc(const struct nlmsghdr *reply, void *arg)
{
	const struct tcmsg *qdisc = mnl_nlmsg_get_payload(reply);
	const struct nlattr *attr, *options = NULL;
	bool root = qdisc->tcm_parent == TC_H_ROOT;
	struct search *search = arg;
	struct qdiscs *o = &search->found;
	struct tc_stats stats = {};
	const char *kind = "";
	char word[IFNAMSIZ + 2];

	if (qdisc->tcm_ifindex != search->ifindex)
		return;
	mnl_attr_for_each(attr, reply, sizeof(*qdisc)) {
		if (mnl_attr_get_type(attr) == TCA_KIND)
			kind = mnl_attr_get_str(attr);
		if (mnl_attr_get_type(attr) == TCA_OPTIONS)
			options = attr;
		if (mnl_attr_get_type(attr) == TCA_STATS)
			copy_payload(&stats, sizeof(stats), attr);
	}
	if (qdisc->tcm_parent == TC_H_INGRESS)
		o->filtered = stats.drops;
	/* A root counts for the qdiscs under it too. */
	if (root && strcmp(kind, "noqueue") != 0)
		o->frames = stats.packets;
	if (root && strcmp(kind, "netem") != 0)
		o->drops = stats.drops;
	if (root && options && !strcmp(kind, "tbf"))
		o->shaper_bps = tbf_bps(options);
	snprintf(word, sizeof(word), " %s ", kind);
	if (strstr(SHAPERS, word)) {
		set_text(&o->shaper, kind);
		o->throttled += stats.overlimits;
	}
}

/* The kernel's counts are 32 bits wide. */
static double gain(double now, double before)
{
	return now < before ? now - before + 0x1p32 : now - before;
}

void port_qdiscs_since(const struct port *port, const struct qdiscs *before,
		       struct qdiscs *gains)
{
	struct search search = { port->ifindex, UNKNOWN(qdiscs) };
	struct nl *nl = nl_open(NETLINK_ROUTE);
	struct qdiscs *o = &search.found;

	if (nl) {
		o->filtered = 0;
		o->throttled = 0;
		nl_begin(nl, RTM_GETQDISC, true, sizeof(struct tcmsg));
		if (nl_talk(nl, on_qdisc, &search))
			record_clear(o);
		nl_close(nl);
	}
	if (before) {
		o->frames = gain(o->frames, before->frames);
		o->drops = gain(o->drops, before->drops);
		o->filtered = gain(o->filtered, before->filtered);
		o->throttled = gain(o->throttled, before->throttled);
	}
	record_move(gains, o);
}
