// SPDX-License-Identifier: GPL-2.0
#include "traffic/traffic.h"

/* Doubles @memory until it holds @needed items. NULL leaves it as it was. */
static void *grow(void *memory, size_t *room, size_t needed, size_t item)
{
	size_t more = MAX(2 * *room, needed);

	if (needed <= *room)
		return memory;
	memory = reallocarray(memory, more, item);
	if (memory)
		*room = more;
	return memory;
}

/* Returns @len zeroed bytes for a new frame, or NULL with a message. */
u8 *deck_append(struct deck *deck, u32 len)
{
	struct deck_frame *frames = grow(deck->frames, &deck->max_frames,
					 deck->nr_frames + 1, sizeof(*frames));
	u8 *bytes =
		grow(deck->bytes, &deck->max_bytes, deck->nr_bytes + len, 1);

	deck->frames = frames ?: deck->frames;
	deck->bytes = bytes ?: deck->bytes;
	if (!frames || !bytes) {
		error_set("out of memory after %zu frames", deck->nr_frames);
		return NULL;
	}
	frames[deck->nr_frames++] =
		(struct deck_frame){ .offset = deck->nr_bytes, .len = len };
	bytes += deck->nr_bytes;
	deck->nr_bytes += len;
	return memset(bytes, 0, len);
}

void deck_free(struct deck *deck)
{
	free(deck->frames);
	free(deck->bytes);
	*deck = (struct deck){};
}
