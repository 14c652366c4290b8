// SPDX-License-Identifier: GPL-2.0
/* The options that describe traffic, and which of them go together. */
#include "base/format.h"
#include "base/wire.h"
#include "model/traffic.h"

#define OPT_TYPE struct traffic

static const char *const timings[] = { "constant", "poisson", "recorded",
				       NULL };
static const char *const protocols[] = { "udp", "tcp", NULL };
static const char *const stamps[] = { "wirerate", "pktgen", NULL };

static const char *const vary_names[] = {
	"dst-mac", "src-mac",  "svlan",	   "vlan", "dscp", "ttl", "src",
	"dst",	   "src-port", "dst-port", "mpls", "size", NULL
};

/* What --random draws from when no range is given, for IPv4 and IPv6. */
static const char *const vary_defaults[VARY_COUNT][2] = {
	[VARY_SRC_MAC] = { "02:00:00:00:00:00-02:00:00:ff:ff:ff" },
	[VARY_SVLAN] = { "1-4094" },
	[VARY_VLAN] = { "1-4094" },
	[VARY_DSCP] = { "0-63" },
	[VARY_SRC] = { "198.18.0.0/16", "2001:2::/64" },
	[VARY_DST] = { "198.19.0.0/16", "2001:2:0:1::/64" },
	[VARY_SRC_PORT] = { "1024-65535" },
	[VARY_DST_PORT] = { "1024-65535" },
	[VARY_MPLS] = { "16-1048575" },
};

static int opt_sizes(const struct opt *opt, const char *text, void *to)
{
	return parse_sizes(text, to);
}

static int opt_mac(const struct opt *opt, const char *text, void *to)
{
	return parse_mac_range(text, to);
}

static int opt_ip(const struct opt *opt, const char *text, void *to)
{
	return parse_ip_range(text, to);
}

static int opt_range(const struct opt *opt, const char *text, void *to)
{
	return parse_number_range(text, opt->max, to);
}

static int take_label(const char *item, void *to)
{
	struct labels *mpls = to;

	if (mpls->n == WR_MAX_LABELS)
		return refuse("more than %d labels", WR_MAX_LABELS);
	return parse_number_range(item, 0xfffff, &mpls->label[mpls->n++]);
}

static int opt_labels(const struct opt *opt, const char *text, void *to)
{
	((struct labels *)to)->n = 0;
	return parse_items(text, take_label, to);
}

static int opt_payload(const struct opt *opt, const char *text, void *to)
{
	const char *hex = text + (strncasecmp(text, "0x", 2) ? 0 : 2);
	size_t digits = strspn(hex, "0123456789abcdefABCDEF");
	struct payload *payload = to;

	*payload = (struct payload){ .mixed = !strcmp(text, "mixed") };
	payload->random = payload->mixed || !strcmp(text, "random");
	if (payload->random)
		return 0;
	if (!digits || digits % 2 || hex[digits] || digits / 2 > PAYLOAD_MAX)
		return refuse(
			"'%s' is not 1 to %d bytes in hex, such as a55a, nor 'random' or 'mixed'",
			text, PAYLOAD_MAX);
	payload->len = digits / 2;
	for (size_t i = 0; i < payload->len; i++) {
		char pair[] = { hex[2 * i], hex[2 * i + 1], '\0' };

		payload->byte[i] = strtoul(pair, NULL, 16);
	}
	return 0;
}

const struct opt traffic_pace_opts[] = {
	OPT("rate", "RATE", rate, rate,
	    "for each port: max (unpaced; the default), 50%, 100kpps, or wire bits: 300M",
	    .letter = 'r'),
	OPT("frame-bits", NULL, flag, frame_bits, FRAME_BITS_HELP),
	OPT("count", "N", count, count,
	    "exactly this many frames for each port; then there is no time limit unless --time gives one",
	    .letter = 'n', .min = 1, .max = INT64_MAX),
	OPT("burst", "N", count, burst,
	    "frames back to back, at the same mean rate", .min = 1,
	    .max = WIRERATE_MAX_BURST),
	OPT("timing", "KIND", choice, timing,
	    "constant gaps (the default), poisson, or those recorded in --pcap",
	    .choices = timings),
	OPT("ramp", "RATE", rate, ramp,
	    "go steadily from --rate to this over the --time"),
	OPT("engine", "NAME", choice, engine,
	    "auto, pool, copy, qdisc, inject, xdp, offload or direct; auto takes pool where that is known to be safe, else copy",
	    .choices = engine_names),
	OPT("cpus", "LIST", list, cpus,
	    "CPUs for the workers, such as 0,2-3; by default as few as the rate needs"),
	OPT("queues", "LIST", list, queues,
	    "one worker for each queue, paired in order with --cpus"),
	{}
};

const struct opt traffic_content_opts[] = {
	OPT("size", "BYTES", sizes, sizes,
	    "with FCS: 64, mtu, 64-1518, imix, 64:7,594:4,1518:1 (in send, the least that fits)",
	    .letter = 's'),
	OPT("dst-mac", "MAC", mac, range[VARY_DST_MAC],
	    "an address or a range A-B; once for all ports or once for each",
	    .repeats = true),
	OPT("src-mac", "MAC", mac, range[VARY_SRC_MAC],
	    "by default the port's own"),
	OPT("dst", "IP", ip, range[VARY_DST],
	    "an address, range or prefix (198.19.0.1), of hosts or groups; by itself it also finds the next hop's MAC",
	    .repeats = true),
	OPT("src", "IP", ip, range[VARY_SRC],
	    "likewise (in send 198.18.0.1, else 2,016 addresses)"),
	OPT("dst-port", "PORT", range, range[VARY_DST_PORT],
	    "a port or a range (9)", .max = 65535),
	OPT("src-port", "PORT", range, range[VARY_SRC_PORT], "likewise (9)",
	    .max = 65535),
	OPT("ipv6", NULL, flag, ipv6, "IPv6, with default addresses"),
	OPT("proto", "NAME", choice, proto,
	    "udp (the default), or tcp for TCP-shaped frames",
	    .choices = protocols),
	OPT("vlan", "ID", range, range[VARY_VLAN], "an 802.1Q tag; or a range",
	    .max = 4095),
	OPT("vlan-priority", "N", count, vlan_priority, "its priority",
	    .max = 7),
	OPT("svlan", "ID", range, range[VARY_SVLAN], "an outer 802.1ad tag",
	    .max = 4095),
	OPT("svlan-priority", "N", count, svlan_priority, "its priority",
	    .max = 7),
	OPT("mpls", "LABELS", labels, mpls,
	    "a stack of labels or ranges, outermost first: 100,200-299"),
	OPT("dscp", "N", range, range[VARY_DSCP], "a value or a range (0)",
	    .max = 63),
	OPT("ttl", "N", range, range[VARY_TTL], "likewise (64)", .max = 255),
	OPT("payload", "HEX", payload, payload,
	    "a pattern to repeat after the stamp; random; or mixed, which adds frames of 00, ff and aa "
	    "(in send 00, else random)"),
	OPT("random", "FIELDS", choices, random,
	    "draw these from their ranges instead of counting up: src,dst-port,size",
	    .choices = vary_names),
	OPT("seed", "N", count, seed, "for all that is random (0)",
	    .max = UINT64_MAX),
	OPT("flow-length", "N", count, flow_length,
	    "frames before the ranges move on (1)", .min = 1,
	    .max = UINT32_MAX),
	{}
};

const struct opt traffic_stamp_opts[] = {
	OPT("identical", NULL, flag, identical, "leave out the stamp"),
	OPT("stamp", "KIND", choice, stamp,
	    "wirerate, or pktgen for receivers that expect its header",
	    .choices = stamps),
	OPT("pcap", "FILE", text, pcap, "replay a capture, over and over"),
	OPT("loops", "N", count, loops, "replay it only this many times",
	    .min = 1, .max = UINT32_MAX),
	{}
};

#define PACE_OPTS (ARRAY_SIZE(traffic_pace_opts) - 1)
#define OWN_OPTS (PACE_OPTS + ARRAY_SIZE(traffic_content_opts) - 1)
_Static_assert(OWN_OPTS + ARRAY_SIZE(traffic_stamp_opts) - 1 == TRAFFIC_OPTS,
	       "a place in given[] for each option");

static const struct opt *opt_at(size_t i)
{
	if (i >= OWN_OPTS)
		return &traffic_stamp_opts[i - OWN_OPTS];
	return i < PACE_OPTS ? &traffic_pace_opts[i] :
			       &traffic_content_opts[i - PACE_OPTS];
}

/* TRAFFIC_OPTS if there is none. */
static size_t opt_index(const char *name)
{
	size_t i = 0;

	while (i < TRAFFIC_OPTS && strcmp(opt_at(i)->name, name) != 0)
		i++;
	return i;
}

const char *traffic_given(const struct traffic *t, const char *name)
{
	return t->given[opt_index(name)];
}

static int parse_option(struct traffic *t, const struct opt *opt,
			const char *text)
{
	return error_prefix(opt->parse(opt, text, (char *)t + opt->offset),
			    "--%s", opt->name);
}

int traffic_parse(struct traffic *t, const char *option, const char *text)
{
	size_t i = opt_index(option);

	if (i == TRAFFIC_OPTS)
		return refuse("--%.40s is not an option of a stream", option);
	t->given[i] = text;
	return parse_option(t, opt_at(i), text);
}

void traffic_default(struct traffic *t, const char *option, const char *text)
{
	if (!traffic_given(t, option))
		traffic_parse(t, option, text);
}

void traffic_mark(struct traffic *t, size_t offset, const char *text)
{
	for (size_t i = 0; i < TRAFFIC_OPTS; i++)
		if (opt_at(i)->offset == offset)
			t->given[i] = text;
}

/* For the kinds of option that traffic_set() is used on, with no ranges. */
static void write_value(FILE *out, const struct opt *opt, const void *value)
{
	const struct sizes *sizes = value;
	const struct range *mac = value;
	const struct list *list = value;
	const struct rate *rate = value;
	const char *comma = "";

	if (opt->parse == opt_rate && rate->unit == RATE_PERCENT)
		fprintf(out, "%.11g%%", floor(rate->value * 1e9 + 0.5) / 1e9);
	else if (opt->parse == opt_rate)
		fprintf(out, rate->unit == RATE_PPS ? "%.3fpps" : "%.0fbit",
			rate->value);
	else if (opt->parse == opt_count)
		fprintf(out, "%llu", *(const u64 *)value);
	else if (opt->parse == opt_choice)
		fputs(opt->choices[*(const int *)value], out);
	else if (opt->parse == opt_mac)
		fputs(fmt_mac(be_get(mac->first, 6)).s, out);
	for (unsigned int i = 0; opt->parse == opt_sizes && i < sizes->n; i++)
		fprintf(out, i ? ",%u" : "%u", sizes->part[i].first);
	for (unsigned int i = 0; opt->parse == opt_list && i < list->n; i++)
		fprintf(out, i ? ",%u" : "%u", list->item[i]);
	for (int i = 0; opt->parse == opt_choices && opt->choices[i]; i++) {
		if (*(const unsigned int *)value >> i & 1) {
			fprintf(out, "%s%s", comma, opt->choices[i]);
			comma = ",";
		}
	}
}

void traffic_to_options(const struct traffic *t, struct pair_array *options)
{
	if (t->name)
		pair_set(options, "name", "%s", t->name);
	for (size_t i = 0; i < TRAFFIC_OPTS; i++) {
		struct pair *pair;
		size_t len;
		FILE *out;

		if (!t->given[i])
			continue;
		pair = array_add(options);
		set_text(&pair->key, opt_at(i)->name);
		out = must(open_memstream(&pair->text, &len));
		if (*t->given[i])
			fputs(t->given[i], out);
		else
			write_value(out, opt_at(i),
				    (const char *)t + opt_at(i)->offset);
		fclose(out);
	}
}

int traffic_from_options(struct traffic *t, const struct pair_array *options)
{
	*t = (struct traffic){ .name = pair_text(options, "name") };
	for_each(pair, *options) {
		if (pair->text != t->name &&
		    traffic_parse(t, pair->key, pair->text))
			return ERR_REFUSED;
	}
	return traffic_settle(t);
}

/* With its range, a field takes whether it is drawn at random. */
static void take_range(struct traffic *t, enum vary to,
		       const struct traffic *other, enum vary from)
{
	t->range[to] = other->range[from];
	t->given[opt_index(vary_names[to])] =
		traffic_given(other, vary_names[from]);
	t->random = (t->random & ~(1U << to)) | (other->random >> from & 1)
							<< to;
}

static void swap_ranges(struct traffic *t, const struct traffic *out,
			enum vary a, enum vary b)
{
	if (!t->range[a].len && !t->range[b].len)
		return;
	take_range(t, a, out, b);
	take_range(t, b, out, a);
}

/* One MAC address alone says nothing about the way back. Both ways go to a group. */
void traffic_reverse(struct traffic *t, bool another_host)
{
	static const struct traffic none;
	const struct traffic out = *t;
	bool has_macs = traffic_given(t, "src-mac") &&
			traffic_given(t, "dst-mac");

	if (mac_is_group(range_first(&t->range[VARY_DST_MAC], 0)))
		take_range(t, VARY_SRC_MAC, &none, VARY_SRC_MAC);
	else
		swap_ranges(t, has_macs ? &out : &none, VARY_SRC_MAC,
			    VARY_DST_MAC);
	if (!traffic_has_groups(t))
		swap_ranges(t, &out, VARY_SRC, VARY_DST);
	swap_ranges(t, &out, VARY_SRC_PORT, VARY_DST_PORT);
	if (t->random != out.random)
		t->given[opt_index("random")] = t->random ? "" : NULL;
	if (another_host) {
		t->cpus.n = 0;
		t->given[opt_index("cpus")] = NULL;
	}
}

int traffic_divide(struct traffic *t, unsigned int i, unsigned int n)
{
	if (t->count && t->count < n)
		return refuse(
			"--count %llu leaves no frame for some of the %u receivers",
			t->count, n);
	t->shares = n;
	if (t->count)
		traffic_set(t, count, (t->count + n - 1 - i) / n);
	if (t->rate.unit != RATE_MAX)
		traffic_set(t, rate,
			    (struct rate){ t->rate.unit, t->rate.value / n });
	if (t->ramp.unit != RATE_MAX)
		traffic_set(t, ramp,
			    (struct rate){ t->ramp.unit, t->ramp.value / n });
	return 0;
}

bool traffic_has_groups(const struct traffic *t)
{
	return group_mac(t->range[VARY_DST].first, t->range[VARY_DST].len);
}

static int check_pairs(const struct traffic *t)
{
	static const char *const needs[][2] = {
		{ "vlan-priority", "vlan" },
		{ "svlan-priority", "svlan" },
		{ "loops", "pcap" },
	};
	static const char with_pcap[] = " dst-mac src-mac seed pcap loops ";

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (traffic_given(t, needs[i][0]) &&
		    !traffic_given(t, needs[i][1]))
			return refuse("--%s needs --%s", needs[i][0],
				      needs[i][1]);
	if (t->count && (t->loops || traffic_given(t, "ramp")))
		return refuse("give --%s or --count, not both",
			      t->loops ? "loops" : "ramp");
	for (size_t i = PACE_OPTS; t->pcap && i < TRAFFIC_OPTS; i++)
		if (t->given[i] &&
		    !strstr(with_pcap, TEXTF(" %s ", opt_at(i)->name)))
			return refuse(
				"--%s does not apply to the frames of --pcap",
				opt_at(i)->name);
	if (t->identical && traffic_given(t, "stamp"))
		return refuse("--identical frames have no --stamp");
	if (t->stamp == STAMP_PKTGEN && t->proto == PROTO_TCP)
		return refuse("--stamp pktgen needs --proto udp");
	return 0;
}

static bool in_frames(const struct rate *rate)
{
	return rate->unit == RATE_PPS;
}

static int check_pace(const struct traffic *t)
{
	bool paced = t->rate.unit != RATE_MAX;

	if (t->timing == WIRERATE_TIMING_RECORDED && !t->pcap)
		return refuse("--timing recorded needs --pcap");
	if (t->timing == WIRERATE_TIMING_RECORDED && (paced || t->burst > 1))
		return refuse("--timing recorded takes no --rate or --burst");
	if (t->timing == WIRERATE_TIMING_POISSON && !paced)
		return refuse("--timing poisson needs a mean --rate");
	if (traffic_given(t, "ramp") &&
	    (!paced || t->ramp.unit == RATE_MAX ||
	     in_frames(&t->rate) != in_frames(&t->ramp)))
		return refuse(
			"--ramp '%s' needs a --rate to start from, both in frames or both in bits or percent",
			traffic_given(t, "ramp"));
	return 0;
}

static bool varies(const struct traffic *t, enum vary which)
{
	if (which == VARY_SIZE)
		return t->sizes.n > 1 ||
		       t->sizes.part[0].first != t->sizes.part[0].last;
	for (unsigned int i = 0; which == VARY_MPLS && i < t->mpls.n; i++)
		if (range_varies(&t->mpls.label[i]))
			return true;
	return which != VARY_MPLS && range_varies(&t->range[which]);
}

/* What a random field is drawn from if it was given no range; otherwise NULL. */
static const char *implied_range(const struct traffic *t, enum vary which)
{
	if (!(t->random >> which & 1) || traffic_given(t, vary_names[which]))
		return NULL;
	return vary_defaults[which][t->ipv6] ?: vary_defaults[which][0];
}

void traffic_name_ranges(struct traffic *t)
{
	for (int i = 0; i < VARY_COUNT; i++)
		if (implied_range(t, i))
			traffic_parse(t, vary_names[i], implied_range(t, i));
}

static int settle_ranges(struct traffic *t)
{
	unsigned int src = t->range[VARY_SRC].len, dst = t->range[VARY_DST].len;

	t->ipv6 |= src == 16 || dst == 16;
	for (int i = 0; i < VARY_COUNT; i++) {
		const char *usual = implied_range(t, i);

		if (usual)
			parse_option(t, opt_at(opt_index(vary_names[i])),
				     usual);
	}
	if (t->ipv6 && (src == 4 || dst == 4))
		return refuse("'%s' is IPv4, and the frames are IPv6",
			      traffic_given(t, src == 4 ? "src" : "dst"));
	for (int i = 0; i < VARY_COUNT; i++)
		if (t->random >> i & 1 && !varies(t, i))
			return refuse("--random %s needs a range in --%s",
				      vary_names[i], vary_names[i]);
	return 0;
}

/* Each group has its own MAC address, so the two ranges must keep step. */
static int settle_groups(struct traffic *t)
{
	const struct range *dst = &t->range[VARY_DST];
	u64 first = group_mac(dst->first, dst->len);
	u64 last = group_mac(dst->last, dst->len);
	unsigned int head = dst->len - 4;

	if (!first || traffic_given(t, "dst-mac"))
		return 0;
	if (memcmp(dst->first, dst->last, head) != 0 ||
	    last - first !=
		    be_get(dst->last + head, 4) - be_get(dst->first + head, 4))
		return refuse(
			"--dst '%s': the MAC addresses of these groups are not one range; keep within one /%d, or give several streams",
			traffic_given(t, "dst"), head ? 96 : 9);
	t->range[VARY_DST_MAC] = mac_range(first);
	be_put(t->range[VARY_DST_MAC].last, 6, last);
	return 0;
}

int traffic_settle(struct traffic *t)
{
	if (check_pairs(t) || check_pace(t))
		return ERR_REFUSED;
	return settle_ranges(t) ?: settle_groups(t);
}

int traffic_check_destination(const struct traffic *t)
{
	if (t->pcap || t->range[VARY_DST].len || t->range[VARY_DST_MAC].len ||
	    t->engine == WIRERATE_ENGINE_INJECT)
		return 0;
	return refuse(
		"send needs a destination: give --to, --dst or --dst-mac");
}
