/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_FINDINGS_H
#define WR_FINDINGS_H

#include "result.h"

/*
 * Adds to the "findings" of @port, which was inspected before a run, the bus
 * errors that are new in @after, a later inspection of it. What either could
 * not read gives no finding. @after may be NULL, and is not changed.
 */
void judge_new_errors(json_object *port, json_object *after);

#endif
