// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "probe/probe.h"

_Static_assert(sizeof(struct packet) == PROBE_LEN, "as on the wire");

/* From 1900 to 1970. */
#define NTP_EPOCH 2208988800ULL
/* A clock that is not synchronized, with an error of 1 * 2^(32 - 32) seconds. */
#define ERROR_ESTIMATE 0x2001

static u64 to_ntp(u64 ns)
{
	return htobe64((ns / NSEC_PER_SEC + NTP_EPOCH) << 32 |
		       (ns % NSEC_PER_SEC << 32) / NSEC_PER_SEC);
}

static s64 ns_between(u64 from_ntp, u64 to_ntp)
{
	return llround((double)(s64)(be64toh(to_ntp) - be64toh(from_ntp)) *
		       NSEC_PER_SEC / 0x1p32);
}

struct packet packet_probe(u32 number, u64 sent_ns, u16 session)
{
	return (struct packet){ { htobe32(number), to_ntp(sent_ns),
				  htobe16(ERROR_ESTIMATE), htobe16(session) } };
}

struct packet packet_answer(const struct packet *probe, u32 number,
			    u64 received_ns, u64 sent_ns, u8 ttl)
{
	struct packet p =
		packet_probe(number, sent_ns, be16toh(probe->head.session));

	p.received = to_ntp(received_ns);
	p.echo = probe->head;
	p.echo.session = 0;
	p.ttl = ttl;
	return p;
}

s64 packet_age_ns(const struct packet *p, u64 now_ns)
{
	return ns_between(p->head.sent, to_ntp(now_ns));
}

bool packet_echoes(const struct packet *answer, u64 sent_ns)
{
	return answer->echo.sent == to_ntp(sent_ns);
}

s64 packet_held_ns(const struct packet *answer)
{
	return ns_between(answer->received, answer->head.sent);
}
