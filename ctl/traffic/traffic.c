// SPDX-License-Identifier: GPL-2.0
/* The options that describe traffic, and which of them go together. */
#include "traffic/traffic.h"

#define OPT_TYPE struct traffic

const char *const traffic_timings[] = { "constant", "poisson", "recorded",
					NULL };
const char *const traffic_protocols[] = { "udp", "tcp", NULL };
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

	*payload = (struct payload){ .random = !strcmp(text, "random") };
	if (payload->random)
		return 0;
	if (!digits || digits % 2 || hex[digits] || digits / 2 > PAYLOAD_MAX)
		return refuse(
			"'%s' is not 1 to %d bytes in hex, such as a55a, nor 'random'",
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
	OPT("count", "N", count, count,
	    "exactly this many frames for each port; then there is no time limit unless --time gives one",
	    .letter = 'n', .min = 1, .max = INT64_MAX),
	OPT("burst", "N", count, burst,
	    "frames back to back, at the same mean rate", .min = 1,
	    .max = WIRERATE_MAX_BURST),
	OPT("timing", "KIND", choice, timing,
	    "constant gaps (the default), poisson, or those recorded in --pcap",
	    .choices = traffic_timings),
	OPT("ramp", "RATE", rate, ramp,
	    "go steadily from --rate to this over the --time"),
	OPT("engine", "NAME", choice, engine,
	    "auto, pool, copy, qdisc, inject, xdp or offload; auto takes pool on reviewed drivers, else copy",
	    .choices = module_engines),
	OPT("cpus", "LIST", list, cpus,
	    "CPUs for the workers, such as 0,2-3; by default as few as the rate needs"),
	OPT("queues", "LIST", list, queues,
	    "one worker for each queue, paired in order with --cpus"),
	{}
};

const struct opt traffic_content_opts[] = {
	OPT("size", "BYTES", sizes, sizes,
	    "with FCS: 64, mtu, 64-1518, imix, 64:7,594:4,1518:1 (the least that fits)",
	    .letter = 's'),
	OPT("dst-mac", "MAC", mac, range[VARY_DST_MAC],
	    "an address or a range A-B; once for all ports or once for each",
	    .repeats = true),
	OPT("src-mac", "MAC", mac, range[VARY_SRC_MAC],
	    "by default the port's own"),
	OPT("dst", "IP", ip, range[VARY_DST],
	    "an address, range or prefix (198.19.0.1); by itself it also finds the next hop's MAC",
	    .repeats = true),
	OPT("src", "IP", ip, range[VARY_SRC], "likewise (198.18.0.1)"),
	OPT("dst-port", "PORT", range, range[VARY_DST_PORT],
	    "a port or a range (9)", .max = 65535),
	OPT("src-port", "PORT", range, range[VARY_SRC_PORT], "likewise (9)",
	    .max = 65535),
	OPT("ipv6", NULL, flag, ipv6, "IPv6, with default addresses"),
	OPT("proto", "NAME", choice, proto,
	    "udp (the default), or tcp for TCP-shaped frames",
	    .choices = traffic_protocols),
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
	    "a pattern to repeat after the stamp (00), or random"),
	OPT("random", "FIELDS", choices, random,
	    "draw these from their ranges instead of counting up: src,dst-port,size",
	    .choices = vary_names),
	OPT("seed", "N", count, seed, "for all that is random (0)",
	    .max = UINT64_MAX),
	OPT("flow-length", "N", count, flow_length,
	    "frames before the ranges move on (1)", .min = 1,
	    .max = UINT32_MAX),
	OPT("identical", NULL, flag, identical, "leave out the stamp"),
	OPT("stamp", "KIND", choice, stamp,
	    "wirerate, or pktgen for receivers that expect its header",
	    .choices = stamps),
	OPT("pcap", "FILE", text, pcap, "replay a capture, over and over"),
	OPT("loops", "N", count, loops, "replay it only this many times",
	    .min = 1, .max = UINT32_MAX),
	{}
};

static int apply(const struct opt *opts, json_object *spec, struct traffic *t)
{
	for (const struct opt *opt = opts; opt->name; opt++) {
		const char *text = res_str(spec, opt->name);
		int err =
			text ? opt->parse(opt, text, (char *)t + opt->offset) :
			       0;

		if (err)
			return error_prefix(err, "--%s", opt->name);
	}
	return 0;
}

static int check_pairs(const struct traffic *t, json_object *spec)
{
	static const char *const needs[][2] = {
		{ "vlan-priority", "vlan" },
		{ "svlan-priority", "svlan" },
		{ "loops", "pcap" },
	};
	static const char *const excludes[][2] = {
		{ "loops", "count" },
		{ "ramp", "count" },
	};
	static const char *const with_pcap =
		" dst-mac src-mac seed pcap loops ";

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (res_get(spec, needs[i][0]) && !res_get(spec, needs[i][1]))
			return refuse("--%s needs --%s", needs[i][0],
				      needs[i][1]);
	for (size_t i = 0; i < ARRAY_SIZE(excludes); i++)
		if (res_get(spec, excludes[i][0]) &&
		    res_get(spec, excludes[i][1]))
			return refuse("give --%s or --%s, not both",
				      excludes[i][0], excludes[i][1]);
	for (const struct opt *opt = traffic_content_opts; opt->name; opt++) {
		char word[32];

		snprintf(word, sizeof(word), " %s ", opt->name);
		if (t->pcap && res_get(spec, opt->name) &&
		    !strstr(with_pcap, word))
			return refuse(
				"--%s does not apply to the frames of --pcap",
				opt->name);
	}
	if (t->identical && res_get(spec, "stamp"))
		return refuse("--identical frames have no --stamp");
	if (t->stamp == STAMP_PKTGEN && t->proto == PROTO_TCP)
		return refuse("--stamp pktgen needs --proto udp");
	return 0;
}

static bool in_frames(const struct rate *rate)
{
	return rate->unit == RATE_PPS;
}

static int check_pace(const struct traffic *t, json_object *spec)
{
	bool paced = t->rate.unit != RATE_MAX;

	if (t->timing == WIRERATE_TIMING_RECORDED && !t->pcap)
		return refuse("--timing recorded needs --pcap");
	if (t->timing == WIRERATE_TIMING_RECORDED && (paced || t->burst > 1))
		return refuse("--timing recorded takes no --rate or --burst");
	if (t->timing == WIRERATE_TIMING_POISSON && !paced)
		return refuse("--timing poisson needs a mean --rate");
	if (res_get(spec, "ramp") &&
	    (!paced || t->ramp.unit == RATE_MAX ||
	     in_frames(&t->rate) != in_frames(&t->ramp)))
		return refuse(
			"--ramp '%s' needs a --rate to start from, both in frames or both in bits or percent",
			res_str(spec, "ramp"));
	return 0;
}

static bool is_range(const struct range *r)
{
	return memcmp(r->first, r->last, r->len) != 0;
}

static bool varies(const struct traffic *t, enum vary which)
{
	if (which == VARY_SIZE)
		return t->sizes.n > 1 ||
		       t->sizes.part[0].first != t->sizes.part[0].last;
	for (unsigned int i = 0; which == VARY_MPLS && i < t->mpls.n; i++)
		if (is_range(&t->mpls.label[i]))
			return true;
	return which != VARY_MPLS && is_range(&t->range[which]);
}

static int settle_ranges(struct traffic *t, json_object *spec)
{
	unsigned int src = t->range[VARY_SRC].len, dst = t->range[VARY_DST].len;
	json_object *defaults = res_new();
	int err;

	t->ipv6 |= src == 16 || dst == 16;
	for (int i = 0; i < VARY_COUNT; i++)
		if (t->random >> i & 1 && !res_get(spec, vary_names[i]))
			res_set_str(defaults, vary_names[i],
				    vary_defaults[i][t->ipv6] ?:
					    vary_defaults[i][0]);
	err = apply(traffic_content_opts, defaults, t);
	json_object_put(defaults);

	if (t->ipv6 && (src == 4 || dst == 4))
		return refuse("'%s' is IPv4, and the frames are IPv6",
			      res_str(spec, src == 4 ? "src" : "dst"));
	for (int i = 0; i < VARY_COUNT; i++)
		if (t->random >> i & 1 && !varies(t, i))
			return refuse("--random %s needs a range in --%s",
				      vary_names[i], vary_names[i]);
	return err;
}

int traffic_from_spec(struct traffic *t, json_object *spec)
{
	int err;

	memset(t, 0, sizeof(*t));
	err = apply(traffic_pace_opts, spec, t);
	err = err ?: apply(traffic_content_opts, spec, t);
	err = err ?: check_pairs(t, spec);
	err = err ?: check_pace(t, spec);
	return err ?: settle_ranges(t, spec);
}

int traffic_check_destination(const struct traffic *t)
{
	if (t->pcap || t->range[VARY_DST].len || t->range[VARY_DST_MAC].len ||
	    t->engine == WIRERATE_ENGINE_INJECT)
		return 0;
	return refuse(
		"send needs a destination: give --to, --dst or --dst-mac");
}
