/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up a receiver's tracks, each one stream on one queue and CPU. */
#ifndef WR_ARRIVALS_H
#define WR_ARRIVALS_H

#include <wirerate/track.h>

#include "model/model.h"

struct arrivals {
	size_t n;
	struct arrival *track;
};

/*
 * How fast the delay was still growing at the end, as a share of the time that
 * passed. So it is also the share by which the path fell behind. NAN if unknown.
 */
double trend_growth(const struct wr_trend *trend);

void arrivals_add(struct arrivals *a, const struct wr_track *track);
void arrivals_free(struct arrivals *a);

/*
 * Fills @rx for the @ids streams from @first on. Its loss is what is missing
 * between the lowest and highest numbers seen; a sender's count knows better.
 */
void arrivals_report(struct arrivals *a, u32 first, u32 ids, struct rx *rx);

#endif
