// SPDX-License-Identifier: GPL-2.0
/*
 * Builds templates, and the table that tells the module what varies in them.
 * The headers are laid out once; each size then gets its own lengths, payload
 * and checksums. What the module will write is left as zeros.
 */
#include <linux/if_ether.h>

#include <wirerate/drivers.h>

#include "base/format.h"
#include "base/wire.h"
#include "raw/frames/frames.h"
#include "sys/address.h"

/* The module's checksums, as the bits of a field's mask. */
enum {
	SUM_NONE = 0,
	SUM_L4 = 1,
	SUM_IP = 2
};

#define DISCARD_PORT 9
#define DEFAULT_TTL 64
/* The fewest frames after which random payloads come round. */
#define PAYLOADS 61
/* Random payloads are windows into one run of bytes, each this far on from the last. */
#define WINDOW_STEP 67
#define WINDOW_STARTS (2 * ROUND_MAX)

struct headers {
	const struct traffic *traffic;
	struct layout *layout;
	u32 l3, len; /* @len includes the stamp */
	u8 bytes[ETH_HLEN + WR_STAMP_REACH];
};

static void put(struct headers *h, u32 width, u64 value)
{
	be_put(h->bytes + h->len, width, value);
	h->len += width;
}

/* A field with a single value goes into the template and costs nothing. */
static void put_field(struct headers *h, struct frame_field f, enum vary which)
{
	/* A group moves with its MAC address, which is the first field. */
	bool tied = (which == VARY_DST_MAC || which == VARY_DST) &&
		    traffic_has_groups(h->traffic) &&
		    !traffic_given(h->traffic, "dst-mac");

	f.offset = h->len;
	f.random = h->traffic->random >> (tied ? VARY_DST : which) & 1;
	f.draw = tied ? 0 : h->layout->nr_fields;
	if (f.steps)
		h->layout->field[h->layout->nr_fields++] = f;
	put(h, f.width, f.steps ? 0 : f.first);
}

/* The word @base, with the numbers of @range in it at bit @shift. */
static struct frame_field in_word(const struct range *range, u64 absent,
				  u32 width, u64 base, u32 shift, u32 checksums)
{
	u64 first = range_first(range, absent);

	return (struct frame_field){ .width = width,
				     .first = base | first << shift,
				     .step = 1ULL << shift,
				     .steps = range_last(range, absent) - first,
				     .checksums = checksums };
}

static void put_word(struct headers *h, enum vary which, u64 absent, u32 width,
		     u64 base, u32 shift, u32 checksums)
{
	const struct range *range = &h->traffic->range[which];

	put_field(h, in_word(range, absent, width, base, shift, checksums),
		  which);
}

static void put_link_layer(struct headers *h)
{
	const struct traffic *t = h->traffic;

	put_word(h, VARY_DST_MAC, 0, ETH_ALEN, 0, 0, SUM_NONE);
	put_word(h, VARY_SRC_MAC, 0, ETH_ALEN, 0, 0, SUM_NONE);
	if (t->range[VARY_SVLAN].len) {
		put(h, 2, ETH_P_8021AD);
		put_word(h, VARY_SVLAN, 0, 2, t->svlan_priority << 13, 0,
			 SUM_NONE);
	}
	if (t->range[VARY_VLAN].len) {
		put(h, 2, ETH_P_8021Q);
		put_word(h, VARY_VLAN, 0, 2, t->vlan_priority << 13, 0,
			 SUM_NONE);
	}
	put(h, 2, t->mpls.n ? ETH_P_MPLS_UC : t->ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	for (unsigned int i = 0; i < t->mpls.n; i++) {
		u32 base = (i + 1 == t->mpls.n ? 0x100 : 0) | DEFAULT_TTL;

		put_field(h,
			  in_word(&t->mpls.label[i], 0, 4, base, 12, SUM_NONE),
			  VARY_MPLS);
	}
}

static u8 protocol(const struct traffic *t)
{
	return t->proto == PROTO_TCP ? IPPROTO_TCP : IPPROTO_UDP;
}

/* The default addresses are those set aside for benchmarks (RFC 2544). */
static void put_ipv4(struct headers *h)
{
	put_word(h, VARY_DSCP, 0, 2, 0x4500, 2, SUM_IP);
	put(h, 4, 0); /* length and id */
	put(h, 2, 0x4000); /* don't fragment, so the id need not change */
	put_word(h, VARY_TTL, DEFAULT_TTL, 2, protocol(h->traffic), 8, SUM_IP);
	h->layout->checksum[1].offset = h->len;
	put(h, 2, 0);
	put_word(h, VARY_SRC, 0xc6120001, 4, 0, 0, SUM_L4 | SUM_IP);
	put_word(h, VARY_DST, 0xc6130001, 4, 0, 0, SUM_L4 | SUM_IP);
}

/* A field has 64 bits at most, so each half of the address is one. */
static int put_ipv6_address(struct headers *h, enum vary which, u64 network)
{
	const struct range *r = &h->traffic->range[which];
	struct range high = { .len = r->len / 2 }, low = high;
	struct frame_field upper, lower;

	memcpy(high.first, r->first, 8);
	memcpy(high.last, r->last, 8);
	memcpy(low.first, r->first + 8, 8);
	memcpy(low.last, r->last + 8, 8);
	upper = in_word(&high, network, 8, 0, 0, SUM_L4);
	lower = in_word(&low, 1, 8, 0, 0, SUM_L4);
	if (upper.steps && (lower.first || lower.steps != UINT64_MAX))
		return refuse(
			"--%s: an IPv6 range must lie within one /64, or be made of whole ones",
			which == VARY_SRC ? "src" : "dst");
	/* Counting up never gets to the end of the first /64. */
	if (!(h->traffic->random >> which & 1))
		upper.steps = 0;
	put_field(h, upper, which);
	put_field(h, lower, which);
	return 0;
}

/* The defaults are from 2001:2::/48 (RFC 5180). */
static int put_ipv6(struct headers *h)
{
	put_word(h, VARY_DSCP, 0, 2, 0x6000, 6, SUM_NONE);
	put(h, 4, 0); /* flow label and length */
	put_word(h, VARY_TTL, DEFAULT_TTL, 2, protocol(h->traffic) << 8, 0,
		 SUM_NONE);
	if (put_ipv6_address(h, VARY_SRC, 0x2001000200000000))
		return ERR_REFUSED;
	return put_ipv6_address(h, VARY_DST, 0x2001000200000001);
}

/* wirerate/stamp.h has the layout. @opening is the stamp's first four bytes. */
static void put_transport(struct headers *h, u32 opening)
{
	struct layout *l = h->layout;

	put_word(h, VARY_SRC_PORT, DISCARD_PORT, 2, 0, 0, SUM_L4);
	put_word(h, VARY_DST_PORT, DISCARD_PORT, 2, 0, 0, SUM_L4);
	if (h->traffic->proto == PROTO_TCP) {
		put(h, 4, 0); /* sequence number */
		l->time_offset = h->len;
		put(h, 4, 0);
		put(h, 2, 0x5010); /* no options; ACK */
		put(h, 2, l->stamped ? opening >> 16 : 0xffff);
		l->checksum[0].offset = h->len;
		put(h, 4, l->stamped ? opening & 0xffff : 0);
	} else {
		l->checksum[0].offset = h->len + 2;
		l->checksum[0].nonzero = true;
		put(h, 4, 0); /* length and checksum */
		if (l->stamped)
			put(h, 4, l->pktgen ? WR_PKTGEN_MAGIC : opening);
	}
	if (!l->stamped)
		return;
	if (!l->pktgen) {
		l->stream_offset = h->len;
		put(h, 2, 0);
	}
	l->seq_offset = h->len;
	put(h, 4, 0);
	if (h->traffic->proto == PROTO_UDP) {
		l->time_offset = h->len;
		put(h, l->pktgen ? 8 : 4, 0);
	}
}

static u32 shortest_frame(const struct headers *h)
{
	return MAX(h->len + WR_FCS_LEN, FRAME_MIN);
}

static u32 longest_frame(const struct traffic *t, u32 mtu)
{
	bool tagged = t->range[VARY_VLAN].len || t->range[VARY_SVLAN].len;

	return MIN(mtu + HEADER_AND_FCS + (tagged ? VLAN_TAG : 0), FRAME_MAX);
}

static int settle_sizes(const struct headers *h, struct sizes *sizes,
			const char *dev, u32 mtu)
{
	u32 shortest = shortest_frame(h),
	    longest = longest_frame(h->traffic, mtu);

	if (!sizes->n)
		*sizes = sizes_of(sizes->mtu ? longest : shortest);
	sizes_fit(sizes, shortest);
	for (unsigned int i = 0; i < sizes->n; i++) {
		if (sizes->part[i].first < shortest)
			return refuse(
				"--size '%s': %u bytes cannot hold these headers%s; the smallest that works is %u",
				sizes->text ?: COUNT(sizes->part[i].first),
				sizes->part[i].first,
				h->layout->stamped ? " and the stamp" : "",
				shortest);
		if (sizes->part[i].last > longest)
			return refuse(
				"a frame of %u bytes is too long for %s, whose MTU of %u allows %u; lower --size or raise the MTU",
				sizes->part[i].last, dev, mtu, longest);
	}
	return 0;
}

static void shuffle(u32 *round, size_t len, u64 seed)
{
	for (size_t i = len; i > 1; i--) {
		size_t pick = wr_random(seed, -i) % i;
		u32 size = round[pick];

		round[pick] = round[i - 1];
		round[i - 1] = size;
	}
}

static bool fits_a_ring(u32 period, u64 other)
{
	return other <= WR_HWQ_MAX_DESCS &&
	       period / gcd(period, other) * other <= WR_HWQ_MAX_DESCS;
}

/*
 * The frames after which random payloads come round, in whole rounds of @sizes.
 * The module prebuilds what repeats within one ring, so this keeps step with the
 * ranges if it can. It is then no power of two, as a receive ring's length is,
 * so that a buffer there does not get the same payload twice running.
 */
static size_t count_payloads(const struct headers *h, size_t sizes)
{
	size_t least = sizes * DIV_ROUND_UP(PAYLOADS, sizes);
	u32 period = WR_HWQ_DESC_STEP;

	for (unsigned int i = 0; i < h->layout->nr_fields; i++) {
		const struct frame_field *f = &h->layout->field[i];
		u64 own = (MIN(f->steps, WR_HWQ_MAX_DESCS) + 1) *
			  MAX(h->traffic->flow_length, 1);

		if (!f->random && fits_a_ring(period, own))
			period *= own / gcd(period, own);
	}
	for (size_t n = least; n <= WR_HWQ_MAX_DESCS; n += sizes)
		if (n & (n - 1) && fits_a_ring(period, n))
			return n;
	return least;
}

static int lay_out(struct headers *h, u32 stream)
{
	const struct traffic *t = h->traffic;

	h->layout->stamped = !t->identical;
	h->layout->pktgen = t->stamp == STAMP_PKTGEN;
	put_link_layer(h);
	h->l3 = h->len;
	if (!t->ipv6)
		put_ipv4(h);
	else if (put_ipv6(h))
		return ERR_REFUSED;
	put_transport(h, (u32)WR_STAMP_MAGIC << 8 | stream >> 16);
	return 0;
}

int frames_bounds(const struct traffic *t, u32 mtu, u32 *shortest, u32 *longest)
{
	struct headers h = { .traffic = t, .layout = &(struct layout){} };
	int err = lay_out(&h, 0);

	*shortest = shortest_frame(&h);
	*longest = longest_frame(t, mtu);
	return err;
}

int frames_check(const struct traffic *t, const char *dev)
{
	struct headers h = { .traffic = t, .layout = &(struct layout){} };
	struct sizes sizes = t->sizes;

	return lay_out(&h, 0) ?: settle_sizes(&h, &sizes, dev, FRAME_MAX);
}

/* Makes the bytes that the payloads are cut from, of which the longest has @len. */
static void make_payloads(struct templates *all, const struct traffic *t,
			  u32 len)
{
	static const u8 plain[] = { 0x00, 0xff, 0xaa };
	u32 first = len, kinds = t->payload.mixed ? 1 + sizeof(plain) : 1;

	if (t->payload.random)
		first += MIN(all->n * WINDOW_STEP, WINDOW_STARTS);
	all->nr_bytes = first + (kinds - 1) * len;
	all->bytes = must(calloc(all->nr_bytes + 1, 1));
	for (u32 i = 0; t->payload.len && i < first; i++)
		all->bytes[i] = t->payload.byte[i % t->payload.len];
	for (u32 i = 0; t->payload.random && i < first; i++)
		all->bytes[i] = wr_random(t->seed, i);
	for (u32 i = first; i < all->nr_bytes; i++)
		all->bytes[i] = plain[(i - first) / len];
	for (u32 i = 0; t->payload.random && i < all->n; i++)
		all->payload[i].at = i % kinds ?
					     first + (i % kinds - 1) * len :
					     i * WINDOW_STEP % WINDOW_STARTS;
}

int templates_make(struct templates *all, const struct traffic *t,
		   const char *dev, u32 mtu, u32 stream)
{
	struct headers h = { .traffic = t, .layout = &all->layout };
	struct sizes sizes = t->sizes;
	size_t len;
	u32 *round;

	*all = (struct templates){};
	if (lay_out(&h, stream) || settle_sizes(&h, &sizes, dev, mtu))
		return ERR_REFUSED;
	/* The IPv4 checksum is redone only if something in it changes. */
	h.layout->nr_checksums = 1;
	for (unsigned int i = 0; i < h.layout->nr_fields; i++)
		if (h.layout->field[i].checksums & SUM_IP)
			h.layout->nr_checksums = 2;
	memcpy(all->head, h.bytes, h.len);
	all->head_len = h.len;
	all->ip_at = h.l3;

	round = sizes_round(&sizes, &len);
	if (t->random >> VARY_SIZE & 1)
		shuffle(round, len, t->seed);
	all->n = t->payload.random ? count_payloads(&h, len) : len;
	all->payload = must(calloc(all->n, sizeof(*all->payload)));
	for (u32 i = 0; i < all->n; i++)
		all->payload[i].len = round[i % len] - WR_FCS_LEN - h.len;
	free(round);
	make_payloads(all, t, sizes_most(&sizes) - WR_FCS_LEN - h.len);
	return 0;
}

void templates_free(struct templates *all)
{
	free(all->payload);
	free(all->bytes);
}

int frames_build(const struct traffic *t, const char *dev, u32 mtu,
		 struct module_sender *sender)
{
	struct templates all;
	int err = templates_make(&all, t, dev, mtu, sender->stream);

	sender->layout = all.layout;
	for (u32 i = 0; !err && i < all.n; i++) {
		const struct wr_payload *p = &all.payload[i];
		u8 *frame, *end;

		err = frameset_append(&sender->frameset, all.head_len + p->len,
				      &frame);
		if (err)
			break;
		end = mempcpy(mempcpy(frame, all.head, all.head_len),
			      all.bytes + p->at, p->len);
		ip_finish(frame + all.ip_at, end, t->ipv6, protocol(t));
	}
	templates_free(&all);
	return err;
}
