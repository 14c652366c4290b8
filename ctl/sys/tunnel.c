// SPDX-License-Identifier: GPL-2.0
/* The links by which the tunnels of this namespace reach their far ends. */
#include "sys/address.h"

#include <linux/genetlink.h>
#include <linux/if_tunnel.h>
#include <linux/lwtunnel.h>
#include <linux/rtnetlink.h>
#include <linux/wireguard.h>

#include "base/format.h"
#include "sys/netlink.h"

/* The attributes that may hold the address of each kind's far end. */
static const struct {
	const char *kinds;
	u16 remote[2];
} tunnels[] = {
	{ " vxlan ", { IFLA_VXLAN_GROUP, IFLA_VXLAN_GROUP6 } },
	{ " geneve ", { IFLA_GENEVE_REMOTE, IFLA_GENEVE_REMOTE6 } },
	{ " gre gretap erspan ip6gre ip6gretap ip6erspan ",
	  { IFLA_GRE_REMOTE } },
	{ " ipip sit ip6tnl ", { IFLA_IPTUN_REMOTE } },
	{ " vti vti6 ", { IFLA_VTI_REMOTE } },
};

struct search {
	underlay_fn *fn;
	void *arg;
	int tunnel;
	u32 mark; /* of its outer packets */
	bool vxlan; /* there is one, so forwarding tables name more far ends */
	bool any; /* routes may name more, as for an external tunnel */
};

static void on_underlay(int ifindex, void *arg)
{
	struct search *s = arg;

	s->fn(s->tunnel, ifindex, s->arg);
}

static void follow(struct search *s, const struct nlattr *remote)
{
	struct ip ip = nl_ip(remote, 0), any = { ip.len };

	if (!ip_equal(&ip, &any))
		route_links_to(&ip, NULL, 0, 0, on_underlay, s);
}

static void on_peers(const struct nlmsghdr *h, void *arg)
{
	const struct nlattr *peers = nl_attr(h, GENL_HDRLEN, WGDEVICE_A_PEERS);
	const struct nlattr *peer;
	struct search *s = arg;

	nl_copy(&s->mark, sizeof(u32),
		nl_attr(h, GENL_HDRLEN, WGDEVICE_A_FWMARK));
	if (!peers)
		return;
	mnl_attr_for_each_nested(peer, peers) {
		union address a = { .v6 = {} };
		struct ip ip;

		if (!nl_copy(&a, sizeof(a),
			     nl_attr_in(peer, WGPEER_A_ENDPOINT)))
			continue;
		ip = address_ip(&a);
		route_links_to(&ip, NULL, (int)a.v6.sin6_scope_id, s->mark,
			       on_underlay, s);
	}
}

static void follow_wireguard(struct search *s)
{
	struct nl *nl =
		genl_request(WG_GENL_NAME, WG_CMD_GET_DEVICE, NLM_F_DUMP);

	nl_put_u32(nl, WGDEVICE_A_IFINDEX, s->tunnel);
	nl_finish(nl, on_peers, s);
}

static void on_link(const struct nlmsghdr *h, void *arg)
{
	const struct ifinfomsg *ifi = mnl_nlmsg_get_payload(h);
	const struct nlattr *info = nl_attr(h, sizeof(*ifi), IFLA_LINKINFO);
	const struct nlattr *data = nl_attr_in(info, IFLA_INFO_DATA);
	const char *kind = nl_text(nl_attr_in(info, IFLA_INFO_KIND));
	struct search *s = arg;

	/* Our routes say nothing of an underlay in another namespace. */
	if (nl_attr(h, sizeof(*ifi), IFLA_LINK_NETNSID))
		return;
	s->tunnel = ifi->ifi_index;
	s->vxlan |= !strcmp(kind, "vxlan");
	if (!strcmp(kind, "wireguard"))
		follow_wireguard(s);
	for (size_t i = 0; i < ARRAY_SIZE(tunnels); i++) {
		if (!strstr(tunnels[i].kinds, TEXTF(" %s ", kind)))
			continue;
		s->any = true;
		follow(s, nl_attr_in(data, tunnels[i].remote[0]));
		follow(s, nl_attr_in(data, tunnels[i].remote[1]));
	}
}

static void on_forwarding_entry(const struct nlmsghdr *h, void *arg)
{
	const struct ndmsg *ndm = mnl_nlmsg_get_payload(h);
	struct search *s = arg;

	s->tunnel = ndm->ndm_ifindex;
	if (!nl_attr(h, sizeof(*ndm), NDA_LINK_NETNSID))
		follow(s, nl_attr(h, sizeof(*ndm), NDA_DST));
}

static void on_route(const struct nlmsghdr *h, void *arg)
{
	const struct nlattr *encap = route_attr(h, RTA_ENCAP);
	struct search *s = arg;
	u16 type = 0;

	nl_copy(&type, sizeof(type), route_attr(h, RTA_ENCAP_TYPE));
	s->tunnel = (int)nl_u32(route_attr(h, RTA_OIF));
	if (type == LWTUNNEL_ENCAP_IP)
		follow(s, nl_attr_in(encap, LWTUNNEL_IP_DST));
	if (type == LWTUNNEL_ENCAP_IP6)
		follow(s, nl_attr_in(encap, LWTUNNEL_IP6_DST));
}

int tunnel_underlays(underlay_fn *fn, void *arg)
{
	struct search s = { .fn = fn, .arg = arg };
	struct ndmsg bridges = { AF_BRIDGE };
	struct ifinfomsg all = {};
	int err = nl_finish(rtnl_request(RTM_GETLINK, NLM_F_DUMP, &all),
			    on_link, &s);

	if (!err && s.any)
		err = nl_finish(rtnl_request(RTM_GETROUTE, NLM_F_DUMP,
					     &(struct rtmsg){}),
				on_route, &s);
	if (err || !s.vxlan)
		return err;
	return nl_finish(rtnl_request(RTM_GETNEIGH, NLM_F_DUMP, &bridges),
			 on_forwarding_entry, &s);
}
