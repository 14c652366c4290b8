/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a raw run did what was asked. These read a result's "ports". */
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

#endif
