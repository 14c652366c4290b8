/* SPDX-License-Identifier: GPL-2.0 */
/* Many short raw runs over one path, for commands that search or compare. */
#ifndef WR_TRIAL_H
#define WR_TRIAL_H

#include "raw/job.h"

struct bench {
	/* Its one path has the ends, and a spec of what all trials share. */
	struct job job;
	struct hosts hosts;
	json_object *trials; /* an array that takes each judged result */
	json_object *result; /* takes the warnings */
	u64 rest_ns; /* after each trial */
};

struct trial {
	u32 size;
	double pps; /* NAN for the line rate, or unpaced if that is unknown */
	u64 time_ns, count; /* one of the two */
	unsigned int queues; /* 0 for the default */
	bool duplex;
};

/* Opens the ends, and describes each: { dev, driver, mtu, link_bps, ... }. */
int bench_open(struct bench *bench, const char *dev, const char *to,
	       json_object **near, json_object **far);
/* Sets the "inspection" of bench->result: ports[], near and far, with findings. */
int bench_inspect(struct bench *bench);
/*
 * Sets both ends' filters once for all the trials, and lets them settle. A port
 * may drop frames just after its filter changes, which would count as loss.
 */
int bench_listen(struct bench *bench);
/*
 * Appends to bench->trials, and points @port at its first port. Fails if the
 * trial ended early, which is then left out, or if nothing arrived.
 */
int bench_trial(struct bench *bench, const struct trial *trial,
		json_object **port);
/*
 * If the hardware held up @port, a trial at the line rate, runs the further
 * trials that judge_hardware() needs.
 */
int bench_probe(struct bench *bench, json_object *port, u64 time_ns);
void bench_close(struct bench *bench);

#endif
