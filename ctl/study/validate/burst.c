// SPDX-License-Identifier: GPL-2.0
/* The search for the longest burst. */
#include "study/validate/search.h"

/* More bursts than halving any range of counts can lose. */
#define LOSSY_MAX 64

struct bursts {
	const struct device *device;
	unsigned int workers;
	u64 good;
	u64 bad[LOSSY_MAX]; /* falling; the first is only a bound, if it is beyond the most */
	unsigned int n;
	bool unknown;
};

static int try_burst(struct bursts *b, u64 count, bool *clean)
{
	struct trial t = { .pps = NAN, .count = count, .workers = b->workers };
	struct trial_result r;
	int err = b->device->trial(b->device->arg, &t, &r);

	b->unknown = !err && isnan(r.lost_percent);
	*clean = !err && r.lost_percent == 0;
	if (*clean)
		b->good = count;
	return err;
}

/* The next burst to try. It steps geometrically, since the range is very wide. */
static u64 next_count(u64 good, u64 bad, u64 most)
{
	u64 middle = (u64)ceil(sqrt((double)bad * (double)MAX(good, 1)));

	return bad > most ? most : MIN(MAX(middle, good + 1), bad - 1);
}

int search_burst(const struct device *device, unsigned int workers, u64 most,
		 bool most_loses, double *frames)
{
	struct bursts b = { device, workers, .bad = { most + !most_loses }, 1 };
	bool clean;
	int err = 0;

	while (!err && !b.unknown) {
		u64 bad = b.bad[b.n - 1], count = next_count(b.good, bad, most);

		if ((double)(bad - b.good) >
		    fmax(1, BURST_WIDTH * (double)b.good)) {
			err = try_burst(&b, count, &clean);
			if (!clean && b.n < LOSSY_MAX)
				b.bad[b.n++] = count;
			continue;
		}
		/* The burst that decides is sent again, in case it met a stray drop. */
		if (b.n == 1)
			break;
		err = try_burst(&b, bad, &clean);
		if (!clean)
			break;
		b.n--;
	}
	*frames = err || b.unknown ? NAN : (double)b.good;
	return err;
}
