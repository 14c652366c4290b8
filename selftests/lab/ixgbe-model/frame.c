// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "frame.h"

unsigned int inet_checksum(const uint8_t *p, size_t len, uint32_t seed)
{
	uint64_t sum = seed;

	for (size_t i = 0; i + 1 < len; i += 2)
		sum += get16(p + i);
	if (len & 1)
		sum += p[len - 1] << 8;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum ^ 0xffff;
}

uint32_t sctp_checksum(const uint8_t *p, size_t len)
{
	uint32_t crc = ~0u;

	while (len--) {
		crc ^= *p++;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	return ~crc;
}

uint32_t toeplitz_hash(const uint8_t key[40], const uint8_t *p, size_t len)
{
	uint64_t window = get16(key) << 16 | get16(key + 2);
	uint32_t hash = 0;

	for (size_t i = 0; i < len; i++) {
		window = window << 8 | key[i + 4];
		for (int bit = 0; bit < 8; bit++)
			if (p[i] & 0x80 >> bit)
				hash ^= window >> (8 - bit);
	}
	return hash;
}

struct frame_info frame_inspect(const uint8_t *frame, size_t len)
{
	size_t l3 = get16(frame + 12) == ETHERTYPE_VLAN ? 18 : 14, header,
	       total;
	unsigned int type = get16(frame + l3 - 2), protocol;
	const uint8_t *ip = frame + l3, *l4;
	struct frame_info info = { 0 };
	uint32_t pseudo;

	if (type == 0x0800 && ip[0] >> 4 == 4) {
		header = 4 * (ip[0] & 15);
		if (header < 20 || l3 + header > len)
			return info;
		total = get16(ip + 2);
		protocol = get16(ip + 6) & 0x3fff ? 0 : ip[9];
		info.ip_sum_bad = inet_checksum(ip, header, 0);
		info.address_bytes = 8;
		memcpy(info.tuple, ip + 12, 8);
	} else if (type == 0x86dd && ip[0] >> 4 == 6) {
		header = 40;
		total = header + get16(ip + 4);
		protocol = ip[6];
		info.address_bytes = 32;
		memcpy(info.tuple, ip + 8, 32);
	} else {
		return info;
	}
	info.ip_version = ip[0] >> 4;

	if ((protocol != PROTO_TCP && protocol != PROTO_UDP) ||
	    total < header + 8 || l3 + total > len)
		return info;
	l4 = ip + header;
	info.protocol = protocol;
	info.l3 = l3;
	info.l4 = l3 + header;
	info.end = l3 + total;
	info.payload = info.l4 + 8;
	if (protocol == PROTO_TCP)
		info.payload = info.l4 + 20 < len ? info.l4 + 20 : len;
	memcpy(info.tuple + info.address_bytes, l4, 4);

	info.has_l4_sum = protocol == PROTO_TCP || get16(l4 + 6);
	if (info.has_l4_sum) {
		pseudo = (inet_checksum(info.tuple, info.address_bytes, 0) ^
			  0xffff) +
			 protocol;
		info.l4_sum_bad = inet_checksum(l4, total - header,
						pseudo + total - header);
	}
	return info;
}
