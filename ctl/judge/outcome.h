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
/* Fails if no frame arrived intact. */
int outcome_of_arrivals(json_object *result);
/* The same, or if a stream missed its rate. */
int outcome_of_run(json_object *result);
bool missed_its_rate(json_object *stream);
/* Fails if any of a study's trials had a corrupt frame. */
int outcome_of_trials(json_object *result);

#endif
