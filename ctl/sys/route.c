// SPDX-License-Identifier: GPL-2.0
#include "sys/netlink.h"

#include <net/if_arp.h>
#include <netinet/in.h>

#include <linux/net_namespace.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

#include "base/format.h"

#define NUD_ANSWERED \
	(NUD_PERMANENT | NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE)
/* Of a bridge with more members, the rest are left out. */
#define LAYERS_MAX 256
#define NO_MAC UINT64_MAX
/* The kinds of link that have members. */
#define MASTERS " bond team bridge openvswitch "
/* Those by which a program, such as a virtual machine, joins a network. */
#define TAPS " tun macvtap ipvtap "

#define link_attr(h, type) nl_attr(h, sizeof(struct ifinfomsg), type)

struct walk {
	route_link_fn fn;
	void *arg;
	struct prefix *prefix; /* if set, takes that of each route */
	int err;
};

struct address_search {
	int ifindex;
	struct ip ip;
	bool any; /* usable address of that length will do, and replaces @ip */
	bool found;
};

static int family_of(const struct ip *ip)
{
	return ip->len == 4 ? AF_INET : AF_INET6;
}

static u64 mac_in(const struct nlattr *attr, u64 absent)
{
	if (!attr || mnl_attr_get_payload_len(attr) != 6)
		return absent;
	return be_get(mnl_attr_get_payload(attr), 6);
}

static void put_mac(struct nl *nl, u16 type, u64 mac)
{
	u8 bytes[6];

	be_put(bytes, sizeof(bytes), mac);
	nl_put(nl, type, bytes, sizeof(bytes));
}

static void read_stacking(const struct nlmsghdr *h, struct netdev *link)
{
	const struct nlattr *info = link_attr(h, IFLA_LINKINFO);
	const struct nlattr *data = nl_attr_in(info, IFLA_INFO_DATA);
	const char *kind = nl_text(nl_attr_in(info, IFLA_INFO_KIND));
	int other = (int)nl_u32(link_attr(h, IFLA_LINK));

	/* These name the other end of their cable where others name a parent. */
	link->paired = !strcmp(kind, "veth") || !strcmp(kind, "netkit");
	link->tap = strstr(TAPS, TEXTF(" %s ", kind));
	if (!strcmp(kind, "vxlan"))
		nl_copy(&other, sizeof(int), nl_attr_in(data, IFLA_VXLAN_LINK));
	if (nl_copy(&link->nsid, sizeof(int), link_attr(h, IFLA_LINK_NETNSID)))
		link->foreign = other;
	else if (!link->paired)
		link->parent = other;
	link->stacked = (link->parent && link->parent != link->ifindex) ||
			strstr(MASTERS, TEXTF(" %s ", kind));
}

static void on_link(const struct nlmsghdr *h, void *arg)
{
	const struct ifinfomsg *ifi = mnl_nlmsg_get_payload(h);
	struct netdev *link = arg;

	*link = (struct netdev){
		.ifindex = ifi->ifi_index,
		.master = (int)nl_u32(link_attr(h, IFLA_MASTER)),
		.ethernet = ifi->ifi_type == ARPHRD_ETHER,
		.up = ifi->ifi_flags & IFF_UP,
		.mac = mac_in(link_attr(h, IFLA_ADDRESS), 0),
		.mtu = nl_u32(link_attr(h, IFLA_MTU)),
		.max_mtu = nl_u32(link_attr(h, IFLA_MAX_MTU)),
		.carrier_changes = nl_u32(link_attr(h, IFLA_CARRIER_CHANGES)),
		.tx_queues = nl_u32(link_attr(h, IFLA_NUM_TX_QUEUES)),
		.rx_queues = nl_u32(link_attr(h, IFLA_NUM_RX_QUEUES)),
	};
	if (link->up)
		nl_copy(&link->carrier, 1, link_attr(h, IFLA_CARRIER));
	nl_copy(link->name, sizeof(link->name) - 1, link_attr(h, IFLA_IFNAME));
	nl_copy(&link->stats, sizeof(link->stats), link_attr(h, IFLA_STATS64));
	read_stacking(h, link);
}

static struct nl *link_request(u16 type, u16 flags, int ifindex)
{
	return rtnl_request(type, flags,
			    &(struct ifinfomsg){ .ifi_index = ifindex });
}

int netdev_get(int ifindex, struct netdev *link)
{
	return nl_finish(link_request(RTM_GETLINK, 0, ifindex), on_link, link);
}

int netdev_index(const char *name)
{
	size_t len = strlen(name);
	struct netdev link = {};
	struct nl *nl;

	if (!len || len >= PORT_NAME_SIZE)
		return -ENODEV;
	nl = link_request(RTM_GETLINK, 0, 0);
	/* Either attribute finds a link by any name that it can hold. */
	nl_put_text(nl, len < IFNAMSIZ ? IFLA_IFNAME : IFLA_ALT_IFNAME, name);
	return nl_finish(nl, on_link, &link) ?: link.ifindex;
}

static void add_link(const struct nlmsghdr *h, void *arg)
{
	struct netdevs *links = arg;

	on_link(h, vector_add(links->link, links->n));
}

int netdev_list(struct netdevs *links)
{
	int err;

	do {
		links->n = 0;
		err = nl_finish(link_request(RTM_GETLINK, NLM_F_DUMP, 0),
				add_link, links);
	} while (err == -EINTR);
	return err;
}

const struct netdev *netdevs_find(const struct netdevs *links, int ifindex)
{
	for_each_netdev(link, links)
		if (link->ifindex == ifindex)
			return link;
	return NULL;
}

static bool lies_on(const struct netdev *upper, const struct netdev *lower)
{
	return lower->ifindex != upper->ifindex &&
	       (lower->ifindex == upper->parent ||
		lower->master == upper->ifindex);
}

void netdev_layers(int top, struct netdevs *links)
{
	struct netdevs all __cleanup(netdevs_free) = {};
	struct netdev first;

	if (netdev_get(top, &first))
		return;
	*vector_add(links->link, links->n) = first;
	/* Listing every link is slow on a host with thousands. */
	if (first.stacked)
		netdev_list(&all);
	for (size_t i = 0; i < links->n; i++) {
		links->link[i].bottom = true;
		for_each_netdev(lower, &all) {
			if (!lies_on(&links->link[i], lower))
				continue;
			links->link[i].bottom = false;
			if (links->n < LAYERS_MAX &&
			    !netdevs_find(links, lower->ifindex))
				*vector_add(links->link, links->n) = *lower;
		}
	}
}

static void on_address(const struct nlmsghdr *h, void *arg)
{
	const struct ifaddrmsg *ifa = mnl_nlmsg_get_payload(h);
	const struct nlattr *local = nl_attr(h, sizeof(*ifa), IFA_LOCAL);
	struct ip ip = nl_ip(local ?: nl_attr(h, sizeof(*ifa), IFA_ADDRESS), 0);
	struct address_search *s = arg;

	if (s->found || (int)ifa->ifa_index != s->ifindex ||
	    ip.len != s->ip.len ||
	    (s->any ? ifa->ifa_scope >= RT_SCOPE_LINK : !ip_equal(&ip, &s->ip)))
		return;
	s->ip = ip;
	s->found = true;
}

static bool find_address(struct address_search *s)
{
	struct ifaddrmsg all = {};

	while (nl_finish(rtnl_request(RTM_GETADDR, NLM_F_DUMP, &all),
			 on_address, s) == -EINTR)
		;
	return s->found;
}

bool netdev_has_address(int ifindex, const struct ip *ip)
{
	return find_address(&(struct address_search){ ifindex, *ip });
}

bool netdev_address(int ifindex, unsigned int len, struct ip *ip)
{
	struct address_search s = { ifindex, { len }, .any = true };

	find_address(&s);
	*ip = s.ip;
	return s.found;
}

static void on_nsid(const struct nlmsghdr *h, void *id)
{
	nl_copy(id, sizeof(int),
		nl_attr(h, sizeof(struct rtgenmsg), NETNSA_NSID));
}

int netns_id(int fd)
{
	struct nl *nl = rtnl_request(RTM_GETNSID, 0, &(struct rtgenmsg){});
	int id = -1;

	nl_put_u32(nl, NETNSA_FD, fd);
	nl_finish(nl, on_nsid, &id);
	return id;
}

static void on_route(const struct nlmsghdr *h, void *arg)
{
	const struct rtmsg *rtm = mnl_nlmsg_get_payload(h);
	const struct nlattr *via = route_attr(h, RTA_VIA);
	struct route *route = arg;

	route->broadcast = rtm->rtm_type == RTN_BROADCAST;
	route->gateway = via ? nl_ip(via, sizeof(struct rtvia)) :
			       nl_ip(route_attr(h, RTA_GATEWAY), 0);
	route->source = nl_ip(route_attr(h, RTA_PREFSRC), 0);
}

static struct nl *lookup(const struct ip *to, const struct ip *from, int device,
			 unsigned int flags)
{
	struct rtmsg rtm = {
		.rtm_family = family_of(to),
		.rtm_dst_len = to->len * 8,
		.rtm_src_len = from ? from->len * 8 : 0,
		.rtm_flags = flags,
	};
	struct nl *nl = rtnl_request(RTM_GETROUTE, 0, &rtm);

	nl_put(nl, RTA_DST, to->bytes, to->len);
	if (from)
		nl_put(nl, RTA_SRC, from->bytes, from->len);
	if (device)
		nl_put_u32(nl, RTA_OIF, device);
	return nl;
}

int route_get(int ifindex, const struct ip *to, struct route *route)
{
	*route = (struct route){};
	return nl_finish(lookup(to, NULL, ifindex, 0), on_route, route);
}

static void walk_nexthop(struct walk *w, u32 id);

static void on_nexthop(const struct nlmsghdr *h, void *arg)
{
	const struct nlattr *oif = nl_attr(h, sizeof(struct nhmsg), NHA_OIF);
	const struct nlattr *all = nl_attr(h, sizeof(struct nhmsg), NHA_GROUP);
	const struct nexthop_grp *member;
	struct walk *w = arg;

	if (oif)
		w->fn((int)nl_u32(oif), w->arg);
	if (!all)
		return;
	member = mnl_attr_get_payload(all);
	for (size_t n = mnl_attr_get_payload_len(all) / sizeof(*member); n; n--)
		walk_nexthop(w, member++->id);
}

static void walk_nexthop(struct walk *w, u32 id)
{
	struct nl *nl = rtnl_request(RTM_GETNEXTHOP, 0, &(struct nhmsg){});

	nl_put_u32(nl, NHA_ID, id);
	w->err = nl_finish(nl, on_nexthop, w) ?: w->err;
}

static void walk_multipath(struct walk *w, struct rtnexthop *hop, int len)
{
	while (len >= (int)sizeof(*hop) && RTNH_OK(hop, len)) {
		w->fn(hop->rtnh_ifindex, w->arg);
		len -= RTNH_ALIGN(hop->rtnh_len);
		hop = RTNH_NEXT(hop);
	}
}

static void on_route_links(const struct nlmsghdr *h, void *arg)
{
	const struct nlattr *multipath = route_attr(h, RTA_MULTIPATH);
	const struct nlattr *object = route_attr(h, RTA_NH_ID);
	const struct nlattr *oif = route_attr(h, RTA_OIF);
	const struct rtmsg *rtm = mnl_nlmsg_get_payload(h);
	struct walk *w = arg;

	if ((rtm->rtm_family != AF_INET && rtm->rtm_family != AF_INET6) ||
	    rtm->rtm_type != RTN_UNICAST)
		return;
	if (w->prefix) {
		w->prefix->ip = nl_ip(route_attr(h, RTA_DST), 0);
		/* A default route has no destination to give the length. */
		w->prefix->ip.len = rtm->rtm_family == AF_INET ? 4 : 16;
		w->prefix->bits = rtm->rtm_dst_len;
	}
	if (oif)
		w->fn((int)nl_u32(oif), w->arg);
	if (multipath)
		walk_multipath(w, mnl_attr_get_payload(multipath),
			       mnl_attr_get_payload_len(multipath));
	if (object && !oif && !multipath)
		walk_nexthop(w, nl_u32(object));
}

int route_links(struct prefix *prefix, route_link_fn fn, void *arg)
{
	struct nl *nl =
		rtnl_request(RTM_GETROUTE, NLM_F_DUMP, &(struct rtmsg){});
	struct walk w = { fn, arg, prefix };

	return nl_finish(nl, on_route_links, &w) ?: w.err;
}

int route_links_to(const struct ip *to, const struct ip *from, int device,
		   u32 mark, route_link_fn fn, void *arg)
{
	/* The whole entry, since any of its paths may be the one in use. */
	struct nl *nl = lookup(to, from, device, RTM_F_FIB_MATCH);
	struct walk w = { fn, arg };

	if (mark)
		nl_put_u32(nl, RTA_MARK, mark);
	return nl_finish(nl, on_route_links, &w) ?: w.err;
}

static void on_neighbour(const struct nlmsghdr *h, void *mac)
{
	const struct ndmsg *ndm = mnl_nlmsg_get_payload(h);

	if (ndm->ndm_state & NUD_ANSWERED)
		*(u64 *)mac =
			mac_in(nl_attr(h, sizeof(*ndm), NDA_LLADDR), NO_MAC);
}

int neighbour_get(int ifindex, const struct ip *ip, u64 *mac)
{
	struct ndmsg ndm = { family_of(ip), .ndm_ifindex = ifindex };
	struct nl *nl = rtnl_request(RTM_GETNEIGH, 0, &ndm);

	*mac = NO_MAC;
	nl_put(nl, NDA_DST, ip->bytes, ip->len);
	return nl_finish(nl, on_neighbour, mac) ?: *mac == NO_MAC ? -ENOENT : 0;
}

int neighbour_add(int ifindex, const struct ip *ip, u64 mac)
{
	struct ndmsg ndm = {
		.ndm_family = family_of(ip),
		.ndm_ifindex = ifindex,
		.ndm_state = mac ? NUD_PERMANENT : 0,
		.ndm_flags = mac ? 0 : NTF_USE,
	};
	struct nl *nl = rtnl_request(RTM_NEWNEIGH, NLM_F_CREATE, &ndm);

	nl_put(nl, NDA_DST, ip->bytes, ip->len);
	if (mac)
		put_mac(nl, NDA_LLADDR, mac);
	return nl_finish(nl, NULL, NULL);
}

int macvlan_add(int parent, const char *name, u64 mac, int netns)
{
	struct nl *nl = link_request(RTM_NEWLINK, NLM_F_CREATE, 0);
	struct nlattr *info, *data;

	nl_put_text(nl, IFLA_IFNAME, name);
	put_mac(nl, IFLA_ADDRESS, mac);
	nl_put_u32(nl, IFLA_LINK, parent);
	nl_put_u32(nl, IFLA_NET_NS_FD, netns);
	info = nl_nest_begin(nl, IFLA_LINKINFO);
	nl_put_text(nl, IFLA_INFO_KIND, "macvlan");
	data = nl_nest_begin(nl, IFLA_INFO_DATA);
	/* Never straight to another macvlan: always out through the parent. */
	nl_put_u32(nl, IFLA_MACVLAN_MODE, MACVLAN_MODE_PRIVATE);
	nl_nest_end(nl, data);
	nl_nest_end(nl, info);
	return nl_finish(nl, NULL, NULL);
}

int vlan_add(int parent, const char *name, u16 protocol, u16 id)
{
	struct nl *nl = link_request(RTM_NEWLINK, NLM_F_CREATE, 0);
	struct nlattr *info, *data;

	nl_put_text(nl, IFLA_IFNAME, name);
	nl_put_u32(nl, IFLA_LINK, parent);
	info = nl_nest_begin(nl, IFLA_LINKINFO);
	nl_put_text(nl, IFLA_INFO_KIND, "vlan");
	data = nl_nest_begin(nl, IFLA_INFO_DATA);
	nl_put(nl, IFLA_VLAN_PROTOCOL, &(u16){ htons(protocol) }, sizeof(u16));
	nl_put(nl, IFLA_VLAN_ID, &id, sizeof(id));
	nl_nest_end(nl, data);
	nl_nest_end(nl, info);
	return nl_finish(nl, NULL, NULL);
}

int netdev_raise(int ifindex)
{
	struct ifinfomsg ifi = {
		.ifi_index = ifindex,
		.ifi_flags = IFF_UP,
		.ifi_change = IFF_UP,
	};

	return nl_finish(rtnl_request(RTM_SETLINK, 0, &ifi), NULL, NULL);
}

int netdev_add_address(int ifindex, const struct ip *ip)
{
	struct ifaddrmsg ifa = {
		.ifa_family = family_of(ip),
		.ifa_prefixlen = 8 * ip->len,
		.ifa_flags = IFA_F_NODAD,
		.ifa_index = ifindex,
	};
	struct nl *nl = rtnl_request(RTM_NEWADDR, NLM_F_CREATE, &ifa);

	nl_put(nl, IFA_LOCAL, ip->bytes, ip->len);
	return nl_finish(nl, NULL, NULL);
}

int route_add_default(int ifindex, const struct ip *gateway)
{
	struct rtmsg rtm = {
		.rtm_family = family_of(gateway),
		.rtm_table = RT_TABLE_MAIN,
		.rtm_protocol = RTPROT_STATIC,
		.rtm_type = RTN_UNICAST,
		.rtm_flags = RTNH_F_ONLINK,
	};
	struct nl *nl = rtnl_request(RTM_NEWROUTE, NLM_F_CREATE, &rtm);

	nl_put(nl, RTA_GATEWAY, gateway->bytes, gateway->len);
	nl_put_u32(nl, RTA_OIF, ifindex);
	return nl_finish(nl, NULL, NULL);
}

int netdev_delete(int ifindex)
{
	return nl_finish(link_request(RTM_DELLINK, 0, ifindex), NULL, NULL);
}
