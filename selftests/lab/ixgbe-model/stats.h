/* SPDX-License-Identifier: GPL-2.0 */
/* Counting that both directions share. */
#ifndef STATS_H
#define STATS_H

#include <string.h>

#include "port.h"

static inline bool is_broadcast(const uint8_t *frame)
{
	return !memcmp(frame, "\xff\xff\xff\xff\xff\xff", 6);
}

/*
 * The driver reads the high word of a byte counter on the 82598, the low word
 * on the 82599.
 */
static inline void count_bytes(struct nic *n, unsigned int counter, size_t len)
{
	REG(n, counter + (n->is_82599 ? 0 : 4)) += len + FCS_BYTES;
}

static inline void count_size(struct nic *n, unsigned int first_bucket,
			      size_t len)
{
	static const unsigned int limit[] = { 64, 127, 255, 511, 1023 };
	unsigned int i = 0;

	while (i < 5 && len + FCS_BYTES > limit[i])
		i++;
	REG(n, first_bucket + 4 * i)++;
}

#endif
