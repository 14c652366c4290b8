// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a study's traffic from the user's options and the study's defaults, and checks
 * its sizes against the headers and the MTU.
 */
#include "base/wire.h"
#include "raw/frames/frames.h"
#include "study/trial.h"

/*
 * Default addresses. RSS usually hashes UDP by addresses alone, with a new key at each
 * boot, so 2,016 sources are used to reach nearly every queue. That number also fits one
 * prebuilt ring with 63 payloads, or with the 72 of IMIX.
 */
static const struct {
	const char *one, *many;
} addresses[][2] = {
	{ [NEAR] = { "198.18.0.1", SPREAD_SOURCES },
	  [FAR] = { "198.19.0.1", "198.19.16.0-198.19.23.223" } },
	{ [NEAR] = { "2001:2::1", "2001:2::1000-2001:2::17df" },
	  [FAR] = { "2001:2:0:1::1", "2001:2:0:1::1000-2001:2:0:1::17df" } },
};

/* The source port of RFC 2544's test frames. Some switches drop UDP whose two ports are equal. */
#define SOURCE_PORT "49184"
/* For where the payload cannot change from frame to frame. */
#define FIXED_PAYLOAD "c35aa53c0ff0e11e2dd24bb487786996"

struct link_load study_load(const struct study *s)
{
	return (struct link_load){ &s->contents, 1, !s->one_way, true };
}

int contents_check(struct study *s)
{
	struct link_load load = study_load(s);
	struct traffic settled;

	if (routed_check(&s->link, &load))
		return ERR_REFUSED;
	settled = s->contents;
	if (traffic_settle(&settled))
		return ERR_REFUSED;
	if (settled.ipv6 || s->link.subnet->gateway.len == 16)
		traffic_parse(&s->contents, "ipv6", "yes");
	return 0;
}

int contents_sizes(struct study *s)
{
	double mtu = fmin(fmin(s->link.end[NEAR].port.mtu,
			       s->link.end[FAR].port.mtu),
			  FRAME_MAX);
	struct sizes *sizes = &s->sizes;
	struct traffic t = s->contents;

	if (traffic_settle(&t) ||
	    frames_bounds(&t, (u32)mtu, &s->shortest, &s->longest))
		return ERR_REFUSED;
	*sizes = t.sizes;
	if (sizes->mtu)
		*sizes = sizes_of(s->longest);
	sizes_fit(sizes, s->shortest);
	if (sizes->n && sizes_most(sizes) > s->longest)
		return refuse(
			"--size %u is too long for the ports' MTU of %.0f, which allows %u",
			sizes_most(sizes), mtu, s->longest);
	if (sizes->n && sizes_least(sizes) < s->shortest)
		return refuse(
			"--size '%s': %u bytes cannot hold these headers and the stamp; the smallest that works is %u",
			sizes->text, sizes_least(sizes), s->shortest);
	return 0;
}

/* Adds what the planner and the template fill in to what a trial asks for. */
static void describe_format(struct study *s, enum side from,
			    struct pair_array *format)
{
	struct fmt src = fmt_mac(s->link.end[from].port.mac);
	struct fmt dst = fmt_mac(s->link.end[!from].port.mac);
	struct traffic t;

	contents_make(&t, &(struct series){ s, .mixed = true }, from);
	traffic_name_ranges(&t);
	traffic_default(&t, "src-mac", src.s);
	if (!traffic_has_groups(&t))
		traffic_default(&t, "dst-mac", dst.s);
	traffic_default(&t, "dst-port", "9");
	traffic_default(&t, "dscp", "0");
	traffic_default(&t, "ttl", "64");
	traffic_mark(&t, offsetof(struct traffic, engine), NULL);
	traffic_mark(&t, offsetof(struct traffic, sizes), NULL);
	traffic_to_options(&t, format);
}

void contents_describe(struct study *s, struct study_log *log)
{
	const struct traffic *t = &s->contents;

	traffic_to_options(t, &log->contents);
	set_textf(&log->protocol, "%s over IPv%d",
		  t->proto == PROTO_TCP ? "TCP" : "UDP", t->ipv6 ? 6 : 4);
	describe_format(s, NEAR, &log->frame_format);
	if (!s->one_way)
		describe_format(s, FAR, &log->reverse_frame_format);
}

void contents_spread(struct traffic *t, enum side from)
{
	struct traffic settled = *t;

	if (!traffic_settle(&settled))
		traffic_default(t, "src", addresses[settled.ipv6][from].many);
}

/* Sets one frame size. With --random size it is listed twice, since that needs a choice. */
static void set_size(struct traffic *t, u32 size)
{
	struct sizes sizes = sizes_of(size);

	if (t->random >> VARY_SIZE & 1)
		sizes.part[sizes.n++] = sizes.part[0];
	traffic_set(t, sizes, sizes);
}

void contents_make(struct traffic *t, const struct series *s, enum side from)
{
	const struct study *study = s->study;
	/* Offloaded frames all share one template. */
	bool offload = study->engine == WIRERATE_ENGINE_OFFLOAD;
	bool alike = offload && !s->distinct;
	bool spread = !alike && !s->alone;

	*t = study->contents;
	if (from == FAR)
		traffic_reverse(t, false);
	routed_aim(t, &study->link, from, spread);
	traffic_default(t, "src",
			spread ? addresses[t->ipv6][from].many :
				 addresses[t->ipv6][from].one);
	if (!(t->random >> VARY_DST & 1))
		traffic_default(t, "dst", addresses[t->ipv6][!from].one);
	if (!(t->random >> VARY_SRC_PORT & 1))
		traffic_default(t, "src-port", SOURCE_PORT);
	traffic_default(t, "payload",
			alike	     ? FIXED_PAYLOAD :
			s->sustained ? "mixed" :
				       "random");
	if (alike || !offload)
		traffic_set(t, engine, study->engine);
	if (s->one_flow)
		traffic_parse(t, "flow-length", "4000000000");
	if (!s->mixed)
		set_size(t, (u32)s->size);
}
