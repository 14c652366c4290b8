/* SPDX-License-Identifier: GPL-2.0 */
/* Packet arithmetic: checksums, header parsing and the RSS hash. */
#ifndef FRAME_H
#define FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	PROTO_TCP = 6,
	PROTO_UDP = 17,
	ETHERTYPE_VLAN = 0x8100
};

/* What a receiver makes of a frame. Fields it could not find are zero. */
struct frame_info {
	unsigned int ip_version;
	unsigned int protocol; /* TCP or UDP, and not a fragment */
	bool ip_sum_bad, has_l4_sum, l4_sum_bad;
	uint8_t tuple[36]; /* both addresses, then both ports */
	unsigned int address_bytes;
	size_t l3, l4, payload, end; /* offsets, if the protocol is known */
};

static inline unsigned int get16(const uint8_t *p)
{
	return p[0] << 8 | p[1];
}

static inline void put16(uint8_t *p, unsigned int value)
{
	p[0] = value >> 8;
	p[1] = value;
}

/* The Internet checksum of the bytes, with `seed` added to the sum first. */
unsigned int inet_checksum(const uint8_t *p, size_t len, uint32_t seed);
uint32_t sctp_checksum(const uint8_t *p, size_t len);
uint32_t toeplitz_hash(const uint8_t key[40], const uint8_t *p, size_t len);

/* The frame must be at least 60 bytes long. */
struct frame_info frame_inspect(const uint8_t *frame, size_t len);

#endif
