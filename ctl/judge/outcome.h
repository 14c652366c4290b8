/* SPDX-License-Identifier: GPL-2.0 */
/* Whether raw runs did what was asked, which decides the exit status. */
#ifndef WR_OUTCOME_H
#define WR_OUTCOME_H

#include "cli/error.h"
#include "result.h"

/* Adds a warning for each figure that needs one to be read rightly. */
void outcome_warn(json_object *result);
/* Fails if a port ended early, or the adapter belies the count. */
int outcome_of_ends(json_object *result);
int outcome_of_arrivals(json_object *result);
/* Fails for no arrivals, a missed rate, or loss over @max_loss, unless NAN. */
int outcome_of_marks(json_object *result, double max_loss);
/* Fails if a validation missed a pass mark; NAN and 0 are none. */
int outcome_of_validation(json_object *result, double min_throughput,
			  u64 max_latency_ns);

#endif
