/* SPDX-License-Identifier: GPL-2.0 */
/* STAMP's unauthenticated test packets (RFC 8762). Times are ns on the wall clock. */
#ifndef WR_PROBE_PACKET_H
#define WR_PROBE_PACKET_H

#include "base/util.h"

/* Of a probe, and of its answer. */
#define PROBE_LEN 44
#define STAMP_PORT 862

struct packet {
	u8 bytes[PROBE_LEN];
};

struct packet packet_probe(u32 number, u64 sent_ns);
/* @number is the reflector's own count, and @ttl that with which @probe came. */
struct packet packet_answer(const struct packet *probe, u32 number,
			    u64 received_ns, u64 sent_ns, u8 ttl);

/* Either kind has its own number, and the time at which it was sent. */
u32 packet_number(const struct packet *p);
s64 packet_age_ns(const struct packet *p, u64 now_ns);

/* Of an answer: the probe's number, whether it echoes that probe, and T3 - T2. */
u32 packet_answered(const struct packet *answer);
bool packet_echoes(const struct packet *answer, u64 sent_ns);
s64 packet_held_ns(const struct packet *answer);

#endif
