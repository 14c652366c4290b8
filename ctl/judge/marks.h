/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pass marks. Each sets the "outcome" of a judged result, and returns what the
 * command is to: @err, which the run gave, or else the failure of a mark.
 */
#ifndef WR_MARKS_H
#define WR_MARKS_H

#include "cli/error.h"
#include "result.h"

/* NAN is no mark. */
struct marks {
	double min_throughput, min_duplex, max_latency_ns;
};

int marks_of_validation(json_object *result, const struct marks *marks,
			int err);
int marks_of_loss(json_object *result, double max_loss, int err);

#endif
