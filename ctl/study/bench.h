/* SPDX-License-Identifier: GPL-2.0 */
/* Many short raw runs between two ports, for commands that search or compare. */
#ifndef WR_BENCH_H
#define WR_BENCH_H

#include "judge/verdict.h"
#include "raw/job.h"
#include "study/search.h"

/* Two ports, as the user named them. */
struct cable {
	const char *dev, *to, *rsh;
	double link_bps; /* 0 to believe the ports */
	bool force, one_way;
};

/* The options that fill all of it but @dev. */
extern const struct opt cable_opts[];

struct bench {
	struct job job; /* what all trials share; each gives it its paths */
	struct hosts hosts;
	/* job_run(), unless the ports are simulated. */
	int (*run)(const struct job *job, struct hosts *hosts,
		   json_object *result);
	/* The near end and the far one, so that each sends the way of its index. */
	struct bench_end {
		struct target at;
		json_object *port; /* the answer to SITE_PORT */
	} end[2];
	int engine, proto;
	const char *cpus; /* for the workers on this host, or NULL */
	bool one_way;

	json_object *trials; /* an array that takes each judged result */
	json_object *result; /* takes the warnings */
	u64 rest_ns; /* after each trial */
};

/* Trials of one size, in one direction or in both at once. */
struct series {
	struct bench *bench;
	enum way_id way;
	u32 size; /* 0 for the least */
	bool check_all; /* every frame is verified, and has a payload of its own */
};

/* Finds, guards and claims the ends, and changes nothing. Close it also on failure. */
int bench_open(struct bench *bench, const struct cable *cable,
	       json_object *result);
u64 bench_mtu(const struct bench *bench);
/* The longest frame, with FCS, that both ends take. */
u32 bench_longest(const struct bench *bench);
/*
 * Readies the ends and waits until frames pass between them. Sets "dev", "to",
 * "link_bps", "inspection" and "trials".
 */
int bench_begin(struct bench *bench, const struct cable *cable);
/* Adds the bus errors that have arisen to the inspection, and lets the ends go. */
void bench_close(struct bench *bench);
/* Asks end @i, and takes over @request, which may be NULL. */
int bench_ask(struct bench *bench, unsigned int i, enum site_op op,
	      json_object *request, json_object **reply);

/* settle.c: waits for a steady carrier, and then for a frame to arrive. */
int bench_settle(struct bench *bench);

/* trial.c */
/* Fills and judges @result, which is not kept. Fails if the run ended early. */
int series_run(const struct series *series, const struct trial *trial,
	       json_object *result);
/* Each of its trials is appended to bench->trials, where its id is the index. */
struct device series_device(struct series *series);
int series_trial(struct series *series, const struct trial *trial,
		 struct trial_result *result);
json_object *bench_port(const struct bench *bench, int id, size_t port);
/*
 * If the hardware held up trial @id, a flood of @series, runs the further
 * trials that judge_hardware() needs.
 */
int series_probe(const struct series *series, int id, u64 time_ns);

#endif
