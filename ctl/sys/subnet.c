// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "base/format.h"
#include "base/opt.h"
#include "sys/address.h"

#define PAIR_FORM \
	"give the router's address on each side, as in 198.18.0.254,198.19.0.254/16"

/* The addresses from @first to @last, as numbers. */
struct span {
	unsigned __int128 first, last;
};

static unsigned __int128 number_of(const struct ip *ip)
{
	unsigned __int128 number = 0;

	for (unsigned int i = 0; i < ip->len; i++)
		number = number << 8 | ip->bytes[i];
	return number;
}

static struct ip ip_of(unsigned int len, unsigned __int128 number)
{
	struct ip ip = { len };

	for (; len--; number >>= 8)
		ip.bytes[len] = (u8)number;
	return ip;
}

static struct ip_text number_text(unsigned int len, unsigned __int128 number)
{
	struct ip ip = ip_of(len, number);

	return ip_text(&ip);
}

static struct span span_of(const struct subnet *s)
{
	unsigned __int128 network = number_of(&s->network), one = 1;
	unsigned __int128 hosts = (one << (8 * s->network.len - s->prefix)) - 1;

	return (struct span){ network & ~hosts, network | hosts };
}

/* The edges are reserved, unless they are all there is (RFC 3021, RFC 6164). */
static struct span hosts_of(const struct subnet *s)
{
	struct span all = span_of(s);
	bool reserved = all.last - all.first > 1;

	return (struct span){ all.first + reserved, all.last - reserved };
}

static bool is_in(struct span span, const struct ip *ip)
{
	return span.first <= number_of(ip) && number_of(ip) <= span.last;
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
	if (!network && !s->assumed && !is_in(hosts_of(s), &s->gateway))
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
	if (is_in(span_of(&side[far_is_wider]), &side[!far_is_wider].network))
		return refuse(
			"'%s' lie in one subnet, so nothing would be routed; give their prefixes, as in 10.0.0.1/30,10.0.0.5/30",
			text);
	return 0;
}

struct block subnet_hosts(const struct subnet *s, u32 most)
{
	struct span hosts = hosts_of(s);

	return (struct block){ ip_of(s->network.len, hosts.first),
			       MIN(hosts.last - hosts.first + 1, most) };
}

int subnet_clip(const struct subnet *s, const char *text, struct block *block)
{
	struct span all = span_of(s), hosts = hosts_of(s), given;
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
	given = (struct span){ number_of(&first), number_of(&last) };
	if (given.last < all.first || given.first > all.last)
		return 0;
	if (is_in(given, &s->gateway))
		return refuse(
			"'%s' includes the gateway's own address, %s; give a range beside it",
			text, ip_text(&s->gateway).s);
	if (!is_in(hosts, &first) || !is_in(hosts, &last))
		return refuse(
			"'%s' includes an edge of the subnet of %s, which no host may have; keep from %s to %s",
			text, subnet_text(s).s,
			number_text(range.len, hosts.first).s,
			number_text(range.len, hosts.last).s);
	if (given.last - given.first >= BLOCK_MAX)
		return refuse(
			"'%s' has more than %d addresses in the subnet of %s; give fewer, or some that the router sends on to that port",
			text, BLOCK_MAX, subnet_text(s).s);
	*block = (struct block){ first, given.last - given.first + 1 };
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
	return ip_of(block->first.len, number_of(&block->first) + index);
}

int block_find(const struct block *block, const struct ip *ip)
{
	unsigned __int128 index = number_of(ip) - number_of(&block->first);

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
	struct ip network = ip_of(s->network.len, span_of(s).first);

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
