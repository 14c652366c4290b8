// SPDX-License-Identifier: GPL-2.0
/*
 * Routes are read as plain messages: libnl's route objects know nothing of
 * nexthop objects, and would leave such a route with no link.
 */
#include "sys/route.h"

#include <net/if_arp.h>

#include <linux/net_namespace.h>
#include <linux/nexthop.h>
#include <netlink/msg.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/link/vxlan.h>
#include <netlink/route/neighbour.h>

#define NUD_ANSWERED \
	(NUD_PERMANENT | NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE)
#define CREATE (NLM_F_CREATE | NLM_F_ACK)

struct walk {
	route_link_fn fn;
	void *arg;
	struct prefix *prefix; /* if set, takes that of each route */
	int err;
};

static int to_errno(int err)
{
	static const int known[NLE_MAX + 1] = {
		[NLE_NODEV] = ENODEV,	  [NLE_OBJ_NOTFOUND] = ENOENT,
		[NLE_PERM] = EPERM,	  [NLE_NOACCESS] = EACCES,
		[NLE_NOMEM] = ENOMEM,	  [NLE_INVAL] = EINVAL,
		[NLE_DUMP_INTR] = EAGAIN,
	};

	if (err >= 0)
		return 0;
	return -err <= NLE_MAX && known[-err] ? -known[-err] : -EIO;
}

/* One socket a request keeps threads and namespaces apart. */
static int sock_open(struct nl_sock **sk)
{
	*sk = must(nl_socket_alloc());
	return nl_connect(*sk, NETLINK_ROUTE);
}

static int family_of(const struct ip *ip)
{
	return ip->len == 4 ? AF_INET : AF_INET6;
}

static bool copy_mac(struct nl_addr *addr, u8 *mac)
{
	if (!addr || nl_addr_get_len(addr) != 6)
		return false;
	memcpy(mac, nl_addr_get_binary_addr(addr), 6);
	return true;
}

static void copy_parent(struct rtnl_link *l, struct netdev *link)
{
	const char *kind = rtnl_link_get_type(l) ?: "";
	u32 other = rtnl_link_get_link(l);

	/* These name the other end of their cable where others name a parent. */
	link->paired = !strcmp(kind, "veth") || !strcmp(kind, "netkit");
	if (rtnl_link_is_vxlan(l))
		rtnl_link_vxlan_get_link(l, &other);
	if (!rtnl_link_get_link_netnsid(l, &link->nsid))
		link->foreign = (int)other;
	else if (!link->paired)
		link->parent = (int)other;
}

static bool has_members(struct rtnl_link *l)
{
	static const char *const kinds[] = { "bond", "team", "bridge",
					     "openvswitch" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(rtnl_link_get_type(l) ?: "", kinds[i]))
			return true;
	return false;
}

static void copy_link(struct rtnl_link *l, struct netdev *link)
{
	*link = (struct netdev){
		.ifindex = rtnl_link_get_ifindex(l),
		.master = rtnl_link_get_master(l),
		.ethernet = rtnl_link_get_arptype(l) == ARPHRD_ETHER,
		.up = rtnl_link_get_flags(l) & IFF_UP,
		.mtu = rtnl_link_get_mtu(l),
		.tx_queues = rtnl_link_get_num_tx_queues(l),
		.rx_queues = rtnl_link_get_num_rx_queues(l),
	};
	copy_parent(l, link);
	link->stacked = (link->parent && link->parent != link->ifindex) ||
			has_members(l);
	link->carrier = link->up && rtnl_link_get_carrier(l);
	rtnl_link_get_carrier_changes(l, &link->carrier_changes);
	link->stats = (struct netdev_stats){
		.tx_frames = rtnl_link_get_stat(l, RTNL_LINK_TX_PACKETS),
		.tx_bytes = rtnl_link_get_stat(l, RTNL_LINK_TX_BYTES),
		.tx_errors = rtnl_link_get_stat(l, RTNL_LINK_TX_ERRORS),
		.tx_dropped = rtnl_link_get_stat(l, RTNL_LINK_TX_DROPPED),
		.rx_frames = rtnl_link_get_stat(l, RTNL_LINK_RX_PACKETS),
		.rx_bytes = rtnl_link_get_stat(l, RTNL_LINK_RX_BYTES),
		.rx_errors = rtnl_link_get_stat(l, RTNL_LINK_RX_ERRORS),
		.rx_dropped = rtnl_link_get_stat(l, RTNL_LINK_RX_DROPPED),
		.rx_missed = rtnl_link_get_stat(l, RTNL_LINK_RX_MISSED_ERR),
		.rx_over = rtnl_link_get_stat(l, RTNL_LINK_RX_OVER_ERR),
		.rx_fifo = rtnl_link_get_stat(l, RTNL_LINK_RX_FIFO_ERR),
		.rx_crc = rtnl_link_get_stat(l, RTNL_LINK_RX_CRC_ERR),
	};
	snprintf(link->name, sizeof(link->name), "%s", rtnl_link_get_name(l));
	copy_mac(rtnl_link_get_addr(l), link->mac);
}

int netdev_get(int ifindex, struct netdev *link)
{
	struct rtnl_link *l = NULL;
	struct nl_sock *sk;
	int err = sock_open(&sk);

	if (!err)
		err = rtnl_link_get_kernel(sk, ifindex, NULL, &l);
	if (!err)
		copy_link(l, link);
	rtnl_link_put(l);
	nl_socket_free(sk);
	return to_errno(err);
}

int netdev_list(struct netdev **links, size_t *count)
{
	struct nl_cache *cache = NULL;
	struct nl_object *o;
	struct nl_sock *sk;
	int err;

	err = sock_open(&sk);
	if (!err)
		err = rtnl_link_alloc_cache(sk, AF_UNSPEC, &cache);
	nl_socket_free(sk);
	if (err)
		return to_errno(err);
	*links = must(calloc(nl_cache_nitems(cache) + 1, sizeof(**links)));
	*count = 0;
	for (o = nl_cache_get_first(cache); o; o = nl_cache_get_next(o))
		copy_link((struct rtnl_link *)o, &(*links)[(*count)++]);
	nl_cache_free(cache);
	return 0;
}

/* Finds @ip, or with @any stores there a usable address of its length. */
static bool find_address(int ifindex, struct ip *ip, bool any)
{
	struct nl_cache *cache = NULL;
	struct nl_object *o = NULL;
	struct nl_sock *sk;

	if (!sock_open(&sk) && !rtnl_addr_alloc_cache(sk, &cache))
		o = nl_cache_get_first(cache);
	for (; o; o = nl_cache_get_next(o)) {
		struct rtnl_addr *entry = (struct rtnl_addr *)o;
		struct nl_addr *a = rtnl_addr_get_local(entry);

		if (rtnl_addr_get_ifindex(entry) != ifindex || !a ||
		    nl_addr_get_len(a) != ip->len ||
		    (any && rtnl_addr_get_scope(entry) >= RT_SCOPE_LINK))
			continue;
		if (any)
			memcpy(ip->bytes, nl_addr_get_binary_addr(a), ip->len);
		if (!memcmp(nl_addr_get_binary_addr(a), ip->bytes, ip->len))
			break;
	}
	nl_cache_free(cache);
	nl_socket_free(sk);
	return o;
}

bool netdev_has_address(int ifindex, const struct ip *ip)
{
	struct ip wanted = *ip;

	return find_address(ifindex, &wanted, false);
}

bool netdev_address(int ifindex, unsigned int len, struct ip *ip)
{
	*ip = (struct ip){ .len = len };
	return find_address(ifindex, ip, true);
}

static struct nl_msg *request(int type, int flags, void *header, size_t len)
{
	struct nl_msg *msg = must(nlmsg_alloc_simple(type, flags));

	nlmsg_append(msg, header, len, NLMSG_ALIGNTO);
	return msg;
}

static int keep_errno(struct sockaddr_nl *from, struct nlmsgerr *e, void *arg)
{
	*(int *)arg = e->error;
	return NL_STOP;
}

/* Sends and frees @msg, and gives each reply to @fn. */
static int exchange(struct nl_msg *msg, nl_recvmsg_msg_cb_t fn, void *arg)
{
	struct nl_sock *sk;
	int err, refusal = 0;

	err = sock_open(&sk);
	nl_socket_disable_auto_ack(sk);
	nl_socket_modify_cb(sk, NL_CB_VALID, NL_CB_CUSTOM, fn, arg);
	nl_socket_modify_err_cb(sk, NL_CB_CUSTOM, keep_errno, &refusal);
	if (!err)
		err = nl_send_auto(sk, msg);
	if (err >= 0)
		err = nl_recvmsgs_default(sk);
	nl_socket_free(sk);
	nlmsg_free(msg);
	return refusal ?: to_errno(err);
}

static int on_index(struct nl_msg *msg, void *ifindex)
{
	const struct ifinfomsg *ifi = nlmsg_data(nlmsg_hdr(msg));

	*(int *)ifindex = ifi->ifi_index;
	return NL_OK;
}

int netdev_index(const char *name)
{
	size_t len = strlen(name);
	struct ifinfomsg ifi = {};
	struct nl_msg *msg;
	int ifindex = 0, err;

	if (!len || len >= PORT_NAME_SIZE)
		return -ENODEV;
	msg = request(RTM_GETLINK, 0, &ifi, sizeof(ifi));
	/* Either attribute finds a link by any name that it can hold. */
	nla_put_string(msg, len < IFNAMSIZ ? IFLA_IFNAME : IFLA_ALT_IFNAME,
		       name);
	err = exchange(msg, on_index, &ifindex);
	/* Before Linux 5.5 there are no long names, and no such attribute. */
	return err == -EINVAL ? -ENODEV : err ?: ifindex;
}

static int on_nsid(struct nl_msg *msg, void *nsid)
{
	struct nlattr *attr = nlmsg_find_attr(
		nlmsg_hdr(msg), sizeof(struct rtgenmsg), NETNSA_NSID);

	if (attr)
		*(int *)nsid = nla_get_s32(attr);
	return NL_OK;
}

int netns_id(int fd)
{
	struct rtgenmsg header = {};
	struct nl_msg *msg = request(RTM_GETNSID, 0, &header, sizeof(header));
	int nsid = -1;

	nla_put_u32(msg, NETNSA_FD, fd);
	exchange(msg, on_nsid, &nsid);
	return nsid;
}

static struct nlattr *route_attr(struct nl_msg *msg, int type)
{
	return nlmsg_find_attr(nlmsg_hdr(msg), sizeof(struct rtmsg), type);
}

static void copy_ip(struct nlattr *attr, int skip, struct ip *ip)
{
	int len = attr ? nla_len(attr) - skip : 0;

	if (len != 4 && len != 16)
		return;
	ip->len = len;
	memcpy(ip->bytes, (u8 *)nla_data(attr) + skip, len);
}

static int on_route(struct nl_msg *msg, void *arg)
{
	struct rtmsg *rtm = nlmsg_data(nlmsg_hdr(msg));
	struct route *route = arg;

	route->broadcast = rtm->rtm_type == RTN_BROADCAST;
	copy_ip(route_attr(msg, RTA_GATEWAY), 0, &route->gateway);
	copy_ip(route_attr(msg, RTA_VIA), sizeof(struct rtvia),
		&route->gateway);
	copy_ip(route_attr(msg, RTA_PREFSRC), 0, &route->source);
	return NL_OK;
}

static struct nl_msg *lookup(const struct ip *to, const struct ip *from,
			     unsigned int flags)
{
	struct rtmsg rtm = {
		.rtm_family = family_of(to),
		.rtm_dst_len = to->len * 8,
		.rtm_src_len = from ? from->len * 8 : 0,
		.rtm_flags = flags,
	};
	struct nl_msg *msg = request(RTM_GETROUTE, 0, &rtm, sizeof(rtm));

	nla_put(msg, RTA_DST, (int)to->len, to->bytes);
	if (from)
		nla_put(msg, RTA_SRC, (int)from->len, from->bytes);
	return msg;
}

int route_get(int ifindex, const struct ip *to, struct route *route)
{
	struct nl_msg *msg = lookup(to, NULL, 0);

	*route = (struct route){};
	nla_put_u32(msg, RTA_OIF, ifindex);
	return exchange(msg, on_route, route);
}

static void walk_nexthop(struct walk *w, u32 id);

static int on_nexthop(struct nl_msg *msg, void *arg)
{
	struct nlmsghdr *h = nlmsg_hdr(msg);
	struct nexthop_grp *member;
	struct walk *w = arg;
	struct nlattr *attr;

	attr = nlmsg_find_attr(h, sizeof(struct nhmsg), NHA_OIF);
	if (attr)
		w->fn((int)nla_get_u32(attr), w->arg);
	attr = nlmsg_find_attr(h, sizeof(struct nhmsg), NHA_GROUP);
	if (!attr)
		return NL_OK;
	member = nla_data(attr);
	for (size_t i = 0; i < nla_len(attr) / sizeof(*member); i++)
		walk_nexthop(w, member[i].id);
	return NL_OK;
}

static void walk_nexthop(struct walk *w, u32 id)
{
	struct nhmsg nhm = {};
	struct nl_msg *msg;

	msg = request(RTM_GETNEXTHOP, 0, &nhm, sizeof(nhm));
	nla_put_u32(msg, NHA_ID, id);
	w->err = exchange(msg, on_nexthop, w) ?: w->err;
}

static void walk_multipath(struct walk *w, struct rtnexthop *hop, int len)
{
	while (len >= (int)sizeof(*hop) && RTNH_OK(hop, len)) {
		w->fn(hop->rtnh_ifindex, w->arg);
		len -= RTNH_ALIGN(hop->rtnh_len);
		hop = RTNH_NEXT(hop);
	}
}

static int on_route_links(struct nl_msg *msg, void *arg)
{
	struct nlattr *multipath = route_attr(msg, RTA_MULTIPATH);
	struct nlattr *object = route_attr(msg, RTA_NH_ID);
	struct nlattr *oif = route_attr(msg, RTA_OIF);
	struct rtmsg *rtm = nlmsg_data(nlmsg_hdr(msg));
	struct walk *w = arg;

	if ((rtm->rtm_family != AF_INET && rtm->rtm_family != AF_INET6) ||
	    rtm->rtm_type != RTN_UNICAST)
		return NL_OK;
	if (w->prefix) {
		*w->prefix = (struct prefix){ .bits = rtm->rtm_dst_len };
		w->prefix->ip.len = rtm->rtm_family == AF_INET ? 4 : 16;
		copy_ip(route_attr(msg, RTA_DST), 0, &w->prefix->ip);
	}
	if (oif)
		w->fn((int)nla_get_u32(oif), w->arg);
	if (multipath)
		walk_multipath(w, nla_data(multipath), nla_len(multipath));
	if (object && !oif && !multipath)
		walk_nexthop(w, nla_get_u32(object));
	return NL_OK;
}

int route_links(struct prefix *prefix, route_link_fn fn, void *arg)
{
	struct walk w = { .fn = fn, .arg = arg, .prefix = prefix };
	struct rtmsg rtm = {};
	struct nl_msg *msg;

	msg = request(RTM_GETROUTE, NLM_F_DUMP, &rtm, sizeof(rtm));
	return exchange(msg, on_route_links, &w) ?: w.err;
}

int route_links_to(const struct ip *to, const struct ip *from, int device,
		   u32 mark, route_link_fn fn, void *arg)
{
	/* The whole entry, since any of its paths may be the one in use. */
	struct nl_msg *msg = lookup(to, from, RTM_F_FIB_MATCH);
	struct walk w = { .fn = fn, .arg = arg };

	if (device)
		nla_put_u32(msg, RTA_OIF, device);
	if (mark)
		nla_put_u32(msg, RTA_MARK, mark);
	return exchange(msg, on_route_links, &w) ?: w.err;
}

int neighbour_get(int ifindex, const struct ip *ip, u8 mac[6])
{
	struct nl_addr *addr = nl_addr_build(family_of(ip), ip->bytes, ip->len);
	struct nl_cache *cache = NULL;
	struct rtnl_neigh *n = NULL;
	struct nl_sock *sk;
	int err;

	err = sock_open(&sk);
	if (!err)
		err = rtnl_neigh_alloc_cache(sk, &cache);
	if (!err)
		n = rtnl_neigh_get(cache, ifindex, must(addr));
	if (!err && !(n && rtnl_neigh_get_state(n) & NUD_ANSWERED &&
		      copy_mac(rtnl_neigh_get_lladdr(n), mac)))
		err = -NLE_OBJ_NOTFOUND;
	rtnl_neigh_put(n);
	nl_addr_put(addr);
	nl_cache_free(cache);
	nl_socket_free(sk);
	return to_errno(err);
}

int neighbour_add(int ifindex, const struct ip *ip, const u8 *mac)
{
	struct ndmsg ndm = {
		.ndm_family = family_of(ip),
		.ndm_ifindex = ifindex,
		.ndm_state = mac ? NUD_PERMANENT : 0,
		.ndm_flags = mac ? 0 : NTF_USE,
	};
	struct nl_msg *msg = request(RTM_NEWNEIGH, CREATE, &ndm, sizeof(ndm));

	nla_put(msg, NDA_DST, (int)ip->len, ip->bytes);
	if (mac)
		nla_put(msg, NDA_LLADDR, 6, mac);
	return exchange(msg, NULL, NULL);
}

int macvlan_add(int parent, const char *name, const u8 mac[6], int netns)
{
	struct ifinfomsg ifi = {};
	struct nlattr *info, *data;
	struct nl_msg *msg;

	msg = request(RTM_NEWLINK, CREATE, &ifi, sizeof(ifi));
	nla_put_string(msg, IFLA_IFNAME, name);
	nla_put(msg, IFLA_ADDRESS, 6, mac);
	nla_put_u32(msg, IFLA_LINK, parent);
	nla_put_u32(msg, IFLA_NET_NS_FD, netns);
	info = nla_nest_start(msg, IFLA_LINKINFO);
	nla_put_string(msg, IFLA_INFO_KIND, "macvlan");
	data = nla_nest_start(msg, IFLA_INFO_DATA);
	/* Never straight to another macvlan: always out through the parent. */
	nla_put_u32(msg, IFLA_MACVLAN_MODE, MACVLAN_MODE_PRIVATE);
	nla_nest_end(msg, data);
	nla_nest_end(msg, info);
	return exchange(msg, NULL, NULL);
}

int vlan_add(int parent, const char *name, u16 protocol, u16 id)
{
	struct ifinfomsg ifi = {};
	struct nlattr *info, *data;
	struct nl_msg *msg;

	msg = request(RTM_NEWLINK, CREATE, &ifi, sizeof(ifi));
	nla_put_string(msg, IFLA_IFNAME, name);
	nla_put_u32(msg, IFLA_LINK, parent);
	info = nla_nest_start(msg, IFLA_LINKINFO);
	nla_put_string(msg, IFLA_INFO_KIND, "vlan");
	data = nla_nest_start(msg, IFLA_INFO_DATA);
	nla_put_u16(msg, IFLA_VLAN_PROTOCOL, htons(protocol));
	nla_put_u16(msg, IFLA_VLAN_ID, id);
	nla_nest_end(msg, data);
	nla_nest_end(msg, info);
	return exchange(msg, NULL, NULL);
}

int netdev_raise(int ifindex)
{
	struct ifinfomsg ifi = {
		.ifi_index = ifindex,
		.ifi_flags = IFF_UP,
		.ifi_change = IFF_UP,
	};

	return exchange(request(RTM_SETLINK, NLM_F_ACK, &ifi, sizeof(ifi)),
			NULL, NULL);
}

int netdev_add_address(int ifindex, const struct ip *ip, unsigned int prefix)
{
	struct ifaddrmsg ifa = {
		.ifa_family = family_of(ip),
		.ifa_prefixlen = prefix,
		.ifa_flags = IFA_F_NODAD,
		.ifa_index = ifindex,
	};
	struct nl_msg *msg = request(RTM_NEWADDR, CREATE, &ifa, sizeof(ifa));

	nla_put(msg, IFA_LOCAL, (int)ip->len, ip->bytes);
	return exchange(msg, NULL, NULL);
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
	struct nl_msg *msg = request(RTM_NEWROUTE, CREATE, &rtm, sizeof(rtm));

	nla_put(msg, RTA_GATEWAY, (int)gateway->len, gateway->bytes);
	nla_put_u32(msg, RTA_OIF, ifindex);
	return exchange(msg, NULL, NULL);
}

int netdev_delete(int ifindex)
{
	struct ifinfomsg ifi = { .ifi_index = ifindex };

	return exchange(request(RTM_DELLINK, NLM_F_ACK, &ifi, sizeof(ifi)),
			NULL, NULL);
}
