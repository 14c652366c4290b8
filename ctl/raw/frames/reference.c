// SPDX-License-Identifier: GPL-2.0
/* Tells a receiver what was sent, and puts the changes that it finds into words. */
#include "base/format.h"
#include "base/wire.h"
#include "raw/frames/frames.h"

/* The longest round of frames whose headers a receiver remembers. */
#define KNOWN_MAX 65536

/* Appends @len bytes of @data, or of zeros, and returns their offset. */
static u32 append(struct wr_reference **ref, const void *data, size_t len)
{
	size_t room = 8 * DIV_ROUND_UP(len, 8);
	u32 at = (*ref)->size;
	u8 *to;

	*ref = must(realloc(*ref, sizeof(**ref) + at + room));
	(*ref)->size += room;
	to = memset(wr_reference_at(*ref, at, len), 0, room);
	if (data)
		memcpy(to, data, len);
	return at;
}

struct wr_reference *reference_new(u32 first, u32 ids)
{
	struct wr_reference *ref = must(calloc(1, sizeof(*ref)));

	ref->first_id = first;
	ref->nr_ids = ids;
	append(&ref, NULL, ids * sizeof(struct wr_source));
	return ref;
}

/* Reads the headers with each field at its first value, and @moved at its second. */
static void read_items(const struct templates *all, const struct traffic *t,
		       const struct frame_field *moved, u64 *item)
{
	struct wr_comparison c = { .ip_at = all->ip_at,
				   .ipv6 = t->ipv6,
				   .tcp = t->proto == PROTO_TCP,
				   .unsummed = true };
	const struct frame_field *f = all->layout.field;

	memcpy(c.head, all->head, all->head_len);
	for (; f < all->layout.field + all->layout.nr_fields; f++)
		be_put(c.head + f->offset, f->width,
		       f->first + (f == moved ? f->step : 0));
	wr_read_link(&c);
	wr_read_ip(&c);
	memcpy(item, c.got, sizeof(c.got));
}

/* Fills in the headers of @s. Returns the frames after which all repeats, or 0 for too many. */
static u32 set_headers(struct wr_sent_stream *s, const struct templates *all,
		       const struct traffic *t)
{
	u64 round = all->n, item[WR_ITEMS];

	read_items(all, t, NULL, s->item);
	s->flow_length = MAX(t->flow_length, 1);
	s->nr_flows = 1;
	for (u32 i = 0; i < all->layout.nr_fields; i++) {
		const struct frame_field *f = &all->layout.field[i];
		u64 values = MIN(f->steps, KNOWN_MAX) + 1,
		    own = values * s->flow_length;
		struct wr_range *r = &s->range[s->nr_ranges++];

		*r = (struct wr_range){ .values = f->steps + 1,
					.seed = wr_random(t->seed, f->draw),
					.random = f->random };
		read_items(all, t, f, item);
		while (r->item < WR_ITEMS - 1 &&
		       item[r->item] == s->item[r->item])
			r->item++;
		r->step = item[r->item] - s->item[r->item];
		s->nr_flows = MIN(s->nr_flows * values, WR_FLOWS_MAX);
		if (f->random || own > KNOWN_MAX || round > KNOWN_MAX)
			round = KNOWN_MAX + 1;
		else
			round *= own / gcd(round, own);
	}
	return round > KNOWN_MAX ? 0 : round;
}

/* Returns what the stream's workers have in common. */
static struct wr_source add_stream(struct wr_reference **ref,
				   struct templates *all,
				   const struct traffic *t, bool routed)
{
	struct wr_source source = { .recent_ns = now_ns(),
				    .nr_payloads = all->n,
				    .segmented = t->engine ==
						 WIRERATE_ENGINE_OFFLOAD };
	struct wr_sent_stream s = { .tcp = t->proto == PROTO_TCP,
				    .routed = routed };
	u32 bytes_at = append(ref, all->bytes, all->nr_bytes);

	for (struct wr_payload *p = all->payload; p < all->payload + all->n;
	     p++) {
		p->sum = wr_wire16(~ip_checksum(all->bytes + p->at, p->len, 0));
		p->at += bytes_at;
	}
	s.ignored = (routed ? WR_ITEMS_OF_HOP : 0) |
		    (source.segmented ? WR_ITEMS_OF_SEGMENT : 0);
	source.nr_known = set_headers(&s, all, t);
	s.flows_at = append(ref, NULL, s.nr_flows * sizeof(u64));
	source.stream_at = append(ref, &s, sizeof(s));
	source.payloads_at =
		append(ref, all->payload, all->n * sizeof(*all->payload));
	/* These only save time, so they leave room for other streams. */
	if ((*ref)->size > WR_REFERENCE_MAX / 2)
		source.nr_known = 0;
	source.known_at =
		append(ref, NULL, source.nr_known * sizeof(struct wr_known));
	for (u32 i = 0; i < source.nr_known; i++)
		wr_known_of(*ref, &source, i)->payload =
			all->payload[i % all->n];
	return source;
}

bool reference_add(struct wr_reference **ref, const struct id_group *group)
{
	u32 size = (*ref)->size;
	struct wr_source source;
	struct templates all;
	struct traffic t;

	if (group->ids > (*ref)->nr_ids ||
	    group->first - (*ref)->first_id > (*ref)->nr_ids - group->ids ||
	    traffic_from_options(&t, &group->spec) ||
	    templates_make(&all, &t, "the sender", MIN(group->mtu, FRAME_MAX),
			   group->first))
		return false;
	source = add_stream(ref, &all, &t, group->routed);
	templates_free(&all);
	if ((*ref)->size > WR_REFERENCE_MAX) {
		(*ref)->size = size;
		return false;
	}
	for (u32 i = 0; i < group->ids; i++) {
		source.recent =
			wr_stretch_start(t.count ?: UINT64_MAX, group->ids, i);
		source.first = source.recent;
		*wr_source_of(*ref, group->first + i) = source;
	}
	return true;
}

/* The outermost first, with S for 802.1ad: S10.100. */
static struct fmt fmt_tags(u64 tags)
{
	struct fmt f = {};

	for (int shift = 48, len = 0; shift >= 0; shift -= 16)
		if (tags >> shift)
			len += sprintf(f.s + len, "%s%s%llu", len ? "." : "",
				       tags >> shift & WR_TAG_8021AD ? "S" : "",
				       tags >> shift & 0xfff);
	return f;
}

void reference_describe(const struct wr_change *changes, bool damaged,
			struct line_array *lines)
{
	static const struct {
		const char *text;
		bool has_values;
	} words[WR_ITEMS] = {
		[WR_DST_MAC] = { "destination MAC rewritten" },
		[WR_SRC_MAC] = { "source MAC rewritten" },
		[WR_LABELS] = { "MPLS labels changed" },
		[WR_TTL] = { "TTL", true },
		[WR_SRC_NET... WR_SRC] = { "source address rewritten" },
		[WR_DST_NET... WR_DST] = { "destination address rewritten" },
		[WR_SRC_PORT] = { "source port rewritten" },
		[WR_DST_PORT] = { "destination port rewritten" },
		[WR_IP_ID] = { "IP id rewritten" },
		[WR_IP_FLAGS] = { "IP flags or flow label changed" },
		[WR_TCP_SEQ] = { "TCP sequence number rewritten" },
		[WR_NO_CHECKSUM] = { "UDP checksum removed" },
		[WR_PRIORITY] = { "VLAN priority", true },
		[WR_DSCP] = { "DSCP", true },
		[WR_ECN] = { "ECN", true },
	};

	for (int i = 0; i < WR_ITEMS; i++) {
		struct wr_change c = changes[i];
		const char *more = c.others ? ", among others" : "";
		char text[TEXTF_MAX];

		if (c.seen <= damaged)
			continue;
		if (i == WR_TAGS && c.sent && c.got)
			format_into(text, "VLAN %s arrives as %s%s",
				    fmt_tags(c.sent).s, fmt_tags(c.got).s,
				    more);
		else if (i == WR_TAGS)
			format_into(text, "VLAN %s %s%s",
				    fmt_tags(c.sent | c.got).s,
				    c.sent ? "removed" : "added", more);
		else if (words[i].has_values)
			format_into(text, "%s %llu arrives as %llu%s",
				    words[i].text, c.sent, c.got, more);
		else
			format_into(text, "%s", words[i].text);
		if (!lines_have(lines, text))
			line_add(lines, "%s", text);
	}
}
