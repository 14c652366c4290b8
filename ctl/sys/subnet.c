// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "base/format.h"
#include "base/opt.h"
#include "sys/address.h"

#define PAIR_FORM \
	"give the router's address on each side, as in 198.18.0.254,198.19.0.254/16"

/* An address is counted by its last four or eight bytes. */
static unsigned int head_len(const struct ip *ip)
{
	return ip->len == 16 ? 8 : 0;
}

static u64 tail_of(const struct ip *ip)
{
	return be_get(ip->bytes + head_len(ip), ip->len - head_len(ip));
}

static struct ip ip_plus(struct ip ip, u64 n)
{
	be_put(ip.bytes + head_len(&ip), ip.len - head_len(&ip),
	       tail_of(&ip) + n);
	return ip;
}

static int ip_compare(const struct ip *a, const struct ip *b)
{
	return memcmp(a->bytes, b->bytes, a->len);
}

/* How many addresses follow @first up to @last, or UINT64_MAX if more than that. */
static u64 ip_distance(const struct ip *first, const struct ip *last)
{
	if (memcmp(first->bytes, last->bytes, head_len(first)) != 0)
		return UINT64_MAX;
	return tail_of(last) - tail_of(first);
}

static struct ip subnet_edge(const struct subnet *s, bool top)
{
	struct ip ip = s->network;

	for (unsigned int bit = s->prefix; bit < 8 * ip.len; bit++) {
		u8 mask = 0x80 >> bit % 8;

		ip.bytes[bit / 8] = (ip.bytes[bit / 8] & ~mask) |
				    (top ? mask : 0);
	}
	return ip;
}

/* The edges are reserved, unless they are all there is (RFC 3021, RFC 6164). */
static struct ip host_edge(const struct subnet *s, bool top)
{
	struct ip ip = subnet_edge(s, top);

	if (s->prefix == 8 * ip.len - 1)
		return ip;
	return ip_plus(ip, top ? UINT64_MAX : 1);
}

static bool is_between(const struct ip *first, const struct ip *ip,
		       const struct ip *last)
{
	return ip_compare(first, ip) <= 0 && ip_compare(ip, last) <= 0;
}

static bool is_link_local(const struct ip *ip)
{
	return ip->len == 16 && be_get(ip->bytes, 2) >> 6 == 0xfe80 >> 6;
}

/* Not a group, nor an address that stays on its host or its link. */
static bool is_routable(const struct ip *ip)
{
	const u8 *b = ip->bytes;

	if (ip->len == 4)
		return b[0] && b[0] != 127 && b[0] < 224;
	return b[0] && b[0] != 0xff && !is_link_local(ip);
}

/* Reads up to any zone, which names the port that we know already. */
static bool read_ip(const char *text, struct ip *ip)
{
	const char *address = TEXTF("%.*s", (int)strcspn(text, "%@/"), text);

	ip->len = strchr(address, ':') ? 16 : 4;
	return inet_pton(ip->len == 4 ? AF_INET : AF_INET6, address,
			 ip->bytes) == 1;
}

int subnet_parse(const char *text, struct subnet *s)
{
	const char *network = strchr(text, '@');
	size_t len = strcspn(text, "/");
	struct ip first, last;
	u64 prefix;

	*s = (struct subnet){};
	if (!read_ip(text, &s->gateway) ||
	    !read_ip(network ? network + 1 : text, &s->network) ||
	    s->network.len != s->gateway.len)
		return refuse("'%s' is not an IP address; " PAIR_FORM, text);
	s->assumed = !network && is_link_local(&s->gateway);
	if (s->assumed)
		s->network = (struct ip){ 16, { 0x20, 1, 0, 2 } };
	prefix = s->gateway.len == 4 ? 24 : 64;
	if (text[len] &&
	    parse_count(text + len + 1, 1, 8 * s->gateway.len - 1, &prefix))
		return refuse("the prefix in '%s' is not from 1 to %u", text,
			      8 * s->gateway.len - 1);
	s->prefix = prefix;
	if (!is_routable(&s->network) ||
	    !(is_routable(&s->gateway) || is_link_local(&s->gateway)))
		return refuse(
			"'%s' has no subnet to take test addresses from; give the router's own address",
			text);
	first = host_edge(s, false);
	last = host_edge(s, true);
	if (!network && !s->assumed && !is_between(&first, &s->gateway, &last))
		return refuse(
			"'%s' is the edge of its subnet; give the router's own address, and its prefix if that is not /%u",
			text, s->prefix);
	return 0;
}

struct subnets {
	struct subnet *side;
	unsigned int n;
};

static int take_subnet(const char *item, void *to)
{
	struct subnets *list = to;

	return list->n++ < 2 ? subnet_parse(item, &list->side[list->n - 1]) : 0;
}

int subnets_parse(const char *text, struct subnet side[2])
{
	struct subnets list = { side };
	struct ip first, last;
	bool far_is_wider;

	if (parse_items(text, take_subnet, &list))
		return ERR_REFUSED;
	if (list.n != 2)
		return refuse("'%s' is not two addresses; " PAIR_FORM, text);
	if (side[0].gateway.len != side[1].gateway.len)
		return refuse("'%s' mixes IPv4 and IPv6; give two of a kind",
			      text);
	side[1].network.bytes[7] += side[1].assumed;
	far_is_wider = side[1].prefix < side[0].prefix;
	first = subnet_edge(&side[far_is_wider], false);
	last = subnet_edge(&side[far_is_wider], true);
	if (is_between(&first, &side[!far_is_wider].network, &last))
		return refuse(
			"'%s' lie in one subnet, so nothing would be routed; give their prefixes, as in 10.0.0.1/30,10.0.0.5/30",
			text);
	return 0;
}

struct block subnet_hosts(const struct subnet *s, u32 most)
{
	struct ip first = host_edge(s, false), last = host_edge(s, true);

	return (struct block){ first,
			       MIN(ip_distance(&first, &last), most - 1) + 1 };
}

int subnet_clip(const struct subnet *s, const char *text, struct block *block)
{
	struct ip low = subnet_edge(s, false), high = subnet_edge(s, true);
	struct ip least = host_edge(s, false), most = host_edge(s, true);
	struct ip first, last;
	struct range range;

	*block = (struct block){};
	if (parse_ip_range(text, &range))
		return ERR_REFUSED;
	if (range.len != s->gateway.len)
		return refuse("'%s' is not IPv%d, as the gateway %s is", text,
			      s->gateway.len == 4 ? 4 : 6,
			      ip_text(&s->gateway).s);
	first = ip_from(range.first, range.len);
	last = ip_from(range.last, range.len);
	if (ip_compare(&last, &low) < 0 || ip_compare(&first, &high) > 0)
		return 0;
	if (is_between(&first, &s->gateway, &last))
		return refuse(
			"'%s' includes the gateway's own address, %s; give a range beside it",
			text, ip_text(&s->gateway).s);
	if (!is_between(&least, &first, &most) ||
	    !is_between(&least, &last, &most))
		return refuse(
			"'%s' includes an edge of the subnet of %s, which no host may have; keep from %s to %s",
			text, subnet_text(s).s, ip_text(&least).s,
			ip_text(&most).s);
	if (ip_distance(&first, &last) >= BLOCK_MAX)
		return refuse(
			"'%s' has more than %d addresses in the subnet of %s; give fewer, or some that the router sends on to that port",
			text, BLOCK_MAX, subnet_text(s).s);
	*block = (struct block){ first, ip_distance(&first, &last) + 1 };
	return 0;
}

struct block block_of(const struct range *range)
{
	struct block block = { ip_from(range->first, range->len), BLOCK_MAX };
	struct ip last = ip_from(range->last, range->len);

	block.n = block_find(&block, &last) + 1;
	return block;
}

struct ip block_at(const struct block *block, u32 index)
{
	return ip_plus(block->first, index);
}

int block_find(const struct block *block, const struct ip *ip)
{
	u64 index = ip_distance(&block->first, ip);

	return ip->len == block->first.len && index < block->n ? (int)index :
								 -1;
}

struct ip_text ip_text(const struct ip *ip)
{
	struct ip_text text = { "" };

	inet_ntop(ip->len == 4 ? AF_INET : AF_INET6, ip->bytes, text.s,
		  sizeof(text.s));
	return text;
}

static struct ip_text ip_and(const struct ip *ip, const char *more)
{
	struct ip_text text = ip_text(ip);

	strncat(text.s, more, sizeof(text.s) - 1 - strlen(text.s));
	return text;
}

struct ip_text subnet_text(const struct subnet *s)
{
	struct ip network = subnet_edge(s, false);

	if (ip_equal(&s->network, &s->gateway))
		return ip_and(&s->gateway, TEXTF("/%u", s->prefix));
	return ip_and(&s->gateway,
		      TEXTF("@%s/%u", ip_text(&network).s, s->prefix));
}

struct ip_text block_text(const struct block *block)
{
	struct ip last = block_at(block, block->n - 1);

	if (block->n == 1)
		return ip_text(&last);
	return ip_and(&block->first, TEXTF("-%s", ip_text(&last).s));
}
