/* SPDX-License-Identifier: GPL-2.0 */
/* What the studies share: the link, its router if it has one, and short raw runs on it. */
#ifndef WR_STUDY_TRIAL_H
#define WR_STUDY_TRIAL_H

#include "agent/link.h"
#include "study/study.h"

/* What is to cross a link. */
struct link_load {
	const struct traffic *stream; /* from the near end */
	unsigned int nr_streams;
	bool both_ways;
	bool spread; /* sources that are not given are to be many */
};

/* routed.c. Sets the tags of @link, and refuses what cannot go through its gateways, if any. */
int routed_check(struct link *link, const struct link_load *load);
/* Joins both subnets. These two do nothing for a link without gateways. */
int routed_join(struct link *link, const struct link_load *load);
/* Sends @traffic to the gateway, with our addresses where it has none of its own. */
void routed_aim(struct traffic *traffic, const struct link *link,
		enum side from, bool spread);

/*
 * As outcome_of_arrivals() for the @port of a judged @run that crossed @link. If
 * the link is routed, the message and the verdict say how far the frames got.
 */
int routed_arrivals(const struct link *link, struct run *run, size_t port);
/* Returns @err, which TCP gave; but if no connection was made, says how far it got. */
int routed_connection(struct link *link, int err);

struct study {
	struct link link;
	struct raw_job job; /* what all trials share */
	const struct observer *observer;
	/* Measures the job, unless the ports are simulated. */
	int (*run)(struct study *study, struct run *run);

	enum asker asker;
	struct traffic contents; /* as the user gave them */
	struct sizes sizes; /* of those, with "mtu" worked out; perhaps none */
	u32 shortest, longest; /* that the headers and the MTU allow */
	int engine;
	struct list cpus[2]; /* by side; empty to have them chosen */
	bool one_way;
	u64 wait_ns, learn_ns; /* as in a job */
	u64 rest_ns; /* after each trial */

	struct study_log *log; /* takes each judged trial */
	struct run *whole; /* takes the warnings */
};

/* Trials of one size, in one direction or in both at once. */
struct series {
	struct study *study;
	enum way way;
	double size;
	bool mixed; /* it has the sizes of the contents, and that is their mean */
	bool distinct; /* every frame has a payload of its own, whatever the engine */
	bool one_flow; /* the ranges stay at their first values */
	bool alone; /* the far adapter drops the frames, so only sending costs CPU */
	bool sustained; /* it holds a rate that was found, with all kinds of payload */
	bool of_error_test; /* and on all queues */
	const char *varied; /* in an experiment */
	u64 rest_ns; /* before each trial */
};

/* setup.c. Opens the link, and changes nothing. Free the link also on failure. */
int study_open(struct study *study, const struct link_options *options);
/* Inspects and readies the ends, and waits until frames pass between them. */
int study_begin(struct study *study);
/* Adds the bus errors that have arisen, lets the ends go, and returns @err. */
int study_end(struct study *study, int err);

/* contents.c. The second holds the sizes to the MTU, once the link is open. */
int contents_check(struct study *study);
int contents_sizes(struct study *study);
void contents_describe(struct study *study, struct study_log *log);
struct link_load study_load(const struct study *study);
/* Unless it has a source, gives it enough to reach every receive queue. */
void contents_spread(struct traffic *traffic, enum side from);
/* Sets all of @traffic but its pace and its workers. */
void contents_make(struct traffic *traffic, const struct series *series,
		   enum side from);

/* settle.c: waits for a steady carrier, and then for a frame to arrive. */
int study_settle(struct study *study);

/* trial.c. Fills and judges @run, which is not kept. Fails if it ended early. */
int series_run(const struct series *series, const struct trial *trial,
	       struct run *run);
/* Appends the trial to the log, where its id is its index. */
int series_trial(const struct series *series, const struct trial *trial);
#define last_trial(study) ((int)(study)->log->trials.n - 1)
unsigned int series_max_workers(const struct series *series);
struct device series_device(struct series *series);
bool series_has_sizes(const struct series *series, const struct raw_port *port);
/* A blank for NO_TRIAL. */
const struct raw_port *trial_port(const struct study *study, int id,
				  size_t port);

/*
 * experiment.c: where the counters of trial @id, a flood of @series, fit more than
 * one cause, runs the trials that tell them apart. Each lasts @time_ns at most.
 */
int series_experiment(const struct series *series, int id, u64 time_ns);

#endif
