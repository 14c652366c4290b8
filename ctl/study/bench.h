/* SPDX-License-Identifier: GPL-2.0 */
/* Many short raw runs over one path, for commands that search or compare. */
#ifndef WR_BENCH_H
#define WR_BENCH_H

#include "raw/job.h"

/* Two ports, as the user named them. */
struct cable {
	const char *dev, *to, *rsh;
	double link_bps; /* 0 to believe the ports */
	bool force;
};

/* The options that fill all of it but @dev. */
extern const struct opt cable_opts[];

struct bench {
	/* Its one path has the ends, and a spec of what all trials share. */
	struct job job;
	struct hosts hosts;
	json_object *trials; /* an array that takes each judged result */
	json_object *result; /* takes the warnings */
	u64 rest_ns; /* after each trial */
	u64 mtu; /* the lesser of the two */
	u64 tx_queues; /* of the near port */
};

struct trial {
	u32 size;
	double pps; /* NAN for the line rate */
	u64 time_ns, count; /* one of the two */
	unsigned int queues; /* 0 for the default */
	bool duplex;
};

/* Finds and guards the ends, and changes nothing. Close it also on failure. */
int bench_open(struct bench *bench, const struct cable *cable,
	       json_object *result);
/* The longest frame, with FCS, that both ends take. */
u32 bench_longest(const struct bench *bench);
/* Readies the ends, and sets "dev", "to", "link_bps", "inspection", "trials". */
int bench_begin(struct bench *bench, const struct cable *cable);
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
