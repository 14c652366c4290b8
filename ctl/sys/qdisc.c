// SPDX-License-Identifier: GPL-2.0
/* What tc has put on a port, and on the links under it. */
#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "base/format.h"
#include "sys/netlink.h"
#include "sys/port.h"

#define SHAPERS " tbf htb hfsc cake "

struct search {
	int ifindex;
	struct netdevs layers;
	struct qdiscs found;
};

struct qdisc {
	const char *kind;
	const struct nlattr *options;
	struct tc_stats stats;
	u64 packets;
};

static double tbf_bps(const struct nlattr *options)
{
	struct tc_tbf_qopt tbf = {};
	u64 wide = 0;

	nl_copy(&tbf, sizeof(tbf), nl_attr_in(options, TCA_TBF_PARMS));
	nl_copy(&wide, sizeof(wide), nl_attr_in(options, TCA_TBF_RATE64));
	return 8.0 * (double)MAX(wide, tbf.rate.rate);
}

static struct qdisc read_qdisc(const struct nlmsghdr *reply)
{
	const size_t skip = sizeof(struct tcmsg);
	const struct nlattr *stats2 = nl_attr(reply, skip, TCA_STATS2);
	struct qdisc q = { nl_text(nl_attr(reply, skip, TCA_KIND)),
			   nl_attr(reply, skip, TCA_OPTIONS) };

	nl_copy(&q.stats, sizeof(q.stats), nl_attr(reply, skip, TCA_STATS));
	/* It is given only once 32 bits no longer hold the count. */
	nl_copy(&q.packets, sizeof(u64), nl_attr_in(stats2, TCA_STATS_PKT64));
	q.packets = MAX(q.packets, q.stats.packets);
	return q;
}

/* A root counts for the qdiscs under it too. netem stands for a path. */
static void take_root(struct search *search, const struct netdev *layer,
		      const struct qdisc *q)
{
	bool queues = strcmp(q->kind, "noqueue") != 0;
	bool is_path = !strcmp(q->kind, "netem");
	struct qdiscs *o = &search->found;

	if (queues && layer->ifindex == search->ifindex)
		o->frames = q->stats.packets;
	if (!is_path)
		o->drops = or_zero(o->drops) + q->stats.drops;
	if (q->options && !strcmp(q->kind, "tbf"))
		o->shaper_bps = fmin(o->shaper_bps, tbf_bps(q->options));
	if (!layer->bottom)
		return;
	o->passed += (double)(queues ? q->packets : layer->stats.tx_packets);
	if (is_path)
		o->passed += (double)q->stats.drops + q->stats.qlen;
}

static void on_qdisc(const struct nlmsghdr *reply, void *arg)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(reply);
	struct search *search = arg;
	const struct netdev *layer =
		netdevs_find(&search->layers, header->tcm_ifindex);
	struct qdiscs *o = &search->found;
	struct qdisc q;

	if (!layer)
		return;
	q = read_qdisc(reply);
	if (header->tcm_parent == TC_H_INGRESS)
		o->filtered += q.stats.drops;
	if (header->tcm_parent == TC_H_ROOT)
		take_root(search, layer, &q);
	if (strstr(SHAPERS, TEXTF(" %s ", q.kind))) {
		set_text(&o->shaper, q.kind);
		o->throttled += q.stats.overlimits;
	}
}

/* The kernel's counts are 32 bits wide. One that fell by less than half of that has a new qdisc. */
static double gain(double now, double before)
{
	if (now >= before)
		return now - before;
	return before - now > 0x1p31 ? now - before + 0x1p32 : NAN;
}

void port_qdiscs_since(const struct port *port, const struct qdiscs *before,
		       struct qdiscs *gains)
{
	struct search search = { port->ifindex, .found = UNKNOWN(qdiscs) };
	struct nl *nl =
		rtnl_request(RTM_GETQDISC, NLM_F_DUMP, &(struct tcmsg){});
	struct qdiscs *o = &search.found;

	netdev_layers(port->ifindex, &search.layers);
	o->passed = search.layers.n ? 0 : NAN;
	o->filtered = 0;
	o->throttled = 0;
	if (nl_finish(nl, on_qdisc, &search))
		record_clear(o);
	netdevs_free(&search.layers);
	if (before) {
		/* It starts again with a new qdisc. */
		o->passed = o->passed >= before->passed ?
				    o->passed - before->passed :
				    NAN;
		o->frames = gain(o->frames, before->frames);
		o->drops = gain(o->drops, before->drops);
		o->filtered = gain(o->filtered, before->filtered);
		o->throttled = gain(o->throttled, before->throttled);
	}
	record_move(gains, o);
}
