/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WIRERATE_BUFFER_H
#define WIRERATE_BUFFER_H

#include "types.h"

/*
 * Where a frame that a cursor makes is kept. Its owner sets @data, and loading sets
 * @sum to all that the frame's checksums cover but for what patching writes.
 */
struct wr_buffer {
	u8 *data;
	u32 sum[2];
};

#endif
