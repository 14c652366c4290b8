// SPDX-License-Identifier: GPL-2.0
/*
 * Each converter takes the settings that it understands out of a device, so
 * whatever is left at the end is named as not carried over.
 */
#include <arpa/inet.h>

#include <wirerate/rate.h>

#include "cli/pktgen/pktgen.h"
#include "model/traffic.h"

#define PKTGEN_TTL 32
#define NO_TAG 0xffff

struct conversion {
	struct pair_array *dev, *spec;
	struct pair_array taken; /* the settings that are used up */
	struct import *result;
	char random[128];
	u32 headers; /* bytes before pktgen's own header */
	bool ipv6;
	int err;
};

void pktgen_skip(struct import *result, unsigned int line, const char *setting,
		 const char *why)
{
	struct skipped *o = array_add(&result->skipped);

	o->line = line;
	set_text(&o->setting, setting);
	set_text(&o->why, why);
}

static const char *take(struct conversion *im, const char *key)
{
	struct pair *setting = pair_find(im->dev, key);

	if (setting) {
		record_copy(array_add(&im->taken), setting);
		pair_delete(im->dev, key);
	}
	return pair_text(&im->taken, key);
}

static unsigned int line_of(struct conversion *im, const char *key)
{
	const struct pair *setting = pair_find(&im->taken, key);

	return setting ? setting->line : 0;
}

static void skip(struct conversion *im, const char *key, const char *why)
{
	pktgen_skip(im->result, line_of(im, key), key, why);
}

/* pktgen would read some other value, so the user must say which was meant. */
static void bad(struct conversion *im, const char *key, const char *wanted)
{
	if (!im->err)
		im->err = refuse("line %u: %s: '%s' is not %s",
				 line_of(im, key), key, take(im, key), wanted);
}

static u64 take_number(struct conversion *im, const char *key, int base,
		       u64 max, u64 absent)
{
	const char *text = take(im, key);
	char *end;
	u64 value;

	if (!text)
		return absent;
	errno = 0;
	value = strtoull(text, &end, base);
	if (end > text && !*end && !errno && value <= max &&
	    !strpbrk(text, "+-"))
		return value;
	bad(im, key,
	    base == 16 ? TEXTF("a hex number up to %llx", max) :
			 TEXTF("a plain number up to %llu", max));
	return absent;
}

static bool take_flag(struct conversion *im, const char *name)
{
	return take(im, TEXTF("flag %s", name));
}

/* Sets a value or a range, whose ends are in text. */
static void put_range(struct conversion *im, const char *option,
		      const char *first, const char *last, bool random)
{
	size_t len = strlen(im->random);

	if (!strcmp(first, last)) {
		pair_set(im->spec, option, "%s", first);
		return;
	}
	pair_set(im->spec, option, "%s-%s", first, last);
	if (random)
		snprintf(im->random + len, sizeof(im->random) - len, "%s%s",
			 len ? "," : "", option);
}

static void put_numbers(struct conversion *im, const char *option, u64 first,
			u64 last, bool random)
{
	put_range(im, option, TEXTF("%llu", first),
		  TEXTF("%llu", MAX(first, last)), random);
}

static void convert_mac(struct conversion *im, const char *key,
			const char *option, const char *flag)
{
	const char *count_key = TEXTF("%s_count", key);
	const char *text = take(im, key);
	bool random = take_flag(im, flag);
	struct range given = {};
	u64 count = take_number(im, count_key, 10, UINT32_MAX, 0), mac;

	if (text && (parse_mac_range(text, &given) ||
		     memcmp(given.first, given.last, 6) != 0))
		bad(im, key, "a MAC address");
	mac = be_get(given.first, 6);
	if (!mac && count > 1)
		skip(im, count_key, "it needs an address to count from");
	if (mac)
		put_range(im, option, fmt_mac(mac).s,
			  fmt_mac(mac + MAX(count, 1) - 1).s, random);
}

static void convert_tag(struct conversion *im, const char *tag,
			const char *flag)
{
	const char *id_key = TEXTF("%s_id", tag), *cfi = TEXTF("%s_cfi", tag);
	u64 id = take_number(im, id_key, 10, NO_TAG, NO_TAG);
	u64 priority = take_number(im, TEXTF("%s_p", tag), 10, 7, 0);
	bool random = take_flag(im, flag);

	if (take_number(im, cfi, 10, 1, 0))
		skip(im, cfi, "the drop-eligible bit is always 0");
	/* A larger id is pktgen's way to say none, and so is an outer tag alone. */
	if (id > 4095 || (*tag == 's' && !pair_find(im->spec, "vlan")))
		return;
	put_numbers(im, tag, random ? 0 : id, random ? 4095 : id, random);
	if (priority)
		put_numbers(im, TEXTF("%s-priority", tag), priority, 0, false);
	if (*tag == 's')
		skip(im, id_key,
		     "the id is kept, but the outer tag's type is 802.1ad where pktgen has 802.1Q");
	im->headers += 4;
}

static void convert_mpls(struct conversion *im)
{
	const char *p = take(im, "mpls");
	char labels[WR_MAX_LABELS * 8 + 1] = "", *end;
	bool plain = true;
	size_t len = 0;

	for (int n = 0; p && *p; n++, p = end + strspn(end, ", ")) {
		u64 entry = strtoull(p, &end, 16);

		if (end == p || entry > UINT32_MAX || n == WR_MAX_LABELS) {
			bad(im, "mpls", "up to 16 entries of 8 hex digits");
			return;
		}
		len += snprintf(labels + len, sizeof(labels) - len, "%s%llu",
				n ? "," : "", entry >> 12);
		plain &= (entry & 0xeff) == 64;
		im->headers += 4;
	}
	if (len)
		pair_set(im->spec, "mpls", "%s", labels);
	if (!plain)
		skip(im, "mpls",
		     "the labels are kept, but their class is always 0 and their TTL 64");
}

static bool take_address(struct conversion *im, const char *key, u8 *address)
{
	const char *text = take(im, key);

	if (text &&
	    inet_pton(im->ipv6 ? AF_INET6 : AF_INET, text, address) == 1)
		return true;
	if (text)
		bad(im, key, im->ipv6 ? "an IPv6 address" : "an IPv4 address");
	return false;
}

static void put_addresses(struct conversion *im, const char *option,
			  const u8 *first, const u8 *last, bool random)
{
	char low[INET6_ADDRSTRLEN], high[INET6_ADDRSTRLEN];

	inet_ntop(im->ipv6 ? AF_INET6 : AF_INET, first, low, sizeof(low));
	inet_ntop(im->ipv6 ? AF_INET6 : AF_INET, last, high, sizeof(high));
	put_range(im, option, low, high, random);
}

/* pktgen counts up to the maximum, but draws only from below it. */
static void convert_ipv4(struct conversion *im, const char *option,
			 const char *min, const char *max, const char *flag)
{
	bool random = take_flag(im, flag);
	u8 first[4], last[4] = {};

	if (!take_address(im, min, first))
		return;
	take_address(im, max, last);
	if (be_get(last, 4) > be_get(first, 4))
		be_put(last, 4, be_get(last, 4) - random);
	else
		memcpy(last, first, sizeof(last));
	put_addresses(im, option, first, last, random);
}

/* pktgen draws the bits that only dst6_max has, which is a range if they are last. */
static void convert_ipv6(struct conversion *im)
{
	u8 first[16], last[16] = {};
	u64 free_bits;

	pair_set(im->spec, "ipv6", "yes");
	if (take_address(im, "src6", first))
		put_addresses(im, "src", first, first, false);
	if (take_address(im, "dst6", first))
		put_addresses(im, "dst", first, first, false);
	if (!take_address(im, "dst6_min", first))
		return;
	take_address(im, "dst6_max", last);
	free_bits = be_get(first + 8, 8) ^ be_get(last + 8, 8);
	if (!memcmp(first, last, 8) && !(free_bits & (free_bits + 1)) &&
	    !(be_get(first + 8, 8) & free_bits)) {
		put_addresses(im, "dst", first, last, true);
		return;
	}
	put_addresses(im, "dst", first, first, false);
	skip(im, "dst6_max",
	     "pktgen uses it as a mask, and this one makes no range");
}

static void convert_network(struct conversion *im)
{
	const char *class;
	u64 bits;

	im->ipv6 = take_flag(im, "IPV6") || pair_find(im->dev, "dst6") ||
		   pair_find(im->dev, "dst6_min") || pair_find(im->dev, "src6");
	im->headers += im->ipv6 ? 40 : 20;
	if (im->ipv6) {
		convert_ipv6(im);
	} else {
		convert_ipv4(im, "src", "src_min", "src_max", "IPSRC_RND");
		convert_ipv4(im, "dst", "dst_min", "dst_max", "IPDST_RND");
	}
	class = im->ipv6 ? "traffic_class" : "tos";
	bits = take_number(im, class, 16, 0xff, 0);
	if (bits >> 2)
		put_numbers(im, "dscp", bits >> 2, 0, false);
	if (bits & 3)
		skip(im, class,
		     "the DSCP is kept, but the ECN bits are always 0");
	put_numbers(im, "ttl", PKTGEN_TTL, 0, false);
}

/* pktgen never sends the maximum. */
static void convert_port(struct conversion *im, const char *option,
			 const char *min, const char *max, const char *flag)
{
	u64 first = take_number(im, min, 10, 65535, 9),
	    end = take_number(im, max, 10, 65535, 9);

	put_numbers(im, option, first, end > first ? end - 1 : first,
		    take_flag(im, flag));
}

/* pktgen's sizes leave out the FCS, and it lengthens a frame that is too short. */
static u64 frame_size(const struct conversion *im, u64 size)
{
	return MAX(MAX(size, im->headers + WR_PKTGEN_LEN), WR_MIN_LEN) +
	       WR_FCS_LEN;
}

static void convert_sizes(struct conversion *im)
{
	u64 first = take_number(im, "min_pkt_size", 10, WIRERATE_MAX_FRAME_LEN,
				WR_MIN_LEN);
	u64 last = take_number(im, "max_pkt_size", 10, WIRERATE_MAX_FRAME_LEN,
			       WR_MIN_LEN);
	const char *p = take(im, "imix_weights");
	bool random = take_flag(im, "TXSIZE_RND");
	char list[SIZES_MAX * 16] = "", *end;
	size_t len = 0;

	for (int n = 0; p && *p && first >= last;
	     n++, p = end + strspn(end, " \t")) {
		u64 size = strtoull(p, &end, 10),
		    weight = *end == ',' ? strtoull(end + 1, &end, 10) : 0;

		if (!weight || weight > 1000000 ||
		    size > WIRERATE_MAX_FRAME_LEN || n == SIZES_MAX) {
			bad(im, "imix_weights", "a list of SIZE,WEIGHT");
			return;
		}
		len += snprintf(list + len, sizeof(list) - len, "%s%llu:%llu",
				n ? "," : "", frame_size(im, size), weight);
	}
	if (len)
		pair_set(im->spec, "size", "%s", list);
	else
		put_numbers(im, "size", frame_size(im, first),
			    frame_size(im,
				       last > first ? last - random : first),
			    random);
}

/* pktgen's gap is between bursts, so its rate is that many times higher. */
static void convert_pace(struct conversion *im)
{
	u64 count = take_number(im, "count", 10, INT64_MAX, 1000);
	u64 burst = take_number(im, "burst", 10, WIRERATE_MAX_BURST, 1);
	double delay = (double)take_number(im, "delay", 10, INT64_MAX, 0);
	double pps = (double)take_number(im, "ratep", 10, UINT32_MAX, 0);
	double size = (double)take_number(im, "rate_size", 10, UINT32_MAX,
					  WR_MIN_LEN);
	const char *rate = take(im, "rate");
	struct rate bits = {};

	if (rate) {
		const char *text =
			TEXTF("%.20s%s", rate, strpbrk(rate, "Mm") ? "" : "M");

		if (strpbrk(rate, ".eE") || parse_rate(text, &bits) ||
		    bits.unit != RATE_BPS)
			bad(im, "rate",
			    "whole megabits a second, such as 300M");
		pps = bits.value / (8 * size);
	}
	if (delay > 0)
		pps = NSEC_PER_SEC / delay;
	if (count)
		put_numbers(im, "count", count, 0, false);
	if (pps > 0)
		pair_set(im->spec, "rate", "%.15gpps",
			 round(1000 * pps * (double)MAX(burst, 1)) / 1000);
	if (pps > 0 && burst > 1)
		put_numbers(im, "burst", burst, 0, false);
}

static void convert_placement(struct conversion *im)
{
	u64 first = take_number(im, "queue_map_min", 10, LIST_MAX - 1, 0);
	u64 last = take_number(im, "queue_map_max", 10, LIST_MAX - 1, 0);
	u64 length = take_number(im, "flowlen", 10, UINT32_MAX, 0);
	const char *mode = take(im, "xmit_mode") ?: "start_xmit",
		   *cpu = take(im, "cpu");

	if (cpu)
		pair_set(im->spec, "cpus", "%s", cpu);
	if (cpu && take_flag(im, "QUEUE_MAP_CPU"))
		pair_set(im->spec, "queues", "%s", cpu);
	else if (first || last)
		put_numbers(im, "queues", first, last, false);

	if (!strcmp(mode, "netif_receive"))
		pair_set(im->spec, "engine", "inject");
	else if (!strcmp(mode, "queue_xmit") || !strcmp(mode, "xmit_queue"))
		pair_set(im->spec, "engine", "qdisc");
	else if (strcmp(mode, "start_xmit") != 0)
		bad(im, "xmit_mode", "start_xmit, queue_xmit or netif_receive");

	if (!take_number(im, "flows", 10, UINT32_MAX, 0))
		return;
	skip(im, "flows",
	     "flows come one after another, not several at once, and every range moves with them");
	if (length > 1)
		put_numbers(im, "flow-length", length, 0, false);
}

static void name_the_rest(struct conversion *im)
{
	static const char *const reasons[][2] = {
		{ "clone_skb",
		  "frames are recycled anyway, each with its own stamp" },
		{ "frags", "frames are always in one piece" },
		{ "node", "memory is always on the worker's node" },
		{ "flag NO_TIMESTAMP",
		  "a batch shares one reading of the clock, which costs little" },
		{ "flag MPLS_RND", "give mpls a range and add it to random" },
		{ "flag QUEUE_MAP_RND", "each queue has its own worker" },
		{ "flag QUEUE_MAP_CPU",
		  "each worker's queue is chosen to suit its CPU" },
		{ "flag IPSEC", "there is no IPsec" },
	};

	/* These say what is always so here. */
	take_flag(im, "UDPCSUM");
	take_flag(im, "SHARED");
	take_flag(im, "FLOW_SEQ");
	take_flag(im, "FLOW_RND");
	for_each(setting, *im->dev) {
		const char *why = "wirerate has no such setting";

		for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
			if (!strcmp(setting->key, reasons[i][0]))
				why = reasons[i][1];
		if (!text_is(setting->text, "0"))
			pktgen_skip(im->result, setting->line, setting->key,
				    why);
	}
}

int pktgen_convert(struct pktgen_device *dev, struct import *result)
{
	struct pair_array *spec = &dev->options;
	struct conversion im = {
		&dev->settings, spec, { pair_type }, result, .headers = 14 + 8
	};
	struct traffic check;

	convert_mac(&im, "dst_mac", "dst-mac", "MACDST_RND");
	convert_mac(&im, "src_mac", "src-mac", "MACSRC_RND");
	convert_tag(&im, "vlan", "VID_RND");
	convert_tag(&im, "svlan", "SVID_RND");
	convert_mpls(&im);
	convert_network(&im);
	convert_port(&im, "src-port", "udp_src_min", "udp_src_max",
		     "UDPSRC_RND");
	convert_port(&im, "dst-port", "udp_dst_min", "udp_dst_max",
		     "UDPDST_RND");
	convert_sizes(&im);
	convert_pace(&im);
	convert_placement(&im);
	if (*im.random)
		pair_set(spec, "random", "%s", im.random);
	pair_set(spec, "stamp", "pktgen");
	name_the_rest(&im);
	array_clear(&im.taken);
	return im.err ? im.err : traffic_from_options(&check, spec);
}
