// SPDX-License-Identifier: GPL-2.0
/* Parses lists of CPUs, and ranges of numbers, MAC addresses and IP addresses. */
#include <arpa/inet.h>

#include "base/units.h"

/* Reads all of @text into @value and returns its length, or 0 if it is bad. */
typedef unsigned int (*read_fn)(const char *text, u8 *value);

/* Moves @p past digits. A number too long for 64 bits reads as the largest. */
static bool read_decimal(const char **p, u64 *value)
{
	char *end;

	if (!isdigit((u8) * *p))
		return false;
	*value = strtoull(*p, &end, 10);
	*p = end;
	return true;
}

static bool read_span(const char **p, u64 *first, u64 *last)
{
	if (!read_decimal(p, first))
		return false;
	*last = *first;
	if (**p != '-')
		return true;
	++*p;
	return read_decimal(p, last);
}

static int bad_order(const char *text)
{
	return refuse("'%s' runs backwards; put the lower end first", text);
}

int parse_list(const char *text, struct list *list)
{
	struct list parsed = {};
	const char *p = text;
	u64 first, last;

	do {
		if (!read_span(&p, &first, &last) || (*p && *p != ','))
			return refuse("'%s' is not a list; try 1, 0-3 or 0,2-3",
				      text);
		if (MAX(first, last) >= LIST_MAX)
			return refuse("'%s' is out of range; use 0 to %d", text,
				      LIST_MAX - 1);
		if (first > last)
			return bad_order(text);
		if (parsed.n + last - first >= LIST_MAX)
			return refuse("'%s' is too long; give at most %d items",
				      text, LIST_MAX);
		while (first <= last)
			parsed.item[parsed.n++] = first++;
	} while (*p++);
	*list = parsed;
	return 0;
}

static bool read_mac_as(const char *text, const char *form, u8 *mac)
{
	char digits[13] = "", *end = digits;

	for (; *form; form++, text++) {
		if (*form == 'x' ? !isxdigit((u8)*text) : *text != *form)
			return false;
		if (*form == 'x')
			*end++ = *text;
	}
	be_put(mac, 6, strtoull(digits, NULL, 16));
	return !*text;
}

static unsigned int read_mac(const char *text, u8 *mac)
{
	static const char *const forms[] = {
		"xx:xx:xx:xx:xx:xx",
		"xx-xx-xx-xx-xx-xx",
		"xx.xx.xx.xx.xx.xx",
		"xxxx.xxxx.xxxx",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (read_mac_as(text, forms[i], mac))
			return 6;
	return 0;
}

static unsigned int read_ip(const char *text, u8 *ip)
{
	if (inet_pton(AF_INET, text, ip) == 1)
		return 4;
	return inet_pton(AF_INET6, text, ip) == 1 ? 16 : 0;
}

static unsigned int read_u32(const char *text, u8 *value)
{
	char *end;
	u64 number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

	if (!isdigit((u8)*text) || *end || number > UINT32_MAX)
		return 0;
	be_put(value, 4, number);
	return 4;
}

static unsigned int read_head(const char *text, const char *end, read_fn read,
			      u8 *value)
{
	char *head = must(strndup(text, end - text));
	unsigned int len = read(head, value);

	free(head);
	return len;
}

/* Any dash may be the one between the ends, since a MAC has its own. */
static bool read_range(const char *text, read_fn read, struct range *r)
{
	*r = (struct range){};
	r->len = read(text, r->first);
	if (r->len) {
		memcpy(r->last, r->first, r->len);
		return true;
	}
	for (const char *p = strchr(text, '-'); p; p = strchr(p + 1, '-')) {
		r->len = read_head(text, p, read, r->first);
		if (r->len && read(p + 1, r->last) == r->len)
			return true;
	}
	return false;
}

static int store_range(const char *text, const struct range *parsed,
		       struct range *range)
{
	if (memcmp(parsed->first, parsed->last, parsed->len) > 0)
		return bad_order(text);
	*range = *parsed;
	return 0;
}

int parse_mac_range(const char *text, struct range *range)
{
	struct range r;

	if (!read_range(text, read_mac, &r))
		return refuse("'%s' is not a MAC address; try "
			      "02:00:00:00:00:0a, 02-00-00-00-00-0a, "
			      "0200.0000.000a or a range A-B",
			      text);
	return store_range(text, &r, range);
}

static int parse_prefix(const char *text, const char *slash,
			struct range *range)
{
	char network[INET6_ADDRSTRLEN];
	const char *p = slash + 1;
	struct range r = {};
	u8 given[16];
	u64 bits;

	r.len = read_head(text, slash, read_ip, given);
	if (!r.len || !read_decimal(&p, &bits) || *p || bits > r.len * 8ULL)
		return refuse("'%s' is not a prefix; try 198.18.0.0/24 or "
			      "2001:db8::/120",
			      text);
	for (u64 i = 0; i < r.len; i++) {
		u8 host = 0xff >> MIN(bits - MIN(bits, 8 * i), 8);

		r.first[i] = given[i] & ~host;
		r.last[i] = given[i] | host;
	}
	if (!memcmp(given, r.first, r.len))
		return store_range(text, &r, range);
	inet_ntop(r.len == 4 ? AF_INET : AF_INET6, r.first, network,
		  sizeof(network));
	return refuse("'%s' is ambiguous: write %.*s for one address, or %s%s "
		      "for the whole network",
		      text, (int)(slash - text), text, network, slash);
}

int parse_ip_range(const char *text, struct range *range)
{
	const char *slash = strchr(text, '/');
	struct range r;

	if (slash)
		return parse_prefix(text, slash, range);
	if (!read_range(text, read_ip, &r))
		return refuse("'%s' is not an IP address; try 198.18.0.2, "
			      "2001:db8::2, 198.18.0.0/24 or a range of one "
			      "family, such as 198.18.0.2-198.18.0.9",
			      text);
	return store_range(text, &r, range);
}

int parse_number_range(const char *text, u32 max, struct range *range)
{
	u32 limit = htonl(max);
	struct range r;

	if (!read_range(text, read_u32, &r) || memcmp(r.last, &limit, 4) > 0 ||
	    memcmp(r.first, &limit, 4) > 0)
		return refuse("'%s' is not a number from 0 to %u, or a range "
			      "A-B of them",
			      text, max);
	return store_range(text, &r, range);
}
