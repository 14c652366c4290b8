/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_PROGRESS_H
#define WR_PROGRESS_H

#include "result.h"

/*
 * Reports the interval between two summaries, each with its "seconds". The
 * first is NULL at the start. @time_ns is the run's limit.
 */
void progress_report(json_object *before, json_object *now, u64 time_ns);

#endif
