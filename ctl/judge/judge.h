/* SPDX-License-Identifier: GPL-2.0 */
/* Structs in, verdicts out. Judging reads a result and nothing else. */
#ifndef WR_JUDGE_JUDGE_H
#define WR_JUDGE_JUDGE_H

#include "base/error.h"
#include "model/verdict.h"

/* raw.c: judges each of the ports of a raw run, and then the whole. */
void judge_raw(struct run *run);
/* Begins the port's verdict with what it sent. */
struct verdict *raw_verdict_open(struct raw_port *port, enum limit limit);
bool sender_is_busy(const struct raw_port *port);

/* receive.c: the rules that look at the far port. Each says whether it decided. */
bool judge_arrivals(struct raw_port *port);
bool judge_far_pause(struct raw_port *port);
void judge_corruption(struct verdict *v, const struct rx *rx);
/* Without duplicates and corrupt frames, and no faster than they came. */
double arrived_pps(const struct raw_port *port);
bool delay_grew(const struct raw_port *port);
/* The frames that reached the adapter and were lost in its host; NAN if unknown. */
double host_drops(const struct rx *rx);

/*
 * hardware.c: one run can show that the hardware held the sender up, but not
 * whether the bus or the adapter did. @trials can: raw runs, judged and offered
 * at the line rate, at several sizes or with both ports at once. Sets @v for
 * @port, a trial in one direction that was held up.
 */
void judge_hardware(struct verdict *v, const struct run_array *trials,
		    const struct raw_port *port);
/* The same for @both, a trial both ways, given the worse verdict of each @alone. */
void judge_both_ways(struct verdict *v, const struct run *both,
		     const struct verdict *alone);
/* A second size that would tell the two apart for @port, or NAN. */
double hardware_probe_size(const struct raw_port *port);

static inline bool held_by_hardware(const struct verdict *v)
{
	return verdict_suspects(v, LIMIT_ADAPTER);
}

/* tcp.c: judges a run's TCP test, and each point of a sweep. */
void judge_tcp(struct run *run);
/* Judges each connection, and sets @whole by the busiest. */
void judge_sockets(struct connections *all, struct verdict *whole);

/* compare.c and validate.c: judge each part of a study, and set its verdict. */
void judge_compare(struct comparison *c, struct run *whole);
void judge_validate(struct validation *v, struct verdict *whole);

/* findings.c: corrects the readings of an inspected port, and sets its findings. */
void judge_port(struct inspected_port *port);
/* Adds the bus errors that are new in @after, a later inspection of it. */
void judge_new_errors(struct inspected_port *port,
		      const struct inspected_port *after);

/* limits.c: the ceilings of an adapter that is only described. */
struct card {
	double link_bps;
	u64 ports;
	u64 size; /* of a raw frame */
	u64 mtu; /* for TCP, as is the rest */
	bool ipv6, vlan, no_timestamps;
};

/* @bus may be unknown. */
void judge_limits(struct limits *limits, const struct card *card,
		  const struct bus *bus);

/*
 * outcome.c: whether raw runs did what was asked, which decides the exit status.
 *
 * Warns of each figure that needs it. Returns @err, which the run gave, or else
 * fails if a port ended early or the adapter belies the count.
 */
int outcome_of_ends(struct run *run, int err);
/* Fails if no frame arrived intact. */
int outcome_of_arrivals(const struct run *run);
/* The same, or if a stream missed its rate. */
int outcome_of_run(const struct run *run);
bool missed_its_rate(const struct raw_stream *stream);
/* Fails if any of a study's trials had a corrupt frame. */
int outcome_of_trials(const struct run_array *trials);

/*
 * marks.c: each sets the outcome of a judged result, and returns what the command
 * is to: @err, which the run gave, or else the failure of a mark. NAN is no mark.
 */
struct marks {
	double min_throughput, min_duplex, max_latency_ns;
};

int marks_of_validation(struct result *result, const struct marks *marks,
			int err);
int marks_of_loss(struct result *result, double max_loss, int err);

#endif
