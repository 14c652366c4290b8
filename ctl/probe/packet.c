// SPDX-License-Identifier: GPL-2.0
#include "probe/packet.h"

enum {
	AT_NUMBER = 0,
	AT_SENT = 4,
	AT_ERROR = 12,
	AT_RECEIVED = 16,
	AT_ECHO = 24, /* of the probe's first three fields */
	AT_TTL = 40,
	ECHO_LEN = 14,
};

/* From 1900 to 1970. */
#define NTP_EPOCH 2208988800ULL
/* A clock that is not synchronized, with an error of 1 * 2^(32 - 32) seconds. */
#define ERROR_ESTIMATE 0x2001

static u64 to_ntp(u64 ns)
{
	return (ns / NSEC_PER_SEC + NTP_EPOCH) << 32 |
	       (ns % NSEC_PER_SEC << 32) / NSEC_PER_SEC;
}

static s64 ns_between(u64 from_ntp, u64 to_ntp)
{
	return llround((double)(s64)(to_ntp - from_ntp) * NSEC_PER_SEC /
		       0x1p32);
}

struct packet packet_probe(u32 number, u64 sent_ns)
{
	struct packet p = {};

	be_put(p.bytes + AT_NUMBER, 4, number);
	be_put(p.bytes + AT_SENT, 8, to_ntp(sent_ns));
	be_put(p.bytes + AT_ERROR, 2, ERROR_ESTIMATE);
	return p;
}

struct packet packet_answer(const struct packet *probe, u32 number,
			    u64 received_ns, u64 sent_ns, u8 ttl)
{
	struct packet p = packet_probe(number, sent_ns);

	be_put(p.bytes + AT_RECEIVED, 8, to_ntp(received_ns));
	memcpy(p.bytes + AT_ECHO, probe->bytes, ECHO_LEN);
	p.bytes[AT_TTL] = ttl;
	return p;
}

u32 packet_number(const struct packet *p)
{
	return (u32)be_get(p->bytes + AT_NUMBER, 4);
}

s64 packet_age_ns(const struct packet *p, u64 now_ns)
{
	return ns_between(be_get(p->bytes + AT_SENT, 8), to_ntp(now_ns));
}

u32 packet_answered(const struct packet *answer)
{
	return (u32)be_get(answer->bytes + AT_ECHO + AT_NUMBER, 4);
}

bool packet_echoes(const struct packet *answer, u64 sent_ns)
{
	return be_get(answer->bytes + AT_ECHO + AT_SENT, 8) == to_ntp(sent_ns);
}

s64 packet_held_ns(const struct packet *answer)
{
	return ns_between(be_get(answer->bytes + AT_RECEIVED, 8),
			  be_get(answer->bytes + AT_SENT, 8));
}
