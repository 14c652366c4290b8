/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A verdict is { limit, evidence[], advice[] }, and when it is undetermined may
 * have suspects[]. Judging reads a result and nothing else.
 */
#ifndef WR_VERDICT_H
#define WR_VERDICT_H

#include "result.h"

enum limit {
	LIMIT_LINK,
	LIMIT_BUS,
	LIMIT_ADAPTER,
	LIMIT_PAUSE,
	LIMIT_SENDER_CPU,
	LIMIT_RECEIVER_CPU,
	LIMIT_RECEIVE_WINDOW,
	LIMIT_SEND_BUFFER,
	LIMIT_LOSS,
	LIMIT_LATENCY,
	LIMIT_SENDER_APPLICATION,
	LIMIT_RECEIVER_APPLICATION,
	LIMIT_REQUESTED_RATE,
	LIMIT_UNDETERMINED,
};

const char *limit_name(enum limit limit);

/* Sets the "verdict" of @o, and returns it. */
json_object *verdict_set(json_object *o, enum limit limit);
/* The same, with the limit, evidence, advice and suspects of @verdict. */
json_object *verdict_copy(json_object *o, json_object *verdict);
enum limit verdict_limit(json_object *verdict);
void verdict_suspect(json_object *verdict, enum limit limit);
bool verdict_suspects(json_object *verdict, enum limit limit);

#define verdict_evidence(verdict, ...) \
	res_set_fmt(res_get(verdict, "evidence"), NULL, __VA_ARGS__)
#define verdict_advice(verdict, ...) \
	res_set_fmt(res_get(verdict, "advice"), NULL, __VA_ARGS__)

/* While they negotiate pausing, Intel's drivers disregard "rx off". */
#define PAUSE_OFF "ethtool -A %s autoneg off rx off tx off"
#define PAUSE_ADVICE \
	"the switch or the receiver is asking it to wait; to see loss instead: " PAUSE_OFF

/* raw.c: judges each of the "ports" of a raw run, and then the whole. */
void judge_raw(json_object *result);

/*
 * hardware.c: one run can show that the hardware held the sender up, but not
 * whether the bus or the adapter did. @trials can: raw results, judged and
 * offered at the line rate, at several sizes or with both ports at once. Sets
 * the verdict of @o for the frames of @size bytes, whose trial was held up.
 */
json_object *judge_hardware(json_object *o, json_object *trials, double size);
bool held_by_hardware(json_object *port);
/* A second size that would tell the two apart for @port, or NAN. */
double hardware_probe_size(json_object *port);

/* findings.c: sets the "findings" of a port that inspect_port() described. */
void judge_port(json_object *port);

/* validate.c: sets the verdict of each size, and of the whole. */
void judge_validate(json_object *result);

#endif
