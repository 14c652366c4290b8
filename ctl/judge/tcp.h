/* SPDX-License-Identifier: GPL-2.0 */
/* Verdicts on TCP. docs/tcp.md gives the evidence for each. */
#ifndef WR_JUDGE_TCP_H
#define WR_JUDGE_TCP_H

#include "judge/verdict.h"

/* Sets the verdict of a @result that has "tcp", and of each point of a sweep. */
void judge_tcp(json_object *result);
/* Sets the verdict of each of "sockets", and of the whole by the busiest. */
void judge_sockets(json_object *result);
/* compare.c: sets "rfc6349" and the verdicts of a result of compare. */
void judge_compare(json_object *result);
/* The key of its run of raw frames in this direction. */
const char *compare_raw_key(enum way_id way);
enum way_id compare_run_way(json_object *run);

#endif
