/* SPDX-License-Identifier: GPL-2.0 */
/* STAMP's unauthenticated test packets (RFC 8762). Times are ns on the wall clock. */
#ifndef WR_PROBE_PACKET_H
#define WR_PROBE_PACKET_H

#include "base/util.h"

/* Of a probe, and of its answer. */
#define PROBE_LEN 44
#define STAMP_PORT 862

/* All fields are big-endian, and times are in NTP's format. */
struct packet {
	struct packet_head {
		u32 number; /* each end counts its own */
		u64 sent;
		u16 error;
		u16 session; /* RFC 8972; a device on the way may change the ports, but not this */
	} __attribute__((packed)) head;
	/* The rest is zero in a probe. */
	u64 received;
	struct packet_head echo;
	u8 ttl, zero[3];
} __attribute__((packed));

struct packet packet_probe(u32 number, u64 sent_ns, u16 session);
/* @number is the reflector's own count, and @ttl that with which @probe came. */
struct packet packet_answer(const struct packet *probe, u32 number,
			    u64 received_ns, u64 sent_ns, u8 ttl);
s64 packet_age_ns(const struct packet *p, u64 now_ns);

/* Of an answer: whether it echoes the probe that left at @sent_ns, and T3 - T2. */
bool packet_echoes(const struct packet *answer, u64 sent_ns);
s64 packet_held_ns(const struct packet *answer);

#endif
