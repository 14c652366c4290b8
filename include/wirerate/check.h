/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Verifies the checksums of a stamped frame. An adapter's word for them covers
 * the cable, but not the bus that the frame crosses afterwards.
 *
 * Words are added in the machine's own order, which an Internet checksum allows.
 */
#ifndef WIRERATE_CHECK_H
#define WIRERATE_CHECK_H

#include "stamp.h"

#define WR_IPV4_LEN 20
#define WR_IPV6_LEN 40
/* The IP packet that fills a frame of 64 bytes. */
#define WR_SHORTEST_LEN 46

enum wr_check {
	WR_SOUND,
	WR_CORRUPT,
	WR_UNCHECKED, /* it has no checksum that can be verified */
	WR_UNSUMMED, /* the sum of its cover decides */
};

/* What the UDP or TCP checksum covers: the IP addresses, and all after them. */
struct wr_cover {
	u32 skip; /* from the IP header to there */
	u32 len;
	u64 sum; /* of the rest of the pseudo-header */
};

static inline u64 wr_word(const u8 *p)
{
	u32 word;

	wr_load(word, p);
	return word;
}

static inline u64 wr_sum16(const u8 *p)
{
	return wr_word(p) + wr_word(p + 4) + wr_word(p + 8) + wr_word(p + 12);
}

/*
 * A sound sum is a multiple of 0xffff. Multiplying by the inverse of an odd
 * number takes its multiples, and nothing else, to the bottom of the range.
 */
static inline bool wr_sum_is_sound(u64 sum)
{
	return sum * 0xfffefffefffeffffULL <= 0x0001000100010001ULL;
}

static __always_inline bool wr_ipv4_is_sound(const u8 *ip)
{
	return wr_sum_is_sound(wr_sum16(ip) + wr_word(ip + 16));
}

/* The shortest frames come fastest, so their sum is written out. */
static __always_inline bool wr_shortest_is_sound(const u8 *ip, u32 protocol)
{
	u16 last;

	wr_load(last, ip + WR_SHORTEST_LEN - 2);
	return wr_sum_is_sound(
		wr_sum16(ip + 12) + wr_sum16(ip + 28) + last +
		wr_wire16(WR_SHORTEST_LEN - WR_IPV4_LEN + protocol));
}

/*
 * Checks the frame in which @stamp was found. It has @room bytes from its IP
 * header on, and those before @end can be read in place.
 */
static __always_inline enum wr_check
wr_check_frame(const struct wr_stamp *stamp, const u8 *end, u32 room,
	       struct wr_cover *cover)
{
	const u8 *ip = stamp->ip;
	u32 header, len;

	if (stamp->ipv6) {
		header = WR_IPV6_LEN;
		cover->skip = 8;
		len = WR_IPV6_LEN + wr_be16(ip + 4);
	} else {
		/* We send neither options nor fragments. */
		if (ip[0] != 0x45)
			return WR_UNCHECKED;
		if (!wr_ipv4_is_sound(ip))
			return WR_CORRUPT;
		if (ip[6] & 0x20)
			return WR_UNCHECKED;
		header = WR_IPV4_LEN;
		cover->skip = 12;
		len = wr_be16(ip + 2);
		if (len == WR_SHORTEST_LEN && ip + WR_SHORTEST_LEN <= end &&
		    !stamp->no_checksum)
			return wr_shortest_is_sound(ip, stamp->protocol) ?
				       WR_SOUND :
				       WR_CORRUPT;
	}
	if (len > room || len < header)
		return WR_CORRUPT;
	if (stamp->no_checksum)
		return WR_UNCHECKED;
	cover->len = len - cover->skip;
	cover->sum = wr_wire16(len - header + stamp->protocol);
	return WR_UNSUMMED;
}

#endif
