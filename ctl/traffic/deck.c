// SPDX-License-Identifier: GPL-2.0
#include "cli/format.h"
#include "host/sysfs.h"
#include "traffic/traffic.h"

/* The free memory is looked at each time the frames have grown by this much. */
#define MEMORY_STEP (4 << 20)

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

/* Frames are held here and in the module, which wants as much again left free. */
static int check_memory(u64 held, u64 more)
{
	double available =
		1024 * sysfs_field("MemAvailable:", "/proc/meminfo") +
		(double)held;

	if (!(3 * (double)(held + more) > available))
		return 0;
	return refuse(
		"%s of frames need three times that much memory, and %s is available",
		fmt_bytes((double)(held + more)).s, fmt_bytes(available).s);
}

int deck_check(const struct deck *deck, u64 bytes)
{
	u64 held = deck->others_bytes + deck->nr_bytes;

	if (deck->others_frames + deck->nr_frames >= WIRERATE_MAX_FRAMES ||
	    held + bytes > WIRERATE_MAX_FRAME_BYTES)
		return refuse(
			"a run holds at most %d GiB and %d frames, over all its ports and streams",
			WIRERATE_MAX_FRAME_BYTES >> 30, WIRERATE_MAX_FRAMES);
	return held / MEMORY_STEP == (held + bytes) / MEMORY_STEP ?
		       0 :
		       check_memory(held, bytes);
}

int deck_append(struct deck *deck, u32 len, u8 **frame)
{
	struct deck_frame *frames;
	u8 *bytes;

	if (deck_check(deck, len))
		return ERR_REFUSED;
	frames = grow(deck->frames, &deck->max_frames, deck->nr_frames + 1,
		      sizeof(*frames));
	bytes = grow(deck->bytes, &deck->max_bytes, deck->nr_bytes + len, 1);
	deck->frames = frames ?: deck->frames;
	deck->bytes = bytes ?: deck->bytes;
	if (!frames || !bytes)
		return fail("out of memory after %zu frames", deck->nr_frames);
	frames[deck->nr_frames++] =
		(struct deck_frame){ .offset = deck->nr_bytes, .len = len };
	*frame = memset(bytes + deck->nr_bytes, 0, len);
	deck->nr_bytes += len;
	return 0;
}

void deck_free(struct deck *deck)
{
	free(deck->frames);
	free(deck->bytes);
	*deck = (struct deck){};
}
