/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares a frame's headers with those that were sent, and tells a device's
 * policy from damage: a policy changes every frame of a flow in the same way.
 *
 * The steps pass their results through memory. That makes the BPF verifier forget
 * which branches led to each, and so follow the rest once and not for each.
 */
#ifndef WIRERATE_COMPARE_H
#define WIRERATE_COMPARE_H

#include "rate.h"
#include "reference.h"

#define WR_MAC_LEN 14
#define WR_HEAD_MAX (WR_MAC_LEN + 4 + WR_STAMP_REACH)

/*
 * A flow is one word: a hash of its ranges' values, a hash of how its frames are
 * changed or 0 if they are not, and the votes for that.
 */
#define WR_FLOW_KEY 0xffffff0000000000ULL
#define WR_FLOW_CHANGE 0x000000ffffffff00ULL
#define WR_FLOW_VOTES 0xffULL
#define WR_FLOW_SETTLED 3

/* A frame under comparison. The caller fills in all that comes before @settled. */
struct wr_comparison {
	u64 index;
	u32 room; /* from the IP header to the end of the frame */
	u8 ip_at;
	bool ipv6, tcp;
	bool unsummed; /* its UDP or TCP checksum is yet to be made, or gone */
	bool joined; /* by GRO, which has rewritten the lengths too */
	/* To the end of the stamp. There is room for any @ip_at. */
	u8 head[256 + WR_IPV6_LEN + 32] __aligned(8);

	bool settled; /* more frames with these headers will be sound */
	u32 changed; /* items, as bits */
	u64 key, change;
	u64 sent[WR_ITEMS], got[WR_ITEMS];
};

static noinline __maybe_unused void wr_read_link(struct wr_comparison *c)
{
	u64 tags = 0, labels = 0, priority = 0, ip_at = c->ip_at;
	const u8 *p = c->head;

	c->got[WR_DST_MAC] = (u64)wr_be16(p) << 32 | wr_be32(p + 2);
	c->got[WR_SRC_MAC] = (u64)wr_be16(p + 6) << 32 | wr_be32(p + 8);
	for (u64 at = WR_MAC_LEN, labelled = 0; at < ip_at; at += 4) {
		u32 type, word;

		at = wr_opaque(at);
		type = wr_be16(p + at - 2);
		word = wr_be32(p + at);
		if (labelled || type == 0x8847) {
			labelled = 1;
			labels = labels * 0x9e3779b97f4a7c15ULL + (word >> 12) +
				 1;
		} else {
			/* Bit 11 is what tells the two types apart. */
			tags = tags << 16 | (word >> 16 & 0xfff) |
			       WR_TAG_8021Q << (type >> 11 & 1);
			priority = word >> 29;
		}
	}
	c->got[WR_TAGS] = tags;
	c->got[WR_LABELS] = labels;
	c->got[WR_PRIORITY] = priority;
}

static __always_inline u64 wr_be64(const u8 *p)
{
	return (u64)wr_be32(p) << 32 | wr_be32(p + 4);
}

static noinline __maybe_unused void wr_read_ip(struct wr_comparison *c)
{
	const u8 *ip = c->head + c->ip_at, *l4;
	u64 *item = c->got, class;

	if (c->ipv6) {
		l4 = ip + WR_IPV6_LEN;
		class = wr_be16(ip) >> 4 & 0xff;
		item[WR_TTL] = ip[7];
		item[WR_SRC_NET] = wr_be64(ip + 8);
		item[WR_SRC] = wr_be64(ip + 16);
		item[WR_DST_NET] = wr_be64(ip + 24);
		item[WR_DST] = wr_be64(ip + 32);
		item[WR_IP_ID] = 0;
		item[WR_IP_FLAGS] = wr_be32(ip) & 0xf00fffff;
	} else {
		l4 = ip + WR_IPV4_LEN;
		class = ip[1];
		item[WR_TTL] = ip[8];
		item[WR_SRC_NET] = 0;
		item[WR_SRC] = wr_be32(ip + 12);
		item[WR_DST_NET] = 0;
		item[WR_DST] = wr_be32(ip + 16);
		item[WR_IP_ID] = wr_be16(ip + 4);
		item[WR_IP_FLAGS] = wr_be16(ip + 6);
	}
	item[WR_DSCP] = class >> 2;
	item[WR_ECN] = class & 3;
	item[WR_SRC_PORT] = wr_be16(l4);
	item[WR_DST_PORT] = wr_be16(l4 + 2);
	item[WR_TCP_SEQ] = c->tcp ? wr_be32(l4 + 4) : 0;
	item[WR_NO_CHECKSUM] = !c->tcp && !c->unsummed && !wr_be16(l4 + 6);
}

/* We send neither options nor fragments, so only such a packet can be compared. */
static __always_inline bool wr_ipv4_is_plain(const u8 *ip)
{
	return ip[0] == 0x45 && !(ip[6] & 0x20);
}

/* Whether the lengths and checksums are right, given that the frame has @payload. */
static noinline __maybe_unused bool
wr_packet_is_sound(const struct wr_comparison *c,
		   const struct wr_payload *payload)
{
	u32 len = wr_stamped_len(c->ipv6, c->tcp) + payload->len;
	const u8 *ip = c->head + c->ip_at, *l4;
	u64 sum = payload->sum;

	/* A short packet may be padded, as when a device has taken its tag off. */
	if (c->room < len || (c->room > len && c->room > WR_SHORTEST_LEN))
		return false;
	if (c->joined)
		return true;
	if (c->ipv6) {
		l4 = ip + WR_IPV6_LEN;
		len -= WR_IPV6_LEN;
		sum += wr_sum16(ip + 8) + wr_sum16(ip + 24);
		if (wr_be16(ip + 4) != len)
			return false;
	} else {
		if (wr_be16(ip + 2) != len || !wr_ipv4_is_sound(ip))
			return false;
		l4 = ip + WR_IPV4_LEN;
		len -= WR_IPV4_LEN;
		sum += wr_word(ip + 12) + wr_word(ip + 16);
	}
	sum += wr_sum16(l4) + wr_word(l4 + 16) + wr_short(l4 + 20);
	if (c->tcp)
		sum += wr_word(l4 + 22) + wr_wire16(len + 6);
	else
		sum += wr_wire16(len + 17);
	if (!c->tcp && wr_be16(l4 + 4) != len)
		return false;
	return c->unsummed || c->got[WR_NO_CHECKSUM] || wr_sum_is_sound(sum);
}

/* The upper half of the product, for which BPF has no instruction. */
static __always_inline u64 wr_scale(u64 a, u64 b)
{
	u64 low = (u64)(u32)a * (u32)b, left = (a >> 32) * (u32)b + (low >> 32);
	u64 right = (u32)a * (b >> 32) + (u32)left;

	return (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32);
}

/* The range takes the value that kmod/cursor.c gives it in @flow. */
static noinline __maybe_unused void
wr_expect_range(struct wr_comparison *c, const struct wr_range *r, u64 flow)
{
	u64 values = READ_ONCE(r->values), item = READ_ONCE(r->item);
	u64 pick = r->random ? wr_random(r->seed, flow) : flow;

	if (values)
		pick = r->random ? wr_scale(pick, values) : pick % values;
	if (item < WR_ITEMS)
		c->sent[item] += pick * r->step;
	c->key = c->key * (values ?: 0x9e3779b97f4a7c15ULL) + pick;
}

static noinline __maybe_unused void wr_expect(struct wr_comparison *c,
					      const struct wr_sent_stream *s)
{
	u64 flow = c->index / (READ_ONCE(s->flow_length) ?: 1);

	__builtin_memcpy(c->sent, s->item, sizeof(c->sent));
	c->key = 0;
	for (u32 i = 0; i < WR_FIELDS_MAX && i < s->nr_ranges; i++)
		wr_expect_range(c, &s->range[i], flow);
	/* A tag that was added or removed has no priority to compare. */
	if (!c->sent[WR_TAGS] || !c->got[WR_TAGS])
		c->sent[WR_PRIORITY] = c->got[WR_PRIORITY];
}

static noinline __maybe_unused void
wr_add_change(struct wr_comparison *c, const struct wr_sent_stream *s, u32 item,
	      u64 got)
{
	u32 bit = 1U << item & ~s->ignored;

	c->changed |= bit;
	if (bit & ~WR_ITEMS_FREE)
		c->change = wr_mix(wr_mix(c->change, bit), got);
}

static noinline __maybe_unused void
wr_find_changes(struct wr_comparison *c, const struct wr_sent_stream *s)
{
	c->changed = 0;
	c->change = 0;
	for (u32 i = 0; i < WR_ITEMS; i++)
		if (c->got[i] != c->sent[i])
			wr_add_change(c, s, i, c->got[i]);
}

/*
 * The first frame of a flow may be the damaged one, and has by then been counted.
 * So a frame that disagrees with it is called corrupt in its place, and takes a
 * vote away. A flow that has once come through unchanged has no policy.
 */
static noinline __maybe_unused enum wr_check wr_vote(struct wr_comparison *c,
						     u64 *flow)
{
	u64 key = c->key * 0x9e3779b97f4a7c15ULL & WR_FLOW_KEY;
	u64 change = c->change ? (c->change & WR_FLOW_CHANGE) | 0x100 : 0;
	u64 was = READ_ONCE(*flow), votes = was & WR_FLOW_VOTES;
	bool agrees = (was & WR_FLOW_CHANGE) == change;

	c->settled = !change;
	/* Another flow has the place, and may have another policy. */
	if (votes && (was & WR_FLOW_KEY) != key) {
		c->settled |= agrees && votes == WR_FLOW_SETTLED;
		return agrees || !change ? WR_SOUND : WR_UNCHECKED;
	}
	if (!votes || agrees) {
		votes = change && votes < WR_FLOW_SETTLED ? votes + 1 :
							    WR_FLOW_SETTLED;
		if (was != (key | change | votes))
			WRITE_ONCE(*flow, key | change | votes);
		c->settled = votes == WR_FLOW_SETTLED;
		return WR_SOUND;
	}
	if (!change && votes == 1)
		WRITE_ONCE(*flow, key | WR_FLOW_SETTLED);
	else if (!change || votes < WR_FLOW_SETTLED)
		WRITE_ONCE(*flow, was - 1);
	c->settled = false;
	return WR_CORRUPT;
}

static noinline __maybe_unused void wr_change_note(struct wr_change *to,
						   u64 sent, u64 got, u8 seen)
{
	bool same = to->sent == sent && to->got == got;

	if (seen < to->seen)
		return;
	if (seen > to->seen)
		to->others = false;
	else if (!same && !to->others)
		to->others = true;
	if (seen > to->seen || sent < to->sent) {
		to->sent = sent;
		to->got = got;
		to->seen = seen;
	}
}

static noinline __maybe_unused void
wr_note_changes(struct wr_reference *ref, const struct wr_comparison *c)
{
	for (u32 i = 0; i < WR_ITEMS; i++)
		if (READ_ONCE(c->changed) >> i & 1)
			wr_change_note(&ref->change[i], c->sent[i], c->got[i],
				       1 + (c->settled |
					    (WR_ITEMS_FREE >> i & 1)));
}

/* Judges a frame from @source, whose bytes after the stamp have matched @payload. */
static noinline __maybe_unused enum wr_check
wr_compare(struct wr_reference *ref, const struct wr_source *source,
	   const struct wr_payload *payload, struct wr_comparison *c)
{
	struct wr_sent_stream *s =
		wr_reference_at(ref, source->stream_at, sizeof(*s));
	enum wr_check check = WR_SOUND;
	u64 *flow;

	c->settled = false;
	wr_read_link(c);
	wr_read_ip(c);
	if (!s || !wr_packet_is_sound(c, payload))
		return WR_CORRUPT;
	wr_expect(c, s);
	wr_find_changes(c, s);
	flow = wr_reference_pick(ref, s->flows_at, READ_ONCE(s->nr_flows),
				 c->key, sizeof(*flow));
	if (c->change && s->has_no_policy)
		return WR_CORRUPT;
	if (c->change && !s->has_policy)
		s->has_policy = true;
	if (flow && !s->routed) {
		/* Its flow may have come unchanged before, with no vote to show it. */
		bool unsure = c->change && s->in_bulk && !READ_ONCE(*flow);

		check = wr_vote(c, flow);
		if (unsure)
			check = WR_UNCHECKED;
	} else {
		c->settled = true;
	}
	if (c->changed && check != WR_CORRUPT)
		wr_note_changes(ref, c);
	return check;
}

/* Whether @item of @c has a value that frames of @s have. */
static inline bool wr_item_fits(const struct wr_comparison *c,
				const struct wr_sent_stream *s, u32 item)
{
	u64 values = 1;

	for (u32 i = 0; i < WR_FIELDS_MAX && i < s->nr_ranges; i++)
		if (s->range[i].item == item)
			values = s->range[i].values;
	/* Routers lower it. A probe, which may have a stream's ports, starts at 255. */
	if (item == WR_TTL)
		return c->got[item] < s->item[item] + values;
	return c->got[item] - s->item[item] <= values - 1;
}

/* Whether a frame that has lost its stamp has the headers of some flow of @s. */
static inline bool wr_headers_fit(const struct wr_comparison *c,
				  const struct wr_sent_stream *s)
{
	u32 ignored = (s->ignored & ~(1U << WR_TTL)) | 1 << WR_TAGS |
		      1 << WR_LABELS;

	for (u32 i = 0; i <= WR_TCP_SEQ; i++)
		if (!(ignored >> i & 1) && !wr_item_fits(c, s, i))
			return false;
	return c->tcp == s->tcp;
}

#endif
