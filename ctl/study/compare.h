/* SPDX-License-Identifier: GPL-2.0 */
/* Raw frames and then TCP, over one cable. */
#ifndef WR_STUDY_COMPARE_H
#define WR_STUDY_COMPARE_H

#include "study/bench.h"

struct comparison {
	struct cable cable;
	u64 time_ns; /* of each run */
	u64 flows; /* in the runs with several */
};

/* Fills @result with the runs that finished, for judge_compare(). */
int study_compare(const struct comparison *comparison, json_object *result);

#endif
