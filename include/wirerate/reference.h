/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a receiver knows of the frames that were sent. Frame N of a stream depends
 * only on N, and the stamp gives N. So the stamp tells which payload the frame
 * must have, and the value of each field of its headers.
 *
 * The controller makes a reference as one block, whose parts find each other by
 * offsets. The kernel trusts none of it: every offset goes through
 * wr_reference_at(), and every count is tested where it is used.
 *
 * All CPUs share it, with no lock. Once the flows have settled it is only read.
 */
#ifndef WIRERATE_REFERENCE_H
#define WIRERATE_REFERENCE_H

#include "check.h"
#include "seq.h"

#define WR_REFERENCE_MAX (4 << 20)
/* The longest frame that BPF compares. The verifier needs a bound. */
#define WR_BPF_LEN 4096
/* BPF tests only where a part starts, and has this much to spare after the block. */
#define WR_BPF_SPARE (2 * WR_BPF_LEN)
#define WR_FIELDS_MAX 32
/* Flows whose changes are followed. A prime, so that ranges in step spread over it. */
#define WR_FLOWS_MAX 8191

/* In less time than this, no worker gets through half of its sequence numbers. */
#define WR_SOURCE_SILENCE_NS 10000000000LL
#define WR_SOURCE_FOLLOW_NS 1000000000LL

/* Hides a value from the compiler, whose rewriting the verifier could not follow. */
static __always_inline u64 wr_opaque(u64 value)
{
#ifdef __bpf__
	asm volatile("" : "+r"(value));
#endif
	return value;
}

/* The parts of a frame's headers, each as a number. */
enum wr_item {
	WR_DST_MAC,
	WR_SRC_MAC,
	WR_TAGS, /* 16 bits for each, the innermost lowest: the id and WR_TAG_* */
	WR_LABELS, /* a hash */
	WR_TTL,
	WR_SRC_NET, /* the upper half of an IPv6 address */
	WR_SRC,
	WR_DST_NET,
	WR_DST,
	WR_SRC_PORT,
	WR_DST_PORT,
	WR_IP_ID,
	WR_IP_FLAGS, /* of IPv6, the version and the flow label */
	WR_TCP_SEQ,
	WR_NO_CHECKSUM,
	WR_PRIORITY, /* of the innermost tag */
	WR_DSCP,
	WR_ECN,
	WR_ITEMS
};

#define WR_TAG_8021Q 0x1000
#define WR_TAG_8021AD 0x2000

/* Sets of items, as bits. */
enum {
	/* A device may change these in any frame. One that cuts frames up sets ids. */
	WR_ITEMS_FREE = 1 << WR_TTL | 1 << WR_PRIORITY | 1 << WR_DSCP |
			1 << WR_ECN | 1 << WR_IP_ID,
	/* What every router changes. */
	WR_ITEMS_OF_HOP = (2 << WR_TTL) - 1,
	/* What an adapter changes when it cuts segments. */
	WR_ITEMS_OF_SEGMENT = 1 << WR_IP_ID | 1 << WR_TCP_SEQ,
};

/* Of the changes to one item, that of the lowest value. */
struct wr_change {
	u64 sent, got;
	u8 seen; /* 1, or 2 once it is known to be no damage */
	bool others;
};

/* The block follows this. It opens with a wr_source for each stream id. */
struct wr_reference {
	u32 size, first_id, nr_ids;
	struct wr_change change[WR_ITEMS];
};

/* One worker of a sender. */
struct wr_source {
	u64 recent, recent_ns; /* the index of a frame that came lately */
	u32 first; /* the low bits of the index of its frame 0 */
	u32 stream_at; /* 0 if nothing is known of this id */
	u32 payloads_at, nr_payloads; /* one for each template */
	u32 known_at,
		nr_known; /* one for each frame until they repeat, or none */
	u8 segmented; /* by the adapter */
	u8 adrift; /* after a long silence, its index may be laps out */
};

/* The bytes after the stamp. */
struct wr_payload {
	u32 at;
	u16 len, sum;
};

/* A range of values in the headers, as it moves an item. */
struct wr_range {
	u64 values; /* 0 stands for 2^64 */
	u64 step, seed;
	u32 item;
	u8 random;
};

struct wr_sent_stream {
	u64 item[WR_ITEMS]; /* with each range at its first value */
	u32 ignored; /* items, as bits */
	u32 flow_length, flows_at, nr_flows, nr_ranges;
	u8 tcp;
	u8 routed; /* so no change of headers is damage */
	u8 has_policy; /* some flow has been voted on as changed */
	u8 in_bulk; /* some frames came unchanged, and were not voted on */
	u8 has_no_policy; /* every flow has come so */
	struct wr_range range[WR_FIELDS_MAX];
};

/* Headers that compare.h has accepted, so that the next like them need only a look-up. */
struct wr_known {
	u64 hash;
	u32 sum; /* what the checksum and the stamp must be added to */
	u32 last; /* for XDP: the last four bytes of a shortest frame, its whole payload */
	struct wr_payload payload; /* a copy, which saves a second division */
};

/* A frame's headers, in the form in which they are looked up. */
struct wr_digest {
	u64 hash; /* of all but the stamp and the checksum that covers it */
	u64 sum; /* of those two */
};

static __always_inline void *wr_reference_at(struct wr_reference *ref, u64 at,
					     u32 len)
{
	at = wr_opaque(at);
#ifdef __bpf__
	/* The verifier must see the bound before the sum. */
	return at > WR_REFERENCE_MAX ? NULL : (u8 *)(ref + 1) + wr_opaque(at);
#else
	return at + len > ref->size ? NULL : (u8 *)(ref + 1) + at;
#endif
}

/* Item @index % @n of the array at @at; NULL if there is none. */
static __always_inline void *wr_reference_pick(struct wr_reference *ref, u32 at,
					       u32 n, u64 index, u32 size)
{
	if (!n)
		return NULL;
	/* A division takes as long as all the rest. */
	index = wr_opaque(n) == 1 ? 0 : index % n;
	return wr_reference_at(ref, at + index * size, size);
}

/* Its stream_at may still say that nothing is known. Then it has no arrays. */
static __always_inline struct wr_source *wr_source_of(struct wr_reference *ref,
						      u32 stream)
{
	u64 i = stream - ref->first_id;

	if (i >= ref->nr_ids)
		return NULL;
	return wr_reference_at(ref, i * sizeof(struct wr_source),
			       sizeof(struct wr_source));
}

static __always_inline u64 wr_source_index(const struct wr_source *s, u32 seq)
{
	u64 recent = READ_ONCE(s->recent);

	return recent + (s32)(seq + s->first - (u32)recent);
}

/* Whether frame @seq, which comes at @now, may be in another lap than it seems. */
static __always_inline bool wr_source_is_adrift(struct wr_source *s, u32 seq,
						u64 now)
{
	if ((s64)(now - s->recent_ns) > WR_SOURCE_SILENCE_NS &&
	    seq + s->first - (u32)s->recent > WR_SEQ_NEAR)
		s->adrift = true;
	return s->adrift;
}

/* Keeps count of the laps. It needs a frame now and then, and not each. */
static __always_inline void wr_source_follow(struct wr_source *s, u32 seq,
					     u64 now)
{
	if (__builtin_expect((s64)(now - s->recent_ns) < WR_SOURCE_FOLLOW_NS,
			     1))
		return;
	wr_source_is_adrift(s, seq, now);
	WRITE_ONCE(s->recent, wr_source_index(s, seq));
	WRITE_ONCE(s->recent_ns, now);
}

static __always_inline const struct wr_payload *
wr_payload_of(struct wr_reference *ref, const struct wr_source *s, u64 index)
{
	return wr_reference_pick(ref, s->payloads_at, READ_ONCE(s->nr_payloads),
				 index, sizeof(struct wr_payload));
}

static __always_inline struct wr_known *
wr_known_of(struct wr_reference *ref, const struct wr_source *s, u64 index)
{
	return wr_reference_pick(ref, s->known_at, READ_ONCE(s->nr_known),
				 index, sizeof(struct wr_known));
}

/* The bytes from the IP header to the end of the stamp. */
static __always_inline u32 wr_stamped_len(bool ipv6, bool tcp)
{
	return (ipv6 ? WR_IPV6_LEN : WR_IPV4_LEN) +
	       (tcp ? 20 + WR_STAMP_TCP_LEN : 8 + WR_STAMP_LEN);
}

static __always_inline u64 wr_long(const u8 *p)
{
	u64 word;

	wr_load(word, p);
	return word;
}

static __always_inline u64 wr_short(const u8 *p)
{
	u16 word;

	wr_load(word, p);
	return word;
}

static __always_inline bool wr_differ32(const u8 *a, const u8 *b)
{
	return wr_long(a) != wr_long(b) || wr_long(a + 8) != wr_long(b + 8) ||
	       wr_long(a + 16) != wr_long(b + 16) ||
	       wr_long(a + 24) != wr_long(b + 24);
}

static __always_inline bool wr_differ128(const u8 *a, const u8 *b)
{
	return wr_differ32(a, b) || wr_differ32(a + 32, b + 32) ||
	       wr_differ32(a + 64, b + 64) || wr_differ32(a + 96, b + 96);
}

/* Compares the @n bytes from @at: 1, 4, 32 or 256. */
static __always_inline bool wr_differ(const u8 *got, const u8 *end,
				      const u8 *sent, u64 at, u64 n)
{
#ifdef __bpf__
	/*
	 * The verifier needs an end to each loop, and a test of each read, even
	 * where the compiler could prove it from another.
	 */
	at = wr_opaque(at);
	if (at >= (n == 256 ? WR_BPF_LEN : 8 * n) || got + at + n > end)
		return true;
#endif
	got += at;
	sent += at;
	if (n < 32)
		return n == 1 ? *got != *sent : wr_word(got) != wr_word(sent);
	if (n == 32)
		return wr_differ32(got, sent);
	return wr_differ128(got, sent) || wr_differ128(got + 128, sent + 128);
}

/* For @len of at least @n. The last @n come first, and the loop may overlap them. */
static __always_inline bool wr_same_by(const u8 *got, const u8 *end,
				       const u8 *sent, u64 len, u64 n)
{
	u64 last = wr_opaque(len - n);

	if (wr_differ(got, end, sent, last, n))
		return false;
	for (u64 at = 0; at < last; at = wr_opaque(at + n))
		if (wr_differ(got, end, sent, at, n))
			return false;
	return true;
}

/*
 * Whether @len bytes at @got, in a frame that stops at @end, are those at @sent.
 * The kernel's memcmp() goes byte by byte, and BPF has none.
 */
static __always_inline bool wr_same(const u8 *got, const u8 *end,
				    const u8 *sent, u64 len)
{
	u64 odd = wr_opaque(len % 256);

	if (len < 4)
		return !len || wr_same_by(got, end, sent, len, 1);
	if (len < 32)
		return wr_same_by(got, end, sent, len, 4);
	for (u64 at = odd; at < len; at = wr_opaque(at + 256))
		if (wr_differ(got, end, sent, at, 256))
			return false;
	return wr_same_by(got, end, sent, odd < 32 ? 32 : odd, 32);
}

/* Each step can be undone, so a change within one word always changes the digest. */
static __always_inline u64 wr_mix(u64 digest, u64 word)
{
	const u64 odd = 0x9e3779b97f4a7c15ULL;

	return __builtin_bswap64((digest ^ word) * odd) * odd;
}

/*
 * Starts the digest of a frame with @room bytes from its IP header on. @tag is
 * one that was taken off. Any other tags and labels are to be mixed in next.
 */
static __always_inline u64 wr_digest_link(const u8 *mac, u32 tag, u32 room)
{
	return wr_mix(wr_mix((u64)tag << 32 | room, wr_long(mac)),
		      wr_long(mac + 6));
}

/* Ends the @digest with the headers from @ip on. */
static __always_inline struct wr_digest
wr_digest_ip(u64 digest, const u8 *ip, bool ipv6, bool tcp, bool segmented)
{
	const u8 *l4 = ip + (ipv6 ? WR_IPV6_LEN : WR_IPV4_LEN);
	u64 first = wr_long(ip), second = wr_long(ip + 8), sum;

	if (__builtin_expect(segmented, 0) && !ipv6) {
		/* Without the id, and the checksum if it is right. */
		first = wr_word(ip) << 16 | wr_short(ip + 6);
		second = wr_word(ip + 12) << 17 | wr_short(ip + 8) << 1 |
			 wr_ipv4_is_sound(ip);
	}
	digest = wr_mix(wr_mix(digest, first), second);
	if (ipv6)
		digest = wr_mix(wr_mix(digest, wr_long(ip + 16)),
				wr_long(ip + 24)) ^
			 wr_word(ip + 32);
	digest = wr_mix(ipv6 ? wr_mix(digest, 0) : digest, wr_long(l4 - 4));
	if (tcp) {
		digest ^= segmented ? 0 : wr_word(l4 + 4);
		sum = wr_sum16(l4 + 4) + wr_word(l4 + 20) + wr_short(l4 + 24);
	} else {
		digest ^= wr_short(l4 + 4);
		sum = wr_sum16(l4 + 6);
	}
	return (struct wr_digest){ digest, sum };
}

static __always_inline bool wr_known_has(const struct wr_known *known,
					 const struct wr_digest *got)
{
	return known->hash == got->hash &&
	       wr_sum_is_sound(known->sum + got->sum);
}

static __always_inline void wr_known_set(struct wr_known *known,
					 const struct wr_digest *got)
{
	known->sum = 0xffff - got->sum % 0xffff;
	known->hash = got->hash;
}

#endif
