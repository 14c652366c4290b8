// SPDX-License-Identifier: GPL-2.0
#include <linux/if_vlan.h>

#include "rx.h"
#include "verify.h"

static noinline enum wr_check wr_verify_sums(const struct wr_arrival *a,
					     u32 head_len)
{
	const struct sk_buff *skb = a->skb;
	u32 at = a->stamp.ip - a->head;
	struct wr_cover cover;
	enum wr_check check;
	__wsum sum;

	/* It came from software, which has left the checksum to an adapter. */
	if (unlikely(skb->ip_summed == CHECKSUM_PARTIAL))
		return WR_UNCHECKED;
	check = wr_check_frame(&a->stamp, a->head + head_len, skb->len - at,
			       &cover);
	if (check != WR_UNSUMMED)
		return check;
	sum = (__force __wsum)cover.sum;
	at += cover.skip;
	if (skb_is_nonlinear(skb))
		sum = skb_checksum(skb, at, cover.len, sum);
	else
		sum = csum_partial(skb->data + at, cover.len, sum);
	return csum_fold(sum) ? WR_CORRUPT : WR_SOUND;
}

static noinline bool wr_bytes_match(const u8 *got, const u8 *sent, u32 len)
{
	return wr_same(got, NULL, sent, len);
}

static noinline bool wr_pieces_match(const struct sk_buff *skb, u32 at,
				     const u8 *sent, u32 len)
{
	struct skb_seq_state state;
	const u8 *piece;
	bool same = true;

	skb_prepare_seq_read((struct sk_buff *)skb, at, at + len, &state);
	for (u32 done = 0, n; same && done < len; done += n) {
		n = skb_seq_read(done, &piece, &state);
		if (!n)
			return false;
		n = min(n, len - done);
		same = wr_bytes_match(piece, sent + done, n);
	}
	skb_abort_seq_read(&state);
	return same;
}

/* Whether @skb has @payload from @at on. */
static __always_inline bool wr_payload_matches(struct wr_reference *ref,
					       const struct wr_payload *payload,
					       const struct sk_buff *skb,
					       u32 at)
{
	u32 len = READ_ONCE(payload->len);
	const u8 *sent = wr_reference_at(ref, payload->at, len);

	if (unlikely(!sent))
		return false;
	if (unlikely(at + len > skb_headlen(skb)))
		return at + len <= skb->len &&
		       wr_pieces_match(skb, at, sent, len);
	/* That of the shortest frames, which come fastest. */
	if (len == 4)
		return wr_same(skb->data + at, NULL, sent, 4);
	return wr_same(skb->data + at, NULL, sent, len);
}

static __always_inline u32 wr_tag_taken_off(const struct sk_buff *skb)
{
	if (likely(!skb_vlan_tag_present(skb)))
		return 0;
	return ntohs(skb->vlan_proto) << 16 | skb_vlan_tag_get(skb);
}

/* Copies the headers as they were on the wire, and @stamp_len bytes more. */
static noinline struct wr_comparison *
wr_comparison_of(struct wr_rx *rx, const struct wr_arrival *a, u32 stamp_len)
{
	struct wr_comparison *c = &this_cpu_ptr(rx->cpu)->comparison;
	u32 tag = wr_tag_taken_off(a->skb), ip_at = a->stamp.ip - a->head;
	u8 *p = c->head + 2 * ETH_ALEN;

	c->ipv6 = a->stamp.ipv6;
	c->tcp = a->stamp.protocol == IPPROTO_TCP;
	c->joined = skb_is_gso(a->skb);
	c->unsummed = c->joined || a->skb->ip_summed == CHECKSUM_PARTIAL;
	c->room = a->skb->len - ip_at;
	if (a->skb->dev->features & NETIF_F_RXFCS)
		c->room -= ETH_FCS_LEN;
	memcpy(c->head, skb_mac_header(a->skb), 2 * ETH_ALEN);
	if (tag) {
		put_unaligned_be32(tag, p);
		p += VLAN_HLEN;
	}
	put_unaligned(a->skb->protocol, (__be16 *)p);
	p += sizeof(__be16);
	c->ip_at = p - c->head + ip_at;
	memcpy(p, a->head, a->stamp.payload - a->head + stamp_len);
	return c;
}

/* The part of the stamp that is in the payload. */
static u32 wr_stamp_len(const struct wr_stamp *stamp)
{
	return stamp->protocol == IPPROTO_TCP ? WR_STAMP_TCP_LEN : WR_STAMP_LEN;
}

static bool wr_is_comparable(const struct wr_arrival *a)
{
	return (a->stamp.ipv6 || wr_ipv4_is_plain(a->stamp.ip)) &&
	       !wr_source_is_adrift(a->source, a->stamp.seq,
				    ktime_get_coarse_ns());
}

static __always_inline struct wr_digest wr_digest_of(const struct wr_arrival *a,
						     bool ipv6, bool tcp)
{
	u32 ip_at = a->stamp.ip - a->head;
	u64 hash = wr_digest_link(skb_mac_header(a->skb),
				  wr_tag_taken_off(a->skb),
				  a->skb->len - ip_at);

	for (u32 at = 0; unlikely(at < ip_at); at += 4)
		hash = wr_mix(hash, wr_word(a->head + at));
	return wr_digest_ip(hash, a->stamp.ip, ipv6, tcp, a->source->segmented);
}

/* Whether its headers have been accepted before, and it has the right payload. */
static __always_inline bool wr_is_known_as(struct wr_reference *ref,
					   const struct wr_arrival *a,
					   bool ipv6, bool tcp)
{
	u64 index = wr_source_index(a->source, a->stamp.seq);
	const struct wr_known *known = wr_known_of(ref, a->source, index);
	struct wr_digest got;

	if (unlikely(!known))
		return false;
	got = wr_digest_of(a, ipv6, tcp);
	return wr_known_has(known, &got) &&
	       wr_payload_matches(ref, &known->payload, a->skb,
				  a->stamp.ip - a->head +
					  wr_stamped_len(ipv6, tcp));
}

static noinline bool wr_is_known(struct wr_reference *ref,
				 const struct wr_arrival *a)
{
	return wr_is_known_as(ref, a, a->stamp.ipv6,
			      a->stamp.protocol == IPPROTO_TCP);
}

static noinline enum wr_check
wr_verify_new(struct wr_rx *rx, const struct wr_arrival *a, u32 head_len)
{
	u64 index = wr_source_index(a->source, a->stamp.seq);
	struct wr_reference *ref = rx->reference;
	const struct wr_payload *payload = wr_payload_of(ref, a->source, index);
	struct wr_known *known = wr_known_of(ref, a->source, index);
	struct wr_comparison *c;
	enum wr_check check;

	if (!payload)
		return wr_verify_sums(a, head_len);
	if (!wr_is_comparable(a))
		return wr_verify_sums(a, head_len) == WR_CORRUPT ? WR_CORRUPT :
								   WR_UNCHECKED;
	c = wr_comparison_of(rx, a, wr_stamp_len(&a->stamp));
	c->index = index;
	if (!wr_payload_matches(ref, payload, a->skb,
				a->stamp.ip - a->head +
					wr_stamped_len(c->ipv6, c->tcp)))
		return WR_CORRUPT;
	check = wr_compare(ref, a->source, payload, c);
	if (known && c->settled && !c->unsummed && !a->stamp.no_checksum) {
		struct wr_digest got = wr_digest_of(a, c->ipv6, c->tcp);

		wr_known_set(known, &got);
	}
	return check;
}

enum wr_check wr_verify(struct wr_rx *rx, struct wr_arrival *a, u32 head_len)
{
	struct wr_reference *ref = rx->reference;

	a->source = wr_source_of(ref, a->stamp.stream);
	if (!a->source)
		return wr_verify_sums(a, head_len);
	/* Constants give the usual frames code of their own. */
	if (likely(!a->stamp.ipv6 && a->stamp.protocol == IPPROTO_UDP) ?
		    wr_is_known_as(ref, a, false, false) :
		    wr_is_known(ref, a))
		return WR_SOUND;
	return wr_verify_new(rx, a, head_len);
}

enum wr_check wr_verify_joined(struct wr_rx *rx, struct wr_arrival *a, u32 at,
			       u32 len, enum wr_check *headers)
{
	u32 stamp_len = wr_stamp_len(&a->stamp);
	struct wr_reference *ref = rx->reference;
	const struct wr_payload *payload;
	struct wr_comparison *c;
	u64 index;

	a->source = wr_source_of(ref, a->stamp.stream);
	if (!a->source || !wr_is_comparable(a))
		return WR_UNCHECKED;
	index = wr_source_index(a->source, a->stamp.seq);
	payload = wr_payload_of(ref, a->source, index);
	if (!payload)
		return WR_UNCHECKED;
	if (len != stamp_len + payload->len ||
	    !wr_payload_matches(ref, payload, a->skb, at + stamp_len))
		return WR_CORRUPT;
	if (*headers == WR_SOUND)
		return WR_SOUND;
	c = wr_comparison_of(rx, a, stamp_len);
	c->index = index;
	c->room = a->stamp.payload - a->stamp.ip + len;
	*headers = wr_compare(ref, a->source, payload, c);
	return *headers;
}

bool wr_verify_headers(struct wr_rx *rx, const struct wr_arrival *a,
		       u32 head_len)
{
	struct wr_reference *ref = rx->reference;
	const struct wr_sent_stream *s, *last = NULL;
	const struct wr_source *source;
	struct wr_comparison *c;

	if (!ref->nr_ids || !a->stamp.payload ||
	    a->stamp.payload > a->head + head_len)
		return false;
	c = wr_comparison_of(rx, a, 0);
	wr_read_link(c);
	wr_read_ip(c);
	for (u32 id = ref->first_id; (source = wr_source_of(ref, id)); id++) {
		s = wr_reference_at(ref, source->stream_at, sizeof(*s));
		if (s && s != last && source->stream_at && wr_headers_fit(c, s))
			return true;
		last = s;
	}
	return false;
}
