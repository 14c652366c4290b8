// SPDX-License-Identifier: GPL-2.0
/* Holds the frames of a sender, within the limits of the module. */
#include "base/format.h"
#include "raw/frames/frames.h"
#include "sys/port.h"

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

int frameset_check(const struct frameset *frameset, u64 bytes)
{
	u64 held = frameset->others_bytes + frameset->nr_bytes;

	if (frameset->others_frames + frameset->nr_frames >=
		    WIRERATE_MAX_FRAMES ||
	    held + bytes > WIRERATE_MAX_FRAME_BYTES)
		return refuse(
			"a run holds at most %d GiB and %d frames, over all its ports and streams",
			WIRERATE_MAX_FRAME_BYTES >> 30, WIRERATE_MAX_FRAMES);
	return held / MEMORY_STEP == (held + bytes) / MEMORY_STEP ?
		       0 :
		       check_memory(held, bytes);
}

int frameset_append(struct frameset *frameset, u32 len, u8 **frame)
{
	struct set_frame *frames;
	u8 *bytes;

	if (frameset_check(frameset, len))
		return ERR_REFUSED;
	frames = grow(frameset->frames, &frameset->max_frames,
		      frameset->nr_frames + 1, sizeof(*frames));
	bytes = grow(frameset->bytes, &frameset->max_bytes,
		     frameset->nr_bytes + len, 1);
	frameset->frames = frames ?: frameset->frames;
	frameset->bytes = bytes ?: frameset->bytes;
	if (!frames || !bytes)
		return fail("out of memory after %zu frames",
			    frameset->nr_frames);
	frames[frameset->nr_frames++] =
		(struct set_frame){ .offset = frameset->nr_bytes, .len = len };
	*frame = memset(bytes + frameset->nr_bytes, 0, len);
	frameset->nr_bytes += len;
	return 0;
}

void frameset_free(struct frameset *frameset)
{
	if (!frameset->lent) {
		free(frameset->frames);
		free(frameset->bytes);
	}
	*frameset = (struct frameset){};
}
