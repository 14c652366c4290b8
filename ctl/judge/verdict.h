/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A verdict is { limit, evidence[], advice[] }, and when it is undetermined may
 * have suspects[]. Judging reads a result and nothing else.
 */
#ifndef WR_VERDICT_H
#define WR_VERDICT_H

#include "cli/format.h"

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
	LIMIT_CORRUPTION,
	LIMIT_SLOWER_HOP,
	LIMIT_UNDETERMINED,
};

/* From the near port to the far one, the way back, and both at once. */
enum way_id {
	WAY_FORWARD,
	WAY_REVERSE,
	WAY_BOTH,
	WAYS
};

const char *limit_name(enum limit limit);

/* Whether it is a limit of the test host, which says nothing against the link. */
bool limit_is_host(enum limit limit);
/* Of two limits, the one that weighs more is the more important to report. */
int limit_weight(enum limit limit);

const char *way_name(enum way_id way);
/* The key of a study's rows for @test in this direction. */
struct fmt way_key(enum way_id way, const char *test);
/* "eth1 to eth0", by the "dev" and "to" of a study's @result. */
struct way_text {
	char s[320];
} way_text(json_object *result, enum way_id way);

/* Sets the "verdict" of @o, and returns it. */
json_object *verdict_set(json_object *o, enum limit limit);
/* The same, with the limit, evidence, advice and suspects of @verdict. */
json_object *verdict_copy(json_object *o, json_object *verdict);
enum limit verdict_limit(json_object *verdict);
void verdict_direction(json_object *verdict, enum way_id way);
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

/* Addresses that spread frames over a receiver's queues. */
#define SPREAD_SOURCES "198.18.16.0/20"

/* raw.c: judges each of the "ports" of a raw run, and then the whole. */
void judge_raw(json_object *result);
json_object *raw_verdict_open(json_object *port, enum limit limit);
bool sender_is_busy(json_object *port);

/* receive.c: the rules that look at the far port. Each says whether it decided. */
bool judge_arrivals(json_object *port);
bool judge_far_pause(json_object *port);
json_object *judge_corruption(json_object *o, json_object *port);
/* Without duplicates and corrupt frames, and no faster than they came. */
double arrived_pps(json_object *port);
bool delay_grew(json_object *port);
/* The frames that reached the adapter and were lost in its host; NAN if unknown. */
double host_drops(json_object *rx);

/*
 * hardware.c: one run can show that the hardware held the sender up, but not
 * whether the bus or the adapter did. @trials can: raw results, judged and
 * offered at the line rate, at several sizes or with both ports at once. Sets
 * the verdict of @o for @port, a trial in one direction that was held up.
 */
json_object *judge_hardware(json_object *o, json_object *trials,
			    json_object *port);
/* The same for @both, a trial both ways, given the worse verdict of each @alone. */
json_object *judge_both_ways(json_object *o, json_object *both,
			     json_object *alone);
bool held_by_hardware(json_object *port);
/* A second size that would tell the two apart for @port, or NAN. */
double hardware_probe_size(json_object *port);

/* findings.c: sets the "findings" of a port that inspect_port() described. */
void judge_port(json_object *port);

/* validate.c: sets the verdict of each size, and of the whole. */
void judge_validate(json_object *result);
json_object *throughput_rows(json_object *result, enum way_id way);
double throughput_percent(json_object *row);

#endif
