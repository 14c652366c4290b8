// SPDX-License-Identifier: GPL-2.0
/* The ways in which a frame can change after its CRC has been checked. */
#include <string.h>

#include "frame.h"
#include "port.h"

enum {
	ADDRESS_BYTES = 12,
	ETHERNET_HEADER = 14,
	BLOCK_BYTES = 64,
	WORD_BYTES = 2,
};

/* The planted offset, or else one at random in [@from, @to). */
static size_t place(struct nic *n, size_t from, size_t to)
{
	return n->knob[KNOB_CORRUPT_OFFSET] ?:
					      from + random_below(n, to - from);
}

static void change_byte(struct nic *n, uint8_t *frame, size_t len, size_t at)
{
	if (at < len)
		frame[at] ^= 1 + random_below(n, 255);
}

/* Swaps two pieces that are a multiple of their @size apart, so no sum changes. */
static void swap_pieces(struct nic *n, uint8_t *frame, size_t len,
			size_t payload, size_t size)
{
	uint8_t kept[BLOCK_BYTES];
	size_t first, second;

	if (payload + 2 * size > len)
		return;
	first = n->knob[KNOB_CORRUPT_OFFSET] ?:
					       payload + size * random_below(
							n, (len - payload) / size - 1);
	if (first + 2 * size > len)
		return;
	second = first + size * (1 + random_below(n, (len - first) / size - 1));
	memcpy(kept, frame + first, size);
	memcpy(frame + first, frame + second, size);
	memcpy(frame + second, kept, size);
}

static void put_stale(struct nic *n, uint8_t *frame, size_t len, size_t payload)
{
	size_t from = n->knob[KNOB_CORRUPT_OFFSET] ?: payload;
	size_t to = earlier(len, n->faults.previous_len);

	if (from < to)
		memcpy(frame + from, n->faults.previous + from, to - from);
}

static size_t cut_short(struct nic *n, size_t len, size_t payload)
{
	if (payload >= len)
		return len;
	return earlier(len, later(place(n, payload, len),
				  ETHERNET_HEADER + VLAN_TAG));
}

static size_t lengthen(struct nic *n, uint8_t *frame, size_t len)
{
	for (size_t more = 1 + random_below(n, MAX_GROWTH); more; more--)
		frame[len++] = random_below(n, 256);
	return len;
}

/* Returns the new length. */
static size_t change(struct nic *n, uint8_t *frame, size_t len, size_t payload)
{
	bool mend = n->knob[KNOB_CORRUPT_MEND] && payload < len;

	switch (n->knob[KNOB_CORRUPT_KIND]) {
	case CHANGE_BYTE:
		change_byte(n, frame, len,
			    place(n, mend ? payload : ETHERNET_HEADER, len));
		break;
	case CHANGE_BLOCKS:
		swap_pieces(n, frame, len, payload, BLOCK_BYTES);
		break;
	case CHANGE_WORDS:
		swap_pieces(n, frame, len, payload, WORD_BYTES);
		break;
	case CHANGE_MAC:
		change_byte(n, frame, ADDRESS_BYTES,
			    place(n, 0, ADDRESS_BYTES));
		break;
	case CHANGE_TRUNCATE:
		return cut_short(n, len, payload);
	case CHANGE_LENGTHEN:
		return lengthen(n, frame, len);
	case CHANGE_STALE:
		put_stale(n, frame, len, payload);
		break;
	}
	return len;
}

/* Makes the lengths and checksums agree with a frame that now has @len bytes. */
static void mend(uint8_t *frame, size_t len, size_t old_len,
		 const struct frame_info *info)
{
	bool udp = info->protocol == PROTO_UDP, v4 = info->ip_version == 4;
	uint8_t *ip = frame + info->l3, *l4 = frame + info->l4;
	uint8_t *field = l4 + (udp ? 6 : 16);
	size_t end = len == old_len ? info->end : len;
	unsigned int sum;

	if (!info->protocol || len < info->payload)
		return;
	put16(ip + (v4 ? 2 : 4), end - (v4 ? info->l3 : info->l4));
	if (udp)
		put16(l4 + 4, end - info->l4);
	if (v4) {
		put16(ip + 10, 0);
		put16(ip + 10, inet_checksum(ip, info->l4 - info->l3, 0));
	}
	if (!info->has_l4_sum)
		return;
	sum = inet_checksum(ip + (v4 ? 12 : 8), info->address_bytes, 0) ^
	      0xffff;
	put16(field, 0);
	sum = inet_checksum(l4, end - info->l4,
			    sum + info->protocol + end - info->l4);
	put16(field, sum || !udp ? sum : 0xffff);
}

bool change_frame(struct nic *sender, uint8_t *frame, size_t *len)
{
	static uint8_t sent[MAX_FRAME];
	struct faults *f = &sender->faults;
	bool stale = sender->knob[KNOB_CORRUPT_KIND] == CHANGE_STALE;
	bool hit = fault_strikes(sender, FAULT_CORRUPT);
	size_t sent_len = *len;

	if ((!hit && !stale) || sent_len > MAX_FRAME)
		return false;
	memcpy(sent, frame, sent_len);
	if (hit) {
		struct frame_info info = frame_inspect(frame, sent_len);

		*len = change(sender, frame, sent_len,
			      info.payload ?: ETHERNET_HEADER);
		/* Equal pieces may have been swapped, or the frame spared. */
		hit = *len != sent_len || memcmp(frame, sent, sent_len);
		if (hit && sender->knob[KNOB_CORRUPT_MEND]) {
			mend(frame, *len, sent_len, &info);
			hit = *len != sent_len || memcmp(frame, sent, sent_len);
		}
	}
	if (stale) {
		memcpy(f->previous, sent, sent_len);
		f->previous_len = sent_len;
	}
	return hit;
}
