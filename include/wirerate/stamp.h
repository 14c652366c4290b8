/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stamp, and how to find it in a frame. This layout is fixed for good:
 *
 *   byte   0       3        6          10     14
 *          | magic | stream | sequence | time |      all big-endian
 *
 * It opens the payload of a UDP datagram. A TCP-shaped frame of 64 bytes has
 * room for only 6, so there bytes 0-1 are the window, 2-3 the urgent pointer
 * and 10-13 the acknowledgment number, and bytes 4-9 open the payload.
 */
#ifndef WIRERATE_STAMP_H
#define WIRERATE_STAMP_H

#include <asm/byteorder.h>

#include "types.h"

#define WR_STAMP_MAGIC 0xf7a5c3
#define WR_STAMP_LEN 14
#define WR_STAMP_TCP_LEN 6
/* The time is the sender's CLOCK_MONOTONIC, and wraps every 34 seconds. */
#define WR_STAMP_TICK_NS 8

/* pktgen's header is this magic, a sequence number, seconds, microseconds. */
#define WR_PKTGEN_MAGIC 0xbe9be955
#define WR_PKTGEN_LEN 16

/* Stream ids have 24 bits. These stand in for frames that carry none. */
#define WR_STREAM_IDS 0x1000000U
#define WR_STREAM_PKTGEN WR_STREAM_IDS
#define WR_STREAM_UNSTAMPED (WR_STREAM_IDS + 1)

#define WR_MAX_TAGS 4
#define WR_MAX_LABELS 16
/* No stamp ends further than this past the Ethernet header. */
#define WR_STAMP_REACH (4 * (WR_MAX_TAGS + WR_MAX_LABELS) + 60 + 32)

struct wr_stamp {
	u32 stream, seq, time;
	const u8 *ip; /* the IP header */
	const u8 *payload; /* of the UDP datagram or TCP segment */
	u32 protocol;
	bool ipv6, no_checksum;
};

#ifdef __bpf__
/* Told that a load is unaligned, the compiler would do it byte by byte. */
#define wr_load(v, p) ((v) = *(const typeof(v) *)(p))
#else
#define wr_load(v, p) __builtin_memcpy(&(v), p, sizeof(v))
#endif

static inline u32 wr_be16(const u8 *p)
{
	__be16 v;

	wr_load(v, p);
	return __be16_to_cpu(v);
}

/* What loading @value from a frame gives, before its bytes are put in order. */
static inline u32 wr_wire16(u16 value)
{
	__be16 v = __cpu_to_be16(value);
	u16 word;

	wr_load(word, &v);
	return word;
}

static inline u32 wr_be32(const u8 *p)
{
	__be32 v;

	wr_load(v, p);
	return __be32_to_cpu(v);
}

/* Reads the stamp at @p, whatever its magic. */
static inline void wr_stamp_read(const u8 *p, struct wr_stamp *stamp)
{
	stamp->stream = wr_be32(p + 2) % WR_STREAM_IDS;
	stamp->seq = wr_be32(p + 6);
	stamp->time = wr_be32(p + 10);
}

static inline bool wr_stamp_from_udp(const u8 *udp, const u8 *end,
				     struct wr_stamp *stamp)
{
	const u8 *p = udp + 8;

	stamp->payload = p;
	if (p + WR_STAMP_LEN > end)
		return false;
	stamp->no_checksum = !wr_be16(udp + 6);
	if (wr_be32(p) == WR_PKTGEN_MAGIC) {
		stamp->stream = WR_STREAM_PKTGEN;
		stamp->seq = wr_be32(p + 4);
		stamp->time = 0;
		return true;
	}
	wr_stamp_read(p, stamp);
	return wr_be32(p) >> 8 == WR_STAMP_MAGIC;
}

static inline bool wr_stamp_from_tcp(const u8 *tcp, const u8 *end,
				     struct wr_stamp *stamp)
{
	const u8 *p = tcp + 20;

	stamp->payload = p;
	/* Ours has no options, and no flag but ACK. */
	if (p + WR_STAMP_TCP_LEN > end || wr_be16(tcp + 12) != 0x5010)
		return false;
	stamp->no_checksum = false;
	stamp->stream = tcp[19] << 16 | wr_be16(p);
	stamp->seq = wr_be32(p + 2);
	stamp->time = wr_be32(tcp + 8);
	return (wr_be16(tcp + 14) << 8 | tcp[18]) == WR_STAMP_MAGIC;
}

/* Steps over VLAN tags and MPLS labels, and updates @type to match. */
static inline const u8 *wr_skip_tags(const u8 *p, const u8 *end, u32 *type)
{
	for (int i = 0; i < WR_MAX_TAGS; i++) {
		if ((*type != 0x8100 && *type != 0x88a8) || p + 4 > end)
			break;
		*type = wr_be16(p + 2);
		p += 4;
	}
	for (int i = 0; i < WR_MAX_LABELS; i++) {
		if (*type != 0x8847 || p + 5 > end)
			break;
		/* Under the last label, only the version says what follows. */
		if (p[2] & 1)
			*type = p[4] >> 4 == 6 ? 0x86dd : 0x0800;
		p += 4;
	}
	return p;
}

/*
 * Looks for a stamp in the bytes from @p to @end, which follow an Ethernet
 * header of type @type. It reads nothing outside them, whatever they hold.
 * In UDP or TCP with no stamp, it still sets all that tells where the headers are.
 */
static __always_inline bool wr_stamp_find(const u8 *p, const u8 *end, u32 type,
					  struct wr_stamp *stamp)
{
	p = wr_skip_tags(p, end, &type);
	if (p + 20 > end)
		return false;
	stamp->ip = p;
	stamp->ipv6 = type == 0x86dd;
	if (type == 0x0800 && p[0] >= 0x45 && p[0] <= 0x4f) {
		/* Only the first fragment has a transport header. */
		if (wr_be16(p + 6) & 0x1fff)
			return false;
		stamp->protocol = p[9];
		p += (p[0] & 0xf) << 2;
	} else if (type == 0x86dd) {
		stamp->protocol = p[6];
		p += 40;
	} else {
		return false;
	}
	if (stamp->protocol == 17)
		return wr_stamp_from_udp(p, end, stamp);
	return stamp->protocol == 6 && wr_stamp_from_tcp(p, end, stamp);
}

#endif
